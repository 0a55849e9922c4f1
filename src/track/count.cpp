#include "haarvest/count.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "image/subpixels.h"
#include "track/path.h"
#include "track/zones.h"

namespace haarvest {
namespace {

constexpr double kClearance = 0.1;  ///< In lengths of the object's longer side.
constexpr double kBeside = 2.5;     ///< In sizes.

Waypoint partway(const Waypoint& from, Waypoint to, double share) {
  to.x = std::lerp(from.x, to.x, share);
  to.y = std::lerp(from.y, to.y, share);
  to.frame = std::lerp(from.frame, to.frame, share);
  to.seconds = std::lerp(from.seconds, to.seconds, share);
  return to;
}

/// One object's dealings with one zone.
struct Passage {
  double depth = 0;        ///< At its last point.
  bool is_beyond = false;  ///< The side that it counts as being on.
  bool was_clear = false;
  bool has_crossed = false;
  Waypoint crossing;  ///< Where its centre last changed sides.
  double entered = 0;
};

struct Journey {
  Waypoint first;
  Waypoint last;
  std::vector<Passage> passages;
};

}  // namespace

std::vector<int> count_by_class(std::span<const Detection> detections, const Legend& legend) {
  std::vector<int> counts(legend.classes().size());
  for (const Detection& detection : detections) ++counts[legend.class_of(detection)];
  return counts;
}

class TrackCounter::State {
 public:
  State(Legend legend, std::vector<Zone> zones)
      : legend_(std::move(legend)), zones_(std::move(zones)) {
    validate(zones_);
    for (const Zone& zone : zones_)
      most_clearances_.push_back(zone.is_line() ? HUGE_VAL : usual_depth(zone) / 2);
  }

  std::vector<ZoneEvent> add(std::span<const Waypoint> waypoints) {
    const std::ptrdiff_t known = std::ssize(events_);
    for (const Waypoint& point : waypoints) {
      classes_[point.id] = legend_.class_of(point.detection);
      const auto [entry, is_new] = journeys_.try_emplace(point.id, Journey{point, point});
      Journey& journey = entry->second;
      journey.passages.resize(zones_.size());
      for (std::size_t zone = 0; zone < zones_.size(); ++zone) {
        if (is_new) start(zone, point, journey.passages[zone]);
        go(zone, journey.last, point, journey.passages[zone]);
        if (point.end != PathEnd::kNone) end(zone, point, journey);
      }
      journey.last = point;
      if (point.end == PathEnd::kLost) journeys_.erase(entry);
    }
    return {events_.begin() + known, events_.end()};
  }

  std::vector<ZoneEvent> events() const {
    std::vector<ZoneEvent> all = events_;
    for (ZoneEvent& event : all) event.class_index = classes_.at(event.id);
    std::ranges::stable_sort(all, {}, &ZoneEvent::seconds);
    return all;
  }

  std::vector<int> objects() const {
    std::vector<int> counts(legend_.classes().size());
    for (const auto& [id, class_index] : classes_) ++counts[class_index];
    return counts;
  }

  std::vector<ZoneCount> counts(std::size_t zone) const {
    std::vector<ZoneCount> counts(legend_.classes().size());
    std::set<int> ids;
    for (const ZoneEvent& event : events()) {
      if (event.zone != zone) continue;
      ZoneCount& count = counts[event.class_index];
      count.objects += ids.insert(event.id).second ? 1 : 0;
      ++*std::array{&count.forward, &count.backward, &count.entries,
                    &count.exits}[static_cast<std::size_t>(event.kind)];
      count.most_inside = std::max(count.most_inside, count.inside());
      count.seconds_inside += event.seconds_inside;
    }
    for (const auto& [id, journey] : journeys_) {
      const Passage& passage = journey.passages.at(zone);
      if (passage.is_beyond && !zones_[zone].is_line())
        counts[classes_.at(id)].seconds_inside += journey.last.seconds - passage.entered;
    }
    return counts;
  }

  std::vector<int> near_misses(std::size_t zone) const {
    std::vector<int> counts(legend_.classes().size());
    for (const auto& [line, id] : near_misses_) counts[classes_.at(id)] += line == zone ? 1 : 0;
    return counts;
  }

 private:
  void start(std::size_t zone, const Waypoint& point, Passage& passage) {
    passage.depth = depth_in(zones_[zone], place_of(point));
    passage.is_beyond = passage.depth > 0 && zones_[zone].is_line();
    passage.crossing = point;
  }

