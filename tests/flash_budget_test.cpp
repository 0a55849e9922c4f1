#include "train/channels/flash_budget.h"

#include "base/errors.h"
#include "haarvest/export_c.h"
#include "support/channels.h"

namespace haarvest {
namespace {

std::size_t flash_of(const TrainResult& result) {
  return format_c(*result.cascade, "model").flash_bytes();
}

TEST(FlashBudget, AChannelModelFillsItAndStillFindsItsObjects) {
  TrainOptions options = quick_channel_options();
  options.flash_kilobytes = 24;
  const TrainResult result = train(street_data(), options);
  EXPECT_EQ(result.cascade->feature_type(), FeatureType::kChannels);
  EXPECT_LE(flash_of(result), 24'000U);
  EXPECT_GE(flash_of(result), 21'000U);
  EXPECT_GT(result.held_out->map50(), 0.9);
}

TEST(FlashBudget, ThereIsNoneUnlessItIsGiven) {
  const std::vector<Branch> branches(3);
  EXPECT_EQ(channels::FlashBudget({}, branches, {"a", "b", "c"}).share(), 1);
  EXPECT_LT(channels::FlashBudget({.flash_kilobytes = 128}, branches, {"a", "b", "c"}).share(),
            0.5);
}

TEST(FlashBudget, HoldsForEveryKindOfHaarAndLbpCascade) {
  TrainOptions trees = quick_options(Method::kPrefix);
  trees.learner.depth = 3;
  trees.haar.free_middle = true;
  TrainOptions stages = quick_options(Method::kViolaJones);
  stages.features = FeatureType::kLbp;
  stages.stage.false_alarm_rate = 0.05;
  stages.target_false_alarm_rate = 0;
  for (TrainOptions options : {quick_options(Method::kWaldBoost), trees, stages}) {
    options.flash_kilobytes = 11;
    const TrainResult result = train(sign_data(), options);
    EXPECT_LE(flash_of(result), 11'000U);
    EXPECT_EQ(result.stop, StopReason::kLongEnough);
  }
}

TEST(FlashBudget, WhatCannotFitIsRefusedBeforeTraining) {
  const auto refusal = [](const TrainingData& data, TrainOptions options, int kilobytes) {
    options.flash_kilobytes = kilobytes;
    return error_from([&] {
      train(data, options, {.stage = [](const auto&...) { ADD_FAILURE() << "it trained"; }});
    });
  };
  EXPECT_THAT(refusal(street_data(), quick_channel_options(), 12),
              testing::ContainsRegex("at least `flash_kilobytes=1[3-9]`"));
  TrainOptions haar = quick_options(Method::kWaldBoost);
  EXPECT_THAT(refusal(sign_data(), haar, 2), HasSubstr("at least `flash_kilobytes=11`"));
  haar.haar.shapes = shapes_of(HaarSet::kAll);
  EXPECT_THAT(refusal(sign_data(), haar, 100), HasSubstr("tilted"));
}

}  // namespace
}  // namespace haarvest
