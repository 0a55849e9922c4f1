#include "dataset/listings.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "base/errors.h"
#include "base/text.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

/// The same picture in two exports of a set has the same name and length.
std::string copy_key(const fs::path& picture) {
  std::error_code ignored;
  return fmt::format("{}/{}", lower_case(picture.filename().string()),
                     fs::file_size(picture, ignored));
}

/// A path in a form in which its tails can be compared.
std::string claim_of(std::string_view written) {
  std::string claim;
  for (const std::string_view part : split(written, "/\\")) {
    if (part != "." && part != "..") claim += "/" + lower_case(part);
  }
  return claim;
}

/// What the files of one format say.
class FormatReading {
 public:
  FormatReading(const SetDescription& description, PictureFinder& finder, label::Stores& stores)
      : description_(description), finder_(finder), stores_(stores) {}

  void add(const LabelFile& file, const SetSplit& split) {
    try {
      const ClassNumbers& numbers = numbers_for(file);
      Labels labels = read_labels(file, numbers, finder_);
      set.files.push_back(file.path);
      add_new(labels.classes, set.classes);
      if (!split.has_no_other_pictures) add_problems(labels.problems);
      add_new(labels.notes, set.notes);
      note_unnamed_numbers(labels, numbers, file);
      for (Entry& entry : labels.entries) {
        if (!file.by_entries || entry.split == split.name) add(std::move(entry), file, split);
      }
    } catch (const Error& error) {
      if (file.path == description_.source) throw;
      const label::Sheet* sheet =
          file.picture ? stores_.find(finder_.folders().absolute(file.picture->file)).sheet
                       : nullptr;
      if (sheet == nullptr || sheet->is_copy) set.problems.emplace_back(error.what());
    }
  }

  /// day1/a.jpg and day2/a.jpg cannot both have become a.jpg.
  void finish() {
    std::unordered_map<std::string, std::vector<std::size_t>> by_picture;
    for (std::size_t i = 0; i < listings.size(); ++i) by_picture[listings[i].key].push_back(i);
    std::vector<Listing> sure;
    for (std::size_t i = 0; i < listings.size(); ++i) {
      const Claim& own = claims_[i];
      const std::vector<std::size_t>& rivals = by_picture[listings[i].key];
      const auto differs = [&](std::size_t other) {
        const std::string& path = claims_[other].path;
        return !own.path.ends_with(path) && !path.ends_with(own.path);
      };
      if (own.moved && (differs(rivals.front()) || differs(rivals.back()))) {
        set.problems.push_back(missing_picture(listings[i].origin, own.written));
      } else {
        sure.push_back(std::move(listings[i]));
      }
    }
    listings = std::move(sure);
    // People delete a bad picture and leave its label file, which other trainers never look at.
    // The labelling page, too, shows only the pictures that are there.
    add_missing_pictures(orphans_, stores_.in_use().empty() && orphans_.size() > listings.size(),
                         set);
  }

  std::vector<Listing> listings;
  SceneSet set;

 private:
  struct Claim {
    std::string written;
    std::string path;
    bool moved = false;
  };

  void add_problems(const std::vector<std::string>& problems) {
    set.problems.insert(set.problems.end(), problems.begin(), problems.end());
  }

  void note_unnamed_numbers(const Labels& labels, const ClassNumbers& numbers,
                            const LabelFile& file) {
    if (numbers.names.empty()) return;
    for (const Entry& entry : labels.entries) {
      for (const Annotation& box : entry.boxes) {
        if (!parse_number(box.name) || !seen_numbers_.insert(box.name).second ||
            std::ranges::any_of(numbers.names,
                                [&](const auto& named) { return named.second == box.name; }))
          continue;
        set.notes.push_back(fmt::format(
            "{}: has the class number {}, which the set's {} from 0 do not cover; it is taken as a "
            "class of its own",
            file.path.string(), box.name, counted(numbers.names.size(), "name")));
      }
    }
  }

  const ClassNumbers& numbers_for(const LabelFile& file) {
    const bool numbered = file.format->numbers_classes;
    const auto [place, is_new] = numbers_.try_emplace(numbered ? file.path.parent_path() : "");
    if (!is_new || !numbered) return place->second;
    const std::optional<SetConfig>& own = description_.config;
    const SetConfig config = own && !own->numbers.names.empty()
                                 ? *own
                                 : class_names_near(file.path.parent_path(), finder_.folders());
    if (!config.file.empty()) set.files.push_back(config.file);
    std::vector<std::string> names;
    names.reserve(config.numbers.names.size());
    for (const auto& [number, name] : config.numbers.names) names.push_back(name);
    add_new(names, set.classes);
    place->second = config.numbers;
    if (own && own->numbers.has_keypoints) place->second.has_keypoints = own->numbers.has_keypoints;
    return place->second;
  }

