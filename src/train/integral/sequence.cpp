#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/parallel.h"
#include "propose/integral/reference_evaluator.h"
#include "propose/integral/window_source.h"
#include "train/integral/builders.h"
#include "train/integral/coarse_stages.h"
#include "train/integral/convert.h"
#include "train/integral/cut_rules.h"
#include "train/integral/working_set.h"

namespace haarvest {
namespace {

/// WaldBoost's pool of positives is renewed a part at each step, so that none is learnt by heart.
constexpr int kCohorts = 8;
/// A batch adds a quarter to the sequence: early learners halve the negatives each, so the pools
/// must be refreshed often. Beyond the limit, a working set has been learnt and stands for its pool
/// no more.
constexpr int kLearnersPerNew = 4;
constexpr int kLongestBatch = 32;
/// This share of the mining budget is free from the start. The rest is spread over the sequence, so
/// that fresh negatives keep coming.
constexpr double kEarlyBudget = 0.1;
/// Progress is the share of the learners to this power, since early ones take the most mining.
constexpr double kProgressPower = 0.6;

/// A pool's outputs for a batch of new learners, applied one learner at a time.
class BatchScores {
 public:
  BatchScores(Samples& samples, const IntegralCascade& cascade,
              const std::vector<WeakClassifier>& batch)
      : samples_(samples),
        outputs_(batch.size(), std::vector<float>(samples.size())),
        alive_(samples.size(), 1) {
    evaluate_in_groups(samples, cascade, [&](TableEvaluator& evaluator, std::size_t first) {
      for (std::size_t k = 0; k < batch.size(); ++k)
        evaluator.write_outputs(batch[k], &outputs_[k][first]);
    });
    for (const Sample& sample : samples) {
      totals_.push_back(sample.total);
      held_out_.push_back(sample.held_out ? 1 : 0);
    }
  }

  void add(std::size_t learner) {
    for (std::size_t i = 0; i < totals_.size(); ++i) totals_[i] += outputs_[learner][i];
  }

  void reject_under(float limit) {
    for (std::size_t i = 0; i < totals_.size(); ++i) alive_[i] = totals_[i] < limit ? 0 : alive_[i];
  }

  void append_totals(bool held_out, std::vector<double>& totals) const {
    for (std::size_t i = 0; i < totals_.size(); ++i) {
      if (alive_[i] != 0 && (held_out_[i] != 0) == held_out) totals.push_back(totals_[i]);
    }
  }

  /// Writes the outcome back to the pool.
  void settle() {
    for (std::size_t i = 0; i < totals_.size(); ++i) {
      samples_[i].total = totals_[i];
      if (alive_[i] == 0) samples_[i].crop = {};
    }
    std::erase_if(samples_, [](const Sample& sample) { return sample.crop.empty(); });
  }

 private:
  Samples& samples_;
  std::vector<std::vector<float>> outputs_;
  std::vector<double> totals_;
  std::vector<std::uint8_t> held_out_;
  std::vector<std::uint8_t> alive_;
};

double share_passing(const std::vector<double>& totals, float limit) {
  const auto passed =
      std::count_if(totals.begin(), totals.end(), [&](double total) { return total >= limit; });
  return std::max(static_cast<double>(passed), 0.5) / static_cast<double>(totals.size());
}

/// Each step mines, draws a working set by weight, boosts a batch of learners on it, and then sets
/// their thresholds on the whole pools.
class SequenceBuilder {
 public:
  SequenceBuilder(const BuildContext& context, TrainState& state, const IntegralCascade* trained)
      : context_(context),
        plan_(context.plan),
        supply_(context.supply),
        state_(state),
        cascade_(state.cascade),
        pool_(plan_.window, plan_.features, plan_.haar),
        rule_(make_cut_rule(plan_)),
        cohorts_(supply_.positives().is_endless() && plan_.method == Method::kWaldBoost ? kCohorts
                                                                                        : 1),
        length_(plan_.learners) {
    if (trained == nullptr) return;
    cascade_.features = trained->features;
    for (const Stage& stage : trained->stages)
      trained_.insert(trained_.end(), stage.weak.begin(), stage.weak.end());
  }

  StopReason run() {
    validation_ =
        draw(true, supply_.counts().validation_positives, context_.random(kValidation, 0));
    for (std::size_t cohort = 0; cohort < cohorts_.size(); ++cohort)
      renew(static_cast<int>(cohort));
    std::optional<StopReason> stop;
    while (!stop && cascade_.weak_count() < length_) stop = step();
    if (cascade_.weak_count() > reported_learners()) report();
    return stop.value_or(StopReason::kLongEnough);
  }

