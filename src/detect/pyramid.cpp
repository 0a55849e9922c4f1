#include "detect/pyramid.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "image/resize.h"

namespace haarvest {
namespace {

/// To nearest, ties to even.
int rounded(double value) { return static_cast<int>(std::lrint(std::min(value, 1e9))); }

/// In single precision, as OpenCV does it.
int times(int value, float scale) { return rounded(static_cast<float>(value) * scale); }
int over(int value, float scale) { return rounded(static_cast<float>(value) / scale); }

Size opencv_box(Size window, float scale) {
  return {times(window.width, scale), times(window.height, scale)};
}

bool within(Size size, Size limit) {
  return size.width <= limit.width && size.height <= limit.height;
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

}  // namespace

double first_scale(Size window, const DetectOptions& options) {
  const auto scales_to = [&](Size size) {
    return std::minmax({static_cast<double>(size.width) / window.width,
                        static_cast<double>(size.height) / window.height});
  };
  const double least = options.min_size.empty() ? 1 : scales_to(options.min_size).second;
  require_option(least >= 0.25, "the least size {} is under a quarter of the model's {} window",
                 to_text(options.min_size), to_text(window));
  const Size box{rounded(window.width * least), rounded(window.height * least)};
  if (options.max_size.empty() || within(box, options.max_size)) return least;
  // One size was asked for, and the window's shape is not quite that.
  const double fitting = scales_to(options.max_size).first;
  require_option(
      options.min_size == options.max_size && fitting >= 0.9 * least,
      "the greatest size {} is under the smallest box, {}; raise it or lower the least size",
      to_text(options.max_size), to_text(box));
  return fitting;
}

GrayImage Level::cut(int x, int y, Size window) const {
  return resize_part(source, size, {x, y, window.width, window.height});
}

void Octaves::reset(GrayView picture) {
  picture_ = picture;
  made_ = 0;
}

GrayView Octaves::halved(std::size_t times) {
  if (halvings_.size() < times) halvings_.resize(times);
  for (; made_ < times; ++made_) halve(halved(made_), halvings_[made_]);
  return times == 0 ? picture_ : halvings_[times - 1].view();
}

Pyramid::Pyramid(GrayView picture, Size window, const DetectOptions& options)
    : own_octaves_(std::make_unique<Octaves>()) {
  own_octaves_->reset(picture);
  plan(*own_octaves_, window, options);
}

Pyramid::Pyramid(Octaves& octaves, Size window, const DetectOptions& options) {
  plan(octaves, window, options);
}

void Pyramid::plan(Octaves& octaves, Size window, const DetectOptions& options) {
  const int margin_x = static_cast<int>(options.overhang * window.width);
  const int margin_y = static_cast<int>(options.overhang * window.height);
  double scale = first_scale(window, options);
  std::size_t halvings = 0;
  GrayView source = octaves.halved(0);
  double shrunk = 1;
  for (; !source.size().empty(); scale *= options.scale_factor) {
    const Size box{rounded(window.width * scale), rounded(window.height * scale)};
    if (!options.max_size.empty() && !within(box, options.max_size)) break;
    while (scale >= 2 * shrunk && std::min(source.width, source.height) >= 2) {
      source = octaves.halved(++halvings);
      shrunk *= 2;
    }
    const Size size{rounded(source.width * shrunk / scale),
                    rounded(source.height * shrunk / scale)};
    const Rect positions{-margin_x, -margin_y, size.width + 2 * margin_x - window.width + 1,
                         size.height + 2 * margin_y - window.height + 1};
    if (size.empty() || positions.empty()) break;
    const int automatic_step = scale < 2 ? 2 : 1;
    levels_.push_back({source, size, positions, options.step > 0 ? options.step : automatic_step,
                       source.width * shrunk / size.width, source.height * shrunk / size.height,
                       box});
  }
}

Pyramid::Pyramid(GrayView picture, Size window, const OpenCvOptions& options) : like_opencv_(true) {
  int stripes = 0;
  for (const float scale : opencv_scales(picture.size(), window, options)) {
    const Size size{over(picture.width, scale), over(picture.height, scale)};
    const int step = scale < 2 ? 2 : 1;
    const int columns = std::max(size.width - window.width + 1, 0);
    const int rows = std::max(size.height - window.height + 1, 0);
    // OpenCV shares rows among stripes with a rounding that can leave the last row out.
    if (stripes == 0) stripes = std::max((columns + 31) / 32, 1);
    const int stripe_rows = std::max((rows / step + stripes - 1) / stripes, 1) * step;
    levels_.push_back({picture, size, Rect{0, 0, columns, std::min(rows, stripes * stripe_rows)},
                       step, scale, scale, opencv_box(window, scale)});
  }
}

Rect Pyramid::box_of(int level, int x, int y) const {
  const Level& at = levels_[level];
  if (like_opencv_) {
    const auto scale = static_cast<float>(at.scale_x);
    return {times(x, scale), times(y, scale), at.box.width, at.box.height};
  }
  return {rounded(x * at.scale_x), rounded(y * at.scale_y), at.box.width, at.box.height};
}

}  // namespace haarvest
