#include "dataset/splits.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;
using SplitsByName = std::map<std::string, SetSplit>;

/// The folder that holds ImageSets, for a list in it or in a subfolder of it.
std::optional<fs::path> root_of_image_set(const fs::path& list) {
  fs::path at = fs::absolute(list).lexically_normal().parent_path();
  for (int level = 0; level < 2; ++level, at = at.parent_path()) {
    if (lower_case(at.filename().string()) == "imagesets") return at.parent_path();
  }
  return std::nullopt;
}

/// The lists of splits in the folders that hold a set's label folders, and in the source itself.
std::vector<fs::path> split_lists(const SetSplit& whole, const fs::path& source, Folders& folders) {
  std::set<fs::path> roots{folders.absolute(source)};
  std::set<fs::path> homes;
  for (const LabelFile& file : whole.labels) homes.insert(file.path.parent_path());
  std::set<fs::path> places = roots;
  for (const fs::path& home : homes) {
    const fs::path parent = folders.absolute(home).parent_path();
    roots.insert({parent, parent.parent_path()});
  }
  for (const fs::path& root : roots) {
    const std::vector<std::string_view> parts{"ImageSets", "Main"};
    const auto main = folders.subfolder(root, parts);
    if (const auto place = main ? main : folders.subfolder(root, std::span(parts).first(1))) {
      places.insert(*place);
    }
  }
  std::vector<fs::path> lists;
  for (const fs::path& place : places) {
    for (const std::string& name : folders.file_names(place)) {
      const fs::path list = folders.spelt_like(place / name, source);
      if (lower_extension(list) == ".txt" && role_in(name) != SplitRole::kNone &&
          !trim(read_file(list)).empty() && format_of(read_file(list)) == nullptr) {
        lists.push_back(list);
      }
    }
  }
  // cat_train.txt says which of train.txt's pictures have cats.
  const auto is_plain = [](const fs::path& list) {
    return is_plain_split_name(list.stem().string());
  };
  if (std::any_of(lists.begin(), lists.end(), is_plain))
    std::erase_if(lists, std::not_fn(is_plain));
  return lists;
}

/// Moves the labels that some list names from `rest` to that list's split.
void divide_by_lists(SetSplit& rest, SplitsByName& splits, SetDescription& set,
                     PictureFinder& finder) {
  Folders& folders = finder.folders();
  std::unordered_multimap<std::string, const LabelFile*> by_picture;
  for (const LabelFile& file : rest.labels) {
    if (file.picture) by_picture.emplace(folders.absolute(file.picture->file).string(), &file);
  }
  if (by_picture.empty() && !rest.labels.empty()) return;
  std::set<const LabelFile*> listed;
  for (const fs::path& list : split_lists(rest, set.source, folders)) {
    const SetSplit named = read_picture_list(list, finder);
    if (named.pictures.empty() && !is_image_set(list)) continue;
    set.lists.push_back(list);
    SetSplit& split = splits[list.stem().string()];
    split.problems.insert(split.problems.end(), named.problems.begin(), named.problems.end());
    for (const Scene& picture : named.pictures) {
      split.pictures.push_back(picture);
      const auto [first, end] = by_picture.equal_range(folders.absolute(picture.file).string());
      for (auto file = first; file != end; ++file) {
        split.labels.push_back(*file->second);
        listed.insert(file->second);
      }
    }
  }
  std::vector<LabelFile> unlisted;
  for (const LabelFile& file : rest.labels) {
    if (!listed.contains(&file)) unlisted.push_back(file);
  }
  if (!splits.empty()) rest = {.labels = std::move(unlisted)};
}