  /// Files get renamed after labelling while the name in them stays, so a namesake goes first.
  std::optional<FoundPicture> find(const Entry& entry, const LabelFile& file) {
    std::optional<FoundPicture> found = file.format->file_per_picture ? file.picture : std::nullopt;
    const fs::path extension = fs::path(entry.picture).extension();
    if (found && is_picture_name(entry.picture) && found->file.extension() != extension) {
      if (const auto other = finder_.find_namesake(file.path, extension.string())) found = other;
    }
    if (!found) found = finder_.find_listed(entry.picture, file.path);
    return found ? found : finder_.find_listed(entry.other_name, file.path);
  }

  bool is_in(const SetSplit& split, const std::string& key) {
    const auto [keys, is_new] = pictures_by_split_.try_emplace(&split);
    for (std::size_t i = 0; is_new && i < split.pictures.size(); ++i) {
      keys->second.insert(finder_.folders().absolute(split.pictures[i].file).string());
    }
    return keys->second.contains(key);
  }

  void add(Entry entry, const LabelFile& file, const SetSplit& split) {
    const std::optional<FoundPicture> found = find(entry, file);
    const std::string key = found ? finder_.folders().absolute(found->file).string() : "";
    if (split.has_no_other_pictures && !is_in(split, key)) return;
    const std::string written = entry.picture.empty() ? file.path.stem().string() : entry.picture;
    if (!found) {
      if (entry.labelled) {
        (entry.picture.empty() || !stores_.in_use().empty() ? orphans_ : set.problems)
            .push_back(missing_picture(entry.origin, written));
      }
      return;
    }
    const bool by_own_name = file.format->file_per_picture;
    claims_.push_back(
        {written, claim_of(by_own_name ? file.path.string() : written), found->moved});
    entry.split = split.name;
    listings.push_back({std::move(entry), found->file, key, file.path});
  }

  const SetDescription& description_;
  PictureFinder& finder_;
  label::Stores& stores_;
  std::unordered_set<std::string> seen_numbers_;
  std::map<fs::path, ClassNumbers> numbers_;
  std::map<const SetSplit*, std::unordered_set<std::string>> pictures_by_split_;
  std::vector<Claim> claims_;  ///< One for each listing.
  std::vector<std::string> orphans_;
};

}  // namespace

void add_missing_pictures(const std::vector<std::string>& faults, bool are_problems,
                          SceneSet& set) {
  std::vector<std::string>& list = are_problems ? set.problems : set.passed_over;
  list.insert(list.end(), faults.begin(), faults.end());
  if (are_problems || faults.empty()) return;
  set.notes.push_back(fmt::format("Passing over {} that cannot be found, such as {}",
                                  counted(faults.size(), "picture"), faults.front()));
}

std::vector<Listing> read_listings(const SetDescription& description,
                                   std::span<const SetSplit* const> splits, PictureFinder& finder,
                                   label::Stores& stores, SceneSet& set,
                                   std::vector<std::string>& formats) {
  std::vector<Listing> listings;
  for (const LabelFormat* format : label_formats()) {
    FormatReading reading(description, finder, stores);
    const LabelFile* first = nullptr;
    for (const SetSplit* split : splits) {
      for (const LabelFile& file : split->labels) {
        if (file.format != format) continue;
        reading.add(file, *split);
        if (first == nullptr) first = &file;
      }
    }
    if (first == nullptr) continue;
    reading.finish();
    std::unordered_set<std::string> copies;
    for (const Listing& listing : listings) {
      if (listing.is_reviewed()) copies.insert(copy_key(listing.file));
    }
    if (!copies.empty()) {
      std::erase_if(reading.listings, [&](const Listing& listing) {
        return copies.contains(copy_key(listing.file));
      });
    }
    if (!copies.empty() && reading.listings.empty()) {
      set.notes.push_back(fmt::format("Passing over the {} labels, such as {}: they add no picture",
                                      format->name, first->path.string()));
      set.files.insert(set.files.end(), reading.set.files.begin(), reading.set.files.end());
      continue;
    }
    formats.emplace_back(format->name);
    set.append(std::move(reading.set));
    std::move(reading.listings.begin(), reading.listings.end(), std::back_inserter(listings));
  }
  return listings;
}

}  // namespace haarvest
