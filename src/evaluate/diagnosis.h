#pragma once

// Why a detector loses mAP, after TIDE (Bolya and others, 2020).

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "haarvest/evaluate.h"

namespace haarvest {

enum class ErrorKind {
  kMissed,      ///< An object with no candidate, even a loose or misnamed one, that is not faint.
  kBackground,  ///< A false candidate that is none of the following.
  kWrongClass,  ///< It fits an object of another class.
  kLooseBox,    ///< It overlaps an object of its class by 0.1, but too little to match.
  kDuplicate,   ///< It fits an object that a better candidate has found.
};

struct ErrorName {
  ErrorKind kind;
  const char* key;  ///< In JSON.
  const char* text;
};

inline constexpr std::array<ErrorName, 5> kErrorKinds{
    {{ErrorKind::kMissed, "missed", "missed"},
     {ErrorKind::kBackground, "background", "background"},
     {ErrorKind::kWrongClass, "wrong_class", "wrong class"},
     {ErrorKind::kLooseBox, "loose_box", "loose box"},
     {ErrorKind::kDuplicate, "duplicate", "duplicate"}}};

/// A number for each kind of error.
template <typename Number>
struct ByErrorKind {
  std::array<Number, kErrorKinds.size()> values{};

  Number& operator[](ErrorKind kind) { return values[static_cast<std::size_t>(kind)]; }
  Number operator[](ErrorKind kind) const { return values[static_cast<std::size_t>(kind)]; }
};

/// None of it depends on the threshold, because candidates are matched best first.
struct DiagnosedCandidate {
  std::optional<ErrorKind> error;     ///< Unset if it is right or ignored.
  std::optional<std::size_t> object;  ///< The one that it is about, among Evaluation::objects.
  double overlap = 0;                 ///< With that object.
  double most_overlap = 0;  ///< Of a false one, with any label, even one that is not scored.
};

struct DiagnosedObject {
  /// The best score of a candidate that finds it, names it wrongly or frames it loosely. At any
  /// threshold above this, the object is missed.
  std::optional<double> best_score;
  std::size_t size_band = 0;        ///< Among Diagnosis::sizes.
  std::size_t shape_band = 0;       ///< Among Diagnosis::shapes.
  std::optional<std::size_t> twin;  ///< Another object with nearly the same box.
};

/// The objects of like size or shape.
struct RecallBand {
  std::string name;
  int objects = 0;
  int found = 0;  ///< At the threshold.
};

/// Of one class or as a mean over those with objects, without COCO's cap, and from 0 to 1.
struct ErrorCosts {
  double average_precision = 0;  ///< At the evaluation's least overlap.
  /// What that would gain if only this kind were mended. The gains do not add up to what it lacks.
  ByErrorKind<double> gains;
  /// What AP50-95 would gain if all right and loose boxes fitted exactly.
  double box_fit = 0;
};

struct Diagnosis {
  static constexpr std::size_t kUsualShape = 2;

  std::vector<DiagnosedCandidate> candidates;  ///< In the evaluation's order, like the next two.
  std::vector<DiagnosedObject> objects;
  std::vector<ErrorCosts> class_costs;
  ErrorCosts costs;
  /// Candidates under it are faint. A scan's thousands of guesses touch nearly every object by
  /// chance, so they neither save one from being missed nor are mended. TIDE has no such floor.
  std::optional<double> least_serious_score;
  ByErrorKind<int> counts;        ///< At the threshold.
  std::vector<RecallBand> sizes;  ///< Smallest first. Some may be empty.
  /// From tall to wide, against the median shape of each object's class.
  std::vector<RecallBand> shapes;
};

/// Reads no picture.
Diagnosis diagnose(const Evaluation& evaluation);

}  // namespace haarvest
