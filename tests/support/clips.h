#pragma once

#include "haarvest/video.h"
#include "image/turned_box.h"
#include "program.h"
#include "synthetic/synthetic.h"

namespace haarvest {

/// A sign that moves in a straight line, and exists in some frames.
struct Mover {
  Point start;
  Point velocity;
  int side = 44;
  int last_frame = 1000;

  Point at(int frame) const { return {start.x + frame * velocity.x, start.y + frame * velocity.y}; }
};

struct Clip {
  std::vector<Mover> movers;  ///< Later ones pass in front.
  int frames = 70;
  Rect pillar;  ///< In front of all.
  std::uint64_t seed = 1;

  GrayImage frame(int number) const {
    const GrayImage ground = synthetic::clutter({320, 200}, seed);
    GrayImage picture = ground;
    for (const Mover& mover : movers) {
      if (number <= mover.last_frame)
        draw_sign(picture, mover.at(number).x, mover.at(number).y, mover.side);
    }
    paste(ground.view().crop(pillar), pillar.x, pillar.y, picture);
    return picture;
  }

  bool in_clear_sight(std::size_t index, int number) const {
    const auto box = [&](const Mover& m) {
      return box_round(m.at(number), {m.side + 8, m.side + 8});
    };
    const Rect own = box(movers[index]);
    for (std::size_t other = 0; other < movers.size(); ++other) {
      if (other != index && overlap(own, box(movers[other])) > 0) return false;
    }
    return number <= movers[index].last_frame && overlap(own, pillar) == 0 &&
           intersect(own, {0, 0, 320, 200}) == own;
  }
};

/// A test that makes videos of signs.
class WithClips : public WithProgram {
 protected:
  void put_clip(const std::string& name, const Clip& clip) const {
    VideoWriter writer(folder_ / name, 25);
    for (int i = 0; i < clip.frames; ++i) {
      const GrayImage picture = clip.frame(i);
      writer.write({.gray = picture}, {});
    }
    writer.finish();
  }

  void put_model() const { save_cascade(sign_model(), folder_ / "sign.json"); }

  static std::size_t count_frames(const fs::path& file) {
    VideoReader reader(file);
    std::size_t count = 0;
    while (reader.next() != nullptr) ++count;
    return count;
  }
};

}  // namespace haarvest
