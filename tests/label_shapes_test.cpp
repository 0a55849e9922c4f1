// Each field that changes what a box means, format by format.

#include "base/errors.h"
#include "base/text.h"
#include "haarvest/media.h"
#include "support/program.h"

namespace haarvest {
namespace {

using testing::Contains;
using testing::ElementsAre;

class LabelShapes : public WithProgram {
 protected:
  LabelShapes() { picture("a.png"); }

  void picture(const std::string& name, Size size = {200, 100}) const {
    put(name, encode_picture(GrayImage(size, 90), ".png"));
  }

  SceneSet set(const std::string& source = ".", const std::string& split = "") const {
    return read_annotations(folder_ / source, {.split = split, .read_header = read_picture_header});
  }

  static std::string text_of(const SceneSet& read) {
    std::vector<std::string> boxes;
    for (const Scene& scene : SceneSet(read).checked()) {
      for (const Annotation& box : scene.annotations) {
        const Rect at = box.in_pixels(read_picture_header(scene.file).size);
        boxes.push_back(fmt::format("{}{} {},{} {}x{}", box.ignored ? "-" : "", box.name, at.x,
                                    at.y, at.width, at.height));
      }
    }
    return some_of(boxes, "; ", boxes.size());
  }

  /// The boxes that one file gives, or else why it gives none.
  std::string read(const std::string& name, const std::string& text) const {
    const fs::path file = put(name, text);
    std::string result;
    try {
      result = text_of(set());
    } catch (const Error& error) {
      result = error.what();
    }
    fs::remove(file);
    return result;
  }

