#include "dataset/store/journal.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "base/text.h"

namespace haarvest::label {
namespace {

/// Applies to `ours` what `theirs` has gained and lost since `before`.
void merge(const std::vector<Box>& before, const std::vector<Box>& theirs, std::vector<Box>& ours) {
  const auto has = [](const std::vector<Box>& boxes, const Box& box) {
    return std::ranges::find(boxes, box.annotation, &Box::annotation) != boxes.end();
  };
  std::erase_if(ours, [&](const Box& box) { return has(before, box) && !has(theirs, box); });
  for (const Box& box : theirs) {
    if (!has(before, box) && !has(ours, box)) ours.push_back(box);
  }
  inherit_fields(theirs, ours);
}

void apply_record(const JsonValue& record, StoredLabels& labels) {
  if (record.has("class"))
    return labels.name_class(record["class"].text(),
                             record.has("from") ? record["from"].text() : "");
  Sheet sheet = read_sheet(record["sheet"]);
  if (const auto kept = labels.sheets.find(sheet.name); kept != labels.sheets.end()) {
    const Sheet& theirs = kept->second;
    if (theirs.revision >= sheet.revision || (sheet.is_copy && !theirs.is_copy)) return;
    merge(read_boxes(record["before"]), theirs.boxes, sheet.boxes);
    if (!theirs.fields.empty()) sheet.fields = theirs.fields;
  }
  labels.put(std::move(sheet));
}

}  // namespace

std::string sheet_record(const Sheet& sheet, const std::vector<Box>& before) {
  return compact_json({{"sheet", to_json(sheet)}, {"before", to_json(before)}}) + "\n";
}

std::string class_record(const std::string& name, const std::string& from) {
  return compact_json({{"class", name}, {"from", from}}) + "\n";
}

void apply_journal(std::string_view journal, StoredLabels& labels) {
  int number = 0;
  for (const std::string_view line : split(journal.substr(0, journal.rfind('\n') + 1), "\r\n")) {
    located(fmt::format("line {}", ++number),
            [&] { apply_record(JsonValue::parse(line), labels); });
  }
  if (number == 0) return;
  // A run that was killed while it renamed a class leaves some boxes with the old name.
  for (const auto& [name, sheet] : labels.sheets) {
    for (const Box& box : sheet.boxes) labels.name_class(box.annotation.name);
  }
}

}  // namespace haarvest::label
