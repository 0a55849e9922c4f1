#include "train/channels/grouping.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "image/subpixels.h"
#include "train/channels/quantile.h"

namespace haarvest::channels {
namespace {

/// Each branch costs its own training and scanning, so unlike classes too are merged beyond this.
constexpr std::size_t kMostBranches = 6;
/// Classes are alike if their median shapes and sizes differ by less than these ratios.
constexpr double kLikeShape = 1.25;
constexpr double kLikeSize = 1.3;
/// The scan covers all but this share of the sizes at either end, and then a margin. Large sizes
/// cost next to nothing to scan, and small ones much.
constexpr double kOutliers = 0.01;
constexpr double kMarginBelow = 1.1;
constexpr double kMarginAbove = 1.3;
/// A window also finds objects that are so many times smaller. The scan starts that much later
/// where its finest level would have many cells.
constexpr double kWindowTolerance = 1.19;
constexpr double kManyCells = 20'000;
/// The fewest cells and the finest of them fit this size, and find objects down to about 8 pixels.
constexpr double kLeastUsualSize = 9;
/// An object covers so many cells on a side. More were no better, and fewer clearly worse.
constexpr double kFewestCells = 4.5;
constexpr double kMostCells = 9;
constexpr double kFinestCell = 2.3;
/// Boxes that overlap by less than the first percentage are two objects, and from the second one.
constexpr int kLeastSuppression = 40;
constexpr int kMostSuppression = 55;

/// The boxes of some classes.
struct Boxes {
  std::vector<int> classes;
  std::vector<double> sizes;  ///< Roots of areas, in pixels.
  std::vector<double> log_aspects;

