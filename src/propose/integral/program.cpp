#include "propose/integral/program.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>
#include <tuple>

#include "propose/integral/reference_evaluator.h"
#include "propose/integral/window_sums.h"

namespace haarvest {
namespace {

/// The greatest total is scaled to 2^27 or up to twice that, so that any two differ within 32 bits.
constexpr int kTotalBits = 27;
/// The weak classifiers in a pass: half of those before it, within these limits. Early on windows
/// die fast and repacking pays at once; later, longer passes are cheaper.
constexpr int kShortestPass = 3;
constexpr int kLongestPass = 32;
/// Packing a window costs in proportion to its corners. What a survivor has yet to cost is about
/// what it has cost so far, so packing starts at one stump's work for so many corners.
constexpr double kCornersPerStump = 8;
/// And is done again each time that the work has grown so many times.
constexpr double kGrowthToPackAfresh = 3;
/// The table of a larger window would not stay in any cache.
constexpr int kMostPackedCorners = 16384;
/// Nodes are sorted by depth and shape among so many, whose masks then stay in cache.
constexpr std::size_t kSortedNodes = 96;

/// Roughly, in stumps.
double work_of(const Operation& op) {
  if (op.shape == Shape::kLbp || op.shape == Shape::kWideLbp) return 3;
  return op.rule == Rule::kBins ? 2 : 1;
}

/// Compiles a route a segment at a time: the stages that share one running total.
class Compiler {
 public:
  Compiler(const IntegralCascade& cascade, int segment_count, Program& program)
      : cascade_(cascade),
        family_(integral_family(cascade.feature_type)),
        segment_count_(segment_count),
        program_(program) {
    const IntegralLayout& packed = program.packed_layout;
    const int corners = packed.pitch * packed.rows * (program.tilted ? 2 : 1);
    work_to_pack_ = corners <= kMostPackedCorners ? corners / kCornersPerStump : HUGE_VAL;
  }

  void add_segment(std::span<const int> stages) {
    double reach = 1e-20;
    for (const int stage : stages) {
      for (const WeakClassifier& weak : cascade_.stages[stage].weak) {
        const auto [low, high] = std::minmax_element(weak.outputs.begin(), weak.outputs.end());
        reach += std::max(-*low, *high);
      }
    }
    scale_ = std::ldexp(1.0, kTotalBits - std::ilogb(reach));
    rounding_ = 0;
    left_out_ = 0;

    const bool first = program_.passes.empty();
    int done = 0;
    int pass_start = 0;
    begin_pass(true);
    for (const int stage : stages) {
      if (done - pass_start >= std::clamp(pass_start / 2, kShortestPass, kLongestPass)) {
        begin_pass(false);
        pass_start = done;
      }
      add_stage(cascade_.stages[stage]);
      done += static_cast<int>(cascade_.stages[stage].weak.size());
    }
    Pass& last = program_.passes.back();
    last.closes = true;
    last.first_to_close = first;
    last.margin_zero = static_cast<float>(fixed_limit(cascade_.stages[stages.back()]));
    last.margin_scale =
        static_cast<float>(1 / (scale_ * spread_of(cascade_, stages) * segment_count_));
  }

 private:
  struct NodeAtDepth {
    int depth = 0;
    Operation op;
  };

  void begin_pass(bool restarts) {
    const bool packs = work_ >= work_to_pack_;
    if (packs) work_to_pack_ = kGrowthToPackAfresh * work_;
    packed_ = packed_ || packs;
    if (!packed_) ++program_.first_packed_pass;
    program_.passes.push_back({.first_operation = static_cast<int>(program_.operations.size()),
                               .restarts = restarts,
                               .packs_afresh = packs});
  }

  double fixed_limit(const Stage& stage) const {
    return std::clamp(stage.limit() * scale_ - left_out_, -0x1p30, 0x1p30);
  }

