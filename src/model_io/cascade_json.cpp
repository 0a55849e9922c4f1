#include "model_io/cascade_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "base/json.h"
#include "model/describe.h"
#include "model_io/branches_json.h"
#include "model_io/deep_json.h"

namespace haarvest {
namespace {

constexpr const char* kFormat = "haarvest-cascade";
/// Haar and LBP models are written as version 1, so that every release reads them.
constexpr int kNewestVersion = 3;

}  // namespace

Cascade parse_cascade_json(std::string_view text) {
  const JsonValue root = JsonValue::parse(text);
  require_format(root, kFormat, kNewestVersion);
  const std::optional<FeatureType> type = value_in(kFamilyNames, root["feature_type"].text());
  if (!type) root["feature_type"].reject("must be haar or lbp or channels");
  const std::string scale = type == FeatureType::kChannels ? "confidence" : "strength";
  if ((root.has("score_scale") ? root["score_scale"].text() : "strength") != scale)
    fail("has {} features, so its score_scale must be {}", name_in(kFamilyNames, *type), scale);
  ModelInfo info{.min_score = root["min_score"].single()};
  if (root.has("classes")) {
    for (const JsonValue& name : root["classes"].items()) info.classes.push_back(name.text());
  }
  for (const auto& [name, value] : root["training"].members())
    info.provenance.emplace_back(name, value.text());
  if (type != FeatureType::kChannels) return Cascade(read_stages(root, *type), std::move(info));
  return root.has("pyramid") ? read_pyramid(root, std::move(info))
                             : read_branches(root, std::move(info));
}

std::string format_cascade_json(const Cascade& model) {
  const IntegralCascade* stages = model.integral();
  const bool is_pyramid = pyramid_of(model) != nullptr;
  Json root{{"format", kFormat}, {"version", stages != nullptr ? 1 : kNewestVersion}};
  if (!is_pyramid) root["window"] = {drawing_window(model).width, drawing_window(model).height};
  root["feature_type"] = name_in(kFamilyNames, model.feature_type());
  if (stages != nullptr) write_settings(*stages, root);
  root["min_score"] = shortest(model->min_score);
  if (model.gives_confidences()) root["score_scale"] = "confidence";
  if (!model->classes.empty()) root["classes"] = model->classes;
  root["training"] = Json::object();
  for (const auto& [name, value] : model->provenance) root["training"][name] = value;
  if (stages != nullptr) {
    write_stages(*stages, root);
  } else {
    is_pyramid ? write_pyramid(model, root) : write_branches(model, root);
  }
  return format_json(root);
}

}  // namespace haarvest
