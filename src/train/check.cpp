#include "haarvest/check.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/parallel.h"
#include "haarvest/samples.h"
#include "train/corpus/corpus.h"
#include "train/integral/backgrounds.h"
#include "train/plan.h"

namespace haarvest {
namespace {

constexpr std::size_t kExamples = 300;
constexpr Size kSquare{56, 56};
/// A channel model finds objects from about this size, which is the root of a box's area.
constexpr int kLeastSize = 8;
/// A box is odd if it is this many times as wide for its height, or as narrow, as a window or as
/// the usual box of its class. A channel model fits its boxes, so it bears more.
constexpr double kOddInWindow = 2;
constexpr double kOddInClass = 3;

struct Reading {
  const Scene* scene = nullptr;
  bool positive = false;
  bool validates = false;  ///< Then it only has to be readable.
  Size size;               ///< Empty if it could not be read.
  std::size_t hash = 0;
  std::string problem;
};

std::string name_of(const Scene& scene) {
  return scene.origin.empty() ? scene.file.string()
                              : scene.origin + ": " + scene.file.filename().string();
}

std::vector<Reading> read_all(const TrainingData& data, const ProgressCallback& progress) {
  constexpr std::size_t kBatch = 64;
  std::vector<Reading> readings;
  readings.reserve(data.positives.size() + data.negatives.size() + data.validation.size());
  for (const Scene& scene : data.positives) readings.push_back({&scene, true});
  for (const Scene& scene : data.negatives) readings.push_back({&scene, false});
  for (const Scene& scene : data.validation) readings.push_back({&scene, false, true});
  for (std::size_t first = 0; first < readings.size(); first += kBatch) {
    if (progress && !progress(first, readings.size())) fail("the check was cancelled");
    parallel_for(std::min(kBatch, readings.size() - first), [&](std::size_t i) {
      Reading& reading = readings[first + i];
      try {
        const auto picture = reading.scene->load(data.read);
        reading.size = picture->size();
        reading.hash = std::hash<std::string_view>()(bytes_of(*picture));
      } catch (const Error& error) {
        reading.problem = error.what();
      }
    });
  }
  return readings;
}

void find_duplicates(const std::vector<Reading>& readings, DataSummary& summary) {
  std::map<std::pair<int, std::size_t>, const Reading*> firsts;
  for (const Reading& reading : readings) {
    const Reading& first =
        *firsts.try_emplace({reading.size.width, reading.hash}, &reading).first->second;
    if (&first == &reading) continue;
    const bool teaches_both =
        first.positive && !reading.positive && !first.scene->objects(first.size).empty();
    summary.duplicates.push_back(
        fmt::format("{} is the same as {}{}", name_of(*reading.scene), name_of(*first.scene),
                    teaches_both ? ", so this background shows the object" : ""));
  }
}

struct Object {
  const Reading* reading = nullptr;
  Rect box;
  std::string_view class_name;
};

std::vector<Object> objects_in(const std::vector<Reading>& readings) {
  std::vector<Object> objects;
  for (const Reading& reading : readings) {
    for (const Annotation& box : reading.scene->annotations) {
      if (reading.positive && !box.ignored)
        objects.push_back({&reading, box.in_pixels(reading.size), box.name});
    }
  }
  return objects;
}

double aspect_of(Size size) { return static_cast<double>(size.width) / size.height; }

bool differ(double a, double b, double times) { return a > times * b || b > times * a; }

std::map<std::string_view, double> median_aspects(const std::vector<Object>& objects) {
  std::map<std::string_view, std::vector<double>> aspects;
  for (const Object& object : objects)
    aspects[object.class_name].push_back(aspect_of(object.box.size()));
  std::map<std::string_view, double> medians;
  for (auto& [name, all] : aspects) {
    std::ranges::sort(all);
    medians[name] = all[all.size() / 2];
  }
  return medians;
}

void remark_on_boxes(const std::vector<Object>& objects, DataSummary& summary) {
  const std::map<std::string_view, double> usual = median_aspects(objects);
  for (const Object& object : objects) {
    const Rect& box = object.box;
    const auto remark_if = [&](bool applies, std::string_view text) {
      if (!applies) return;
      summary.remarks.push_back(fmt::format("{}: the box {} {} {} {} {}",
                                            name_of(*object.reading->scene), box.x, box.y,
                                            box.width, box.height, text));
    };
    const Size picture = object.reading->size;
    const double aspect = aspect_of(box.size());
    remark_if(intersect(box, {0, 0, picture.width, picture.height}) != box,
              "overhangs the picture, whose edge will be extended");
    if (summary.needs_window) {
      remark_if(2 * box.area() < summary.window.area(), "is much smaller than the window");
      remark_if(differ(aspect, aspect_of(summary.window), kOddInWindow),
                "has a very different shape from the window");
    } else {
      remark_if(box.area() < std::int64_t{kLeastSize} * kLeastSize, "is too small to be found");
      remark_if(differ(aspect, usual.at(object.class_name), kOddInClass),
                "has a very different shape from others of its class");
    }
  }
}

void remark_on_backgrounds(const std::vector<Reading>& readings, DataSummary& summary) {
  const Size window = summary.window;
  for (const Reading& reading : readings) {
    if (!reading.positive &&
        (reading.size.width < window.width || reading.size.height < window.height)) {
      summary.remarks.push_back(name_of(*reading.scene) +
                                ": is smaller than the window, and will be passed over");
    }
  }
}

std::vector<Picture> cut_examples(const std::vector<Object>& objects, const PictureReader& read,
                                  Size size) {
  std::multimap<std::string_view, Picture> by_class;
  const Reading* loaded = nullptr;
  std::shared_ptr<const Picture> picture;
  for (std::size_t i = 0; i < objects.size(); i += objects.size() / kExamples + 1) {
    const auto& [reading, box, class_name] = objects[i];
    if (std::exchange(loaded, reading) != reading) picture = reading->scene->load(read);
    by_class.emplace(class_name, crop_in_colour(*picture, box, size));
  }
  std::vector<Picture> examples;
  examples.reserve(by_class.size());
  for (auto& [name, example] : by_class) examples.push_back(std::move(example));
  return examples;
}

}  // namespace

DataSummary check_data(const TrainingData& data, Size window, const ProgressCallback& progress) {
  DataSummary summary{.window = window};
  std::vector<Reading> readings = read_all(data, progress);
  for (const Reading& reading : readings) {
    if (!reading.problem.empty()) {
      summary.problems.push_back(reading.problem);
    } else if (reading.positive) {
      ++summary.positive_pictures;
      summary.ignored_regions += reading.scene->ignored(reading.size).size();
      for (const Rect& box : reading.scene->objects(reading.size))
        summary.boxes.push_back(box.size());
    } else if (!reading.validates) {
      ++summary.backgrounds;
      summary.background_pixels += reading.size.area();
    }
  }
  std::erase_if(readings, [](const Reading& reading) {
    return reading.validates || !reading.problem.empty();
  });
  find_duplicates(readings, summary);
  if (summary.boxes.empty()) {
    if (summary.positive_pictures > 0) summary.problems.emplace_back(kNoObjects);
    return summary;
  }
  std::stable_sort(summary.boxes.begin(), summary.boxes.end(),
                   [](Size a, Size b) { return a.area() < b.area(); });
  if (window.empty()) summary.window = choose_window(summary.boxes);
  summary.needs_window = !window.empty() || are_crops(data);
  try {
    if (!summary.needs_window) classes_to_learn(data);
  } catch (const Error& error) {
    summary.problems.emplace_back(error.what());
  }
  const auto is_background = [](const Reading& reading) {
    return leave_room(reading.scene->objects(reading.size), reading.size);
  };
  if (summary.needs_window && std::ranges::none_of(readings, is_background))
    summary.problems.emplace_back(kNoBackgrounds);
  const std::vector<Object> objects = objects_in(readings);
  remark_on_boxes(objects, summary);
  if (summary.needs_window) remark_on_backgrounds(readings, summary);
  const Size doubled{2 * summary.window.width, 2 * summary.window.height};
  summary.examples = cut_examples(objects, data.read, summary.needs_window ? doubled : kSquare);
  return summary;
}

}  // namespace haarvest
