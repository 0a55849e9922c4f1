#pragma once

// The files of page/, which the build compiles in.

#include <string_view>

namespace haarvest {

extern const std::string_view kReportStyle;
extern const std::string_view kReportPanels;  ///< The HTML that the script fills.
extern const std::string_view kReportScript;

}  // namespace haarvest
