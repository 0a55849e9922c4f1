#include "detect/search.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "detect/calibration.h"
#include "detect/merge.h"
#include "detect/opinions.h"
#include "detect/size_prior.h"
#include "detect/sizes.h"
#include "image/subpixels.h"
#include "image/turned_box.h"

namespace haarvest {
namespace {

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

PictureView warped(PictureView picture, const Homography& to_picture, Size size, Picture& buffer) {
  warp_affine(picture, to_picture, size, buffer);
  if (!picture.has_colour()) return {buffer.view(), {}, {}, picture.shrink};
  buffer.shrink = picture.shrink;
  warp_affine(picture.cb, to_picture, size, buffer.cb);
  warp_affine(picture.cr, to_picture, size, buffer.cr);
  return buffer;
}

Picture mirror_image(PictureView picture) {
  Picture image = reorient(picture, kMirror);
  image.shrink = picture.shrink;
  if (!picture.has_colour()) return image;
  image.cb = reorient(picture.cb, kMirror);
  image.cr = reorient(picture.cr, kMirror);
  return image;
}

/// Drops the proposals that a refiner rejects.
void refine(const Branch& branch, const Octaves& picture, std::vector<Proposal>& proposals) {
  if (const auto* pyramid = std::get_if<deep::DeepPyramid>(&branch.proposer)) {
    proposals = merge(std::move(proposals), branch.suppression);
    refine(*pyramid, picture, proposals);
  }
  for (const channels::TreeHeads& refiner : branch.refiners) refine(refiner, picture, proposals);
}

}  // namespace

Rect confined(Rect box, Size picture) {
  box.width = std::min(box.width, picture.width);
  box.height = std::min(box.height, picture.height);
  box.x = std::clamp(box.x, 0, picture.width - box.width);
  box.y = std::clamp(box.y, 0, picture.height - box.height);
  return box;
}

Search::Pass::Pass(const std::vector<Member>& all, bool on_mirror_image)
    : mirrored(on_mirror_image), proposers([&] {
        std::vector<const Proposer*> own;
        for (std::size_t i = 0; i < all.size(); ++i) {
          if (all[i].branch->mirrored != mirrored) continue;
          members.push_back(i);
          own.push_back(&all[i].branch->proposer);
        }
        return own;
      }()) {}

std::vector<Search::Member> Search::members_of(const std::vector<Cascade>& models) {
  std::vector<Member> members;
  for (int index = 0; index < std::ssize(models); ++index) {
    for (const Branch& branch : models[index].branches()) members.push_back({index, &branch});
  }
  return members;
}

Search::Search(std::vector<Cascade> models)
    : models_(std::move(models)),
      members_(members_of(models_)),
      passes_{Pass(members_, false), Pass(members_, true)} {}

bool Search::uses_colour() const {
  return std::any_of(models_.begin(), models_.end(),
                     [](const Cascade& m) { return m->uses_colour; });
}

PictureView Search::as_needed(PictureView picture) const {
  for (const Cascade& model : models_) {
    if (!model->needs_colour || picture.has_colour()) continue;
    fail(
        "this picture is gray, but the model knows its objects by their colour, and missed most of "
        "them in gray copies of its held-out pictures; give it colour, or train one with "
        "`colour=false`");
  }
  if (!uses_colour()) picture.cb = picture.cr = {};
  return picture;
}

std::span<std::vector<Proposal>> Search::lists_of(int model, ProposalLists& all) const {
  const auto before = std::count_if(members_.begin(), members_.end(),
                                    [&](const Member& m) { return m.model < model; });
  return std::span(all).subspan(before, models_[model].branches().size());
}

bool Search::add_proposals(const Pass& pass, const Octaves& picture, const ScanRequest& request,
                           std::span<const Cues> cues, int descents, ProposalLists& found) const {
  std::vector<SizeRange> sizes;
  for (const std::size_t i : pass.members) {
    const auto [index, branch] = members_[i];
    const Cascade& model = models_[index];
    SizeRange& range =
        sizes.emplace_back(sizes_to_search(model, *branch, request.frame, request.options));
    if (descents == 0) continue;
    const double least = std::ldexp(range.least, -descents);
    const bool descends = calls_for_descent(model, lists_of(index, found), request, descents - 1);
    range = descends ? SizeRange{least, least * std::exp2(0.75)} : SizeRange{HUGE_VAL, 0};
  }
  if (std::all_of(sizes.begin(), sizes.end(), [](SizeRange range) { return range.empty(); }))
    return false;
  ProposalLists proposed = pass.proposers.run(picture, sizes, cues, request);
  for (std::size_t k = 0; k < proposed.size(); ++k) {
    refine(*members_[pass.members[k]].branch, picture, proposed[k]);
    std::move(proposed[k].begin(), proposed[k].end(), std::back_inserter(found[pass.members[k]]));
  }
  return true;
}

void Search::run_pass(const Pass& pass, PictureView picture, const ScanRequest& request,
                      ProposalLists& found) const {
  thread_local auto octaves = std::make_unique<Octaves>();  // So that frames allocate none.
  octaves->reset(picture);
  // A gray model's trees read no colour, but its backbone would.
  std::optional<Octaves> gray;
  const auto seen_by = [&](const Cascade& model) -> const Octaves& {
    if (model->uses_colour || !picture.has_colour()) return *octaves;
    if (!gray) gray.emplace().reset({picture, {}, {}, picture.shrink});
    return *gray;
  };
  std::vector<ProposalLists> of_deep(models_.size());
  std::vector<Cues> cues(pass.members.size());
  for (std::size_t k = 0; k < cues.size(); ++k) {
    const auto [index, branch] = members_[pass.members[k]];
    if (!branch->deep) continue;
    const Cascade& model = models_[index];
    if (of_deep[index].empty())
      of_deep[index] = deep_proposals(model, seen_by(model), request.frame);
    cues[k] = cues_from(*branch->deep->channels, of_deep[index][branch - model.branches().data()],
                        request.frame);
  }
  for (int descents = 0; add_proposals(pass, *octaves, request, cues, descents, found);) ++descents;
  for (int index = 0; index < std::ssize(models_); ++index) {
    const Cascade& model = models_[index];
    if (of_deep[index].empty()) continue;
    gather_opinions(model, seen_by(model), request.frame,
                    request.options.min_score.value_or(model->min_score), std::move(of_deep[index]),
                    lists_of(index, found));
  }
  if (picture.size().area() > kLargestBufferedFrame) octaves = std::make_unique<Octaves>();
}

ProposalLists Search::find(PictureView picture, const ScanRequest& request) const {
  picture = as_needed(picture);
  ProposalLists found(members_.size());
  for (const Pass& pass : passes_) {
    if (pass.members.empty()) continue;
    const Picture image = pass.mirrored ? mirror_image(picture) : Picture();
    run_pass(pass, pass.mirrored ? image : picture, request, found);
  }
  return found;
}

ProposalLists Search::merge(ProposalLists found, Size frame) const {
  for (std::size_t i = 0; i < members_.size(); ++i) {
    if (members_[i].branch->deep) found[i] = blend(*members_[i].branch, std::move(found[i]), frame);
  }
  for (int model = 0; model < std::ssize(models_); ++model)
    weigh_sizes(models_[model], frame, lists_of(model, found));
  for (std::size_t i = 0; i < members_.size(); ++i) {
    const Branch& branch = *members_[i].branch;
    if (branch.calibration && !branch.deep)
      found[i] = haarvest::merge(std::move(found[i]), branch.suppression);
  }
  return found;
}

std::vector<Detection> Search::report(const ProposalLists& merged, Size picture,
                                      const ScanRequest& request) const {
  std::vector<Detection> detections;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    const auto [model, branch] = members_[i];
    std::vector<Detection> own;
    for (const Proposal& proposal : merged[i])
      add_detections(models_[model], *branch, proposal, own);
    for (Detection& detection : own) {
      const Rect& box = detection.box =
          reorient(detection.box, picture, branch->mirrored ? kMirror : 0);
      detection.model = model;
      // Windows that are reported as they are have met both limits in the scan.
      if (!branch->calibration ||
          (is_within_limits(box, request.options) && (!request.admits || request.admits(box))))
        detections.push_back(detection);
    }
  }
  std::stable_sort(detections.begin(), detections.end(),
                   [](const Detection& a, const Detection& b) { return a.score > b.score; });
  return detections;
}

