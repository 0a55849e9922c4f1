#include "train/integral/positives.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/bytes.h"
#include "base/errors.h"
#include "propose/integral/window_sums.h"

namespace haarvest {

Size choose_window(const std::vector<Size>& boxes) {
  constexpr double kArea = 600;       // About Viola and Jones's 24x24, and Belykh's 56x12.
  constexpr double kLeastArea = 150;  // Under these two, few features fit.
  constexpr double kLeastSide = 8;
  if (boxes.empty()) throw Error(kNoObjects);
  std::vector<double> aspects;
  std::vector<double> areas;
  for (const Size box : boxes) {
    aspects.push_back(static_cast<double>(box.width) / box.height);
    areas.push_back(static_cast<double>(box.area()));
  }
  std::sort(aspects.begin(), aspects.end());
  std::sort(areas.begin(), areas.end());
  const double aspect = aspects[aspects.size() / 2];
  // The scan finds nothing smaller than the window, so most boxes must be at least its size.
  const double area = std::clamp(areas[areas.size() / 10], kLeastArea, kArea);
  const double elongation = std::max(aspect, 1 / aspect);
  const double shorter = std::max(std::round(std::sqrt(area / elongation)), kLeastSide);
  const auto longer =
      static_cast<int>(std::min<double>(std::round(shorter * elongation), kMaxTrainingSide));
  return aspect >= 1 ? Size{longer, static_cast<int>(shorter)}
                     : Size{static_cast<int>(shorter), longer};
}

std::vector<Size> object_sizes(const Corpus& corpus) {
  std::vector<Size> sizes;
  for (const CorpusPicture& picture : corpus.all()) {
    if (picture.is_from_validation_split) continue;
    for (const Rect& box : picture.scene->objects(picture.size)) sizes.push_back(box.size());
  }
  return sizes;
}

Positives::Positives(Corpus& corpus, const CascadePlan& plan)
    : window_(plan.window),
      jitter_(plan.jitter),
      mirror_(plan.mirror),
      by_scene_(corpus.all().size()) {
  const auto has_objects = [](const CorpusPicture& picture) { return !picture.objects.empty(); };
  corpus.read(corpus.where(has_objects), 0,
              [&](std::size_t i, const Picture& picture, const Octaves& /*octaves*/) {
                const std::vector<Rect> objects = corpus[i].scene->objects(picture.size());
                const BoxSet tiles(objects);
                for (const Rect& box : objects)
                  by_scene_[i].push_back(cut_patch(picture, box, tiles, window_, jitter_));
              });
  std::vector<std::size_t> scenes(corpus.positive_count());
  std::iota(scenes.begin(), scenes.end(), 0);
  std::ranges::copy(corpus.where(&CorpusPicture::is_from_validation_split),
                    std::back_inserter(scenes));
  for (const std::size_t k : Random(plan.seed).fork(1).permutation(scenes.size())) {
    const CorpusPicture& picture = corpus[scenes[k]];
    const std::vector<Patch>& patches = by_scene_[scenes[k]];
    if (patches.empty()) continue;
    object_count_ += picture.is_from_validation_split ? 0 : patches.size();
    picture_count_ += picture.is_from_validation_split ? 0 : 1;
    Side& side = sides_[picture.held_out ? 1 : 0];
    // Boxes in one picture are often alike, so n of them count as the root of n.
    const double weight = 1 / std::sqrt(static_cast<double>(patches.size()));
    for (const Patch& patch : patches) {
      side.patches.push_back(&patch);
      side.ends.push_back((side.ends.empty() ? 0 : side.ends.back()) + weight);
    }
  }
  has_held_out_ = !sides_[1].patches.empty();
  if (!has_held_out_) sides_[1] = sides_[0];
}

Samples Positives::draw(bool held_out, std::size_t count, Random random,
                        ProgressMonitor& monitor) const {
  const Side& side = sides_[held_out ? 1 : 0];
  std::vector<std::pair<const Patch*, bool>> chosen;  // And whether it is mirrored.
  if (is_endless()) {
    const double start = random.unit();
    for (std::size_t i = 0; i < count; ++i) {
      const double at =
          (static_cast<double>(i) + start) / static_cast<double>(count) * side.ends.back();
      const auto end = std::lower_bound(side.ends.begin(), side.ends.end() - 1, at);
      chosen.emplace_back(side.patches[end - side.ends.begin()], mirror_ && random.chance(0.5));
    }
  } else {
    for (const Patch* patch : side.patches) {
      chosen.emplace_back(patch, false);
      if (mirror_) chosen.emplace_back(patch, true);
    }
  }
  random.keep(chosen, count);
  Samples samples(chosen.size());
  monitor.for_each(samples.size(), 8192, "drawing positives", [&](std::size_t i) {
    samples[i] = {
        jittered(*chosen[i].first, window_, jitter_, chosen[i].second, fillers_, random.fork(i)),
        held_out};
  });
  return samples;
}

std::size_t Positives::bytes() const {
  std::size_t total = 0;
  for (const std::vector<Patch>& patches : by_scene_) {
    for (const Patch& patch : patches) total += sizeof(Patch) + bytes_of(patch.pixels).size();
  }
  return total;
}

std::uint32_t Positives::checksum() const {
  std::uint32_t sum = 0;
  for (const std::vector<Patch>& patches : by_scene_) {
    for (const Patch& patch : patches) {
      const std::string place =
          fmt::format("{} {} {} {}", patch.centre.x, patch.centre.y, patch.scale.x, patch.scale.y);
      sum = haarvest::checksum(place, haarvest::checksum(bytes_of(patch.pixels), sum));
    }
  }
  return sum;
}

double Positives::deviation_quantile(double share) const {
  constexpr std::size_t kMostMeasured = 2000;
  const std::vector<const Patch*>& all = patches(false);
  std::vector<double> deviations;
  WindowSums sums;
  for (std::size_t i = 0; i < all.size(); i += all.size() / kMostMeasured + 1) {
    sums.assign(framed(*all[i], window_, 1), false);
    deviations.push_back(1 / (sums.normaliser() * static_cast<double>(inner_rect(window_).area())));
  }
  std::sort(deviations.begin(), deviations.end());
  return deviations[static_cast<std::size_t>(share * static_cast<double>(deviations.size() - 1))];
}

}  // namespace haarvest
