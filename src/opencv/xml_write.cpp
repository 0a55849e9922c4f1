#include "opencv/xml_write.h"

#include <algorithm>
#include <sstream>

#include "base/errors.h"
#include "base/text.h"
#include "model/branch.h"
#include "propose/integral/family.h"
#include "propose/integral/routes.h"

namespace haarvest {
namespace {

using pugi::xml_node;

constexpr const char* kRetrain = "train with `method=viola-jones`, or to an .xml output";

template <typename Value>
void add(xml_node parent, const char* name, const Value& value) {
  parent.append_child(name).text() = fmt::format("{}", value).c_str();
}

/// Nine digits survive OpenCV's reading through a double.
std::string real(float value) { return fmt::format("{:.8e}", value); }

void write_feature(xml_node element, const Feature& feature, FeatureType type) {
  const auto sides = [](const Rect& r) {
    return fmt::format("{} {} {} {}", r.x, r.y, r.width, r.height);
  };
  if (!traits_of(type).weighted) return add(element, "rect", sides(feature.rects[0].rect));
  const xml_node rects = element.append_child("rects");
  for (const auto& [rect, weight] : feature.rects)
    add(rects, "_", sides(rect) + " " + real(weight));
  add(element, "tilted", feature.tilted ? 1 : 0);
}

/// OpenCV takes a lone stump's left and right to be outputs 0 and 1, whatever the file says.
WeakClassifier with_plain_stump(WeakClassifier weak) {
  if (weak.nodes.size() != 1) return weak;
  Node& node = weak.nodes[0];
  weak.outputs = {weak.outputs[-node.left], weak.outputs[-node.right]};
  node.left = 0;
  node.right = -1;
  return weak;
}

/// The stages as OpenCV can run them. It never carries a total, so such a stage repeats the weak
/// classifiers before it.
std::vector<Stage> opencv_stages(const IntegralCascade& cascade) {
  constexpr std::size_t kMostRepeats = 20000;
  if (traits_of(cascade.feature_type).normalised && cascade.min_deviation != kOpenCvMinDeviation) {
    fail(
        "OpenCV rejects windows with a deviation of 10 or less, and this model's limit is {}; "
        "train to an .xml output, or with `method=viola-jones` and `min_deviation=10`",
        cascade.min_deviation);
  }
  std::vector<Stage> stages = cascade.stages;
  std::size_t repeats = 0;
  for (int i = 0; i < std::ssize(stages); ++i) {
    std::vector<WeakClassifier>& weak = stages[i].weak;
    if (std::any_of(weak.begin(), weak.end(), [](const auto& w) { return w.bins.has_value(); })) {
      fail("OpenCV has no bins as weak classifiers; {}", kRetrain);
    }
    const int parent = parent_of(cascade, i);
    if (stages[i].restart || parent < 0) continue;
    weak.insert(weak.begin(), stages[parent].weak.begin(), stages[parent].weak.end());
    repeats += stages[parent].weak.size();
    if (repeats > kMostRepeats) {
      fail("OpenCV cannot carry a score through {} checkpoints; {}", stages.size(), kRetrain);
    }
  }
  return stages;
}

int depth_of(const WeakClassifier& tree, int node) {
  const auto below = [&](int child) { return child > 0 ? depth_of(tree, child) : 0; };
  return 1 + std::max(below(tree.nodes[node].left), below(tree.nodes[node].right));
}

/// From the model itself, and from the options that our trainer recorded.
OpenCvSettings settings_of(const Cascade& model, const std::vector<Stage>& stages) {
  OpenCvSettings settings{.max_weak_count = 1,
                          .mode = model.integral()->has_tilted_features() ? "ALL" : "BASIC"};
  for (const Stage& stage : stages) {
    settings.max_weak_count = std::max<int>(settings.max_weak_count, std::ssize(stage.weak));
    for (const WeakClassifier& weak : stage.weak) {
      settings.max_depth = std::max(settings.max_depth, depth_of(weak, 0));
    }
  }
  for (const auto& [name, value] : model->provenance) {
    if (name == "boost" && value != "gentle") {
      const bool confident = value == "real" || value == "float";
      settings.boost_type = value == "logit" ? "LB" : confident ? "RAB" : "DAB";
    }
    if (name == "hit_rate") settings.min_hit_rate = parse_number(value).value_or(1);
    if (name == "false_alarm_rate") settings.max_false_alarm = parse_number(value).value_or(1);
    if (name == "weight_trim") settings.weight_trim_rate = parse_number(value).value_or(1);
  }
  return settings;
}

/// Quoted, as OpenCV's parser needs for text with spaces, and kept to what that parser accepts.
std::string quoted_note(std::string text) {
  std::erase_if(text, [](char c) { return c < ' ' || c == '"' || c == '\''; });
  return "\"" + text.substr(0, 1000) + "\"";
}

std::string finish(pugi::xml_document& document, const Cascade& model) {
  const IntegralCascade& cascade = *model.integral();
  xml_node notes = document.document_element().append_child("haarvest");
  add(notes, "minScore", real(model->min_score));
  if (!cascade.extent.empty())
    add(notes, "extent", fmt::format("{} {}", cascade.extent.width, cascade.extent.height));
  xml_node training = notes.append_child("training");
  for (const auto& [name, value] : model->provenance) {
    const xml_node note = training.append_child("_");
    add(note, "name", quoted_note(name));
    add(note, "value", quoted_note(value));
  }
  return format_storage(document);
}

void write_old_tree(xml_node element, const WeakClassifier& tree, const IntegralCascade& cascade) {
  for (const Node& node : tree.nodes) {
    xml_node item = element.append_child("_");
    write_feature(item.append_child("feature"), cascade.features[node.feature], FeatureType::kHaar);
    add(item, "threshold", real(node.threshold));
    const auto write_child = [&](int child, const char* value, const char* link) {
      child > 0 ? add(item, link, child) : add(item, value, real(tree.outputs[-child]));
    };
    write_child(node.left, "left_val", "left_node");
    write_child(node.right, "right_val", "right_node");
  }
}

int next_sibling(const IntegralCascade& cascade, int stage) {
  for (int later = stage + 1; later < std::ssize(cascade.stages); ++later) {
    if (parent_of(cascade, later) == parent_of(cascade, stage)) return later;
  }
  return -1;
}

}  // namespace

xml_node start_storage(pugi::xml_document& document, const std::string& name) {
  return document.append_child("opencv_storage").append_child(name.c_str());
}

std::string format_storage(const pugi::xml_document& document) {
  std::ostringstream text;
  document.save(text, "  ", pugi::format_indent | pugi::format_no_empty_element_tags);
  return text.str();
}

void write_opencv_header(xml_node parent, Size window, FeatureType type,
                         const OpenCvSettings& settings) {
  const IntegralTraits& traits = traits_of(type);
  add(parent, "stageType", "BOOST");
  add(parent, "featureType", traits.opencv_name);
  add(parent, "height", window.height);
  add(parent, "width", window.width);
  const xml_node stage = parent.append_child("stageParams");
  add(stage, "boostType", settings.boost_type);
  add(stage, "minHitRate", settings.min_hit_rate);
  add(stage, "maxFalseAlarm", settings.max_false_alarm);
  add(stage, "weightTrimRate", settings.weight_trim_rate);
  add(stage, "maxDepth", settings.max_depth);
  add(stage, "maxWeakCount", settings.max_weak_count);
  const xml_node feature = parent.append_child("featureParams");
  add(feature, "maxCatCount", traits.categories);
  add(feature, "featSize", 1);
  if (traits.weighted) add(feature, "mode", settings.mode);
}

void write_opencv_stage(xml_node element, const Stage& stage, FeatureType type) {
  add(element, "maxWeakCount", stage.weak.size());
  add(element, "stageThreshold", real(stage.threshold));
  xml_node list = element.append_child("weakClassifiers");
  for (const WeakClassifier& stored : stage.weak) {
    const WeakClassifier weak = with_plain_stump(stored);
    std::string nodes;
    for (const Node& node : weak.nodes) {
      nodes += fmt::format(" {} {} {}", node.left, node.right, node.feature);
      if (!traits_of(type).categorical()) {
        nodes += " " + real(node.threshold);
        continue;
      }
      for (const std::uint32_t word : node.subset) {
        nodes += fmt::format(" {}", static_cast<std::int32_t>(word));
      }
    }
    std::string leaves;
    for (const float output : weak.outputs) leaves += " " + real(output);
    const xml_node item = list.append_child("_");
    add(item, "internalNodes", trim(nodes));
    add(item, "leafValues", trim(leaves));
  }
}

std::string format_opencv_xml(const Cascade& model) {
  const IntegralCascade& cascade = require_integral(model, "OpenCV's XML cannot hold");
  if (cascade.has_stage_tree()) {
    fail("OpenCV's new layout cannot hold a stage tree; export --to opencv-old");
  }
  const std::vector<Stage> stages = opencv_stages(cascade);
  pugi::xml_document document;
  xml_node root = start_storage(document, "cascade");
  root.append_attribute("type_id") = "opencv-cascade-classifier";
  write_opencv_header(root, cascade.window, cascade.feature_type, settings_of(model, stages));
  add(root, "stageNum", stages.size());
  xml_node stage_list = root.append_child("stages");
  for (const Stage& stage : stages) {
    write_opencv_stage(stage_list.append_child("_"), stage, cascade.feature_type);
  }
  xml_node feature_list = root.append_child("features");
  for (const Feature& feature : cascade.features) {
    write_feature(feature_list.append_child("_"), feature, cascade.feature_type);
  }
  return finish(document, model);
}

std::string format_old_opencv_xml(const Cascade& model) {
  const IntegralCascade& cascade = require_integral(model, "OpenCV's XML cannot hold");
  if (!traits_of(cascade.feature_type).weighted)
    fail(
        "OpenCV's old layout cannot hold LBP features; use its new layout, or train with "
        "`features=haar`");
  const std::vector<Stage> stages = opencv_stages(cascade);
  pugi::xml_document document;
  xml_node root = start_storage(document, "cascade");
  root.append_attribute("type_id") = "opencv-haar-classifier";
  add(root, "size", fmt::format("{} {}", cascade.window.width, cascade.window.height));
  xml_node stage_list = root.append_child("stages");
  for (int i = 0; i < std::ssize(stages); ++i) {
    xml_node element = stage_list.append_child("_");
    xml_node trees = element.append_child("trees");
    for (const WeakClassifier& tree : stages[i].weak) {
      write_old_tree(trees.append_child("_"), tree, cascade);
    }
    add(element, "stage_threshold", real(stages[i].threshold));
    add(element, "parent", parent_of(cascade, i));
    add(element, "next", next_sibling(cascade, i));
  }
  return finish(document, model);
}

}  // namespace haarvest
