#include "train/channels/symmetry.h"

#include <algorithm>
#include <valarray>

#include "channels/cut.h"
#include "image/warp.h"

namespace haarvest::channels {
namespace {

constexpr std::size_t kEnoughObjects = 100;
/// The objects of one picture often face the same way.
constexpr std::size_t kMostInPicture = 2;
/// A class faces one way if its mean holds this share of what mirroring changes in its objects.
/// Animals, fruit and chess pieces reach 0.03, and signs with digits or a figure 0.1.
constexpr double kHanded = 0.06;
/// Two classes are twins if mirroring one leaves this share of the squared distance between them.
constexpr double kTwins = 0.75;

using Look = std::valarray<float>;

double squared(const Look& look) { return (look * look).sum(); }

/// A cut's channels on its two coarsest grids.
Look look_of(const Octaves& picture, const Rect& box, unsigned orientation) {
  thread_local CutSampler sampler;
  const auto values = sampler.cut(picture, box, orientation)
                          .last(value_count(cut_grid_size(kCutGrids - 2)) +
                                value_count(cut_grid_size(kCutGrids - 1)) - 1);
  Look look(values.size());
  std::ranges::copy(values, std::begin(look));
  return look;
}

/// Of a class's objects.
struct MeanLook {
  Look plain;
  Look mirrored;
  double change = 0;  ///< The mean squared distance of each from its mirror image.
  double count = 0;

  void add(const Look& own, const Look& image) {
    if (++count == 1) plain = mirrored = Look(own.size());
    plain += (own - plain) / static_cast<float>(count);
    mirrored += (image - mirrored) / static_cast<float>(count);
    change += (squared(own - image) - change) / count;
  }
  bool is_handed() const {
    // By chance alone the mean holds one object's share.
    return count * squared(plain - mirrored) - change > kHanded * (count - 1) * change && count > 1;
  }
  bool is_twin_of(const MeanLook& other) const {
    return squared(mirrored - other.plain) < kTwins * squared(plain - other.plain);
  }
};

}  // namespace

bool has_mirror_symmetry(const Corpus& corpus, ProgressMonitor& monitor) {
  constexpr std::size_t kMostPictures = 200;
  struct Sample {
    const TrueObject* object;
    Look plain;
    Look mirrored;
  };
  const std::vector<std::size_t> learnt = corpus.side(false);
  std::vector<std::size_t> counts(corpus.class_count());
  std::vector<std::pair<std::size_t, std::vector<Sample>>> chosen;
  for (const std::size_t place : Random(0).permutation(learnt.size())) {
    const std::vector<std::size_t> before = counts;
    std::vector<Sample> samples;
    for (const TrueObject& object : corpus[learnt[place]].objects) {
      std::size_t& count = counts[object.class_index];
      // Beyond so many pictures, only a class that has hardly been seen is worth reading more.
      const std::size_t enough = kEnoughObjects / (chosen.size() < kMostPictures ? 1 : 10);
      if (count >= std::min(enough, before[object.class_index] + kMostInPicture)) continue;
      ++count;
      samples.push_back({&object});
    }
    if (!samples.empty()) chosen.emplace_back(learnt[place], std::move(samples));
  }
  monitor.for_each(chosen.size(), 32, "comparing mirror images", [&](std::size_t i) {
    const std::shared_ptr<const Octaves> pixels = corpus.pixels(chosen[i].first);
    for (auto& [object, plain, mirrored] : chosen[i].second) {
      plain = look_of(*pixels, object->box, 0);
      mirrored = look_of(*pixels, object->box, kMirror);
    }
  });
  std::vector<MeanLook> means(counts.size());
  for (const auto& [picture, samples] : chosen) {
    for (const auto& [object, plain, mirrored] : samples)
      means[object->class_index].add(plain, mirrored);
  }
  std::erase_if(means, [](const MeanLook& mean) { return mean.count == 0; });
  return std::ranges::none_of(means, [&](const MeanLook& mean) {
    return mean.is_handed() || std::ranges::any_of(means, [&](const MeanLook& other) {
             return mean.is_twin_of(other);
           });
  });
}

}  // namespace haarvest::channels
