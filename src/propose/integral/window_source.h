#pragma once

#include <memory>
#include <span>
#include <vector>

#include "propose/integral/pool.h"
#include "propose/integral/window_table.h"

namespace haarvest {

/// Writes a feature's values on a table's windows from `first` on, as many as `values` holds: at
/// least one.
using TableReader = void (*)(const WindowTable& table, const Geometry& feature,
                             std::span<float> values, std::size_t first);
TableReader table_reader(FeatureType type);

/// A pool's features on a set of windows, computed on demand. Each family says how, and which
/// features are worth a search.
class WindowSource : public FeatureSource {
 public:
  WindowSource(FeaturePool pool, std::span<const GrayView> windows);

  std::size_t sample_count() const final { return table_.size(); }
  std::size_t feature_count() const final { return pool_.size(); }
  float value(FeatureId feature, std::size_t sample) const final;
  void compute(FeatureId feature, std::span<float> values) const final;
  int category_count(FeatureId /*feature*/) const final {
    return pool_.family().traits().categories;
  }
  std::string name_of(FeatureId feature) const final { return pool_.describe(feature); }
  bool has_feature(FeatureId feature) const final { return pool_.contains(feature); }
  std::vector<FeatureId> all_features() const final;
  std::vector<FeatureId> neighbours(FeatureId feature) const final {
    return pool_.neighbours(feature);
  }

 protected:
  /// `features` and `count` more drawn at random, ascending and each once.
  std::vector<FeatureId> with_random(std::vector<FeatureId> features, std::size_t count,
                                     Random& random) const;
  const FeaturePool& pool() const { return pool_; }
  const WindowTable& table() const { return table_; }

 private:
  FeaturePool pool_;
  TableReader read_;
  WindowTable table_;
};

/// The source of the pool's family. `seed` decides whatever that samples once and for all.
std::unique_ptr<WindowSource> make_window_source(const FeaturePool& pool,
                                                 std::span<const GrayView> windows,
                                                 std::uint64_t seed);

}  // namespace haarvest
