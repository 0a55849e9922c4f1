#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <span>

#include "base/errors.h"
#include "base/parallel.h"
#include "haarvest/track.h"
#include "track/matching.h"
#include "track/options.h"
#include "track/scene_cut.h"
#include "track/searcher.h"
#include "track/tally.h"
#include "track/track.h"

namespace haarvest {
namespace {

/// An object that moves so many sizes a frame is fast.
constexpr double kFast = 0.3;
constexpr double kBrisk = 0.1;  ///< From this speed a sudden halt would lose an object.
/// The least time for which a hidden object is awaited near where it was.
constexpr double kAwaitedSeconds = 60;

TrackOptions validated(TrackOptions options) {
  describe(options).check();
  require_range("the least patience", options.least_patience, 0, 1e9);
  return options;
}

}  // namespace

class Tracker::State {
 public:
  State(Detector detector, TrackOptions options)
      : options_(validated(std::move(options))), searcher_(std::move(detector), options_) {}

  std::vector<TrackedObject> update(PictureView whole, const FrameTime& time) {
    if (whole.size().empty()) fail("the frame is empty");
    require_option(std::isfinite(time.seconds.value_or(0)), "a frame's time must be a number");
    const Rect region = options_.detect.region;
    const Rect part = region.empty() ? whole.bounds() : intersect(region, whole.bounds());
    if (part.empty()) fail("the region lies outside the {} frame", to_text(whole.size()));
    waypoints_.clear();
    const double seconds = advance_clock(time);
    if (size_ != whole.size()) {
      start_shot();
      for (Track& track : tracks_) end(track, true);
      tracks_.clear();
    }
    size_ = whole.size();
    whole.shrink = 1;
    part_ = part;
    now_.frame = whole.crop(part);

    with_threads(options_.detect.threads, [&] {
      searcher_.add_frame(whole, part);
      now_.moved = is_stalled() ? 0 : seconds;
      follow();
      if (cuts_.is_cut(now_.frame) && !tracks_.empty() &&
          std::none_of(tracks_.begin(), tracks_.end(), std::mem_fn(&Track::is_followed)))
        start_shot();
      assign(searcher_.search(tracks_, now_));
    });
    std::vector<TrackedObject> objects;
    for (Track& track : tracks_) {
      if (track.id == 0 && is_confirmed(track)) track.id = ++last_id_;
      release_path(track);
    }
    drop_the_gone();
    for (const Track& track : tracks_) {
      if (track.id != 0 && track.is_in_sight())
        objects.push_back({track.id, in_whole(track.detection()), is_detected(track)});
    }
    std::sort(objects.begin(), objects.end(), [](auto& a, auto& b) { return a.id < b.id; });
    return objects;
  }

  void finish() {
    waypoints_.clear();
    for (Track& track : tracks_)
      end(track, !track.stands() && now_.seconds - track.last_seen() > patience());
    tracks_.clear();
    size_ = {};
  }

  std::span<const Waypoint> waypoints() const { return waypoints_; }

  std::string doubt() const { return tally_.doubt(options_.interval.value_or(1) > 1); }

 private:
  /// Gives the seconds since the last frame. A clock that stops or goes back is passed over.
  double advance_clock(const FrameTime& time) {
    const double number = time.number ? static_cast<double>(*time.number) : now_.number + 1;
    const double frames = std::max(number - now_.number, 1.0);
    const bool is_first = now_.number < 0;
    if (is_first) now_.step = 1 / options_.frames_per_second;
    const double ticked = time.seconds && clock_ ? *time.seconds - *clock_ : 0;
    const double seconds = ticked > kTimeRounding ? ticked : frames * now_.step;
    clock_ = time.seconds;
    now_.step = seconds / frames;
    now_.number = number;
    now_.seconds = is_first ? time.seconds.value_or(number * now_.step) : now_.seconds + seconds;
    now_.unsearched = now_.seconds - searcher_.looked_out_at();
    return seconds;
  }

  /// What seems a cut may be a jolt, or a train that fills the view, so the tracks are kept.
  void start_shot() {
    for (Track& track : tracks_) track.note_cut();
    now_.shot_start = now_.seconds;
  }

  /// Nothing has moved, though an object in sight should have, or is too new to tell.
  bool is_stalled() const {
    const auto should_move = [&](const Track& track) {
      return track.is_in_sight() &&
             (track.knows_motion() ? speed_of(track) > kBrisk
                                   : now_.seconds - track.first_detected() < kRestingSeconds);
    };
    if (std::none_of(tracks_.begin(), tracks_.end(), should_move) || !searcher_.is_repeated())
      return false;
    int votes = 0;  // One that is half hidden has lost its looks.
    for (const Track& track : tracks_) {
      if (should_move(track)) votes += track.lies_as_before(now_) ? 1 : -1;
    }
    return votes >= 0;
  }

  void follow() {
    std::vector<Track::Neighbour> neighbours;
    for (const Track& track : tracks_) {
      if (track.is_in_sight()) neighbours.push_back(track.as_neighbour(now_));
    }
    parallel_for(tracks_.size(), [&](std::size_t i) { tracks_[i].follow(now_, neighbours); });
  }

