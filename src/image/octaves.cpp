#include "image/octaves.h"

#include <algorithm>
#include <bit>

#include "image/resize.h"

namespace haarvest {

void Octaves::add_halvings(Plane plane) {
  std::vector<Octave>& octaves = octaves_[plane];
  while (std::min(octaves.back().pixels.width, octaves.back().pixels.height) > 1) {
    const int halvings = octaves.back().halvings + 1;
    halve(octaves.back().pixels, images_[plane][halvings]);
    octaves.push_back({images_[plane][halvings], halvings});
  }
}

void Octaves::reset(PictureView picture) {
  size_ = picture.whole_size();
  const std::array<GrayView, 3> planes{picture, picture.cb, picture.cr};
  for (const Plane plane : {kLuma, kBlue, kRed}) {
    std::vector<Octave>& octaves = octaves_[plane];
    octaves.clear();
    if (planes[plane].size().empty()) continue;
    octaves.push_back({planes[plane], std::countr_zero(static_cast<unsigned>(picture.shrink))});
    add_halvings(plane);
    if (plane != kLuma && octaves.size() > 1) octaves.erase(octaves.begin());
  }
}

void Octaves::assign(Size size, const std::array<int, 3>& halvings,
                     const std::function<GrayImage(Plane)>& finest) {
  size_ = size;
  for (const Plane plane : {kLuma, kBlue, kRed}) {
    octaves_[plane].clear();
    const GrayImage& own = images_[plane][halvings[plane]] = finest(plane);
    if (own.empty()) continue;
    octaves_[plane].push_back({own, halvings[plane]});
    add_halvings(plane);
  }
}

void Octaves::assign(const Octaves& source, Size size,
                     const std::function<GrayImage(Plane, GrayView)>& change) {
  assign(size, source.finest_halvings(), [&](Plane plane) {
    const std::vector<Octave>& own = source.octaves_[plane];
    return own.empty() ? GrayImage() : change(plane, own.front().pixels);
  });
}

std::array<int, 3> Octaves::finest_halvings() const {
  std::array<int, 3> halvings{};
  for (const Plane plane : {kLuma, kBlue, kRed})
    halvings[plane] = octaves_[plane].empty() ? 0 : octaves_[plane].front().halvings;
  return halvings;
}

void Octaves::detach(int finest) {
  for (const Plane plane : {kLuma, kBlue, kRed}) {
    std::vector<Octave>& octaves = octaves_[plane];
    while (octaves.size() > 1 && octaves.front().halvings < finest) {
      images_[plane][octaves.front().halvings] = {};
      octaves.erase(octaves.begin());
    }
    if (octaves.empty()) continue;
    GrayImage& own = images_[plane][octaves.front().halvings];
    if (octaves.front().pixels.pixels != own.view().pixels) own = GrayImage(octaves.front().pixels);
    octaves.front().pixels = own;
  }
}

const Octaves::Octave& Octaves::octave(Plane plane, int halvings) const {
  const std::vector<Octave>& octaves = octaves_[plane];
  return octaves[std::clamp<int>(halvings - octaves.front().halvings, 0,
                                 static_cast<int>(octaves.size()) - 1)];
}

std::size_t Octaves::bytes() const {
  std::size_t total = 0;
  for (const auto& images : images_) {
    for (const GrayImage& image : images) total += static_cast<std::size_t>(image.size().area());
  }
  return total;
}

}  // namespace haarvest
