#include "dataset/label_search.h"

#include <algorithm>
#include <fstream>
#include <map>
#include <set>
#include <unordered_set>

#include "base/errors.h"
#include "base/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "dataset/split_names.h"
#include "dataset/store/store_file.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

bool may_hold_labels(const fs::path& file) {
  // precedence.h deals with a store, unless it has been moved away from its pictures.
  if (file.filename() == label::kStoreFile)
    return file.has_parent_path() && pictures_in(file.parent_path()).empty();
  const bool packed = lower_extension(file) == ".gz";
  return is_among(lower_extension(packed ? file.stem() : file),
                  {".txt", ".xml", ".json", ".csv", ".tsv", ".dat", ".lst", ".info", ".idl", ".pts",
                   ".jsonl", ".ndjson", ".manifest", ".odgt"});
}

/// Prose may quote a label.
bool is_prose(const fs::path& file) {
  const std::vector<std::string> words = words_in(file.stem().string());
  return lower_extension(file) == ".txt" && !words.empty() &&
         (is_among(words.front(), {"readme", "license", "licence", "changelog", "copying"}) ||
          words == std::vector<std::string>{"read", "me"});
}

/// A download or a save that failed leaves such a file.
bool is_blank(std::string_view text) { return trim(without_bom(text)).empty(); }

/// No other split may stand in for it. An empty list of pictures is only an unused split.
bool is_lost_split(const fs::path& file, std::string_view text) {
  return is_blank(text) && lower_extension(file) != ".txt" &&
         role_in(file.stem().string()) != SplitRole::kNone;
}

/// A file that cannot be read may be nothing to do with the set, and passes for an unknown one.
std::string content_of(const fs::path& file) {
  try {
    return fs::is_regular_file(file) ? read_file(file) : "";
  } catch (const Error&) {
    return "?";
  }
}

