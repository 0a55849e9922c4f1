#include "label/folder_watch.h"

#include <algorithm>

#include "dataset/folders.h"
#include "dataset/store/journal.h"
#include "haarvest/media.h"

namespace haarvest::label {

namespace fs = std::filesystem;

FolderWatch::FolderWatch(fs::path folder) : folder_(std::move(folder)) {}

FolderWatch::Stamps FolderWatch::look() {
  since_look_.lap();
  Stamps stamps;
  for (const fs::path& file : files_in(folder_)) stamps[file.string()] = stamp_of(file);
  for (const char* own : {kStoreFile, kJournalFile}) stamps.erase((folder_ / own).string());
  look_seconds_ = since_look_.lap();
  return stamps;
}

void FolderWatch::accept() {
  inside_ = look();
  outside_.clear();
}

void FolderWatch::add(const std::vector<fs::path>& files) {
  for (const fs::path& file : files) {
    if (!inside_.contains(file.string()) && file != folder_ / kStoreFile)
      outside_[file.string()] = stamp_of(file);
  }
}

bool FolderWatch::has_changed(const fs::path& file) const {
  for (const Stamps* stamps : {&inside_, &outside_}) {
    if (const auto known = stamps->find(file.string()); known != stamps->end())
      return known->second != stamp_of(file);
  }
  return false;
}

bool FolderWatch::has_any_changed(bool can_wait) {
  constexpr std::size_t kFewFiles = 500;
  constexpr double kPauseForEachSecond = 20;
  if (inside_.size() + outside_.size() > kFewFiles &&
      (!can_wait || since_look_.seconds() < kPauseForEachSecond * look_seconds_))
    return false;
  return look() != inside_ || std::ranges::any_of(outside_, [](const auto& known) {
           return known.second != stamp_of(known.first);
         });
}

PictureHeader FolderWatch::header_of(const fs::path& picture) {
  const FileStamp stamp = stamp_of(picture);
  std::unique_lock hold(mutex_);
  const auto known = headers_.find(picture.string());
  if (known != headers_.end() && known->second.first == stamp) return known->second.second;
  hold.unlock();
  const PictureHeader header = read_picture_header(picture);
  hold.lock();
  headers_[picture.string()] = {stamp, header};
  return header;
}

}  // namespace haarvest::label
