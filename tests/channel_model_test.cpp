#include "haarvest/detect.h"
#include "image/warp.h"
#include "support/channels.h"

namespace haarvest {
namespace {

DetectOptions everything() {
  DetectOptions options;
  options.min_score = 0;
  return options;
}

TEST(ChannelModel, IsSavedAsVersionThreeAndReadBackWhole) {
  for_all_seeds(3, [](Random& random) {
    const Cascade model(random_channel_model(random));
    const std::string text = format_cascade(model, ModelFormat::kJson);
    EXPECT_THAT(text, HasSubstr("\"version\": 3"));
    EXPECT_TRUE(parse_cascade(text) == model);
  });
}

TEST(ChannelModel, IsRefusedWithItsFaultyPartNamed) {
  Random random(1);
  const Cascade sound = random_channel_model(random);
  const auto fault = [&](const std::function<void(std::vector<Branch>&)>& edit) {
    std::vector<Branch> branches = sound.branches();
    edit(branches);
    return error_from([&] { const Cascade model(branches, *sound); });
  };
  EXPECT_THAT(fault([](auto& m) { cascade_of(m[1]).sequence.tests[0][0].second = 60000; }),
              HasSubstr("group 1: sequence: a value's number"));
  EXPECT_THAT(fault([](auto& m) { cascade_of(m[0]).sequence.leaves[0] = 64; }),
              HasSubstr("a leaf of the sequence is 64"));
  EXPECT_THAT(fault([](auto& m) { cascade_of(m[0]).thresholds.push_back(0); }),
              HasSubstr("a threshold for each 4"));
  EXPECT_THAT(fault([](auto& m) { m[0].refiners[0].class_head.leaves.pop_back(); }),
              HasSubstr("class_head: the count of leaves"));
  EXPECT_THAT(fault([](auto& m) { m[1].classes = {2}; }),
              HasSubstr("class 2 is in a group already"));
  EXPECT_THAT(fault([](auto& m) { m[1].classes = {3}; }), HasSubstr("a class's number is 3"));
  EXPECT_THAT(fault([](auto& m) { m.clear(); }), HasSubstr("the count of groups"));
  EXPECT_THAT(error_from([&] { format_cascade(sound, ModelFormat::kOpenCv); }),
              HasSubstr("cannot hold channel features"));
  std::string text = format_cascade(sound, ModelFormat::kJson);
  text.replace(text.find("confidence"), 10, "strength");
  EXPECT_THAT(error_from([&] { parse_cascade(text); }),
              HasSubstr("score_scale must be confidence"));
}

TEST(ChannelModel, FindsTheSameOnEveryTargetAndThreadCount) {
  Random random(2);
  const Detector detector{random_channel_model(random)};
  const auto picture = street_scenes(1, 7)[0].pixels;
  DetectOptions options = everything();
  const std::vector<Detection> expected = detector.detect(*picture, options);
  ASSERT_GT(expected.size(), 10U);
  options.threads = 1;
  on_every_target([&] { EXPECT_TRUE(detector.detect(*picture, options) == expected); });
}

TEST(ChannelModel, KeepsBoxesInsidePicturesOfAnySize) {
  for_all_seeds(20, [](Random& random) {
    const Detector detector{random_channel_model(random)};
    const Size size{1 + random.below(random.chance(0.3) ? 4 : 60), 1 + random.below(50)};
    const Picture picture =
        random.chance(0.7) ? colour_noise(size, random) : Picture(noise(size, random));
    for (const Detection& found : detector.detect(picture, everything())) {
      EXPECT_EQ(intersect(found.box, picture.view().bounds()), found.box);
      EXPECT_TRUE(found.score >= 0 && found.score <= 1 && found.class_index < 3);
    }
  });
}

TEST(ChannelModel, MirroredFindsTheMirrorImage) {
  Random random(3);
  const Cascade model(random_channel_model(random));
  const Picture picture = *street_scenes(1, 8)[0].pixels;
  Picture image = reorient(picture, kMirror);
  image.cb = reorient(picture.cb, kMirror);
  image.cr = reorient(picture.cr, kMirror);
  std::vector<Detection> expected = Detector(model).detect(picture, everything());
  for (Detection& found : expected) found.box = reorient(found.box, picture.size(), kMirror);
  ASSERT_FALSE(expected.empty());
  EXPECT_TRUE(Detector(mirrored(model)).detect(image, everything()) == expected);
}

TEST(ChannelModel, SaysWhyItRefusesAnOldScoreOrAGrayPicture) {
  Random random(4);
  const Detector detector{
      with_info(random_channel_model(random), [](auto& info) { info.needs_colour = true; })};
  DetectOptions options;
  options.min_score = 20;
  EXPECT_THAT(error_from([&] { detector.detect(colour_noise({40, 40}, random), options); }),
              HasSubstr("confidences from 0 to 1"));
  EXPECT_THAT(error_from([&] { detector.detect(noise({40, 40}, random)); }),
              HasSubstr("this picture is gray"));
}

}  // namespace
}  // namespace haarvest
