#pragma once

#include "haarvest/cascade.h"
#include "propose/description.h"
#include "propose/integral/geometry.h"
#include "propose/integral/program.h"
#include "propose/integral/window_sums.h"

namespace haarvest {

/// What the shared code must know of a family's features.
struct IntegralTraits {
  std::string_view label;  ///< The word in sentences.
  std::string_view opencv_name;
  std::size_t most_rects = 1;
  int grid = 1;  ///< Each rectangle is the first cell of a grid with so many on a side.
  /// Whether rectangles have weights and may be tilted, which OpenCV's old layout takes for
  /// granted.
  bool weighted = false;
  /// Whether values are divided by the window's deviation, so that flat windows are rejected.
  bool normalised = false;
  /// 0 if values are numbers, which nodes cut at a threshold. Else nodes hold a subset of these.
  int categories = 0;

  bool categorical() const { return categories > 0; }
};

/// What is particular to Haar or to LBP features. Both are sums over rectangles of a gray window,
/// and they share one pyramid of integral images.
class IntegralFamily {
 public:
  explicit IntegralFamily(const IntegralTraits& traits) : traits_(traits) {}
  virtual ~IntegralFamily() = default;

  const IntegralTraits& traits() const { return traits_; }

  /// The feature on one window, in plain code. This defines what every kernel must compute.
  virtual float value(const WindowSums& window, const Feature& feature) const = 0;
  /// The kernel's operation that gets the node's feature and makes its decision.
  virtual Operation compile(const Feature& feature, const Node& node, const IntegralLayout& layout,
                            Program& program) const = 0;
  virtual FeatureTile draw(const Feature& feature) const = 0;

  /// The shapes that a pool holds, by ascending number, and the rectangles of each.
  virtual std::vector<Pattern> patterns(const HaarOptions& options) const = 0;
  /// `whole` is the size that the placed pattern covers.
  virtual Geometry geometry(const Placement& placement, Size whole,
                            const HaarOptions& options) const = 0;

  virtual IntegralCascade mirrored(const IntegralCascade& cascade) const = 0;

 protected:
  static FeatureShape gray_shape(const Rect& rect, bool tilted, std::uint8_t gray);

 private:
  IntegralTraits traits_;
};

/// Throws Error for channel features.
const IntegralFamily& integral_family(FeatureType type);
inline const IntegralTraits& traits_of(FeatureType type) { return integral_family(type).traits(); }

}  // namespace haarvest
