#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "haarvest/image.h"

namespace haarvest {

/// Numbered boxes by place, so that merging and matching stay linear however many there are.
class BoxIndex {
 public:
  explicit BoxIndex(Size cell) : cell_(cell) {}
  /// Of boxes that all lie in `bounds`, by their places in the list.
  BoxIndex(const std::vector<Rect>& boxes, const Rect& bounds) {
    auto area = static_cast<double>(bounds.area());
    for (const Rect& box : boxes) area += static_cast<double>(box.area());
    const int side =
        2 * static_cast<int>(std::sqrt(area / static_cast<double>(boxes.size() + 1)) + 1);
    cell_ = {side, side};
    for (std::size_t i = 0; i < boxes.size(); ++i) add(boxes[i], i);
  }

  void add(const Rect& box, std::size_t number) {
    for_each_cell(box, [&](std::uint64_t cell) { cells_[cell].push_back(number); });
  }

  /// Visits every box that may intersect `box`, some more than once.
  template <typename Visit>
  void near(const Rect& box, const Visit& visit) const {
    for_each_cell(box, [&](std::uint64_t cell) {
      const auto found = cells_.find(cell);
      if (found != cells_.end()) std::for_each(found->second.begin(), found->second.end(), visit);
    });
  }

 private:
  template <typename Visit>
  void for_each_cell(const Rect& box, const Visit& visit) const {
    for (int y = std::max(box.y, 0) / cell_.height; y <= box.bottom() / cell_.height; ++y) {
      for (int x = std::max(box.x, 0) / cell_.width; x <= box.right() / cell_.width; ++x) {
        visit(static_cast<std::uint64_t>(y) << 32U | static_cast<std::uint32_t>(x));
      }
    }
  }

  Size cell_;
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> cells_;
};

/// The part of a box that must meet a leader's before the two are compared.
enum class Contact : std::uint8_t { kCentre, kAnywhere };

/// Greedy merging of boxes that are ordered best first. Each box follows the first leader for which
/// `follows(leader, box)` holds, and otherwise leads. Gives each box's leader, which may be itself.
/// The index's cells are of about twice a box's size.
template <typename Follows>
std::vector<std::size_t> leaders_of(const std::vector<Rect>& boxes, Size cell, Contact contact,
                                    const Follows& follows) {
  std::vector<std::size_t> leaders(boxes.size());
  BoxIndex index(cell);
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const Rect& box = boxes[i];
    const Rect centre{box.x + box.width / 2, box.y + box.height / 2, 0, 0};
    leaders[i] = i;
    index.near(contact == Contact::kCentre ? centre : box, [&](std::size_t leader) {
      if (leader < leaders[i] && follows(leader, i)) leaders[i] = leader;
    });
    if (leaders[i] == i) index.add(box, i);
  }
  return leaders;
}

/// For anything that has a `box`.
template <typename Item>
std::vector<Rect> boxes_of(const std::vector<Item>& items) {
  std::vector<Rect> boxes(items.size());
  std::transform(items.begin(), items.end(), boxes.begin(),
                 [](const Item& item) { return item.box; });
  return boxes;
}

/// A box is hidden by a better one if half of the smaller is common to both.
inline bool hides(double common_area, const Rect& a, const Rect& b) {
  return 2 * common_area >= static_cast<double>(std::min(a.area(), b.area()));
}

}  // namespace haarvest
