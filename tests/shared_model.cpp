// Eight threads share one detector. It links the detection library alone, which shows that to be
// enough, and is quick to build under the thread sanitizer.

#include <cstdio>
#include <thread>

#include "haarvest/detect.h"
#include "synthetic/synthetic.h"

int main() try {
  using namespace haarvest;
  constexpr int kThreads = 8;
  IntegralCascade shortened = *load_cascade("face").integral();
  shortened.stages.resize(12);  // So that clutter passes too.
  const Detector detector((Cascade(shortened)));
  const auto detect = [&](int i) {
    return detector.detect(synthetic::clutter({200 + 67 * i, 400 - 31 * i}, i),
                           {.min_score = 0, .threads = 1});
  };

  std::vector<std::vector<Detection>> together(kThreads);
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (int i = 0; i < kThreads; ++i) threads.emplace_back([&, i] { together[i] = detect(i); });
  for (std::thread& thread : threads) thread.join();
  for (int i = 0; i < kThreads; ++i) {
    if (together[i].empty() || together[i] != detect(i))
      throw Error("a shared run differs from a lone one");
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
