#include "report/evaluation_tables.h"

#include <algorithm>
#include <functional>
#include <map>

#include "base/errors.h"
#include "base/format.h"
#include "base/text.h"
#include "evaluate/causes.h"

namespace haarvest {
namespace {

std::string percent_of(const ClassEvaluation& figures, double share) {
  return figures.objects > 0 ? percent(share) : "-";
}

std::string points_of(double share) { return fmt::format("{:.1f}", 100 * share); }

std::size_t letters_in(const std::string& utf8) {
  return std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

}  // namespace

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::vector<std::string> remarks_on(const Evaluation& e) {
  std::vector<std::string> remarks;
  if (e.seems_learnt) {
    remarks.emplace_back(
        "These seem to be the pictures that the model learnt from. If so, the figures are too "
        "good: go by those that training gave, or label other pictures.");
  }
  std::vector<Size> unsearched;
  for (const LabelledObject& object : e.objects) {
    if (object.is_unsearched) unsearched.push_back(object.box.size());
  }
  if (!unsearched.empty()) {
    const auto [smallest, largest] = std::ranges::minmax(unsearched, {}, &Size::area);
    const std::string sizes =
        smallest == largest ? "at " + to_text(smallest)
                            : fmt::format("from {} to {}", to_text(smallest), to_text(largest));
    remarks.push_back(
        fmt::format("{} of the missed objects {} outside the sizes that were searched, {}. To "
                    "search those too, set --min-size or --max-size to take them in.",
                    unsearched.size(), unsearched.size() == 1 ? "lies" : "lie", sizes));
  }
  if (percent(e.map50()) != percent(e.uncapped_map50()) ||
      percent(e.map50_95()) != percent(e.uncapped_map50_95())) {
    remarks.push_back(
        fmt::format("COCO's rules count only 100 detections of a class in a picture. With all of "
                    "them, mAP50 is {} and mAP50-95 is {}.",
                    percent(e.uncapped_map50()), percent(e.uncapped_map50_95())));
  }
  return remarks;
}

TextTable table_by_class(const Evaluation& evaluation) {
  TextTable table{{"class", "objects", "recall", "precision", "false", "AP50", "AP50-95"}};
  for (const ClassEvaluation& c : evaluation.classes) {
    const int false_detections = c.at_threshold.false_detections;
    table.push_back({c.name, std::to_string(c.objects), percent_of(c, c.recall()),
                     c.at_threshold.found + false_detections > 0 ? percent(c.precision()) : "-",
                     std::to_string(false_detections), percent_of(c, c.ap50),
                     percent_of(c, c.ap50_95)});
  }
  return table;
}

TextTable table_of_errors(const Evaluation& evaluation, const Diagnosis& diagnosis) {
  TextTable table{{"error", "at the threshold", "cost in " + map_name(evaluation)}};
  for (const ErrorName& error : kErrorKinds) {
    table.push_back({error.text, std::to_string(diagnosis.counts[error.kind]),
                     points_of(diagnosis.costs.gains[error.kind])});
  }
  return table;
}

TextTable comparison_table(std::span<const NamedEvaluation> detectors) {
  TextTable table{{""}};
  for (const NamedEvaluation& detector : detectors) table[0].push_back(detector.name);
  const auto add = [&](const std::string& name,
                       const std::function<std::string(const Evaluation&)>& cell) {
    std::vector<std::string>& row = table.emplace_back(1, name);
    for (const NamedEvaluation& detector : detectors) row.push_back(cell(detector.evaluation));
  };
  add("mAP50", [](const auto& e) { return percent(e.map50()); });
  add("mAP50-95", [](const auto& e) { return percent(e.map50_95()); });
  add("best F1", [](const auto& e) { return percent(e.f1(e.at_best_f1())); });
  add("threshold", [](const auto& e) { return fmt::format("{:.4g}", e.threshold); });
  add("recall", [](const auto& e) { return percent(e.recall(e.at_score(e.threshold))); });
  add("precision", [](const auto& e) { return percent(e.precision(e.at_score(e.threshold))); });
  add("false detections",
      [](const auto& e) { return std::to_string(e.at_score(e.threshold).false_detections); });
  add("scan time per picture", [](const auto& e) {
    const double milliseconds = 1000 * e.scan_seconds / static_cast<double>(e.scenes);
    return milliseconds > 0 ? fmt::format("{:.1f} ms", milliseconds) : "-";
  });
  std::map<const Evaluation*, ErrorCosts> costs;
  for (const auto& [name, e] : detectors) costs[&e] = diagnose(e).costs;
  for (const ErrorName& error : kErrorKinds) {
    add(fmt::format("{} lost to {}", map_name(detectors.front().evaluation), error.text),
        [&](const auto& e) { return points_of(costs[&e].gains[error.kind]); });
  }
  add("mAP50-95 lost to box fit", [&](const auto& e) { return points_of(costs[&e].box_fit); });
  const std::vector<ClassEvaluation>& classes = detectors.front().evaluation.classes;
  for (const auto& [heading, figure] : {std::pair{"AP50", &ClassEvaluation::ap50},
                                        std::pair{"AP50-95", &ClassEvaluation::ap50_95}}) {
    for (const ClassEvaluation& first : classes) {
      if (classes.size() == 1 || first.objects == 0) continue;
      add(fmt::format("{} of {}", heading, first.name), [&, member = figure](const Evaluation& e) {
        const auto same = std::ranges::find(e.classes, lower_case(first.name),
                                            [](const auto& c) { return lower_case(c.name); });
        return same == e.classes.end() ? "-" : percent((*same).*member);
      });
    }
  }
  return table;
}

std::string aligned(const TextTable& table) {
  std::vector<std::size_t> widths(table.front().size());
  for (const std::vector<std::string>& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], letters_in(row[i]));
  }
  std::string text;
  for (const std::vector<std::string>& row : table) {
    text += fmt::format("{:<{}}", row[0], widths[0]);
    for (std::size_t i = 1; i < row.size(); ++i) text += fmt::format("  {:>{}}", row[i], widths[i]);
    text += "\n";
  }
  return text;
}

}  // namespace haarvest