/// Large tables may lie near a set, and their first rows are enough to tell what they are.
const LabelFormat* format_of_file(const fs::path& file) {
  std::error_code unknown;
  const bool is_long_text = is_among(lower_extension(file), {".txt", ".csv", ".tsv", ".dat"}) &&
                            fs::file_size(file, unknown) > kSniffedBytes && !unknown;
  if (!is_long_text) return format_of(content_of(file));
  std::string start(kSniffedBytes, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return format_of(start);
}

std::vector<LabelFile> with_formats(std::vector<LabelFile> files) {
  parallel_for(files.size(),
               [&](std::size_t i) { files[i].format = format_of_file(files[i].path); });
  return files;
}

/// A file that is empty or damaged has the format of its fellows. Empty ones alone are YOLO's.
void settle_namesakes(std::vector<LabelFile> unknown, LabelSearch& search) {
  std::map<std::string, const LabelFormat*> by_extension;
  std::set<fs::path> homes;
  for (const LabelFile& file : search.labels) {
    homes.insert(file.path.parent_path());
    if (file.format->file_per_picture)
      by_extension.emplace(lower_extension(file.path), file.format);
  }
  const auto is_written_text = [](const LabelFile& file) {
    return lower_extension(file.path) == ".txt" && !trim(content_of(file.path)).empty();
  };
  if (search.labels.empty() && std::none_of(unknown.begin(), unknown.end(), is_written_text)) {
    by_extension.emplace(".txt", &kYolo);
  }
  for (LabelFile& file : unknown) {
    const auto fellow = by_extension.find(lower_extension(file.path));
    // KITTI's calib/ has a text file for each picture too.
    if (fellow != by_extension.end() &&
        (homes.contains(file.path.parent_path()) || !is_written_text(file))) {
      file.format = fellow->second;
      search.labels.push_back(std::move(file));
    } else {
      search.unread.push_back(describe_unread(content_of(file.path), file.path));
    }
  }
}

/// A file of one picture's labels has that picture's name, or lies among others that have. One that
/// does neither, where there are such others, is a text that quotes them.
void drop_quotations(std::vector<LabelFile>& labels) {
  std::set<const LabelFormat*> formats;
  std::set<std::pair<const LabelFormat*, fs::path>> homes;
  for (const LabelFile& file : labels) {
    if (!file.picture) continue;
    formats.insert(file.format);
    homes.emplace(file.format, file.path.parent_path());
  }
  std::map<fs::path, int> strays;
  for (const LabelFile& file : labels) strays[file.path.parent_path()] += file.picture ? 0 : 1;
  std::erase_if(labels, [&](const LabelFile& file) {
    const fs::path home = file.path.parent_path();
    const bool is_alone = formats.contains(file.format) && !homes.contains({file.format, home}) &&
                          strays[home] == 1 && lower_extension(file.path) == ".txt";
    return !file.picture && (is_alone || is_prose(file.path));
  });
}

/// Whether a file speaks of several of the pictures, and has more to say than their names.
bool annotates(std::string_view text, std::span<const fs::path> pictures) {
  constexpr std::size_t kSampled = 16;
  constexpr std::size_t kTellingStem = 8;
  std::size_t mentioned = 0;
  for (std::size_t i = 0; i < pictures.size(); i += pictures.size() / kSampled + 1) {
    const std::string stem = pictures[i].stem().string();
    const std::string name = stem.size() >= kTellingStem ? stem : pictures[i].filename().string();
    const std::size_t at = text.find(name);
    if (at == std::string_view::npos) continue;
    const std::string_view rest = text.substr(at + name.size());
    const std::size_t end =
        trim(text).find_first_of("{[<") == 0 ? rest.size() : rest.find_first_of("\r\n");
    const std::vector<std::string_view> words =
        split(rest.substr(0, std::min<std::size_t>(end, 2000)), " \t\r\n,;:()[]{}<>\"");
    const auto is_number = [](std::string_view word) { return parse_number(word).has_value(); };
    mentioned += std::count_if(words.begin(), words.end(), is_number) >= 3 ? 1 : 0;
  }
  return mentioned >= std::clamp<std::size_t>(pictures.size(), 1, 2);
}

/// What `detect` printed is no one's labels while there are others. COCO's own layout has more
/// files about the same pictures.
void drop_secondary(std::vector<LabelFile>& labels) {
  const auto any = [&](const auto& holds) {
    return std::any_of(labels.begin(), labels.end(), holds);
  };
  const auto starts_with = [](const LabelFile& file, std::string_view start) {
    return file.format == &kCoco && file.path.filename().string().starts_with(start);
  };
  const bool has_labels = any([](const LabelFile& file) { return !file.format->is_detections; });
  const bool has_instances =
      any([&](const LabelFile& file) { return starts_with(file, "instances"); });
  std::erase_if(labels, [&](const LabelFile& file) {
    for (const char* start : {"captions", "person_keypoints", "stuff", "panoptic", "image_info"}) {
      if (has_instances && starts_with(file, start)) return true;
    }
    return has_labels && file.format->is_detections;
  });
}

std::vector<fs::path> folders_near(const fs::path& folder, Folders& folders) {
  std::vector<fs::path> near{folders.absolute(folder)};
  // The set's root is the parent, or for images/train and train/images the one above.
  const fs::path parent = near.front().parent_path();
  near.push_back(parent);
  if (is_picture_folder_name(parent.filename().string()) ||
      is_picture_folder_name(near.front().filename().string())) {
    near.push_back(parent.parent_path());
  }
  for (const fs::path& above : std::vector(near.begin() + 1, near.end())) {
    for (const std::string& name : folders.subfolder_names(above)) {
      if (is_label_folder_name(name) || lower_case(name).ends_with("split"))
        near.push_back(above / name);
    }
  }
  std::sort(near.begin(), near.end());
  near.erase(std::unique(near.begin(), near.end()), near.end());
  return near;
}

/// In a folder of any name beside the pictures' folder, or in their parent: label files that have
/// these pictures' names, and no other pictures to go with.
std::vector<LabelFile> labels_in_odd_folders(std::span<const Scene> pictures,
                                             PictureFinder& finder) {
  constexpr std::size_t kMostSiblings = 12;  // More are no set's own folders.
  Folders& folders = finder.folders();
  const fs::path& first = pictures.front().file;
  const fs::path parent =
      folders.spelt_like(folders.absolute(first).parent_path().parent_path(), first);
  std::vector<fs::path> places{parent};
  for (const std::string& name : folders.subfolder_names(parent)) places.push_back(parent / name);
  if (places.size() > kMostSiblings) places.resize(1);
  std::vector<LabelFile> labels;
  for (const Scene& picture : pictures) {
    for (const fs::path& place : places) {
      for (const fs::path& file : folders.files_with_stem(place, picture.file.stem().string())) {
        if (!may_hold_labels(file)) continue;
        const auto own = finder.find_namesake(file);
        if (own && folders.absolute(own->file) != folders.absolute(picture.file)) continue;
        labels.push_back({file, nullptr, FoundPicture{picture.file}});
      }
    }
  }
  labels = with_formats(std::move(labels));
  std::erase_if(labels, [](const LabelFile& file) {
    return file.format == nullptr || !file.format->file_per_picture;
  });
  return labels;
}

}  // namespace

