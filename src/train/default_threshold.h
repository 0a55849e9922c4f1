#pragma once

#include "train/session.h"

namespace haarvest {

/// A threshold on the detections' score that keeps ordinary pictures clean, from the finished
/// detector's scores on held-out backgrounds and objects. Running out of time cuts the check short.
float default_threshold(Session& session, const Cascade& cascade);

}  // namespace haarvest
