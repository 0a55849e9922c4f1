#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "haarvest/error.h"
#include "haarvest/image.h"
#include "haarvest/weak_classifier.h"

namespace haarvest {

inline constexpr int kMaxWindowSide = 1024;
/// OpenCV's detector rejects windows whose standard deviation does not exceed this.
inline constexpr float kOpenCvMinDeviation = 10;
/// The default threshold of a model that states none; about as strict as OpenCV's three neighbours.
inline constexpr float kDefaultMinScore = 20;

enum class FeatureType { kHaar, kLbp, kChannels };

struct WeightedRect {
  Rect rect;
  float weight = 0;
  bool operator==(const WeightedRect&) const = default;
};

/// Haar: a weighted sum of one to three rectangles, over the window's deviation and inner area.
/// LBP: one rectangle, the top left cell of a 3x3 grid; its weight means nothing.
struct Feature {
  std::vector<WeightedRect> rects;
  bool tilted = false;  ///< Turned by 45 degrees about each rectangle's (x, y), as in OpenCV.
  bool operator==(const Feature&) const = default;
};

/// Weak classifiers that add to the running total, then a checkpoint.
struct Stage {
  std::vector<WeakClassifier> weak;
  float threshold = 0;
  bool restart = true;  ///< Whether the total starts again from 0.
  /// In a stage tree, the stage that this one follows, or -1 for a root. Unset: the one before.
  std::optional<int> parent;

  /// Totals under this are rejected. The slack is OpenCV's, and lets a total equal the threshold.
  float limit() const { return threshold - 1e-5F; }
  bool operator==(const Stage&) const = default;
};

/// Names and values that say how a model was made, in order.
using Provenance = std::vector<std::pair<std::string, std::string>>;

/// A Haar or LBP cascade: stages of weak classifiers on sums over rectangles of a gray window.
struct IntegralCascade {
  Size window;
  FeatureType feature_type = FeatureType::kHaar;
  std::vector<Feature> features;
  std::vector<Stage> stages;
  /// Haar only: windows whose deviation, in gray levels, does not exceed this are rejected.
  float min_deviation = kOpenCvMinDeviation;
  /// For a long object that was trained turned out of its window: the size that it then covers.
  /// Windows anywhere along it look alike, and are merged as if they had this size. Empty: the
  /// window.
  Size extent;
  /// So many first stages run on a coarse grid of places and sizes, and the whole cascade only near
  /// the windows that pass them. 0: it runs on every window.
  int coarse_stages = 0;

  int weak_count() const;
  bool has_stage_tree() const;
  bool has_tilted_features() const;
  bool operator==(const IntegralCascade&) const = default;
};

/// What holds for a model as a whole.
struct ModelInfo {
  std::vector<std::string> classes;    ///< What it tells apart. Empty for one unnamed class.
  float min_score = kDefaultMinScore;  ///< The default threshold on a detection's score.
  Provenance provenance;
  bool uses_colour = false;
  bool needs_colour = false;  ///< It failed on gray copies of its held-out pictures.
  /// The root of the area of its smaller training pictures, in pixels. 0 if that is not known.
  int picture_size = 0;

  bool operator==(const ModelInfo&) const = default;
};

/// A proposer and its refiners. Branches are not open to programs; docs/formats.md describes their
/// saved form.
struct Branch;

/// A valid, immutable model. Copies share the data, and any number of threads may use one.
class Cascade {
 public:
  /// Both throw Error, naming the faulty part, unless every index, rectangle and number is sound.
  explicit Cascade(IntegralCascade cascade, ModelInfo info = {});
  Cascade(std::vector<Branch> branches, ModelInfo info);

  const ModelInfo& operator*() const { return *info_; }
  const ModelInfo* operator->() const { return info_.get(); }
  const std::vector<Branch>& branches() const { return *branches_; }
  /// Null unless it is a Haar or LBP model.
  const IntegralCascade* integral() const;
  FeatureType feature_type() const;
  int weak_count() const;
  /// Whether a score is the chance that the detection is right. If not, it is a strength, which
  /// runs from 0 up without limit.
  bool gives_confidences() const;
  bool operator==(const Cascade& other) const;

 private:
  std::shared_ptr<const std::vector<Branch>> branches_;
  std::shared_ptr<const ModelInfo> info_;
};

/// Empty unless the model was saved by a run that did not end. Then it says what the model cannot
/// do, and how to finish it.
std::string why_unfinished(const Cascade& model);

/// The model of the object's mirror image: a left profile from a right one. A tilted feature that
/// touches the window's left edge moves by a pixel; all else is exact.
Cascade mirrored(const Cascade& cascade);

enum class ModelFormat { kJson, kOpenCv, kOpenCvOld };

/// Loads model JSON or OpenCV XML of either layout, gzipped or not. A bare name that is no file is
/// the built-in "face" or "face-any-pose", or one of OpenCV's stock cascades, with or without
/// "haarcascade_" and ".xml".
Cascade load_cascade(const std::filesystem::path& name);

/// The same from text in memory. `name` stands for it in errors.
Cascade parse_cascade(std::string_view text, const std::string& name = "model");

/// kOpenCv for a name that ends in .xml, else kJson.
ModelFormat format_for(const std::filesystem::path& file);

/// Throws Error, with the training option that would fit, if the format cannot hold the model.
std::string format_cascade(const Cascade& cascade, ModelFormat format);

/// Creates the folder and replaces the file atomically: a failure leaves any old file as it was.
void save_cascade(const Cascade& cascade, const std::filesystem::path& file, ModelFormat format);
void save_cascade(const Cascade& cascade, const std::filesystem::path& file);

}  // namespace haarvest
