#include "opencv/multi_scale.h"

#include "opencv/grouping.h"
#include "opencv/pyramid.h"
#include "propose/integral/reference_evaluator.h"

namespace haarvest {

MultiScaleDetector::MultiScaleDetector(const IntegralCascade& model)
    : model_(model), chain_(chain_of(model)), scanner_(model, {chain_}) {}

std::vector<OpenCvDetection> MultiScaleDetector::detect(GrayView picture,
                                                        const OpenCvOptions& options,
                                                        ScanCounts* counts) const {
  const OpenCvPyramid pyramid(picture, model_.window, options);
  const ScanResult scan = scanner_.scan(pyramid, bands_of(pyramid), counts != nullptr);
  if (counts != nullptr) *counts += scan.counts;

  // The weight is the last total in double precision, which the scan's fixed point does not give.
  std::span<const int> last_segment;
  for_each_segment(model_, chain_, [&](std::span<const int> stages) { last_segment = stages; });
  ReferenceEvaluator evaluator(model_);
  std::vector<OpenCvDetection> windows;
  windows.reserve(scan.hits.size());
  for (const Hit& hit : scan.hits) {
    windows.push_back({pyramid.box_of(hit.level, hit.x, hit.y), 1});
    if (!options.weights) continue;
    evaluator.set_window(pyramid.levels()[hit.level].cut(hit.x, hit.y, model_.window));
    windows.back().weight = evaluator.run(last_segment).total;
  }
  std::vector<OpenCvDetection> found = group_like_opencv(windows, options.min_neighbors);
  for (OpenCvDetection& group : found) group.box = intersect(group.box, picture.bounds());
  std::erase_if(found, [](const OpenCvDetection& group) { return group.box.empty(); });
  return found;
}

}  // namespace haarvest
