#include <vector>

#include "base/simd.h"
#include "channels/planes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "channels/planes_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace haarvest::channels::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

void compute_channels(const CellPixels& pixels, ChannelPlanes& planes) {
  compute_channels_plainly(pixels, planes);
}

#else

namespace hn = hwy::HWY_NAMESPACE;

using ByteTag = hn::ScalableTag<std::uint8_t>;
using CellTag = hn::Repartition<std::uint16_t, ByteTag>;
using Bytes = hn::Vec<ByteTag>;
using Cells = hn::Vec<CellTag>;
constexpr int kCells = static_cast<int>(hn::MaxLanes(CellTag()));

HWY_INLINE Bytes load(const std::uint8_t* at) { return hn::LoadU(ByteTag(), at); }
HWY_INLINE Cells load(const std::uint16_t* at) { return hn::LoadU(CellTag(), at); }

HWY_INLINE Cells pair_sums(Bytes bytes) {
  const Cells pairs = hn::BitCast(CellTag(), bytes);
  return (pairs & hn::Set(CellTag(), 0xFF)) + hn::ShiftRight<8>(pairs);
}

/// Adds each pixel's gradient to the one of `bins` that has its orientation.
HWY_INLINE void bin_gradients(const std::uint8_t* at, std::ptrdiff_t pitch,
                              Bytes (&bins)[kOrientations]) {
  const Bytes zero = hn::Zero(ByteTag());
  const Bytes rightward = hn::SaturatedSub(load(at + 1), load(at - 1));
  const Bytes downward = hn::SaturatedSub(load(at + pitch), load(at - pitch));
  const Bytes x = rightward | hn::SaturatedSub(load(at - 1), load(at + 1));
  const Bytes y = downward | hn::SaturatedSub(load(at - pitch), load(at + pitch));
  const Bytes longer = hn::Max(x, y);
  const Bytes shorter = hn::Min(x, y);
  const Bytes magnitude = hn::SaturatedAdd(longer, hn::ShiftRight<1>(shorter));

  const auto straight = hn::SaturatedSub(shorter, hn::ShiftRight<2>(longer)) == zero;
  const auto rising = hn::Xor(rightward == zero, downward == zero);
  const Bytes shallow = hn::IfThenElseZero(longer == x, magnitude);
  const auto share = [&](Bytes part, int if_straight, int if_falling, int if_rising) HWY_ATTR {
    const Bytes slanted = hn::IfThenZeroElse(straight, part);
    const Bytes up = hn::IfThenElseZero(rising, slanted);
    bins[if_straight] = hn::SaturatedAdd(bins[if_straight], part ^ slanted);
    bins[if_falling] = hn::SaturatedAdd(bins[if_falling], slanted ^ up);
    bins[if_rising] = hn::SaturatedAdd(bins[if_rising], up);
  };
  share(shallow, 0, 1, 5);
  share(magnitude ^ shallow, 3, 2, 4);
}

/// One row of cells, with the margin's cell at either end. Each orientation has `span` numbers.
void bin_row(const CellPixels& pixels, int row, int span, std::uint16_t* histograms) {
  const std::ptrdiff_t pitch = pixels.size(kLuma).width;
  const std::uint8_t* top = pixels.row(kLuma, 2 * row + CellPixels::kLumaMargin) + 1;
  for (int x = 0; x < pixels.cells().width + 2; x += kCells, top += 2 * std::ptrdiff_t{kCells}) {
    const Bytes zero = hn::Zero(ByteTag());
    Bytes bins[kOrientations] = {zero, zero, zero, zero, zero, zero};
    bin_gradients(top, pitch, bins);
    bin_gradients(top + pitch, pitch, bins);
    HWY_UNROLL(6)
    for (int i = 0; i < kOrientations; ++i) {
      hn::StoreU(pair_sums(bins[i]), CellTag(), histograms + i * span + x);
    }
  }
}

HWY_INLINE void store_centred(Cells values, std::int8_t* out) {
  const hn::RebindToSigned<CellTag> d;
  const hn::Rebind<std::int8_t, CellTag> d8;
  hn::StoreU(hn::DemoteTo(d8, hn::BitCast(d, values) - hn::Set(d, 128)), d8, out);
}

