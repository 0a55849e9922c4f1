// A random set, written in each format and layout, reads back the same.

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include <fmt/format.h>

#include "base/errors.h"
#include "base/text.h"
#include "haarvest/media.h"
#include "support/support.h"

namespace haarvest {
namespace {

struct Object {
  int x, y, w, h;
  int number;  ///< Of its class.
};

struct SampleFile {
  std::string stem;
  Size size;
  std::vector<Object> objects;
  std::string written;  ///< Its path, as a label file gives it.
};

using SampleFiles = std::span<const SampleFile>;
const std::vector<std::string> kClasses{"zebra", "ant", "moth"};

template <typename Item, typename Text>
std::string each(const Item& items, std::string_view separator, const Text& text) {
  std::vector<std::string> parts;
  for (const auto& item : items) parts.push_back(text(item));
  return some_of(parts, separator, parts.size());
}

/// How a format is written. Patterns have the fields that `fill` names.
struct Writing {
  const char* name;
  const char* extension;
  const char* file;  ///< Null for a file for each picture.
  const char* picture;
  const char* box;
  const char* between = "";
  bool has_classes = true;
  bool is_spaced = false;  ///< Its values are parted by spaces, for which other separators will do.
};

const std::vector<Writing> kWritings{
    {"COCO", ".json",
     R"({{"categories": [{{"id": 0, "name": "zebra"}}, {{"id": 1, "name": "ant"}}, {{"id": 2, "name": "moth"}}],
       "images": [{pictures}], "annotations": [{boxes}]}})",
     R"({{"id": "{stem}", "file_name": "{path}", "width": {W}, "height": {H}}})",
     R"({{"image_id": "{stem}", "category_id": {number}, "bbox": [{x}, {y}, {w}, {h}]}})", ","},
    {"Pascal VOC", ".xml", nullptr,
     "<annotation><filename>{path}</filename>\n<size><width>{W}</width><height>{H}</height></"
     "size>{boxes}</annotation>",
     "<object><name>{name}</name><bndbox><xmin>{x}</xmin><ymin>{y}</ymin><xmax>{r}</"
     "xmax><ymax>{b}</ymax></bndbox></object>\n"},
    {"CVAT", ".xml", "<annotations>\n{pictures}</annotations>",
     "<image name='{path}' width='{W}' height='{H}'>{boxes}</image>\n",
     "<polygon label='{name}' points='{x},{y};{r},{y};{cx},{b}'/>"},
    {"CVAT", ".xml", "<annotations>\n{pictures}</annotations>",
     "<image name='{path}'>{boxes}</image>\n",
     "<box label='{name}' xtl='{x}' ytl='{y}' xbr='{r}' ybr='{b}' rotation='180'/>"},
    {"imglab", ".xml", "<dataset><images>\n{pictures}</images></dataset>",
     "<image file='{path}'>{boxes}</image>\n",
     "<box left='{x}' top='{y}' width='{w}' height='{h}'><label>{name}</label></box>"},
    {"LabelMe", ".json", nullptr,
     "{{\"shapes\": [{boxes}],\n\"imagePath\": \"{path}\", \"imageWidth\": {W}, \"imageHeight\": "
     "{H}}}",
     R"({{"label": "{name}", "points": [[{r}, {y}], [{x}, {b}]], "shape_type": "rectangle"}})",
     ","},
    {"Label Studio", ".json", "[{pictures}]\n",
     R"({{"data": {{"image": "/data/local-files/?d={path}"}}, "annotations": [{{"result": [{boxes}]}}]}})",
     R"({{"value": {{"x": {sx}e2, "y": {sy}e2, "width": {sw}e2, "height": {sh}e2, "rectanglelabels": ["{name}"]}}}})",
     ","},
    {"VIA", ".json", "{{{pictures}}}\n",
     R"("{stem}": {{"filename": "{path}", "regions": [{boxes}]}})",
     R"({{"shape_attributes": {{"name": "ellipse", "cx": {cx}, "cy": {cy}, "rx": {rx}, "ry": {ry}}}, "region_attributes": {{"kind": "{name}"}}}})",
     ","},
    {"Create ML", ".json", "[{pictures}]\n", R"({{"image": "{path}", "annotations": [{boxes}]}})",
     R"({{"label": "{name}", "coordinates": {{"x": {cx}, "y": {cy}, "width": {w}, "height": {h}}}}})",
     ","},
    {"detections in JSON", ".json", "[{pictures}]\n",
     R"({{"image": "{path}", "detections": [{boxes}]}})",
     R"({{"x": {x}, "y": {y}, "width": {w}, "height": {h}, "score": 2, "class": "{name}"}})", ","},
    {"detections in CSV", ".csv", "image,x,y,width,height,score,class\n{boxes}", "",
     "{path},{x},{y},{w},{h},2.5,{name}\n"},
    {"CSV", ".csv", "filename,width,height,class,xmin,ymin,xmax,ymax\n{boxes}", "",
     "\"{path}\",{W},{H},{name},{x},{y},{r},{b}\n"},
    {"CSV", ".csv", "Boxes\n\nImageID,LabelName,XMin,XMax,YMin,YMax,IsGroupOf\n{boxes}", "",
     "{stem},{name},{sx},{sr},{sy},{sb},0\n"},
    {"Pascal 1.00", ".txt", nullptr,
     "# PASCAL Annotation Version 1.00\nImage filename : \"{path}\"\nImage size (X x Y x C) : {W} "
     "x {H} x 3\n{boxes}",
     "Bounding box for object 1 \"{name}\" (Xmin, Ymin) - (Xmax, Ymax) : ({x1}, {y1}) - ({r}, "
     "{b})\n"},
    {"Keras YOLO", ".txt", "{pictures}", "{path}{boxes}\n", " {x},{y},{r},{b},{number}"},
    {"WIDER FACE", ".txt", "{pictures}", "{path}\n{count}\n{boxes}",
     "{x} {y} {w} {h} 0 0 0 0 0 0\n", "", false, true},
    {"KITTI", ".txt", nullptr, "{boxes}", "{name} 0.00 0 -1.5 {x} {y} {r} {b} 1 1 1 1 1 1 1\n", "",
     true, true},
    {"YOLO", ".txt", nullptr, "{boxes}", "{number} {scx} {scy} {sw} {sh}\n", "", true, true},
    {"OpenCV info", ".txt", "{pictures}", "{path} {count}{boxes}\n", " {x} {y} {w} {h}", "", false,
     true},
};

