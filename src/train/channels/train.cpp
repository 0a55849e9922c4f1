#include "train/channels/train.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/bytes.h"
#include "base/errors.h"
#include "detect/sizes.h"
#include "image/subpixels.h"
#include "model/describe.h"
#include "model/provenance.h"
#include "train/channels/flash_budget.h"
#include "train/channels/grouping.h"
#include "train/channels/proposer_trainer.h"
#include "train/channels/refiner_trainer.h"
#include "train/channels/schedule.h"
#include "train/channels/symmetry.h"
#include "train/checkpoint.h"
#include "train/deep/pretrained.h"
#include "train/deep/proposer_trainer.h"
#include "train/deep/refiner_trainer.h"
#include "train/judge/advice.h"
#include "train/judge/calibration.h"
#include "train/judge/measure.h"
#include "train/judge/trial.h"
#include "train/options.h"

namespace haarvest::channels {
namespace {

constexpr int kCheckpointVersion = 2;
/// Of a time limit. A model with deep channels is measured twice, and more slowly.
constexpr double kLearningShare = 0.75;
constexpr double kDeepLearningShare = 0.65;
/// Until held-out pictures give a better one.
constexpr float kUsualThreshold = 0.4F;

constexpr const char* kShrunkNote = "shrunk";

Augmentation augmentation_of(const TrainOptions& options) {
  return {options.mirror.value_or(false), options.jitter.rotation, options.jitter.light};
}

/// Such a run knew no videos, and shrank large pictures in another way, which gave them another
/// checksum.
bool is_from_earlier_release(const SavedRun& saved) { return saved.model->picture_size == 0; }

/// A tenth of the pictures with objects are smaller.
int small_picture_size(const Corpus& corpus) {
  std::vector<double> sizes;
  for (const CorpusPicture& picture : corpus.all()) {
    if (!picture.objects.empty()) sizes.push_back(size_of(picture.size));
  }
  std::ranges::sort(sizes);
  return static_cast<int>(sizes[sizes.size() / 10]);
}

/// JPEG leaves a gray photograph with a little colour, and a tinted one has the same all over.
bool shows_colour(const Picture& picture) {
  constexpr int kNoise = 6;
  return picture.has_colour() &&
         std::ranges::any_of(std::array{&picture.cb, &picture.cr}, [](const GrayImage* plane) {
           std::uint8_t low = UINT8_MAX;
           std::uint8_t high = 0;
           return std::any_of(plane->row(0), plane->row(plane->height()), [&](std::uint8_t level) {
             low = std::min(low, level);
             high = std::max(high, level);
             return high - low > kNoise;
           });
         });
}

/// A step depends only on the seed and the steps before it, so the model so far is all that a
/// checkpoint needs.
class Run {
 public:
  Run(Corpus& corpus, std::vector<Branch> branches, ModelInfo info, TrainOptions options, bool deep,
      ProgressMonitor& monitor)
      : options_(std::move(options)),
        monitor_(monitor),
        augmentation_(augmentation_of(options_)),
        corpus_(corpus),
        branches_(std::move(branches)),
        info_(std::move(info)),
        flash_(options_, branches_, info_.classes, corpus.bytes_in_hand()),
        checkpoints_(options_),
        is_deep_(deep),
        plan_(plan_steps(corpus, branches_, options_, deep)) {}

  TrainResult train(const std::optional<SavedRun>& saved, std::size_t cache_bytes) {
    read_pictures(cache_bytes);
    say_what_was_chosen();
    if (!options_.mirror) choose_mirroring(saved);
    if (saved) resume(*saved);
    TrainResult result;
    try {
      while (steps_ < plan_.size()) take_step();
    } catch (const Interrupted& interrupted) {
      const bool has_model =
          steps_ >= (interrupted.reason == StopReason::kCancelled ? 1 : branches_.size());
      if (!has_model) throw;
      result.stop = interrupted.reason;
    }
    if (hurried_ && result.stop != StopReason::kCancelled) result.stop = StopReason::kTimeLimit;
    if (result.stop == StopReason::kTimeLimit) checkpoints_.flush();
    try {
      if (result.stop != StopReason::kCancelled) start_calibrations();
      result.cascade = model_so_far();
      if (result.stop != StopReason::kCancelled) {
        measure(corpus_, monitor_, result);
        result.advice = advise(corpus_, options_, result, monitor_);
      }
    } catch (const Interrupted& interrupted) {
      result.stop = interrupted.reason;
    }
    result.explanation = result.stop == StopReason::kCancelled   ? kUnfinished
                         : result.stop == StopReason::kTimeLimit ? "the time limit was reached"
                                                                 : "every class has all its trees";
    result.stages = reports_;
    return result;
  }

