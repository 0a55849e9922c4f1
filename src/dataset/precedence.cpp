#include "dataset/precedence.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_set>

#include "base/errors.h"
#include "base/text.h"
#include "dataset/splits.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;
using Keys = std::unordered_set<std::string>;

bool is_reviewed(const Listing& listing) { return listing.labelled && !listing.model_labelled; }

class Placer {
 public:
  Placer(SetDescription& description, Folders& folders) : description_(description) {
    for (const SetSplit& split : description.splits) {
      for (const Scene& picture : split.pictures) {
        if (!split.name.empty())
          holders_[folders.absolute(picture.file).string()].insert(split.name);
      }
    }
  }

  /// By where it lies, or else by where the page last saw it. Any other is for training.
  SetSplit& split_for(const fs::path& picture, const fs::path& below, const label::Sheet& sheet) {
    const std::set<std::string>& holders = holders_[picture.string()];
    if (holders.size() == 1) return split_named(*holders.begin());
    for (const fs::path& folder : below.parent_path()) {
      if (is_plain_split_name(folder.string())) return split_like(folder.string());
    }
    if (role_in(sheet.split) >= SplitRole::kValidation) return split_like(sheet.split);
    for (const SplitRole role : {SplitRole::kTraining, SplitRole::kTrainVal}) {
      if (SetSplit* split = with_role(role)) return *split;
    }
    return split_named("");
  }

 private:
  SetSplit* with_role(SplitRole role) {
    const auto found = std::ranges::find(description_.splits, role, &SetSplit::role);
    return found == description_.splits.end() ? nullptr : &*found;
  }

  SetSplit& split_named(const std::string& name) {
    const auto found = std::ranges::find(description_.splits, name, &SetSplit::name);
    return found != description_.splits.end() ? *found
                                              : description_.splits.emplace_back(SetSplit{name});
  }

  SetSplit& split_like(const std::string& name) {
    SetSplit* split = with_role(role_in(name));
    if (split != nullptr) return *split;
    // A folder called train is where the unnamed rest is, and must not push that out of training.
    return split_named(role_in(name) >= SplitRole::kValidation ? name : "");
  }

  SetDescription& description_;
  std::unordered_map<std::string, std::set<std::string>> holders_;
};

Listing listing_of(const fs::path& picture, const std::string& key, const std::string& split,
                   const label::Stores::Found& found, Folders& folders) {
  const label::Sheet& sheet = *found.sheet;
  const fs::path store = folders.spelt_like(*found.folder / label::kStoreFile, picture);
  Listing listing{{.origin = fmt::format("{}: {}", store.string(), excerpt(sheet.name)),
                   .stated_size = sheet.size,
                   .split = split},
                  picture,
                  key,
                  store,
                  &sheet,
                  sheet.status != label::Status::kDone};
  for (const label::Box& box : sheet.boxes) listing.boxes.push_back(box.annotation);
  return listing;
}

void add_stored(std::vector<Listing>& listings, std::span<const SetSplit* const> splits,
                Folders& folders, label::Stores& stores) {
  Keys reviewed;
  for (const Listing& listing : listings) {
    if (is_reviewed(listing)) reviewed.insert(listing.key);
  }
  std::vector<Listing> counting;
  Keys taken;
  for (const SetSplit* split : splits) {
    for (const fs::path& picture : split->stored_pictures) {
      const fs::path key = folders.absolute(picture);
      taken.insert(key.string());
      counting.push_back(listing_of(picture, key.string(), split->name, stores.find(key), folders));
    }
  }
  const auto stored = std::ssize(counting);
  const bool are_placed = !stores.in_use().empty();  // A label file may lead to the first store.
  for (Listing& listing : listings) {
    const label::Stores::Found found = stores.find(listing.key);
    const bool has_reviewed = reviewed.contains(listing.key);
    if (found.sheet == nullptr || (found.sheet->is_copy && has_reviewed)) {
      if (is_reviewed(listing) || !has_reviewed) counting.push_back(std::move(listing));
    } else if ((has_reviewed ? is_reviewed(listing) : !are_placed) &&
               taken.insert(listing.key).second) {
      counting.push_back(listing_of(listing.file, listing.key, listing.split, found, folders));
    }
  }
  std::rotate(counting.begin(), counting.begin() + stored, counting.end());
  listings = std::move(counting);
}

/// The page has a class for every box, and has renamed classes that the other files still list.
void take_stored_classes(std::vector<Listing>& listings, const label::Stores& stores,
                         SceneSet& set) {
  std::vector<std::string> classes;
  for (const auto& [folder, store] : stores.in_use()) add_new(store->labels.classes, classes);
  if (!classes.empty()) set.classes = classes;
  for (Listing& listing : listings) {
    for (Annotation& box : listing.boxes) {
      if (box.name.empty() && !box.ignored) box.name = label::kUnnamedClass;
    }
  }
}

void note_stored(const std::vector<Listing>& listings, const label::Stores& stores, SceneSet& set) {
  std::map<fs::path, std::size_t> counts;
  for (const Listing& listing : listings) {
    if (listing.sheet != nullptr && !listing.unfinished) ++counts[listing.label_file];
  }
  for (const auto& [file, count] : counts) {
    if (count == listings.size()) continue;
    set.notes.push_back(fmt::format("{}: has the labels that count for {}", file.string(),
                                    counted(count, "picture")));
  }
  for (const auto& [folder, store] : stores.in_use()) {
    set.files.push_back(folder / label::kStoreFile);
    if (!store->renamed.empty())
      set.notes.push_back("The labels follow their renamed pictures: " + some_of(store->renamed));
  }
}

