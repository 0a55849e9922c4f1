#include "train/integral/sample_supply.h"

#include <cmath>

#include "base/errors.h"
#include "base/text.h"
#include "model/provenance.h"
#include "options/words.h"
#include "propose/integral/family.h"

namespace haarvest {
namespace {

/// Pieces of background to stand round crops that have no margin: too many to be learnt.
constexpr std::size_t kFillers = 1024;

/// OpenCV's limit keeps a model fit for export; one of bins never is, and finds more with half of
/// it. Either gives way if it would cost more than the odd object, even in poorer light.
double choose_min_deviation(const Positives& positives, const CascadePlan& plan) {
  constexpr double kOddObjects = 0.02;
  constexpr double kPoorerLight = 1.5;
  const double usual = kOpenCvMinDeviation / (plan.has_bins ? 2 : 1);
  const double dim = positives.deviation_quantile(kOddObjects);
  return dim >= kPoorerLight * usual ? usual : std::max(std::floor(dim) / 2, 0.5);
}

void check_contrast(const Positives& positives, float min_deviation,
                    const ProgressMonitor& monitor) {
  if (positives.deviation_quantile(0.5) <= min_deviation) {
    fail(
        "most of the objects count as flat: their deviation is at most {} gray levels. Check the "
        "boxes, or train a .json model, which lowers that limit to suit them",
        min_deviation);
  }
  if (positives.deviation_quantile(0.1) <= min_deviation) {
    monitor.note(fmt::format(
        "Over a tenth of the objects have a deviation of at most {}, and count as flat. A "
        ".json model can lower that limit.",
        min_deviation));
  }
}

/// Empty unless jitter turns the object's ends right out of the window.
Size extent_for(Size window, const Jitter& jitter) {
  const auto [shorter, longer] = std::minmax(window.width, window.height);
  const auto swing = static_cast<int>(longer * std::sin(radians(std::min(jitter.rotation, 90.0))));
  if (swing <= shorter) return {};
  const int across = std::min(shorter + swing, longer);
  return window.width > window.height ? Size{longer, across} : Size{across, longer};
}

std::string objects_in_pictures(const Positives& positives) {
  return counted(positives.object_count(), "object") + " in " +
         counted(positives.picture_count(), "picture");
}

}  // namespace

SampleSupply::SampleSupply(Corpus& corpus, const CascadePlan& plan, std::size_t taken_bytes,
                           const ProgressMonitor& monitor)
    : positives_(corpus, plan),
      counts_(plan_sample_counts(plan, positives_.object_count() * (plan.mirror ? 2 : 1),
                                 positives_.bytes() + corpus.bytes_in_hand())),
      backgrounds_(corpus, plan, counts_.cache_bytes - std::min(taken_bytes, counts_.cache_bytes),
                   monitor),
      miner_(backgrounds_, plan) {
  if (positives_.is_endless()) positives_.set_fillers(miner_.fillers(kFillers));
  monitor.note(fmt::format("Training a {} {} cascade on {}, against {} ({:.3g} megapixels).",
                           to_text(plan.window), name_in(kMethodNames, plan.method),
                           objects_in_pictures(positives_),
                           counted(backgrounds_.count(), "background"),
                           static_cast<double>(backgrounds_.pixels()) / 1e6));
  const auto gives_background = [](const CorpusPicture& p) {
    return !p.objects.empty() && !p.is_from_validation_split && is_roomy(p);
  };
  if (const std::size_t scenes = corpus.where(gives_background).size(); scenes > 0) {
    monitor.note(fmt::format(
        "The unlabelled parts of {} count as background, so every object in them needs a box.",
        counted(scenes, "annotated picture")));
  }
}

IntegralCascade empty_cascade(const CascadePlan& plan, const SampleSupply& supply,
                              const ProgressMonitor& monitor, Provenance& notes) {
  const Positives& positives = supply.positives();
  const Backgrounds& backgrounds = supply.backgrounds();
  const double min_deviation =
      plan.min_deviation ? *plan.min_deviation : choose_min_deviation(positives, plan);
  IntegralCascade cascade{.window = plan.window,
                          .feature_type = plan.features,
                          .min_deviation = static_cast<float>(min_deviation),
                          .extent = extent_for(plan.window, plan.jitter)};
  notes = plan.provenance;
  if (traits_of(plan.features).normalised) {
    check_contrast(positives, cascade.min_deviation, monitor);
    note(notes, "min_deviation", min_deviation);
  }
  if (plan.method != Method::kViolaJones) note(notes, "working_set", supply.counts().working_set);
  note(notes, "positive_samples", supply.counts().positives);
  note(notes, "negative_samples", supply.counts().negatives);
  note(notes, "positives",
       fmt::format("{} (checksum {:08x})", objects_in_pictures(positives), positives.checksum()));
  note(notes, "backgrounds",
       fmt::format("{} of {} (checksum {:08x})", counted(backgrounds.count(), "picture"),
                   counted(backgrounds.pixels(), "pixel"), backgrounds.checksum()));
  return cascade;
}

}  // namespace haarvest
