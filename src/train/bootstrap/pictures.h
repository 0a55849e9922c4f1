#pragma once

#include <memory>
#include <string>
#include <vector>

#include "family/channels/octaves.h"
#include "haarvest/train.h"
#include "train/progress_monitor.h"

namespace haarvest::channels {

/// Those that have boxes, in the set's order. Throws Error if there are too many, or if only some
/// boxes name theirs.
std::vector<std::string> classes_to_learn(const TrainingData& data);

struct TrueObject {
  Rect box;  ///< In subpixels, cut to the picture.
  int class_index = 0;
};

struct TrainingPicture {
  const Scene* scene = nullptr;
  Size size;
  std::vector<TrueObject> objects;
  std::vector<Rect> ignored;  ///< In subpixels.
  bool has_colour = false;
  bool held_out = false;
  bool gives_negatives = true;
};

/// All the pictures of a run, annotated or not. As many as fit the budget are kept decoded.
class TrainingPictures {
 public:
  struct Settings {
    bool one_class = false;
    bool colour = true;
    bool scene_negatives = true;
    double validation_share = 0;
    std::uint64_t seed = 0;
    std::size_t cache_bytes = 0;
  };

  /// Reads every picture, and throws one Error that lists all the faults. It borrows the data.
  TrainingPictures(const TrainingData& data, const Settings& settings, ProgressMonitor& monitor);

  const std::vector<TrainingPicture>& all() const { return pictures_; }
  const TrainingPicture& operator[](std::size_t index) const { return pictures_[index]; }
  std::shared_ptr<const ColourOctaves> pixels(std::size_t index) const;

  /// Empty for one class that has no name.
  const std::vector<std::string>& class_names() const { return class_names_; }
  int class_count() const { return std::max(static_cast<int>(class_names_.size()), 1); }
  /// Whether at least a tenth of the pictures are in colour.
  bool has_colour() const { return has_colour_; }
  bool has_held_out() const;
  /// The pictures to learn from, or those to judge on. If none is held out, both are all.
  std::vector<std::size_t> side(bool held_out) const;
  std::size_t object_count() const;
  std::uint32_t checksum() const { return checksum_; }

 private:
  void describe(TrainingPicture& entry, const Picture& picture) const;
  std::shared_ptr<ColourOctaves> octaves_of(const Picture& picture) const;
  void hold_out(const Settings& settings);

  const PictureReader& read_;
  bool takes_colour_;
  std::vector<std::string> class_names_;
  std::vector<TrainingPicture> pictures_;
  std::vector<std::shared_ptr<const ColourOctaves>> kept_;
  int least_side_ = 0;  ///< Of the boxes that are given in pixels; 0 if some are not.
  bool has_colour_ = false;
  std::uint32_t checksum_ = 0;
};

}  // namespace haarvest::channels
