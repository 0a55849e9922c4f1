#include "detect/sizes.h"

#include <algorithm>
#include <bit>

#include "base/errors.h"
#include "image/subpixels.h"
#include "propose/integral/pyramid.h"

namespace haarvest {
namespace {

SizeRange sizes_of(const Cascade& model) {
  SizeRange all{HUGE_VAL, 0};
  for (const Branch& branch : model.branches()) {
    const auto [least, greatest] = branch.sizes.value();
    all = {std::min(all.least, least), std::max(all.greatest, greatest)};
  }
  return all;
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
  constexpr double kLeastSize = 4;
  require_option(least.empty() || size_of(least) >= std::min(kLeastSize, sizes_of(model).least),
                 "`min_size` {} is too small; nothing is found under {} pixels", to_text(least),
                 kLeastSize);
}

SizeRange sizes_to_search(const Cascade& model, const Branch& branch,
                          const DetectOptions& options) {
  if (!branch.sizes) return {};
  const auto [smallest, largest] = sizes_of(model);
  const double lower = options.min_size.empty() ? 0 : size_of(options.min_size);
  const double upper = options.max_size.empty() ? HUGE_VAL : size_of(options.max_size);
  auto [least, greatest] = *branch.sizes;
  if (lower > 0 && lower < smallest) least *= lower / smallest;
  if (lower == 0 && upper < smallest) least *= upper / largest;
  if (upper > largest && (std::isfinite(upper) || lower > largest)) greatest *= upper / largest;
  return {std::max(least, lower), std::min(greatest, upper)};
}

bool is_within_limits(const Rect& box, const DetectOptions& options) {
  return within(options.min_size, box.size()) &&
         (options.max_size.empty() || within(box.size(), options.max_size));
}

int harmless_shrink(const Cascade& model, const DetectOptions& options) {
  if (model.integral() == nullptr) return 1;
  const double scale = first_scale(model.integral()->window, options);
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::max(scale / 2, 1.0))));
}

}  // namespace haarvest
