#pragma once

// A change is first a line at the end of a journal beside the store, so that its cost does not grow
// with the set. The store takes the journal in soon after. Until then, readers apply it themselves.

#include <string>
#include <string_view>

#include "dataset/store/store_file.h"

namespace haarvest::label {

inline constexpr const char* kJournalFile = "haarvest-labels.journal";

/// Its revision must be higher than that of the sheet which had the boxes `before`.
std::string sheet_record(const Sheet& sheet, const std::vector<Box>& before);
/// For StoredLabels::name_class.
std::string class_record(const std::string& name, const std::string& from = {});

/// A record that the store has taken in already does nothing. Where another program has changed the
/// same picture, both changes hold. A last line that was cut off is passed over.
void apply_journal(std::string_view journal, StoredLabels& labels);

}  // namespace haarvest::label