  /// Gives each detection to the object that it matches, or else to a new one.
  void assign(const std::vector<Observation>& seen) {
    std::vector<bool> taken(seen.size());
    for (const Match& pair : match(tracks_, seen, now_)) {
      Track& track = tracks_[pair.track];
      taken[pair.observation] = true;
      track.take(seen[pair.observation], now_, pair.is_jump);
      track.is_ambiguous |= pair.is_ambiguous;
      if (is_fast(track) && track.detections_in_a_row() > 2) searcher_.alert(now_);
    }
    for (Track& track : tracks_) {
      if (is_detected(track)) continue;
      if (is_under_detected(track.pose().box().box, track.class_index(), kSamePlace)) track.hide();
      track.go_on(now_, std::min(trust_in(track), patience()));
      if (!track.knows_motion() && track.drift == Vector()) track.drift = flow_near(track);
    }
    for (std::size_t i = 0; i < seen.size(); ++i) {
      constexpr double kSameBox = 0.7;  // A second class for one object is no second object.
      if (!taken[i] && seen[i].is_sure() && !is_under_detected(seen[i].detection.box, {}, kSameBox))
        tracks_.emplace_back(seen[i], now_);
    }
  }

  bool is_detected(const Track& track) const { return track.last_detected() == now_.seconds; }

  /// In sizes a frame.
  double speed_of(const Track& track) const {
    return std::abs(track.velocity()) * now_.step / track.last_sight().size();
  }

  bool is_fast(const Track& track) const { return speed_of(track) > kFast; }

  /// Whether an object that is detected in this frame, of this class or any, overlaps the box so.
  bool is_under_detected(const Rect& box, std::optional<int> class_index, double least) const {
    return std::any_of(tracks_.begin(), tracks_.end(), [&](const Track& other) {
      return is_detected(other) &&
             (!class_index || (other.id != 0 && class_index == other.class_index())) &&
             overlap(other.detection().box, box) >= least;
    });
  }

  bool is_confirmed(const Track& track) const {
    if (now_.seconds == now_.shot_start && is_detected(track)) return true;
    if (!options_.confirmations) return track.evidence() >= 1;
    return std::min(track.detections_in_a_row(), track.sure_detections()) >=
           *options_.confirmations;
  }

  /// It lasts at least until a whole search has missed the object.
  double patience() const {
    return std::max(options_.patience ? *options_.patience * now_.step : options_.patience_seconds,
                    between_searches()) -
           kTimeRounding;
  }

  double between_searches() const {
    return options_.interval ? *options_.interval * now_.step
                             : std::max(kRestingSeconds, now_.step);
  }

  /// An object is trusted for as long as it has been known, and a little more.
  double trust_in(const Track& track) const {
    return track.last_detected() - track.first_detected() +
           std::max({2 * kRestingSeconds, 2 * between_searches(),
                     std::max(options_.least_patience, 4) * now_.step}) -
           kTimeRounding;
  }

  bool is_gone(Track& track) const {
    // Weak detections alone would keep a flicker, and its path, for ever.
    if (track.id == 0 && track.frames_since_sure() * now_.step > patience()) return true;
    if (is_detected(track)) return false;
    if (track.has_left(now_.frame.size()) || track.has_dissolved(now_)) return true;
    const double limit = track.id != 0 && track.is_likely_near(patience())
                             ? std::max({kAwaitedSeconds, trust_in(track), patience()})
                             : std::min(trust_in(track), patience());
    return now_.seconds - track.last_detected() >= limit;
  }

  void drop_the_gone() {
    for (Track& track : tracks_) {
      track.is_gone = is_gone(track);
      if (track.is_gone) end(track, true);
    }
    std::erase_if(tracks_, [](const Track& track) { return track.is_gone; });
  }

  void end(Track& track, bool is_lost) {
    // One that the video's end has cut short is no stray.
    if (track.id != 0 || !is_detected(track)) tally_.add(track, is_fast(track));
    track.end(is_lost, now_);
    release_path(track);
  }

  /// The velocity of the nearest fast object, for choice one in the same lane.
  Vector flow_near(const Track& track) const {
    constexpr double kLaneLength = 5;  // For each unit of its breadth.
    Vector flow;
    double nearest = HUGE_VAL;
    for (const Track& other : tracks_) {
      if (other.id == 0 || !is_fast(other)) continue;
      const Vector heading = other.velocity() / std::abs(other.velocity());
      const Vector way = (other.last_sight().centre - track.last_sight().centre) / heading;
      const double distance = std::hypot(way.real() / kLaneLength, way.imag());
      if (distance >= nearest) continue;
      nearest = distance;
      flow = other.velocity();
    }
    return flow;
  }

  void release_path(Track& track) {
    if (track.id == 0) return;
    const std::size_t first = waypoints_.size();
    track.path().release(now_, waypoints_);
    for (Waypoint& point : std::span(waypoints_).subspan(first)) {
      point.id = track.id;
      point.detection = in_whole(point.detection);
      point.x += part_.x;
      point.y += part_.y;
    }
  }

  Detection in_whole(Detection found) const {
    found.box.x += part_.x;
    found.box.y += part_.y;
    if (options_.detect.angles.empty()) found.angle = 0;
    return found;
  }

  TrackOptions options_;
  Searcher searcher_;
  Size size_;  ///< Of the whole frame.
  Rect part_;
  FrameContext now_;
  std::optional<double> clock_;  ///< The last frame's time, as it was given.
  CutWatch cuts_;
  std::vector<Track> tracks_;
  std::vector<Waypoint> waypoints_;
  int last_id_ = 0;
  Tally tally_;
};

Tracker::Tracker(Detector detector, TrackOptions options)
    : state_(std::make_unique<State>(std::move(detector), std::move(options))) {}
Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

std::vector<TrackedObject> Tracker::update(PictureView frame, const FrameTime& time) {
  return state_->update(frame, time);
}
void Tracker::finish() { state_->finish(); }
std::span<const Waypoint> Tracker::waypoints() const { return state_->waypoints(); }
std::string Tracker::doubt() const { return state_->doubt(); }

}  // namespace haarvest
