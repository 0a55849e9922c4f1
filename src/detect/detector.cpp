#include <algorithm>
#include <cmath>
#include <mutex>
#include <optional>

#include "base/errors.h"
#include "base/parallel.h"
#include "detect/options.h"
#include "detect/search.h"
#include "detect/sizes.h"
#include "haarvest/detect.h"
#include "image/equalize.h"
#include "opencv/multi_scale.h"

namespace haarvest {
namespace {

constexpr std::size_t kMostModels = 64;
constexpr std::size_t kMostAngles = 721;

/// What is searched: the region of a picture, with its gray plane equalised if that was asked for.
class SearchedRegion {
 public:
  template <typename Options>
  SearchedRegion(PictureView picture, const Options& options) : part_(picture.bounds()) {
    if (!options.region.empty() && !part_.empty()) {
      const int by = picture.shrink;
      const Rect& region = options.region;
      part_ =
          intersect(part_, {region.x / by, region.y / by, region.width / by, region.height / by});
      if (part_.empty())
        fail("the region lies outside the {} picture", to_text(picture.whole_size()));
    }
    view_ = picture.crop(part_);
    if (!options.equalize) return;
    equalize(view_, equalized());
    view_ = {equalized().view(), view_.cb, view_.cr, view_.shrink};
  }

  SearchedRegion(const SearchedRegion&) = delete;
  SearchedRegion& operator=(const SearchedRegion&) = delete;

  ~SearchedRegion() {
    if (part_.area() > kLargestBufferedFrame) equalized() = {};
  }

  PictureView view() const { return view_; }
  Rect in_picture(const Rect& box) const {
    return {box.x + part_.x * view_.shrink, box.y + part_.y * view_.shrink, box.width, box.height};
  }

 private:
  /// The calling thread's, so that a run of frames allocates none.
  static GrayImage& equalized() {
    thread_local GrayImage kept;
    return kept;
  }

  Rect part_;
  PictureView view_;
};

}  // namespace

double ScanCounts::weak_per_window() const {
  return windows == 0 ? 0 : static_cast<double>(weak_evaluations) / static_cast<double>(windows);
}

ScanCounts& ScanCounts::operator+=(const ScanCounts& other) {
  windows += other.windows;
  contrasty_windows += other.contrasty_windows;
  weak_evaluations += other.weak_evaluations;
  survivors.resize(std::max(survivors.size(), other.survivors.size()));
  for (std::size_t i = 0; i < other.survivors.size(); ++i) survivors[i] += other.survivors[i];
  return *this;
}

std::vector<Detection> scored_by_neighbors(const std::vector<OpenCvDetection>& found) {
  std::vector<Detection> scored;
  scored.reserve(found.size());
  for (const OpenCvDetection& group : found) {
    scored.push_back({group.box, static_cast<double>(group.neighbors), group.neighbors});
  }
  return scored;
}

void validate(const OpenCvOptions& options) {
  DetectOptions shared{
      .scale_factor = options.scale_factor, .threads = options.threads, .region = options.region};
  describe(shared).check();
}

void validate(const DetectOptions& options, const Cascade& model) {
  DetectOptions checked = options;
  describe(checked).check();
  require_option(options.angles.size() <= kMostAngles, "at most {} angles can be searched",
                 kMostAngles);
  require_option(!model.gives_confidences() || options.min_score.value_or(0) <= 1,
                 "`min_score` is {}, but this model's scores are confidences from 0 to 1; try "
                 "0.5, or leave it out for the model's own",
                 options.min_score.value_or(0));
  validate_sizes(options, model);
}

std::vector<double> angle_range(double from, double to, double step) {
  require_range("the first angle", from, -360, 360);
  require_range("the last angle", to, from, std::min(from + 360, 360.0));
  require_range("the step between angles", step, 0.5, 360);
  std::vector<double> angles;
  // A full turn ends where it began.
  for (int i = 0; i * step <= to - from + 1e-9 && i * step < 360; ++i) {
    angles.push_back(std::min(from + i * step, to));
  }
  return angles;
}

struct Detector::Compiled {
  explicit Compiled(std::vector<Cascade> models) : search(std::move(models)) {}

  const Cascade& only_model(const char* task) const {
    const std::vector<Cascade>& models = search.models();
    require_option(models.size() == 1, "{} takes one model, not {}", task, models.size());
    return models.front();
  }

  const MultiScaleDetector& like_opencv() const {
    const IntegralCascade& model =
        require_integral(only_model("OpenCV's scan"), "OpenCV's scan cannot run");
    std::call_once(multi_scale_made, [&] { multi_scale.emplace(model); });
    return *multi_scale;
  }

  Search search;
  mutable std::once_flag multi_scale_made;
  mutable std::optional<MultiScaleDetector> multi_scale;
};

Detector::Detector(const Cascade& cascade) : Detector(of({cascade})) {}

Detector Detector::of(std::vector<Cascade> cascades) {
  require_option(!cascades.empty() && cascades.size() <= kMostModels,
                 "a detector takes 1 to {} models", kMostModels);
  return Detector(std::make_shared<const Compiled>(std::move(cascades)));
}

const std::vector<Cascade>& Detector::cascades() const { return compiled_->search.models(); }

bool Detector::uses_colour() const { return compiled_->search.uses_colour(); }

int Detector::harmless_shrink(Size picture, const DetectOptions& options) const {
  int shrink = options.region.empty() ? INT32_MAX : 1;
  for (const Cascade& model : cascades())
    shrink = std::min(shrink, haarvest::harmless_shrink(model, picture, options));
  return shrink;
}

std::vector<Detection> Detector::detect(PictureView picture, const DetectOptions& options,
                                        ScanCounts* counts) const {
  for (const Cascade& model : cascades()) validate(options, model);
  const SearchedRegion region(picture, options);
  std::vector<Detection> found;
  with_threads(options.threads, [&] {
    found = compiled_->search.run(
        region.view(), {.options = options, .frame = picture.whole_size(), .counts = counts});
  });
  for (Detection& detection : found) detection.box = region.in_picture(detection.box);
  return found;
}

std::vector<OpenCvDetection> Detector::detect_like_opencv(GrayView picture,
                                                          const OpenCvOptions& options,
                                                          ScanCounts* counts) const {
  validate(options);
  const MultiScaleDetector& detector = compiled_->like_opencv();
  const SearchedRegion region(picture, options);
  std::vector<OpenCvDetection> found;
  with_threads(options.threads, [&] { found = detector.detect(region.view(), options, counts); });
  for (OpenCvDetection& group : found) group.box = region.in_picture(group.box);
  return found;
}

CropScore Detector::score_crop(PictureView crop) const {
  if (crop.size().empty()) fail("the crop to be scored is empty");
  compiled_->only_model("scoring a crop");
  return compiled_->search.score_crop(crop);
}

}  // namespace haarvest
