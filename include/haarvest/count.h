#pragma once

// Counting detections in zones, and tracked objects over lines and through zones.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "haarvest/legend.h"
#include "haarvest/track.h"

namespace haarvest {

/// How many of the detections are of each of the legend's classes.
std::vector<int> count_by_class(std::span<const Detection> detections, const Legend& legend);

/// In pixels.
struct Vertex {
  double x = 0;
  double y = 0;
};

/// A line, if it has two vertices, and otherwise a polygon.
struct Zone {
  std::string name;
  std::vector<Vertex> vertices;

  bool is_line() const { return vertices.size() == 2; }
  /// Whether the centre of the box lies in the polygon.
  bool holds(const Rect& box) const;
};

/// Throws OptionError for a name that is given twice, a line without length, and a polygon without
/// area or with sides that cross.
void validate(std::span<const Zone> zones);
/// Throws Error for one that lies wholly outside the frame, or outside its region if there is one.
void require_inside(std::span<const Zone> zones, Size frame, const Rect& region = {});

/// Forward is rightwards over a line that is more upright than level, and else downwards.
enum class EventKind : std::uint8_t { kForward, kBackward, kEntry, kExit };

/// An object crosses a line, or the edge of a polygon. One that is first seen inside enters there,
/// and one that is lost inside exits where it was last seen.
struct ZoneEvent {
  EventKind kind = EventKind::kForward;
  std::size_t zone = 0;
  int id = 0;
  int class_index = 0;    ///< Among the legend's classes.
  std::size_t frame = 0;  ///< The first in which it is on the new side.
  double seconds = 0;
  Vertex place;
  double seconds_inside = 0;  ///< For an exit.
};

/// The figures of one class at a line or a polygon.
struct ZoneCount {
  int objects = 0;  ///< Distinct ones that crossed or entered.
  int forward = 0;
  int backward = 0;
  int entries = 0;
  int exits = 0;
  int most_inside = 0;        ///< At one time.
  double seconds_inside = 0;  ///< Of all stays together, with those that still last.

  int inside() const { return entries - exits; }
};

/// Counts the objects that a tracker follows, by their centres. A centre must get clear of a line
/// or an edge by a tenth of its box's longer side, so that one that lingers there counts once.
class TrackCounter {
 public:
  /// Throws what `validate` does.
  explicit TrackCounter(Legend legend, std::vector<Zone> zones = {});
  TrackCounter(TrackCounter&&) noexcept;
  TrackCounter& operator=(TrackCounter&&) noexcept;
  ~TrackCounter();

  /// Takes the tracker's waypoints after each `update` and after `finish`, and gives the events
  /// that they make certain. Those may lie a little before events that were given earlier.
  std::vector<ZoneEvent> add(std::span<const Waypoint> waypoints);

  /// All so far in the order of their times, each with the class that its object has by now.
  std::vector<ZoneEvent> events() const;
  /// The distinct objects in the whole frame, for each of the legend's classes.
  std::vector<int> objects() const;
  /// For each of those classes.
  std::vector<ZoneCount> counts(std::size_t zone) const;
  /// For each class: the moving objects that appeared or were lost beside a line without being seen
  /// to cross it, and so may be missing from its count.
  std::vector<int> near_misses(std::size_t zone) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace haarvest
