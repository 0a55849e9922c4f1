// Times cascades beside cv::CascadeClassifier on the same decoded pictures, and compares the boxes.
//
//   bench_detect ANNOTATIONS THREADS CASCADE.xml[=MODEL]...
//
// With =MODEL, that model runs with our own scan at its defaults, against OpenCV running the
// cascade.

#include <algorithm>
#include <cstdio>
#include <opencv2/core.hpp>
#include <opencv2/objdetect.hpp>
#include <tuple>

#include "../tests/support/mats.h"
#include "base/errors.h"
#include "base/stopwatch.h"
#include "haarvest/dataset.h"
#include "haarvest/media.h"

namespace {

using namespace haarvest;

std::vector<Rect> sorted(std::vector<Rect> boxes) {
  std::sort(boxes.begin(), boxes.end(), [](const Rect& a, const Rect& b) {
    return std::tie(a.x, a.y, a.width, a.height) < std::tie(b.x, b.y, b.width, b.height);
  });
  return boxes;
}

/// Whether the boxes agreed, where they should.
bool compare(const std::vector<GrayImage>& pictures, int threads, const std::string& argument) {
  const std::size_t equals = argument.find('=');
  const std::string theirs = argument.substr(0, equals);
  const bool own_scan = equals != std::string::npos;
  const std::string ours = own_scan ? argument.substr(equals + 1) : theirs;
  cv::CascadeClassifier peer(theirs);
  const Detector detector(load_cascade(ours));
  double peer_seconds = 0;
  double our_seconds = 0;
  int differing = 0;
  // Picture by picture, so that both meet the same disturbances.
  for (const GrayImage& picture : pictures) {
    std::vector<cv::Rect> found;
    std::vector<Rect> our_boxes;
    Stopwatch watch;
    peer.detectMultiScale(mat_of(picture), found);
    peer_seconds += watch.lap();
    if (own_scan) {
      detector.detect(picture, {.threads = threads});
    } else {
      for (const auto& d : detector.detect_like_opencv(picture, {.threads = threads}))
        our_boxes.push_back(d.box);
    }
    our_seconds += watch.lap();
    std::vector<Rect> peer_boxes;
    peer_boxes.reserve(found.size());
    for (const cv::Rect& r : found) peer_boxes.push_back({r.x, r.y, r.width, r.height});
    differing += own_scan || sorted(peer_boxes) == sorted(our_boxes) ? 0 : 1;
  }
  fmt::print("{:<40} {}  OpenCV {:6.2f} s  haarvest {:5.3f} s  {:5.1f} times as fast{}\n",
             std::filesystem::path(ours).filename().string(), counted(threads, "thread"),
             peer_seconds, our_seconds, peer_seconds / our_seconds,
             own_scan ? "" : fmt::format("  boxes differ in {}", counted(differing, "picture")));
  return differing == 0;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) fail("usage: bench_detect ANNOTATIONS THREADS CASCADE.xml[=MODEL]...");
  std::vector<GrayImage> pictures;
  for (const Scene& scene : read_annotations(argv[1]).checked())
    pictures.push_back(*scene.load(read_picture));
  const int threads = std::stoi(argv[2]);
  cv::setNumThreads(threads);
  bool agreed = true;
  for (int i = 3; i < argc; ++i) agreed &= compare(pictures, threads, argv[i]);
  return agreed ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
