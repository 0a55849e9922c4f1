#include "model_io/cascade_json.h"

#include <nlohmann/json.hpp>

#include "base/json.h"

namespace haarvest {
namespace {

constexpr const char* kFormat = "haarvest-cascade";
constexpr int kVersion = 1;

Size read_size(const JsonValue& json) {
  const std::vector<JsonValue> sides = json.items(2);
  return {sides[0].integer(), sides[1].integer()};
}

Feature read_feature(const JsonValue& json) {
  Feature feature{.tilted = json.has("tilted") && json["tilted"].flag()};
  for (const JsonValue& rect : json["rects"].items()) {
    const std::vector<JsonValue> v = rect.items(5);
    feature.rects.push_back(
        {{v[0].integer(), v[1].integer(), v[2].integer(), v[3].integer()}, v[4].single()});
  }
  return feature;
}

Node read_node(const JsonValue& json, FeatureType type) {
  Node node{.feature = json["feature"].integer(),
            .left = json["left"].integer(),
            .right = json["right"].integer()};
  if (type == FeatureType::kHaar) {
    node.threshold = json["threshold"].single();
    return node;
  }
  const std::vector<JsonValue> words = json["subset"].items(node.subset.size());
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i].natural() > UINT32_MAX) words[i].reject("must fit 32 bits");
    node.subset[i] = static_cast<std::uint32_t>(words[i].natural());
  }
  return node;
}

Stage read_stage(const JsonValue& json, FeatureType type) {
  Stage stage{.threshold = json["threshold"].single(), .restart = json["restart"].flag()};
  if (json.has("parent")) stage.parent = json["parent"].integer();
  for (const JsonValue& item : json["weak"].items()) {
    WeakClassifier& weak = stage.weak.emplace_back();
    weak.outputs = item["outputs"].singles();
    if (item.has("bins")) {
      const JsonValue bins = item["bins"];
      weak.bins = {bins["feature"].integer(), bins["start"].single(), bins["per_unit"].single()};
    } else {
      for (const JsonValue& node : item["nodes"].items()) {
        weak.nodes.push_back(read_node(node, type));
      }
    }
  }
  return stage;
}

Json to_json(const Feature& feature) {
  Json json;
  for (const auto& [r, weight] : feature.rects) {
    json["rects"].push_back({r.x, r.y, r.width, r.height, shortest(weight)});
  }
  if (feature.tilted) json["tilted"] = true;
  return json;
}

Json to_json(const WeakClassifier& weak, FeatureType type) {
  Json json;
  if (weak.bins) {
    json["bins"] = {{"feature", weak.bins->feature},
                    {"start", shortest(weak.bins->start)},
                    {"per_unit", shortest(weak.bins->per_unit)}};
  }
  for (const Node& node : weak.nodes) {
    Json item{{"feature", node.feature}};
    if (type == FeatureType::kLbp) {
      item["subset"] = node.subset;
    } else {
      item["threshold"] = shortest(node.threshold);
    }
    item["left"] = node.left;
    item["right"] = node.right;
    json["nodes"].push_back(std::move(item));
  }
  json["outputs"] = shortest(weak.outputs);
  return json;
}

Json to_json(const Stage& stage, FeatureType type) {
  Json json{{"threshold", shortest(stage.threshold)}, {"restart", stage.restart}};
  if (stage.parent) json["parent"] = *stage.parent;
  for (const WeakClassifier& weak : stage.weak) json["weak"].push_back(to_json(weak, type));
  return json;
}

}  // namespace

CascadeData parse_cascade_json(std::string_view text) {
  const JsonValue root = JsonValue::parse(text);
  require_format(root, kFormat, kVersion);

  const std::string type = root["feature_type"].text();
  if (type != "haar" && type != "lbp") root["feature_type"].reject("must be haar or lbp");
  CascadeData cascade{.window = read_size(root["window"]),
                      .feature_type = type == "lbp" ? FeatureType::kLbp : FeatureType::kHaar,
                      .min_deviation = root["min_deviation"].single(),
                      .min_score = root["min_score"].single()};
  if (root.has("extent")) cascade.extent = read_size(root["extent"]);
  for (const auto& [name, value] : root["training"].members()) {
    cascade.provenance.emplace_back(name, value.text());
  }
  for (const JsonValue& feature : root["features"].items()) {
    cascade.features.push_back(read_feature(feature));
  }
  for (const JsonValue& stage : root["stages"].items()) {
    cascade.stages.push_back(read_stage(stage, cascade.feature_type));
  }
  return cascade;
}

std::string format_cascade_json(const CascadeData& cascade) {
  Json root{{"format", kFormat},
            {"version", kVersion},
            {"window", {cascade.window.width, cascade.window.height}},
            {"feature_type", cascade.feature_type == FeatureType::kLbp ? "lbp" : "haar"},
            {"min_deviation", shortest(cascade.min_deviation)},
            {"min_score", shortest(cascade.min_score)},
            {"training", Json::object()},
            {"features", Json::array()},
            {"stages", Json::array()}};
  if (!cascade.extent.empty()) root["extent"] = {cascade.extent.width, cascade.extent.height};
  for (const auto& [name, value] : cascade.provenance) root["training"][name] = value;
  for (const Feature& feature : cascade.features) root["features"].push_back(to_json(feature));
  for (const Stage& stage : cascade.stages) {
    root["stages"].push_back(to_json(stage, cascade.feature_type));
  }
  return format_json(root);
}

}  // namespace haarvest
