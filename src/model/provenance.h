#pragma once

#include <string>
#include <string_view>

#include "base/format.h"
#include "haarvest/boost.h"
#include "haarvest/cascade.h"

namespace haarvest {

/// Sets a name's value, in its old place if it has one.
void set_note(Provenance& provenance, const std::string& name, std::string value);

template <typename Value>
void note(Provenance& provenance, const std::string& name, const Value& value) {
  set_note(provenance, name, fmt::format("{}", value));
}

/// Empty if there is none.
std::string note_of(const Provenance& provenance, std::string_view name);

/// "seed was 1 and is now 2; ..." for the names in `now`. Empty if all agree.
std::string differences(const Provenance& saved, const Provenance& now);

void note_boosting(Provenance& provenance, const BoostOptions& boost,
                   const LearnerOptions& learner);

/// The note that says why training ended, and its value in a model saved on the way.
inline constexpr const char* kStoppedNote = "stopped";
inline constexpr const char* kUnfinished = "unfinished";

}  // namespace haarvest
