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
};

enum class Outcome { kFound, kFalse, kIgnored };

struct Candidate {
  std::size_t scene = 0;
  Detection detection;
  Outcome outcome = Outcome::kFalse;
};

struct LabelledObject {
  std::size_t scene = 0;
  Rect box;
  std::optional<double> score;  ///< Of the candidate that matched it.
};

/// What a threshold on the score gives.
struct OperatingPoint {
  double min_score = 0;
  int found = 0;
  int false_detections = 0;
};

/// Candidates are matched best first, and each object once: a second hit on it is false.
struct Evaluation {
  std::size_t scenes = 0;  ///< Those that were scanned.
  double threshold = 0;    ///< The least score in force.
  std::vector<LabelledObject> objects;
  std::vector<Candidate> candidates;  ///< Those under the threshold too, by scene and then score.
  std::vector<OperatingPoint> curve;  ///< One for each distinct score, strictest first.
  ScanCounts counts;
  double scan_seconds = 0;
  std::vector<std::string> problems;  ///< Pictures that could not be read. They count for nothing.

  OperatingPoint at_score(double min_score) const;
  /// The most found with at most so many false detections.
  OperatingPoint at_false_detections(int limit) const;
  double recall(const OperatingPoint& point) const;
  static double precision(const OperatingPoint& point);
  /// The area under precision against recall, with precision made monotonic, as in Pascal VOC 2010.
  double average_precision() const;
};

Evaluation evaluate(const Detector& detector, const std::vector<Scene>& scenes,
                    const PictureReader& read, const EvaluateOptions& options = {},
                    const ProgressCallback& progress = {});

}  // namespace haarvest
