#pragma once

#include <optional>
#include <string_view>

namespace haarvest {

/// A front end's view of a long job. It is called on the job's own thread, except for `cancelled`.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void note(std::string_view text) = 0;
  /// A note that the user must not miss, since it casts doubt on the result.
  virtual void warn(std::string_view text) = 0;
  /// Some of the input could not be dealt with, and the job goes on. Empty text is no problem.
  virtual void problem(std::string_view text) = 0;
  /// Without a fraction, the length of the work is unknown.
  virtual void progress(std::optional<double> fraction, std::string_view activity) = 0;

  /// From here on, the job asks `cancelled` in good time.
  virtual void allow_cancelling() {}
  virtual bool cancelled() = 0;
};

}  // namespace haarvest
