#include "haarvest/export_c.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/errors.h"
#include "base/files.h"
#include "base/outputs.h"
#include "base/text.h"
#include "export_c/runtimes.h"
#include "model/branch.h"
#include "model_io/built_in.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

std::string replaced(std::string text, std::string_view from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// Only what is safe inside an #include line and any file system.
void require_plain_name(const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return c < 128 &&
           (std::isalnum(c) != 0 || std::string_view("_-. ").find(c) != std::string::npos);
  };
  require_option(!name.empty() && std::all_of(name.begin(), name.end(), is_plain),
                 "{} cannot name C files; use letters, digits, _ and -", excerpt(name));
}

std::string prefix_for(const std::string& name) {
  std::string prefix = name;
  std::replace_if(
      prefix.begin(), prefix.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return std::isalpha(static_cast<unsigned char>(prefix[0])) != 0 ? prefix : "model_" + prefix;
}

std::string upper_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return text;
}

/// A file of runtime/, with the files that it includes and the model's parts joined into it.
std::string joined(const std::string& file, const CRuntime& runtime) {
  if (file == "model_sizes.h") return runtime.sizes + '\n';
  if (file == "model_constants.h") return runtime.constants + '\n';
  if (file == "model_tables.h") return runtime.tables + '\n';
  if (file == "family.h") return joined(std::string(runtime.folder) + "/family.h", runtime);
  constexpr std::string_view kInclude = "#include \"";
  std::string text;
  std::string_view rest = c_runtime_file(file);
  for (std::size_t at = 0; (at = rest.find(kInclude)) != std::string_view::npos;) {
    const std::size_t start = at + kInclude.size();
    text += rest.substr(0, at);
    text += joined(std::string(rest.substr(start, rest.find('"', start) - start)), runtime);
    rest.remove_prefix(rest.find('\n', start) + 1);
  }
  return text += rest;
}

}  // namespace

CExport format_c(const Cascade& cascade, const std::string& name) {
  require_plain_name(name);
  CExport result{.prefix = prefix_for(name)};
  const CRuntime runtime = cascade.integral() != nullptr
                               ? integral_runtime(cascade, result)
                               : channel_runtime(without_deep_channels(cascade), result);
  const auto renamed = [&](const std::string& text) {
    return replaced(replaced(text, "haarvest_model", result.prefix), "HAARVEST_MODEL",
                    upper_case(result.prefix));
  };
  result.header = renamed(joined("detector.h", runtime));
  result.source = replaced(renamed(joined(std::string(runtime.folder) + "/detector.c", runtime)),
                           "<detector.h>", '"' + name + ".h\"");
  return result;
}

CExport export_c(const Cascade& cascade, const fs::path& file) {
  require_option(file.extension() == ".c", "{}: the name of a C export must end in .c",
                 file.string());
  CExport result = format_c(cascade, file.stem().string());
  const fs::path header = fs::path(file).replace_extension(".h");
  for (const fs::path& part : {file, header}) require_replaceable(part, OutputKind::kCSource);
  require_writable(header);
  write_file(file, result.source);
  write_file(header, result.header);
  return result;
}

}  // namespace haarvest
