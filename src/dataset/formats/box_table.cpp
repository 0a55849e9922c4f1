// A table with a box in each row, read by its headings: TensorFlow's, Roboflow's, Open Images' and
// our own, among others.

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "base/errors.h"
#include "base/text.h"
#include "dataset/formats/formats.h"
#include "dataset/table.h"

namespace haarvest {
namespace {

using Position = std::optional<std::size_t>;

struct Columns {
  Position picture, left, top, right, bottom, centre_x, centre_y, width, height;
  Position picture_width, picture_height, name, ignored, split, score, count, angle;
  std::array<Position, 4> more_corners;  ///< x3, y3, x4 and y4.

  bool is_our_own = false;  ///< It starts as the results of `detect` do.

  bool has_corners() const { return left && top && right && bottom; }
  bool has_box() const {
    return has_corners() || (width && height && ((left && top) || (centre_x && centre_y)));
  }
};

Columns columns_headed(const std::vector<std::string_view>& headings) {
  std::vector<std::string> keys;
  for (const std::string_view heading : headings) {
    std::erase_if(keys.emplace_back(lower_case(heading)),
                  [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  }
  const auto find = [&](std::initializer_list<std::string_view> names) -> Position {
    for (const std::string_view name : names) {
      const auto key = std::find(keys.begin(), keys.end(), name);
      if (key != keys.end()) return key - keys.begin();
    }
    return std::nullopt;
  };
  Columns c{
      .picture = find({"imagepath", "filepath", "filename", "image", "imagename", "file", "path",
                       "img", "picture", "imageid", "frame", "name"}),
      .left = find({"xmin", "x1", "left", "bboxx", "xtl", "x0", "x"}),
      .top = find({"ymin", "y1", "top", "bboxy", "ytl", "y0", "y"}),
      .right = find({"xmax", "x2", "right", "xbr"}),
      .bottom = find({"ymax", "y2", "bottom", "ybr"}),
      .centre_x = find({"xcenter", "xcentre", "centerx", "centrex", "cx", "xc"}),
      .centre_y = find({"ycenter", "ycentre", "centery", "centrey", "cy", "yc"}),
      .width = find({"bboxwidth", "boxwidth", "bboxw", "w", "width"}),
      .height = find({"bboxheight", "boxheight", "bboxh", "h", "height"}),
      .picture_width = find({"imagewidth", "imgwidth"}),
      .picture_height = find({"imageheight", "imgheight"}),
      .name = find({"classname", "class", "labelname", "label", "category", "classid", "name"}),
      .ignored = find({"isgroupof", "iscrowd", "difficult", "ignore", "ignored"}),
      .split = find({"split", "subset", "set"}),
      .score = find({"score"}),
      .count = find({"count"}),
      .angle = find({"angle", "rotation", "theta", "rot", "angledeg", "angledegrees", "anglerad",
                     "rotationdeg", "rotationdegrees", "rotationrad", "rotationangle"}),
      .more_corners = {find({"x3"}), find({"y3"}), find({"x4"}), find({"y4"})}};
  c.is_our_own = some_of(keys, ",", 6).starts_with("image,x,y,width,height,score");
  if (c.name == c.picture) c.name.reset();
  if (find({"x0"}) && find({"x1"}) && !c.right) {
    c.right = std::exchange(c.left, find({"x0"}));
    c.bottom = std::exchange(c.top, find({"y0"}));
  }
  if (find({"x0"}) && c.more_corners[0]) {  // Four corners that count from 0.
    c.more_corners[2] = find({"x0"});
    c.more_corners[3] = find({"y0"});
  }
  // Beside corners, or beside w and h, these are the picture's.
  if (!c.picture_width && (c.has_corners() || c.width != find({"width"}))) {
    c.picture_width = find({"width"});
    c.picture_height = find({"height"});
  }
  return c;
}

/// The line of headings, and what they name. An info file may have headings too, but has a count.
std::optional<std::pair<Line, Columns>> find_headings(const std::vector<Line>& lines) {
  for (std::size_t i = 0; i < lines.size(); ++i) {
    for (const char* separators : {",;\t|", " "}) {
      const std::vector<std::string_view> headings = split(lines[i].text, separators);
      const Columns columns = columns_headed(headings);
      if (!columns.picture || !columns.has_box() || columns.count) continue;
      const bool row_is_longer = *separators == ' ' && i + 1 < lines.size() &&
                                 split(lines[i + 1].text).size() > headings.size();
      if (!row_is_longer) return std::pair(lines[i], columns);
    }
  }
  return std::nullopt;
}

class Row {
 public:
  Row(const Table& table, std::size_t row) : table_(table), row_(row) {}

  std::string text(Position column) const {
    return std::string(column ? table_.cell(row_, *column) : "");
  }
  double number(Position column) const { return decimal_in(text(column)); }

  LabelShape shape(const Columns& c) const {
    if (!c.has_corners()) {
      return c.left && c.top
                 ? LabelShape::box(number(c.left), number(c.top), number(c.width), number(c.height))
                 : LabelShape::centred(number(c.centre_x), number(c.centre_y), number(c.width),
                                       number(c.height));
    }
    std::vector points{number(c.left), number(c.top), number(c.right), number(c.bottom)};
    if (!c.more_corners[0]) return LabelShape::between(points[0], points[1], points[2], points[3]);
    for (const Position column : c.more_corners) points.push_back(number(column));
    return LabelShape::outline(points);
  }

 private:
  const Table& table_;
  std::size_t row_;
};

void add_box(const Row& row, const Columns& c, const std::string& place, Entry& entry) {
  const std::string name = row.text(c.name);
  // A row without a box lists a picture without objects, unless it names a class.
  if ((row.text(c.left) + row.text(c.top) + row.text(c.centre_x)).empty()) {
    if (!name.empty()) entry.points_and_lines.push_back(LabelShape().bounds(name));
    return;
  }
  const double angle = row.text(c.angle).empty() ? 0 : row.number(c.angle);
  if (angle != 0 && !c.is_our_own) {  // Only in our own results are its unit and pivot known.
    return entry.bad_boxes.push_back(
        {name, place + ": has an angle, which tools measure in different ways; give the four "
                       "corners as x1,y1 to x4,y4, or remove the column if it turns no box"});
  }
  Annotation& box = entry.boxes.emplace_back(row.shape(c).turned(angle).bounds(name));
  box.ignored = row.number(c.ignored) != -1 && is_yes(row.text(c.ignored));
  if (c.score) box.confidence = confidence_in(row.number(c.score));
}

Labels parse_box_table(const LabelSource& source) {
  constexpr std::size_t kMostTitleLines = 100;
  const auto found = find_headings(lines_of(source.text, kMostTitleLines));
  if (!found) fail("has no headings that name a picture and a box");
  const Table table(source.text, found->first.number);
  std::vector<std::string_view> headings(table.width());
  for (std::size_t i = 0; i < table.width(); ++i) headings[i] = table.cell(0, i);
  const Columns c = columns_headed(headings);
  if (!c.picture || !c.has_box()) fail("its rows do not have the columns that its headings name");
  Labels labels;
  std::unordered_map<std::string, std::size_t> places;
  for (std::size_t i = 1; i < table.height(); ++i) {
    const Row row(table, i);
    const auto [place, is_new] = places.try_emplace(row.text(c.picture), labels.entries.size());
    if (is_new) {
      labels.entries.push_back(
          {.picture = place->first,
           .origin = place_of(source.file, table.line_of(i)),
           .stated_size = stated_size(row.number(c.picture_width), row.number(c.picture_height)),
           .split = row.text(c.split)});
    }
    add_box(row, c, place_of(source.file, table.line_of(i)), labels.entries[place->second]);
  }
  return labels;
}

bool is_box_table(const Content& content, bool scored) {
  if (content.is_json() && content.has("\":"))
    return false;  // On one line, its keys look like headings.
  const auto found = find_headings(content.lines);
  return found && found->second.score.has_value() == scored;
}

}  // namespace

constexpr LabelFormat kBoxTable{"CSV", [](const Content& c) { return is_box_table(c, false); },
                                parse_box_table};

constexpr LabelFormat kDetectionTable{
    .name = "detections in CSV",
    .recognises = [](const Content& c) { return is_box_table(c, true); },
    .parse = parse_box_table,
    .is_detections = true};

}  // namespace haarvest
