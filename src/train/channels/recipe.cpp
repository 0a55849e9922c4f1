#include "train/channels/recipe.h"

#include <algorithm>
#include <cmath>

#include "base/bytes.h"
#include "base/errors.h"
#include "propose/channels/cascade.h"
#include "refine/tree_heads.h"
#include "train/channels/tree_trainer.h"

// The numbers were chosen on a third of the training pictures of six public sets. Accuracy is flat
// round them: it is the pictures that limit it, and twice the trees or features gain under a point.

namespace haarvest::channels {
namespace {

/// The program itself, a few pictures in hand, and the working sets.
constexpr double kBaseMegabytes = 190;
constexpr double kLeastSampleShare = 0.1;
constexpr double kLeastCacheShare = 0.1;
constexpr std::size_t kLargestTable = 20000;
/// Later trees make up for the rounding of a head's leaves, so each tree needs only 16 values.
constexpr int kLeafBits = 4;

}  // namespace

int HeadRecipe::trees_in(int phase) const {
  const int batches = trees / TreeTrainer::kBatch;
  return (batches * phase / phases - batches * (phase - 1) / phases) * TreeTrainer::kBatch;
}

Recipe make_recipe(double effort, MemoryBudget memory, std::size_t classes) {
  const double base_megabytes =
      kBaseMegabytes + static_cast<double>(memory.bytes_in_hand) / kMegabyte;
  const double table_megabytes = 1.0 * kLargestTable * cut_value_count() / kMegabyte;
  const double room = memory.megabytes * (1 - kLeastCacheShare) - base_megabytes;
  require_option(
      room >= kLeastSampleShare * table_megabytes,
      "this run needs about {:.0f} MB, and the budget is {} MB; raise `memory_megabytes`",
      std::ceil((base_megabytes + kLeastSampleShare * table_megabytes) / (1 - kLeastCacheShare)),
      memory.megabytes);
  // Less effort takes as much from the samples of a phase as from the phases.
  const double root = std::sqrt(effort);
  const double share = std::min({room / table_megabytes, root, 1.0});
  const auto samples = [&](double count) { return static_cast<std::size_t>(count * share); };
  const auto views = [&](double count) {
    return static_cast<std::size_t>(std::max(count * effort, 16.0));
  };
  const auto phases = [&](double count) {
    return static_cast<int>(std::ceil(count * std::max(effort, root)));
  };
  const auto trees = [&](double count) {
    return TreeTrainer::kBatch *
           static_cast<int>(std::ceil(count * std::min(root, 1.0) / TreeTrainer::kBatch));
  };
  // Fewer trees must take longer steps.
  const auto rate = [&](double usual) {
    return std::min(usual / std::min(root, 1.0), kGreatestRate);
  };
  const std::size_t working_set = samples(4096);
  const auto sequence = [&](int length, double positives, double usual_rate) {
    return HeadRecipe{1,
                      trees(length),
                      samples(positives),
                      {rate(usual_rate), kSequenceUnit, kLargestSequenceLeaf, 256, 4, working_set}};
  };
  // Each further class needs further trees, up to about six.
  const int class_phases = std::min((phases(8) * static_cast<int>(classes - 1) + 4) / 5, phases(8));
  return {.rounds = {{views(40), samples(4000), sequence(16, 4000, 0.49)},
                     {views(120), samples(8000), sequence(64, 4000, 0.49)},
                     {views(240), samples(8000), sequence(256, 12000, 0.15)}},
          .window_box_head = {1,
                              trees(64),
                              samples(12000),
                              {0.35, kWindowBoxUnit, 127, 192, 4, working_set, kLeafBits}},
          .box_head = {phases(5),
                       phases(5) * trees(192),
                       samples(12000),
                       {rate(0.22), kCutBoxUnit, 127, 128, 8, working_set, kLeafBits}},
          .class_head = {class_phases,
                         class_phases * trees(128),
                         samples(12000),
                         {rate(0.22), kLogOddsUnit, 127, 160, 8, working_set, kLeafBits}},
          .score_head = {phases(6),
                         phases(6) * trees(192),
                         samples(kLargestTable),
                         {rate(0.18), kLogOddsUnit, 127, 96, 20, working_set, kLeafBits}},
          .proposal_views = views(400),
          .cache_bytes = static_cast<std::size_t>(
              (memory.megabytes - base_megabytes - share * table_megabytes) * 0.8 * kMegabyte),
          .sample_bytes = static_cast<std::size_t>(share * table_megabytes * kMegabyte)};
}

}  // namespace haarvest::channels
