#pragma once

// With parallel_for.h, it stands in for oneTBB, whose locks the thread sanitizer cannot see.

namespace tbb {

struct task_arena {
  explicit task_arena(int /*threads*/) {}
  void execute(const auto& work) const { work(); }
};

namespace this_task_arena {

inline int max_concurrency() { return 2; }
void isolate(const auto& work) { work(); }

}  // namespace this_task_arena
}  // namespace tbb
