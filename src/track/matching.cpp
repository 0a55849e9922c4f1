#include "track/matching.h"

#include <algorithm>
#include <cmath>

#include "track/assignment.h"

namespace haarvest {
namespace {

// The costs from which a detection is rather a new object, or a weak one rather nothing.
constexpr double kMostCost = 12;
constexpr double kMostWeakCost = 7;
constexpr double kMostJumpCost = 7;
/// A track that was missed only just now may have changed its motion, but more likely it is hidden.
constexpr double kCostOfSwerving = 3.5;
// In lengths of the object, along the way.
constexpr double kMostJump = 2.2;
constexpr double kNeighbourhood = 6;
constexpr double kSameJump = 0.2;

/// A shift in widths across and heights down, neither of which counts for less than the size.
double in_lengths(Vector shift, const Pose& pose) {
  const double root = std::sqrt(pose.aspect);
  return std::hypot(shift.real() / std::max(root, 1.0), shift.imag() / std::max(1 / root, 1.0)) /
         pose.size();
}

class Matcher {
 public:
  Matcher(std::span<const Track> tracks, std::span<const Observation> seen, const Moment& now)
      : tracks_(tracks),
        seen_(seen),
        now_(now),
        track_taken_(tracks.size()),
        seen_taken_(seen.size()) {}

  void match_by_motion(bool sure) {
    const double limit = sure ? kMostCost : kMostWeakCost;
    std::vector<Pairing> possible;
    for (std::size_t t = 0; t < tracks_.size(); ++t) {
      if (track_taken_[t] || !tracks_[t].knows_motion()) continue;
      for (std::size_t s = 0; s < seen_.size(); ++s) {
        if (seen_taken_[s] || seen_[s].is_sure != sure) continue;
        const double of_place = tracks_[t].cost_of_place(seen_[s]);
        if (of_place >= limit) continue;
        const double cost = of_place + tracks_[t].cost_of_kind(seen_[s]).value_or(limit) +
                            (tracks_[t].id == 0 ? 2 : 0);
        if (cost < limit) possible.push_back({t, s, limit - cost});
      }
    }
    for (const Pairing& pair : best_assignment(possible)) take({pair.row, pair.column});
  }

  void match_jumps() {
    std::vector<std::size_t> jumpers;
    for (std::size_t t = 0; t < tracks_.size(); ++t) {
      if (!track_taken_[t] && (!tracks_[t].knows_motion() || tracks_[t].is_in_sight()))
        jumpers.push_back(t);
    }
    std::vector<Pairing> possible;
    for (const std::size_t t : jumpers) {
      const Track& track = tracks_[t];
      const std::optional<Vector> flow = flow_near(track);
      for (std::size_t s = 0; s < seen_.size(); ++s) {
        if (seen_taken_[s]) continue;
        const Vector shift = shift_of(t, s);
        // Most things move slowly, or as their neighbours do.
        const double length = in_lengths(shift, track.last_sight());
        const double off_flow = flow ? in_lengths(shift - *flow, track.last_sight()) : HUGE_VAL;
        const bool is_expected = off_flow < 2 * kSameJump || length < kSameJump;
        if (!is_expected && (length > kMostJump || !seen_[s].is_sure)) continue;
        const std::optional<double> of_kind = track.cost_of_kind(seen_[s]);
        if (!of_kind) continue;
        const double cost =
            std::min(length * length * (track.knows_motion() ? 6 : 0.7),
                     off_flow * off_flow / (2 * kSameJump * kSameJump) - 3) +
            *of_kind + (track.knows_motion() ? kCostOfSwerving : 0) + (seen_[s].is_sure ? 0 : 3) -
            support(t, s, jumpers);
        if (cost < kMostJumpCost) possible.push_back({t, s, kMostJumpCost - cost});
      }
    }
    std::vector<Match> jumps;
    for (const Pairing& pair : best_assignment(possible))
      jumps.push_back({pair.row, pair.column, true, is_ambiguous(pair, possible)});
    for (const Match& jump : jumps) take(jump);
  }

