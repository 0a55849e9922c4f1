#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/random.h"
#include "haarvest/train.h"
#include "image/octaves.h"
#include "train/corpus/spill.h"
#include "train/progress_monitor.h"

namespace haarvest {

inline constexpr const char* kNoObjects =
    "the positives hold no objects: no picture has a box that counts";

/// Those that have boxes, in the set's order. Throws Error if there are too many, or if only some
/// boxes name theirs.
std::vector<std::string> classes_to_learn(const TrainingData& data);

struct TrueObject {
  Rect box;  ///< In subpixels, cut to the picture.
  int class_index = 0;
};

struct CorpusPicture {
  const Scene* scene = nullptr;
  Size size;
  std::vector<TrueObject> objects;
  std::vector<Rect> ignored;  ///< In subpixels.
  bool is_from_validation_split = false;
  bool held_out = false;
  bool gives_negatives = true;
  int shrink = 1;  ///< As it is decoded.
};

/// All the pictures of a run, for either trainer: the positives, the negatives, and then the set's
/// validation split. It splits them, reads them, and keeps as many as fit the budget.
class Corpus {
 public:
  /// How pictures are held out, for want of a validation split.
  enum class Holding : std::uint8_t {
    kInRuns,   ///< Neighbours together, and each class by its share: for several classes in scenes.
    kByVideo,  ///< The same, but the frames of one video are one run.
    kSingly,   ///< Pictures with objects, at random: for a cascade that sets many thresholds.
  };

  /// Reads only the pictures' sizes. It borrows the data and the monitor.
  Corpus(const TrainingData& data, const TrainOptions& options, ProgressMonitor& monitor,
         Holding holding = Holding::kByVideo);

  /// Sets the shrink of each picture from its size.
  void shrink(const std::function<int(Size)>& harmless);
  /// What a thread needs to read and search the largest picture, beyond the usual allowance.
  std::size_t bytes_in_hand() const;
  /// Runs `work` on as many threads as have room for a picture each. The first is paid for, and the
  /// others take up to half of `cache_bytes`. `work` is told what they took.
  void within_memory(std::size_t cache_bytes,
                     const std::function<void(std::size_t taken)>& work) const;
  using Visit = std::function<void(std::size_t index, const Picture&, const Octaves&)>;
  /// Decodes some pictures in parallel, and keeps up to `cache_bytes` of them in memory, and the
  /// others on disk. Throws one Error that lists all the faults.
  void read(const std::vector<std::size_t>& indices, std::size_t cache_bytes, const Visit& visit);

  const std::vector<CorpusPicture>& all() const { return pictures_; }
  const CorpusPicture& operator[](std::size_t index) const { return pictures_[index]; }
  /// Those for which `wanted` holds.
  std::vector<std::size_t> where(const std::function<bool(const CorpusPicture&)>& wanted) const;
  std::shared_ptr<const Picture> load(std::size_t index) const;
  std::shared_ptr<const Octaves> pixels(std::size_t index) const;

  /// Empty for one class that has no name.
  const std::vector<std::string>& class_names() const { return class_names_; }
  int class_count() const { return std::max(static_cast<int>(class_names_.size()), 1); }
  std::size_t positive_count() const { return positive_count_; }
  bool has_held_out() const;
  /// Whether it held out some of the training pictures, for want of a validation split.
  bool has_own_split() const { return has_own_split_; }
  /// The pictures to learn from, or those to judge on. If none is held out, both are all.
  std::vector<std::size_t> side(bool held_out) const;
  /// Whether most held-out pictures with objects are frames of videos that it learns from.
  bool is_judged_on_learnt_videos() const;
  /// Of those to learn from.
  std::size_t object_count() const;

 private:
  /// With fewer annotated pictures than this, none can be spared.
  static constexpr std::size_t kLeastPicturesInRuns = 12;
  static constexpr int kLeastPicturesSingly = 16;

  void describe(CorpusPicture& entry) const;
  std::shared_ptr<Octaves> octaves_of(const Picture& picture, int shrink) const;
  void hold_out_runs(double share, Random random, bool by_video);
  void hold_out_singly(double share, Random random);

  const PictureReader& read_;
  ProgressMonitor& monitor_;
  bool takes_colour_;
  std::size_t positive_count_;
  bool has_own_split_ = false;
  std::vector<std::string> class_names_;
  std::vector<CorpusPicture> pictures_;
  std::vector<std::shared_ptr<const Octaves>> kept_;
  Spill spill_;
  std::vector<std::optional<Spill::Entry>> spilt_;
};

}  // namespace haarvest
