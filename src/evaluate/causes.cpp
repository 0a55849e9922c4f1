#include "evaluate/causes.h"

#include <algorithm>
#include <map>

#include "base/errors.h"
#include "evaluate/label_errors.h"

namespace haarvest {
namespace {

/// Names the pair that is confused most often at the threshold, where one is confused again.
std::string remedy_for_confusion(const Evaluation& e, const Diagnosis& d,
                                 std::optional<int> class_index) {
  std::map<std::pair<int, int>, int> counts;
  for (std::size_t i = 0; i < e.candidates.size(); ++i) {
    const Candidate& candidate = e.candidates[i];
    if (d.candidates[i].error != ErrorKind::kWrongClass || candidate.detection.score < e.threshold)
      continue;
    const std::size_t object = *d.candidates[i].object;
    if (candidate.detection.score < d.objects[object].best_score) continue;
    const int labelled = e.objects[object].class_index;
    if (!class_index || class_index == labelled || class_index == candidate.class_index)
      ++counts[{labelled, candidate.class_index}];
  }
  constexpr const char* kRemedy =
      "Check the labels of the classes that it confuses, and label more of them, or give them one "
      "name if you need not tell them apart.";
  const auto most = std::ranges::max_element(counts, {}, [](const auto& c) { return c.second; });
  if (most == counts.end() || most->second < 2) return kRemedy;
  return fmt::format("Most often it takes {} for {} ({} times). {}",
                     e.classes[most->first.first].name, e.classes[most->first.second].name,
                     most->second, kRemedy);
}

std::string remedy_for(ErrorKind kind, const Evaluation& e, const Diagnosis& d,
                       std::optional<int> class_index) {
  switch (kind) {
    case ErrorKind::kMissed:
      return "No useful threshold finds the missed objects, so train on more pictures like theirs.";
    case ErrorKind::kBackground:
      // Such false detections matter only because many objects score lower still.
      if (d.counts[ErrorKind::kMissed] > d.counts[kind])
        return "False detections outscore the objects that it is unsure of, so train on more "
               "objects like the missed ones.";
      return "Give a box to any false detections that are objects, and train on more pictures that "
             "show the rest.";
    case ErrorKind::kWrongClass: return remedy_for_confusion(e, d, class_index);
    case ErrorKind::kLooseBox:
      return "Check that the labels frame every object in the same way, and label more like those "
             "that it frames badly.";
    case ErrorKind::kDuplicate: break;
  }
  return "Check that objects which touch have a box each, and merge overlapping detections more "
         "strictly.";
}

/// A sentence on the sizes or shapes that it finds far less often than the rest, or nothing.
std::string weak_spot(const Evaluation& e, const Diagnosis& d) {
  constexpr int kLeastObjects = 20;
  const int found = e.at_score(e.threshold).found;
  std::string sentence;
  double widest_gap = 0.2;
  const auto consider = [&](const RecallBand& band, const std::string& which) {
    const auto others = static_cast<int>(e.objects.size()) - band.objects;
    if (std::min(band.objects, others) < kLeastObjects) return;
    const double recall = static_cast<double>(band.found) / band.objects;
    const double of_others = static_cast<double>(found - band.found) / others;
    if (of_others - recall < widest_gap) return;
    widest_gap = of_others - recall;
    sentence = fmt::format(" It finds {:.0f}% of the objects {}, and {:.0f}% of the rest.",
                           100 * recall, which, 100 * of_others);
  };
  for (const RecallBand& band : d.sizes) consider(band, fmt::format("of {} pixels", band.name));
  const RecallBand& usual = d.shapes[Diagnosis::kUsualShape];
  consider({"", static_cast<int>(e.objects.size()) - usual.objects, found - usual.found},
           "of unusual shape");
  return sentence;
}

bool is_good(const Evaluation& e, const Diagnosis& d) {
  constexpr double kGoodClass = 0.85;
  constexpr double kGoodMean = 0.95;
  for (std::size_t i = 0; i < e.classes.size(); ++i) {
    if (e.classes[i].objects > 0 && d.class_costs[i].average_precision < kGoodClass)
      return d.costs.average_precision >= kGoodMean;
  }
  return true;
}

/// No cost shows this, since mAP takes in every threshold.
std::string blame_threshold(const Evaluation& e) {
  constexpr double kWorthChanging = 0.15;
  const OperatingPoint best = e.at_best_f1();
  if (e.f1(best) - e.f1(e.at_score(e.threshold)) < kWorthChanging) return {};
  // A little under the score, so that rounding does not lose its detection.
  return fmt::format(
      "The threshold does not suit these pictures: --min-score {:.4g} gives a recall of {:.0f}% "
      "and a precision of {:.0f}%.",
      best.min_score - 0.0005 * std::abs(best.min_score), 100 * e.recall(best),
      100 * Evaluation::precision(best));
}

std::string blame_errors(const Evaluation& e, const Diagnosis& d, const SceneNamer& file_of) {
  if (is_good(e, d)) return {};
  const Cause cause = costliest_cause(e, d);
  for (int i = 0; cause.kind == ErrorKind::kBackground && i < std::ssize(e.classes); ++i) {
    if (!suffers_from_background(d.class_costs[i])) continue;
    if (const std::string blame = blame_missing_boxes(e, d, i, file_of); !blame.empty())
      return fmt::format("It seems to lose most to {}. Give every object a box.", blame);
  }
  return fmt::format("It loses most to {}. {}{}", cause.what, cause.remedy, weak_spot(e, d));
}

}  // namespace

std::string map_name(const Evaluation& evaluation) {
  return fmt::format("mAP{:.3g}", 100 * evaluation.min_overlap);
}

Cause costliest_cause(const Evaluation& evaluation, const Diagnosis& diagnosis,
                      std::optional<int> class_index) {
  constexpr ByErrorKind<const char*> kPhrases{{"objects that it misses",
                                               "detections on the background", "wrong classes",
                                               "loose boxes", "second boxes on one object"}};
  const ErrorCosts& costs = class_index ? diagnosis.class_costs[*class_index] : diagnosis.costs;
  std::array ranked = kErrorKinds;
  std::ranges::stable_sort(ranked, std::greater(),
                           [&](const ErrorName& error) { return costs.gains[error.kind]; });
  const ErrorKind kind = ranked[0].kind;
  std::string figure = map_name(evaluation);
  if (class_index && evaluation.classes.size() > 1)
    figure = fmt::format("the {} of {}", figure.substr(1), evaluation.classes[*class_index].name);
  std::string remedy = remedy_for(kind, evaluation, diagnosis, class_index);
  if (kind == ErrorKind::kMissed &&
      2 * std::ranges::count_if(evaluation.objects, &LabelledObject::is_unsearched) >
          diagnosis.counts[kind])
    remedy = "Most misses lie outside the sizes that were searched, so search those too.";
  std::string what = fmt::format("{}, which cost {:.1f} points of {}", kPhrases[kind],
                                 100 * costs.gains[kind], figure);
  constexpr double kCloseSecond = 0.7;
  if (const ErrorKind next = ranked[1].kind; costs.gains[next] > kCloseSecond * costs.gains[kind])
    what += fmt::format(", and {}, which cost {:.1f}", kPhrases[next], 100 * costs.gains[next]);
  constexpr double kLeastExplained = 0.1;
  if (costs.gains[kind] < kLeastExplained * (1 - costs.average_precision)) {
    return {std::nullopt, std::move(what),
            "That explains little, for it errs in several ways at once. Check that it was trained "
            "on such pictures, and that the labels are right."};
  }
  return {kind, std::move(what), std::move(remedy)};
}

bool suffers_from_background(const ErrorCosts& costs) {
  constexpr double kLargeShare = 1 / 3.0;
  return costs.gains[ErrorKind::kBackground] > kLargeShare * (1 - costs.average_precision);
}

std::string blame_missing_boxes(const Evaluation& evaluation, const Diagnosis& diagnosis,
                                int class_index, const SceneNamer& file_of, double sure_share) {
  constexpr double kFindsNearlyAll = 0.9;
  constexpr double kManyUnboxed = 0.1;
  constexpr int kLeastUnboxed = 5;
  const ClassEvaluation& row = evaluation.classes[class_index];
  const auto found = std::ranges::count_if(evaluation.objects, [&](const LabelledObject& object) {
    return object.class_index == class_index && object.score;
  });
  if (static_cast<double>(found) < kFindsNearlyAll * row.objects) return {};
  std::vector<LabelError> unboxed = likely_label_errors(evaluation, diagnosis, sure_share);
  std::erase_if(unboxed, [&](const LabelError& error) {
    return error.kind != LabelError::Kind::kNoBox ||
           evaluation.candidates[error.index].class_index != class_index;
  });
  const auto count = static_cast<int>(unboxed.size());
  if (count < kLeastUnboxed || count < kManyUnboxed * row.objects) return {};
  const Candidate& surest = evaluation.candidates[unboxed.front().index];
  return fmt::format(
      "missing boxes of {}: it is as sure of {} without a box as of the {} with one, such as at "
      "{},{} in {}",
      row.name.empty() ? "the object" : row.name, counted(count, "thing"), row.objects,
      surest.detection.box.x, surest.detection.box.y, file_of(surest.scene));
}

std::string advice_on(const Evaluation& evaluation, const Diagnosis& diagnosis,
                      const std::vector<Scene>& scenes) {
  const std::string errors = blame_errors(
      evaluation, diagnosis, [&](std::size_t scene) { return scenes[scene].file.string(); });
  const std::string threshold = blame_threshold(evaluation);
  return errors + (errors.empty() || threshold.empty() ? "" : " ") + threshold;
}

}  // namespace haarvest
