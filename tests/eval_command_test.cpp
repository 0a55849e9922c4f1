#include "base/json.h"
#include "support/program.h"

namespace haarvest {
namespace {

using testing::ContainsRegex;
using testing::StartsWith;

/// Two pictures, each with a sign; the second also has a "post", which no model knows.
class EvalCommand : public WithProgram {
 protected:
  EvalCommand() {
    GrayImage picture({160, 120}, 128);
    draw_sign(picture, 60, 60, 40);
    put_picture("a.png", picture);
    put_picture("b.png", picture);
    put("set.json",
        R"({"images": [{"id": 4, "file_name": "a.png"}, {"id": 9, "file_name": "b.png"}],
      "categories": [{"id": 1, "name": "<sign>"}, {"id": 2, "name": "post"}], "annotations": [
      {"image_id": 4, "category_id": 1, "bbox": [40, 40, 40, 40]},
      {"image_id": 9, "category_id": 1, "bbox": [40, 40, 40, 40]},
      {"image_id": 9, "category_id": 2, "bbox": [120, 10, 10, 90]}]})");
  }
};

TEST_F(EvalCommand, KnowsTheModelsClassesAndComparesDetectors) {
  const Cascade model = sign_model();
  save_cascade(model, folder_ / "plain.json");
  save_cascade(Cascade(*model.integral(), {{"<Sign>"}, model->min_score}), folder_ / "named.json");

  const ProgramRun named = ok("eval named.json set.json --detections all.csv --report r.html");
  EXPECT_THAT(named.err, HasSubstr("has no class post; those objects are left out"));
  EXPECT_THAT(named.out, ContainsRegex("<Sign> +2 +100.0%"));
  EXPECT_THAT(get("all.csv"), StartsWith("image,x,y,width,height,score,class\n"));
  EXPECT_THAT(get("r.html"), AllOf(HasSubstr("\\u003cSign>"), Not(HasSubstr("<Sign>"))));
  EXPECT_THAT(get("r.html"), Not(HasSubstr(">101<")));  // No axis runs past a perfect recall.
  EXPECT_EQ(measure("named.json set.json", "map50"), 1);
  EXPECT_EQ(measure("plain.json set.json", "objects"), 3);
  EXPECT_EQ(measure("plain.json set.json --class '<sign>'", "map50"), 1);
  EXPECT_EQ(measure("all.csv set.json", "map50"), 0.5);
  put("own.json", ok("detect named.json a.png b.png --format json").out);
  EXPECT_EQ(measure("own.json set.json --class '<sign>'", "map50"), 1);

  put("other.json",
      R"([{"image_id": 9, "category_id": 2, "bbox": [120, 10, 10, 90], "score": 1}])");
  EXPECT_THAT(ok("eval named.json set.json --compare other.json --report both.html").out,
              AllOf(ContainsRegex("AP50 of <Sign> +100.0% +0.0%"),
                    ContainsRegex("AP50 of post +0.0% +100.0%")));
  EXPECT_THAT(get("both.html"),
              AllOf(HasSubstr("AP50 of &#60;Sign&#62;"), HasSubstr("mAP50 lost to missed")));
}

TEST_F(EvalCommand, EndsWithTheCostliestErrorUnlessTheDetectorIsGood) {
  const std::string signs =
      "image,x,y,width,height,score,class\na.png,40,40,40,40,0.9,<sign>\nb.png,40,40,40,40,0.9,<"
      "sign>\n";
  put("good.csv", signs + "b.png,120,10,10,90,0.8,post\n");
  put("loose.csv", signs + "b.png,120,10,10,30,0.8,post\n");
  EXPECT_THAT(ok("eval good.csv set.json").out, Not(HasSubstr("loses most")));
  EXPECT_THAT(ok("eval loose.csv set.json").out,
              AllOf(ContainsRegex("loose box +1 +50.0"), HasSubstr("loses most to loose boxes")));
  const JsonValue json = JsonValue::parse(ok("eval loose.csv set.json --format json").out);
  EXPECT_EQ(json["errors"]["loose_box"]["cost"].number(), 0.5);
  EXPECT_EQ(json["errors"]["missed"]["count"].integer(), 0);
  EXPECT_EQ(json["box_fit_cost"].number(), 0.5);
  EXPECT_EQ(json["recall_by_size"].items(2)[0]["recall"].number(), 0);
  EXPECT_THAT(json["advice"].text(), HasSubstr("50.0 points of mAP50"));
}

TEST_F(EvalCommand, ReadsOtherDetectorsTablesOrNamesTheFault) {
  put("corners.csv",
      "\xEF\xBB\xBF"
      "File Name;Width;Height;XMin;YMin;XMax;YMax;Confidence;Class;Name\r\n"
      "C:\\run\\A.PNG;160;120;40,2;40;80;80;0,9;0;<sign>\r\n\r\n"
      "C:\\run\\else.png;160;120;40;40;80;80;0,9;0;<sign>\r\n");
  EXPECT_DOUBLE_EQ(measure("corners.csv set.json", "recall"), 1 / 3.0);
  EXPECT_THAT(ok("eval corners.csv set.json").err, HasSubstr("passing over 1 picture"));
  const std::string headings = "image,x,y,width,height,score\n";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"image,x,y,width,height\na.png,1,1,9,9\n", "no column 'score'"},
           {headings + "a.png,1,1,9,9,1\na.png,1,one,9,9,1\n", "line 3"},
           {headings + "z.png,1,1,9,9,1\n", "none of the set's pictures"},
           {headings + "train/a.png,1,1,9,9,1\ntest/a.png,1,1,9,9,1\n", "both pass for one"},
           {headings + "a.png,0.5,0.5,0.1,0.1,1\n", "in pixels"},
           {R"([{"image_id": 4, "category_id": 0, "bbox": [1, 1, 9, 9], "score": 1}])",
            "none of the set's categories"}}) {
    put("bad.csv", text);
    EXPECT_THAT(refused("eval bad.csv set.json"), AllOf(HasSubstr("bad.csv"), HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace haarvest