void hold_back_proposals(std::vector<Listing>& listings, bool has_page, SceneSet& set) {
  const auto count = std::ranges::count_if(listings, &Listing::model_labelled);
  if (count == 0) return;
  for (Listing& listing : listings) listing.unfinished |= has_page && listing.model_labelled;
  if (has_page) return;
  set.notes.push_back(
      fmt::format("{}: the boxes of {} are model-labelled; unless they were reviewed, do that with "
                  "haarvest label",
                  std::ranges::find_if(listings, &Listing::model_labelled)->label_file.string(),
                  counted(count, "picture")));
}

/// Files may share a picture's classes among them. But two that both give it boxes of one class are
/// versions of the same work, and must then agree throughout.
void require_one_version(std::vector<Listing>& listings, SceneSet& set) {
  using Boxes = std::set<std::pair<std::string, std::array<double, 4>>>;
  using Files = std::pair<fs::path, fs::path>;
  std::map<std::pair<std::string, std::string>, std::vector<Listing*>> by_picture;
  for (Listing& listing : listings) {
    if (listing.labelled) by_picture[{listing.split, listing.key}].push_back(&listing);
  }
  std::set<Files> versions;
  std::map<Files, std::vector<Listing*>> differences;
  for (const auto& [picture, rivals] : by_picture) {
    if (rivals.size() == 1) continue;
    std::map<fs::path, Boxes> by_file;
    for (const Listing* listing : rivals) {
      Boxes& boxes = by_file[listing->label_file];
      for (const Annotation& box : listing->boxes) {
        if (has_area(box)) boxes.insert({box.name, {box.x, box.y, box.width, box.height}});
      }
    }
    const auto& [first_file, first] = *by_file.begin();
    for (const auto& [file, boxes] : by_file) {
      const auto shares_class = [&own = first](const auto& box) {
        return std::ranges::count(own, box.first, &Boxes::value_type::first) > 0;
      };
      if (file != first_file && std::ranges::any_of(boxes, shares_class))
        versions.emplace(first_file, file);
      if (boxes != first) differences[{first_file, file}].push_back(rivals.front());
    }
  }
  for (const auto& [files, differing] : differences) {
    if (!versions.contains(files)) continue;
    for (Listing* listing : differing) listing->unfinished = true;
    set.problems.push_back(fmt::format(
        "{} and {} give different boxes for {}, such as {}; name the one to use, or move the other "
        "out of the set",
        files.first.string(), files.second.string(), counted(differing.size(), "picture"),
        differing.front()->file.string()));
  }
}

}  // namespace

void place_stored_pictures(SetDescription& description, PictureFinder& finder,
                           label::Stores& stores) {
  Folders& folders = finder.folders();
  Keys listed;
  std::set<fs::path> pictures;
  for (const SetSplit& split : description.splits) {
    for (const Scene& picture : split.pictures) pictures.insert(folders.absolute(picture.file));
    SceneSet unused;
    std::vector<std::string> formats;
    const std::array<const SetSplit*, 1> one{&split};
    for (const Listing& listing :
         read_listings(description, one, finder, stores, unused, formats)) {
      pictures.insert(listing.key);
      if (is_reviewed(listing)) listed.insert(listing.key);
    }
  }
  const fs::path root = description.folder.empty() ? "" : folders.absolute(description.folder);
  if (!root.empty()) {
    for (const fs::path& picture : pictures_in(root)) pictures.insert(picture);
  }
  Placer placer(description, folders);
  for (const fs::path& picture : pictures) {
    const label::Sheet* sheet = stores.find(picture).sheet;
    if (sheet == nullptr || listed.contains(picture.string())) continue;
    SetSplit& split = root.empty() && description.splits.size() == 1
                          ? description.splits.front()
                          : placer.split_for(picture, picture.lexically_relative(root), *sheet);
    split.stored_pictures.push_back(folders.spelt_like(picture, description.source));
    if (!split.pictures.empty()) split.fault.clear();
  }
  if (!root.empty()) return;
  for (const auto& [folder, store] : stores.in_use()) {
    const auto is_unlisted = [&, &home = folder](const auto& entry) {
      const label::Sheet& sheet = entry.second;
      return sheet.status == label::Status::kDone && !sheet.is_copy && sheet.split.empty() &&
             !pictures.contains(home / sheet.name);
    };
    const auto count = std::ranges::count_if(store->labels.sheets, is_unlisted);
    if (count == 0) continue;
    description.notes.push_back(fmt::format(
        "{}: does not list {} from the labelling page; name the folder {} to take the whole set",
        description.source.string(), counted(count, "picture"),
        folders.spelt_like(folder, description.source).string()));
  }
}

void apply_precedence(std::vector<Listing>& listings, std::span<const SetSplit* const> splits,
                      Folders& folders, label::Stores& stores, SceneSet& set) {
  add_stored(listings, splits, folders, stores);
  const bool has_page = !stores.in_use().empty();
  if (has_page) take_stored_classes(listings, stores, set);
  note_stored(listings, stores, set);
  hold_back_proposals(listings, has_page, set);
  require_one_version(listings, set);
}

}  // namespace haarvest
