#pragma once

#include <stdexcept>

namespace haarvest {

/// Bad input or a failed file operation. The message names the file, the place and what to do.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An option that is out of range or contradicts another. Thrown before any long work.
class OptionError : public Error {
 public:
  using Error::Error;
};

}  // namespace haarvest