 private:
  /// It learns colour if at least a tenth of the pictures have any.
  void read_pictures(std::size_t cache_bytes) {
    std::vector<std::uint32_t> sums(corpus_.all().size());
    std::atomic<std::size_t> coloured = 0;
    corpus_.read(corpus_.where([](const CorpusPicture&) { return true; }), cache_bytes,
                 [&](std::size_t i, const Picture& picture, const Octaves& octaves) {
                   coloured += shows_colour(picture) ? 1 : 0;
                   for (const Plane plane : {kLuma, kBlue, kRed}) {
                     if (plane == kLuma || octaves.has_colour())
                       sums[i] =
                           checksum(bytes_of(GrayImage(octaves.octave(plane, 2).pixels)), sums[i]);
                   }
                 });
    info_.uses_colour = options_.colour && 10 * coloured >= sums.size();
    for (std::size_t i = 0; i < sums.size(); ++i) {
      std::string text = std::to_string(sums[i]);
      for (const auto& [box, class_index] : corpus_[i].objects)
        text += fmt::format(" {} {} {} {} {}", box.x, box.y, box.width, box.height, class_index);
      for (const Rect& box : corpus_[i].ignored) text += fmt::format(" {} {}", box.x, box.area());
      checksum_ = checksum(text, checksum_);
    }
  }

  void say_what_was_chosen() const {
    const std::size_t learnt = corpus_.side(false).size();
    monitor_.note(fmt::format("Training {} channel features{} on {} in {}; {} held out.",
                              info_.uses_colour ? "colour" : "gray",
                              is_deep_ ? " and deep channels" : "",
                              counted(corpus_.object_count(), "object"), counted(learnt, "picture"),
                              counted(corpus_.all().size() - learnt, "more is", "more are")));
    for (const Branch& branch : branches_) {
      monitor_.note(fmt::format(
          "- {}: {} cells, for objects of {} to {} pixels{}",
          name_of(branch.classes, info_.classes), to_text(branch.channel_cascade().object),
          branch.sizes.value().least, branch.sizes.value().greatest,
          branch.classes.size() > 1 ? "; being alike, they share their trees" : ""));
    }
    if (flash_.share() < 1) {
      monitor_.note(fmt::format(
          "The refiners have {:.0f}% of their trees, so that a C export fits {} KB of flash.",
          std::ceil(100 * flash_.share()), flash_.kilobytes()));
    }
    if (options_.scene_negatives) {
      monitor_.note(
          "The unlabelled parts of the pictures count as background, so every object in them needs "
          "a box.");
    }
  }

  /// Objects at every angle would seem to face both ways, whatever they are.
  void choose_mirroring(const std::optional<SavedRun>& saved) {
    augmentation_.mirror =
        saved ? note_of(saved->model->provenance, "mirror") == "true"
              : !augmentation_.is_turning() && has_mirror_symmetry(corpus_, monitor_);
    if (augmentation_.mirror) {
      options_.mirror = true;
      monitor_.note(
          "The objects face both ways, so their mirror images count as objects too; "
          "`mirror=false` prevents that.");
    }
  }

  Provenance provenance() const {
    TrainOptions resolved = options_;
    resolved.features = FeatureType::kChannels;
    resolved.method = Method::kBootstrap;
    resolved.flash_kilobytes = flash_.kilobytes();
    Provenance notes;
    note_options(notes, describe(resolved),
                 {"features", "method", "one_class", "colour", "effort", "mirror",
                  "validation_share", "scene_negatives", "seed"});
    if (flash_.kilobytes() > 0) note_options(notes, describe(resolved), {"flash"});
    if (is_deep_) note(notes, kDeepNote, true);
    note(notes, "rotation", augmentation_.rotation);
    note(notes, "light", augmentation_.light);
    note(notes, "samples", flash_.recipe(options_.effort, 1).score_head.samples);
    if (!corpus_.where([](const CorpusPicture& picture) { return picture.shrink > 1; }).empty())
      note(notes, kShrunkNote, true);
    note(notes, "positives",
         fmt::format("{} in {} (checksum {:08x})", counted(corpus_.object_count(), "object"),
                     counted(corpus_.side(false).size(), "picture"), checksum_));
    return notes;
  }