  void add_stage(const Stage& stage) {
    std::vector<Operation>& operations = program_.operations;
    const std::size_t first = operations.size();
    std::vector<NodeAtDepth> plain;
    std::vector<NodeAtDepth> nodes;
    for (const WeakClassifier& weak : stage.weak) {
      const std::vector<std::int32_t> outputs = to_fixed(weak.outputs);
      if (weak.bins) {
        plain.push_back({0, bins_operation(*weak.bins, outputs)});
      } else {
        add_tree(weak.nodes, outputs, weak.nodes.size() > 1 ? nodes : plain);
      }
      if (nodes.size() >= kSortedNodes) append_sorted(nodes);
    }
    append_sorted(nodes);
    append_sorted(plain);
    for (std::size_t i = first + 1; i < operations.size(); ++i)
      operations[i - 1].ends_run = operations[i - 1].kind != operations[i].kind;
    const double limit = fixed_limit(stage);
    Operation& last = operations.back();
    last.checkpoint = checkpoints_++;
    last.reject_below = static_cast<std::int32_t>(std::ceil(limit - rounding_));
    Pass& pass = program_.passes.back();
    pass.end_operation = static_cast<int>(operations.size());
    pass.end_checkpoint = checkpoints_;
    pass.doubt = std::max(
        pass.doubt, static_cast<std::int32_t>(std::ceil(limit + rounding_)) - last.reject_below);
  }

  /// Integer sums allow any order with parents first, and like shapes in a row run in one loop.
  void append_sorted(std::vector<NodeAtDepth>& nodes) {
    std::stable_sort(nodes.begin(), nodes.end(), [](const NodeAtDepth& a, const NodeAtDepth& b) {
      return std::tie(a.depth, a.op.shape) < std::tie(b.depth, b.op.shape);
    });
    for (const NodeAtDepth& node : nodes) {
      program_.operations.emplace_back(node.op).kind = kind_of(node.op.shape, node.op.rule);
      work_ += work_of(node.op);
    }
    nodes.clear();
  }

  std::vector<std::int32_t> to_fixed(const std::vector<float>& outputs) {
    std::vector<std::int32_t> fixed;
    double worst = 0;
    for (const float output : outputs) {
      fixed.push_back(static_cast<std::int32_t>(std::rint(output * scale_)));
      worst = std::max(worst, std::abs(output * scale_ - fixed.back()));
    }
    rounding_ += worst + 1e-6;  // The plain evaluator's doubles round too, by less than this.
    return fixed;
  }

  const IntegralLayout& layout() const {
    return packed_ ? program_.packed_layout : program_.layout;
  }

  Operation decision(const Node& node) {
    return family_.compile(cascade_.features[node.feature], node, layout(), program_);
  }

  void add_tree(const std::vector<Node>& nodes, const std::vector<std::int32_t>& outputs,
                std::vector<NodeAtDepth>& list) {
    const std::size_t root = list.size();
    const auto slot_of = [&](int child) -> std::uint16_t {
      return child > 0 ? Operation::kLeafSlot + root + child : Operation::kLeafSlot;
    };
    // The output that each node gives to a window that goes right from there on.
    std::vector<std::int32_t> rightmost(nodes.size());
    const auto output_of = [&](int child) {
      return child > 0 ? rightmost[child] : outputs[-child];
    };
    for (std::size_t i = nodes.size(); i-- > 0;) rightmost[i] = output_of(nodes[i].right);
    left_out_ += rightmost[0];

    list.resize(root + nodes.size());
    for (int i = 0; i < std::ssize(nodes); ++i) {
      const Node& node = nodes[i];
      Operation& op = list[root + i].op = decision(node);
      op.left = output_of(node.left) - rightmost[i];
      if (nodes.size() == 1) return;
      op.rule = Rule::kNode;
      op.slot = i == 0 ? Operation::kRootSlot : slot_of(i);
      op.left_slot = slot_of(node.left);
      op.right_slot = slot_of(node.right);
      for (const int child : {node.left, node.right}) {
        if (child > 0) list[root + child].depth = list[root + i].depth + 1;
      }
    }
    program_.slots = std::max(program_.slots, Operation::kLeafSlot + list.size());
  }

