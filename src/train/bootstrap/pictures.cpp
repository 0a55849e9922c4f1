#include "train/bootstrap/pictures.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <set>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/random.h"
#include "family/channels/boxes.h"

namespace haarvest::channels {
namespace {

/// With fewer annotated pictures than this, none can be spared.
constexpr std::size_t kLeastPicturesToSplit = 12;
constexpr std::size_t kMostClasses = 128;
/// No class gives up more than this share of its objects.
constexpr double kMostHeldOutShare = 0.6;
/// Detail is dropped while the smallest object keeps at least so many pixels on a side.
constexpr int kEnoughDetail = 64;

Rect in_subpixels(const Annotation& box, Size picture) {
  const auto subpixels = [&](double value, int side) {
    const double pixels = std::clamp(box.relative ? value * side : value, 0.0, 1.0 * side);
    return static_cast<int>(std::lround(pixels * kSubpixels));
  };
  const int x = subpixels(box.x, picture.width);
  const int y = subpixels(box.y, picture.height);
  return {x, y, std::max(subpixels(box.x + box.width, picture.width) - x, kSubpixels),
          std::max(subpixels(box.y + box.height, picture.height) - y, kSubpixels)};
}

/// JPEG leaves a gray photograph with a little colour, and a tinted one has the same all over.
bool shows_colour(const Picture& picture) {
  constexpr int kNoise = 6;
  for (const GrayImage* plane : {&picture.cb, &picture.cr}) {
    if (plane->empty()) return false;
    const auto [low, high] = std::minmax_element(plane->row(0), plane->row(plane->height()));
    if (*high - *low > kNoise) return true;
  }
  return false;
}

/// For objects of at least this root of their area; a hundredth of them may be smaller.
int usual_least_side(const std::vector<Scene>& scenes) {
  std::vector<double> sides;
  for (const Scene& scene : scenes) {
    for (const Annotation& box : scene.annotations) {
      if (!box.ignored) sides.push_back(box.relative ? 0 : std::sqrt(box.width * box.height));
    }
  }
  std::sort(sides.begin(), sides.end());
  return sides.empty() ? 0 : static_cast<int>(std::min(sides[sides.size() / 100], 1e6));
}

}  // namespace

TrainingPictures::TrainingPictures(const TrainingData& data, const Settings& settings,
                                   ProgressMonitor& monitor)
    : read_(data.read),
      takes_colour_(settings.colour),
      least_side_(usual_least_side(data.positives)) {
  if (!settings.one_class) class_names_ = classes_to_learn(data);
  for (const Scene& scene : data.positives) {
    const bool is_background = scene.annotations.empty();
    pictures_.push_back(
        {.scene = &scene, .gives_negatives = settings.scene_negatives || is_background});
  }
  for (const Scene& scene : data.negatives) pictures_.push_back({.scene = &scene});
  for (const Scene& scene : data.validation) {
    pictures_.push_back({.scene = &scene,
                         .held_out = true,
                         .gives_negatives = settings.scene_negatives || scene.annotations.empty()});
  }

  kept_.resize(pictures_.size());
  std::vector<std::string> problems(pictures_.size());
  std::vector<std::uint32_t> checksums(pictures_.size());
  std::atomic<std::size_t> cached = 0;
  monitor.for_each(pictures_.size(), 64, "reading pictures", [&](std::size_t i) {
    try {
      const std::shared_ptr<const Picture> picture = pictures_[i].scene->load(read_);
      describe(pictures_[i], *picture);
      const std::shared_ptr<const ColourOctaves> octaves = octaves_of(*picture);
      for (const Plane plane : {kLuma, kBlue, kRed}) {
        if (plane != kLuma && !octaves->has_colour()) break;
        checksums[i] =
            haarvest::checksum(bytes_of(GrayImage(octaves->octave(plane, 2).pixels)), checksums[i]);
      }
      // Which are kept depends on timing, but changes nothing but the speed.
      if (cached.fetch_add(octaves->bytes()) + octaves->bytes() <= settings.cache_bytes)
        kept_[i] = octaves;
    } catch (const Error& error) {
      problems[i] = error.what();
    }
  });
  fail_if_any(problems);

  std::size_t coloured = 0;
  for (std::size_t i = 0; i < pictures_.size(); ++i) {
    coloured += pictures_[i].has_colour ? 1 : 0;
    std::string text = std::to_string(checksums[i]);
    for (const auto& [box, class_index] : pictures_[i].objects) {
      text += fmt::format(" {} {} {} {} {}", box.x, box.y, box.width, box.height, class_index);
    }
    for (const Rect& box : pictures_[i].ignored) text += fmt::format(" {} {}", box.x, box.area());
    checksum_ = haarvest::checksum(text, checksum_);
  }
  if (object_count() == 0) fail("the positives hold no objects: no picture has a box that counts");
  has_colour_ = takes_colour_ && 10 * coloured >= pictures_.size();
  if (!has_held_out()) hold_out(settings);
}

std::vector<std::string> classes_to_learn(const TrainingData& data) {
  std::vector<std::string> names;
  std::set<std::string> boxed;
  for (const Scene& scene : data.positives) {
    for (const Annotation& box : scene.annotations) {
      if (!box.ignored) boxed.insert(box.name);
    }
  }
  if (boxed.erase("") > 0 && boxed.size() > 1) {
    fail("some boxes name their class and others do not; name them all, or give `one_class=true`");
  }
  for (const std::string& name : data.classes) {
    if (boxed.erase(name) > 0) names.push_back(name);
  }
  names.insert(names.end(), boxed.begin(), boxed.end());
  if (names.size() > kMostClasses) {
    fail("the boxes have {} classes, and the limit is {}; choose some, or give `one_class=true`",
         names.size(), kMostClasses);
  }
  return names;
}

void TrainingPictures::describe(TrainingPicture& entry, const Picture& picture) const {
  entry.size = picture.size();
  entry.has_colour = shows_colour(picture);
  for (const Annotation& annotation : entry.scene->annotations) {
    const Rect box = in_subpixels(annotation, entry.size);
    const auto named = std::find(class_names_.begin(), class_names_.end(), annotation.name);
    if (annotation.ignored) {
      entry.ignored.push_back(box);
    } else if (named != class_names_.end()) {
      entry.objects.push_back({box, static_cast<int>(named - class_names_.begin())});
    } else if (class_names_.empty() || annotation.name.empty()) {
      entry.objects.push_back({box, 0});
    }
  }
}

std::shared_ptr<ColourOctaves> TrainingPictures::octaves_of(const Picture& picture) const {
  auto octaves = std::make_shared<ColourOctaves>();
  octaves->reset(takes_colour_ ? PictureView(picture) : PictureView(picture.view()));
  octaves->detach(
      static_cast<int>(std::bit_width(static_cast<unsigned>(least_side_ / kEnoughDetail / 2))));
  return octaves;
}

std::shared_ptr<const ColourOctaves> TrainingPictures::pixels(std::size_t index) const {
  return kept_[index] ? kept_[index] : octaves_of(*pictures_[index].scene->load(read_));
}

std::size_t TrainingPictures::object_count() const {
  std::size_t count = 0;
  for (const TrainingPicture& picture : pictures_)
    count += picture.held_out ? 0 : picture.objects.size();
  return count;
}

bool TrainingPictures::has_held_out() const {
  return std::any_of(pictures_.begin(), pictures_.end(),
                     [](const TrainingPicture& picture) { return picture.held_out; });
}

std::vector<std::size_t> TrainingPictures::side(bool held_out) const {
  held_out = held_out && has_held_out();
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < pictures_.size(); ++i) {
    if (pictures_[i].held_out == held_out) indices.push_back(i);
  }
  return indices;
}

