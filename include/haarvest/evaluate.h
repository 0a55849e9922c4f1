#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "haarvest/dataset.h"
#include "haarvest/detect.h"

namespace haarvest {

/// Told how many of the items are done. Returning false cancels the work.
using ProgressCallback = std::function<bool(std::size_t done, std::size_t total)>;

struct EvaluateOptions {
  DetectOptions detect;
  std::optional<OpenCvOptions> like_opencv;  ///< Scan as OpenCV does; neighbours are the score.
  double min_overlap = 0.5;                  ///< The intersection over union that makes a match.
  std::vector<std::string> classes;          ///< As in ScoringOptions, like the next.
  bool one_class = false;
};

/// A box in pixels that need not be whole.
struct ExactBox {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;
};

/// What a detector found in one scene, in any order.
struct SceneDetections {
  std::size_t scene = 0;
  Size picture;  ///< Its size, which relative annotations need.
  std::vector<Detection> detections;
  /// For another detector's boxes: each before it was rounded. Empty: the detections' own.
  std::vector<ExactBox> exact_boxes;
};

struct ScoringOptions {
  /// The names behind Detection::class_index. They are matched to the annotations' names, in any
  /// letter case. Where either side has no names, every box counts as one class.
  std::vector<std::string> detector_classes;
  double threshold = 0;      ///< The least score at which recall and precision are given.
  double min_overlap = 0.5;  ///< For all but COCO's figures, which have their own overlaps.
  /// The classes to score, even if the detector lacks them. Empty: the detector's.
  std::vector<std::string> classes;
  bool one_class = false;  ///< Any detection may match any object.
};

enum class Outcome { kFound, kFalse, kIgnored };

struct Candidate {
  std::size_t scene = 0;
  Detection detection;
  Outcome outcome = Outcome::kFalse;
  int class_index = 0;     ///< Among Evaluation::classes.
  ExactBox exact_box;      ///< As it was matched.
  std::size_t object = 0;  ///< The one that it found, if any, among Evaluation::objects.
};

struct LabelledObject {
  std::size_t scene = 0;
  Rect box;
  std::optional<double> score;  ///< Of the candidate that matched it.
  int class_index = 0;          ///< Among Evaluation::classes.
  bool is_unsearched = false;   ///< It was not matched, and its size lies outside the search.
  ExactBox exact_box;           ///< As it was matched.
};

/// What is known of a scene besides its objects and candidates.
struct ScoredScene {
  Size picture;                ///< Empty if it was not scanned.
  std::vector<Rect> unscored;  ///< Ignored boxes, and those of classes that are left out.
};

/// What a threshold on the score gives.
struct OperatingPoint {
  double min_score = 0;
  int found = 0;
  int false_detections = 0;
};

/// One class's figures. All shares run from 0 to 1.
struct ClassEvaluation {
  std::string name;  ///< Empty if classes are not told apart.
  int objects = 0;
  OperatingPoint at_threshold;
  /// COCO's average precision: over 101 recalls, from the 100 best candidates of each picture, at
  /// an overlap of 0.5. It is 0 for a class without objects, which the means leave out.
  double ap50 = 0;
  double ap50_95 = 0;  ///< The same as a mean over the overlaps 0.5, 0.55 .. 0.95.
  /// Both from all the candidates. COCO's cap makes any detector look poor in crowded pictures.
  double uncapped_ap50 = 0;
  double uncapped_ap50_95 = 0;

  double recall() const;
  double precision() const;
};

/// Candidates are matched best first, to objects of their own class, and each object once: a second
/// hit on it is false. The curve and what follows from it take all classes together.
struct Evaluation {
  std::size_t scenes = 0;  ///< Those that were scanned.
  double threshold = 0;    ///< The least score in force.
  double min_overlap = 0.5;
  std::vector<ScoredScene> by_scene;  ///< One for each of the scenes that were given.
  std::vector<ClassEvaluation> classes;
  /// The annotations' classes that the detector lacks. Unless chosen, they count for nothing.
  std::vector<std::string> unknown_classes;
  std::vector<LabelledObject> objects;
  std::vector<Candidate> candidates;  ///< Those under the threshold too, by scene and then score.
  std::vector<OperatingPoint> curve;  ///< One for each distinct score, strictest first.
  ScanCounts counts;
  double scan_seconds = 0;
  std::vector<std::string> problems;  ///< Pictures that could not be read. They count for nothing.
  bool seems_learnt = false;          ///< The detector was trained on as many pictures and boxes.

  OperatingPoint at_score(double min_score) const;
  /// The most found with at most so many false detections.
  OperatingPoint at_false_detections(int limit) const;
  /// Where F1 is greatest.
  OperatingPoint at_best_f1() const;
  double recall(const OperatingPoint& point) const;
  /// The harmonic mean of recall and precision.
  double f1(const OperatingPoint& point) const;
  static double precision(const OperatingPoint& point);
  /// The area under precision against recall, with precision made monotonic, as in Pascal VOC 2010.
  double average_precision() const;
  /// COCO's means over the classes that have objects.
  double map50() const;
  double map50_95() const;
  double uncapped_map50() const;
  double uncapped_map50_95() const;
};

/// Scores detections that are already made, and reads no picture. Only the scenes that `found`
/// lists count. Throws Error if both sides name classes, and have none in common.
Evaluation score_detections(const std::vector<Scene>& scenes,
                            const std::vector<SceneDetections>& found,
                            const ScoringOptions& options);

/// Scans the scenes for every candidate, and scores those.
Evaluation evaluate(const Detector& detector, const std::vector<Scene>& scenes,
                    const PictureReader& read, const EvaluateOptions& options = {},
                    const ProgressCallback& progress = {});

}  // namespace haarvest
