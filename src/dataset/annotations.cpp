#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "dataset/corrections.h"
#include "dataset/placing.h"
#include "dataset/precedence.h"
#include "dataset/set_listing.h"
#include "dataset/splits.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;
using Splits = std::vector<const SetSplit*>;
using Keys = std::unordered_set<std::string>;

/// A picture listed twice is one scene, or each listing would make background of the other's boxes.
std::vector<Listing> without_repeats(std::vector<Listing> listings) {
  using Box = std::tuple<double, double, double, double, bool, std::string>;
  const auto key_of = [](const Annotation& b) {
    return Box{b.x, b.y, b.width, b.height, b.ignored, b.name};
  };
  std::unordered_map<std::string, std::size_t> places;
  std::unordered_map<std::size_t, std::set<Box>> boxes_of_repeats;
  std::vector<Listing> merged;
  for (Listing& listing : listings) {
    const auto [place, is_new] = places.try_emplace(listing.key, merged.size());
    if (is_new) {
      merged.push_back(std::move(listing));
      continue;
    }
    Listing& first = merged[place->second];
    first.unfinished |= listing.unfinished;
    if (role_in(listing.split) > role_in(first.split)) first.split = listing.split;
    std::set<Box>& known = boxes_of_repeats[place->second];
    if (known.empty())
      std::ranges::transform(first.boxes, std::inserter(known, known.end()), key_of);
    for (const Annotation& box : listing.boxes) {
      if (known.insert(key_of(box)).second) first.boxes.push_back(box);
    }
  }
  return merged;
}

/// A note counts those that are left out because they wait in the labelling page.
void add_scenes(std::vector<Listing> listings, bool takes_unfinished, SceneSet& set) {
  std::vector<std::string> waiting;
  for (Listing& listing : listings) {
    if (!listing.unfinished || takes_unfinished) {
      set.scenes.push_back({listing.file, nullptr, std::move(listing.boxes), listing.origin,
                            listing.stated_size, listing.model_labelled});
    } else if (listing.sheet != nullptr || listing.model_labelled) {
      waiting.push_back(listing.file.string());
      set.passed_over.push_back(waiting.back() + ": is not finished in the labelling page");
    }
  }
  if (waiting.empty()) return;
  set.notes.push_back(fmt::format("Leaving out {} not finished in the labelling page: {}",
                                  counted(waiting.size(), "picture that is", "pictures that are"),
                                  some_of(waiting)));
}

std::string count_boxes(const SceneSet& set) {
  std::size_t total = 0;
  std::map<std::string, std::size_t> counts;
  for (const Scene& scene : set.scenes) {
    for (const Annotation& box : scene.annotations) {
      total += box.ignored ? 0 : 1;
      counts[box.name] += box.ignored ? 0 : 1;
    }
  }
  std::vector<std::string> classes;
  for (const std::string& name : set.classes) {
    if (counts[name] > 0) classes.push_back(fmt::format("{} ({})", excerpt(name), counts[name]));
  }
  constexpr std::size_t kShown = 12;
  return counted(total, "box", "boxes") +
         (classes.empty() ? "" : " of " + some_of(classes, ", ", kShown));
}

class SetReader {
 public:
  SetReader(const fs::path& source, const AnnotationOptions& options, label::Stores& stores)
      : options_(options),
        finder_(options.pictures),
        stores_(stores),
        description_(describe_set(source, options.crops, finder_, stores)) {
    if (!stores_.in_use().empty()) place_stored_pictures(description_, finder_, stores_);
  }

  SetListing list() {
    SetListing all{.set = {.notes = description_.notes}};
    Splits splits;
    for (const SetSplit& split : description_.splits) {
      if (split.fault.empty()) splits.push_back(&split);
    }
    if (description_.config) all.set.files.push_back(description_.config->file);
    std::vector<std::string> formats;
    all.listings = list(splits, {}, false, all.set, formats);
    return all;
  }

