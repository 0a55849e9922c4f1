#include "feature/pool.h"

#include <algorithm>

#include "base/errors.h"
#include "base/names.h"

namespace haarvest {
namespace {

/// A shape in cells: the whole, of weight -1, and the part that is weighed against it.
struct Pattern {
  Size whole;
  Rect part;
  bool tilted = false;
};

constexpr int kChecker = static_cast<int>(HaarShape::kChecker);
constexpr int kThreeAcross = static_cast<int>(HaarShape::kThreeAcross);
constexpr int kThreeDown = static_cast<int>(HaarShape::kThreeDown);
constexpr int kLbp = 14;

constexpr std::array<Pattern, kLbp + 1> kPatterns{{
    {{2, 1}, {1, 0, 1, 1}},
    {{1, 2}, {0, 1, 1, 1}},
    {{3, 1}, {1, 0, 1, 1}},
    {{1, 3}, {0, 1, 1, 1}},
    {{4, 1}, {1, 0, 2, 1}},
    {{1, 4}, {0, 1, 1, 2}},
    {{2, 2}, {0, 0, 1, 1}},
    {{3, 3}, {1, 1, 1, 1}},
    {{2, 1}, {0, 0, 1, 1}, true},
    {{1, 2}, {0, 0, 1, 1}, true},
    {{3, 1}, {1, 0, 1, 1}, true},
    {{1, 3}, {0, 1, 1, 1}, true},
    {{4, 1}, {1, 0, 2, 1}, true},
    {{1, 4}, {0, 1, 1, 2}, true},
    {{3, 3}, {0, 0, 1, 1}},
}};

constexpr unsigned kFieldBits = 9;

}  // namespace

struct FeaturePool::Placement {
  int shape = 0;
  int x = 0;
  int y = 0;
  int dx = 0;
  int dy = 0;
  int middle = 0;  ///< The middle bar's own width; 0 where it has the cell's.

  static Placement of(FeatureId id) {
    const auto field = [&](unsigned i) {
      return static_cast<int>((id >> (i * kFieldBits)) & ((1U << kFieldBits) - 1));
    };
    return {field(5), field(4), field(3), field(2), field(1), field(0)};
  }

  FeatureId id() const {
    FeatureId packed = 0;
    for (const int field : {shape, x, y, dx, dy, middle}) {
      packed = packed << kFieldBits | static_cast<unsigned>(field);
    }
    return packed;
  }

