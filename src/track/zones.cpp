#include "track/zones.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/text.h"
#include "image/turned_box.h"

namespace haarvest {
namespace {

constexpr std::size_t kMostVertices = 1000;
constexpr double kFarthestVertex = 1e6;

struct Side {
  Vector from;
  Vector to;

  /// Along it from 0 to 1, and to its right in the same unit.
  Vector in_own(Vector place) const { return (place - from) / (to - from); }
  double length() const { return std::abs(to - from); }
  double distance(Vector place) const {
    return std::abs(from + std::clamp(in_own(place).real(), 0.0, 1.0) * (to - from) - place);
  }
  bool parts(const Side& other) const {
    return in_own(other.from).imag() * in_own(other.to).imag() < 0;
  }
  bool crosses(const Side& other) const { return parts(other) && other.parts(*this); }
};

Side side_of(const Zone& zone, std::size_t index) {
  const Vertex& from = zone.vertices[index];
  const Vertex& to = zone.vertices[(index + 1) % zone.vertices.size()];
  return {{from.x, from.y}, {to.x, to.y}};
}

/// Without those of no length, as where a polygon is closed by its first vertex again.
template <typename Visit>
void for_each_side(const Zone& zone, const Visit& visit) {
  for (std::size_t i = 0; i < (zone.is_line() ? 1 : zone.vertices.size()); ++i) {
    if (const Side side = side_of(zone, i); side.from != side.to) visit(side);
  }
}

std::string title_of(const Zone& zone) {
  return fmt::format("the {} {}", zone.is_line() ? "line" : "zone", excerpt(zone.name));
}

bool meets(const Zone& zone, const Rect& box) {
  const auto [left, top] = std::pair<double, double>(box.x, box.y);
  const auto [right, bottom] = std::pair<double, double>(box.right(), box.bottom());
  // A line may lie on the very edge, but a polygon needs some area inside.
  const double rim = zone.is_line() ? 0.5 : -0.5;
  const Zone frame{"",
                   {{left - rim, top - rim},
                    {right + rim, top - rim},
                    {right + rim, bottom + rim},
                    {left - rim, bottom + rim}}};
  bool found = zone.holds(box);
  for_each_side(zone, [&](const Side& side) {
    found |= depth_in(frame, side.from) > 0 || depth_in(frame, (side.from + side.to) / 2.0) > 0;
    for_each_side(frame, [&](const Side& edge) { found |= side.crosses(edge); });
  });
  return found;
}

}  // namespace

double depth_in(const Zone& zone, Vector place) {
  if (zone.is_line()) {
    const Side line = side_of(zone, 0);
    const Vector span = line.to - line.from;
    const bool is_upright = std::abs(span.imag()) > std::abs(span.real());
    const bool is_reversed = is_upright ? span.imag() > 0 : span.real() < 0;
    return (is_reversed ? -1 : 1) * line.in_own(place).imag() * line.length();
  }
  double nearest = HUGE_VAL;
  bool inside = false;
  for_each_side(zone, [&](const Side& side) {
    nearest = std::min(nearest, side.distance(place));
    const bool ends_below = side.to.imag() > place.imag();
    if ((side.from.imag() > place.imag()) != ends_below &&
        (side.in_own(place).imag() > 0) == ends_below)
      inside = !inside;
  });
  return inside ? nearest : -nearest;
}

bool is_abreast(const Zone& line, Vector place) {
  const double along = side_of(line, 0).in_own(place).real();
  return along >= 0 && along <= 1;
}

double usual_depth(const Zone& polygon) {
  double area = 0;
  double perimeter = 0;
  for_each_side(polygon, [&](const Side& side) {
    area += (std::conj(side.from) * side.to).imag() / 2;
    perimeter += side.length();
  });
  return perimeter > 0 ? std::abs(area) / perimeter : 0;
}

bool Zone::holds(const Rect& box) const {
  const Point centre = centre_of(box);
  // The nudge gives a centre on a shared edge to just one of two zones.
  return !is_line() && depth_in(*this, {centre.x + 1e-6, centre.y + 2e-6}) > 0;
}

void validate(std::span<const Zone> zones) {
  for (const Zone& zone : zones) {
    const std::string title = title_of(zone);
    require_option(zone.vertices.size() >= 2 && zone.vertices.size() <= kMostVertices,
                   "{} must have from 2 to {} points", title, kMostVertices);
    require_option(std::ranges::count(zones, zone.name, &Zone::name) == 1,
                   "two lines or zones are named {}; give each its own name", excerpt(zone.name));
    double farthest = 0;
    for (const Vertex& vertex : zone.vertices) {
      require_option(std::abs(vertex.x) + std::abs(vertex.y) <= kFarthestVertex,
                     "{} has a point that is far outside any picture", title);
      farthest = std::max({farthest, std::abs(vertex.x), std::abs(vertex.y)});
    }
    if (zone.is_line()) {
      require_option(side_of(zone, 0).length() > 0, "the two ends of {} must differ", title);
    } else {
      for_each_side(zone, [&](const Side& side) {
        for_each_side(zone, [&](const Side& other) {
          const bool are_joined =
              side.to == other.from || side.from == other.to || side.from == other.from;
          require_option(are_joined || !side.crosses(other),
                         "the sides of {} cross; give its corners in order, all the way round",
                         title);
        });
      });
      require_option(usual_depth(zone) > 1e-6, "{} has no area", title);
    }
    require_option(farthest > 1, "{} lies within one pixel; give pixels, not shares of the picture",
                   title);
  }
}

void require_inside(std::span<const Zone> zones, Size frame, const Rect& region) {
  const Rect whole{0, 0, frame.width, frame.height};
  const Rect part = intersect(whole, region);
  for (const Zone& zone : zones) {
    if (!meets(zone, whole)) {
      fail("{} lies outside the frame, which is {}; give its points in pixels of that",
           title_of(zone), to_text(frame));
    }
    if (!part.empty() && !meets(zone, part))
      fail("{} lies outside `region`, where nothing is searched", title_of(zone));
  }
}

const char* name_of(EventKind kind) {
  constexpr std::array kNames{"forward", "backward", "entry", "exit"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string doubt_of_crossings(const TrackCounter& counter, std::span<const Zone> zones,
                               std::span<const int> classes) {
  std::vector<std::string> places;
  for (std::size_t zone = 0; zone < zones.size(); ++zone) {
    const std::vector<int> near_misses = counter.near_misses(zone);
    const std::vector<ZoneCount> counts = counter.counts(zone);
    int missed = 0;
    int crossings = 0;
    for (const int index : classes) {
      missed += near_misses[index];
      crossings += counts[index].forward + counts[index].backward;
    }
    if (50 * missed > crossings)
      places.push_back(fmt::format("{} at {}", missed, excerpt(zones[zone].name)));
  }
  if (places.empty()) return {};
  return fmt::format(
      "Crossings may be missing, since moving objects appeared or vanished beside a line: {}. A "
      "line counts best where objects are in clear sight on both sides.",
      some_of(places));
}

}  // namespace haarvest
