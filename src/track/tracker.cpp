#include <algorithm>
#include <optional>
#include <span>
#include <tuple>

#include "base/errors.h"
#include "base/parallel.h"
#include "haarvest/legend.h"
#include "haarvest/track.h"

#include "track/dissolve.h"
#include "track/follower.h"
#include "track/scene_cut.h"

namespace haarvest {
namespace {

/// A known object is recognised from this share of the score that a new one needs.
constexpr double kKnownShare = 0.2;
/// The frames for which an object may be out of sight, unless it is behind another.
constexpr int kMostHiddenFrames = 30;
/// Boxes that overlap this much are in one place.
constexpr double kSamePlace = 0.4;
/// The least difference in speed, in sizes a frame, that tells an object's points from others.
constexpr double kClearSpeed = 0.02;

struct Track {
  int id = 0;                ///< 0 until it is confirmed.
  Detection last_detection;  ///< By its own model, which is the one that gave
  double best_rank = 0;      ///< its greatest score over the threshold.
  Pose pose;                 ///< While it is hidden, where it would be at its last velocity.
  Pose last_sight;           ///< When it was last detected or followed.
  std::optional<Vector> velocity;
  Follower follower;
  DissolveWatch dissolve;
  std::int64_t first_detected = 0;  ///< Frame numbers.
  std::int64_t last_detected = 0;
  int hidden_frames = 0;
  bool gone = false;

  bool hidden() const { return hidden_frames > 0; }
  Rect box() const { return pose.box().box; }

  /// It is seen here, a frame after it was last seen.
  void moved_to(const Pose& now) {
    const Vector shift = now.centre - last_sight.centre;
    const Vector change = shift - velocity.value_or(shift);
    // A jump, as to a misplaced detection, counts for no more than a brisk change of course.
    const double damping = std::max(std::abs(change) / (0.1 * now.size()), 1.0);
    velocity = velocity.value_or(shift) + 0.3 * change / damping;
    last_sight = now;
  }
};

/// Where another object was, and how it moved.
struct Neighbour {
  const Track* track;
  Pose pose;
  Vector velocity;
};

/// Where two objects meet, a point is this one's only if it clearly moves as this one did.
bool moves_as_own(const Track& track, std::span<const Neighbour> neighbours, Vector place,
                  Vector shift) {
  const Vector own = track.velocity.value_or(0);
  return std::none_of(neighbours.begin(), neighbours.end(), [&](const Neighbour& other) {
    const double difference = std::abs(own - other.velocity);
    return other.track != &track && other.pose.covers(place, 0.2) &&
           difference > kClearSpeed * track.pose.size() && std::abs(shift - own) > 0.3 * difference;
  });
}

/// The box of a half-hidden object also gives points on what hides it, which stand still.
bool moves_with_it(const Track& track, Vector shift) {
  const Vector own = track.velocity.value_or(0);
  return std::abs(own) < kClearSpeed * track.pose.size() || std::abs(shift - own) < std::abs(shift);
}

/// Lower for a better match; unset if the detection cannot be this object.
std::optional<double> cost_of_match(const Track& track, const Detection& detection) {
  const Pose found = Pose::of({detection.box, detection.angle});
  const double size = std::max(found.size(), track.pose.size());
  const double distance = std::abs(found.centre - track.pose.centre) / size;
  // Following can lose the size, as when a head turns away, so the detected one counts too.
  const Rect as_detected = box_round(centre_of(track.box()), track.last_detection.box.size());
  const auto ratio_to = [&](double known) {
    return std::max(found.size() / known, known / found.size());
  };
  const double growth =
      std::min(ratio_to(track.pose.size()), ratio_to(Pose::of({as_detected}).size()));
  // Another model may see another view of the object, but also a part of it, or a neighbour.
  const bool other_model = detection.model != track.last_detection.model;
  if (growth > 2 || (other_model && overlap(as_detected, detection.box) < kSamePlace))
    return std::nullopt;
  const double unlikeness = std::log(growth) / 2 + (other_model ? 0.3 : 0);
  if (!track.hidden()) return distance < 0.6 ? std::optional(distance + unlikeness) : std::nullopt;
  // It may have gone on, or stopped. Either way an object in sight has the better claim.
  const double nearest =
      std::min(distance, std::abs(found.centre - track.last_sight.centre) / size + 0.3);
  return nearest < 1 ? std::optional(0.4 + nearest + unlikeness) : std::nullopt;
}

double share_inside(const Rect& box, GrayView frame) {
  return static_cast<double>(intersect(box, frame.bounds()).area()) /
         static_cast<double>(box.area());
}

}  // namespace

class Tracker::State {
 public:
  State(Detector detector, TrackOptions options)
      : detector_(std::move(detector)),
        legend_(detector_),
        options_(std::move(options)),
        scan_(options_.detect) {
    require_range("the interval", options_.interval, 1, 1e6);
    require_range("the count of confirmations", options_.confirmations, 1, 1e6);
    require_range("the patience", options_.patience, 0, 1e9);
    require_range("the least patience", options_.least_patience, 0, 1e9);
    for (const Cascade& model : detector_.cascades()) validate(options_.detect, model);
    scan_.min_score = 0;
  }

