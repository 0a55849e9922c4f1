#include "train/deep/views.h"

#include <algorithm>

#include "image/subpixels.h"
#include "image/turned_box.h"
#include "propose/deep/proposer.h"

namespace haarvest::deep {
namespace {

constexpr double kFocusedShare = 0.75;
constexpr double kZoom = 1.5;
constexpr double kStretch = 1.1;
/// A view leaves out up to this share of each side, so that objects move against the cells.
constexpr double kTrim = 0.2;
/// With less of its area in the view, an object is neither one nor background.
constexpr double kLeastVisible = 0.4;

/// One direction of a view.
struct Span {
  double start = 0;   ///< In subpixels of the turned picture, from its middle.
  double length = 0;  ///< Likewise.
  int pixels = 0;
};

Span draw_span(double extent, double scale, double most_pixels, std::optional<double> focus,
               Random& random) {
  const double wanted = std::min(extent * scale * (1 - kTrim * random.unit()), most_pixels);
  const int pixels = kInputBlock * std::max(static_cast<int>(std::lround(wanted / kInputBlock)), 1);
  const double length = std::min(pixels / scale, extent);
  // Views often touch the picture's edge, since objects there look different.
  const double room = (extent - length) / 2;
  const double middle = focus ? *focus + random.within(0.35 * length) : random.within(1.3 * room);
  return {std::clamp(middle, -room, room) - length / 2, length, pixels};
}

}  // namespace

std::vector<ViewPlace> draw_view_places(const channels::BranchData& data, std::size_t count,
                                        Random random) {
  std::vector<ViewPlace> places;
  const auto focused = static_cast<std::size_t>(kFocusedShare * static_cast<double>(count));
  for (const channels::Instance* object : data.draw_instances(false, focused, random.fork(0)))
    places.push_back({object->picture, object});
  std::vector<std::size_t> pictures = data.corpus().side(false);
  random.keep(pictures, count);
  for (std::size_t i = 0; places.size() < count; ++i)
    places.push_back({pictures[i % pictures.size()]});
  std::ranges::stable_sort(places, {}, &ViewPlace::picture);
  return places;
}

ViewLabels render_view(const channels::BranchData& data, const Octaves& picture,
                       const ViewPlace& place, int picture_size, Random random,
                       channels::CellPixels& pixels) {
  const CorpusPicture& source = data.corpus()[place.picture];
  const Rect whole = to_subpixels({0, 0, source.size.width, source.size.height});
  const channels::Turn turn =
      draw_turn(centre_of(whole), data.augmentation(), random.chance(kKeepingBoxes), random);
  const Rect extent = turn.of(whole, channels::plain_outline());
  const double scale = picture_size / size_of(whole.size()) * random.ratio(kZoom);
  const double stretch = random.ratio(kStretch);
  std::optional<Point> focus;
  if (place.focus != nullptr) focus = centre_of(turn.of(place.focus->box, place.focus->shape()));
  const double shape = std::sqrt(1.0 * extent.width / extent.height);
  const double side = std::sqrt(kViewArea);
  const Span across = draw_span(extent.width, scale * stretch, side * shape,
                                focus ? std::optional(focus->x) : std::nullopt, random);
  const Span down = draw_span(extent.height, scale / stretch, side / shape,
                              focus ? std::optional(focus->y) : std::nullopt, random);
  const auto units = [](double subpixels) {
    return std::llround(subpixels * channels::kGridUnit / kSubpixels);
  };
  render(picture, turn,
         {units(across.start),
          units(down.start),
          units(2 * across.length / across.pixels),
          units(2 * down.length / down.pixels),
          {across.pixels / 2, down.pixels / 2}},
         data.augmentation().light, random, pixels);

  ViewLabels labels{.gives_negatives = source.gives_negatives};
  const auto add = [&](const Rect& box, std::optional<int> class_index) {
    const auto held = [](const Span& span, double at) {
      return std::clamp((at - span.start) / span.length, 0.0, 1.0) * span.pixels;
    };
    const double x = held(across, box.x);
    const double y = held(down, box.y);
    const ExactBox seen{x, y, held(across, box.right()) - x, held(down, box.bottom()) - y};
    const double visible = seen.width * seen.height * across.length * down.length /
                           (1.0 * across.pixels * down.pixels * static_cast<double>(box.area()));
    if (class_index && visible >= kLeastVisible) {
      labels.objects.push_back({seen, *class_index});
    } else if (visible > 0) {
      labels.ignored.push_back(seen);
    }
  };
  for (const channels::Instance& object : data.instances_in(place.picture))
    add(turn.of(object.box, object.shape()), object.rank);
  for (const Rect& box : source.ignored) add(turn.of(box, channels::plain_outline()), std::nullopt);
  return labels;
}

}  // namespace haarvest::deep
