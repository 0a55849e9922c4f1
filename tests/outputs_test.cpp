// What a run may replace, and what it leaves behind.

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "base/files.h"
#include "base/format.h"
#include "base/processor_quota.h"
#include "base/system_calls.h"
#include "haarvest/media.h"
#include "support/program.h"
#include "synthetic/synthetic.h"

namespace haarvest {
namespace {

class OutputFiles : public WithProgram {
 protected:
  /// As a camera would write it, with no mark of ours.
  void put_photograph(const std::string& name) const {
    put(name, encode_picture(synthetic::clutter({80, 80}, 1), ".png"));
  }
};

TEST_F(OutputFiles, ReplaceNoInputNoOtherOutputAndNoForeignPicture) {
  for (const char* name : {"a.png", "out/a.png"}) put_photograph(name);
  put_picture("own.png", GrayImage({80, 80}));
  put("info.txt", "own.png 1 10 10 50 50\n");
  put("t.csv", "x,y\n1,a\n2,b\n");
  for (const auto& [command, cause] :
       {std::pair{"detect face a.png --draw out", "did not write as a drawing"},
        {"check info.txt --sheet a.png", "did not write as a drawing"},
        {"check info.txt --sheet own.png", "replace an input"},
        {"eval face . --report info.txt", "did not write as a report"},
        {"eval face . --report r --detections ./r", "two outputs"},
        {"fit t.csv -o m.json --report m.json", "two outputs"}}) {
    EXPECT_THAT(refused(command, 2), HasSubstr(cause)) << command;
  }
  EXPECT_EQ(get("out/a.png"), get("a.png"));
  for (int run = 0; run < 2; ++run) ok("detect face a.png --draw again");
}

TEST_F(OutputFiles, EachReplacesOnlyAnEarlierOneOfItsKind) {
  put_sign_data();
  put("t.csv", "x,y\n1,a\n2,b\n3,a\n4,b\n");
  put_photograph("a.png");
  shell("ffmpeg -v error -loop 1 -i a.png -frames:v 2 clip.mp4");
  // Each has the ending of its file, and commands of one kind.
  const std::vector<std::vector<std::string>> kinds{
      {".json", "export face -o", std::string(kQuickTraining) + "--learners 5 -o"},
      {".json", "fit t.csv --rounds 2 -o"},
      {".json", "convert test --to coco -o"},
      {".json", "eval face test --detections"},
      {".json", "eval face test --report", "fit t.csv --rounds 2 -o fitted.json --report"},
      {".xml", "export frontalface_alt2 -o"},
      {".c", "export face -o"},
      {".vec", "samples a.png --count 2 -o", "createsamples -img a.png -bgthresh 0 -num 2 -vec"},
      {".png", "check test --sheet", "inspect face --draw"},
      {".png", "redact face a.png -o"},
      {".mp4", "track face clip.mp4 --draw"},
      {".mp4", "redact face clip.mp4 -o"}};
  for (const std::vector<std::string>& kind : kinds) {
    const std::string file = "out" + kind[0];
    put(file, "");
    for (std::size_t i = 1; i <= kind.size(); ++i) ok(kind[i < kind.size() ? i : 1] + " " + file);
    const std::string own = get(file);
    for (const std::vector<std::string>& other : kinds) {
      for (std::size_t i = 1; other[0] == kind[0] && other != kind && i < other.size(); ++i)
        EXPECT_THAT(refused(other[i] + " " + file, 2), HasSubstr("would replace")) << other[i];
    }
    EXPECT_EQ(get(file), own);
    put(file, "{\"someone\": \"else's\"");
    EXPECT_THAT(refused(kind[1] + " " + file, 2), HasSubstr("would replace")) << kind[1];
    fs::remove(folder_ / file);
  }
  ok("convert test --to coco -o mended.json");
  std::string mended = get("mended.json");
  put("mended.json", mended.insert(mended.find("\"bbox\":[") + 8, "1"));
  EXPECT_THAT(refused("convert test --to coco -o mended.json", 2), HasSubstr("changed since"));
  const std::string info = get("test/annotations.txt");
  const std::string pasting = "createsamples -img a.png -bgthresh 0 -bg neg/bg.txt -num 2 -info ";
  refused(pasting + "test/annotations.txt", 2);
  EXPECT_EQ(get("test/annotations.txt"), info);
  for (int run = 0; run < 2; ++run) ok(pasting + "made/info.txt");
}

TEST_F(OutputFiles, AFolderAppearsWholeOrNotAtAll) {
  for (const char* name : {"set/a", "set/b"}) put_photograph(std::string(name) + ".png");
  put("set/a.txt", "0 0.5 0.5 0.2 0.2\n");
  std::string rows;
  for (int i = 0; i < 2000; ++i) rows += fmt::format("0 0.5 0.5 0.2 0.2{:04}\n", i);
  put("set/b.txt", rows);
  put("there/notes.md", "mine");
  for (const std::string folder : {"out", "there"}) {
    const std::string words = "convert set --to yolo -o " + folder;
    EXPECT_THAT(run(words, "ulimit -f 40").err, HasSubstr(folder + "/labels/b.txt: cannot write"));
    EXPECT_FALSE(fs::exists(folder_ / folder / "images"));
    ok(words);
    EXPECT_THAT(ok("check " + folder).err, HasSubstr("2 pictures with 2,001 boxes"));
  }
  EXPECT_NE(
      run("samples set/a.png --backgrounds set/b.png --count 3000 -o made", "ulimit -f 40").status,
      0);
  EXPECT_FALSE(fs::exists(folder_ / "made"));
  EXPECT_EQ(shell("find . -name '.haarvest*'"), "");
}

TEST_F(OutputFiles, ACocoFileAwayFromItsPicturesHasNoNameThatLeadsUpwards) {
  for (const char* name : {"set/day/a.png", "set/night/a.png", "out/day/a.png"})
    put_picture(name, GrayImage({40, 30}));
  put("set/info.txt", "day/a.png 1 1 1 9 9\nnight/a.png 1 2 2 9 9\n");
  ok("convert set/info.txt --to coco -o out/labels.json");
  EXPECT_THAT(get("out/labels.json"), AllOf(HasSubstr(R"("file_name":"day/a.png")"),
                                            HasSubstr(R"("file_name":"night/a.png")")));
  const std::vector<Scene> scenes = read_annotations(folder_ / "out/labels.json").checked();
  ASSERT_EQ(scenes.size(), 2U);
  EXPECT_TRUE(fs::equivalent(scenes[0].file, folder_ / "set/day/a.png"));
}

TEST_F(OutputFiles, WhatAKilledRunLeftIsCleared) {
  const std::string ended = shell("sh -c 'printf %s $$'");
  const fs::path left = put("out/.haarvest-" + ended + "-0.tmp/labels/a.txt", "");
  const fs::path running = put(fmt::format("out/.haarvest-{}-0.tmp.mp4", process_id()), "");
  ok("export face -o out/face.json");
  EXPECT_FALSE(fs::exists(left));
  EXPECT_TRUE(fs::exists(running));
}

TEST_F(OutputFiles, APictureThatHasGoneCostsOnlyItsOwnLabels) {
  for (int i = 0; i < 16; ++i) put_photograph(fmt::format("[raw]/{}.png", i));
  // The run waits at this pipe until it is opened.
  shell("mkfifo late.png");
  const pid_t process = start("detect face '[raw]' late.png --save-labels out.json --draw drawn");
  wait_until_exists("drawn/0.png");
  fs::remove(folder_ / "[raw]/0.png");
  std::atomic<bool> ended = false;
  const std::jthread opener([&] {
    while (!ended) close(open((folder_ / "late.png").c_str(), O_WRONLY | O_NONBLOCK));
  });
  EXPECT_EQ(wait_for(process).status, 1);
  ended = true;
  EXPECT_EQ(read_annotations(folder_ / "out.json").checked().size(), 15U);
}

TEST_F(OutputFiles, AReplacedFileKeepsItsMode) {
  const fs::perms mode = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(put("private", "old"), mode);
  write_file(folder_ / "private", "new");
  EXPECT_EQ(fs::status(folder_ / "private").permissions(), mode);
  const PendingFile pending(folder_ / "private");
  write_file(pending.temporary(), "newer");
  pending.commit();
  EXPECT_EQ(fs::status(folder_ / "private").permissions(), mode);
  EXPECT_EQ(get("private"), "newer");
}

TEST_F(OutputFiles, AClosedPipeLeavesNoHiddenFile) {
  for (int i = 0; i < 3; ++i) put_photograph("frames/" + std::to_string(i) + ".png");
  // The pipe's reader has gone before the first count is printed.
  const ProgramRun ended = run("track face frames --count --format csv --draw out/clip.mp4 >&4",
                               "mkfifo pipe && exec 3<>pipe 4>pipe 3<&-");
  EXPECT_EQ(ended.status, 128 + SIGPIPE);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_)) {
    EXPECT_FALSE(entry.path().filename().string().starts_with(".haarvest")) << entry;
  }
}

