#include "propose/integral/table_kernel.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "propose/integral/table_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/lanes-inl.h"
#include "image/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace haarvest::HWY_NAMESPACE {
namespace {

/// Pair p of window i's pixels, in reading order, goes to pairs[p * kTableBatch + i].
void transpose_pixels(std::span<const GrayView> windows, std::vector<std::uint16_t>& pairs) {
  thread_local std::vector<std::uint16_t> copies;
  const Size size = windows.front().size();
  const std::size_t count = (size.area() / (2 * kTransposed) + 1) * kTransposed;
  copies.resize(count * kTableBatch);
  pairs.resize(copies.size());
  const std::uint16_t* rows[kTableBatch];
  for (std::size_t i = 0; i < kTableBatch; ++i) {
    rows[i] = &copies[std::min(i, windows.size() - 1) * count];
    if (i >= windows.size()) continue;
    auto* to = reinterpret_cast<std::uint8_t*>(&copies[i * count]);
    if (windows[i].stride == size.width) {
      std::memcpy(to, windows[i].pixels, size.area());
      continue;
    }
    for (int y = 0; y < size.height; ++y)
      std::memcpy(to + y * size.width, windows[i].row(y), size.width);
  }
  for (std::size_t lane = 0; lane < kTableBatch;
       lane += hn::MaxLanes(hn::ScalableTag<std::uint16_t>())) {
    for (std::size_t pair = 0; pair < count; pair += kTransposed)
      transpose_shorts(rows + lane, pair, kTableBatch, &pairs[pair * kTableBatch + lane]);
  }
}

void sum_windows(std::span<const GrayView> windows, std::uint32_t* entries, std::size_t pitch,
                 std::uint32_t* squares) {
  constexpr std::size_t kVectors = kTableBatch / kLanes;
  thread_local std::vector<std::uint16_t> transposed;
  transpose_pixels(windows, transposed);
  const std::uint16_t* pairs = transposed.data();
  const auto [width, height] = windows.front().size();
  const WordTag d;
  const hn::Rebind<std::uint16_t, WordTag> narrow;
  const std::size_t down = (width + 1) * pitch;
  for (int x = 0; x <= width; ++x) std::fill_n(entries + x * pitch, kTableBatch, 0);
  Words square_sums[kVectors];
  for (Words& sum : square_sums) sum = hn::Zero(d);
  std::size_t pixel = 0;
  for (int y = 0; y < height; ++y) {
    std::uint32_t* out = entries + (y + 1) * down;
    std::fill_n(out, kTableBatch, 0);
    Words running[kVectors];
    for (Words& sum : running) sum = hn::Zero(d);
    for (int x = 0; x < width; ++x, ++pixel) {
      out += pitch;
      const bool inner = y > 0 && y < height - 1 && x > 0 && x < width - 1;
      const int shift = pixel % 2 == 0 ? 0 : 8;
      HWY_UNROLL(4)
      for (std::size_t i = 0; i < kVectors; ++i) {
        const Words pair =
            hn::PromoteTo(d, hn::LoadU(narrow, pairs + pixel / 2 * kTableBatch + i * kLanes));
        const Words value = hn::ShiftRightSame(pair, shift) & hn::Set(d, 0xFFU);
        running[i] += value;
        hn::StoreU(load(out - down + i * kLanes) + running[i], d, out + i * kLanes);
        if (inner) square_sums[i] += value * value;
      }
    }
  }
  for (std::size_t i = 0; i < kVectors; ++i) hn::StoreU(square_sums[i], d, squares + i * kLanes);
}

void look_up_bins(std::span<const float> values, float start, float per_unit,
                  std::span<const float> choices, float* outputs) {
  const Floats last = splat(static_cast<float>(choices.size() - 1));
  const auto bins_of = [&](const float* some) HWY_ATTR {
    return truncate_within((load(some) - splat(start)) * splat(per_unit), last);
  };
  std::int32_t bins[kLanes];
  std::size_t i = 0;
  for (; i + kLanes <= values.size(); i += kLanes) {
    hn::StoreU(bins_of(&values[i]), IntTag(), bins);
    for (int lane = 0; lane < kLanes; ++lane) outputs[i + lane] = choices[bins[lane]];
  }
  if (i == values.size()) return;
  float tail[kLanes] = {};
  std::copy(&values[i], values.data() + values.size(), tail);
  hn::StoreU(bins_of(tail), IntTag(), bins);
  for (std::size_t lane = 0; i + lane < values.size(); ++lane)
    outputs[i + lane] = choices[bins[lane]];
}

}  // namespace
}  // namespace haarvest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haarvest {

HWY_EXPORT(sum_windows);
HWY_EXPORT(look_up_bins);

void sum_windows(std::span<const GrayView> windows, std::uint32_t* entries, std::size_t pitch,
                 std::uint32_t* squares) {
  HWY_DYNAMIC_DISPATCH(sum_windows)(windows, entries, pitch, squares);
}

void look_up_bins(std::span<const float> values, float start, float per_unit,
                  std::span<const float> choices, float* outputs) {
  HWY_DYNAMIC_DISPATCH(look_up_bins)(values, start, per_unit, choices, outputs);
}

}  // namespace haarvest
#endif
