#include "image/resize.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "image/pixel.h"
#include "image/resize_kernel.h"

namespace haarvest {
namespace {

struct Tap {
  int first;
  int weight;  ///< Of the pixel after `first`, in 256ths.
};

/// The double reciprocal is OpenCV's, and changes the rounding.
double source_step(int source, int target) { return 1 / (static_cast<double>(target) / source); }

Tap tap_at(int index, double step, int source, int target) {
  const double at = step * (std::clamp(index, 0, target - 1) + 0.5) - 0.5;
  if (at < 0) return {0, 0};
  const int first = static_cast<int>(at);
  if (first >= source - 1) return {source - 1, 0};
  return {first, static_cast<int>(std::rint((at - first) * 256))};
}

Tap tap_at(int index, const StepSampler::Axis& axis, int source) {
  const std::int64_t centre = (axis.first_centre + index * axis.step) >> (8 + axis.halvings);
  const std::int64_t at =
      std::clamp<std::int64_t>(centre - 128, 0, (source - 1) * std::int64_t{256});
  return {static_cast<int>(at / 256), static_cast<int>(at % 256)};
}

/// For each four columns, the bytes that put both their 16-bit source pixels into a 32-bit lane.
void plan_shuffles(Resampler::Columns& columns) {
  columns.shuffle.resize(columns.left.size());
  for (std::size_t i = 0; i < columns.left.size(); ++i) {
    const auto distance = static_cast<std::uint32_t>(columns.left[i] - columns.left[i / 4 * 4]);
    if (distance > 6) {
      columns.shuffle.clear();
      return;
    }
    columns.shuffle[i] = 0x03020100U + 0x02020202U * distance;
  }
}

template <typename TapAt>
void plan_columns(int count, int source_width, const TapAt& tap_of, Resampler::Columns& columns) {
  const int padded = (count + Resampler::kSlack - 1) / Resampler::kSlack * Resampler::kSlack;
  columns.count = count;
  columns.first_source = tap_of(0).first;
  columns.left.resize(padded);
  columns.weights.resize(2 * columns.left.size());
  for (std::size_t i = 0; i < columns.left.size(); ++i) {
    const Tap tap = tap_of(std::min(static_cast<int>(i), count - 1));
    columns.left[i] = tap.first - columns.first_source;
    columns.weights[2 * i] = static_cast<std::int16_t>(256 - tap.weight);
    columns.weights[2 * i + 1] = static_cast<std::int16_t>(tap.weight);
  }
  columns.source_count = std::min(columns.left.back() + 2, source_width - columns.first_source);
  plan_shuffles(columns);
}

template <typename TapAt>
void resample(GrayView source, int count, const TapAt& tap_of, const Resampler::Columns& columns,
              AlignedVector<std::int16_t>& blended, std::uint8_t* out) {
  std::array<RowTap, Resampler::kRowsAtOnce> rows{};
  for (int first = 0; first < count; first += Resampler::kRowsAtOnce) {
    const int some = std::min(count - first, Resampler::kRowsAtOnce);
    for (int i = 0; i < some; ++i) {
      const auto [upper, weight] = tap_of(first + i);
      rows[i] = {source.row(upper), source.row(upper + (weight > 0 ? 1 : 0)), weight};
    }
    resample_rows(std::span(rows).first(some), columns, blended,
                  out + std::ptrdiff_t{first} * columns.count);
  }
}

/// Averages `source` lines of `across` values into `target` lines, and transposes the result.
std::vector<float> average_lines(const std::vector<float>& in, int source, int target, int across) {
  const auto width = static_cast<std::size_t>(across);
  std::vector<float> transposed(static_cast<std::size_t>(target) * width);
  const double step = static_cast<double>(source) / target;
  const double reach = std::max(step, 1.0) / 2;
  for (int line = 0; line < target; ++line) {
    const double low = std::max((line + 0.5) * step - reach, 0.0);
    const double high = std::min<double>((line + 0.5) * step + reach, source);
    for (int from = static_cast<int>(low); from < high; ++from) {
      const auto share = static_cast<float>(
          (std::min<double>(high, from + 1) - std::max<double>(low, from)) / (high - low));
      for (std::size_t i = 0; i < width; ++i) {
        transposed[i * target + line] += share * in[from * width + i];
      }
    }
  }
  return transposed;
}

}  // namespace

void Resampler::reset(GrayView source, Size target, int first, int count) {
  source_ = source;
  target_ = target;
  const double step = source_step(source.width, target.width);
  plan_columns(
      count, source.width,
      [&](int i) { return tap_at(first + i, step, source.width, target.width); }, columns_);
}

void Resampler::rows(int first, int count, std::uint8_t* out) {
  const double step = source_step(source_.height, target_.height);
  resample(
      source_, count,
      [&](int i) { return tap_at(first + i, step, source_.height, target_.height); }, columns_,
      blended_, out);
}

void StepSampler::sample(GrayView source, const Axis& across, const Axis& down, Size size,
                         std::uint8_t* out) {
  plan_columns(
      size.width, source.width, [&](int i) { return tap_at(i, across, source.width); }, columns_);
  resample(
      source, size.height, [&](int i) { return tap_at(i, down, source.height); }, columns_,
      blended_, out);
}

GrayImage resize_part(GrayView source, Size target, const Rect& part) {
  GrayImage result(part.size());
  if (result.empty()) return result;
  Resampler resampler;
  resampler.reset(source, target, part.x, part.width);
  std::vector<std::uint8_t> rows(part.area() + Resampler::kSlack);
  resampler.rows(part.y, part.height, rows.data());
  std::copy_n(rows.data(), part.area(), result.row(0));
  return result;
}

GrayImage halve(GrayView source) {
  GrayImage half;
  halve(source, half);
  return half;
}

void halve(GrayView source, GrayImage& half) {
  half.reset({source.width / 2, source.height / 2});
  halve_into(source, half);
}

GrayImage resize_smooth(GrayView source, Size target) {
  if (source.size() == target) return GrayImage(source);
  if (source.width >= 8 * target.width && source.height >= 8 * target.height) {
    return resize_smooth(halve(source), target);
  }
  std::vector<float> values;
  values.reserve(static_cast<std::size_t>(source.size().area()));
  for (int y = 0; y < source.height; ++y) {
    values.insert(values.end(), source.row(y), source.row(y) + source.width);
  }
  values = average_lines(values, source.height, target.height, source.width);
  values = average_lines(values, source.width, target.width, target.height);
  GrayImage result(target);
  std::transform(values.begin(), values.end(), result.row(0), to_byte);
  return result;
}

}  // namespace haarvest