/// A picture goes with the labelled ones in its folder, or else with the split that its path names.
void add_pictures(const SetSplit& whole, const fs::path& source, SplitsByName& splits,
                  Folders& folders) {
  std::unordered_map<std::string, std::set<SetSplit*>> by_folder;
  for (auto& [name, split] : splits) {
    for (const LabelFile& file : split.labels) {
      if (file.picture)
        by_folder[folders.absolute(file.picture->file).parent_path().string()].insert(&split);
    }
  }
  const fs::path root = folders.absolute(source);
  for (const Scene& picture : whole.pictures) {
    const fs::path home = folders.absolute(picture.file).parent_path();
    const auto [place, is_new] = by_folder.try_emplace(home.string());
    for (auto split = splits.begin(); is_new && split != splits.end(); ++split) {
      const SplitRole role = role_in_path(home.lexically_relative(root));
      const bool may_be_all =
          splits.size() == 1 && (split->first.empty() || role == SplitRole::kNone);
      if (role == role_in(split->first) || may_be_all) {
        place->second.insert(&split->second);
      }
    }
    const bool is_sure = place->second.size() == 1;
    for (auto& [name, split] : splits) {
      // As a bound on what is read, every split needs it.
      if (whole.has_no_other_pictures || (is_sure && place->second.contains(&split))) {
        split.pictures.push_back(picture);
      }
    }
  }
}

/// A table or a CVAT file may state the split of each of its pictures. Then it leaves `whole`.
SplitsByName divide_by_entries(SetSplit& whole, const fs::path& source, PictureFinder& finder) {
  SplitsByName splits;
  std::erase_if(whole.labels, [&](const LabelFile& file) {
    if (file.format != &kBoxTable && file.format != &kCvat) return false;
    std::set<std::string> names;
    try {
      for (const Entry& entry : read_labels(file, {}, finder).entries) names.insert(entry.split);
    } catch (const Error&) {
      if (file.path == source) throw;  // Otherwise it is reported with its split.
    }
    const auto has_role = [](const std::string& name) { return role_in(name) != SplitRole::kNone; };
    if (std::none_of(names.begin(), names.end(), has_role)) return false;
    for (const std::string& name : names) splits[name].labels.emplace_back(file).by_entries = true;
    return true;
  });
  return splits;
}

/// The split that the whole of a set is, by the name of its one file or of the folders round it.
std::string name_of_whole(const SetSplit& whole, const fs::path& source, Folders& folders) {
  const fs::path first = folders.absolute(whole.labels.front().path);
  if (whole.labels.size() == 1 && !whole.labels.front().format->file_per_picture &&
      role_in(first.stem().string()) != SplitRole::kNone) {
    return first.stem().string();
  }
  const auto depth = [](const fs::path& path) { return std::distance(path.begin(), path.end()); };
  fs::path home = first.parent_path();
  const auto within_source = depth(home) - depth(folders.absolute(source));
  for (int level = 0; home.has_filename(); ++level, home = home.parent_path()) {
    std::string name = home.filename().string();
    if (is_plain_split_name(name)) return name;
    const bool is_part_of_set =
        level == 0 && (is_label_folder_name(name) || is_picture_folder_name(name));
    if (level >= within_source && !is_part_of_set) break;
  }
  return {};
}

void divide_crops(const SetSplit& whole, SplitsByName& splits, Folders& folders) {
  std::vector<SplitMember> members;
  members.reserve(whole.pictures.size());
  for (const Scene& picture : whole.pictures) members.push_back({folders.absolute(picture.file)});
  const std::vector<std::string> names = split_names_of(members);
  for (std::size_t i = 0; i < names.size(); ++i)
    splits[names[i]].pictures.push_back(whole.pictures[i]);
}

