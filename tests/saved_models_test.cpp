// Files that a release wrote. They must open, whole, in every later one: never regenerate them.

#include <nlohmann/json.hpp>

#include "base/base64.h"
#include "base/bytes.h"
#include "base/files.h"
#include "base/json.h"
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

/// A model's file with its trees unpacked, by the rules of docs/formats.md.
Json as_version_2(const std::string& text) {
  Json model = Json::parse(text);
  model["version"] = 2;
  for (Json& group : model["groups"]) {
    for (Json& trees : group) {
      if (!trees.contains("packed")) continue;
      const std::string bytes = from_base64(trees["packed"].get<std::string>());
      const std::size_t end = bytes.size() / (20 + 16 * trees["outputs"].get<std::size_t>()) * 20;
      trees.erase("packed");
      Json& tests = trees["tests"] = Json::array();
      for (std::size_t at = 0; at < end; at += 5) {
        tests.push_back(little_endian(bytes.substr(at, 2)));
        tests.push_back(little_endian(bytes.substr(at + 2, 2)));
        tests.push_back(static_cast<std::int8_t>(bytes[at + 4]));
      }
      const std::string leaves = bytes.substr(end);
      trees["leaves"] = std::vector<std::int8_t>(leaves.begin(), leaves.end());
    }
  }
  return model;
}

TEST(Version2, AChannelModelOpensWholeAndStillDetects) {
  const Cascade cascade = load_cascade(kSaved / "v2-channels.json");
  const std::string packed = format_cascade(cascade, ModelFormat::kJson);
  EXPECT_EQ(as_version_2(packed), Json::parse(read_file(kSaved / "v2-channels.json")));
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