  /// With the branches that have a proposer.
  Cascade model_so_far() const {
    std::vector<Branch> branches = branches_;
    branches.resize(std::min(steps_, branches.size()));
    ModelInfo info = info_;
    info.provenance = provenance();
    note(info.provenance, kStoppedNote, kUnfinished);
    return {std::move(branches), std::move(info)};
  }

  void resume(const SavedRun& saved) {
    Provenance now = provenance();
    if (!is_deep_ && !note_of(saved.model->provenance, kDeepNote).empty())
      note(now, kDeepNote, false);
    if (is_from_earlier_release(saved) && !note_of(now, kShrunkNote).empty())
      std::erase_if(now, [](const auto& entry) {
        return entry.first == kShrunkNote || entry.first == "positives";
      });
    require_same_run(options_.checkpoint, saved.model->provenance, now);
    steps_ = full_steps_ =
        located(options_.checkpoint.string(), [&] { return saved.header["steps"].natural(); });
    if (steps_ == 0) return;
    located(options_.checkpoint.string(), [&] {
      reports_ = read_reports(saved.header["reports"]);
      if (saved.model.integral() != nullptr || saved.model->classes != info_.classes ||
          steps_ > plan_.size() ||
          saved.model.branches().size() != std::min(steps_, branches_.size())) {
        fail("belongs to a run with other classes; leave `resume` out to start afresh");
      }
    });
    std::ranges::copy(saved.model.branches(), branches_.begin());
    monitor_.note(fmt::format("Resuming after {} of {}.", steps_, counted(plan_.size(), "step")));
  }

  double share_done(std::size_t steps) const {
    const auto cost_of = [&](std::size_t count) {
      return std::accumulate(plan_.begin(), plan_.begin() + static_cast<std::ptrdiff_t>(count), 0.0,
                             [](double sum, const Step& step) { return sum + step.cost; });
    };
    return cost_of(steps) / cost_of(plan_.size());
  }

  const BranchData& data_of(const std::vector<int>& classes) {
    return data_.try_emplace(classes, corpus_, classes, augmentation_, info_.uses_colour, monitor_)
        .first->second;
  }

  void learn(const Step& step, double effort, StepTimer& timer) {
    const Random random = Random(options_.seed).fork(100 + steps_);
    Branch& branch = branches_[step.branch];
    if (step.is_deep()) {
      std::vector<int> classes(corpus_.class_count());
      std::iota(classes.begin(), classes.end(), 0);
      const BranchData& data = data_of(classes);
      const deep::DeepPlan plan =
          deep::plan_heads(corpus_, effort, flash_.recipe(options_.effort, 1).sample_bytes);
      DeepChannels heads = branch.deep
                               ? *branch.deep->channels
                               : DeepChannels{.backbone = deep::pretrained_backbone(plan.levels()),
                                              .cascade_min_score = info_.min_score};
      if (step.kind == Step::Kind::kDeepProposer) {
        heads.proposer = train_proposer(data, heads.backbone, plan.proposer.value(), random, timer);
      } else {
        heads.refiner = train_refiner(data, branches_, heads, plan.refiner, random, timer);
      }
      const auto shared = std::make_shared<const DeepChannels>(std::move(heads));
      for (Branch& each : branches_) each.deep = {shared};
      return;
    }
    const BranchData& data = data_of(branch.classes);
    const Recipe recipe = recipe_for(flash_, effort, branch.classes.size(), is_deep_);
    if (step.kind == Step::Kind::kProposer) {
      train_proposer(data, recipe, random, timer, branch);
    } else {
      branch.refiners = {train_refiner(data, branch, recipe, random, timer)};
    }
  }

  /// Of the trees alone, on some of the held-out pictures.
  const Evaluation& trees_figures() {
    constexpr std::size_t kEnough = 32;
    if (trees_figures_) return *trees_figures_;
    const Cascade trees = without_deep_channels(model_so_far());
    return trees_figures_.emplace(
        corpus_.has_held_out()
            ? Trial(corpus_, corpus_.side(true), trees, monitor_, kEnough).evaluate(trees)
            : Evaluation());
  }

