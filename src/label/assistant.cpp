#include "label/assistant.h"

#include <algorithm>
#include <chrono>
#include <set>

#include "base/errors.h"
#include "base/random.h"
#include "frontend/catalogue.h"
#include "haarvest/media.h"
#include "train/judge/verdict.h"

namespace haarvest::label {
namespace {

namespace fs = std::filesystem;

/// Pictures with objects that the first model needs.
constexpr int kFirstPictures = 3;
/// It trains again once the pictures have grown by this ratio, or a new class has a box.
constexpr double kGrowth = 1.3;
/// Shares of the usual effort: proposals that come soon are worth more than slightly better ones.
constexpr double kFirstEffort = 0.1;
constexpr double kLaterEffort = 0.25;
/// Of very large pictures, fewer are compared, so that the page stays quick.
constexpr std::chrono::milliseconds kChoosingTime{300};

fs::path free_name(const fs::path& wanted) {
  fs::path name = wanted;
  for (int copy = 2; fs::exists(name); ++copy) {
    name.replace_filename(
        fmt::format("{}-{}{}", wanted.stem().string(), copy, wanted.extension().string()));
  }
  return name;
}

int pictures_with_objects(const TrainingData& data) {
  return static_cast<int>(
      std::count_if(data.positives.begin(), data.positives.end(),
                    [](const Scene& scene) { return !scene.objects({}).empty(); }));
}

}  // namespace

Assistant::Assistant(Store& store, TrainOptions options, fs::path output)
    : store_(store),
      options_(std::move(options)),
      output_(std::move(output)),
      thread_([this](const std::stop_token& stop) { work(stop); }) {}

Assistant::~Assistant() = default;

Assistant::State Assistant::state() const {
  const std::scoped_lock hold(mutex_);
  State state = state_;
  state.busy |= changed_ || state.finishing;
  return state;
}

void Assistant::notice_change(bool thorough) {
  const std::scoped_lock hold(mutex_);
  changed_ = true;
  outdated_ |= thorough;
  if (thorough) detector_.reset();
  wake_.notify_one();
}

void Assistant::train_final_model() {
  const std::scoped_lock hold(mutex_);
  state_.finishing = true;
  wake_.notify_one();
}

Assistant::Progress Assistant::progress() const {
  Progress now;
  store_.view([&](const Shown& shown) {
    for (const Sheet& sheet : shown.sheets) {
      if (sheet.status != Status::kDone) continue;
      bool has_object = false;
      for (const auto& [box, fields] : sheet.boxes) {
        if (!box.ignored) now.classes.insert(box.name);
        has_object |= !box.ignored;
      }
      ++now.pictures;
      now.with_objects += has_object ? 1 : 0;
    }
  });
  return now;
}

bool Assistant::is_due(const Progress& now) const {
  return now.with_objects >= kFirstPictures &&
         (outdated_ || !detector_ ||
          now.pictures >= learnt_.pictures + (kGrowth - 1) * state_.learnt_from + 1 ||
          !std::ranges::includes(learnt_.classes, now.classes));
}

void Assistant::work(const std::stop_token& stop) {
  std::unique_lock hold(mutex_);
  while (wake_.wait(hold, stop, [&] { return changed_ || state_.finishing; }) &&
         !stop.stop_requested()) {
    const bool finishing = state_.finishing;
    changed_ = false;
    state_.busy = true;
    state_.fraction = 0;
    hold.unlock();
    const Progress now = progress();
    hold.lock();
    state_.busy = finishing || is_due(now);
    if (!state_.busy) continue;
    outdated_ = false;
    hold.unlock();
    std::string problem;
    try {
      finishing ? finish(stop) : learn(now, stop);
    } catch (const std::exception& error) {
      problem = spelt_for(FrontEnd::kCommandLine, error.what());
    }
    hold.lock();
    state_.problem = problem;
    state_.busy = false;
    if (finishing) state_.finishing = false;
  }
}

TrainResult Assistant::run(const TrainingData& data, const TrainOptions& options,
                           const std::stop_token& stop) {
  return train(data, options, {.progress = [&](const TrainProgress& progress) {
                 const std::scoped_lock hold(mutex_);
                 state_.fraction = progress.fraction;
                 return !stop.stop_requested();
               }});
}

void Assistant::learn(const Progress& now, const std::stop_token& stop) {
  std::vector<std::string> problems;  // The rest of the set is good enough to propose with.
  const TrainingData data = store_.training_data(problems);
  if (pictures_with_objects(data) < kFirstPictures) return;
  TrainOptions options = options_;
  options.effort = std::min(options.effort, state().models == 0 ? kFirstEffort : kLaterEffort);
  const TrainResult result = run(data, options, stop);
  const std::scoped_lock hold(mutex_);
  if (result.stop == StopReason::kCancelled || outdated_) return;
  detector_.emplace(*result.cascade);
  state_.learnt_from = static_cast<int>(data.positives.size());
  learnt_ = now;
  ++state_.models;
}

void Assistant::finish(const std::stop_token& stop) {
  if (progress().with_objects == 0)
    fail("there is nothing to train on yet: finish some pictures that have objects");
  std::vector<std::string> problems;
  const TrainingData data = store_.training_data(problems);
  fail_if_any(problems);
  const TrainResult result = run(data, options_, stop);
  if (result.stop == StopReason::kCancelled) return;
  const fs::path file = free_name(output_);
  save_cascade(*result.cascade, file);
  std::vector<std::string> ending = closing_lines(result, file.string());
  for (std::string& line : ending) line = spelt_for(FrontEnd::kCommandLine, line);
  const std::scoped_lock hold(mutex_);
  state_.ending = std::move(ending);
  ++state_.finals;
}

std::optional<std::vector<Box>> Assistant::propose(std::size_t index) {
  std::unique_lock hold(mutex_);
  if (!detector_) return std::nullopt;
  const Detector detector = *detector_;
  hold.unlock();
  Picture picture = read_picture(store_.picture_file(index));
  // One gray picture among colour ones is still to be labelled.
  if (!picture.has_colour()) picture.cb = picture.cr = GrayImage(picture.size(), 128);
  std::vector<Box> boxes;
  for (const Detection& found : detector.detect(picture)) {
    const Rect& box = found.box;
    boxes.push_back({{1.0 * box.x, 1.0 * box.y, 1.0 * box.width, 1.0 * box.height, false, false,
                      detector.cascade()->classes[found.class_index], found.score}});
  }
  hold.lock();
  return proposals_[index] = std::move(boxes);
}

std::optional<std::vector<Box>> Assistant::take_proposals(std::size_t index) {
  const std::scoped_lock hold(mutex_);
  auto node = proposals_.extract(index);
  if (!node) return std::nullopt;
  return std::move(node.mapped());
}

std::optional<std::size_t> Assistant::next_picture(const std::vector<std::size_t>& passed_over,
                                                   std::size_t choices) {
  const std::set<std::size_t> passed(passed_over.begin(), passed_over.end());
  std::optional<std::size_t> next;
  std::vector<std::size_t> candidates;
  store_.view([&](const Shown& shown) {
    for (const std::size_t index : Random(options_.seed).permutation(shown.sheets.size())) {
      const Status status = shown.sheets[index].status;
      if (status == Status::kDone || shown.gone[index] || passed.contains(index)) continue;
      if (status == Status::kDraft) {
        next = index;
        return;
      }
      if (candidates.size() < choices) candidates.push_back(index);
    }
  });
  if (next) return next;

  const auto deadline = std::chrono::steady_clock::now() + kChoosingTime;
  double greatest = 0;
  for (const std::size_t index : candidates) {
    double doubt = 0;
    try {
      for (const Box& box : propose(index).value_or(std::vector<Box>()))
        doubt += 1 - box.annotation.confidence.value_or(1);
    } catch (const Error&) {
      return index;  // Opening it tells the user what is wrong.
    }
    if (!next || doubt > greatest) next = index;
    greatest = std::max(greatest, doubt);
    if (std::chrono::steady_clock::now() > deadline) break;
  }
  return next;
}

}  // namespace haarvest::label
