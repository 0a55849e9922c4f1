#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "haarvest/dataset.h"

namespace haarvest::label {

struct Box {
  Annotation annotation;  ///< In pixels. With a confidence, it is a proposal that is not accepted.
  /// The JSON object that the file had for it, with any fields of other programs; or "".
  std::string fields;
};

/// The field of an ignored box that is no background for any class, whichever it is listed under.
inline constexpr const char* kEveryClass = R"("every_class":true)";

enum class Status : std::uint8_t {
  kNew,
  kDraft,  ///< Begun. It may have objects without a box, so nothing is learnt from it.
  kDone,
};

/// How the proposals for a picture fared, from a model that had not seen it.
struct Trial {
  int order = 0;  ///< How many pictures were done before it.
  int right = 0;
  int wrong = 0;
  int missed = 0;
};

/// One picture's labels.
struct Sheet {
  std::string name;  ///< Its path within the folder.
  Size size;         ///< Empty until it has been labelled.
  Status status = Status::kNew;
  int revision = 0;  ///< Counts its changes, so that one made to an older state is noticed.
  std::vector<Box> boxes;
  std::optional<Trial> trial;
  bool is_copy = false;   ///< It only repeats another label file, and nobody has changed it here.
  bool is_added = false;  ///< No other label file had the picture when the page labelled it.
  std::string split;
  double edited = 0;        ///< When the page last changed it, in seconds since 1970.
  std::string fingerprint;  ///< Of the picture's file then, to know it under another name.
  std::string fields;       ///< As in Box.
};

/// Whether the two have the same size, status and boxes.
bool show_the_same(const Sheet& a, const Sheet& b);
/// Gives each box the fields of an earlier one that lies in the same place.
void inherit_fields(const std::vector<Box>& earlier, std::vector<Box>& boxes);

/// As the page exchanges it, and as the store keeps it while it is not done.
Json to_json(const Sheet& sheet);
Json to_json(const std::vector<Box>& boxes);
/// They throw Error for a box that is not sound.
Sheet read_sheet(const JsonValue& json);
std::vector<Box> read_boxes(const JsonValue& list);

/// The members that a sheet has beside its name, size, status and boxes.
void add_history(const Sheet& sheet, Json& json);
/// The rest of the sheet must be read first. `fields` gets the members that are not these or ours.
void read_history(const JsonValue& json, std::vector<std::string_view> known, Sheet& sheet);

/// The members of an object other than these, for `fields`.
std::string other_fields(const JsonValue& object, const std::vector<std::string_view>& known);
/// Adds those of the `fields` that the object does not have.
void add_fields(const std::string& fields, Json& object);

/// Throws Error unless it is a short line of text.
void require_class_name(const std::string& name);

}  // namespace haarvest::label
