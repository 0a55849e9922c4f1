#include <algorithm>
#include <map>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "dataset/formats.h"
#include "dataset/paths.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

SceneSet scenes_of(const std::vector<fs::path>& pictures) {
  SceneSet set;
  for (const fs::path& picture : pictures) set.scenes.push_back({.file = picture});
  return set;
}

/// Pictures that came without boxes have YOLO labels, or else are crops.
SceneSet labelled_or_cropped(SceneSet set, const fs::path& root) {
  if (add_yolo_labels(set, root)) return set;
  for (Scene& scene : set.scenes) scene.annotations = {{0, 0, 1, 1, true}};
  return set;
}

SceneSet read_annotation_file(const fs::path& file, const AnnotationOptions& options) {
  const std::string extension = lower_extension(file);
  const fs::path folder = file.has_parent_path() ? file.parent_path() : ".";
  if (extension == ".vec") return read_vec(file, options.vec_size);
  if (extension == ".yaml") return labelled_or_cropped(scenes_of(pictures_in(folder)), folder);
  const std::string content = read_file(file);
  if (is_picture_name(file)) return labelled_or_cropped(scenes_of({file}), folder);
  return located(file.string(), [&] {
    const std::string_view start = trim(without_bom(content));
    if (extension == ".xml" || start.starts_with('<')) return parse_annotation_xml(content, file);
    if (extension == ".json" || start.starts_with('{')) return parse_coco(content, file);
    SceneSet set = parse_info(content, file);
    return is_bare_list(content) ? labelled_or_cropped(std::move(set), folder) : set;
  });
}

/// The files of a folder that annotate it, by their content. An info file gives way to the others,
/// since people convert to one.
std::vector<fs::path> annotation_files(const std::vector<fs::path>& files, const fs::path& folder) {
  std::vector<fs::path> structured;
  std::vector<fs::path> info;
  for (const fs::path& file : files) {
    const std::string extension = lower_extension(file);
    const auto holds = [&](const char* mark) {
      return read_file(file).find(mark) != std::string::npos;
    };
    const bool is_list =
        extension == ".txt" || extension == ".dat" || extension == ".lst" || extension == ".info";
    if (extension == ".vec"
            ? files.size() == 1
            : (extension == ".xml" && (holds("<annotation") || holds("<dataset"))) ||
                  (extension == ".json" && holds("\"annotations\""))) {
      structured.push_back(file);
    } else if (is_list && file.parent_path() == (folder / "file").parent_path()) {
      const std::string text = read_file(file);
      if (text.find('\0') != std::string::npos || is_bare_list(text)) continue;
      if (!parse_info(text, file).scenes.empty()) info.push_back(file);
    }
  }
  if (structured.empty() && info.size() > 1) {
    fail("{}: holds several info files, such as {} and {}; name the one to use", folder.string(),
         info[0].filename().string(), info[1].filename().string());
  }
  return structured.empty() ? info : structured;
}

SceneSet read_annotation_folder(const fs::path& folder, const AnnotationOptions& options) {
  std::vector<fs::path> files = files_in(folder);
  // YOLO's labels/ holds no pictures, and stands for its twin.
  const fs::path named = (folder / "file").parent_path();
  if (std::none_of(files.begin(), files.end(), is_picture_name) && named.filename() == "labels" &&
      fs::is_directory(named.parent_path() / "images")) {
    files = files_in(named.parent_path() / "images");
  }
  SceneSet set;
  const std::vector<fs::path> annotations = annotation_files(files, folder);
  for (const fs::path& file : annotations) {
    try {
      set.append(read_annotation_file(file, options));
    } catch (const Error& error) {
      set.problems.emplace_back(error.what());
    }
  }
  if (!annotations.empty()) return set;
  std::erase_if(files, [](const fs::path& file) { return !is_picture_name(file); });
  return labelled_or_cropped(scenes_of(files), folder);
}

/// A picture listed twice is one scene, or each listing would make background of the other's boxes.
void merge_repeats(std::vector<Scene>& scenes) {
  std::map<fs::path, std::size_t> places;
  std::vector<Scene> merged;
  for (Scene& scene : scenes) {
    const auto [place, is_new] = places.try_emplace(scene.file.lexically_normal(), merged.size());
    if (is_new) {
      merged.push_back(std::move(scene));
      continue;
    }
    std::vector<Annotation>& boxes = merged[place->second].annotations;
    for (const Annotation& box : scene.annotations) {
      if (std::find(boxes.begin(), boxes.end(), box) == boxes.end()) boxes.push_back(box);
    }
  }
  scenes = std::move(merged);
}

void choose_classes(SceneSet& set, const std::vector<std::string>& wanted, const fs::path& source) {
  std::map<std::string, int> counts;
  for (const Scene& scene : set.scenes) {
    for (const Annotation& box : scene.annotations)
      counts[lower_case(box.name)] += box.ignored ? 0 : 1;
  }
  counts.erase("");
  if (counts.empty()) return;  // The format has no classes to choose from.
  std::string listing;
  for (const auto& [name, count] : counts) {
    listing += fmt::format("{}{} ({})", listing.empty() ? "" : ", ", excerpt(name), count);
  }
  if (wanted.empty()) {
    if (counts.size() == 1) return;
    set.notes.push_back(
        fmt::format("{}: all its classes count as one object: {}; choose with --class",
                    source.string(), listing));
    return;
  }
  std::vector<std::string> chosen{""};
  for (const std::string& name : wanted) {
    chosen.push_back(lower_case(name));
    if (counts.contains(chosen.back())) continue;
    fail("{}: has no class {}; it has {}", source.string(), excerpt(name), listing);
  }
  for (Scene& scene : set.scenes) {
    std::erase_if(scene.annotations, [&](const Annotation& box) {
      return std::find(chosen.begin(), chosen.end(), lower_case(box.name)) == chosen.end();
    });
  }
}

void require_pictures(const SceneSet& set, const fs::path& source) {
  if (!set.scenes.empty() || !set.problems.empty()) return;
  fail("{}: {} no pictures", source.string(), fs::is_directory(source) ? "holds" : "lists");
}

}  // namespace

SceneSet read_annotations(const fs::path& source, const AnnotationOptions& options) {
  std::error_code ignored;
  SceneSet set = fs::is_directory(source, ignored) ? read_annotation_folder(source, options)
                                                   : read_annotation_file(source, options);
  require_pictures(set, source);
  merge_repeats(set.scenes);
  choose_classes(set, options.classes, source);
  return set;
}

SceneSet read_backgrounds(const fs::path& source) {
  std::error_code ignored;
  SceneSet set;
  if (fs::is_directory(source, ignored)) {
    set = scenes_of(pictures_in(source));
  } else {
    const std::string text = read_file(source);
    // Boxes in a list of backgrounds are kept: they mark what is not background.
    set = is_picture_name(source)
              ? scenes_of({source})
              : located(source.string(), [&] { return parse_info(text, source); });
  }
  // Lists are made with `dir` or `ls`, and so take in Thumbs.db and the list itself.
  std::erase_if(set.scenes, [](const Scene& scene) {
    const std::string extension = lower_extension(scene.file);
    return extension == ".db" || extension == ".txt" || extension == ".ini" ||
           extension == ".bat" || scene.file.filename().string().starts_with('.');
  });
  require_pictures(set, source);
  merge_repeats(set.scenes);
  return set;
}

}  // namespace haarvest
