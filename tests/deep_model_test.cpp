#include <nlohmann/json.hpp>

#include "detect/opinions.h"
#include "haarvest/export_c.h"
#include "image/subpixels.h"
#include "support/channels.h"
#include "synthetic/synthetic.h"

namespace haarvest {
namespace {

using channels::kLogOddsUnit;

std::string json_of(const Cascade& model) { return format_cascade(model, ModelFormat::kJson); }

std::vector<std::tuple<int, int, int, int, double, int>> found_by(const Cascade& model,
                                                                  PictureView picture,
                                                                  const DetectOptions& options) {
  std::vector<std::tuple<int, int, int, int, double, int>> rows;
  for (const Detection& d : Detector(model).detect(picture, options))
    rows.emplace_back(d.box.x, d.box.y, d.box.width, d.box.height, d.score, d.class_index);
  return rows;
}

TEST(DeepModel, IsSavedWholeAsVersion3) {
  Random random(1);
  const Cascade model = random_deep_model(random);
  EXPECT_TRUE(parse_cascade(json_of(model)) == model);
  EXPECT_THAT(json_of(model), AllOf(HasSubstr("\"version\": 3"), HasSubstr("ImageNet")));
  EXPECT_THAT(json_of(without_deep_channels(model)),
              AllOf(HasSubstr("\"version\": 3"), testing::Not(HasSubstr("ImageNet"))));
}

TEST(DeepModel, ADamagedFileIsRefusedWithThePlace) {
  Random random(1);
  const auto whole = nlohmann::json::parse(json_of(random_deep_model(random)));
  const auto error_with = [&](const char* place, const nlohmann::json& value) {
    nlohmann::json changed = whole;
    changed[nlohmann::json::json_pointer(place)] = value;
    return error_from([&] { parse_cascade(changed.dump()); });
  };
  EXPECT_THAT(error_with("/deep/backbone/levels", 2),
              AllOf(HasSubstr("backbone"), HasSubstr("bytes of weights")));
  EXPECT_THAT(error_with("/deep/refiner/weights", "a?"),
              AllOf(HasSubstr("refiner"), HasSubstr("base 64")));
  EXPECT_THAT(error_with("/groups/0/sequence/packed", "AAAA"),
              HasSubstr("groups[0].sequence.packed must have 36 bytes for each tree"));
  EXPECT_THAT(error_with("/groups/0/sequence/outputs", (1 << 28) - 1),
              HasSubstr("must have 4294967300 bytes for each tree"));
  EXPECT_THAT(error_with("/deep/refiner/cut_cells", 40), HasSubstr("multiple of 16"));
  EXPECT_THAT(error_with("/deep/refiner/orientations", {0, 4}), HasSubstr("from 0 to 1"));
  EXPECT_THAT(error_with("/deep/proposer/picture_size", 100000), HasSubstr("from 1 to 1024"));
  EXPECT_THAT(error_with("/deep/proposer/sizes/0", -1), HasSubstr("sizes[0] must be from 0"));
  EXPECT_THAT(error_with("/deep/proposer/sizes/1", 9), HasSubstr("sizes[1] must be from 10"));
  EXPECT_THAT(error_with("/deep/proposer/first_level", 3), HasSubstr("from 0 to 2"));
  EXPECT_THAT(error_with("/groups/0/beliefs/1", -5), HasSubstr("a belief"));
}

TEST(DeepModel, FindsTheSameOnEveryTargetAndThreadCountInPicturesOfAnyShape) {
  Random random(2);
  const Cascade model = random_deep_model(random);
  for (const Size size : {Size{70, 50}, Size{1, 1}, Size{300, 3}}) {
    const Picture picture = colour_noise(size, random);
    const auto wanted = found_by(model, picture, {.min_score = 0, .threads = 1});
    EXPECT_FALSE(wanted.empty());
    on_every_target([&] { EXPECT_EQ(found_by(model, picture, {.min_score = 0}), wanted); });
  }
}

TEST(DeepModel, AThresholdOnlyCutsTheListShort) {
  for_all_seeds(4, [](Random& random) {
    const Cascade model = random_deep_model(random);
    const Picture picture = colour_noise({90, 70}, random);
    auto wanted = found_by(model, picture, {.min_score = 0});
    const double threshold = std::get<4>(wanted.at(wanted.size() / 4));
    std::erase_if(wanted, [&](const auto& row) { return std::get<4>(row) < threshold; });
    EXPECT_EQ(found_by(model, picture, {.min_score = threshold}), wanted);
  });
}

TEST(DeepModel, AGrayOneSeesNoColourBesideAModelThatDoes) {
  Random random(5);
  Cascade gray =
      with_info(random_deep_model(random), [](ModelInfo& info) { info.uses_colour = false; });
  gray =
      with_branches(gray, [](Branch& branch) { cascade_of(branch).thresholds.back() = INT16_MAX; });
  const Cascade colour = with_info(random_channel_model(random),
                                   [](ModelInfo& info) { info.classes = {"x", "y", "z"}; });
  const Picture picture = colour_noise({70, 50}, random);
  const auto best_beside = [&](const Cascade& other) {
    for (const Detection& found : Detector::of({gray, other}).detect(picture, {.min_score = 0})) {
      if (found.model == 0) return found.score;
    }
    return 0.0;
  };
  const double wanted = Detector(gray).detect(picture, {.min_score = 0}).at(0).score;
  EXPECT_EQ(best_beside(colour), wanted);
}

TEST(DeepModel, ExportsItsTreesWithTheirOwnCalibrationAndThreshold) {
  Random random(3);
  const Cascade model = random_deep_model(random);
  const Cascade trees = without_deep_channels(model);
  EXPECT_EQ(trees->min_score, 0.3F);
  EXPECT_TRUE(trees.branches()[0].calibration == (Calibration{200, -100, 10}));
  EXPECT_EQ(format_c(model, "m").source, format_c(trees, "m").source);
  EXPECT_EQ(format_c(model, "m").header, format_c(trees, "m").header);
}

TEST(DeepModel, TheDeepProposersSilenceCountsOnlyAtSizesThatItLearnt) {
  Random random(4);
  const Cascade model = random_deep_model(random);
  const Rect box = to_subpixels({0, 0, 20, 20});
  const Proposal sure{box, 4 * kLogOddsUnit};
  const Proposal unseen{.opinions = {sure, {}, sure}};
  const auto testimony_in = [&](Size frame) {
    return testimony_on(*deep_channels_of(model), unseen, frame)[kDeepProposer];
  };
  EXPECT_LT(testimony_in({96, 96}), -3 * kLogOddsUnit);
  EXPECT_GT(testimony_in({960, 960}), 0);
  EXPECT_GT(testimony_in({24, 24}), 0);
}

}  // namespace
}  // namespace haarvest
