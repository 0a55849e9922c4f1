#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/parallel.h"
#include "haarvest/samples.h"
#include "haarvest/train.h"
#include "image/degrade.h"
#include "image/pixel.h"
#include "image/resize.h"
#include "image/warp.h"

namespace haarvest {
namespace {

/// An object without its transparent border, with its gray already multiplied by its alpha, so that
/// whatever colour hides under the transparency cannot bleed into its edge.
struct Sprite {
  GrayImage gray;
  GrayImage alpha;
};

Sprite sprite_of(const Cutout& object) {
  GrayImage gray = object.gray;
  int left = gray.width(), right = 0, top = gray.height(), bottom = 0;
  for (int y = 0; y < gray.height(); ++y) {
    for (int x = 0; x < gray.width(); ++x) {
      const int alpha = object.alpha.row(y)[x];
      gray.row(y)[x] = static_cast<std::uint8_t>((gray.row(y)[x] * alpha + 127) / 255);
      if (alpha == 0) continue;
      left = std::min(left, x);
      right = std::max(right, x + 1);
      top = std::min(top, y);
      bottom = y + 1;
    }
  }
  const Rect used{left, top, right - left, bottom - top};
  if (used.empty()) fail("the object's picture is transparent all over");
  Sprite sprite{GrayImage(gray.view().crop(used)), GrayImage(object.alpha.view().crop(used))};
  while (std::min(sprite.gray.width(), sprite.gray.height()) > 800)
    sprite = {halve(sprite.gray), halve(sprite.alpha)};
  return sprite;
}

class Maker {
 public:
  Maker(std::span<const Cutout> objects, const std::vector<Scene>& backgrounds,
        const PictureReader& read, const SampleOptions& options)
      : backgrounds_(backgrounds), read_(read), options_(options) {
    require_range("the count of samples", options.count, 1, 1e7);
    require_range("the greatest scale", options.max_scale, 0, 1e4);
    require_range("the tilt", options.tilt, 0, 90);
    require_range("the swing", options.swing, 0, 90);
    require_range("the rotation", options.rotation, 0, 360);
    require_range("the brightness", options.brightness, 0, 255);
    require_range("the light", options.light, 0, 3);
    std::vector<Size> sizes;
    for (const Cutout& object : objects)
      sizes.push_back(sprites_.emplace_back(sprite_of(object)).gray.size());
    if (options_.size == Size{}) options_.size = choose_window(sizes);
    require_range("the samples' width", options_.size.width, 1, kMaxWindowSide);
    require_range("the samples' height", options_.size.height, 1, kMaxWindowSide);
    order_ = Random(options.seed).permutation(backgrounds.size());
  }

  GrayImage crop(std::size_t number) const {
    Random random = Random(options_.seed).fork(number);
    const Size size = options_.size;
    GrayImage picture(size, options_.fill.value_or(static_cast<std::uint8_t>(random.below(256))));
    if (!backgrounds_.empty()) {
      const GrayImage whole = background(number);
      const Rect piece = random_box(whole.size(), std::min(room_in(whole.size()), 4.0), random);
      picture = crop_to(whole, piece, size);
    }
    draw(sprites_[number % sprites_.size()], picture.view().bounds(), picture, random);
    return picture;
  }

  void scene(std::size_t number, const SceneSink& sink) const {
    Random random = Random(options_.seed).fork(number);
    GrayImage picture = background(number);
    const double room = room_in(picture.size());
    const Rect box = random_box(
        picture.size(), options_.max_scale > 0 ? std::min(options_.max_scale, room) : 0.7 * room,
        random);
    draw(sprites_[number % sprites_.size()], box, picture, random);
    sink(number, picture, box);
  }

 private:
  double room_in(Size picture) const {
    return std::min(static_cast<double>(picture.width) / options_.size.width,
                    static_cast<double>(picture.height) / options_.size.height);
  }

  GrayImage background(std::size_t number) const {
    GrayImage picture = *backgrounds_[order_[number % order_.size()]].load(read_);
    const double room = room_in(picture.size());
    if (room >= 1) return picture;
    const auto enlarged = [&](int side) {
      return std::min(static_cast<int>(side / room) + 1, 4 * kMaxWindowSide);
    };
    return resize_smooth(picture, {enlarged(picture.width()), enlarged(picture.height())});
  }

  Rect random_box(Size picture, double most_scale, Random& random) const {
    const double scale = random.between(1, std::max(most_scale, 1.0));
    const int width =
        std::min(static_cast<int>(std::lround(options_.size.width * scale)), picture.width);
    const int height =
        std::min(static_cast<int>(std::lround(options_.size.height * scale)), picture.height);
    const int x = random.below(picture.width - width + 1);
    return {x, random.below(picture.height - height + 1), width, height};
  }

