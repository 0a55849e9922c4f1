// Times each model's scan beside the least that any scan of its sizes must do, which is to resize
// the picture once to each of them. One thread does both. `perf record` splits up the rest.
//
//   bench_floor ANNOTATIONS MODEL...

#include <cstdio>

#include "base/errors.h"
#include "base/parallel.h"
#include "base/stopwatch.h"
#include "detect/sizes.h"
#include "haarvest/dataset.h"
#include "haarvest/media.h"
#include "image/resize.h"
#include "propose/channels/pyramid.h"
#include "propose/integral/pyramid.h"

namespace {

using namespace haarvest;

void resize_to_every_scale(const Cascade& model, const Picture& picture) {
  if (model.integral() != nullptr) {
    const Pyramid pyramid(picture, model.integral()->window, DetectOptions{});
    for (const PyramidLevel& level : pyramid.levels())
      resize_part(level.source, level.size, {0, 0, level.size.width, level.size.height});
    return;
  }
  static Octaves octaves;
  static channels::CellPixels pixels;
  octaves.reset(picture);
  std::vector<channels::LevelRange> ranges;
  ranges.reserve(model.branches().size());
  for (const Branch& branch : model.branches())
    ranges.push_back(
        levels_of(branch.channel_cascade(), sizes_to_search(model, branch, picture.size(), {})));
  for (const channels::LevelBand& band : plan_bands(picture.size(), ranges))
    sample_grid(octaves, band.grid, pixels);
}

void compare(const std::vector<Picture>& pictures, const char* name) {
  const Cascade model = load_cascade(name);
  const Detector detector(model);
  double resizing = 0;
  double scanning = 0;
  for (const Picture& picture : pictures) {
    Stopwatch watch;
    with_threads(1, [&] { resize_to_every_scale(model, picture); });
    resizing += watch.lap();
    detector.detect(picture, {.threads = 1});
    scanning += watch.lap();
  }
  const double to_milliseconds = 1000 / static_cast<double>(pictures.size());
  fmt::print("{}: scan {:.2f} ms, resizing alone {:.2f} ms, {:.1f} times as long\n", name,
             scanning * to_milliseconds, resizing * to_milliseconds, scanning / resizing);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) fail("usage: bench_floor ANNOTATIONS MODEL...");
  std::vector<Picture> pictures;
  for (const Scene& scene : read_annotations(argv[1]).checked())
    pictures.push_back(*scene.load(read_picture));
  for (int i = 2; i < argc; ++i) compare(pictures, argv[i]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
