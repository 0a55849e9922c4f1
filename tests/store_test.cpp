// The labelling page's work, and its place among a set's label files.

#include "label/store.h"

#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <thread>

#include "base/errors.h"
#include "base/files.h"
#include "dataset/store/journal.h"
#include "haarvest/media.h"
#include "support/support.h"

namespace haarvest::label {
namespace {

using testing::Contains;
using testing::ElementsAre;
using BoxesByPicture = std::map<std::string, std::multiset<std::string>>;

Box labelled_at(double x, const std::string& name = "cat", bool ignored = false) {
  return {{x, 4, 10, 12, false, ignored, name}};
}

std::string text_of(const Annotation& box, Size picture) {
  const double across = box.relative ? picture.width : 1;
  const double down = box.relative ? picture.height : 1;
  // A format may have no class for a region that is ignored.
  return fmt::format("{} {:.2f} {:.2f} {:.2f} {:.2f}", box.ignored ? "-" : box.name,
                     box.x * across + 0.001, box.y * down + 0.001, box.width * across + 0.001,
                     box.height * down + 0.001);
}

class LabelStore : public InFolder {
 protected:
  /// No two have the same bytes, or as many.
  void picture(const std::string& name, Size size = {80, 60}) {
    put("set/" + name, fmt::format("P5\n#{}\n{} {}\n255\n", std::string(++pictures_, '.'),
                                   size.width, size.height) +
                           std::string(size.area(), 'a'));
  }

  Store& store() { return store_ ? *store_ : *(store_ = std::make_unique<Store>(set_)); }
  void restart() { store_.reset(); }

  std::size_t index_of(const std::string& name) {
    std::size_t index = 0;
    store().refresh();
    store().view([&](const Shown& shown) {
      index = std::ranges::find(shown.sheets, name, &Sheet::name) - shown.sheets.begin();
    });
    return index;
  }

  void save(const std::string& name, std::vector<Box> boxes, Status status = Status::kDone) {
    Sheet sheet = store().sheet(index_of(name));
    sheet.boxes = std::move(boxes);
    sheet.status = status;
    EXPECT_TRUE(store().update(index_of(name), sheet));
  }

  BoxesByPicture in_page() {
    BoxesByPicture all;
    store().refresh();
    store().view([&](const Shown& shown) {
      for (const Sheet& sheet : shown.sheets) {
        if (sheet.status != Status::kDone) continue;
        std::multiset<std::string>& boxes = all[sheet.name];
        for (const Box& box : sheet.boxes) boxes.insert(text_of(box.annotation, sheet.size));
      }
    });
    return all;
  }

  BoxesByPicture read(const std::string& split = "all", const std::string& source = "") const {
    BoxesByPicture all;
    try {
      for (const Scene& scene :
           read_annotations(set_ / source, {.split = split, .read_header = read_picture_header})
               .checked()) {
        std::multiset<std::string>& boxes = all[fs::relative(scene.file, set_).string()];
        for (const Annotation& box : scene.annotations)
          boxes.insert(text_of(box, read_picture_header(scene.file).size));
      }
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), testing::ContainsRegex("lists no pictures|no picture .* label"));
    }
    return all;
  }

  static std::vector<std::string> names_in(const BoxesByPicture& all) {
    std::vector<std::string> names;
    for (const auto& entry : all) names.push_back(entry.first);
    return names;
  }

  Json stored() const { return Json::parse(read_file(set_ / kStoreFile)); }

