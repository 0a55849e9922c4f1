#include "detection_output.h"

#include "base/errors.h"
#include "base/json.h"
#include "console.h"

namespace haarvest::cli {

std::string DetectionFields::csv_headings() const {
  return fmt::format("x,y,width,height,score{}{}", angle ? ",angle" : "",
                     models.empty() ? "" : ",model");
}

std::string DetectionFields::csv(const Detection& detection) const {
  const Rect& box = detection.box;
  std::string text =
      fmt::format("{},{},{},{},{:.7g}", box.x, box.y, box.width, box.height, detection.score);
  if (angle) text += fmt::format(",{:g}", detection.angle);
  if (!models.empty()) text += "," + csv_text(models[detection.model]);
  return text;
}

std::string DetectionFields::json(const Detection& detection) const {
  const Rect& box = detection.box;
  std::string text = fmt::format(R"("x": {}, "y": {}, "width": {}, "height": {}, "score": {:.7g})",
                                 box.x, box.y, box.width, box.height, detection.score);
  if (angle) text += fmt::format(R"(, "angle": {:g})", detection.angle);
  if (!models.empty()) text += R"(, "model": )" + json_string(models[detection.model]);
  return text;
}

DetectionPrinter::DetectionPrinter(Format format, DetectionFields fields, std::size_t name_width,
                                   bool frames)
    : format_(format),
      fields_(std::move(fields)),
      name_width_(std::max<std::size_t>(name_width, 5)),
      frames_(frames) {
  if (format == Format::kCsv) {
    fmt::print("image,{}{}\n", fields_.csv_headings(), frames ? ",frame" : "");
  } else if (format == Format::kJson) {
    fmt::print("[");
  } else {
    print_table_row({"image", "x", "y", "width", "height", "score", "angle", "frame", "model"});
  }
}

void DetectionPrinter::print(const std::filesystem::path& source, std::optional<std::size_t> frame,
                             std::span<const Detection> found) {
  make_way_for_results();
  const std::string number = frame ? std::to_string(*frame) : "";
  std::string objects;
  for (const Detection& detection : found) {
    if (format_ == Format::kCsv) {
      fmt::print("{},{}{}\n", csv_path(source), fields_.csv(detection),
                 frames_ ? "," + number : "");
    } else if (format_ == Format::kJson) {
      objects += fmt::format("{}{{{}}}", objects.empty() ? "" : ", ", fields_.json(detection));
    } else {
      const Rect& box = detection.box;
      print_table_row({source.string(), std::to_string(box.x), std::to_string(box.y),
                       std::to_string(box.width), std::to_string(box.height),
                       fmt::format("{:.2f}", detection.score),
                       fmt::format("{:.1f}", detection.angle), number,
                       fields_.models.empty() ? "" : fields_.models[detection.model]});
    }
  }
  if (format_ != Format::kJson) return;
  fmt::print("{}\n  {{\"image\": {}, {}\"detections\": [{}]}}", std::exchange(separator_, ","),
             json_string(source.string()), frame ? "\"frame\": " + number + ", " : "", objects);
}

void DetectionPrinter::finish() const {
  if (format_ == Format::kJson) fmt::print("\n]\n");
}

void DetectionPrinter::print_table_row(const std::vector<std::string>& cells) const {
  fmt::print("{:{}} {:>6} {:>6} {:>6} {:>6} {:>9}", cells[0], name_width_, cells[1], cells[2],
             cells[3], cells[4], cells[5]);
  if (fields_.angle) fmt::print(" {:>6}", cells[6]);
  if (frames_) fmt::print(" {:>6}", cells[7]);
  fmt::print("{}\n", fields_.models.empty() ? "" : "  " + cells[8]);
}

}  // namespace haarvest::cli
