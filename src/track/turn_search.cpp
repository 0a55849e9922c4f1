#include "track/turn_search.h"

#include <algorithm>
#include <cmath>

#include "image/turned_box.h"
#include "model/branch.h"

namespace haarvest {
namespace {

/// Detections from this confidence are evidence of the right turn.
constexpr double kTellsTurn = 0.9;
/// From this confidence an object counts at any turn, as someone does who lies down.
constexpr double kCertain = 0.999;

}  // namespace

Rect bounds_of(const Detection& found) { return TurnedBox{found.box, found.angle}.bounds(); }

bool is_hidden(const Rect& box, std::span<const Rect> regions) {
  return std::ranges::any_of(
      regions, [&](const Rect& region) { return 2 * intersect(region, box).area() > box.area(); });
}

TurnSearch::TurnSearch(const Detector& detector, DetectOptions options)
    : options_(std::move(options)) {
  const std::vector<Cascade>& models = detector.cascades();
  for (int model = 0; model < std::ssize(models); ++model) {
    if (pyramid_of(models[model]) != nullptr) pyramids_.emplace(model, models[model]);
  }
}

double TurnSearch::evidence_of(std::span<const Detection> detections) const {
  double sum = 0;
  for (const Detection& found : detections) {
    if (pyramids_.contains(found.model) && found.score >= kTellsTurn)
      sum += std::log(found.score / std::max(1 - found.score, 1e-6));
  }
  return sum;
}

std::vector<Detection> TurnSearch::detect(double turn, PictureView picture, double known,
                                          std::span<const Rect> regions) const {
  if (!options_.angles.empty()) return {};
  DetectOptions turned = options_;
  turned.angles = {turn};
  std::vector<Detection> all;
  for (const auto& [model, pyramid] : pyramids_) {
    for (const Detection& found : pyramid.detect(picture, turned))
      all.emplace_back(found).model = model;
  }
  const double least = evidence_of(all) > known ? 0 : kCertain;
  std::erase_if(all, [&](const Detection& found) {
    return found.score < least || is_hidden(bounds_of(found), regions);
  });
  return all;
}

}  // namespace haarvest
