#include <algorithm>

#include "base/errors.h"
#include "haarvest/media.h"
#include "haarvest/report.h"
#include "haarvest/samples.h"
#include "report/chart.h"
#include "report/html.h"

namespace haarvest {
namespace {

constexpr std::size_t kGallerySize = 24;

struct Exhibit {
  std::size_t scene = 0;
  Rect box;
  std::string caption;
};

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string headline(const Evaluation& e) {
  const OperatingPoint point = e.at_score(e.threshold);
  return fmt::format(
             "<p>{} in {}. Recall, precision and false detections are at the threshold "
             "{:.4g}.</p>\n",
             counted(e.objects.size(), "object"), counted(e.scenes, "picture"), e.threshold) +
         html_figures(
             {{percent(e.recall(point)), "recall"},
              {percent(Evaluation::precision(point)), "precision"},
              {std::to_string(point.false_detections), "false detections"},
              {percent(e.average_precision()), "average precision"},
              {fmt::format("{:.1f}", e.counts.weak_per_window()), "weak classifiers a window"}});
}

std::string curves(const Evaluation& e) {
  Series by_false;
  Series by_recall;
  Series by_score{"recall"};
  Series precision_by_score{"precision"};
  for (const OperatingPoint& point : e.curve) {
    const double recall = 100 * e.recall(point);
    const double precision = 100 * Evaluation::precision(point);
    if (point.false_detections <= 1) by_false.points.clear();
    by_false.points.push_back({std::max(point.false_detections, 1) * 1.0, recall});
    by_recall.points.push_back({recall, precision});
    by_score.points.push_back({point.min_score, recall});
    precision_by_score.points.push_back({point.min_score, precision});
  }
  Series surviving;
  for (std::size_t i = 0; i < e.counts.survivors.size(); ++i) {
    surviving.points.push_back(
        {static_cast<double>(i + 1), static_cast<double>(e.counts.survivors[i])});
  }
  return "<h2>Curves</h2>\n<div class=\"row\">\n" +
         line_chart({"false detections", true}, {"recall, %", false, false}, {by_false}) +
         line_chart({"recall, %"}, {"precision, %"}, {by_recall}) +
         line_chart({"threshold (--min-score)", true}, {"%"}, {by_score, precision_by_score}) +
         line_chart({"checkpoint", surviving.points.size() > 60},
                    {fmt::format("survivors of {}", counted(e.counts.windows, "window")), true},
                    {surviving}) +
         "</div>\n";
}

/// Those with no candidate come first, and of them the largest, which should have been easiest.
std::vector<Exhibit> worst_misses(const Evaluation& e) {
  std::vector<LabelledObject> missed = e.objects;
  std::erase_if(missed, [&](const LabelledObject& object) { return object.score >= e.threshold; });
  std::stable_sort(missed.begin(), missed.end(),
                   [](const LabelledObject& a, const LabelledObject& b) {
                     return std::pair(a.score, b.box.area()) < std::pair(b.score, a.box.area());
                   });
  std::vector<Exhibit> exhibits;
  exhibits.reserve(missed.size());
  for (const LabelledObject& object : missed) {
    exhibits.push_back(
        {object.scene, object.box,
         object.score ? fmt::format("score {:.3g}", *object.score) : "no candidate"});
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
    exhibits.push_back(
        {candidate.scene, candidate.detection.box,
         fmt::format("score {:.3g}{}", score, score < e.threshold ? ", under the threshold" : "")});
  }
  return exhibits;
}

std::string gallery(const char* heading, const char* style, const std::vector<Exhibit>& exhibits,
                    const std::vector<Scene>& scenes, const PictureReader& read) {
  const std::size_t shown = std::min(exhibits.size(), kGallerySize);
  std::string html = fmt::format("<h2>{} ({} of {})</h2>\n<div class=\"row {}\">\n", heading, shown,
                                 exhibits.size(), style);
  for (std::size_t i = 0; i < shown; ++i) {
    const auto& [scene, box, caption] = exhibits[i];
    // The box takes the middle 60%, where the style sheet draws its outline.
    const Rect around{box.x - box.width / 3, box.y - box.height / 3, box.width * 5 / 3,
                      box.height * 5 / 3};
    const Size size{168, std::clamp(static_cast<int>(168.0 * box.height / box.width), 16, 400)};
    const GrayImage shot = crop_to(*scenes[scene].load(read), around, size);
    html += fmt::format(
        "<figure><div class=\"shot\"><img alt=\"\" src=\"{}\"><i></i></div>"
        "<figcaption title=\"{}\"><b>{}</b><br>{}<br>{} at {}, {}</figcaption></figure>\n",
        data_url("image/jpeg", encode_picture(shot, ".jpg")), escaped(scenes[scene].file.string()),
        escaped(caption), escaped(scenes[scene].file.filename().string()), to_text(box.size()),
        box.x, box.y);
  }
  return html + (shown == 0 ? "None.\n</div>\n" : "</div>\n");
}

}  // namespace

std::string detection_report(const std::string& title, const Evaluation& evaluation,
                             const std::vector<Scene>& scenes, const PictureReader& read) {
  return html_page(
      title, headline(evaluation) + curves(evaluation) +
                 gallery("Worst misses", "missed", worst_misses(evaluation), scenes, read) +
                 gallery("Strongest false detections", "false", worst_false_detections(evaluation),
                         scenes, read));
}

}  // namespace haarvest
