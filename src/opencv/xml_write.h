#pragma once

#include <pugixml.hpp>
#include <string>

#include "haarvest/cascade.h"

namespace haarvest {

/// Both throw Error, with the training option that would fit, if OpenCV could not run the model.
std::string format_opencv_xml(const Cascade& model);
std::string format_old_opencv_xml(const Cascade& model);

/// The training settings that OpenCV's header holds. Its detector reads none of them.
struct OpenCvSettings {
  std::string boost_type = "GAB";
  double min_hit_rate = 0.995;
  double max_false_alarm = 0.5;
  double weight_trim_rate = 0.95;
  int max_depth = 1;
  int max_weak_count = 100;
  std::string mode = "BASIC";
};

/// Starts an <opencv_storage> document, and returns the element called `name` in it.
pugi::xml_node start_storage(pugi::xml_document& document, const std::string& name);
std::string format_storage(const pugi::xml_document& document);
void write_opencv_header(pugi::xml_node parent, Size window, FeatureType type,
                         const OpenCvSettings& settings);
void write_opencv_stage(pugi::xml_node element, const Stage& stage, FeatureType type);

}  // namespace haarvest
