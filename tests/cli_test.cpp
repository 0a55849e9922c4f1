// The native commands, as a user runs them.

#include "base/errors.h"
#include "base/json.h"
#include "base/text.h"

#include "haarvest/media.h"
#include "support/opencv_peer.h"
#include "support/program.h"
#include "synthetic/synthetic.h"

namespace haarvest {
namespace {

using testing::StartsWith;

class Cli : public WithProgram {
 protected:
  std::string train_signs(const std::string& more) const {
    put_sign_data();
    return ok(kQuickTraining + more).err;
  }

  void put_table() const {
    std::string text = "id,length,shade,kind\n";
    Random random(1);
    for (int i = 0; i < 200; ++i) {
      text += fmt::format("{},{:.2f},{},{}\n", i, random.bell() + i % 2 * 3,
                          random.chance(0.5) ? "dark" : "light",
                          i % 2 == 1 ? "\"<b>, tall\"" : "=short");
    }
    put("table.csv", text);
  }
};

TEST_F(Cli, TrainsEvaluatesDetectsAndDraws) {
  const std::string log = train_signs("--learners 40 -o models/sign.json");
  EXPECT_THAT(log, AllOf(HasSubstr("hit rate"), HasSubstr("Training stopped because"),
                         HasSubstr("The model is")));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_ / "models"), {}), 1);

  const std::string evaluation = "models/sign.json test/annotations.txt";
  EXPECT_GE(measure(evaluation, "recall"), 0.9);
  EXPECT_GE(measure(evaluation, "precision"), 0.9);
  EXPECT_THAT(ok("eval " + evaluation + " --detections out/all.csv --report out/report.html").out,
              AllOf(HasSubstr("average precision"), HasSubstr("weak classifiers per window"),
                    HasSubstr("a picture")));
  EXPECT_THAT(get("out/report.html"),
              AllOf(HasSubstr("<svg"), HasSubstr("data:image/jpeg"), Not(HasSubstr("://"))));

  const std::string csv = ok("detect models/sign.json test --format csv --draw drawn").out;
  EXPECT_THAT(csv, StartsWith("image,x,y,width,height,score\ntest/0.png,"));
  for (const std::string_view row : split(csv, "\n"))
    EXPECT_THAT(get("out/all.csv"), HasSubstr(row));
  EXPECT_NE(read_picture(folder_ / "drawn/0.png"), read_picture(folder_ / "test/0.png"));
  const std::vector<JsonValue> json =
      JsonValue::parse(ok("detect models/sign.json test neg/0.png --format json").out).items(21);
  EXPECT_GT(json[0]["detections"].items(1)[0]["score"].number(), 0);
  EXPECT_TRUE(json[20]["detections"].items().empty());
  EXPECT_THAT(ok("detect models/sign.json neg/0.png --crops --format csv").out,
              HasSubstr("0,0,160,120,-"));

  EXPECT_THAT(ok("inspect models/sign.json --draw features.png").out,
              AllOf(HasSubstr("14x14"), HasSubstr("waldboost")));
  EXPECT_GT(read_picture(folder_ / "features.png").height(), 100);
  EXPECT_THAT(refused("export models/sign.json --to opencv -o sign.xml"),
              HasSubstr("--method viola-jones"));
  ok("recalibrate " + evaluation + " --recall 0.5 -o half.json");
  EXPECT_GE(measure("half.json test", "recall"), 0.5);
  ok("recut models/sign.json --psi 0.2 --positives train --negatives neg --positive-samples 800 "
     "--negative-samples 800 "
     "--mining-effort 0.1 -o recut.json");
  EXPECT_GE(measure("recut.json test", "recall"), 0.85);
}