void divide_labels(SetSplit& whole, SplitsByName& splits, SetDescription& set,
                   PictureFinder& finder) {
  const auto names_for = [&](const std::vector<LabelFile>& labels) {
    std::vector<SplitMember> members;
    members.reserve(labels.size());
    for (const LabelFile& file : labels) {
      members.push_back({finder.folders().absolute(file.path), !file.format->file_per_picture});
    }
    return split_names_of(members);
  };
  std::vector<std::string> names = names_for(whole.labels);
  std::set<std::string> own_folders;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (whole.labels[i].picture && !names[i].empty()) own_folders.insert(names[i]);
  }
  if (own_folders.size() < 2 && fs::is_directory(set.source)) {
    divide_by_lists(whole, splits, set, finder);
    if (!splits.empty()) names = names_for(whole.labels);
  }
  for (std::size_t i = 0; i < names.size(); ++i) splits[names[i]].labels.push_back(whole.labels[i]);
  if (splits.size() == 1 && splits.contains("")) {
    SetSplit only = std::move(splits.extract("").mapped());
    const std::string name = name_of_whole(only, set.source, finder.folders());
    splits[name] = std::move(only);
  }
  add_pictures(whole, set.source, splits, finder.folders());
  // Training pictures without labels are a fault, and no reason to train on the test split.
  const auto may_train = [](const auto& split) {
    return role_in(split.first) < SplitRole::kValidation;
  };
  if (std::any_of(splits.begin(), splits.end(), may_train)) return;
  for (const Scene& picture : whole.pictures) {
    const fs::path below = picture.file.parent_path().lexically_relative(set.source);
    if (role_in_path(below) == SplitRole::kTraining) splits["train"].pictures.push_back(picture);
  }
}

void require_sound(const std::vector<const SetSplit*>& splits) {
  for (const SetSplit* split : splits) {
    if (!split->fault.empty()) throw Error(split->fault);
  }
}

template <typename Holds>
std::vector<const SetSplit*> splits_where(const SetDescription& set, const Holds& holds) {
  std::vector<const SetSplit*> chosen;
  for (const SetSplit& split : set.splits) {
    if (holds(split)) chosen.push_back(&split);
  }
  return chosen;
}

std::vector<const SetSplit*> splits_named(const SetDescription& set, std::string_view name) {
  const std::string wanted = lower_case(name);
  if (wanted == "all") return splits_where(set, [](const SetSplit& s) { return s.fault.empty(); });
  auto chosen = splits_where(set, [&](const SetSplit& s) { return lower_case(s.name) == wanted; });
  if (chosen.empty() && is_plain_split_name(name) && words_in(name).front() == wanted) {
    chosen = splits_where(set, [&](const SetSplit& s) { return s.role() == role_in(name); });
  }
  if (chosen.empty() && role_in(name) == SplitRole::kTraining) {
    chosen = splits_where(set, [](const SetSplit& s) { return s.name.empty(); });
  }
  if (!chosen.empty()) return chosen;
  const std::vector<std::string> names = names_of_splits(set);
  fail("{}: has no split {}; {}", set.source.string(), excerpt(name),
       names.empty() ? "it is not split, so leave out `split`" : "it has " + some_of(names));
}

}  // namespace

bool is_image_set(const fs::path& list) { return root_of_image_set(list).has_value(); }

SetSplit read_picture_list(const fs::path& list, PictureFinder& finder) {
  const std::string text = read_file(list);
  const std::optional<fs::path> root = root_of_image_set(list);
  const fs::path from = root ? finder.folders().spelt_like(*root / "list", list) : list;
  SetSplit split;
  for (const Line& line : located(list.string(), [&] { return lines_of(text); })) {
    const std::string_view written = trim(line.text, " \t,;\"");
    auto found = finder.find_listed(written, from);
    // A list for one class has 1 or -1 after each name.
    if (!found)
      found = finder.find_listed(trim(written.substr(0, written.find_last_of(" \t"))), from);
    if (line.is_comment() && (!found || found->moved)) continue;
    const std::string origin = place_of(list, line.number);
    if (found) {
      split.pictures.push_back({.file = found->file, .origin = origin});
    } else if (!split.pictures.empty() || is_picture_name(written) ||
               written.find(' ') == std::string_view::npos) {
      split.problems.push_back(missing_picture(origin, written));
    }
  }
  return split;
}

