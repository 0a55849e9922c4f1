#include "dataset/precedence.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "base/errors.h"
#include "base/name_key.h"
#include "base/text.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;
using Keys = std::unordered_set<std::string>;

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
  for (const label::Box& box : sheet.boxes) {
    listing.boxes.push_back(box.annotation);
    if (box.annotation.ignored && box.fields.find(label::kEveryClass) != std::string::npos)
      listing.boxes.back().name.clear();
  }
  return listing;
}

void add_stored(std::vector<Listing>& listings, std::span<const SetSplit* const> splits,
                Folders& folders, label::Stores& stores) {
  Keys reviewed;
  for (const Listing& listing : listings) {
    if (listing.is_reviewed()) reviewed.insert(listing.key);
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
    if (found.sheet == nullptr || (found.sheet->is_copy && !taken.contains(listing.key))) {
      if (listing.is_reviewed() || !has_reviewed) counting.push_back(std::move(listing));
    } else if ((has_reviewed ? listing.is_reviewed() : !are_placed) &&
               taken.insert(listing.key).second) {
      counting.push_back(listing_of(listing.file, listing.key, listing.split, found, folders));
    }
  }
  std::rotate(counting.begin(), counting.begin() + stored, counting.end());
  listings = std::move(counting);
}

/// The page has a class for every box, and may have renamed those of the other files.
void take_stored_classes(std::vector<Listing>& listings, const label::Stores& stores,
                         SceneSet& set) {
  const auto renamed = [&](const std::string& name, const label::Sheet* sheet) {
    for (const auto& [folder, store] : stores.in_use()) {
      const label::StoredLabels& labels = store->labels;
      const auto own = sheet == nullptr ? labels.sheets.end() : labels.sheets.find(sheet->name);
      if (own != labels.sheets.end() && &own->second == sheet) continue;
      if (const auto now = labels.new_names.find(caseless_name_key(name));
          now != labels.new_names.end())
        return now->second;
    }
    return name;
  };
  std::set<std::string> used;
  for (Listing& listing : listings) {
    for (Annotation& box : listing.boxes) {
      if (box.name.empty() && box.ignored) continue;
      box.name = renamed(box.name.empty() ? kUnnamedClass : box.name, listing.sheet);
      if (listing.sheet != nullptr) used.insert(box.name);
    }
  }
  std::vector<std::string> classes = set.classes;
  for (std::string& name : classes) name = renamed(name, nullptr);
  for (const auto& [folder, store] : stores.in_use()) {
    std::ranges::copy_if(store->labels.classes, std::back_inserter(classes),
                         [&](const std::string& name) { return used.contains(name); });
  }
  set.classes.clear();
  add_new(classes, set.classes);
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
  for (const auto& [folder, store] : stores.in_use())
    set.files.push_back(folder / label::kStoreFile);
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
