// Writes the maps that the integer backbone makes of a picture, for backbone.py to compare.
//
//   bench_layers PICTURE WIDTH HEIGHT FOLDER
//
// FOLDER gets the sampled planes as bytes, and each layer's map as 16-bit integers. It prints the
// kind, channels, height and width of each, and last the median milliseconds that the backbone
// takes on one thread and on two.

#include <algorithm>
#include <cstdio>
#include <numeric>

#include "base/errors.h"
#include "base/files.h"
#include "base/parallel.h"
#include "base/stopwatch.h"
#include "deep/backbone.h"
#include "haarvest/media.h"
#include "train/deep/pretrained.h"

int main(int argc, char** argv) try {
  using namespace haarvest;
  if (argc != 5) fail("usage: bench_layers PICTURE WIDTH HEIGHT FOLDER");
  const Picture picture = read_picture(argv[1]);
  const Size cells{std::stoi(argv[2]) / 2, std::stoi(argv[3]) / 2};
  const std::filesystem::path folder = argv[4];
  Octaves octaves;
  octaves.reset(picture);
  channels::CellPixels pixels;
  sample_grid(octaves,
              {0, 0, picture.width() * channels::kGridUnit / cells.width,
               picture.height() * channels::kGridUnit / cells.height, cells},
              pixels);
  const auto write = [&](const std::string& name, const auto* values, std::size_t count) {
    write_file(folder / name, {reinterpret_cast<const char*>(values), count * sizeof *values});
  };
  for (const Plane plane : {kLuma, kBlue, kRed})
    write(fmt::format("plane{}", int{plane}), pixels.row(plane, 0), pixels.size(plane).area());

  const deep::Network backbone = deep::pretrained_backbone(deep::kLevels);
  deep::Architecture open = backbone.architecture();
  open.outputs.resize(open.layers.size());
  std::iota(open.outputs.begin(), open.outputs.end(), 1);
  std::vector<deep::Map> maps(open.outputs.size());
  compute_levels({open, backbone.saved()}, pixels, maps);
  for (std::size_t i = 0; i < maps.size(); ++i) {
    write(fmt::format("layer{}", i), maps[i].cell(0), maps[i].length());
    fmt::print("{} {} {} {}\n", static_cast<int>(open.layers[i].kind), maps[i].channels,
               maps[i].size.height, maps[i].size.width);
  }
  for (const int threads : {1, 2}) {
    std::vector<double> times(201);
    with_threads(threads, [&] {
      for (double& time : times) {
        const Stopwatch stopwatch;
        compute_levels(backbone, pixels, std::span(maps).first(deep::kLevels));
        time = 1000 * stopwatch.seconds();
      }
    });
    std::ranges::sort(times);
    fmt::print("{:.3f} ", times[times.size() / 2]);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