TEST_F(OutputFiles, WhatIsNotReadIsNamed) {
  put_photograph("d/a.png");
  put("d/clip.mov", "");
  const auto page = [](char next) {
    std::string tags("\x05\0", 2);
    for (const auto& [tag, value] :
         {std::pair{0x00, 1}, {0x01, 1}, {0x02, 8}, {0x06, 1}, {0x11, 1}}) {
      tags += {static_cast<char>(tag), 1, 3, 0, 1, 0, 0, 0, static_cast<char>(value), 0, 0, 0};
    }
    return tags + next + std::string(3, '\0');
  };
  put("d/stack.tif", std::string("II*\0\x08\0\0\0", 8) + page(74) + page(0));
  for (const char* command :
       {"detect face d", "check d --negatives d/a.png", "check d/a.png --negatives d"}) {
    EXPECT_THAT(ok(command).err, AllOf(HasSubstr("clip.mov"), HasSubstr("stack.tif (2 pages)")))
        << command;
  }
  EXPECT_THAT(refused("redact face d/stack.tif -o hidden.tif"), HasSubstr("stack.tif (2 pages)"));
  EXPECT_TRUE(fs::exists(folder_ / "hidden.tif"));
}

using ProcessorQuota = InFolder;

TEST_F(ProcessorQuota, IsTheLeastOfTheGroupsAbove) {
  EXPECT_EQ(processor_quota(folder_), 0);
  put("proc/self/cgroup", "0::/pod/job\n");
  put("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  EXPECT_EQ(processor_quota(folder_), 0);
  put("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  EXPECT_EQ(processor_quota(folder_), 3);
  put("proc/self/cgroup", "5:memory:/a\n4:cpu,cpuacct:/docker/a\n");
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(processor_quota(folder_), 1);
}

}  // namespace
}  // namespace haarvest
