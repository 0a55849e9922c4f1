#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "propose/integral/window_source.h"
#include "train/integral/builders.h"
#include "train/integral/coarse_stages.h"
#include "train/integral/convert.h"

namespace haarvest {
namespace {

/// A stage that passes more than this, with all the learners it may have, is not worth keeping.
constexpr double kUselessRate = 0.95;

struct StageCut {
  double threshold = 0;
  double false_alarm_rate = 1;
};

/// The highest threshold that keeps `hit_rate` of the positives, which come first among the scores;
/// lowered halfway to the next negative, since that costs nothing.
StageCut cut_for(const std::vector<double>& scores, std::size_t positive_count, double hit_rate) {
  const auto negatives = scores.begin() + static_cast<std::ptrdiff_t>(positive_count);
  std::vector<double> positives(scores.begin(), negatives);
  const auto lowest_kept =
      positives.begin() +
      static_cast<std::ptrdiff_t>((1 - hit_rate) * static_cast<double>(positive_count) + 1e-9);
  std::nth_element(positives.begin(), lowest_kept, positives.end());
  const double limit = *lowest_kept - 1e-4;  // Sums that differ only by rounding are one value.
  double next_below = -HUGE_VAL;
  double passed = 0;
  for (auto score = negatives; score != scores.end(); ++score) {
    if (*score >= limit) {
      ++passed;
    } else {
      next_below = std::max(next_below, *score);
    }
  }
  return {std::isfinite(next_below) ? (limit + next_below) / 2 : limit,
          passed / static_cast<double>(scores.end() - negatives)};
}

/// A growing sequence's scores on the samples that set its threshold.
class ValidationScores {
 public:
  explicit ValidationScores(const FeatureSource& features)
      : features_(features), scores_(features.sample_count()) {}

  /// Follows whatever the last round added, corrected or removed.
  const std::vector<double>& scores(const std::vector<Member>& members) {
    std::vector<Entry> current;
    auto known = entries_.begin();
    for (const Member& member : members) {
      for (; known != entries_.end() && known->member.model != member.model; ++known) {
        rescale(*known, 0);
      }
      if (known != entries_.end()) {
        current.push_back(std::move(*known++));
      } else {
        current.push_back({{member.model, 0}, std::vector<float>(scores_.size())});
        member.model->evaluate(features_, current.back().outputs);
      }
      rescale(current.back(), member.scale);
    }
    for (; known != entries_.end(); ++known) rescale(*known, 0);
    entries_ = std::move(current);
    return scores_;
  }

 private:
  struct Entry {
    Member member;
    std::vector<float> outputs;
  };

  void rescale(Entry& entry, double scale) {
    const double change = scale - entry.member.scale;
    for (std::size_t i = 0; change != 0 && i < scores_.size(); ++i)
      scores_[i] += change * entry.outputs[i];
    entry.member.scale = scale;
  }

  const FeatureSource& features_;
  std::vector<double> scores_;
  std::vector<Entry> entries_;
};

class ViolaJonesBuilder {
 public:
  ViolaJonesBuilder(const BuildContext& context, TrainState& state)
      : context_(context),
        plan_(context.plan),
        supply_(context.supply),
        state_(state),
        pool_(plan_.window, plan_.features, plan_.haar) {}

  StopReason run() {
    validation_ = supply_.positives().draw(true, supply_.counts().validation_positives,
                                           context_.random(kValidation, 0), context_.monitor);
    keep_accepted(validation_, state_.cascade, 0);
    while (std::ssize(state_.cascade.stages) < plan_.stage.stages && room() > 0) {
      if (const auto stop = add_stage()) return *stop;
      context_.log.end_step(state_);
    }
    return StopReason::kLongEnough;
  }

 private:
  /// Learners that the flash still has room for.
  int room() const { return plan_.stage.all_learners - state_.cascade.weak_count(); }

  bool target_reached() const {
    return !state_.cascade.stages.empty() &&
           state_.mining.acceptance <= plan_.target_false_alarm_rate;
  }

  std::optional<StopReason> add_stage() {
    MiningState& mining = state_.mining;
    const std::uint64_t budget = supply_.miner().budget();
    // A stage may use a third of what is left, so that later ones have some too.
    const std::uint64_t limit = mining.windows + (budget - std::min(budget, mining.windows)) / 3;
    supply_.miner().top_up(mining, state_.cascade, supply_.counts().negatives, limit,
                           context_.monitor);
    if (target_reached()) return StopReason::kTargetReached;
    std::vector<const Sample*> negatives = select(mining.negatives, false);
    if (negatives.size() < least_negatives(context_, state_)) return StopReason::kOutOfNegatives;
    context_.random(kSelection, stage_number()).keep(negatives, supply_.counts().negatives);
    const Samples drawn = draw_positives();
    if (drawn.empty()) return StopReason::kOutOfPositives;

    const std::vector<const Sample*> positives = select(drawn, false);
    const auto or_training = [](const std::vector<const Sample*>& held,
                                const std::vector<const Sample*>& training) {
      return held.size() >= kLeastValidating ? held : training;
    };
    const auto judged_positives = or_training(select(validation_, true), positives);
    const auto judged_negatives = or_training(select(mining.negatives, true), negatives);
    const std::size_t negative_count = negatives.size();
    const std::optional<Rates> rates =
        boost_stage(positives, negatives, judged_positives, judged_negatives);
    if (!rates) {
      const bool cramped = room() < plan_.stage.learners && stage_number() > 1;
      return cramped ? StopReason::kLongEnough : StopReason::kInseparable;
    }

    keep_accepted(mining.negatives, state_.cascade, stage_number() - 2);
    keep_accepted(validation_, state_.cascade, stage_number() - 2);
    state_.hit_rate *= rates->hits;
    state_.record_pass_rate(rates->false_alarms);
    end_coarse_stages_if_due(plan_, state_);
    context_.log.report(state_, positives.size(), negative_count);
    context_.monitor.reach(std::max(
        {(stage_number() - 1.0) / plan_.stage.stages,
         static_cast<double>(mining.windows) / static_cast<double>(budget),
         std::pow(std::log(mining.acceptance) / std::log(plan_.target_false_alarm_rate), 4)}));
    return std::nullopt;
  }

