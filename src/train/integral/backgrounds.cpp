#include "train/integral/backgrounds.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "base/bytes.h"
#include "base/errors.h"
#include "evaluate/matching.h"
#include "image/degrade.h"
#include "image/warp.h"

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
  auto area = static_cast<double>(bounds.area());
  for (const Rect& box : view.objects) area += static_cast<double>(intersect(box, bounds).area());
  const int side =
      2 * static_cast<int>(std::sqrt(area / static_cast<double>(view.objects.size())) + 1);
  view.crowd.emplace(Size{side, side});
  for (std::size_t i = 0; i < view.objects.size(); ++i)
    view.crowd->add(intersect(view.objects[i], bounds), i);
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

Backgrounds::Backgrounds(const std::vector<BackgroundScene>& scenes, const PictureReader& read,
                         const CascadePlan& plan, std::size_t cache_bytes, ProgressMonitor& monitor)
    : read_(read),
      random_(Random(plan.seed).fork(2)),
      validating_(plan.validation_share > 0),
      wide_rotation_(plan.jitter.rotation > kUprightEnough ? plan.jitter.rotation : 0),
      entries_(scenes.size()) {
  if (scenes.empty()) throw Error(kNoBackgrounds);
  std::vector<std::string> problems(scenes.size());
  std::vector<std::uint32_t> checksums(scenes.size());
  std::atomic<std::size_t> cached = 0;
  monitor.for_each(scenes.size(), 64, "reading backgrounds", [&](std::size_t i) {
    try {
      auto picture = scenes[i].scene->load(read);
      const std::string_view bytes = bytes_of(*picture);
      checksums[i] = haarvest::checksum(bytes);
      entries_[i] = {scenes[i].scene, scenes[i].held_out, picture->size(), is_blank(*picture)};
      // Which are kept depends on timing, but changes nothing but the speed.
      if (cached.fetch_add(bytes.size()) + bytes.size() <= cache_bytes)
        entries_[i].kept = picture->has_colour() ? std::make_shared<const GrayImage>(*picture)
                                                 : std::shared_ptr<const GrayImage>(picture);
    } catch (const Error& error) {
      problems[i] = error.what();
    }
  });
  fail_if_any(problems);
  for (const std::uint32_t sum : checksums)
    checksum_ = haarvest::checksum(std::to_string(sum), checksum_);

  std::erase_if(entries_, [](const Entry& entry) { return entry.blank; });
  if (entries_.empty()) fail("every background is blank; add pictures with something in them");
  const Size window = plan.window;
  const std::size_t small = std::erase_if(entries_, [&](const Entry& entry) {
    return entry.size.width < window.width || entry.size.height < window.height;
  });
  if (entries_.empty())
    fail("every background is smaller than the {} window; add larger ones", to_text(window));
  if (small > 0)
    monitor.note(
        fmt::format("Passing over {} smaller than the window.", counted(small, "background")));
  Random(random_).keep(entries_, entries_.size());
  for (const Entry& entry : entries_) {
    pixels_ += entry.size.area();
  }
}

bool Backgrounds::is_held_out(std::uint64_t index) const {
  const std::optional<bool> decided = entry_of(index).held_out;
  if (!validating_) return false;
  if (count() >= kLeastBackgroundsToSplit)
    return decided.value_or(index % count() % kHeldOutOneIn == kFirstHeldOut);
  const std::uint64_t place = index % kViewPeriod;
  return decided.value_or(false) || place == kFirstHeldOut ||
         place == kFirstHeldOut + kViewPeriod / 2;
}

BackgroundView Backgrounds::view(std::uint64_t index) const {
  const Entry& entry = entry_of(index);
  const std::uint64_t pass = index / count();
  Random random = random_.fork(index);
  BackgroundView view{entry.kept ? entry.kept : entry.scene->load(read_),
                      entry.scene->objects(entry.size), entry.scene->ignored(entry.size), 1,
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
