// Long runs that are killed, run out of disk or time, or have little memory.

#include <csignal>
#include <thread>

#include "base/errors.h"
#include "base/stopwatch.h"
#include "haarvest/classifier.h"
#include "haarvest/media.h"
#include "support/channels.h"
#include "support/program.h"
#include "synthetic/synthetic.h"

namespace haarvest {
namespace {

class RunSafety : public WithProgram {
 protected:
  RunSafety() {
    put_sign_data();
    std::string table;
    Random random(1);
    for (int i = 0; i < 3000; ++i)
      table += fmt::format("{:.3f},{:.3f},{}\n", random.bell() + i % 2, random.bell(), i % 2);
    put("table.csv", table);
  }

  /// Kills the command at random moments, and resumes it each time. It ends in `model`.
  void expect_kills_change_nothing(const std::string& command, const std::string& model,
                                   const std::string& use, int kills) const {
    const Stopwatch watch;
    ok(command);
    const double seconds = watch.seconds();
    const std::string unbroken = get(model);
    Random random(1);
    for (int i = 0; i < kills; ++i) {
      fs::remove(folder_ / model);
      for (const auto& entry : fs::directory_iterator((folder_ / model).parent_path()))
        fs::remove(entry);
      const pid_t process = start(command);
      std::this_thread::sleep_for(std::chrono::duration<double>(random.between(0.1, 1) * seconds));
      kill(process, SIGKILL);
      wait_for(process);
      if (fs::exists(folder_ / model)) ok(use);
      if (!fs::exists(folder_ / model) || get(model) != unbroken) ok(command);
      ASSERT_EQ(get(model), unbroken) << "kill " << i;
    }
  }

  /// Interrupts the command once it has a checkpoint.
  ProgramRun interrupt(const std::string& command, const std::string& checkpoint,
                       int signal = SIGINT) const {
    const pid_t process = start(command);
    wait_until_exists(checkpoint);
    kill(process, signal);
    return wait_for(process);
  }

  const std::string training_ = kQuickTraining + std::string("--checkpoint-seconds 0 ");
  const std::string slow_training_ =
      "train --positives train/annotations.txt --negatives neg --window 14x14 ";
};

TEST_F(RunSafety, WaldBoostKilledAtTwentyRandomMomentsResumesToTheSameModel) {
  expect_kills_change_nothing(training_ + "--learners 40 --resume -o out/m.json", "out/m.json",
                              "detect out/m.json test/0.png", 20);
}

TEST_F(RunSafety, AnUnfinishedModelSaysWhatItCannotFindAndIsNotShipped) {
  Random random(1);
  const Cascade whole = random_channel_model(random);
  ModelInfo info = *whole;
  info.provenance = {{"stopped", "unfinished"}};
  save_cascade(Cascade({whole.branches().front()}, info), folder_ / "m.json");
  for (const char* command : {"detect m.json test/0.png", "inspect m.json"})
    EXPECT_THAT(ok(command).err, HasSubstr("It cannot find b.")) << command;
  for (const char* command : {"redact m.json test/0.png -o out.png", "export m.json -o out.c"}) {
    const ProgramRun refused = run(command);
    EXPECT_EQ(refused.status, 1) << command;
    EXPECT_THAT(refused.err, AllOf(HasSubstr("unfinished"), HasSubstr("--resume")));
  }
  EXPECT_FALSE(fs::exists(folder_ / "out.png") || fs::exists(folder_ / "out.c"));
}

TEST(LargePictures, AreRefusedBeforeTheyAreDecodedIfTheBudgetCannotHoldOne) {
  const auto read = [](const fs::path& /*file*/, int shrink) {
    EXPECT_EQ(shrink, kSizeOnly);
    Picture none;
    none.shrink = shrink;
    none.unshrunk = {12000, 9000};
    return none;
  };
  const TrainingData data{.positives = {{.file = "a.jpg", .annotations = {{50, 50, 20, 20}}}},
                          .read = read};
  for (const FeatureType features : {FeatureType::kChannels, FeatureType::kHaar}) {
    EXPECT_THAT(error_from([&] { train(data, {.features = features, .memory_megabytes = 800}); }),
                testing::ContainsRegex("needs about 1[0-9][0-9][0-9] MB"));
  }
}

TEST_F(RunSafety, SoDoViolaJonesTraincascadeAndFit) {
  const int kills = 3;
  expect_kills_change_nothing(training_ + "--resume -o a/m.xml", "a/m.xml",
                              "detect a/m.xml test/0.png", kills);
  ok("samples train --count 600 --size 14x14 -o pos.vec");
  expect_kills_change_nothing(
      "traincascade -data b -vec pos.vec -bg neg -w 14 -h 14 -numStages 12 -minHitRate 1",
      "b/cascade.xml", "detect b/cascade.xml test/0.png", kills);
  expect_kills_change_nothing(
      "fit table.csv --boost float --rounds 150 --checkpoint-seconds 0.02 --resume -o c/m.json",
      "c/m.json", "predict c/m.json table.csv", kills);
}

TEST_F(RunSafety, AnInterruptedRunLeavesAUsableModelBesideAnExistingOne) {
  ok(training_ + "--learners 3 -o m.json");
  const std::string finished = get("m.json");
  const ProgramRun run = interrupt(slow_training_ + "-o m.json", "m.json.checkpoint");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, AllOf(HasSubstr("m.partial.json"), HasSubstr("--resume")));
  EXPECT_EQ(get("m.json"), finished);
  ok("detect m.partial.json test/0.png");

