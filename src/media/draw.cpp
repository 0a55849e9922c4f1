#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "haarvest/media.h"
#include "image/resize.h"
#include "media/painting.h"
#include "media/picture_files.h"
#include "model/describe.h"

namespace haarvest {
namespace {

Raster tile_of(const FeatureTile& shapes, Size window, const Raster& backdrop) {
  const double zoom = static_cast<double>(backdrop.size.width) / window.width;
  Raster tile = backdrop;
  for (const auto& [outline, rgb] : shapes) {
    std::vector<Point> corners(outline.begin(), outline.end());
    for (Point& corner : corners) corner = {corner.x * zoom, corner.y * zoom};
    fill_convex(tile, corners, rgb);
  }
  for (std::size_t i = 0; i < tile.samples.size(); ++i)
    tile.samples[i] = (4 * tile.samples[i] + backdrop.samples[i] + 2) / 5;
  return tile;
}

}  // namespace

void draw_features(const Cascade& cascade, GrayView backdrop, const std::filesystem::path& file) {
  constexpr int kSheetWidth = 1280;
  constexpr int kGap = 4;
  constexpr int kTitleHeight = 22;
  const Size window = drawing_window(cascade);
  const double zoom = std::min(72 / std::sqrt(static_cast<double>(window.area())),
                               200.0 / std::max(window.width, window.height));
  const auto zoomed = [&](int side) {
    return std::max(static_cast<int>(std::lround(side * zoom)), 1);
  };
  const Size size{zoomed(window.width), zoomed(window.height)};
  const GrayImage ground =
      backdrop.size().empty() ? GrayImage(size, 150) : resize_smooth(backdrop, size);
  const Raster coloured_ground = with_three_bands(copy_of(ground.view()));
  const int per_row = (kSheetWidth - kGap) / (size.width + kGap);

  Raster sheet({kSheetWidth, 0}, 3);
  for (const FeatureShelf& shelf : feature_drawing(cascade, per_row)) {
    const int count = static_cast<int>(shelf.tiles.size());
    const int top = sheet.size.height + kTitleHeight;
    sheet.size.height = top + (count + per_row - 1) / per_row * (size.height + kGap);
    sheet.samples.resize(sheet.stride() * sheet.size.height, 235);
    stencil(sheet, lettering(shelf.title, 14), kGap, top - kTitleHeight + kGap, {});
    for (int i = 0; i < count; ++i) {
      paste(tile_of(shelf.tiles[i], window, coloured_ground),
            kGap + i % per_row * (size.width + kGap), top + i / per_row * (size.height + kGap),
            sheet);
    }
  }
  write_layers({sheet}, file, OutputKind::kDrawing);
}

}  // namespace haarvest
