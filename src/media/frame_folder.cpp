#include <algorithm>

#include "base/errors.h"
#include "base/text.h"
#include "haarvest/dataset.h"
#include "media/frame_sources.h"
#include "media/picture_files.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

class FolderSource final : public FrameSource {
 public:
  explicit FolderSource(const fs::path& folder) {
    for (const fs::path& file : pictures_in(folder))
      files_.emplace_back(counting_order(file.string()), file);
    if (files_.empty()) fail("{}: holds no pictures", folder.string());
    std::sort(files_.begin(), files_.end());
    frame_count = files_.size();
  }

  bool read(Raster& bgr, Frame& frame) override {
    if (next_ == files_.size()) return false;
    try {
      const Raster picture = read_displayed(files_[next_++].second);
      bgr = picture.bands == 1 ? picture.with_bands({0, 0, 0}) : picture.with_bands({2, 1, 0});
    } catch (const Error& error) {
      frame.problem = error.what();
    }
    return true;
  }

 private:
  std::vector<std::pair<std::string, fs::path>> files_;
  std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<FrameSource> open_frame_folder(const fs::path& folder) {
  return std::make_unique<FolderSource>(folder);
}

}  // namespace haarvest
