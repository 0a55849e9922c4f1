#include "jobs/redact_regions.h"

#include <algorithm>
#include <map>

#include "base/errors.h"
#include "base/text.h"
#include "dataset/folders.h"
#include "haarvest/media.h"
#include "image/turned_box.h"
#include "jobs/saved_labels.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

/// The pictures whose names differ only in their numbers, in counting order.
std::vector<std::vector<Redaction*>> numbered_series(std::span<Redaction> pictures) {
  std::map<fs::path, std::vector<Redaction*>> by_pattern;
  for (Redaction& job : pictures) {
    std::string name = job.input.source.filename().string();
    std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
    by_pattern[job.input.source.parent_path() / name].push_back(&job);
  }
  std::vector<std::vector<Redaction*>> all;
  for (auto& [pattern, series] : by_pattern) {
    std::ranges::sort(series, {},
                      [](const Redaction* job) { return counting_order(job->input.shown); });
    all.push_back(std::move(series));
  }
  return all;
}

/// Judged by a few pairs of neighbours.
bool looks_like_frames(const std::vector<Redaction*>& series) {
  constexpr std::size_t kPairs = 8;
  if (series.size() <= kPairs) return false;
  std::size_t alike = 0;
  for (std::size_t pair = 0; pair < kPairs; ++pair) {
    const std::size_t at = pair * (series.size() - 1) / kPairs;
    try {
      if (could_be_neighbours(read_picture(series[at]->input.source),
                              read_picture(series[at + 1]->input.source)))
        ++alike;
    } catch (const Error&) {
      continue;  // It is named when its turn comes.
    }
  }
  return 2 * alike > kPairs;
}

void search_as_frames(const std::vector<Redaction*>& series, Redactor redactor,
                      Observer& observer) {
  observer.note(fmt::format("Taking {} to {} as the frames of a video.",
                            series.front()->input.shown, series.back()->input.shown));
  std::vector<Redaction*> searched;
  for (Redaction* job : series) {
    if (observer.cancelled()) fail("interrupted, and nothing is written");
    observer.progress(static_cast<double>(searched.size()) / static_cast<double>(series.size()),
                      "searching");
    try {
      const Picture picture = read_picture(job->input.source);
      located(job->input.shown, [&] { redactor.add_frame(picture); });
      searched.push_back(job);
    } catch (const Error& error) {
      job->problem = error.what();
    }
  }
  const std::vector<std::vector<Rect>> regions = redactor.regions_by_frame();
  for (std::size_t i = 0; i < searched.size(); ++i) searched[i]->followed = regions[i];
}

}  // namespace

void follow_numbered(std::span<Redaction> pictures, std::optional<bool> are_frames,
                     const Detector& detector, const RedactOptions& options, Observer& observer) {
  for (const std::vector<Redaction*>& series : numbered_series(pictures)) {
    if (are_frames ? *are_frames : looks_like_frames(series))
      search_as_frames(series, Redactor(detector, options), observer);
  }
}

void search_alone(Redaction& job, const Redactor& redactor) {
  constexpr double kSameObject = 0.4;
  const Picture picture = read_picture(job.input.source);
  job.found = located(job.input.shown, [&] { return redactor.examine(picture); });
  // An object that was both found and followed gets one region, which holds both.
  std::erase_if(job.followed, [&](const Rect& box) {
    const auto same = std::ranges::find_if(job.found.regions, [&](const Detection& found) {
      return overlap(found.box, box) >= kSameObject;
    });
    if (same != job.found.regions.end()) same->box = enclosing(same->box, box);
    return same != job.found.regions.end();
  });
}

void take_regions(const fs::path& file, double margin, std::vector<Redaction>& jobs,
                  Observer& observer) {
  std::map<fs::path, const Scene*> by_file;
  const std::vector<Scene> scenes = read_regions(file, observer);
  for (const Scene& scene : scenes) by_file[Folders().absolute(scene.file)] = &scene;
  for (Redaction& job : jobs) {
    try {
      const auto listed = by_file.find(Folders().absolute(job.input.source));
      if (listed == by_file.end())
        fail("{}: {} does not list it, so it is not copied; list it, with or without boxes",
             job.input.shown, file.string());
      const Size size = listed->second->size(read_picture);
      for (const Annotation& box : listed->second->annotations)
        job.followed.push_back(with_margin(box.in_pixels(size), margin));
    } catch (const Error& error) {
      job.problem = error.what();
    }
  }
}

void tell_doubts(std::span<const Redaction> jobs, Observer& observer) {
  constexpr std::size_t kMostNamed = 5;
  std::vector<const Redaction*> doubtful;
  for (const Redaction& job : jobs) {
    if (!job.problem.empty()) continue;
    if (job.found.regions.empty() && job.followed.empty()) {
      observer.warn(job.input.shown + ": nothing was found to hide");
    } else if (!job.found.has_sure) {
      observer.warn(job.input.shown + ": only doubtful regions were found and hidden");
    } else if (job.found.doubt > 0) {
      doubtful.push_back(&job);
    }
  }
  if (doubtful.empty()) return;
  std::ranges::stable_sort(doubtful, std::greater(),
                           [](const Redaction* job) { return job->found.doubt; });
  std::string names;
  for (const Redaction* job : std::span(doubtful).first(std::min(doubtful.size(), kMostNamed)))
    names += "\n  " + job->input.shown;
  observer.note("Least sure of:" + names);
}

}  // namespace haarvest
