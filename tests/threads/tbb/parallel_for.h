#pragma once

#include <atomic>
#include <cstddef>
#include <future>

namespace tbb {

/// On this thread and a new one, also within another such loop.
void parallel_for(std::size_t first, std::size_t end, const auto& body) {
  std::atomic<std::size_t> next = first;
  const auto work = [&] {
    // A stronger order would make one step happen before another, and so hide their races.
    for (std::size_t i = 0; (i = next.fetch_add(1, std::memory_order_relaxed)) < end;) body(i);
  };
  std::future<void> other = std::async(std::launch::async, work);
  work();
  other.get();
}

}  // namespace tbb