void divide(SetSplit whole, SetDescription& set, PictureFinder& finder) {
  SplitsByName splits;
  const SetSplit common{.has_no_other_pictures = whole.has_no_other_pictures,
                        .problems = whole.problems};
  const SplitsByName by_entries = divide_by_entries(whole, set.source, finder);
  if (!whole.labels.empty()) {
    divide_labels(whole, splits, set, finder);
  } else if (by_entries.empty()) {
    if (!set.is_crops && fs::is_directory(set.source)) divide_by_lists(whole, splits, set, finder);
    if (splits.empty()) divide_crops(whole, splits, finder.folders());
  }
  for (const auto& [name, split] : by_entries) {
    std::vector<LabelFile>& labels = splits[name].labels;
    labels.insert(labels.end(), split.labels.begin(), split.labels.end());
  }
  for (auto& [name, split] : splits) {
    split.name = name;
    split.has_no_other_pictures = common.has_no_other_pictures;
    split.problems.insert(split.problems.end(), common.problems.begin(), common.problems.end());
    set.splits.push_back(std::move(split));
  }
}

std::vector<const SetSplit*> splits_for(const SetDescription& set, SplitRole role) {
  return splits_where(set, [&](const SetSplit& s) { return s.role() == role && s.fault.empty(); });
}

std::vector<std::string> names_of_splits(const SetDescription& set) {
  std::vector<const SetSplit*> named =
      splits_where(set, [](const SetSplit& s) { return !s.name.empty() && s.fault.empty(); });
  std::stable_sort(named.begin(), named.end(),
                   [](const SetSplit* a, const SetSplit* b) { return a->role() < b->role(); });
  std::vector<std::string> names;
  names.reserve(named.size());
  for (const SetSplit* split : named) names.push_back(split->name);
  return names;
}

SplitChoice choose_splits(const SetDescription& set, std::string_view name, Purpose purpose) {
  SplitChoice choice;
  const std::string source = set.source.string();
  const auto take = [&](SplitRole role) {
    if (choice.splits.empty())
      choice.splits = splits_where(set, [&](const SetSplit& s) { return s.role() == role; });
  };
  if (!name.empty()) {
    choice.splits = splits_named(set, name);
  } else if (purpose == Purpose::kTesting) {
    for (const SplitRole role : {SplitRole::kTest, SplitRole::kValidation}) {
      if (!choice.splits.empty()) break;
      choice.splits = splits_for(set, role);
      for (const SetSplit* split :
           splits_where(set, [&](const SetSplit& s) { return s.role() == role; })) {
        if (!split->fault.empty()) choice.notes.push_back(split->fault + "; passing over it");
      }
    }
    if (choice.splits.empty() && !names_of_splits(set).empty()) {
      choice.notes.push_back(fmt::format(
          "{}: has no test or validation split, and figures on training pictures are too good",
          source));
    }
  }
  for (const SplitRole role : {SplitRole::kTraining, SplitRole::kTrainVal, SplitRole::kNone})
    take(role);
  if (choice.splits.empty() && set.splits.size() == 1) choice.splits = {&set.splits.front()};
  if (choice.splits.empty()) {
    fail("{}: has no training split; choose one of {} with `split`", source,
         some_of(names_of_splits(set)));
  }
  require_sound(choice.splits);
  for (const SetSplit* rest : splits_where(set, [](const SetSplit& s) { return s.name.empty(); })) {
    if (std::find(choice.splits.begin(), choice.splits.end(), rest) != choice.splits.end())
      continue;
    const bool has_labels = !rest->labels.empty();
    if (!rest->stored_pictures.empty()) {
      choice.notes.push_back(
          fmt::format("{}: leaving out {} from the labelling page in no split, such as {}", source,
                      counted(rest->stored_pictures.size(), "picture"),
                      rest->stored_pictures.front().string()));
    }
    if (!has_labels && rest->pictures.empty()) continue;
    choice.notes.push_back(fmt::format(
        "{}: leaving out {} in no split, such as {}", source,
        has_labels ? counted(rest->labels.size(), "label file")
                   : counted(rest->pictures.size(), "picture"),
        (has_labels ? rest->labels.front().path : rest->pictures.front().file).string()));
  }
  return choice;
}

}  // namespace haarvest
