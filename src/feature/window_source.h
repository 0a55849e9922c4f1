#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "feature/pool.h"
#include "feature/window_table.h"

namespace haarvest {

/// A pool's features on a set of windows, computed on demand.
///
/// A Haar feature is linear in the integral image, so one projection of the round's targets gives
/// every feature's correlation with them in a few operations each. The candidates are the best by
/// that measure, and some at random for what it cannot see. LBP is not linear, and is only sampled.
class WindowSource final : public FeatureSource {
 public:
  /// `seed` chooses the features that are screened, where the pool is too large for all.
  WindowSource(FeaturePool pool, std::span<const GrayView> windows, std::uint64_t seed);

  std::size_t sample_count() const override { return table_.size(); }
  std::size_t feature_count() const override { return pool_.size(); }
  float value(FeatureId feature, std::size_t sample) const override;
  void compute(FeatureId feature, std::span<float> values) const override;
  int category_count(FeatureId feature) const override;
  std::string name_of(FeatureId feature) const override { return pool_.describe(feature); }
  bool has_feature(FeatureId feature) const override { return pool_.contains(feature); }
  std::vector<FeatureId> all_features() const override;
  std::vector<FeatureId> candidates(const Round& round) const override;
  std::vector<FeatureId> neighbours(FeatureId feature) const override;

 private:
  struct Screened {
    FeatureId feature = 0;
    HaarTerms terms;  ///< With the weights divided by the feature's deviation.
  };

  void compute_from(FeatureId feature, std::span<float> values, std::size_t first) const;
  void prepare_screen() const;
  std::vector<FeatureId> most_correlated(const Round& round, std::size_t output,
                                         std::size_t count) const;

  FeaturePool pool_;
  std::uint64_t seed_;
  WindowTable table_;
  WindowTable spread_;  ///< A few windows from all over the set, to estimate deviations.
  mutable std::once_flag screen_made_;
  mutable std::vector<Screened> screen_;
};

}  // namespace haarvest
