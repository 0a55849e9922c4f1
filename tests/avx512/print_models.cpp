// Trains a tiny model of each family and prints what it finds, so that the training and colour
// kernels of two processors can be compared. The first line names the widest target.

#include <hwy/targets.h>

#include <cstdio>

#include "base/bytes.h"
#include "base/errors.h"
#include "haarvest/detect.h"
#include "haarvest/train.h"
#include "synthetic/synthetic.h"

namespace {

using namespace haarvest;

void print_finds(const Cascade& model, const Picture& picture) {
  fmt::print("model {:08x}\n", checksum(format_cascade(model, ModelFormat::kJson)));
  for (const Detection& found : Detector(model).detect(picture, {.min_score = 0})) {
    fmt::print("{} {} {} {} {:a} {}\n", found.box.x, found.box.y, found.box.width, found.box.height,
               found.score, found.class_index);
  }
}

/// By way of interleaved pixels, whose conversion is a kernel too.
Picture recoloured(const Picture& picture) {
  std::vector<std::uint8_t> pixels;
  for (int y = 0; y < picture.height(); ++y) {
    for (int x = 0; x < picture.width(); ++x) {
      const std::uint8_t gray = picture.row(y)[x];
      pixels.insert(pixels.end(),
                    {gray, static_cast<std::uint8_t>(gray / 2 + x % 64), picture.row(y / 2)[x]});
    }
  }
  return to_picture(pixels.data(), picture.size(), 3 * picture.width(), ChannelOrder::kBgr);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) fail("usage: print_models CHANNEL_MODEL");
  fmt::print("target {}\n", (hwy::SupportedTargets() & HWY_AVX3) != 0 ? "AVX-512" : "narrower");
  TrainingData data;
  for (int seed = 0; seed < 6; ++seed)
    data.positives.push_back(synthetic::street({131, 96}, 20, seed));
  const Picture picture = *synthetic::street({277, 150}, 22, 9).load({});
  const Cascade colour = load_cascade(argv[1]);
  print_finds(colour, picture);
  print_finds(colour, recoloured(picture));
  for (const FeatureType features : {FeatureType::kHaar, FeatureType::kLbp}) {
    TrainOptions options{.window = {11, 12},
                         .method = Method::kWaldBoost,
                         .positives = 200,
                         .negatives = 200,
                         .mining_effort = 0.01};
    options.features = features;
    options.learners = 6;
    options.haar.shapes = shapes_of(HaarSet::kAll);
    print_finds(train(data, options).cascade.value(), picture);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
