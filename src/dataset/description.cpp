#include "dataset/description.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/errors.h"
#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "base/xml.h"
#include "dataset/splits.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

/// Without runs/, where Ultralytics leaves its plots and predictions.
std::vector<fs::path> files_of_set(const fs::path& folder) {
  std::vector<fs::path> files = files_in(folder);
  const std::size_t start = (folder / "").generic_string().size() - 1;
  std::erase_if(files, [&](const fs::path& file) {
    const std::string path = file.generic_string();
    const std::size_t at = path.find("/runs/", start);
    if (at == std::string::npos) return false;
    const std::string_view below = std::string_view(path).substr(at + 6);
    return is_among(below.substr(0, below.find('/')),
                    {"detect", "segment", "pose", "obb", "classify", "train", "val"});
  });
  return files;
}

std::vector<Scene> pictures_among(std::span<const fs::path> files) {
  std::vector<Scene> pictures;
  for (const fs::path& file : files) {
    if (is_picture_name(file)) pictures.push_back({.file = file});
  }
  return pictures;
}

/// Several info files side by side are versions of one list, unless they are splits.
void require_one_info_file(std::vector<LabelFile>& labels) {
  const auto is_info = [](const LabelFile& file) { return file.format == &kInfo; };
  std::map<std::pair<fs::path, SplitRole>, fs::path> firsts;
  for (const LabelFile& file : labels) {
    if (!is_info(file)) continue;
    const fs::path home = file.path.parent_path();
    const auto [first, is_new] =
        firsts.try_emplace({home, role_in(file.path.stem().string())}, file.path);
    if (is_new) continue;
    if (!std::all_of(labels.begin(), labels.end(), is_info)) {
      std::erase_if(labels, is_info);
      return;
    }
    fail("{}: holds several info files, such as {} and {}; name the one to use", home.string(),
         first->second.filename().string(), file.path.filename().string());
  }
}

class Describer {
 public:
  Describer(const fs::path& source, Crops crops, PictureFinder& finder, label::Stores& stores)
      : crops_(crops), finder_(finder), stores_(stores), set_{.source = source} {}

  SetDescription describe() && {
    std::error_code ignored;
    const fs::path home = set_.source.has_parent_path() ? set_.source.parent_path() : ".";
    if (fs::is_directory(set_.source, ignored)) {
      describe_folder(set_.source);
    } else if (set_.source.filename() == label::kStoreFile && label::has_store(home) &&
               !pictures_in(home).empty()) {
      describe_folder(home);  // It says only part of what the page shows.
    } else {
      describe_file(home);
    }
    return std::move(set_);
  }

 private:
  void take_folder(const fs::path& folder) {
    set_.folder = folder;
    if (crops_ != Crops::kAlways) stores_.look_in(finder_.folders().absolute(folder));
  }

  /// Whether the labelling page has any of these. It asks about all, so that each store is met.
  bool has_stored(const std::vector<Scene>& pictures) {
    return crops_ != Crops::kAlways &&
           std::ranges::count_if(pictures, [&](const Scene& picture) {
             return stores_.find(finder_.folders().absolute(picture.file)).sheet != nullptr;
           }) > 0;
  }

  void describe_file(const fs::path& home) {
    const fs::path& file = set_.source;
    if (lower_extension(file) == ".vec") {
      set_.vec_file = file;
    } else if (is_config_name(file)) {
      set_.config = read_config(file, finder_.folders());
      take_folder(home);
      if (set_.config->splits.empty()) return describe_files(home);
      describe_configured();
    } else if (is_picture_name(file)) {
      require_readable(file);
      SetSplit one{.pictures = {{.file = file}}};
      if (crops_ != Crops::kAlways) take_labels(labels_of(one.pictures, finder_), one);
      settle(std::move(one), false);
    } else {
      SetSplit whole = split_in_file(file);
      if (crops_ != Crops::kAlways && !whole.labels.empty())
        stores_.look_in(finder_.folders().absolute(home));
      const bool is_list = !whole.pictures.empty() || whole.labels.empty();
      if (is_list && role_in(file.stem().string()) != SplitRole::kNone)
        whole.name = file.stem().string();
      settle(std::move(whole), !is_list);
    }
  }

