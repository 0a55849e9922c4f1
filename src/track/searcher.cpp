#include "track/searcher.h"

#include <algorithm>
#include <utility>

#include "base/parallel.h"

namespace haarvest {
namespace {

/// A known object is recognised from this share of the score that a new one needs.
constexpr double kKnownShare = 0.2;
/// From this share a strength is certain, as a confidence is from half way to 1.
constexpr double kCertainShare = 5;
/// Parts that cover more of the frame take as long to search as all of it.
constexpr double kMostShareInParts = 0.6;
constexpr double kAlertSeconds = 2;
/// How long the surroundings of a hidden object are searched.
constexpr double kSoughtSeconds = 1.2;
constexpr double kSoughtMargin = 0.625;  ///< On each side, as a share of its box.

/// Empty if the object needs no detection.
Rect part_to_seek(const Track& track, const FrameContext& now) {
  const bool is_sought =
      track.id == 0 ? track.frames_since_sure() <= 2
                    : track.needs_detection() && now.seconds - track.last_seen() < kSoughtSeconds;
  if (!is_sought) return {};
  const Rect expected = track.pose().box().bounds();
  const Rect since = track.is_in_sight() ? track.last_sight().box().bounds() : expected;
  return intersect(now.frame.bounds(), enclosing(with_margin(expected, kSoughtMargin),
                                                 with_margin(since, kSoughtMargin)));
}

}  // namespace

Searcher::Searcher(Detector detector, const TrackOptions& options)
    : detector_(std::move(detector)),
      legend_(detector_),
      interval_(options.interval),
      min_score_(options.detect.min_score),
      scan_(options.detect),
      changes_(scan_.min_size) {
  scan_.min_score = HUGE_VAL;
  for (const Cascade& model : detector_.cascades()) {
    validate(options.detect, model);
    scan_.min_score = std::min(*scan_.min_score, kKnownShare * threshold_of(model));
  }
}

void Searcher::add_frame(PictureView whole, const Rect& part) {
  whole_ = whole;
  part_ = part;
  changes_.add(whole.crop(part));
}

void Searcher::alert(const FrameContext& now) { alert_until_ = now.seconds + kAlertSeconds; }

double Searcher::threshold_of(const Cascade& model) const {
  return min_score_.value_or(model->min_score);
}

double Searcher::margin_of(double score, const Cascade& model) const {
  const double threshold = threshold_of(model);
  const double usual = std::max<double>(threshold, model->min_score);
  const double certain = model.gives_confidences() ? (usual + 1) / 2 : kCertainShare * usual;
  return (score - threshold) / std::max(certain - threshold, 1e-9);
}

std::vector<Observation> Searcher::search(std::span<const Track> tracks, const FrameContext& now) {
  std::vector<std::pair<Rect, DetectOptions>> parts;
  if (!interval_) {
    for (const Rect& part : changes_.changed_parts()) parts.emplace_back(part, scan_);
    if (!parts.empty()) looked_out_at_ = now.seconds;
  }
  for (const Track& track : tracks) {
    const Rect part = part_to_seek(track, now);
    const auto holds_it = [&](const auto& other) { return intersect(other.first, part) == part; };
    if (!part.empty() && std::none_of(parts.begin(), parts.end(), holds_it))
      parts.emplace_back(part, options_near(track.pose().box()));
  }
  std::int64_t area = 0;
  for (const auto& [part, options] : parts) area += part.area();
  ++frames_unsearched_;
  if (is_due(now) || area > (interval_ ? 1 : kMostShareInParts) * now.frame.size().area()) {
    if (!interval_) changes_.note_search();
    searched_at_ = looked_out_at_ = now.seconds;
    frames_unsearched_ = 0;
    return observe(scan_, now.frame.bounds(), now);
  }
  std::vector<std::vector<Observation>> by_part(parts.size());
  parallel_for(parts.size(),
               [&](std::size_t i) { by_part[i] = observe(parts[i].second, parts[i].first, now); });
  const Size most = scan_.max_size.empty() ? now.frame.size() : scan_.max_size;
  std::vector<Observation> seen;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    for (const Observation& found : by_part[i]) {
      const Rect& box = found.detection.box;
      const bool is_known = std::any_of(seen.begin(), seen.end(), [&](const Observation& other) {
        return other.class_index == found.class_index &&
               overlap(other.detection.box, box) >= kSamePlace;
      });
      // At the edge of a part, it may be a piece of an object.
      const Rect whole = intersect(with_margin(box, 0.1), now.frame.bounds());
      if (!is_known && intersect(whole, parts[i].first) == whole && box.width <= most.width &&
          box.height <= most.height)
        seen.push_back(found);
    }
  }
  return seen;
}

bool Searcher::is_due(const FrameContext& now) const {
  if (now.seconds == now.shot_start) return true;
  if (interval_) return frames_unsearched_ >= *interval_;
  return now.seconds - searched_at_ + kTimeRounding >= kRestingSeconds ||
         (now.seconds < alert_until_ && now.moved > 0);
}

std::vector<Observation> Searcher::observe(DetectOptions options, const Rect& region,
                                           const FrameContext& now) const {
  options.region = {part_.x + region.x, part_.y + region.y, region.width, region.height};
  std::vector<Observation> seen;
  for (Detection found : detector_.detect(whole_, options)) {
    const Cascade& model = detector_.cascades()[found.model];
    if (found.score < kKnownShare * threshold_of(model)) continue;
    found.box.x -= part_.x;
    found.box.y -= part_.y;
    seen.push_back({found, Pose::of({found.box, found.angle}), Appearance(now.frame, found.box),
                    Appearance::around(now.frame, found.box), legend_.class_of(found),
                    found.score / (model->min_score > 0 ? model->min_score : 1),
                    margin_of(found.score, model)});
  }
  return seen;
}

DetectOptions Searcher::options_near(const TurnedBox& turned) const {
  DetectOptions near = scan_;
  near.step = 1;
  // A cascade's windows may start at the object's size. Other models keep the search of `detect`.
  const Size least{2 * turned.box.width / 3, 2 * turned.box.height / 3};
  const auto is_above = [&](Size size) {
    return least.width >= size.width && least.height >= size.height;
  };
  const std::vector<Cascade>& models = detector_.cascades();
  if (std::all_of(models.begin(), models.end(),
                  [](const Cascade& m) { return m.integral() != nullptr; })) {
    near.max_size = {};
    if (is_above(scan_.min_size) &&
        std::all_of(models.begin(), models.end(),
                    [&](const Cascade& m) { return is_above(m.integral()->window); }))
      near.min_size = least;
  }
  std::erase_if(near.angles,
                [&](double angle) { return std::abs(wrapped(angle - turned.degrees)) > 30; });
  if (near.angles.empty()) near.angles = scan_.angles;
  return near;
}

}  // namespace haarvest
