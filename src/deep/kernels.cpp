#include "deep/kernels.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/parallel.h"
#include "base/simd_vnni.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "deep/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace haarvest::deep::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

void run_chain(Chain chain, const Map& input, const Map& other, Map& result) {
  run_chain_plainly(chain, input, other, result);
}

#else

namespace hn = hwy::HWY_NAMESPACE;

using WidestTag = hn::CappedTag<std::int16_t, 2 * kPanel>;
using PanelTag = hn::CappedTag<std::int16_t, kPanel>;
using BlockTag = hn::FixedTag<std::int16_t, kChannelBlock>;
template <typename Tag>
using SumTag = hn::Repartition<std::int32_t, Tag>;
template <typename Tag>
constexpr int kLanes = static_cast<int>(hn::MaxLanes(Tag()));
/// So many cells share each load of the weights.
template <typename Tag>
constexpr int kTile = kLanes<Tag> > kPanel ? 6 : 4;
/// The weights of a panel for one pair of inputs.
constexpr std::ptrdiff_t kPairWeights = 2 * std::ptrdiff_t{kPanel};

/// Keeps a vector in one register. GCC would otherwise copy or load it again for each type of lane
/// that it is read as, which halves the speed.
template <typename Vector>
HWY_INLINE Vector pinned(Vector vector) {
#if HWY_COMPILER_GCC_ACTUAL && HWY_ARCH_X86
  asm("" : "+v"(vector.raw));
#endif
  return vector;
}

/// Sums of the products of neighbouring lanes.
template <typename Tag>
struct Sums {
  using Totals = hn::Vec<SumTag<Tag> >;

  HWY_INLINE Sums() : first(hn::Zero(SumTag<Tag>())), second(first) {}

  HWY_INLINE void add(hn::Vec<Tag> a, hn::Vec<Tag> b) {
#if HWY_TARGET == HWY_AVX3_DL
    // Highway 1.0 lacks this, and its intrinsic may get an encoding that Ice Lake and Zen 4 lack.
    auto sums = first.raw;
    asm inline("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(a.raw), "v"(b.raw));
    first = Totals{sums};
#else
    first = pinned(hn::ReorderWidenMulAccumulate(SumTag<Tag>(), a, b, first, second));
#endif
  }
  HWY_INLINE Totals finished(Totals biases, int shift) const {
    return hn::ShiftRightSame(hn::RearrangeToOddPlusEven(first, second) + biases, shift);
  }

  Totals first;
  Totals second;
};

/// Calls `step` with a tag and a first channel, for vectors that cover the channels. The last may
/// have a block to spare.
template <typename Step>
HWY_INLINE void for_each_column(int channels, const Step& step) {
  int at = 0;
  if constexpr (kLanes<WidestTag> > kPanel) {
    for (; at + kPanel < channels; at += 2 * kPanel) step(WidestTag(), at);
  }
  for (; at < channels; at += kLanes<PanelTag>) step(PanelTag(), at);
}

/// A whole vector, or all but its last block if fewer channels are `left`.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> load_some(Tag tag, const std::int16_t* at, int left) {
  if constexpr (kLanes<Tag> > kPanel) {
    return hn::MaskedLoad(hn::FirstN(tag, std::min(left, kLanes<Tag>)), tag, at);
  } else {
    return left >= kLanes<Tag> ? hn::LoadU(tag, at)
                               : hn::ZeroExtendVector(tag, hn::LoadU(hn::Half<Tag>(), at));
  }
}

template <typename Tag>
HWY_INLINE void store_some(Tag tag, hn::Vec<Tag> values, std::int16_t* at, int left) {
  if (left >= kLanes<Tag>) {
    hn::StoreU(values, tag, at);
  } else if constexpr (kLanes<Tag> > kPanel) {
    hn::BlendedStore(values, hn::FirstN(tag, kPanel + kChannelBlock), tag, at);
  } else {
    hn::StoreU(hn::LowerHalf(hn::Half<Tag>(), values), hn::Half<Tag>(), at);
  }
}

/// A vector that may span two panels, whose numbers lie `gap` apart.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> load_panels(Tag tag, const hn::TFromD<Tag>* at, std::ptrdiff_t gap) {
  if constexpr (kLanes<Tag> * sizeof *at > kPanel * sizeof(std::int16_t)) {
    return hn::Combine(tag, hn::LoadU(hn::Half<Tag>(), at + gap), hn::LoadU(hn::Half<Tag>(), at));
  } else {
    return hn::LoadU(tag, at);
  }
}

