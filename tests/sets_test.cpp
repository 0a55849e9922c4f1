// What a path is taken to hold: its splits, pictures and classes.

#include <map>

#include "base/errors.h"
#include "base/files.h"
#include "haarvest/media.h"
#include "support/program.h"

namespace haarvest {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using NameList = std::vector<std::string>;

constexpr const char* kBox = "0 0.25 0.3125 0.3 0.375\n";  // 10 10 30 30

class Sets : public WithProgram {
 protected:
  void picture(const std::string& name, Size size = {100, 80}) const {
    put(name, encode_picture(GrayImage(size, 90), ".png"));
  }

  /// `pattern` has {} for "images" or "labels".
  void yolo(const std::string& pattern, const char* rows = kBox) const {
    picture(fmt::format(fmt::runtime(pattern), "images") + ".png");
    put(fmt::format(fmt::runtime(pattern), "labels") + ".txt", rows);
  }

  static std::string voc(const std::string& boxes, const std::string& more = "") {
    return "<annotation>" + more + boxes + "</annotation>";
  }

  static std::string object(const char* name, int left, int top, int right, int bottom) {
    return fmt::format(
        "<object><name>{}</name><bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax>"
        "<ymax>{}</ymax></bndbox></object>",
        name, left, top, right, bottom);
  }

  static std::string size(int width, int height) {
    return fmt::format("<size><width>{}</width><height>{}</height></size>", width, height);
  }

  static std::string coco(const NameList& pictures) {
    std::string images;
    std::string boxes;
    for (std::size_t i = 0; i < pictures.size(); ++i) {
      const std::uint64_t id = 20240101120000000 + i;
      images +=
          fmt::format(R"({}{{"id": {}, "file_name": "{}"}})", i > 0 ? "," : "", id, pictures[i]);
      boxes += fmt::format(R"({}{{"image_id": {}, "bbox": [10, 10, 30, 30], "area": NaN}})",
                           i > 0 ? "," : "", id);
    }
    return fmt::format(R"({{"images": [{}], "annotations": [{}]}})", images, boxes);
  }

  SceneSet read(const std::string& source, AnnotationOptions options = {}) const {
    options.read_header = read_picture_header;
    return read_annotations(folder_ / source, options);
  }

  NameList names(const SceneSet& set) const {
    EXPECT_THAT(set.problems, IsEmpty());
    NameList found;
    for (const Scene& scene : set.scenes)
      found.push_back(fs::relative(scene.file, folder_).string());
    return found;
  }

  std::vector<Rect> boxes(const std::string& source, const AnnotationOptions& options = {}) const {
    std::vector<Rect> all;
    for (const Scene& scene : read(source, options).checked()) {
      for (const Rect& box : scene.objects(scene.load(read_picture)->size())) all.push_back(box);
    }
    return all;
  }

  std::string refusal(const std::string& source, const AnnotationOptions& options = {}) const {
    return error_from([&] { read(source, options).checked(); });
  }

