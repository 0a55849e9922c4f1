#include <filesystem>
#include <string>
#include <utility>

#include "base/outputs.h"
#include "console.h"
#include "haarvest/dataset.h"
#include "haarvest/media.h"
#include "haarvest/samples.h"
#include "subcommands.h"
#include "synthetic/synthetic.h"

namespace haarvest::cli {
namespace {

namespace fs = std::filesystem;

std::vector<Scene> clutter(int count, std::uint64_t first_seed) {
  std::vector<Scene> scenes;
  scenes.reserve(count);
  for (int i = 0; i < count; ++i)
    scenes.push_back(Scene::of(synthetic::clutter({480, 360}, first_seed + i)));
  return scenes;
}

void write_gray_scenes(const fs::path& folder, const std::vector<Scene>& grounds,
                       std::uint64_t seed) {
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

void write_streets(const fs::path& folder, const std::string& split, int count,
                   std::uint64_t first_seed, bool dusk = false) {
  SceneSet set{.classes = {"ahead", "light", "stop"}};
  for (int i = 0; i < count; ++i) {
    Scene& scene = set.scenes.emplace_back(synthetic::street({480, 360}, 30, first_seed + i));
    scene.file = folder / split / (std::to_string(i + 1) + ".jpg");
    const Picture picture = *std::exchange(scene.pixels, nullptr);
    write_picture(dusk ? synthetic::at_dusk(picture, first_seed + i) : picture, scene.file);
  }
  write_annotations({&set, 1}, AnnotationFormat::kCoco, folder / (split + ".json"),
                    read_picture_header);
}

class PracticeAction final : public Action {
 public:
  void declare(Command& command) override {
    command.option("folder", folder_, "A new or empty folder").required();
  }

  Status run(const Command& /*command*/) override {
    require_vacant(folder_);
    write_streets(folder_ / "colour", "train", 100, 4000);
    write_streets(folder_ / "colour", "test", 20, 5000);
    write_streets(folder_ / "dusk", "train", 25, 6000, true);
    write_streets(folder_ / "dusk", "test", 20, 7000, true);
    write_gray_scenes(folder_ / "train", clutter(100, 1000), 1);
    write_gray_scenes(folder_ / "test", clutter(20, 2000), 2);
    int number = 0;
    for (const Scene& scene : clutter(30, 3000))
      write_picture(*scene.pixels, folder_ / "backgrounds" / (std::to_string(++number) + ".jpg"));
    say("Wrote the labelled sets colour/ and dusk/ into " + folder_.string() +
        ", and gray ones for Haar cascades beside them.");
    return kDone;
  }

 private:
  fs::path folder_;
};

}  // namespace

Subcommand practice_command() {
  return {"practice", "Write generated pictures to follow the tutorial with",
          "  haarvest practice signs/", std::make_unique<PracticeAction>()};
}

}  // namespace haarvest::cli
