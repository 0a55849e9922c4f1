#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>

#include "console.h"
#include "label/session.h"
#include "subcommands.h"

namespace haarvest::cli {
namespace {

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

class LabelAction final : public Action {
 public:
  void declare(Command& command) override {
    command
        .option(
            "folder", options_.source,
            "The pictures, whose labels are kept there too; a video; or what --save-labels wrote")
        .required();
    command.option(
        "-o,--output", options_.output,
        "The final model; a name that is taken gets a number [FOLDER/haarvest-model.json]");
    command
        .option("--frames", frames_,
                "The most frames to take from a video [a tenth, from 20 to 100]")
        .automatic();
    command.option("--port", options_.port, "The port on this machine [any that is free]")
        .automatic();
    command.flag("--no-browser", browser_, "Only print the page's address", false);
    command.options(describe(options_));
  }

  Status run(const Command& command) override {
    if (command.given("--frames")) options_.frames = frames_;
    std::signal(SIGPIPE, SIG_IGN);  // A tab may close while it is being answered.
    label::Session session(options_, console());
    end_progress();
    std::puts(session.address().c_str());
    std::fflush(stdout);
    for (const std::string& note : session.opening_notes()) say(note);
    const bool opened = browser_ && open_in_browser(session.invitation());
    say(opened ? "That page is opening. Ctrl-C stops." : "Open that address. Ctrl-C stops.");
    while (!interrupted()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      for (const std::string& line : session.take_news()) say(line);
    }
    session.close();
    return session.is_partial() ? kFailed : kDone;
  }

 private:
  label::SessionOptions options_;
  int frames_ = 0;
  bool browser_ = true;
};

}  // namespace

Subcommand label_command() {
  return {"label", "Label photographs or a video in the browser, with a detector that learns",
          "  haarvest label photos/\n  haarvest label photos/ --mirror -o birds.json\n"
          "  haarvest label clip.mp4",
          std::make_unique<LabelAction>()};
}

}  // namespace haarvest::cli
