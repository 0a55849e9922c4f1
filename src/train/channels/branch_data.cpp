#include "train/channels/branch_data.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.h"
#include "evaluate/matching.h"
#include "image/subpixels.h"
#include "propose/channels/pyramid.h"

namespace haarvest::channels {
namespace {

/// n objects in one picture are often alike, and count as n to the power of 1 less this.
constexpr double kCrowdDiscount = 0.25;
/// The power of its total by which a class's weights are divided. At 1 all classes weigh the same.
constexpr double kClassBalance = 0.7;
constexpr std::size_t kViewsBetweenTicks = 32;

}  // namespace

BranchData::BranchData(const Corpus& corpus, std::span<const int> classes,
                       const Augmentation& augmentation, bool has_colour, ProgressMonitor& monitor)
    : corpus_(corpus), augmentation_(augmentation), has_colour_(has_colour) {
  std::vector<double> class_weights(classes.size());
  for (std::size_t i = 0; i < corpus.all().size(); ++i) {
    first_instances_.push_back(instances_.size());
    for (const auto& [box, class_index] : corpus[i].objects) {
      const auto rank = std::find(classes.begin(), classes.end(), class_index);
      if (rank != classes.end())
        instances_.push_back({i, box, static_cast<int>(rank - classes.begin())});
    }
    const double weight =
        std::pow(static_cast<double>(instances_.size() - weights_.size()), -kCrowdDiscount);
    while (weights_.size() < instances_.size()) {
      class_weights[instances_[weights_.size()].rank] += weight;
      weights_.push_back(weight);
    }
  }
  first_instances_.push_back(instances_.size());
  for (std::size_t i = 0; i < instances_.size(); ++i)
    weights_[i] /= std::pow(class_weights[instances_[i].rank], kClassBalance);
  if (augmentation.is_nearly_upright()) return;
  monitor.for_each(corpus.all().size(), 64, "tracing outlines", [&](std::size_t i) {
    PictureCursor cursor;
    for (std::size_t k = first_instances_[i]; k < first_instances_[i + 1]; ++k) {
      instances_[k].outline = fit_outline(cursor.at(corpus, i), instances_[k].box);
    }
  });
}

std::vector<const Instance*> BranchData::draw_instances(bool held_out, std::size_t count,
                                                        Random random) const {
  std::vector<double> ends(instances_.size());
  double total = 0;
  for (std::size_t i = 0; i < instances_.size(); ++i) {
    ends[i] = total += corpus_[instances_[i].picture].held_out == held_out ? weights_[i] : 0;
  }
  if (total == 0) return draw_instances(!held_out, count, random);
  std::vector<const Instance*> drawn;
  drawn.reserve(count);
  const double start = random.between(0.001, 0.999);
  for (std::size_t i = 0; i < count; ++i) {
    const double at = (static_cast<double>(i) + start) / static_cast<double>(count) * total;
    drawn.push_back(&instances_[std::lower_bound(ends.begin(), ends.end(), at) - ends.begin()]);
  }
  return drawn;
}

std::span<const Instance> BranchData::instances_in(std::size_t picture) const {
  return std::span(instances_)
      .subspan(first_instances_[picture],
               first_instances_[picture + 1] - first_instances_[picture]);
}

std::pair<const Instance*, double> BranchData::nearest(std::size_t picture, const Rect& box) const {
  std::pair<const Instance*, double> best{nullptr, 0};
  for (const Instance& instance : instances_in(picture)) {
    if (const double shared = overlap(box, instance.box); shared > best.second)
      best = {&instance, shared};
  }
  return best;
}

bool BranchData::may_be_background(std::size_t picture, const Rect& box) const {
  constexpr double kTouches = 0.15;
  return corpus_[picture].gives_negatives && !is_ignored(box, corpus_[picture].ignored, kTouches);
}

std::size_t BranchData::for_each_view(
    bool held_out, std::size_t count, Random random, StepTimer& timer,
    const std::function<void(std::size_t, const View&)>& visit) const {
  std::vector<std::size_t> order = corpus_.side(held_out);
  const auto gives_none = [&](std::size_t i) { return !corpus_[i].gives_negatives; };
  if (std::all_of(order.begin(), order.end(), gives_none)) order = corpus_.side(!held_out);
  std::erase_if(order, gives_none);
  random.keep(order, count);
  if (held_out || order.empty()) count = order.size();
  const std::vector<int> orientations = augmentation_.orientations();
  const auto make_view = [&](std::size_t number) {
    View view{order[number % order.size()]};
    const std::shared_ptr<const Octaves> plain = corpus_.pixels(view.picture);
    view.pixels = plain.get();
    if (held_out) return visit(number, view);

    Random chance = random.fork(number);
    view.orientation = orientations[chance.below(orientations.size())];
    view.zoom = std::exp2(chance.within(0.5) / kLevelsPerOctave);
    const Relighting relighting(augmentation_.light, chance);
    const Size size = plain->size();
    thread_local Octaves changed;
    changed.assign(
        *plain, (view.orientation & kTranspose) != 0 ? Size{size.height, size.width} : size,
        [&](Plane plane, GrayView source) {
          GrayImage result =
              view.orientation == 0 ? GrayImage(source) : reorient(source, view.orientation);
          relighting.apply(plane, result.row(0), static_cast<std::size_t>(result.size().area()));
          return result;
        });
    view.pixels = &changed;
    visit(number, view);
  };
  std::size_t done = 0;
  while (done < count && (done == 0 || timer.has_time())) {
    timer.tick("mining negatives");
    const std::size_t batch = std::min(kViewsBetweenTicks, count - done);
    parallel_for(batch, [&](std::size_t i) { make_view(done + i); });
    done += batch;
  }
  return done;
}

Rect BranchData::in_picture(const View& view, const Rect& box) const {
  const Size size = corpus_[view.picture].size;
  const Rect upright =
      (view.orientation & kTranspose) != 0 ? Rect{box.y, box.x, box.height, box.width} : box;
  return reorient(upright, {size.width * kSubpixels, size.height * kSubpixels},
                  view.orientation & ~kTranspose);
}

}  // namespace haarvest::channels
