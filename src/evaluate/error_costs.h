#pragma once

#include "evaluate/diagnosis.h"

namespace haarvest {

/// Sets `costs` and `class_costs`, given the diagnosed candidates and objects.
///
/// Each kind is mended as in TIDE. Missed objects leave the count. The best loose or wrongly named
/// candidate on an object that nothing found becomes right, and all other errors are dropped. Faint
/// candidates stay as they are.
void set_error_costs(const Evaluation& evaluation, Diagnosis& diagnosis);

}  // namespace haarvest