 private:
  Samples draw(bool held_out, std::size_t count, Random random) {
    Samples samples = supply_.positives().draw(held_out, count, random, context_.monitor);
    keep_accepted(samples, cascade_, 0);
    return samples;
  }

  /// Makes a cohort what it is at this step, which depends on the step alone.
  void renew(int cohort) {
    const int generation = cohorts_.size() > 1 ? (state_.step + cohort) / kCohorts : 0;
    cohorts_[cohort] =
        draw(false, (supply_.counts().positives + cohorts_.size() - 1) / cohorts_.size(),
             context_.random(kPositives, generation * kCohorts + cohort));
  }

  std::optional<StopReason> step() {
    const int done = cascade_.weak_count();
    const int count =
        std::min(std::clamp(done / kLearnersPerNew, 1, kLongestBatch), length_ - done);
    const double allowed = kEarlyBudget + (1 - kEarlyBudget) * (done + count) / length_;
    mine(allowed, drop_easy_negatives());
    if (select(state_.mining.negatives, false).size() < 4 * least_negatives(context_, state_)) {
      mine(std::min(2 * allowed, 1.0), 0);
    }
    const std::vector<const Sample*> negatives = select(state_.mining.negatives, false);
    if (done > 0 && state_.mining.acceptance <= plan_.target_false_alarm_rate)
      return StopReason::kTargetReached;
    if (negatives.size() < least_negatives(context_, state_)) return StopReason::kOutOfNegatives;
    std::vector<const Sample*> positives;
    for (const Samples& cohort : cohorts_) {
      for (const Sample& sample : cohort) positives.push_back(&sample);
    }
    if (positives.empty()) return StopReason::kOutOfPositives;
    learnt_from_ = {positives.size(), negatives.size()};

    const std::vector<WeakClassifier> batch =
        trained_.empty() ? boost(positives, negatives, count)
                         : std::vector(trained_.begin() + done, trained_.begin() + done + count);
    if (batch.empty()) return StopReason::kInseparable;
    const std::size_t closed_before = closed_stages();
    append(batch);
    const bool due = plan_.method == Method::kPrefix
                         ? closed_stages() > closed_before
                         : 2 * cascade_.weak_count() >= 3 * reported_learners();
    if (due) report();
    context_.monitor.reach(
        std::pow(static_cast<double>(cascade_.weak_count()) / length_, kProgressPower));
    context_.log.end_step(state_);
    if (cohorts_.size() > 1) renew((kCohorts - state_.step % kCohorts) % kCohorts);
    return std::nullopt;
  }

  /// Thresholds that spare the positives let many negatives through, nearly all too light to teach
  /// anything. So once WaldBoost's early learners have done the bulk, only the harder half of the
  /// pool is kept. Returns the strength that new negatives need to join it.
  double drop_easy_negatives() {
    constexpr double kBulkDone = 2e-3;  // From here on, a view is scanned whole anyway.
    std::vector<const Sample*> pool = select(state_.mining.negatives, false);
    const std::size_t kept = supply_.counts().negatives / 2;
    if (plan_.method != Method::kWaldBoost || state_.mining.acceptance > kBulkDone ||
        pool.size() <= kept) {
      return 0;
    }
    const auto last = pool.begin() + static_cast<std::ptrdiff_t>(kept);
    std::nth_element(pool.begin(), last, pool.end(),
                     [](const Sample* a, const Sample* b) { return a->total > b->total; });
    const double bar = (*last)->total;
    std::erase_if(state_.mining.negatives,
                  [&](const Sample& s) { return !s.held_out && s.total < bar; });
    return (bar - cascade_.stages.back().limit()) / spread_of(cascade_, chain_of(cascade_));
  }

  void mine(double budget_share, double least_strength) {
    const auto limit =
        static_cast<std::uint64_t>(budget_share * static_cast<double>(supply_.miner().budget()));
    supply_.miner().top_up(state_.mining, cascade_, supply_.counts().negatives, limit,
                           context_.monitor, least_strength);
  }