  std::vector<TrackedObject> update(PictureView whole) {
    if (whole.size().empty()) fail("the frame is empty");
    const Rect region = options_.detect.region;
    const Rect part = region.empty() ? whole.bounds() : intersect(region, whole.bounds());
    if (part.empty()) fail("the region lies outside the {} frame", to_text(whole.size()));
    whole.shrink = 1;
    whole_ = whole;
    part_ = part;
    frame_ = whole.crop(part);
    ++now_;
    if (std::exchange(size_, whole.size()) != whole.size()) start_afresh();
    const Layout before = std::exchange(layout_, Layout(frame_));

    with_threads(scan_.threads, [&] {
      follow();
      const auto is_hidden = [](const Track& track) { return track.hidden(); };
      // With nothing tracked there is nothing to mistake, and searches keep to their interval.
      if (!tracks_.empty() && std::all_of(tracks_.begin(), tracks_.end(), is_hidden) &&
          layout_.is_unlike(before)) {
        start_afresh();
      }
      const bool searching = now_ >= next_search_;
      if (searching) next_search_ = now_ + options_.interval;
      assign(searching ? detect(scan_, frame_.bounds()) : search_near_doubtful());
    });
    drop_the_gone();

    std::vector<TrackedObject> objects;
    for (Track& track : tracks_) {
      const bool confirmed =
          now_ == first_frame_ || now_ - track.first_detected + 1 >= options_.confirmations;
      if (track.id == 0 && confirmed) track.id = ++last_id_;
      if (track.id != 0 && !track.hidden()) objects.push_back(report(track, part));
    }
    return objects;
  }

 private:
  double threshold_of(const Detection& detection) const {
    return options_.detect.min_score.value_or(detector_.cascades()[detection.model]->min_score);
  }

  /// Models without classes may be views of one object.
  bool same_class(const Detection& a, const Detection& b) const {
    return legend_.class_of(a) == legend_.class_of(b);
  }

  /// In a region of the frame. A model takes its sizes from the whole picture.
  std::vector<Detection> detect(DetectOptions options, const Rect& region) const {
    options.region = {part_.x + region.x, part_.y + region.y, region.width, region.height};
    std::vector<Detection> found = detector_.detect(whole_, options);
    for (Detection& detection : found) {
      detection.box.x -= part_.x;
      detection.box.y -= part_.y;
    }
    return found;
  }

  void start_afresh() {
    tracks_.clear();
    first_frame_ = next_search_ = now_;
  }

  void follow() {
    std::vector<Neighbour> neighbours;
    for (const Track& track : tracks_) {
      if (!track.hidden()) neighbours.push_back({&track, track.pose, track.velocity.value_or(0)});
    }
    parallel_for(tracks_.size(), [&](std::size_t i) {
      Track& track = tracks_[i];
      const Vector expected = track.velocity.value_or(0);
      const auto gate = [&](Vector place, Vector shift) {
        return !track.velocity || (moves_as_own(track, neighbours, place, shift) &&
                                   (track.last_detected + 1 < now_ || moves_with_it(track, shift)));
      };
      if (track.hidden() || !track.follower.advance(frame_, expected, gate, track.pose)) {
        ++track.hidden_frames;
        track.pose.centre += expected;
        return;
      }
      track.moved_to(track.pose);
    });
  }

  /// A search round each object that is new or whose points ran short, at about its size and angle.
  std::vector<Detection> search_near_doubtful() const {
    std::vector<Detection> found;
    for (const Track& track : tracks_) {
      if (track.id != 0 && !track.hidden() && !track.follower.runs_short()) continue;
      const TurnedBox turned = track.pose.box();
      const Size bounds = turned.bounds().size();
      const Rect region = intersect(
          frame_.bounds(),
          box_round(centre_of(turned.box), {9 * bounds.width / 4, 9 * bounds.height / 4}));
      if (region.empty()) continue;
      for (const Detection& detection : detect(options_near(turned), region)) {
        const Size most = scan_.max_size.empty() ? frame_.size() : scan_.max_size;
        const bool known = std::any_of(found.begin(), found.end(), [&](const Detection& other) {
          return same_class(other, detection) && overlap(other.box, detection.box) >= kSamePlace;
        });
        if (!known && detection.box.width <= most.width && detection.box.height <= most.height &&
            detection.score >= kKnownShare * threshold_of(detection)) {
          found.push_back(detection);
        }
      }
    }
    return found;
  }

