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
constexpr double kCostOfUnconfirmed = 1;
/// A track that was missed only just now may have changed its motion, but more likely it is hidden.
constexpr double kCostOfSwerving = 3.5;
constexpr double kCostOfSwerveLength = 2;
constexpr double kCostOfWeakness = 3;
constexpr double kGainOfLead = 3;  ///< For a jump that a matched neighbour made too.
// In lengths of the object, along the way.
constexpr double kMostJump = 2.2;
constexpr double kNeighbourhood = 6;
constexpr double kSameJump = 0.2;
/// Over more frames, a jump that nothing led one to expect is more likely to another object.
constexpr double kMostLeapFrames = 2.5;

/// A shift in widths across and heights down, neither of which counts for less than the size.
double in_lengths(Vector shift, const Pose& pose) {
  return std::sqrt((shift.real() * shift.real() / std::max(pose.aspect, 1.0) +
                    shift.imag() * shift.imag() * std::min(pose.aspect, 1.0)) /
                   std::norm(pose.axis));
}

/// A track's way to one detection.
struct Jump {
  std::size_t observation = 0;
  double length = 0;
  double cost = 0;
  double cost_but_for_length = 0;
};

/// Whether only its length speaks against another jump, which is not far longer. So it is with a
/// row of like objects, where each may have moved on or be the next one.
bool has_rival(std::size_t observation, const std::vector<Jump>& jumps) {
  constexpr double kAsGood = 1.5;
  constexpr double kFarLonger = 5;
  const Jump& chosen = *std::find_if(jumps.begin(), jumps.end(), [&](const Jump& jump) {
    return jump.observation == observation;
  });
  return std::any_of(jumps.begin(), jumps.end(), [&](const Jump& other) {
    return &other != &chosen && other.length < kFarLonger * chosen.length &&
           other.cost_but_for_length < chosen.cost_but_for_length + kAsGood;
  });
}

class Matcher {
 public:
  Matcher(std::span<const Track> tracks, std::span<const Observation> seen, const FrameContext& now)
      : tracks_(tracks),
        seen_(seen),
        now_(now),
        track_taken_(tracks.size()),
        seen_taken_(seen.size()) {}

  void match_by_motion() {
    std::vector<Pairing> possible;
    for (std::size_t t = 0; t < tracks_.size(); ++t) {
      for (std::size_t s = 0; s < seen_.size() && tracks_[t].knows_motion(); ++s) {
        double gain = (seen_[s].is_sure() ? kMostCost : kMostWeakCost) -
                      (tracks_[t].id == 0 ? kCostOfUnconfirmed : 0) -
                      tracks_[t].cost_of_place(seen_[s]);
        if (gain > 0) gain -= tracks_[t].cost_of_kind(seen_[s]).value_or(gain);
        if (gain > 0) possible.push_back({t, s, gain});
      }
    }
    for (const Pairing& pair : best_assignment(possible)) take({pair.row, pair.column});
  }

