#include "propose/integral/haar/haar.h"

#include <algorithm>

#include "options/words.h"
#include "propose/integral/haar/operation.h"

namespace haarvest {
namespace {

/// A shape in cells: the whole, of weight -1, and the part that is weighed against it.
struct Layout {
  Size whole;
  Rect part;
  bool tilted = false;
};

/// In HaarShape's order.
constexpr std::array<Layout, kShapeNames.size()> kLayouts{{
    {{2, 1}, {1, 0, 1, 1}},
    {{1, 2}, {0, 1, 1, 1}},
    {{3, 1}, {1, 0, 1, 1}},
    {{1, 3}, {0, 1, 1, 1}},
    {{4, 1}, {1, 0, 2, 1}},
    {{1, 4}, {0, 1, 1, 2}},
    {{2, 2}, {0, 0, 1, 1}},
    {{3, 3}, {1, 1, 1, 1}},
    {{2, 1}, {0, 0, 1, 1}, true},
    {{1, 2}, {0, 0, 1, 1}, true},
    {{3, 1}, {1, 0, 1, 1}, true},
    {{1, 3}, {0, 1, 1, 1}, true},
    {{4, 1}, {1, 0, 2, 1}, true},
    {{1, 4}, {0, 1, 1, 2}, true},
}};

const Layout& layout_of(HaarShape shape) { return kLayouts[static_cast<std::size_t>(shape)]; }

bool has_three_bars(HaarShape shape) {
  return shape == HaarShape::kThreeAcross || shape == HaarShape::kThreeDown;
}

void mirror(Feature& feature, int window_width) {
  if (!feature.tilted) {
    for (auto& [rect, weight] : feature.rects) rect.x = window_width - rect.right();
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

class HaarFamily final : public IntegralFamily {
 public:
  HaarFamily()
      : IntegralFamily({.label = "Haar",
                        .opencv_name = "HAAR",
                        .most_rects = 3,
                        .weighted = true,
                        .normalised = true}) {}

  float value(const WindowSums& window, const Feature& feature) const override {
    float sum = 0;
    for (const auto& [rect, weight] : feature.rects)
      sum += weight * static_cast<float>(window.sum(rect, feature.tilted));
    return sum * window.normaliser();
  }

  Operation compile(const Feature& feature, const Node& node, const IntegralLayout& layout,
                    Program& program) const override {
    Operation op = haar_operation(feature, layout, program.rects);
    op.threshold = node.threshold;
    return op;
  }

  /// Rectangles are black where they are taken away and white where they are added.
  FeatureTile draw(const Feature& feature) const override {
    FeatureTile tile;
    for (const auto& [rect, weight] : feature.rects)
      tile.push_back(gray_shape(rect, feature.tilted, weight < 0 ? 0 : 255));
    return tile;
  }

  std::vector<Pattern> patterns(const HaarOptions& options) const override {
    std::vector<Pattern> chosen;
    for (const auto& [word, shape] : kShapeNames) {
      if (std::count(options.shapes.begin(), options.shapes.end(), shape) == 0) continue;
      chosen.push_back({static_cast<int>(shape), std::string(word), layout_of(shape).whole,
                        layout_of(shape).tilted});
      if (!options.free_middle || !has_three_bars(shape)) continue;
      chosen.back().free_middle = shape == HaarShape::kThreeAcross ? Pattern::FreeMiddle::kAcross
                                                                   : Pattern::FreeMiddle::kDown;
    }
    return chosen;
  }

  Geometry geometry(const Placement& p, Size size, const HaarOptions& options) const override {
    const auto shape = static_cast<HaarShape>(p.shape);
    const Layout& layout = layout_of(shape);
    const Rect whole{p.x, p.y, size.width, size.height};
    const int along = layout.part.x * p.dx;
    const int down = layout.part.y * p.dy;
    Rect part{p.x + along, p.y + down, layout.part.width * p.dx, layout.part.height * p.dy};
    if (layout.tilted) part = {p.x + along - down, p.y + along + down, part.width, part.height};
    if (p.middle > 0) (shape == HaarShape::kThreeAcross ? part.width : part.height) = p.middle;
    if (shape == HaarShape::kChecker) {
      return {{{{whole, -1}, {part, 2}, {{p.x + p.dx, p.y + p.dy, p.dx, p.dy}, 2}}}, 3};
    }
    const bool lopsided = options.opencv_weights && has_three_bars(shape);
    const float weight =
        lopsided ? 2 : static_cast<float>(whole.area()) / static_cast<float>(part.area());
    return {{{{whole, -1}, {part, weight}}}, 2, layout.tilted};
  }

  IntegralCascade mirrored(const IntegralCascade& model) const override {
    IntegralCascade image = model;
    for (Feature& feature : image.features) mirror(feature, model.window.width);
    return image;
  }
};

}  // namespace

std::vector<HaarShape> shapes_of(HaarSet set) {
  std::vector<HaarShape> shapes;
  for (const auto& [word, shape] : kShapeNames) {
    const bool basic = shape <= HaarShape::kThreeDown || shape == HaarShape::kChecker;
    const bool core = !layout_of(shape).tilted;
    if (basic || (core && set == HaarSet::kCore) || set == HaarSet::kAll) shapes.push_back(shape);
  }
  return shapes;
}

const IntegralFamily& haar_family() {
  static const HaarFamily family;
  return family;
}

}  // namespace haarvest
