#include "boost/booster.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/random.h"

namespace haarvest {
namespace {

/// The least weight among the heaviest questions that together hold `share`.
double lightest_kept(const std::vector<double>& all, double share) {
  constexpr double kNegligible = 1e-18;  // Further down lie denormal floats, which are slow.
  if (share >= 1) return kNegligible;
  std::vector<double> weights = all;
  std::sort(weights.begin(), weights.end(), std::greater<>());
  double held = 0;
  for (const double weight : weights) {
    held += weight;
    if (held >= share) return std::max(weight, kNegligible);
  }
  return kNegligible;
}

}  // namespace

Booster::Booster(Problem problem, const BoostOptions& options, const WeakLearner& learner,
                 std::uint64_t seed, Sequence start)
    : options_(options),
      learner_(learner),
      seed_(seed),
      algorithm_(make_algorithm(options, std::count_if(problem.priors.begin(), problem.priors.end(),
                                                       [](double prior) { return prior > 0; }))),
      bench_{std::move(problem), std::move(start)} {
  rescore();
}

void Booster::rescore() {
  bench_.scores.assign(bench_.problem.labels.size(), 0);
  bench_.outputs.clear();
  for (const Member& member : bench_.sequence.members) {
    std::vector<float> outputs = bench_.evaluate(*member.model);
    bench_.add_to_scores(outputs, member.scale);
    if (algorithm_->revises()) bench_.outputs.push_back(std::move(outputs));
  }
}

bool Booster::step() {
  const Problem& problem = bench_.problem;
  Sequence& sequence = bench_.sequence;
  if (sequence.perfect) return false;
  const std::vector<double> weights = algorithm_->weights(bench_);
  const double lightest = lightest_kept(weights, options_.weight_trim);
  std::vector<Moment> moments(weights.size());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] < lightest) continue;
    const double target = algorithm_->target(problem.labels[i], bench_.scores[i]);
    moments[i] = {static_cast<float>(weights[i]), static_cast<float>(weights[i] * target)};
  }
  const Round round{moments, problem.width, &algorithm_->criterion(),
                    Random(seed_).fork(sequence.rounds).next()};
  std::shared_ptr<const WeakModel> model = learner_.fit(*problem.features, round);
  if (!model) return false;

  std::vector<float> outputs = bench_.evaluate(*model);
  double agreement = 0;
  for (std::size_t i = 0; i < outputs.size(); ++i) agreement += moments[i].pull * outputs[i];
  if (!std::isfinite(agreement)) fail("a weak model of type {} gave no number", model->type());
  const Coefficient coefficient = algorithm_->coefficient(bench_.error_of(outputs, weights));
  if (agreement * coefficient.scale <= 1e-12) return false;  // No better than chance.

  const double scale = coefficient.scale * options_.learning_rate.value_or(1);
  sequence.members.push_back({std::move(model), scale});
  sequence.perfect = coefficient.perfect;
  ++sequence.rounds;
  bench_.add_to_scores(outputs, scale);
  if (algorithm_->revises()) {
    bench_.outputs.push_back(std::move(outputs));
    if (!sequence.perfect) algorithm_->revise(bench_);
    bench_.rebuild_scores();
  }
  return true;
}

}  // namespace haarvest
