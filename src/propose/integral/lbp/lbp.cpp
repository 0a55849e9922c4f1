#include "propose/integral/lbp/lbp.h"

#include <algorithm>
#include <cstring>

namespace haarvest {
namespace {

constexpr int kGrid = 3;
constexpr int kCodes = 256;
/// The first after the Haar shapes.
constexpr int kPatternNumber = 14;

Rect cell_at(const Rect& first, Corner at) {
  return {first.x + at.x * first.width, first.y + at.y * first.height, first.width, first.height};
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
  for (unsigned code = 0; code < kCodes; ++code) {
    const unsigned image = mirrored_code(code);
    subset[image / 32] |= (node.subset[code / 32] >> (code % 32) & 1U) << (image % 32);
  }
  node.subset = subset;
}

class LbpFamily final : public IntegralFamily {
 public:
  LbpFamily()
      : IntegralFamily(
            {.label = "LBP", .opencv_name = "LBP", .grid = kGrid, .categories = kCodes}) {}

  float value(const WindowSums& window, const Feature& feature) const override {
    constexpr std::array<Corner, 8> kClockwise{
        {{0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}}};
    const auto cell_sum = [&](Corner at) {
      return window.sum(cell_at(feature.rects[0].rect, at), false);
    };
    const std::int32_t centre = cell_sum({1, 1});
    unsigned code = 0;
    for (const Corner at : kClockwise) code = 2 * code + (cell_sum(at) >= centre ? 1 : 0);
    return static_cast<float>(code);
  }

  Operation compile(const Feature& feature, const Node& node, const IntegralLayout& layout,
                    Program& program) const override {
    const Rect& cell = feature.rects[0].rect;
    Operation op{.shape = Shape::kLbp, .table = static_cast<int>(program.tables.size())};
    if (255 * cell.area() <= INT16_MAX) {
      for (int i = 0; i <= kGrid; ++i) {
        op.corners[i] = layout.offset(cell.x + i * cell.width, 0);
        op.corners[kGrid + 1 + i] = layout.offset(0, cell.y + i * cell.height);
      }
    } else {
      op.shape = Shape::kWideLbp;
      op.corners = {static_cast<int>(program.rects.size()), kGrid * kGrid};
      for (int i = 0; i < kGrid * kGrid; ++i)
        program.rects.push_back(split_rect(cell_at(cell, {i % kGrid, i / kGrid}), false, layout));
    }
    // The kernel computes the code's complement, so the bytes are stored backwards.
    std::array<std::uint8_t, kCodes / 8> bytes{};
    for (std::size_t i = 0; i < bytes.size(); ++i)
      bytes[bytes.size() - 1 - i] = static_cast<std::uint8_t>(node.subset[i / 4] >> (i % 4 * 8));
    program.tables.resize(op.table + node.subset.size());
    std::memcpy(&program.tables[op.table], bytes.data(), bytes.size());
    return op;
  }

  /// A chequered grid with a white centre.
  FeatureTile draw(const Feature& feature) const override {
    constexpr int kDarkGray = 70;
    FeatureTile tile;
    for (int i = 0; i < kGrid * kGrid; ++i) {
      tile.push_back(gray_shape(cell_at(feature.rects[0].rect, {i % kGrid, i / kGrid}), false,
                                i == kGrid * kGrid / 2 ? 255 : i % 2 * kDarkGray));
    }
    return tile;
  }

  std::vector<Pattern> patterns(const HaarOptions& /*options*/) const override {
    return {{kPatternNumber, "lbp", {kGrid, kGrid}}};
  }

  Geometry geometry(const Placement& p, Size /*whole*/,
                    const HaarOptions& /*options*/) const override {
    return {{{{{p.x, p.y, p.dx, p.dy}, 0}}}, 1};
  }

  IntegralCascade mirrored(const IntegralCascade& model) const override {
    IntegralCascade image = model;
    for (Feature& feature : image.features) {
      Rect& cell = feature.rects[0].rect;
      cell.x = model.window.width - cell.x - kGrid * cell.width;
    }
    for (Stage& stage : image.stages) {
      for (WeakClassifier& weak : stage.weak)
        std::for_each(weak.nodes.begin(), weak.nodes.end(), mirror_subset);
    }
    return image;
  }
};

}  // namespace

const IntegralFamily& lbp_family() {
  static const LbpFamily family;
  return family;
}

}  // namespace haarvest
