#pragma once

#include <string>
#include <vector>

#include "haarvest/train.h"
#include "options/option.h"

namespace haarvest {

OptionList describe(TrainOptions& options);
/// Without the scan's.
OptionList describe(RecalibrateOptions& options);

}  // namespace haarvest