  std::string coco(const std::string& members) const {
    return read(
        "set.json",
        R"({"categories": [{"id": 1, "name": "pen"}], "images": [{"id": 1, "file_name": "a.png"}],
      "annotations": [{"image_id": 1, "category_id": 1, )" +
            members + "}]}");
  }

  std::string cvat(const std::string& shapes) const {
    return read("set.xml", "<annotations><image name='a.png'>" + shapes + "</image></annotations>");
  }

  std::string voc(const std::string& members) const {
    return read("a.xml",
                "<annotation><object><name>pen</name>" + members + "</object></annotation>");
  }

  std::string labelme(const std::string& shapes) const {
    return read("a.json", R"({"imagePath": "a.png", "shapes": [)" + shapes + "]}");
  }

  std::string studio(const std::vector<std::pair<std::string, std::string>>& values_by_id) const {
    std::vector<std::string> results;
    results.reserve(values_by_id.size());
    for (const auto& [id, value] : values_by_id) {
      results.push_back(fmt::format(
          R"({{"id": "{}", "original_width": 200, "original_height": 100, "value": {{{}}}}})", id,
          value));
    }
    return read("set.json", R"([{"data": {"image": "a.png"}, "annotations": [{"result": [)" +
                                some_of(results, ",", results.size()) + "]}]}]");
  }

  /// Label Studio's `rle` for a painted rectangle.
  static std::string brush(Rect painted) {
    std::string bits = fmt::format("{:032b}{:05b}{:016b}", 4 * 200 * 100, 7, 0xFFFF);
    const auto run = [&](int pixels, int value) {
      bits += fmt::format("100{:016b}{:08b}", 4 * pixels - 1, value);
    };
    for (int y = 0; y < 100; ++y) {
      run(painted.x, 0);
      run(painted.width, y >= painted.y && y < painted.bottom() ? 255 : 0);
      run(200 - painted.right(), 0);
    }
    bits.append(8, '0');
    std::vector<std::string> bytes;
    for (std::size_t at = 0; at + 8 <= bits.size(); at += 8)
      bytes.push_back(std::to_string(std::stoi(bits.substr(at, 8), nullptr, 2)));
    return R"("brushlabels": ["pen"], "rle": [)" + some_of(bytes, ",", bytes.size()) + "]";
  }

  const std::string upright_ = "pen 90,10 20x80";  ///< 60,40 80x20, turned by 90 degrees.
};

TEST_F(LabelShapes, Coco) {
  EXPECT_EQ(coco(R"("bbox": [90, 10, 110, 90], "bbox_mode": "BoxMode.XYXY_ABS")"), upright_);
  EXPECT_THAT(coco(R"("bbox": [60, 40, 80, 20], "angle": 1.57)"), HasSubstr("cannot be read"));
  EXPECT_EQ(
      coco(R"("bbox": [60, 40, 80, 20], "segmentation": [], "attributes": {"rotation": 90.0})"),
      upright_);
  EXPECT_EQ(coco(R"("bbox": [110, 90, -20, -80])"), upright_);
  EXPECT_EQ(coco(R"("bbox": [0.45, 0.1, 0.1, 0.8])"), upright_);
  EXPECT_EQ(coco(R"("bbox": [90, 10, 110, 90], "bbox_mode": 0)"), upright_);
  EXPECT_EQ(coco(R"("bbox": [100, 50, 80, 20, 90], "bbox_mode": 4)"), upright_);
  EXPECT_EQ(
      coco(
          R"("bbox": [0, 0, 0, 0], "segmentation": [[90, 10, 95, 10, 95, 20], [100, 80, 110, 80, 110, 90]])"),
      upright_);
  EXPECT_EQ(coco(R"("segments_info": [{"category_id": 1, "bbox": [90, 10, 20, 80]}])"), upright_);
  // Columns 3 and 4, from row 5 to row 8, as a list and as pycocotools packs it.
  for (const char* counts : {"[305, 4, 96, 4, 19591]", R"("a94P30WQc0")"}) {
    EXPECT_EQ(coco(fmt::format(R"("segmentation": {{"size": [100, 200], "counts": {}}})", counts)),
              "pen 3,5 2x4");
  }
  const std::string mask =
      R"("bbox": [1, 2, 3, 4], "segmentation": {"size": [100, 200], "counts": []}, "iscrowd": 1)";
  EXPECT_EQ(coco(mask), "-pen 1,2 3x4");
  EXPECT_EQ(coco(mask + R"(, "attributes": {"occluded": false})"), "pen 1,2 3x4") << "CVAT's brush";
  EXPECT_EQ(coco(R"("bbox": [1, 2, 3, 4], "attributes": {"difficult": true})"), "-pen 1,2 3x4");
  EXPECT_THAT(coco(R"("bbox": [100, 50, 80, 20, 1.57])"), HasSubstr("cannot be read"));
}

TEST_F(LabelShapes, Cvat) {
  EXPECT_EQ(cvat("<mask label='pen' left='5' top='5' width='4' height='3' rle='5, 2, 3, 1, 1'/>"),
            "pen 6,6 2x2");
  EXPECT_EQ(cvat("<ellipse label='pen' cx='100' cy='50' rx='40' ry='10' rotation='90'/>"),
            upright_);
  EXPECT_EQ(cvat("<ellipse label='pen' cx='100' cy='50' rx='40' ry='40' rotation='45'/>"),
            "pen 60,10 80x80");
  EXPECT_EQ(cvat("<polygon label='pen' group_id='1' points='90,10;95,10;95,20'/>"
                 "<box label='cap' group_id='1' xtl='1' ytl='2' xbr='4' ybr='6'><attribute "
                 "name='difficult'>true</attribute></box>"
                 "<mask label='pen' group_id='1' left='100' top='80' width='10' height='10'/>"
                 "<points label='tip' points='100,88'/><polyline label='edge' "
                 "points='150,0;150,99'/><tag label='desk'/>"),
            upright_ + "; -cap 1,2 3x4");
  EXPECT_EQ(
      cvat("<cuboid label='pen' xtl1='90' ytl1='20' xbl1='90' ybl1='90' xtr1='100' ytr1='20' "
           "xbr1='100' ybr1='90' "
           "xtl2='100' ytl2='10' xbl2='100' ybl2='80' xtr2='110' ytr2='10' xbr2='110' ybr2='80'/>"),
      upright_);
  EXPECT_THAT(cvat("<box label='pen' xtl='1' ytl='2' xbr='4' ybr='6'/><polyline label='pen' "
                   "points='90,9;99,80'/>"),
              HasSubstr("no box or outline"));
}

TEST_F(LabelShapes, CvatsTracksKeepTheirSubsetsAndGlideBetweenKeyFrames) {
  for (const char* name :
       {"Train/frame_000000", "Train/frame_000001", "Train/frame_000002", "Test/frame_000000"})
    picture(fmt::format("v/images/{}.PNG", name));
  const auto box = [](int frame, int x, int outside = 0) {
    return fmt::format("<box frame='{}' outside='{}' xtl='{}' ytl='0' xbr='{}' ybr='10'/>", frame,
                       outside, x, x + 10);
  };
  put("v/annotations.xml",
      "<annotations><meta><project><tasks><task><id>7</id><subset>Test</subset></task></tasks></"
      "project></meta>"
      "<track label='dog' task_id='7'>" +
          box(0, 5) + box(1, 5, 1) + "</track><track label='cat' subset='Train'>" + box(0, 10) +
          box(2, 30) + "</track><track label='ant' subset='Train'>" + box(1, 90) +
          "</track></annotations>");
  EXPECT_EQ(text_of(set("v")), "cat 10,0 10x10; cat 20,0 10x10; ant 90,0 10x10; cat 30,0 10x10");
  EXPECT_EQ(text_of(set("v", "test")), "dog 5,0 10x10");
  EXPECT_THAT(set("v", "test").scenes.at(0).file.string(), HasSubstr("Test"));
}

TEST_F(LabelShapes, PascalVocAndItsKin) {
  const std::string box =
      "<bndbox><xmin>60</xmin><ymin>40</ymin><xmax>140</xmax><ymax>60</ymax></bndbox>";
  EXPECT_EQ(
      voc(box +
          "<attributes><attribute><name>rotation</name><value>90</value></attribute></attributes>"),
      upright_);
  EXPECT_EQ(voc(box + "<part><name>cap</name>" + box + "</part>"), "pen 60,40 80x20");
  EXPECT_EQ(
      voc("<robndbox><cx>100</cx><cy>50</cy><w>80</w><h>20</h><angle>1.5708</angle></robndbox>"),
      upright_);
  const auto outline = [](int left, int top, int right, int bottom) {
    return fmt::format(
        "<polygon><pt><x>{0}</x><y>{1}</y></pt><pt><x>{2}</x><y>{1}</y></pt><pt><x>{2}</x><y>{3}</"
        "y></pt>"
        "<pt><x>{0}</x><y>{3}</y></pt></polygon>",
        left, top, right, bottom);
  };
  EXPECT_EQ(voc(outline(60, 40, 140, 60) + "<attributes>colour=red, rotation=90.0</attributes>"),
            upright_);
  EXPECT_EQ(voc(outline(90, 10, 95, 20) +
                "<id>0</id><parts><hasparts>1</hasparts></parts></object><object><name>pen</name>" +
                outline(100, 80, 110, 90) + "<id>1</id><parts><ispartof>0</ispartof></parts>"),
            upright_);
}

TEST_F(LabelShapes, LabelMeAndVia) {
  EXPECT_EQ(
      labelme(
          R"({"label": "pen", "group_id": 0, "shape_type": "polygon", "points": [[90, 10], [95, 10], [95, 20]]},
                       {"label": "pen", "group_id": 0, "shape_type": "mask", "points": [[100, 80], [109, 89]]},
                       {"label": "_background_", "group_id": null, "points": [[0, 0], [9, 0], [9, 9]]},
                       {"label": "pen", "group_id": null, "flags": {"difficult": true}, "shape_type": "circle", "points": [[9, 9], [9, 5]]})"),
      upright_ + "; -pen 5,5 8x8");
  EXPECT_EQ(read("via.json", R"({"a": {"filename": "a.png", "regions": [
      {"shape_attributes": {"name": "ellipse", "cx": 100, "cy": 50, "rx": 40, "ry": 10, "theta": 1.5708},
       "region_attributes": {"difficult": "no", "kind": {"cap": false, "pen": true}}},
      {"shape_attributes": {"name": "rect", "x": 4, "y": 6, "width": -3, "height": -4},
       "region_attributes": {"kind": "cap", "ignore": "yes"}}]}})"),
            upright_ + "; -cap 1,2 3x4");
}

