#include <algorithm>
#include <deque>
#include <map>

#include "base/errors.h"
#include "detect/merge.h"
#include "detect/sizes.h"
#include "haarvest/redact.h"
#include "haarvest/track.h"
#include "image/box_index.h"
#include "image/resize.h"
#include "model/branch.h"
#include "model/describe.h"
#include "track/dissolve.h"
#include "track/follower.h"
#include "track/trail.h"
#include "track/turn_search.h"

namespace haarvest {
namespace {

/// Shares of a model's threshold. A false box costs a smudge, and a missed one a secret. A picture
/// gets one look, where a video gets many. A deep pyramid takes several looks in either.
constexpr float kShareInPictures = 0.1F;
constexpr float kShareInVideos = 0.3F;
/// A deep pyramid searches so small a picture at twice its size, since its objects are small too.
constexpr std::int64_t kMostEnlargedPixels = std::int64_t{640} * 480;
/// Other turns are tried in every so many frames.
constexpr int kFramesBetweenTurns = 8;
/// A detection casts doubt from this share of the lowered threshold, and up to its inverse.
constexpr double kLeastNearness = 0.3;
/// Earlier frames are kept at no more than this many pixels.
constexpr std::int64_t kMostKeptPixels = std::int64_t{960} * 540;

Detector for_videos(const Detector& detector) {
  std::vector<Cascade> models;
  for (const Cascade& model : detector.cascades()) {
    require_finished(model);
    ModelInfo info = *model;
    info.min_score *= kShareInVideos;
    models.emplace_back(model.branches(), std::move(info));
  }
  return Detector::of(std::move(models));
}

Pose scaled(const Pose& pose, double scale) {
  return {pose.centre * scale, pose.axis * scale, pose.aspect};
}

}  // namespace

class Redactor::State {
 public:
  State(const Detector& detector, RedactOptions options)
      : options_(std::move(options)),
        detector_(for_videos(detector)),
        turns_(detector_, options_.detect) {
    require_range("the margin", options_.margin, 0, 10);
    for (const Cascade& model : detector_.cascades()) alone_.emplace_back(model);
    follow(0);
  }

  PictureRegions examine(PictureView picture) const {
    PictureRegions result;
    const std::vector<Detection> upright = detections_in(picture);
    add_regions(upright, result);
    const double evidence = turns_.evidence_of(upright);
    for (const double turn : TurnSearch::kTurns)
      add_regions(turns_.detect(turn, picture, evidence, boxes_of(result.regions)), result);
    const auto is_usual = [&](const Cascade& model) {
      return options_.detect.min_score <= model->min_score;
    };
    if (options_.second_opinion && std::ranges::any_of(detector_.cascades(), is_usual))
      add_second_opinion(*options_.second_opinion, picture, result);
    return result;
  }

  void add_frame(PictureView frame) {
    keep(frame);
    std::vector<Rect> regions;
    double seen = 0;
    for (auto& [turn, view] : views_) seen += update(view, frame, regions);
    if (frames_ % kFramesBetweenTurns == 0) {
      std::erase_if(views_,
                    [](const auto& view) { return view.first != 0 && view.second.is_idle; });
      for (const double turn : TurnSearch::kTurns) {
        if (!views_.contains(turn) && !turns_.detect(turn, frame, seen, regions).empty())
          update(follow(turn), frame, regions);
      }
    }
    ++frames_;
  }

  std::vector<std::vector<Rect>> regions_by_frame() const {
    std::vector<std::vector<Rect>> regions(frames_);
    std::vector<Boxes> ways = ways_while_away(sights_);
    for (const Trail& trail : trails_) ways.push_back(trail.covered());
    for (const Boxes& way : ways) {
      for (const auto& [frame, box] : way) {
        if (frame >= 0 && frame < frames_)
          regions[frame].push_back(with_margin(box, options_.margin));
      }
    }
    return regions;
  }

 private:
  /// The objects that are followed at one turn of the frames.
  struct View {
    Tracker tracker;
    std::map<int, Trail*> trails;  ///< By identity.
    bool is_idle = false;
  };

  double usual_threshold(const Detection& found) const {
    return detector_.cascades()[found.model]->min_score / kShareInVideos;
  }

  View& follow(double turn) {
    TrackOptions options{.detect = options_.detect,
                         .interval = 1,
                         .patience = kMostFollowed,
                         .confirmations = 1,
                         .least_patience = kLeastPatience};
    if (turn != 0) options.detect.angles = {turn};
    return views_.emplace(turn, View{Tracker(detector_, options)}).first->second;
  }

  /// `regions` gets those of the objects that have been seen for sure. Returns their evidence.
  double update(View& view, PictureView frame, std::vector<Rect>& regions) {
    const std::vector<TrackedObject> objects = view.tracker.update(frame);
    view.is_idle = true;
    std::vector<Detection> detected;
    for (const TrackedObject& object : objects) {
      Trail*& known = view.trails[object.id];
      if (known == nullptr) known = &trails_.emplace_back();
      Trail& trail = *known;
      if (!trail.boxes.contains(frames_ - 1)) follow_back(object.detection, trail);
      const Rect box = trail.boxes[frames_] = bounds_of(object.detection);
      const float lowered = detector_.cascades()[object.detection.model]->min_score;
      const double score = object.detection.score;
      if (object.detected && score >= options_.detect.min_score.value_or(lowered)) {
        trail.detected.insert(frames_);
        detected.push_back(object.detection);
        if (score >= usual_threshold(object.detection)) {
          ++trail.sure_detections;
          sights_.emplace(frames_, box);
        }
      }
      if (trail.sure_detections == 0) continue;
      regions.push_back(with_margin(box, options_.margin));
      view.is_idle = false;
    }
    return turns_.evidence_of(detected);
  }

