#include <algorithm>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "base/errors.h"
#include "feature/window_sums.h"
#include "haarvest/media.h"
#include "image/resize.h"
#include "media/mats.h"

namespace haarvest {
namespace {

constexpr int kFont = cv::FONT_HERSHEY_SIMPLEX;

void fill_rect(cv::Mat& tile, const Rect& rect, bool tilted, double zoom, int gray) {
  const std::array<Corner, 4> corners = corners_of(rect, tilted);
  std::vector<cv::Point> outline;
  for (const int i : {0, 1, 3, 2})
    outline.emplace_back(cvRound(corners[i].x * zoom), cvRound(corners[i].y * zoom));
  cv::fillConvexPoly(tile, outline, cv::Scalar::all(gray));
}

/// Haar rectangles are black where they are taken away and white where they are added. An LBP
/// grid's centre is white.
cv::Mat feature_tile(const CascadeData& cascade, const WeakClassifier& weak,
                     const cv::Mat& backdrop) {
  const Feature& feature = cascade.features[weak.bins ? weak.bins->feature : weak.nodes[0].feature];
  const double zoom = static_cast<double>(backdrop.cols) / cascade.window.width;
  cv::Mat tile = backdrop.clone();
  if (cascade.feature_type == FeatureType::kHaar) {
    for (const auto& [rect, weight] : feature.rects)
      fill_rect(tile, rect, feature.tilted, zoom, weight < 0 ? 0 : 255);
  } else {
    const Rect& cell = feature.rects[0].rect;
    for (int i = 0; i < 9; ++i) {
      const Rect at{cell.x + i % 3 * cell.width, cell.y + i / 3 * cell.height, cell.width,
                    cell.height};
      fill_rect(tile, at, false, zoom, i == 4 ? 255 : i % 2 * 70);
    }
  }
  cv::addWeighted(tile, 0.8, backdrop, 0.2, 0, tile);
  return tile;
}

struct Shelf {
  std::string title;
  std::vector<const WeakClassifier*> weak;
};

/// A shelf for each stage. Stages that carry one total on share shelves, a row's worth at a time.
std::vector<Shelf> shelves_of(const CascadeData& cascade, std::size_t per_row) {
  constexpr std::size_t kMostTiles = 4000;
  std::vector<Shelf> shelves;
  std::size_t tiles = 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < cascade.stages.size() && tiles < kMostTiles; ++i) {
    const Stage& stage = cascade.stages[i];
    if (shelves.empty() || stage.restart || stage.weak.size() > 1 ||
        shelves.back().weak.size() >= per_row) {
      shelves.emplace_back();
      first = i;
    }
    Shelf& shelf = shelves.back();
    for (const WeakClassifier& weak : stage.weak) {
      if (tiles++ < kMostTiles) shelf.weak.push_back(&weak);
    }
    shelf.title = first == i ? fmt::format("stage {}: {}", i + 1,
                                           counted(stage.weak.size(), "weak classifier"))
                             : fmt::format("stages {} to {}", first + 1, i + 1);
  }
  return shelves;
}

}  // namespace

void draw_features(const Cascade& cascade, GrayView backdrop, const std::filesystem::path& file) {
  constexpr int kSheetWidth = 1280;
  constexpr int kGap = 4;
  constexpr int kTitleHeight = 22;
  const Size window = cascade->window;
  const double zoom = std::min(72 / std::sqrt(static_cast<double>(window.area())),
                               200.0 / std::max(window.width, window.height));
  const Size size{std::max(cvRound(window.width * zoom), 1),
                  std::max(cvRound(window.height * zoom), 1)};
  const GrayImage ground =
      backdrop.size().empty() ? GrayImage(size, 150) : resize_smooth(backdrop, size);
  const int per_row = (kSheetWidth - kGap) / (size.width + kGap);

  std::vector<cv::Mat> strips;
  for (const Shelf& shelf : shelves_of(*cascade, per_row)) {
    const int count = static_cast<int>(shelf.weak.size());
    const int rows = (count + per_row - 1) / per_row;
    cv::Mat& strip = strips.emplace_back(kTitleHeight + rows * (size.height + kGap), kSheetWidth,
                                         CV_8U, cv::Scalar(235));
    cv::putText(strip, shelf.title, {kGap, kTitleHeight - 6}, kFont, 0.45, cv::Scalar(0), 1,
                cv::LINE_AA);
    for (int i = 0; i < count; ++i) {
      const cv::Rect place(kGap + i % per_row * (size.width + kGap),
                           kTitleHeight + i / per_row * (size.height + kGap), size.width,
                           size.height);
      feature_tile(*cascade, *shelf.weak[i], mat_of(ground)).copyTo(strip(place));
    }
  }
  cv::Mat sheet;
  cv::vconcat(strips, sheet);
  write_mat(sheet, file);
}

}  // namespace haarvest