TEST_F(Cli, ALargeJpegIsShrunkAsItIsReadWithNoChangeToItsLargeObjects) {
  save_cascade(sign_model(), folder_ / "sign.json");
  GrayImage picture({803, 601}, 120);
  draw_sign(picture, 500, 250, 200);
  put_picture("large.jpg", picture);
  put_picture("large.png", read_picture(folder_ / "large.jpg"));
  put_picture("tiny.jpg", GrayImage({3, 2}));
  for (const char* name : {"large.jpg", "large.png"}) {
    EXPECT_EQ(read_picture(folder_ / name, 4).size(), (Size{200, 150}));
    EXPECT_EQ(read_picture(folder_ / name, 16).size(), (Size{50, 37}));
    EXPECT_EQ(read_picture(folder_ / name, 16).whole_size(), picture.size());
  }
  EXPECT_EQ(Detector(sign_model()).harmless_shrink(picture.size()), 1);
  EXPECT_GE(Detector(sign_model()).harmless_shrink(picture.size(), {.min_size = {150, 150}}), 2);

  const auto pictures =
      JsonValue::parse(
          ok("detect sign.json large.jpg large.png tiny.jpg --min-size 150x150 --format json").out)
          .items(3);
  const auto box_in = [&](int i) {
    const JsonValue found = pictures[i]["detections"].items(1)[0];
    return Rect{found["x"].integer(), found["y"].integer(), found["width"].integer(),
                found["height"].integer()};
  };
  EXPECT_GT(overlap(box_in(0), box_in(1)), 0.9);
  EXPECT_TRUE(pictures[2]["detections"].items().empty());
}

TEST_F(Cli, AnXmlModelGivesOpenCvsBoxes) {
  train_signs("-o cascade.xml");
  ok("export cascade.xml --to opencv-old -o old.xml");
  std::string expected = "image,x,y,width,height,score\n";
  for (const auto& [box, neighbors, weight] :
       OpenCvPeer(folder_ / "old.xml")
           .detect(read_picture(folder_ / "test/1.png"),
                   {.scale_factor = 1.2, .min_neighbors = 1})) {
    expected +=
        fmt::format("test/1.png,{},{},{},{},{}\n", box.x, box.y, box.width, box.height, neighbors);
  }
  EXPECT_THAT(expected, HasSubstr("test/1.png"));
  EXPECT_EQ(
      ok("detect cascade.xml test/1.png --opencv --scale-factor 1.2 --min-neighbors 1 --format csv")
          .out,
      expected);
}

TEST_F(Cli, OneLogoAndAFolderOfBackgroundsGiveAWorkingDetector) {
  put_sign_data();
  put_picture("logo.png", synthetic::sign(64).gray.view().crop({9, 9, 46, 46}));
  ok("samples logo.png --backgrounds neg --count 80 -o scenes --sheet sheet.png");
  ok("samples logo.png --backgrounds neg --count 20 --seed 5 -o fresh");
  ok("train --positives scenes --negatives neg --window 14x14 --learners 40 --positive-samples "
     "1500 --negative-samples 1500 "
     "--mining-effort 0.1 -o logo.json");
  EXPECT_GE(measure("logo.json fresh", "recall"), 0.85);
  EXPECT_GT(read_picture(folder_ / "sheet.png").width(), 500);
  EXPECT_THAT(refused("samples logo.png -o scenes", 2), HasSubstr("not empty"));
}

TEST_F(Cli, BadInputIsLocatedBeforeTrainingAndHarmsNoModel) {
  put_sign_data();
  const std::string model = format_cascade(load_cascade("face"), ModelFormat::kJson);
  put("kept.json", model);
  put("train/bad.txt", "0.png 1 1 2 30 30\ngone.png 1 1 2 30 30\n1.png 1 1 2 30\n");
  put("broken/a.png", "not a picture");
  fs::create_directory(folder_ / "empty");
  const auto refusal = [&](const std::string& data, int status = 1) {
    std::string message = refused("train " + data + " -o kept.json", status);
    EXPECT_THAT(message, Not(HasSubstr("hit rate")));
    return message;
  };
  EXPECT_THAT(refusal("--positives train/bad.txt --negatives neg"),
              AllOf(HasSubstr("bad.txt: line 2"), HasSubstr("bad.txt: line 3")));
  EXPECT_THAT(refusal("--positives nowhere.txt --negatives neg"),
              HasSubstr("nowhere.txt: cannot open"));
  EXPECT_THAT(refusal("--positives empty --negatives neg"), HasSubstr("empty: holds no pictures"));
  EXPECT_THAT(refusal("--positives train/annotations.txt --negatives neg broken"),
              HasSubstr("broken/a.png: is no picture"));
  EXPECT_THAT(refusal("--positives train/annotations.txt --window 900x24", 2),
              HasSubstr("from 4 to 256"));
  EXPECT_THAT(refusal("--positives train/annotations.txt --psi 0.2 --stages 3", 2),
              HasSubstr("--stages belongs to"));
  EXPECT_THAT(refusal("empty --negatives neg"), HasSubstr("empty: holds no pictures"));
  EXPECT_THAT(refusal("--negatives neg", 2), HasSubstr("name the positives"));
  EXPECT_THAT(refusal("--postives train/annotations.txt", 2),
              HasSubstr("did you mean --positives?"));
  EXPECT_EQ(get("kept.json"), model);
  EXPECT_THAT(refused("train --positives train/annotations.txt --method waldboost -o m.xml", 2),
              HasSubstr("--method viola-jones"));
  EXPECT_THAT(refused("train --positives train/annotations.txt -o kept.json/m.json"),
              HasSubstr("cannot create its folder"));
  put("notes.json", "my notes");
  EXPECT_THAT(refused("detect notes.json test"), HasSubstr("notes.json: is no model"));
}

