#pragma once

#include <string>
#include <string_view>

#include "haarvest/export_c.h"

namespace haarvest {

/// One of the detectors in runtime/, and the three parts of it that a model fills in. All names
/// still have the runtime's own prefix.
struct CRuntime {
  std::string_view folder;
  std::string sizes;
  std::string constants;
  std::string tables;
};

/// Both also set the export's byte counts, and throw Error for a model that they cannot run.
CRuntime integral_runtime(const Cascade& model, CExport& result);
CRuntime channel_runtime(const Cascade& model, CExport& result);

}  // namespace haarvest
