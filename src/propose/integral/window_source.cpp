#include "propose/integral/window_source.h"

#include <algorithm>

#include "base/errors.h"
#include "propose/integral/haar/source.h"
#include "propose/integral/lbp/source.h"

namespace haarvest {
namespace {

template <typename Source>
std::unique_ptr<WindowSource> make(const FeaturePool& pool, std::span<const GrayView> windows,
                                   std::uint64_t seed) {
  return std::make_unique<Source>(pool, windows, seed);
}

/// Apart from the families themselves, so that detection links without training.
struct Trainable {
  FeatureType type;
  decltype(&make_window_source) make_source;
  TableReader read;
};
constexpr std::array kTrainable{Trainable{FeatureType::kHaar, &make<HaarSource>, &read_haar},
                                Trainable{FeatureType::kLbp, &make<LbpSource>, &read_lbp}};

const Trainable& trainable(FeatureType type) {
  for (const Trainable& family : kTrainable) {
    if (family.type == type) return family;
  }
  fail("{} features cannot be trained", traits_of(type).label);
}

}  // namespace

TableReader table_reader(FeatureType type) { return trainable(type).read; }

WindowSource::WindowSource(FeaturePool pool, std::span<const GrayView> windows)
    : pool_(std::move(pool)),
      read_(table_reader(pool_.type())),
      table_(windows, pool_.has_tilted()) {}

float WindowSource::value(FeatureId feature, std::size_t sample) const {
  float result = 0;
  read_(table_, pool_.geometry(feature), {&result, 1}, sample);
  return result;
}

void WindowSource::compute(FeatureId feature, std::span<float> values) const {
  if (!values.empty()) read_(table_, pool_.geometry(feature), values, 0);
}

std::vector<FeatureId> WindowSource::all_features() const {
  constexpr std::size_t kMostExactFeatures = 20'000'000;  // Their ids and merits take 480 MB.
  require_option(pool_.size() <= kMostExactFeatures,
                 "the exact search is limited to {} features, and this size has {}",
                 kMostExactFeatures, pool_.size());
  return pool_.all();
}

std::vector<FeatureId> WindowSource::with_random(std::vector<FeatureId> features, std::size_t count,
                                                 Random& random) const {
  for (std::size_t i = 0; i < count; ++i) features.push_back(pool_.draw(random));
  std::sort(features.begin(), features.end());
  features.erase(std::unique(features.begin(), features.end()), features.end());
  return features;
}

std::unique_ptr<WindowSource> make_window_source(const FeaturePool& pool,
                                                 std::span<const GrayView> windows,
                                                 std::uint64_t seed) {
  return trainable(pool.type()).make_source(pool, windows, seed);
}

}  // namespace haarvest