std::string boxes_of(const Writing& writing, const SampleFile& s) {
  using namespace fmt::literals;
  return each(s.objects, writing.between, [&](const Object& o) {
    const double across = s.size.width;
    const double down = s.size.height;
    const double cx = o.x + o.w / 2.0;
    const double cy = o.y + o.h / 2.0;
    return fmt::format(fmt::runtime(writing.box), "stem"_a = s.stem, "path"_a = s.written,
                       "W"_a = across, "H"_a = down, "name"_a = kClasses[o.number],
                       "number"_a = o.number, "x"_a = o.x, "y"_a = o.y, "w"_a = o.w, "h"_a = o.h,
                       "r"_a = o.x + o.w, "b"_a = o.y + o.h, "x1"_a = o.x + 1, "y1"_a = o.y + 1,
                       "cx"_a = cx, "cy"_a = cy, "rx"_a = o.w / 2.0, "ry"_a = o.h / 2.0,
                       "sx"_a = o.x / across, "sy"_a = o.y / down, "sw"_a = o.w / across,
                       "sh"_a = o.h / down, "scx"_a = cx / across, "scy"_a = cy / down,
                       "sr"_a = (o.x + o.w) / across, "sb"_a = (o.y + o.h) / down);
  });
}

std::string fill(const Writing& writing, SampleFiles samples) {
  using namespace fmt::literals;
  std::string pictures = each(samples, writing.between, [&](const SampleFile& s) {
    return fmt::format(fmt::runtime(writing.picture), "stem"_a = s.stem, "path"_a = s.written,
                       "W"_a = s.size.width, "H"_a = s.size.height, "count"_a = s.objects.size(),
                       "boxes"_a = boxes_of(writing, s));
  });
  if (writing.file == nullptr) return pictures;
  return fmt::format(fmt::runtime(writing.file), "pictures"_a = pictures,
                     "boxes"_a = each(samples, writing.between,
                                      [&](const SampleFile& s) { return boxes_of(writing, s); }));
}

