// CVAT's own XML, for pictures and for the frames of a video.

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/errors.h"
#include "base/text.h"
#include "base/xml.h"
#include "dataset/formats/formats.h"

namespace haarvest {
namespace {

using pugi::xml_node;

double attribute(xml_node node, const char* name) {
  return decimal_in(node.attribute(name).value());
}

std::vector<double> numbers_of(xml_node node, const char* name) {
  std::vector<double> numbers;
  for (const std::string_view word : split(node.attribute(name).value(), ",; "))
    numbers.push_back(decimal_in(word));
  return numbers;
}

LabelShape cvat_shape(xml_node node) {
  const std::string_view kind = node.name();
  const auto at = [&](const std::string& name) { return attribute(node, name.c_str()); };
  LabelShape shape;
  if (kind == "box") {
    shape = LabelShape::between(at("xtl"), at("ytl"), at("xbr"), at("ybr"));
  } else if (kind == "ellipse") {
    shape = LabelShape::ellipse(at("cx"), at("cy"), at("rx"), at("ry"));
  } else if (kind == "mask") {
    // Its rectangle may be the whole picture. Runs that do not fill it cannot be laid out in it.
    const std::vector<double> runs = numbers_of(node, "rle");
    shape = std::accumulate(runs.begin(), runs.end(), 0.0) == at("width") * at("height")
                ? LabelShape::mask(runs, at("width")).moved(at("left"), at("top"))
                : LabelShape::box(at("left"), at("top"), at("width"), at("height"));
  } else if (kind == "cuboid") {
    for (const std::string corner : {"tl1", "bl1", "tr1", "br1", "tl2", "bl2", "tr2", "br2"})
      shape.add(LabelShape::outline(std::array{at("x" + corner), at("y" + corner)}));
  } else if (kind == "skeleton") {
    for (const xml_node joint : node.children("points")) {
      if (!is_yes(joint.attribute("outside").value()))
        shape.add(LabelShape::outline(numbers_of(joint, "points")));
    }
  } else {
    shape = LabelShape::outline(numbers_of(node, "points"));
  }
  return node.attribute("rotation").empty() ? shape : shape.turned(at("rotation"));
}

/// A picture's shapes, as they are met.
struct Drawing {
  Entry entry;
  std::vector<ObjectPart> parts;

  /// `holder` has its class and its group: the shape itself, or its track.
  void add(xml_node node, xml_node holder, const LabelShape& shape) {
    if (node.name() == std::string_view("tag") || is_yes(node.attribute("outside").value())) return;
    ObjectPart part{shape, std::string(trim(holder.attribute("label").value()))};
    if (is_among(node.name(), {"points", "polyline", "skeleton"}))
      return entry.points_and_lines.push_back(shape.bounds(part.name));
    for (const xml_node flag : node.children("attribute"))
      part.ignored |= is_ignoring(flag.attribute("name").value()) && is_yes(text_of(flag));
    if (attribute(holder, "group_id") > 0) part.group = holder.attribute("group_id").value();
    parts.push_back(std::move(part));
  }

  /// A project's export has a folder for each subset.
  Entry finish() && {
    entry.boxes = boxes_of(parts);
    if (!entry.split.empty())
      entry.other_name = std::exchange(entry.picture, entry.split + "/" + entry.picture);
    return std::move(entry);
  }
};

using Frames = std::map<unsigned, Drawing>;

unsigned frame_of(xml_node shape) { return shape.attribute("frame").as_uint(); }

/// A file may have only a track's key frames, between which its box glides.
void add_track(xml_node track, Frames& frames) {
  std::map<unsigned, xml_node> keys;
  for (const xml_node shape : elements_of(track)) {
    if (!shape.attribute("frame").empty()) keys[frame_of(shape)] = shape;
  }
  for (auto key = keys.begin(); key != keys.end(); ++key) {
    const auto& [first, node] = *key;
    frames[first].add(node, track, cvat_shape(node));
    const auto next = std::next(key);
    if (next == keys.end()) break;
    const Annotation from = cvat_shape(node).bounds();
    const Annotation to = cvat_shape(next->second).bounds();
    for (auto frame = frames.upper_bound(first); frame->first < next->first; ++frame) {
      const double share = 1.0 * (frame->first - first) / (next->first - first);
      frame->second.add(
          node, track,
          LabelShape::box(std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share),
                          std::lerp(from.width, to.width, share),
                          std::lerp(from.height, to.height, share)));
    }
  }
}

/// Frames count from 0 in each subset.
void add_tracks(const XmlDocument& xml, const LabelSource& source, Labels& labels) {
  const xml_node meta = xml.root().child("meta");
  std::map<std::string, xml_node> tasks;
  for (const xml_node task : meta.child("project").child("tasks").children("task"))
    tasks[text_of(task.child("id"))] = task;
  const auto subset_of = [&](xml_node track) -> std::string {
    if (const pugi::xml_attribute own = track.attribute("subset")) return own.value();
    return text_of(tasks[track.attribute("task_id").value()].child("subset"));
  };
  std::map<std::string, Frames> subsets;
  for (const xml_node track : xml.root().children("track")) {
    const std::string subset = subset_of(track);
    const xml_node task = tasks[track.attribute("task_id").value()];
    const xml_node holder = !task.empty()                 ? task
                            : !meta.child("task").empty() ? meta.child("task")
                                                          : meta;
    const xml_node size = holder.child("original_size");
    for (const xml_node shape : elements_of(track)) {
      if (shape.attribute("frame").empty()) continue;
      subsets[subset][frame_of(shape)].entry = {
          .picture = fmt::format("frame_{:06}", frame_of(shape)),
          .origin = place_of(source.file, xml.line_of(shape)),
          .stated_size = stated_size(decimal_in(text_of(size.child("width"))),
                                     decimal_in(text_of(size.child("height")))),
          .split = subset};
    }
  }
  for (const xml_node track : xml.root().children("track"))
    add_track(track, subsets[subset_of(track)]);
  for (auto& [subset, frames] : subsets) {
    for (auto& [number, frame] : frames) {
      // The frame in which a track has ended may lie past the last.
      if (!frame.parts.empty() || !frame.entry.points_and_lines.empty())
        labels.entries.push_back(std::move(frame).finish());
    }
  }
}

Labels parse_cvat(const LabelSource& source) {
  const XmlDocument xml(source.text);
  Labels labels;
  for (const xml_node holder : xml.root().child("meta").children()) {
    for (const xml_node label : holder.child("labels").children("label")) {
      // One with a parent is a skeleton's joint.
      if (label.child("parent").empty()) labels.classes.push_back(text_of(label.child("name")));
    }
  }
  for (const xml_node image : xml.root().children("image")) {
    Drawing drawing{
        {.picture = image.attribute("name").value(),
         .origin = place_of(source.file, xml.line_of(image)),
         .stated_size = stated_size(attribute(image, "width"), attribute(image, "height")),
         .split = image.attribute("subset").value()}};
    for (const xml_node shape : elements_of(image)) drawing.add(shape, shape, cvat_shape(shape));
    labels.entries.push_back(std::move(drawing).finish());
  }
  add_tracks(xml, source, labels);
  return labels;
}

}  // namespace

constexpr LabelFormat kCvat{
    "CVAT", [](const Content& c) { return c.is_xml() && c.has("<annotations"); }, parse_cvat};

}  // namespace haarvest
