#include "counting_arguments.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/text.h"
#include "evaluate/class_matching.h"
#include "image/turned_box.h"
#include "track/zones.h"

namespace haarvest::cli {
namespace {

/// [NAME=]X,Y,X,Y... The brackets that other tools print round points are passed over.
Zone parse_zone(const std::string& text, bool is_line, std::size_t number) {
  const std::size_t equals = text.rfind('=');
  const bool is_named = equals != std::string::npos;
  Zone zone{is_named ? std::string(trim(text.substr(0, equals)))
                     : fmt::format("{}{}", is_line ? "line" : "zone", number)};
  std::vector<std::optional<double>> numbers;
  for (const auto part : split(std::string_view(text).substr(is_named ? equals + 1 : 0), ",; []()"))
    numbers.push_back(parse_number(part));
  const bool is_whole = !zone.name.empty() && numbers.size() % 2 == 0 &&
                        std::ranges::count(numbers, std::optional<double>()) == 0;
  require_option(!is_line || (is_whole && numbers.size() == 4),
                 "--line: {} is no line; write X1,Y1,X2,Y2 in pixels, as in 320,0,320,480 or "
                 "door=320,0,320,480",
                 excerpt(text));
  require_option(is_line || (is_whole && numbers.size() >= 6),
                 "--zone: {} is no polygon; write X,Y in pixels for each of three or more corners, "
                 "as in queue=0,0,200,0,200,100,0,100",
                 excerpt(text));
  for (std::size_t i = 0; i < numbers.size(); i += 2)
    zone.vertices.push_back({numbers[i].value(), numbers[i + 1].value()});
  return zone;
}

}  // namespace

void ClassChoice::declare(Command& command) {
  command.option("--class", names_, "A class to report, without the others; may be repeated [all]")
      .one_at_a_time();
}

void ClassChoice::resolve(const Legend& legend) {
  const std::vector<std::string>& classes = legend.classes();
  std::vector<bool> chosen(classes.size(), names_.empty());
  for (const std::string& word : names_) {
    require_option(!classes.front().empty(), "--class: the model names no classes; leave it out");
    for (const std::string_view name :
         find_class(classes, word) ? split(word, "") : split(word, ",")) {
      const std::optional<int> index = find_class(classes, std::string(trim(name)));
      require_option(index.has_value(), "--class: the model has no class {}; it has {}",
                     excerpt(name), some_of(classes, ", ", 50));
      chosen[index.value()] = true;
    }
  }
  for (int index = 0; index < std::ssize(chosen); ++index) {
    if (chosen[index]) indices_.push_back(index);
  }
  require_option(!indices_.empty(), "--class needs a name");
}

bool ClassChoice::has(int class_index) const {
  return std::ranges::binary_search(indices_, class_index);
}

void ZoneArguments::declare_lines(Command& command) {
  command
      .option("--line", lines_,
              "[NAME=]X1,Y1,X2,Y2: a line whose crossings are counted; may be repeated")
      .one_at_a_time();
}

void ZoneArguments::declare_polygons(Command& command) {
  command
      .option("--zone", polygons_,
              "[NAME=]X1,Y1,X2,Y2,X3,Y3...: a polygon to count in; may be repeated")
      .one_at_a_time();
}

std::vector<Zone> ZoneArguments::parse() const {
  std::vector<Zone> zones;
  for (const bool is_line : {true, false}) {
    std::size_t number = 0;
    for (const std::string& text : is_line ? lines_ : polygons_)
      zones.push_back(parse_zone(text, is_line, ++number));
  }
  validate(zones);
  return zones;
}

void add_marks(const Zone& zone, const std::string& label, Size picture, std::vector<Mark>& marks) {
  constexpr int kWhite = 8;
  // A stroke is a turned box without height.
  const auto stroke = [&](Vector from, Vector to, const std::string& text = {}) {
    const Vector middle = (from + to) / 2.0;
    marks.push_back({box_round({middle.real(), middle.imag()},
                               {static_cast<int>(std::lround(std::abs(to - from))), 0}),
                     std::arg(to - from) / radians(1), text, kWhite});
  };
  std::vector<Vector> points;
  points.reserve(zone.vertices.size());
  for (const Vertex& vertex : zone.vertices) points.emplace_back(vertex.x, vertex.y);
  Vector top = *std::ranges::min_element(
      points, {}, [](Vector point) { return std::pair(point.imag(), point.real()); });
  // Labels that would meet go under each other. A row of text is about this high.
  const double row = 15 * std::max(std::max(picture.width, picture.height) / 900.0, 1.0);
  const auto is_in_the_way = [&](const Mark& other) {
    return !other.label.empty() && std::abs(other.box.y - top.imag()) < row - 1 &&
           std::abs(other.box.x - top.real()) <
               row / 2 * static_cast<double>(std::max(label.size(), other.label.size()));
  };
  top.imag(std::max(top.imag(), row));
  while (std::ranges::any_of(marks, is_in_the_way)) top += Vector(0, row);
  stroke(top, top, label);
  for (std::size_t i = 0; i < points.size(); ++i)
    stroke(points[i], points[(i + 1) % points.size()]);
  if (!zone.is_line()) return;
  const Vector middle = (points[0] + points[1]) / 2.0;
  Vector arrow = std::polar(std::max(picture.width, picture.height) / 30.0,
                            std::arg(points[1] - points[0]) + radians(90));
  if (depth_in(zone, middle + arrow) < 0) arrow = -arrow;
  stroke(middle, middle + arrow);
  for (const double turn : {-150, 150})
    stroke(middle + arrow, middle + arrow + arrow * std::polar(0.4, radians(turn)));
}

}  // namespace haarvest::cli
