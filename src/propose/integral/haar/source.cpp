#include "propose/integral/haar/source.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "propose/integral/haar/table_kernels.h"

namespace haarvest {
namespace {

/// Enough to know a feature's deviation within a tenth.
constexpr std::size_t kSpreadWindows = 128;
/// A quarter of a 24x24 window's features. The local search reaches those between them.
constexpr std::size_t kMostScreened = 40000;
/// Only the best of each run of screened features is kept. The list is in order of shape and place,
/// so this drops the many near-copies of the best feature.
constexpr std::size_t kScreenRun = 64;
/// Rating a candidate is a pass over the samples, so these two set the time of a round.
constexpr std::size_t kCorrelatedCandidates = 96;
constexpr std::size_t kRandomCandidates = 48;
/// With an output for each class, so many of them share the candidates in a round.
constexpr std::size_t kMostScreenedOutputs = 4;
constexpr std::size_t kFeaturesPerTask = 1024;

HaarTerms terms_of(const Geometry& geometry, Size window) {
  HaarTerms terms{.count = std::max(geometry.count, 2)};  // A second rectangle may have no weight.
  std::size_t next = 0;
  for (int i = 0; i < geometry.count; ++i) {
    terms.weights[i] = geometry.rects[i].weight;
    for (const Corner corner : corners_of(geometry.rects[i].rect, geometry.tilted)) {
      terms.corners[next++] = WindowSums::index_of(corner, geometry.tilted, window);
    }
  }
  return terms;
}

void evaluate(const WindowTable& table, const HaarTerms& terms, std::span<float> values,
              std::size_t first = 0) {
  std::array<const std::uint32_t*, 12> rows{};
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = table.row(terms.corners[i]) + first;
  haar_rows(rows, std::span(terms.weights).first(terms.count), table.normalisers() + first, values);
}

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

std::vector<float> project(const WindowTable& table, std::span<const float> factors) {
  std::vector<float> scaled(table.padded_size());
  for (std::size_t i = 0; i < table.size(); ++i) scaled[i] = factors[i] * table.normalisers()[i];
  std::vector<float> sums(table.corner_count());
  parallel_chunks(sums.size(), 32, [&](std::size_t begin, std::size_t end) {
    for (std::size_t corner = begin; corner < end; ++corner)
      sums[corner] = dot_row(table.row(corner), scaled);
  });
  return sums;
}

HaarSource::HaarSource(const FeaturePool& pool, std::span<const GrayView> windows,
                       std::uint64_t seed)
    : WindowSource(pool, windows), seed_(seed), spread_(spread_over(windows), pool.has_tilted()) {}

void read_haar(const WindowTable& table, const Geometry& feature, std::span<float> values,
               std::size_t first) {
  evaluate(table, terms_of(feature, table.window()), values, first);
}

void HaarSource::prepare_screen() const {
  std::vector<FeatureId> features(kMostScreened);
  if (pool().size() <= kMostScreened) {
    features = pool().all();
  } else {
    parallel_chunks(features.size(), kFeaturesPerTask, [&](std::size_t begin, std::size_t end) {
      Random random = Random(seed_).fork(begin);
      for (std::size_t i = begin; i < end; ++i) features[i] = pool().draw(random);
    });
  }
  std::sort(features.begin(), features.end());
  features.erase(std::unique(features.begin(), features.end()), features.end());
  screen_.resize(features.size());
  parallel_chunks(features.size(), kFeaturesPerTask, [&](std::size_t begin, std::size_t end) {
    std::array<float, kSpreadWindows> values{};
    for (std::size_t i = begin; i < end; ++i) {
      HaarTerms terms = terms_of(pool().geometry(features[i]), pool().window());
      evaluate(spread_, terms, std::span(values).first(spread_.size()));
      const float deviation = deviation_of(values);
      for (float& weight : terms.weights) weight = deviation > 0 ? weight / deviation : 0;
      screen_[i] = {features[i], terms};
    }
  });
}

std::vector<FeatureId> HaarSource::most_correlated(const Round& round, std::size_t output,
                                                   std::size_t count) const {
  Sums total;
  for (std::size_t i = 0; i < table().size(); ++i) total += round.moments[i * round.width + output];
  const auto mean = static_cast<float>(total.weight > 0 ? total.weighted_target / total.weight : 0);
  std::vector<float> centred(table().size());
  for (std::size_t i = 0; i < centred.size(); ++i) {
    const Moment& moment = round.moments[i * round.width + output];
    centred[i] = moment.weighted_target - mean * moment.weight;
  }
  const std::vector<float> projection = project(table(), centred);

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

std::vector<FeatureId> HaarSource::candidates(const Round& round) const {
  std::call_once(screen_made_, [&] { prepare_screen(); });
  Random random(round.seed);
  std::vector<std::size_t> outputs = random.permutation(round.width);
  outputs.resize(std::min(outputs.size(), kMostScreenedOutputs));
  std::vector<FeatureId> features;
  for (const std::size_t output : outputs) {
    const auto best = most_correlated(round, output, kCorrelatedCandidates / outputs.size());
    features.insert(features.end(), best.begin(), best.end());
  }
  return with_random(std::move(features), kRandomCandidates, random);
}

}  // namespace haarvest
