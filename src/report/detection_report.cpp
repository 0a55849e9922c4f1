#include <algorithm>

#include "base/errors.h"
#include "haarvest/media.h"
#include "haarvest/report.h"
#include "haarvest/samples.h"
#include "report/chart.h"
#include "report/evaluation_tables.h"
#include "report/html.h"

namespace haarvest {
namespace {

constexpr std::size_t kGallerySize = 24;

struct Exhibit {
  std::size_t scene = 0;
  Rect box;
  std::string caption;
};

struct GalleryKind {
  const char* style;
  const char* advice;
};

constexpr GalleryKind kMisses{
    "missed",
    "A lower threshold would find those that have a score. For the rest, unless their size was not "
    "searched, train on more pictures like them."};
constexpr GalleryKind kFalseDetections{
    "false",
    "If one is a real object, its box is missing or has another class. Those under the threshold "
    "are not counted as false."};

/// Ready to stand before a caption.
std::string class_prefix(const Evaluation& e, int index) {
  return e.classes[index].name.empty() ? "" : e.classes[index].name + ": ";
}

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
  const OperatingPoint point = e.at_score(e.threshold);
  std::vector<std::pair<std::string, std::string>> figures{
      {percent(e.recall(point)), "recall"},
      {percent(Evaluation::precision(point)), "precision"},
      {std::to_string(point.false_detections), "false detections"},
      {percent(e.map50()), "mAP50"},
      {percent(e.map50_95()), "mAP50-95"},
      {percent(e.average_precision()), "average precision"}};
  if (e.counts.windows > 0) {
    figures.emplace_back(fmt::format("{:.1f}", e.counts.weak_per_window()),
                         "weak classifiers a window");
  }
  std::string html = fmt::format(
      "<p>{} in {}. Recall is the share of the objects that were found, and precision the share of "
      "the detections that were right, at the threshold {:.4g}. mAP50 sums up both over all "
      "thresholds, and mAP50-95 also asks for exact boxes.</p>\n{}",
      counted(e.objects.size(), "object"), counted(e.scenes, "picture"), e.threshold,
      html_figures(figures));
  for (const std::string& remark : remarks_on(e)) html += "<p><b>" + escaped(remark) + "</b></p>\n";
  if (!e.classes.front().name.empty()) html += "<h2>Classes</h2>\n" + html_table(table_by_class(e));
  return html;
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

bool is_found(const LabelledObject& object, const Evaluation& e) {
  return object.score >= e.threshold;
}

/// Those with no candidate come first, and of them the largest, which should have been easiest.
std::vector<Exhibit> worst_misses(const Evaluation& e, std::vector<LabelledObject> missed) {
  std::erase_if(missed, [&](const LabelledObject& object) { return is_found(object, e); });
  std::stable_sort(missed.begin(), missed.end(),
                   [](const LabelledObject& a, const LabelledObject& b) {
                     return std::pair(a.score, b.box.area()) < std::pair(b.score, a.box.area());
                   });
  std::vector<Exhibit> exhibits;
  exhibits.reserve(missed.size());
  for (const LabelledObject& object : missed) {
    exhibits.push_back(
        {object.scene, object.box,
         class_prefix(e, object.class_index) +
             (object.score ? fmt::format("score {:.3g}", *object.score) : "no candidate")});
  }
  return exhibits;
}

std::vector<Exhibit> worst_false_detections(const Evaluation& e) {
  std::vector<Candidate> wrong = e.candidates;
  std::erase_if(wrong,
                [](const Candidate& candidate) { return candidate.outcome != Outcome::kFalse; });
  std::stable_sort(wrong.begin(), wrong.end(), [](const Candidate& a, const Candidate& b) {
    return a.detection.score > b.detection.score;
  });
  std::vector<Exhibit> exhibits;
  exhibits.reserve(wrong.size());
  for (const Candidate& candidate : wrong) {
    const double score = candidate.detection.score;
    exhibits.push_back({candidate.scene, candidate.detection.box,
                        fmt::format("{}score {:.3g}{}", class_prefix(e, candidate.class_index),
                                    score, score < e.threshold ? ", under the threshold" : "")});
  }
  return exhibits;
}

std::string gallery(const std::string& heading, const GalleryKind& kind,
                    const std::vector<Exhibit>& exhibits, const std::vector<Scene>& scenes,
                    const PictureReader& read) {
  const std::size_t shown = std::min(exhibits.size(), kGallerySize);
  if (shown == 0) return fmt::format("<h2>{}</h2>\n<p>There are none.</p>\n", escaped(heading));
  std::string html = fmt::format("<h2>{} ({} of {})</h2>\n<p>{}</p>\n<div class=\"row {}\">\n",
                                 escaped(heading), shown, exhibits.size(), kind.advice, kind.style);
  for (std::size_t i = 0; i < shown; ++i) {
    const auto& [scene, box, caption] = exhibits[i];
    // The box takes the middle 60%, where the style sheet draws its outline.
    const Rect around{box.x - box.width / 3, box.y - box.height / 3, box.width * 5 / 3,
                      box.height * 5 / 3};
    const Size size{168, std::clamp(static_cast<int>(168.0 * box.height / box.width), 16, 400)};
    const Picture shot = crop_in_colour(*scenes[scene].load(read), around, size);
    html += fmt::format(
        "<figure><div class=\"shot\"><img alt=\"\" src=\"{}\"><i></i></div>"
        "<figcaption title=\"{}\"><b>{}</b><br>{}<br>{} at {}, {}</figcaption></figure>\n",
        data_url("image/jpeg", encode_picture(shot, ".jpg")), escaped(scenes[scene].file.string()),
        escaped(caption), escaped(scenes[scene].file.filename().string()), to_text(box.size()),
        box.x, box.y);
  }
  return html + "</div>\n";
}

/// The objects of `e` that any of the detectors finds.
std::vector<LabelledObject> found_by_any(const Evaluation& e,
                                         std::span<const NamedEvaluation> detectors) {
  std::vector<LabelledObject> objects;
  for (std::size_t i = 0; i < e.objects.size(); ++i) {
    const auto finds_it = [&](const NamedEvaluation& other) {
      return is_found(other.evaluation.objects[i], other.evaluation);
    };
    if (std::ranges::any_of(detectors, finds_it)) objects.push_back(e.objects[i]);
  }
  return objects;
}

}  // namespace

std::string comparison_report(const std::string& title, std::span<const NamedEvaluation> detectors,
                              const std::vector<Scene>& scenes, const PictureReader& read) {
  require_option(!detectors.empty(), "there is nothing to compare");
  const Evaluation& first = detectors.front().evaluation;
  std::vector<Series> by_false;
  std::vector<Series> by_recall;
  for (const auto& [name, e] : detectors) {
    require_option(e.objects.size() == first.objects.size(),
                   "{} was evaluated on other objects than {}", name, detectors.front().name);
    by_false.push_back(recall_against_false_detections(e, name));
    by_recall.push_back(precision_against_recall(e, name));
  }
  std::string body =
      fmt::format("<p>{} in {}.</p>\n{}<h2>Curves</h2>\n<div class=\"row\">\n{}</div>\n",
                  counted(first.objects.size(), "object"), counted(first.scenes, "picture"),
                  html_table(comparison_table(detectors)), curves_of_all(by_false, by_recall));
  for (const auto& [name, e] : detectors) {
    body += gallery(fmt::format("Missed by {}, and found by another", name), kMisses,
                    worst_misses(e, found_by_any(e, detectors)), scenes, read);
  }
  for (const auto& [name, e] : detectors) {
    body += gallery("Strongest false detections of " + name, kFalseDetections,
                    worst_false_detections(e), scenes, read);
  }
  return html_page(title, body);
}

std::string detection_report(const std::string& title, const Evaluation& evaluation,
                             const std::vector<Scene>& scenes, const PictureReader& read) {
  return html_page(title, headline(evaluation) +
                              gallery("Worst misses", kMisses,
                                      worst_misses(evaluation, evaluation.objects), scenes, read) +
                              gallery("Strongest false detections", kFalseDetections,
                                      worst_false_detections(evaluation), scenes, read) +
                              curves(evaluation));
}

}  // namespace haarvest
