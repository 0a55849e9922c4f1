#include "propose/integral/pool.h"

#include <algorithm>

#include "base/errors.h"

namespace haarvest {
namespace {

using FreeMiddle = Pattern::FreeMiddle;

/// An id is a placement's six numbers, of so many bits each.
constexpr unsigned kFieldBits = 9;

Placement placement_of(FeatureId id) {
  const auto field = [&](unsigned i) {
    return static_cast<int>((id >> (i * kFieldBits)) & ((1U << kFieldBits) - 1));
  };
  return {field(5), field(4), field(3), field(2), field(1), field(0)};
}

FeatureId id_of(const Placement& p) {
  FeatureId packed = 0;
  for (const int field : {p.shape, p.x, p.y, p.dx, p.dy, p.middle}) {
    packed = packed << kFieldBits | static_cast<unsigned>(field);
  }
  return packed;
}

}  // namespace

FeaturePool::FeaturePool(Size window, FeatureType type, const HaarOptions& haar)
    : window_(window), type_(type), family_(&integral_family(type)), haar_(haar), starts_{0} {
  require_option(std::min(window.width, window.height) >= 3 &&
                     std::max(window.width, window.height) <= kMaxTrainingSide,
                 "the size {} is outside the limits: each side must be from 3 to {}",
                 to_text(window), kMaxTrainingSide);
  for (const Pattern& pattern : family_->patterns(haar)) {
    shapes_.push_back(pattern.number);
    patterns_.resize(pattern.number + 1);
    patterns_.back() = pattern;
  }
  for (int x = 0; x < window.width; ++x) {
    for (int y = 0; y < window.height; ++y) starts_.push_back(starts_.back() + count_at(x, y));
  }
  require_option(size() > 0, "no feature of the chosen shapes fits {}", to_text(window));
}

bool FeaturePool::has_tilted() const {
  return std::any_of(shapes_.begin(), shapes_.end(), [&](int s) { return patterns_[s].tilted; });
}

bool FeaturePool::has_free_middle(int shape) const {
  return patterns_[shape].free_middle != FreeMiddle::kNone;
}

bool FeaturePool::holds(const Placement& p) const {
  if (p.x < 0 || p.y < 0 || p.dx < 1 || p.dy < 1) return false;
  if (has_free_middle(p.shape) ? p.middle < 1 : p.middle != 0) return false;
  const Size size = whole(p);
  if (p.x + size.width > window_.width) return false;
  if (!patterns_[p.shape].tilted) return p.y + size.height <= window_.height;
  return p.x >= size.height && p.y + size.width + size.height <= window_.height;
}

bool FeaturePool::contains(FeatureId id) const {
  const Placement placement = placement_of(id);
  return id_of(placement) == id &&
         std::count(shapes_.begin(), shapes_.end(), placement.shape) > 0 && holds(placement);
}

std::uint64_t FeaturePool::count_at(int x, int y) const {
  const int across = window_.width - x;
  const int down = window_.height - y;
  // Ways to choose a side bar and a middle bar within a length.
  const auto barred = [](std::uint64_t length) { return (length - 1) / 2 * (length / 2); };
  std::uint64_t count = 0;
  for (const int shape : shapes_) {
    const Size cells = patterns_[shape].cells;
    if (has_free_middle(shape)) {
      count += patterns_[shape].free_middle == FreeMiddle::kAcross ? barred(across) * down
                                                                   : barred(down) * across;
    } else if (!patterns_[shape].tilted) {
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
          ids.push_back(id_of(p));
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
    const Size cells = patterns_[shape].cells;
    if (!has_free_middle(shape)) {
      return std::array{window_.width / cells.width, window_.height / cells.height, 1};
    }
    return patterns_[shape].free_middle == FreeMiddle::kAcross
               ? std::array{window_.width / 2, window_.height, window_.width}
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
    if (holds(placement)) return id_of(placement);
  }
}

std::vector<FeatureId> FeaturePool::neighbours(FeatureId id) const {
  const Placement from = placement_of(id);
  const Size cells = patterns_[from.shape].cells;
  std::vector<FeatureId> near;
  const auto offer = [&](int x, int y, int dx, int dy, int middle) {
    const Placement to{from.shape,   from.x + x,   from.y + y,
                       from.dx + dx, from.dy + dy, from.middle + middle};
    if (holds(to)) near.push_back(id_of(to));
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

Size FeaturePool::whole(const Placement& p) const {
  const Pattern& pattern = patterns_[p.shape];
  Size size{pattern.cells.width * p.dx, pattern.cells.height * p.dy};
  if (pattern.free_middle == FreeMiddle::kAcross) size.width += p.middle - p.dx;
  if (pattern.free_middle == FreeMiddle::kDown) size.height += p.middle - p.dy;
  return size;
}

Geometry FeaturePool::geometry(FeatureId id) const {
  const Placement placement = placement_of(id);
  return family_->geometry(placement, whole(placement), haar_);
}

std::string FeaturePool::describe(FeatureId id) const {
  const Placement p = placement_of(id);
  return fmt::format("{} {} at {},{}", patterns_[p.shape].name, to_text(whole(p)), p.x, p.y);
}

}  // namespace haarvest
