#include "classify/memory.h"

#include <algorithm>
#include <cmath>

#include "base/bytes.h"
#include "base/errors.h"
#include "model/class_layout.h"
#include "propose/integral/pool.h"

namespace haarvest {
namespace {

/// The program with its picture libraries, and the screen of Haar features.
constexpr double kBaseBytes = 70 * kMegabyte;
/// Of what is left. Boosting takes far less than the features, unless there are many classes.
constexpr double kSampleShare = 0.7;
/// A stored feature's value and its level.
constexpr double kBytesPerValue = 5;
/// A question's label, weights and scores, and a round's moments, outputs and lists of rows.
constexpr double kBytesPerQuestion = 64;
/// An image's record, name and heap block.
constexpr double kImageOverhead = 200;

void require_within(int budget_megabytes, double bytes, const char* remedy) {
  require_option(budget_megabytes == 0 || bytes <= budget_megabytes * kMegabyte,
                 "this fit needs about {:.0f} MB, and the budget is {} MB; raise "
                 "`memory_megabytes`, or use {}",
                 std::ceil(bytes / kMegabyte), budget_megabytes, remedy);
}

constexpr const char* kImageRemedy = "a smaller size or fewer jittered copies";

}  // namespace

double bytes_per_image(const InputSchema& schema) {
  const Size size = schema.image_size;
  const auto pixels = static_cast<double>(size.area());
  if (schema.image_features == ImageFeatures::kHaar ||
      schema.image_features == ImageFeatures::kLbp) {
    const bool tilted = schema.image_features == ImageFeatures::kHaar &&
                        FeaturePool(size, FeatureType::kHaar, schema.haar).has_tilted();
    return kImageOverhead + pixels +
           sizeof(std::uint32_t) * (size.width + 1.0) * (size.height + 1) * (tilted ? 2 : 1);
  }
  const std::vector<GrayImage> one{GrayImage(size)};
  const auto features =
      static_cast<double>(image_features(one, schema.image_features)->feature_count());
  // The pixels are held as floats too while the features are made.
  return kImageOverhead + pixels * (1 + sizeof(float)) + kBytesPerValue * features;
}

double bytes_for_samples(int budget_megabytes) {
  return budget_megabytes == 0 ? HUGE_VAL
                               : kSampleShare * (budget_megabytes * kMegabyte - kBaseBytes);
}

void require_memory(int budget_megabytes, std::size_t images, const InputSchema& schema) {
  require_within(budget_megabytes,
                 kBaseBytes + static_cast<double>(images) * bytes_per_image(schema), kImageRemedy);
}

void require_memory(int budget_megabytes, const SampleSource& samples, const FitContext& context,
                    const FitOptions& options) {
  constexpr double kLevelsKeptByTree = 600;  // For features that are computed on demand.
  const bool images = context.schema.kind == InputSchema::Kind::kImages;
  const auto count = static_cast<double>(samples.labels().size());
  const double each =
      images ? bytes_per_image(context.schema) + kLevelsKeptByTree
             : kBytesPerValue * static_cast<double>(samples.features().feature_count());
  const ClassLayout layout(context.classes.size(), options.multiclass);
  const double questions = count * static_cast<double>(layout.sequence_count() * layout.width());
  const bool keeps_outputs =
      options.boost.algorithm == Boosting::kFloat || options.boost.algorithm == Boosting::kTcacu;
  const double kept = keeps_outputs ? static_cast<double>(sizeof(float)) * options.rounds : 0;
  require_within(budget_megabytes,
                 kBaseBytes + count * each + questions * (kBytesPerQuestion + kept),
                 keeps_outputs ? "fewer `rounds`, since this algorithm keeps each one's outputs"
                 : images      ? kImageRemedy
                               : "fewer rows or columns");
}

}  // namespace haarvest