template <typename Tag>
HWY_INLINE hn::Vec<Tag> hard_sigmoid(Tag tag, hn::Vec<Tag> values) {
  const hn::RebindToUnsigned<Tag> plain;
  const auto edge = hn::Set(tag, 3 * kMapUnit);
  const auto ramp = hn::BitCast(plain, hn::Max(hn::Min(values, edge), hn::Neg(edge)) + edge);
  return hn::BitCast(tag,
                     hn::MulHigh(hn::ShiftLeft<kRampDoublings>(ramp), hn::Set(plain, kRampSlope)));
}

template <typename Tag, int kCount>
HWY_INLINE void activate(Tag tag, Activation activation, hn::Vec<Tag> (&values)[kCount]) {
  if (activation == Activation::kRelu) {
    for (auto& x : values) x = hn::Max(x, hn::Zero(tag));
  } else if (activation == Activation::kHardSwish) {
    for (auto& x : values) x = hn::MulFixedPoint15(x, hard_sigmoid(tag, x));
  } else if (activation == Activation::kHardSigmoid) {
    for (auto& x : values) x = hard_sigmoid(tag, x);
  }
}

/// A layer's weights for one vector of its channels. The lower half of each block has its own sums,
/// and so has the upper.
struct Column {
  Column(const IntegerLayer& layer, int channel)
      : weights(&layer.weights[layer.weight_place(0, channel)]),
        biases(&layer.biases[IntegerLayer::bias_place(channel)]),
        pairs(static_cast<std::ptrdiff_t>(layer.pairs())),
        shift(layer.shift),
        activation(layer.activation) {}

  /// `pairs_of(pair, cell)` gives the inputs that the lower weights multiply, and the upper's.
  template <typename Tag, int kCells, typename PairsOf>
  HWY_INLINE void convolve(Tag tag, const PairsOf& pairs_of, hn::Vec<Tag> (&values)[kCells]) const {
    Sums<Tag> lower[kCells];
    Sums<Tag> upper[kCells];
    std::ptrdiff_t pair = 0;
    do {
      const std::int16_t* at = weights + pair * kPairWeights;
      const auto lower_weights = pinned(load_panels(tag, at, pairs * kPairWeights));
      const auto upper_weights = pinned(load_panels(tag, at + kPanel, pairs * kPairWeights));
      HWY_UNROLL(8)
      for (int cell = 0; cell < kCells; ++cell) {
        const auto [for_lower, for_upper] = pairs_of(pair, cell);
        lower[cell].add(for_lower, lower_weights);
        upper[cell].add(for_upper, upper_weights);
      }
    } while (++pair < pairs);
    const auto lower_biases = load_panels(SumTag<Tag>(), biases, kPanel);
    const auto upper_biases = load_panels(SumTag<Tag>(), biases + kChannelBlock, kPanel);
    // This works within each block, and so puts the channels in order.
    for (int cell = 0; cell < kCells; ++cell)
      values[cell] = hn::ReorderDemote2To(tag, lower[cell].finished(lower_biases, shift),
                                          upper[cell].finished(upper_biases, shift));
    activate(tag, activation, values);
  }

  const std::int16_t* weights;
  const std::int32_t* biases;
  std::ptrdiff_t pairs;
  int shift;
  Activation activation;
};

template <typename Tag>
struct Pairs {
  hn::Vec<Tag> for_lower;
  hn::Vec<Tag> for_upper;
};

template <typename Tag>
HWY_INLINE hn::Vec<Tag> repeated_pair(Tag tag, const std::int16_t* at) {
  std::int32_t pair = 0;
  std::memcpy(&pair, at, sizeof pair);
  return hn::BitCast(tag, hn::Set(SumTag<Tag>(), pair));
}

template <typename Tag>
HWY_INLINE Pairs<Tag> interleaved(Tag tag, hn::Vec<Tag> a, hn::Vec<Tag> b) {
  return {hn::InterleaveLower(tag, a, b), hn::InterleaveUpper(tag, a, b)};
}

/// Calls `take` with the first cell of each tile, and with its count as a type.
template <int kCells, typename Take>
HWY_INLINE void for_each_tile(std::ptrdiff_t cells, const Take& take) {
  if (cells < kCells) {
    for (std::ptrdiff_t i = 0; i < cells; ++i) take(i, std::integral_constant<int, 1>());
    return;
  }
  // The last one overlaps instead of overrunning.
  for (std::ptrdiff_t i = 0; i < cells; i += kCells)
    take(std::min(i, cells - kCells), std::integral_constant<int, kCells>());
}

