#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <set>
#include <sstream>

#include "base/errors.h"
#include "base/files.h"
#include "base/json.h"
#include "base/outputs.h"
#include "base/parallel.h"
#include "base/rounding.h"
#include "base/text.h"
#include "dataset/folders.h"
#include "dataset/formats/coco.h"
#include "dataset/formats/formats.h"
#include "dataset/split_names.h"
#include "haarvest/dataset.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

struct OutputPicture {
  fs::path source;
  fs::path name;  ///< Of its copy. No other has the same stem.
  Size size;
  std::vector<Annotation> boxes;  ///< In pixels, and each with a class.
  bool model_labelled = false;
};

struct Part {
  std::string name;
  std::vector<OutputPicture> pictures;
};

/// A set as every format needs it.
struct Contents {
  std::vector<Part> parts;
  std::vector<std::string> classes;
  std::map<std::string, std::size_t> numbers;
};

/// Files to make, by their paths within the output folder.
struct Plan {
  std::map<fs::path, std::string> texts;
  std::map<fs::path, fs::path> copies;
};

/// Shares of a picture do not come back to whole pixels exactly.
double tidy(double pixels) { return rounded_to_parts(pixels, 1000); }

OutputPicture output_picture(const Scene& scene, const HeaderReader& read_header) {
  if (scene.pixels)
    fail("{}: is no picture file; `samples --crops` makes files of a .vec", scene.file.string());
  OutputPicture picture{.source = scene.file,
                        .size = located(scene.origin, [&] { return read_header(scene.file).size; }),
                        .model_labelled = scene.model_labelled};
  for (const Annotation& box : scene.annotations) {
    const double across = box.relative ? picture.size.width : 1;
    const double down = box.relative ? picture.size.height : 1;
    picture.boxes.push_back({tidy(box.x * across), tidy(box.y * down), tidy(box.width * across),
                             tidy(box.height * down), false, box.ignored, box.name,
                             box.confidence});
  }
  return picture;
}

/// A region that is ignored for every class needs one all the same.
void name_boxes(Contents& contents) {
  std::vector<Annotation*> unnamed;
  for (Part& part : contents.parts) {
    for (OutputPicture& picture : part.pictures) {
      for (Annotation& box : picture.boxes) {
        if (box.name.empty()) unnamed.push_back(&box);
        if (box.name.empty() && !box.ignored) box.name = kUnnamedClass;
        if (!box.name.empty() &&
            contents.numbers.emplace(box.name, contents.classes.size()).second) {
          contents.classes.push_back(box.name);
        }
      }
    }
  }
  if (contents.classes.empty())
    contents.numbers.emplace(contents.classes.emplace_back(kUnnamedClass), 0);
  for (Annotation* box : unnamed) {
    if (box->ignored) box->name = contents.classes.front();
  }
}

