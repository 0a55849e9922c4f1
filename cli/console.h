#pragma once

// Standard error: messages and the progress bar. Results go to standard output.

#include <string>
#include <string_view>
#include <vector>

#include "haarvest/evaluate.h"
#include "jobs/observer.h"

namespace haarvest::cli {

/// Takes note of the addresses among these, wherever they were given.
void keep_secret(const std::vector<std::string>& arguments);
/// With options spelt as they are typed, and without the passwords of those addresses.
std::string presentable(std::string_view message);

void say(std::string_view line);
void say_error(std::string_view lines) noexcept;
/// Says each, and whether there were any.
bool say_errors(const std::vector<std::string>& problems);

/// Draws the bar, on a terminal only. The next message, or end_progress, wipes it.
void show_progress(double fraction, std::string_view activity);
void end_progress() noexcept;
/// Wipes the bar if results go to the terminal too.
void make_way_for_results();
ProgressCallback progress_bar(std::string activity);

/// From now on Ctrl-C and SIGTERM only ask to stop. A second one stops at once.
void catch_interrupts();
bool interrupted();

/// All of the above, for the library's jobs.
Observer& console();

}  // namespace haarvest::cli
