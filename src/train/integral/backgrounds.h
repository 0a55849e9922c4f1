#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/random.h"
#include "image/box_index.h"
#include "train/integral/plan.h"
#include "train/progress_monitor.h"

namespace haarvest {

inline constexpr const char* kNoBackgrounds =
    "there is nothing to take negatives from: the positives are crops, so name pictures without "
    "the object with `data.negatives`. If they are whole photographs, give their objects boxes "
    "first, as haarvest label does";

/// Whether the objects leave enough of their picture for it to serve as a background.
bool leave_room(const std::vector<Rect>& objects, Size picture);

/// Whether it may serve as one.
bool is_roomy(const CorpusPicture& picture);

/// A background as the miner sees it on one pass.
struct BackgroundView {
  std::shared_ptr<const GrayImage> picture;
  std::vector<Rect> objects;
  std::vector<Rect> ignored;
  double first_scale = 1;  ///< Under 1 enlarges.
  bool held_out = false;
  std::optional<BoxIndex> crowd;  ///< Of the objects, where there are many.

  /// Whether a box here is safely no object.
  bool is_background(const Rect& box) const;
};

/// The pictures that negatives come from, as an endless series of views. The first pass over them
/// is plain. Later ones mirror and turn them, then enlarge, rotate and relight them.
class Backgrounds {
 public:
  /// Reads the pictures without objects, and those with room beside theirs, and keeps as many as
  /// `cache_bytes` allows. It borrows the corpus.
  Backgrounds(Corpus& corpus, const CascadePlan& plan, std::size_t cache_bytes,
              const ProgressMonitor& monitor);

  BackgroundView view(std::uint64_t index) const;
  bool is_held_out(std::uint64_t index) const;
  /// The pixels of that view's picture, which is known without reading it.
  std::int64_t pixels_in(std::uint64_t index) const { return picture_of(index).size.area(); }
  /// The views that suit a last check of the model: upright, and never learnt from.
  std::vector<std::uint64_t> checking_views(std::int64_t most_pixels) const;

  std::size_t count() const { return pictures_.size(); }
  std::int64_t pixels() const { return pixels_; }
  std::uint32_t checksum() const { return checksum_; }

 private:
  const CorpusPicture& picture_of(std::uint64_t index) const {
    return corpus_[pictures_[index % count()]];
  }

  const Corpus& corpus_;
  Random random_;
  bool validating_;
  double wide_rotation_;               ///< In degrees; 0 for objects that stay roughly upright.
  std::vector<std::size_t> pictures_;  ///< In random order.
  std::int64_t pixels_ = 0;
  std::uint32_t checksum_ = 0;
};

}  // namespace haarvest
