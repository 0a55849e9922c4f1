#include "detect/sizes.h"

#include <algorithm>
#include <bit>

#include "base/errors.h"
#include "channels/cut.h"
#include "detect/calibration.h"
#include "image/subpixels.h"
#include "propose/integral/pyramid.h"

namespace haarvest {
namespace {

/// Nothing is found under so many pixels.
constexpr double kLeastSize = 4;
/// A fitted box may be so many times the size of its window, or as much smaller.
constexpr double kFitting = 1.25;

SizeRange sizes_of(const ModelSizes& model) {
  SizeRange all{HUGE_VAL, 0};
  for (const Branch& branch : model.branches) {
    const auto [least, greatest] = branch.sizes.value();
    all = {std::min(all.least, least), std::max(all.greatest, greatest)};
  }
  return all;
}

/// The pixels on a side of a cell, where the proposer looks for objects of this size.
double cell_size(const Branch& branch, double size) {
  return size / size_of(branch.channel_cascade().object);
}

/// Whether the limits say that objects are smaller than in training.
bool reaches_under(double least, const DetectOptions& options) {
  const Size limit = options.min_size.empty() ? options.max_size : options.min_size;
  return !limit.empty() && size_of(limit) < least;
}

/// Before the limits narrow it.
double least_size(const ModelSizes& model, const Branch& branch, Size frame,
                  const DetectOptions& options) {
  // Where the training pictures' size is not known, the greatest size is a clue. It is usually near
  // the first share of theirs, and never over the second.
  constexpr double kUsualShare = 0.7;
  constexpr double kGreatestShare = 3.5;
  const auto [smallest, largest] = sizes_of(model);
  const double guessed = largest > kGreatestShare * size_of(frame) ? largest / kUsualShare : 0;
  double share = size_of(frame) /
                 std::max(model.picture_size > 0 ? model.picture_size : guessed, size_of(frame));
  if (reaches_under(share * smallest, options))
    share = options.min_size.empty() ? size_of(options.max_size) / largest
                                     : size_of(options.min_size) / smallest;
  const double least = branch.sizes.value().least;
  return std::max(share * least, std::min(least, kLeastSize));
}

}  // namespace

void validate_sizes(const DetectOptions& options, const Cascade& model) {
  if (model.integral() != nullptr) {
    first_scale(model.integral()->window, options);
    return;
  }
  const Size least = options.min_size;
  const Size most = options.max_size;
  require_option(most.empty() || within(least, most), "`max_size` {} is under `min_size` {}",
                 to_text(most), to_text(least));
  const double known = pyramid_of(model) != nullptr ? kLeastSize : sizes_of(model).least;
  require_option(least.empty() || size_of(least) >= std::min(kLeastSize, known),
                 "`min_size` {} is too small; nothing is found under {} pixels", to_text(least),
                 kLeastSize);
}

SizeRange sizes_to_search(const ModelSizes& model, const Branch& branch, Size frame,
                          const DetectOptions& options) {
  if (!branch.calibration) return {0, HUGE_VAL};
  const double greatest =
      options.max_size.empty() ? HUGE_VAL : size_of(options.max_size) * kFitting;
  if (!branch.sizes) return {size_of(options.min_size), greatest};
  return {std::max(least_size(model, branch, frame, options), size_of(options.min_size) / kFitting),
          greatest};
}

int most_descents(const ModelSizes& model, Size frame, const DetectOptions& options) {
  // With fewer cells at its finest level, another octave takes a few milliseconds at most.
  constexpr double kFewCells = 25'000;
  if (!model.branches.front().sizes || model.picture_size > 0) return 0;
  double finest = HUGE_VAL;
  for (const Branch& branch : model.branches)
    finest =
        std::min(finest, cell_size(branch, sizes_to_search(model, branch, frame, options).least));
  int descents = 0;
  while (finest > 1 && static_cast<double>(frame.area()) < kFewCells * finest * finest) {
    finest /= 2;
    ++descents;
  }
  return descents;
}

bool calls_for_descent(const Cascade& model, std::span<const std::vector<Proposal>> found,
                       const ScanRequest& request, int descents) {
  constexpr double kNearLeast = 1.4;
  constexpr double kFaintShare = 0.1;  // Of the threshold.
  if (descents >= most_descents(model, request.frame, request.options)) return false;
  bool sees_nothing = true;
  int small_over_others = 0;
  bool is_sure = false;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Branch& branch = model.branches()[i];
    const double least =
        std::ldexp(sizes_to_search(model, branch, request.frame, request.options).least, -descents);
    for (const Proposal& proposal : found[i]) {
      const double confidence = confidence_of(branch.calibration.value(), proposal.score);
      sees_nothing &= confidence < kFaintShare * model->min_score;
      if (confidence < model->min_score) continue;
      is_sure = true;
      small_over_others += size_of(proposal.box.size()) < kNearLeast * least * kSubpixels ? 1 : -1;
    }
  }
  return is_sure ? small_over_others > 0 : sees_nothing && descents == 0;
}

double least_searched(const Cascade& model, std::optional<int> class_index, Size frame,
                      const DetectOptions& options) {
  if (const IntegralCascade* cascade = model.integral())
    return size_of(cascade->window) * first_scale(cascade->window, options);
  if (pyramid_of(model) != nullptr)
    return deep::kPyramidLeastSize / deep::finest_scale(size_of(options.min_size));
  double least = HUGE_VAL;
  for (const Branch& branch : model.branches()) {
    if (!class_index || std::count(branch.classes.begin(), branch.classes.end(), *class_index) > 0)
      least = std::min(least, sizes_to_search(model, branch, frame, options).least);
  }
  return least;
}

bool is_within_limits(const Rect& box, const DetectOptions& options) {
  return within(options.min_size, box.size()) &&
         (options.max_size.empty() || within(box.size(), options.max_size));
}

int harmless_shrink(const ModelSizes& model, Size frame, const DetectOptions& options) {
  // Smaller pictures are quickly read, and are left as they are.
  constexpr double kLeastLeft = 550;
  double most = HUGE_VAL;
  for (const Branch& branch : model.branches) {
    if (const auto* cascade = std::get_if<IntegralCascade>(&branch.proposer)) {
      most = std::min(most, first_scale(cascade->window, options) / 2);
      continue;
    }
    if (!branch.sizes) {
      most = std::min(most, 0.5 / deep::finest_scale(size_of(options.min_size)));
      continue;
    }
    const double least = std::ldexp(sizes_to_search(model, branch, frame, options).least,
                                    -most_descents(model, frame, options));
    const double middling =
        least * std::sqrt(branch.sizes.value().greatest / branch.sizes.value().least);
    // A cell, of the proposer or of a cut, is made from 2x2 pixels.
    most = std::min({most, size_of(frame) / kLeastLeft, cell_size(branch, least) / 2,
                     middling / (2 * channels::kBoxCells)});
  }
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp(most, 1.0, 1024.0))));
}

}  // namespace haarvest
