#include <algorithm>

#include "haarvest/cascade.h"

namespace haarvest {
namespace {

void mirror(Feature& feature, FeatureType type, int window_width) {
  if (!feature.tilted) {
    const int cells = type == FeatureType::kLbp ? 3 : 1;
    for (auto& [rect, weight] : feature.rects) rect.x = window_width - rect.x - cells * rect.width;
    return;
  }
  // A tilted rectangle's top pixel is the one before its x. It can cover the window's first column
  // but not its last, so one that does cover the first has to give way.
  const bool touches_edge =
      std::any_of(feature.rects.begin(), feature.rects.end(),
                  [](const WeightedRect& part) { return part.rect.x == part.rect.height; });
  for (auto& [rect, weight] : feature.rects) {
    rect = {window_width - rect.x + (touches_edge ? 0 : 1), rect.y, rect.height, rect.width};
  }
}

/// Bits run clockwise from the top left cell's, which is the highest.
unsigned mirrored_code(unsigned code) {
  constexpr std::array<unsigned, 8> kOpposite{4, 3, 2, 1, 0, 7, 6, 5};
  unsigned result = 0;
  for (unsigned bit = 0; bit < 8; ++bit) result |= (code >> bit & 1U) << kOpposite[bit];
  return result;
}

void mirror_subset(Node& node) {
  std::array<std::uint32_t, 8> subset{};
  for (unsigned code = 0; code < 256; ++code) {
    const unsigned image = mirrored_code(code);
    subset[image / 32] |= (node.subset[code / 32] >> (code % 32) & 1U) << (image % 32);
  }
  node.subset = subset;
}

}  // namespace

Cascade mirrored(const Cascade& cascade) {
  CascadeData data = *cascade;
  for (Feature& feature : data.features) mirror(feature, data.feature_type, data.window.width);
  if (data.feature_type == FeatureType::kLbp) {
    for (Stage& stage : data.stages) {
      for (WeakClassifier& weak : stage.weak) {
        std::for_each(weak.nodes.begin(), weak.nodes.end(), mirror_subset);
      }
    }
  }
  return Cascade(std::move(data));
}

}  // namespace haarvest