  /// Of the stage being built, from 1.
  int stage_number() const { return static_cast<int>(state_.cascade.stages.size()) + 1; }

  Samples draw_positives() {
    const std::size_t wanted = supply_.counts().positives;
    // Drawn beyond what is wanted, since the stages so far will reject some.
    constexpr double kMargin = 1.05;
    constexpr double kMostSpare = 4;
    constexpr double kLeastHitRate = 0.3;
    const double spare = supply_.positives().is_endless()
                             ? kMargin / std::max(state_.hit_rate, kLeastHitRate)
                             : kMostSpare;
    Samples drawn = supply_.positives().draw(
        false, static_cast<std::size_t>(static_cast<double>(wanted) * spare),
        context_.random(kPositives, stage_number()), context_.monitor);
    keep_accepted(drawn, state_.cascade, 0);
    drawn.resize(std::min(drawn.size(), wanted));
    return drawn;
  }

  struct Rates {
    double hits = 0;
    double false_alarms = 0;
  };

  /// Adds learners until the stage meets its targets on the judged samples, and appends it.
  std::optional<Rates> boost_stage(const std::vector<const Sample*>& positives,
                                   const std::vector<const Sample*>& negatives,
                                   const std::vector<const Sample*>& judged_positives,
                                   const std::vector<const Sample*>& judged_negatives) {
    const auto training = make_window_source(pool_, crops_of(positives, negatives),
                                             context_.random(kFeatures, stage_number()).next());
    std::unique_ptr<WindowSource> held_out;
    if (judged_positives != positives || judged_negatives != negatives) {
      held_out = make_window_source(pool_, crops_of(judged_positives, judged_negatives), 0);
    }
    Booster booster(balanced_problem(*training, std::vector<double>(positives.size(), 1),
                                     std::vector<double>(negatives.size(), 1)),
                    plan_.boost, *plan_.learner, context_.random(kBoosting, stage_number()).next());
    ValidationScores validator(held_out ? *held_out : *training);
    const std::vector<Member>& members = booster.sequence().members;
    const StagePlan& targets = plan_.stage;
    StageCut cut;
    std::vector<double> scores;
    while (cut.false_alarm_rate > targets.false_alarm_rate &&
           std::ssize(members) < std::min(targets.learners, room()) &&
           booster.sequence().rounds < 2 * targets.learners) {
      context_.monitor.tick(fmt::format("stage {}: {}, false alarms {:.2f}", stage_number(),
                                        counted(members.size(), "learner"), cut.false_alarm_rate));
      if (!booster.step()) break;
      scores = validator.scores(members);
      cut = cut_for(scores, judged_positives.size(), targets.hit_rate);
    }
    if (cut.false_alarm_rate > std::max(kUselessRate, targets.false_alarm_rate))
      return std::nullopt;
    if (cut.false_alarm_rate > targets.false_alarm_rate) {
      context_.monitor.note(fmt::format("Stage {} ends with {}, short of its false-alarm target.",
                                        stage_number(), counted(members.size(), "learner")));
    }
    append_stage(booster, cut.threshold);
    const auto kept = std::count_if(scores.begin(), scores.begin() + std::ssize(judged_positives),
                                    [&](double score) { return score >= cut.threshold; });
    const double none_seen = 0.5 / static_cast<double>(judged_negatives.size());
    return Rates{static_cast<double>(kept) / static_cast<double>(judged_positives.size()),
                 std::max(cut.false_alarm_rate, none_seen)};
  }

  void append_stage(const Booster& booster, double threshold) {
    Stage stage;
    for (const Member& member : booster.sequence().members) {
      const double offset = booster.algorithm().offset(member);
      stage.weak.push_back(to_weak(member, offset, pool_, state_.cascade.features));
      threshold += offset;
    }
    stage.threshold = static_cast<float>(threshold);
    state_.cascade.stages.push_back(std::move(stage));
  }

  const BuildContext& context_;
  const CascadePlan& plan_;
  const SampleSupply& supply_;
  TrainState& state_;
  const FeaturePool pool_;
  Samples validation_;
};

}  // namespace

StopReason build_viola_jones(const BuildContext& context, TrainState& state) {
  return ViolaJonesBuilder(context, state).run();
}

}  // namespace haarvest