  /// A label file, or a list of pictures whose labels are looked for.
  SetSplit split_in_file(const fs::path& file) {
    const std::string text = read_file(file);
    const LabelFormat* format = format_of(text);
    if (format != nullptr) {
      return {.labels = {{file, format,
                          format->file_per_picture ? finder_.find_namesake(file) : std::nullopt}}};
    }
    const std::string_view start = trim(without_bom(text));
    if (start.empty()) throw Error(describe_unread(text, file));
    located(file.string(), [&] {
      if (lower_extension(file) == ".xml" || start.starts_with('<')) XmlDocument{text};
      if (lower_extension(file) == ".json") JsonValue::parse(text);
    });
    if (is_among(lower_extension(file), {".xml", ".json"}) || start.starts_with('<') ||
        start.starts_with('{') || !unread_format_of(text, file).empty()) {
      throw Error(describe_unread(text, file));
    }
    set_.lists.push_back(file);
    SetSplit split = is_image_set(file) ? read_picture_list(file, finder_) : read_as_info(file);
    if (!split.pictures.empty()) look_for_labels(split, split.pictures.front().file.parent_path());
    return split;
  }

  SetSplit read_as_info(const fs::path& file) {
    const LabelFile info{file, &kInfo};
    const Labels listed = read_labels(info, {}, finder_);
    if (!listed.problems.empty() || (!listed.entries.empty() && listed.entries.front().labelled)) {
      return {.labels = {info}};
    }
    SetSplit split;
    for (const Entry& entry : listed.entries) {
      if (const auto found = finder_.find_listed(entry.picture, file)) {
        split.pictures.push_back({.file = found->file, .origin = entry.origin});
      } else {
        split.problems.push_back(missing_picture(entry.origin, entry.picture));
      }
    }
    return split;
  }

  void describe_folder(const fs::path& folder) {
    take_folder(folder);
    if (crops_ != Crops::kAlways) set_.config = config_in(folder, finder_.folders());
    if (set_.config && !set_.config->splits.empty()) {
      describe_configured();
      const auto is_sound = [](const SetSplit& split) {
        return split.fault.empty() && !split.name.empty();
      };
      if (std::any_of(set_.splits.begin(), set_.splits.end(), is_sound)) return;
      set_.notes.push_back(set_.splits.front().fault + "; going by the folders instead");
      set_.splits.clear();
      unread_.clear();
    }
    describe_files(folder);
  }

  void describe_files(const fs::path& folder) {
    const std::vector<fs::path> files = files_of_set(folder);
    if (files.size() == 1 && lower_extension(files.front()) == ".vec") {
      set_.vec_file = files.front();
      return;
    }
    SetSplit whole{.pictures = pictures_among(files)};
    std::vector<fs::path> pictures;
    pictures.reserve(whole.pictures.size());
    for (const Scene& picture : whole.pictures) pictures.push_back(picture.file);
    finder_.add_known(pictures);
    if (crops_ != Crops::kAlways) take_labels(labels_among(files, finder_), whole);
    require_one_info_file(whole.labels);
    if (whole.labels.empty()) look_for_labels(whole, folder);
    if (whole.pictures.empty()) add_neighbours(whole);
    if (std::string note = note_on_unread(folder, files); whole.labels.empty() && !note.empty()) {
      set_.notes.push_back(note);
    }
    settle(std::move(whole), true);
  }

  /// For a folder of labels alone: every picture in the folders where the labelled ones are.
  void add_neighbours(SetSplit& split) {
    std::set<fs::path> homes;
    for (const LabelFile& file : split.labels) {
      if (file.picture) homes.insert(file.picture->file.parent_path());
    }
    for (const fs::path& home : homes) {
      for (const std::string& name : finder_.folders().file_names(home)) {
        if (is_picture_name(name)) split.pictures.push_back({.file = home / name});
      }
    }
  }

