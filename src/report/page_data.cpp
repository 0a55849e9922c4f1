#include "report/page_data.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "base/json.h"
#include "evaluate/causes.h"
#include "evaluate/label_errors.h"
#include "report/html.h"

namespace haarvest {
namespace {

Json json_box(const Rect& box) { return Json::array({box.x, box.y, box.width, box.height}); }

template <typename Number>
Json or_null(const std::optional<Number>& number) {
  return number ? Json(*number) : Json();
}

/// The score of the strongest false candidate that is left out, if any is.
std::optional<double> cut_score(const Evaluation& e, std::size_t most) {
  std::vector<double> scores;
  for (const Candidate& candidate : e.candidates) {
    if (candidate.outcome == Outcome::kFalse) scores.push_back(candidate.detection.score);
  }
  if (scores.size() <= most) return std::nullopt;
  const auto cut = scores.begin() + static_cast<std::ptrdiff_t>(most);
  std::ranges::nth_element(scores, cut, std::greater());
  return *cut;
}

bool is_kept(const Candidate& candidate, std::optional<double> cut) {
  return candidate.outcome == Outcome::kFound ||
         (candidate.outcome == Outcome::kFalse && candidate.detection.score > cut);
}

/// The mistakes at the threshold come first, and then whatever is nearest to being one.
std::vector<WantedBox> wanted_boxes(std::span<const DiagnosedDetector> detectors,
                                    std::span<const std::optional<double>> cuts) {
  std::vector<std::pair<double, WantedBox>> ranked;
  for (std::size_t i = 0; i < detectors.size(); ++i) {
    const Evaluation& e = *detectors[i].evaluation;
    const auto want = [&](std::size_t scene, const Rect& box, double score, bool is_mistake) {
      const double distance = std::abs(score - e.threshold);
      ranked.push_back({is_mistake ? -1 - distance : distance,
                        {scene, e.by_scene[scene].picture, box, is_mistake}});
    };
    for (const LabelledObject& object : e.objects)
      want(object.scene, object.box, object.score.value_or(-HUGE_VAL), object.score < e.threshold);
    for (const Candidate& c : e.candidates) {
      if (c.outcome == Outcome::kFalse && is_kept(c, cuts[i]))
        want(c.scene, c.detection.box, c.detection.score, c.detection.score >= e.threshold);
    }
  }
  std::ranges::stable_sort(ranked, {}, &std::pair<double, WantedBox>::first);
  std::vector<WantedBox> boxes(ranked.size());
  std::ranges::transform(ranked, boxes.begin(), &std::pair<double, WantedBox>::second);
  return boxes;
}

Json json_picture(const Scene& scene, const ScoredScene& scored, const EmbeddedPicture& picture) {
  const Rect whole{0, 0, scored.picture.width, scored.picture.height};
  Json unscored = Json::array();
  for (const Rect& box : scored.unscored) unscored.push_back(json_box(box));
  Json layers = Json::array();
  const auto add_layer = [&](const Rect& region, const std::string& jpeg) {
    layers.push_back(Json::array({json_box(region), data_url("image/jpeg", jpeg)}));
  };
  if (!picture.jpeg.empty()) add_layer(whole, picture.jpeg);
  for (const auto& [region, jpeg] : picture.close_ups) add_layer(region, jpeg);
  return {{"file", scene.file.generic_string()},
          {"box", json_box(whole)},
          {"unscored", std::move(unscored)},
          {"layers", std::move(layers)}};
}

Json json_detector(const DiagnosedDetector& detector, std::optional<double> cut) {
  const Evaluation& e = *detector.evaluation;
  const Diagnosis& d = detector.diagnosis;
  std::vector<int> doubted_objects(e.objects.size());
  std::vector<int> doubted_candidates(e.candidates.size());
  for (const auto& [kind, index] : likely_label_errors(e, d))
    (kind == LabelError::Kind::kDuplicate ? doubted_objects : doubted_candidates)[index] = 1;

  Json classes = Json::array();
  for (const ClassEvaluation& row : e.classes)
    classes.push_back({{"name", row.name}, {"ap50", row.ap50}, {"ap50_95", row.ap50_95}});
  Json objects = Json::array();
  for (std::size_t i = 0; i < e.objects.size(); ++i) {
    const LabelledObject& object = e.objects[i];
    objects.push_back({object.scene, json_box(object.box), object.class_index,
                       or_null(object.score), or_null(d.objects[i].best_score),
                       d.objects[i].size_band, d.objects[i].shape_band, int{object.is_unsearched},
                       doubted_objects[i]});
  }
  Json candidates = Json::array();
  for (std::size_t i = 0; i < e.candidates.size(); ++i) {
    const Candidate& candidate = e.candidates[i];
    if (!is_kept(candidate, cut)) continue;
    const auto& [error, object, overlap, most_overlap] = d.candidates[i];
    candidates.push_back({candidate.scene, json_box(candidate.detection.box), candidate.class_index,
                          candidate.detection.score, error ? static_cast<int>(*error) : -1,
                          or_null(object), std::floor(100 * overlap) / 100, doubted_candidates[i]});
  }
  const auto names_of = [](const std::vector<RecallBand>& bands) {
    Json names = Json::array();
    for (const RecallBand& band : bands) names.push_back(band.name);
    return names;
  };
  return {{"name", detector.name},
          {"threshold", e.threshold},
          {"cut", or_null(cut)},
          {"mapName", map_name(e)},
          {"costs", d.costs.gains.values},
          {"boxFit", d.costs.box_fit},
          {"sizes", names_of(d.sizes)},
          {"shapes", names_of(d.shapes)},
          {"classes", std::move(classes)},
          {"objects", std::move(objects)},
          {"candidates", std::move(candidates)}};
}

/// Users' text can then neither end the script element nor begin a comment in it.
std::string safe_in_script(std::string_view json) {
  std::string safe;
  for (std::size_t at; (at = json.find('<')) != std::string_view::npos; json.remove_prefix(at + 1))
    safe.append(json.substr(0, at)).append("\\u003c");
  safe += json;
  return safe;
}

}  // namespace

std::string page_data(std::span<const DiagnosedDetector> detectors,
                      const std::vector<Scene>& scenes, const PictureReader& read,
                      const PageLimits& limits) {
  Json diagnoses = Json::array();
  std::vector<std::optional<double>> cuts;
  for (const DiagnosedDetector& detector : detectors) {
    require_option(detector.evaluation->by_scene.size() == scenes.size(),
                   "a report needs the scenes that were evaluated");
    cuts.push_back(cut_score(*detector.evaluation, limits.false_candidates));
    diagnoses.push_back(json_detector(detector, cuts.back()));
  }
  const EmbeddedPictures embedded =
      embed_pictures(wanted_boxes(detectors, cuts), scenes, read, limits.pictures);
  Json pictures = Json::array();
  for (std::size_t i = 0; i < scenes.size(); ++i) {
    // One detector may have been run on a picture that another was not.
    const auto scanner = std::ranges::max_element(detectors, {}, [&](const DiagnosedDetector& d) {
      return d.evaluation->by_scene[i].picture.area();
    });
    pictures.push_back(
        json_picture(scenes[i], scanner->evaluation->by_scene[i], embedded.by_scene[i]));
  }
  const std::string json = format_json({{"picturesLeftOut", embedded.pictures_left_out},
                                        {"blurredMistakes", embedded.blurred_mistakes},
                                        {"detectors", std::move(diagnoses)},
                                        {"pictures", std::move(pictures)}});
  return safe_in_script(json);
}

}  // namespace haarvest
