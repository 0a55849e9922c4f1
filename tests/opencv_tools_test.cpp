// traincascade and createsamples, in the situations in which OpenCV's own fail their users.

#include "base/errors.h"
#include "base/text.h"
#include "haarvest/media.h"
#include "support/opencv_peer.h"
#include "support/program.h"
#include "synthetic/synthetic.h"

namespace haarvest {
namespace {

class OpenCvTools : public WithProgram {
 protected:
  OpenCvTools() {
    put_sign_data();
    Cutout sign = synthetic::sign(64);
    put_picture("logo.png", sign.gray);
    for (int i = 0; i < 64 * 64; ++i) {
      if (sign.alpha.row(0)[i] == 0) sign.gray.row(0)[i] = 150;
    }
    put_picture("keyed.png", sign.gray);
  }

  void put_vec(int count) const {
    ok(
        fmt::format("createsamples -img keyed.png -bg neg/bg.txt -vec pos.vec -num {} -w 14 -h 14 "
                    "-bgcolor 150 -bgthresh 0 "
                    "-maxxangle 0.7 -maxyangle 0.7 -maxzangle 0.4",
                    count));
  }

  static std::string training(const std::string& more) {
    return "traincascade -vec pos.vec -bg neg/bg.txt -w 14 -h 14 -numNeg 400 " + more;
  }
};

TEST_F(OpenCvTools, ATutorialsTwoCommandsGiveACascadeThatOpenCvRuns) {
  put_vec(500);
  const std::string log =
      ok(training(
             "-data out -numPos 500 -numStages 10 -featureType HAAR -mode ALL -minHitRate 0.999 "
             "-maxFalseAlarmRate 0.2 -precalcValBufSize 2048 -precalcIdxBufSize 2048"))
          .err;
  EXPECT_THAT(log, AllOf(HasSubstr("positives"), HasSubstr("  500  ")));
  const OpenCvPeer peer(folder_ / "out/cascade.xml");
  int found = 0;
  for (const Scene& scene : sign_scenes(10, 3)) {
    for (const OpenCvDetection& hit : peer.detect(*scene.pixels, {}))
      found += overlap(hit.box, scene.objects({})[0]) > 0.4 ? 1 : 0;
  }
  EXPECT_GE(found, 8);
}

TEST_F(OpenCvTools, AStaleCountOrTooFewPositivesAreReportedAndUsed) {
  put_vec(1000);
  put("pos.vec", get("pos.vec").substr(0, 12 + 100 * (1 + 2 * 14 * 14)));
  EXPECT_THAT(ok(training("-data out -numPos 200 -numStages 2")).err,
              AllOf(HasSubstr("says 1000 samples, but it holds 100"), HasSubstr("-numPos is 200"),
                    HasSubstr("  100  ")));
}

TEST_F(OpenCvTools, BackgroundListsLoadAsPeopleWriteThem) {
  put_vec(100);
  put("neg/bg.txt",
      "\xEF\xBB\xBF"
      "0.png  \r\n\r\nneg/1.png\r\n" +
          (folder_ / "neg/2.png").string() + "\r\ngone.png\r\n");
  EXPECT_THAT(ok(training("-data out -numStages 1")).err,
              AllOf(HasSubstr("3 backgrounds"), HasSubstr("bg.txt: line 5")));
  EXPECT_THAT(ok("createsamples -img logo.png -bg neg/bg.txt -info made/info.lst").err,
              HasSubstr("Created 3 scenes"));
  EXPECT_THAT(run("check made/info.lst --negatives neg/bg.txt").out,
              AllOf(HasSubstr("3 objects"), HasSubstr("Backgrounds:  3 pictures")));
  put("neg/bg.txt", "gone.png\n");
  EXPECT_THAT(refused(training("-data other")), HasSubstr("gone.png"));
}

TEST_F(OpenCvTools, EasyDataStopsEarlyInPlainWords) {
  put_vec(100);
  EXPECT_THAT(
      ok(training("-data out -numStages 20")).err,
      AllOf(HasSubstr("Training stopped because"), HasSubstr("The model is"), HasSubstr("\n- ")));
}

TEST_F(OpenCvTools, OneThreadAndFourWriteTheSameFile) {
  put_vec(300);
  ok(training("-data one -numStages 4 -numThreads 1 -featureType LBP"));
  ok(training("-data four -numStages 4 -numThreads 4 -featureType LBP"));
  EXPECT_EQ(get("one/cascade.xml"), get("four/cascade.xml"));
}

TEST_F(OpenCvTools, AFolderIsResumedCutShortOrRefused) {
  put_vec(500);
  const std::string flags = "-data out -minHitRate 0.95 -maxFalseAlarmRate 0.1 -mode ALL ";
  ok(training(flags + "-numStages 1 -maxWeakCount 1"));
  EXPECT_THAT(refused(training(flags + "-featureType LBP")),
              AllOf(HasSubstr("-featureType was HAAR and is now LBP"),
                    HasSubstr("-maxWeakCount was 1"), HasSubstr("start afresh")));
  const IntegralCascade first = *load_cascade(folder_ / "out/cascade.xml").integral();
  EXPECT_THAT(ok(training(flags + "-numStages 3 -maxWeakCount 1")).err,
              HasSubstr("Going on from the 1 stage"));
  EXPECT_GT(load_cascade(folder_ / "out/cascade.xml").integral()->stages.size(), 1U);
  ok(training(flags + "-numStages 1 -maxWeakCount 1"));
  const IntegralCascade again = *load_cascade(folder_ / "out/cascade.xml").integral();
  EXPECT_EQ(again.stages, first.stages);
  EXPECT_EQ(again.features, first.features);
}

TEST_F(OpenCvTools, StageFilesNumberFeaturesAsOpenCvDoes) {
  put("out/params.xml",
      "<opencv_storage><params><featureType>HAAR</featureType><height>14</height><width>14</"
      "width><stageParams>"
      "<boostType>GAB</boostType><minHitRate>9.9500000476837158e-01</"
      "minHitRate><maxFalseAlarm>5.0e-01</maxFalseAlarm>"
      "<weightTrimRate>9.4999999999999996e-01</weightTrimRate><maxDepth>1</"
      "maxDepth><maxWeakCount>100</maxWeakCount>"
      "</stageParams><featureParams><mode>BASIC</mode></featureParams></params></opencv_storage>");
  put("out/stage0.xml",
      "<opencv_storage><stage0><stageThreshold>0.</"
      "stageThreshold><weakClassifiers><_><internalNodes>0 -1 7 0.1"
      "</internalNodes><leafValues>1. "
      "-1.</leafValues></_></weakClassifiers></stage0></opencv_storage>");
  ok(training("-data out -numStages 1"));
  // The eighth feature: three bars across, with cells of 1x2 and the middle weighed by 2.
  EXPECT_EQ(load_cascade(folder_ / "out/cascade.xml").integral()->features[0],
            (Feature{{{{0, 0, 3, 2}, -1}, {{1, 0, 1, 2}, 2}}}));
}

TEST_F(OpenCvTools, SlipsAndImpossibleRequestsAreRefusedAtOnce) {
  EXPECT_THAT(refused(training("-data out -LBP"), 2),
              HasSubstr("'-LBP' is no flag of traincascade; did you mean -featureType LBP?"));
  EXPECT_THAT(ok("createsamples -img logo.png -vec a.vec maxzangle 0.5 -num 5").err,
              AllOf(HasSubstr("Passing over 'maxzangle'"), HasSubstr("did you mean -maxzangle?")));
  EXPECT_EQ(read_vec(folder_ / "a.vec").scenes.size(), 5U);
  EXPECT_THAT(refused(training("-data out -numPos"), 2), HasSubstr("-numPos needs a value"));
  EXPECT_THAT(refused(training("-data out -numPos many"), 2), HasSubstr("numPos"));
  EXPECT_THAT(refused(training("-data out -featureType HOG"), 2), HasSubstr("HAAR or LBP"));
  EXPECT_THAT(refused(training("-data out -featureType LBP -baseFormatSave"), 2),
              HasSubstr("cannot hold LBP"));
  EXPECT_FALSE(fs::exists(folder_ / "out"));
}

TEST_F(OpenCvTools, CroppingReportsFaultyLinesAndKeepsTheRest) {
  put("train/a b.png", get("train/0.png"));
  put("train/info.dat",
      "1.png 1 150 100 30 30\n2.png 1 5 5 0 0\ngone.png 1 1 1 20 20\na b.png 1 10 10 24 24\n");
  EXPECT_THAT(
      refused("createsamples -info train/info.dat -vec a.vec -show"),
      AllOf(HasSubstr("line 1: a box overhangs"), HasSubstr("line 2"), HasSubstr("line 3")));
  EXPECT_EQ(
      *read_vec(folder_ / "a.vec").scenes.at(1).pixels,
      Picture(GrayImage(read_picture(folder_ / "train/0.png").view().crop({10, 10, 24, 24}))));
  EXPECT_TRUE(fs::exists(folder_ / "a.vec.png"));
}

TEST_F(OpenCvTools, DistortionFlagsHaveTheirMeanings) {
  const auto centre_and_corner = [&](const std::string& flags) {
    ok("createsamples -img logo.png -vec a.vec -num 1 -w 64 -h 64 -maxxangle 0 -maxyangle 0 "
       "-maxzangle 0 -maxidev 0 " +
       flags);
    const GrayImage sample = *read_vec(folder_ / "a.vec").scenes.at(0).pixels;
    return std::pair<int, int>(sample.row(32)[32], sample.row(0)[0]);
  };
  EXPECT_EQ(centre_and_corner("-bgthresh 0"), std::pair(25, 70));
  EXPECT_EQ(centre_and_corner("-bgthresh 0 -inv"), std::pair(230, 185));
  EXPECT_EQ(centre_and_corner("-bgcolor 10 -bgthresh 20"), std::pair(10, 70));
}

TEST_F(OpenCvTools, AFolderOfCropsBecomesOneVecAndMergingNamesBadInputs) {
  for (int i = 0; i < 76; ++i)
    put_picture(fmt::format("crops/{}.png", i), synthetic::clutter({40, 40}, i));
  ok("samples crops --count 1500 --size 24x24 -o many.vec");
  ok("samples logo.png --count 5 --size 20x20 -o small.vec");
  put("empty.vec", "");
  put("cut.vec", get("many.vec").substr(0, 5000));
  EXPECT_THAT(refused("samples many.vec empty.vec cut.vec small.vec -o all.vec"),
              AllOf(HasSubstr("empty.vec: is empty"), HasSubstr("cut.vec"), HasSubstr("truncated"),
                    HasSubstr("small.vec: its samples have 400")));
  EXPECT_FALSE(fs::exists(folder_ / "all.vec"));
  ok("samples many.vec cut.vec -o all.vec");
  EXPECT_EQ(read_vec(folder_ / "all.vec").scenes.size(), 1504U);
}

}  // namespace
}  // namespace haarvest
