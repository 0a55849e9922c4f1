#pragma once

#include "haarvest/count.h"
#include "track/optical_flow.h"

namespace haarvest {

/// The distance of a place from a line or from a polygon's edge. It is positive on the side that
/// forward leads to, or inside. A line goes on past its ends here.
double depth_in(const Zone& zone, Vector place);

/// Whether the nearest point of a line lies between its ends.
bool is_abreast(const Zone& line, Vector place);

/// A polygon's area over its perimeter, which is a depth that some of it has.
double usual_depth(const Zone& polygon);

/// "forward", "backward", "entry" or "exit".
const char* name_of(EventKind kind);

/// Empty, or a sentence on the lines at which these classes' near misses exceed 2% of the count.
std::string doubt_of_crossings(const TrackCounter& counter, std::span<const Zone> zones,
                               std::span<const int> classes);

}  // namespace haarvest
