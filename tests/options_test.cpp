#include <cstdlib>
#include <set>

#include "base/files.h"
#include "classify/options.h"
#include "frontend/catalogue.h"
#include "model/provenance.h"
#include "support/option_pages.h"
#include "support/program.h"
#include "train/options.h"
#include "train/plan.h"

namespace haarvest {
namespace {

using testing::ElementsAre;
using Options = WithProgram;

/// A valid value that is not the option's own.
OptionValue another_value(const OptionDescriptor& option) {
  switch (option.type) {
    case OptionType::kFlag: return option.get() != OptionValue{true};
    case OptionType::kInteger: return static_cast<std::int64_t>(option.low + 1);
    case OptionType::kSeed: return std::uint64_t{77};
    case OptionType::kNumber: return option.low + (option.high - option.low) / 7;
    case OptionType::kSize: return Size{31, 17};
    default:
      return std::string(option.get() == OptionValue{std::string(option.words[1])}
                             ? option.words[0]
                             : option.words[1]);
  }
}

TEST(OptionPages, FollowFromTheDescriptors) {
  for (const auto& [name, text] : {std::pair{"docs/options.md", options_page()},
                                   {"python/haarvest/_options.py", python_options()}}) {
    const fs::path file = fs::path(HAARVEST_SOURCE_DIR) / name;
    if (std::getenv("HAARVEST_REGENERATE") != nullptr) write_file(file, text);
    EXPECT_EQ(read_file(file), text) << "run this test with HAARVEST_REGENERATE=1";
  }
}

TEST_F(Options, TheCommandLineOffersEachOneAndShowsTheCommonOnesFirst) {
  for (const auto& [command, options] : option_catalogue()) {
    const std::string help = ok(std::string(command) + " --help").out;
    const std::size_t first_group_end = help.find("\n\n", help.find("Options:"));
    for (const OptionDescriptor& option : options) {
      const std::string flag = "  " + spelt(option, FrontEnd::kCommandLine);
      const std::size_t at = std::min(help.find(flag + " "), help.find(flag + ","));
      EXPECT_EQ(at != std::string::npos, option.offered == Offered::kEverywhere) << flag;
      EXPECT_EQ(at < first_group_end, option.is_common) << flag;
    }
  }
}

TEST_F(Options, EveryTrainingOptionThatCanChangeTheModelChangesItsProvenance) {
  const std::set<std::string_view> harmless{"threads", "memory", "time-limit", "resume",
                                            "checkpoint-seconds"};
  const auto notes_of = [](TrainOptions options) {
    Provenance notes;
    note_options(notes, describe(options));
    return notes;
  };
  for (const OptionDescriptor& option : option_catalogue().front().options) {
    TrainOptions changed;
    const auto values = [&] {
      std::vector<OptionValue> all;
      for (const OptionDescriptor& each : describe(changed)) all.push_back(each.value());
      return all;
    };
    const std::vector<OptionValue> before = values();
    describe(changed)[option.name].assign(another_value(option));
    EXPECT_TRUE(values() != before) << option.name;
    EXPECT_EQ(notes_of(changed) == notes_of({}), harmless.contains(option.name)) << option.name;
  }
}

TEST_F(Options, AFitsOptionsComeBackFromItsProvenance) {
  FitOptions given;
  const OptionList list = describe(given);
  for (const OptionDescriptor& option : list) option.assign(another_value(option));
  Provenance notes;
  note_options(notes, list);
  FitOptions restored;
  OptionList again = describe(restored);
  restore_options(notes, again);
  for (const OptionDescriptor& option : list) {
    EXPECT_EQ(again[option.name].get() == option.get(), !option.note.empty()) << option.name;
  }
}

TEST_F(Options, MessagesSpellAnOptionAsTheCallerDoes) {
  const std::string message = error_from([] { train({}, {.jitter = {.scale = 3}}); });
  EXPECT_EQ(message, "`jitter.scale` is 3, but must be from 0 to 0.5");
  EXPECT_EQ(spelt_for(FrontEnd::kPython, message), "zoom is 3, but must be from 0 to 0.5");
  EXPECT_THAT(refused("train --positives a --zoom 3 -o m.json", 2),
              HasSubstr(": --zoom is 3, but"));
  EXPECT_THAT(refused("traincascade -data d -vec v -bg b -minHitRate 3", 2),
              HasSubstr(": -minHitRate is 3, but"));
  const char* advice =
      "a`b.png: run `fit` with `method=prefix`, `scene_negatives=false`, `psi=0.1`";
  EXPECT_EQ(spelt_for(FrontEnd::kCommandLine, advice),
            "a`b.png: run `fit` with --method prefix, --no-scene-negatives, --psi 0.1");
  EXPECT_EQ(spelt_for(FrontEnd::kPython, advice),
            "a`b.png: run `fit` with method='prefix', scene_negatives=False, psi=0.1");
}

TEST_F(Options, NamedJitterStandsWithoutTheRestInEitherOrder) {
  put_sign_data();
  for (const char* jitter : {"--no-jitter --rotation 30", "--rotation 30 --no-jitter"}) {
    ok(fmt::format("{} --learners 2 {} -o m.json", kQuickTraining, jitter));
    EXPECT_EQ(note_of(load_cascade(folder_ / "m.json")->provenance, "jitter"),
              "shift 0, scale 0, rotation 30, perspective 0, light 0");
  }
}

TEST(TrainPlan, AnOptionOfOneMethodChoosesItWhateverItsValue) {
  const auto method_of = [](const TrainOptions& options) {
    return plan_training({}, options).method;
  };
  EXPECT_EQ(method_of({.features = FeatureType::kLbp}), Method::kWaldBoost);
  EXPECT_EQ(method_of({.stage = {.stages = 23}}), Method::kViolaJones);
  EXPECT_EQ(method_of({.stage = {.stages = 24}}), Method::kViolaJones);
  EXPECT_EQ(method_of({.psi = 0.3}), Method::kPrefix);
  EXPECT_EQ(method_of({.format = ModelFormat::kOpenCv}), Method::kViolaJones);
  EXPECT_THAT(error_from([&] { method_of({.method = Method::kPrefix, .miss_rate = 0.2}); }),
              HasSubstr("`miss_rate` belongs to `method=waldboost`"));
}

TEST(TrainPlan, AColourModelRefusesWhatMeansNothingToIt) {
  const TrainOptions options{
      .mirror = true, .features = FeatureType::kChannels, .haar = {.free_middle = true}};
  EXPECT_THAT(error_from([&] { plan_training({}, options); }),
              HasSubstr("`haar.free_middle` means nothing to a colour model"));
}

TEST(TrainPlan, AnAugmentationNeverChoosesTheFamily) {
  const TrainingData scenes{.positives = {Scene::of(GrayImage({200, 150}), {{20, 20, 40, 40}})}};
  const auto refusal = [&](const Jitter& jitter) {
    return error_from([&] { plan_training(scenes, {.jitter = jitter}); });
  };
  EXPECT_THAT(refusal({.scale = 0.1}), HasSubstr("`jitter.scale` means nothing to a colour model"));
  EXPECT_THAT(refusal({.perspective = 20}), HasSubstr("`jitter.perspective`"));
  EXPECT_THAT(refusal(Jitter::none()), HasSubstr("`features=haar`"));
  EXPECT_EQ(plan_training(scenes, {.jitter = {.rotation = 90, .light = 2}}).features,
            FeatureType::kChannels);
  EXPECT_EQ(plan_training(scenes, {.window = {24, 24}, .jitter = {.scale = 0.1}}).reason,
            "a colour model has no `window`");
}

TEST(TrainPlan, AFullTrayIsNoSheetOfCrops) {
  const auto features_for = [](int pitch, int side) {
    std::vector<Rect> boxes(48);
    for (int i = 0; i < 48; ++i) boxes[i] = {i % 8 * pitch, i / 8 * pitch, side, side};
    return plan_training({.positives = {Scene::of(GrayImage({8 * pitch, 6 * pitch}), boxes)}}, {})
        .features;
  };
  EXPECT_EQ(features_for(40, 39), FeatureType::kChannels);
  EXPECT_EQ(features_for(24, 24), FeatureType::kHaar);
}

}  // namespace

}  // namespace haarvest
