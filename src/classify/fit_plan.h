#pragma once

#include <string>
#include <vector>

#include "haarvest/classifier.h"

namespace haarvest {

/// The checked and completed inputs of a fit.
struct FitPlan {
  FitOptions options;
  std::vector<std::string> classes;
  std::vector<double> weights;  ///< With any balancing.
  std::size_t originals = 0;    ///< The samples that are no copies.
  std::vector<bool> held_out;
  Provenance provenance;
};

/// Throws OptionError or Error for anything that would go wrong later.
FitPlan plan_fit(const SampleSource& samples, const FitOptions& options, const FitContext& context);

}  // namespace haarvest
