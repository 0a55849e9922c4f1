#include "train/judge/measure.h"

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/errors.h"
#include "base/rounding.h"
#include "model/provenance.h"
#include "train/deep/pretrained.h"
#include "train/judge/trial.h"
#include "train/judge/verdict.h"

namespace haarvest {
namespace {

/// A model is refused gray pictures if it keeps less than this share of its mAP50 on them.
constexpr double kBearsGray = 0.5;
/// Enough to tell whether the model bears gray.
constexpr std::size_t kMostInGray = 24;

/// A part of the deep channels that a model may do without.
struct Part {
  const char* name;
  /// What it usually adds, as shares of what the model lacks of a perfect mAP50 and mAP50-95.
  double of_map50;
  double of_map50_95;
  /// False if there is none to take.
  bool (*take_from)(DeepChannels&);
};

constexpr std::array<Part, 3> kParts{{{"the deep proposer", 0.1, 0,
                                       [](DeepChannels& deep) {
                                         if (!deep.proposer) return false;
                                         deep.proposer.reset();
                                         deep.backbone =
                                             deep::pretrained_backbone(deep::kRefinerLevels);
                                         return true;
                                       }},
                                      {"the deep refiner's second cut", 0, 0.013,
                                       [](DeepChannels& deep) {
                                         if (deep.refiner) deep.refiner->orientations.resize(1);
                                         return deep.refiner.has_value();
                                       }},
                                      {"the deep refiner", 0, 0.06, [](DeepChannels& deep) {
                                         return std::exchange(deep.refiner, {}).has_value();
                                       }}}};

/// Whether it adds enough to the mean of mAP50 and mAP50-95. On twenty pictures the measured gain
/// errs by more than the true gain varies between sets, so it is drawn towards the usual one.
bool earns_its_time(const Part& part, const Evaluation& with, const Evaluation& without) {
  constexpr double kWorthwhile = 0.0025;
  constexpr double kImaginedPictures = 100;
  const auto pictures = static_cast<double>(with.scenes);
  // Nor do a few pictures show that a model lacks nothing.
  const auto lack = [&](double figure) { return (pictures * (1 - figure) + 1) / (pictures + 2); };
  const double usual = part.of_map50 * lack(without.uncapped_map50()) +
                       part.of_map50_95 * lack(without.uncapped_map50_95());
  const double measured = (with.uncapped_map50() - without.uncapped_map50() +
                           with.uncapped_map50_95() - without.uncapped_map50_95()) /
                          2;
  return std::lerp(usual, measured, pictures / (pictures + kImaginedPictures)) >= kWorthwhile;
}

/// Whether it lacks far more of a perfect score than chance explains, as heads with too little
/// training do. Each head may then seem harmless beside the other.
bool is_clearly_worse(const Evaluation& figures, const Evaluation& other) {
  constexpr double kFactor = 1.5;
  constexpr double kMargin = 0.01;
  const auto lack = [](const Evaluation& of) {
    return 1 - (of.uncapped_map50() + of.uncapped_map50_95()) / 2;
  };
  return lack(figures) > kFactor * lack(other) + kMargin;
}

std::string text_of(const Evaluation& figures) {
  return fmt::format("mAP50 {:.1f} and mAP50-95 {:.1f}", 100 * figures.uncapped_map50(),
                     100 * figures.uncapped_map50_95());
}

/// With true confidences, F1 is greatest from half of itself (Lipton and others, 2014). That is far
/// steadier than the best threshold of a few held-out pictures.
float default_threshold(const Evaluation& evaluation) {
  constexpr double kLeast = 0.25;
  return static_cast<float>(
      std::round(100 * std::max(evaluation.f1(evaluation.at_best_f1()) / 2, kLeast)) / 100);
}

Cascade with_heads(const Cascade& model, DeepChannels deep) {
  const auto shared = std::make_shared<const DeepChannels>(std::move(deep));
  std::vector<Branch> branches = model.branches();
  for (Branch& branch : branches) branch.deep.value().channels = shared;
  return {std::move(branches), *model};
}

/// Calibrates the model, and sets its threshold. Without objects to judge by, there are no figures.
std::optional<Evaluation> settle(const Trial& trial, Cascade& model) {
  model = trial.calibrated(model);
  const Evaluation rough = trial.evaluate(model);
  if (rough.objects.empty()) return std::nullopt;
  ModelInfo info = *model;
  info.min_score = default_threshold(rough);
  Evaluation figures = trial.evaluate(Cascade(model.branches(), info));
  note(info.provenance, kHeldOutNote,
       fmt::format("{} on {}", text_of(figures), counted(figures.scenes, "picture")));
  model = Cascade(model.branches(), std::move(info));
  return figures;
}

/// The deep model, holding what was settled for its trees alone.
Cascade remembering(const Cascade& model, const Cascade& alone) {
  DeepChannels deep = *deep_channels_of(model);
  deep.cascade_min_score = alone->min_score;
  std::vector<Branch> branches = with_heads(model, std::move(deep)).branches();
  for (std::size_t i = 0; i < branches.size(); ++i)
    branches[i].deep.value().cascade_calibration = alone.branches()[i].calibration.value();
  ModelInfo info = *model;
  note(info.provenance, kCascadeHeldOutNote, note_of(alone->provenance, kHeldOutNote));
  return {std::move(branches), std::move(info)};
}

/// Whether enough objects show that the cues lose hardly any of those that the trees are sure of,
/// in any class. A deep proposer that has had little training sees too few.
bool are_safe_cues(const Evaluation& cued, const Evaluation& of_trees) {
  constexpr int kLeastObjects = 10;
  constexpr int kObjectsForEachLoss = 40;
  constexpr double kFaint = 0.02;
  if (cued.objects.size() != of_trees.objects.size()) return false;  // Time ran out.
  std::vector<int> sure(cued.classes.size());
  std::vector<int> lost(sure.size());
  for (std::size_t i = 0; i < cued.objects.size(); ++i) {
    const LabelledObject& object = of_trees.objects[i];
    if (object.score.value_or(0) < of_trees.threshold) continue;
    ++sure[object.class_index];
    lost[object.class_index] += cued.objects[i].score.value_or(0) < kFaint ? 1 : 0;
  }
  return std::reduce(sure.begin(), sure.end()) >= kLeastObjects &&
         std::ranges::equal(lost, sure, [](int a, int b) { return a * kObjectsForEachLoss <= b; });
}

/// The model's trial. It gets cues from its deep proposer if they prove safe.
Trial trial_with_cues(const std::function<Trial(const Cascade&)>& trial_of,
                      const Evaluation& of_trees, Cascade& model) {
  DeepChannels deep = *deep_channels_of(model);
  if (!deep.proposer) return trial_of(model);
  deep.proposer->gives_cues = true;
  const Cascade cued = with_heads(model, std::move(deep));
  Trial trial = trial_of(cued);
  if (!are_safe_cues(trial.evaluate(cued), of_trees)) return trial_of(model);
  model = cued;
  return trial;
}

/// Percentage points, to a tenth.
double points(double share) { return rounded_to_parts(100 * share, 10); }

/// Takes out each part that does not earn its time. `lines` get what each gives.
Cascade without_idle_parts(const Trial& trial, Cascade model, std::vector<std::string>& lines) {
  Evaluation figures = trial.evaluate(model = trial.calibrated(model));
  for (const Part& part : kParts) {
    DeepChannels fewer = *deep_channels_of(model);
    if (!part.take_from(fewer)) continue;
    const Cascade lesser = with_heads(model, std::move(fewer));
    Evaluation without = trial.evaluate(lesser);
    const bool earns = earns_its_time(part, figures, without);
    lines.push_back(fmt::format("- It {} {}, which there gives {:+.1f} and {:+.1f}.",
                                earns ? "keeps" : "leaves out", part.name,
                                points(figures.uncapped_map50() - without.uncapped_map50()),
                                points(figures.uncapped_map50_95() - without.uncapped_map50_95())));
    if (earns) continue;
    model = lesser;
    figures = std::move(without);
  }
  return model;
}

void measure_on_held_out(const Corpus& corpus, ProgressMonitor& monitor, TrainResult& result) {
  const auto trial_of = [&](const Cascade& model) {
    return Trial(corpus, corpus.side(true), model, monitor);
  };
  Cascade& model = result.cascade.value();
  Cascade alone = without_deep_channels(model);
  std::optional<Evaluation> of_trees = settle(trial_of(alone), alone);
  if (deep_channels_of(model) != nullptr && !of_trees) return;
  std::vector<std::string> lines;
  if (deep_channels_of(model) != nullptr) {
    const Trial trial = trial_with_cues(trial_of, *of_trees, model);
    model = remembering(model, alone);
    const bool had_proposer = deep_channels_of(model)->proposer.has_value();
    model = without_idle_parts(trial, model, lines);
    const DeepChannels& kept = *deep_channels_of(model);
    // Without the deep proposer, the trees and the refiner look at other places.
    std::optional<Trial> again;
    if (had_proposer && !kept.proposer && kept.refiner) again.emplace(trial_of(model));
    if (kept.proposer || kept.refiner)
      result.held_out = settle(again && !again->is_empty() ? *again : trial, model);
    const std::string with =
        result.held_out ? ", and with deep channels " + text_of(*result.held_out) : "";
    if (result.held_out && is_clearly_worse(*result.held_out, *of_trees)) {
      result.held_out.reset();
      lines = {"- It leaves out the deep channels."};
    }
    monitor.note(fmt::format("On the held-out pictures the trees alone reach {}{}.\n{}",
                             text_of(*of_trees), with, fmt::join(lines, "\n")));
  }
  if (result.held_out) return;
  model = alone;
  result.held_out = std::move(of_trees);
}

}  // namespace

void measure(const Corpus& corpus, ProgressMonitor& monitor, TrainResult& result) {
  monitor.begin_finishing();
  if (corpus.has_held_out()) measure_on_held_out(corpus, monitor, result);
  if (result.held_out) result.quality = quality_of(*result.held_out, corpus);
  const Cascade& model = result.cascade.value();
  if (!model->uses_colour) return;
  const Evaluation gray =
      Trial(corpus, corpus.side(true), model, monitor, kMostInGray, true).evaluate(model);
  ModelInfo info = *model;
  info.needs_colour = !gray.objects.empty() &&
                      gray.uncapped_map50() <
                          kBearsGray * (result.held_out ? result.held_out->uncapped_map50() : 1);
  result.cascade = Cascade(model.branches(), std::move(info));
}

}  // namespace haarvest