  Size whole() const {
    Size size{kPatterns[shape].whole.width * dx, kPatterns[shape].whole.height * dy};
    if (middle > 0 && shape == kThreeAcross) size.width += middle - dx;
    if (middle > 0 && shape == kThreeDown) size.height += middle - dy;
    return size;
  }
};

std::vector<HaarShape> shapes_of(HaarSet set) {
  std::vector<HaarShape> shapes;
  for (int shape = 0; shape < kLbp; ++shape) {
    const bool basic = shape <= kThreeDown || shape == kChecker;
    const bool core = !kPatterns[shape].tilted;
    if (basic || (core && set == HaarSet::kCore) || set == HaarSet::kAll) {
      shapes.push_back(static_cast<HaarShape>(shape));
    }
  }
  return shapes;
}

FeaturePool::FeaturePool(Size window, FeatureType type, const HaarOptions& haar)
    : window_(window), type_(type), haar_(haar), starts_{0} {
  require_option(std::min(window.width, window.height) >= 3 &&
                     std::max(window.width, window.height) <= kMaxTrainingSide,
                 "the size {} is outside the limits: each side must be from 3 to {}",
                 to_text(window), kMaxTrainingSide);
  for (const auto& [name, shape] : kShapeNames) {
    if (std::count(haar.shapes.begin(), haar.shapes.end(), shape) > 0) {
      shapes_.push_back(static_cast<int>(shape));
    }
  }
  if (type == FeatureType::kLbp) shapes_ = {kLbp};
  for (int x = 0; x < window.width; ++x) {
    for (int y = 0; y < window.height; ++y) starts_.push_back(starts_.back() + count_at(x, y));
  }
  require_option(size() > 0, "no feature of the chosen shapes fits {}", to_text(window));
}

bool FeaturePool::has_tilted() const {
  return std::any_of(shapes_.begin(), shapes_.end(), [](int s) { return kPatterns[s].tilted; });
}

bool FeaturePool::has_free_middle(int shape) const {
  return haar_.free_middle && (shape == kThreeAcross || shape == kThreeDown);
}

bool FeaturePool::holds(const Placement& p) const {
  if (p.x < 0 || p.y < 0 || p.dx < 1 || p.dy < 1) return false;
  if (has_free_middle(p.shape) ? p.middle < 1 : p.middle != 0) return false;
  const Size whole = p.whole();
  if (p.x + whole.width > window_.width) return false;
  if (!kPatterns[p.shape].tilted) return p.y + whole.height <= window_.height;
  return p.x >= whole.height && p.y + whole.width + whole.height <= window_.height;
}

bool FeaturePool::contains(FeatureId id) const {
  const Placement placement = Placement::of(id);
  return placement.id() == id && std::count(shapes_.begin(), shapes_.end(), placement.shape) > 0 &&
         holds(placement);
}

std::uint64_t FeaturePool::count_at(int x, int y) const {
  const int across = window_.width - x;
  const int down = window_.height - y;
  // Ways to choose a side bar and a middle bar within a length.
  const auto barred = [](std::uint64_t length) { return (length - 1) / 2 * (length / 2); };
  std::uint64_t count = 0;
  for (const int shape : shapes_) {
    const Size cells = kPatterns[shape].whole;
    if (has_free_middle(shape)) {
      count += shape == kThreeAcross ? barred(across) * down : barred(down) * across;
    } else if (!kPatterns[shape].tilted) {
      count += static_cast<std::uint64_t>(across / cells.width) * (down / cells.height);
    } else {
      for (int width = cells.width; width <= across && width < down; width += cells.width) {
        count += std::min(x, down - width) / cells.height;
      }
    }
  }
  return count;
}

std::vector<FeatureId> FeaturePool::all_at(int x, int y) const {
  std::vector<FeatureId> ids;
  for (int dx = 1; dx <= window_.width - x; ++dx) {
    for (int dy = 1; dy <= window_.height - y; ++dy) {
      for (const int shape : shapes_) {
        // Without a free middle bar, a second middle never holds.
        for (Placement p{shape, x, y, dx, dy, has_free_middle(shape) ? 1 : 0}; holds(p);
             ++p.middle) {
          ids.push_back(p.id());
        }
      }
    }
  }
  return ids;
}

std::vector<FeatureId> FeaturePool::all() const {
  std::vector<FeatureId> ids;
  for (int x = 0; x < window_.width; ++x) {
    for (int y = 0; y < window_.height; ++y) {
      const std::vector<FeatureId> here = all_at(x, y);
      ids.insert(ids.end(), here.begin(), here.end());
    }
  }
  return ids;
}

FeatureId FeaturePool::at(std::uint64_t index) const {
  if (index >= size()) fail("there is no feature {} among {}", index, size());
  const auto start = std::upper_bound(starts_.begin(), starts_.end(), index) - 1;
  const auto position = static_cast<int>(start - starts_.begin());
  return all_at(position / window_.height, position % window_.height)[index - *start];
}

std::optional<std::uint64_t> FeaturePool::index_of(const Feature& feature) const {
  const Rect& first = feature.rects.front().rect;
  if (first.x >= window_.width || first.y >= window_.height) return std::nullopt;
  const std::vector<FeatureId> ids = all_at(first.x, first.y);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const Geometry candidate = geometry(ids[i]);
    if (candidate.rects[0].rect == first && candidate.feature() == feature) {
      return starts_[first.x * window_.height + first.y] + i;
    }
  }
  return std::nullopt;
}

