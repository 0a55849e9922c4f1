#include "export_c/integer_model.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "propose/integral/reference_evaluator.h"
#include "propose/integral/routes.h"

namespace haarvest {
namespace {

constexpr std::size_t kMostStageNodes = 65535;
constexpr int kMostValueBits = 20;  ///< After the binary point, like the next two.
constexpr int kLeastValueBits = 12;
constexpr int kLeastWeightBits = 6;
/// Values, thresholds, totals and limits stay under this, so the difference of any two fits too.
constexpr double kHalfRange = 0x1p30;

template <typename Visit>
void for_each_weak(const IntegralCascade& cascade, std::span<const int> stages,
                   const Visit& visit) {
  for (const int stage : stages) {
    std::for_each(cascade.stages[stage].weak.begin(), cascade.stages[stage].weak.end(), visit);
  }
}

double largest_output(const WeakClassifier& weak) {
  const auto [low, high] = std::minmax_element(weak.outputs.begin(), weak.outputs.end());
  return std::max(-*low, *high);
}

std::int32_t held(double value, double limit) {
  return static_cast<std::int32_t>(std::clamp(value, -limit, limit));
}

class Converter {
 public:
  explicit Converter(const IntegralCascade& cascade)
      : cascade_(cascade), chain_(chain_of(cascade)) {}

  IntegerModel run() && {
    require_supported();
    model_.lbp = traits_of(cascade_.feature_type).categorical();
    model_.pitch = kStripColumns + cascade_.window.width;
    note_reach(255.0 * static_cast<double>(cascade_.window.area()));
    if (!model_.lbp) choose_feature_points();
    for_each_segment(cascade_, chain_, [&](std::span<const int> stages) { add_segment(stages); });
    choose_strength_point();
    return std::move(model_);
  }

 private:
  void require_supported() {
    if (cascade_.has_tilted_features()) {
      fail("has tilted features, which the C detector lacks; use or train a model without them");
    }
    if (cascade_.has_stage_tree()) {
      fail("has a stage tree, which the C detector lacks; use a model with one chain of stages");
    }
    if (std::max(cascade_.window.width, cascade_.window.height) > kMostWindowSide) {
      fail(
          "has a {} window, over the C detector's limit of {} on a side; train with a smaller "
          "`window`",
          to_text(cascade_.window), kMostWindowSide);
    }
    const bool bins = cascade_.stages[0].weak[0].bins.has_value();
    for_each_weak(cascade_, chain_, [&](const WeakClassifier& weak) {
      if (bins) model_.bins = std::max(model_.bins, weak.outputs.size());
      if (weak.bins.has_value() != bins) {
        fail(
            "mixes bins with trees, and the C detector runs one kind; train with one "
            "`learner.kind`");
      }
    });
  }

  void note_reach(double reach) {
    model_.widest_bits = std::max(model_.widest_bits, std::ilogb(std::max(reach, 1.0)) + 2);
  }

  /// The most that a weighted sum, or a part of one, can be in size.
  double sum_reach(int weight_bits) const {
    double reach = 1;
    for (const Feature& feature : cascade_.features) {
      double sum = 0;
      for (const auto& [rect, weight] : feature.rects) {
        sum += std::abs(std::rint(std::ldexp(weight, weight_bits))) * 255 *
               static_cast<double>(rect.area());
      }
      reach = std::max(reach, sum);
    }
    return reach;
  }

  void choose_weight_point() {
    double largest = 0;
    bool whole = true;
    for (const Feature& feature : cascade_.features) {
      for (const WeightedRect& part : feature.rects) {
        largest = std::max<double>(largest, std::abs(part.weight));
        whole &= part.weight == std::rint(part.weight);
      }
    }
    model_.wide_weights = !whole || largest > INT8_MAX;
    const auto fits = [&](int bits) {
      return std::ldexp(largest, bits) <= INT16_MAX && sum_reach(bits) <= INT32_MAX;
    };
    weight_bits_ = whole ? 0 : kLeastWeightBits;
    if (!fits(weight_bits_)) {
      fail("has rectangle weights of up to {}, whose sums could overflow 32 bits in the C detector",
           largest);
    }
    while (!whole && weight_bits_ < 24 && fits(weight_bits_ + 1)) ++weight_bits_;
    note_reach(sum_reach(weight_bits_));
  }

  void choose_feature_points() {
    choose_weight_point();
    // The spread is the inner area squared times the variance. Any that is not 0 is at least the
    // area less 1.
    const auto area = static_cast<double>(inner_rect(cascade_.window).area());
    const double least =
        std::max({std::floor(std::pow(area * cascade_.min_deviation, 2)) + 1, area - 1, 4.0});
    model_.least_spread = static_cast<std::uint64_t>(least);
    model_.wide_spread = std::max(least, std::pow(area * 127.5, 2)) > UINT32_MAX;

    const double root_error = 1.001;  // Of the runtime's table of inverse roots.
    const double reach =
        std::ldexp(sum_reach(weight_bits_), -weight_bits_) / std::sqrt(least) * root_error;
    value_bits_ = std::min(kMostValueBits, std::ilogb(kHalfRange / reach));
    if (value_bits_ < kLeastValueBits) {
      fail(
          "has features that reach {:.3g} in windows of little contrast, which could overflow 32 "
          "bits in the C detector; train with a greater `min_deviation`",
          reach);
    }
    note_reach(std::ldexp(reach, value_bits_));
    model_.value_shift = 31 + weight_bits_ - value_bits_;
  }