  /// From a sprite's pixels to a box's, as large as fits, after a random turn.
  Homography pose(Size sprite, Size box, Random& random) const {
    const double tilt = random.within(radians(options_.tilt));
    const double swing = random.within(std::max(radians(options_.swing) - std::abs(tilt), 0.0));
    const double roll = random.within(radians(options_.rotation));
    const double distance = random.between(2, 4) * std::max(sprite.width, sprite.height);
    const Homography turn =
        Homography::shift(-sprite.width / 2.0, -sprite.height / 2.0)
            .then(Homography::scale(options_.mirror && random.chance(0.5) ? -1 : 1, 1))
            .then(Homography::view(tilt, swing, roll, distance));
    Point low{HUGE_VAL, HUGE_VAL};
    Point high{-HUGE_VAL, -HUGE_VAL};
    for (const int corner : {0, 1, 2, 3}) {
      const Point at =
          turn({corner % 2 == 0 ? 0.0 : sprite.width, corner < 2 ? 0.0 : sprite.height});
      low = {std::min(low.x, at.x), std::min(low.y, at.y)};
      high = {std::max(high.x, at.x), std::max(high.y, at.y)};
    }
    const double scale = std::min(box.width / (high.x - low.x), box.height / (high.y - low.y));
    return turn.then(Homography::shift(-(low.x + high.x) / 2, -(low.y + high.y) / 2))
        .then(Homography::scale(scale, scale))
        .then(Homography::shift(box.width / 2.0, box.height / 2.0));
  }

  void draw(const Sprite& sprite, const Rect& box, GrayImage& picture, Random& random) const {
    // Shrunk to about its size in the box, so that warping does not alias, inside a transparent
    // rim.
    const Size full = sprite.gray.size();
    const double shrink =
        std::min({1.5 * box.width / full.width, 1.5 * box.height / full.height, 1.0});
    const Size size{std::max(static_cast<int>(full.width * shrink), 1),
                    std::max(static_cast<int>(full.height * shrink), 1)};
    const Homography to_sprite =
        pose(size, box.size(), random).inverse().then(Homography::shift(1, 1));
    const auto warped = [&](const GrayImage& layer) {
      GrayImage rimmed({size.width + 2, size.height + 2});
      paste(resize_smooth(layer, size), 1, 1, rimmed);
      return warp(rimmed, to_sprite, box.size());
    };
    const GrayImage alpha = warped(sprite.alpha);
    GrayImage gray = warped(sprite.gray);
    const bool inverted = random.chance(options_.invert_chance);
    const auto offset = static_cast<float>(random.within(options_.brightness));
    for (std::int64_t i = 0; i < box.area(); ++i) {
      const int coverage = alpha.row(0)[i];
      const float own =
          coverage > 0 ? 255.0F * static_cast<float>(gray.row(0)[i]) / static_cast<float>(coverage)
                       : 128;
      gray.row(0)[i] = to_byte((inverted ? 255 - own : own) + offset);
    }
    degrade(gray, options_.light, random);
    for (int y = 0; y < box.height; ++y) {
      std::uint8_t* out = picture.row(box.y + y) + box.x;
      for (int x = 0; x < box.width; ++x) {
        const int coverage = alpha.row(y)[x];
        out[x] = static_cast<std::uint8_t>(
            (gray.row(y)[x] * coverage + out[x] * (255 - coverage) + 127) / 255);
      }
    }
  }

  const std::vector<Scene>& backgrounds_;
  const PictureReader& read_;
  SampleOptions options_;
  std::vector<Sprite> sprites_;
  std::vector<std::size_t> order_;
};

}  // namespace

std::vector<GrayImage> make_crops(std::span<const Cutout> objects,
                                  const std::vector<Scene>& backgrounds, const PictureReader& read,
                                  const SampleOptions& options) {
  if (objects.empty()) fail("there is no object to make samples of");
  const Maker maker(objects, backgrounds, read, options);
  std::vector<GrayImage> crops(options.count);
  with_threads(options.threads, [&] {
    parallel_for(crops.size(), [&](std::size_t i) { crops[i] = maker.crop(i); });
  });
  return crops;
}

void make_scenes(std::span<const Cutout> objects, const std::vector<Scene>& backgrounds,
                 const PictureReader& read, const SampleOptions& options, const SceneSink& sink) {
  if (objects.empty() || backgrounds.empty()) fail("scenes need an object and a background");
  const Maker maker(objects, backgrounds, read, options);
  with_threads(options.threads,
               [&] { parallel_for(options.count, [&](std::size_t i) { maker.scene(i, sink); }); });
}

}  // namespace haarvest
