#include "base/parallel.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <utility>

namespace haarvest {

namespace {

/// Set while this thread must run its loops alone, which needs no scheduler at all.
thread_local bool serial = false;

struct SerialScope {
  bool outer = std::exchange(serial, true);
  ~SerialScope() { serial = outer; }
};

}  // namespace

void with_threads(int threads, const std::function<void()>& work) {
  if (threads == 1) {
    const SerialScope scope;
    work();
  } else if (threads <= 0 || threads >= tbb::this_task_arena::max_concurrency()) {
    work();
  } else {
    tbb::task_arena(threads).execute(work);
  }
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count < 2 || serial) {
    for (std::size_t i = 0; i < count; ++i) body(i);
    return;
  }
  // Isolated, so that a waiting thread never starts outer work over its own scratch buffers.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, body); });
}

void parallel_chunks(std::size_t count, std::size_t chunk,
                     const std::function<void(std::size_t, std::size_t)>& body) {
  parallel_for((count + chunk - 1) / chunk,
               [&](std::size_t i) { body(i * chunk, std::min(count, (i + 1) * chunk)); });
}

}  // namespace haarvest