  SceneSet read(Purpose purpose) {
    if (!description_.vec_file.empty()) return read_samples();
    const SplitChoice choice = choose_splits(description_, options_.split, purpose);
    chosen_ = choice.splits;
    Keys others;
    if (chosen_.size() == 1 && chosen_.front()->name.empty()) {
      // What is in no split may be a list of everything.
      for (const SplitRole role : {SplitRole::kValidation, SplitRole::kTest}) {
        others.merge(keys_of(read(splits_for(description_, role), {}, false)));
      }
    }
    SceneSet set = read(chosen_, others, true);
    set.notes.insert(set.notes.end(), description_.notes.begin(), description_.notes.end());
    set.notes.insert(set.notes.end(), choice.notes.begin(), choice.notes.end());
    if (purpose == Purpose::kTesting) note_training_pictures(set);
    if (set.scenes.empty() && set.problems.empty()) {
      fail("{}: lists no pictures{}", description_.source.string(),
           set.passed_over.empty() ? "" : " that are labelled. " + set.passed_over.front());
    }
    return set;
  }

  /// After `read`. Pictures that are in both splits stay in training.
  SceneSet read_validation(const SceneSet& training) {
    Splits splits = splits_for(description_, SplitRole::kValidation);
    std::erase_if(splits, [&](const SetSplit* split) {
      return std::count(chosen_.begin(), chosen_.end(), split) > 0;
    });
    if (splits.empty()) return {};
    SceneSet set = read(splits, keys_of(training), false, training.classes);
    return set.scenes.empty() && set.problems.empty() ? SceneSet{} : set;
  }

 private:
  std::string key_of(const Scene& scene) { return finder_.folders().absolute(scene.file).string(); }

  Keys keys_of(const SceneSet& set) {
    Keys keys;
    for (const Scene& scene : set.scenes) keys.insert(key_of(scene));
    return keys;
  }

  void note_training_pictures(SceneSet& set) {
    Keys training;
    for (const SetSplit* split : splits_for(description_, SplitRole::kTraining)) {
      if (split->has_no_other_pictures || std::ranges::count(chosen_, split) > 0) continue;
      for (const Scene& picture : split->pictures) training.insert(key_of(picture));
    }
    const auto shared = std::ranges::count_if(
        set.scenes, [&](const Scene& scene) { return training.contains(key_of(scene)); });
    if (shared == 0) return;
    set.notes.push_back(
        fmt::format("{}: the training split has {} of these too, so the figures are too good",
                    description_.source.string(), counted(shared, "picture")));
  }

  SceneSet read_samples() const {
    if (!options_.split.empty())
      fail("{}: is not split, so leave out `split`", description_.source.string());
    SceneSet set = read_vec(description_.vec_file, options_.vec_size);
    set.notes.insert(set.notes.begin(),
                     fmt::format("{}: took {} of {}", description_.vec_file.string(),
                                 counted(set.scenes.size(), "sample"),
                                 to_text(set.scenes.front().pixels->size())));
    return set;
  }

  SceneSet read(const Splits& splits, const Keys& left_out, bool needs_classes,
                std::vector<std::string> classes = {}) {
    SceneSet set{.classes = std::move(classes),
                 .splits = names_of_splits(description_),
                 .files = description_.lists};
    if (description_.config) set.files.push_back(description_.config->file);
    std::vector<std::string> names;
    for (const SetSplit* split : splits) {
      if (!split->name.empty()) names.push_back(split->name);
    }
    set.split = some_of(names, " + ");
    std::vector<std::string> formats;
    add_scenes(list(splits, left_out, needs_classes, set, formats), options_.takes_unfinished, set);
    if (needs_classes) note_lone_classes(set);
    std::vector<fs::path> pictures;
    pictures.reserve(set.scenes.size());
    for (const Scene& scene : set.scenes) pictures.push_back(scene.file);
    if (std::string note = note_on_pages(pictures, options_.read_header); !note.empty())
      set.notes.push_back(note);
    set.notes.insert(set.notes.begin(), summary_of(set, splits, formats));
    return set;
  }

  std::vector<Listing> list_labelled(const Splits& splits, SceneSet& set,
                                     std::vector<std::string>& formats) {
    std::vector<Listing> listings =
        read_listings(description_, splits, finder_, stores_, set, formats);
    if (options_.crops != Crops::kAlways)
      apply_precedence(listings, splits, finder_.folders(), stores_, set);
    if (std::ranges::any_of(listings, &Listing::sheet)) formats.emplace_back("the labelling page");
    add_unlabelled(splits, listings, set);
    return listings;
  }