  /// A box at `x` in each of the split's three pictures, whose names it gives.
  std::vector<std::string> write_split(const std::string& format, const std::string& split,
                                       int x) const {
    std::vector<std::string> names;
    std::string rows;
    Json coco{{"categories", {{{"id", 5}, {"name", "cat"}}}}};
    for (int i = 0; i < 3; ++i) {
      const std::string stem = fmt::format("{}{}", split[1], i);
      const bool by_folders =
          format == "yolo" || format == "yaml" || format == "labelme" || format == "none";
      names.push_back(fmt::format("images/{}{}.pgm", by_folders ? split + "/" : "", stem));
      coco["images"].push_back(
          {{"id", i}, {"file_name", names.back()}, {"width", 80}, {"height", 60}});
      coco["annotations"].push_back(
          {{"image_id", i}, {"category_id", 5}, {"bbox", {x, 4, 10, 12}}});
      rows += format == "voc" ? stem + "\n"
                              : fmt::format(fmt::runtime(format == "csv" ? "{},{},4,10,12,cat\n"
                                                                         : "{} 1 {} 4 10 12\n"),
                                            names.back(), x);
      if (format == "yolo" || format == "yaml")
        put(fmt::format("set/labels/{}/{}.txt", split, stem),
            fmt::format("0 {} {} 0.125 0.2", (x + 5) / 80.0, 10 / 60.0));
      if (format == "labelme")
        put(fmt::format("set/images/{}/{}.json", split, stem),
            fmt::format(
                R"({{"imagePath": "{}.pgm", "imageWidth": 80, "imageHeight": 60, "shapes": [{{"label": "cat", "points": [[{}, 4], [{}, 16]]}}]}})",
                stem, x, x + 10));
      if (format == "voc")
        put("set/Annotations/" + stem + ".xml",
            fmt::format("<annotation><object><name>cat</name><bndbox><xmin>{}</xmin><ymin>4</"
                        "ymin><xmax>{}</xmax><ymax>16</ymax></bndbox></object></annotation>",
                        x, x + 10));
    }
    if (format == "coco") put("set/" + split + ".json", coco.dump());
    if (format == "csv") put("set/" + split + ".csv", "image,x,y,w,h,class\n" + rows);
    if (format == "info") put("set/" + split + ".txt", rows);
    if (format == "voc") put("set/ImageSets/Main/" + split + ".txt", rows);
    if (format == "yaml")
      put("set/data.yaml", "train: images/train\ntest: images/test\nnames: [cat]\n");
    return names;
  }

  void make_set(const std::string& format) {
    restart();
    fs::remove_all(set_);
    for (const char* split : {"train", "test"}) {
      for (const std::string& name : write_split(format, split, 20)) picture(name);
    }
  }

  const fs::path set_ = folder_ / "set";
  std::unique_ptr<Store> store_;
  std::size_t pictures_ = 0;
};

class RandomWork : public LabelStore {
 protected:
  /// One change, in the page or outside it.
  void step(const std::string& format, Random& random) {
    const auto up_to = [&](std::size_t count) { return static_cast<int>(random.next() % count); };
    const std::vector<fs::path> files = pictures_in(set_);
    const fs::path& file = files[up_to(files.size())];
    const std::string name = fs::relative(file, set_).string();
    const std::array<std::string, 3> classes{"cat", "dog", "object"};
    const int kind = up_to(14);
    log_ += fmt::format(" {}:{}", kind, name);
    switch (kind) {
      case 0: return restart();
      case 1: return store().rename_class(classes[up_to(3)], classes[up_to(3)]);
      case 2: return void(write_split(format, up_to(2) == 0 ? "train" : "test", 1 + up_to(15)));
      case 3: return picture(name, up_to(2) == 0 ? Size{160, 120} : Size{80, 40});
      case 4:
        return picture(fmt::format("{}new{}.pgm", up_to(2) == 0 ? "images/train/" : "", pictures_));
      case 5:
        return fs::rename(file,
                          fs::path(file).replace_filename(fmt::format("moved{}.pgm", ++pictures_)));
      case 6: return files.size() > 3 ? fs::rename(file, file.string() + ".away") : void();
      case 7:
        for (const fs::path& away : files_in(set_)) {
          if (away.extension() == ".away") fs::rename(away, fs::path(away).replace_extension());
        }
        return;
      case 8: return add_box_from_outside(up_to(1000));
      default:
        std::vector<Box> boxes;
        for (int count = up_to(3); count > 0; --count)
          boxes.push_back(labelled_at(20 * count + up_to(9), classes[up_to(2)], up_to(5) == 0));
        save(name, boxes, up_to(4) == 0 ? Status::kDraft : Status::kDone);
    }
  }

