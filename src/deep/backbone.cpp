#include "deep/backbone.h"

#include <algorithm>
#include <cstring>

namespace haarvest::deep {
namespace {

/// An inverted residual block.
struct Block {
  int expanded;
  int side;
  int stride;
  int squeezed;  ///< 0 without squeeze and excitation.
  int channels;
  bool ends_level = false;
};

constexpr int kStemChannels = 16;
constexpr int kReluBlocks = 3;
constexpr std::array<Block, 11> kBlocks{{{16, 3, 2, 8, 16},
                                         {72, 3, 2, 0, 24},
                                         {88, 3, 1, 0, 24, true},
                                         {96, 5, 2, 24, 40},
                                         {240, 5, 1, 64, 40},
                                         {240, 5, 1, 64, 40},
                                         {120, 5, 1, 32, 48},
                                         {144, 5, 1, 40, 48, true},
                                         {288, 5, 2, 72, 96},
                                         {576, 5, 1, 144, 96},
                                         {576, 5, 1, 144, 96, true}}};

/// What the first layer reads: each pixel's level, less 128.
void gather_stem_input(const channels::CellPixels& pixels, Map& input) {
  constexpr int kCorner = channels::CellPixels::kLumaMargin - 1;
  const Size cells = pixels.cells();
  const std::ptrdiff_t width = cells.width;
  const std::ptrdiff_t length = 2 * width + 2;
  thread_local std::vector<std::int16_t> buffer;
  buffer.resize(kStemRows * length);
  std::int16_t* rows = buffer.data();
  input.reset(cells, kStemRows * kStemRun);
  std::int16_t* out = input.cell(0);
  for (int y = 0; y < cells.height; ++y) {
    std::int16_t* row = rows;
    for (int part = 0; part < 3; ++part, row += length) {
      const std::uint8_t* luma = pixels.row(kLuma, 2 * y + kCorner + part) + kCorner;
      for (std::ptrdiff_t x = 0; x < length; ++x) row[x] = static_cast<std::int16_t>(luma[x] - 128);
    }
    for (const int source : {std::max(y - 1, 0), y}) {
      const std::uint8_t* blue = pixels.row(kBlue, source);
      const std::uint8_t* red = pixels.row(kRed, source);
      for (std::ptrdiff_t x = 0; x < width; ++x) {
        row[2 * x + 2] = static_cast<std::int16_t>(blue[x] - 128);
        row[2 * x + 3] = static_cast<std::int16_t>(red[x] - 128);
      }
      std::copy_n(row + 2, 2, row);
      row += length;
    }
    for (std::ptrdiff_t x = 0; x < width; ++x) {
      for (int part = 0; part < kStemRows; ++part, out += kStemRun)
        std::memcpy(out, rows + part * length + 2 * x, kStemRun * sizeof *out);
    }
  }
}

}  // namespace

Architecture backbone_architecture(int levels, bool tuned) {
  Architecture net{{kStemRows * kStemRun}};
  int map = net.pointwise(0, kStemChannels, tuned ? Activation::kRelu : Activation::kNone);
  // Most of the stem's channels are faint, and are kept magnified. So its hard swish is a gate,
  // whose filter undoes that.
  if (!tuned) map = net.gate(map);
  for (int i = 0; std::ssize(net.outputs) < levels; ++i) {
    const auto [expanded, side, stride, squeezed, channels, ends_level] = kBlocks.at(i);
    const Activation activation = i < kReluBlocks ? Activation::kRelu : Activation::kHardSwish;
    const int input = map;
    if (i > 0) map = net.pointwise(map, expanded, activation);
    map = net.depthwise(map, side, stride, activation);
    if (squeezed > 0 && !tuned) {
      const int means = net.add({Layer::Kind::kMean, map, map, expanded});
      const int shares = net.pointwise(net.pointwise(means, squeezed, Activation::kRelu), expanded,
                                       Activation::kHardSigmoid);
      map = net.add({Layer::Kind::kProduct, map, shares, expanded});
    }
    map = net.pointwise(map, channels);
    if (stride == 1 && channels == net.channels_of(input)) map = net.sum(map, input);
    if (ends_level) net.outputs.push_back(map);
  }
  return net;
}

void compute_levels(const Network& backbone, const channels::CellPixels& pixels,
                    std::span<Map> levels) {
  thread_local Map input;
  gather_stem_input(pixels, input);
  backbone.run({&input, 1}, levels);
}

}  // namespace haarvest::deep
