#include "train/channels/symmetry.h"
#include "model/provenance.h"
#include "support/channels.h"

namespace haarvest {
namespace {

/// Each scene shows a flag on a pole, whose class and direction `kind_of` gives.
TrainingData flags(const std::function<std::pair<const char*, bool>(int)>& kind_of) {
  Random random(1);
  TrainingData data;
  for (int i = 0; i < 40; ++i) {
    const auto [name, flies_left] = kind_of(i);
    GrayImage picture = noise({160, 120}, random);
    const int side = 32 + random.below(16);
    const Rect box{random.below(100), random.below(60), side, side};
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) {
        const int from_pole = flies_left ? side - 1 - x : x;
        picture.row(box.y + y)[box.x + x] = 4 * from_pole < side || 2 * y < side ? 230 : 20;
      }
    }
    data.positives.push_back(Scene::of(std::move(picture), {box}));
    data.positives.back().annotations.front().name = name;
  }
  return data;
}

bool is_symmetric(const TrainingData& data) {
  const TrainCallbacks callbacks;
  ProgressMonitor monitor(callbacks, 0);
  return channels::has_mirror_symmetry(Corpus(data, {}, monitor), monitor);
}

TEST(MirrorSymmetry, HoldsOnlyIfEveryClassFacesBothWays) {
  EXPECT_TRUE(is_symmetric(flags([](int i) { return std::pair{"flag", i % 2 == 0}; })));
  EXPECT_FALSE(is_symmetric(flags([](int) { return std::pair{"flag", true}; })));
  EXPECT_FALSE(is_symmetric(flags([](int i) { return std::pair{"flag", i % 6 == 0}; })));
  EXPECT_FALSE(is_symmetric(
      flags([](int i) { return std::pair{i % 2 == 0 ? "left" : "right", i % 2 == 0}; })));
  EXPECT_FALSE(is_symmetric(
      flags([](int i) { return std::pair{i < 8 ? "left" : "any", i < 8 || i % 2 == 0}; })));
}

TEST(MirrorSymmetry, DecidesWhatIsLeftOpenAndSaysSo) {
  const TrainingData both_ways = flags([](int i) { return std::pair{"flag", i % 2 == 0}; });
  const auto mirrors = [](const TrainingData& data, TrainOptions options) {
    options.features = FeatureType::kChannels;
    options.effort = 0.02;
    std::string notes;
    const TrainResult result =
        train(data, options, {.note = [&](const std::string& note) { notes += note; }});
    const bool mirrored = note_of(result.cascade.value()->provenance, "mirror") == "true";
    EXPECT_EQ(notes.find("face both ways") != std::string::npos, mirrored && !options.mirror);
    return mirrored;
  };
  const TrainingData one_way = flags([](int) { return std::pair{"flag", true}; });
  EXPECT_TRUE(mirrors(both_ways, {}));
  EXPECT_FALSE(mirrors(both_ways, {.mirror = false}));
  EXPECT_FALSE(mirrors(both_ways, {.jitter = {.rotation = 180}}));
  EXPECT_FALSE(mirrors(one_way, {}));
  EXPECT_TRUE(mirrors(one_way, {.mirror = true}));
}

}  // namespace
}  // namespace haarvest
