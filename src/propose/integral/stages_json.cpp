#include <cstring>
#include <nlohmann/json.hpp>

#include "base/bytes.h"
#include "base/json.h"
#include "propose/integral/cascade.h"
#include "propose/integral/family.h"

namespace haarvest {
namespace {

Feature read_feature(const JsonValue& json) {
  Feature feature{.tilted = json.has("tilted") && json["tilted"].flag()};
  for (const JsonValue& rect : json["rects"].items()) {
    const std::vector<JsonValue> v = rect.items(5);
    feature.rects.push_back(
        {{v[0].integer(), v[1].integer(), v[2].integer(), v[3].integer()}, v[4].single()});
  }
  return feature;
}

Node read_node(const JsonValue& json, const IntegralTraits& traits) {
  Node node{.feature = json["feature"].integer(),
            .left = json["left"].integer(),
            .right = json["right"].integer()};
  if (!traits.categorical()) {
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

/// A list, or a count of numbers to take from the front of `packed`.
std::vector<float> read_outputs(const JsonValue& json, std::string_view& packed) {
  if (json.is_list() || packed.empty()) return json.singles();
  if (json.natural() > packed.size() / sizeof(float)) json.reject("goes past packed_outputs");
  std::vector<float> outputs(json.natural());
  for (float& output : outputs) {
    const auto bits = static_cast<std::uint32_t>(little_endian(packed.substr(0, sizeof(float))));
    std::memcpy(&output, &bits, sizeof(float));  // Emscripten 3.1 has no std::bit_cast.
    packed.remove_prefix(sizeof(float));
  }
  return outputs;
}

Stage read_stage(const JsonValue& json, const IntegralTraits& traits, std::string_view& packed) {
  Stage stage{.threshold = json["threshold"].single(), .restart = json["restart"].flag()};
  if (json.has("parent")) stage.parent = json["parent"].integer();
  for (const JsonValue& item : json["weak"].items()) {
    WeakClassifier& weak = stage.weak.emplace_back();
    weak.outputs = read_outputs(item["outputs"], packed);
    if (item.has("bins")) {
      const JsonValue bins = item["bins"];
      weak.bins = {bins["feature"].integer(), bins["start"].single(), bins["per_unit"].single()};
    } else {
      for (const JsonValue& node : item["nodes"].items()) {
        weak.nodes.push_back(read_node(node, traits));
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

Json to_json(const WeakClassifier& weak, const IntegralTraits& traits) {
  Json json;
  if (weak.bins) {
    json["bins"] = {{"feature", weak.bins->feature},
                    {"start", shortest(weak.bins->start)},
                    {"per_unit", shortest(weak.bins->per_unit)}};
  }
  for (const Node& node : weak.nodes) {
    Json item{{"feature", node.feature}};
    if (traits.categorical()) {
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

Json to_json(const Stage& stage, const IntegralTraits& traits) {
  Json json{{"threshold", shortest(stage.threshold)}, {"restart", stage.restart}};
  if (stage.parent) json["parent"] = *stage.parent;
  for (const WeakClassifier& weak : stage.weak) json["weak"].push_back(to_json(weak, traits));
  return json;
}

}  // namespace

IntegralCascade read_stages(const JsonValue& root, FeatureType type) {
  const std::vector<JsonValue> window = root["window"].items(2);
  IntegralCascade cascade{.window = {window[0].integer(), window[1].integer()},
                          .feature_type = type,
                          .min_deviation = root["min_deviation"].single()};
  if (root.has("extent")) {
    const std::vector<JsonValue> sides = root["extent"].items(2);
    cascade.extent = {sides[0].integer(), sides[1].integer()};
  }
  if (root.has("coarse_stages")) cascade.coarse_stages = root["coarse_stages"].integer();
  for (const JsonValue& feature : root["features"].items())
    cascade.features.push_back(read_feature(feature));
  const std::string bytes = root.has("packed_outputs") ? root["packed_outputs"].bytes() : "";
  std::string_view packed = bytes;
  for (const JsonValue& stage : root["stages"].items())
    cascade.stages.push_back(read_stage(stage, traits_of(type), packed));
  if (!packed.empty()) root["packed_outputs"].reject("holds more than the stages' outputs");
  return cascade;
}

void write_settings(const IntegralCascade& cascade, Json& root) {
  root["min_deviation"] = shortest(cascade.min_deviation);
  if (cascade.coarse_stages > 0) root["coarse_stages"] = cascade.coarse_stages;
}

void write_stages(const IntegralCascade& cascade, Json& root) {
  root["features"] = Json::array();
  root["stages"] = Json::array();
  for (const Feature& feature : cascade.features) root["features"].push_back(to_json(feature));
  for (const Stage& stage : cascade.stages)
    root["stages"].push_back(to_json(stage, traits_of(cascade.feature_type)));
  if (!cascade.extent.empty()) root["extent"] = {cascade.extent.width, cascade.extent.height};
}

}  // namespace haarvest
