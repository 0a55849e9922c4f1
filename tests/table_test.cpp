#include "base/bytes.h"
#include "base/format.h"
#include "haarvest/labelled.h"
#include "haarvest/media.h"
#include "support/support.h"

namespace haarvest {
namespace {

class Tables : public InFolder {
 protected:
  /// Each row as its values and its label.
  static std::string dump(const LabelledData& data) {
    std::ostringstream text;
    for (std::size_t row = 0; row < data.features->sample_count(); ++row) {
      for (const FeatureId feature : data.features->all_features())
        text << data.features->value(feature, row) << ' ';
      text << (data.labels.empty() ? -1 : data.labels[row]) << "; ";
    }
    return text.str();
  }

  std::string read(std::string_view text, const LabelledOptions& options = {}) const {
    return dump(read_labelled(put("t.csv", text), options));
  }

  std::string refusal(std::string_view text, const LabelledOptions& options = {}) const {
    return error_from([&] { read(text, options); });
  }
};

TEST_F(Tables, ReadAlikeHoweverTheyWereSaved) {
  for (const char* text : {
           "size,colour,kind\n1.5,red,a\n?,blue,b\n1200,red,b\n",
           "1.5,red,a\n,blue,b\n1200,red,b",
           "\xEF\xBB\xBFsize,colour,kind\r\n1.5,red,a\r\nNA,blue,b\r\n1200,red,b\r\n",
           "size,colour,kind\r1.5,red,a\rnan,blue,b\r1.2e3,red,b\r",
           "size\tcolour\tkind\n1.5\tred\ta\n\tblue\tb\n1200\tred\tb\n",
           "sep=;\nsize;colour;kind\n1,5;red;a\n;blue;b\n1.200,0;red;b\n",
           "size;colour;kind\n1,5;red;a\n;blue;b\n1\u202F200;red;b\n",
           "size   colour kind\n 1.5   red    a\n   ?   blue   b\n1200   red    b\n",
           "My measurements,,\n\nsize,colour,kind\n1.5,red,a\n,,\n?,blue,b\n\n1200,red,b\n\n",
           "Exported 3 May, by hand\nsize,colour,kind,\n1.5,red,a,\n?,blue,b,\n1200,red,b,\n",
           "\"size\", \"colour\", \"kind\"\n\"1.5\", Red , A\n-,BLUE,b\n\"1,200\",red,B\n",
           ",size,colour,kind\n0,1.5,red,0\n1,,blue,1.0\n2,1200,red,1\n",
       }) {
    EXPECT_EQ(read(text), "1.5 0 0; nan 1 1; 1200 0 1; ") << text;
  }
}

TEST_F(Tables, NumbersMayBeWrittenAsASpreadsheetShowsThem) {
  EXPECT_EQ(read("rate,price,y\n12.5%,$12.50,a\n-3 %,\"-$1,200.00\",b\n0.5,($4.00),a\n"),
            "0.125 12.5 0; -0.03 -1200 1; 0.5 -4 0; ");
  EXPECT_EQ(read("income;price;y\n4.500;0,50 \u20AC;a\n950;2,25 \u20AC;b\n"),
            "4500 0.5 0; 950 2.25 1; ");
  EXPECT_EQ(read("x;z;y\n4.500;0.5;a\n950;2;b\n"), "4.5 0.5 0; 950 2 1; ");
  EXPECT_THAT(refusal("x;y\n4.500;a\n950;b\n"), HasSubstr("decimals or thousands"));
}

TEST_F(Tables, AStrayQuoteSwallowsNoRows) {
  EXPECT_EQ(read("x\tz\ty\n1\t\"big\" one\ta\n2\t\"c\"\tb\n3\t12\"\ta\n4\tc\tb\n"),
            "1 1 0; 2 0 1; 3 2 0; 4 0 1; ");
  EXPECT_THAT(refusal("x,z,y\n1,\"big,a\n2,c,b\n3,12\",a\n4,c,b\n"), HasSubstr("line 2: a quote"));
  EXPECT_EQ(read("x,z,y\n1,\"1 High St,\nLeeds\",a\n2,c,b\n"), "1 0 0; 2 1 1; ");
}

TEST_F(Tables, HeadingsMayBeNumbersOrLackOneForTheRowNames) {
  EXPECT_EQ(read("\"a\" \"b\" \"y\"\n\"1\" 0.5 7 0\n\"2\" 1.5 8 1\n"), "0.5 7 0; 1.5 8 1; ");
  EXPECT_EQ(read("400,410,label\n3,1,a\n2,5,b\n"), "3 1 0; 2 5 1; ");
  EXPECT_EQ(read("2019,2020,2021,2022,2023,2024\n3,1,4,1,5,0\n2,7,1,8,2,1\n"),
            "3 1 4 1 5 0; 2 7 1 8 2 1; ");
  EXPECT_EQ(read("1,2,3,a\n3,1,2,b\n"), "1 2 3 0; 3 1 2 1; ");
}

TEST_F(Tables, AColumnThatNumbersTheRowsIsLeftOut) {
  const auto is_left_out = [&](const char* heading, int rows, double step, int period = 1000) {
    std::string text = fmt::format("x,{},kind\n", heading);
    for (int i = 0; i < rows; ++i) text += fmt::format("1,{},{}\n", i % period * step, i < 3);
    const LabelledData data = read_labelled(put("t.csv", text), {});
    EXPECT_EQ(data.identifiers.size() + data.schema.columns.size(), 2) << heading;
    return data.identifiers == std::vector<std::string>{heading};
  };
  for (const char* heading : {"id", "ID", "Index", "patient_id", "Sample Id"})
    EXPECT_TRUE(is_left_out(heading, 6, 7)) << heading;
  for (const char* heading : {"PassengerId", "PASSENGERID"})
    EXPECT_TRUE(is_left_out(heading, 120, 1)) << heading;
  EXPECT_FALSE(is_left_out("lipid", 6, 7));
  EXPECT_FALSE(is_left_out("acid", 120, 0.5));
  EXPECT_FALSE(is_left_out("mass index", 6, 7));
  EXPECT_FALSE(is_left_out("shop_id", 6, 1, 3));
  EXPECT_EQ(read("id;x;kind\n999;2,5;a\n1\u202F000;3,5;b\n"), "2.5 0; 3.5 1; ");
}

TEST_F(Tables, TimeStampsKeepTheirSeconds) {
  std::string text = "time,late\n";
  for (int i = 0; i < 40; ++i)
    text += std::to_string(1700000000 + i) + (i < 20 ? ",no\n" : ",yes\n");
  const LabelledData data = read_labelled(put("t.csv", text), {});
  FixedSamples samples(*data.features, data.labels);
  const Classifier model = parse_classifier(
      format_classifier(fit(samples, {.rounds = 2}, {data.classes, data.schema}).classifier));
  const LabelledData rows =
      read_labelled_for(model, put("new.csv", "time\n1700000018\n1700000021\n"), false);
  EXPECT_EQ(predict(model, *rows.features).labels, (std::vector{0, 1}));
}

TEST_F(Tables, ColumnsAreChosenByNameOrNumber) {
  const std::string text = "Id,Kind of thing,x,w\n7,10,0.5,2\n8,9,0.25,3\n";
  EXPECT_EQ(read(text, {.label = "kind_of_thing", .weight = "w", .ignore = {"id"}}),
            "0.5 1; 0.25 0; ");
  EXPECT_EQ(read(text, {.label = "2", .ignore = {"1", "-1"}}), "0.5 1; 0.25 0; ");
  EXPECT_EQ(read_labelled(put("t.csv", text), {.label = "2", .weight = "w"}).weights,
            (std::vector{2.0, 3.0}));
  EXPECT_THAT(refusal(text, {.label = "nope"}), HasSubstr("t.csv: has no column 'nope'"));
}

TEST_F(Tables, FaultsAreLocated) {
  EXPECT_THAT(refusal("a,b,c\n1,2,x\n\n3,y\n5,6,y\n"),
              HasSubstr("t.csv: line 4: the row has 2 values, but most have 3"));
  EXPECT_THAT(refusal("a,b\n\"two\nlines\",x\n1,2,3\n4,y\n"), HasSubstr("line 4"));
  EXPECT_THAT(refusal("1,x\n2,x\n"),
              AllOf(HasSubstr("line 1, column 2"), HasSubstr("two classes")));
  EXPECT_THAT(refusal("a,b\n1,x\n2,y\n3,x\n4O,y\n"),
              HasSubstr("line 5, column 'a': '4O' is not a number"));
  EXPECT_THAT(refusal("a,b\n1,x\n2,\n3,y\n"),
              HasSubstr("line 3, column 'b': the label is missing"));
  EXPECT_THAT(refusal("a;b\n1,234;x\n5;y\n"), HasSubstr("decimals or thousands"));
  EXPECT_THAT(refusal("a,b\n1,x\n2,y\n3,\"x\n4,y\n"), HasSubstr("line 4: a quote"));
  EXPECT_THAT(refusal(std::string("\xFF\xFE"
                                  "a\0,\0",
                                  6)),
              HasSubstr("UTF-8"));
  EXPECT_THAT(refusal(""), HasSubstr("no rows"));
}

TEST_F(Tables, NewRowsAreReadAsTheModelsWere) {
  const LabelledData data =
      read_labelled(put("t.csv", "kind,id,x,colour\na,1,1,red\nb,2,5,blue\nb,3,6,red\n"),
                    {.label = "kind", .ignore = {"id"}});
  FixedSamples samples(*data.features, data.labels);
  const Classifier model = fit(samples, {.rounds = 2}, {data.classes, data.schema}).classifier;
  const auto read_for = [&](const char* text, bool with_labels = false) {
    return dump(read_labelled_for(model, put("new.csv", text), with_labels));
  };
  for (const char* text : {"kind,id,x,colour\nb,9,4,blue\n", "Colour;X\nblue;4\n", "b,9,4,blue\n",
                           "9,4,blue\n", "4,blue\n", "kind,id,x,colour\n,9,4,blue\n"}) {
    EXPECT_EQ(read_for(text), "4 1 -1; ") << text;
  }
  EXPECT_EQ(read_for("x,colour\n4,green\n"), "4 2 -1; ");
  EXPECT_THAT(error_from([&] { read_for("x,shade\n4,1\n"); }), HasSubstr("no column 'colour'"));
  EXPECT_THAT(error_from([&] { read_for("1,2,3,4,5\n"); }), HasSubstr("has 5 columns"));
  EXPECT_THAT(error_from([&] { read_for("c,9,4,blue\n", true); }), HasSubstr("no class 'c'"));
}

TEST_F(Tables, IdxFilesAndClassFoldersGiveTheSameSamples) {
  Random random(1);
  std::string images("\0\0\x08\x03\0\0\0\x02\0\0\0\x04\0\0\0\x05", 16);
  for (const char* name : {"by-class/3/a.png", "by-class/7/a.png"}) {
    const GrayImage image = noise({5, 4}, random);
    put_picture(name, image);
    images += bytes_of(image);
  }
  put("x-labels-idx1-ubyte", std::string("\0\0\x08\x01\0\0\0\x02\x03\x07", 10));
  const LabelledOptions pixels{.image_features = ImageFeatures::kPixels};
  const LabelledData idx = read_labelled(put("x-images-idx3-ubyte", images), pixels);
  EXPECT_EQ(idx.classes, (std::vector<std::string>{"3", "7"}));
  EXPECT_EQ(dump(idx), dump(read_labelled(folder_ / "by-class", pixels, read_picture)));
  EXPECT_THAT(
      error_from([&] { read_labelled(put("x-images-idx3-ubyte", images.substr(0, 50)), {}); }),
      HasSubstr("cut short"));
}

}  // namespace
}  // namespace haarvest
