#include "haarvest/check.h"

#include <algorithm>
#include <map>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/parallel.h"
#include "haarvest/samples.h"

namespace haarvest {
namespace {

constexpr std::size_t kExamples = 300;

struct Reading {
  const Scene* scene = nullptr;
  bool positive = false;
  Size size;  ///< Empty if it could not be read.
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
  readings.reserve(data.positives.size() + data.negatives.size());
  for (const Scene& scene : data.positives) readings.push_back({&scene, true});
  for (const Scene& scene : data.negatives) readings.push_back({&scene, false});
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

void remark_on(const Reading& reading, DataSummary& summary) {
  const Size window = summary.window;
  const auto remark = [&](const std::string& text) {
    summary.remarks.push_back(name_of(*reading.scene) + ": " + text);
  };
  if (!reading.positive) {
    if (reading.size.width < window.width || reading.size.height < window.height) {
      remark("is smaller than the window, and will be passed over");
    }
    return;
  }
  for (const Rect& box : reading.scene->objects(reading.size)) {
    const std::string name =
        fmt::format("the box {} {} {} {}", box.x, box.y, box.width, box.height);
    if (intersect(box, {0, 0, reading.size.width, reading.size.height}) != box) {
      remark(name + " overhangs the picture, whose edge will be extended");
    }
    if (2 * box.area() < window.area()) remark(name + " is much smaller than the window");
    const double stretch = static_cast<double>(box.width) * window.height /
                           (static_cast<double>(box.height) * window.width);
    if (std::max(stretch, 1 / stretch) > 2)
      remark(name + " has a very different shape from the window");
  }
}

void cut_examples(const std::vector<Reading>& readings, const PictureReader& read,
                  DataSummary& summary) {
  const Size size{2 * summary.window.width, 2 * summary.window.height};
  const std::size_t stride = summary.boxes.size() / kExamples + 1;
  std::size_t number = 0;
  for (const Reading& reading : readings) {
    if (!reading.positive) break;
    std::shared_ptr<const GrayImage> picture;
    for (const Rect& box : reading.scene->objects(reading.size)) {
      if (number++ % stride != 0) continue;
      if (!picture) picture = reading.scene->load(read);
      summary.examples.push_back(crop_to(*picture, box, size));
    }
  }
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
    } else {
      ++summary.backgrounds;
      summary.background_pixels += reading.size.area();
    }
  }
  std::erase_if(readings, [](const Reading& reading) { return !reading.problem.empty(); });
  find_duplicates(readings, summary);
  if (summary.boxes.empty()) {
    if (summary.positive_pictures > 0)
      summary.problems.emplace_back(
          "the positives hold no objects: no picture has a box that counts");
    return summary;
  }
  std::stable_sort(summary.boxes.begin(), summary.boxes.end(),
                   [](Size a, Size b) { return a.area() < b.area(); });
  if (window.empty()) summary.window = choose_window(summary.boxes);
  for (const Reading& reading : readings) remark_on(reading, summary);
  cut_examples(readings, data.read, summary);
  return summary;
}

}  // namespace haarvest
