#pragma once

// The pictures of a report, made small enough to be part of it.

#include <string>
#include <vector>

#include "haarvest/dataset.h"

namespace haarvest {

struct PictureBudget {
  std::size_t bytes = 32'000'000;  ///< Of all the whole pictures' files.
  std::size_t pictures = 4000;
  std::size_t close_ups = 4000;  ///< Each takes about 3 KB.
};

/// A box that the page may show.
struct WantedBox {
  std::size_t scene = 0;
  Size picture;
  Rect box;
  bool is_mistake = false;  ///< At the threshold. Its picture gets a larger share of the budget.
};

struct CloseUp {
  Rect region;  ///< In the pixels of the whole picture.
  std::string jpeg;
};

struct EmbeddedPicture {
  std::string jpeg;                ///< Empty if it is not wanted, or is left out.
  std::vector<CloseUp> close_ups;  ///< Round the boxes that shrinking made too small to see.
};

struct EmbeddedPictures {
  std::vector<EmbeddedPicture> by_scene;
  std::size_t pictures_left_out = 0;
  std::size_t blurred_mistakes = 0;  ///< Those that lack the close-up that they need.
};

/// Where the budget does not reach, the first boxes are served. Throws Error for a picture that
/// cannot be read.
EmbeddedPictures embed_pictures(const std::vector<WantedBox>& boxes,
                                const std::vector<Scene>& scenes, const PictureReader& read,
                                const PictureBudget& budget = {});

}  // namespace haarvest
