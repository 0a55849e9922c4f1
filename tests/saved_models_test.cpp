// Files that a release wrote. They must open, whole, in every later one: never regenerate them.

#include "base/files.h"
#include "haarvest/labelled.h"
#include "support/channels.h"
#include "train/checkpoint.h"
#include "train/integral/state.h"

namespace haarvest {
namespace {

const fs::path kSaved = fs::path(HAARVEST_SOURCE_DIR) / "tests/data";

TEST(Version1, CascadesOpenWholeAndStillDetect) {
  for (const char* name : {"v1-waldboost.json", "v1-lbp-trees.json"}) {
    const Cascade cascade = load_cascade(kSaved / name);
    EXPECT_EQ(format_cascade(cascade, ModelFormat::kJson), read_file(kSaved / name));
    EXPECT_GE(evaluate(Detector(cascade), sign_scenes(20, 3), {}).at_false_detections(3).found, 17)
        << name;
  }
}

TEST(Version2, AChannelModelOpensWholeAndStillDetects) {
  const Cascade cascade = load_cascade(kSaved / "v2-channels.json");
  EXPECT_EQ(format_cascade(cascade, ModelFormat::kJson), read_file(kSaved / "v2-channels.json"));
  EXPECT_GT(evaluate(Detector(cascade), street_scenes(20, 3, 32), {}).map50(), 0.9);
}

using Version2Checkpoint = InFolder;

TEST_F(Version2Checkpoint, ResumesWithItsBudgetOfFlash) {
  TrainOptions options{
      .mirror = true, .effort = 0.02, .checkpoint = folder_ / "run", .resume = true};
  fs::copy_file(kSaved / "v2.checkpoint", options.checkpoint);
  const Cascade saved = read_checkpoint(options.checkpoint, 2).value().model;
  const Cascade finished = train(street_data(), options).cascade.value();
  EXPECT_THAT(why_unfinished(saved), HasSubstr("only roughly"));
  EXPECT_EQ(why_unfinished(finished), "");
  EXPECT_TRUE(finished.branches()[0].refiners == saved.branches()[0].refiners);
  EXPECT_THAT(finished->provenance, testing::Contains(testing::Pair("flash", "128")));
  EXPECT_GT(evaluate(Detector(finished), street_scenes(20, 3), {}).map50(), 0.8);
}

TEST(Version1, ClassifiersOpenWholeAndStillPredict) {
  for (const char* name : {"v1-wald-trees.json", "v1-direct-bins.json"}) {
    const Classifier model = load_classifier(kSaved / name);
    EXPECT_EQ(format_classifier(model), read_file(kSaved / name));
    const LabelledData data = read_labelled_for(model, kSaved / "seeds.csv", true);
    EXPECT_LT(evaluate(model, *data.features, data.labels).error, 0.15) << name;
  }
}

TEST(Version1Checkpoint, OpensWhole) {
  EXPECT_EQ(format_state(load_state(kSaved / "v1.checkpoint").value()),
            read_file(kSaved / "v1.checkpoint"));
}

}  // namespace
}  // namespace haarvest
