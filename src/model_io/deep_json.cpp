#include "model_io/deep_json.h"

#include <nlohmann/json.hpp>

#include "base/base64.h"
#include "base/errors.h"

namespace haarvest {
namespace {

/// The backbone's terms ask that this goes wherever its weights do.
constexpr const char* kBackboneCredit =
    "mobilenetv3_small_100.lamb_in1k from timm, by Ross Wightman, under the Apache License 2.0; "
    "learnt from ImageNet-1k, and here cut short and rounded";

// These bound the time and memory that a picture takes.
constexpr int kGreatestPictureSize = 1024;
constexpr int kMostCutCells = 128;
constexpr std::size_t kMostDeepCuts = 4;

int integer_within(const JsonValue& json, int least, int most) {
  const int value = json.integer();
  if (value < least || value > most) json.reject(fmt::format("must be from {} to {}", least, most));
  return value;
}

deep::Network read_network(const JsonValue& json, deep::Architecture architecture) {
  const JsonValue weights = json["weights"];
  std::string bytes = weights.bytes();
  try {
    return {std::move(architecture), std::move(bytes)};
  } catch (const Error& error) {
    weights.reject(error.what());
  }
}

deep::DeepProposer read_proposer(const JsonValue& json, int classes, int levels) {
  const std::vector<JsonValue> sizes = json["sizes"].items(2);
  const int least = integer_within(sizes[0], 0, INT32_MAX);
  const int greatest = integer_within(sizes[1], least, INT32_MAX);
  const int first_level = integer_within(json["first_level"], 0, levels - 1);
  return {integer_within(json["picture_size"], 1, kGreatestPictureSize),
          {1.0 * least, 1.0 * greatest},
          read_network(json, deep::proposer_architecture(classes, first_level, levels)),
          json.has("cues") && json["cues"].flag()};
}

deep::DeepRefiner read_refiner(const JsonValue& json, int classes) {
  const int cells = integer_within(json["cut_cells"], 2 * deep::kCutBlock, kMostCutCells);
  if (cells % deep::kCutBlock != 0)
    json["cut_cells"].reject(fmt::format("must be a multiple of {}", deep::kCutBlock));
  std::vector<int> orientations;
  for (const JsonValue& item : json["orientations"].items())
    orientations.push_back(integer_within(item, 0, 1));
  if (orientations.empty() || orientations.size() > kMostDeepCuts)
    json["orientations"].reject(fmt::format("must have 1 to {} numbers", kMostDeepCuts));
  return {cells, orientations, read_network(json, deep::refiner_architecture(classes, cells))};
}

}  // namespace

Json to_json(const DeepChannels& channels) {
  const auto& [backbone, proposer, refiner, cascade_min_score] = channels;
  Json json{{"cascade_min_score", shortest(cascade_min_score)},
            {"backbone",
             {{"credit", kBackboneCredit},
              {"levels", backbone.architecture().outputs.size()},
              {"weights", to_base64(backbone.saved())}}}};
  if (proposer) {
    json["proposer"] = {
        {"picture_size", proposer->picture_size},
        {"sizes", {std::lround(proposer->sizes.least), std::lround(proposer->sizes.greatest)}},
        {"first_level", proposer->first_level()},
        {"cues", proposer->gives_cues},
        {"weights", to_base64(proposer->head.saved())}};
  }
  if (refiner) {
    json["refiner"] = {{"cut_cells", refiner->cut_cells},
                       {"orientations", refiner->orientations},
                       {"weights", to_base64(refiner->head.saved())}};
  }
  return json;
}

DeepChannels read_deep_channels(const JsonValue& json, int classes) {
  const int levels =
      integer_within(json["backbone"]["levels"], deep::kRefinerLevels, deep::kLevels);
  DeepChannels channels{
      .backbone = read_network(json["backbone"], deep::backbone_architecture(levels)),
      .cascade_min_score = json["cascade_min_score"].single()};
  if (json.has("proposer")) channels.proposer = read_proposer(json["proposer"], classes, levels);
  if (json.has("refiner")) channels.refiner = read_refiner(json["refiner"], classes);
  return channels;
}

void write_pyramid(const Cascade& model, Json& root) {
  const Branch& branch = model.branches().front();
  const auto& [backbone, head] = *pyramid_of(model);
  const Calibration calibration = branch.calibration.value();
  root["mirrored"] = branch.mirrored;
  root["pyramid"] = {{"suppression", branch.suppression},
                     {"calibration", {calibration.slope, calibration.offset}},
                     {"backbone", {{"weights", to_base64(backbone.saved())}}},
                     {"head", {{"weights", to_base64(head.saved())}}}};
}

Cascade read_pyramid(const JsonValue& root, ModelInfo info) {
  using deep::kPyramidLevels;
  if (info.classes.size() > 1) root["classes"].reject("must have one name, as a pyramid tells one");
  const JsonValue json = root["pyramid"];
  const std::vector<JsonValue> calibration = json["calibration"].items(2);
  info.uses_colour = true;
  return {
      {{.proposer =
            deep::DeepPyramid{
                read_network(json["backbone"], deep::backbone_architecture(kPyramidLevels, true)),
                read_network(json["head"], deep::proposer_architecture(1, 0, kPyramidLevels))},
        .suppression = json["suppression"].integer(),
        .calibration = Calibration{calibration[0].integer(), calibration[1].integer()},
        .mirrored = root["mirrored"].flag()}},
      std::move(info)};
}

}  // namespace haarvest
