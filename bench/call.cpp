// The C++ side of bench/binding.py. For each line on standard input it makes one call,
// of our scan for "own" and else of OpenCV's, and answers with its seconds and its count of boxes.
//
//   bench_call MODEL WIDTH HEIGHT CHANNELS PIXELS

#include <cstdio>
#include <iostream>

#include "base/errors.h"
#include "base/files.h"
#include "base/stopwatch.h"
#include "haarvest/detect.h"

int main(int argc, char** argv) try {
  using namespace haarvest;
  if (argc != 6) fail("usage: bench_call MODEL WIDTH HEIGHT CHANNELS PIXELS");
  const Detector detector(load_cascade(argv[1]));
  const Size size{std::stoi(argv[2]), std::stoi(argv[3])};
  const bool colour = std::stoi(argv[4]) == 3;
  const std::string bytes = read_file(argv[5]);
  const auto* pixels = reinterpret_cast<const std::uint8_t*>(bytes.data());
  for (std::string line; std::getline(std::cin, line);) {
    const Stopwatch watch;
    const GrayImage converted =
        colour ? to_gray(pixels, size, 3 * size.width, ChannelOrder::kBgr) : GrayImage();
    const GrayView picture =
        colour ? converted.view() : GrayView{pixels, size.width, size.height, size.width};
    const std::size_t boxes = line == "own" ? detector.detect(picture).size()
                                            : detector.detect_like_opencv(picture).size();
    fmt::print("{} {}\n", watch.seconds(), boxes);
    std::fflush(stdout);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
