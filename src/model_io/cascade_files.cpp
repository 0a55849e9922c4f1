#include <cstdlib>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "haarvest/cascade.h"
#include "model_io/built_in.h"
#include "model_io/cascade_json.h"
#include "opencv/xml_read.h"
#include "opencv/xml_write.h"
#include "opencv/yaml_storage.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> find_stock_cascade(const std::string& name) {
  std::vector<fs::path> prefixes{"/usr/local", "/usr"};
  if (const char* conda = std::getenv("CONDA_PREFIX")) prefixes.insert(prefixes.begin(), conda);
  for (const fs::path& prefix : prefixes) {
    for (const char* share : {"opencv5", "opencv4", "opencv", "OpenCV"}) {
      for (const char* folder : {"haarcascades", "lbpcascades"}) {
        if (auto file = stock_cascade_in(prefix / "share" / share / folder, name)) return file;
      }
    }
  }
  return std::nullopt;
}

/// OpenCV renamed one cascade from "licence_plate" to "license_plate", and both are about.
std::string other_spelling(std::string name) {
  for (const auto& [from, to] : {std::pair{"license", "licence"}, {"licence", "license"}}) {
    const std::size_t at = name.find(from);
    if (at != std::string::npos) return name.replace(at, std::string_view(from).size(), to);
  }
  return name;
}

}  // namespace

std::optional<fs::path> stock_cascade_in(const fs::path& folder, const std::string& name) {
  for (const std::string& word : {name, other_spelling(name)}) {
    for (const std::string& stem : {word, "haarcascade_" + word}) {
      fs::path file = folder / (stem.ends_with(".xml") ? stem : stem + ".xml");
      std::error_code ignored;
      if (fs::is_regular_file(file, ignored)) return file;
    }
  }
  return std::nullopt;
}

Cascade parse_cascade(std::string_view text, const std::string& name) {
  return located(name, [&] {
    if (text.size() > kMostModelBytes) fail("is larger than the limit of 256 MB for a model");
    const std::string_view start = trim(without_bom(text));
    if (start.empty()) fail("is empty, and no model");
    if (start.starts_with('<')) return parse_cascade_xml(text);
    if (is_opencv_yaml(text)) return parse_cascade_xml(opencv_xml_from_yaml(text));
    if (start.starts_with('{')) return parse_cascade_json(text);
    fail("is no model: it is neither JSON, XML nor OpenCV's YAML");
  });
}

bool is_model_name(const fs::path& name) {
  std::error_code ignored;
  return !name.has_parent_path() && (!fs::exists(name, ignored) || fs::is_directory(name, ignored));
}

Cascade load_cascade(const fs::path& name) {
  fs::path file = name;
  if (is_model_name(name)) {
    if (const std::string_view text = built_in_model(name.string()); !text.empty())
      return parse_cascade(text, name.string());
    const std::optional<fs::path> stock = find_stock_cascade(name.string());
    if (!stock) {
      fail(
          "{}: no such model file, built-in model (face, face-any-pose) or stock cascade; the "
          "stock cascades come with the opencv-data package",
          name.string());
    }
    file = *stock;
  }
  return parse_cascade(read_file(file, kMostModelBytes), file.string());
}

ModelFormat format_for(const fs::path& file) {
  return lower_extension(file) == ".xml" ? ModelFormat::kOpenCv : ModelFormat::kJson;
}

std::string format_cascade(const Cascade& cascade, ModelFormat format) {
  if (format == ModelFormat::kJson) return format_cascade_json(cascade);
  return format == ModelFormat::kOpenCv ? format_opencv_xml(cascade)
                                        : format_old_opencv_xml(cascade);
}

void save_cascade(const Cascade& cascade, const fs::path& file, ModelFormat format) {
  write_file(file, located(file.string(), [&] { return format_cascade(cascade, format); }));
}

void save_cascade(const Cascade& cascade, const fs::path& file) {
  save_cascade(cascade, file, format_for(file));
}

}  // namespace haarvest
