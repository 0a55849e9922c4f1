// In place of parallel.cpp, for the C interface, which works on its caller's thread alone.

#include <algorithm>

#include "base/parallel.h"

namespace haarvest {

int thread_count() { return 1; }

void with_threads(int /*threads*/, const std::function<void()>& work) { work(); }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  for (std::size_t i = 0; i < count; ++i) body(i);
}

void parallel_chunks(std::size_t count, std::size_t chunk,
                     const std::function<void(std::size_t, std::size_t)>& body) {
  for (std::size_t i = 0; i < count; i += chunk) body(i, std::min(count, i + chunk));
}

}  // namespace haarvest
