#pragma once

#include <span>

#include "haarvest/cascade.h"
#include "propose/integral/family.h"

namespace haarvest {

inline bool goes_left(const Node& node, float value, bool categorical) {
  if (!categorical) return value < node.threshold;
  const auto code = static_cast<unsigned>(value);
  return ((node.subset[code / 32] >> (code % 32)) & 1U) != 0;
}

struct WindowResult {
  bool accepted = false;
  bool flat = false;
  int stages_passed = 0;
  double total = 0;  ///< The running total after the last stage that ran.
};

/// Runs a cascade on one window at a time, in plain code. This defines what the scan must decide.
/// It borrows the cascade, and belongs to one thread.
class ReferenceEvaluator {
 public:
  explicit ReferenceEvaluator(const IntegralCascade& cascade);

  /// Takes the window to be judged, which has the cascade's size.
  void set_window(GrayView window);
  bool flat() const;
  float output(const WeakClassifier& weak) const;

  /// Runs the given stages in order. `total` is the score carried into the first.
  WindowResult run(std::span<const int> stages, double total = 0) const;

 private:
  const IntegralCascade& cascade_;
  const IntegralFamily& family_;
  bool tilted_;
  float largest_normaliser_;
  WindowSums sums_;
};

/// How widely the total of these stages' outputs would spread if each were chance. Margins are
/// measured in this unit, so that scores mean the same whatever trained the model.
double spread_of(const IntegralCascade& cascade, std::span<const int> stages);

/// Calls `visit` with each run of a route's stages that share one running total.
template <typename Visit>
void for_each_segment(const IntegralCascade& cascade, std::span<const int> route,
                      const Visit& visit) {
  std::size_t begin = 0;
  for (std::size_t end = 1; end <= route.size(); ++end) {
    if (end < route.size() && !cascade.stages[route[end]].restart) continue;
    visit(route.subspan(begin, end - begin));
    begin = end;
  }
}

}  // namespace haarvest
