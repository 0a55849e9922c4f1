#include "train/judge/trial.h"

#include <algorithm>
#include <atomic>

#include "base/parallel.h"
#include "detect/opinions.h"
#include "detect/search.h"
#include "evaluate/matching.h"

namespace haarvest {

Trial::Trial(const Corpus& corpus, const std::vector<std::size_t>& pictures, const Cascade& model,
             ProgressMonitor& monitor, std::size_t most, bool in_gray)
    : corpus_(corpus), found_(std::min(pictures.size(), most)) {
  ModelInfo info = *model;
  info.needs_colour = false;  // A set may have a few gray pictures.
  const Search search({Cascade(model.branches(), info)});
  try {
    monitor.for_each(found_.size(), 16, "measuring the model", [&](std::size_t i) {
      const std::size_t index = pictures[i * pictures.size() / found_.size()];
      const std::shared_ptr<const Picture> picture = corpus.load(index);
      PictureView view = *picture;
      if (in_gray) view.cb = view.cr = {};
      found_[i].picture = index;
      found_[i].by_branch = search.find(view, {{.min_score = 0}, view.whole_size()});
    });
  } catch (const Interrupted& interrupted) {
    if (interrupted.reason != StopReason::kTimeLimit) throw;
    std::erase_if(found_, [](const Found& found) { return found.by_branch.empty(); });
  }
}

std::pair<std::vector<ScoredOutcome>, int> Trial::outcomes_of(const Cascade& model,
                                                              std::size_t number) const {
  const Search search({model});
  const Branch& branch = model.branches()[number];
  std::atomic<int> pictures = 0;
  constexpr double kMatch = 0.5;
  std::vector<std::vector<ScoredOutcome>> by_picture(found_.size());
  parallel_for(found_.size(), [&](std::size_t k) {
    const std::size_t index = found_[k].picture;
    std::vector<ScoredOutcome>& outcomes = by_picture[k];
    std::vector<Proposal> proposals =
        std::move(search.merge(found_[k].by_branch, corpus_[index].size)[number]);
    std::ranges::stable_sort(proposals, std::greater(), &Proposal::score);
    std::array<std::vector<ExactBox>, 3> boxes;
    auto& [candidates, objects, ignored] = boxes;
    for (const Proposal& proposal : proposals) candidates.push_back(exact(proposal.box));
    for (const auto& [box, class_index] : corpus_[index].objects) {
      if (std::ranges::count(branch.classes, class_index) > 0) objects.push_back(exact(box));
    }
    pictures += objects.empty() ? 0 : 1;
    for (const Rect& box : corpus_[index].ignored) ignored.push_back(exact(box));
    const auto matches = BoxMatcher(candidates, objects, ignored).match(kMatch, kMatch);
    for (std::size_t i = 0; i < matches.size(); ++i) {
      const bool right = matches[i].outcome == Outcome::kFound;
      if (!right && (matches[i].outcome != Outcome::kFalse || !corpus_[index].gives_negatives))
        continue;
      outcomes.push_back({proposals[i].score, right});
      if (branch.deep)
        outcomes.back().testimony =
            testimony_on(*branch.deep->channels, proposals[i], corpus_[index].size);
    }
  });
  std::vector<ScoredOutcome> all;
  for (const auto& outcomes : by_picture) all.insert(all.end(), outcomes.begin(), outcomes.end());
  return {std::move(all), pictures};
}

Cascade Trial::calibrated(const Cascade& model) const {
  std::vector<Branch> branches = model.branches();
  parallel_for(branches.size(), [&](std::size_t i) {
    if (std::optional<DeepPart>& deep = branches[i].deep)
      deep->beliefs = fit_beliefs(outcomes_of(model, i).first);
  });
  const Cascade believed(branches, *model);
  parallel_for(branches.size(), [&](std::size_t i) {
    const auto [outcomes, pictures] = outcomes_of(believed, i);
    branches[i].calibration = calibrate(outcomes, pictures);
  });
  return {std::move(branches), *model};
}

Evaluation Trial::evaluate(const Cascade& model) const {
  const Search search({model});
  std::vector<Scene> scenes(corpus_.all().size());
  std::vector<SceneDetections> all(found_.size());
  parallel_for(found_.size(), [&](std::size_t k) {
    const std::size_t index = found_[k].picture;
    const CorpusPicture& picture = corpus_[index];
    scenes[index].annotations = picture.scene->annotations;
    // Where not every object has a box, no detection can be called false.
    if (!picture.gives_negatives) scenes[index].annotations.push_back({0, 0, 1, 1, true, true});
    all[k] = {index, picture.size,
              search.report(search.merge(found_[k].by_branch, picture.size), picture.size,
                            {DetectOptions()})};
    for (Detection& detection : all[k].detections)
      detection.box = confined(detection.box, picture.size);
  });
  return score_detections(scenes, all,
                          {.detector_classes = model->classes,
                           .threshold = model->min_score,
                           .one_class = model->classes.size() < 2});
}

}  // namespace haarvest
