#pragma once

#include <functional>

#include "deep/network.h"
#include "train/channels/step_timer.h"
#include "train/deep/optimizer.h"
#include "train/deep/plan.h"

namespace haarvest::deep {

/// The backbone's maps of a view or a cut. Those that the head does not read are empty.
using Levels = std::vector<Map>;

struct DescentSettings {
  float rate = 0;
  /// A step's samples are split into so many parts, which the threads share out. The samples of a
  /// part must be of one size.
  int parts = 4;
  int part_size = 1;
  double dropout = 0;  ///< The share of the input channels that each sample goes without.
};

/// One sample's part of an output of the head.
struct OutputView {
  Size size;
  int channels = 0;
  const float* values = nullptr;
  float* gradient = nullptr;  ///< Zero, until the loss writes it.
};

/// Trains a head on frozen deep channels by gradient descent.
class HeadTrainer {
 public:
  /// Makes the samples of a phase, which counts from 0.
  using Draw = std::function<void(int phase, std::vector<Levels>& samples)>;
  /// Writes the gradient of a sample's loss. It is called on any thread.
  using Loss = std::function<void(std::size_t sample, std::span<const OutputView> outputs)>;

  HeadTrainer(Architecture architecture, const DescentSettings& settings, Random random);

  /// Sets the first biases of every output, from this channel on.
  void set_biases(int first_channel, float bias);
  /// If time runs short, it hurries through the schedule of rates.
  Network train(const DescentRecipe& recipe, const Draw& draw, const Loss& loss,
                channels::StepTimer& timer);

 private:
  void measure_inputs();
  void add_gradient(std::span<const std::size_t> chosen, const Loss& loss, Random random,
                    Backpropagation& pass, std::span<float> sums) const;
  Network finished() const;

  const Architecture architecture_;
  const DescentSettings settings_;
  const Random random_;
  Optimizer optimizer_;
  std::vector<Levels> samples_;
  /// Each input's channels are standardised by these, which in the end are folded into the weights.
  std::vector<std::vector<float>> means_;
  std::vector<std::vector<float>> gains_;
};

}  // namespace haarvest::deep
