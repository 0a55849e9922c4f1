#include <algorithm>
#include <cmath>
#include <optional>

#include "base/errors.h"
#include "base/parallel.h"
#include "detect/opencv_grouping.h"
#include "detect/scanner.h"
#include "detect/search.h"
#include "haarvest/detect.h"
#include "image/equalize.h"
#include "image/resize.h"
#include "model/judge.h"

namespace haarvest {
namespace {

constexpr std::size_t kMostModels = 64;
constexpr std::size_t kMostAngles = 721;

template <typename Options>
void validate_common(const Options& options) {
  require_range("the scale factor", options.scale_factor, 1.001, 1000);
  require_range("the thread count", options.threads, 0, 4096);
  const Rect& region = options.region;
  require_option(region == Rect{} || !region.empty(), "the region needs a width and a height");
  for (const int number : {region.x, region.y, region.width, region.height}) {
    require_range("each number of the region", number, -1e8, 1e8);
  }
}

/// What is searched: the region of a picture, equalised if that was asked for. It lends the calling
/// thread's buffers, so that a run of frames allocates none.
class Subject {
 public:
  template <typename Options>
  Subject(GrayView picture, const Options& options) : part_(picture.bounds()) {
    if (!options.region.empty() && !part_.empty()) {
      part_ = intersect(part_, options.region);
      if (part_.empty()) fail("the region lies outside the {} picture", to_text(picture.size()));
    }
    view_ = picture.crop(part_);
    if (!options.equalize) return;
    equalize(view_, buffers().equalized);
    view_ = buffers().equalized;
  }

  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;

  ~Subject() {
    constexpr std::int64_t kLargestFrame = std::int64_t{4096} * 2160;
    if (part_.area() > kLargestFrame) buffers() = {};
  }

  static SearchBuffers& buffers() {
    thread_local SearchBuffers kept;
    return kept;
  }

  GrayView view() const { return view_; }
  Rect in_picture(const Rect& box) const {
    return {box.x + part_.x, box.y + part_.y, box.width, box.height};
  }

 private:
  Rect part_;
  GrayView view_;
};

CropScore score_on_route(const CascadeData& cascade, const Judge& judge, const Route& route) {
  CropScore result{.accepted = true, .flat = judge.flat()};
  int segments = 0;
  for_each_segment(cascade, route, [&](std::span<const int> stages) {
    if (!result.accepted) return;
    const Verdict verdict = judge.run(stages);
    result.accepted = verdict.accepted;
    result.stages_passed += verdict.stages_passed;
    result.score +=
        (verdict.total - cascade.stages[stages.back()].limit()) / spread_of(cascade, stages);
    ++segments;
  });
  result.score = result.accepted ? result.score / segments
                                 : result.stages_passed / static_cast<double>(route.size()) - 1;
  return result;
}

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

void validate(const OpenCvOptions& options) { validate_common(options); }

void validate(const DetectOptions& options, Size window) {
  validate_common(options);
  require_range("the step", options.step, 0, 2);
  require_range("the overhang", options.overhang, 0, 0.5);
  require_option(!std::isnan(options.min_score.value_or(0)), "the least score is not a number");
  require_option(options.angles.size() <= kMostAngles, "at most {} angles can be searched",
                 kMostAngles);
  for (const double angle : options.angles) require_range("an angle", angle, -360, 360);
  first_scale(window, options);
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
  explicit Compiled(std::vector<Cascade> models) : cascades(std::move(models)) {
    require_option(!cascades.empty() && cascades.size() <= kMostModels,
                   "a detector takes 1 to {} models", kMostModels);
    scanners = Scanner::to_run_together(cascades);
    const CascadeData& first = *cascades.front();
    if (first.has_stage_tree()) chained.emplace(first, std::vector<Route>{chain_of(first)});
  }

  const CascadeData& only_model(const char* task) const {
    require_option(cascades.size() == 1, "{} takes one model, not {}", task, cascades.size());
    return *cascades.front();
  }

  std::vector<Cascade> cascades;
  std::vector<Scanner> scanners;
  std::optional<Scanner> chained;  ///< A stage tree as OpenCV runs it.
};

Detector::Detector(const Cascade& cascade) : Detector(of({cascade})) {}

Detector Detector::of(std::vector<Cascade> cascades) {
  return Detector(std::make_shared<const Compiled>(std::move(cascades)));
}

const std::vector<Cascade>& Detector::cascades() const { return compiled_->cascades; }

std::vector<Detection> Detector::detect(GrayView picture, const DetectOptions& options,
                                        ScanCounts* counts) const {
  for (const Cascade& model : cascades()) validate(options, model->window);
  const Subject subject(picture, options);
  const Search search{cascades(), compiled_->scanners, options, Subject::buffers(), counts};
  std::vector<Detection> found;
  with_threads(options.threads, [&] { found = search.run(subject.view()); });
  for (Detection& detection : found) detection.box = subject.in_picture(detection.box);
  return found;
}

std::vector<OpenCvDetection> Detector::detect_like_opencv(GrayView picture,
                                                          const OpenCvOptions& options,
                                                          ScanCounts* counts) const {
  validate(options);
  const CascadeData& model = compiled_->only_model("OpenCV's scan");
  const Subject subject(picture, options);
  const Pyramid pyramid(subject.view(), model.window, options);
  const Scanner& scanner = compiled_->chained ? *compiled_->chained : compiled_->scanners.front();
  ScanResult scan;
  with_threads(options.threads,
               [&] { scan = scanner.scan(pyramid, bands_of(pyramid), counts != nullptr); });
  if (counts != nullptr) *counts += scan.counts;

  // The weight is the last total in double precision, which the scan's fixed point does not give.
  const Route chain = chain_of(model);
  std::span<const int> last_segment;
  for_each_segment(model, chain, [&](std::span<const int> stages) { last_segment = stages; });
  Judge judge(model);
  std::vector<OpenCvDetection> windows;
  windows.reserve(scan.hits.size());
  for (const Hit& hit : scan.hits) {
    windows.push_back({pyramid.box_of(hit.level, hit.x, hit.y), 1});
    if (!options.weights) continue;
    judge.look_at(pyramid.levels()[hit.level].cut(hit.x, hit.y, model.window));
    windows.back().weight = judge.run(last_segment).total;
  }
  std::vector<OpenCvDetection> found = group_like_opencv(windows, options.min_neighbors);
  for (OpenCvDetection& group : found) {
    group.box = subject.in_picture(intersect(group.box, subject.view().bounds()));
  }
  std::erase_if(found, [](const OpenCvDetection& group) { return group.box.empty(); });
  return found;
}

CropScore Detector::score_crop(GrayView crop) const {
  if (crop.size().empty()) fail("the crop to be scored is empty");
  const CascadeData& model = compiled_->only_model("scoring a crop");
  Judge judge(model);
  judge.look_at(resize_smooth(crop, model.window));
  CropScore best{.score = -HUGE_VAL};
  for (const Route& route : routes_of(model)) {
    const CropScore score = score_on_route(model, judge, route);
    if (!best.accepted && score.score > best.score) best = score;
  }
  return best;
}

}  // namespace haarvest