enum class Saving : std::uint8_t { kPlain, kBomAndCrlf, kSemicolons, kTabs, kUpperCase };

std::string saved_as(Saving saving, const Writing& writing, const std::string& text) {
  const bool is_table = std::string_view(writing.extension) == ".csv";
  const bool is_text = is_table || std::string_view(writing.extension) == ".txt";
  const char separator = is_table ? ',' : writing.is_spaced ? ' ' : '\0';
  std::string saved = saving == Saving::kBomAndCrlf ? "\xEF\xBB\xBF" : "";
  for (char c : text) {
    if (saving == Saving::kBomAndCrlf && c == '\n') saved += '\r';
    if (saving == Saving::kSemicolons && c == separator) c = ';';
    if (saving == Saving::kTabs && c == separator) c = '\t';
    if (saving == Saving::kUpperCase && is_text) c = static_cast<char>(std::toupper(c));
    saved += c;
  }
  return saved;
}

/// Where a split's pictures and labels lie; {} is its name.
struct Layout {
  const char* pictures;
  const char* label_folder;
  const char* label_file;  ///< For all its pictures, without the extension.
};

const std::vector<Layout> kLayouts{{"{}", "{}", "{}/_annotations"},
                                   {"{}/images", "{}/labels", "{}/boxes"},
                                   {"Images/{}", "Labels/{}", "annotations/instances_{}"},
                                   {"JPEGImages/{}", "Annotations/{}", "{}"}};

using Contents = std::map<std::string, std::multiset<std::string>>;

Contents contents_of(SampleFiles samples, bool with_classes) {
  Contents contents;
  for (const SampleFile& s : samples) {
    for (const Object& o : s.objects) {
      contents[s.stem].insert(fmt::format("{} {} {} {} {}", o.x, o.y, o.w, o.h,
                                          with_classes ? kClasses[o.number] : ""));
    }
  }
  return contents;
}

Contents contents_of(const SceneSet& set, bool with_classes) {
  EXPECT_THAT(set.problems, testing::IsEmpty());
  EXPECT_THAT(set.passed_over, testing::IsEmpty());
  Contents contents;
  for (const Scene& scene : set.scenes) {
    for (const Annotation& annotation : scene.annotations) {
      const Rect box = annotation.in_pixels(read_picture_header(scene.file).size);
      contents[scene.file.stem().string().substr(0, 4)].insert(
          fmt::format("{} {} {} {} {}", box.x, box.y, box.width, box.height,
                      with_classes ? lower_case(annotation.name) : ""));
    }
  }
  return contents;
}

/// Every split numbers its pictures alike, so that one found in the wrong split shows.
std::vector<SampleFile> random_samples(Random& random) {
  const auto up_to = [&](int most) { return static_cast<int>(random.next() % (most + 1)); };
  std::vector<SampleFile> samples(1 + up_to(1));
  for (SampleFile& s : samples) {
    s = {fmt::format("{:04}", &s - samples.data()), {60 + up_to(90), 60 + up_to(90)}};
    for (int count = 1 + up_to(3); count > 0; --count) {
      s.objects.push_back({2 + up_to(25), 2 + up_to(25), 4 + up_to(25), 4 + up_to(25), up_to(2)});
    }
  }
  return samples;
}