/// kGradientGain / divisors. Under 2^24, a float's quotient truncates to the integers' one.
HWY_INLINE Cells factors_for(Cells divisors) {
  const hn::Repartition<std::int32_t, CellTag> di;
  const hn::Rebind<float, decltype(di)> df;
  const auto divide = [&](hn::Vec<decltype(di)> by) HWY_ATTR {
    return hn::ConvertTo(di, hn::Set(df, kGradientGain) / hn::ConvertTo(df, by));
  };
  const auto pairs = hn::BitCast(di, divisors);
  return hn::BitCast(CellTag(), divide(pairs & hn::Set(di, 0xFFFF)) |
                                    hn::ShiftLeft<16>(divide(hn::ShiftRight<16>(pairs))));
}

/// From histograms that have been smoothed down the columns.
void finish_row(const CellPixels& pixels, int row, int span, const std::uint16_t* histograms,
                ChannelPlanes& planes) {
  const int width = pixels.cells().width;
  const std::ptrdiff_t stride = planes.plane_stride();
  const std::ptrdiff_t pitch = pixels.size(kLuma).width;
  const std::uint8_t* luma =
      pixels.row(kLuma, 2 * row + CellPixels::kLumaMargin) + CellPixels::kLumaMargin;
  std::int8_t* out = planes.plane(0) + row * width;
  const Cells floor = hn::Set(CellTag(), kGradientFloor);
  for (int x = 0; x < width; x += kCells, out += kCells, luma += 2 * std::ptrdiff_t{kCells}) {
    const Cells four = pair_sums(load(luma)) + pair_sums(load(luma + pitch));
    store_centred(hn::ShiftRight<2>(four + hn::Set(CellTag(), 2)), out);
    Cells smoothed[kOrientations];
    Cells magnitude = hn::Zero(CellTag());
    HWY_UNROLL(6)
    for (int i = 0; i < kOrientations; ++i) {
      const std::uint16_t* at = histograms + i * span + x;
      smoothed[i] = load(at) + hn::ShiftLeft<1>(load(at + 1)) + load(at + 2);
      magnitude += smoothed[i];
    }
    const Cells factors = factors_for(magnitude + floor);
    store_centred(hn::MulHigh(magnitude, factors), out + kMagnitude * stride);
    HWY_UNROLL(6)
    for (int i = 0; i < kOrientations; ++i) {
      store_centred(hn::MulHigh(smoothed[i], factors), out + (kFirstOrientation + i) * stride);
    }
  }
}

void compute_channels(const CellPixels& pixels, ChannelPlanes& planes) {
  const Size cells = pixels.cells();
  planes.reset(cells);
  for (const Plane plane : {kBlue, kRed}) {
    const std::uint8_t* in = pixels.row(plane, 0);
    auto* out = reinterpret_cast<std::uint8_t*>(planes.plane(plane));
    for (std::int64_t i = 0; i < cells.area(); i += 2 * std::int64_t{kCells}) {
      hn::StoreU(load(in + i) ^ hn::Set(ByteTag(), 0x80), ByteTag(), out + i);
    }
  }

  const int span = (cells.width + 2 + kCells - 1) / kCells * kCells;
  const int length = kOrientations * span;
  thread_local std::vector<std::uint16_t> buffer;
  buffer.resize(4 * length + kCells);
  const auto row_buffer = [&](int row) { return buffer.data() + (row + 1) % 3 * length; };
  std::uint16_t* smoothed = buffer.data() + 3 * std::ptrdiff_t{length};
  for (int row = -1; row <= cells.height; ++row) {
    bin_row(pixels, row, span, row_buffer(row));
    if (row < 1) continue;
    const std::uint16_t* above = row_buffer(row - 2);
    const std::uint16_t* middle = row_buffer(row - 1);
    const std::uint16_t* below = row_buffer(row);
    for (int i = 0; i < length; i += kCells) {
      hn::StoreU(load(above + i) + hn::ShiftLeft<1>(load(middle + i)) + load(below + i), CellTag(),
                 smoothed + i);
    }
    finish_row(pixels, row - 1, span, smoothed, planes);
  }
}

#endif

}  // namespace
}  // namespace haarvest::channels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haarvest::channels {

HWY_EXPORT(compute_channels);

void compute_channels(const CellPixels& pixels, ChannelPlanes& planes) {
  HWY_DYNAMIC_DISPATCH(compute_channels)(pixels, planes);
}

}  // namespace haarvest::channels
#endif
