#include <map>

#include "base/errors.h"
#include "base/text.h"
#include "haarvest/media.h"
#include "support/support.h"

namespace haarvest {
namespace {

using Boxes = std::map<std::string, std::vector<Rect>>;

Boxes boxes_in(const fs::path& source, const AnnotationOptions& options = {}) {
  Boxes boxes;
  for (const Scene& scene : read_annotations(source, options).checked()) {
    boxes[scene.file.filename().string()] = scene.objects(scene.load(read_picture)->size());
  }
  return boxes;
}

class Annotations : public InFolder {
 protected:
  Annotations() {
    for (const char* name : {"set/images/a b.jpg", "set/images/c.PNG"})
      put_picture(name, GrayImage({200, 100}, 90));
  }

  const Boxes both_{{"a b.jpg", {{10, 20, 30, 40}, {-4, 50, 60, 20}}}, {"c.PNG", {}}};
  const Boxes cats_{{"a b.jpg", {{10, 20, 30, 40}}}, {"c.PNG", {}}};
};

TEST_F(Annotations, InfoFilesReadAlikeHoweverTheyWereWritten) {
  for (const std::string& text : std::vector<std::string>{
           "images/a b.jpg 2 10 20 30 40 -4 50 60 20\nimages/c.PNG 0\n",
           "\xEF\xBB\xBF\r\nimages\\a b.jpg  2  10 20 30 40   -4 50 60 20 \r\n\r\n.\\images\\c.PNG "
           "0",
           "# a comment\n\"images/a b.jpg\"\t2\t10\t20\t30\t40\t-4\t50\t60\t20\rIMAGES/c.png 0\r",
           "My pictures\nfile,count,x,y,w,h\nimages/a "
           "b.jpg,2,10.0,20,30,40,-4,50,60,20\nimages/c.PNG,0,,,,\n",
           "images/a b.jpg\n2\n10 20 30 40\n-4 50 60 20 images/c.PNG 0",
           "set/images/a b.jpg 1 10 20 30 40\nimages/c.PNG 0\nimages/a b.jpg 1 -4 50 60 20\n",
           "E:\\old\\images\\a b.jpg 2 10 20 30 40 -4 50 60 20\n/home/gone/images/c.PNG 0\n",
           folder_.string() + "/set/images/a b.jpg 2 10 20 30 40 -4 50 60 20\nimages/c.PNG 0\n",
       }) {
    EXPECT_EQ(boxes_in(put("set/info.txt", text)), both_) << text;
  }
  EXPECT_EQ(boxes_in(folder_ / "set"), both_);
}

TEST_F(Annotations, EveryFaultInAListIsNamedWithItsLine) {
  const SceneSet set = read_annotations(
      put("set/info.txt",
          "images/c.PNG 1 1 2 3 4\n\nimages/gone.jpg 1 1 2 3 4\nimages/c.PNG 1 1 2 0 4\n"
          "images/c.PNG 2 1 2 3 4\nother/c.PNG 0\nimages/c.PNG\n"));
  EXPECT_THAT(
      set.problems,
      testing::ElementsAre(
          AllOf(HasSubstr("line 5"), HasSubstr("count 2 is followed by 4")), HasSubstr("line 7"),
          AllOf(HasSubstr("info.txt: line 3"), HasSubstr("gone.jpg")), HasSubstr("line 6")));
  EXPECT_THAT(set.passed_over,
              testing::ElementsAre(AllOf(HasSubstr("line 4"), HasSubstr("empty"))));
  EXPECT_EQ(set.scenes.size(), 1U);
  EXPECT_THAT(error_from([&] { boxes_in(put("set/far.txt", "images/c.PNG 1 900 2 3 4")); }),
              HasSubstr("line 1: the box 900"));
  EXPECT_THAT(error_from([&] { read_annotations(put("empty.txt", "\n")); }),
              HasSubstr("empty.txt: is empty"));
}

TEST_F(Annotations, Voc) {
  const auto object = [](const char* name, const char* corners, int difficult) {
    const std::vector<std::string_view> v = split(corners);
    return fmt::format(
        "<object><name>{}</name><difficult>{}</difficult><bndbox><xmin>{}</xmin><ymin>{}</ymin>"
        "<xmax>{}</xmax><ymax>{}</ymax></bndbox></object>",
        name, difficult, v[0], v[1], v[2], v[3]);
  };
  put("set/Annotations/a b.xml",
      "<annotation><filename>before renaming.jpg</filename>" + object("Cat", "10 20 40 60", 0) +
          object("dog", "-4.2 50 56 70", 0) + object("cat", "100 0 150 50", 1) + "</annotation>");
  put("set/Annotations/c.xml", "<annotation><filename>c.PNG</filename></annotation>");
  EXPECT_EQ(boxes_in(folder_ / "set"), both_);
  EXPECT_EQ(boxes_in(folder_ / "set/Annotations", {{"cat"}}), cats_);
  EXPECT_EQ(read_annotations(folder_ / "set").scenes[0].ignored({}),
            (std::vector<Rect>{{100, 0, 50, 50}}));
  EXPECT_THAT(read_annotations(folder_ / "set").notes,
              testing::ElementsAre(HasSubstr("'Cat' (1), 'dog' (1)")));
  EXPECT_THAT(error_from([&] { boxes_in(folder_ / "set", {{"cow"}}); }),
              HasSubstr("no class 'cow'; it has 'Cat'"));
}

TEST_F(Annotations, Yolo) {
  put("set/labels/a b.txt", "0 0.125 0.4 0.15 0.4\r\n1 0,13 0,6 0,3 0,2\r\n");
  put("set/labels/c.txt", "");
  put("set/data.yaml", "path: .\nnames:\n  0: cat\n  1: dog\n");
  for (const char* source : {"set", "set/images", "set/labels", "set/data.yaml"}) {
    EXPECT_EQ(boxes_in(folder_ / source), both_) << source;
  }
  EXPECT_EQ(boxes_in(put("set/train.txt", "images/a b.jpg\nimages/c.PNG\n"), {{"cat"}}), cats_);
  put("set/labels/c.txt", "\n0 10 20 30 40\n");
  EXPECT_THAT(read_annotations(folder_ / "set").passed_over,
              testing::ElementsAre(HasSubstr("c.txt: line 2")));
}

TEST_F(Annotations, Coco) {
  const fs::path file = put("set/labels.json", R"({
    "images": [{"id": 5, "file_name": "a b.jpg"}, {"id": "x", "file_name": "c.PNG"}],
    "categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}],
    "annotations": [{"image_id": 5, "category_id": 1, "bbox": [10, 20, 30.2, "40"], "iscrowd": 0},
                    {"image_id": 5, "category_id": 2, "bbox": [-4, 50, 60, 20]},
                    {"image_id": "x", "category_id": 1, "bbox": [0, 0, 90, 90], "iscrowd": 1}]})");
  EXPECT_EQ(boxes_in(file), both_);
  EXPECT_EQ(boxes_in(folder_ / "set", {{"cat"}}), cats_);
  EXPECT_THAT(error_from([&] {
                boxes_in(put("bad.json", R"({"images": [], "annotations": [{"image_id": 3}]})"));
              }),
              HasSubstr("bad.json: annotations[0].image_id names no picture"));
}

TEST_F(Annotations, Imglab) {
  const fs::path file =
      put("set/training.xml", R"(<?xml version='1.0' encoding='ISO-8859-1'?><dataset><images>
    <image file='images/a b.jpg'><box top='20' left='10' width='30' height='40'><label>cat</label></box>
      <box top='50' left='-4' width='60' height='20'><label>dog</label></box>
      <box top='1' left='1' width='9' height='9' ignore='1'/></image>
    <image file='images/c.PNG'/></images></dataset>)");
  EXPECT_EQ(boxes_in(file), both_);
  EXPECT_EQ(boxes_in(file, {{"cat"}}), cats_);
}

TEST_F(Annotations, AFolderOfCropsPassesOverStrayFiles) {
  for (const char* name : {"set/Thumbs.db", "set/notes.txt", "set/images/._c.PNG"})
    put(name, "no picture");
  EXPECT_EQ(boxes_in(folder_ / "set"),
            (Boxes{{"a b.jpg", {{0, 0, 200, 100}}}, {"c.PNG", {{0, 0, 200, 100}}}}));
  EXPECT_EQ(read_backgrounds(folder_ / "set").checked().size(), 2U);
  EXPECT_EQ(
      read_backgrounds(put("set/bg.txt", "images/c.PNG\nThumbs.db\nbg.txt\n")).checked().size(),
      1U);
}

TEST_F(Annotations, VecFilesKeepTheirSamplesAndTellAStaleCount) {
  Random random(1);
  const std::vector samples{noise({6, 4}, random), noise({6, 4}, random), noise({6, 4}, random)};
  write_vec(samples, folder_ / "a.vec");
  EXPECT_EQ(*read_vec(folder_ / "a.vec", {6, 4}).scenes.at(2).pixels, Picture(samples[2]));
  const SceneSet cut = read_vec(put("cut.vec", get("a.vec").substr(0, 12 + 2 * 49 + 9)), {6, 4});
  EXPECT_EQ(cut.scenes.size(), 2U);
  EXPECT_THAT(cut.notes, testing::ElementsAre(HasSubstr("says 3 samples, but it holds 2")));
  EXPECT_THAT(error_from([&] { read_vec(folder_ / "a.vec"); }), HasSubstr("no square"));
  EXPECT_THAT(error_from([&] { read_vec(folder_ / "a.vec", {5, 5}); }),
              HasSubstr("24 pixels, but 5x5 is 25"));
}

TEST(RealAnnotations, GiveTheBoxesOfTheirInfoFiles) {
  const fs::path formats = data_folder() / "formats";
  SKIP_WITHOUT(formats);
  for (const auto& [folder, source] : {std::pair{"voc", "annotations"},
                                       {"voc", "."},
                                       {"yolo", "img"},
                                       {"coco", "_annotations.coco.json"},
                                       {"imglab", "training.xml"}}) {
    const Boxes read = boxes_in(formats / folder / source);
    const Boxes expected = boxes_in(formats / folder / "annotations.txt");
    ASSERT_EQ(read.size(), expected.size()) << folder;
    for (const auto& [name, boxes] : expected) {
      ASSERT_EQ(read.at(name).size(), boxes.size());
      for (std::size_t i = 0; i < boxes.size(); ++i) {
        for (const auto side : {&Rect::x, &Rect::y, &Rect::width, &Rect::height}) {
          EXPECT_NEAR(read.at(name)[i].*side, boxes[i].*side, 1) << name;
        }
      }
    }
  }
  for (const auto& [name, count] : {std::pair{"gui-40x40", 99U},
                                    {"gui-ball-24x24", 493U},
                                    {"dog-24x24", 204U},
                                    {"vehicle-24x24-short", 14U},
                                    {"plates-24x24", 140U}}) {
    EXPECT_EQ(read_vec(formats / "vec" / (std::string(name) + ".vec")).scenes.size(), count);
  }
  // The pictures of the real lists are not there, which must be all that is wrong with them.
  for (const auto& list : fs::directory_iterator(formats / "lists")) {
    EXPECT_THAT(
        read_backgrounds(list.path()).problems,
        AllOf(testing::SizeIs(testing::Ge(99)), testing::Each(HasSubstr("there is no picture"))));
  }
}

}  // namespace
}  // namespace haarvest
