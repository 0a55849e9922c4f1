#pragma once

// Redacted copies of a picture, a video, or a folder of them.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "haarvest/redact.h"
#include "jobs/observer.h"
#include "jobs/saved_labels.h"
#include "options/words.h"

namespace haarvest {

inline constexpr Names<HidingStyle, 3> kHidingStyleNames{
    {{"blur", HidingStyle::kBlur}, {"blocks", HidingStyle::kBlocks}, {"fill", HidingStyle::kFill}}};

/// Whether it is the built-in `face`, for which `face-any-pose` stands in.
bool names_face(const std::filesystem::path& model);
Cascade load_for_hiding(const std::filesystem::path& name);

struct RedactionPlan {
  std::filesystem::path input;
  std::filesystem::path output;
  std::optional<Detector> detector;  ///< Not needed with `regions`.
  std::vector<std::string> model_names;
  bool is_for_faces = false;      ///< `face` then gives a second opinion on pictures.
  std::filesystem::path regions;  ///< A label file whose boxes are hidden, without a search.
  DetectOptions detect;
  std::optional<double> margin;  ///< Unset: the usual one, or none with `regions`.
  HidingStyle style = HidingStyle::kBlur;
  std::optional<bool> frames;  ///< Whether numbered pictures are a video's. Unset: by their looks.
  SavedLabels labels;
};

struct RedactionSummary {
  std::vector<std::filesystem::path> copies;
  bool failed = false;  ///< The observer was told of a problem.
};

RedactionSummary redact_files(RedactionPlan plan, Observer& observer);

}  // namespace haarvest
