#include "track/tally.h"

#include <algorithm>

#include "base/errors.h"

namespace haarvest {
namespace {

/// A fault is told if it could change a count by more than this share.
constexpr double kTolerance = 0.02;
/// Signs that ordinary scenes show too are told from these shares.
constexpr double kManyObjects = 0.2;
constexpr double kManyStrays = 0.33;
constexpr int kLeastStrays = 5;

}  // namespace

void Tally::add(const Track& track, bool is_fast) {
  detections_ += track.sure_detections();
  if (track.id == 0) {
    strays_ += track.sure_detections();
    certain_strays_ += track.certain_detections();
    return;
  }
  ++objects_;
  fast_ += is_fast ? 1 : 0;
  ambiguous_ += track.is_ambiguous ? 1 : 0;
  changing_ += track.keeps_changing() ? 1 : 0;
  faint_ += track.is_faint() && track.way() > 1 ? 1 : 0;
}

std::string Tally::doubt(bool skips_frames) const {
  const char* cure = skips_frames ? "Leave out `interval`, so that more frames are searched."
                                  : "A higher frame rate or a wider view would help.";
  const double tolerance = kTolerance * objects_;
  if (skips_frames && fast_ > tolerance)
    return fmt::format("Objects move so fast that some may pass between two searches. {}", cure);
  if (std::max(ambiguous_, changing_) > std::max(kManyObjects * objects_, 1.0)) {
    return fmt::format(
        "Objects move too far between frames to be told from their neighbours, so identities and "
        "counts may be wrong. {}",
        cure);
  }
  if ((2 * fast_ > objects_ && certain_strays_ > tolerance) ||
      (strays_ >= kLeastStrays && strays_ > kManyStrays * detections_)) {
    return fmt::format(
        "{} of {} could not be joined to an object. Unless they are false, objects move too far "
        "between frames to be told apart, and counts are too low. {}",
        strays_, counted(detections_, "detection"), cure);
  }
  if (faint_ > tolerance) {
    return fmt::format(
        "{} of {} never scored much over the threshold, and may be false. Look at them, and if "
        "they are, raise `min_score`.",
        faint_, counted(objects_, "object"));
  }
  return {};
}

}  // namespace haarvest
