#include "opencv/stage_folder.h"

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "model/provenance.h"
#include "opencv/xml_read.h"
#include "options/words.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

/// By the names of the flags. OpenCV keeps the rates as floats.
Provenance flags_of(Size window, FeatureType type, const OpenCvSettings& settings) {
  Provenance flags;
  note(flags, "-featureType", traits_of(type).opencv_name);
  note(flags, "-w", window.width);
  note(flags, "-h", window.height);
  note(flags, "-bt", settings.boost_type);
  note(flags, "-minHitRate", fmt::format("{:.6g}", settings.min_hit_rate));
  note(flags, "-maxFalseAlarmRate", fmt::format("{:.6g}", settings.max_false_alarm));
  note(flags, "-weightTrimRate", fmt::format("{:.6g}", settings.weight_trim_rate));
  note(flags, "-maxDepth", settings.max_depth);
  note(flags, "-maxWeakCount", settings.max_weak_count);
  if (traits_of(type).weighted) note(flags, "-mode", settings.mode);
  return flags;
}

Provenance read_flags(const std::string& text) {
  const XmlDocument xml(text);
  const pugi::xml_node root = stored_element(xml);
  const IntegralCascade header = read_opencv_header(xml, root);
  const pugi::xml_node stage = xml.child(root, "stageParams");
  return flags_of(header.window, header.feature_type,
                  {text_of(xml.child(stage, "boostType")), xml.number(stage, "minHitRate"),
                   xml.number(stage, "maxFalseAlarm"), xml.number(stage, "weightTrimRate"),
                   xml.integer(stage, "maxDepth"), xml.integer(stage, "maxWeakCount"),
                   text_of(root.child("featureParams").child("mode"))});
}

}  // namespace

HaarOptions StageFolder::haar_options(const std::string& mode) {
  return {.shapes = shapes_of(value_in(kHaarSetNames, lower_case(mode)).value_or(HaarSet::kBasic)),
          .opencv_weights = true};
}

StageFolder::StageFolder(fs::path folder, Size window, FeatureType type, OpenCvSettings settings)
    : folder_(std::move(folder)),
      settings_(std::move(settings)),
      pool_(window, type, haar_options(settings_.mode)) {
  require_same_settings();
}

fs::path StageFolder::stage_file(std::size_t index) const {
  return folder_ / fmt::format("stage{}.xml", index);
}

void StageFolder::require_same_settings() const {
  const fs::path file = folder_ / "params.xml";
  if (!fs::exists(stage_file(0))) return;
  const std::string text = read_file(file);
  const std::string changed = differences(located(file.string(), [&] { return read_flags(text); }),
                                          flags_of(pool_.window(), pool_.type(), settings_));
  if (changed.empty()) return;
  fail(
      "{} holds an earlier run with other settings: {}. Give the same flags to go on with it; to "
      "start afresh, "
      "name another -data folder or empty this one",
      folder_.string(), changed);
}

std::optional<Cascade> StageFolder::read(int most) const {
  IntegralCascade cascade{.window = pool_.window(), .feature_type = pool_.type()};
  for (int index = 0; index < most && fs::exists(stage_file(index)); ++index) {
    const std::string text = read_file(stage_file(index));
    located(stage_file(index).string(), [&] {
      const XmlDocument xml(text);
      Stage stage = read_opencv_stage(xml, stored_element(xml), pool_.type());
      for (WeakClassifier& weak : stage.weak) {
        for (Node& node : weak.nodes) {
          cascade.features.push_back(pool_.geometry(pool_.at(node.feature)).feature());
          node.feature = static_cast<int>(cascade.features.size()) - 1;
        }
      }
      cascade.stages.push_back(std::move(stage));
    });
  }
  if (cascade.stages.empty()) return std::nullopt;
  return located(folder_.string(), [&] { return Cascade(std::move(cascade)); });
}

void StageFolder::write_last_stage(const IntegralCascade& cascade) const {
  const std::size_t index = cascade.stages.size() - 1;
  if (index == 0) {
    pugi::xml_document params;
    write_opencv_header(start_storage(params, "params"), pool_.window(), pool_.type(), settings_);
    write_file(folder_ / "params.xml", format_storage(params));
  }
  Stage stage = cascade.stages.back();
  for (WeakClassifier& weak : stage.weak) {
    for (Node& node : weak.nodes) {
      const auto number = pool_.index_of(cascade.features[node.feature]);
      if (!number || *number > INT32_MAX)
        fail("stage {} has a feature that a stage file cannot name", index);
      node.feature = static_cast<int>(*number);
    }
  }
  pugi::xml_document document;
  write_opencv_stage(start_storage(document, fmt::format("stage{}", index)), stage, pool_.type());
  write_file(stage_file(index), format_storage(document));
}

}  // namespace haarvest
