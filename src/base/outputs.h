#pragma once

// The one rule for what an output may replace: an earlier output of its own kind, and never an
// input or another output of the run. A file that cannot be read is someone else's.

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/json.h"
#include "base/system_calls.h"
#include "haarvest/output_kind.h"

namespace haarvest {

/// "haarvest drawing": what a picture, a video or a report of this kind holds.
std::string mark_of(OutputKind kind);
/// The kind of picture or video whose mark the text holds.
std::optional<OutputKind> kind_marked_in(std::string_view text);
/// Marks a COCO document as converted labels, which it is for as long as nobody changes it.
void seal(Json& coco);

/// Gives the kind of a picture or video that we wrote.
using MarkReader = std::function<std::optional<OutputKind>(const std::filesystem::path&)>;

/// Throws OptionError unless such an output may take this file's place. An empty file, a device and
/// a pipe hold nothing to lose.
void require_replaceable(const std::filesystem::path& file, OutputKind kind,
                         const MarkReader& read_mark = {});
/// A folder of outputs replaces nothing, and what is left in one would pass for part of it.
void require_vacant(const std::filesystem::path& place);

/// The files of one run, which may be named in any order. Empty paths are passed over, and
/// whatever breaks the rule throws OptionError.
class Outputs {
 public:
  explicit Outputs(MarkReader read_mark = {}) : read_mark_(std::move(read_mark)) {}

  void add(const std::filesystem::path& file, OutputKind kind);
  /// The same without taking note of it, for any thread.
  void check(const std::filesystem::path& file, OutputKind kind) const;
  void protect(const std::filesystem::path& input);

 private:
  MarkReader read_mark_;
  std::set<std::filesystem::path> targets_;
  std::map<FileStamp, std::filesystem::path> replaced_;
  std::set<FileStamp> inputs_;
};

}  // namespace haarvest
