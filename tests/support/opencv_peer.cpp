#include "opencv_peer.h"

#include <opencv2/objdetect.hpp>

#include "mats.h"
#include "support.h"

namespace haarvest {

OpenCvPeer::OpenCvPeer(const fs::path& file)
    : classifier_(std::make_shared<cv::CascadeClassifier>(file.string())) {
  if (classifier_->empty()) throw Error("OpenCV does not load " + file.string());
  cv::setNumThreads(1);
}

std::vector<OpenCvDetection> OpenCvPeer::detect(GrayView picture, const OpenCvOptions& o) const {
  const cv::Size least(o.min_size.width, o.min_size.height);
  const cv::Size most(o.max_size.width, o.max_size.height);
  std::vector<cv::Rect> boxes;
  std::vector<int> neighbors;
  classifier_->detectMultiScale(mat_of(picture), boxes, neighbors, o.scale_factor, o.min_neighbors,
                                0, least, most);
  std::vector<double> weights(boxes.size());
  if (o.weights) {
    std::vector<int> levels;
    weights.clear();
    classifier_->detectMultiScale(mat_of(picture), boxes, levels, weights, o.scale_factor,
                                  o.min_neighbors, 0, least, most, true);
  }
  std::vector<OpenCvDetection> found;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const cv::Rect& box = boxes[i];
    found.push_back({{box.x, box.y, box.width, box.height},
                     o.min_neighbors > 0 ? neighbors.at(i) : 1,
                     weights.at(i)});
  }
  return found;
}

std::ostream& operator<<(std::ostream& out, const OpenCvDetection& found) {
  return out << found.box << " (" << found.neighbors << ", " << found.weight << ')';
}

}  // namespace haarvest
