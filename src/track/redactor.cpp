#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <map>
#include <set>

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

namespace haarvest {
namespace {

/// Shares of a model's threshold. A false box costs a smudge, and a missed one a secret. A picture
/// gets one look, where a video gets many. A deep pyramid takes several looks in either.
constexpr float kShareInPictures = 0.1F;
constexpr float kShareInVideos = 0.3F;
/// A deep pyramid searches so small a picture at twice its size, since its objects are small too.
constexpr std::int64_t kMostEnlargedPixels = std::int64_t{640} * 480;
/// A camera may be held any way up. A deep pyramid also looks at these turns of a picture, and of
/// every so many frames. Its detections from this confidence are evidence of the right one.
constexpr std::array kTurns{90.0, 180.0, -90.0};
constexpr int kFramesBetweenTurns = 8;
constexpr double kTellsTurn = 0.9;
/// From this confidence an object counts at any turn, as someone does who lies down.
constexpr double kCertain = 0.999;
/// A detection casts doubt from this share of the lowered threshold, and up to its inverse.
constexpr double kLeastNearness = 0.3;
/// Frames for which an object is followed each way from a detection: the least, what each detection
/// over the model's own threshold adds, and the most.
constexpr int kLeastFollowed = 4;
constexpr int kFollowedPerSureDetection = 4;
constexpr int kMostFollowed = 150;
/// The tracker keeps even an object that was seen once for as long as it does by default.
constexpr int kLeastPatience = 20;
/// Frames for which a region stays, each way, after its object could be followed no further.
constexpr int kHeld = 4;
/// An object with so many sure detections is awaited for so many frames, within so many of its
/// sizes.
constexpr int kLeastSightsToAwait = 5;
constexpr int kMostAway = 300;
constexpr double kReturnMargin = 1.5;
/// Boxes that overlap so much are on one object.
constexpr double kSameObject = 0.3;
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

Rect bounds_of(const Detection& found) { return TurnedBox{found.box, found.angle}.bounds(); }

bool is_hidden(const Rect& box, std::span<const Rect> regions) {
  return std::ranges::any_of(
      regions, [&](const Rect& region) { return 2 * intersect(region, box).area() > box.area(); });
}

Rect between(const Rect& from, const Rect& to, double share) {
  const auto mix = [&](int a, int b) {
    return static_cast<int>(std::lround(std::lerp(a, b, share)));
  };
  return {mix(from.x, to.x), mix(from.y, to.y), mix(from.width, to.width),
          mix(from.height, to.height)};
}

Pose scaled(const Pose& pose, double scale) {
  return {pose.centre * scale, pose.axis * scale, pose.aspect};
}

/// Where an object was, by frame.
using Boxes = std::map<int, Rect>;

/// Adds the frames between two boxes. The object need not have moved evenly between them.
void fill_gap(const Boxes::value_type& from, const Boxes::value_type& to, Boxes& boxes) {
  const int gap = to.first - from.first;
  const auto at = [&](int step) {
    return between(from.second, to.second, std::clamp(1.0 * step / gap, 0.0, 1.0));
  };
  for (int step = 1; step < gap; ++step)
    boxes[from.first + step] = enclosing(at(step - kHeld), at(step + kHeld));
}

void fill_gaps(Boxes& boxes) {
  for (auto from = boxes.begin(), to = std::next(from); to != boxes.end(); from = to++)
    fill_gap(*from, *to, boxes);
}

/// Covers the object whether it stopped or went on as it was going. The boxes have no gaps.
void draw_out(Boxes& boxes, int end, int direction) {
  const Rect last = boxes.at(end);
  const int span = std::min(static_cast<int>(boxes.size()) - 1, kHeld);
  const Point from = centre_of(boxes.at(end - direction * span));
  const Point to = centre_of(last);
  for (int step = 1; step <= kHeld; ++step) {
    const double share = 1 + 1.0 * step / std::max(span, 1);
    const Point ahead{std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)};
    boxes[end + direction * step] = enclosing(last, box_round(ahead, last.size()));
  }
}

struct Trail {
  Boxes boxes;
  std::set<int> detected;  ///< The frames in which it passed the lowered threshold.
  int sure_detections = 0;

