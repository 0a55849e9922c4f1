// Times several models in one pass beside a pass for each, and compares their raw windows.
//
//   bench_views ANNOTATIONS MODEL...

#include <cstdio>

#include "base/errors.h"
#include "base/parallel.h"
#include "base/stopwatch.h"
#include "haarvest/dataset.h"
#include "haarvest/media.h"
#include "model/branch.h"
#include "propose/integral/scanner.h"

namespace {

using namespace haarvest;

/// Whether the windows agreed.
bool compare(const std::vector<Scene>& scenes, const std::vector<Cascade>& models) {
  std::vector<const IntegralCascade*> cascades;
  cascades.reserve(models.size());
  for (const Cascade& model : models)
    cascades.push_back(&require_integral(model, "this compares no"));
  const std::vector<Scanner> sharing = Scanner::to_run_together(cascades);
  std::vector<Scanner> lone;
  lone.reserve(models.size());
  for (const IntegralCascade* cascade : cascades) lone.emplace_back(*cascade, routes_of(*cascade));
  double apart_seconds = 0;
  double together_seconds = 0;
  std::size_t windows = 0;
  int differing = 0;
  for (const Scene& scene : scenes) {
    const auto picture = scene.load(read_picture);
    Stopwatch watch;
    std::vector<ScanResult> apart;
    for (std::size_t i = 0; i < models.size(); ++i) {
      const Pyramid pyramid(*picture, cascades[i]->window, DetectOptions{});
      apart.push_back(lone[i].scan(pyramid, bands_of(pyramid)));
    }
    apart_seconds += watch.lap();
    Octaves octaves;
    octaves.reset(*picture);
    std::vector<Pyramid> pyramids;
    pyramids.reserve(models.size());
    for (const Cascade& model : models)
      pyramids.emplace_back(octaves, model.integral()->window, DetectOptions{});
    const std::vector<ScanResult> together = Scanner::scan_together(sharing, pyramids);
    together_seconds += watch.lap();
    for (std::size_t i = 0; i < models.size(); ++i) {
      windows += apart[i].hits.size();
      differing += apart[i].hits == together[i].hits ? 0 : 1;
    }
  }
  fmt::print("a pass each {:.3f} s, one pass {:.3f} s ({:.1f}% less); {}, which differ in {}\n",
             apart_seconds, together_seconds, 100 * (1 - together_seconds / apart_seconds),
             counted(windows, "raw window"), counted(differing, "scan"));
  return differing == 0;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) fail("usage: bench_views ANNOTATIONS MODEL MODEL...");
  std::vector<Cascade> models;
  for (int i = 2; i < argc; ++i) models.push_back(load_cascade(argv[i]));
  bool agreed = false;
  with_threads(1, [&] { agreed = compare(read_annotations(argv[1]).checked(), models); });
  return agreed ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
