#include "web/export_web.h"

#include <map>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/files.h"
#include "base/html_text.h"
#include "base/text.h"
#include "web/web_files.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

/// It has a line for each file of the last export, by which the next one knows them.
constexpr const char* kRecord = ".haarvest-export";

using Files = std::map<std::string, std::string>;

std::string line_for(const std::string& name, std::string_view bytes) {
  return fmt::format("{:08x} {} {}\n", checksum(bytes), bytes.size(), name);
}

std::string headed(std::string page, const std::string& name) {
  constexpr std::string_view kPlace = "{{name}}";
  const std::string text = escaped(name);
  for (std::size_t at = 0; (at = page.find(kPlace, at)) != std::string::npos; at += text.size())
    page.replace(at, kPlace.size(), text);
  return page;
}

/// `record` has the lines of the files that may be replaced.
void require_no_foreign_files(const fs::path& folder, const Files& files,
                              const std::string& record) {
  std::vector<std::string> foreign;
  for (const auto& [name, bytes] : files) {
    const fs::path file = folder / name;
    std::error_code ignored;
    const fs::file_status status = fs::symlink_status(file, ignored);
    if (!fs::exists(status)) continue;
    if (!fs::is_regular_file(status) ||
        record.find(line_for(name, read_file(file))) == std::string::npos)
      foreign.push_back(name);
  }
  if (foreign.empty()) return;
  fail(
      "{}: has {} that haarvest did not write, or that changed since: {}; move {} away, or name "
      "another folder",
      folder.string(), counted(foreign.size(), "file"), some_of(foreign, ", ", files.size()),
      foreign.size() == 1 ? "it" : "them");
}

}  // namespace

void export_web(const Cascade& cascade, const std::string& name, const fs::path& folder) {
  if (web_files().empty()) {
    fail(
        "this build has no WebAssembly module; install Emscripten, and then build or install "
        "haarvest again. In a checkout on Debian, `./run web` does both");
  }
  std::error_code ignored;
  if (fs::exists(folder, ignored) && !fs::is_directory(folder, ignored))
    fail("{}: is a file; name a folder for the page", folder.string());

  Files files{{"model.json", format_cascade(cascade, ModelFormat::kJson)}};
  for (const WebFile& file : web_files()) files.emplace(file.name, file.bytes);
  files["index.html"] = headed(files["index.html"], name);
  std::string record;
  for (const auto& [file, bytes] : files) record += line_for(file, bytes);
  const fs::path record_file = folder / kRecord;
  const std::string old_and_new =
      record + (fs::exists(record_file, ignored) ? read_file(record_file) : "");
  require_no_foreign_files(folder, files, old_and_new);

  write_file(record_file, old_and_new);  // In case this export is interrupted.
  for (const auto& [file, bytes] : files) write_file(folder / file, bytes);
  write_file(record_file, record);
}

}  // namespace haarvest
