#include "train/integral/backgrounds.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "base/bytes.h"
#include "base/errors.h"
#include "evaluate/matching.h"
#include "image/degrade.h"
#include "image/warp.h"
#include "propose/integral/pyramid.h"

namespace haarvest {
namespace {

constexpr std::uint64_t kHeldOutOneIn = 10;
constexpr std::size_t kLeastBackgroundsToSplit = 2 * kHeldOutOneIn;
/// With fewer pictures, two views in each period are held out instead. The period is a prime above
/// their count, so that every picture gives some.
constexpr std::uint64_t kViewPeriod = 23;
/// Not 0, so that the very first views are learnt from.
constexpr std::uint64_t kFirstHeldOut = 3;
/// Upright ones most often, since that is how the detector will see the world.
constexpr std::array<unsigned, 12> kOrientations{0, 1, 2, 3, 4, 5, 0, 1, 6, 7, 0, 1};
/// Passes that only mirror and turn by quarters. They give new windows at almost no cost.
constexpr std::uint64_t kPlainPasses = 6;
/// Later ones also enlarge by up to this, which adds the windows of a finer level.
constexpr double kLeastFirstScale = 0.7;
/// Turning or relighting a view costs more than its scan, so most views do without.
constexpr double kChanceOfEffect = 0.3;
constexpr double kEffectDegrees = 25;
constexpr double kEffectLight = 0.7;
/// Objects turned by up to so many degrees are still seen against an upright world.
constexpr double kUprightEnough = 15;
/// Where they turn more widely, this share of the views turns with them.
constexpr double kTurnedShare = 0.7;
/// Levels lie this far apart, so a first scale up to it puts them in new places.
constexpr double kScaleFactor = 1.1;
/// A window that overlaps an object less than this is a miss, and so a negative.
constexpr double kNearMiss = 0.25;

GrayImage rotated(const GrayImage& picture, double angle) {
  const Size size = picture.size();
  return warp(picture, about_middles(Homography::turn(angle), size, size), size);
}

bool is_blank(const GrayImage& picture) {
  constexpr int kNoise = 2;  // What JPEG leaves in a plain picture.
  const int first = picture.row(0)[0];
  return std::all_of(picture.row(0), picture.row(0) + picture.size().area(),
                     [&](int gray) { return std::abs(gray - first) <= kNoise; });
}

BackgroundView with_index(BackgroundView view) {
  constexpr std::size_t kCrowd = 64;
  if (view.objects.size() < kCrowd) return view;
  const Rect bounds = view.picture->view().bounds();
  std::vector<Rect> inside = view.objects;
  for (Rect& box : inside) box = intersect(box, bounds);
  view.crowd.emplace(inside, bounds);
  return view;
}

}  // namespace

bool leave_room(const std::vector<Rect>& objects, Size picture) {
  std::int64_t covered = 0;
  for (const Rect& box : objects)
    covered += intersect(box, {0, 0, picture.width, picture.height}).area();
  return 2 * covered < picture.area();
}

bool BackgroundView::is_background(const Rect& box) const {
  bool near_object = false;
  const auto compare = [&](std::size_t i) {
    near_object = near_object || overlap(box, objects[i]) >= kNearMiss;
  };
  if (crowd) crowd->near(box, compare);
  for (std::size_t i = 0; !crowd && i < objects.size(); ++i) compare(i);
  return !near_object && !is_ignored(box, ignored, kNearMiss / 2);
}

bool is_roomy(const CorpusPicture& picture) {
  return picture.objects.empty() ||
         (picture.gives_negatives &&
          leave_room(picture.scene->objects(picture.size), picture.size));
}

Backgrounds::Backgrounds(Corpus& corpus, const CascadePlan& plan, std::size_t cache_bytes,
                         const ProgressMonitor& monitor)
    : corpus_(corpus),
      random_(Random(plan.seed).fork(2)),
      validating_(plan.validation_share > 0),
      wide_rotation_(plan.jitter.rotation > kUprightEnough ? plan.jitter.rotation : 0),
      pictures_(corpus.where(
          [](const CorpusPicture& p) { return !p.is_from_validation_split && is_roomy(p); })) {
  if (pictures_.empty()) throw Error(kNoBackgrounds);
  // The checksum takes the negatives first.
  std::stable_partition(pictures_.begin(), pictures_.end(),
                        [&](std::size_t i) { return i >= corpus.positive_count(); });
  std::vector<std::uint32_t> sums(corpus.all().size());
  std::vector<std::uint8_t> blank(sums.size());
  corpus.read(pictures_, cache_bytes, [&](std::size_t i, const Picture& picture, const Octaves&) {
    sums[i] = haarvest::checksum(bytes_of(picture));
    blank[i] = is_blank(picture) ? 1 : 0;
  });
  for (const std::size_t i : pictures_)
    checksum_ = haarvest::checksum(std::to_string(sums[i]), checksum_);

  std::erase_if(pictures_, [&](std::size_t i) { return blank[i] != 0; });
  if (pictures_.empty()) fail("every background is blank; add pictures with something in them");
  const std::size_t small =
      std::erase_if(pictures_, [&](std::size_t i) { return !within(plan.window, corpus[i].size); });
  if (pictures_.empty())
    fail("every background is smaller than the {} window; add larger ones", to_text(plan.window));
  if (small > 0)
    monitor.note(
        fmt::format("Passing over {} smaller than the window.", counted(small, "background")));
  Random(random_).keep(pictures_, count());
  for (const std::size_t i : pictures_) pixels_ += corpus[i].size.area();
}

bool Backgrounds::is_held_out(std::uint64_t index) const {
  // The background of a picture with objects goes with them.
  const CorpusPicture& picture = picture_of(index);
  const auto decided = !picture.objects.empty() && corpus_.has_own_split()
                           ? std::optional(picture.held_out)
                           : std::nullopt;
  if (!validating_) return false;
  if (count() >= kLeastBackgroundsToSplit)
    return decided.value_or(index % count() % kHeldOutOneIn == kFirstHeldOut);
  const std::uint64_t place = index % kViewPeriod;
  return decided.value_or(false) || place == kFirstHeldOut ||
         place == kFirstHeldOut + kViewPeriod / 2;
}

BackgroundView Backgrounds::view(std::uint64_t index) const {
  const CorpusPicture& entry = picture_of(index);
  const std::shared_ptr<const Octaves> pixels = corpus_.pixels(pictures_[index % count()]);
  const std::uint64_t pass = index / count();
  Random random = random_.fork(index);
  BackgroundView view{{pixels, &pixels->finest()},
                      entry.scene->objects(entry.size),
                      entry.scene->ignored(entry.size),
                      1,
                      is_held_out(index)};
  // Where the objects turn widely, so does the world round them.
  const bool may_turn = entry.scene->annotations.empty();
  const bool turns_with_objects = may_turn && wide_rotation_ > 0 && random.chance(kTurnedShare);
  if (pass == 0 && !turns_with_objects) return with_index(std::move(view));

  const unsigned orientation = kOrientations[pass % kOrientations.size()];
  GrayImage picture = reorient(*view.picture, orientation);
  for (auto* boxes : {&view.objects, &view.ignored}) {
    for (Rect& box : *boxes) box = reorient(box, entry.size, orientation);
  }
  view.first_scale = random.between(1, kScaleFactor);
  if (turns_with_objects) {
    picture = rotated(picture, random.within(radians(wide_rotation_)));
  } else if (pass >= kPlainPasses) {
    view.first_scale = random.between(kLeastFirstScale, kScaleFactor);
    if (may_turn && random.chance(kChanceOfEffect))
      picture = rotated(picture, random.within(radians(kEffectDegrees)));
    if (random.chance(kChanceOfEffect)) degrade(picture, kEffectLight, random);
  }
  view.picture = std::make_shared<const GrayImage>(std::move(picture));
  return with_index(std::move(view));
}

std::vector<std::uint64_t> Backgrounds::checking_views(std::int64_t most_pixels) const {
  const bool split = validating_ && count() >= kLeastBackgroundsToSplit;
  constexpr std::uint64_t kFarPass = kOrientations.size() << 20U;  // Mining never gets this far.
  std::vector<std::uint64_t> views;
  for (std::uint64_t pass = 0; pass < 8 * kOrientations.size(); ++pass) {
    if (kOrientations[pass % kOrientations.size()] > 1) continue;
    for (std::uint64_t picture = 0; picture < count(); ++picture) {
      const std::uint64_t index = (split ? pass : kFarPass + pass) * count() + picture;
      if (split && !is_held_out(index)) continue;
      if (most_pixels <= 0) return views;
      most_pixels -= pixels_in(index);
      views.push_back(index);
    }
  }
  return views;
}

}  // namespace haarvest
