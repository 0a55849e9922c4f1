#include "deep/kernels.h"

#include <array>
#include <cstring>
#include <span>

#include "base/simd_narrow.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "deep/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace haarvest::deep::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

void run_layer(const Layer& layer, const Weights& weights, const Map& input, const Map& other,
               Map& result) {
  run_layer_plainly(layer, weights, input, other, result);
}

#else

namespace hn = hwy::HWY_NAMESPACE;

using ValueTag = hn::CappedTag<std::int16_t, 2 * kChannelBlock>;
using BlockTag = hn::FixedTag<std::int16_t, kChannelBlock>;
using SumTag = hn::Repartition<std::int32_t, ValueTag>;
using Values = hn::Vec<ValueTag>;
constexpr int kValues = static_cast<int>(hn::MaxLanes(ValueTag()));
constexpr int kSums = kValues / 2;
/// So many cells share each load of the weights.
constexpr int kTile = 4;

/// Sums of the products of neighbouring lanes.
struct Sums {
  hn::Vec<SumTag> first;
  hn::Vec<SumTag> second;

  HWY_INLINE void clear() { first = second = hn::Zero(SumTag()); }
  HWY_INLINE void add(Values a, Values b) {
    first = hn::ReorderWidenMulAccumulate(SumTag(), a, b, first, second);
  }
  HWY_INLINE hn::Vec<SumTag> finished(const std::int32_t* biases, int shift) const {
    return hn::ShiftRightSame(
        hn::RearrangeToOddPlusEven(first, second) + hn::LoadU(SumTag(), biases), shift);
  }
};

/// Calls `step` with a tag and a place, for vectors that cover `count` values once.
template <typename Step>
HWY_INLINE void for_each_vector(std::size_t count, const Step& step) {
  std::size_t at = 0;
  for (; at + kValues <= count; at += kValues) step(ValueTag(), at);
  if (at < count) step(BlockTag(), at);
}

template <typename Tag>
HWY_INLINE hn::Vec<Tag> hard_sigmoid(Tag tag, hn::Vec<Tag> values) {
  const hn::RebindToUnsigned<Tag> plain;
  const auto edge = hn::Set(tag, 3 * kMapUnit);
  const auto ramp = hn::BitCast(plain, hn::Max(hn::Min(values, edge), hn::Neg(edge)) + edge);
  return hn::BitCast(tag,
                     hn::MulHigh(hn::ShiftLeft<kRampDoublings>(ramp), hn::Set(plain, kRampSlope)));
}

void activate(Activation activation, std::int16_t* values, std::size_t count) {
  const auto apply = [&](const auto& change) HWY_ATTR {
    for_each_vector(count, [&](auto tag, std::size_t at) HWY_ATTR {
      hn::StoreU(change(tag, hn::LoadU(tag, values + at)), tag, values + at);
    });
  };
  if (activation == Activation::kRelu)
    apply([](auto tag, auto x) HWY_ATTR { return hn::Max(x, hn::Zero(tag)); });
  if (activation == Activation::kHardSwish)
    apply([](auto tag, auto x) HWY_ATTR { return hn::MulFixedPoint15(x, hard_sigmoid(tag, x)); });
  if (activation == Activation::kHardSigmoid)
    apply([](auto tag, auto x) HWY_ATTR { return hard_sigmoid(tag, x); });
}

