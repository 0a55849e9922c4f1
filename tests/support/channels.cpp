#include "channels.h"

#include "refine/tree_heads.h"
#include "synthetic/synthetic.h"

namespace haarvest {
namespace {

using namespace channels;

Trees random_trees(int count, int outputs, int values, int largest, Random& random) {
  Trees trees{outputs};
  trees.tests.resize(count);
  const auto value = [&] { return static_cast<std::uint16_t>(random.below(values)); };
  for (auto& tests : trees.tests) {
    for (ValueTest& test : tests) {
      const int threshold = random.chance(0.1) ? random.below(255) - 128 : random.below(21) - 10;
      test = {value(), random.chance(0.2) ? std::uint16_t{0} : value(),
              static_cast<std::int8_t>(threshold)};
    }
  }
  for (int i = 0; i < count * kLeaves * outputs; ++i) {
    trees.leaves.push_back(static_cast<std::int8_t>(random.below(2 * largest + 1) - largest));
  }
  return trees;
}

Branch random_branch(std::vector<int> classes, Random& random) {
  Branch branch{.proposer = ChannelCascade(),
                .classes = std::move(classes),
                .sizes = SizeRange{8.0 + random.below(20), 60},
                .calibration = Calibration{.least_odds = 20}};
  ChannelCascade& proposer = cascade_of(branch);
  proposer.object = {3 + random.below(7), 3 + random.below(7)};
  const int checkpoints = 1 + random.below(10);
  proposer.sequence = random_trees(kTreesPerCheckpoint * checkpoints, 1,
                                   value_count(proposer.window()), kLargestSequenceLeaf, random);
  for (int i = 0; i < checkpoints; ++i)
    proposer.thresholds.push_back(static_cast<std::int16_t>(random.below(40) + 12 * i));
  proposer.box_head = random_trees(8, 4, value_count(proposer.window()), 60, random);
  const auto count = static_cast<int>(branch.classes.size());
  branch.refiners = {{random_trees(8, 4, cut_value_count(), 127, random),
                      random_trees(24, 1, cut_value_count(), 127, random),
                      count > 1 ? random_trees(8, count, cut_value_count(), 127, random) : Trees(),
                      {0, random.below(8), random.below(8)}}};
  return branch;
}

}  // namespace

std::vector<Scene> street_scenes(int count, std::uint64_t first_seed, int least) {
  std::vector<Scene> scenes;
  scenes.reserve(count);
  for (int i = 0; i < count; ++i)
    scenes.push_back(synthetic::street({160, 120}, least, first_seed + i));
  return scenes;
}

TrainingData street_data() { return {.positives = street_scenes(60, 100)}; }

TrainOptions quick_channel_options() {
  TrainOptions options;
  options.features = FeatureType::kChannels;
  options.mirror = true;
  options.effort = 0.2;
  return options;
}

TrainOptions quick_deep_options() { return {.mirror = true, .effort = 0.3}; }

deep::Network random_network(deep::Architecture architecture, Random& random) {
  std::vector<float> parameters;
  for (const deep::Layer& layer : architecture.layers) {
    std::generate_n(std::back_inserter(parameters), layer.parameter_count(),
                    [&] { return random.within(2 / std::sqrt(layer.fan_in)); });
  }
  std::string saved = quantize(architecture, parameters);
  return {std::move(architecture), std::move(saved)};
}

Cascade random_deep_model(Random& random) {
  constexpr int kClasses = 3;
  constexpr int kCut = 32;
  const auto channels = std::make_shared<const DeepChannels>(DeepChannels{
      random_network(deep::backbone_architecture(deep::kLevels), random),
      deep::DeepProposer{
          96,
          {10, 40},
          random_network(deep::proposer_architecture(kClasses, 0, deep::kLevels), random),
          true},
      deep::DeepRefiner{
          kCut, {0, 1}, random_network(deep::refiner_architecture(kClasses, kCut), random)},
      0.3F});
  return with_branches(random_channel_model(random), [&](Branch& branch) {
    branch.deep = {channels, {90, 200, 120}, {200, -100, 10}};
  });
}

Picture colour_noise(Size size, Random& random) {
  Picture picture = noise(size, random);
  picture.cb = noise(size, random);
  picture.cr = noise(size, random);
  return picture;
}

Cascade random_channel_model(Random& random) {
  return {{random_branch({0, 2}, random), random_branch({1}, random)},
          {.classes = {"a", "b", "c"}, .min_score = 0.4F, .uses_colour = true, .picture_size = 8}};
}

Cascade with_branches(const Cascade& model, const std::function<void(Branch&)>& change) {
  std::vector<Branch> branches = model.branches();
  std::for_each(branches.begin(), branches.end(), change);
  return {std::move(branches), *model};
}

Cascade with_info(const Cascade& model, const std::function<void(ModelInfo&)>& change) {
  ModelInfo info = *model;
  change(info);
  return {model.branches(), std::move(info)};
}

}  // namespace haarvest
