#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "haarvest/dataset.h"

// One reader for each annotation format. Each takes the content of `file`, which places its
// pictures and messages. A fault in one entry becomes a problem; a damaged file throws Error.

namespace haarvest {

/// An OpenCV info file; or, if no line has boxes, a list of pictures with no annotations.
SceneSet parse_info(std::string_view text, const std::filesystem::path& file);
/// Whether parse_info would find a bare list.
bool is_bare_list(std::string_view text);

SceneSet parse_vec(std::string_view bytes, const std::filesystem::path& file, Size size);
SceneSet parse_coco(std::string_view text, const std::filesystem::path& file);

/// Pascal VOC or dlib's imglab.
SceneSet parse_annotation_xml(std::string_view text, const std::filesystem::path& file);

/// One picture's YOLO boxes.
std::vector<Annotation> parse_yolo(std::string_view text, const std::vector<std::string>& names);
/// Gives each scene the boxes in its YOLO label file, and says whether any had one.
bool add_yolo_labels(SceneSet& set, const std::filesystem::path& root);

}  // namespace haarvest
