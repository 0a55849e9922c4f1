#include "train/deep/float_kernels.h"

#include <algorithm>
#include <array>

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/deep/float_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace haarvest::deep::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using WidestTag = hn::CappedTag<float, 2 * kChannelBlock>;
using BlockTag = hn::CappedTag<float, kChannelBlock>;
template <typename Tag>
constexpr int kLanes = static_cast<int>(hn::MaxLanes(Tag()));

template <typename Tag>
HWY_INLINE void add_to(Tag tag, float* at, hn::Vec<Tag> more) {
  hn::StoreU(hn::LoadU(tag, at) + more, tag, at);
}

/// Calls `step` with a tag and a place, for vectors that cover the channels from `at` on.
template <typename Step>
HWY_INLINE void for_each_vector(std::ptrdiff_t at, std::ptrdiff_t channels, const Step& step) {
  for (; at + kLanes<WidestTag> <= channels; at += kLanes<WidestTag>) step(WidestTag(), at);
  if (at < channels) step(BlockTag(), at);
}

template <int kRows, int kVectors, typename Tag>
HWY_INLINE void multiply_tile(Tag tag, MatrixView left, const float* right, int depth,
                              std::ptrdiff_t columns, float* result) {
  hn::Vec<Tag> sums[kRows][kVectors];
  for (auto& row : sums) {
    for (auto& sum : row) sum = hn::Zero(tag);
  }
  for (int i = 0; i < depth; ++i, left.values += left.column_step, right += columns) {
    hn::Vec<Tag> factors[kVectors];
    for (int v = 0; v < kVectors; ++v) factors[v] = hn::LoadU(tag, right + v * kLanes<Tag>);
    for (int row = 0; row < kRows; ++row) {
      const auto value = hn::Set(tag, left.values[row * left.row_step]);
      for (int v = 0; v < kVectors; ++v) sums[row][v] += value * factors[v];
    }
  }
  for (int row = 0; row < kRows; ++row) {
    for (int v = 0; v < kVectors; ++v)
      add_to(tag, result + row * columns + v * kLanes<Tag>, sums[row][v]);
  }
}

template <int kRows>
HWY_INLINE void multiply_rows(MatrixView left, const float* right, int depth, int columns,
                              float* result) {
  int column = 0;
  const auto take = [&](auto vectors) HWY_ATTR {
    constexpr int kTaken = vectors() * kLanes<WidestTag>;
    // One vector alone is slow, since its sums wait for each other.
    for (; column + kTaken <= columns && columns - column - kTaken != kLanes<WidestTag>;
         column += kTaken)
      multiply_tile<kRows, vectors()>(WidestTag(), left, right + column, depth, columns,
                                      result + column);
  };
  take(std::integral_constant<int, 2>());
  take(std::integral_constant<int, 3>());
  for_each_vector(column, columns, [&](auto tag, std::ptrdiff_t at) HWY_ATTR {
    multiply_tile<kRows, 1>(tag, left, right + at, depth, columns, result + at);
  });
}

void add_product(MatrixView left, const float* right, int rows, int depth, int columns,
                 float* result) {
  constexpr int kTile = 4;
  constexpr int kCachedDepth = 64;
  for (std::ptrdiff_t first = 0; first < depth; first += kCachedDepth) {
    const int part = std::min(kCachedDepth, depth - static_cast<int>(first));
    const auto from = [&](std::ptrdiff_t row) {
      return MatrixView{left.values + row * left.row_step + first * left.column_step, left.row_step,
                        left.column_step};
    };
    std::ptrdiff_t row = 0;
    for (; row + kTile <= rows; row += kTile)
      multiply_rows<kTile>(from(row), right + first * columns, part, columns,
                           result + row * columns);
    for (; row < rows; ++row)
      multiply_rows<1>(from(row), right + first * columns, part, columns, result + row * columns);
  }
}

/// Where the filter of a row's first cell starts.
const float* corner_of(const FloatMaps& padded, int height, std::size_t row, int stride) {
  return padded.cell((row / height * padded.size.height + row % height * stride) *
                     padded.size.width);
}

/// `kCells` of a row, for one vector of channels. Each input is loaded once for all of them.
template <int kSide, int kStride, int kCells, typename Tag>
HWY_INLINE void filter_run(Tag tag, const float* in, std::ptrdiff_t pitch, std::ptrdiff_t channels,
                           const float* weights, float* out) {
  hn::Vec<Tag> sums[kCells];
  for (auto& sum : sums) sum = hn::Zero(tag);
#pragma GCC unroll 1
  for (int y = 0; y < kSide; ++y, in += pitch, weights += kSide * channels) {
    hn::Vec<Tag> taps[kSide];
    for (int x = 0; x < kSide; ++x) taps[x] = hn::LoadU(tag, weights + x * channels);
    const float* at = in;
#pragma GCC unroll 32
    for (int x = 0; x < (kCells - 1) * kStride + kSide; ++x, at += channels) {
      const auto value = hn::LoadU(tag, at);
#pragma GCC unroll 8
      for (int cell = 0; cell < kCells; ++cell) {
        const int tap = x - cell * kStride;
        if (tap >= 0 && tap < kSide) sums[cell] += value * taps[tap];
      }
    }
  }
  for (int cell = 0; cell < kCells; ++cell) add_to(tag, out + cell * channels, sums[cell]);
}