  DetectOptions options_near(const TurnedBox& turned) const {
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

  /// Gives each detection to the object that it matches best, or else to a new one.
  void assign(const std::vector<Detection>& found) {
    std::vector<std::tuple<double, std::size_t, std::size_t>> matches;
    for (std::size_t d = 0; d < found.size(); ++d) {
      if (found[d].score < kKnownShare * threshold_of(found[d])) continue;
      for (std::size_t t = 0; t < tracks_.size(); ++t) {
        const Detection& known = tracks_[t].last_detection;
        const bool sure = found[d].score >= threshold_of(found[d]);
        if (!same_class(known, found[d]) || (!sure && tracks_[t].id == 0)) continue;
        // A weak detection does not pull an object away from where its points have led.
        if (!sure && !tracks_[t].hidden() && overlap(tracks_[t].box(), found[d].box) < kSamePlace)
          continue;
        if (const auto cost = cost_of_match(tracks_[t], found[d]))
          matches.emplace_back(*cost, t, d);
      }
    }
    std::sort(matches.begin(), matches.end());
    std::vector<bool> taken(found.size());
    for (const auto& [cost, t, d] : matches) {
      if (taken[d] || tracks_[t].last_detected == now_) continue;
      taken[d] = true;
      place(tracks_[t], found[d]);
    }
    for (std::size_t d = 0; d < found.size(); ++d) {
      if (taken[d] || found[d].score < threshold_of(found[d])) continue;
      place(tracks_.emplace_back(Track{.first_detected = now_}), found[d]);
    }
    for (Track& track : tracks_) {
      if (!track.hidden() && track.last_detected != now_ && is_behind_detected(track)) {
        track.hidden_frames = 1;
      }
    }
  }

  void place(Track& track, const Detection& detection) const {
    const float usual = detector_.cascades()[detection.model]->min_score;
    const double rank = detection.score / (usual > 0 ? usual : 1);
    if (rank >= track.best_rank || detection.model == track.last_detection.model)
      track.last_detection = detection;
    track.best_rank = std::max(track.best_rank, rank);
    track.dissolve.note_detection(frame_, detection.box, now_);
    track.pose = Pose::of({detection.box, detection.angle});
    if (track.hidden_frames == 1) track.moved_to(track.pose);
    track.last_sight = track.pose;
    track.last_detected = now_;
    track.hidden_frames = 0;
    track.follower.restart(frame_, track.pose);
  }

  bool is_behind_detected(const Track& track) const {
    return std::any_of(tracks_.begin(), tracks_.end(), [&](const Track& other) {
      return other.id != 0 && other.last_detected == now_ &&
             same_class(other.last_detection, track.last_detection) &&
             overlap(other.box(), track.box()) >= kSamePlace;
    });
  }

  void drop_the_gone() {
    // Marked first, because is_gone looks at the other tracks.
    for (Track& track : tracks_) {
      const bool followed = track.last_detected != now_ && !track.hidden();
      track.gone =
          is_gone(track) || (followed && track.dissolve.has_dissolved(frame_, track.box(), now_));
    }
    std::erase_if(tracks_, [](const Track& track) { return track.gone; });
  }

  bool is_gone(const Track& track) const {
    if (track.last_detected == now_) return false;
    if (track.id == 0) return true;
    // It is trusted for as long as it has been known, and until one more search has missed it.
    const std::int64_t trust = track.last_detected - track.first_detected +
                               std::max(2 * options_.interval, options_.least_patience);
    if (now_ - track.last_detected >=
        std::min<std::int64_t>(trust, std::max(options_.patience, options_.interval))) {
      return true;
    }
    if (share_inside(track.box(), frame_) < 0.5 &&
        share_inside(track.last_sight.box().box, frame_) < 1) {
      return true;
    }
    return track.hidden_frames > std::max(kMostHiddenFrames, options_.interval) &&
           std::none_of(tracks_.begin(), tracks_.end(), [&](const Track& other) {
             return !other.hidden() && overlap(other.box(), track.box()) > 0;
           });
  }

  TrackedObject report(const Track& track, const Rect& part) const {
    TrackedObject object{track.id, track.last_detection, track.last_detected == now_};
    const TurnedBox turned = track.pose.box();
    object.detection.box = {turned.box.x + part.x, turned.box.y + part.y, turned.box.width,
                            turned.box.height};
    if (!scan_.angles.empty()) object.detection.angle = reported(turned.degrees);
    return object;
  }

  const Detector detector_;
  const Legend legend_;
  const TrackOptions options_;
  DetectOptions scan_;  ///< For every candidate.
  PictureView whole_;   ///< During `update`, like the next two.
  Rect part_;
  PictureView frame_;  ///< That part, in which all is measured.
  Size size_;
  Layout layout_;
  std::int64_t now_ = 0;
  std::int64_t first_frame_ = 0;
  std::int64_t next_search_ = 0;
  int last_id_ = 0;
  std::vector<Track> tracks_;
};

Tracker::Tracker(Detector detector, TrackOptions options)
    : state_(std::make_unique<State>(std::move(detector), std::move(options))) {}
Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

std::vector<TrackedObject> Tracker::update(PictureView frame) { return state_->update(frame); }

}  // namespace haarvest