/// `kVectors` of channels from `channel` on, for `kCells` cells.
template <int kCells, int kVectors>
HWY_INLINE void mix_tile(const Layer& layer, const Weights& weights, int channel,
                         const std::int16_t* in, std::int16_t* out) {
  const std::ptrdiff_t fan_in = layer.fan_in;
  std::array<const std::int16_t*, kVectors> columns;  // NOLINT: written next.
  for (int v = 0; v < kVectors; ++v) {
    const int own = channel + v * kSums;
    columns[v] =
        weights.values.data() + (own - own % kChannelBlock) * fan_in + own % kChannelBlock * 2;
  }
  Sums sums[kCells][kVectors];
  for (auto& row : sums) {
    for (Sums& some : row) some.clear();
  }
  for (std::ptrdiff_t i = 0; i < fan_in; i += 2) {
    Values factors[kVectors];
    for (int v = 0; v < kVectors; ++v)
      factors[v] = hn::LoadU(ValueTag(), columns[v] + i * kChannelBlock);
    for (int cell = 0; cell < kCells; ++cell) {
      std::int32_t pair = 0;
      std::memcpy(&pair, in + cell * fan_in + i, sizeof pair);
      const Values pairs = hn::BitCast(ValueTag(), hn::Set(SumTag(), pair));
      for (int v = 0; v < kVectors; ++v) sums[cell][v].add(pairs, factors[v]);
    }
  }
  const hn::Half<ValueTag> half;
  const std::int32_t* biases = weights.biases.data() + channel;
  const std::ptrdiff_t channels = layer.channels;
  const int shift = weights.shift;
  for (int cell = 0; cell < kCells; ++cell) {
    for (int v = 0; v < kVectors; ++v) {
      hn::StoreU(hn::DemoteTo(half, sums[cell][v].finished(biases + v * kSums, shift)), half,
                 out + cell * channels + channel + v * kSums);
    }
  }
}

template <int kVectors>
HWY_INLINE void mix_cells(const Layer& layer, const Weights& weights, int channel,
                          const std::int16_t* in, std::int16_t* out, std::ptrdiff_t cells) {
  std::ptrdiff_t i = 0;
  for (; i + kTile <= cells; i += kTile)
    mix_tile<kTile, kVectors>(layer, weights, channel, in + i * layer.fan_in,
                              out + i * layer.channels);
  for (; i < cells; ++i)
    mix_tile<1, kVectors>(layer, weights, channel, in + i * layer.fan_in, out + i * layer.channels);
}

void mix(const Layer& layer, const Weights& weights, const Map& input, Map& result) {
  constexpr std::size_t kCached = 32;  // Cells.
  for (std::size_t first = 0; first < result.cells(); first += kCached) {
    const auto cells = static_cast<std::ptrdiff_t>(std::min(kCached, result.cells() - first));
    const std::int16_t* in = input.values.data() + first * layer.fan_in;
    int channel = 0;
    for (; channel + 2 * kSums <= layer.channels; channel += 2 * kSums)
      mix_cells<2>(layer, weights, channel, in, result.cell(first), cells);
    if (channel < layer.channels)
      mix_cells<1>(layer, weights, channel, in, result.cell(first), cells);
    activate(layer.activation, result.cell(first), cells * layer.channels);
  }
}

/// One vector of channels, for the cells whose filters start at `corners`.
HWY_INLINE void filter_tile(const Weights& weights, std::span<const std::ptrdiff_t> taps,
                            std::ptrdiff_t channels, std::ptrdiff_t channel,
                            const std::array<const std::int16_t*, kTile>& corners,
                            const std::array<std::int16_t*, kTile>& outs) {
  const ValueTag tag;
  Sums sums[kTile][2];
  for (auto& row : sums) {
    for (Sums& some : row) some.clear();
  }
  const std::int16_t* factors = weights.values.data() + channel;
  for (std::size_t i = 0; i < taps.size(); i += 2, factors += 2 * channels) {
    const Values lower = hn::LoadU(tag, factors);
    const Values upper = hn::LoadU(tag, factors + channels);
    const std::ptrdiff_t first = taps[i] + channel;
    const std::ptrdiff_t second = taps[i + 1] + channel;
    for (int cell = 0; cell < kTile; ++cell) {
      const Values a = hn::LoadU(tag, corners[cell] + first);
      const Values b = hn::LoadU(tag, corners[cell] + second);
      sums[cell][0].add(hn::InterleaveLower(tag, a, b), lower);
      sums[cell][1].add(hn::InterleaveUpper(tag, a, b), upper);
    }
  }
  const std::int32_t* biases = weights.biases.data() + channel / 2;
  const int shift = weights.shift;
  for (int cell = 0; cell < kTile; ++cell) {
    // This works within each block, and so undoes the interleaving.
    hn::StoreU(hn::ReorderDemote2To(tag, sums[cell][0].finished(biases, shift),
                                    sums[cell][1].finished(biases + channels / 2, shift)),
               tag, outs[cell] + channel);
  }
}