TEST_F(LabelShapes, LabelStudio) {
  const std::string place = R"("x": 55, "y": 10, "width": 40, "height": 20, "rotation": 90, )";
  EXPECT_EQ(studio({{"a", place + R"("text": ["AB"])"},
                    {"b", R"("choices": ["sunny"])"},
                    {"a", place + R"("rectanglelabels": ["pen"])"},
                    {"a", place + R"("choices": ["blue"])"}}),
            upright_);
  EXPECT_EQ(studio({{"a", place + R"("taxonomy": [["tool", "pen"]])"}}), upright_);
  EXPECT_EQ(
      studio(
          {{"a",
            R"("x": 50, "y": 50, "radiusX": 20, "radiusY": 10, "rotation": 90, "ellipselabels": ["pen"])"}}),
      upright_);
  EXPECT_EQ(studio({{"a", brush({90, 10, 20, 80})}}), upright_);
  for (const char* unreadable : {R"("rle": [0, 1, 56, 128, 57], "brushlabels": ["pen"])",
                                 R"("imageDataURL": "", "bitmasklabels": ["pen"])"})
    EXPECT_THAT(studio({{"a", unreadable}}), HasSubstr("cannot be read"));
  const std::string sized = place + R"("original_width": 200, "original_height": 100)";
  EXPECT_EQ(
      read(
          "min.json",
          fmt::format(
              R"([{{"image": "a.png", "annotation_id": 1, "box": [{{"x": 1, "y": 1, "width": 9, "height": 9}}]}},
      {{"image": "a.png", "annotation_id": 2, "box": [{{{0}}}], "label": [{{{0}, "labels": ["pen"]}}], "text": ["AB"]}}])",
              sized)),
      upright_);
}

