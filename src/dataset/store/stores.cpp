#include "dataset/store/stores.h"

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "dataset/store/journal.h"
#include "dataset/store/renaming.h"

namespace haarvest::label {
namespace fs = std::filesystem;

bool has_store(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / kStoreFile, ignored) || fs::exists(folder / kJournalFile, ignored);
}

StoreReading read_store(const fs::path& folder) {
  // The journal is read first: if the page takes it in meanwhile, the store has all of it.
  std::string journal;
  try {
    journal = read_file(folder / kJournalFile);
  } catch (const Error&) {
    if (fs::exists(folder / kJournalFile)) throw;
  }
  StoreReading reading{.journal_bytes = journal.rfind('\n') + 1};
  if (const fs::path file = folder / kStoreFile; fs::exists(file)) {
    const std::string text = read_file(file);
    if (trim(text).empty()) fail("{}: is empty; restore it or remove it", file.string());
    reading.labels = located(file.string(), [&] { return parse_store(text); });
  }
  located((folder / kJournalFile).string(), [&] { apply_journal(journal, reading.labels); });
  follow_renamed(folder, reading);
  return reading;
}

const std::vector<const Stores::Reading*>& Stores::above(const fs::path& folder) {
  if (const auto known = above_.find(folder.string()); known != above_.end()) return known->second;
  std::vector<const Reading*> stores;
  if (folder.has_relative_path()) stores = above(folder.parent_path());
  if (has_store(folder))
    stores.insert(stores.begin(), &*readings_.emplace(folder, read_store(folder)).first);
  return above_[folder.string()] = std::move(stores);
}

Stores::Found Stores::find(const fs::path& picture) {
  const auto rank = [](const Sheet& sheet) { return std::pair(!sheet.is_copy, sheet.edited); };
  Found found;
  for (const Reading* store : above(picture.parent_path())) {
    const auto& [folder, reading] = *store;
    const auto sheet =
        reading.labels.sheets.find(picture.lexically_relative(folder).generic_string());
    if (sheet == reading.labels.sheets.end()) continue;
    in_use_[folder] = &reading;
    if (found.sheet == nullptr || rank(sheet->second) > rank(*found.sheet))
      found = {&sheet->second, &folder};
  }
  return found;
}

void Stores::expect(const fs::path& folder) {
  look_in(folder);
  in_use_[folder] = &readings_[folder];
}

void Stores::look_in(const fs::path& folder) {
  const std::vector<const Reading*>& stores = above(folder);
  if (!stores.empty() && stores.front()->first == folder) in_use_[folder] = &stores.front()->second;
}

}  // namespace haarvest::label
