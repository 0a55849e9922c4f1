#pragma once

#include "propose/integral/window_source.h"

namespace haarvest {

/// The family's TableReader.
void read_lbp(const WindowTable& table, const Geometry& feature, std::span<float> values,
              std::size_t first);

/// An LBP code is not linear in the integral image, so its candidates are only sampled.
class LbpSource final : public WindowSource {
 public:
  LbpSource(const FeaturePool& pool, std::span<const GrayView> windows, std::uint64_t /*seed*/)
      : WindowSource(pool, windows) {}

  std::vector<FeatureId> candidates(const Round& round) const override;
};

}  // namespace haarvest
