#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "scene/frame_names.h"
#include "train/corpus/corpus.h"

namespace haarvest {
namespace {

/// No class gives up more than this share of its objects.
constexpr double kMostHeldOutShare = 0.6;

}  // namespace

void Corpus::hold_out_singly(double share, Random random) {
  const auto annotated =
      std::ssize(where([](const CorpusPicture& p) { return !p.objects.empty(); }));
  if (annotated < kLeastPicturesSingly) return;
  auto wanted = static_cast<int>(std::ceil(share * static_cast<double>(annotated)));
  for (const std::size_t i : random.permutation(positive_count_))
    pictures_[i].held_out = !pictures_[i].objects.empty() && wanted-- > 0;
}

void Corpus::hold_out_runs(double share, Random random, bool by_video) {
  using Run = std::vector<std::size_t>;
  const auto classes_in = [&](const Run& run) {
    std::vector<double> counts(class_count() + 1);  // The last counts pictures.
    for (const std::size_t i : run) {
      for (const TrueObject& object : pictures_[i].objects) ++counts[object.class_index];
      ++counts.back();
    }
    return counts;
  };
  const std::size_t annotated = where([](const auto& p) { return !p.objects.empty(); }).size();
  if (annotated < kLeastPicturesInRuns) return;
  const Run all = side(false);
  const std::vector<double> totals = classes_in(all);
  std::vector<double> held(totals.size());
  // A run is taken if that brings the classes nearer to their share, and the rarer a class, the
  // more it counts.
  const auto offer = [&](const Run& run) {
    const std::vector<double> more = classes_in(run);
    double gain = 0;
    for (std::size_t k = 0; k < totals.size(); ++k) {
      const auto miss = [&](double objects) { return std::pow(objects / totals[k] - share, 2); };
      gain += miss(held[k]) - miss(held[k] + more[k]);
      if (held[k] + more[k] > totals[k] * kMostHeldOutShare) gain = -HUGE_VAL;
    }
    if (gain <= 0) return;
    for (std::size_t k = 0; k < totals.size(); ++k) held[k] += more[k];
    for (const std::size_t i : run) pictures_[i].held_out = true;
  };

  // Neighbours in a list are often nearly the same picture, and so are a video's frames.
  const std::size_t length = std::clamp<std::size_t>(annotated / 60, 1, 8);
  std::vector<Run> runs;
  std::map<std::string, Run> videos;
  for (const std::size_t i : all) {
    const std::string video = by_video ? video_of_frame(pictures_[i].scene->file) : "";
    if (video.empty() && (runs.empty() || runs.back().size() == length)) runs.emplace_back();
    (video.empty() ? runs.back() : videos[video]).push_back(i);
  }
  for (const auto& [name, frames] : videos) runs.push_back(frames);
  for (const std::size_t number : random.permutation(runs.size())) offer(runs[number]);

  // A video that cannot be spared gives its end, or else the latest stretch that has what is
  // lacking.
  const auto is_lacking = [&] {
    return !std::ranges::equal(held, totals,
                               [&](double a, double b) { return 2 * a >= share * b; });
  };
  if (!is_lacking()) return;
  for (auto& [name, frames] : videos) {
    std::ranges::sort(frames, {}, [&](std::size_t i) { return pictures_[i].scene->file; });
    const auto count = static_cast<int>(std::ceil(share * static_cast<double>(frames.size())));
    for (auto end = frames.end(); end - frames.begin() >= count && !pictures_[end[-1]].held_out;
         end -= count) {
      if (end == frames.end() || is_lacking()) offer({end - count, end});
    }
  }
}

bool Corpus::is_judged_on_learnt_videos() const {
  const auto video = [&](std::size_t i) { return video_of_frame(pictures_[i].scene->file); };
  std::set<std::string> learnt;
  for (const std::size_t i : side(false)) learnt.insert(video(i));
  learnt.erase("");
  const std::vector<std::size_t> judged =
      where([](const CorpusPicture& p) { return p.held_out && !p.objects.empty(); });
  return 2 * std::ranges::count_if(judged, [&](auto i) { return learnt.contains(video(i)); }) >
         std::ssize(judged);
}

}  // namespace haarvest
