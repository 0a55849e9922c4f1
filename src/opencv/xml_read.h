#pragma once

#include <string_view>

#include "base/xml.h"
#include "haarvest/cascade.h"

namespace haarvest {

/// Either of OpenCV's XML layouts.
Cascade parse_cascade_xml(std::string_view text);

/// The element under <opencv_storage>.
pugi::xml_node stored_element(const XmlDocument& xml);

/// The window and feature type, from a new-layout cascade or a params.xml.
IntegralCascade read_opencv_header(const XmlDocument& xml, pugi::xml_node header);

/// One stage of the new layout.
Stage read_opencv_stage(const XmlDocument& xml, pugi::xml_node element, FeatureType type);

}  // namespace haarvest