  EXPECT_THAT(refused(slow_training_ + "--resume --seed 2 -o m.json"),
              HasSubstr("seed was 1 and is now 2"));
  put_picture("neg/0.png", synthetic::clutter({160, 120}, 99));
  EXPECT_THAT(refused(slow_training_ + "--resume -o m.json"), HasSubstr("backgrounds was"));
  put("m.json.checkpoint", get("m.json.checkpoint").substr(0, 4000));
  EXPECT_THAT(refused(slow_training_ + "--resume -o m.json"),
              HasSubstr("m.json.checkpoint: is damaged"));

  ok(training_ + "--learners 10 -o m.json");
  EXPECT_FALSE(fs::exists(folder_ / "m.partial.json") || fs::exists(folder_ / "m.json.checkpoint"));
}

TEST_F(RunSafety, AnInterruptedFitNamesChangedData) {
  EXPECT_EQ(
      interrupt("fit table.csv --rounds 100000 -o m.json", "m.json.checkpoint", SIGTERM).status, 1);
  ok("predict m.json table.csv");
  put("table.csv", "9" + get("table.csv").substr(1));
  EXPECT_THAT(refused("fit table.csv --rounds 100000 --resume -o m.json"),
              HasSubstr("data_checksum"));
}

TEST_F(RunSafety, AFullDiskHarmsNoModel) {
  for (const std::string& command :
       {training_ + "-o out/detector.json --learners ",
        std::string("fit table.csv -o out/classifier.json --rounds ")}) {
    const char* model = command.starts_with("fit") ? "out/classifier.json" : "out/detector.json";
    ok(command + "3");
    const std::string finished = get(model);
    const ProgramRun full = run(command + "200", "ulimit -f 8");
    EXPECT_EQ(full.status, 1);
    EXPECT_THAT(full.err, HasSubstr("cannot write"));
    EXPECT_EQ(get(model), finished);
  }
  for (const auto& entry : fs::directory_iterator(folder_ / "out"))
    EXPECT_NE(entry.path().extension(), ".tmp");
}

TEST_F(RunSafety, ATimeLimitEndsEndlessMiningWithAUsableModel) {
  EXPECT_THAT(ok("train --positives train/annotations.txt --negatives neg --window 14x14 --method "
                 "viola-jones --mining-effort 1000 "
                 "--target-false-alarm-rate 0 --time-limit 3 -o m.json")
                  .err,
              HasSubstr("the time limit was reached"));
  ok("detect m.json test/0.png");
  EXPECT_THAT(ok("fit table.csv --rounds 1000000 --time-limit 1 -o c.json").err,
              HasSubstr("the time limit was reached"));
}

TEST_F(RunSafety, ATimeLimitKeepsTheCheckpointAndResumingLosesNothing) {
  const std::string endless = slow_training_ +
                              "--method viola-jones --mining-effort 1000 --target-false-alarm-rate "
                              "0 --checkpoint-seconds 999 -o m.json --time-limit 3 ";
  EXPECT_THAT(ok(endless).err, HasSubstr("m.json.checkpoint is kept"));
  const int learners = load_cascade(folder_ / "m.json").weak_count();
  EXPECT_THAT(run(endless + "--resume").err,
              HasSubstr("Resuming after " + counted(learners, "learner")));
  EXPECT_GE(load_cascade(folder_ / "m.json").weak_count(), learners);
  EXPECT_THAT(ok(training_ + "--learners 6 -o m.json").err, HasSubstr("over the checkpoint"));

  const std::string finished = get("m.json");
  EXPECT_THAT(refused(training_ + "--learners 3 --resume -o m.json"),
              AllOf(HasSubstr("no checkpoint"), HasSubstr("m.json has 6 learners")));
  EXPECT_EQ(get("m.json"), finished);
  EXPECT_EQ(load_cascade(folder_ / "m.partial.json").weak_count(), 3);
}

TEST_F(RunSafety, TwoRunsOnOneOutputAreRefused) {
  const pid_t first = start("fit table.csv --rounds 1000000 -o m.json");
  wait_until_exists("m.json.checkpoint");
  EXPECT_THAT(refused("fit table.csv -o m.json"), HasSubstr("another run is using it"));
  EXPECT_THAT(run(training_ + "-o m.json").err,
              testing::AnyOf(HasSubstr("another run is using it"), HasSubstr("as a detector")));
  kill(first, SIGKILL);
  wait_for(first);
  ok("fit table.csv --rounds 3 -o m.json");
  EXPECT_FALSE(fs::exists(folder_ / ".m.json.checkpoint.lock"));
}

TEST_F(RunSafety, FitKeepsToAMemoryBudget) {
  for (int i = 0; i < 200; ++i)
    put_picture(fmt::format("classes/{}/{}.png", i % 2, i), synthetic::clutter({32, 32}, i));
  const std::string command = "fit classes --size 128x128 --rounds 1 --learner stump -o m.json ";
  EXPECT_GT(ok(command).peak_megabytes, 130);
  EXPECT_LT(ok(command + "--memory 130").peak_megabytes, 130);
  EXPECT_THAT(refused(command + "--memory 130 --jitter 8", 2), HasSubstr("raise --memory"));
  EXPECT_THAT(refused("fit table.csv --boost float --rounds 100000 --memory 200 -o m.json", 2),
              HasSubstr("fewer --rounds"));
}

TEST_F(RunSafety, ALargeWindowAndLargeBackgroundsKeepToTheMemoryBudget) {
  const std::string picture = encode_picture(synthetic::clutter({1500, 1400}, 1), ".jpg");
  for (int i = 0; i < 200; ++i)
    put(fmt::format("large/{}.jpg", i), picture);  // 420 MB when decoded.
  const std::string command =
      "train --positives train/annotations.txt --negatives large --window 80x40 --shapes all "
      "--stages 2 --mining-effort 0.02 -o m.json --memory ";
  EXPECT_LT(ok(command + "380").peak_megabytes, 380);
  EXPECT_THAT(refused(command + "100", 2), HasSubstr("needs about"));
}

TEST_F(RunSafety, StreamedBackgroundsGiveTheSameModel) {
  for (int i = 0; i < 20; ++i)
    put_picture(fmt::format("neg/large{}.jpg", i), synthetic::clutter({1200, 1000}, i % 2));
  const std::string command =
      "train --positives train/annotations.txt --negatives neg --window 14x14 --positive-samples "
      "500 "
      "--negative-samples 500 --stages 3 --mining-effort 0.01 ";
  ok(command + "-o kept.json");
  ok(command + "--memory 155 -o streamed.json");
  EXPECT_EQ(get("kept.json"), get("streamed.json"));
}

TEST_F(RunSafety, DetectionTakesUnderTenBytesAPixel) {
  put_picture("small.jpg", synthetic::clutter({64, 64}, 1));
  put_picture("large.jpg", synthetic::clutter({5000, 4000}, 1));
  const double base = ok("detect face small.jpg").peak_megabytes;
  EXPECT_LT(ok("detect face large.jpg --draw out").peak_megabytes - base, 10 * 20.0);
}

}  // namespace
}  // namespace haarvest
