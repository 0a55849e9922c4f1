#include "report/embedded_pictures.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/parallel.h"
#include "haarvest/samples.h"
#include "media/codecs.h"

namespace haarvest {
namespace {

constexpr double kMostPixels = 1280 * 960;
constexpr double kUsualBytesPerPixel = 0.2;
constexpr int kWeightOfMistakes = 4;
/// A box with a shorter long side gets a close-up, which has at most kCloseUpSide pixels.
constexpr double kLegibleSide = 40;
constexpr double kCloseUpSide = 128;

struct PicturePlan {
  Size size;
  int weight = 0;  ///< Its share of the budget. 0: it is left out.
  double bytes = 0;
  double scale = 1;
};

/// The square that the gallery shows of a box.
Rect surroundings(const Rect& box, Size picture) {
  constexpr int kLeastSide = 48;
  const int side = std::max(2 * std::max(box.width, box.height), kLeastSide);
  return intersect({box.x + (box.width - side) / 2, box.y + (box.height - side) / 2, side, side},
                   {0, 0, picture.width, picture.height});
}

std::vector<PicturePlan> share_out(const std::vector<WantedBox>& boxes, const PictureBudget& budget,
                                   EmbeddedPictures& result) {
  std::vector<PicturePlan> plans(result.by_scene.size());
  std::size_t wanted = 0;
  for (const WantedBox& box : boxes) {
    PicturePlan& plan = plans[box.scene];
    if (plan.size.empty() && ++wanted <= budget.pictures) plan.weight = 1;
    plan.size = box.picture;
    if (plan.weight > 0 && box.is_mistake) plan.weight = kWeightOfMistakes;
  }
  result.pictures_left_out = wanted - std::min(wanted, budget.pictures);
  double weights = 0;
  for (const PicturePlan& plan : plans) weights += plan.weight;
  for (PicturePlan& plan : plans) {
    if (plan.weight == 0) continue;
    plan.bytes = static_cast<double>(budget.bytes) * plan.weight / weights;
    const double pixels = std::min(plan.bytes / kUsualBytesPerPixel, kMostPixels);
    plan.scale = std::min(std::sqrt(pixels / static_cast<double>(plan.size.area())), 1.0);
  }
  return plans;
}

void choose_close_ups(const std::vector<WantedBox>& boxes, const std::vector<PicturePlan>& plans,
                      std::size_t most, EmbeddedPictures& result) {
  constexpr double kSharpEnough = 0.8;
  constexpr double kSameRegion = 0.5;
  for (const auto& [scene, picture, box, is_mistake] : boxes) {
    const PicturePlan& plan = plans[scene];
    if (plan.weight == 0 || plan.scale >= kSharpEnough ||
        plan.scale * std::max(box.width, box.height) >= kLegibleSide)
      continue;
    const Rect region = surroundings(box, picture);
    std::vector<CloseUp>& close_ups = result.by_scene[scene].close_ups;
    const auto shows_it = [&](const CloseUp& c) { return overlap(c.region, region) > kSameRegion; };
    if (region.empty() || std::ranges::any_of(close_ups, shows_it)) continue;
    if (most > 0) {
      --most;
      close_ups.push_back({region});
    } else if (is_mistake) {
      ++result.blurred_mistakes;
    }
  }
}

std::string preview_of(const Picture& picture, const Rect& region, double scale) {
  const auto scaled = [&](int side) {
    constexpr int kMostInJpeg = 65000;
    return std::clamp(static_cast<int>(std::lround(side * scale)), 1, std::min(side, kMostInJpeg));
  };
  return encode_preview(
      crop_in_colour(picture, region, {scaled(region.width), scaled(region.height)}));
}

void encode(const Scene& scene, const PictureReader& read, const PicturePlan& plan,
            EmbeddedPicture& embedded) {
  const unsigned shrink =
      embedded.close_ups.empty() ? std::bit_floor(static_cast<unsigned>(1 / plan.scale)) : 1;
  const std::shared_ptr<const Picture> picture = scene.load(read, static_cast<int>(shrink));
  for (auto& [region, jpeg] : embedded.close_ups)
    jpeg = preview_of(*picture, region, kCloseUpSide / std::max(region.width, region.height));
  // A grainy picture takes more bytes than is usual.
  constexpr int kMostTries = 4;
  double scale = plan.scale * picture->shrink;
  for (int tries = 0; tries < kMostTries; ++tries) {
    embedded.jpeg = preview_of(*picture, picture->view().bounds(), scale);
    const double excess = static_cast<double>(embedded.jpeg.size()) / plan.bytes;
    if (excess <= 1) break;
    scale *= 0.95 / std::sqrt(excess);
  }
}

}  // namespace

EmbeddedPictures embed_pictures(const std::vector<WantedBox>& boxes,
                                const std::vector<Scene>& scenes, const PictureReader& read,
                                const PictureBudget& budget) {
  EmbeddedPictures result{std::vector<EmbeddedPicture>(scenes.size())};
  const std::vector<PicturePlan> plans = share_out(boxes, budget, result);
  choose_close_ups(boxes, plans, budget.close_ups, result);
  parallel_for(scenes.size(), [&](std::size_t i) {
    if (plans[i].weight > 0) encode(scenes[i], read, plans[i], result.by_scene[i]);
  });
  return result;
}

}  // namespace haarvest
