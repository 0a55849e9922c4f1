#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/random.h"
#include "propose/integral/family.h"

namespace haarvest {

/// Every feature of a family that fits a window. None is stored: an id spells out shape, place and
/// cell size, so it means the same in every pool.
class FeaturePool {
 public:
  /// Throws OptionError for a window or shapes that give no feature.
  FeaturePool(Size window, FeatureType type, const HaarOptions& haar = {});

  Size window() const { return window_; }
  FeatureType type() const { return type_; }
  const IntegralFamily& family() const { return *family_; }
  bool has_tilted() const;
  std::uint64_t size() const { return starts_.back(); }

  bool contains(FeatureId id) const;
  Geometry geometry(FeatureId id) const;
  std::string describe(FeatureId id) const;

  /// In OpenCV's order: by x, y, cell width, cell height, shape.
  std::vector<FeatureId> all() const;
  /// The feature at a place in that order, and the place of a feature.
  FeatureId at(std::uint64_t index) const;
  std::optional<std::uint64_t> index_of(const Feature& feature) const;

  /// Each feature is as likely as any other.
  FeatureId draw(Random& random) const;
  /// Those that differ by a small move or stretch.
  std::vector<FeatureId> neighbours(FeatureId id) const;

 private:
  bool holds(const Placement& placement) const;
  Size whole(const Placement& placement) const;
  bool has_free_middle(int shape) const;
  std::uint64_t count_at(int x, int y) const;
  std::vector<FeatureId> all_at(int x, int y) const;

  Size window_;
  FeatureType type_;
  const IntegralFamily* family_;
  HaarOptions haar_;
  std::vector<Pattern> patterns_;  ///< By number. Only those in `shapes_` are filled in.
  std::vector<int> shapes_;
  std::vector<std::uint64_t> starts_;  ///< The index of each position's first feature.
};

}  // namespace haarvest
