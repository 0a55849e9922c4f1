#pragma once

// Options that several commands have.

#include "command.h"
#include "haarvest/labelled.h"
#include "haarvest/train.h"

namespace haarvest::cli {

void declare_threads(Command& command, int& threads);
void declare_classes(Command& command, AnnotationOptions& options);
void declare_haar(Command& command, HaarOptions& haar);
void declare_boosting(Command& command, BoostOptions& boost, LearnerOptions& learner,
                      const std::string& default_learner);
/// How to read a table's first row, and where an IDX file's labels are.
void declare_labelled_input(Command& command, LabelledOptions& options);

void declare_scan(Command& command, DetectOptions& options);
/// The scan, with the threshold, the angles and equalisation.
void declare_search(Command& command, DetectOptions& options);
void declare_region(Command& command, DetectOptions& options);

/// The models that run in one pass.
struct ModelArguments {
  void declare_first(Command& command);
  void declare_others(Command& command);
  Detector load() const;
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

/// Positives and negatives.
struct DataArguments {
  /// Returns the option for the positives.
  Option declare(Command& command);
  /// Says the notes. Faults are added to `problems`.
  TrainingData read(Size window, std::vector<std::string>& problems) const;
  /// Throws one Error with all the faults.
  TrainingData read(Size window) const;

  std::vector<std::filesystem::path> positives;
  std::vector<std::filesystem::path> negatives;
  AnnotationOptions annotations;
};

/// Says the set's notes, and throws its problems.
std::vector<Scene> accept(SceneSet set);
/// For OpenCV's tools, which pass over missing backgrounds: names them, and throws only if all are.
std::vector<Scene> accept_what_there_is(SceneSet set);

}  // namespace haarvest::cli
