#include "train/integral/positives.h"

#include <algorithm>
#include <cmath>

#include "base/bytes.h"
#include "base/errors.h"
#include "family/integral/window_sums.h"
#include "train/integral/backgrounds.h"

namespace haarvest {
namespace {

/// With fewer, a picture is worth more to learn from than to measure on.
constexpr std::size_t kLeastPicturesToSplit = 16;

/// Calls `visit` with each scene that `wanted` picks and its picture, and reports all faults at
/// once.
template <typename Wanted, typename Visit>
void read_scenes(const std::vector<Scene>& scenes, const PictureReader& read,
                 ProgressMonitor& monitor, const Wanted& wanted, const Visit& visit) {
  std::vector<std::string> problems(scenes.size());
  monitor.for_each(scenes.size(), 128, "reading positives", [&](std::size_t i) {
    try {
      if (wanted(scenes[i])) visit(i, *scenes[i].load(read));
    } catch (const Error& error) {
      problems[i] = error.what();
    }
  });
  fail_if_any(problems);
}

[[noreturn]] void fail_without_objects() {
  fail("the positives hold no objects: no picture has a box that counts");
}

}  // namespace

Size choose_window(const std::vector<Size>& boxes) {
  constexpr double kArea = 600;       // About Viola and Jones's 24x24, and Belykh's 56x12.
  constexpr double kLeastArea = 150;  // Under these two, few features fit.
  constexpr double kLeastSide = 8;
  if (boxes.empty()) fail_without_objects();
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

std::vector<Size> object_sizes(const TrainingData& data, ProgressMonitor& monitor) {
  std::vector<Size> pictures(data.positives.size());
  const auto has_relative_boxes = [](const Scene& scene) {
    return std::any_of(scene.annotations.begin(), scene.annotations.end(),
                       [](const Annotation& box) { return box.relative; });
  };
  read_scenes(data.positives, data.read, monitor, has_relative_boxes,
              [&](std::size_t i, const GrayImage& picture) { pictures[i] = picture.size(); });
  std::vector<Size> sizes;
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    for (const Rect& box : data.positives[i].objects(pictures[i])) sizes.push_back(box.size());
  }
  return sizes;
}

Positives::Positives(const TrainingData& data, const CascadePlan& plan, ProgressMonitor& monitor)
    : window_(plan.window),
      jitter_(plan.jitter),
      mirror_(plan.mirror),
      by_scene_(data.positives.size()),
      held_out_(by_scene_.size()) {
  std::vector<std::uint8_t> roomy(by_scene_.size());
  const auto cut = [&](std::size_t i, const GrayImage& picture) {
    const std::vector<Rect> objects = data.positives[i].objects(picture.size());
    const BoxSet tiles(objects);
    for (const Rect& box : objects)
      by_scene_[i].push_back(cut_patch(picture, box, tiles, window_, jitter_));
    const bool has_room =
        plan.scene_negatives ? leave_room(objects, picture.size()) : objects.empty();
    roomy[i] = has_room ? 1 : 0;
  };
  read_scenes(data.positives, data.read, monitor, [](const Scene&) { return true; }, cut);
  for (std::size_t i = 0; i < by_scene_.size(); ++i) {
    if (roomy[i] != 0) roomy_scenes_.push_back(i);
    object_count_ += by_scene_[i].size();
    picture_count_ += by_scene_[i].empty() ? 0 : 1;
  }
  if (object_count_ == 0) fail_without_objects();
  if (plan.validation_share > 0) add_validation_split(data, monitor);
  split(plan, data.positives.size());
}

void Positives::add_validation_split(const TrainingData& data, ProgressMonitor& monitor) {
  const auto has_objects = [](const Scene& scene) { return !scene.objects({1, 1}).empty(); };
  if (data.validation.empty()) return;
  if (std::ranges::count_if(data.validation, has_objects) < std::int64_t{kLeastPicturesToSplit}) {
    return monitor.note(
        fmt::format("The validation split has under {} pictures with objects, too few to set "
                    "thresholds on; it is not used.",
                    kLeastPicturesToSplit));
  }
  const std::size_t first = by_scene_.size();
  by_scene_.resize(first + data.validation.size());
  read_scenes(data.validation, data.read, monitor, has_objects,
              [&](std::size_t i, const GrayImage& picture) {
                const std::vector<Rect> objects = data.validation[i].objects(picture.size());
                const BoxSet tiles(objects);
                for (const Rect& box : objects)
                  by_scene_[first + i].push_back(cut_patch(picture, box, tiles, window_, jitter_));
              });
}

void Positives::split(const CascadePlan& plan, std::size_t training_scenes) {
  const bool given = by_scene_.size() > training_scenes;
  has_own_validation_ =
      given || (plan.validation_share > 0 && picture_count_ >= kLeastPicturesToSplit);
  auto to_hold =
      static_cast<int>(std::ceil(plan.validation_share * static_cast<double>(picture_count_)));
  for (const std::size_t scene : Random(plan.seed).fork(1).permutation(by_scene_.size())) {
    const std::vector<Patch>& patches = by_scene_[scene];
    if (patches.empty()) continue;
    const bool held_out = given ? scene >= training_scenes : has_own_validation_ && to_hold-- > 0;
    if (has_own_validation_ && !given) held_out_[scene] = held_out;
    Side& side = sides_[held_out ? 1 : 0];
    // Boxes in one picture are often alike, so n of them count as the root of n.
    const double weight = 1 / std::sqrt(static_cast<double>(patches.size()));
    for (const Patch& patch : patches) {
      side.patches.push_back(&patch);
      side.ends.push_back((side.ends.empty() ? 0 : side.ends.back()) + weight);
    }
  }
  if (!has_own_validation_) sides_[1] = sides_[0];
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
