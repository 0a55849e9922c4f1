// What a cascade's trainer makes of a set's validation split, and of crowded pictures.

#include "scene/frame_names.h"
#include "support/channels.h"
#include "support/support.h"
#include "train/integral/backgrounds.h"
#include "train/integral/positives.h"

namespace haarvest {
namespace {

TEST(TrainingData, ASetsOwnValidationSplitIsHeldOutInPlaceOfAShare) {
  const TrainCallbacks callbacks;
  ProgressMonitor monitor(callbacks, 0);
  TrainingData data{.positives = sign_scenes(25, 1), .validation = sign_scenes(17, 2)};
  Corpus corpus(data, {}, monitor, Corpus::Holding::kSingly);
  const CascadePlan plan =
      plan_cascade(corpus, plan_training(data, quick_options(Method::kWaldBoost)), monitor);
  const Positives own(corpus, plan);
  EXPECT_EQ(own.patches(false).size(), 25U);
  EXPECT_EQ(own.patches(true).size(), 17U);
  EXPECT_EQ(Backgrounds(corpus, plan, 0, monitor).count(), 25U);
  data.validation.resize(2);
  Corpus without(data, {}, monitor, Corpus::Holding::kSingly);
  const Positives too_few(without, plan);
  EXPECT_EQ(too_few.patches(false).size() + too_few.patches(true).size(), 25U);
}

TEST(TrainingData, AVideoIsHeldOutWholeOrElseItsEnd) {
  const TrainCallbacks callbacks;
  ProgressMonitor monitor(callbacks, 0);
  const auto frames_of = [](int videos, int frames) {
    TrainingData data;
    for (int i = 0; i < videos * frames; ++i) {
      Scene& scene = data.positives.emplace_back(Scene::of(GrayImage({40, 40}), {{5, 5, 20, 20}}));
      scene.file = frame_file_name(std::to_string(i / frames), i % frames, frames);
    }
    return data;
  };
  const TrainingData many = frames_of(8, 5);
  const Corpus whole(many, {}, monitor);
  const std::vector<std::size_t> held = whole.side(true);
  ASSERT_EQ(held.size(), 5U);
  EXPECT_EQ(held.front() / 5, held.back() / 5);
  EXPECT_FALSE(whole.is_judged_on_learnt_videos());

  TrainingData two = frames_of(2, 24);
  const Corpus ends(two, {}, monitor);
  EXPECT_THAT(ends.side(true), testing::ElementsAre(21, 22, 23, 45, 46, 47));
  EXPECT_TRUE(ends.is_judged_on_learnt_videos());

  TrainingData with_backgrounds = two;
  with_backgrounds.negatives.assign(200, Scene::of(GrayImage({40, 40})));
  EXPECT_TRUE(Corpus(with_backgrounds, {}, monitor).is_judged_on_learnt_videos());

  // A class that has left before the end is still measured.
  for (std::size_t i = 0; i < two.positives.size(); ++i)
    two.positives[i].annotations[0].name = i < 18 ? "early" : "late";
  EXPECT_THAT(Corpus(two, {}, monitor).side(true), testing::IsSupersetOf({15, 16, 17}));
}

TEST(TrainingData, APictureThatMemoryHasNoRoomForIsDecodedOnce) {
  Random random(1);
  const std::array<Picture, 2> pictures{colour_noise({51, 38}, random), noise({40, 33}, random)};
  std::atomic<int> decoded = 0;
  TrainingData data{.read = [&](const std::filesystem::path& file, int) {
    ++decoded;
    return pictures.at(std::stoi(file));
  }};
  for (const char* name : {"0", "1"})
    data.positives.push_back({.file = name, .annotations = {{2, 2, 20, 20}}});
  const TrainCallbacks callbacks;
  ProgressMonitor monitor(callbacks, 0);
  Corpus corpus(data, {}, monitor);
  corpus.read({0, 1}, 1, [](auto&&...) {});
  decoded = 0;
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    Octaves wanted;
    wanted.reset(pictures[i]);
    const std::shared_ptr<const Octaves> kept = corpus.pixels(i);
    ASSERT_EQ(kept->has_colour(), wanted.has_colour());
    EXPECT_EQ(kept->size(), wanted.size());
    for (const Plane plane : {kLuma, wanted.has_colour() ? kRed : kLuma}) {
      for (const int halvings : {0, 3})
        EXPECT_TRUE(GrayImage(kept->octave(plane, halvings).pixels) ==
                    GrayImage(wanted.octave(plane, halvings).pixels));
    }
  }
  EXPECT_EQ(decoded, 0);
}

TEST(TrainingData, ACrowdsIndexFindsTheSameBackground) {
  for_all_seeds(3, [](Random& random) {
    const auto any_box = [&] {
      const auto between = [&](int low, int high) {
        return static_cast<int>(random.between(low, high));
      };
      return Rect{between(-8, 390), between(-8, 290), between(10, 40), between(10, 40)};
    };
    // A picture gives backgrounds only if its objects leave room.
    const bool dense = random.chance(0.5);
    std::vector<Rect> objects(dense ? 200 : 80);
    std::generate(objects.begin(), objects.end(), any_box);
    const TrainingData data{
        .positives = {Scene::of(noise({dense ? 1000 : 400, 300}, random), objects)}};
    const TrainCallbacks callbacks;
    ProgressMonitor monitor(callbacks, 0);
    Corpus corpus(data, {}, monitor);
    const CascadePlan plan =
        plan_cascade(corpus, plan_training(data, quick_options(Method::kWaldBoost)), monitor);
    const BackgroundView indexed = Backgrounds(corpus, plan, 0, monitor).view(0);
    ASSERT_TRUE(indexed.crowd);
    const BackgroundView plain{indexed.picture, indexed.objects};
    for (int i = 0; i < 500; ++i) {
      const Rect box = any_box();
      EXPECT_EQ(indexed.is_background(box), plain.is_background(box)) << box;
    }
  });
}

}  // namespace
}  // namespace haarvest
