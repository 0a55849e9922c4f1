#include "propose/integral/coarse_to_fine.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

namespace haarvest {
namespace {

/// The first stages still pass an object that is off by this factor in size.
constexpr double kToleratedScale = 1.11;
constexpr int kCoarseStep = 2;
/// The closer look goes so many pixels of a level to each side.
constexpr int kCloseRadius = 2;
/// Windows are gathered in square cells of so many steps, and each cell's are scanned as one
/// rectangle. That shares the resizing among neighbours, and judges no window twice.
constexpr int kCellSteps = 32;

std::vector<int> every_few_levels(const Pyramid& pyramid, int reach, CoarseToFine::Cover cover) {
  const int spacing = std::max(2 * reach + (cover == CoarseToFine::Cover::kOnce ? 1 : 0), 1);
  const auto count = static_cast<int>(pyramid.levels().size());
  std::vector<int> chosen;
  for (int level = reach; level - reach < count; level += spacing)
    chosen.push_back(std::min(level, count - 1));
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  return chosen;
}

Pyramid with_coarse_steps(const Pyramid& pyramid, const std::vector<int>& chosen) {
  std::vector<PyramidLevel> levels;
  levels.reserve(chosen.size());
  for (const int level : chosen) levels.emplace_back(pyramid.levels()[level]).step = kCoarseStep;
  return Pyramid(std::move(levels));
}

/// The first and last of a level's positions along one axis that are near `at`, counted in steps.
std::pair<int, int> steps_near(double at, int first, int count, int step) {
  const double from = (at - first - kCloseRadius) / step;
  const double to = (at - first + kCloseRadius) / step;
  return {std::max(static_cast<int>(std::ceil(from)), 0),
          std::min(static_cast<int>(std::floor(to)), (count - 1) / step)};
}

/// The windows to be judged, as a rectangle of steps in each cell of each level.
class CloseLooks {
 public:
  void add(int index, const PyramidLevel& level, double centre_x, double centre_y, Size window) {
    const Rect& all = level.positions;
    const auto [left, right] =
        steps_near(centre_x / level.scale_x - window.width / 2.0, all.x, all.width, level.step);
    const auto [top, bottom] =
        steps_near(centre_y / level.scale_y - window.height / 2.0, all.y, all.height, level.step);
    if (right < left || bottom < top) return;
    const Rect near{left, top, right - left + 1, bottom - top + 1};
    for (int row = top / kCellSteps; row <= bottom / kCellSteps; ++row) {
      for (int column = left / kCellSteps; column <= right / kCellSteps; ++column) {
        const Rect part =
            intersect(near, {column * kCellSteps, row * kCellSteps, kCellSteps, kCellSteps});
        Rect& bounds = cells_.try_emplace({index, row, column}, part).first->second;
        bounds = enclosing(bounds, part);
      }
    }
  }

  /// A level for each cell, with only its windows. `origins` gets the level that each is part of.
  Pyramid as_pyramid(const Pyramid& whole, std::vector<int>& origins) const {
    std::vector<PyramidLevel> parts;
    parts.reserve(cells_.size());
    for (const auto& [cell, steps] : cells_) {
      PyramidLevel& part =
          parts.emplace_back(whole.levels()[origins.emplace_back(std::get<0>(cell))]);
      part.positions = {part.positions.x + steps.x * part.step,
                        part.positions.y + steps.y * part.step, (steps.width - 1) * part.step + 1,
                        (steps.height - 1) * part.step + 1};
    }
    return Pyramid(std::move(parts));
  }

 private:
  std::map<std::tuple<int, int, int>, Rect> cells_;  ///< By level, row and column.
};

}  // namespace

Route coarse_route(const IntegralCascade& cascade) {
  // A program may have cut stages off a model, or made a tree of them.
  if (cascade.coarse_stages > std::ssize(cascade.stages) || cascade.has_stage_tree()) return {};
  Route route(cascade.coarse_stages);
  std::iota(route.begin(), route.end(), 0);
  return route;
}

CoarseToFine::CoarseToFine(const Pyramid& pyramid, double scale_factor, Cover cover)
    : pyramid_(pyramid),
      reach_(static_cast<int>(std::log(kToleratedScale) / std::log(scale_factor))),
      coarse_levels_(every_few_levels(pyramid, reach_, cover)),
      coarse_(with_coarse_steps(pyramid, coarse_levels_)) {}

double CoarseToFine::thinning() const {
  return coarse_levels_.empty() ? 1 : pyramid_.window_count() / coarse_.window_count();
}

ScanResult CoarseToFine::look_closer(const Scanner& scanner, const ScanResult& promising,
                                     bool count_stages) const {
  const Size window = scanner.window();
  const int last_level = static_cast<int>(pyramid_.levels().size()) - 1;
  CloseLooks looks;
  for (const Hit& hit : promising.hits) {
    const PyramidLevel& found_on = coarse_.levels()[hit.level];
    const int middle = coarse_levels_[hit.level];
    for (int i = std::max(middle - reach_, 0); i <= std::min(middle + reach_, last_level); ++i) {
      looks.add(i, pyramid_.levels()[i], (hit.x + window.width / 2.0) * found_on.scale_x,
                (hit.y + window.height / 2.0) * found_on.scale_y, window);
    }
  }
  std::vector<int> origins;
  const Pyramid parts = looks.as_pyramid(pyramid_, origins);
  ScanResult result = scanner.scan(parts, bands_of(parts), count_stages);
  for (Hit& hit : result.hits) hit.level = origins[hit.level];
  std::sort(result.hits.begin(), result.hits.end(), [](const Hit& a, const Hit& b) {
    return std::tie(a.level, a.y, a.x) < std::tie(b.level, b.y, b.x);
  });
  result.counts += promising.counts;
  const auto stands_for = [&](std::uint64_t count) {
    return static_cast<std::uint64_t>(static_cast<double>(count) * thinning());
  };
  result.counts.windows = std::max(result.counts.windows, stands_for(promising.counts.windows));
  result.counts.contrasty_windows =
      std::max(result.counts.contrasty_windows, stands_for(promising.counts.contrasty_windows));
  return result;
}

}  // namespace haarvest