  void append(const Boxes& other) {
    classes.insert(classes.end(), other.classes.begin(), other.classes.end());
    sizes.insert(sizes.end(), other.sizes.begin(), other.sizes.end());
    log_aspects.insert(log_aspects.end(), other.log_aspects.begin(), other.log_aspects.end());
  }
};

std::vector<Boxes> boxes_by_class(const Corpus& corpus, bool turning) {
  std::vector<Boxes> all(corpus.class_count());
  for (int i = 0; i < std::ssize(all); ++i) all[i].classes = {i};
  for (const CorpusPicture& picture : corpus.all()) {
    for (const auto& [box, class_index] : picture.objects) {
      all[class_index].sizes.push_back(size_of(box.size()) / kSubpixels);
      all[class_index].log_aspects.push_back(turning ? 0 : std::log(1.0 * box.width / box.height));
    }
  }
  return all;
}

/// Calls `visit` with each two objects of a picture that overlap, and their intersection over
/// union.
template <typename Visit>
void for_each_overlap(const Corpus& corpus, const Visit& visit) {
  for (const CorpusPicture& picture : corpus.all()) {
    std::vector<TrueObject> objects = picture.objects;
    std::sort(objects.begin(), objects.end(),
              [](const auto& a, const auto& b) { return a.box.x < b.box.x; });
    for (auto a = objects.begin(); a != objects.end(); ++a) {
      for (auto b = a + 1; b != objects.end() && b->box.x < a->box.right(); ++b) {
        if (const double shared = overlap(a->box, b->box); shared > 0) visit(*a, *b, shared);
      }
    }
  }
}

using ClassPairs = std::set<std::pair<int, int>>;

/// The classes that often lie on each other, as a rider does on a bicycle. In one branch, one would
/// suppress the other.
ClassPairs stacked_classes(const Corpus& corpus, const std::vector<Boxes>& by_class) {
  constexpr double kOften = 0.1;
  std::map<std::pair<int, int>, double> counts;
  for_each_overlap(corpus, [&](const TrueObject& a, const TrueObject& b, double shared) {
    if (100 * shared >= kLeastSuppression) ++counts[std::minmax(a.class_index, b.class_index)];
  });
  ClassPairs stacked;
  for (const auto& [pair, count] : counts) {
    const std::size_t rarer =
        std::min(by_class[pair.first].sizes.size(), by_class[pair.second].sizes.size());
    if (count > 1 && count >= kOften * static_cast<double>(rarer)) stacked.insert(pair);
  }
  return stacked;
}

bool are_stacked(const Boxes& a, const Boxes& b, const ClassPairs& stacked) {
  return std::any_of(a.classes.begin(), a.classes.end(), [&](int first) {
    return std::any_of(b.classes.begin(), b.classes.end(),
                       [&](int second) { return stacked.contains(std::minmax(first, second)); });
  });
}

void merge_alike(std::vector<Boxes>& groups, const ClassPairs& stacked) {
  while (groups.size() > 1) {
    std::vector<std::pair<double, double>> medians;
    medians.reserve(groups.size());
    for (const Boxes& group : groups) {
      medians.emplace_back(quantile(group.log_aspects, 0.5) / std::log(kLikeShape),
                           std::log(quantile(group.sizes, 0.5)) / std::log(kLikeSize));
    }
    std::tuple<double, std::size_t, std::size_t> nearest{HUGE_VAL, 0, 0};
    for (std::size_t a = 0; a < groups.size(); ++a) {
      for (std::size_t b = a + 1; b < groups.size(); ++b) {
        if (are_stacked(groups[a], groups[b], stacked)) continue;
        nearest = std::min(nearest, {std::max(std::abs(medians[a].first - medians[b].first),
                                              std::abs(medians[a].second - medians[b].second)),
                                     a, b});
      }
    }
    const auto [distance, a, b] = nearest;
    if (std::isinf(distance) || (distance > 1 && groups.size() <= kMostBranches)) return;
    groups[a].append(groups[b]);
    groups.erase(groups.begin() + static_cast<std::ptrdiff_t>(b));
  }
}

/// As many cells as the smallest objects have room for, without enlarging the picture.
Size object_cells(double least_size, double log_aspect) {
  constexpr double kLeastSide = 3;
  constexpr double kLogLongest = 2.3;  // Ten to one.
  const double side = std::clamp(least_size / kFinestCell, kFewestCells, kMostCells);
  const double stretch = std::exp(std::clamp(log_aspect, -kLogLongest, kLogLongest) / 2);
  const auto cells = [&](double count) {
    return static_cast<int>(std::lround(std::max(count, kLeastSide)));
  };
  return {cells(side * stretch), cells(side / stretch)};
}

/// Just over the overlap that nearly all of the group's objects keep within.
int suppression_for(const Corpus& corpus, const Boxes& group) {
  const auto is_member = [&](const TrueObject& object) {
    return std::count(group.classes.begin(), group.classes.end(), object.class_index) > 0;
  };
  std::vector<double> overlaps(group.sizes.size());
  for_each_overlap(corpus, [&](const TrueObject& a, const TrueObject& b, double shared) {
    if (is_member(a) && is_member(b)) overlaps.push_back(shared);
  });
  return std::clamp(static_cast<int>(100 * quantile(overlaps, 1 - kOutliers)), kLeastSuppression,
                    kMostSuppression);
}

}  // namespace

std::vector<Branch> plan_branches(const Corpus& corpus, bool turning) {
  std::vector<Boxes> merged = boxes_by_class(corpus, turning);
  merge_alike(merged, stacked_classes(corpus, merged));
  std::vector<double> areas;
  for (const CorpusPicture& picture : corpus.all())
    areas.push_back(static_cast<double>(picture.size.area()));
  const double usual_area = quantile(areas, 0.5);
  std::vector<Branch> branches;
  for (Boxes& boxes : merged) {
    std::sort(boxes.classes.begin(), boxes.classes.end());
    // A few boxes say less about the range, so the margin is wider.
    const double doubt = 1 + 2 / std::sqrt(static_cast<double>(boxes.sizes.size()) + 10);
    const double smallest = quantile(boxes.sizes, kOutliers) / kMarginBelow / doubt;
    // The picture is enlarged only if many of the objects need it.
    const double room = std::max(
        {smallest, std::min(kLeastUsualSize, quantile(boxes.sizes, 0.25)), kLeastUsualSize / 2});
    const Size cells = object_cells(room, quantile(boxes.log_aspects, 0.5));
    const bool is_dear = usual_area * static_cast<double>(cells.area()) > kManyCells * room * room;
    const double least =
        std::clamp(quantile(boxes.sizes, 0.25), room, room * (is_dear ? kWindowTolerance : 1));
    const double greatest =
        std::max(quantile(boxes.sizes, 1 - kOutliers) * kMarginAbove * doubt, least);
    branches.push_back({.proposer = ChannelCascade{cells},
                        .classes = boxes.classes,
                        .sizes = SizeRange{std::floor(least), std::ceil(greatest)},
                        .suppression = suppression_for(corpus, boxes),
                        .calibration = Calibration()});
  }
  return branches;
}

}  // namespace haarvest::channels
