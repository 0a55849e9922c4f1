#pragma once

#include "haarvest/track.h"
#include "options/option.h"

namespace haarvest {

/// The tracker's own, without those of `detect`.
OptionList describe(TrackOptions& options);

}  // namespace haarvest
