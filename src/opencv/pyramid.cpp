#include "opencv/pyramid.h"

#include <algorithm>
#include <array>

#include "propose/integral/kernels.h"

namespace haarvest {
namespace {

/// In single precision, as OpenCV does it.
int times(int value, float scale) { return rounded(static_cast<float>(value) * scale); }
int over(int value, float scale) { return rounded(static_cast<float>(value) / scale); }

Size opencv_box(Size window, float scale) {
  return {times(window.width, scale), times(window.height, scale)};
}

std::vector<float> opencv_scales(Size picture, Size window, const OpenCvOptions& options) {
  std::vector<float> all;
  double factor = 1;
  while (within({rounded(window.width * factor), rounded(window.height * factor)}, picture)) {
    all.push_back(static_cast<float>(factor));
    factor *= options.scale_factor;
  }
  const Size largest = options.max_size.empty() ? picture : options.max_size;
  std::vector<float> kept = all;
  std::erase_if(kept, [&](float scale) {
    const Size box = opencv_box(window, scale);
    return !within(options.min_size, box) || !within(box, largest);
  });
  if (!kept.empty() || all.empty()) return kept;
  const auto distance = [&](float scale) {
    const Size box = opencv_box(window, scale);
    const double x = static_cast<double>(box.width) - options.min_size.width;
    const double y = static_cast<double>(box.height) - options.min_size.height;
    return x * x + y * y;
  };
  return {*std::min_element(all.begin(), all.end(),
                            [&](float a, float b) { return distance(a) < distance(b); })};
}

std::vector<PyramidLevel> opencv_levels(GrayView picture, Size window,
                                        const OpenCvOptions& options) {
  std::vector<PyramidLevel> levels;
  int stripes = 0;
  for (const float scale : opencv_scales(picture.size(), window, options)) {
    const Size size{over(picture.width, scale), over(picture.height, scale)};
    const int step = scale < 2 ? 2 : 1;
    const int columns = std::max(size.width - window.width + 1, 0);
    const int rows = std::max(size.height - window.height + 1, 0);
    // OpenCV shares rows among stripes with a rounding that can leave the last row out.
    if (stripes == 0) stripes = std::max((columns + 31) / 32, 1);
    const int stripe_rows = std::max((rows / step + stripes - 1) / stripes, 1) * step;
    levels.push_back({picture, size, Rect{0, 0, columns, std::min(rows, stripes * stripe_rows)},
                      step, scale, scale, opencv_box(window, scale)});
  }
  return levels;
}

/// The lanes that OpenCV jumps over, given whether it jumps over the first and those that the first
/// stage rejects. The bit after the last lane is the next block's first.
std::uint64_t skipped_after(std::uint64_t rejected, std::uint64_t first) {
  // A skipped window cannot cause a skip, so every second window after the start of a run of
  // rejections is skipped. Adding 1 at a run's start clears the run, and so tells its lanes.
  constexpr std::uint64_t kEven = 0x5555555555555555U;
  rejected &= ~first;
  const std::uint64_t starts = rejected & ~(rejected << 1U);
  const std::uint64_t runs_from_even = rejected & ~(rejected + (starts & kEven));
  return first | ((runs_from_even & kEven) | (rejected & ~runs_from_even & ~kEven)) << 1U;
}

class SkipAfterRejection final : public WindowFilter {
 public:
  void after_first_stage(const FirstStage& outcome) override {
    const auto [strip, row_pitch, lanes, before, after] = outcome;
    std::size_t i = 0;
    for (int row = 0; row < strip.rows; ++row) {
      int next = row * row_pitch;
      const int end = next + strip.columns;
      std::uint64_t skip = skips_first_[strip.first_row + row];
      for (; i < after.size() && after[i].position < end; ++i) {
        Block& block = after[i];
        const std::uint32_t rejected = before[i].alive & ~block.alive;
        const std::uint64_t skipped = skipped_after(rejected, block.position == next ? skip : 0);
        block.alive &= ~static_cast<std::uint32_t>(skipped);
        skip = skipped >> lanes;
        next = block.position + lanes;
      }
      skips_first_[strip.first_row + row] = static_cast<std::uint8_t>(next == end ? skip : 0);
    }
  }

 private:
  /// For each row, whether the next tile's first window is skipped.
  std::array<std::uint8_t, kTileRows> skips_first_{};
};

}  // namespace

OpenCvPyramid::OpenCvPyramid(GrayView picture, Size window, const OpenCvOptions& options)
    : Pyramid(opencv_levels(picture, window, options)) {}

Rect OpenCvPyramid::box_of(int level, int x, int y) const {
  const PyramidLevel& at = levels()[level];
  const auto scale = static_cast<float>(at.scale_x);
  return {times(x, scale), times(y, scale), at.box.width, at.box.height};
}

std::unique_ptr<WindowFilter> OpenCvPyramid::window_filter() const {
  return std::make_unique<SkipAfterRejection>();
}

}  // namespace haarvest
