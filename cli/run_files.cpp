#include "run_files.h"

#include "base/files.h"
#include "model/provenance.h"

namespace haarvest::cli {
namespace {

namespace fs = std::filesystem;

fs::path partial_beside(fs::path file) {
  return file.replace_extension(".partial" + file.extension().string());
}

bool may_be_replaced(const fs::path& file, const RunFiles::ReadProvenance& read) {
  if (!fs::exists(file)) return true;
  try {
    return fs::is_regular_file(file) && note_of(read(file), kStoppedNote) == kUnfinished;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

RunFiles::RunFiles(const fs::path& target, const ReadProvenance& read)
    : output(target), checkpoint(target.string() + ".checkpoint") {
  require_writable(output);
  so_far = may_be_replaced(output, read) ? output : partial_beside(output);
}

void RunFiles::clean_up() const {
  std::error_code ignored;
  fs::remove(checkpoint, ignored);
  if (so_far != output) fs::remove(so_far, ignored);
}

}  // namespace haarvest::cli
