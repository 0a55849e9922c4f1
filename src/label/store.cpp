#include "label/store.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "base/errors.h"
#include "base/files.h"
#include "base/name_key.h"
#include "base/parallel.h"
#include "base/text.h"
#include "dataset/store/journal.h"
#include "dataset/store/renaming.h"
#include "haarvest/media.h"

namespace haarvest::label {
namespace {

namespace fs = std::filesystem;

fs::path existing_folder(const fs::path& folder) {
  if (!fs::is_directory(folder))
    fail("{}: is no folder; name the one that holds the pictures", folder.string());
  require_writable(folder / kStoreFile);
  return folder;
}

/// JSON holds only UTF-8.
bool can_be_saved(const std::string& name) {
  return JsonValue::parse(json_string(name)).text() == name;
}

bool touches(const Annotation& box, Size picture) {
  return !intersect(box.in_pixels(picture), {0, 0, picture.width, picture.height}).empty();
}

/// Shares of a picture do not come back to whole pixels exactly.
Annotation in_pixels(Annotation box, Size picture) {
  if (!std::exchange(box.relative, false)) return box;
  for (double* across : {&box.x, &box.width})
    *across = std::round(*across * picture.width * 1e3) / 1e3;
  for (double* down : {&box.y, &box.height}) *down = std::round(*down * picture.height * 1e3) / 1e3;
  return box;
}

Sheet sheet_of(const Listing& listing, Size size, const std::vector<std::string>& classes) {
  Sheet sheet{.size = size,
              .status = listing.model_labelled ? Status::kNew
                        : listing.unfinished   ? Status::kDraft
                                               : Status::kDone,
              .is_copy = true,
              .split = listing.split};
  for (const Annotation& listed : listing.boxes) {
    Annotation box = in_pixels(listed, size);
    // A region that is ignored for every class needs one all the same.
    const std::string fields = box.name.empty() ? fmt::format("{{{}}}", kEveryClass) : "";
    if (box.name.empty()) box.name = classes.empty() ? kUnnamedClass : classes.front();
    if (has_area(box) && touches(box, size)) sheet.boxes.push_back({box, fields});
  }
  return sheet;
}

}  // namespace

Store::Store(const fs::path& folder, std::span<const Scene> proposals)
    : folder_(existing_folder(folder)),
      home_(Folders().absolute(folder)),
      lock_(labels_file()),
      watch_(folder_),
      writer_(folder_) {
  if (pictures_in(folder_, &notes_).empty()) fail("{}: holds no pictures", folder_.string());
  for (const Scene& scene : proposals) {
    Listing& listing = proposals_.emplace_back();
    listing.key = Folders().absolute(scene.file).string();
    listing.model_labelled = true;
    listing.boxes = scene.annotations;
    for (Annotation& box : listing.boxes) box.confidence = box.confidence.value_or(0);
  }
  add_new(load(), notes_);
}

std::vector<std::string> Store::load() {
  is_stale_ = true;
  flush();  // The journal's last line may be cut off.

  if (!has_store(folder_)) {  // Removing the file while it is in use loses nothing.
    std::string records;
    for (const Sheet& sheet : shown_.sheets)
      records += sheet.is_copy || sheet.status == Status::kNew ? "" : sheet_record(sheet, {});
    if (!records.empty()) writer_.append(records);
  }
  writer_.accept();
  watch_.accept();
  Stores stores;
  const HeaderReader read_header = [&](const fs::path& file) { return watch_.header_of(file); };
  auto [listings, set] = list_set(folder_, read_header, stores);
  watch_.add(set.files);
  const StoreReading& own = *stores.in_use().at(home_);

  const std::vector<fs::path> files = pictures_in(folder_);
  ++shown_.changes;
  shown_.gone.assign(shown_.sheets.size(), true);
  for (const fs::path& file : files) {
    const std::string name = file.lexically_relative(folder_).generic_string();
    if (!can_be_saved(name)) {
      set.notes.push_back(
          fmt::format("Passing over {}, whose name is not UTF-8; rename it.", file.string()));
    } else if (const auto [place, is_new] = places_.try_emplace(name, shown_.sheets.size());
               is_new) {
      shown_.sheets.push_back({name});
      shown_.gone.push_back(false);
    } else {
      shown_.gone[place->second] = false;
    }
  }
  sources_.resize(shown_.sheets.size());
  std::string records;
  std::erase(set.classes, "");
  shown_.classes = own.labels.classes;
  add_new(set.classes, shown_.classes);
  for (const std::string& name : set.classes) {
    if (!can_be_saved(name))
      fail("the class {} is not UTF-8; save its file as UTF-8", excerpt(name));
    if (std::ranges::count(own.labels.classes, name) == 0) records += class_record(name);
  }
  std::vector<const Listing*> by_place(shown_.sheets.size());
  listings.insert(listings.begin(), proposals_.begin(), proposals_.end());
  for (const Listing& listing : listings) {
    const auto place =
        places_.find(fs::path(listing.key).lexically_relative(home_).generic_string());
    if (place != places_.end()) by_place[place->second] = &listing;
  }
  std::vector<Size> sizes(by_place.size());
  parallel_for(sizes.size(), [&](std::size_t i) {
    try {
      const std::string& name = shown_.sheets[i].name;
      if (by_place[i] != nullptr || own.labels.sheets.contains(name))
        sizes[i] = watch_.header_of(folder_ / name).size;
    } catch (const Error&) {
      by_place[i] = nullptr;  // Opening the picture tells what is wrong with it.
    }
  });
  for (std::size_t i = 0; i < sizes.size(); ++i)
    records += take(i, by_place[i], sizes[i], own.labels);
  if (!records.empty()) writer_.append(records);
  if (!records.empty() || !own.renamed.empty()) writer_.fold();
  is_stale_ = false;
  if (!set.problems.empty())
    set.notes.push_back("Before you can train, mend this:\n  " + some_of(set.problems, "\n  "));
  return set.notes;
}

/// Gives the record that brings the store's copy of another file's labels up to date, or "".
std::string Store::take(std::size_t index, const Listing* listing, Size size,
                        const StoredLabels& stored) {
  Sheet& shown = shown_.sheets[index];
  const auto found = stored.sheets.find(shown.name);
  const Sheet kept = found == stored.sheets.end() ? Sheet{.is_copy = true} : found->second;
  const bool is_own =
      listing != nullptr && found != stored.sheets.end() && listing->sheet == &found->second;
  Sheet sheet = listing == nullptr ? Sheet() : sheet_of(*listing, size, shown_.classes);
  sheet.name = shown.name;
  sheet.trial = kept.trial;
  sheet.is_added = is_own ? kept.is_added : listing == nullptr || listing->model_labelled;
  sheet.fields = kept.fields;
  inherit_fields(kept.boxes, sheet.boxes);
  for (const Box& box : sheet.boxes) {
    if (std::ranges::count(shown_.classes, box.annotation.name) == 0)
      shown_.classes.push_back(box.annotation.name);
  }
  // A page that has the picture open must notice the change.
  sheet.revision = std::max(kept.revision, shown.revision + (show_the_same(sheet, shown) ? 0 : 1));
  sources_[index] = {listing == nullptr ? "" : listing->label_file, kept.boxes};
  if (is_own) {
    sheet.is_copy = kept.is_copy;
    sheet.edited = kept.edited;
    sheet.fingerprint = kept.fingerprint;
  }
  Sheet copy = sheet.status == Status::kDone ? sheet : Sheet{.name = sheet.name, .is_copy = true};
  shown = std::move(sheet);
  if (size.empty() || is_own || !kept.is_copy ||
      (show_the_same(copy, kept) && copy.split == kept.split))
    return {};
  copy.revision = shown.revision = std::max(shown.revision, kept.revision + 1);
  sources_[index].stored_boxes = copy.boxes;
  return sheet_record(copy, kept.boxes);
}

void Store::refresh() {
  const std::scoped_lock hold(mutex_);
  if (is_stale_ || writer_.was_changed() || watch_.has_any_changed(true)) load();
}

void Store::refresh_around(std::size_t index) {
  if (index >= shown_.sheets.size()) fail("there is no picture {}", index);
  if (is_stale_ || writer_.was_changed() || watch_.has_any_changed(false) ||
      watch_.has_changed(folder_ / shown_.sheets[index].name) ||
      watch_.has_changed(sources_[index].label_file))
    load();
}

std::size_t Store::size() const {
  const std::scoped_lock hold(mutex_);
  return shown_.sheets.size();
}

Sheet Store::sheet(std::size_t index) {
  const std::scoped_lock hold(mutex_);
  refresh_around(index);
  Sheet sheet = shown_.sheets[index];
  sheet.size = watch_.header_of(folder_ / sheet.name).size;
  return sheet;
}

fs::path Store::picture_file(std::size_t index) const {
  const std::scoped_lock hold(mutex_);
  return folder_ / shown_.sheets.at(index).name;
}

void Store::view(const std::function<void(const Shown&)>& look) const {
  const std::scoped_lock hold(mutex_);
  look(shown_);
}

TrainingData Store::training_data(std::vector<std::string>& problems) {
  TrainingSet set = read_training_set(
      folder_, {.read_header = [&](const fs::path& file) { return watch_.header_of(file); }});
  problems = set.training.problems;
  add_new(set.validation.problems, problems);
  return {.positives = std::move(set.training.scenes),
          .read = read_picture,
          .validation = std::move(set.validation.scenes),
          .classes = std::move(set.training.classes)};
}

std::string Store::spelling_of(const std::string& name) const {
  const auto known = std::ranges::find(shown_.classes, name_key(name), name_key);
  if (known != shown_.classes.end()) return *known;
  require_class_name(name);
  return name;
}

bool Store::update(std::size_t index, Sheet sheet) {
  const std::scoped_lock hold(mutex_);
  refresh_around(index);
  Sheet next = shown_.sheets[index];
  if (sheet.name != next.name) fail("the folder has changed; load the page again");
  next.size = watch_.header_of(folder_ / next.name).size;
  if (sheet.revision != next.revision || sheet.size != next.size) return false;
  for (Box& box : sheet.boxes) {
    if (!touches(box.annotation, next.size)) fail("a box lies outside the picture");
    if (sheet.status == Status::kDone) box.annotation.confidence.reset();
    box.annotation.name = spelling_of(box.annotation.name);
  }
  inherit_fields(next.boxes, sheet.boxes);
  next.boxes = std::move(sheet.boxes);
  next.status = std::max(sheet.status, Status::kDraft);
  if (!next.trial) next.trial = sheet.trial;
  next.fingerprint = fingerprint_of(folder_ / next.name);
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  next.edited = std::round(now.count() * 1e3) / 1e3;
  next.is_copy = false;
  ++next.revision;
  writer_.append(sheet_record(next, sources_[index].stored_boxes));
  for (const Box& box : next.boxes) add_new({box.annotation.name}, shown_.classes);
  sources_[index].stored_boxes = next.boxes;
  shown_.sheets[index] = std::move(next);
  ++shown_.changes;
  return true;
}

void Store::add_class(const std::string& name) {
  refresh();
  const std::scoped_lock hold(mutex_);
  const std::string spelt = spelling_of(name);
  writer_.append(class_record(spelt));
  add_new({spelt}, shown_.classes);
  ++shown_.changes;
}

void Store::rename_class(const std::string& from, const std::string& to) {
  refresh();
  const std::scoped_lock hold(mutex_);
  const std::string name = spelling_of(to);
  std::string records = class_record(name, from);
  for (const auto& [picture, stored] : read_store(folder_).labels.sheets) {
    Sheet sheet = stored;
    for (Box& box : sheet.boxes)
      box.annotation.name = box.annotation.name == from ? name : box.annotation.name;
    ++sheet.revision;
    if (!show_the_same(sheet, stored)) records += sheet_record(sheet, stored.boxes);
  }
  writer_.append(records);
  load();
}

void Store::flush() {
  if (fs::exists(folder_ / kJournalFile)) writer_.fold();
}

}  // namespace haarvest::label
