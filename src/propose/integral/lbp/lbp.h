#pragma once

#include "propose/integral/family.h"

namespace haarvest {

/// Liao's multi-block local binary patterns: which of eight cells outshine the one between them.
const IntegralFamily& lbp_family();

}  // namespace haarvest