void TrainingPictures::hold_out(const Settings& settings) {
  const std::size_t count = pictures_.size();
  const auto classes_in = [&](std::size_t begin, std::size_t end) {
    std::vector<double> counts(class_count() + 1);  // The last counts pictures.
    for (std::size_t i = begin; i < end; ++i) {
      for (const TrueObject& object : pictures_[i].objects) ++counts[object.class_index];
      ++counts.back();
    }
    return counts;
  };
  const auto annotated = std::count_if(pictures_.begin(), pictures_.end(),
                                       [](const auto& p) { return !p.objects.empty(); });
  if (settings.validation_share == 0 || std::cmp_less(annotated, kLeastPicturesToSplit)) return;
  // Neighbours in a list are often nearly the same picture, so they are held out in runs. A run is
  // taken while that brings the classes nearer to their share, and the rarer a class, the more it
  // counts.
  const std::size_t run = std::clamp<std::size_t>(annotated / 60, 1, 8);
  const std::vector<double> totals = classes_in(0, count);
  std::vector<double> held(totals.size());
  for (const std::size_t number :
       Random(settings.seed).fork(1).permutation((count + run - 1) / run)) {
    const std::size_t end = std::min((number + 1) * run, count);
    const std::vector<double> more = classes_in(number * run, end);
    double gain = 0;
    for (std::size_t k = 0; k < totals.size(); ++k) {
      const auto miss = [&](double objects) {
        return std::pow(objects / totals[k] - settings.validation_share, 2);
      };
      gain += miss(held[k]) - miss(held[k] + more[k]);
      if (held[k] + more[k] > totals[k] * kMostHeldOutShare) gain = -HUGE_VAL;
    }
    if (gain <= 0) continue;
    for (std::size_t k = 0; k < totals.size(); ++k) held[k] += more[k];
    for (std::size_t i = number * run; i < end; ++i) pictures_[i].held_out = true;
  }
}

}  // namespace haarvest::channels