/// Ultralytics and CVAT both read these.
bool is_common_picture(const fs::path& file) {
  return is_among(lower_extension(file),
                  {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"});
}

Contents contents_of(std::span<const SceneSet> splits, const HeaderReader& read_header,
                     bool converts) {
  Contents contents;
  std::set<std::string> stems;
  std::map<std::string, int> repeats;
  for (const SceneSet& split : splits) {
    add_new(split.classes, contents.classes);
    Part& part = contents.parts.emplace_back(
        Part{split.split, std::vector<OutputPicture>(split.scenes.size())});
    parallel_for(part.pictures.size(), [&](std::size_t i) {
      part.pictures[i] = output_picture(split.scenes[i], read_header);
    });
    for (OutputPicture& picture : part.pictures) {
      const std::string own = picture.source.stem().string();
      std::string stem = own;
      while (!stems.insert(lower_case(stem)).second)
        stem = fmt::format("{}-{}", own, ++repeats[own] + 1);
      const bool is_kept = !converts || is_common_picture(picture.source);
      picture.name = stem + (is_kept ? picture.source.extension().string() : ".png");
    }
  }
  for (const std::string& name : contents.classes)
    contents.numbers.emplace(name, contents.numbers.size());
  name_boxes(contents);
  return contents;
}

/// Its own name where other tools will understand that.
std::string key_of(const Part& part) {
  switch (role_in(part.name)) {
    case SplitRole::kValidation: return "val";
    case SplitRole::kTest: return "test";
    default: return "train";
  }
}

/// A link to a picture keeps its own name.
fs::path path_from(const fs::path& folder, const OutputPicture& picture) {
  const fs::path file = fs::absolute(picture.source);
  return (fs::proximate(file.parent_path(), folder) / file.filename()).lexically_normal();
}

/// The folder that a COCO file's names start from. Datumaro refuses a name that leads upwards, so
/// unless the file's own folder holds all the pictures, it is the deepest that does.
fs::path root_of_names(const Contents& contents, const fs::path& home) {
  std::set<fs::path> written;
  for (const Part& part : contents.parts) {
    for (const OutputPicture& picture : part.pictures)
      written.insert(fs::absolute(picture.source).parent_path());
  }
  std::vector<fs::path> folders(written.size());
  std::ranges::transform(written, folders.begin(),
                         [](const fs::path& folder) { return fs::weakly_canonical(folder); });
  const auto is_outside = [&](const fs::path& folder) {
    return *fs::proximate(folder, home).begin() == "..";
  };
  if (std::ranges::none_of(folders, is_outside)) return home;
  const auto [first, last] = std::ranges::minmax(folders);
  return common_folder(first, last);
}

std::string coco_text(const Part& part, const Contents& contents, const fs::path& file) {
  const fs::path home = fs::absolute(file).parent_path();
  const fs::path names_root = root_of_names(contents, home);
  Json categories = Json::array();
  for (const std::string& name : contents.classes)
    categories.push_back({{"id", categories.size() + 1}, {"name", name}});
  Json images = Json::array();
  Json annotations = Json::array();
  for (const OutputPicture& picture : part.pictures) {
    images.push_back({{"id", images.size() + 1},
                      {"file_name", path_from(names_root, picture).generic_string()},
                      {"width", picture.size.width},
                      {"height", picture.size.height}});
    if (names_root != home)
      images.back()[kPathFromFile] = path_from(home, picture).generic_string();
    if (picture.model_labelled) images.back()[kModelLabelled] = true;
    for (const Annotation& box : picture.boxes) {
      annotations.push_back({{"id", annotations.size() + 1},
                             {"image_id", images.size()},
                             {"category_id", contents.numbers.at(box.name) + 1},
                             {"bbox", {box.x, box.y, box.width, box.height}},
                             {"area", tidy(box.width * box.height)},
                             {"segmentation", Json::array()},
                             {"iscrowd", box.ignored ? 1 : 0}});
      if (box.confidence.value_or(0) > 0) annotations.back()["score"] = tidy(*box.confidence);
    }
  }
  Json root{{"info", Json::object()},
            {"licenses", Json::array()},
            {"categories", categories},
            {"images", images},
            {"annotations", annotations}};
  if (std::ranges::none_of(part.pictures, &OutputPicture::model_labelled)) seal(root);
  return format_json(root);
}

/// Ultralytics drops a picture with a number outside 0 to 1, so such a box is cut at the edge.
std::array<double, 2> centre_and_size(double start, double length, int side) {
  const double centre = start + length / 2;
  if (centre >= 0 && centre <= side && length <= side) return {centre / side, length / side};
  const double low = std::clamp(start / side, 0.0, 1.0);
  const double high = std::clamp((start + length) / side, 0.0, 1.0);
  return {(low + high) / 2, high - low};
}

std::string yaml_text(const Contents& contents, const std::map<std::string, std::string>& folders,
                      std::vector<std::string>& notes) {
  YAML::Emitter yaml;
  yaml << YAML::BeginMap;
  std::string first;
  for (const char* key : {"train", "val", "test"}) {
    if (!folders.contains(key)) continue;
    yaml << YAML::Key << key << YAML::Value << folders.at(key);
    if (first.empty()) first = folders.at(key);
  }
  // We take a later split in the first one's folder for no split at all.
  for (const char* key : {"train", "val"}) {
    if (folders.contains(key)) continue;
    yaml << YAML::Key << key << YAML::Value << first;
    notes.push_back(fmt::format(
        "Ultralytics needs both train and val, so data.yaml names {} as {} too; its figures will "
        "be too good until you name other pictures there",
        first, key));
  }
  const auto is_unreviewed = [](const Part& part) {
    return std::ranges::any_of(part.pictures, &OutputPicture::model_labelled);
  };
  if (std::ranges::any_of(contents.parts, is_unreviewed))
    yaml << YAML::Key << kModelLabelled << YAML::Value << true
         << YAML::Comment("Remove this line once the boxes are reviewed.");
  yaml << YAML::Key << "names" << YAML::Value << YAML::BeginMap;
  for (const std::string& name : contents.classes) {
    yaml << YAML::Key << contents.numbers.at(name) << YAML::Value << YAML::DoubleQuoted << name;
  }
  yaml << YAML::EndMap << YAML::EndMap;
  return std::string(yaml.c_str()) + "\n";
}

Plan yolo_plan(const Contents& contents, std::vector<std::string>& notes) {
  Plan plan;
  std::size_t ignored = 0;
  std::map<std::string, std::string> folders;
  for (const Part& part : contents.parts) {
    const std::string below = contents.parts.size() > 1 ? "/" + key_of(part) : "";
    folders[key_of(part)] = "images" + below;
    for (const OutputPicture& picture : part.pictures) {
      plan.copies[("images" + below) / picture.name] = picture.source;
      std::string& text =
          plan.texts[("labels" + below) / fs::path(picture.name).replace_extension(".txt")];
      for (const Annotation& box : picture.boxes) {
        ignored += box.ignored ? 1 : 0;
        if (box.ignored) continue;
        const auto [x, width] = centre_and_size(box.x, box.width, picture.size.width);
        const auto [y, height] = centre_and_size(box.y, box.height, picture.size.height);
        text += fmt::format("{} {:.8f} {:.8f} {:.8f} {:.8f}\n", contents.numbers.at(box.name), x, y,
                            width, height);
      }
    }
  }
  plan.texts["data.yaml"] = yaml_text(contents, folders, notes);
  if (ignored > 0) {
    notes.push_back(fmt::format("YOLO cannot mark a region as ignored: leaving out {}",
                                counted(ignored, "such box", "such boxes")));
  }
  return plan;
}

std::string voc_text(const OutputPicture& picture) {
  const auto add = [](pugi::xml_node parent, const char* name, const auto& value) {
    parent.append_child(name).text().set(fmt::format("{}", value).c_str());
  };
  pugi::xml_document xml;
  pugi::xml_node root = xml.append_child("annotation");
  add(root, "filename", picture.name.string());
  const pugi::xml_node source = root.append_child("source");
  add(source, "annotation", "haarvest");
  if (picture.model_labelled) add(source, kModelLabelled, 1);
  const pugi::xml_node size = root.append_child("size");
  add(size, "width", picture.size.width);
  add(size, "height", picture.size.height);
  for (const Annotation& box : picture.boxes) {
    pugi::xml_node object = root.append_child("object");
    add(object, "name", box.name);
    add(object, "difficult", box.ignored ? 1 : 0);
    // Most tools read these as whole numbers.
    const Rect at = box.in_pixels(picture.size);
    const pugi::xml_node corners = object.append_child("bndbox");
    add(corners, "xmin", at.x);
    add(corners, "ymin", at.y);
    add(corners, "xmax", at.right());
    add(corners, "ymax", at.bottom());
  }
  std::ostringstream text;
  xml.save(text, "  ");
  return text.str();
}

Plan voc_plan(const Contents& contents) {
  Plan plan;
  // Without it, CVAT knows only the challenge's own classes.
  for (const std::string& name : contents.classes) plan.texts["labelmap.txt"] += name + ":::\n";
  for (const Part& part : contents.parts) {
    const bool is_split = !part.name.empty() || contents.parts.size() > 1;
    const fs::path list = "ImageSets/Main/" + (is_split ? key_of(part) : "default") + ".txt";
    for (const OutputPicture& picture : part.pictures) {
      plan.copies["JPEGImages" / picture.name] = picture.source;
      plan.texts["Annotations" / fs::path(picture.name).replace_extension(".xml")] =
          voc_text(picture);
      plan.texts[list] += picture.name.stem().string() + "\n";
    }
  }
  return plan;
}

using ToPng = std::function<std::string(const fs::path&)>;

void carry_out(const Plan& plan, const fs::path& folder, const ToPng& to_png) {
  std::set<fs::path> tops;
  for (const auto& text : plan.texts) tops.insert(folder / *text.first.begin());
  for (const auto& copy : plan.copies) tops.insert(folder / *copy.first.begin());
  for (const fs::path& top : tops) require_vacant(top);
  const PendingFolder pending(folder);
  for (const auto& [name, source] : plan.copies) {
    name.extension() == source.extension() ? pending.copy(source, name)
                                           : pending.write(name, to_png(source));
  }
  for (const auto& [name, text] : plan.texts) pending.write(name, text);
  pending.commit();
}

}  // namespace

std::vector<std::string> write_annotations(std::span<const SceneSet> splits,
                                           AnnotationFormat format, const fs::path& output,
                                           const HeaderReader& read_header, const ToPng& to_png) {
  const bool is_file = lower_extension(output) == ".json";
  require_option(!is_file || format == AnnotationFormat::kCoco, "{}: this format needs a folder",
                 output.string());
  require_option(!is_file || splits.size() == 1,
                 "{}: a COCO file holds one split; name a folder for all of them", output.string());
  const Contents contents = contents_of(splits, read_header, to_png != nullptr);
  std::vector<std::string> notes;
  if (is_file) {
    require_replaceable(output, OutputKind::kLabels);
    write_file(output, coco_text(contents.parts.front(), contents, output));
  } else if (format == AnnotationFormat::kCoco) {
    Plan plan;
    for (const Part& part : contents.parts) {
      const std::string own = part.name.empty() ? "annotations" : key_of(part);
      const fs::path name = (plan.texts.contains(own + ".json") ? part.name : own) + ".json";
      plan.texts[name] = coco_text(part, contents, output / name);
    }
    carry_out(plan, output, to_png);
  } else {
    carry_out(format == AnnotationFormat::kYolo ? yolo_plan(contents, notes) : voc_plan(contents),
              output, to_png);
  }
  return notes;
}

}  // namespace haarvest