  void add_box_from_outside(int choice) {
    if (!fs::exists(set_ / kStoreFile)) return;
    Json json = stored();
    if (json["images"].empty() || json["categories"].empty()) return;
    json["annotations"].push_back(
        {{"image_id", json["images"][choice % json["images"].size()]["id"]},
         {"category_id", json["categories"][0]["id"]},
         {"bbox", {2, 20, 5, 5 + ++boxes_ / 8.0}}});
    write_file(set_ / kStoreFile, json.dump());
  }

  std::string log_;
  int boxes_ = 0;
};

TEST_F(RandomWork, TrainReadsWhatThePageShows) {
  for_all_seeds(1, [&](Random& random) {
    for (const std::string format :
         {"coco", "yolo", "yaml", "voc", "csv", "info", "labelme", "none"}) {
      make_set(format);
      log_ = format;
      store();
      for (int i = 0; i < 30 && !HasFailure(); ++i) {
        step(format, random);
        SCOPED_TRACE(log_);
        // It is read before the page has seen the change, and after.
        const BoxesByPicture before = has_store(set_) ? read() : in_page();
        const BoxesByPicture shown = in_page();
        EXPECT_EQ(before, shown);
        if (!has_store(set_)) continue;
        EXPECT_EQ(read(), shown);
        for (const std::string& name : names_in(read("")))
          EXPECT_THAT(name, Not(testing::ContainsRegex("/test/|/e[0-9]"))) << "it is for testing";
      }
    }
  });
}

TEST_F(LabelStore, OverridesEachPictureWhereverTheSetIsReadAndKeepsItsSplit) {
  make_set("coco");
  picture("images/new.pgm");
  save("images/r0.pgm", {labelled_at(30)});
  save("images/r1.pgm", {});
  save("images/r2.pgm", {labelled_at(30)}, Status::kDraft);
  save("images/e0.pgm", {labelled_at(40, "dog")});
  save("images/new.pgm", {labelled_at(50)});
  BoxesByPicture training{{"images/r0.pgm", {"cat 30.00 4.00 10.00 12.00"}}, {"images/r1.pgm", {}}};
  EXPECT_EQ(read("", "train.json"), training);
  EXPECT_THAT(read_annotations(set_ / "train.json").notes,
              Contains(HasSubstr("does not list 1 picture")));
  training["images/new.pgm"] = {"cat 50.00 4.00 10.00 12.00"};
  for (const char* source : {"", "images", kStoreFile})
    EXPECT_EQ(read("", source), training) << source;
  std::vector<std::string> problems;
  EXPECT_EQ(store().training_data(problems).positives.size(), 3U);
  // Its copies stand in for label files that are gone.
  const BoxesByPicture testing = read("test");
  EXPECT_THAT(testing.at("images/e0.pgm"), ElementsAre("dog 40.00 4.00 10.00 12.00"));
  for (const char* file : {"train.json", "test.json"}) fs::remove(set_ / file);
  EXPECT_EQ(read("test"), testing);
  EXPECT_EQ(read(""), training);
}

TEST_F(LabelStore, APictureThatThePageOffersAsNewIsNoBackground) {
  make_set("yaml");
  for (const char* name : {"a", "b", "c"}) {
    picture(fmt::format("images/train/{}.pgm", name));
    put(fmt::format("set/labels/train/{}.txt", name), "");
  }
  picture("images/train/new.pgm");
  EXPECT_EQ(read("").size(), 7U);
  store();
  EXPECT_EQ(read("").size(), 6U);
  save("images/train/new.pgm", {labelled_at(9)});
  EXPECT_THAT(read("", "data.yaml").at("images/train/new.pgm"),
              ElementsAre("cat 9.00 4.00 10.00 12.00"));
}

