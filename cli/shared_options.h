#pragma once

// Options that several commands have.

#include "command.h"
#include "haarvest/labelled.h"
#include "haarvest/train.h"
#include "haarvest/video.h"
#include "jobs/named_models.h"
#include "jobs/saved_labels.h"

namespace haarvest::cli {

/// load_named_model, which also says if the model is unfinished.
Cascade load_model(const std::filesystem::path& name);

void declare_threads(Command& command, int& threads);
/// How to read a table's first row, and where an IDX file's labels are.
void declare_labelled_input(Command& command, LabelledOptions& options);

void declare_streams(Command& command, VideoOptions& options);
void declare_saved_labels(Command& command, SavedLabels& labels);

void declare_scan(Command& command, DetectOptions& options);
/// The scan, with the threshold, the angles and equalisation.
void declare_search(Command& command, DetectOptions& options);
void declare_region(Command& command, DetectOptions& options);

/// The models that run in one pass.
struct ModelArguments {
  void declare_first(Command& command);
  void declare_others(Command& command);
  Detector load(Cascade (*loader)(const std::filesystem::path&) = load_model) const;
  /// What each is called in the results. Empty if there is only one.
  std::vector<std::string> names() const;

  std::filesystem::path first;
  std::vector<std::filesystem::path> others;
  std::vector<std::filesystem::path> to_mirror;
};

/// Our own scan, or OpenCV's.
struct ScanArguments {
  void declare(Command& command);
  /// Checked against the models.
  EvaluateOptions resolve(const Command& command, const Detector& detector) const;

  DetectOptions detect;
  bool like_opencv = false;
  int min_neighbors = 3;
};

}  // namespace haarvest::cli