/// Mixes one vector of channels for each cell of `in`, and calls `take` with the cell and that.
template <typename Tag, typename Take>
HWY_INLINE void mix_column(Tag tag, const Column column, const std::int16_t* in,
                           std::ptrdiff_t cells, const Take& take) {
  const std::ptrdiff_t fan_in = 2 * column.pairs;
  for_each_tile<kTile<Tag> >(cells, [&](std::ptrdiff_t first, auto count) HWY_ATTR {
    const std::int16_t* own = in + first * fan_in;
    hn::Vec<Tag> values[count()];
    column.convolve(
        tag,
        [&](std::ptrdiff_t pair, int cell) HWY_ATTR {
          const auto pairs = repeated_pair(tag, own + cell * fan_in + 2 * pair);
          return Pairs<Tag>{pairs, pairs};
        },
        values);
    for (int i = 0; i < count(); ++i) take(first + i, values[i]);
  });
}

/// The same for a last block, where a vector holds two.
template <typename Tag>
void mix_block(Tag tag, const Column column, const std::int16_t* in, std::ptrdiff_t cells,
               std::int16_t* out, std::ptrdiff_t channels) {
  const std::ptrdiff_t fan_in = 2 * column.pairs;
  const SumTag<Tag> sum_tag;
  const auto biases =
      hn::ConcatLowerLower(sum_tag, hn::LoadU(sum_tag, column.biases + kChannelBlock),
                           hn::LoadU(sum_tag, column.biases));
  for_each_tile<2 * kTile<Tag> >(cells, [&](std::ptrdiff_t first, auto count) HWY_ATTR {
    Sums<Tag> sums[count()];
    for (std::ptrdiff_t pair = 0; pair < column.pairs; ++pair) {
      const std::int16_t* at = column.weights + pair * kPairWeights;
      const auto weights =
          hn::ConcatLowerLower(tag, hn::LoadU(tag, at + kPanel), hn::LoadU(tag, at));
      for (int i = 0; i < count(); ++i)
        sums[i].add(repeated_pair(tag, in + (first + i) * fan_in + 2 * pair), weights);
    }
    hn::Vec<BlockTag> values[count()];
    for (int i = 0; i < count(); ++i)
      values[i] = hn::DemoteTo(BlockTag(), sums[i].finished(biases, column.shift));
    activate(BlockTag(), column.activation, values);
    for (int i = 0; i < count(); ++i)
      hn::StoreU(values[i], BlockTag(), out + (first + i) * channels);
  });
}

void mix(const IntegerLayer& layer, const Map& input, std::size_t begin, std::size_t end,
         Map& result) {
  constexpr std::size_t kCachedValues = 6000;
  constexpr std::size_t kWholeTiles = 24;
  const std::ptrdiff_t channels = layer.channels;
  const std::size_t run =
      (kCachedValues / (layer.fan_in + channels) / kWholeTiles + 1) * kWholeTiles;
  for (std::size_t first = begin; first < end; first += run) {
    const auto cells = static_cast<std::ptrdiff_t>(std::min(run, end - first));
    const std::int16_t* in = input.values.data() + first * layer.fan_in;
    for_each_column(layer.channels, [&](auto tag, int channel) HWY_ATTR {
      std::int16_t* out = result.cell(first) + channel;
      const int left = layer.channels - channel;
      if constexpr (kLanes<decltype(tag)> == kPanel) {
        if (left < kPanel) return mix_block(tag, {layer, channel}, in, cells, out, channels);
      }
      mix_column(tag, {layer, channel}, in, cells, [=](std::ptrdiff_t i, auto values) HWY_ATTR {
        store_some(tag, values, out + i * channels, left);
      });
    });
  }
}

/// One vector of channels for the rows of a map that a filter needs, with zeros round the map.
class Band {
 public:
  static int lanes_for(const Layer& filter) {
    return filter.channels > kPanel ? kLanes<WidestTag> : kLanes<PanelTag>;
  }

  /// For the rows `begin` .. `end - 1` of the filter's result, which is `width` cells wide.
  void reset(const Layer& filter, Size input, int width, int begin, int end) {
    const int margin = filter.side / 2;
    const int pitch = input.width + 2 * margin;
    const int top = begin * filter.stride - margin;
    const int bottom = (end - 1) * filter.stride + margin + 1;
    const int first_row = std::max(top, 0);
    const int end_row = std::min(bottom, input.height);
    lanes_ = lanes_for(filter);
    const auto place = [&](int x, int y) { return ((y - top) * pitch + x + margin) * lanes_; };
    first_input_ = std::size_t{1} * first_row * input.width;
    length_ = place(-margin, bottom);
    if (std::ssize(values_) < length_) values_.resize(length_);
    places_.resize(std::size_t{1} * (end_row - first_row) * input.width);
    std::int16_t* cleared = values_.data();
    for (int y = first_row, i = 0; y < end_row; ++y) {
      std::fill(cleared, &values_[place(0, y)], 0);
      cleared = values_.data() + place(input.width, y);
      for (int x = 0; x < input.width; ++x) places_[i++] = place(x, y);
    }
    std::fill(cleared, values_.data() + length_, 0);
    corners_.resize(std::size_t{1} * (end - begin) * width);
    for (int y = begin, i = 0; y < end; ++y) {
      for (int x = 0; x < width; ++x)
        corners_[i++] = place(x * filter.stride - margin, y * filter.stride - margin);
    }
    taps_.assign(filter.fan_in + 1, 0);
    for (int y = 0, i = 0; y < filter.side; ++y) {
      for (int x = 0; x < filter.side; ++x) taps_[i++] = place(x - margin, y + top);
    }
  }

