#include "base/files.h"
#include "haarvest/classifier.h"
#include "support/support.h"
#include "synthetic/synthetic.h"

namespace haarvest {
namespace {

using Models = InFolder;

const std::string kSmallXml = R"(<?xml version="1.0"?>
<opencv_storage><cascade>
<stageType>BOOST</stageType><featureType>HAAR</featureType>
<height>20</height><width>12</width>
<stages><_><stageThreshold>-1.</stageThreshold><weakClassifiers>
<_><internalNodes>0 -1 0 1e-3</internalNodes><leafValues>1 <!-- a comment --> -2.5</leafValues></_>
</weakClassifiers></_></stages>
<features><_><rects><_>0 0 12 20 -1.</_><_>0 10 12 10 2.</_></rects></_></features>
</cascade></opencv_storage>)";

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string refusal_of(const std::string& text) {
  return error_from([&] { parse_cascade(text, "m"); });
}

TEST_F(Models, SurviveJsonExactly) {
  for_all_seeds(20, [](Random& random) {
    IntegralCascade cascade =
        random_cascade({random.chance(0.3) ? FeatureType::kLbp : FeatureType::kHaar}, random);
    cascade.stages.back().parent = 0;
    cascade.extent = random.chance(0.5) ? cascade.window : Size{};
    const Cascade model(cascade, {.provenance = {{"z", "a \"quoted\" <note>"}, {"a", "é"}}});
    EXPECT_TRUE(parse_cascade(format_cascade(model, ModelFormat::kJson)) == model);
  });
}

TEST_F(Models, NewToOldToNewLeavesDetectionsUnchanged) {
  const GrayImage picture = synthetic::clutter({90, 70}, 1);
  for_all_seeds(15, [&](Random& random) {
    const Cascade cascade(random_cascade({FeatureType::kHaar, true}, random));
    const Cascade old = parse_cascade(format_cascade(cascade, ModelFormat::kOpenCvOld));
    const Cascade back = parse_cascade(format_cascade(old, ModelFormat::kOpenCv));
    EXPECT_EQ(Detector(back).detect(picture), Detector(cascade).detect(picture));
  });
}

TEST_F(Models, AStageTreeSurvivesTheOldLayoutOnly) {
  IntegralCascade tree = *parse_cascade(kSmallXml).integral();
  tree.stages.resize(4, tree.stages[0]);
  tree.stages[2].parent = 0;
  const Cascade read = parse_cascade(format_cascade(Cascade(tree), ModelFormat::kOpenCvOld));
  EXPECT_EQ(read.integral()->stages[2].parent, 0);
  EXPECT_THAT(error_from([&] { format_cascade(read, ModelFormat::kOpenCv); }),
              HasSubstr("opencv-old"));
}

TEST_F(Models, WhatOpenCvCannotHoldIsRefusedWithTheOptionThatFits) {
  const auto refusal = [](const IntegralCascade& cascade, ModelFormat format) {
    return error_from([&] { format_cascade(Cascade(cascade), format); });
  };
  IntegralCascade dim = *parse_cascade(kSmallXml).integral();
  IntegralCascade binned = dim;
  dim.min_deviation = 3;
  binned.stages[0].weak[0] = {.bins = Bins{}, .outputs = {1, 2, 3}};
  Random random(1);
  EXPECT_THAT(refusal(dim, ModelFormat::kOpenCv), HasSubstr("`min_deviation=10`"));
  EXPECT_THAT(refusal(binned, ModelFormat::kOpenCv), HasSubstr("`method=viola-jones`"));
  EXPECT_THAT(refusal(random_cascade({FeatureType::kLbp, true}, random), ModelFormat::kOpenCvOld),
              HasSubstr("`features=haar`"));
}

TEST_F(Models, LoadHoweverTheyWereSaved) {
  const Cascade expected = parse_cascade(kSmallXml);
  EXPECT_EQ(expected.integral()->stages[0].weak[0].outputs, (std::vector{1.0F, -2.5F}));
  EXPECT_EQ(parse_cascade("\xEF\xBB\xBF" + replaced(kSmallXml, "\n", "\r\n")), expected);
  EXPECT_EQ(parse_cascade(replaced(kSmallXml, "0 -1 0 1e-3", "7 9 0 1e-3")),
            expected);  // As in OpenCV.
  ASSERT_EQ(std::system(("gzip " + put("m.xml", kSmallXml).string()).c_str()), 0);
  EXPECT_EQ(load_cascade(folder_ / "m.xml.gz"), expected);
}

TEST_F(Models, StockCascadesAreFoundByName) {
  SKIP_WITHOUT(kStockFolder / "haarcascades");
  EXPECT_EQ(load_cascade("haarcascade_frontalface_alt2.xml").integral()->window, (Size{20, 20}));
  EXPECT_EQ(load_cascade("frontalface_default").integral()->stages.size(), 25U);
  EXPECT_EQ(load_cascade("lbpcascade_frontalface.xml").integral()->feature_type, FeatureType::kLbp);
  EXPECT_THAT(error_from([] { load_cascade("haarcascade_unicorn.xml"); }),
              HasSubstr("no such model"));
}

TEST_F(Models, DamageIsLocated) {
  EXPECT_THAT(refusal_of(""), HasSubstr("m: is empty"));
  EXPECT_THAT(refusal_of(kSmallXml.substr(0, 300)), HasSubstr("m: line 6: damaged XML"));
  EXPECT_THAT(refusal_of(replaced(kSmallXml, "1e-3", "1,5")),
              AllOf(HasSubstr("line 6"), HasSubstr("'1,5'")));
  EXPECT_THAT(refusal_of(replaced(kSmallXml, "0 -1 0 1e", "0 -1 4 1e")),
              HasSubstr("stage 0, weak classifier 0: uses feature 4"));
  EXPECT_THAT(refusal_of(replaced(kSmallXml, "0 -1 0 1e-3", "1 -1 0 0 1 -2 0 0")),
              HasSubstr("weak classifier 0"));
  EXPECT_THAT(refusal_of(replaced(kSmallXml, "</rects>", "</rects><tilted>1</tilted>")),
              HasSubstr("feature 0 reaches outside"));
  EXPECT_THAT(refusal_of(replaced(kSmallXml, ">HAAR<", ">HOG<")),
              AllOf(HasSubstr("HOG"), HasSubstr("Haar or LBP")));
  EXPECT_THAT(refusal_of(replaced(kSmallXml, ">20</height><width>12", ">12</height><width>20")),
              AllOf(HasSubstr("feature 0"), HasSubstr("fits 12x20, so swap")));

  const std::string json = format_cascade(parse_cascade(kSmallXml), ModelFormat::kJson);
  EXPECT_THAT(refusal_of(json.substr(0, json.size() / 2)),
              HasSubstr("damaged JSON: parse error at line"));
  EXPECT_THAT(refusal_of(replaced(json, "\"version\": 1", "\"version\": 4")), HasSubstr("upgrade"));
  EXPECT_THAT(refusal_of(replaced(json, "\"left\":0", "\"left\":[]")),
              HasSubstr("stages[0].weak[0].nodes[0].left must be a number"));
  EXPECT_THAT(error_from([&] { parse_classifier(json); }), HasSubstr("`train` makes cascades"));
}

TEST_F(Models, PackedOutputsAreReadInTurnAndMustFit) {
  const std::string listed = format_cascade(parse_cascade(kSmallXml), ModelFormat::kJson);
  const std::size_t start = listed.find("\"outputs\":");
  const auto with = [&](const std::string& base64) {
    std::string json = listed;
    json.replace(start, listed.find(']', start) + 1 - start, "\"outputs\":2");
    return replaced(json, "\"version\": 1", R"("version": 3, "packed_outputs": ")" + base64 + '"');
  };
  EXPECT_THAT(parse_cascade(with("AAAAPwAAAMA=")).integral()->stages[0].weak[0].outputs,
              testing::ElementsAre(0.5F, -2.0F));
  EXPECT_THAT(refusal_of(with("AAAAPw==")), HasSubstr("weak[0].outputs goes past packed_outputs"));
  EXPECT_THAT(refusal_of(with("AAAAPwAAAMAAAAAA")), HasSubstr("packed_outputs holds more"));
  EXPECT_THAT(refusal_of(with("AAAAPwAAwH8=")), HasSubstr("weak classifier 0"));  // Not a number.
}

TEST_F(Models, LimitsAreRefusedByName) {
  EXPECT_THAT(refusal_of("{\"a\":" + std::string(100000, '[')), HasSubstr("limit of 64"));
  EXPECT_THAT(refusal_of(replaced(kSmallXml, ">20<", ">20000<")), HasSubstr("from 3 to 1024"));
  fs::resize_file(put("huge.json", "{"), std::uintmax_t{1} << 30U);
  EXPECT_THAT(error_from([&] { load_cascade(folder_ / "huge.json"); }),
              HasSubstr("limit of 256 MB"));
}

TEST_F(Models, AFailedSaveLeavesTheOldFileAndNoLitter) {
  const fs::path file = put("kept.xml", "old");
  IntegralCascade dim = *parse_cascade(kSmallXml).integral();
  dim.min_deviation = 3;
  EXPECT_THROW(save_cascade(Cascade(dim), file), Error);
  EXPECT_EQ(get("kept.xml"), "old");
  save_cascade(parse_cascade(kSmallXml), file);
  EXPECT_EQ(load_cascade(file).integral()->window, dim.window);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_), {}), 1);
}

}  // namespace
}  // namespace haarvest
