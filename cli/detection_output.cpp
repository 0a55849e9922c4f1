#include "detection_output.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/errors.h"
#include "base/json.h"
#include "console.h"

namespace haarvest::cli {
namespace {

std::string csv_source(const std::string& source) {
  return source == "-" ? source : csv_path(source);
}

}  // namespace

std::string DetectionFields::csv_headings() const {
  return fmt::format("x,y,width,height,score{}{}{}{}", legend.names_classes() ? ",class" : "",
                     angle ? ",angle" : "", legend.model_names().empty() ? "" : ",model",
                     verdict ? ",accepted" : "");
}

std::string DetectionFields::csv(const Detection& detection) const {
  const Rect& box = detection.box;
  std::string text =
      fmt::format("{},{},{},{},{:.7g}", box.x, box.y, box.width, box.height, detection.score);
  if (legend.names_classes()) text += "," + csv_text(legend.name_of(detection));
  if (angle) text += fmt::format(",{:g}", detection.angle);
  if (!legend.model_names().empty()) text += "," + csv_text(legend.model_names()[detection.model]);
  if (verdict) text += detection.score >= 0 ? ",1" : ",0";
  return text;
}

std::string DetectionFields::json(const Detection& detection) const {
  const Rect& box = detection.box;
  std::string text = fmt::format(R"("x": {}, "y": {}, "width": {}, "height": {}, "score": {:.7g})",
                                 box.x, box.y, box.width, box.height, detection.score);
  if (legend.names_classes()) text += R"(, "class": )" + json_string(legend.name_of(detection));
  if (angle) text += fmt::format(R"(, "angle": {:g})", detection.angle);
  if (!legend.model_names().empty())
    text += R"(, "model": )" + json_string(legend.model_names()[detection.model]);
  if (verdict) text += fmt::format(R"(, "accepted": {})", detection.score >= 0);
  return text;
}

DetectionPrinter::DetectionPrinter(DetectionFields fields, const Layout& layout)
    : fields_(std::move(fields)), layout_(layout), headings_(headings()) {
  if (layout.format == Format::kJson) {
    fmt::print("[");
  } else if (layout.format == Format::kCsv && !layout.counts) {
    fmt::print("image,{}{}\n", fields_.csv_headings(), layout.frames ? ",frame" : "");
  } else {
    print_row("image", headings_);
  }
}

void DetectionPrinter::print(const std::string& source, std::optional<std::size_t> frame,
                             std::span<const Detection> found) {
  make_way_for_results();
  const std::string number = frame ? std::to_string(*frame) : "";
  if (layout_.format == Format::kJson) {
    fmt::print("{}\n  {{\"image\": {}, {}{}}}", std::exchange(separator_, ","), json_string(source),
               frame ? "\"frame\": " + number + ", " : "", json_member(found));
  } else if (layout_.counts) {
    print_counts(source, number, found);
  } else if (layout_.format == Format::kTable) {
    for (const Detection& detection : found) print_row(source, cells(detection, number));
  } else {
    for (const Detection& detection : found) {
      fmt::print("{},{}{}\n", csv_source(source), fields_.csv(detection),
                 layout_.frames ? "," + number : "");
    }
  }
}

void DetectionPrinter::finish() const {
  if (layout_.format == Format::kJson) fmt::print("\n]\n");
}

std::vector<std::string> DetectionPrinter::headings() const {
  const Legend& legend = fields_.legend;
  std::vector<std::string> all;
  if (layout_.counts) {
    if (!layout_.zones.empty()) all.emplace_back("zone");
    for (const int index : layout_.classes)
      all.push_back(legend.classes()[index].empty() ? "count" : legend.classes()[index]);
  } else {
    all = {"x", "y", "width", "height", legend.gives_confidences() ? "confidence" : "score"};
    if (legend.names_classes()) all.emplace_back("class");
    if (fields_.angle) all.emplace_back("angle");
    if (!legend.model_names().empty()) all.emplace_back("model");
    if (fields_.verdict) all.emplace_back("accepted");
  }
  if (layout_.frames) all.emplace_back("frame");
  return all;
}

std::vector<std::string> DetectionPrinter::cells(const Detection& detection,
                                                 const std::string& frame) const {
  const Legend& legend = fields_.legend;
  const Rect& box = detection.box;
  std::vector<std::string> all{std::to_string(box.x), std::to_string(box.y),
                               std::to_string(box.width), std::to_string(box.height),
                               fmt::format("{:.2f}", detection.score)};
  if (legend.names_classes()) all.push_back(legend.name_of(detection));
  if (fields_.angle) all.push_back(fmt::format("{:.1f}", detection.angle));
  if (!legend.model_names().empty()) all.push_back(legend.model_names()[detection.model]);
  if (fields_.verdict) all.emplace_back(detection.score >= 0 ? "yes" : "no");
  if (layout_.frames) all.push_back(frame);
  return all;
}

std::vector<std::string> DetectionPrinter::counts_in(const Zone* zone,
                                                     std::span<const Detection> found) const {
  std::vector<Detection> inside(found.begin(), found.end());
  std::erase_if(inside, [&](const Detection& d) { return zone && !zone->holds(d.box); });
  const std::vector<int> counts = count_by_class(inside, fields_.legend);
  std::vector<std::string> cells(layout_.classes.size());
  std::ranges::transform(layout_.classes, cells.begin(),
                         [&](int index) { return std::to_string(counts[index]); });
  return cells;
}

void DetectionPrinter::print_counts(const std::string& source, const std::string& frame,
                                    std::span<const Detection> found) const {
  const auto print_for = [&](const Zone* zone) {
    std::vector<std::string> cells = counts_in(zone, found);
    if (zone) cells.insert(cells.begin(), zone->name);
    if (layout_.frames) cells.push_back(frame);
    print_row(source, cells);
  };
  if (layout_.zones.empty()) print_for(nullptr);
  for (const Zone& zone : layout_.zones) print_for(&zone);
}

/// Rows are printed as they come, so the widths cannot follow them.
std::size_t DetectionPrinter::width_of(std::size_t column) const {
  const std::string& heading = headings_[column];
  std::size_t width = std::max<std::size_t>(heading == "score" ? 9 : 6, heading.size());
  const auto widen = [&](const std::string& name) { width = std::max(width, name.size() + 1); };
  if (heading == "class") std::ranges::for_each(fields_.legend.classes(), widen);
  if (heading == "model") std::ranges::for_each(fields_.legend.model_names(), widen);
  if (heading == "zone") std::ranges::for_each(layout_.zones, widen, &Zone::name);
  return width;
}

void DetectionPrinter::print_row(const std::string& name,
                                 const std::vector<std::string>& cells) const {
  const bool csv = layout_.format == Format::kCsv;
  std::string row = csv ? csv_source(name)
                        : fmt::format("{:{}}", name, std::max<std::size_t>(layout_.name_width, 5));
  for (std::size_t i = 0; i < cells.size(); ++i) {
    row += csv ? "," + csv_text(cells[i]) : fmt::format(" {:>{}}", cells[i], width_of(i));
  }
  fmt::print("{}\n", row);
}

std::string DetectionPrinter::json_member(std::span<const Detection> found) const {
  std::vector<std::string> items;
  if (layout_.counts) {
    const auto object_for = [&](const Zone* zone) {
      std::vector<std::string> members = counts_in(zone, found);
      for (std::size_t i = 0; i < members.size(); ++i)
        members[i].insert(0, json_string(headings_[i + (layout_.zones.empty() ? 0 : 1)]) + ": ");
      return fmt::format("{{{}}}", fmt::join(members, ", "));
    };
    for (const Zone& zone : layout_.zones)
      items.push_back(json_string(zone.name) + ": " + object_for(&zone));
    return R"("counts": )" + object_for(nullptr) +
           (items.empty() ? "" : fmt::format(R"(, "zones": {{{}}})", fmt::join(items, ", ")));
  }
  for (const Detection& detection : found) items.push_back("{" + fields_.json(detection) + "}");
  return fmt::format(R"("detections": [{}])", fmt::join(items, ", "));
}

}  // namespace haarvest::cli
