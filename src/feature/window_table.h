#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "feature/pool.h"

namespace haarvest {

/// A Haar feature as rows of a WindowTable: four corners and a weight for each rectangle.
struct HaarTerms {
  std::array<std::uint32_t, 12> corners{};
  std::array<float, 3> weights{};
  int count = 0;
};

HaarTerms terms_of(const Geometry& geometry, Size window);

/// The integral images of many windows, a row for each corner. A feature's values on all of them
/// are a sum of a few rows, and equal WindowSums' bit for bit.
class WindowTable {
 public:
  WindowTable(std::span<const GrayView> windows, bool with_tilted);

  std::size_t size() const { return size_; }
  std::size_t corner_count() const { return corner_count_; }

  /// The values of the windows from `first` on, as many as `values` holds.
  void haar(const HaarTerms& terms, std::span<float> values, std::size_t first = 0) const;
  void lbp(const Rect& cell, std::span<float> codes, std::size_t first = 0) const;

  /// For each corner, the sum over the windows of its normalised entry times their factor.
  /// A Haar feature's terms applied to the result give that sum for the feature.
  std::vector<float> project(std::span<const float> factors) const;

 private:
  const std::uint32_t* row(std::size_t corner) const { return entries_.get() + corner * pitch_; }

  Size window_;
  std::size_t size_;
  std::size_t pitch_;
  std::size_t corner_count_;
  std::unique_ptr<std::uint32_t[]> entries_;
  std::vector<float> normalisers_;  ///< 0 for a window without any deviation.
};

}  // namespace haarvest
