#include "track/track.h"

#include <algorithm>
#include <cmath>

namespace haarvest {
namespace {

// Lengths are in sizes of the object.
constexpr double kDetectionError = 0.08;
constexpr double kSizeError = 0.2;
constexpr double kFlowError = 0.015;  ///< In a frame.
/// What the velocity changes by in a second: at rest, and as a share of itself.
constexpr double kAgility = 0.8;
constexpr double kAgilityInMotion = 0.4;
/// The share of itself that an even velocity changes by, over a way of one size.
constexpr double kUnevenness = 0.08;
/// The least difference between two shifts that tells an object's points from another's.
constexpr double kClearShift = 0.02;
constexpr double kNeighbourRim = 0.2;  ///< Round its box, where points may be its too.
/// Points that lead so near to a detection are on its object.
constexpr double kSamePoints = 0.25;
/// Where a hidden object's turns and halts could have taken it further, only its even motion
/// counts.
constexpr double kMostWandered = 1.5;
/// An object stands still if it keeps so near to one place for so many seconds.
constexpr double kRestRadius = 0.25;
constexpr double kLeastRestSeconds = 0.6;
constexpr double kLeastCreep = 0.04;  ///< In a second.
/// A camera that shakes throws an object so far from where it was just now, whatever its motion.
constexpr double kShake = 0.2;
constexpr double kShakeSeconds = 0.25;
constexpr double kCostOfShake = 4;
/// After so many seconds out of sight, only what looks like it is taken for it.
constexpr double kLongUnseen = 2;
/// The widest thing that a hidden object is expected to pass behind.
constexpr double kWidestCover = 5;
/// Two certain detections confirm an object, and so do three or more faint ones, if they cover so
/// many seconds or so long a way.
constexpr double kConvincingSeconds = 0.5;
constexpr double kConvincingWay = 1.5;
constexpr double kEvidenceAfterMiss = 0.9;
constexpr double kFaintMargin = 0.4;
/// Distances of appearances: up to which they are alike, beyond the object's usual change, and from
/// which they are unrelated.
constexpr double kSlightChange = 0.15;
constexpr double kAlike = 0.35;
constexpr double kAlikeIfHalfHidden = 0.55;
constexpr double kUnrelated = 0.7;
constexpr double kUnchanged = 0.25;  ///< For surroundings.
constexpr double kCostOfChange = 9;
constexpr double kCostOfOtherKind = 2;  ///< Another class, or another model.

double squared(double value) { return value * value; }

KalmanFilter of_unknown_velocity(const Pose& pose, double step) {
  return {.place = pose.centre,
          .place_variance = squared(kDetectionError * pose.size()),
          .velocity_variance = squared(pose.size() / step)};
}

}  // namespace

Track::Track(const Observation& first, const FrameContext& now)
    : own_(first),
      appearance_(first.appearance),
      agile_(of_unknown_velocity(first.pose, now.step)),
      steady_(agile_),
      first_place_(first.pose.centre),
      rest_(first.pose.centre),
      rest_start_(now.seconds),
      now_(now.seconds),
      usual_rank_(first.rank),
      first_detected_(now.seconds) {
  note_detection(first, now);
  restart_at(first, now);
  add_waypoint(now);
}

Track::Neighbour Track::as_neighbour(const FrameContext& now) const {
  const int rim = static_cast<int>(kNeighbourRim * sight_.size()) + 1;
  const Rect box = sight_.box().bounds();
  return {this,
          sight_,
          {box.x - rim, box.y - rim, box.width + 2 * rim, box.height + 2 * rim},
          agile_.velocity * now.moved};
}

void Track::follow(const FrameContext& now, std::span<const Neighbour> neighbours) {
  now_ = now.seconds;
  const double seconds = now.moved;
  unseen_ += seconds;
  ++frames_since_sure_;
  const double size = sight_.size();
  agile_.predict(seconds,
                 squared(kAgility * size) + squared(kAgilityInMotion) * std::norm(agile_.velocity));
  const double speed = std::abs(steady_.velocity);
  steady_.predict(seconds, squared(kUnevenness * speed) * speed / size);
  followed_.reset();
  if (!in_sight_) return;

  const Vector expected = agile_.velocity * seconds;
  // Where two objects meet, a point is this one's only if it clearly moves as this one did.
  std::vector<Neighbour> met;
  const Rect bounds = sight_.box().bounds();
  std::copy_if(neighbours.begin(), neighbours.end(), std::back_inserter(met),
               [&](const Neighbour& other) {
                 return other.track != this && !intersect(other.reach, bounds).empty() &&
                        knows_motion() && std::abs(expected - other.shift) > kClearShift * size;
               });
  const auto is_own = [&](Vector place, Vector shift) {
    return std::none_of(met.begin(), met.end(), [&](const Neighbour& other) {
      return other.pose.covers(place, kNeighbourRim) &&
             std::abs(shift - expected) > 0.3 * std::abs(expected - other.shift);
    });
  };
  // The box of a half-hidden object also gives points on what hides it, or on the background.
  const bool has_new_points = restarted_ == last_seen_;
  const auto gate = [&](Vector place, Vector shift) {
    return is_own(place, shift) &&
           (!has_new_points || !knows_motion() || std::abs(expected) < kClearShift * size ||
            std::abs(shift - expected) < std::abs(shift));
  };
  if (Pose moved = sight_; follower_.advance(now.frame, expected, gate, moved)) followed_ = moved;
}

void Track::take(const Observation& seen, const FrameContext& now, bool is_jump) {
  const bool keeps_points = !is_jump && is_better_followed(seen);
  const Pose pose = keeps_points ? followed_.value() : seen.pose;
  if (in_sight_ && knows_motion()) {
    const double error =
        std::min(std::norm(pose.centre - agile_.place), std::norm(pose.centre - sight_.centre));
    jitter_ += 0.1 * (error / squared(pose.size()) - jitter_);
  }
  const double variance = detection_variance(pose.size());
  moves_seen_ += unseen_ > 0 ? 2 : 0;
  if (is_jump) {
    agile_ = of_unknown_velocity(sight_, now.step);
    agile_.predict(unseen_, 0);
  }
  if (leads_to(seen)) observe_flow();
  const bool was_even = !is_jump && std::norm(pose.centre - steady_.place) <
                                        squared(3) * (steady_.place_variance + variance);
  agile_.observe_place(pose.centre, variance);
  steady_.observe_place(pose.centre, variance);
  if (!was_even) steady_ = agile_;
  if (was_even && !in_sight_) agile_ = steady_;
  if (std::abs(pose.centre - rest_) >
      std::max(kRestRadius * pose.size(), 3 * std::sqrt(variance))) {
    rest_ = pose.centre;
    rest_start_ = now.seconds;
  }
  // What has hardly moved can be followed, unless the next in a row has taken its place.
  const bool is_replaced = in_sight_ && !leads_to(seen) &&
                           std::abs(seen.pose.centre - sight_.centre) < kSamePoints * pose.size();
  changes_ +=
      seen.appearance.distance(last_.appearance) > (is_replaced ? kAlike : kUnrelated) ? 1 : 0;
  note_detection(seen, now);
  keeps_points ? note_sight(pose, now) : restart_at(seen, now);
  add_waypoint(now);
}

void Track::go_on(const FrameContext& now, double patience) {
  in_a_row_ = 0;
  evidence_ *= kEvidenceAfterMiss;
  if (!in_sight_ && stands() && looks_vacant(now)) vacant_seconds_ += now.step;
  if (!followed_ || now.seconds - last_detected_ >= patience) return hide();
  observe_flow();
  agile_.observe_place(followed_->centre, squared(2 * kDetectionError * followed_->size()));
  moves_seen_ += unseen_ > 0 ? 1 : 0;
  note_sight(*followed_, now);
  // Points may be carried off by what passes in front, and must not cross a line for it.
  if (lies_as_before(now)) add_waypoint(now);
}

void Track::note_cut() {
  hide();
  is_after_cut_ = true;
}

void Track::end(bool is_lost, const FrameContext& now) {
  const Vector velocity = moves() ? steady_.velocity : knows_motion() ? 0 : drift;
  path_.end(is_after_cut_ || stands() ? 0 : velocity, is_lost, now);
}

double Track::cost_of_place(const Observation& seen) const {
  const double size = std::max(seen.pose.size(), sight_.size());
  const double of_detection = detection_variance(size);
  const auto surprise = [&](Vector expected, double variance) {
    const double total = variance + of_detection;
    return std::norm(seen.pose.centre - expected) / (2 * total) +
           std::log(total / squared(kDetectionError * size));
  };
  double cost = surprise(steady_.place, steady_.place_variance);
  if (agile_.place_variance < squared(kMostWandered * size))
    cost = std::min(cost, surprise(agile_.place, agile_.place_variance));
  if (followed_) {
    // Points slide off an object that turns.
    const double slip = std::min(0.05 + 0.3 * (now_ - last_detected_), 0.25);
    cost = std::min(cost, surprise(followed_->centre, squared(slip * size)));
  }
  if (stood_still()) cost = std::min(cost, 1 + surprise(rest_, squared(kRestRadius / 2 * size)));
  if (now_ - last_seen_ < kShakeSeconds && way() < 1)
    cost = std::min(cost, kCostOfShake + surprise(sight_.centre, squared(kShake * size)));
  return cost;
}

std::optional<double> Track::cost_of_kind(const Observation& seen) const {
  const auto ratio_to = [&](const Pose& known) {
    return std::max(seen.pose.size() / known.size(), known.size() / seen.pose.size());
  };
  // Following can lose the size, as when a head turns away, so the detected one counts too.
  const double growth = std::min(ratio_to(sight_), ratio_to(last_.pose));
  if (growth > (is_after_cut_ ? 1.2 : 2)) return std::nullopt;
  // Points that lead to it outweigh a change of looks, as when a light goes out.
  const double change = std::min(change_to(seen.appearance), kUnrelated) / (leads_to(seen) ? 4 : 1);
  const bool is_awaited = is_after_cut_ || (stands() && now_ - last_seen_ > kLongUnseen);
  if (is_awaited && change > kAlikeIfHalfHidden) return std::nullopt;
  if (is_after_cut_ && !is_in_same_scene(seen)) return std::nullopt;
  const double cost = squared(std::log(growth) / kSizeError) / 2 + kCostOfChange * change;
  const bool same_model = seen.detection.model == own_.detection.model;
  const bool same_class = seen.class_index == own_.class_index;
  if (same_model && same_class) return cost;
  // One model may waver between classes, and another may see another view of the object. Either
  // may also see a part of it, or a neighbour.
  const Rect as_detected = box_round(centre_of(pose().box().box), own_.detection.box.size());
  const bool is_in_place = overlap(as_detected, seen.detection.box) >= kSamePlace;
  if (!(same_model || same_class) || !is_in_place) return std::nullopt;
  return cost + kCostOfOtherKind;
}

bool Track::lies_as_before(const FrameContext& now) const { return change_in_place(now) < kAlike; }

bool Track::has_left(Size frame) const {
  const Vector place = in_sight_ ? sight_.centre : steady_.place;
  return (in_sight_ || !stands()) && (place.real() < 0 || place.real() > frame.width ||
                                      place.imag() < 0 || place.imag() > frame.height);
}

bool Track::stands() const {
  return stood_still() && !(moves() && std::abs(steady_.velocity) > kLeastCreep * sight_.size());
}

bool Track::is_likely_near(double patience) const {
  if (sure_detections_ < 3) return false;
  if (stands()) return vacant_seconds_ < patience;
  return !is_after_cut_ &&
         std::abs(steady_.place - last_.pose.centre) < kWidestCover * sight_.size();
}

bool Track::has_dissolved(const FrameContext& now) {
  // In a pan the scene changes too, and a box that is a little off has another texture.
  return in_sight_ && last_detected_ < now.seconds &&
         dissolve_.has_dissolved(now.frame, sight_.box().box, now.seconds) &&
         change_in_place(now) > kSlightChange;
}

Pose Track::pose() const {
  if (followed_) return last_seen_ == now_ ? sight_ : *followed_;
  return {last_seen_ == now_ ? sight_.centre : agile_.place, sight_.axis, sight_.aspect};
}

Detection Track::detection() const {
  Detection found = own_.detection;
  const TurnedBox turned = sight_.box();
  found.box = turned.box;
  found.angle = reported(turned.degrees);
  return found;
}

void Track::note_detection(const Observation& seen, const FrameContext& now) {
  last_ = seen;
  const bool same_model = seen.detection.model == own_.detection.model;
  if (!same_model && seen.rank >= best_rank_) votes_.clear();
  if (same_model || seen.rank >= best_rank_) {
    const double votes = votes_[seen.class_index] += seen.rank;
    if (votes >= votes_[own_.class_index]) own_ = seen;
    own_.detection.score = seen.detection.score;
  }
  best_rank_ = std::max(best_rank_, seen.rank);
  if (seen.is_sure()) {
    frames_since_sure_ = 0;
    const double way = std::abs(agile_.velocity) * now.step / seen.pose.size();
    const double by_persistence = std::max(now.step / kConvincingSeconds, way / kConvincingWay);
    evidence_ += std::max(std::min(seen.margin / 2, 0.5), std::min(by_persistence, 0.34));
  }
  vacant_seconds_ = 0;
  is_after_cut_ = false;
  ++detections_;
  ++in_a_row_;
  sure_detections_ += seen.is_sure() ? 1 : 0;
  certain_detections_ += seen.margin >= 1 ? 1 : 0;
  is_faint_ &= seen.margin < kFaintMargin;
  last_detected_ = now.seconds;
  dissolve_.note_detection(now.frame, seen.detection.box, now.seconds);
}

void Track::restart_at(const Observation& seen, const FrameContext& now) {
  usual_change_ += 0.3 * (seen.appearance.distance(appearance_) - usual_change_);
  if (seen.is_sure()) appearance_.blend(seen.appearance, 0.3F);
  usual_rank_ += 0.2 * (seen.rank - usual_rank_);
  if (seen.is_sure()) {
    surroundings_[1] = seen.surroundings;
    if (!stood_still()) surroundings_[0] = surroundings_[1];
  }
  restarted_ = now.seconds;
  note_sight(seen.pose, now);
  follower_.restart(now.frame, seen.pose);
}

/// A score falls as the object goes behind something or out of the frame, and the box then lags.
bool Track::is_better_followed(const Observation& seen) const {
  return leads_to(seen) && !follower_.runs_short() && seen.rank < usual_rank_ / 2;
}

bool Track::leads_to(const Observation& seen) const {
  return followed_ &&
         std::abs(followed_->centre - seen.pose.centre) < kSamePoints * seen.pose.size();
}

void Track::note_sight(const Pose& pose, const FrameContext& now) {
  sight_ = pose;
  last_seen_ = now.seconds;
  unseen_ = 0;
  in_sight_ = true;
}

void Track::add_waypoint(const FrameContext& now) {
  path_.add({0, detection(), sight_.centre.real(), sight_.centre.imag(), now.number, now.seconds},
            now);
}

void Track::observe_flow() {
  if (unseen_ == 0) return;
  agile_.observe_velocity((followed_.value().centre - sight_.centre) / unseen_,
                          squared(kFlowError * sight_.size() / unseen_));
}

double Track::change_to(const Appearance& other) const {
  return std::max(other.distance(appearance_) - usual_change_, 0.0);
}

double Track::change_in_place(const FrameContext& now) const {
  return change_to(Appearance(now.frame, sight_.box().box));
}

/// What filled the view may still cover one side.
bool Track::is_in_same_scene(const Observation& seen) const {
  return std::any_of(surroundings_.begin(), surroundings_.end(), [&](const Appearance& known) {
    return known.distance_of_best_half(seen.surroundings) < kAlike;
  });
}

/// What covers an object changes its surroundings too.
bool Track::looks_vacant(const FrameContext& now) const {
  const Appearance around = Appearance::around(now.frame, last_.detection.box);
  return !lies_as_before(now) && std::min(around.distance(surroundings_[0]),
                                          around.distance(surroundings_[1])) < kUnchanged;
}

bool Track::moves() const {
  return std::norm(steady_.velocity) > squared(2) * steady_.velocity_variance;
}

double Track::detection_variance(double size) const {
  return std::clamp(jitter_ / 2, squared(kDetectionError), squared(kShake)) * squared(size);
}

bool Track::stood_still() const { return last_detected_ - rest_start_ >= kLeastRestSeconds; }

}  // namespace haarvest
