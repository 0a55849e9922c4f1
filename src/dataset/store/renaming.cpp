#include "dataset/store/renaming.h"

#include <algorithm>
#include <set>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/files.h"
#include "base/system_calls.h"
#include "base/text.h"

namespace haarvest::label {
namespace {

namespace fs = std::filesystem;
using NameMap = std::map<std::string, std::string>;

// A fingerprint is LENGTH-CHECKSUM@STAMP. The stamp saves reading a file that is untouched.
std::string length_of(const fs::path& file) { return fmt::format("{}-", stamp_of(file)[1]); }

std::string stamp_text(const fs::path& file) {
  const FileStamp stamp = stamp_of(file);
  return fmt::format("@{:x}.{:x}", stamp[0], stamp[2]);
}

std::string content_in(const std::string& fingerprint) {
  return fingerprint.substr(0, fingerprint.find('@'));
}

/// Empty if it is unreadable.
std::string fingerprint_if_any(const fs::path& file) {
  try {
    return fingerprint_of(file);
  } catch (const Error&) {
    return {};
  }
}

/// Whether the file is the sheet's own picture. If so, the sheet takes its stamp.
bool settle(Sheet& sheet, const fs::path& file) {
  if (sheet.fingerprint.empty()) return may_read(file);
  if (!sheet.fingerprint.starts_with(length_of(file))) return false;
  if (sheet.fingerprint.ends_with(stamp_text(file))) return true;
  const std::string now = fingerprint_if_any(file);
  if (content_in(now) != content_in(sheet.fingerprint)) return false;
  sheet.fingerprint = now;
  return true;
}

class Follower {
 public:
  Follower(fs::path folder, StoreReading& reading)
      : folder_(std::move(folder)), reading_(reading), sheets_(reading.labels.sheets) {
    for (auto& [name, sheet] : sheets_) {
      if (!sheet.is_copy) (settle(sheet, folder_ / name) ? settled_ : lost_).insert(name);
    }
  }

  void follow() {
    if (lost_.empty()) return;
    for (const fs::path& picture : pictures_in(folder_)) {
      const std::string name = picture.lexically_relative(folder_).generic_string();
      if (!settled_.contains(name) && is_utf8(name)) free_.insert(name);
    }
    match_contents();
    match_names([](const fs::path& name) { return name.parent_path() / name.stem(); });
    // With no picture left in its place, all have been moved.
    const auto is_known_by_bytes = [&](const std::string& name) {
      return !sheets_[name].fingerprint.empty();
    };
    if (settled_.empty() && moves_.empty() && std::ranges::none_of(lost_, is_known_by_bytes))
      match_names([](const fs::path& name) { return name.filename(); });
    move();
  }

 private:
  void match(const std::string& from, const std::string& to) {
    moves_[from] = to;
    lost_.erase(from);
    free_.erase(to);
  }

  void match_contents() {
    NameMap owners;
    std::set<std::string> lengths;
    for (const std::string& name : lost_) {
      const std::string& fingerprint = sheets_[name].fingerprint;
      if (fingerprint.empty()) continue;
      owners[content_in(fingerprint)] = name;
      lengths.insert(fingerprint.substr(0, fingerprint.find('-') + 1));
    }
    for (const std::string& name : std::set(free_)) {
      if (owners.empty() || !lengths.contains(length_of(folder_ / name))) continue;
      if (const auto owner = owners.extract(content_in(fingerprint_if_any(folder_ / name))))
        match(owner.mapped(), name);
    }
  }

  /// A sheet without a picture and a picture without a sheet, if they alone have one key.
  void match_names(fs::path (*key_of)(const fs::path&)) {
    std::map<fs::path, std::array<std::vector<std::string>, 2>> by_key;
    for (const std::string& name : lost_) {
      if (!fs::exists(folder_ / name)) by_key[key_of(name)][0].push_back(name);
    }
    for (const std::string& name : free_) {
      const auto own = sheets_.find(name);
      if (own == sheets_.end() || own->second.is_copy) by_key[key_of(name)][1].push_back(name);
    }
    for (const auto& [key, sides] : by_key) {
      if (sides[0].size() == 1 && sides[1].size() == 1) match(sides[0][0], sides[1][0]);
    }
  }

  void move() {
    std::vector<Sheet> moved;
    for (const auto& [from, to] : moves_) {
      reading_.renamed.push_back(fmt::format("{} to {}", from, to));
      Sheet& left = sheets_[from];
      moved.push_back(left);
      moved.back().name = to;
      moved.back().fingerprint = fingerprint_if_any(folder_ / to);
      // What has its name now may be an edited copy of it, or another picture.
      left.status = Status::kDraft;
      left.fingerprint.clear();
      if (!free_.contains(from)) sheets_.erase(from);
    }
    for (Sheet& sheet : moved) {
      // The labels of a picture that this one has replaced are kept, in case it comes back.
      if (auto replaced = sheets_.extract(sheet.name); replaced && !replaced.mapped().is_copy) {
        replaced.mapped().name += " " + replaced.mapped().fingerprint;
        reading_.labels.put(std::move(replaced.mapped()));
      }
      reading_.labels.put(std::move(sheet));
    }
    std::ranges::copy_if(lost_, std::back_inserter(reading_.changed),
                         [&](const std::string& name) { return free_.contains(name); });
  }

  const fs::path folder_;
  StoreReading& reading_;
  std::map<std::string, Sheet>& sheets_;
  std::set<std::string> settled_;
  std::set<std::string> lost_;  ///< Sheets whose picture has gone or has other bytes.
  std::set<std::string> free_;  ///< Pictures that no sheet is sure of.
  NameMap moves_;
};

}  // namespace

std::string fingerprint_of(const fs::path& picture) {
  const std::string stamp = stamp_text(picture);
  return fmt::format("{}{:08x}{}", length_of(picture), checksum(read_file(picture)), stamp);
}

void follow_renamed(const fs::path& folder, StoreReading& reading) {
  Follower(folder, reading).follow();
}

}  // namespace haarvest::label