  std::vector<Listing> list(const Splits& splits, const Keys& left_out, bool needs_classes,
                            SceneSet& set, std::vector<std::string>& formats) {
    for (const SetSplit* split : splits)
      add_missing_pictures(split->problems, stores_.in_use().empty(), set);
    std::vector<Listing> listings =
        description_.is_crops ? list_crops(splits) : list_labelled(splits, set, formats);
    std::erase_if(listings, [&](const Listing& listing) { return left_out.contains(listing.key); });
    judge_points_and_lines(listings, set);
    const std::vector<std::string> missing = choose_classes(listings, options_.classes, set);
    if (needs_classes && !missing.empty()) {
      std::vector<std::string> quoted;
      std::transform(set.classes.begin(), set.classes.end(), std::back_inserter(quoted), excerpt);
      fail("{}: has no class {}; it has {}", description_.source.string(), excerpt(missing.front()),
           some_of(quoted, ", ", 100));
    }
    if (needs_classes && !options_.classes.empty() && set.classes.empty() &&
        !description_.is_crops) {
      set.notes.push_back(fmt::format("{}: names no classes, so all its boxes count",
                                      description_.source.string()));
    }
    fit_to_pictures(listings, options_.read_header, !stores_.in_use().empty(), set);
    remove_bad_boxes(listings, set);
    return without_repeats(std::move(listings));
  }

  std::vector<Listing> list_crops(const Splits& splits) {
    std::vector<Listing> listings;
    for (const SetSplit* split : splits) {
      if (options_.crops == Crops::kIfLikely) {
        require_likely_crops(split->pictures, description_.source, options_.read_header);
      }
      for (const Scene& picture : split->pictures) {
        listings.push_back({{.origin = picture.origin, .boxes = {{0, 0, 1, 1, true}}},
                            picture.file,
                            key_of(picture)});
      }
    }
    return listings;
  }

  /// YOLO's tools write no file for a picture without objects. But where many have none, the
  /// labelling is unfinished, and they show objects. So it is where the page offers them as new.
  void add_unlabelled(const Splits& splits, std::vector<Listing>& listings, SceneSet& set) {
    constexpr std::size_t kLabelledForEachEmpty = 4;
    const auto stem_key = [](const std::string& key) { return key.substr(0, key.rfind('.')); };
    Keys seen;
    Keys yolo_folders;
    std::vector<Listing> unlabelled;
    for (Listing& listing : listings) {
      if (listing.labelled) seen.insert(stem_key(listing.key));
      if (!listing.labelled) unlabelled.push_back(listing);
    }
    std::erase_if(listings, [](const Listing& listing) { return !listing.labelled; });
    std::erase_if(unlabelled, [&](const Listing& listing) {
      return !seen.insert(stem_key(listing.key)).second;
    });
    const bool all_lack_files = unlabelled.empty();
    for (const SetSplit* split : splits) {
      for (const LabelFile& file : split->labels) {
        if (!file.picture) continue;
        const fs::path picture = finder_.folders().absolute(file.picture->file);
        seen.insert(stem_key(picture.string()));
        if (file.format == &kYolo) yolo_folders.insert(picture.parent_path().string());
      }
    }
    for (const SetSplit* split : splits) {
      // Where the splits share their pictures, those that one lacks are another's.
      if (split->has_no_other_pictures && description_.splits.size() > 1 && !description_.config)
        continue;
      for (const Scene& picture : split->pictures) {
        const std::string key = key_of(picture);
        if (seen.insert(stem_key(key)).second)
          unlabelled.push_back({{.origin = picture.origin}, picture.file, key});
      }
    }
    if (unlabelled.empty()) return;
    const bool are_few = all_lack_files && stores_.in_use().empty() &&
                         unlabelled.size() * kLabelledForEachEmpty <= listings.size();
    std::vector<std::string> taken;
    std::vector<std::string> left_out;
    for (Listing& listing : unlabelled) {
      const bool is_background =
          options_.unlabelled == Unlabelled::kBackground ||
          (options_.unlabelled == Unlabelled::kByCount && are_few &&
           yolo_folders.contains(fs::path(listing.key).parent_path().string()));
      (is_background ? taken : left_out).push_back(listing.file.string());
      is_background ? listings.push_back(std::move(listing))
                    : set.passed_over.push_back(left_out.back() + ": has no labels");
    }
    if (!taken.empty()) {
      set.notes.push_back(fmt::format("Taking {} without labels as background: {}",
                                      counted(taken.size(), "picture"), some_of(taken)));
    }
    if (!left_out.empty()) {
      set.notes.push_back(
          fmt::format("Leaving out {} without labels: {}. If there are no objects there, give "
                      "`unlabelled=background`",
                      counted(left_out.size(), "picture"), some_of(left_out)));
    }
  }