  /// In short steps, since a fast object may pass through a zone between two frames.
  void go(std::size_t zone, const Waypoint& from, const Waypoint& to, Passage& passage) {
    const double clearance = std::min(kClearance * length_of(to), most_clearances_[zone]);
    const double way = std::abs(place_of(to) - place_of(from));
    const int steps = static_cast<int>(std::clamp(way / clearance, 0.0, 1000.0)) + 1;
    for (int step = 1; step <= steps; ++step) {
      const double depth = depth_in(zones_[zone], place_of(partway(from, to, 1.0 * step / steps)));
      if ((depth > 0) != (passage.depth > 0))
        passage.crossing = partway(from, to, (step - depth / (depth - passage.depth)) / steps);
      passage.depth = depth;
      if (std::abs(depth) < clearance) continue;
      passage.was_clear = true;
      settle(zone, passage);
    }
  }

  void end(std::size_t zone, const Waypoint& point, Journey& journey) {
    Passage& passage = journey.passages[zone];
    const Zone& place = zones_[zone];
    if (passage.was_clear || !place.is_line()) settle(zone, passage);
    if (!place.is_line() && point.end == PathEnd::kLost) {
      passage.crossing = point;
      passage.depth = 0;
      settle(zone, passage);
    }
    if (!place.is_line() || passage.has_crossed) return;
    const auto is_beside = [&](const Waypoint& near, const Waypoint& far) {
      const double depth = std::abs(depth_in(place, place_of(near)));
      const double size = size_of(near.detection.box.size());
      return is_abreast(place, place_of(near)) && depth < kBeside * size &&
             std::abs(depth_in(place, place_of(far))) > depth + size;
    };
    if ((journey.first.frame >= 1 && is_beside(journey.first, point)) ||
        (point.end == PathEnd::kLost && is_beside(point, journey.first)))
      near_misses_.emplace_back(zone, point.id);
  }

  /// The object now counts as being on the side that its centre is on.
  void settle(std::size_t zone, Passage& passage) {
    const bool is_beyond = passage.depth > 0;
    if (std::exchange(passage.is_beyond, is_beyond) == is_beyond) return;
    const Waypoint& at = passage.crossing;
    ZoneEvent event{.zone = zone,
                    .id = at.id,
                    .class_index = classes_.at(at.id),
                    .frame = static_cast<std::size_t>(std::ceil(at.frame)),
                    .seconds = at.seconds,
                    .place = {at.x, at.y}};
    if (zones_[zone].is_line()) {
      if (!is_abreast(zones_[zone], place_of(at))) return;
      event.kind = is_beyond ? EventKind::kForward : EventKind::kBackward;
    } else {
      event.kind = is_beyond ? EventKind::kEntry : EventKind::kExit;
      if (is_beyond) passage.entered = at.seconds;
      event.seconds_inside = at.seconds - passage.entered;
    }
    passage.has_crossed = true;
    events_.push_back(event);
  }

  Legend legend_;
  std::vector<Zone> zones_;
  std::vector<double> most_clearances_;  ///< So that a narrow polygon can be entered.
  std::map<int, Journey> journeys_;      ///< By id, of those that are not lost.
  std::map<int, int> classes_;           ///< By id, of all.
  std::vector<ZoneEvent> events_;
  std::vector<std::pair<std::size_t, int>> near_misses_;  ///< Lines and ids.
};

TrackCounter::TrackCounter(Legend legend, std::vector<Zone> zones)
    : state_(std::make_unique<State>(std::move(legend), std::move(zones))) {}
TrackCounter::TrackCounter(TrackCounter&&) noexcept = default;
TrackCounter& TrackCounter::operator=(TrackCounter&&) noexcept = default;
TrackCounter::~TrackCounter() = default;

std::vector<ZoneEvent> TrackCounter::add(std::span<const Waypoint> waypoints) {
  return state_->add(waypoints);
}
std::vector<ZoneEvent> TrackCounter::events() const { return state_->events(); }
std::vector<int> TrackCounter::objects() const { return state_->objects(); }
std::vector<ZoneCount> TrackCounter::counts(std::size_t zone) const { return state_->counts(zone); }
std::vector<int> TrackCounter::near_misses(std::size_t zone) const {
  return state_->near_misses(zone);
}

}  // namespace haarvest
