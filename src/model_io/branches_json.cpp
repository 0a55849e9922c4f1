#include "model_io/branches_json.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "base/base64.h"
#include "base/bytes.h"
#include "base/errors.h"
#include "model_io/deep_json.h"

namespace haarvest {
namespace {

using channels::kTreeDepth;
using channels::TreeHeads;
using channels::Trees;
using channels::ValueTest;

constexpr std::size_t kNumbersPerTest = 3;
constexpr std::size_t kBytesPerTest = 5;

template <typename Integer>
Integer narrowed(double number, const JsonValue& place) {
  constexpr double kLeast = std::numeric_limits<Integer>::min();
  constexpr double kMost = std::numeric_limits<Integer>::max();
  if (!(number >= kLeast && number <= kMost) || number != static_cast<Integer>(number)) {
    place.reject(
        fmt::format("holds {}, where a whole number from {} to {} belongs", number, kLeast, kMost));
  }
  return static_cast<Integer>(number);
}

template <typename Integer>
std::vector<Integer> integers(const JsonValue& list) {
  std::vector<Integer> all;
  for (const double number : list.numbers()) all.push_back(narrowed<Integer>(number, list));
  return all;
}

std::string packed(const Trees& trees) {
  std::string bytes;
  for (const auto& tree : trees.tests) {
    for (const ValueTest& test : tree) {
      append_little_endian(test.first, 2, bytes);
      append_little_endian(test.second, 2, bytes);
      append_little_endian(static_cast<std::uint8_t>(test.threshold), 1, bytes);
    }
  }
  return bytes.append(trees.leaves.begin(), trees.leaves.end());
}

Trees unpacked(const JsonValue& json, int outputs) {
  const std::string bytes = json.bytes();
  const std::uint64_t each = kTreeDepth * kBytesPerTest +
                             channels::kLeaves * static_cast<std::uint64_t>(std::max(outputs, 0));
  if (bytes.size() % each != 0) json.reject(fmt::format("must have {} bytes for each tree", each));
  Trees trees{.outputs = outputs};
  trees.tests.resize(bytes.size() / each);
  std::string_view rest = bytes;
  for (auto& tree : trees.tests) {
    for (ValueTest& test : tree) {
      test = {static_cast<std::uint16_t>(little_endian(rest.substr(0, 2))),
              static_cast<std::uint16_t>(little_endian(rest.substr(2, 2))),
              static_cast<std::int8_t>(rest[4])};
      rest.remove_prefix(kBytesPerTest);
    }
  }
  trees.leaves.assign(rest.begin(), rest.end());
  return trees;
}

Json to_json(const Trees& trees) {
  return {{"outputs", trees.outputs}, {"packed", to_base64(packed(trees))}};
}

/// Version 2 of the format has lists of numbers, which are far slower to read.
Trees read_trees(const JsonValue& json) {
  if (json.has("packed")) return unpacked(json["packed"], json["outputs"].integer());
  Trees trees{.outputs = json["outputs"].integer(),
              .leaves = integers<std::int8_t>(json["leaves"])};
  const JsonValue list = json["tests"];
  const std::vector<double> numbers = list.numbers();
  if (numbers.size() % (kTreeDepth * kNumbersPerTest) != 0)
    list.reject("must have twelve numbers for each tree");
  trees.tests.resize(numbers.size() / (kTreeDepth * kNumbersPerTest));
  for (std::size_t i = 0; i < numbers.size() / kNumbersPerTest; ++i) {
    const double* test = &numbers[i * kNumbersPerTest];
    trees.tests[i / kTreeDepth][i % kTreeDepth] = {narrowed<std::uint16_t>(test[0], list),
                                                   narrowed<std::uint16_t>(test[1], list),
                                                   narrowed<std::int8_t>(test[2], list)};
  }
  return trees;
}

template <std::size_t kCount>
std::array<int, kCount> read_integers(const JsonValue& json) {
  const std::vector<JsonValue> items = json.items(kCount);
  std::array<int, kCount> numbers{};
  for (std::size_t i = 0; i < kCount; ++i) numbers[i] = items[i].integer();
  return numbers;
}

}  // namespace

void write_branches(const Cascade& model, Json& root) {
  root["colour"] = model->uses_colour;
  root["needs_colour"] = model->needs_colour;
  root["mirrored"] = model.branches().front().mirrored;
  if (model->picture_size > 0) root["picture_size"] = model->picture_size;
  Json& groups = root["groups"] = Json::array();
  for (const Branch& branch : model.branches()) {
    const channels::ChannelCascade& proposer = branch.channel_cascade();
    const TreeHeads heads = branch.first_refiner();
    const SizeRange sizes = branch.sizes.value();
    const Calibration calibration = branch.calibration.value();
    groups.push_back({{"classes", branch.classes},
                      {"sizes", {std::lround(sizes.least), std::lround(sizes.greatest)}},
                      {"suppression", branch.suppression},
                      {"calibration", {calibration.slope, calibration.offset}},
                      {"object_cells", {proposer.object.width, proposer.object.height}},
                      {"orientations", heads.orientations},
                      {"thresholds", proposer.thresholds},
                      {"sequence", to_json(proposer.sequence)},
                      {"window_box_head", to_json(proposer.box_head)},
                      {"box_head", to_json(heads.box_head)},
                      {"score_head", to_json(heads.score_head)},
                      {"class_head", to_json(heads.class_head)}});
    if (calibration.least_odds > 0) groups.back()["least_odds"] = calibration.least_odds;
    if (!branch.deep) continue;
    const auto [slope, offset, least_odds] = branch.deep->cascade_calibration;
    groups.back()["beliefs"] = branch.deep->beliefs;
    groups.back()["cascade_calibration"] = {slope, offset, least_odds};
  }
  if (const DeepChannels* deep = deep_channels_of(model)) root["deep"] = to_json(*deep);
}

Cascade read_branches(const JsonValue& root, ModelInfo info) {
  info.uses_colour = root["colour"].flag();
  info.needs_colour = root["needs_colour"].flag();
  if (root.has("picture_size")) info.picture_size = root["picture_size"].integer();
  std::shared_ptr<const DeepChannels> deep;
  if (root.has("deep"))
    deep = std::make_shared<DeepChannels>(read_deep_channels(root["deep"], class_count(info)));
  std::vector<Branch> branches;
  for (const JsonValue& json : root["groups"].items()) {
    const auto [least, greatest] = read_integers<2>(json["sizes"]);
    const auto [slope, offset] = read_integers<2>(json["calibration"]);
    const auto [width, height] = read_integers<2>(json["object_cells"]);
    branches.push_back(
        {.proposer = channels::ChannelCascade{{width, height},
                                              read_trees(json["sequence"]),
                                              integers<std::int16_t>(json["thresholds"]),
                                              read_trees(json["window_box_head"])},
         .refiners = {{read_trees(json["box_head"]), read_trees(json["score_head"]),
                       read_trees(json["class_head"]), integers<int>(json["orientations"])}},
         .classes = integers<int>(json["classes"]),
         .sizes = SizeRange{1.0 * least, 1.0 * greatest},
         .suppression = json["suppression"].integer(),
         .calibration =
             Calibration{slope, offset, json.has("least_odds") ? json["least_odds"].integer() : 0},
         .mirrored = root["mirrored"].flag()});
    std::erase(branches.back().refiners, TreeHeads());
    if (!deep) continue;
    const std::array own = read_integers<3>(json["cascade_calibration"]);
    branches.back().deep = {deep, read_integers<3>(json["beliefs"]), {own[0], own[1], own[2]}};
  }
  return {std::move(branches), std::move(info)};
}

}  // namespace haarvest
