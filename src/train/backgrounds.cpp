#include "train/backgrounds.h"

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
constexpr std::size_t kLeastPicturesToSplit = 2 * kHeldOutOneIn;
/// Upright ones most often, since that is how the detector will see the world.
constexpr std::array<unsigned, 12> kOrientations{0, 1, 2, 3, 4, 5, 0, 1, 6, 7, 0, 1};
constexpr std::uint64_t kPlainPasses = 6;
constexpr double kUprightEnough = 15;
/// A window that overlaps an object less than this is a miss, and so a negative.
constexpr double kNearMiss = 0.25;

GrayImage rotated(const GrayImage& picture, double angle) {
  const Size size = picture.size();
  return warp(picture, about_middles(Homography::turn(angle), size, size), size);
}

bool is_blank(const GrayImage& picture) {
  const int first = picture.row(0)[0];
  return std::all_of(picture.row(0), picture.row(0) + picture.size().area(),
                     [&](int gray) { return std::abs(gray - first) <= 2; });
}

}  // namespace

bool View::is_background(const Rect& box) const {
  return std::none_of(objects.begin(), objects.end(),
                      [&](const Rect& object) { return overlap(box, object) >= kNearMiss; }) &&
         !is_ignored(box, ignored, kNearMiss / 2);
}

Backgrounds::Backgrounds(const std::vector<const Scene*>& scenes, const PictureReader& read,
                         const TrainOptions& options, std::size_t cache_bytes, Watch& watch)
    : read_(read),
      random_(Random(options.seed).fork(2)),
      validating_(options.validation_share > 0),
      wide_rotation_(options.jitter.rotation > kUprightEnough ? options.jitter.rotation : 0),
      entries_(scenes.size()) {
  if (scenes.empty()) {
    fail(
        "there is nothing to take negatives from: the positives are crops, so name pictures "
        "without "
        "the object with --negatives");
  }
  std::vector<std::string> problems(scenes.size());
  std::vector<std::uint32_t> checksums(scenes.size());
  std::atomic<std::size_t> cached = 0;
  watch.for_each(scenes.size(), 64, "reading backgrounds", [&](std::size_t i) {
    try {
      auto picture = scenes[i]->load(read);
      const std::string_view bytes = bytes_of(*picture);
      checksums[i] = haarvest::checksum(bytes);
      entries_[i] = {scenes[i], picture->size(), is_blank(*picture)};
      // Which are kept depends on timing, but changes nothing but the speed.
      if (cached.fetch_add(bytes.size()) + bytes.size() <= cache_bytes)
        entries_[i].kept = std::move(picture);
    } catch (const Error& error) {
      problems[i] = error.what();
    }
  });
  fail_if_any(problems);
  for (const std::uint32_t sum : checksums)
    checksum_ = haarvest::checksum(std::to_string(sum), checksum_);

  std::erase_if(entries_, [](const Entry& entry) { return entry.blank; });
  if (entries_.empty()) fail("every background is blank; add pictures with something in them");
  const Size window = options.window;
  const std::size_t small = std::erase_if(entries_, [&](const Entry& entry) {
    return entry.size.width < window.width || entry.size.height < window.height;
  });
  if (entries_.empty())
    fail("every background is smaller than the {} window; add larger ones", to_text(window));
  if (small > 0)
    watch.note(
        fmt::format("Passing over {} smaller than the window.", counted(small, "background")));
  Random(random_).keep(entries_, entries_.size());
  for (const Entry& entry : entries_) {
    pixels_ += entry.size.area();
  }
}

bool Backgrounds::is_held_out(std::uint64_t index) const {
  // With few pictures, views are held out instead; a prime period takes them from every picture.
  if (count() < kLeastPicturesToSplit) return validating_ && index % 23 % 11 == 3;
  return validating_ && index % count() % kHeldOutOneIn == 3;
}

View Backgrounds::view(std::uint64_t index) const {
  const Entry& entry = entry_of(index);
  const std::uint64_t pass = index / count();
  Random random = random_.fork(index);
  View view{entry.kept ? entry.kept : entry.scene->load(read_), entry.scene->objects(entry.size),
            entry.scene->ignored(entry.size), 1, is_held_out(index)};
  // Where the objects turn widely, so does the world round them.
  const bool may_turn = entry.scene->annotations.empty();
  const bool turns_with_objects = may_turn && wide_rotation_ > 0 && random.chance(0.7);
  if (pass == 0 && !turns_with_objects) return view;

  const unsigned orientation = kOrientations[pass % kOrientations.size()];
  GrayImage picture = reorient(*view.picture, orientation);
  for (auto* boxes : {&view.objects, &view.ignored}) {
    for (Rect& box : *boxes) box = reorient(box, entry.size, orientation);
  }
  view.first_scale = random.between(1, 1.1);
  if (turns_with_objects) {
    picture = rotated(picture, random.within(radians(wide_rotation_)));
  } else if (pass >= kPlainPasses) {
    view.first_scale = random.between(0.7, 1.1);
    // Either costs more than the scan that follows, so most views do without.
    if (may_turn && random.chance(0.3)) picture = rotated(picture, random.within(radians(25)));
    if (random.chance(0.3)) degrade(picture, 0.7, random);
  }
  view.picture = std::make_shared<const GrayImage>(std::move(picture));
  return view;
}

std::vector<std::uint64_t> Backgrounds::checking_views(std::int64_t most_pixels) const {
  const bool split = validating_ && count() >= kLeastPicturesToSplit;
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
