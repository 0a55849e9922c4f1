#include <algorithm>
#include <cmath>
#include <optional>

#include "base/errors.h"
#include "base/parallel.h"
#include "detect/merge.h"
#include "detect/opencv_grouping.h"
#include "detect/scanner.h"
#include "haarvest/detect.h"
#include "image/resize.h"
#include "model/judge.h"

namespace haarvest {
namespace {

template <typename Options>
void validate_common(const Options& options) {
  require_range("the scale factor", options.scale_factor, 1.001, 1000);
  require_range("the thread count", options.threads, 0, 4096);
}

ScanResult scan_all(const Scanner& scanner, const Pyramid& pyramid, int threads,
                    ScanCounts* counts) {
  ScanResult result;
  with_threads(threads,
               [&] { result = scanner.scan(pyramid, bands_of(pyramid), counts != nullptr); });
  if (counts != nullptr) *counts += result.counts;
  return result;
}

/// Moves an overhanging box inside the picture, and cuts it only if it is larger: so it keeps to
/// the size limits, and can be used to slice the picture.
Rect confine(Rect box, Size picture) {
  box.width = std::min(box.width, picture.width);
  box.height = std::min(box.height, picture.height);
  box.x = std::clamp(box.x, 0, picture.width - box.width);
  box.y = std::clamp(box.y, 0, picture.height - box.height);
  return box;
}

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
  first_scale(window, options);
}

struct Detector::Compiled {
  explicit Compiled(Cascade model) : cascade(std::move(model)), own(*cascade, routes_of(*cascade)) {
    if (cascade->has_stage_tree())
      chained.emplace(*cascade, std::vector<Route>{chain_of(*cascade)});
  }

  Cascade cascade;
  Scanner own;
  std::optional<Scanner> chained;  ///< A stage tree as OpenCV runs it.
};

Detector::Detector(const Cascade& cascade) : compiled_(std::make_shared<const Compiled>(cascade)) {}

const Cascade& Detector::cascade() const { return compiled_->cascade; }

std::vector<Detection> Detector::detect(GrayView picture, const DetectOptions& options,
                                        ScanCounts* counts) const {
  const CascadeData& model = *cascade();
  validate(options, model.window);
  const Pyramid pyramid(picture, model.window, options);
  const ScanResult scan = scan_all(compiled_->own, pyramid, options.threads, counts);

  // An object answers over a range of about half as much again in size. The levels that sample
  // that range share its weight, so that one threshold suits every scale factor and size limit.
  const double levels_in_range = std::min<double>(std::log(1.5) / std::log(options.scale_factor),
                                                  static_cast<double>(pyramid.levels().size()));
  const double level_share = std::log(1.5) / std::log(1.1) / std::max(levels_in_range, 1.0);
  std::vector<Vote> votes;
  votes.reserve(scan.hits.size());
  for (const Hit& hit : scan.hits) {
    const int step = pyramid.levels()[hit.level].step;
    votes.push_back(
        {pyramid.box_of(hit.level, hit.x, hit.y), hit.strength, step * step * level_share});
  }
  std::vector<Detection> found = model.extent.empty()
                                     ? merge_votes(std::move(votes))
                                     : merge_votes(std::move(votes), model.window, model.extent);
  const double min_score = options.min_score.value_or(model.min_score);
  std::erase_if(found, [&](const Detection& detection) { return detection.score < min_score; });
  for (Detection& detection : found) detection.box = confine(detection.box, picture.size());
  return found;
}

std::vector<OpenCvDetection> Detector::detect_like_opencv(GrayView picture,
                                                          const OpenCvOptions& options,
                                                          ScanCounts* counts) const {
  validate(options);
  const CascadeData& model = *cascade();
  const Pyramid pyramid(picture, model.window, options);
  const Scanner& scanner = compiled_->chained ? *compiled_->chained : compiled_->own;
  const ScanResult scan = scan_all(scanner, pyramid, options.threads, counts);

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
  for (OpenCvDetection& group : found) group.box = intersect(group.box, picture.bounds());
  std::erase_if(found, [](const OpenCvDetection& group) { return group.box.empty(); });
  return found;
}

CropScore Detector::score_crop(GrayView crop) const {
  if (crop.size().empty()) fail("the crop to be scored is empty");
  const CascadeData& model = *cascade();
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