  std::string summary_of(const SceneSet& set, const Splits& splits,
                         const std::vector<std::string>& formats) const {
    std::string part;
    if (!set.splits.empty()) {
      part = set.split.empty() ? ", outside its splits" : ", split " + set.split;
      if (set.splits.size() > splits.size()) part += " (it has " + some_of(set.splits) + ")";
    }
    const std::string source = description_.source.string();
    if (description_.is_crops) {
      return fmt::format("{}: no labels{}: took each of {} as one object", source, part,
                         counted(set.scenes.size(), "picture"));
    }
    const std::vector<LabelFile> none;
    const std::vector<LabelFile>& labels = splits.empty() ? none : splits.front()->labels;
    const bool one_other_file = labels.size() == 1 && formats.size() == 1 &&
                                !labels.front().format->file_per_picture &&
                                labels.front().path != description_.source;
    return fmt::format("{}: {}{}{}: took {} with {}", source, some_of(formats, " and "),
                       one_other_file ? " from " + labels.front().path.string() : "", part,
                       counted(set.scenes.size(), "picture"), count_boxes(set));
  }

  const AnnotationOptions& options_;
  PictureFinder finder_;
  label::Stores& stores_;
  SetDescription description_;
  Splits chosen_;
};

}  // namespace

SceneSet read_annotations(const fs::path& source, const AnnotationOptions& options) {
  label::Stores stores;
  return SetReader(source, options, stores).read(Purpose::kTraining);
}

TrainingSet read_training_set(const fs::path& source, const AnnotationOptions& options) {
  label::Stores stores;
  SetReader reader(source, options, stores);
  TrainingSet set{reader.read(Purpose::kTraining)};
  set.validation = reader.read_validation(set.training);
  return set;
}

SceneSet read_test_set(const fs::path& source, const AnnotationOptions& options) {
  label::Stores stores;
  return SetReader(source, options, stores).read(Purpose::kTesting);
}

SetListing list_set(const fs::path& folder, const HeaderReader& read_header,
                    label::Stores& stores) {
  const AnnotationOptions options{.crops = Crops::kIfUnlabelled,
                                  .unlabelled = Unlabelled::kLeftOut,
                                  .read_header = read_header};
  stores.expect(Folders().absolute(folder));
  return SetReader(folder, options, stores).list();
}

SceneSet read_backgrounds(const fs::path& source) {
  SceneSet set;
  std::error_code ignored;
  const bool is_folder = fs::is_directory(source, ignored);
  if (is_folder) {
    for (const fs::path& picture : pictures_in(source, &set.notes))
      set.scenes.push_back({.file = picture});
  } else if (is_picture_name(source)) {
    require_readable(source);
    set.scenes.push_back({.file = source});
  } else {
    // Boxes in a list of backgrounds are kept: they mark what is not background.
    PictureFinder finder;
    Labels list = read_labels({source, &kInfo}, {}, finder);
    set = {.problems = std::move(list.problems), .files = {source}};
    std::vector<Listing> listings;
    for (Entry& entry : list.entries) {
      // Lists are made with `dir` or `ls`, and so take in Thumbs.db and the list itself.
      const fs::path name = fs::path(entry.picture).filename();
      if (is_among(lower_extension(name), {".db", ".txt", ".ini", ".bat"}) || name == ".DS_Store")
        continue;
      const auto found = finder.find_listed(entry.picture, source);
      if (!found) {
        set.problems.push_back(missing_picture(entry.origin, entry.picture, false));
      } else if (!found->file.filename().string().starts_with('.')) {
        listings.push_back(
            {std::move(entry), found->file, finder.folders().absolute(found->file).string()});
      }
    }
    add_scenes(without_repeats(std::move(listings)), false, set);
  }
  if (set.scenes.empty() && set.problems.empty()) {
    fail("{}: {} no pictures{}", source.string(), is_folder ? "holds" : "lists",
         set.notes.empty() ? "" : "\n" + set.notes.back());
  }
  return set;
}

}  // namespace haarvest