  IntegerNode node_for(int feature) const {
    IntegerNode node;
    std::size_t i = 0;
    for (const auto& [rect, weight] : cascade_.features[feature].rects) {
      node.rects[i++] = {
          rect.y * model_.pitch + rect.x, rect.height * model_.pitch, rect.width,
          model_.lbp ? 0 : static_cast<int>(std::rint(std::ldexp(weight, weight_bits_)))};
    }
    return node;
  }

  void add_bins(const Bins& bins, std::vector<int> outputs) {
    const double start = std::rint(std::ldexp(bins.start, value_bits_));
    if (std::abs(start) >= kHalfRange) {
      fail("has bins that start at {}, which would overflow 32 bits in the C detector", bins.start);
    }
    IntegerNode& node = model_.nodes.emplace_back(node_for(bins.feature));
    node.threshold = static_cast<std::int32_t>(start);
    node.per_unit = held(std::rint(std::ldexp(bins.per_unit, 32 - value_bits_)), INT32_MAX);
    outputs.resize(model_.bins, int{outputs.back()});
    node.outputs = std::move(outputs);
  }

  void add_tree(const std::vector<Node>& tree, const std::vector<int>& outputs) {
    const auto size = static_cast<int>(tree.size());
    for (int at = 0; at < size; ++at) {
      const Node& source = tree[at];
      IntegerNode& node = model_.nodes.emplace_back(node_for(source.feature));
      node.threshold =
          held(std::rint(std::ldexp(double{source.threshold}, value_bits_)), kHalfRange);
      node.subset = source.subset;
      for (const int child : {source.left, source.right}) {
        node.steps[node.outputs.size()] = (child > 0 ? child : size) - at;
        node.outputs.push_back(child > 0 ? 0 : outputs[-child]);
      }
    }
  }

  /// Adds the stages that share one running total, with outputs scaled to fill 16 bits.
  void add_segment(std::span<const int> stages) {
    double largest = 1e-30;
    double reach = 1e-30;
    for_each_weak(cascade_, stages, [&](const WeakClassifier& weak) {
      largest = std::max(largest, largest_output(weak));
      reach += largest_output(weak);
    });
    // Rounding at most doubles an output, so totals stay under half of kHalfRange.
    const double scale = std::min(INT16_MAX / largest, kHalfRange / 4 / reach);
    double total_reach = 0;
    double lost = 0;  // The most that rounding can have taken from the total.
    for (const int index : stages) {
      const std::size_t first = model_.nodes.size();
      for (const WeakClassifier& weak : cascade_.stages[index].weak) {
        std::vector<int> outputs;
        double worst = 0;
        for (const float output : weak.outputs) {
          outputs.push_back(static_cast<int>(std::rint(output * scale)));
          worst = std::max(worst, output * scale - outputs.back());
        }
        lost += worst;
        total_reach += std::rint(largest_output(weak) * scale);
        weak.bins ? add_bins(*weak.bins, std::move(outputs)) : add_tree(weak.nodes, outputs);
      }
      if (model_.nodes.size() - first > kMostStageNodes) {
        fail("stage {} has more nodes than the C detector's limit of {}", index, kMostStageNodes);
      }
      // Lowered, so that a total which ties with the threshold still passes.
      const double limit = std::ceil(cascade_.stages[index].limit() * scale - lost);
      model_.stages.push_back(
          {held(limit, kHalfRange), static_cast<int>(model_.nodes.size() - first)});
    }
    note_reach(total_reach + std::abs(model_.stages.back().limit));
    const double spread = spread_of(cascade_, stages) * scale;
    if (lost > 0.25 * spread) {
      fail("has outputs in stage {} that differ too widely in size for the C detector's 16 bits",
           stages.back());
    }
    ends_.emplace_back(model_.stages.size() - 1, 1024 / spread);
  }

  /// A strength is the mean, over the totals, of their margins in 1024ths of their spreads.
  void choose_strength_point() {
    const auto count = static_cast<double>(ends_.size());
    // Each total adds under 2^31 times 2^16 to a sum of 64 bits.
    if (count > 0x1p17) fail("has more stages than the C detector's limit of 131,072");
    double largest = 0;
    for (const auto& [stage, worth] : ends_) largest = std::max(largest, worth / count);
    model_.strength_shift = std::clamp(std::ilogb(UINT16_MAX / largest), 0, 62);
    for (const auto& [stage, worth] : ends_) {
      const double scaled = std::rint(std::ldexp(worth / count, model_.strength_shift));
      model_.stages[stage].worth = static_cast<int>(std::clamp<double>(scaled, 1, UINT16_MAX));
    }
  }

  const IntegralCascade& cascade_;
  const Route chain_;
  IntegerModel model_;
  int weight_bits_ = 0;
  int value_bits_ = 0;
  std::vector<std::pair<std::size_t, double>> ends_;  ///< Stages that end a total, and their worth.
};

}  // namespace

IntegerModel to_integers(const IntegralCascade& cascade) { return Converter(cascade).run(); }

}  // namespace haarvest
