#pragma once

#include "haarvest/features.h"
#include "options/option.h"

namespace haarvest {

void add_haar_options(OptionList& list, HaarOptions& haar);

}  // namespace haarvest
