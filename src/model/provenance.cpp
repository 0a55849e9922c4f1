#include "model/provenance.h"

#include <algorithm>

#include "base/names.h"

namespace haarvest {

void set_note(Provenance& provenance, const std::string& name, std::string value) {
  const auto found = std::find_if(provenance.begin(), provenance.end(),
                                  [&](const auto& entry) { return entry.first == name; });
  if (found == provenance.end()) {
    provenance.emplace_back(name, std::move(value));
  } else {
    found->second = std::move(value);
  }
}

std::string note_of(const Provenance& provenance, std::string_view name) {
  for (const auto& [key, value] : provenance) {
    if (key == name) return value;
  }
  return {};
}

std::string differences(const Provenance& saved, const Provenance& now) {
  std::string text;
  for (const auto& [name, value] : now) {
    const std::string old = note_of(saved, name);
    if (old == value) continue;
    text += fmt::format("{}{} was {} and is now {}", text.empty() ? "" : "; ", name,
                        old.empty() ? "unset" : old, value);
  }
  return text;
}

void note_boosting(Provenance& provenance, const BoostOptions& boost,
                   const LearnerOptions& learner) {
  note(provenance, "boost", name_in(kBoostingNames, boost.algorithm));
  note(provenance, "learning_rate", boost.learning_rate.value_or(1));
  note(provenance, "weight_trim", boost.weight_trim);
  if (boost.algorithm == Boosting::kTcacu) {
    note(provenance, "tcacu_delta", boost.tcacu_delta);
    note(provenance, "tcacu_corrections", boost.tcacu_corrections);
  }
  note(provenance, "learner", name_in(kLearnerNames, learner.kind));
  if (learner.kind == Learner::kTree) note(provenance, "depth", learner.depth);
  if (learner.kind == Learner::kBins) {
    note(provenance, "bins", learner.bins);
    note(provenance, "partition", name_in(kPartitionNames, learner.partition));
  }
  note(provenance, "search", learner.exact ? "exact" : "fast");
}

}  // namespace haarvest