  void add_regions(const std::vector<Detection>& detections, PictureRegions& result) const {
    for (Detection found : detections) {
      const float share = pyramid_of(detector_.cascades()[found.model]) != nullptr
                              ? kShareInVideos
                              : kShareInPictures;
      const double least = options_.detect.min_score.value_or(share * usual_threshold(found));
      const bool is_sure = found.score >= usual_threshold(found);
      const double nearness = std::min(found.score, least) / std::max(found.score, least);
      if (!is_sure && nearness >= kLeastNearness) result.doubt += nearness;
      if (found.score < least) continue;
      result.has_sure |= is_sure;
      found.box = with_margin(bounds_of(found), options_.margin);
      found.angle = 0;
      result.regions.push_back(found);
    }
  }

  /// A deep pyramid searches a small picture at twice its size, which would mislead other models.
  std::vector<Detection> detections_in(PictureView picture) const {
    const std::vector<Cascade>& models = detector_.cascades();
    DetectOptions every = options_.detect;
    every.min_score = 0;
    if (std::ranges::none_of(models, pyramid_of) || !every.min_size.empty() ||
        !every.max_size.empty() || picture.whole_size().area() > kMostEnlargedPixels)
      return detector_.detect(picture, every);
    std::vector<Detection> all;
    for (int model = 0; model < std::ssize(models); ++model) {
      const int least = pyramid_of(models[model]) != nullptr ? deep::kPyramidLeastSize / 2 : 0;
      every.min_size = {least, least};
      for (const Detection& found : alone_[model].detect(picture, every))
        all.emplace_back(found).model = model;
    }
    return models.size() > 1 ? merge_views(std::move(all), models) : all;
  }

  /// Its regions count as the first model's, with a score of 0.
  void add_second_opinion(const Detector& detector, PictureView picture,
                          PictureRegions& result) const {
    const DetectOptions& options = options_.detect;
    for (const Detection& found :
         detector.detect(picture, {.threads = options.threads, .region = options.region})) {
      if (is_hidden(found.box, boxes_of(result.regions)) || !is_within_limits(found.box, options))
        continue;
      result.regions.push_back({with_margin(found.box, options_.margin)});
      ++result.doubt;
    }
  }

  void keep(GrayView frame) {
    if (std::exchange(size_, frame.size()) != frame.size()) recent_.clear();
    GrayImage kept(frame);
    for (kept_scale_ = 1; kept.size().area() > kMostKeptPixels; kept_scale_ /= 2)
      kept = halve(kept);
    recent_.push_front(std::move(kept));
    if (recent_.size() > kMostFollowed) recent_.pop_back();
  }

  /// Through the recent frames, until it is lost or its trail is known.
  void follow_back(const Detection& detection, Trail& trail) const {
    Pose pose = scaled(Pose::of({detection.box, detection.angle}), kept_scale_);
    Follower follower;
    follower.restart(recent_.front(), pose);
    Vector shift;
    for (int age = 1; age < std::ssize(recent_) && !trail.boxes.contains(frames_ - age); ++age) {
      const Vector before = pose.centre;
      if (!follower.advance(recent_[age], shift, [](Vector, Vector) { return true; }, pose)) return;
      shift = pose.centre - before;
      trail.boxes[frames_ - age] = scaled(pose, 1 / kept_scale_).box().bounds();
    }
  }

  RedactOptions options_;
  Detector detector_;            ///< With the thresholds for videos.
  std::vector<Detector> alone_;  ///< One for each of its models.
  TurnSearch turns_;
  std::map<double, View> views_;  ///< By turn.
  int frames_ = 0;
  Size size_;
  std::deque<GrayImage> recent_;  ///< The newest first.
  double kept_scale_ = 1;
  std::deque<Trail> trails_;
  Sights sights_;
};

bool could_be_neighbours(GrayView first, GrayView second) {
  constexpr double kLeastLikeness = 0.4;  // Twice that of unrelated pictures.
  return first.size() == second.size() && !first.size().empty() &&
         Texture(first, first.bounds()).likeness(Texture(second, second.bounds()), 2) >
             kLeastLikeness;
}

Redactor::Redactor(const Detector& detector, RedactOptions options)
    : state_(std::make_unique<State>(detector, std::move(options))) {}
Redactor::Redactor(Redactor&&) noexcept = default;
Redactor& Redactor::operator=(Redactor&&) noexcept = default;
Redactor::~Redactor() = default;

std::vector<Rect> Redactor::regions_in(PictureView picture) const {
  return boxes_of(examine(picture).regions);
}
PictureRegions Redactor::examine(PictureView picture) const { return state_->examine(picture); }
void Redactor::add_frame(PictureView frame) { state_->add_frame(frame); }
std::vector<std::vector<Rect>> Redactor::regions_by_frame() const {
  return state_->regions_by_frame();
}

}  // namespace haarvest
