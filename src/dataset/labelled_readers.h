#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "haarvest/labelled.h"

namespace haarvest {

/// What to read: data for a new model if `model` is null, or else data for that one.
struct LabelledRequest {
  const LabelledOptions& options;
  const ClassifierData* model = nullptr;
  bool with_labels = true;
};

LabelledData parse_labelled_table(std::string_view text, const LabelledRequest& request);

/// The images of an IDX file of bytes, and its labels file.
std::vector<GrayImage> parse_idx_images(std::string_view bytes);
std::vector<int> parse_idx_labels(std::string_view bytes);
bool is_idx(std::string_view bytes);

/// Numbers the labels, by the model's classes or else by new ones in order. `reject` throws for
/// the sample at an index.
void number_labels(const std::vector<std::string_view>& names, const LabelledRequest& request,
                   const std::function<void(std::size_t, const std::string&)>& reject,
                   LabelledData& data);

}  // namespace haarvest
