#pragma once

#include <cstddef>
#include <functional>

namespace haarvest {

/// Runs `work` with at most `threads` for the parallel loops inside it; 0 leaves the limit alone.
void with_threads(int threads, const std::function<void()>& work);

/// How many threads a parallel loop would have here.
int thread_count();

/// Runs `work`, and calls `check` before each step of its parallel loops that this thread takes.
/// What `check` throws ends the work.
void with_interruption(const std::function<void()>& check, const std::function<void()>& work);

/// Calls `body` for 0 .. count - 1, in any order and on any thread.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

/// The same for [begin, end) ranges of `chunk` indices. The ranges do not depend on the threads.
void parallel_chunks(std::size_t count, std::size_t chunk,
                     const std::function<void(std::size_t, std::size_t)>& body);

}  // namespace haarvest
