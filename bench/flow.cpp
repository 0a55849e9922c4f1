// Our corner finder and Lucas-Kanade beside OpenCV's, with the tracker's settings, on one thread.
// Pictures are moved by a known shift, turn and zoom, and given noise. Times are processor time.
//
//     bench_flow FOLDER_OF_PICTURES

#include <algorithm>
#include <ctime>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

#include "../tests/support/mats.h"
#include "base/errors.h"
#include "base/random.h"
#include "haarvest/dataset.h"
#include "haarvest/media.h"
#include "image/resize.h"
#include "image/warp.h"
#include "track/corners.h"

namespace haarvest {
namespace {

constexpr int kMargin = 16;

struct Pair {
  GrayImage before;
  GrayImage after;
  Homography motion;
};

struct Tally {
  std::vector<double> errors;  ///< In pixels; infinite for a point that was lost.
  double corner_seconds = 0;
  double flow_seconds = 0;

  void add(const Pair& pair, Vector from, std::optional<Vector> to) {
    const Point truth = pair.motion({from.real() + 0.5, from.imag() + 0.5});
    errors.push_back(to ? std::abs(*to - Vector(truth.x - 0.5, truth.y - 0.5)) : HUGE_VAL);
  }

  void print(const char* name, std::size_t pairs) {
    std::ranges::sort(errors);
    const auto good = static_cast<double>(std::ranges::lower_bound(errors, 1) - errors.begin());
    const double each = 1e6 / static_cast<double>(pairs);
    fmt::print(
        "  {:8} median error {:.3f} px, {:.1f}% of {} within 1 px; corners {:.0f} us, flow {:.0f} "
        "us\n",
        name, errors[errors.size() / 2], 100 * good / static_cast<double>(errors.size()),
        errors.size(), corner_seconds * each, flow_seconds * each);
  }
};

/// The least of several runs.
double processor_seconds(const std::function<void()>& work) {
  double least = HUGE_VAL;
  for (int i = 0; i < 5; ++i) {
    const std::clock_t start = std::clock();
    work();
    least = std::min(least, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return least;
}

Pair moved(const GrayImage& picture, Random& random) {
  const Size size = picture.size();
  const double zoom = random.ratio(1.03);
  const Homography motion =
      about_middles(Homography::scale(zoom, zoom).then(Homography::turn(radians(random.within(2)))),
                    size, size)
          .then(Homography::shift(random.within(7), random.within(7)));
  Pair pair{picture, warp(picture, motion.inverse(), size), motion};
  for (GrayImage* frame : {&pair.before, &pair.after}) {
    for (std::uint8_t& gray : std::span(frame->row(0), size.area()))
      gray = static_cast<std::uint8_t>(std::clamp(gray + 0.5 + 2 * random.bell(), 0.0, 255.0));
  }
  return pair;
}

void run_ours(const Pair& pair, const Rect& area, const CornerOptions& options, Tally& tally) {
  FlowPyramid before;
  FlowPyramid after;
  std::vector<Vector> corners;
  tally.corner_seconds += processor_seconds([&] {
    before.levels[0].assign(pair.before, 1, 0);
    corners = find_corners(before.levels[0], area, options, [](Vector) { return true; });
  });
  std::vector<std::optional<FollowedPoint>> ends(corners.size());
  tally.flow_seconds += processor_seconds([&] {
    before.assign(pair.before);
    after.assign(pair.after);
    for (std::size_t i = 0; i < corners.size(); ++i)
      ends[i] = follow_point(before, after, corners[i], corners[i]);
  });
  for (std::size_t i = 0; i < corners.size(); ++i)
    tally.add(pair, corners[i], ends[i] ? std::optional(ends[i]->place) : std::nullopt);
}

void run_opencv(const Pair& pair, const Rect& area, const CornerOptions& options, Tally& tally) {
  const cv::Rect part(area.x, area.y, area.width, area.height);
  std::vector<cv::Point2f> corners;
  tally.corner_seconds += processor_seconds([&] {
    cv::goodFeaturesToTrack(mat_of(pair.before)(part), corners, static_cast<int>(options.most),
                            options.quality, options.spacing);
  });
  if (corners.empty()) return;
  for (cv::Point2f& corner : corners) corner += cv::Point2f(part.tl());
  std::vector<cv::Point2f> ends;
  std::vector<std::uint8_t> found;
  std::vector<float> mismatch;
  tally.flow_seconds += processor_seconds([&] {
    cv::calcOpticalFlowPyrLK(mat_of(pair.before), mat_of(pair.after), corners, ends, found,
                             mismatch, {kFlowWindow, kFlowWindow}, 2,
                             {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 20, 0.03});
  });
  for (std::size_t i = 0; i < corners.size(); ++i) {
    tally.add(pair, {corners[i].x, corners[i].y},
              found[i] != 0 ? std::optional(Vector(ends[i].x, ends[i].y)) : std::nullopt);
  }
}

void compare(const std::vector<std::filesystem::path>& files, Size size,
             const CornerOptions& options) {
  Random random(1);
  Tally ours;
  Tally theirs;
  const Rect area{kMargin, kMargin, size.width - 2 * kMargin, size.height - 2 * kMargin};
  for (const std::filesystem::path& file : files) {
    const Pair pair = moved(resize_smooth(read_picture(file), size), random);
    run_ours(pair, area, options, ours);
    run_opencv(pair, area, options, theirs);
  }
  fmt::print("{} pairs of {}, up to {} corners:\n", files.size(), to_text(size), options.most);
  ours.print("haarvest", files.size());
  theirs.print("OpenCV", files.size());
}

}  // namespace
}  // namespace haarvest

int main(int argc, char** argv) {
  using namespace haarvest;
  try {
    require_option(argc == 2, "usage: bench_flow FOLDER_OF_PICTURES");
    cv::setNumThreads(1);
    const std::vector<std::filesystem::path> files = pictures_in(argv[1]);
    compare(files, {128, 128}, {.most = 40, .spacing = 5});
    compare(files, {640, 480}, {.most = 400, .spacing = 10});
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