TEST_F(LabelStore, WhatIsTakenOutOfTheSetStaysOut) {
  make_set("yaml");
  save("images/train/r0.pgm", {labelled_at(1)});
  fs::remove(set_ / "labels/train/r1.txt");
  EXPECT_THAT(names_in(read("")), ElementsAre("images/train/r0.pgm", "images/train/r2.pgm"));
  picture("elsewhere/new.pgm");
  save("elsewhere/new.pgm", {labelled_at(2)});
  picture("images/more/a.pgm");
  put("set/labels/more/a.txt", "");
  put("set/data.yaml", "train: images/more\ntest: images/test\nnames: [cat]\n");
  EXPECT_THAT(names_in(read("")), ElementsAre("elsewhere/new.pgm", "images/more/a.pgm"));
}

TEST_F(LabelStore, ListsDivideASetThatOnlyThePageHasLabelled) {
  for (const char* name : {"a.pgm", "b.pgm"}) {
    picture(name);
    save(name, {labelled_at(1)});
  }
  put("set/train.txt", "a.pgm\n");
  put("set/test.txt", "b.pgm\n");
  EXPECT_THAT(names_in(read("")), ElementsAre("a.pgm"));
  EXPECT_THAT(names_in(read("test")), ElementsAre("b.pgm"));
}

TEST_F(LabelStore, ANewNameHoldsForLabelsThatComeLater) {
  make_set("yaml");
  store().rename_class("cat", "kitten");
  write_split("yaml", "train", 5);
  EXPECT_THAT(read("").at("images/train/r0.pgm"), ElementsAre("kitten 5.00 4.00 10.00 12.00"));
  EXPECT_THAT(read_annotations(set_).classes, ElementsAre("kitten"));
}

TEST_F(LabelStore, ARegionIgnoredForEveryClassStaysSo) {
  picture("a.pgm");
  put("set/a.txt",
      "Car 0 0 0 1 1 9 9 0 0 0 0 0 0 0\nVan 0 0 0 9 1 19 9 0 0 0 0 0 0 0\nDontCare 0 0 0 20 1 29 9 "
      "0 0 0 0 0 0 0\n");
  save("a.pgm", store().sheet(0).boxes);
  EXPECT_EQ(read_annotations(set_, {.classes = {"Van"}}).scenes.at(0).ignored({}).size(), 1U);
}

TEST_F(LabelStore, LabelsFollowPicturesOfOneLengthAndOutliveAMoveOfTheFile) {
  for (const char shade : {'0', '1', '2'}) {
    put(fmt::format("set/{}.pgm", shade), "P5\n80 60\n255\n" + std::string(4800, shade));
    save(fmt::format("{}.pgm", shade), {labelled_at(shade - '0')});
  }
  restart();
  fs::rename(set_ / "1.pgm", set_ / "0.pgm");
  fs::rename(set_ / "2.pgm", set_ / "1.pgm");
  const BoxesByPicture shifted{{"0.pgm", {"cat 1.00 4.00 10.00 12.00"}},
                               {"1.pgm", {"cat 2.00 4.00 10.00 12.00"}}};
  EXPECT_EQ(read(), shifted);
  EXPECT_THAT(read_annotations(set_).notes, Contains(HasSubstr("pictures that have gone")));
  EXPECT_EQ(in_page(), shifted);
  restart();
  fs::create_directory(set_ / "annotations");
  fs::rename(set_ / kStoreFile, set_ / "annotations" / kStoreFile);
  EXPECT_EQ(read(), shifted);
}