TEST_F(LabelShapes, TablesAndLists) {
  EXPECT_EQ(
      read("b.csv", "image,x1,y1,x2,y2,x3,y3,x4,y4,class\na.png,100,10,110,50,100,90,90,50,pen\n"),
      upright_);
  EXPECT_EQ(read("b.csv", "image,x,y,width,height,score,class,angle\na.png,60,40,80,20,1,pen,90\n"),
            upright_);
  EXPECT_EQ(
      read(
          "b.json",
          R"([{"image": "a.png", "detections": [{"x": 60, "y": 40, "width": 80, "height": 20, "class": "pen", "angle": 90}]}])"),
      upright_);
  EXPECT_THAT(read("b.csv", "image,x,y,w,h,angle\na.png,60,40,80,20,1.57\n"),
              HasSubstr("has an angle"));
  EXPECT_EQ(read("b.txt", "a.png\n1\n90 10 20 80 pen\n"), upright_);
  EXPECT_EQ(read("b.txt", "a.png 1 110 90 -20 -80\n"), " 90,10 20x80");
}

TEST_F(LabelShapes, YoloHasKeyPointsOnlyWhereNothingElseFits) {
  const char* corner = "0 0.3 1 0.3 0.8 0.15 0.7 0 0.8 0 1";
  EXPECT_THAT(read("a.txt", corner), HasSubstr("kpt_shape"));
  put("data.yaml", "names: [pen]");
  EXPECT_EQ(read("a.txt", corner), "pen 0,70 60x30");
  EXPECT_EQ(read("a.txt", "0 0.5 0.5 0.1 0.8 0.5 0.5 2 0.5 0.6 1"), upright_);
  EXPECT_THAT(read("a.txt", "0 0.5 0.5 0.1 0.8\n0 0.5 0.5 0.4 0.2 -1.57"),
              HasSubstr("is no YOLO box"));
  put("a.txt", "0 0.5 0.5 0.1 0.8\n3 0.5 0.5 0.1 0.1");
  EXPECT_THAT(set().notes, Contains(HasSubstr("a.txt: has the class number 3")));
}

TEST_F(LabelShapes, AnObjectThatCannotBeReadNeverBecomesBackground) {
  picture("b.png");
  put("a.txt", "0 0.5 0.5 0.1 0.8\n0 0.2 0.2 0.1\n");
  put("b.txt", "0 0.5 0.5 0.1 0.8\n0 0.2 0.2 0 0\n");
  EXPECT_THAT(set().scenes, ElementsAre(testing::Field(&Scene::file, folder_ / "./b.png")));
  EXPECT_THAT(set().notes, Contains(HasSubstr("leaving out 1 picture")));
}

