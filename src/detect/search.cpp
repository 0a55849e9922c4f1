#include "detect/search.h"

#include <algorithm>
#include <cmath>

#include "detect/merge.h"
#include "detect/merge_views.h"
#include "image/turned_box.h"

namespace haarvest {
namespace {

std::vector<Vote> votes_of(const std::vector<Hit>& hits, const Pyramid& pyramid,
                           double scale_factor) {
  // An object answers over a range of about half as much again in size. The levels that sample
  // that range share its weight, so that one threshold suits every scale factor and size limit.
  const double levels_in_range = std::min<double>(std::log(1.5) / std::log(scale_factor),
                                                  static_cast<double>(pyramid.levels().size()));
  const double level_share = std::log(1.5) / std::log(1.1) / std::max(levels_in_range, 1.0);
  std::vector<Vote> votes;
  votes.reserve(hits.size());
  for (const Hit& hit : hits) {
    const int step = pyramid.levels()[hit.level].step;
    votes.push_back(
        {pyramid.box_of(hit.level, hit.x, hit.y), hit.strength, step * step * level_share});
  }
  return votes;
}

/// Moves an overhanging box inside the picture, and cuts it only if it is larger: so it keeps to
/// the size limits, and can be used to slice the picture.
Rect confine(Rect box, Size picture) {
  box.width = std::min(box.width, picture.width);
  box.height = std::min(box.height, picture.height);
  box.x = std::clamp(box.x, 0, picture.width - box.width);
  box.y = std::clamp(box.y, 0, picture.height - box.height);
  return box;
}

/// Whether the ellipse that fills the box overhangs the picture by no more than it may. A turned
/// box's corners seldom hold any of the object.
bool is_within(const TurnedBox& turned, Size picture, double overhang) {
  const double c = std::cos(radians(turned.degrees));
  const double s = std::sin(radians(turned.degrees));
  const Rect& box = turned.box;
  const double reach_x = (0.5 - overhang) * std::hypot(c * box.width, s * box.height);
  const double reach_y = (0.5 - overhang) * std::hypot(s * box.width, c * box.height);
  const Point centre = centre_of(box);
  return centre.x >= reach_x && centre.x <= picture.width - reach_x && centre.y >= reach_y &&
         centre.y <= picture.height - reach_y;
}

}  // namespace

std::vector<Detection> Search::at_angle(GrayView picture, double angle) const {
  const Size canvas = TurnedBox{picture.bounds(), angle}.bounds().size();
  const Homography to_picture =
      about_middles(Homography::turn(radians(angle)), canvas, picture.size());
  const auto in_picture = [&](const Rect& box) {
    return angle == 0 ? box : box_round(to_picture(centre_of(box)), box.size());
  };
  if (angle != 0) warp_affine(picture, to_picture, canvas, buffers.turned);
  buffers.octaves.reset(angle == 0 ? picture : buffers.turned.view());

  std::vector<Pyramid> pyramids;
  pyramids.reserve(models.size());
  for (const Cascade& model : models)
    pyramids.emplace_back(buffers.octaves, model->window, options);
  std::vector<ScanResult> scans = Scanner::scan_together(scanners, pyramids, counts != nullptr);

  std::vector<Detection> found;
  for (int index = 0; index < std::ssize(models); ++index) {
    if (index > 0) scans[index].counts.survivors.clear();
    if (counts != nullptr) *counts += scans[index].counts;
    std::vector<Vote> votes = votes_of(scans[index].hits, pyramids[index], options.scale_factor);
    std::erase_if(votes, [&](const Vote& vote) {
      return angle != 0 &&
             !is_within({in_picture(vote.box), angle}, picture.size(), options.overhang);
    });
    const CascadeData& model = *models[index];
    for (const Detection& merged :
         model.extent.empty() ? merge_votes(std::move(votes))
                              : merge_votes(std::move(votes), model.window, model.extent)) {
      found.push_back({in_picture(merged.box), merged.score, merged.windows, angle, index});
    }
  }
  return found;
}

std::vector<Detection> Search::run(GrayView picture) const {
  std::vector<Detection> found;
  if (picture.size().empty()) return found;
  if (options.angles.empty()) found = at_angle(picture, 0);
  for (const double angle : options.angles) {
    const std::vector<Detection> more = at_angle(picture, wrapped(angle));
    found.insert(found.end(), more.begin(), more.end());
  }
  if (models.size() > 1 || options.angles.size() > 1) found = merge_views(std::move(found), models);
  std::erase_if(found, [&](const Detection& detection) {
    return detection.score < options.min_score.value_or(models[detection.model]->min_score);
  });
  for (Detection& detection : found) {
    if (detection.angle == 0) detection.box = confine(detection.box, picture.size());
  }
  return found;
}

}  // namespace haarvest
