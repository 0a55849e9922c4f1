#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/parallel.h"
#include "feature/window_source.h"
#include "model/judge.h"
#include "train/builders.h"
#include "train/convert.h"
#include "train/cut_rules.h"
#include "train/working_set.h"

namespace haarvest {
namespace {

enum Purpose : std::uint8_t { kValidation, kPositives, kWorkingSet, kFeatures, kBoosting };

/// WaldBoost's pool of positives is renewed a part at each step, so that none is learnt by heart.
constexpr int kCohorts = 8;

/// A pool's outputs for a batch of new learners, applied one learner at a time.
class Track {
 public:
  Track(Samples& samples, const CascadeData& cascade, const std::vector<WeakClassifier>& batch)
      : samples_(samples),
        outputs_(batch.size(), std::vector<float>(samples.size())),
        alive_(samples.size(), 1) {
    parallel_chunks(samples.size(), 256, [&](std::size_t begin, std::size_t end) {
      Judge judge(cascade);
      for (std::size_t i = begin; i < end; ++i) {
        judge.look_at(samples[i].crop);
        for (std::size_t k = 0; k < batch.size(); ++k) outputs_[k][i] = judge.output(batch[k]);
      }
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
  SequenceBuilder(Session& session, const CascadeData* trained)
      : session_(session),
        state_(session.state),
        cascade_(session.state.cascade),
        rule_(make_cut_rule(session.options)),
        cohorts_(session.positives.is_endless() && session.options.method == Method::kWaldBoost
                     ? kCohorts
                     : 1),
        length_(trained != nullptr ? trained->weak_count()
                                   : static_cast<int>(session.sizes.learners)) {
    if (trained == nullptr) return;
    cascade_.features = trained->features;
    for (const Stage& stage : trained->stages)
      trained_.insert(trained_.end(), stage.weak.begin(), stage.weak.end());
  }

  StopReason run() {
    validation_ = draw(true, session_.sizes.validation_positives, session_.random(kValidation, 0));
    for (std::size_t cohort = 0; cohort < cohorts_.size(); ++cohort)
      renew(static_cast<int>(cohort));
    std::optional<StopReason> stop;
    while (!stop && cascade_.weak_count() < length_) stop = step();
    if (cascade_.weak_count() > reported_learners()) report();
    return stop.value_or(StopReason::kLongEnough);
  }

 private:
  Samples draw(bool held_out, std::size_t count, Random random) {
    Samples samples = session_.positives.draw(held_out, count, random, session_.watch);
    sift(samples, cascade_, 0);
    return samples;
  }

  /// Makes a cohort what it is at this step, which depends on the step alone.
  void renew(int cohort) {
    const int generation = cohorts_.size() > 1 ? (state_.step + cohort) / kCohorts : 0;
    cohorts_[cohort] =
        draw(false, (session_.sizes.positives + cohorts_.size() - 1) / cohorts_.size(),
             session_.random(kPositives, generation * kCohorts + cohort));
  }

  std::optional<StopReason> step() {
    const int done = cascade_.weak_count();
    // Early learners halve the negatives each, so the pools are refreshed often.
    const int count = std::min(std::clamp(done / 4, 1, 32), length_ - done);
    // The budget is spread over the sequence, so that fresh negatives keep coming.
    const double allowed = 0.1 + 0.9 * (done + count) / length_;
    mine(allowed, drop_easy_negatives());
    if (select(state_.mining.negatives, false).size() < 4 * least_negatives(session_)) {
      mine(std::min(2 * allowed, 1.0), 0);
    }
    const std::vector<const Sample*> negatives = select(state_.mining.negatives, false);
    if (done > 0 && state_.mining.acceptance <= session_.options.target_false_alarm_rate)
      return StopReason::kTargetReached;
    if (negatives.size() < least_negatives(session_)) return StopReason::kOutOfNegatives;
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
    const bool due = session_.options.method == Method::kPrefix
                         ? closed_stages() > closed_before
                         : 2 * cascade_.weak_count() >= 3 * reported_learners();
    if (due) report();
    session_.watch.reach(std::pow(static_cast<double>(cascade_.weak_count()) / length_, 0.6));
    session_.end_step();
    if (cohorts_.size() > 1) renew((kCohorts - state_.step % kCohorts) % kCohorts);
    return std::nullopt;
  }

  /// Thresholds that spare the positives let many negatives through, nearly all too light to teach
  /// anything. So once WaldBoost's early learners have done the bulk, only the harder half of the
  /// pool is kept. Returns the strength that new negatives need to join it.
  double drop_easy_negatives() {
    constexpr double kBulkDone = 2e-3;
    std::vector<const Sample*> pool = select(state_.mining.negatives, false);
    const std::size_t kept = session_.sizes.negatives / 2;
    if (session_.options.method != Method::kWaldBoost || state_.mining.acceptance > kBulkDone ||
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
        static_cast<std::uint64_t>(budget_share * static_cast<double>(session_.miner.budget()));
    session_.miner.top_up(state_.mining, cascade_, session_.sizes.negatives, limit, session_.watch,
                          least_strength);
  }

  std::vector<WeakClassifier> boost(const std::vector<const Sample*>& positives,
                                    const std::vector<const Sample*>& negatives, int count) {
    const Random random = session_.random(kWorkingSet, state_.step);
    const WorkingSet yes =
        draw_working_set(positives, 1, session_.sizes.working_set, random.fork(0));
    const WorkingSet no =
        draw_working_set(negatives, -1, session_.sizes.working_set, random.fork(1));
    const WindowSource source(session_.pool, crops_of(yes.samples, no.samples),
                              session_.random(kFeatures, state_.step).next());
    Booster booster(balanced_problem(source, yes.weights, no.weights), session_.options.boost,
                    *session_.learner, session_.random(kBoosting, state_.step).next());
    for (int round = 0; round < count; ++round) {
      session_.watch.tick(
          fmt::format("boosting: learner {} of {}", cascade_.weak_count() + round + 1, length_));
      if (!booster.step()) break;
    }
    // Giving both classes the same weight moved the score's zero; the first learner carries that.
    double bias = (yes.log_mean_weight - no.log_mean_weight) / 2;
    std::vector<WeakClassifier> batch;
    for (const Member& member : booster.sequence().members) {
      batch.push_back(to_weak(member, std::exchange(bias, 0), session_.pool, cascade_.features));
    }
    return batch;
  }

  Standing standing_of(const std::vector<Track>& cohorts, const Track& validation,
                       const Track& negatives) const {
    Standing standing{.positive_share = state_.hit_rate,
                      .negative_share = state_.mining.acceptance,
                      .learners = cascade_.weak_count()};
    validation.append_totals(true, standing.validation_positives);
    const bool validating = standing.validation_positives.size() >= kLeastValidating;
    if (!validating || rule_->needs_training_positives()) {
      for (const Track& cohort : cohorts) cohort.append_totals(false, standing.positives);
      if (!validating) standing.validation_positives = standing.positives;
    }
    negatives.append_totals(true, standing.validation_negatives);
    if (standing.validation_negatives.size() < kLeastValidating) {
      negatives.append_totals(false, standing.validation_negatives);
    }
    return standing;
  }

  /// Adds the learners to the cascade, with a checkpoint wherever the rule puts one.
  void append(const std::vector<WeakClassifier>& batch) {
    std::vector<Track> cohorts;
    cohorts.reserve(cohorts_.size());
    for (Samples& cohort : cohorts_) cohorts.emplace_back(cohort, cascade_, batch);
    Track validation(validation_, cascade_, batch);
    Track negatives(state_.mining.negatives, cascade_, batch);
    std::vector<Track*> tracks{&validation, &negatives};
    for (Track& cohort : cohorts) tracks.push_back(&cohort);

    for (std::size_t k = 0; k < batch.size(); ++k) {
      if (closed_stages() == cascade_.stages.size()) {
        cascade_.stages.push_back({.threshold = kOpenStage, .restart = cascade_.stages.empty()});
      }
      Stage& stage = cascade_.stages.back();
      stage.weak.push_back(batch[k]);
      for (Track* track : tracks) track->add(k);
      const Standing standing = standing_of(cohorts, validation, negatives);
      const std::optional<double> threshold = rule_->threshold(standing);
      if (!threshold) continue;
      stage.threshold = static_cast<float>(*threshold);
      for (Track* track : tracks) track->reject_under(stage.limit());
      state_.hit_rate *= share_passing(standing.validation_positives, stage.limit());
      if (standing.validation_negatives.empty()) continue;
      state_.record_pass_rate(share_passing(standing.validation_negatives, stage.limit()));
    }
    for (Track* track : tracks) track->settle();
  }

  std::size_t closed_stages() const {
    const std::vector<Stage>& stages = cascade_.stages;
    return stages.size() - (!stages.empty() && stages.back().threshold == kOpenStage ? 1 : 0);
  }

  int reported_learners() const {
    return state_.reports.empty() ? 0 : state_.reports.back().total_learners;
  }
  void report() { session_.report(learnt_from_.first, learnt_from_.second); }

  Session& session_;
  TrainState& state_;
  CascadeData& cascade_;
  const std::unique_ptr<CutRule> rule_;
  std::vector<Samples> cohorts_;
  Samples validation_;
  const int length_;
  std::vector<WeakClassifier> trained_;
  std::pair<std::size_t, std::size_t> learnt_from_;
};

}  // namespace

StopReason build_sequence(Session& session, const CascadeData* trained) {
  return SequenceBuilder(session, trained).run();
}

}  // namespace haarvest
