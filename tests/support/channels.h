#pragma once

#include "model/branch.h"
#include "support.h"

namespace haarvest {

/// Colour scenes of three classes; see synthetic::street.
std::vector<Scene> street_scenes(int count, std::uint64_t first_seed, int least = 24);
/// Those scenes, and options that train channel features on them in a second or two.
TrainingData street_data();
TrainOptions quick_channel_options();
/// The same with deep channels.
TrainOptions quick_deep_options();

Picture colour_noise(Size size, Random& random);

/// Random trees, with thresholds that a few windows pass. It has the classes "a", "b" and "c".
Cascade random_channel_model(Random& random);
deep::Network random_network(deep::Architecture architecture, Random& random);
/// Such a model, with a random backbone and both heads.
Cascade random_deep_model(Random& random);

/// A copy with each branch changed, or with what holds for the whole.
Cascade with_branches(const Cascade& model, const std::function<void(Branch&)>& change);
Cascade with_info(const Cascade& model, const std::function<void(ModelInfo&)>& change);

inline channels::ChannelCascade& cascade_of(Branch& branch) {
  return std::get<channels::ChannelCascade>(branch.proposer);
}

}  // namespace haarvest
