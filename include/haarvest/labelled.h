#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "haarvest/classifier.h"
#include "haarvest/dataset.h"

namespace haarvest {

/// Columns are named by their heading, or by their number from 1.
struct LabelledOptions {
  std::string label;   ///< Empty: the last column.
  std::string weight;  ///< A column of sample weights.
  std::vector<std::string> ignore;
  std::vector<std::string> categories;  ///< Columns to take as categories, whatever they hold.
  std::optional<bool> header;           ///< Unset: told from the content.

  std::filesystem::path idx_labels;  ///< Empty: the images' name, with "labels" for "images".
  Size image_size;                   ///< Empty: the images' own, shrunk to at most 32 a side.
  ImageFeatures image_features = ImageFeatures::kHaar;
  HaarOptions haar;
  /// Slightly moved, turned and resized copies of each image to fit on. -1: up to 8, for a small
  /// set.
  int jitter = 0;
  /// Fewer copies are chosen to keep within it, and images that cannot are refused. 0: no limit.
  int memory_megabytes = 0;
};

/// Samples read from a file or a folder.
struct LabelledData {
  std::unique_ptr<FeatureSource> features;
  std::vector<int> labels;  ///< Empty if they were not read.
  std::vector<double> weights;
  std::size_t originals = 0;  ///< For FitContext, if jittered copies follow the samples.
  std::vector<std::string> classes;
  std::vector<std::string> names;  ///< Of pictures. Empty for rows.
  InputSchema schema;
  /// Pictures that could not be read, and are left out.
  std::vector<std::string> problems;
  /// The headings of columns that only number the rows, and are left out.
  std::vector<std::string> identifiers;
};

/// Reads a CSV or TSV table, an IDX file of images, or a folder with a subfolder for each class.
LabelledData read_labelled(const std::filesystem::path& source, const LabelledOptions& options,
                           const PictureReader& read = {});

/// Reads data in the way that a model's own was read. Without `with_labels` a table need not have
/// its label column, and a folder may be plain.
LabelledData read_labelled_for(const Classifier& model, const std::filesystem::path& source,
                               bool with_labels, const LabelledOptions& options = {},
                               const PictureReader& read = {});

}  // namespace haarvest
