#pragma once

// Older releases of fmt have fmt::format in a header that is much quicker to compile.
#include <fmt/core.h>
#if FMT_VERSION >= 110000
#include <fmt/format.h>
#endif
