#include "report/page_data.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/errors.h"
#include "base/json.h"
#include "evaluate/causes.h"
#include "evaluate/label_errors.h"
#include "report/html.h"

namespace haarvest {
namespace {

/// Users' text, which can then neither end the script element nor begin a comment in it.
std::string script_string(const std::string& text) {
  std::string safe;
  for (const char c : json_string(text)) safe += c == '<' ? "\\u003c" : std::string(1, c);
  return safe;
}

/// Of what `item` gives for 0 .. count - 1, unless that is empty.
std::string json_list(std::size_t count, const std::function<std::string(std::size_t)>& item) {
  std::string list;
  for (std::size_t i = 0; i < count; ++i) {
    if (const std::string text = item(i); !text.empty()) list += (list.empty() ? "" : ",") + text;
  }
  return "[" + list + "]";
}

std::string json_box(const Rect& box) {
  return fmt::format("[{},{},{},{}]", box.x, box.y, box.width, box.height);
}

template <typename Number>
std::string or_null(const std::optional<Number>& number) {
  return number ? fmt::format("{}", *number) : "null";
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
                                    const PageLimits& limits) {
  std::vector<std::pair<double, WantedBox>> ranked;
  for (const DiagnosedDetector& detector : detectors) {
    const Evaluation& e = *detector.evaluation;
    const auto want = [&](std::size_t scene, const Rect& box, double score, bool is_mistake) {
      const double distance = std::abs(score - e.threshold);
      ranked.push_back({is_mistake ? -1 - distance : distance,
                        {scene, e.by_scene[scene].picture, box, is_mistake}});
    };
    for (const LabelledObject& object : e.objects)
      want(object.scene, object.box, object.score.value_or(-HUGE_VAL), object.score < e.threshold);
    const std::optional<double> cut = cut_score(e, limits.false_candidates);
    for (const Candidate& c : e.candidates) {
      if (c.outcome == Outcome::kFalse && is_kept(c, cut))
        want(c.scene, c.detection.box, c.detection.score, c.detection.score >= e.threshold);
    }
  }
  std::ranges::stable_sort(ranked, {}, &std::pair<double, WantedBox>::first);
  std::vector<WantedBox> boxes(ranked.size());
  std::ranges::transform(ranked, boxes.begin(), &std::pair<double, WantedBox>::second);
  return boxes;
}

std::string json_picture(const Scene& scene, const ScoredScene& scored,
                         const EmbeddedPicture& picture) {
  const auto layer = [](const Rect& region, const std::string& jpeg) {
    return fmt::format(R"([{},"{}"])", json_box(region), data_url("image/jpeg", jpeg));
  };
  const Rect whole{0, 0, scored.picture.width, scored.picture.height};
  return fmt::format(
      R"({{"file":{},"box":{},"unscored":{},"layers":{}}})"
      "\n",
      script_string(scene.file.generic_string()), json_box(whole),
      json_list(scored.unscored.size(),
                [&](std::size_t i) { return json_box(scored.unscored[i]); }),
      json_list(picture.jpeg.empty() ? 0 : 1 + picture.close_ups.size(), [&](std::size_t i) {
        return i == 0 ? layer(whole, picture.jpeg)
                      : layer(picture.close_ups[i - 1].region, picture.close_ups[i - 1].jpeg);
      }));
}

std::string json_detector(const DiagnosedDetector& detector, std::optional<double> cut) {
  const Evaluation& e = *detector.evaluation;
  const Diagnosis& d = detector.diagnosis;
  std::vector<int> doubted_objects(e.objects.size());
  std::vector<int> doubted_candidates(e.candidates.size());
  for (const auto& [kind, index] : likely_label_errors(e, d))
    (kind == LabelError::Kind::kDuplicate ? doubted_objects : doubted_candidates)[index] = 1;

  const auto class_at = [&](std::size_t i) {
    const ClassEvaluation& row = e.classes[i];
    return fmt::format(R"({{"name":{},"ap50":{},"ap50_95":{}}})", script_string(row.name), row.ap50,
                       row.ap50_95);
  };
  const auto object_at = [&](std::size_t i) {
    const LabelledObject& object = e.objects[i];
    return fmt::format("[{},{},{},{},{},{},{},{:d},{}]", object.scene, json_box(object.box),
                       object.class_index, or_null(object.score), or_null(d.objects[i].best_score),
                       d.objects[i].size_band, d.objects[i].shape_band, object.is_unsearched,
                       doubted_objects[i]);
  };
  const auto candidate_at = [&](std::size_t i) {
    const Candidate& candidate = e.candidates[i];
    if (!is_kept(candidate, cut)) return std::string();
    const auto& [error, object, overlap, most_overlap] = d.candidates[i];
    return fmt::format("[{},{},{},{},{},{},{:.2f},{}]", candidate.scene,
                       json_box(candidate.detection.box), candidate.class_index,
                       candidate.detection.score, error ? static_cast<int>(*error) : -1,
                       or_null(object), std::floor(100 * overlap) / 100, doubted_candidates[i]);
  };
  const auto names_of = [](const std::vector<RecallBand>& bands) {
    return json_list(bands.size(), [&](std::size_t i) { return script_string(bands[i].name); });
  };
  return fmt::format(
      R"({{"name":{},"threshold":{},"cut":{},"mapName":"{}","costs":[{}],"boxFit":{},)"
      R"("sizes":{},"shapes":{},"classes":{},"objects":{},"candidates":{}}})",
      script_string(detector.name), e.threshold, or_null(cut), map_name(e),
      fmt::join(d.costs.gains.values, ","), d.costs.box_fit, names_of(d.sizes), names_of(d.shapes),
      json_list(e.classes.size(), class_at), json_list(e.objects.size(), object_at),
      json_list(e.candidates.size(), candidate_at));
}

}  // namespace

std::string page_data(std::span<const DiagnosedDetector> detectors,
                      const std::vector<Scene>& scenes, const PictureReader& read,
                      const PageLimits& limits) {
  for (const DiagnosedDetector& detector : detectors) {
    require_option(detector.evaluation->by_scene.size() == scenes.size(),
                   "a report needs the scenes that were evaluated");
  }
  const EmbeddedPictures pictures =
      embed_pictures(wanted_boxes(detectors, limits), scenes, read, limits.pictures);
  const auto picture_at = [&](std::size_t i) {
    // One detector may have been run on a picture that another was not.
    const auto scanner = std::ranges::max_element(detectors, {}, [&](const DiagnosedDetector& d) {
      return d.evaluation->by_scene[i].picture.area();
    });
    return json_picture(scenes[i], scanner->evaluation->by_scene[i], pictures.by_scene[i]);
  };
  const auto detector_at = [&](std::size_t i) {
    return json_detector(detectors[i],
                         cut_score(*detectors[i].evaluation, limits.false_candidates));
  };
  return fmt::format(
      R"({{"picturesLeftOut":{},"blurredMistakes":{},"detectors":{},"pictures":{}}})",
      pictures.pictures_left_out, pictures.blurred_mistakes,
      json_list(detectors.size(), detector_at), json_list(scenes.size(), picture_at));
}

}  // namespace haarvest