  /// With what the layers before the filter make of the input.
  template <typename Tag>
  void fill(Tag tag, Chain before, const Map& input, int channel) {
    const std::int16_t* in = input.cell(first_input_);
    const auto put =
        [tag, values = values_.data(), places = places_.data()](std::ptrdiff_t i, hn::Vec<Tag> own)
            HWY_ATTR { hn::StoreU(own, tag, values + places[i]); };
    const std::ptrdiff_t cells = std::ssize(places_);
    const int channels = input.channels;
    if (!before.empty() && before.front().kind == Layer::Kind::kPointwise) {
      mix_column(tag, {before.front(), channel}, in, cells, put);
    } else {
      for (std::ptrdiff_t i = 0; i < cells; ++i)
        put(i, load_some(tag, in + i * channels + channel, channels - channel));
    }
    if (!before.empty() && before.back().kind == Layer::Kind::kGate)
      gate(tag, {before.back(), channel});
  }

  /// It writes `left` channels of each cell, or a vector of them.
  template <typename Tag>
  void filter(Tag tag, const Column column, std::int16_t* out, std::ptrdiff_t channels,
              int left) const {
    const std::int16_t* values = values_.data();
    const std::int32_t* corners = corners_.data();
    const std::ptrdiff_t* taps = taps_.data();
    for_each_tile<kTile<Tag> >(
        std::ssize(corners_), [&](std::ptrdiff_t first, auto count) HWY_ATTR {
          const std::int16_t* in[count()];
          for (int i = 0; i < count(); ++i) in[i] = values + corners[first + i];
          hn::Vec<Tag> results[count()];
          column.convolve(
              tag,
              [&](std::ptrdiff_t pair, int cell) HWY_ATTR {
                return interleaved(tag, pinned(hn::LoadU(tag, in[cell] + taps[2 * pair])),
                                   pinned(hn::LoadU(tag, in[cell] + taps[2 * pair + 1])));
              },
              results);
          for (int i = 0; i < count(); ++i)
            store_some(tag, results[i], out + (first + i) * channels, left);
        });
  }

 private:
  template <typename Tag>
  void gate(Tag tag, const Column column) {
    const std::ptrdiff_t step = lanes_;
    for (std::int16_t *at = values_.data(), *end = at + length_; at < end; at += step) {
      const auto own = hn::LoadU(tag, at);
      hn::Vec<Tag> shares[1];
      column.convolve(
          tag, [&](std::ptrdiff_t, int) HWY_ATTR { return interleaved(tag, own, own); }, shares);
      hn::StoreU(hn::MulFixedPoint15(own, shares[0]), tag, at);
    }
  }

  AlignedVector<std::int16_t> values_;
  int lanes_ = 0;
  std::ptrdiff_t length_ = 0;
  std::size_t first_input_ = 0;
  std::vector<std::int32_t> places_;   ///< Of each cell of the input.
  std::vector<std::int32_t> corners_;  ///< Where the filter starts, for each cell of the result.
  std::vector<std::ptrdiff_t> taps_;   ///< From a corner. The last has no weight.
};

/// The rows `begin` .. `end - 1`, in bands that fit the second-level cache.
void filter(Chain chain, const Map& input, int begin, int end, Map& result) {
  constexpr int kCachedValues = 120'000;
  constexpr int kLeastRows = 8;  // Since neighbouring bands make some rows twice.
  thread_local Band band;
  const IntegerLayer& layer = chain.back();
  const int row_values =
      layer.stride * input.size.width * (input.channels + Band::lanes_for(layer)) +
      result.size.width * result.channels;
  const int bands = (end - begin - 1) / std::max(kCachedValues / row_values, kLeastRows) + 1;
  for (int i = 0; i < bands; ++i) {
    const int top = begin + (end - begin) * i / bands;
    band.reset(layer, input.size, result.size.width, top, begin + (end - begin) * (i + 1) / bands);
    std::int16_t* out = result.cell(std::size_t{1} * top * result.size.width);
    for_each_column(layer.channels, [&](auto tag, int channel) HWY_ATTR {
      band.fill(tag, chain.first(chain.size() - 1), input, channel);
      band.filter(tag, {layer, channel}, out + channel, layer.channels, layer.channels - channel);
    });
  }
}