  const std::vector<Rect> one_box_{{10, 10, 30, 30}};
};

TEST_F(Sets, RoboflowsYamlGivesEachPurposeItsSplitAndNothingElse) {
  for (const char* split : {"train", "valid", "test"}) yolo(std::string("s/") + split + "/{}/0");
  picture("s/stray.png");
  yolo("s/runs/detect/predict/{}/0");
  put("s/data.yaml",
      "train: ../train/images\nval: ../valid/images\ntest: ../test/images\nnames: [cat]");
  for (const char* source : {"s", "s/data.yaml"}) {
    const TrainingSet set = read_training_set(folder_ / source);
    EXPECT_EQ(names(set.training), NameList{"s/train/images/0.png"});
    EXPECT_EQ(names(set.validation), NameList{"s/valid/images/0.png"});
    EXPECT_EQ(names(read_test_set(folder_ / source)), NameList{"s/test/images/0.png"});
    EXPECT_EQ(names(read(source, {.split = "validation"})), NameList{"s/valid/images/0.png"});
    EXPECT_EQ(read(source, {.split = "all"}).scenes.size(), 3U);
    EXPECT_THAT(set.training.notes,
                ElementsAre(HasSubstr("YOLO, split train (it has train, val, test)")));
  }
  EXPECT_THAT(refusal("s", {.split = "dev"}), HasSubstr("no split 'dev'; it has train, val, test"));
  fs::remove_all(folder_ / "s/test");
  EXPECT_EQ(names(read_test_set(folder_ / "s")), NameList{"s/valid/images/0.png"});
  EXPECT_THAT(refusal("s", {.split = "test"}), HasSubstr("which is not there"));
  fs::remove(folder_ / "s/data.yaml");
  EXPECT_EQ(names(read("s")), NameList{"s/train/images/0.png"});
}

TEST_F(Sets, AYamlFindsItsSetByPathAndNeverValidatesOnTrainingPictures) {
  yolo("datasets/signs/{}/train/a");
  yolo("datasets/signs/{}/extra/b");
  put("datasets/signs/val.txt", "./images/train/a.png\n./images/extra/b.png\n");
  for (const char* path : {"../datasets/signs", "signs"}) {
    const TrainingSet set = read_training_set(put(
        "project/signs.yml", fmt::format("path: {}\ntrain: [images/train]\nval: val.txt", path)));
    EXPECT_EQ(names(set.training), NameList{"datasets/signs/images/train/a.png"});
    EXPECT_EQ(names(set.validation), NameList{"datasets/signs/images/extra/b.png"});
  }
  put("datasets/signs/data.yaml",
      "train: /content/old/images/train\nval: /content/old/images/train");
  EXPECT_EQ(names(read("datasets/signs")), NameList{"datasets/signs/images/train/a.png"});
  EXPECT_THAT(read_test_set(folder_ / "datasets/signs").notes,
              Contains(HasSubstr("no test or validation split")));
}

TEST_F(Sets, ClassNamesAreReadFromAnyYaml) {
  yolo("{}/a", "1 0.25 0.3125 0.3 0.375\n0 0.5 0.5 0.1 0.1\n");
  for (const char* list :
       {"# classes\n  0: dog # barks\n  1: cat", "\n  1: cat\n  0: dog", "{0: dog, 1: cat}",
        "['dog',\n   \"cat\"]  # two", "\r\n- dog\r\n- Cat\r\n"}) {
    put("pets.yaml", fmt::format("\xEF\xBB\xBFtrain: images\nnames: {}", list));
    EXPECT_EQ(boxes("pets.yaml", {{"cat"}}), one_box_) << list;
    EXPECT_EQ(read("labels").classes.front(), "dog");
  }
  put("pets.yaml", "train: images\nnames: [cat, dog\n");
  EXPECT_THAT(refusal("pets.yaml"), HasSubstr("pets.yaml: line 3: damaged YAML"));
}

TEST_F(Sets, PoseRowsGiveTheirLeadingBoxAndOutlinesTheirExtent) {
  for (const char* row :
       {"0 0.25 0.3125 0.3 0.375 0.2 0.2 2 0.3 0.3 0", "0 0.25 0.3125 0.3 0.375 0.2 0.2 1",
        "0 0.1 0.125 0.4 0.125 0.4 0.5 0.2 0.5"}) {
    yolo("{}/a", row);
    EXPECT_EQ(boxes("."), one_box_) << row;
  }
  yolo("{}/a", "0 0.25 0.3125 0.3 0.375 0.2 0.2 0.3 0.3");
  put("data.yaml", "kpt_shape: [2, 2]\nnames: [cat]");
  EXPECT_EQ(boxes("."), one_box_);
}

TEST_F(Sets, SplitsComeFromImageSetsAndFromNamesOfFoldersAndFiles) {
  for (const std::string name : {"001", "002", "003"}) {
    picture("v/JPEGImages/" + name + ".png");
    put("v/Annotations/" + name + ".xml", voc(object("cat", 10, 10, 40, 40)));
  }
  for (const auto& [list, ids] : {std::pair{"train", "001\n"},
                                  {"val", "002\n"},
                                  {"trainval", "001\n002\n"},
                                  {"test", "003\n"},
                                  {"cat_test", "003  1\n"}}) {
    put(fmt::format("v/ImageSets/Main/{}.txt", list), ids);
  }
  for (const char* source : {"v", "v/Annotations", "v/JPEGImages", "v/ImageSets/Main/train.txt"}) {
    EXPECT_EQ(names(read(source)), NameList{"v/JPEGImages/001.png"}) << source;
  }
  EXPECT_EQ(names(read("v/ImageSets/Main/cat_test.txt")), NameList{"v/JPEGImages/003.png"});
  EXPECT_THAT(read_training_set(folder_ / "v", {.split = "trainval"}).validation.scenes, IsEmpty());

  for (const std::string split : {"train2017", "val2017"}) {
    picture("c/" + split + "/1.png");
    put("c/annotations/instances_" + split + ".json", coco({"1.png"}));
    put("c/annotations/captions_" + split + ".json",
        R"({"images": [], "annotations": [{"image_id": 1}]})");
  }
  EXPECT_EQ(names(read("c")), NameList{"c/train2017/1.png"});
  EXPECT_EQ(names(read_test_set(folder_ / "c")), NameList{"c/val2017/1.png"});
  EXPECT_EQ(boxes("c/val2017"), one_box_);

  for (const char* name : {"e/a.png", "e/b.png"}) picture(name);
  put("e/everything.json", coco({"a.png", "b.png"}));
  put("e/testing.json", coco({"b.png"}));
  EXPECT_EQ(names(read("e")), NameList{"e/a.png"});
  EXPECT_EQ(names(read_test_set(folder_ / "e")), NameList{"e/b.png"});

  put("e/boxes.csv", "set,file,x,y,w,h\nTEST,a.png,1,1,9,9\nTRAIN,b.png,1,1,9,9\n");
  EXPECT_EQ(names(read("e/boxes.csv")), NameList{"e/b.png"});

  for (const char* name : {"crops/car/1.png", "crops/train/1.png"}) picture(name);
  EXPECT_EQ(read("crops").scenes.size(), 2U) << "a train is a vehicle too";
}

TEST_F(Sets, TheTestSplitNeverStandsInForTraining) {
  picture("s/images/train/a.png");
  yolo("s/{}/test/a");
  EXPECT_THAT(refusal("s"), HasSubstr("no picture of the split 'train' has a label file"));
  EXPECT_EQ(names(read_test_set(folder_ / "s")), NameList{"s/images/test/a.png"});
  put("s/data.yaml", "train: images\ntest: images/test");
  EXPECT_THAT(read_test_set(folder_ / "s").notes,
              Contains(HasSubstr("training split has 1 picture of these")));
  EXPECT_THAT(refused("fit s/images -o m.json"), HasSubstr("splits, not classes"));
}

TEST_F(Sets, TheSameObjectsInTwoFormatsCountOnce) {
  yolo("yolo/{}/a");
  yolo("yolo/{}/b");
  picture("voc/a.png");
  put("voc/a.xml", voc(object("cat", 10, 10, 40, 40)));
  put("voc/found.csv", "image,x,y,width,height,score\na.png,50,50,9,9,1.5\n");
  EXPECT_EQ(names(read(".")), (NameList{"voc/a.png", "yolo/images/b.png"}));
  EXPECT_EQ(boxes("voc"), one_box_);
}

TEST_F(Sets, LabelsAreFoundFromAnyFolderOfTheSet) {
  picture("s/JPEGImages/day1/a.PNG");
  put("s/Labels/day1/A.TXT", kBox);
  for (const char* source : {"s", "s/JPEGImages", "s/JPEGImages/day1", "s/Labels/day1",
                             "s/Labels/day1/A.TXT", "s/JPEGImages/day1/a.PNG"}) {
    EXPECT_EQ(boxes(source), one_box_) << source;
  }
  EXPECT_THAT(run("check .", "cd s/JPEGImages/day1").out, HasSubstr("median 30x30"));
}

TEST_F(Sets, LabelsInFoldersOfOtherNamesAreFoundButOtherTextIsNotTakenForThem) {
  picture("s/pics/0.png");
  put("s/from_tool/0.txt", kBox);
  put("s/calib/0.txt", "P0: 707.05 0 604.08");
  for (const char* source : {"s", "s/pics"}) EXPECT_EQ(boxes(source), one_box_) << source;
  yolo("t/{}/0");
  picture("t/crops/0.png", {20, 20});
  EXPECT_EQ(boxes("t/crops"), (std::vector<Rect>{{0, 0, 20, 20}}));
}

TEST_F(Sets, StalePathsAreMendedButNeverToAnotherPicture) {
  picture("s/images/a.png");
  picture("s/images/day1/b.png");
  put("s/moved.json", coco({"../../studio/upload/1/a.png", "data/day1/b.png"}));
  EXPECT_EQ(names(read("s/moved.json")), (NameList{"s/images/a.png", "s/images/day1/b.png"}));
  put("s/lost.json", coco({"gone.png", "day1/a.png", "day1/b.png", "x/a.png", "y/a.png"}));
  const SceneSet set = read("s/lost.json");
  EXPECT_EQ(set.scenes.size(), 1U);
  EXPECT_EQ(set.problems.size(), 4U);
  put("far/away/labels.json", coco({"b.png"}));
  EXPECT_THAT(refusal("far/away"), HasSubstr("`pictures`"));
  EXPECT_EQ(names(read("far/away", {.pictures = folder_ / "s"})), NameList{"s/images/day1/b.png"});
}

TEST_F(Sets, ALineThatNamesAPictureIsNoComment) {
  for (const char* name : {"a.png", "#1.png", "b.png"}) picture(name);
  put("info.txt", "a.png 0\n#1.png 0\n# b.png 0\n#b.png 0\n#old/b.png 0\n#\n");
  EXPECT_EQ(names(read("info.txt")), (NameList{"a.png", "#1.png"}));
  EXPECT_EQ(names(read_backgrounds(put("bg.txt", "# two\n#1.png\na.png"))),
            (NameList{"#1.png", "a.png"}));
}

TEST_F(Sets, PicturesAreCropsOnlyWhereNothingLabelsThem) {
  for (const auto& [file, content, cause] :
       {std::tuple{"a.json", R"({"classTitle": 1})", "Supervisely"},
        {"a.txt", "0 10 10 30 30", "in no format"},
        {"boxes.csv", "a.png,10,10,40,40,cat", ""},
        {"train.json", R"({"dm_format_version": "1.0"})", "Datumaro"},
        {"gt/gt.txt", "1,-1,50,90,100,20,1,1,1", "MOT"},
        {"train.record", "", "TFRecord"}}) {
    picture("s/a.png");
    put(std::string("s/") + file, content);
    EXPECT_THAT(refusal("s"), AllOf(HasSubstr(file), HasSubstr(cause)));
    EXPECT_EQ(boxes("s", {.crops = Crops::kAlways}), (std::vector<Rect>{{0, 0, 100, 80}}));
    fs::remove_all(folder_ / "s");
  }
  picture("photos/1.png", {640, 480});
  picture("photos/2.png", {480, 640});
  picture("photos/3.png", {640, 360});
  EXPECT_THAT(run("check photos").out,
              AllOf(HasSubstr("whole scenes"), HasSubstr("--whole-pictures")));
  const ProgramRun whole = run("check photos --whole-pictures");
  EXPECT_EQ(whole.status, 1);
  EXPECT_THAT(whole.out, AllOf(HasSubstr("3 objects"), HasSubstr("object with --negatives")));
}

TEST_F(Sets, BoxesFollowAPictureThatWasResizedOrTurned) {
  picture("a.png");
  put("a.xml", voc(object("cat", 20, 20, 80, 80), size(200, 160)));
  EXPECT_EQ(boxes("a.xml"), one_box_);
  EXPECT_THAT(
      error_from([&] { read_annotations(folder_ / "a.xml").scenes.at(0).load(read_picture); }),
      HasSubstr("made for 200x160"));
  for (const Size stated : {Size{80, 100}, Size{100, 100}}) {
    put("a.xml", voc(object("cat", 20, 20, 70, 70), size(stated.width, stated.height)));
    EXPECT_THAT(refusal("a.xml"),
                HasSubstr("is 100x80, but its labels were made for " + to_text(stated)));
  }
  GrayImage stored({96, 64}, 255);
  for (int y = 8; y < 24; ++y) std::fill_n(stored.row(y) + 16, 32, 0);
  put("b.xml", voc(object("cat", 16, 8, 48, 24), size(96, 64)));
  for (const int orientation : {5, 6, 7, 8}) {
    const GrayImage shown =
        read_picture(put("b.jpg", with_orientation(encode_picture(stored, ".jpg"), orientation)));
    const Rect box = boxes("b.xml").at(0);
    EXPECT_EQ(box.size(), (Size{16, 32}));
    EXPECT_LT(shown.row(box.y)[box.x] + shown.row(box.bottom() - 1)[box.right() - 1], 20)
        << orientation;
  }
}

TEST_F(Sets, TheVocChallengeCountsFromOne) {
  picture("a.png");
  put("a.xml", voc(object("cat", 1, 1, 100, 80), size(100, 80)));
  EXPECT_EQ(boxes("."), (std::vector<Rect>{{0, 0, 100, 80}}));
  put("a.xml", voc(object("cat", 11, 11, 40, 40),
                   "<source><annotation>PASCAL VOC2007</annotation></source>"));
  EXPECT_EQ(boxes("."), one_box_);
}

TEST_F(Sets, ManyPicturesWithoutLabelsAreNoBackgroundUnasked) {
  for (const char* name : {"{}/a", "{}/b", "{}/c", "{}/d"}) yolo(name);
  picture("images/e.png");
  EXPECT_EQ(read(".").scenes.size(), 5U);
  EXPECT_THAT(read(".").notes, Contains(AllOf(HasSubstr("as background"), HasSubstr("e.png"))));
  EXPECT_EQ(read(".", {.unlabelled = Unlabelled::kLeftOut}).scenes.size(), 4U);
  picture("images/f.png");
  EXPECT_EQ(read(".").scenes.size(), 4U);
  EXPECT_THAT(read(".").passed_over, ElementsAre(HasSubstr("e.png"), HasSubstr("f.png")));
  EXPECT_EQ(read(".", {.unlabelled = Unlabelled::kBackground}).scenes.size(), 6U);
}

TEST_F(Sets, AFewBadBoxesArePassedOverAndManyAreProblems) {
  for (const char* name : {"a.png", "b.png"}) picture(name);
  const std::string click = object("dust", 9, 9, 9, 9);
  put("a.xml", voc(object("cat", 10, 10, 40, 40) + click));
  put("b.xml", voc(""));
  EXPECT_THAT(read(".").passed_over,
              ElementsAre(HasSubstr("a.xml: a box of class 'dust' is empty")));
  put("b.xml", voc(object("cat", 500, 10, 540, 40)));
  EXPECT_EQ(names(read(".", {{"cat"}})), NameList{"a.png"}) << "b shows a cat somewhere";
  EXPECT_THAT(refusal("."), HasSubstr("lies wholly outside"));
  EXPECT_TRUE(run("check .").out.starts_with("Problems: 2"));
}

TEST_F(Sets, ImglabsNamesAreUtf8WhateverItDeclares) {
  picture("caf\xC3\xA9.png");
  for (const char* name : {"caf\xC3\xA9.png", "caf\xE9.png"}) {
    put("boxes.xml",
        fmt::format("<?xml version='1.0' encoding='ISO-8859-1'?><dataset><images><image file='{}'>"
                    "<box top='10' left='10' width='30' height='30'/></image></images></dataset>",
                    name));
    EXPECT_EQ(boxes("boxes.xml"), one_box_);
  }
}

TEST_F(Sets, ConvertKeepsSplitsAndReplacesNothing) {
  yolo("s/{}/train/a");
  yolo("s/{}/val/a", "1 0.25 0.3125 0.3 0.375");
  put("s/classes.txt", "zebra\nant\n");
  for (const std::string format : {"coco", "yolo", "voc"}) {
    ok(fmt::format("convert s --split all --to {0} -o {0}", format));
    EXPECT_EQ(boxes(format, {{"zebra"}}), one_box_);
    EXPECT_EQ(boxes(format, {.classes = {"ant"}, .split = "val"}), one_box_);
    EXPECT_THAT(refused(fmt::format("convert s --split all --to {0} -o {0}", format), 2),
                HasSubstr("there already"));
  }
  EXPECT_THAT(refused("convert coco --to coco -o coco/train.json", 2),
              HasSubstr("replace an input"));
  ok("convert s --to yolo -o whole");
  EXPECT_EQ(get("whole/data.yaml"), get("yolo/data.yaml"));
  ok("convert yolo --to coco -o one.json");
  EXPECT_EQ(names(read("one.json")), NameList{"yolo/images/train/a.png"});
  EXPECT_EQ(read("one.json").classes, (NameList{"zebra", "ant"}));
}

}  // namespace
}  // namespace haarvest
