#include "train/judge/verdict.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/errors.h"

namespace haarvest {
namespace {

/// Under this AP50, a detector misses or invents about two objects in five at any threshold.
constexpr double kPoorPrecision = 0.6;
/// At its threshold, a good detector finds this share of the objects, and this share of its
/// detections are right.
constexpr double kGoodRecall = 0.8;
constexpr double kGoodPrecision = 0.7;
/// With fewer held-out objects, one miss moves the figures by more than ten points.
constexpr int kFewHeldOut = 10;

Quality quality_of(const ClassEvaluation& row) {
  if (row.objects == 0) return Quality::kUsable;
  if (row.uncapped_ap50 < kPoorPrecision) return Quality::kPoor;
  return row.recall() < kGoodRecall || row.precision() < kGoodPrecision ? Quality::kFair
                                                                        : Quality::kUsable;
}

void add_table(const Evaluation& evaluation, std::vector<std::string>& lines) {
  std::size_t width = 5;
  for (const ClassEvaluation& row : evaluation.classes) width = std::max(width, row.name.size());
  lines.push_back(fmt::format(
      "On {}, at the default threshold of {:.3g}:", counted(evaluation.scenes, "held-out picture"),
      evaluation.threshold));
  lines.push_back(
      fmt::format("  {:{}}  objects  recall  precision    AP50  AP50-95", "class", width));
  for (const ClassEvaluation& row : evaluation.classes) {
    const std::string start =
        fmt::format("  {:{}}  {:7}", row.name.empty() ? "all" : row.name, width, row.objects);
    lines.push_back(row.objects == 0
                        ? start + "  not measured"
                        : fmt::format("{}  {:5.1f}%  {:8.1f}%  {:5.1f}%  {:6.1f}%{}", start,
                                      100 * row.recall(), 100 * row.precision(),
                                      100 * row.uncapped_ap50, 100 * row.uncapped_ap50_95,
                                      row.objects < kFewHeldOut ? "  (too few to be sure)" : ""));
  }
}

std::string verdict_of(const TrainResult& result) {
  if (result.quality == Quality::kUsable) return "is ready to use";
  const bool is_unmeasured = result.quality == Quality::kUnmeasured;
  if (is_unmeasured && !result.held_out)
    return "is made, but was not measured on held-out pictures";
  std::vector<std::string> names;
  for (const ClassEvaluation& row :
       result.held_out ? std::span(result.held_out->classes) : std::span<const ClassEvaluation>()) {
    if ((is_unmeasured ? row.objects == 0 : quality_of(row) == result.quality) && !row.name.empty())
      names.push_back(row.name);
  }
  if (is_unmeasured) {
    return fmt::format("does well on the held-out pictures, but was not measured on {}",
                       names.empty() ? "another video" : fmt::format("{}", fmt::join(names, ", ")));
  }
  return fmt::format("{}{}{}",
                     result.quality == Quality::kPoor ? "is poor" : "works, but is only fair",
                     names.empty() ? "" : " at ", fmt::join(names, ", "));
}

Quality as_proved(Quality quality, bool has_every_class, const Corpus& corpus) {
  const bool is_proof = has_every_class && !corpus.is_judged_on_learnt_videos();
  return quality == Quality::kUsable && !is_proof ? Quality::kUnmeasured : quality;
}

}  // namespace

const ClassEvaluation& weakest_class(const Evaluation& evaluation) {
  return *std::ranges::min_element(evaluation.classes, {}, [](const ClassEvaluation& row) {
    return std::tuple(row.objects == 0, quality_of(row), row.uncapped_ap50);
  });
}

Quality quality_of(const Evaluation& evaluation) { return quality_of(weakest_class(evaluation)); }

Quality quality_of(const Evaluation& evaluation, const Corpus& corpus) {
  return as_proved(quality_of(evaluation),
                   std::ranges::all_of(evaluation.classes, &ClassEvaluation::objects), corpus);
}

Quality quality_of(double recall, const Corpus& corpus) {
  return as_proved(recall < kPoorPrecision ? Quality::kPoor
                   : recall < kGoodRecall  ? Quality::kFair
                                           : Quality::kUsable,
                   true, corpus);
}

std::vector<std::string> closing_lines(const TrainResult& result, const std::string& model) {
  std::vector<std::string> lines{fmt::format("Training stopped because {}.", result.explanation)};
  if (result.held_out) add_table(*result.held_out, lines);
  lines.push_back(
      fmt::format("The model {}{}{} ({}, {:.1f} s).", verdict_of(result), model.empty() ? "" : ": ",
                  model, counted(result.cascade->weak_count(), "weak classifier"), result.seconds));
  for (const std::string& advice : result.advice) lines.push_back("- " + advice);
  return lines;
}

}  // namespace haarvest