TEST_F(Cli, UsageErrorsHaveStatusTwoAndHelpHasExamples) {
  for (const char* arguments :
       {"", "dance", "detect", "detect face x.png --format yaml",
        "detect face x.png --min-size big", "detect face x.png --scale-factor 0.9",
        "detect face x.png --min-neighbors 2"}) {
    EXPECT_NE(refused(arguments, 2), "");
  }
  EXPECT_THAT(ok("--version").out, StartsWith("haarvest 0."));
  for (const char* command :
       {"train", "detect", "eval", "check", "samples", "recalibrate", "recut", "inspect", "export",
        "fit", "predict", "traincascade", "createsamples"}) {
    EXPECT_THAT(ok("--help").out, HasSubstr(command));
    EXPECT_THAT(ok(command + std::string(" --help")).out,
                HasSubstr(fmt::format("Examples:\n  haarvest {} ", command)));
  }
}

TEST_F(Cli, ABatchGoesOnPastAnUnreadablePictureAndNeverDrawsOverOne) {
  const GrayImage picture = synthetic::clutter({80, 60}, 1);
  for (const char* name : {"a/=1+1,x.PNG", "a/z.png", "b/z.png"}) put_picture(name, picture);
  put("a/broken.jpg", "junk");
  put("a/notes.txt", "passed over");
  const ProgramRun batch = run("detect face a b --crops --format csv --draw out");
  EXPECT_EQ(batch.status, 1);
  EXPECT_THAT(batch.err, AllOf(HasSubstr("a/broken.jpg"), Not(HasSubstr("notes"))));
  EXPECT_THAT(batch.out, AllOf(HasSubstr("\n\"a/=1+1,x.PNG\",0"), HasSubstr("\nb/z.png,")));
  EXPECT_TRUE(fs::exists(folder_ / "out/z.png") && fs::exists(folder_ / "out/z-2.png"));
  EXPECT_THAT(refused("detect face b --draw b/", 2), HasSubstr("would replace"));
  put_picture("=x.png", picture);
  EXPECT_THAT(ok("detect face =x.png --crops --format csv").out, HasSubstr("\n./=x.png,"));
}

TEST_F(Cli, CheckSummarisesAndListsEveryProblem) {
  put_sign_data();
  EXPECT_THAT(ok("check --positives train/annotations.txt --negatives neg --sheet sheet.png").out,
              AllOf(HasSubstr("40 objects in 40 pictures"), HasSubstr("(proposed)"),
                    HasSubstr("Problems: none")));
  EXPECT_TRUE(fs::exists(folder_ / "sheet.png"));
  put("neg/copy.png", get("train/0.png"));
  put("train/junk.png", "junk");
  put("train/bad.txt", "0.png 1 -5 2 30 30\ngone.png 1 1 2 30 30\njunk.png 0\n");
  const ProgramRun check = run("check train/bad.txt --negatives neg");
  EXPECT_EQ(check.status, 1);
  EXPECT_THAT(check.out,
              AllOf(HasSubstr("line 1: 0.png: the box -5 2 30 30 overhangs"),
                    HasSubstr("line 2: there is no picture"), HasSubstr("line 3: train/junk.png"),
                    HasSubstr("this background shows the object")));
}

