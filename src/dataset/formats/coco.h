#pragma once

#include "base/json.h"
#include "haarvest/dataset.h"

namespace haarvest {

/// The box that one of COCO's annotations means, without its class. NaN if it is unreadable.
Annotation coco_box(const JsonValue& annotation);

}  // namespace haarvest
