#pragma once

#include <deque>
#include <vector>

#include "haarvest/image.h"

namespace haarvest {

/// Tells from a small copy of each frame what has changed.
class ChangeWatch {
 public:
  /// `least_object`: if it is large, a coarser copy will do.
  explicit ChangeWatch(Size least_object = {});

  void add(GrayView frame);
  /// Whether that frame shows just what the one before it did.
  bool is_repeated() const;
  /// Where, since the last whole search, something has moved by about a sixth of the least object
  /// against its background. All of the frame if much has, or the view has moved by a tenth. Ask in
  /// each frame.
  std::vector<Rect> changed_parts();
  /// All of the last frame was searched.
  void note_search();

 private:
  struct Shift {
    int x = 0;
    int y = 0;
  };

  /// The part of the newest copy that the searched one shows too, if the view has moved so.
  Rect shared_part(Shift shift) const;
  double mean_difference(Shift shift) const;
  void follow_view();
  /// In cells.
  std::vector<Rect> changed_tiles() const;

  int most_cell_;  ///< Its side in pixels, like the next.
  int cell_ = 1;
  Rect frame_;
  GrayImage newest_;
  GrayImage previous_;
  GrayImage searched_;
  GrayImage tolerance_;             ///< For each cell of that: the difference that is no change.
  std::deque<GrayImage> halvings_;  ///< Kept for their memory.
  Shift shift_;                     ///< Of the view since then, in cells.
  Shift step_;                      ///< Its part in the last frame.
};

}  // namespace haarvest
