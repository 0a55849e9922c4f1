#pragma once

// What a labelling tool drew, whichever way its format writes that down.

#include <array>
#include <span>
#include <string>
#include <vector>

#include "haarvest/dataset.h"

namespace haarvest {

/// A region that can be moved, scaled and turned before the upright box round it is taken. One that
/// was made from nothing, or from a NaN, is unreadable.
class LabelShape {
 public:
  /// A negative size is that of a box drawn leftwards or upwards.
  static LabelShape box(double x, double y, double width, double height);
  static LabelShape between(double left, double top, double right, double bottom);
  static LabelShape centred(double x, double y, double width, double height);
  static LabelShape ellipse(double x, double y, double radius_across, double radius_down);
  /// Through x0, y0, x1, y1 ...
  static LabelShape outline(std::span<const double> points);
  /// From the lengths of runs that are outside and inside in turn, along rows of this width.
  static LabelShape mask(std::span<const double> runs, double width);

  LabelShape moved(double across, double down) const;
  LabelShape scaled(double across, double down) const;
  LabelShape transposed() const;
  /// Clockwise about (x, y).
  LabelShape turned(double degrees, double x, double y) const;
  /// Clockwise about the middle of its bounds.
  LabelShape turned(double degrees) const;

  /// Its numbers are NaN if the shape is unreadable.
  Annotation bounds(std::string name = {}) const;

  /// Adds another part of the same object.
  void add(const LabelShape& part);

 private:
  /// An ellipse: its centre, and two conjugate radii, each as x and y. A point has none.
  using Piece = std::array<std::array<double, 2>, 3>;

  /// Takes (x, y) to (a x + b y, c x + d y).
  LabelShape mapped(double a, double b, double c, double d) const;

  std::vector<Piece> pieces_;
};

/// Whether its numbers are finite, and its sides over 0.
bool has_area(const Annotation& box);

struct ObjectPart {
  LabelShape shape;
  std::string name;
  bool ignored = false;
  std::string group;  ///< Unless it is empty, parts of one group and one class are one object.
};

/// A box for each object, in the order of their first parts.
std::vector<Annotation> boxes_of(std::span<const ObjectPart> parts);

}  // namespace haarvest