TEST_F(Cli, CheckJudgesABoxInAPhotographByItsOwnClass) {
  write_picture(*synthetic::street({320, 240}, 30, 1).pixels, folder_ / "a.png");
  put("set.csv",
      "image,x,y,width,height,class\n"
      "a.png,0,0,40,40,sign\na.png,50,0,40,40,sign\na.png,100,0,40,40,sign\n"
      "a.png,0,100,10,60,post\na.png,150,0,80,20,sign\na.png,250,0,5,5,sign\n");
  EXPECT_THAT(ok("check set.csv --sheet sheet.png").out,
              AllOf(HasSubstr("Remarks: 2"), HasSubstr("150 0 80 20 has a very different shape"),
                    HasSubstr("250 0 5 5 is too small")));
  EXPECT_TRUE(read_picture(folder_ / "sheet.png").has_colour());
  EXPECT_THAT(ok("check set.csv --window 24x24").out,
              HasSubstr("0 100 10 60 has a very different shape from the window"));
}

TEST_F(Cli, FitsPredictsAndKeepsUsersTextAsText) {
  put_table();
  EXPECT_THAT(
      ok("fit table.csv --ignore id --rounds 10 --validation 0.2 -o m.json --report fit.html").err,
      HasSubstr("the label is kind; read as categories: shade"));
  EXPECT_LT(measure("m.json table.csv --report eval.html", "error"), 0.1);
  EXPECT_THAT(ok("eval m.json table.csv").out, HasSubstr("Confusion matrix"));
  EXPECT_THAT(get("eval.html"),
              AllOf(HasSubstr("validation"), HasSubstr("length"), HasSubstr("&#60;b&#62;, tall")));
  put("new.tsv", "length\tshade\n-1\tdark\n4.5\t\n");
  EXPECT_THAT(
      ok("predict m.json new.tsv --format csv").out,
      AllOf(StartsWith("row,prediction,score\n1,'=short,"), HasSubstr("\n2,\"<b>, tall\",")));
  EXPECT_EQ(JsonValue::parse(ok("predict m.json new.tsv --format json --scores").out)
                .items(2)[0]["prediction"]
                .text(),
            "=short");
  EXPECT_THAT(ok("inspect m.json").out, HasSubstr("the label is kind"));
  EXPECT_THAT(refused("detect m.json x.png"), HasSubstr("`predict`"));
}

TEST_F(Cli, SaysWhichColumnANumberAsHeadingChose) {
  put("table.csv", "letter,1,2\nA,0,5\nB,1,6\nA,0,7\nB,1,8\n");
  EXPECT_THAT(ok("fit table.csv --header yes --label 1 --rounds 2 -o m.json").err,
              HasSubstr("the label is column 2, which is headed 1;"));
}

TEST_F(Cli, ContinuingAModelEqualsFittingAllItsRoundsAtOnce) {
  put_table();
  const std::string options =
      " --ignore id --boost tcacu --learner bins --partition count --seed 4 --balance ";
  ok("fit table.csv" + options + "--rounds 20 -o whole.json");
  ok("fit table.csv" + options + "--rounds 8 -o part.json");
  ok("fit table.csv --continue part.json --rounds 20 -o part.json");
  EXPECT_EQ(get("part.json"), get("whole.json"));
}

TEST_F(Cli, FitsFoldersOfImagesAndPredictsAPlainFolderInNameOrder) {
  for (int i = 0; i < 30; ++i) {
    put_picture(fmt::format("classes/clutter/{}.png", i), synthetic::clutter({40, 40}, i));
    const Scene scene = sign_scenes(1, i)[0];
    put_picture(fmt::format("classes/sign/{}.png", i),
                scene.pixels->view().crop(scene.objects({})[0]));
  }
  put("plain/b.png", get("classes/clutter/0.png"));
  put("plain/a.png", get("classes/sign/0.png"));
  ok("fit classes --rounds 5 -o m.json");
  EXPECT_THAT(ok("predict m.json plain --format csv").out,
              AllOf(StartsWith("image,prediction,score\nplain/a.png,sign,"),
                    HasSubstr("\nplain/b.png,clutter,")));
  EXPECT_THAT(refused("fit plain -o m.json"), HasSubstr("no class's folder"));
}

TEST_F(Cli, TheBuiltInModelFindsFacesAndNothingInClutter) {
  put_picture("clutter.png", synthetic::clutter({400, 300}, 1));
  EXPECT_EQ(ok("detect face clutter.png --format csv").out, "image,x,y,width,height,score\n");
  const fs::path faces = data_folder() / "faces-validation/annotations.txt";
  SKIP_WITHOUT(faces);
  EXPECT_GE(measure("face " + faces.string(), "recall"), 0.95);
}

}  // namespace
}  // namespace haarvest
