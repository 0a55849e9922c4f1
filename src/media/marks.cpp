#include "media/marks.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "image/turned_box.h"
#include "media/painting.h"
#include "media/picture_files.h"

namespace haarvest {
namespace {

Paint paint_of(int number, ChannelOrder order) {
  // Red, green, blue; all light enough to carry black text.
  constexpr std::array<Paint, 13> kPaints{{{0, 220, 60},
                                           {255, 170, 0},
                                           {70, 190, 255},
                                           {255, 130, 230},
                                           {245, 235, 0},
                                           {255, 120, 120},
                                           {0, 240, 230},
                                           {160, 140, 255},
                                           {255, 255, 255},
                                           {200, 255, 150},
                                           {200, 160, 110},
                                           {255, 200, 210},
                                           {170, 170, 170}}};
  Paint paint = kPaints[static_cast<std::size_t>(number) % kPaints.size()];
  if (order == ChannelOrder::kBgr) std::swap(paint[0], paint[2]);
  return paint;
}

void draw(Raster& picture, const Mark& mark, ChannelOrder order) {
  const Paint paint = paint_of(mark.colour, order);
  const double zoom = std::max(std::max(picture.size.width, picture.size.height) / 900.0, 1.0);
  const int radius = static_cast<int>(std::lround(zoom));
  const auto corners = TurnedBox{mark.box, mark.angle}.corners();
  for (std::size_t i = 0; i < corners.size(); ++i)
    stroke(picture, corners[i], corners[(i + 1) % corners.size()], radius, paint);

  if (mark.label.empty()) return;
  // At the object's own top left corner, which shows which way up it is.
  const int font_size = static_cast<int>(std::lround(12 * zoom));
  const GrayImage text = lettering(mark.label, font_size);
  Rect label{0, 0, text.width() + 4 * radius, std::max(text.height(), font_size) + 2 * radius};
  label.x = std::max(
      std::min(static_cast<int>(corners[0].x) - radius, picture.size.width - label.width), 0);
  label.y = std::max(static_cast<int>(corners[0].y) - label.height, 0);
  fill(picture, label, paint);
  stencil(picture, text, label.x + 2 * radius, label.y + (label.height - text.height()) / 2, {});
}

}  // namespace

Mark mark_of_detection(const Detection& found, bool is_confidence, const std::string& name,
                       int colour) {
  const int decimals = found.score < 1 ? 2 : found.score < 10 ? 1 : 0;
  const std::string score = is_confidence ? fmt::format("{:.0f}%", 100 * found.score)
                                          : fmt::format("{:.{}f}", found.score, decimals);
  return {found.box, found.angle, name.empty() ? score : name + " " + score, colour};
}

Mark mark_of_track(const Detection& found, int id, const std::string& name,
                   std::optional<int> class_index) {
  return {found.box, found.angle, fmt::format("{}{}{}", id, name.empty() ? "" : " ", name),
          class_index.value_or(id - 1)};
}

std::vector<Mark> marks_of(std::span<const Detection> detections) {
  std::vector<Mark> marks;
  marks.reserve(detections.size());
  for (const Detection& found : detections)
    marks.push_back(mark_of_detection(found, false, "", found.model + found.class_index));
  return marks;
}

std::vector<Mark> marks_of(std::span<const Detection> detections, const Legend& legend) {
  std::vector<Mark> marks;
  marks.reserve(detections.size());
  for (const Detection& found : detections) {
    marks.push_back(mark_of_detection(found, legend.is_confidence(found), legend.name_of(found),
                                      legend.class_of(found)));
  }
  return marks;
}

void draw_marks(Raster& raster, std::span<const Mark> marks, ChannelOrder order) {
  std::for_each(marks.rbegin(), marks.rend(), [&](const Mark& mark) { draw(raster, mark, order); });
}

void draw_marks(const std::filesystem::path& source, std::span<const Mark> marks,
                const std::filesystem::path& file) {
  Layers picture = on_white(decode_for_copy(source, file.extension().string(), true));
  picture.colour = with_three_bands(std::move(picture.colour));
  picture.deep = {};
  draw_marks(picture.colour, marks, ChannelOrder::kRgb);
  write_layers(picture, file, OutputKind::kDrawing);
}

void draw_detections(const std::filesystem::path& source, std::span<const Detection> detections,
                     const std::filesystem::path& file) {
  draw_marks(source, marks_of(detections), file);
}

}  // namespace haarvest
