// Writes the pictures that `./run demo` works on: annotated scenes to train and to test on, each
// with one sign in it, and backgrounds with none.

#include <exception>
#include <filesystem>
#include <iostream>
#include <string>

#include "haarvest/dataset.h"
#include "haarvest/media.h"
#include "haarvest/samples.h"
#include "synthetic.h"

namespace {

namespace fs = std::filesystem;
using namespace haarvest;

std::vector<Scene> backgrounds(int count, std::uint64_t first_seed) {
  std::vector<Scene> scenes;
  scenes.reserve(count);
  for (int i = 0; i < count; ++i)
    scenes.push_back(Scene::of(synthetic::clutter({480, 360}, first_seed + i)));
  return scenes;
}

void write_scenes(const fs::path& folder, const std::vector<Scene>& grounds, std::uint64_t seed) {
  const SampleOptions options{
      .count = static_cast<int>(grounds.size()), .size = {30, 30}, .max_scale = 4, .seed = seed};
  const std::vector<Cutout> objects{synthetic::sign(160)};
  std::vector<Scene> scenes(grounds.size());
  make_scenes(objects, grounds, {}, options,
              [&](std::size_t i, const GrayImage& picture, const Rect& box) {
                scenes[i] = Scene::of({}, {box});
                scenes[i].file = folder / (std::to_string(i + 1) + ".jpg");
                write_picture(picture, scenes[i].file);
              });
  write_info(scenes, folder / "annotations.txt");
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw Error("usage: demo_scenes FOLDER");
  const fs::path folder = argv[1];
  write_scenes(folder / "train", backgrounds(100, 1000), 1);
  write_scenes(folder / "test", backgrounds(20, 2000), 2);
  int number = 0;
  for (const Scene& scene : backgrounds(30, 3000)) {
    write_picture(*scene.pixels, folder / "backgrounds" / (std::to_string(++number) + ".jpg"));
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
