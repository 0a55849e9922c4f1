#include "opencv/xml_read.h"

#include <algorithm>
#include <cfloat>

#include "base/errors.h"
#include "base/text.h"
#include "propose/integral/family.h"

namespace haarvest {
namespace {

using pugi::xml_node;

float narrowed(double value) {
  return static_cast<float>(std::clamp<double>(value, -FLT_MAX, FLT_MAX));
}

Rect read_rect(const XmlDocument& xml, xml_node node, const std::vector<double>& v) {
  return {xml.whole(node, v[0]), xml.whole(node, v[1]), xml.whole(node, v[2]),
          xml.whole(node, v[3])};
}

Feature read_feature(const XmlDocument& xml, xml_node element, FeatureType type) {
  if (!traits_of(type).weighted) {
    const xml_node cell = xml.child(element, "rect");
    return {{{read_rect(xml, cell, xml.numbers(cell, 4)), 0}}};
  }
  Feature feature{.tilted = !element.child("tilted").empty() && xml.number(element, "tilted") != 0};
  for (const xml_node rect : elements_of(xml.child(element, "rects"))) {
    const std::vector<double> values = xml.numbers(rect, 5);
    feature.rects.push_back({read_rect(xml, rect, values), narrowed(values[4])});
  }
  return feature;
}

WeakClassifier read_tree(const XmlDocument& xml, xml_node element, FeatureType type) {
  const xml_node list = xml.child(element, "internalNodes");
  const std::vector<double> v = xml.numbers(list);
  const bool categorical = traits_of(type).categorical();
  const std::size_t stride = categorical ? 11 : 4;
  if (v.empty() || v.size() % stride != 0) {
    xml.reject(list, fmt::format("must hold {} numbers a node, but has {}", stride, v.size()));
  }
  WeakClassifier tree;
  for (std::size_t at = 0; at < v.size(); at += stride) {
    Node node{.feature = xml.whole(list, v[at + 2]),
              .left = xml.whole(list, v[at]),
              .right = xml.whole(list, v[at + 1])};
    if (!categorical) node.threshold = narrowed(v[at + 3]);
    for (std::size_t word = 0; categorical && word < node.subset.size(); ++word) {
      node.subset[word] = static_cast<std::uint32_t>(xml.whole(list, v[at + 3 + word]));
    }
    tree.nodes.push_back(node);
  }
  for (const double leaf : xml.numbers(xml.child(element, "leafValues"))) {
    tree.outputs.push_back(narrowed(leaf));
  }
  return tree;
}

/// In a file of stumps alone, OpenCV never reads the child numbers.
void ignore_children_of_stumps(IntegralCascade& cascade) {
  std::vector<Node*> stumps;
  for (Stage& stage : cascade.stages) {
    for (WeakClassifier& weak : stage.weak) {
      if (weak.nodes.size() != 1) return;
      stumps.push_back(weak.nodes.data());
    }
  }
  for (Node* stump : stumps) {
    stump->left = 0;
    stump->right = -1;
  }
}

IntegralCascade read_new_layout(const XmlDocument& xml, xml_node root) {
  IntegralCascade cascade = read_opencv_header(xml, root);
  for (const xml_node stage : elements_of(xml.child(root, "stages"))) {
    cascade.stages.push_back(read_opencv_stage(xml, stage, cascade.feature_type));
  }
  for (const xml_node feature : elements_of(xml.child(root, "features"))) {
    cascade.features.push_back(read_feature(xml, feature, cascade.feature_type));
  }
  ignore_children_of_stumps(cascade);
  return cascade;
}

WeakClassifier read_old_tree(const XmlDocument& xml, xml_node element, IntegralCascade& cascade) {
  WeakClassifier tree;
  for (const xml_node node : elements_of(element)) {
    const auto read_child = [&](const char* value, const char* link) {
      if (node.child(value).empty()) {
        const int child = xml.integer(node, link);
        if (child < 1) xml.reject(node.child(link), "must name a later node");
        return child;
      }
      tree.outputs.push_back(narrowed(xml.number(node, value)));
      return 1 - static_cast<int>(tree.outputs.size());
    };
    tree.nodes.push_back({.feature = static_cast<int>(cascade.features.size()),
                          .threshold = narrowed(xml.number(node, "threshold")),
                          .left = read_child("left_val", "left_node"),
                          .right = read_child("right_val", "right_node")});
    cascade.features.push_back(read_feature(xml, xml.child(node, "feature"), FeatureType::kHaar));
  }
  return tree;
}

IntegralCascade read_old_layout(const XmlDocument& xml, xml_node root) {
  const xml_node size = root.child("size");
  const std::vector<double> sides = xml.numbers(size, 2);
  IntegralCascade cascade{.window = {xml.whole(size, sides[0]), xml.whole(size, sides[1])}};
  bool forks = false;
  for (const xml_node element : elements_of(xml.child(root, "stages"))) {
    Stage stage{.threshold = narrowed(xml.number(element, "stage_threshold"))};
    for (const xml_node tree : elements_of(xml.child(element, "trees"))) {
      stage.weak.push_back(read_old_tree(xml, tree, cascade));
    }
    if (!element.child("parent").empty()) stage.parent = xml.integer(element, "parent");
    if (stage.parent == std::ssize(cascade.stages) - 1) stage.parent.reset();
    forks |= !element.child("next").empty() && xml.integer(element, "next") >= 0;
    cascade.stages.push_back(std::move(stage));
  }
  // The old detector saw a tree only where some stage had a sibling; converters fill in <parent>
  // carelessly otherwise.
  for (Stage& stage : cascade.stages) {
    if (!forks) stage.parent.reset();
  }
  return cascade;
}

/// What we keep beside OpenCV's elements, which it ignores.
ModelInfo read_our_notes(const XmlDocument& xml, xml_node notes, IntegralCascade& cascade) {
  if (!notes) return {};
  ModelInfo info{.min_score = narrowed(xml.number(notes, "minScore"))};
  if (const xml_node extent = notes.child("extent")) {
    const std::vector<double> sides = xml.numbers(extent, 2);
    cascade.extent = {xml.whole(extent, sides[0]), xml.whole(extent, sides[1])};
  }
  for (const xml_node note : elements_of(notes.child("training"))) {
    const auto unquoted = [&](const char* name) {
      return std::string(trim(text_of(xml.child(note, name)), "\""));
    };
    info.provenance.emplace_back(unquoted("name"), unquoted("value"));
  }
  return info;
}

}  // namespace

pugi::xml_node stored_element(const XmlDocument& xml) {
  const std::vector<xml_node> stored = elements_of(xml.root());
  if (std::string_view(xml.root().name()) != "opencv_storage" || stored.empty()) {
    fail("is XML, but no OpenCV cascade: it needs <opencv_storage> with a model inside");
  }
  return stored.front();
}

IntegralCascade read_opencv_header(const XmlDocument& xml, xml_node header) {
  const xml_node element = xml.child(header, "featureType");
  const std::string type(trim(text_of(element), "\""));
  if (type == "HOG") {
    fail(
        "is a HOG cascade, which haarvest does not run, and nor does OpenCV since 3.0; "
        "train a Haar or LBP cascade from the same pictures with `haarvest train`");
  }
  for (const FeatureType feature_type : {FeatureType::kHaar, FeatureType::kLbp}) {
    if (traits_of(feature_type).opencv_name != type) continue;
    return {.window = {xml.integer(header, "width"), xml.integer(header, "height")},
            .feature_type = feature_type};
  }
  xml.reject(element, fmt::format("is {}, but must be HAAR or LBP", excerpt(type)));
}

Stage read_opencv_stage(const XmlDocument& xml, xml_node element, FeatureType type) {
  Stage stage{.threshold = narrowed(xml.number(element, "stageThreshold"))};
  for (const xml_node tree : elements_of(xml.child(element, "weakClassifiers"))) {
    stage.weak.push_back(read_tree(xml, tree, type));
  }
  return stage;
}

Cascade parse_cascade_xml(std::string_view text) {
  const XmlDocument xml(text);
  const xml_node root = stored_element(xml);
  const bool old = root.child("featureType").empty() && !root.child("size").empty();
  IntegralCascade cascade = old ? read_old_layout(xml, root) : read_new_layout(xml, root);
  ModelInfo info = read_our_notes(xml, xml.root().child("haarvest"), cascade);
  return Cascade(std::move(cascade), std::move(info));
}

}  // namespace haarvest