  Operation bins_operation(const Bins& bins, std::vector<std::int32_t> outputs) {
    const Feature& feature = cascade_.features[bins.feature];
    double largest = 0;
    for (const auto& [rect, weight] : feature.rects)
      largest += 2 * 255.0 * std::abs(weight) * static_cast<double>(rect.area());
    largest =
        (largest * program_.largest_normaliser + std::abs(bins.start)) * std::abs(bins.per_unit);
    const bool shuffled = outputs.size() <= kShuffledBins && largest < 0x1p30;
    Operation op = shuffled ? decision({.feature = bins.feature})
                            : wide_operation(feature, layout(), program_.rects);
    op.shuffled = shuffled;
    op.rule = Rule::kBins;
    op.threshold = bins.start;
    op.per_unit = bins.per_unit;
    op.table = static_cast<int>(program_.tables.size());
    op.last_bin = static_cast<int>(outputs.size()) - 1;
    if (shuffled) {
      outputs.resize(kShuffledBins, std::int32_t{outputs.back()});
      std::array<std::uint8_t, sizeof(std::int32_t) * kShuffledBins> bytes{};
      for (std::size_t i = 0; i < bytes.size(); ++i)
        bytes[i] = static_cast<std::uint8_t>(outputs[i % kShuffledBins] >> (i / kShuffledBins * 8));
      outputs.resize(2 * outputs.size());
      std::memcpy(&outputs[kShuffledBins], bytes.data(), bytes.size());
    }
    program_.tables.insert(program_.tables.end(), outputs.begin(), outputs.end());
    return op;
  }

  const IntegralCascade& cascade_;
  const IntegralFamily& family_;
  int segment_count_;
  Program& program_;
  int checkpoints_ = 0;
  double work_ = 0;
  double work_to_pack_ = 0;
  bool packed_ = false;
  double scale_ = 1;
  double rounding_ = 0;  ///< The most by which the fixed-point total can be off so far.
  double left_out_ = 0;  ///< The trees' rightmost outputs, which the kernel never adds.
};

}  // namespace

SplitRect split_rect(const Rect& rect, bool tilted, const IntegralLayout& layout) {
  SplitRect split;
  const auto corners = corners_of(rect, tilted);
  for (std::size_t i = 0; i < corners.size(); ++i) {
    split.corners[i] = layout.offset(corners[i].x, corners[i].y,
                                     tilted ? IntegralPlane::kTilted : IntegralPlane::kSums);
  }
  const int largest = UINT16_MAX / 255 / (tilted ? 2 : 1);
  if (rect.area() <= largest) return split;
  // Pieces are counted across from corner 0 to corner 1, which must therefore span the width.
  if (tilted) std::swap(split.corners[1], split.corners[2]);
  // A step must move by an even number of columns, to stay in its part of the row.
  const int width = std::min(rect.width, largest / 4 * 2);
  const int height = tilted ? largest / width / 2 * 2 : largest / width;
  split.across = (rect.width + width - 1) / width;
  split.down = (rect.height + height - 1) / height;
  split.step_across = layout.offset(width, tilted ? width : 0);
  split.step_down = layout.offset(tilted ? -height : 0, height);
  return split;
}

Operation wide_operation(const Feature& feature, const IntegralLayout& layout,
                         std::vector<SplitRect>& rects) {
  const Operation op{
      .shape = Shape::kWide,
      .corners = {static_cast<int>(rects.size()), static_cast<int>(feature.rects.size())}};
  for (const auto& [rect, weight] : feature.rects)
    rects.emplace_back(split_rect(rect, feature.tilted, layout)).weight = weight;
  return op;
}

Program compile(const IntegralCascade& cascade, const Route& route, int step, Size largest_window) {
  const Size window = cascade.window;
  const Size tile{kTileColumns + largest_window.width, kTileRows * step + largest_window.height};
  Program program{.window = window,
                  .layout = IntegralLayout::of_tile(tile, step),
                  .packed_layout = {step, window.width / 2 + 1, window.width + 1, window.height + 1,
                                    kPackedUnit},
                  .normalised = traits_of(cascade.feature_type).normalised,
                  .tilted = cascade.has_tilted_features(),
                  .largest_normaliser = largest_normaliser(window, cascade.min_deviation)};
  program.inner = split_rect(inner_rect(window), false, program.layout);
  int segment_count = 0;
  for_each_segment(cascade, route, [&](std::span<const int>) { ++segment_count; });
  Compiler compiler(cascade, segment_count, program);
  for_each_segment(cascade, route,
                   [&](std::span<const int> stages) { compiler.add_segment(stages); });
  return program;
}

}  // namespace haarvest
