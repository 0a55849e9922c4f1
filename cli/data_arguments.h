#pragma once

// The options of commands that read a set.

#include "command.h"
#include "haarvest/train.h"
#include "output.h"

namespace haarvest::cli {

/// --class, --split, --pictures and the like.
void declare_set(Command& command, AnnotationOptions& options);

/// Positives and negatives.
struct DataArguments {
  void declare(Command& command);
  /// Says the notes, and throws if one of `outputs` is among the files that it reads. Faults, and
  /// what was passed over, are added to `findings`.
  TrainingData read(Size window, Outputs& outputs, SceneSet& findings) const;
  /// Throws one Error with all the faults.
  TrainingData read(Size window, Outputs& outputs) const;

  std::vector<std::filesystem::path> positives;
  std::vector<std::filesystem::path> unnamed;  ///< Positives that were given without the option.
  std::vector<std::filesystem::path> negatives;
  AnnotationOptions annotations;
};

/// Says the set's notes, and throws its problems.
std::vector<Scene> accept(SceneSet set);
/// For OpenCV's tools, which pass over missing backgrounds: names them, and throws only if all are.
std::vector<Scene> accept_what_there_is(SceneSet set);

}  // namespace haarvest::cli
