#include "feature/window_source.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/parallel.h"

namespace haarvest {
namespace {

constexpr std::size_t kSpreadWindows = 128;
constexpr std::size_t kMostScreened = 40000;
/// Only the best of each run of screened features is kept. The list is in order of shape and place,
/// so this drops the many near-copies of the best feature.
constexpr std::size_t kScreenRun = 64;
constexpr std::size_t kCorrelatedCandidates = 96;
constexpr std::size_t kRandomCandidates = 48;
constexpr std::size_t kLbpCandidates = 600;
constexpr std::size_t kMostExactFeatures = 20'000'000;

std::vector<GrayView> spread_over(std::span<const GrayView> windows) {
  std::vector<GrayView> few;
  const std::size_t count = std::min(kSpreadWindows, windows.size());
  few.reserve(count);
  for (std::size_t i = 0; i < count; ++i) few.push_back(windows[i * windows.size() / count]);
  return few;
}

float deviation_of(std::span<const float> values) {
  std::array<float, 8> sums{};  // In lanes, which the compiler may vectorise.
  std::array<float, 8> squares{};
  for (std::size_t i = 0; i < values.size(); i += sums.size()) {
    for (std::size_t lane = 0; lane < sums.size(); ++lane) {
      sums[lane] += values[i + lane];
      squares[lane] += values[i + lane] * values[i + lane];
    }
  }
  const auto mean = [&](const std::array<float, 8>& lanes) {
    return std::accumulate(lanes.begin(), lanes.end(), 0.0F) / static_cast<float>(values.size());
  };
  return std::sqrt(std::max(mean(squares) - mean(sums) * mean(sums), 0.0F));
}

float apply(const HaarTerms& terms, const float* at) {
  const auto& c = terms.corners;
  const auto rect = [&](std::size_t i) {
    return (at[c[i]] - at[c[i + 1]]) - (at[c[i + 2]] - at[c[i + 3]]);
  };
  const float two = terms.weights[0] * rect(0) + terms.weights[1] * rect(4);
  return terms.count == 2 ? two : two + terms.weights[2] * rect(8);
}

}  // namespace

WindowSource::WindowSource(FeaturePool pool, std::span<const GrayView> windows, std::uint64_t seed)
    : pool_(std::move(pool)),
      seed_(seed),
      table_(windows, pool_.has_tilted()),
      spread_(spread_over(windows), pool_.has_tilted()) {}

void WindowSource::compute_from(FeatureId feature, std::span<float> values,
                                std::size_t first) const {
  if (values.empty()) return;
  const Geometry geometry = pool_.geometry(feature);
  if (pool_.type() == FeatureType::kLbp) {
    table_.lbp(geometry.rects[0].rect, values, first);
  } else {
    table_.haar(terms_of(geometry, pool_.window()), values, first);
  }
}

float WindowSource::value(FeatureId feature, std::size_t sample) const {
  float result = 0;
  compute_from(feature, {&result, 1}, sample);
  return result;
}

void WindowSource::compute(FeatureId feature, std::span<float> values) const {
  compute_from(feature, values, 0);
}

int WindowSource::category_count(FeatureId /*feature*/) const {
  return pool_.type() == FeatureType::kLbp ? 256 : 0;
}

std::vector<FeatureId> WindowSource::all_features() const {
  require_option(pool_.size() <= kMostExactFeatures,
                 "the exact search is limited to {} features, and this size has {}",
                 kMostExactFeatures, pool_.size());
  return pool_.all();
}

std::vector<FeatureId> WindowSource::neighbours(FeatureId feature) const {
  return pool_.neighbours(feature);
}

void WindowSource::prepare_screen() const {
  std::vector<FeatureId> features(kMostScreened);
  if (pool_.size() <= kMostScreened) {
    features = pool_.all();
  } else {
    parallel_chunks(features.size(), 1024, [&](std::size_t begin, std::size_t end) {
      Random random = Random(seed_).fork(begin);
      for (std::size_t i = begin; i < end; ++i) features[i] = pool_.draw(random);
    });
  }
  std::sort(features.begin(), features.end());
  features.erase(std::unique(features.begin(), features.end()), features.end());
  screen_.resize(features.size());
  parallel_chunks(features.size(), 1024, [&](std::size_t begin, std::size_t end) {
    std::array<float, kSpreadWindows> values{};
    for (std::size_t i = begin; i < end; ++i) {
      HaarTerms terms = terms_of(pool_.geometry(features[i]), pool_.window());
      spread_.haar(terms, std::span(values).first(spread_.size()));
      const float deviation = deviation_of(values);
      for (float& weight : terms.weights) weight = deviation > 0 ? weight / deviation : 0;
      screen_[i] = {features[i], terms};
    }
  });
}

std::vector<FeatureId> WindowSource::most_correlated(const Round& round, std::size_t output,
                                                     std::size_t count) const {
  Sums total;
  for (std::size_t i = 0; i < table_.size(); ++i) total += round.moments[i * round.width + output];
  const auto mean = static_cast<float>(total.weight > 0 ? total.pull / total.weight : 0);
  std::vector<float> centred(table_.size());
  for (std::size_t i = 0; i < centred.size(); ++i) {
    const Moment& moment = round.moments[i * round.width + output];
    centred[i] = moment.pull - mean * moment.weight;
  }
  const std::vector<float> projection = table_.project(centred);

  const std::size_t run = std::clamp<std::size_t>(screen_.size() / (4 * count), 1, kScreenRun);
  std::vector<std::pair<float, FeatureId>> leaders((screen_.size() + run - 1) / run, {-1, 0});
  parallel_chunks(screen_.size(), 64 * run, [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; first += run) {
      auto& leader = leaders[first / run];
      for (std::size_t i = first; i < std::min(first + run, end); ++i) {
        const float correlation = std::abs(apply(screen_[i].terms, projection.data()));
        if (correlation > leader.first) leader = {correlation, screen_[i].feature};
      }
    }
  });
  std::sort(leaders.begin(), leaders.end(), std::greater<>());
  std::vector<FeatureId> best;
  for (std::size_t i = 0; i < std::min(count, leaders.size()); ++i)
    best.push_back(leaders[i].second);
  return best;
}

std::vector<FeatureId> WindowSource::candidates(const Round& round) const {
  Random random(round.seed);
  std::vector<FeatureId> features;
  if (pool_.type() == FeatureType::kHaar) {
    std::call_once(screen_made_, [&] { prepare_screen(); });
    std::vector<std::size_t> outputs = random.permutation(round.width);
    outputs.resize(std::min<std::size_t>(outputs.size(), 4));
    for (const std::size_t output : outputs) {
      const auto best = most_correlated(round, output, kCorrelatedCandidates / outputs.size());
      features.insert(features.end(), best.begin(), best.end());
    }
  }
  const std::size_t extra = pool_.type() == FeatureType::kHaar ? kRandomCandidates : kLbpCandidates;
  for (std::size_t i = 0; i < extra; ++i) features.push_back(pool_.draw(random));
  std::sort(features.begin(), features.end());
  features.erase(std::unique(features.begin(), features.end()), features.end());
  return features;
}

}  // namespace haarvest