FeatureId FeaturePool::draw(Random& random) const {
  // Draws from a box round every shape's features, and keeps what is a feature. Each shape comes up
  // in proportion to its box.
  const auto bounds = [&](int shape) {
    const Size cells = kPatterns[shape].whole;
    if (!has_free_middle(shape)) {
      return std::array{window_.width / cells.width, window_.height / cells.height, 1};
    }
    return shape == kThreeAcross ? std::array{window_.width / 2, window_.height, window_.width}
                                 : std::array{window_.width, window_.height / 2, window_.height};
  };
  const auto volume = [&](int shape) {
    return bounds(shape)[0] * bounds(shape)[1] * bounds(shape)[2];
  };
  int total = 0;
  for (const int shape : shapes_) total += volume(shape);
  while (true) {
    int pick = random.below(total);
    auto shape = shapes_.begin();
    for (; pick >= volume(*shape); ++shape) pick -= volume(*shape);
    const auto [widths, heights, middles] = bounds(*shape);
    const Placement placement{*shape,
                              random.below(window_.width),
                              random.below(window_.height),
                              pick % widths + 1,
                              pick / widths % heights + 1,
                              middles > 1 ? pick / widths / heights + 1 : 0};
    if (holds(placement)) return placement.id();
  }
}

std::vector<FeatureId> FeaturePool::neighbours(FeatureId id) const {
  const Placement from = Placement::of(id);
  const Size cells = kPatterns[from.shape].whole;
  std::vector<FeatureId> near;
  const auto offer = [&](int x, int y, int dx, int dy, int middle) {
    const Placement to{from.shape,   from.x + x,   from.y + y,
                       from.dx + dx, from.dy + dy, from.middle + middle};
    if (holds(to)) near.push_back(to.id());
  };
  for (const int step : {-1, 1}) {
    offer(step, 0, 0, 0, 0);
    offer(0, step, 0, 0, 0);
    // A stretch about the centre; one cell wide, a stretch at either end.
    offer(-step * (cells.width / 2), 0, step, 0, 0);
    offer(0, -step * (cells.height / 2), 0, step, 0);
    if (cells.width % 2 == 1) offer(-step * (cells.width / 2 + 1), 0, step, 0, 0);
    if (cells.height % 2 == 1) offer(0, -step * (cells.height / 2 + 1), 0, step, 0);
    offer(0, 0, 0, 0, step);
  }
  return near;
}

Geometry FeaturePool::geometry(FeatureId id) const { return geometry(Placement::of(id)); }

Geometry FeaturePool::geometry(const Placement& p) const {
  if (p.shape == kLbp) return {{{{{p.x, p.y, p.dx, p.dy}, 0}}}, 1};
  const Pattern& pattern = kPatterns[p.shape];
  const Size size = p.whole();
  const Rect whole{p.x, p.y, size.width, size.height};
  const int along = pattern.part.x * p.dx;
  const int down = pattern.part.y * p.dy;
  Rect part{p.x + along, p.y + down, pattern.part.width * p.dx, pattern.part.height * p.dy};
  if (pattern.tilted) part = {p.x + along - down, p.y + along + down, part.width, part.height};
  if (p.middle > 0) (p.shape == kThreeAcross ? part.width : part.height) = p.middle;
  if (p.shape == kChecker) {
    return {{{{whole, -1}, {part, 2}, {{p.x + p.dx, p.y + p.dy, p.dx, p.dy}, 2}}}, 3};
  }
  const bool lopsided = haar_.opencv_weights && (p.shape == kThreeAcross || p.shape == kThreeDown);
  const float weight =
      lopsided ? 2 : static_cast<float>(whole.area()) / static_cast<float>(part.area());
  return {{{{whole, -1}, {part, weight}}}, 2, pattern.tilted};
}

std::string FeaturePool::describe(FeatureId id) const {
  const Placement p = Placement::of(id);
  const std::string shape =
      type_ == FeatureType::kLbp ? "lbp" : name_in(kShapeNames, static_cast<HaarShape>(p.shape));
  return fmt::format("{} {} at {},{}", shape, to_text(p.whole()), p.x, p.y);
}

}  // namespace haarvest
