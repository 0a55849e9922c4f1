#include <algorithm>

#include "base/errors.h"
#include "evaluate/causes.h"
#include "haarvest/report.h"
#include "report/chart.h"
#include "report/evaluation_tables.h"
#include "report/html.h"
#include "report/page_data.h"
#include "report/page_files.h"

namespace haarvest {
namespace {

Series precision_against_recall(const Evaluation& e, const std::string& name) {
  Series series{name};
  for (const OperatingPoint& point : e.curve)
    series.points.push_back({100 * e.recall(point), 100 * Evaluation::precision(point)});
  return series;
}

Series recall_against_false_detections(const Evaluation& e, const std::string& name) {
  Series series{name};
  for (const OperatingPoint& point : e.curve) {
    if (point.false_detections <= 1) series.points.clear();
    series.points.push_back({std::max(point.false_detections, 1) * 1.0, 100 * e.recall(point)});
  }
  return series;
}

std::string curves_of_all(const std::vector<Series>& by_false,
                          const std::vector<Series>& by_recall) {
  return line_chart({"false detections", true},
                    {.label = "recall, %", .from_zero = false, .percent = true}, by_false) +
         line_chart({.label = "recall, %", .percent = true},
                    {.label = "precision, %", .percent = true}, by_recall);
}

std::string headline(const Evaluation& e) {
  std::vector<std::pair<std::string, std::string>> figures{
      {percent(e.map50()), "mAP50"},
      {percent(e.map50_95()), "mAP50-95"},
      {percent(e.average_precision()), "average precision"}};
  if (e.counts.windows > 0) {
    figures.emplace_back(fmt::format("{:.1f}", e.counts.weak_per_window()),
                         "weak classifiers a window");
  }
  return fmt::format(
      "<p>{} in {}. mAP50 sums up misses and false detections over all thresholds, and mAP50-95 "
      "also asks for exact boxes.</p>\n{}",
      counted(e.objects.size(), "object"), counted(e.scenes, "picture"), html_figures(figures));
}

std::string curves(const Evaluation& e) {
  Series recall{"recall"};
  Series precision{"precision"};
  for (const OperatingPoint& point : e.curve) {
    recall.points.push_back({point.min_score, 100 * e.recall(point)});
    precision.points.push_back({point.min_score, 100 * Evaluation::precision(point)});
  }
  const bool unbounded = !e.curve.empty() && e.curve.front().min_score > 1;
  std::string html =
      "<h2>Curves</h2>\n<div class=\"row\">\n" +
      curves_of_all({recall_against_false_detections(e, "")}, {precision_against_recall(e, "")}) +
      line_chart({"threshold (--min-score)", unbounded}, {.label = "%", .percent = true},
                 {recall, precision});
  Series surviving;
  for (const std::uint64_t windows : e.counts.survivors) {
    surviving.points.push_back(
        {static_cast<double>(surviving.points.size() + 1), static_cast<double>(windows)});
  }
  if (!surviving.points.empty()) {
    html += line_chart({"checkpoint", surviving.points.size() > 60},
                       {fmt::format("survivors of {}", counted(e.counts.windows, "window")), true},
                       {surviving});
  }
  return html + "</div>\n";
}

std::string advice_and_remarks(const DiagnosedDetector& detector,
                               const std::vector<Scene>& scenes) {
  std::vector<std::string> texts = remarks_on(*detector.evaluation);
  texts.insert(texts.begin(), advice_on(*detector.evaluation, detector.diagnosis, scenes));
  std::string html;
  for (const std::string& text : texts) {
    if (text.empty()) continue;
    html += fmt::format("<p class=\"advice\">{}{}</p>\n",
                        detector.name.empty() ? "" : "<b>" + escaped(detector.name) + ":</b> ",
                        escaped(text));
  }
  return html;
}

/// The advice, and all that the script draws.
std::string diagnosis_section(std::span<const DiagnosedDetector> detectors,
                              const std::vector<Scene>& scenes, const PictureReader& read) {
  std::string advice;
  for (const DiagnosedDetector& detector : detectors)
    advice += advice_and_remarks(detector, scenes);
  return fmt::format(
      "{}{}<script id=\"data\" type=\"application/json\">{}</script>\n"
      "<script type=\"module\">{}</script>\n",
      advice, kReportPanels, page_data(detectors, scenes, read), kReportScript);
}

}  // namespace

std::string comparison_report(const std::string& title, std::span<const NamedEvaluation> detectors,
                              const std::vector<Scene>& scenes, const PictureReader& read) {
  require_option(!detectors.empty(), "there is nothing to compare");
  const Evaluation& first = detectors.front().evaluation;
  std::vector<Series> by_false;
  std::vector<Series> by_recall;
  std::vector<DiagnosedDetector> diagnosed;
  for (const auto& [name, e] : detectors) {
    require_option(e.objects.size() == first.objects.size(),
                   "{} was evaluated on other objects than {}", name, detectors.front().name);
    by_false.push_back(recall_against_false_detections(e, name));
    by_recall.push_back(precision_against_recall(e, name));
    diagnosed.push_back({name, &e, diagnose(e)});
  }
  return html_page(
      title,
      fmt::format("<p>{} in {}.</p>\n{}{}<h2>Curves</h2>\n<div class=\"row\">\n{}</div>\n",
                  counted(first.objects.size(), "object"), counted(first.scenes, "picture"),
                  html_table(comparison_table(detectors)),
                  diagnosis_section(diagnosed, scenes, read), curves_of_all(by_false, by_recall)));
}

std::string detection_report(const std::string& title, const Evaluation& evaluation,
                             const std::vector<Scene>& scenes, const PictureReader& read) {
  const DiagnosedDetector only{"", &evaluation, diagnose(evaluation)};
  return html_page(title, headline(evaluation) + diagnosis_section({&only, 1}, scenes, read) +
                              curves(evaluation));
}

}  // namespace haarvest
