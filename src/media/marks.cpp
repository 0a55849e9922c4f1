#include <algorithm>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "base/errors.h"
#include "haarvest/media.h"
#include "image/turned_box.h"
#include "media/mats.h"

namespace haarvest {
namespace {

cv::Scalar colour_of(int number) {
  // Blue, green, red; all light enough to carry black text.
  constexpr std::array<std::array<double, 3>, 13> kColours{{{60, 220, 0},
                                                            {0, 170, 255},
                                                            {255, 190, 70},
                                                            {230, 130, 255},
                                                            {0, 235, 245},
                                                            {120, 120, 255},
                                                            {230, 240, 0},
                                                            {255, 140, 160},
                                                            {255, 255, 255},
                                                            {150, 255, 200},
                                                            {110, 160, 200},
                                                            {210, 200, 255},
                                                            {170, 170, 170}}};
  const auto& [blue, green, red] = kColours[static_cast<std::size_t>(number) % kColours.size()];
  return {blue, green, red};
}

void draw(cv::Mat& picture, const Mark& mark) {
  constexpr int kMarkFont = cv::FONT_HERSHEY_SIMPLEX;
  const cv::Scalar colour = colour_of(mark.colour);
  const double zoom = std::max(std::max(picture.cols, picture.rows) / 900.0, 1.0);
  std::vector<cv::Point> outline;
  for (const Point corner : TurnedBox{mark.box, mark.angle}.corners()) {
    outline.emplace_back(cvRound(corner.x), cvRound(corner.y));
  }
  cv::polylines(picture, outline, true, colour, static_cast<int>(2 * zoom),
                mark.angle == 0 ? cv::LINE_8 : cv::LINE_AA);

  if (mark.label.empty()) return;
  // At the object's own top left corner, which shows which way up it is.
  int baseline = 0;
  const cv::Size text =
      cv::getTextSize(mark.label, kMarkFont, 0.38 * zoom, static_cast<int>(zoom), &baseline);
  const cv::Rect label(std::max(std::min(outline[0].x - 1, picture.cols - text.width - 4), 0),
                       std::max(outline[0].y - text.height - 4, 0), text.width + 4,
                       text.height + 4);
  cv::rectangle(picture, label, colour, cv::FILLED);
  cv::putText(picture, mark.label, {label.x + 2, label.br().y - 3}, kMarkFont, 0.38 * zoom,
              {0, 0, 0}, static_cast<int>(zoom), cv::LINE_AA);
}

}  // namespace

std::vector<Mark> marks_of(std::span<const Detection> detections) {
  std::vector<Mark> marks;
  marks.reserve(detections.size());
  for (const Detection& found : detections) {
    const int decimals = found.score < 1 ? 2 : found.score < 10 ? 1 : 0;
    marks.push_back({found.box, found.angle, fmt::format("{:.{}f}", found.score, decimals),
                     found.model + found.class_index});
  }
  return marks;
}

std::vector<Mark> marks_of(std::span<const Detection> detections, const Legend& legend) {
  std::vector<Mark> marks = marks_of(detections);
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const Detection& found = detections[i];
    if (legend.is_confidence(found)) marks[i].label = fmt::format("{:.0f}%", 100 * found.score);
    if (!legend.name_of(found).empty()) marks[i].label.insert(0, legend.name_of(found) + " ");
    marks[i].colour = legend.class_of(found);
  }
  return marks;
}

void draw_marks(cv::Mat& picture, std::span<const Mark> marks) {
  std::for_each(marks.rbegin(), marks.rend(), [&](const Mark& mark) { draw(picture, mark); });
}

void draw_marks(const std::filesystem::path& source, std::span<const Mark> marks,
                const std::filesystem::path& file) {
  Layers picture = on_white(decode_for_copy(source, file.extension().string(), true));
  if (picture.colour.channels() == 1)
    cv::cvtColor(picture.colour, picture.colour, cv::COLOR_GRAY2BGR);
  draw_marks(picture.colour, marks);
  write_layers(picture, file, OutputKind::kDrawing);
}

void draw_detections(const std::filesystem::path& source, std::span<const Detection> detections,
                     const std::filesystem::path& file) {
  draw_marks(source, marks_of(detections), file);
}

}  // namespace haarvest
