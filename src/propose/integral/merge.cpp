#include "propose/integral/merge.h"

#include <algorithm>
#include <cmath>

#include "image/box_index.h"
#include "image/subpixels.h"

namespace haarvest {
namespace {

/// Windows that overlap a stronger one this much vote for the same object.
constexpr double kSameVote = 0.4;
/// The same for extents, where the strongest window may lie at one end of the object.
constexpr double kSameExtent = 0.2;

/// A window weighs the cube of its strength, so that a few sure ones outweigh many doubtful ones;
/// and this, so that one which barely passes still has a place.
constexpr double kLeastWeight = 1e-3;

class Cluster {
 public:
  void add(const Vote& vote) {
    const double weight =
        vote.coverage * (vote.strength * vote.strength * vote.strength + kLeastWeight);
    score_ += weight;
    centre_x_ += weight * (vote.box.x + vote.box.width / 2.0);
    centre_y_ += weight * (vote.box.y + vote.box.height / 2.0);
    width_ += weight * vote.box.width;
    height_ += weight * vote.box.height;
    ++windows_;
  }

  Detection detection() const {
    const auto mean = [&](double sum) { return static_cast<int>(std::lround(sum / score_)); };
    const Rect box{mean(centre_x_ - width_ / 2), mean(centre_y_ - height_ / 2), mean(width_),
                   mean(height_)};
    return {box, score_, windows_};
  }

 private:
  double score_ = 0;
  double centre_x_ = 0;
  double centre_y_ = 0;
  double width_ = 0;
  double height_ = 0;
  int windows_ = 0;
};

std::vector<Detection> gather(std::vector<Vote> votes, Size cell, double same_object) {
  std::stable_sort(votes.begin(), votes.end(),
                   [](const Vote& a, const Vote& b) { return a.strength > b.strength; });
  const std::vector<std::size_t> leaders =
      leaders_of(boxes_of(votes), cell, Contact::kCentre, [&](std::size_t leader, std::size_t i) {
        return overlap(votes[leader].box, votes[i].box) >= same_object;
      });
  std::vector<Cluster> clusters(votes.size());
  for (std::size_t i = 0; i < votes.size(); ++i) clusters[leaders[i]].add(votes[i]);
  std::vector<Detection> gathered;
  for (std::size_t i = 0; i < votes.size(); ++i) {
    if (leaders[i] == i) gathered.push_back(clusters[i].detection());
  }
  std::stable_sort(gathered.begin(), gathered.end(),
                   [](const Detection& a, const Detection& b) { return a.score > b.score; });
  return gathered;
}

/// About its centre, by the ratio of two sizes.
Rect stretched(const Rect& box, Size from, Size to) {
  if (from.empty() || to.empty()) return box;
  const auto width = static_cast<int>(std::lround(1.0 * box.width * to.width / from.width));
  const auto height = static_cast<int>(std::lround(1.0 * box.height * to.height / from.height));
  return {box.x + (box.width - width) / 2, box.y + (box.height - height) / 2, width, height};
}

}  // namespace

std::vector<Proposal> merge_votes(std::vector<Vote> votes, Size window, Size extent) {
  if (votes.empty()) return {};
  for (Vote& vote : votes) vote.box = stretched(vote.box, window, extent);
  const Size cell{2 * votes.front().box.width, 2 * votes.front().box.height};
  const std::vector<Detection> gathered =
      gather(std::move(votes), cell, extent.empty() ? kSameVote : kSameExtent);
  const std::vector<Rect> boxes = boxes_of(gathered);
  const std::vector<std::size_t> leaders =
      leaders_of(boxes, cell, Contact::kAnywhere, [&](std::size_t leader, std::size_t i) {
        return hides(static_cast<double>(intersect(boxes[leader], boxes[i]).area()), boxes[leader],
                     boxes[i]);
      });
  std::vector<Proposal> kept;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    if (leaders[i] != i) continue;
    kept.push_back({to_subpixels(stretched(boxes[i], extent, window)), gathered[i].score,
                    gathered[i].windows});
  }
  return kept;
}

}  // namespace haarvest
