#include "label/session.h"

#include <utility>

#include "base/addresses.h"
#include "base/errors.h"
#include "base/files.h"
#include "dataset/folders.h"
#include "jobs/input_files.h"
#include "jobs/saved_labels.h"
#include "jobs/video_frames.h"
#include "train/options.h"

namespace haarvest::label {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const std::vector<Scene>& scenes) {
  const Folders folders;
  fs::path folder = folders.absolute(scenes.front().file).parent_path();
  for (const Scene& scene : scenes) folder = common_folder(folder, folders.absolute(scene.file));
  return fs::proximate(folder);
}

}  // namespace

OptionList describe(SessionOptions& options) {
  return describe(options.training)
      .only({"mirror", "rotation", "effort", "seed", "threads", "memory"});
}

Session::Session(SessionOptions options, Observer& observer) {
  constexpr int kMostFrames = 2000;
  fs::path folder = options.source;
  if (options.frames) require_range("`frames`", *options.frames, 1, kMostFrames);
  require_range("`port`", options.port, 0, 65535);
  require_option(format_for(options.output) == ModelFormat::kJson,
                 "the model must be NAME.json; `train` makes cascades for OpenCV");
  require_option(!is_stream(folder) && !fs::is_fifo(folder),
                 "{}: a stream or a camera cannot be labelled; record it, and name the file",
                 without_secrets(folder.string()));
  if (!options.output.empty()) require_writable(options.output);
  if (has_frames(folder)) {
    const FrameFolder frames =
        frame_folder_of(folder, options.frames, options.training.threads, observer);
    folder = frames.path;
    is_partial_ = frames.is_partial;
  } else {
    require_option(!options.frames, "`frames` is for a video, which {} is not", folder.string());
  }
  const std::vector<Scene> proposals = fs::is_regular_file(folder) && !is_picture_name(folder)
                                           ? read_regions(folder, observer)
                                           : std::vector<Scene>();
  if (!proposals.empty()) folder = folder_of(proposals);
  store_.emplace(folder, proposals);
  options.training.method = Method::kBootstrap;
  observer.allow_cancelling();
  assistant_.emplace(*store_, options.training,
                     options.output.empty() ? folder / "haarvest-model.json" : options.output);
  const Server& server = server_.emplace(*store_, *assistant_, options.port);
  address_ = server.address();
  invitation_ = server.invitation();
}

std::vector<std::string> Session::opening_notes() const {
  std::vector<std::string> notes = store_->notes();
  notes.push_back(fmt::format("{} to label. Each change is saved in {}.",
                              counted(store_->size(), "picture"), store_->labels_file().string()));
  return notes;
}

std::vector<std::string> Session::take_news() {
  if (!assistant_) return {};
  const Assistant::State state = assistant_->state();
  if (std::exchange(finals_told_, state.finals) == state.finals) return {};
  return state.ending;
}

void Session::close() {
  server_.reset();
  if (store_) store_->flush();
  assistant_.reset();
  store_.reset();
}

}  // namespace haarvest::label
