#include <algorithm>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "base/errors.h"
#include "haarvest/media.h"
#include "image/resize.h"
#include "media/mats.h"
#include "model/describe.h"

namespace haarvest {
namespace {

constexpr int kFont = cv::FONT_HERSHEY_SIMPLEX;

cv::Mat tile_of(const FeatureTile& shapes, Size window, const cv::Mat& backdrop) {
  const double zoom = static_cast<double>(backdrop.cols) / window.width;
  cv::Mat tile = backdrop.clone();
  for (const auto& [outline, rgb] : shapes) {
    std::vector<cv::Point> corners;
    corners.reserve(outline.size());
    for (const Point& point : outline)
      corners.emplace_back(cvRound(point.x * zoom), cvRound(point.y * zoom));
    cv::fillConvexPoly(tile, corners, cv::Scalar(rgb[2], rgb[1], rgb[0]));
  }
  cv::addWeighted(tile, 0.8, backdrop, 0.2, 0, tile);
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
  const Size size{std::max(cvRound(window.width * zoom), 1),
                  std::max(cvRound(window.height * zoom), 1)};
  const GrayImage ground =
      backdrop.size().empty() ? GrayImage(size, 150) : resize_smooth(backdrop, size);
  cv::Mat coloured_ground;
  cv::cvtColor(mat_of(ground), coloured_ground, cv::COLOR_GRAY2BGR);
  const int per_row = (kSheetWidth - kGap) / (size.width + kGap);

  std::vector<cv::Mat> strips;
  for (const FeatureShelf& shelf : feature_drawing(cascade, per_row)) {
    const int count = static_cast<int>(shelf.tiles.size());
    const int rows = (count + per_row - 1) / per_row;
    cv::Mat& strip = strips.emplace_back(kTitleHeight + rows * (size.height + kGap), kSheetWidth,
                                         CV_8UC3, cv::Scalar::all(235));
    cv::putText(strip, shelf.title, {kGap, kTitleHeight - 6}, kFont, 0.45, cv::Scalar(0), 1,
                cv::LINE_AA);
    for (int i = 0; i < count; ++i) {
      const cv::Rect place(kGap + i % per_row * (size.width + kGap),
                           kTitleHeight + i / per_row * (size.height + kGap), size.width,
                           size.height);
      tile_of(shelf.tiles[i], window, coloured_ground).copyTo(strip(place));
    }
  }
  cv::Mat sheet;
  cv::vconcat(strips, sheet);
  write_layers({sheet}, file, OutputKind::kDrawing);
}

}  // namespace haarvest
