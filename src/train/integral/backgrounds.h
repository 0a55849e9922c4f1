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

struct BackgroundScene {
  const Scene* scene = nullptr;
  /// Set for one whose objects are held out, or are not, so that its background goes with them.
  std::optional<bool> held_out;
};

/// The pictures that negatives come from, as an endless series of views. The first pass over them
/// is plain. Later ones mirror and turn them, then enlarge, rotate and relight them.
class Backgrounds {
 public:
  /// Reads every picture once, and keeps as many as `cache_bytes` allows. Throws one Error that
  /// lists all the faults. It borrows the scenes and the reader.
  Backgrounds(const std::vector<BackgroundScene>& scenes, const PictureReader& read,
              const CascadePlan& plan, std::size_t cache_bytes, ProgressMonitor& monitor);

  BackgroundView view(std::uint64_t index) const;
  bool is_held_out(std::uint64_t index) const;
  /// The pixels of that view's picture, which is known without reading it.
  std::int64_t pixels_in(std::uint64_t index) const { return entry_of(index).size.area(); }
  /// The views that suit a last check of the model: upright, and never learnt from.
  std::vector<std::uint64_t> checking_views(std::int64_t most_pixels) const;

  std::size_t count() const { return entries_.size(); }
  std::int64_t pixels() const { return pixels_; }
  std::uint32_t checksum() const { return checksum_; }

 private:
  struct Entry {
    const Scene* scene = nullptr;
    std::optional<bool> held_out;
    Size size;
    bool blank = false;
    std::shared_ptr<const GrayImage> kept;
  };

  const Entry& entry_of(std::uint64_t index) const { return entries_[index % entries_.size()]; }

  const PictureReader& read_;
  Random random_;
  bool validating_;
  double wide_rotation_;        ///< In degrees; 0 for objects that stay roughly upright.
  std::vector<Entry> entries_;  ///< In random order.
  std::int64_t pixels_ = 0;
  std::uint32_t checksum_ = 0;
};

}  // namespace haarvest
