#pragma once

// A cascade as a complete detector in integer-only C99. docs/embedded.md is its manual.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>

#include "haarvest/cascade.h"

namespace haarvest {

struct CExport {
  std::string prefix;  ///< Of the C names: the file's name, with _ for what C does not allow.
  std::string header;
  std::string source;
  std::size_t table_bytes = 0;  ///< Constant data, for flash.
  std::size_t code_bytes = 0;   ///< At most, on a Cortex-M at -O2 or -Os, like the next.
  std::size_t stack_bytes = 0;
  std::size_t fixed_bytes = 0;  ///< The part of the work buffer that does not grow with the frame.
  /// The most bits, sign included, that any 32-bit value of the model can need on any picture.
  int widest_bits = 0;

  /// The work buffer for a frame of this size, as its macro states it.
  std::function<std::size_t(Size frame)> work_bytes;

  std::size_t flash_bytes() const { return table_bytes + code_bytes; }
};

/// The text of NAME.h and NAME.c. Of a model with deep channels they hold the trees alone. Throws
/// Error, naming the cause, for a model that the C detector cannot run or whose numbers could
/// overflow.
CExport format_c(const Cascade& cascade, const std::string& name);

/// Writes `file`, whose name ends in .c, and its header beside it. Creates the folder.
CExport export_c(const Cascade& cascade, const std::filesystem::path& file);

}  // namespace haarvest
