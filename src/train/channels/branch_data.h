#pragma once

#include <functional>
#include <vector>

#include "model/branch.h"
#include "train/channels/augment.h"
#include "train/channels/step_timer.h"
#include "train/corpus/corpus.h"

namespace haarvest::channels {

/// One of a branch's objects.
struct Instance {
  std::size_t picture = 0;
  Rect box;         ///< In subpixels.
  int rank = 0;     ///< Of its class among the branch's.
  Outline outline;  ///< Empty unless objects turn widely.

  const Outline& shape() const { return outline.empty() ? plain_outline() : outline; }
};

/// A whole picture as the miner sees it on one pass: mirrored, turned and relit.
struct View {
  std::size_t picture = 0;
  unsigned orientation = 0;  ///< As `reorient` takes it.
  double zoom = 1;           ///< Of the cells.
  const Octaves* pixels = nullptr;
};

/// The pictures and objects as the training of one branch sees them. Objects of other branches are
/// background. It borrows the pictures.
class BranchData {
 public:
  BranchData(const Corpus& corpus, std::span<const int> classes, const Augmentation& augmentation,
             bool has_colour, ProgressMonitor& monitor);

  const Corpus& corpus() const { return corpus_; }
  /// Whether features may read colour.
  bool has_colour() const { return has_colour_; }
  const Augmentation& augmentation() const { return augmentation_; }

  /// In order of picture. A rare class, and an object that is alone in its picture, come up more
  /// often than their count would have it. Without held-out objects, training's are given.
  std::vector<const Instance*> draw_instances(bool held_out, std::size_t count,
                                              Random random) const;
  /// The instance that overlaps the box most, or null, and that overlap.
  std::pair<const Instance*, double> nearest(std::size_t picture, const Rect& box) const;
  std::span<const Instance> instances_in(std::size_t picture) const;
  /// Whether a box that overlaps no instance is surely no object.
  bool may_be_background(std::size_t picture, const Rect& box) const;

  /// Makes `count` views of pictures that give negatives, and visits them in parallel with their
  /// numbers. Held-out pictures are left as they are, and so are given once at most.
  /// Returns how many there were: fewer if time runs short.
  std::size_t for_each_view(bool held_out, std::size_t count, Random random, StepTimer& timer,
                            const std::function<void(std::size_t, const View&)>& visit) const;
  /// A box of a view, in its picture.
  Rect in_picture(const View& view, const Rect& box) const;

 private:
  const Corpus& corpus_;
  Augmentation augmentation_;
  bool has_colour_;
  std::vector<Instance> instances_;
  std::vector<std::size_t> first_instances_;  ///< Of each picture, and then the end.
  std::vector<double> weights_;
};

/// A picture's pixels for a run of samples, which come in order of picture.
class PictureCursor {
 public:
  const Octaves& at(const Corpus& corpus, std::size_t index) {
    if (!pixels_ || index != index_) pixels_ = corpus.pixels(index_ = index);
    return *pixels_;
  }

 private:
  std::size_t index_ = 0;
  std::shared_ptr<const Octaves> pixels_;
};

}  // namespace haarvest::channels
