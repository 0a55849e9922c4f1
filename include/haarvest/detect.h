#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "haarvest/cascade.h"
#include "haarvest/image.h"

namespace haarvest {

struct DetectOptions {
  double scale_factor = 1.1;  ///< Ratio between neighbouring box sizes.
  /// The smallest box. Empty: the model's own, which for Haar and LBP is the window. A smaller one
  /// widens the search.
  Size min_size;
  Size max_size;  ///< Empty: no limit.
  /// Distance between windows, in pixels of the shrunken picture: 1 or 2. 0 takes 2 for boxes under
  /// twice the window and 1 for the rest, and lets a model with coarse stages pass over those that
  /// are far from any promising one.
  int step = 0;
  /// The share of a box's width or height that may lie outside the picture, up to 0.5.
  double overhang = 0.1;
  std::optional<double> min_score;  ///< Unset: the model's. 0 gives every candidate.
  int threads = 0;                  ///< 0: all cores.
  /// The turns of the object to search for, in degrees clockwise. Empty: upright only.
  std::vector<double> angles;
  bool equalize = false;  ///< Equalise the histogram first, exactly as cv::equalizeHist does.
  /// Search only this part, as if it were the picture. Empty: all. One that lies wholly outside the
  /// picture is an Error.
  Rect region;
};

/// The arguments of cv::CascadeClassifier::detectMultiScale.
struct OpenCvOptions {
  double scale_factor = 1.1;
  int min_neighbors = 3;
  Size min_size;
  Size max_size;
  bool weights = false;  ///< Whether to work out each box's weight.
  int threads = 0;
  bool equalize = false;  ///< As in DetectOptions, like the next.
  Rect region;
};

struct Detection {
  Rect box;  ///< Before it is turned. Inside the picture, unless it is turned.
  /// The summed strength of the windows merged into the box; see docs/detecting.md. Never negative.
  double score = 0;
  int windows = 0;      ///< How many were merged.
  double angle = 0;     ///< Degrees clockwise by which the box is turned about its centre.
  int model = 0;        ///< Which of the detector's cascades found it.
  int class_index = 0;  ///< Among that model's `classes`, if it names any.
  bool operator==(const Detection&) const = default;
};

struct OpenCvDetection {
  Rect box;
  int neighbors = 0;  ///< detectMultiScale2's count.
  double weight = 0;  ///< detectMultiScale3's level weight, if asked for.
  bool operator==(const OpenCvDetection&) const = default;
};

/// What a scan cost. Scans add to it, so one can cover many pictures.
struct ScanCounts {
  std::uint64_t windows = 0;
  std::uint64_t contrasty_windows = 0;  ///< Those that were not rejected as flat.
  std::uint64_t weak_evaluations = 0;
  std::vector<std::uint64_t> survivors;  ///< Windows that passed each stage of the first model.

  double weak_per_window() const;
  ScanCounts& operator+=(const ScanCounts& other);
};

struct CropScore {
  bool accepted = false;
  bool flat = false;
  int stages_passed = 0;
  /// Accepted: the window's strength, from 0 up. Rejected: minus the share of stages not passed.
  double score = 0;
};

/// A cascade made ready to run. It is immutable: any number of threads may call one detector, and
/// results are the same for every thread count and instruction set.
class Detector {
 public:
  explicit Detector(const Cascade& cascade);
  /// Several cascades, such as one for each view, that run in one pass over a shared pyramid. Their
  /// boxes are ranked by score over the model's threshold, and the better of two that match stays.
  static Detector of(std::vector<Cascade> cascades);

  const std::vector<Cascade>& cascades() const;
  /// The first, or only, one.
  const Cascade& cascade() const { return cascades().front(); }
  /// Whether colour makes any difference to it. If not, the gray plane alone will do.
  bool uses_colour() const;

  /// The `shrink` with which a picture of this size can be read, with no loss to `detect`.
  int harmless_shrink(Size picture, const DetectOptions& options = {}) const;

  /// One box per object, best first.
  std::vector<Detection> detect(PictureView picture, const DetectOptions& options = {},
                                ScanCounts* counts = nullptr) const;

  /// Exactly the boxes of OpenCV 4's detectMultiScale, in its one-thread order. For one model.
  std::vector<OpenCvDetection> detect_like_opencv(GrayView picture,
                                                  const OpenCvOptions& options = {},
                                                  ScanCounts* counts = nullptr) const;

  /// Judges the whole of `crop`, stretched to the model's window. For one model.
  CropScore score_crop(PictureView crop) const;

 private:
  struct Compiled;
  explicit Detector(std::shared_ptr<const Compiled> compiled) : compiled_(std::move(compiled)) {}
  std::shared_ptr<const Compiled> compiled_;
};

/// OpenCV's boxes in their order, with the count of neighbours as the score.
std::vector<Detection> scored_by_neighbors(const std::vector<OpenCvDetection>& found);

/// from, from + step .. up to `to`, for DetectOptions::angles. Throws OptionError for a bad range.
std::vector<double> angle_range(double from, double to, double step);

/// Throw OptionError where the scan would; for checking options before a long batch.
void validate(const DetectOptions& options, const Cascade& model);
void validate(const OpenCvOptions& options);

}  // namespace haarvest
