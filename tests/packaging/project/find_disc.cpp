#include <haarvest/detect.h>

#include <iostream>

#include "disc.h"

int main(int argc, char** argv) try {
  if (argc != 2) throw haarvest::Error("usage: find_disc MODEL");
  const haarvest::Rect box{70, 40, 45, 45};
  const auto found = haarvest::Detector(haarvest::load_cascade(argv[1])).detect(scene(9999, box));
  if (found.empty() || haarvest::overlap(found[0].box, box) < 0.5) throw haarvest::Error("missed");
  std::cout << "found at " << found[0].box.x << ',' << found[0].box.y << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
