#pragma once

#include <string>
#include <tuple>

#include "haarvest/legend.h"

namespace haarvest::python {

/// The fields of Python's Detection.
using Row = std::tuple<int, int, int, int, double, double, int, int, std::string, bool>;

inline Row row_of(const Detection& d, const Legend& legend) {
  return {d.box.x, d.box.y, d.box.width,        d.box.height,      d.score,
          d.angle, d.model, legend.class_of(d), legend.name_of(d), legend.is_confidence(d)};
}

/// Python's Detector.
struct NamedDetector : Detector {
  explicit NamedDetector(std::vector<Cascade> models) : Detector(Detector::of(std::move(models))) {}

  Legend legend{*this};
};

}  // namespace haarvest::python
