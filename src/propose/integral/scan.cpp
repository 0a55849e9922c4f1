#include "propose/integral/scan.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "propose/integral/coarse_to_fine.h"
#include "propose/integral/merge.h"

namespace haarvest {
namespace {

/// An object answers over a range of about half as much again in size.
constexpr double kAnsweringRange = 1.5;
/// The scale factor at which a window at step 1 has a coverage of 1.
constexpr double kUnitScaleFactor = 1.1;

std::vector<Vote> votes_of(const std::vector<Hit>& hits, const Pyramid& pyramid,
                           double scale_factor) {
  // The levels that sample the answering range share its weight, so that one threshold suits every
  // scale factor and size limit.
  const double levels_in_range =
      std::min<double>(std::log(kAnsweringRange) / std::log(scale_factor),
                       static_cast<double>(pyramid.levels().size()));
  const double level_share =
      std::log(kAnsweringRange) / std::log(kUnitScaleFactor) / std::max(levels_in_range, 1.0);
  std::vector<Vote> votes;
  votes.reserve(hits.size());
  for (const Hit& hit : hits) {
    const int step = pyramid.levels()[hit.level].step;
    votes.push_back(
        {pyramid.box_of(hit.level, hit.x, hit.y), hit.strength, step * step * level_share});
  }
  return votes;
}

std::vector<Route> first_routes(const IntegralCascade& model) {
  const Route coarse = coarse_route(model);
  return coarse.empty() ? routes_of(model) : std::vector<Route>{coarse};
}

}  // namespace

IntegralScan::IntegralScan(std::vector<const IntegralCascade*> cascades)
    : cascades_(std::move(cascades)), scanners_(Scanner::to_run_together(cascades_)) {
  for (const IntegralCascade* cascade : cascades_)
    is_coarse_.push_back(!coarse_route(*cascade).empty());
  if (std::count(is_coarse_.begin(), is_coarse_.end(), true) > 0)
    first_scanners_ = Scanner::to_run_together(cascades_, first_routes);
}

ProposalLists IntegralScan::run(const Octaves& picture, const ScanRequest& request) const {
  std::vector<Pyramid> pyramids;
  pyramids.reserve(cascades_.size());
  for (const IntegralCascade* cascade : cascades_)
    pyramids.emplace_back(picture, cascade->window, request.options);
  const bool counting = request.counts != nullptr;
  std::vector<ScanResult> scans =
      first_scanners_.empty() || request.options.step > 0
          ? Scanner::scan_together(scanners_, pyramids, counting)
          : scan_coarse_to_fine(pyramids, request.options.scale_factor, counting);

  ProposalLists found;
  for (std::size_t i = 0; i < cascades_.size(); ++i) {
    if (i > 0) scans[i].counts.survivors.clear();
    if (counting) *request.counts += scans[i].counts;
    std::vector<Vote> votes = votes_of(scans[i].hits, pyramids[i], request.options.scale_factor);
    if (request.admits)
      std::erase_if(votes, [&](const Vote& vote) { return !request.admits(vote.box); });
    found.push_back(merge_votes(std::move(votes), cascades_[i]->window, cascades_[i]->extent));
  }
  return found;
}

std::vector<ScanResult> IntegralScan::scan_coarse_to_fine(const std::vector<Pyramid>& pyramids,
                                                          double scale_factor,
                                                          bool counting) const {
  std::vector<std::optional<CoarseToFine>> searches(cascades_.size());
  std::vector<Pyramid> first_pyramids;
  first_pyramids.reserve(cascades_.size());
  for (std::size_t i = 0; i < cascades_.size(); ++i) {
    if (is_coarse_[i]) searches[i].emplace(pyramids[i], scale_factor, CoarseToFine::Cover::kTwice);
    first_pyramids.emplace_back((searches[i] ? searches[i]->coarse() : pyramids[i]).levels());
  }
  std::vector<ScanResult> scans = Scanner::scan_together(first_scanners_, first_pyramids, counting);
  for (std::size_t i = 0; i < cascades_.size(); ++i) {
    if (searches[i]) scans[i] = searches[i]->look_closer(scanners_[i], scans[i], counting);
  }
  return scans;
}

}  // namespace haarvest