TEST_F(LabelStore, AnEditFromOutsideIsMergedAndItsFieldsSurvive) {
  for (const char* name : {"a.pgm", "b.pgm"}) picture(name);
  save("a.pgm", {labelled_at(1), labelled_at(30)});
  Sheet open_in_page = store().sheet(0);
  Json json = stored();
  json["licenses"] = {"CC0"};
  json["categories"][0].update({{"id", 17}, {"supercategory", "pet"}});
  json["images"][0]["camera"] = 3;
  for (Json& box : json["annotations"])
    box.update({{"category_id", 17}, {"colour", "red"}, {"segmentation", {{1, 4, 11, 4, 11, 16}}}});
  json["annotations"].push_back({{"image_id", 1}, {"category_id", 17}, {"bbox", {50, 4, 10, 12}}});
  write_file(set_ / kStoreFile, json.dump());
  EXPECT_FALSE(store().update(0, open_in_page));
  save("b.pgm", {labelled_at(1)});
  Sheet sheet = store().sheet(0);
  ASSERT_EQ(sheet.boxes.size(), 3U);
  sheet.boxes[1].annotation.x = 33;
  EXPECT_TRUE(store().update(0, sheet));
  store().rename_class("cat", "lynx");
  json = stored();
  EXPECT_EQ(json["licenses"][0], "CC0");
  EXPECT_EQ(json["categories"].dump(), R"([{"id":17,"name":"lynx","supercategory":"pet"}])");
  EXPECT_EQ(json["images"][0]["camera"], 3);
  EXPECT_EQ(json["annotations"][0]["segmentation"].size(), 1U);
  EXPECT_EQ(json["annotations"][1]["colour"], "red");
  EXPECT_EQ(json["annotations"][1]["bbox"][0], 33);
  EXPECT_TRUE(json["annotations"][1]["segmentation"].empty()) << "it no longer lies there";

  write_file(set_ / kStoreFile, "{\"images\": [");
  EXPECT_THAT(error_from([&] { store().update(0, sheet); }), HasSubstr("damaged JSON"));
  EXPECT_EQ(read_file(set_ / kStoreFile), "{\"images\": [");
  fs::remove(set_ / kStoreFile);
  EXPECT_EQ(in_page().size(), 2U);
  EXPECT_EQ(read(), in_page());
}

TEST_F(LabelStore, APictureIsTakenAsItNowIs) {
  for (const char* name : {"a.pgm", "b.pgm", "c.pgm", "d.pgm"}) {
    picture(name);
    save(name, {labelled_at(name[0] - 'a')});
  }
  restart();
  fs::rename(set_ / "a.pgm", set_ / "spare");
  fs::rename(set_ / "b.pgm", set_ / "a.pgm");
  fs::rename(set_ / "spare", set_ / "b.pgm");
  picture("c.pgm", {60, 60});
  fs::rename(set_ / "d.pgm", folder_ / "d.pgm");
  const BoxesByPicture swapped{{"a.pgm", {"cat 1.00 4.00 10.00 12.00"}},
                               {"b.pgm", {"cat 0.00 4.00 10.00 12.00"}}};
  EXPECT_EQ(read(), swapped);
  EXPECT_EQ(in_page(), swapped);
  EXPECT_EQ(store().sheet(2).status, Status::kDraft);
  save("c.pgm", {labelled_at(7)});
  EXPECT_EQ(stored()["images"].size(), 3U);
  fs::rename(folder_ / "d.pgm", set_ / "d.pgm");
  EXPECT_THAT(names_in(read()), ElementsAre("a.pgm", "b.pgm", "c.pgm", "d.pgm"));
}

TEST_F(LabelStore, AModelsBoxesAreProposalsUntilTheyAreAccepted) {
  for (const AnnotationFormat format :
       {AnnotationFormat::kCoco, AnnotationFormat::kYolo, AnnotationFormat::kVoc}) {
    restart();
    fs::remove_all(set_);
    SceneSet found;
    for (const char* name : {"a.pgm", "b.pgm"}) {
      picture(name);
      found.scenes.push_back({.file = set_ / name, .model_labelled = true});
    }
    found.scenes[0].annotations = {{1, 4, 10, 12, false, false, "cat", 0.75}};
    write_annotations({&found, 1}, format, set_, read_picture_header);
    for (const Scene& scene :
         format == AnnotationFormat::kCoco ? std::vector<Scene>{} : found.scenes)
      fs::remove(scene.file);
    EXPECT_THAT(read_annotations(set_).notes, Contains(HasSubstr("2 pictures are model-labelled")));
    EXPECT_TRUE(in_page().empty());
    Sheet sheet = store().sheet(0);
    EXPECT_EQ(sheet.boxes.at(0).annotation.confidence,
              format == AnnotationFormat::kCoco ? 0.75 : 0);
    sheet.status = Status::kDone;
    store().update(0, sheet);
    EXPECT_EQ(read(), (BoxesByPicture{{sheet.name, {"cat 1.00 4.00 10.00 12.00"}}}));
  }
}

