#include "sample_files.h"

#include "base/errors.h"
#include "data_arguments.h"
#include "haarvest/media.h"

namespace haarvest::cli {

std::vector<GrayImage> write_scenes(
    std::span<const Cutout> objects, const std::vector<Scene>& backgrounds,
    const SampleOptions& options, const std::filesystem::path& info,
    const std::function<std::string(std::size_t, const Rect&)>& name_of) {
  constexpr int kExamples = 300;
  require_range("the count of samples", options.count, 1, 1e7);
  std::vector<Scene> scenes(options.count);
  std::vector<GrayImage> examples(std::min(options.count, kExamples));
  make_scenes(objects, backgrounds, read_picture, options,
              [&](std::size_t i, const GrayImage& picture, const Rect& box) {
                scenes[i] = Scene::of({}, {box});
                scenes[i].file = info.parent_path() / name_of(i + 1, box);
                require_replaceable(scenes[i].file, OutputKind::kCutout, kind_of_picture);
                write_picture(picture, scenes[i].file, OutputKind::kCutout);
                if (i < examples.size())
                  examples[i] =
                      crop_to(picture, box, {std::max(64 * box.width / box.height, 1), 64});
              });
  write_info(scenes, info);
  return examples;
}

std::vector<GrayImage> read_vecs(const std::vector<std::filesystem::path>& files, Size size) {
  std::vector<GrayImage> samples;
  std::vector<std::string> problems;
  for (const std::filesystem::path& file : files) {
    try {
      for (const Scene& scene : accept(read_vec(file, size))) samples.push_back(*scene.load({}));
      size = samples.front().size();
    } catch (const Error& error) {
      problems.emplace_back(error.what());
    }
  }
  fail_if_any(problems);
  return samples;
}

}  // namespace haarvest::cli