/// It needs two blocks of channels or more.
void filter(const Layer& layer, const Weights& weights, const Map& input, Map& result) {
  thread_local Map padded;
  thread_local std::vector<std::ptrdiff_t> taps;
  pad(input, input.size, layer.side / 2, 1, padded);
  const std::ptrdiff_t pitch = padded.size.width;
  taps.assign((layer.fan_in + 1) / 2 * 2, 0);
  for (int i = 0; i < layer.fan_in; ++i)
    taps[i] = (i / layer.side * pitch + i % layer.side) * layer.channels;
  const std::span<const std::ptrdiff_t> offsets = taps;
  const std::size_t width = result.size.width;
  for (std::size_t first = 0, x = 0, y = 0; first < result.cells(); first += kTile) {
    std::array<const std::int16_t*, kTile> corners{};
    std::array<std::int16_t*, kTile> outs{};
    for (std::size_t i = 0; i < kTile; ++i) {
      corners[i] = padded.cell((y * pitch + x) * layer.stride);
      outs[i] = result.cell(y * width + x);
      // The last tile repeats the last cell.
      if (first + i + 1 < result.cells() && ++x == width) x = 0, ++y;
    }
    for (int channel = 0; channel < layer.channels; channel += kValues)
      filter_tile(weights, offsets, layer.channels, std::min(channel, layer.channels - kValues),
                  corners, outs);
    activate(layer.activation, outs[0], outs.back() - outs[0] + layer.channels);
  }
}

void average(const Map& input, Map& result) {
  constexpr std::size_t kSafe = 1 << 15;  // So many values cannot overflow a lane.
  const hn::Half<ValueTag> half;
  for (int channel = 0; channel < input.channels; channel += kSums) {
    std::array<std::int64_t, kSums> totals{};
    for (std::size_t first = 0; first < input.cells(); first += kSafe) {
      auto sums = hn::Zero(SumTag());
      for (std::size_t i = first, end = std::min(first + kSafe, input.cells()); i < end; ++i)
        sums += hn::PromoteTo(SumTag(), hn::LoadU(half, input.cell(i) + channel));
      std::array<std::int32_t, kSums> lanes{};
      hn::StoreU(sums, SumTag(), lanes.data());
      for (int i = 0; i < kSums; ++i) totals[i] += lanes[i];
    }
    for (int i = 0; i < kSums; ++i)
      result.values[channel + i] = static_cast<std::int16_t>(totals[i] / input.size.area());
  }
}

/// `shift` turns a cell's place into that of its partner in `other`.
template <typename Combine>
void combine(const Map& input, const Map& other, int shift, Map& result, const Combine& combined) {
  const std::size_t channels = input.channels;
  const std::int16_t* own = input.cell(0);
  std::int16_t* out = result.cell(0);
  for (int y = 0; y < input.size.height; ++y) {
    const std::int16_t* row = other.cell(std::size_t{1} * (y >> shift) * other.size.width);
    for (int x = 0; x < input.size.width; ++x, own += channels, out += channels) {
      const std::int16_t* partner = row + (x >> shift) * channels;
      for_each_vector(channels, [&](auto tag, std::size_t at) HWY_ATTR {
        hn::StoreU(combined(hn::LoadU(tag, own + at), hn::LoadU(tag, partner + at)), tag, out + at);
      });
    }
  }
}

void run_layer(const Layer& layer, const Weights& weights, const Map& input, const Map& other,
               Map& result) {
  switch (layer.kind) {
    case Layer::Kind::kPointwise: return mix(layer, weights, input, result);
    case Layer::Kind::kDepthwise: return filter(layer, weights, input, result);
    case Layer::Kind::kMean: return average(input, result);
    case Layer::Kind::kSum:
      return combine(input, other, other.size == input.size ? 0 : 1, result,
                     [](auto a, auto b) HWY_ATTR { return hn::SaturatedAdd(a, b); });
    case Layer::Kind::kProduct:
      return combine(input, other, other.size == input.size ? 0 : 31, result,
                     [](auto a, auto b) HWY_ATTR { return hn::MulFixedPoint15(a, b); });
  }
}

#endif

}  // namespace
}  // namespace haarvest::deep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haarvest::deep {

HWY_EXPORT(run_layer);

void run_layer(const Layer& layer, const Weights& weights, const Map& input, const Map& other,
               Map& result) {
  HWY_DYNAMIC_DISPATCH(run_layer)(layer, weights, input, other, result);
}

}  // namespace haarvest::deep
#endif
