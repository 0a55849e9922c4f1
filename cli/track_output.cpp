#include "track_output.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/files.h"
#include "base/json.h"
#include "console.h"
#include "output.h"
#include "track/zones.h"

namespace haarvest::cli {
namespace {

/// A line of CSV or of JSON Lines. An empty cell is null there.
class Row {
 public:
  explicit Row(bool json) : json_(json) {}

  Row& text(std::string_view heading, const std::string& value) {
    return cell(heading, json_ ? json_string(value) : csv_text(value));
  }
  Row& count(std::string_view heading, std::int64_t value, bool applies = true) {
    return cell(heading, applies ? std::to_string(value) : "");
  }
  Row& seconds(std::string_view heading, double value, bool applies = true) {
    return cell(heading, applies ? fmt::format("{:.3f}", value) : "");
  }

  /// Empty for JSON.
  std::string headings() const {
    return json_ ? "" : fmt::format("{}\n", fmt::join(headings_, ","));
  }
  std::string line() const {
    return json_ ? fmt::format("{{{}}}\n", fmt::join(cells_, ", "))
                 : fmt::format("{}\n", fmt::join(cells_, ","));
  }

 private:
  Row& cell(std::string_view heading, const std::string& value) {
    headings_.push_back(heading);
    cells_.push_back(json_ ? fmt::format("\"{}\": {}", heading, value.empty() ? "null" : value)
                           : value);
    return *this;
  }

  bool json_;
  std::vector<std::string_view> headings_;
  std::vector<std::string> cells_;
};

std::string class_name(const Legend& legend, int index) {
  return legend.classes()[index].empty() ? "all" : legend.classes()[index];
}

void add_crossings(const ZoneCount& count, bool applies, Row& row) {
  row.count("crossings", count.forward + count.backward, applies)
      .count("forward", count.forward, applies)
      .count("backward", count.backward, applies);
}

void add_stays(const ZoneCount& count, bool applies, Row& row) {
  row.count("entries", count.entries, applies)
      .count("exits", count.exits, applies)
      .count("inside", count.inside(), applies)
      .count("most_inside", count.most_inside, applies)
      .seconds("seconds_inside", count.seconds_inside, applies)
      .seconds("mean_seconds", count.seconds_inside / std::max(count.entries, 1),
               applies && count.entries > 0);
}

Row row_of(const ZoneEvent& event, const CountLayout& layout) {
  return Row(layout.json_lines)
      .count("frame", static_cast<std::int64_t>(event.frame))
      .seconds("seconds", event.seconds)
      .text("event", name_of(event.kind))
      .text("place", layout.zones[event.zone].name)
      .count("id", event.id)
      .text("class", class_name(layout.legend, event.class_index))
      .count("x", std::lround(event.place.x))
      .count("y", std::lround(event.place.y))
      .seconds("seconds_inside", event.seconds_inside, event.kind == EventKind::kExit);
}

}  // namespace

void print_counts(const TrackCounter& counter, const CountLayout& layout) {
  const std::vector<Zone>& zones = layout.zones;
  const auto lines = static_cast<std::size_t>(std::ranges::count_if(zones, &Zone::is_line));
  const bool names_places = lines > 1 || lines < zones.size();
  std::vector<Row> rows;
  for (std::size_t zone = 0; zone < std::max<std::size_t>(zones.size(), 1); ++zone) {
    const std::vector<int> objects = counter.objects();
    const auto counts = zones.empty() ? std::vector<ZoneCount>() : counter.counts(zone);
    for (const int index : layout.classes.indices()) {
      Row& row = rows.emplace_back(layout.json_lines);
      if (names_places) row.text("place", zones[zone].name);
      row.text("class", class_name(layout.legend, index))
          .count("objects", names_places ? counts[index].objects : objects[index]);
      if (lines > 0) add_crossings(counts[index], zones[zone].is_line(), row);
      if (lines < zones.size()) add_stays(counts[index], !zones[zone].is_line(), row);
    }
  }
  fmt::print("{}", rows.front().headings());
  for (const Row& row : rows) fmt::print("{}", row.line());
}

void EventLog::add(std::span<const ZoneEvent> events) {
  const bool is_first = !std::exchange(has_started_, true);
  const std::string text = text_of(events, is_first);
  if (file_ == "-") {
    if (!text.empty()) make_way_for_results();
    fmt::print("{}", text);
  } else if (is_first) {
    write_file(file_, text);
  } else if (!text.empty()) {
    append_to_file(file_, text);
  }
}

void EventLog::finish(const TrackCounter& counter) const {
  if (!has_started_ || (file_ != "-" && std::filesystem::is_regular_file(file_)))
    write_file(file_, text_of(counter.events(), true));
}

std::string EventLog::text_of(std::span<const ZoneEvent> events, bool with_headings) const {
  std::string text = with_headings ? row_of({}, layout_).headings() : "";
  for (const ZoneEvent& event : events) {
    if (layout_.classes.has(event.class_index)) text += row_of(event, layout_).line();
  }
  return text;
}

}  // namespace haarvest::cli
