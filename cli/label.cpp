#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <chrono>
#include <csignal>

#include "base/addresses.h"
#include "base/errors.h"
#include "base/files.h"
#include "console.h"
#include "dataset/folders.h"
#include "label/server.h"
#include "saved_labels.h"
#include "subcommands.h"
#include "train/options.h"
#include "video.h"
#include "video_frames.h"

namespace haarvest::cli {
namespace {

namespace fs = std::filesystem;

/// False if there is no program to ask.
bool open_in_browser(std::string address) {
  std::string program = "xdg-open";
  const std::array<char*, 3> words{program.data(), address.data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_WRONLY, 0);
  const bool started =
      posix_spawnp(nullptr, words[0], &actions, nullptr, words.data(), environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  return started;
}

fs::path common_folder(const std::vector<Scene>& scenes) {
  fs::path folder = Folders().absolute(scenes.front().file).parent_path();
  for (const Scene& scene : scenes) {
    const fs::path file = Folders().absolute(scene.file);
    while (*file.lexically_relative(folder).begin() == "..") folder = folder.parent_path();
  }
  return fs::proximate(folder);
}

/// A GIF file of one frame is a picture.
bool has_frames(const fs::path& source) {
  return is_video(source) && (!is_picture_name(source) || read_picture_header(source).pages > 1);
}

class LabelAction final : public Action {
 public:
  void declare(Command& command) override {
    command
        .option(
            "folder", folder_,
            "The pictures, whose labels are kept there too; a video; or what --save-labels wrote")
        .required();
    command.option(
        "-o,--output", output_,
        "The final model; a name that is taken gets a number [FOLDER/haarvest-model.json]");
    command
        .option("--frames", frames_,
                "The most frames to take from a video [a tenth, from 20 to 100]")
        .automatic();
    command.option("--port", port_, "The port on this machine [any that is free]").automatic();
    command.flag("--no-browser", browser_, "Only print the page's address", false);
    command.options(
        describe(options_).only({"mirror", "rotation", "effort", "seed", "threads", "memory"}));
  }

  Status run(const Command& command) override {
    constexpr int kMostFrames = 2000;
    const std::optional<int> count =
        command.given("--frames") ? std::optional(frames_) : std::nullopt;
    if (count) require_range("--frames", *count, 1, kMostFrames);
    require_range("--port", port_, 0, 65535);
    require_option(format_for(output_) == ModelFormat::kJson,
                   "the model must be NAME.json; `train` makes cascades for OpenCV");
    require_option(!is_stream(folder_) && !fs::is_fifo(folder_),
                   "{}: a stream or a camera cannot be labelled; record it, and name the file",
                   without_secrets(folder_.string()));
    if (!output_.empty()) require_writable(output_);
    Status status = kDone;
    if (has_frames(folder_)) {
      const FrameFolder frames = frame_folder_of(folder_, count, options_.threads);
      folder_ = frames.path;
      if (frames.is_partial) status = kFailed;
    } else {
      require_option(!count, "--frames is for a video, which {} is not", folder_.string());
    }
    const std::vector<Scene> proposals = fs::is_regular_file(folder_) && !is_picture_name(folder_)
                                             ? read_regions(folder_)
                                             : std::vector<Scene>();
    if (!proposals.empty()) folder_ = common_folder(proposals);
    label::Store store(folder_, proposals);
    if (output_.empty()) output_ = folder_ / "haarvest-model.json";
    options_.method = Method::kBootstrap;
    std::signal(SIGPIPE, SIG_IGN);  // A tab may close while it is being answered.
    catch_interrupts();
    label::Assistant assistant(store, options_, output_);
    std::optional<label::Server> server(std::in_place, store, assistant, port_);
    fmt::print("{}\n", server->address());
    std::fflush(stdout);
    for (const std::string& note : store.notes()) say(note);
    const bool opened = browser_ && open_in_browser(server->address());
    say(fmt::format("{} to label {}. Each change is saved in {}. Ctrl-C stops.",
                    opened ? "That page is opening" : "Open that address",
                    counted(store.size(), "picture"), store.labels_file().string()));
    for (int told = 0; !interrupted();) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      const label::Assistant::State state = assistant.state();
      if (std::exchange(told, state.finals) == state.finals) continue;
      for (const std::string& line : state.ending) say(line);
    }
    server.reset();
    store.flush();
    return status;
  }

 private:
  fs::path folder_;
  fs::path output_;
  int frames_ = 0;
  int port_ = 0;
  bool browser_ = true;
  TrainOptions options_;
};

}  // namespace

Subcommand label_command() {
  return {"label", "Label photographs or a video in the browser, with a detector that learns",
          "  haarvest label photos/\n  haarvest label photos/ --mirror -o birds.json\n"
          "  haarvest label clip.mp4",
          std::make_unique<LabelAction>()};
}

}  // namespace haarvest::cli
