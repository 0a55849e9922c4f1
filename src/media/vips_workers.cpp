#include <unistd.h>

#include <chrono>
#include <future>
#include <mutex>
#include <thread>

#include "base/errors.h"
#include "media/vips.h"

namespace haarvest {
namespace {

/// libvips 8.14 hands each job to an idle worker, and makes a new one only when it has none. So a
/// job that ends shows that no lost worker is left. The others wait for ever, on spare threads.
void use_up_lost_workers() {
  std::future<void> ended;
  do {
    std::packaged_task<void()> job([] {
      VipsImage* made = nullptr;
      vips_black(&made, 1, 1, nullptr);
      const vips::Image black(made);
      const vips::Image copy(vips_image_copy_memory(made));
    });
    ended = job.get_future();
    std::thread(std::move(job)).detach();
  } while (ended.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready);
}

}  // namespace

void vips::need_workers() {
  static std::mutex mutex;
  static pid_t owner = getpid();
  const std::scoped_lock hold(mutex);
  if (owner == getpid()) return;
  if (vips_version(1) > 14) {
    fail(
        "needs the threads of libvips, which were lost when this process was forked; start it in "
        "another way, such as multiprocessing's 'spawn'");
  }
  use_up_lost_workers();
  owner = getpid();
}

}  // namespace haarvest
