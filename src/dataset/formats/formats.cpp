#include "dataset/formats/formats.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/files.h"
#include "base/text.h"

namespace haarvest {
namespace {

constexpr std::size_t kSniffedLines = 40;

/// Open Images and some converters give shares of the picture, and no boxes in pixels are as small.
void notice_shares(Labels& labels) {
  std::size_t shares = 0;
  std::size_t pixels = 0;
  bool has_fraction = false;
  for (const Entry& entry : labels.entries) {
    for (const Annotation& box : entry.boxes) {
      const double far_edge = std::max(box.x + box.width, box.y + box.height);
      if (!std::isnan(far_edge)) ++(far_edge < 2 ? shares : pixels);
      has_fraction |= box.width > 0 && box.width * box.height < 1;
    }
  }
  for (Entry& entry : labels.entries) {
    for (Annotation& box : entry.boxes) box.relative |= has_fraction && shares > pixels;
  }
}

}  // namespace

std::string ClassNumbers::name_of(std::size_t number) const {
  const auto name = names.find(number);
  return name == names.end() ? std::to_string(number) : name->second;
}

bool Content::has_key(std::string_view key) const {
  return is_json() && has('"' + std::string(key) + '"');
}

std::span<const LabelFormat* const> label_formats() {
  static const std::array kFormats{
      &kCoco,  &kVoc,       &kCvat,       &kImglab,   &kLabelMe,       &kLabelStudio,
      &kVia,   &kCreateMl,  &kPascalText, &kBoxTable, &kDetectionJson, &kDetectionTable,
      &kWider, &kKerasYolo, &kKitti,      &kYolo,     &kInfo};
  return kFormats;
}

const LabelFormat* format_of(std::string_view text) {
  // UTF-16 is recognised too, so that its reader can name the fault.
  std::string head(text.substr(0, kSniffedBytes));
  const bool is_wide = head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF");
  if (std::erase(head, '\0') > 0 && !is_wide) return nullptr;
  if (is_wide) head.erase(0, 2);
  Content content{trim(without_bom(is_wide ? head : text))};
  // A picture's name may start with a bracket.
  if (!content.is_xml() && !content.has_key("annotations") && !content.text.starts_with('{')) {
    content.lines = lines_of(head);
    std::erase_if(content.lines, [](const Line& line) { return line.text.starts_with("# "); });
    content.lines.resize(std::min(content.lines.size(), kSniffedLines));
  }
  for (const LabelFormat* format : label_formats()) {
    if (format->recognises(content)) return format;
  }
  return nullptr;
}

Labels parse_labels(const LabelFormat& format, const LabelSource& source) {
  Labels labels = format.parse(source);
  if (!format.file_per_picture) notice_shares(labels);
  for (Entry& entry : labels.entries) {
    entry.model_labelled |= format.is_detections || source.numbers.model_labelled;
    for (Annotation& box : entry.boxes) {
      if (entry.model_labelled) box.confidence = box.confidence.value_or(0);
    }
  }
  return labels;
}

std::string unread_format_of(std::string_view text, const std::filesystem::path& file) {
  const std::string extension = lower_extension(file);
  if (is_among(extension, {".tfrecord", ".tfrecords", ".record"})) return "TFRecord";
  if (extension == ".mat") return "MATLAB";
  if (is_among(extension, {".jsonl", ".ndjson", ".manifest", ".odgt"})) return "JSON Lines";
  const Content content{trim(without_bom(text.substr(0, kSniffedBytes)))};
  if (content.has_key("classTitle")) return "Supervisely";
  if (content.has_key("dm_format_version")) return "Datumaro";
  if (file.filename() == "gt.txt" && file.parent_path().filename() == "gt") return "MOT";
  if (content.has_key("box2d")) return "BDD100K";
  if (content.has_key("asset") && content.has_key("regions")) return "VoTT";
  if (content.has_key("image_id") && content.has_key("score")) return "COCO results";
  if (content.has("region_shape_attributes")) return "VIA CSV";
  return {};
}

Size stated_size(double width, double height) {
  const auto is_side = [](double side) { return side >= 1 && side <= 1e8; };
  if (!is_side(width) || !is_side(height)) return {};
  return {static_cast<int>(std::lround(width)), static_cast<int>(std::lround(height))};
}

bool is_yes(std::string_view text) {
  const std::string word = lower_case(trim(text));
  return word == "true" || word == "yes" || parse_number(word).value_or(0) != 0;
}

bool is_ignoring(std::string_view flag) {
  return is_among(lower_case(trim(flag)), {"difficult", "ignore", "ignored", "invalid", "crowd",
                                           "iscrowd", "is_crowd", "isgroupof"});
}

double confidence_in(double score) { return score > 0 && score <= 1 ? score : 0; }

}  // namespace haarvest
