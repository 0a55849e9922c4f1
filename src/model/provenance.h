#pragma once

#include <string>
#include <string_view>

#include "base/format.h"
#include "haarvest/boost.h"
#include "haarvest/cascade.h"
#include "options/option.h"

namespace haarvest {

/// Sets a name's value, in its old place if it has one.
void set_note(Provenance& provenance, const std::string& name, std::string value);

template <typename Value>
void note(Provenance& provenance, const std::string& name, const Value& value) {
  set_note(provenance, name, fmt::format("{}", value));
}

/// Empty if there is none.
inline std::string note_of(const Provenance& provenance, std::string_view name) {
  for (const auto& [key, value] : provenance) {
    if (key == name) return value;
  }
  return {};
}

/// "seed was 1 and is now 2; ..." for the names in `now`. Empty if all agree.
std::string differences(const Provenance& saved, const Provenance& now);

/// Sets these entries, in this order, from the options that go into each.
void note_options(Provenance& provenance, const OptionList& options,
                  std::initializer_list<std::string_view> entries);
/// Sets the entry of every option that has one.
void note_options(Provenance& provenance, const OptionList& options);
/// Those entries of the boosting options that bear on these, which are resolved.
void note_boosting(Provenance& provenance, const OptionList& options, const BoostOptions& boost,
                   const LearnerOptions& learner);

/// Sets the options back from their entries. It leaves alone those that have none, or share one.
void restore_options(const Provenance& provenance, const OptionList& options);

/// Set if the run trains heads on deep channels. The model may not keep them.
inline constexpr const char* kDeepNote = "deep_channels";
/// The notes with a model's figures on held-out pictures, and with those of its trees alone.
inline constexpr const char* kHeldOutNote = "held_out";
inline constexpr const char* kCascadeHeldOutNote = "cascade_held_out";

/// The note with the `census_of` the positives, held-out ones included.
inline constexpr const char* kSetNote = "set";

/// The note that says why training ended, and its value in a model saved on the way.
inline constexpr const char* kStoppedNote = "stopped";
inline constexpr const char* kUnfinished = "unfinished";

}  // namespace haarvest
