#include "detect/size_prior.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "detect/calibration.h"
#include "image/subpixels.h"

namespace haarvest {
namespace {

using channels::kLogOddsUnit;

constexpr int kPerStep = kLogOddsPerOctave / kLogSizeOctave;

/// How much nearer the scene is than in training, as a logarithm.
int zoom_of(const Cascade& model, Size frame, std::span<const std::vector<Proposal>> found) {
  const int enlargement = std::max(log_size(frame.area()) - log_picture_size(model), 0);
  const int most_bonus = std::max(kPerStep * enlargement, kMostNearnessBonus);
  int largest = 0;
  for (const Branch& branch : model.branches())
    largest = std::max(largest, log_sizes(branch).second);
  // Unless a proposal tells otherwise, a larger picture shows the usual scene.
  std::pair surest{kLeastTelling + kPerStep * enlargement, enlargement};
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Branch& branch = model.branches()[i];
    const auto [least, greatest] = log_sizes(branch);
    for (const Proposal& proposal : found[i]) {
      const auto log_odds =
          static_cast<int>(std::floor(branch.calibration.value().log_odds(proposal.score)));
      const int size = log_size(proposal.box.area());
      // The deep refiner passes over what cannot reach the threshold.
      if (log_odds < kLeastTelling ||
          (branch.deep && confidence_of(*branch.calibration, proposal.score) < model->min_score))
        continue;
      surest = std::max(surest, {log_odds + std::clamp(kPerStep * (size - largest), 0, most_bonus),
                                 size > greatest ? size - (least + greatest) / 2 : 0});
    }
  }
  return surest.second;
}

}  // namespace

int log_size(std::int64_t area) {
  // Straight between the powers of two.
  constexpr int kSteps = kLogSizeOctave / 2;
  const auto power = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(area))) - 1;
  return kSteps * (power - 1) + static_cast<int>(area * kSteps >> power);
}

std::pair<int, int> log_sizes(const Branch& branch) {
  const auto of = [](double size) {
    return log_size(std::llround(size * size) * kSubpixels * kSubpixels);
  };
  return {of(branch.sizes.value().least), of(branch.sizes.value().greatest)};
}

int log_picture_size(const Cascade& model) {
  constexpr std::int64_t kLongestSide = 1 << 24;
  const std::int64_t side = model->picture_size > 0
                                ? std::min<std::int64_t>(model->picture_size, kLongestSide)
                                : kLongestSide;
  return log_size(side * side);
}

void weigh_sizes(const Cascade& model, Size frame, std::span<std::vector<Proposal>> found) {
  if (!model.branches().front().sizes) return;
  const int zoom = zoom_of(model, frame, found);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto [least, greatest] = log_sizes(model.branches()[i]);
    for (Proposal& proposal : found[i]) {
      const int size = log_size(proposal.box.area()) - zoom;
      const int misfit = std::max(size - greatest, zoom > 0 ? least - size : 0);
      const int doubt = std::clamp(kPerStep * misfit, 0, kMostSizeDoubt) * kLogOddsUnit /
                        model.branches()[i].calibration.value().slope;
      proposal.score -= doubt;
    }
  }
}

}  // namespace haarvest