  /// What is hidden: the more often it was seen for sure, the further from its detections.
  Boxes covered() const {
    Boxes all = boxes;
    fill_gaps(all);
    draw_out(all, all.begin()->first, -1);
    draw_out(all, all.rbegin()->first, 1);
    const int reach =
        std::min(kLeastFollowed + kFollowedPerSureDetection * sure_detections, kMostFollowed);
    Boxes kept;
    for (const auto& [frame, box] : all) {
      const auto nearest = detected.lower_bound(frame - reach);
      if (nearest == detected.end() || *nearest > frame + reach) continue;
      // With its neighbours, so that one misplaced box bares nothing.
      Rect& region = kept[frame] = box;
      for (const int beside : {frame - 1, frame + 1}) {
        if (all.contains(beside)) region = enclosing(region, all[beside]);
      }
    }
    return kept;
  }
};

/// The detections over the model's own threshold, by frame.
using Sights = std::multimap<int, Rect>;

/// The points of a head that turns away slide off it, and it may come back as another object. So
/// the way is covered from each last sight of an object to the next sight of any near that place.
std::vector<Boxes> ways_while_away(const Sights& sights) {
  const auto in_frames = [&](int first, int last) {
    return std::pair{sights.lower_bound(first), sights.upper_bound(last)};
  };
  std::vector<Boxes> ways;
  for (const auto& last : sights) {
    const Rect around = with_margin(last.second, kReturnMargin);
    const auto is_near = [&](const auto& sight) {
      const std::int64_t area = sight.second.area();
      return 2 * intersect(around, sight.second).area() > area && 4 * area > last.second.area();
    };
    const auto is_return = [&](const auto& sight) {
      const auto is_that_neighbour = [&](const auto& other) {
        return overlap(other.second, last.second) < kSameObject &&
               overlap(other.second, sight.second) > overlap(last.second, sight.second);
      };
      if (!is_near(sight)) return false;
      const auto [first, end] = in_frames(last.first - kHeld, last.first);
      return std::none_of(first, end, is_that_neighbour);
    };
    const auto [later, latest] = in_frames(last.first + 1, last.first + kMostAway);
    const auto next = std::find_if(later, latest, is_return);
    if (next == latest || next->first == last.first + 1) continue;
    const auto [earliest, end] = in_frames(last.first - kLeastPatience, last.first);
    if (std::count_if(earliest, end, is_near) >= kLeastSightsToAwait)
      fill_gap(last, *next, ways.emplace_back());
  }
  return ways;
}

}  // namespace

class Redactor::State {
 public:
  State(const Detector& detector, RedactOptions options)
      : options_(std::move(options)), detector_(for_videos(detector)) {
    require_range("the margin", options_.margin, 0, 10);
    for (const Cascade& model : detector_.cascades()) alone_.emplace_back(model);
    follow(0);
  }

  PictureRegions examine(PictureView picture) const {
    PictureRegions result;
    const std::vector<Detection> upright = detections_in(picture);
    add_regions(upright, result);
    for (const double turn : kTurns)
      add_regions(detections_at(turn, picture, evidence_of(upright), boxes_of(result.regions)),
                  result);
    if (options_.second_opinion && options_.detect.min_score <= detector_.cascade()->min_score)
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
      for (const double turn : kTurns) {
        if (!views_.contains(turn) && !detections_at(turn, frame, seen, regions).empty())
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

  /// The summed log odds of those that tell the turn.
  double evidence_of(std::span<const Detection> detections) const {
    double sum = 0;
    for (const Detection& found : detections) {
      if (pyramid_of(detector_.cascades()[found.model]) != nullptr && found.score >= kTellsTurn)
        sum += std::log(found.score / std::max(1 - found.score, 1e-6));
    }
    return sum;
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
    return evidence_of(detected);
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

  /// Those that the regions leave showing: all if the turn has more evidence than is `known`, and
  /// otherwise the certain ones.
  std::vector<Detection> detections_at(double turn, PictureView picture, double known,
                                       std::span<const Rect> regions) const {
    if (!options_.detect.angles.empty()) return {};
    DetectOptions turned = options_.detect;
    turned.angles = {turn};
    std::vector<Detection> all;
    for (int model = 0; model < std::ssize(alone_); ++model) {
      if (pyramid_of(alone_[model].cascade()) == nullptr) continue;
      for (const Detection& found : alone_[model].detect(picture, turned))
        all.emplace_back(found).model = model;
    }
    const double least = evidence_of(all) > known ? 0 : kCertain;
    std::erase_if(all, [&](const Detection& found) {
      return found.score < least || is_hidden(bounds_of(found), regions);
    });
    return all;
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
  Detector detector_;             ///< With the thresholds for videos.
  std::vector<Detector> alone_;   ///< One for each of its models.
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