LabelSearch labels_among(std::span<const fs::path> files, PictureFinder& finder) {
  LabelSearch search;
  std::vector<LabelFile> candidates;
  std::vector<fs::path> pictures;
  for (const fs::path& file : files) {
    if (is_picture_name(file)) {
      pictures.push_back(file);
    } else if (may_hold_labels(file)) {
      candidates.push_back({file});
    } else if (!unread_format_of("", file).empty()) {
      search.unread.push_back(describe_unread("", file));
    }
  }
  std::vector<LabelFile> unknown;
  for (LabelFile& file : with_formats(std::move(candidates))) {
    if (file.format == nullptr || file.format->file_per_picture) {
      file.picture = finder.find_namesake(file.path);
    }
    if (file.format != nullptr) {
      search.labels.push_back(std::move(file));
    } else if (file.picture) {
      unknown.push_back(std::move(file));
    } else if (const std::string text = content_of(file.path); is_lost_split(file.path, text)) {
      search.labels.push_back({file.path, &kCoco});  // Reading it names the fault.
    } else if (is_blank(text) ||
               (!is_prose(file.path) &&
                (annotates(text, pictures) || !unread_format_of(text, file.path).empty()))) {
      search.unread.push_back(describe_unread(text, file.path));
    }
  }
  drop_quotations(search.labels);
  settle_namesakes(std::move(unknown), search);
  drop_secondary(search.labels);
  return search;
}

std::vector<LabelFile> proposals_among(std::span<const fs::path> files) {
  std::vector<LabelFile> proposals;
  for (const fs::path& file : files) {
    if (lower_extension(file) != ".json" || !may_hold_labels(file)) continue;
    const std::string text = content_of(file);
    if (Content{trim(without_bom(text))}.has_key(kModelLabelled) && format_of(text) == &kCoco)
      proposals.push_back({file, &kCoco});
  }
  return proposals;
}

LabelSearch labels_of(std::span<const Scene> pictures, PictureFinder& finder) {
  std::vector<LabelFile> candidates;
  for (const Scene& picture : pictures) {
    std::unordered_set<std::string> extensions;
    for (const fs::path& file : finder.namesakes_of(picture.file)) {
      if (may_hold_labels(file) && extensions.insert(lower_extension(file)).second) {
        candidates.push_back({file, nullptr, FoundPicture{picture.file}});
      }
    }
  }
  LabelSearch search;
  std::vector<LabelFile> unknown;
  for (LabelFile& file : with_formats(std::move(candidates))) {
    (file.format != nullptr ? search.labels : unknown).push_back(std::move(file));
  }
  settle_namesakes(std::move(unknown), search);
  if (search.labels.empty()) search.labels = labels_in_odd_folders(pictures, finder);
  return search;
}

LabelSearch lists_near(const fs::path& folder, std::span<const Scene> pictures,
                       PictureFinder& finder) {
  Folders& folders = finder.folders();
  std::unordered_set<std::string> paths;
  std::unordered_set<std::string> names;
  for (const Scene& picture : pictures) {
    paths.insert(folders.absolute(picture.file).string());
    names.insert(picture.file.filename().string());
  }
  std::vector<LabelFile> candidates;
  for (const fs::path& near : folders_near(folder, folders)) {
    for (const std::string& name : folders.file_names(near)) {
      if (may_hold_labels(name) && !is_prose(name))
        candidates.push_back({folders.spelt_like(near / name, folder)});
    }
  }
  LabelSearch search;
  for (const LabelFile& file : with_formats(std::move(candidates))) {
    if (file.format == nullptr || file.format->file_per_picture || file.format->is_detections)
      continue;
    try {
      bool lists_one = false;
      bool misses_a_namesake = false;
      for (const Entry& entry : read_labels(file, {}, finder).entries) {
        const auto found = finder.find_listed(entry.picture, file.path);
        lists_one = found && paths.contains(folders.absolute(found->file).string());
        if (lists_one) break;
        misses_a_namesake |= !found && names.contains(entry.picture);
      }
      if (lists_one) {
        search.labels.push_back(file);
      } else if (misses_a_namesake) {
        search.unread.push_back(fmt::format(
            "{}: seems to label these pictures; name it, and their folder with `pictures`",
            file.path.string()));
      }
    } catch (const Error& error) {
      if (content_of(file.path).find(pictures.front().file.filename().string()) !=
          std::string::npos) {
        search.unread.emplace_back(error.what());
      }
    }
  }
  drop_secondary(search.labels);
  return search;
}

Labels read_labels(const LabelFile& file, const ClassNumbers& numbers, PictureFinder& finder) {
  const std::string text = read_file(file.path);
  const auto exists = [&](std::string_view written) {
    const auto found = finder.find_listed(written, file.path);
    // A comment may hold a path, whose tail is then there.
    return found && (!found->moved || !written.starts_with('#'));
  };
  const bool may_be_empty = lower_extension(file.path) == ".txt";
  if (!may_be_empty && is_blank(text)) throw Error(describe_unread(text, file.path));
  return located(file.path.string(),
                 [&] { return parse_labels(*file.format, {text, file.path, numbers, exists}); });
}

std::string describe_unread(std::string_view text, const fs::path& file) {
  const std::string format = unread_format_of(text, file);
  if (format.empty() && is_blank(text))
    return file.string() + ": is empty; export the labels again, or remove it";
  return fmt::format("{}: is {}; export the labels as COCO, YOLO or Pascal VOC", file.string(),
                     format.empty() ? "damaged, or in no format of labels that haarvest reads"
                                    : "in the " + format + " format, which haarvest does not read");
}

}  // namespace haarvest
