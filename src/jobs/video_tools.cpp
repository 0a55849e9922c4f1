#include "jobs/video_tools.h"

#include <dlfcn.h>

#include "base/errors.h"
#include "base/installation.h"

namespace haarvest {

const VideoTools& video_tools() {
  static const VideoTools& kTools = *[] {
    void* module = dlopen((library_folder() / HAARVEST_VIDEO_MODULE).c_str(), RTLD_NOW);
    const void* tools = module == nullptr ? nullptr : dlsym(module, "haarvest_video_tools");
    if (tools == nullptr) fail("video cannot be loaded: {}; install haarvest again", dlerror());
    return static_cast<const VideoTools*>(tools);
  }();
  return kTools;
}

}  // namespace haarvest