class SetFormats : public InFolder {
 protected:
  void write(const std::string& split, std::vector<SampleFile>& samples, const Writing& writing,
             const Layout& layout, Saving saving) const {
    const auto place = [&](const char* pattern) {
      return "set/" + fmt::format(fmt::runtime(pattern), split);
    };
    for (SampleFile& s : samples) {
      s.written = s.stem + ".pgm";
      put(place(layout.pictures) + "/" + s.written,
          fmt::format("P5\n{} {}\n255\n", s.size.width, s.size.height) +
              std::string(s.size.area(), 'a'));
      if (writing.file != nullptr) continue;
      put(place(layout.label_folder) + "/" + s.stem + writing.extension,
          saved_as(saving, writing, fill(writing, {&s, 1})));
    }
    if (writing.file == nullptr) return;
    put(place(layout.label_file) + writing.extension,
        saved_as(saving, writing, fill(writing, samples)));
  }

  const AnnotationOptions options_{.read_header = read_picture_header};
};

TEST_F(SetFormats, ARandomSetReadsBackTheSameInEachFormatAndLayout) {
  for_all_seeds(1, [&](Random& random) {
    for (const Writing& writing : kWritings) {
      std::size_t turn = random.next() % kLayouts.size();
      for (const Saving saving : {Saving::kPlain, Saving::kBomAndCrlf, Saving::kSemicolons,
                                  Saving::kTabs, Saving::kUpperCase}) {
        const Layout& layout = kLayouts[++turn % kLayouts.size()];
        SCOPED_TRACE(fmt::format("{} in {}, saving {}", writing.name, layout.pictures,
                                 static_cast<int>(saving)));
        fs::remove_all(folder_ / "set");
        put("set/classes.txt", "zebra\nant\nmoth\n");
        std::map<std::string, Contents> expected;
        for (const char* split : {"train", "valid", "test"}) {
          std::vector<SampleFile> samples = random_samples(random);
          write(split, samples, writing, layout, saving);
          expected[split] = contents_of(samples, writing.has_classes);
        }
        const TrainingSet set = read_training_set(folder_ / "set", options_);
        EXPECT_THAT(set.training.notes.at(0), HasSubstr(writing.name));
        EXPECT_THAT(set.training.notes,
                    testing::Each(testing::ContainsRegex(": took |single box|model-labelled")));
        EXPECT_EQ(contents_of(set.training, writing.has_classes), expected["train"]);
        EXPECT_EQ(contents_of(set.validation, writing.has_classes), expected["valid"]);
        EXPECT_EQ(contents_of(read_test_set(folder_ / "set", options_), writing.has_classes),
                  expected["test"]);
      }
    }
  });
}

TEST_F(SetFormats, WhatWeWriteReadsBackTheSame) {
  for_all_seeds(3, [&](Random& random) {
    std::vector<SampleFile> samples = random_samples(random);
    samples.push_back({"0100", {50, 40}, {{1, 1, 49, 39, 0}, {-5, 30, 20, 20, 1}}});
    samples.push_back({"0101", {50, 40}});
    fs::remove_all(folder_ / "set");
    write("all", samples, kWritings[4], kLayouts[0], Saving::kPlain);
    const SceneSet set = read_annotations(folder_ / "set", options_);
    for (const AnnotationFormat format :
         {AnnotationFormat::kCoco, AnnotationFormat::kYolo, AnnotationFormat::kVoc}) {
      fs::remove_all(folder_ / "out");
      write_annotations({&set, 1}, format, folder_ / "out", read_picture_header);
      const SceneSet again = read_annotations(folder_ / "out", options_);
      EXPECT_EQ(contents_of(again, true), contents_of(samples, true));
      EXPECT_EQ(again.scenes.size(), samples.size());
      EXPECT_EQ(again.classes, set.classes);
    }
  });
}

}  // namespace
}  // namespace haarvest
