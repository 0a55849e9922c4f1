// Prints what several models find, so that the output of two machines can be compared.
//
//   print_boxes [PICTURE.pgm...]
//
// Without pictures it takes generated ones.

#include <cstdio>
#include <sstream>

#include "base/errors.h"
#include "base/files.h"
#include "haarvest/detect.h"
#include "synthetic/synthetic.h"

namespace {

using namespace haarvest;

GrayImage read_pgm(const std::string& file) {
  std::istringstream in(read_file(file));
  std::string magic;
  Size size;
  int white = 0;
  in >> magic >> size.width >> size.height >> white;
  if (magic != "P5" || white != 255) fail("{}: is no 8-bit binary PGM file", file);
  GrayImage picture(size);
  in.ignore().read(reinterpret_cast<char*>(picture.row(0)), size.area());
  return picture;
}

void print_all(const char* label, const std::vector<Detection>& found) {
  for (const auto& [box, score, windows, angle, model, class_index] : found) {
    fmt::print("{} {} {} {} {} {:a} {} {} {}\n", label, box.x, box.y, box.width, box.height, score,
               windows, angle, model);
  }
}

/// The first stages only, so that many windows pass in any picture.
Cascade shortened(const char* name, std::size_t stages) {
  IntegralCascade data = *load_cascade(name).integral();
  data.stages.resize(stages);
  return Cascade(std::move(data));
}

}  // namespace

int main(int argc, char** argv) try {
  const Detector face(load_cascade("face"));
  const Detector views =
      Detector::of({shortened("face", 100), mirrored(shortened("profileface", 10))});
  // Stumps, trees, tilted features and LBP.
  const std::vector<Detector> stock{
      Detector(shortened("frontalface_default", 10)), Detector(shortened("frontalface_alt2", 10)),
      Detector(shortened("upperbody", 12)), Detector(shortened("lbpcascade_frontalface", 10))};
  for (int i = 1; i < (argc > 1 ? argc : 4); ++i) {
    const GrayImage picture = argc > 1 ? read_pgm(argv[i]) : synthetic::clutter({300 + i, 220}, i);
    print_all("face", face.detect(picture, {.min_score = 0}));
    print_all(
        "views",
        views.detect(picture,
                     {.scale_factor = 1.3, .min_score = 0, .angles = {-20, 0}, .equalize = true}));
    for (const Detector& detector : stock) {
      print_all("stock", scored_by_neighbors(detector.detect_like_opencv(
                             picture, {.scale_factor = 1.3, .min_neighbors = 0})));
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
