#pragma once

// The counts and events of `track`.

#include <filesystem>
#include <span>

#include "counting_arguments.h"

namespace haarvest::cli {

/// What the rows refer to, and how they are written.
struct CountLayout {
  Legend legend;
  std::vector<Zone> zones;
  ClassChoice classes;
  bool json_lines = false;
};

/// A row for each class. With several lines or any polygon, there is one for each of those too.
void print_counts(const TrackCounter& counter, const CountLayout& layout);

/// The rows of --events, where - is standard output.
class EventLog {
 public:
  EventLog(std::filesystem::path file, const CountLayout& layout)
      : file_(std::move(file)), layout_(layout) {}

  /// Writes them at once, for a program that reads along, or a run that may be killed.
  void add(std::span<const ZoneEvent> events);
  /// Writes a file with all of them, as the counter has them in the end.
  void finish(const TrackCounter& counter) const;

 private:
  std::string text_of(std::span<const ZoneEvent> events, bool with_headings) const;

  std::filesystem::path file_;
  const CountLayout& layout_;
  bool has_started_ = false;
};

}  // namespace haarvest::cli