  std::vector<Match> matches() && { return std::move(matches_); }

 private:
  void take(const Match& pair) {
    track_taken_[pair.track] = true;
    seen_taken_[pair.observation] = true;
    matches_.push_back(pair);
  }

  Vector shift_of(std::size_t track, std::size_t observation) const {
    return seen_[observation].pose.centre - tracks_[track].last_sight().centre;
  }

  double seconds_unseen(const Track& track) const { return now_.seconds - track.last_seen(); }

  /// The shift that it would have made at the velocity of the nearest matched track.
  std::optional<Vector> flow_near(const Track& track) const {
    const Pose& own = track.last_sight();
    std::optional<Vector> flow;
    double nearest = kNeighbourhood;
    for (const Match& pair : matches_) {
      const Track& other = tracks_[pair.track];
      const double distance = in_lengths(other.last_sight().centre - own.centre, own);
      if (distance >= nearest) continue;
      nearest = distance;
      flow = other.velocity() * seconds_unseen(track);
    }
    return flow;
  }

  /// How far a jump is borne out if the other things round it moved alike. Each that is then
  /// accounted for speaks for it, and each that would appear or vanish in mid-frame against it.
  double support(std::size_t jumper, std::size_t target,
                 std::span<const std::size_t> jumpers) const {
    constexpr double kMostSupport = 6;
    const Pose& own = tracks_[jumper].last_sight();
    const Vector velocity = shift_of(jumper, target) / seconds_unseen(tracks_[jumper]);
    const auto is_near = [&](Vector place) {
      return in_lengths(place - own.centre, own) < kNeighbourhood;
    };
    const auto would_show = [&](Vector place) {
      const Rect box = Pose{place, own.axis, own.aspect}.box().box;
      return intersect(box, now_.frame.bounds()) == box;
    };
    const auto is_open = [&](std::size_t s) { return !seen_taken_[s] && seen_[s].is_sure; };
    std::vector<bool> accounted(seen_.size());
    accounted[target] = true;
    double total = 0;
    for (const std::size_t t : jumpers) {
      const Vector from = tracks_[t].last_sight().centre;
      if (t == jumper || !tracks_[t].is_in_sight() || !is_near(from)) continue;
      const Vector to = from + velocity * seconds_unseen(tracks_[t]);
      std::size_t s = 0;
      while (s < seen_.size() &&
             !(is_open(s) && in_lengths(seen_[s].pose.centre - to, own) < kSameJump))
        ++s;
      if (s < seen_.size()) accounted[s] = true;
      total += s < seen_.size() ? 0.5 : would_show(to) ? -1.5 : 0.5;
    }
    for (std::size_t s = 0; s < seen_.size(); ++s) {
      const Vector place = seen_[s].pose.centre;
      if (is_open(s) && !accounted[s] && is_near(place) && would_show(place - velocity * now_.step))
        total -= 1.5;
    }
    return std::clamp(total, -kMostSupport, kMostSupport);
  }

  bool is_ambiguous(const Pairing& chosen, const std::vector<Pairing>& possible) const {
    const Pose& own = tracks_[chosen.row].last_sight();
    const double length = in_lengths(shift_of(chosen.row, chosen.column), own);
    return std::any_of(possible.begin(), possible.end(), [&](const Pairing& other) {
      return other.row == chosen.row && other.column != chosen.column &&
             other.gain > chosen.gain - 1.5 &&
             in_lengths(shift_of(other.row, other.column), own) < 8 * length;
    });
  }

  std::span<const Track> tracks_;
  std::span<const Observation> seen_;
  const Moment& now_;
  std::vector<bool> track_taken_;
  std::vector<bool> seen_taken_;
  std::vector<Match> matches_;
};

}  // namespace

std::vector<Match> match(std::span<const Track> tracks, std::span<const Observation> seen,
                         const Moment& now) {
  Matcher matcher(tracks, seen, now);
  matcher.match_by_motion(true);
  matcher.match_by_motion(false);
  matcher.match_jumps();
  return std::move(matcher).matches();
}

}  // namespace haarvest
