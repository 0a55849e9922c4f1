#include "image/warp_kernel.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/warp_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/byte_table-inl.h"

HWY_BEFORE_NAMESPACE();
namespace haarvest::HWY_NAMESPACE {
namespace {

void warp_plainly(GrayView source, int x, int y, const WarpOffsets& offsets, std::uint8_t* out) {
  for (int i = 0; i < offsets.count; ++i) {
    const int across = std::clamp(x + offsets.across[i], 0, 256 * (source.width - 1));
    const int down = std::clamp(y + offsets.down[i], 0, 256 * (source.height - 1));
    const auto along = [&](const std::uint8_t* row) {
      return row[across / 256] * (256 - across % 256) + row[(across + 255) / 256] * (across % 256);
    };
    out[i] =
        static_cast<std::uint8_t>((along(source.row(down / 256)) * (256 - down % 256) +
                                   along(source.row((down + 255) / 256)) * (down % 256) + 32768) >>
                                  16);
  }
}

#if HWY_TARGET == HWY_SCALAR

void warp_row(GrayView source, int x, int y, const WarpOffsets& offsets, std::uint8_t* out) {
  warp_plainly(source, x, y, offsets, out);
}

#else

namespace hn = hwy::HWY_NAMESPACE;

using WideTag = hn::CappedTag<std::int32_t, 16>;
using NarrowTag = hn::CappedTag<std::int32_t, 8>;
template <typename Tag>
constexpr int kPixels = static_cast<int>(hn::MaxLanes(Tag()));

/// Where a line is nearly level, each four of its pixels come from a patch of this size.
constexpr Size kPatch{16, 3};

/// Each lane has a pixel and its right neighbour, in 16 bits each.
template <typename Places>
struct Pairs {
  Places upper;
  Places lower;
};

template <typename Tag, typename Places>
HWY_INLINE Pairs<Places> shuffled(Tag d, GrayView source, Places left, Places top) {
  const auto corner = [&](Places at, int most) HWY_ATTR {
    return hn::Min(hn::Min(hn::Broadcast<0>(at), hn::Broadcast<3>(at)), hn::Set(d, most));
  };
  const Places patch_left = corner(left, source.width - kPatch.width);
  const Places patch_top = corner(top, source.height - kPatch.height);
  std::array<std::int32_t, kPixels<Tag> > starts;  // NOLINT: written next.
  hn::StoreU(patch_top * hn::Set(d, static_cast<int>(source.stride)) + patch_left, d,
             starts.data());
  const Places column = left - patch_left;
  const Places bytes = column + hn::ShiftLeft<16>(column + hn::Set(d, 1));
  const auto row = [&](int y) HWY_ATTR {
    const hn::Repartition<std::uint8_t, Tag> d8;
    return hn::BitCast(d, look_up_bytes(load_tables(d8, source.row(y), starts.data()),
                                        hn::BitCast(d8, bytes))) &
           hn::Set(d, 0x00FF00FF);
  };
  const Places middle = row(1);
  const auto is_high = top == patch_top;
  return {hn::IfThenElse(is_high, row(0), middle), hn::IfThenElse(is_high, middle, row(2))};
}

template <typename Tag, typename Places>
HWY_INLINE Pairs<Places> gathered(Tag d, GrayView source, Places left, Places top) {
  const Places starts = top * hn::Set(d, static_cast<int>(source.stride)) + left;
  const auto words_from = [&](const std::uint8_t* first) HWY_ATTR {
    return hn::GatherOffset(d, reinterpret_cast<const std::int32_t*>(first), starts);
  };
  const auto spread = [&](Places words) HWY_ATTR {
    return (words & hn::Set(d, 0xFF)) | hn::ShiftLeft<8>(words & hn::Set(d, 0xFF00));
  };
  // The lower word ends with its pair, so that nothing beyond the picture is read.
  return {spread(words_from(source.row(0))),
          spread(hn::ShiftRight<16>(words_from(source.row(1) - 2)))};
}

template <typename Tag, typename PairsAt>
HWY_INLINE void blend_pairs(Tag d, GrayView source, int x, int y, WarpOffsets offsets,
                            const PairsAt& pairs_at, std::uint8_t* out) {
  using Places = hn::Vec<Tag>;
  using WeightTag = hn::Repartition<std::int16_t, Tag>;
  // The pixel before each place, and the weight of the one after.
  const auto split = [&](int start, const std::int32_t* further, int side) HWY_ATTR {
    const Places at = hn::Clamp(hn::Set(d, start) + hn::LoadU(d, further), hn::Zero(d),
                                hn::Set(d, 256 * (side - 1)));
    const Places before = hn::Min(hn::ShiftRight<8>(at), hn::Set(d, side - 2));
    return std::pair{before, at - hn::ShiftLeft<8>(before)};
  };
  const auto blend = [&](int i) HWY_ATTR {
    const auto [left, across] = split(x, offsets.across + i, source.width);
    const auto [top, down] = split(y, offsets.down + i, source.height);
    const Pairs<Places> pairs = pairs_at(d, source, left, top);
    const auto weights =
        hn::BitCast(WeightTag(), hn::Set(d, 256) - across + hn::ShiftLeft<16>(across));
    const auto along = [&](Places pair) HWY_ATTR {
      Places second = hn::Zero(d);
      const Places first = hn::ReorderWidenMulAccumulate(d, hn::BitCast(WeightTag(), pair), weights,
                                                         hn::Zero(d), second);
      return hn::RearrangeToOddPlusEven(first, second);
    };
    const Places upper = along(pairs.upper);
    const Places sum = hn::ShiftLeft<8>(upper) + (along(pairs.lower) - upper) * down;
    const hn::Rebind<std::uint8_t, Tag> d8;
    hn::StoreU(hn::DemoteTo(d8, hn::ShiftRight<16>(sum + hn::Set(d, 32768))), d8, out + i);
  };
  // The last vector overlaps instead of overrunning.
  for (int i = 0; i < offsets.count; i += kPixels<Tag>)
    blend(std::min(i, offsets.count - kPixels<Tag>));
}

template <typename Tag>
void warp_in_vectors(Tag d, GrayView source, int x, int y, const WarpOffsets& offsets,
                     std::uint8_t* out) {
  if (source.width >= kPatch.width && source.height >= kPatch.height &&
      std::abs(offsets.across[3]) < 256 * (kPatch.width - 2) &&
      std::abs(offsets.down[3]) < 256 * (kPatch.height - 2)) {
    blend_pairs(d, source, x, y, offsets, [](auto... at) HWY_ATTR { return shuffled(at...); }, out);
  } else {
    blend_pairs(d, source, x, y, offsets, [](auto... at) HWY_ATTR { return gathered(at...); }, out);
  }
}

void warp_row(GrayView source, int x, int y, const WarpOffsets& offsets, std::uint8_t* out) {
  if (offsets.count < kPixels<NarrowTag> || source.width < 2 || source.height < 2 ||
      source.stride < source.width || source.stride * source.height > INT32_MAX) {
    return warp_plainly(source, x, y, offsets, out);
  }
  if (offsets.count < kPixels<WideTag>)
    return warp_in_vectors(NarrowTag(), source, x, y, offsets, out);
  warp_in_vectors(WideTag(), source, x, y, offsets, out);
}

#endif

}  // namespace
}  // namespace haarvest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haarvest {

HWY_EXPORT(warp_row);

void warp_row(GrayView source, int x, int y, const WarpOffsets& offsets, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(warp_row)(source, x, y, offsets, out);
}

}  // namespace haarvest
#endif
