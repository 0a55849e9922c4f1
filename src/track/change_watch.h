#pragma once

#include <deque>

#include "haarvest/image.h"

namespace haarvest {

/// Tells from a small copy of each frame what has changed.
class ChangeWatch {
 public:
  void add(GrayView frame);
  /// Whether that frame shows just what the one before it did.
  bool is_repeated() const;
  /// Whether, since the last search, something has moved by about a hundredth of the frame against
  /// its background, or the whole view has moved by a tenth. Ask in each frame.
  bool has_changed();
  /// The last frame was searched.
  void note_search();

 private:
  struct Shift {
    int x = 0;
    int y = 0;
  };

  /// The part of the newest copy that the searched one shows too, if the view has moved so.
  Rect shared_part(Shift shift) const;
  double mean_difference(Shift shift) const;
  int count_changed_cells() const;

  GrayImage newest_;
  GrayImage previous_;
  GrayImage searched_;
  GrayImage tolerance_;             ///< For each cell of that: the difference that is no change.
  std::deque<GrayImage> halvings_;  ///< Kept for their memory.
  Shift shift_;                     ///< Of the view since then, in cells.
};

}  // namespace haarvest