TEST_F(LabelShapes, NamesThatLookTheSameAreOneClassAndALoneOneIsPointedOut) {
  std::string rows = "image,x,y,w,h,class\na.png,9,1,9,9,caff\xC3\xA8 late\n";
  int x = 10;
  for (const char* name : {"caff\xC3\xA8 latte", "caffe\xCC\x80 latte", "caff\xC3\xA8\xC2\xA0latte",
                           "CAFF\xC3\x88  LATTE", "caff\xC3\xA8\xE2\x80\x8B latte"})
    rows += fmt::format("a.png,{},1,9,9,{}\n", ++x, name);
  put("b.csv", rows);
  EXPECT_THAT(set().classes, ElementsAre("caff\xC3\xA8 late", "caff\xC3\xA8 latte"));
  EXPECT_THAT(set().notes, Contains(HasSubstr("single box may be a slip: 'caff\xC3\xA8 late'")));
  EXPECT_THAT(ok("fit b.csv --ignore image --rounds 1 -o m.json").err,
              AllOf(HasSubstr("in 2 classes"), HasSubstr("single sample may be a slip")));
}

TEST_F(LabelShapes, YamlsFaultsAreNamed) {
  put("a.txt", "0 0.5 0.5 0.1 0.8");
  EXPECT_EQ(read("data.yaml", "nc: 1\rnames:\r  0: pen\r"), upright_);
  EXPECT_THAT(read("data.yaml", "names:\n\t0: pen\n"), HasSubstr("line 2: is indented with a tab"));
  for (const char* text : {"nc: 1\nnames:\xC2\xA0[pen]",
                           "names:\n\xC2\xA0\xC2\xA0"
                           "0: pen"})
    EXPECT_THAT(read("data.yaml", text), HasSubstr("line 2: has a no-break space"));
}

TEST_F(LabelShapes, AnEmptyLabelFileIsNamed) {
  for (const std::string name :
       {"labels.json", "a.xml", "boxes.csv", "annotations.txt", "data.yaml"})
    EXPECT_THAT(read(name, ""), HasSubstr(name + ": is empty"));
  put("test.csv", "image,x,y,w,h\na.png,1,1,9,9\n");
  EXPECT_THAT(read("train.csv", ""), HasSubstr("train.csv: is empty"));
}

TEST_F(LabelShapes, ATextThatQuotesALabelIsNoLabelFile) {
  const auto label = [](const char* box) {
    return fmt::format(
        "Image filename : \"PennFudanPed/PNGImages/p1.png\"\nBounding box for object 1 \"walker\" "
        ": {}\n",
        box);
  };
  picture("any/PNGImages/p1.png");
  picture("any/PedMasks/p1_mask.png");
  put("any/Annotation/p1.txt", label("(11, 21) - (40, 60)"));
  for (const char* name : {"any/readme.txt", "any/about/format.txt"})
    put(name, "An example:\n" + label("(1, 1) - (9, 9)"));
  EXPECT_EQ(text_of(set("any")), "walker 10,20 30x40");
  put("README.txt", "Each line is like this:\na.png 1 5 5 9 9\n");
  fs::remove_all(folder_ / "any");
  EXPECT_EQ(read("info.txt", "a.png 1 90 10 20 80"), " 90,10 20x80");
}

TEST_F(LabelShapes, TwoVersionsOfALabelFileAreNeverMixed) {
  put("pens.csv", "image,x,y,w,h,class\na.png,90,10,20,80,pen\n");
  EXPECT_EQ(read("caps.csv", "image,x,y,w,h,class\na.png,1,2,3,4,cap\n"),
            "cap 1,2 3x4; " + upright_);
  EXPECT_THAT(read("old.csv", "image,x,y,w,h,class\na.png,80,10,20,80,pen\n"),
              HasSubstr("give different boxes for 1 picture"));
}

TEST_F(LabelShapes, ATablesSplitsHoldBesideAnotherFile) {
  picture("b.png");
  put("all.csv",
      "image,x,y,w,h,class,split\na.png,90,10,20,80,pen,train\nb.png,1,2,3,4,cap,test\n");
  ok("convert all.csv --split test --to coco -o more.json");
  EXPECT_EQ(text_of(set()), upright_);
}

TEST_F(LabelShapes, CheckRefusesMoreClassesThanTrainTakes) {
  std::string rows;
  for (int i = 0; i < 200; ++i) rows += fmt::format("{} 0.5 0.5 0.03 0.06\n", i);
  put("a.txt", rows);
  const ProgramRun checked = run("check .");
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.out, HasSubstr("200 classes, and the limit is 128"));
}

}  // namespace
}  // namespace haarvest