template <int kSide, int kStride>
void filter(const FloatMaps& padded, const float* weights, FloatMaps& result) {
  const std::ptrdiff_t channels = result.channels;
  const std::ptrdiff_t pitch = padded.size.width * channels;
  const int width = result.size.width;
  for (std::size_t row = 0; row < result.cells() / width; ++row) {
    const float* in = corner_of(padded, result.size.height, row, kStride);
    float* out = result.cell(row * width);
    int x = 0;
    const auto take = [&](auto cells) HWY_ATTR {
      for (; x + cells() <= width; x += cells()) {
        for_each_vector(0, channels, [&](auto tag, std::ptrdiff_t c) HWY_ATTR {
          filter_run<kSide, kStride, cells()>(tag, in + x * kStride * channels + c, pitch, channels,
                                              weights + c, out + x * channels + c);
        });
      }
    };
    take(std::integral_constant<int, 8>());
    take(std::integral_constant<int, 6>());
    take(std::integral_constant<int, 4>());
    take(std::integral_constant<int, 1>());
  }
}

/// Two cells at a time share their inputs, and have sums of their own so that none waits.
template <int kSide, int kStride>
void correlate(const FloatMaps& padded, const FloatMaps& gradient, float* weights) {
  constexpr std::size_t kCachedCells = 64;
  const std::ptrdiff_t channels = gradient.channels;
  const int width = gradient.size.width;
  const std::size_t rows = gradient.cells() / width;
  const std::size_t band = std::max<std::size_t>(kCachedCells / width, 1);
  std::array<const float*, kCachedCells> corners{};
  for (std::size_t first = 0; first < rows; first += band) {
    const std::size_t count = std::min(band, rows - first);
    for (std::size_t i = 0; i < count; ++i)
      corners[i] = corner_of(padded, gradient.size.height, first + i, kStride);
    for_each_vector(0, channels, [&](auto tag, std::ptrdiff_t c) HWY_ATTR {
      for (std::ptrdiff_t y = 0; y < kSide; ++y) {
        hn::Vec<decltype(tag)> even[kSide];
        hn::Vec<decltype(tag)> odd[kSide];
        for (int x = 0; x < kSide; ++x) even[x] = odd[x] = hn::Zero(tag);
        const float* out = gradient.cell(first * width) + c;
        for (std::size_t i = 0; i < count; ++i) {
          const float* in = corners[i] + y * padded.size.width * channels + c;
          for (int left = width; left > 1; left -= 2) {
            const auto a = hn::LoadU(tag, out);
            const auto b = hn::LoadU(tag, out + channels);
            for (int x = 0; x < kSide; ++x) {
              even[x] += a * hn::LoadU(tag, in + x * channels);
              odd[x] += b * hn::LoadU(tag, in + (x + kStride) * channels);
            }
            in += 2 * channels * kStride;
            out += 2 * channels;
          }
          if (width % 2 == 0) continue;
          for (int x = 0; x < kSide; ++x)
            even[x] += hn::LoadU(tag, out) * hn::LoadU(tag, in + x * channels);
          out += channels;
        }
        for (int x = 0; x < kSide; ++x)
          add_to(tag, weights + (y * kSide + x) * channels + c, even[x] + odd[x]);
      }
    });
  }
}

void add_filtered(const FloatMaps& padded, const float* weights, int side, int stride,
                  FloatMaps& result) {
  (side == 5 ? filter<5, 1> : stride == 1 ? filter<3, 1> : filter<3, 2>)(padded, weights, result);
}

void add_filter_gradient(const FloatMaps& padded, const FloatMaps& gradient, int side, int stride,
                         float* weights) {
  (side == 5     ? correlate<5, 1>
   : stride == 1 ? correlate<3, 1>
                 : correlate<3, 2>)(padded, gradient, weights);
}

}  // namespace
}  // namespace haarvest::deep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haarvest::deep {

HWY_EXPORT(add_product);
HWY_EXPORT(add_filtered);
HWY_EXPORT(add_filter_gradient);

void add_product(MatrixView left, const float* right, int rows, int depth, int columns,
                 float* result) {
  HWY_DYNAMIC_DISPATCH(add_product)(left, right, rows, depth, columns, result);
}

void add_filtered(const FloatMaps& padded, const float* weights, int side, int stride,
                  FloatMaps& result) {
  HWY_DYNAMIC_DISPATCH(add_filtered)(padded, weights, side, stride, result);
}

void add_filter_gradient(const FloatMaps& padded, const FloatMaps& gradient, int side, int stride,
                         float* weights) {
  HWY_DYNAMIC_DISPATCH(add_filter_gradient)(padded, gradient, side, stride, weights);
}

}  // namespace haarvest::deep
#endif
