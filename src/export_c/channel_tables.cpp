#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/errors.h"
#include "detect/merge.h"
#include "detect/size_prior.h"
#include "detect/sizes.h"
#include "export_c/flash.h"
#include "export_c/packed_leaves.h"
#include "export_c/runtimes.h"
#include "model/branch.h"
#include "propose/channels/scan.h"

namespace haarvest {
namespace {

using namespace channels;

constexpr std::size_t kMostClasses = 256;
/// The runtime's cell: the channels, and a zero.
constexpr int kCellBytes = kChannels + 1;
/// Window positions across one strip of the scan. More would save time and cost memory.
constexpr int kStripWindows = 72;
/// Rows after which a strip is moved back to the start of its buffer.
constexpr int kDriftRows = 128;
constexpr std::size_t kChannelStackBytes = 1024;

/// A C string. Escapes have three digits, so that no following character joins them.
std::string quoted(const std::string& text) {
  std::string literal = "\"";
  for (const unsigned char c : text) {
    const bool plain = c < 128 && (std::isalnum(c) != 0 || c == ' ' || c == '-');
    literal += plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return literal + '"';
}

/// Where each value of a window lies in a strip whose columns have `tallest` cells.
std::vector<int> window_offsets(Size window, int tallest) {
  std::vector<int> offsets{kChannels};
  for (int channel = 0; channel < kChannels; ++channel) {
    for (int y = 0; y < window.height; ++y) {
      for (int x = 0; x < window.width; ++x)
        offsets.push_back((x * tallest + y) * kCellBytes + channel);
    }
  }
  return offsets;
}

std::vector<int> cut_offsets() {
  std::vector<int> offsets{kChannels};
  for (int grid = 0, first = 0; grid < kCutGrids; ++grid) {
    const auto cells = static_cast<int>(cut_grid_size(grid).area());
    for (int channel = 0; channel < kChannels; ++channel) {
      for (int cell = first; cell < first + cells; ++cell)
        offsets.push_back(cell * kCellBytes + channel);
    }
    first += cells;
  }
  offsets.push_back(kCellBytes + kChannels);
  return offsets;
}

std::string tests_text(const std::array<ValueTest, kTreeDepth>& tests,
                       const std::vector<int>& offsets) {
  std::vector<int> places;
  std::vector<int> thresholds;
  for (const ValueTest& test : tests) {
    places.insert(places.end(), {offsets[test.first], offsets[test.second]});
    thresholds.push_back(test.threshold);
  }
  return fmt::format("{{{{{}}}, {{{}}}}}", fmt::join(places, ", "), fmt::join(thresholds, ", "));
}

/// For each tree, the least total from which the best leaves still pass every later threshold.
std::vector<int> limits_of(const ChannelCascade& proposer) {
  const Trees& trees = proposer.sequence;
  std::vector<int> limits(trees.size());
  int limit = INT16_MIN;
  for (int tree = trees.size() - 1; tree >= 0; --tree) {
    if ((tree + 1) % kTreesPerCheckpoint == 0)
      limit = std::max<int>(limit, proposer.thresholds[tree / kTreesPerCheckpoint]);
    limits[tree] = std::clamp(limit, INT16_MIN, INT16_MAX);
    limit -= *std::max_element(trees.leaves_of(tree), trees.leaves_of(tree + 1));
  }
  return limits;
}

/// The arrays that the groups point to. Each function returns the members that refer to its own.
class Arrays {
 public:
  template <typename Item>
  std::string add(const char* type, const std::vector<Item>& items) {
    if (items.empty()) return "NULL";
    const std::size_t per_line = std::is_integral_v<Item> ? 18 : 1;
    std::string name = fmt::format("hv_table_{}", count_++);
    text += fmt::format("static const {} {}[] = {{\n", type, name);
    for (std::size_t i = 0; i < items.size(); i += per_line) {
      text += fmt::format(
          "  {},\n",
          fmt::join(std::span(items).subspan(i, std::min(per_line, items.size() - i)), ", "));
    }
    text += "};\n";
    return name;
  }

  std::string add_sequence(const ChannelCascade& proposer, const std::vector<int>& offsets) {
    const Trees& trees = proposer.sequence;
    const std::vector<int> limits = limits_of(proposer);
    std::vector<std::string> rows;
    for (int tree = 0; tree < trees.size(); ++tree) {
      const std::vector<int> leaves(trees.leaves_of(tree), trees.leaves_of(tree + 1));
      rows.push_back(fmt::format("{{{}, {{{}}}, {}}}", tests_text(trees.tests[tree], offsets),
                                 fmt::join(leaves, ", "), limits[tree]));
    }
    tree_bytes += kSequenceTreeBytes * rows.size();
    return fmt::format("{}, {}", rows.size(), add("hv_sequence_tree", rows));
  }

  std::string add_head(const Trees& trees, const std::vector<int>& offsets) {
    std::vector<std::string> rows;
    rows.reserve(trees.tests.size());
    for (const auto& tests : trees.tests) rows.push_back(tests_text(tests, offsets));
    const PackedLeaves leaves = pack_leaves(trees);
    tree_bytes += head_tree_bytes(trees.outputs, leaves.bits) * rows.size();
    const std::array names{add("hv_tests", rows), add("uint8_t", leaves.bytes)};
    return fmt::format("{{{}, {}, {}, {}}}", fmt::join(names, ", "), trees.size(), leaves.bits,
                       leaves.base);
  }

  std::string text;
  std::size_t tree_bytes = 0;

 private:
  int count_ = 0;
};

/// The levels at which the library starts to search frames of any size.
std::string first_levels_text(const Cascade& model, const Branch& branch) {
  const auto first_in = [&](int area) {
    const SizeRange sizes = model->picture_size > 0 ? sizes_to_search(model, branch, {area, 1}, {})
                                                    : branch.sizes.value();
    return levels_of(branch.channel_cascade(), sizes).first - kLowestLevel;
  };
  const int usual = first_in(INT32_MAX);
  const auto greatest_area = [&](int level) {
    int area = 0;
    for (int step = 1 << 30; step > 0; step /= 2) area += first_in(area + step) <= level ? step : 0;
    return area;
  };
  return fmt::format("{}, {}, {{{}, {}}}", usual, first_in(1), greatest_area(usual - 1),
                     greatest_area(usual - 2));
}

std::string branch_text(const Cascade& model, const Branch& branch, int tallest, Arrays& arrays) {
  const ChannelCascade& proposer = branch.channel_cascade();
  const TreeHeads heads = branch.first_refiner();
  const Calibration calibration = branch.calibration.value();
  const std::vector<int> in_window = window_offsets(proposer.window(), tallest);
  const std::vector<int> in_cut = cut_offsets();
  const std::array members{
      fmt::format("{{{}, {}}}, {}, {{{}, {}}}, {}, {}, {}, {}", proposer.object.width,
                  proposer.object.height, first_levels_text(model, branch), log_sizes(branch).first,
                  log_sizes(branch).second, branch.suppression, calibration.slope,
                  calibration.offset, calibration.least_odds),
      fmt::format("{}, {}", branch.classes.size(), arrays.add("uint8_t", branch.classes)),
      fmt::format("{}, {}", heads.orientations.size(), arrays.add("uint8_t", heads.orientations)),
      arrays.add_sequence(proposer, in_window),
      arrays.add_head(proposer.box_head, in_window),
      arrays.add_head(heads.box_head, in_cut),
      arrays.add_head(heads.score_head, in_cut),
      arrays.add_head(heads.class_head, in_cut)};
  return fmt::format("  {{{}}},\n", fmt::join(members, ",\n   "));
}

/// What the runtime's buffers must allow for, over all the branches.
struct Extremes {
  Size window;
  std::size_t classes = 0;
};

Extremes extremes_of(const Cascade& model) {
  Extremes most;
  for (const Branch& branch : model.branches()) {
    const Size window = branch.channel_cascade().window();
    most.window = {std::max(most.window.width, window.width),
                   std::max(most.window.height, window.height)};
    most.classes = std::max(most.classes, branch.classes.size());
  }
  return most;
}

/// The bytes of a strip or a cut, whichever needs more.
std::size_t scratch_bytes(int strip, int tallest) {
  const auto stream = [](int columns) { return 58 * columns + 126; };
  const int cut_cells = (cut_value_count() - 2) / kChannels;
  return std::max(stream(kCutCells) + kCellBytes * cut_cells,
                  stream(strip) + kCellBytes * (strip * tallest + kDriftRows));
}

/// The library's constants under the runtime's names.
std::string shared_constants(const Cascade& model) {
  const std::pair<const char*, int> constants[]{{"UNIT", kLogOddsUnit},
                                                {"CONTEXT", kContext},
                                                {"PADDING", kPadding},
                                                {"CUT", kCutCells},
                                                {"CUT_BOX", kBoxCells},
                                                {"SAME_WINDOW", kSameWindow},
                                                {"WINDOW_REACH", kWindowReach},
                                                {"LEAST_VOTE", kLeastVote},
                                                {"HOPELESS", kHopeless},
                                                {"UNLIKELY", kUnlikely},
                                                {"LATER_WEIGHT", kLaterWeight},
                                                {"VOTING", kVoting},
                                                {"VOTING_REACH", kVotingReach},
                                                {"NESTED", kNested},
                                                {"NESTED_DOUBT", kNestedDoubt},
                                                {"LOG_SIZE_OCTAVE", kLogSizeOctave},
                                                {"LOG_ODDS_PER_OCTAVE", kLogOddsPerOctave},
                                                {"MOST_NEARNESS_BONUS", kMostNearnessBonus},
                                                {"MOST_SIZE_DOUBT", kMostSizeDoubt},
                                                {"LEAST_TELLING", kLeastTelling},
                                                {"LOG_PICTURE_SIZE", log_picture_size(model)}};
  std::string text;
  for (const auto& [name, value] : constants)
    text += fmt::format("#define HV_{} ({})\n", name, value);
  return text;
}

}  // namespace

CRuntime channel_runtime(const Cascade& model, CExport& result) {
  if (pyramid_of(model) != nullptr)
    fail("is a network, which the C detector cannot run; for a chip, export `face`");
  if (model.branches().front().mirrored)
    fail("the C detector cannot run a mirrored channel model; mirror the frame instead");
  if (model->classes.size() > kMostClasses)
    fail("the C detector takes at most {} classes", kMostClasses);
  const Extremes most = extremes_of(model);
  Arrays arrays;
  std::string groups;
  for (const Branch& branch : model.branches())
    groups += branch_text(model, branch, most.window.height, arrays);
  std::vector<std::string> names(class_count(*model), quoted(""));
  std::transform(model->classes.begin(), model->classes.end(), names.begin(), quoted);

  // These follow hv_lay_out. Its lines take four bytes for each pixel of the longer side.
  constexpr std::size_t kLumaPartsAndAligning = 2048 + 4 + 6;
  const int strip = most.window.width + kStripWindows - 1;
  const std::size_t scratch = scratch_bytes(strip, most.window.height);
  const std::size_t planes = model->uses_colour ? 3 : 1;
  result.table_bytes =
      arrays.tree_bytes + group_and_name_bytes(model.branches().size(), model->classes);
  result.code_bytes = kChannelCodeBytes;
  result.stack_bytes = kChannelStackBytes + 4 * most.classes;
  result.fixed_bytes = kLumaPartsAndAligning + scratch;
  result.work_bytes = [fixed = result.fixed_bytes, planes](Size frame) {
    const auto pixels = static_cast<std::size_t>(frame.area());
    const auto side = static_cast<std::size_t>(std::max(frame.width, frame.height));
    return fixed + 4 * side + planes * (pixels * 4 / 15) + 16 * (512 + pixels / 200);
  };
  result.widest_bits = 32;
  return {
      "channels",
      fmt::format("#define HAARVEST_MODEL_CHANNELS 1\n"
                  "#define HAARVEST_MODEL_CLASS_COUNT {}\n"
                  "#define HAARVEST_MODEL_MIN_SCORE {} /* The model's default threshold. */\n"
                  "#define HAARVEST_MODEL_PLANES {}\n"
                  "#define HAARVEST_MODEL_FIXED_BYTES ((size_t){})",
                  names.size(), std::lround(std::clamp(100.0 * model->min_score, 0.0, 100.0)),
                  planes, result.fixed_bytes),
      shared_constants(model) +
          fmt::format("#define HV_GROUPS {}\n"
                      "#define HV_MOST_CLASSES {} /* In one group. */\n"
                      "#define HV_TALLEST {} /* Of the windows, in cells. */\n"
                      "#define HV_STRIP {} /* Columns of cells. */\n"
                      "#define HV_DRIFT {}\n"
                      "#define HV_SCRATCH_BYTES {}\n"
                      "#define HV_NEEDS_COLOUR {:d}",
                      model.branches().size(), most.classes, most.window.height, strip, kDriftRows,
                      scratch, model->needs_colour),
      fmt::format("{}\nstatic const hv_group hv_groups[] = {{\n{}}};\n\n"
                  "const char* const haarvest_model_classes[HAARVEST_MODEL_CLASS_COUNT] = {{{}}};",
                  arrays.text, groups, fmt::join(names, ", "))};
}

}  // namespace haarvest