  void take_step() {
    const Stopwatch stopwatch;
    const Step step = plan_[steps_].is_deep() ? following(plan_[steps_], trees_figures(), corpus_)
                                              : plan_[steps_];
    const std::string name =
        step.is_deep() ? "deep channels" : name_of(branches_[step.branch].classes, info_.classes);
    StepTimer timer(monitor_, name, share_done(steps_), share_done(steps_ + 1),
                    (is_deep_ ? kDeepLearningShare : kLearningShare) * options_.time_limit_seconds);
    // Under a time limit a step takes the effort that it has time for.
    const double effort = std::min(
        options_.effort, std::max(timer.allowed_seconds() / (step.cost * slowness_), kLeastEffort));
    learn(step, effort * step.effort, timer);
    ++steps_;
    slowness_ = stopwatch.seconds() / (step.cost * effort);
    hurried_ |= timer.hurried() || effort < options_.effort;
    if (!hurried_) full_steps_ = steps_;

    const Cascade model = model_so_far();
    const int before = reports_.empty() ? 0 : reports_.back().total_learners;
    reports_.push_back({.number = static_cast<int>(steps_),
                        .learners = model.weak_count() - before,
                        .total_learners = model.weak_count(),
                        .seconds = stopwatch.seconds(),
                        .summary = fmt::format("Step {} of {}: the {}{}", steps_, plan_.size(),
                                               step.name(), step.is_deep() ? "" : " for " + name)});
    // What was hurried is done again on resuming, so that the model is that of an unbroken run.
    if (!hurried_ || steps_ == 1) {
      checkpoints_.offer([&] {
        return format_checkpoint(kCheckpointVersion,
                                 {{"steps", full_steps_}, {"reports", to_json(reports_)}}, model,
                                 [](std::string&) {});
      });
    }
    monitor_.report(reports_.back(), [&] { return Cascade(model); });
  }

  /// As they are with no held-out picture to go by.
  void start_calibrations() {
    for (Branch& branch : branches_) {
      branch.calibration = calibrate({}, 0);
      if (branch.deep) branch.deep->cascade_calibration = calibrate({}, 0);
    }
  }

  TrainOptions options_;  ///< With `mirror` set, if the run chooses it.
  ProgressMonitor& monitor_;

  Augmentation augmentation_;
  Corpus& corpus_;
  std::uint32_t checksum_ = 0;
  std::vector<Branch> branches_;
  ModelInfo info_;
  const FlashBudget flash_;
  CheckpointWriter checkpoints_;
  const bool is_deep_;
  const std::vector<Step> plan_;
  std::map<std::vector<int>, BranchData> data_;  ///< By classes. Tracing outlines takes time.
  std::optional<Evaluation> trees_figures_;
  std::size_t steps_ = 0;
  std::size_t full_steps_ = 0;  ///< Those before the first that was hurried.
  bool hurried_ = false;
  double slowness_ = 1;  ///< Of this machine against the steps' costs, going by the last step.
  std::vector<StageReport> reports_;
};

}  // namespace

TrainResult train_branches(const TrainingData& data, TrainOptions options,
                           ProgressMonitor& monitor) {
  make_recipe(options.effort, {options.memory_megabytes});  // Refuses a hopeless budget at once.
  const std::optional<SavedRun> saved =
      options.resume ? read_checkpoint(options.checkpoint, kCheckpointVersion) : std::nullopt;
  Corpus corpus(data, options, monitor,
                saved && is_from_earlier_release(*saved) ? Corpus::Holding::kInRuns
                                                         : Corpus::Holding::kByVideo);
  const std::vector<Branch> branches = plan_branches(corpus, augmentation_of(options).is_turning());
  const ModelInfo info{.classes = corpus.class_names(),
                       .min_score = kUsualThreshold,
                       .picture_size = small_picture_size(corpus)};
  corpus.shrink([&](Size picture) { return harmless_shrink({branches, info}, picture, {}); });
  if (saved && options.flash_kilobytes == 0)
    restore_options(saved->model->provenance, describe(options).only({"flash"}));
  const bool wants_deep = !options.features && options.flash_kilobytes == 0 &&
                          (!saved || !note_of(saved->model->provenance, kDeepNote).empty());
  const bool deep = wants_deep && deep::has_pretrained_weights();
  if (wants_deep && !deep)
    monitor.note("This build has no pretrained weights, so the model will have no deep channels.");
  const std::size_t cache_bytes =
      make_recipe(options.effort, {options.memory_megabytes, corpus.bytes_in_hand()}).cache_bytes;
  TrainResult result;
  corpus.within_memory(cache_bytes, [&](std::size_t taken) {
    result = Run(corpus, branches, info, options, deep, monitor).train(saved, cache_bytes - taken);
  });
  return result;
}

}  // namespace haarvest::channels
