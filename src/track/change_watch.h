#pragma once

#include "haarvest/image.h"

namespace haarvest {

/// Tells from a small copy of each frame whether it is time to search again.
class ChangeWatch {
 public:
  /// Takes the next frame. True if, since the last search, something has moved by about a hundredth
  /// of the frame against its background, or the whole view has moved by a tenth.
  bool has_changed(GrayView frame);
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
  GrayImage searched_;
  GrayImage tolerance_;  ///< For each cell of that: the difference that is no change.
  GrayImage scratch_;
  Shift shift_;  ///< Of the view since then, in cells.
};

}  // namespace haarvest