  void match_jumps() {
    for (std::size_t t = 0; t < tracks_.size(); ++t) {
      if (!track_taken_[t] && (!tracks_[t].knows_motion() || tracks_[t].is_in_sight()))
        jumpers_.push_back(t);
    }
    std::vector<Pairing> possible;
    std::vector<std::vector<Jump>> jumps(tracks_.size());
    std::vector<const Track*> leaders(tracks_.size());
    for (const std::size_t t : jumpers_) {
      leaders[t] = nearest_matched(tracks_[t]);
      for (std::size_t s = 0; s < seen_.size(); ++s) {
        const std::optional<Jump> jump = seen_taken_[s] ? std::nullopt : weigh(t, s, leaders[t]);
        if (!jump) continue;
        jumps[t].push_back(*jump);
        if (jump->cost < kMostJumpCost) possible.push_back({t, s, kMostJumpCost - jump->cost});
      }
    }
    for (const auto& [t, s, gain] : best_assignment(possible)) {
      const bool is_led = leaders[t] != nullptr && !leaders[t]->is_ambiguous;
      take({t, s, true, !is_led && has_rival(s, jumps[t])});
    }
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

  bool is_in_frame(const Pose& pose) const {
    const Rect box = pose.box().box;
    return intersect(box, now_.frame.bounds()) == box;
  }

  const Track* nearest_matched(const Track& track) const {
    const Pose& own = track.last_sight();
    const Track* nearest = nullptr;
    double least = kNeighbourhood;
    for (const Match& pair : matches_) {
      const Track& other = tracks_[pair.track];
      const double distance = in_lengths(other.last_sight().centre - own.centre, own);
      if (distance >= least) continue;
      least = distance;
      nearest = &other;
    }
    return nearest;
  }

  /// Most things move slowly, or as a neighbour does.
  std::optional<Jump> weigh(std::size_t t, std::size_t s, const Track* leader) const {
    const Track& track = tracks_[t];
    const Vector shift = shift_of(t, s);
    const double length = in_lengths(shift, track.last_sight());
    const double off_lead =
        leader ? in_lengths(shift - leader->velocity() * track.unseen(), track.last_sight())
               : HUGE_VAL;
    const double frames = std::clamp(track.unseen() / now_.step, 1.0, 4.0);
    const bool is_expected = off_lead < 2 * kSameJump || length < kSameJump * frames;
    const bool may_leap = seen_[s].is_sure() && frames < kMostLeapFrames;
    if (!is_expected && (length > kMostJump || !may_leap)) return std::nullopt;
    const std::optional<double> of_kind = track.cost_of_kind(seen_[s]);
    if (!of_kind) return std::nullopt;
    const double of_rest = *of_kind + (track.knows_motion() ? kCostOfSwerving : 0) +
                           (seen_[s].is_sure() ? 0 : kCostOfWeakness) - support(t, s);
    // One that was about to leave the frame has rather done so.
    const double of_swerve =
        is_in_frame(track.pose()) ? kCostOfSwerveLength : 3 * kCostOfSwerveLength;
    const double alone = length * length * (track.knows_motion() ? of_swerve : 1);
    const double led = off_lead * off_lead / (2 * kSameJump * kSameJump) - kGainOfLead;
    return Jump{s, length, std::min(alone, led) + of_rest, of_rest};
  }

  /// How far a jump is borne out if the other things round it moved alike. Each that is then
  /// accounted for speaks for it, and each that would appear or vanish in mid-frame against it.
  double support(std::size_t jumper, std::size_t target) const {
    constexpr double kAccounted = 0.5;
    constexpr double kVanished = -1;
    constexpr double kAppeared = -1.5;
    constexpr double kMostSupport = 6;
    const Pose& own = tracks_[jumper].last_sight();
    const Vector velocity =
        shift_of(jumper, target) / std::max(tracks_[jumper].unseen(), now_.step);
    const auto is_near = [&](Vector place) {
      return in_lengths(place - own.centre, own) < kNeighbourhood;
    };
    const auto would_show = [&](Vector place) {
      return is_in_frame({place, own.axis, own.aspect});
    };
    const auto is_open = [&](std::size_t s) { return !seen_taken_[s] && seen_[s].is_sure(); };
    std::vector<bool> accounted(seen_.size());
    accounted[target] = true;
    double total = 0;
    for (const std::size_t t : jumpers_) {
      const Vector from = tracks_[t].last_sight().centre;
      if (t == jumper || !tracks_[t].is_in_sight() || !is_near(from)) continue;
      const Vector to = from + velocity * tracks_[t].unseen();
      std::size_t s = 0;
      while (s < seen_.size() &&
             !(is_open(s) && in_lengths(seen_[s].pose.centre - to, own) < kSameJump))
        ++s;
      if (s < seen_.size()) accounted[s] = true;
      total += s == seen_.size() && would_show(to) ? kVanished : kAccounted;
    }
    for (std::size_t s = 0; s < seen_.size(); ++s) {
      const Vector place = seen_[s].pose.centre;
      if (is_open(s) && !accounted[s] && is_near(place) &&
          would_show(place - velocity * now_.moved))
        total += kAppeared;
    }
    return std::clamp(total, -kMostSupport, kMostSupport);
  }

  std::span<const Track> tracks_;
  std::span<const Observation> seen_;
  const FrameContext& now_;
  std::vector<bool> track_taken_;
  std::vector<bool> seen_taken_;
  std::vector<std::size_t> jumpers_;  ///< The tracks that their motion did not match.
  std::vector<Match> matches_;
};

}  // namespace

std::vector<Match> match(std::span<const Track> tracks, std::span<const Observation> seen,
                         const FrameContext& now) {
  Matcher matcher(tracks, seen, now);
  matcher.match_by_motion();
  matcher.match_jumps();
  return std::move(matcher).matches();
}

}  // namespace haarvest
