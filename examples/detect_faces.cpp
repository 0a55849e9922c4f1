// Finds faces with the built-in model: detect_faces PICTURE

#include <iostream>

#include "haarvest/detect.h"
#include "haarvest/media.h"

int main(int argc, char** argv) try {
  if (argc != 2) throw haarvest::Error("usage: detect_faces PICTURE");
  const haarvest::Detector detector(haarvest::load_cascade("face"));
  for (const haarvest::Detection& face : detector.detect(haarvest::read_picture(argv[1]))) {
    std::cout << face.box.x << ' ' << face.box.y << ' ' << face.box.width << ' ' << face.box.height
              << ' ' << face.score << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
