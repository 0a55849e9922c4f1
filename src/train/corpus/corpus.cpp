#include "train/corpus/corpus.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <set>

#include "base/errors.h"
#include "base/parallel.h"
#include "image/subpixels.h"

namespace haarvest {
namespace {

constexpr std::size_t kMostClasses = 128;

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

}  // namespace

Corpus::Corpus(const TrainingData& data, const TrainOptions& options, ProgressMonitor& monitor,
               Holding holding)
    : read_(data.read),
      monitor_(monitor),
      takes_colour_(options.colour),
      positive_count_(data.positives.size()) {
  if (!options.one_class) class_names_ = classes_to_learn(data);
  const auto add = [&](const std::vector<Scene>& scenes, bool held_out) {
    for (const Scene& scene : scenes) {
      pictures_.push_back(
          {.scene = &scene,
           .is_from_validation_split = held_out,
           .held_out = held_out,
           .gives_negatives = options.scene_negatives || scene.annotations.empty()});
    }
  };
  add(data.positives, false);
  add(data.negatives, false);
  const auto has_objects = [](const Scene& scene) { return !scene.objects({1, 1}).empty(); };
  const bool is_enough =
      std::ranges::count_if(data.validation, has_objects) >= kLeastPicturesSingly;
  if (holding != Holding::kSingly || (is_enough && options.validation_share > 0)) {
    add(data.validation, true);
  } else if (!data.validation.empty() && options.validation_share > 0) {
    monitor.note(
        fmt::format("The validation split has under {} pictures with objects, too few to "
                    "set thresholds on; it is not used.",
                    kLeastPicturesSingly));
  }
  kept_.resize(pictures_.size());
  spilt_.resize(pictures_.size());

  std::atomic<bool> faulty = false;
  monitor.for_each(pictures_.size(), 256, "reading pictures", [&](std::size_t i) {
    try {
      describe(pictures_[i]);
    } catch (const Error&) {
      faulty = true;
    }
  });
  if (faulty) {
    // So that faults which only decoding shows are listed too.
    shrink([](Size) { return 8; });
    read(where([](const CorpusPicture&) { return true; }), 0, [](auto&&...) {});
  }
  if (object_count() == 0) throw Error(kNoObjects);
  if (has_held_out() || options.validation_share == 0) return;
  const Random random = Random(options.seed).fork(1);
  holding == Holding::kSingly
      ? hold_out_singly(options.validation_share, random)
      : hold_out_runs(options.validation_share, random, holding == Holding::kByVideo);
  has_own_split_ = has_held_out();
}

void Corpus::shrink(const std::function<int(Size)>& harmless) {
  for (CorpusPicture& picture : pictures_) picture.shrink = harmless(picture.size);
}

std::size_t Corpus::bytes_in_hand() const {
  // Decoding holds the picture twice in colour, and then come its octaves and a changed copy.
  constexpr std::int64_t kPerPixel = 9;
  constexpr std::int64_t kAllowance = std::int64_t{20} << 20U;
  std::int64_t most = kAllowance;
  for (const CorpusPicture& picture : pictures_)
    most = std::max(most, kPerPixel * picture.size.area() / picture.shrink / picture.shrink);
  return most - kAllowance;
}

void Corpus::within_memory(std::size_t cache_bytes,
                           const std::function<void(std::size_t)>& work) const {
  const std::size_t each = bytes_in_hand();
  if (each == 0) return work(0);
  const std::size_t others = std::min<std::size_t>(cache_bytes / 2 / each, thread_count() - 1);
  with_threads(static_cast<int>(others) + 1, [&] { work(others * each); });
}

void Corpus::read(const std::vector<std::size_t>& indices, std::size_t cache_bytes,
                  const Visit& visit) {
  std::vector<std::string> problems(indices.size());
  std::atomic<std::size_t> cached = 0;
  monitor_.for_each(indices.size(), 64, "reading pictures", [&](std::size_t k) {
    const std::size_t i = indices[k];
    try {
      const std::shared_ptr<const Picture> picture = load(i);
      const std::shared_ptr<const Octaves> octaves = octaves_of(*picture, pictures_[i].shrink);
      visit(i, *picture, *octaves);
      // Which are kept depends on timing, but changes nothing but the speed.
      if (cached.fetch_add(octaves->bytes()) + octaves->bytes() <= cache_bytes) {
        kept_[i] = octaves;
      } else if (cache_bytes > 0 && !pictures_[i].scene->pixels) {
        spilt_[i] = spill_.write(*octaves);
      }
    } catch (const Error& error) {
      problems[k] = error.what();
    }
  });
  fail_if_any(problems);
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

void Corpus::describe(CorpusPicture& entry) const {
  entry.size = entry.scene->size(read_);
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

std::shared_ptr<Octaves> Corpus::octaves_of(const Picture& picture, int shrink) const {
  auto octaves = std::make_shared<Octaves>();
  octaves->reset(takes_colour_ ? picture : PictureView(picture.view(), {}, {}, picture.shrink));
  octaves->detach(std::countr_zero(static_cast<unsigned>(shrink)));
  return octaves;
}

std::shared_ptr<const Picture> Corpus::load(std::size_t index) const {
  monitor_.poll();
  return pictures_[index].scene->load(read_, pictures_[index].shrink);
}

std::shared_ptr<const Octaves> Corpus::pixels(std::size_t index) const {
  monitor_.poll();
  if (kept_[index]) return kept_[index];
  if (const std::optional<Spill::Entry>& entry = spilt_[index]) return spill_.read(*entry);
  return octaves_of(*load(index), pictures_[index].shrink);
}

std::vector<std::size_t> Corpus::where(
    const std::function<bool(const CorpusPicture&)>& wanted) const {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < pictures_.size(); ++i) {
    if (wanted(pictures_[i])) indices.push_back(i);
  }
  return indices;
}

std::size_t Corpus::object_count() const {
  std::size_t count = 0;
  for (const CorpusPicture& picture : pictures_)
    count += picture.held_out ? 0 : picture.objects.size();
  return count;
}

bool Corpus::has_held_out() const {
  return std::any_of(pictures_.begin(), pictures_.end(),
                     [](const CorpusPicture& picture) { return picture.held_out; });
}

std::vector<std::size_t> Corpus::side(bool held_out) const {
  held_out = held_out && has_held_out();
  return where([&](const CorpusPicture& picture) { return picture.held_out == held_out; });
}

}  // namespace haarvest
