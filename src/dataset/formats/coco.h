#pragma once

#include "base/json.h"
#include "haarvest/dataset.h"

namespace haarvest {

/// Of an image that we wrote, whose `file_name` starts from another folder than the file's.
inline constexpr const char* kPathFromFile = "path_from_file";

/// The box that one of COCO's annotations means, without its class. NaN if it is unreadable.
Annotation coco_box(const JsonValue& annotation);

}  // namespace haarvest
