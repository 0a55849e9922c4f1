#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "export_c/flash.h"
#include "export_c/integer_model.h"
#include "export_c/runtimes.h"

namespace haarvest {
namespace {

constexpr std::size_t kIntegralStackBytes = 600;

/// The size of the runtime's hv_strip, and room to align it.
std::size_t fixed_bytes(Size window, bool lbp) {
  const std::size_t rows = (lbp ? 2 : 3) * (window.height + 1) + (lbp ? 1 : 2);
  return 4 * rows * (kStripColumns + window.width) + 4;
}

/// The first stages, as long as each has one node and hands its total on.
int early_stages(const IntegerModel& model) {
  constexpr int kMost = 16;
  int count = 0;
  while (count < kMost && model.stages[count].nodes == 1 && model.stages[count].worth == 0) ++count;
  return count;
}

std::string sizes_text(const IntegralCascade& cascade, float min_score, const CExport& result) {
  return fmt::format(
      "#define {0}_CHANNELS 0\n"
      "#define {0}_WINDOW_WIDTH {1}\n"
      "#define {0}_WINDOW_HEIGHT {2}\n"
      "#define {0}_MIN_SCORE {3} /* The model's default threshold. */\n"
      "#define {0}_FIXED_BYTES ((size_t){4})",
      "HAARVEST_MODEL", cascade.window.width, cascade.window.height,
      std::llround(std::clamp(100.0 * min_score, 0.0, double{INT32_MAX})), result.fixed_bytes);
}

std::string constants_text(const IntegralCascade& cascade, const IntegerModel& model) {
  const Size extent = cascade.extent.empty() ? cascade.window : cascade.extent;
  std::string text;
  const auto define = [&](const char* name, const auto& value, std::string_view meaning = {}) {
    text += fmt::format("#define HV_{} {}", name, value);
    text += meaning.empty() ? "\n" : fmt::format(" /* {} */\n", meaning);
  };
  define("WIDTH", cascade.window.width, "Of the window, like the next.");
  define("HEIGHT", cascade.window.height);
  define("EXTENT_WIDTH", extent.width, "What a window covers when votes are merged.");
  define("EXTENT_HEIGHT", extent.height);
  define("SAME_OBJECT_FIFTHS", cascade.extent.empty() ? 2 : 1,
         "The overlap of votes for one object.");
  define("PITCH", fmt::format("INT32_C({})", model.pitch),
         "Entries in a row of an integral image.");
  define("LBP", model.lbp ? 1 : 0, "LBP features, or else Haar.");
  define("BINS", model.bins, "For each feature, or 0 for trees.");
  define("ONE_NODE_STAGES", model.nodes.size() == model.stages.size() ? 1 : 0);
  define("EARLY_STAGES", early_stages(model));
  define("STRENGTH_SHIFT", model.strength_shift);
  if (!model.lbp) {
    define("VALUE_SHIFT", model.value_shift);
    define("LEAST_SPREAD", fmt::format("{}U", model.least_spread), "Windows with less are flat.");
    text += fmt::format(
        "typedef uint{}_t hv_spread; /* The variance times the inner area squared. */\n",
        model.wide_spread ? 64 : 32);
  }
  return text + fmt::format("typedef int{}_t hv_weight;", model.wide_weights ? 16 : 8);
}

std::string rect_text(const IntegerRect& rect) {
  return fmt::format("{{{}, {}, {}, {}}}", rect.corner, rect.down, rect.across, rect.weight);
}

std::string node_text(const IntegerModel& model, const IntegerNode& node) {
  const std::string rects = fmt::format("{{{}, {}, {}}}", rect_text(node.rects[0]),
                                        rect_text(node.rects[1]), rect_text(node.rects[2]));
  if (model.bins > 0) return fmt::format("{}, {}, {}", rects, node.threshold, node.per_unit);
  const std::string decision = model.lbp ? fmt::format("{}, {{{:#x}}}", rect_text(node.rects[0]),
                                                       fmt::join(node.subset, ", "))
                                         : fmt::format("{}, {}", rects, node.threshold);
  return fmt::format("{}, {{{}}}, {{{}}}", decision, fmt::join(node.outputs, ", "),
                     fmt::join(node.steps, ", "));
}

std::string array_text(const char* declaration, const std::vector<std::string>& rows) {
  return fmt::format("static const {}[] = {{\n  {},\n}};", declaration, fmt::join(rows, ",\n  "));
}

/// 2^31 over the root of i * 2^24, for i from 64 to 256.
std::string inverse_roots_text() {
  std::vector<std::string> rows;
  for (int i = 64; i <= 256; ++i) {
    const std::string root = std::to_string(std::min(std::lround(0x1p19 / std::sqrt(i)), 65535L));
    if (i % 16 == 0) rows.emplace_back();
    rows.back() += (i % 16 == 0 ? "" : ", ") + root;
  }
  return array_text("uint16_t hv_inverse_roots", rows);
}

std::string tables_text(const IntegerModel& model) {
  std::vector<std::string> nodes;
  std::vector<std::string> outputs;
  for (const IntegerNode& node : model.nodes) {
    nodes.push_back("{" + node_text(model, node) + "}");
    outputs.push_back(fmt::format("{}", fmt::join(node.outputs, ", ")));
  }
  std::vector<std::string> stages;
  stages.reserve(model.stages.size());
  for (const IntegerStage& stage : model.stages) {
    stages.push_back(fmt::format("{{{}, {}, {}}}", stage.limit, stage.nodes, stage.worth));
  }
  std::vector<std::string> tables{array_text("hv_node hv_nodes", nodes)};
  if (model.bins > 0) tables.push_back(array_text("int16_t hv_outputs", outputs));
  tables.push_back(array_text("hv_stage hv_stages", stages));
  if (!model.lbp) tables.push_back(inverse_roots_text());
  return fmt::format("{}", fmt::join(tables, "\n\n"));
}

}  // namespace

CRuntime integral_runtime(const Cascade& model, CExport& result) {
  const IntegralCascade& cascade = *model.integral();
  const IntegerModel integers = to_integers(cascade);
  result.table_bytes = node_bytes(integers) * integers.nodes.size() +
                       kStageBytes * integers.stages.size() +
                       (integers.lbp ? 0 : kInverseRootBytes);
  result.code_bytes = kIntegralCodeBytes;
  result.stack_bytes = kIntegralStackBytes;
  result.fixed_bytes = fixed_bytes(cascade.window, integers.lbp);
  result.work_bytes = [fixed = result.fixed_bytes](Size frame) {
    const auto pixels = static_cast<std::size_t>(frame.area());
    const auto halved = static_cast<std::size_t>(Size{frame.width / 2, frame.height / 2}.area());
    return fixed + halved + 12 * (768 + pixels / 128);
  };
  result.widest_bits = integers.widest_bits;
  return {"integral", sizes_text(cascade, model->min_score, result),
          constants_text(cascade, integers), tables_text(integers)};
}

}  // namespace haarvest
