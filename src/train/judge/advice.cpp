#include "train/judge/advice.h"

#include <algorithm>
#include <numbers>

#include "base/errors.h"
#include "evaluate/causes.h"
#include "image/subpixels.h"
#include "train/judge/trial.h"
#include "train/judge/verdict.h"

namespace haarvest {
namespace {

/// Under so many examples a class was poor in most trials.
constexpr std::size_t kFewObjects = 100;
/// The pictures that it learnt from are looked at only to tell causes apart.
constexpr std::size_t kMostLearnt = 80;
constexpr const char* kReport = "haarvest eval MODEL SET --report report.html";

/// Of the class's objects to learn from, smallest first. An empty name stands for all.
std::vector<double> learnt_sizes(const Corpus& corpus, const std::string& name) {
  std::vector<double> sizes;
  for (const std::size_t index : corpus.side(false)) {
    for (const auto& [box, class_index] : corpus[index].objects) {
      if (name.empty() || corpus.class_names()[class_index] == name)
        sizes.push_back(size_of(box.size()) / kSubpixels);
    }
  }
  std::ranges::sort(sizes);
  return sizes;
}

std::string blame_size(const Cascade& model, const std::string& subject,
                       const std::vector<double>& sizes) {
  constexpr double kTinySize = 12;
  if (sizes.empty()) return {};
  if (const IntegralCascade* cascade = model.integral()) {
    if (sizes[sizes.size() / 4] >= size_of(cascade->window) / std::numbers::sqrt2) return {};
    return fmt::format(
        "The likeliest cause is size: over a quarter of the objects are much smaller than the {} "
        "window. Run the same command with a smaller `window`, or with `features=channels`, which "
        "finds objects from 8 pixels.",
        to_text(cascade->window));
  }
  if (sizes[sizes.size() / 2] >= kTinySize) return {};
  return fmt::format(
      "The likeliest cause is size: half of the boxes of {} are under {} pixels. Take the pictures "
      "nearer, or at a higher resolution. To see the boxes: haarvest check SET --sheet boxes.png",
      subject, kTinySize);
}

std::string likeliest_cause(const Corpus& corpus, const TrainResult& result,
                            ProgressMonitor& monitor, const std::string& own_cause) {
  constexpr double kFitted = 0.8;
  constexpr double kClearGap = 0.1;
  if (!result.held_out) return own_cause;
  const Cascade& model = result.cascade.value();
  const ClassEvaluation& worst = weakest_class(*result.held_out);
  const auto index = static_cast<int>(&worst - result.held_out->classes.data());
  const std::string subject = worst.name.empty() ? "the object" : worst.name;
  const std::vector<double> sizes = learnt_sizes(corpus, worst.name);
  if (std::string cause = blame_size(model, subject, sizes); !cause.empty()) return cause;
  const auto stated = [](const std::string& cause, const std::string& remedy) {
    return fmt::format("The likeliest cause is {}. {} To see them: {}", cause, remedy, kReport);
  };
  constexpr const char* kBoxThem = "Give every object a box.";
  const auto file_of = [&](std::size_t scene) { return corpus[scene].scene->file.string(); };
  const Diagnosis diagnosis = diagnose(*result.held_out);
  const bool may_lack_boxes = suffers_from_background(diagnosis.class_costs[index]);
  std::string labels = blame_missing_boxes(*result.held_out, diagnosis, index, file_of);
  if (may_lack_boxes && !labels.empty()) return stated(labels, kBoxThem);
  // It was taught to reject these, so less is enough.
  const Evaluation learnt =
      Trial(corpus, corpus.side(false), model, monitor, kMostLearnt).evaluate(model);
  labels = blame_missing_boxes(learnt, diagnose(learnt), index, file_of, 0.75);
  if (may_lack_boxes && !labels.empty()) return stated(labels, kBoxThem);
  if (!own_cause.empty()) return own_cause;
  const Cause cause = costliest_cause(*result.held_out, diagnosis, index);
  // Any weakness ends in misses and false detections, so those two name no cause by themselves.
  if (cause.kind && cause.kind != ErrorKind::kMissed && cause.kind != ErrorKind::kBackground)
    return stated(cause.what, cause.remedy);
  if (const ClassEvaluation& own = learnt.classes[index];
      own.objects > 0 && own.uncapped_ap50 < std::min(kFitted, worst.uncapped_ap50 + kClearGap)) {
    return fmt::format(
        "The likeliest cause is that it has not learnt {} well: even in the pictures that it "
        "learnt from, its AP50 is {:.0f}%. It loses most to {}. A greater `effort` may help. To "
        "see whether the mistakes are its own or the labels': {}",
        subject, 100 * own.uncapped_ap50, cause.what, kReport);
  }
  return fmt::format(
      "The likeliest cause is that {} varies more than its {} show{}: the model knows those better "
      "than new ones. It loses most to {}. Label more pictures like the ones that it gets wrong. "
      "To "
      "see them: {}",
      subject, counted(sizes.size(), "example"), sizes.size() == 1 ? "s" : "", cause.what, kReport);
}

}  // namespace

std::vector<std::string> advise(const Corpus& corpus, const TrainOptions& options,
                                const TrainResult& result, ProgressMonitor& monitor,
                                const std::string& own_cause) {
  const bool hurried = result.stop == StopReason::kTimeLimit;
  const bool falls_short = result.quality == Quality::kPoor || result.quality == Quality::kFair;
  std::vector<std::string> advice;
  const auto add_if = [&](bool applies, std::string text) {
    if (applies) advice.push_back(std::move(text));
  };
  add_if(hurried,
         "It was hurried by the time limit; `resume=true` without one finishes it properly.");
  if (falls_short && !hurried)
    advice.push_back(likeliest_cause(corpus, result, monitor, own_cause));
  add_if(corpus.is_judged_on_learnt_videos(),
         "The held-out pictures come from a video that it also learnt from. Label another video, "
         "and measure it there: haarvest eval MODEL OTHER_SET");
  add_if(result.quality == Quality::kUnmeasured && !hurried && !corpus.has_held_out(),
         "Label at least a dozen pictures, so that some can be held out to measure it; or measure "
         "it on others: haarvest eval MODEL OTHER_SET");
  add_if(result.quality != Quality::kPoor && corpus.object_count() < kFewObjects,
         fmt::format("It learnt from {} only. More, in other light and poses, would find more.",
                     counted(corpus.object_count(), "object")));
  add_if(falls_short && options.flash_kilobytes > 0,
         "To see what the budget of flash costs, train once without `flash_kilobytes`.");
  add_if(!options.mirror && (falls_short || !corpus.has_held_out()),
         "If the object's mirror image is an object too, `mirror=true` doubles the examples.");
  return advice;
}

}  // namespace haarvest
