#include "base/parallel.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <utility>

#include "base/processor_quota.h"

namespace haarvest {

namespace {

/// Set while this thread must run its loops alone, which needs no scheduler at all.
thread_local bool serial = false;

struct SerialScope {
  bool outer = std::exchange(serial, true);
  ~SerialScope() { serial = outer; }
};

thread_local const std::function<void()>* interruption = nullptr;

struct InterruptionScope {
  const std::function<void()>* outer;
  ~InterruptionScope() { interruption = outer; }
};

}  // namespace

void with_interruption(const std::function<void()>& check, const std::function<void()>& work) {
  const InterruptionScope scope{std::exchange(interruption, &check)};
  work();
}

int thread_count() { return serial ? 1 : tbb::this_task_arena::max_concurrency(); }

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
  const auto checked = [&](std::size_t i) {
    if (interruption != nullptr) (*interruption)();
    body(i);
  };
  // More threads than a container's quota would only take turns.
  static const int kQuota = processor_quota();
  if (count < 2 || serial || kQuota == 1) {
    for (std::size_t i = 0; i < count; ++i) checked(i);
    return;
  }
  // Isolated, so that a waiting thread never starts outer work over its own scratch buffers.
  const auto loop = [&] {
    tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, checked); });
  };
  if (kQuota == 0 || tbb::this_task_arena::max_concurrency() <= kQuota) return loop();
  static tbb::task_arena within_quota(kQuota);
  within_quota.execute(loop);
}

void parallel_chunks(std::size_t count, std::size_t chunk,
                     const std::function<void(std::size_t, std::size_t)>& body) {
  parallel_for((count + chunk - 1) / chunk,
               [&](std::size_t i) { body(i * chunk, std::min(count, (i + 1) * chunk)); });
}

}  // namespace haarvest
