#pragma once

#include <algorithm>
#include <optional>

#include "base/names.h"
#include "model/deep_channels.h"
#include "propose/proposer.h"
#include "refine/tree_heads.h"

namespace haarvest {

inline constexpr Names<FeatureType, 3> kFamilyNames{{{"haar", FeatureType::kHaar},
                                                     {"lbp", FeatureType::kLbp},
                                                     {"channels", FeatureType::kChannels}}};

/// The odds against a detection are exp(-(score * slope / kLogOddsUnit + offset)) + least_odds, all
/// in kLogOddsUnit.
struct Calibration {
  int slope = channels::kLogOddsUnit * 3 / 4;
  int offset = -channels::kLogOddsUnit;
  int least_odds = 0;  ///< Few held-out pictures cannot show that any score is nearly always right.

  /// In kLogOddsUnit, without `least_odds`.
  double log_odds(double score) const { return score * slope / channels::kLogOddsUnit + offset; }

  bool operator==(const Calibration&) const = default;
};

/// A branch's share in the model's deep channels, which propose and refine beside its trees.
struct DeepPart {
  std::shared_ptr<const DeepChannels> channels;
  Beliefs beliefs = kUsualBeliefs;
  Calibration cascade_calibration;  ///< The branch's when it runs without them.

  bool operator==(const DeepPart& other) const {
    return *channels == *other.channels && beliefs == other.beliefs &&
           cascade_calibration == other.cascade_calibration;
  }
};

/// A proposer and its refiners, for classes of like shape and size.
struct Branch {
  Proposer proposer;
  std::vector<channels::TreeHeads> refiners;  ///< Each proposal passes them in turn.
  std::vector<int> classes{0};
  /// Of its objects in the training pictures, with a margin. Unset for a Haar or LBP cascade and a
  /// deep pyramid, which search all the sizes that the options allow.
  std::optional<SizeRange> sizes;
  /// A box is dropped if a better one overlaps it by this percentage (intersection over union).
  int suppression = 45;
  std::optional<Calibration> calibration;  ///< Unset if scores are strengths.
  bool mirrored = false;                   ///< It runs on the picture's mirror image.
  std::optional<DeepPart> deep;

  /// For a branch that is known to have one.
  const channels::ChannelCascade& channel_cascade() const {
    return std::get<channels::ChannelCascade>(proposer);
  }
  /// Model files and the C export hold one. It has no trees if the branch has no refiner.
  channels::TreeHeads first_refiner() const {
    return refiners.empty() ? channels::TreeHeads() : refiners.front();
  }
  bool operator==(const Branch&) const = default;
};

/// An unnamed class counts as one.
inline int class_count(const ModelInfo& info) {
  return std::max(static_cast<int>(info.classes.size()), 1);
}

/// The model's Haar or LBP cascade. If it has none, the Error is `refusal`, followed by "channel
/// features" and the options that would do.
const IntegralCascade& require_integral(const Cascade& model, std::string_view refusal);

/// Each is null if it has none.
const deep::DeepPyramid* pyramid_of(const Cascade& model);
const DeepChannels* deep_channels_of(const Cascade& model);

/// The model as it runs with its trees alone, with their own calibration, threshold and figures.
Cascade without_deep_channels(const Cascade& model);

/// With the thresholds of every proposer raised by so many spreads of their totals.
Cascade stricter(const Cascade& model, double spreads);

}  // namespace haarvest
