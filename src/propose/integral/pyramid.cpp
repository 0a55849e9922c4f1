#include "propose/integral/pyramid.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "image/resize.h"

namespace haarvest {

double first_scale(Size window, const DetectOptions& options) {
  const auto scales_to = [&](Size size) {
    return std::minmax({static_cast<double>(size.width) / window.width,
                        static_cast<double>(size.height) / window.height});
  };
  const double least = options.min_size.empty() ? 1 : scales_to(options.min_size).second;
  require_option(least >= 0.25, "`min_size` {} is under a quarter of the model's {} window",
                 to_text(options.min_size), to_text(window));
  const Size box{rounded(window.width * least), rounded(window.height * least)};
  if (options.max_size.empty() || within(box, options.max_size)) return least;
  // One size was asked for, and the window's shape is not quite that.
  const double fitting = scales_to(options.max_size).first;
  require_option(options.min_size == options.max_size && fitting >= 0.9 * least,
                 "`max_size` {} is under the smallest box, {}; raise it or lower `min_size`",
                 to_text(options.max_size), to_text(box));
  return fitting;
}

GrayImage PyramidLevel::cut(int x, int y, Size window) const {
  return resize_part(source, size, {x, y, window.width, window.height});
}

Pyramid::Pyramid(GrayView picture, Size window, const DetectOptions& options)
    : own_octaves_(std::make_unique<Octaves>()) {
  own_octaves_->reset(picture);
  plan(*own_octaves_, window, options);
}

Pyramid::Pyramid(const Octaves& octaves, Size window, const DetectOptions& options) {
  plan(octaves, window, options);
}

void Pyramid::plan(const Octaves& octaves, Size window, const DetectOptions& options) {
  const int margin_x = static_cast<int>(options.overhang * window.width);
  const int margin_y = static_cast<int>(options.overhang * window.height);
  double scale = first_scale(window, options);
  if (octaves.size().empty()) return;
  auto [source, halvings] = octaves.octave(kLuma, 0);
  double shrunk = 1 << halvings;
  for (;; scale *= options.scale_factor) {
    const Size box{rounded(window.width * scale), rounded(window.height * scale)};
    if (!options.max_size.empty() && !within(box, options.max_size)) break;
    while (scale >= 2 * shrunk && std::min(source.width, source.height) >= 2) {
      source = octaves.octave(kLuma, ++halvings).pixels;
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

double Pyramid::window_count() const {
  double count = 0;
  for (const PyramidLevel& level : levels_)
    count += static_cast<double>(level.positions.area()) / (level.step * level.step);
  return count;
}

Rect Pyramid::box_of(int level, int x, int y) const {
  const PyramidLevel& at = levels_[level];
  return {rounded(x * at.scale_x), rounded(y * at.scale_y), at.box.width, at.box.height};
}

}  // namespace haarvest