void average(const Map& input, Map& result) {
  constexpr std::size_t kSafe = 1 << 15;  // So many values cannot overflow a lane.
  const SumTag<PanelTag> tag;
  constexpr int kSums = kLanes<PanelTag> / 2;
  for (int channel = 0; channel < input.channels; channel += kSums) {
    std::array<std::int64_t, kSums> totals{};
    for (std::size_t first = 0; first < input.cells(); first += kSafe) {
      auto sums = hn::Zero(tag);
      for (std::size_t i = first, end = std::min(first + kSafe, input.cells()); i < end; ++i)
        sums += hn::PromoteTo(tag, hn::LoadU(hn::Half<PanelTag>(), input.cell(i) + channel));
      std::array<std::int32_t, kSums> lanes{};
      hn::StoreU(sums, tag, lanes.data());
      for (int i = 0; i < kSums; ++i) totals[i] += lanes[i];
    }
    for (int i = 0; i < kSums; ++i)
      result.values[channel + i] = static_cast<std::int16_t>(totals[i] / input.size.area());
  }
}

/// `shift` turns a cell's place into that of its partner in `other`.
template <typename Combine>
void combine(const Map& input, const Map& other, int shift, int begin, int end, Map& result,
             const Combine& combined) {
  const int channels = input.channels;
  const std::int16_t* own = input.cell(std::size_t{1} * begin * input.size.width);
  std::int16_t* out = result.cell(std::size_t{1} * begin * input.size.width);
  for (int y = begin; y < end; ++y) {
    const std::int16_t* row = other.cell(std::size_t{1} * (y >> shift) * other.size.width);
    for (int x = 0; x < input.size.width; ++x, own += channels, out += channels) {
      const std::int16_t* partner = row + std::ptrdiff_t{x >> shift} * channels;
      for_each_column(channels, [&](auto tag, int at) HWY_ATTR {
        const int left = channels - at;
        store_some(tag,
                   combined(load_some(tag, own + at, left), load_some(tag, partner + at, left)),
                   out + at, left);
      });
    }
  }
}

void run_rows(Chain chain, const Map& input, const Map& other, int begin, int end, Map& result) {
  const std::size_t width = result.size.width;
  switch (chain.back().kind) {
    case Layer::Kind::kPointwise: return mix(chain[0], input, begin * width, end * width, result);
    case Layer::Kind::kDepthwise: return filter(chain, input, begin, end, result);
    case Layer::Kind::kMean: return average(input, result);
    case Layer::Kind::kSum:
      return combine(input, other, other.size == input.size ? 0 : 1, begin, end, result,
                     [](auto a, auto b) HWY_ATTR { return hn::SaturatedAdd(a, b); });
    case Layer::Kind::kProduct:
      return combine(input, other, 31, begin, end, result,
                     [](auto a, auto b) HWY_ATTR { return hn::MulFixedPoint15(a, b); });
    case Layer::Kind::kGate: return run_chain_plainly(chain, input, other, result);
  }
}

void run_chain(Chain chain, const Map& input, const Map& other, Map& result) {
  constexpr std::size_t kLeastProducts = 400'000;  // For a thread: about ten microseconds.
  constexpr int kLeastRows = 4;
  const int rows = result.size.height;
  const std::size_t products = result.length() * (chain.front().fan_in + chain.back().fan_in + 8);
  int parts = static_cast<int>(std::min<std::size_t>(products / kLeastProducts, rows / kLeastRows));
  if (parts < 2 || chain.back().kind == Layer::Kind::kGate)
    return run_rows(chain, input, other, 0, rows, result);
  parts = std::min(parts, thread_count());
  parallel_for(parts, [&](std::size_t part) {
    const auto i = static_cast<int>(part);
    run_rows(chain, input, other, rows * i / parts, rows * (i + 1) / parts, result);
  });
}

#endif

}  // namespace
}  // namespace haarvest::deep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haarvest::deep {

HWY_EXPORT(run_chain);

void run_chain(Chain chain, const Map& input, const Map& other, Map& result) {
  HWY_DYNAMIC_DISPATCH(run_chain)(chain, input, other, result);
}

}  // namespace haarvest::deep
#endif
