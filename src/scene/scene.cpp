#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/errors.h"
#include "base/text.h"
#include "haarvest/dataset.h"
#include "scene/size_mismatch.h"

namespace haarvest {
namespace {

std::vector<Rect> boxes_of(const Scene& scene, Size picture, bool ignored) {
  std::vector<Rect> boxes;
  for (const Annotation& annotation : scene.annotations) {
    if (annotation.ignored == ignored) boxes.push_back(annotation.in_pixels(picture));
  }
  return boxes;
}

template <typename Item>
void move_to_end(std::vector<Item>& from, std::vector<Item>& to) {
  std::move(from.begin(), from.end(), std::back_inserter(to));
}

}  // namespace

Rect Annotation::in_pixels(Size picture) const {
  const auto pixels = [&](double value, int side) {
    return static_cast<int>(std::lround(std::clamp(relative ? value * side : value, -1e8, 1e8)));
  };
  return {pixels(x, picture.width), pixels(y, picture.height),
          std::max(pixels(width, picture.width), 1), std::max(pixels(height, picture.height), 1)};
}

Scene Scene::of(Picture picture, const std::vector<Rect>& objects) {
  Scene scene{.pixels = std::make_shared<const Picture>(std::move(picture))};
  for (const Rect& box : objects) {
    scene.annotations.push_back({static_cast<double>(box.x), static_cast<double>(box.y),
                                 static_cast<double>(box.width), static_cast<double>(box.height)});
  }
  return scene;
}

Scene Scene::of_crop(Picture picture) {
  const Rect whole = picture.view().bounds();
  return of(std::move(picture), {whole});
}

std::vector<Rect> Scene::objects(Size picture) const { return boxes_of(*this, picture, false); }

std::vector<Rect> Scene::ignored(Size picture) const { return boxes_of(*this, picture, true); }

std::shared_ptr<const Picture> Scene::load(const PictureReader& read, int shrink) const {
  return located(origin, [&] {
    if (!pixels && !read) fail("{}: no picture reader was given", file.string());
    auto picture = pixels ? pixels : std::make_shared<const Picture>(read(file, shrink));
    const Size size = picture->whole_size();
    if (size.empty()) fail("the picture {} is empty", file.string());
    if (!stated_size.empty() && stated_size != size) {
      throw Error(size_mismatch(file, size, stated_size));
    }
    for (const Rect& box : objects(size)) {
      if (!intersect(box, {0, 0, size.width, size.height}).empty()) continue;
      fail(
          "the box {} {} {} {} lies wholly outside {}, which is {}; check that the boxes were "
          "drawn on this picture, at this size",
          box.x, box.y, box.width, box.height, file.string(), to_text(size));
    }
    return picture;
  });
}

void SceneSet::append(SceneSet other) {
  move_to_end(other.scenes, scenes);
  move_to_end(other.problems, problems);
  move_to_end(other.notes, notes);
  move_to_end(other.passed_over, passed_over);
  move_to_end(other.files, files);
  add_new(other.classes, classes);
}

std::vector<Scene> SceneSet::checked() && {
  fail_if_any(problems);
  return std::move(scenes);
}

}  // namespace haarvest
