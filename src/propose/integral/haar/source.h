#pragma once

#include <array>
#include <mutex>

#include "propose/integral/window_source.h"

namespace haarvest {

/// A Haar feature as rows of a WindowTable: four corners and a weight for each rectangle.
struct HaarTerms {
  std::array<std::uint32_t, 12> corners{};
  std::array<float, 3> weights{};
  int count = 0;
};

/// For each corner, the sum over the windows of its normalised entry times their factor.
/// A feature's terms applied to the result give that sum for the feature.
std::vector<float> project(const WindowTable& table, std::span<const float> factors);

/// The family's TableReader.
void read_haar(const WindowTable& table, const Geometry& feature, std::span<float> values,
               std::size_t first);

/// A Haar feature is linear in the integral image, so one projection of the round's targets gives
/// every feature's correlation with them in a few operations each. The candidates are the best by
/// that measure, and some at random for what it cannot see.
class HaarSource final : public WindowSource {
 public:
  /// `seed` chooses the features that are screened, where the pool is too large for all.
  HaarSource(const FeaturePool& pool, std::span<const GrayView> windows, std::uint64_t seed);

  std::vector<FeatureId> candidates(const Round& round) const override;

 private:
  struct Screened {
    FeatureId feature = 0;
    HaarTerms terms;  ///< With the weights divided by the feature's deviation.
  };

  void prepare_screen() const;
  std::vector<FeatureId> most_correlated(const Round& round, std::size_t output,
                                         std::size_t count) const;

  std::uint64_t seed_;
  WindowTable spread_;  ///< A few windows from all over the set, to estimate deviations.
  mutable std::once_flag screen_made_;
  mutable std::vector<Screened> screen_;
};

}  // namespace haarvest