  void describe_configured() {
    const SetConfig& config = *set_.config;
    for (const auto& [name, paths] : config.splits) {
      const auto& first = config.splits.front();
      if (name != first.first && paths == first.second) continue;  // Tools insist on a `val`.
      SetSplit& split = set_.splits.emplace_back(SetSplit{.name = name});
      for (const std::string& written : paths) add_configured(written, split);
      if (!has_stored(split.pictures) && split.fault.empty() && split.labels.empty()) {
        split.fault = !split.problems.empty() ? split.problems.front()
                      : !unread_.empty()
                          ? unread_.front()
                          : fmt::format("{}: no picture of the split {} has a label file",
                                        config.file.string(), excerpt(name));
      }
    }
    // The labelling page offers them, though the configuration does not lead to them.
    if (!stores_.in_use().contains(finder_.folders().absolute(set_.folder))) return;
    const std::vector<LabelFile> proposals = proposals_among(files_of_set(set_.folder));
    if (!proposals.empty()) set_.splits.push_back({.labels = proposals});
  }

  void add_configured(const std::string& written, SetSplit& split) {
    const SetConfig& config = *set_.config;
    const std::optional<fs::path> path = find_configured(config, written, finder_.folders());
    if (!path) {
      split.fault = fmt::format("{}: the split {} is said to be in '{}', which is not there",
                                config.file.string(), excerpt(split.name),
                                (fs::path(config.root) / written).string());
      return;
    }
    const fs::path tidy = path->lexically_normal();
    const fs::path& place = fs::exists(tidy) ? tidy : *path;
    SetSplit part;
    if (fs::is_directory(place)) {
      part.pictures = pictures_among(files_of_set(place));
      look_for_labels(part, place);
    } else {
      part = split_in_file(place);
    }
    append(part.labels, split.labels);
    append(part.pictures, split.pictures);
    append(part.problems, split.problems);
    split.has_no_other_pictures |= part.has_no_other_pictures;
  }

  void look_for_labels(SetSplit& split, const fs::path& folder) {
    if (crops_ == Crops::kAlways || split.pictures.empty()) return;
    take_labels(labels_of(split.pictures, finder_), split);
    if (!split.labels.empty()) return;
    take_labels(lists_near(folder, split.pictures, finder_), split);
    split.has_no_other_pictures = !split.labels.empty();
  }

  void take_labels(const LabelSearch& search, SetSplit& split) {
    append(search.labels, split.labels);
    append(search.unread, unread_);
  }

  void settle(SetSplit whole, bool may_have_splits) {
    set_.is_crops = !has_stored(whole.pictures) && stores_.in_use().empty() && whole.labels.empty();
    if (set_.is_crops && !unread_.empty()) {
      fail("{}. If each picture is one object from edge to edge, give `crops=always`",
           unread_.front());
    }
    if (set_.is_crops && set_.config && !whole.pictures.empty()) {
      fail("{}: describes a set, but none of its pictures has a label file",
           set_.config->file.string());
    }
    if (!unread_.empty()) {
      set_.notes.push_back(fmt::format("Passing over {}, such as {}",
                                       counted(unread_.size(), "file"), unread_.front()));
    }
    if (set_.is_crops && whole.pictures.empty() && whole.problems.empty()) {
      fail("{}: {} no pictures{}", set_.source.string(),
           fs::is_directory(set_.source) ? "holds" : "lists",
           set_.notes.empty() ? "" : "\n" + set_.notes.back());
    }
    may_have_splits ? divide(std::move(whole), set_, finder_)
                    : set_.splits.push_back(std::move(whole));
    for (SetSplit& split : set_.splits) {
      if (set_.is_crops || !split.labels.empty() || has_stored(split.pictures)) continue;
      split.fault = split.name.empty()
                        ? fmt::format("{}: no picture is labelled yet", set_.source.string())
                        : fmt::format("{}: no picture of the split {} has a label file",
                                      set_.source.string(), excerpt(split.name));
    }
  }

  template <typename Item>
  static void append(const std::vector<Item>& from, std::vector<Item>& to) {
    to.insert(to.end(), from.begin(), from.end());
  }

  Crops crops_;
  PictureFinder& finder_;
  label::Stores& stores_;
  SetDescription set_;
  std::vector<std::string> unread_;
};

}  // namespace

SetDescription describe_set(const fs::path& source, Crops crops, PictureFinder& finder,
                            label::Stores& stores) {
  return Describer(source, crops, finder, stores).describe();
}

}  // namespace haarvest
