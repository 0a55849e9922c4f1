#include "console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>

#include "base/addresses.h"
#include "base/format.h"
#include "base/stopwatch.h"
#include "frontend/catalogue.h"

namespace haarvest::cli {
namespace {

std::atomic<bool> stop_asked = false;
bool bar_shown = false;

/// Each address as it was typed, and as it is shown.
std::vector<std::pair<std::string, std::string>> secrets;

void write_out(std::string_view text) noexcept { std::fwrite(text.data(), 1, text.size(), stderr); }

void on_interrupt(int signal) {
  stop_asked = true;
  std::signal(signal, SIG_DFL);
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void show_status(std::string_view line) {
  static const bool on_terminal = isatty(STDERR_FILENO) != 0;
  static Stopwatch since_drawn;
  if (!on_terminal || (bar_shown && since_drawn.seconds() < 0.1)) return;
  since_drawn.lap();
  write_out(fmt::format("\r{}\x1B[K", line.substr(0, terminal_width() - 1)));
  bar_shown = true;
}

class Console final : public Observer {
 public:
  void note(std::string_view text) override { say(text); }
  void warn(std::string_view text) override { say(text); }
  void problem(std::string_view text) override {
    if (!text.empty()) say_error(presentable(text));
  }
  void progress(std::optional<double> fraction, std::string_view activity) override {
    fraction ? show_progress(*fraction, activity) : show_status(activity);
  }
  void allow_cancelling() override { catch_interrupts(); }
  bool cancelled() override { return interrupted(); }
};

}  // namespace

void end_progress() noexcept {
  if (bar_shown) write_out("\r\x1B[K");
  bar_shown = false;
}

void keep_secret(const std::vector<std::string>& arguments) {
  for (const std::string& argument : arguments) {
    const std::size_t start = start_of_host(argument);
    if (start != std::string::npos && start < argument.size())
      secrets.emplace_back(argument.substr(start - 1), without_secrets(argument).substr(start - 1));
  }
}

std::string presentable(std::string_view message) {
  std::string text(message);
  for (const auto& [typed, shown] : secrets) {
    for (std::size_t at = 0; (at = text.find(typed, at)) != std::string::npos; at += shown.size())
      text.replace(at, typed.size(), shown);
  }
  return spelt_for(FrontEnd::kCommandLine, text);
}

void say(std::string_view line) {
  end_progress();
  write_out(presentable(line) + "\n");
}

void say_error(std::string_view lines) noexcept {
  end_progress();
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    for (const std::string_view part :
         {std::string_view("haarvest: "), line, std::string_view("\n")})
      write_out(part);
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
  }
}

bool say_errors(const std::vector<std::string>& problems) {
  for (const std::string& problem : problems) say_error(presentable(problem));
  return !problems.empty();
}

void show_progress(double fraction, std::string_view activity) {
  constexpr int kBarWidth = 24;
  const std::string filled(static_cast<std::size_t>(std::clamp(fraction, 0.0, 1.0) * kBarWidth),
                           '#');
  show_status(fmt::format("[{:.<{}}] {:3.0f}% {}", filled, kBarWidth, 100 * fraction, activity));
}

void make_way_for_results() {
  static const bool on_terminal = isatty(STDOUT_FILENO) != 0;
  if (on_terminal) end_progress();
}

ProgressCallback progress_bar(std::string activity) {
  return [activity = std::move(activity)](std::size_t done, std::size_t total) {
    show_progress(static_cast<double>(done) / static_cast<double>(total), activity);
    return true;
  };
}

void catch_interrupts() {
  std::signal(SIGINT, on_interrupt);
  std::signal(SIGTERM, on_interrupt);
}

bool interrupted() { return stop_asked; }

Observer& console() {
  static Console console;
  return console;
}

}  // namespace haarvest::cli
