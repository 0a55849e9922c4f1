#include <unistd.h>

#include "base/errors.h"
#include "video.h"

namespace haarvest::cli {

const VideoTools& video_tools() {
  namespace fs = std::filesystem;
  std::string program = (fs::read_symlink("/proc/self/exe").parent_path() / HAARVEST_VIDEO_PROGRAM)
                            .lexically_normal();
  std::vector<char*> words{program.data()};
  for (std::string& argument : program_arguments()) words.push_back(argument.data());
  words.push_back(nullptr);
  execv(program.c_str(), words.data());
  fail("video needs {}, which cannot be started: {}; build or install haarvest again", program,
       std::generic_category().message(errno));
}

}  // namespace haarvest::cli