void Search::search_at(double angle, PictureView picture, ScanRequest request,
                       std::vector<Detection>& found) const {
  thread_local Picture turned;  // So that a run of frames allocates none.
  const Size canvas = TurnedBox{picture.bounds(), angle}.bounds().size();
  const Homography to_picture =
      about_middles(Homography::turn(radians(angle)), canvas, picture.size());
  const auto in_picture = [&](const Rect& box) {
    const double shrink = picture.shrink;
    const Point centre = to_picture({centre_of(box).x / shrink, centre_of(box).y / shrink});
    return angle == 0 ? box : box_round({centre.x * shrink, centre.y * shrink}, box.size());
  };
  const PictureView upright = angle == 0 ? picture : warped(picture, to_picture, canvas, turned);
  if (angle != 0) {
    request.admits = [&](const Rect& box) {
      return is_within({in_picture(box), angle}, picture.whole_size(), request.options.overhang);
    };
  }
  for (Detection detection :
       report(merge(find(upright, request), request.frame), upright.whole_size(), request)) {
    detection.box = in_picture(detection.box);
    detection.angle = angle;
    found.push_back(detection);
  }
  if (picture.size().area() > kLargestBufferedFrame) turned = {};
}

std::vector<Detection> Search::run(PictureView picture, const ScanRequest& request) const {
  const DetectOptions& options = request.options;
  std::vector<Detection> found;
  if (picture.size().empty()) return found;
  picture = as_needed(picture);

  if (options.angles.empty()) search_at(0, picture, request, found);
  for (const double angle : options.angles) search_at(wrapped(angle), picture, request, found);
  if (request.counts != nullptr && models_.front().integral() == nullptr)
    request.counts->survivors.clear();
  if (models_.size() > 1 || options.angles.size() > 1)
    found = merge_views(std::move(found), models_);
  std::erase_if(found, [&](const Detection& detection) {
    return detection.score < options.min_score.value_or(models_[detection.model]->min_score);
  });
  for (Detection& detection : found) {
    if (detection.angle == 0) detection.box = confined(detection.box, picture.whole_size());
  }
  return found;
}

CropScore Search::score_crop(PictureView crop) const {
  const Cascade& model = models_.front();
  if (model.integral() != nullptr) return haarvest::score_crop(*model.integral(), crop);
  crop = as_needed(crop);
  crop.shrink = 1;
  const Picture image = members_.front().branch->mirrored ? mirror_image(crop) : Picture();
  Octaves octaves;
  octaves.reset(image.empty() ? crop : image);
  std::vector<Detection> found;
  for (const Branch& branch : model.branches()) {
    // As if its window had only just passed.
    const int score = branch.sizes ? branch.channel_cascade().thresholds.back() : 0;
    std::vector<Proposal> whole{{to_subpixels(crop.bounds()), 1.0 * score}};
    refine(branch, octaves, whole);
    if (branch.deep) whole = opinion_of_crop(model, branch, octaves, std::move(whole));
    if (!whole.empty()) add_detections(model, branch, whole.front(), found);
  }
  double best = 0;
  for (const Detection& detection : found) best = std::max(best, detection.score);
  const bool accepted = best >= model->min_score;
  return {
      .accepted = accepted, .stages_passed = accepted ? 1 : 0, .score = accepted ? best : best - 1};
}

}  // namespace haarvest
