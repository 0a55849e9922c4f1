#pragma once

#include <string_view>

namespace haarvest {

/// The text of models/face.json, which the build compiles in.
std::string_view built_in_face_json();

}  // namespace haarvest