  std::vector<WeakClassifier> boost(const std::vector<const Sample*>& positives,
                                    const std::vector<const Sample*>& negatives, int count) {
    const Random random = context_.random(kSelection, state_.step);
    const WorkingSet yes =
        draw_working_set(positives, 1, supply_.counts().working_set, random.fork(0));
    const WorkingSet no =
        draw_working_set(negatives, -1, supply_.counts().working_set, random.fork(1));
    const auto source = make_window_source(pool_, crops_of(yes.samples, no.samples),
                                           context_.random(kFeatures, state_.step).next());
    Booster booster(balanced_problem(*source, yes.weights, no.weights), plan_.boost, *plan_.learner,
                    context_.random(kBoosting, state_.step).next());
    for (int round = 0; round < count; ++round) {
      context_.monitor.tick(
          fmt::format("boosting: learner {} of {}", cascade_.weak_count() + round + 1, length_));
      if (!booster.step()) break;
    }
    // Giving both classes the same weight moved the score's zero; the first learner carries that.
    double bias = (yes.log_mean_weight - no.log_mean_weight) / 2;
    std::vector<WeakClassifier> batch;
    for (const Member& member : booster.sequence().members) {
      batch.push_back(to_weak(member, std::exchange(bias, 0), pool_, cascade_.features));
    }
    return batch;
  }

  ScoreDistributions distributions_of(const std::vector<BatchScores>& cohorts,
                                      const BatchScores& validation,
                                      const BatchScores& negatives) const {
    ScoreDistributions scores{.positive_share = state_.hit_rate,
                              .negative_share = state_.mining.acceptance,
                              .learners = cascade_.weak_count()};
    validation.append_totals(true, scores.validation_positives);
    const bool validating = scores.validation_positives.size() >= kLeastValidating;
    if (!validating || rule_->needs_training_positives()) {
      for (const BatchScores& cohort : cohorts) cohort.append_totals(false, scores.positives);
      if (!validating) scores.validation_positives = scores.positives;
    }
    negatives.append_totals(true, scores.validation_negatives);
    if (scores.validation_negatives.size() < kLeastValidating) {
      negatives.append_totals(false, scores.validation_negatives);
    }
    return scores;
  }

  /// Adds the learners to the cascade, with a checkpoint wherever the rule puts one.
  void append(const std::vector<WeakClassifier>& batch) {
    std::vector<BatchScores> cohorts;
    cohorts.reserve(cohorts_.size());
    for (Samples& cohort : cohorts_) cohorts.emplace_back(cohort, cascade_, batch);
    BatchScores validation(validation_, cascade_, batch);
    BatchScores negatives(state_.mining.negatives, cascade_, batch);
    std::vector<BatchScores*> pools{&validation, &negatives};
    for (BatchScores& cohort : cohorts) pools.push_back(&cohort);

    for (std::size_t k = 0; k < batch.size(); ++k) {
      if (closed_stages() == cascade_.stages.size()) {
        cascade_.stages.push_back({.threshold = kOpenStage, .restart = cascade_.stages.empty()});
      }
      Stage& stage = cascade_.stages.back();
      stage.weak.push_back(batch[k]);
      for (BatchScores* pool : pools) pool->add(k);
      const ScoreDistributions scores = distributions_of(cohorts, validation, negatives);
      const std::optional<double> threshold = rule_->threshold(scores);
      if (!threshold) continue;
      stage.threshold = static_cast<float>(*threshold);
      for (BatchScores* pool : pools) pool->reject_under(stage.limit());
      state_.hit_rate *= share_passing(scores.validation_positives, stage.limit());
      if (scores.validation_negatives.empty()) continue;
      state_.record_pass_rate(share_passing(scores.validation_negatives, stage.limit()));
      end_coarse_stages_if_due(plan_, state_);
    }
    for (BatchScores* pool : pools) pool->settle();
  }

  std::size_t closed_stages() const {
    const std::vector<Stage>& stages = cascade_.stages;
    return stages.size() - (!stages.empty() && stages.back().threshold == kOpenStage ? 1 : 0);
  }

  int reported_learners() const {
    return state_.reports.empty() ? 0 : state_.reports.back().total_learners;
  }
  void report() { context_.log.report(state_, learnt_from_.first, learnt_from_.second); }

  const BuildContext& context_;
  const CascadePlan& plan_;
  const SampleSupply& supply_;
  TrainState& state_;
  IntegralCascade& cascade_;
  const FeaturePool pool_;
  const std::unique_ptr<CutRule> rule_;
  std::vector<Samples> cohorts_;
  Samples validation_;
  const int length_;
  std::vector<WeakClassifier> trained_;
  std::pair<std::size_t, std::size_t> learnt_from_;
};

}  // namespace

StopReason build_sequence(const BuildContext& context, TrainState& state,
                          const IntegralCascade* trained) {
  return SequenceBuilder(context, state, trained).run();
}

}  // namespace haarvest
