#include "dataset/store/stores.h"

#include <set>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "dataset/store/journal.h"

namespace haarvest::label {
namespace {

namespace fs = std::filesystem;

/// How a fingerprint starts.
std::string length_of(const fs::path& file) {
  std::error_code missing;
  return fmt::format("{}-", fs::file_size(file, missing));
}

/// A sheet whose picture has gone, or has another length, goes to the file that has its bytes.
void follow_renamed(const fs::path& folder, StoreReading& reading) {
  std::map<std::string, Sheet>& sheets = reading.labels.sheets;
  std::map<std::string, std::string> lost;  // Names, by their fingerprints.
  std::set<std::string> lengths;
  std::set<std::string> settled;
  for (const auto& [name, sheet] : sheets) {
    if (sheet.is_copy) continue;
    if (sheet.fingerprint.empty() || sheet.fingerprint.starts_with(length_of(folder / name))) {
      settled.insert(name);
      continue;
    }
    lost[sheet.fingerprint] = name;
    lengths.insert(sheet.fingerprint.substr(0, sheet.fingerprint.find('-') + 1));
  }
  if (lost.empty()) return;
  std::vector<Sheet> moved;
  for (const fs::path& picture : pictures_in(folder)) {
    const std::string name = picture.lexically_relative(folder).generic_string();
    if (settled.contains(name) || !is_utf8(name) || !lengths.contains(length_of(picture))) continue;
    const auto owner = lost.extract(fingerprint_of(picture));
    if (owner.empty()) continue;
    reading.renamed.push_back(fmt::format("{} to {}", owner.mapped(), name));
    moved.push_back(std::move(sheets.extract(owner.mapped()).mapped()));
    moved.back().name = name;
  }
  for (Sheet& sheet : moved) {
    // The labels of a picture that this one has replaced are kept, in case it comes back.
    if (auto replaced = sheets.extract(sheet.name); replaced && !replaced.mapped().is_copy) {
      replaced.mapped().name += " " + replaced.mapped().fingerprint;
      reading.labels.put(std::move(replaced.mapped()));
    }
    reading.labels.put(std::move(sheet));
  }
}

}  // namespace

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

std::string fingerprint_of(const fs::path& picture) {
  return fmt::format("{}{:08x}", length_of(picture), checksum(read_file(picture)));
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