TEST_F(LabelStore, ALargeOneIsSavedInItsJournalFromAnyThread) {
  for (const char* name : {"a.pgm", "b.pgm"}) picture(name);
  std::vector<Box> many;
  for (int i = 0; i < 2000; ++i) many.push_back(labelled_at(i / 50.0));
  save("a.pgm", many);
  {
    std::atomic<bool> ended = false;
    const std::jthread folding([&] {
      while (!ended) store().flush();
    });
    for (int i = 0; i < 30; ++i) save("b.pgm", {labelled_at(i)});
    ended = true;
  }
  const auto expect_last_box_at = [&](int x) {
    EXPECT_THAT(read().at("b.pgm"), ElementsAre(fmt::format("cat {}.00 4.00 10.00 12.00", x)));
  };
  expect_last_box_at(29);
  save("b.pgm", {labelled_at(40)});
  restart();  // As after a kill, which may also cut a line off.
  append_to_file(set_ / kJournalFile, "{\"sheet\": {\"na");
  expect_last_box_at(40);
  save("b.pgm", {labelled_at(50)});
  store().flush();
  EXPECT_FALSE(fs::exists(set_ / kJournalFile));
  expect_last_box_at(50);
}

TEST(StoreJournal, KeepsBothItsOwnChangeAndAnotherProgramsToOnePicture) {
  StoredLabels labels;
  labels.put(
      {"a.png", {80, 60}, Status::kDone, 1, {labelled_at(1), labelled_at(3), labelled_at(9)}});
  const Sheet ours{
      "a.png", {80, 60}, Status::kDone, 2, {labelled_at(2), labelled_at(3), labelled_at(7)}};
  const std::string journal = sheet_record(ours, {labelled_at(1), labelled_at(2), labelled_at(3)});
  apply_journal(journal + journal, labels);
  std::vector<double> places;
  for (const Box& box : labels.sheets["a.png"].boxes) places.push_back(box.annotation.x);
  EXPECT_THAT(places, ElementsAre(3, 7, 9));
}

TEST(StoreJournal, CutOffInTheMiddleOfARenamingLosesNoBox) {
  StoredLabels labels;
  labels.put({.name = "a.png",
              .size = {9, 9},
              .status = Status::kDone,
              .boxes = {{{.x = 1, .y = 1, .width = 5, .height = 5, .name = "cat"}}}});
  apply_journal(class_record("lynx", "cat") + R"({"sheet": {"na)", labels);
  const StoredLabels saved =
      parse_store(format_store(labels, [](const std::string&) { return true; }));
  EXPECT_TRUE(show_the_same(saved.sheets.at("a.png"), labels.sheets.at("a.png")));
}

TEST_F(LabelStore, AReleasedOneOpensWhole) {
  for (const char* name : {"done.pgm", "empty.pgm", "begun.pgm", "gone.pgm"}) picture(name);
  fs::copy_file(fs::path(HAARVEST_SOURCE_DIR) / "tests/data/v1-labels.json", set_ / kStoreFile);
  const BoxesByPicture done{{"done.pgm", {"- 40.00 4.00 10.00 12.00", "cat 1.50 4.00 10.00 12.00"}},
                            {"empty.pgm", {}},
                            {"gone.pgm", {"dog 3.00 4.00 10.00 12.00"}}};
  EXPECT_EQ(read(), done);
  store().add_class("ant");
  restart();
  EXPECT_EQ(in_page(), done);
  const Sheet begun = store().sheet(index_of("begun.pgm"));
  EXPECT_EQ(begun.status, Status::kDraft);
  EXPECT_EQ(begun.boxes.at(0).annotation.confidence, 0.5);
}

}  // namespace
}  // namespace haarvest::label
