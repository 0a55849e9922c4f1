#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/formats/lines.h"
#include "dataset/formats/shape.h"
#include "haarvest/dataset.h"

// One reader for each format of label file. A reader only says what its file states: finding the
// pictures, and judging the boxes, is the same for all.

namespace haarvest {

struct BadBox {
  std::string name;   ///< Its class, if that is known.
  std::string fault;  ///< With its place.
  /// Whether it may stand for an object in the picture, unlike a stray click or a box outside.
  bool hides_object = true;
};

/// What a label file says of one picture.
struct Entry {
  std::string picture;     ///< As written. Empty: the one with the label file's own name.
  std::string other_name;  ///< To be tried if there is no such picture.
  std::string origin;
  Size stated_size;
  std::string split;
  bool labelled = true;         ///< False if it is listed, but nobody has worked on it.
  bool model_labelled = false;  ///< Its boxes are a model's, and nobody has reviewed them.
  /// A number that the file lacks, or that is none, is NaN.
  std::vector<Annotation> boxes;
  /// The bounds of shapes that do not tell an object's extent. NaN for a class without a place.
  std::vector<Annotation> points_and_lines;
  std::vector<BadBox> bad_boxes;
};

struct Labels {
  std::vector<Entry> entries;
  std::vector<std::string> classes;  ///< If the file lists them.
  std::vector<std::string> problems;
  std::vector<std::string> notes;
};

/// What a format that numbers its classes keeps in another file.
struct ClassNumbers {
  std::map<std::size_t, std::string> names;
  /// Whether rows end in key points. Unset if there is no YAML file to say.
  std::optional<bool> has_keypoints;
  bool model_labelled = false;

  std::string name_of(std::size_t number) const;
};

struct LabelSource {
  std::string_view text;
  std::filesystem::path file;
  const ClassNumbers& numbers;
  /// Whether there is a file at this very path.
  std::function<bool(std::string_view)> exists = [](std::string_view) { return false; };
};

/// A file's content, to tell its format by.
struct Content {
  std::string_view text;    ///< Without a BOM or leading space.
  std::vector<Line> lines;  ///< The first few that are no comments, unless it is JSON or XML.

  bool is_json() const { return text.starts_with('{') || text.starts_with('['); }
  bool is_xml() const { return text.starts_with('<'); }
  bool has(std::string_view mark) const { return text.find(mark) != std::string_view::npos; }
  bool has_key(std::string_view key) const;
};

struct LabelFormat {
  const char* name;
  bool (*recognises)(const Content&);
  /// A fault in one entry becomes a bad box or a problem; a damaged file throws Error.
  Labels (*parse)(const LabelSource&);
  bool file_per_picture = false;
  bool numbers_classes = false;
  bool is_detections = false;  ///< Then it is taken only where there is nothing else.
};

extern const LabelFormat kCoco, kLabelMe, kLabelStudio, kVia, kCreateMl, kDetectionJson;
extern const LabelFormat kVoc, kCvat, kImglab;
extern const LabelFormat kBoxTable, kDetectionTable;
extern const LabelFormat kPascalText, kWider, kKerasYolo, kKitti, kYolo, kInfo;

/// Where a picture is labelled in two formats, the earlier counts.
std::span<const LabelFormat* const> label_formats();
/// How much of a file of lines is looked at to tell its format.
inline constexpr std::size_t kSniffedBytes = 1U << 16U;
/// Null if it is none of them.
const LabelFormat* format_of(std::string_view text);
/// What the format's reader gives, with the units settled where the format leaves them open.
Labels parse_labels(const LabelFormat& format, const LabelSource& source);
/// The name of a format that is known but not read, or "".
std::string unread_format_of(std::string_view text, const std::filesystem::path& file);

SceneSet parse_vec(std::string_view bytes, const std::filesystem::path& file, Size size);

/// The field or key by which our own files mark boxes that nobody has reviewed.
inline constexpr const char* kModelLabelled = "model_labelled";
/// The class that they give to a box that came without one.
inline constexpr const char* kUnnamedClass = "object";

// For the readers.
/// Empty unless both are sizes that a picture could have.
Size stated_size(double width, double height);
bool is_yes(std::string_view text);
/// Whether a flag of this name, such as "difficult", makes a box neither object nor background.
bool is_ignoring(std::string_view flag);
/// For Annotation::confidence.
double confidence_in(double score);

}  // namespace haarvest
