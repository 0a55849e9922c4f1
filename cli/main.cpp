#if __has_include(<malloc.h>)
#include <malloc.h>
#endif

#include <csignal>
#include <cstdio>
#include <new>

#include "base/errors.h"
#include "base/files.h"
#include "console.h"
#include "subcommands.h"

namespace {

using namespace haarvest;
using namespace haarvest::cli;

Status run(std::vector<std::string> arguments) {
  std::vector<Subcommand> subcommands;
  const auto add = [&](const char* heading, std::initializer_list<Subcommand (*)()> makers) {
    for (const auto make : makers) subcommands.emplace_back(make()).heading = heading;
  };
  add("Making a detector", {label_command, train_command, eval_command});
  add("Using a detector", {detect_command, track_command, redact_command, export_command});
  add("Preparing data", {check_command, convert_command, samples_command, practice_command});
  add("Working on a model", {inspect_command, recalibrate_command, recut_command});
  add("Classifiers", {fit_command, predict_command});
  add("Coming from OpenCV", {traincascade_command, createsamples_command});
  const Status status = run_program(subcommands, std::move(arguments));
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) fail("cannot write to standard output");
  return status;
}

/// Ends as the signal would have, but leaves no half-written file behind.
extern "C" void end_tidily(int signal) {
  remove_temporary_files();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// glibc would give each picture's memory back to the system, and fault it in again for the next.
void keep_freed_memory() {
#ifdef M_TRIM_THRESHOLD
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
}

}  // namespace

int main(int argc, char** argv) {
  keep_freed_memory();
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit is then an error like a full disk.
  for (const int signal : {SIGPIPE, SIGHUP, SIGINT, SIGTERM}) {
    if (std::signal(signal, end_tidily) == SIG_IGN)
      std::signal(signal, SIG_IGN);  // As under nohup.
  }
  try {
    std::vector<std::string> arguments(argv + 1, argv + argc);
    // Through a link called opencv_traincascade or opencv_createsamples, old scripts run unchanged.
    const std::string name = std::filesystem::path(argv[0]).filename().string();
    if (name.starts_with("opencv_")) arguments.insert(arguments.begin(), name.substr(7));
    keep_secret(arguments);
    return run(std::move(arguments));
  } catch (const OptionError& error) {
    say_errors({error.what()});
    return kWrongUsage;
  } catch (const std::bad_alloc&) {
    say_error("out of memory");
  } catch (const std::exception& error) {
    say_errors({error.what()});
  }
  return kFailed;
}
