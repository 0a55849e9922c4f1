#include "dataset/placing.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "base/errors.h"
#include "base/text.h"
#include "dataset/listings.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

class Placer {
 public:
  Placer(SetDescription& description, PictureFinder& finder, label::Stores& stores)
      : description_(description), folders_(finder.folders()), stores_(stores) {
    for (const SetSplit& split : description.splits) {
      for (const Scene& picture : split.pictures) {
        const fs::path& file = *pictures_.insert(folders_.absolute(picture.file)).first;
        if (!split.name.empty()) holders_[file.string()].insert(split.name);
      }
      SceneSet unused;
      std::vector<std::string> formats;
      const std::array<const SetSplit*, 1> one{&split};
      for (const Listing& listing :
           read_listings(description, one, finder, stores, unused, formats)) {
        pictures_.insert(listing.key);
        if (!listing.is_reviewed()) continue;
        listed_.insert(listing.key);
        labelled_roles_.insert(split.role());
      }
    }
    if (description.folder.empty()) return;
    root_ = folders_.absolute(description.folder);
    for (const fs::path& picture : pictures_in(root_)) pictures_.insert(picture);
  }

  void place() {
    for (const fs::path& picture : pictures_) {
      const label::Sheet* sheet = stores_.find(picture).sheet;
      if (sheet == nullptr || listed_.contains(picture.string())) continue;
      // While its split has label files, a picture that they lack was taken out of them.
      if (sheet->is_copy && labelled_roles_.contains(role_in(sheet->split))) continue;
      SetSplit& split = split_for(picture, *sheet);
      split.stored_pictures.push_back(folders_.spelt_like(picture, description_.source));
      if (!split.pictures.empty()) split.fault.clear();
    }
  }

  void note_unplaced(const fs::path& folder, const label::StoreReading& store) {
    std::vector<std::string> gone;
    std::size_t unlisted = 0;
    for (const auto& [name, sheet] : store.labels.sheets) {
      const fs::path picture = folder / name;
      if (sheet.status != label::Status::kDone || sheet.is_copy || pictures_.contains(picture))
        continue;
      if (!fs::exists(picture)) {
        gone.push_back(name);
      } else if (root_.empty() && sheet.is_added) {
        ++unlisted;
      }
    }
    const fs::path spelt = folders_.spelt_like(folder, description_.source);
    const auto note = [&](std::string_view text, const std::vector<std::string>& names) {
      if (names.empty()) return;
      description_.notes.push_back(
          fmt::format("{}: {}: {}", (spelt / label::kStoreFile).string(), text, some_of(names)));
    };
    note("keeps the labels of pictures that have gone, in case they come back", gone);
    note("its labels follow their renamed pictures", store.renamed);
    note("these pictures were changed after they were labelled, so look at their boxes",
         store.changed);
    if (unlisted == 0) return;
    description_.notes.push_back(fmt::format(
        "{}: does not list {} from the labelling page; name the folder {} to take the whole set",
        description_.source.string(), counted(unlisted, "picture"), spelt.string()));
  }

 private:
  /// By where it lies, or else by where the page last saw it. Any other is for training, unless the
  /// set has since been divided without it.
  SetSplit& split_for(const fs::path& picture, const label::Sheet& sheet) {
    if (root_.empty() && description_.splits.size() == 1) return description_.splits.front();
    const std::set<std::string>& holders = holders_[picture.string()];
    if (holders.size() == 1) return split_named(*holders.begin());
    const bool is_spelt_out = !description_.lists.empty() ||
                              (description_.config && !description_.config->splits.empty());
    if (is_spelt_out && !sheet.is_added) return split_named("");
    for (const fs::path& folder : picture.lexically_relative(root_).parent_path()) {
      if (is_plain_split_name(folder.string())) return split_like(folder.string());
    }
    return split_like(role_in(sheet.split) >= SplitRole::kValidation ? sheet.split : "train");
  }

  SetSplit& split_named(const std::string& name) {
    const auto found = std::ranges::find(description_.splits, name, &SetSplit::name);
    return found != description_.splits.end() ? *found
                                              : description_.splits.emplace_back(SetSplit{name});
  }

  SetSplit& split_like(const std::string& name) {
    const bool trains = role_in(name) < SplitRole::kValidation;
    for (const SplitRole role : {role_in(name), trains ? SplitRole::kTrainVal : role_in(name)}) {
      const auto found = std::ranges::find(description_.splits, role, &SetSplit::role);
      if (found != description_.splits.end()) return *found;
    }
    // A new split called train would push the unnamed rest out of training.
    return split_named(trains ? "" : name);
  }

  SetDescription& description_;
  Folders& folders_;
  label::Stores& stores_;
  fs::path root_;
  std::set<fs::path> pictures_;
  std::unordered_set<std::string> listed_;
  std::set<SplitRole> labelled_roles_;
  std::unordered_map<std::string, std::set<std::string>> holders_;
};

}  // namespace

void place_stored_pictures(SetDescription& description, PictureFinder& finder,
                           label::Stores& stores) {
  Placer placer(description, finder, stores);
  placer.place();
  for (const auto& [folder, store] : stores.in_use()) placer.note_unplaced(folder, *store);
}

}  // namespace haarvest
