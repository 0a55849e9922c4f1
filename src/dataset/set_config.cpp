#include "dataset/set_config.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "dataset/split_names.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLevelsToNames = 4;

std::string scalar_of(const YAML::Node& node) {
  if (!node.IsScalar()) fail("line {}: a name or a path belongs here", node.Mark().line + 1);
  return std::string(trim(node.Scalar()));
}

void read_names(const YAML::Node& names, SetConfig& config) {
  if (names.IsScalar()) config.names_file = scalar_of(names);
  for (const auto& item : names) {
    if (names.IsSequence()) {
      config.numbers.names.emplace(config.numbers.names.size(), scalar_of(item));
      continue;
    }
    const double number = parse_number(scalar_of(item.first)).value_or(-1);
    if (number < 0 || number >= 1e6 || number != std::rint(number)) {
      fail("line {}: each of the names needs its class number in front, as in '0: cat'",
           item.first.Mark().line + 1);
    }
    config.numbers.names[static_cast<std::size_t>(number)] = scalar_of(item.second);
  }
}

void read_member(const std::string& key, const YAML::Node& value, SetConfig& config) {
  if (key == "names") read_names(value, config);
  if (key == "path") config.root = scalar_of(value);
  if (key == "kpt_shape") config.numbers.has_keypoints = true;
  if (key == kModelLabelled) config.numbers.model_labelled = is_yes(scalar_of(value));
  if (!is_among(key, {"train", "val", "valid", "validation", "test"}) || value.IsMap()) return;
  std::vector<std::string> paths;
  if (value.IsScalar()) paths.push_back(scalar_of(value));
  for (const YAML::Node& item : value) paths.push_back(scalar_of(item));
  std::erase(paths, "");
  if (!paths.empty()) config.splits.emplace_back(key, paths);
}

/// YAML takes neither for a space. A no-break space may even leave it valid, with another meaning.
void require_plain_spaces(std::string_view text, bool tabs_too) {
  constexpr std::string_view kNoBreak = "\xC2\xA0";
  int number = 0;
  for (std::size_t start = 0; start < text.size();) {
    const std::string_view line = text.substr(start, text.find('\n', start) - start);
    start += line.size() + 1;
    ++number;
    const std::string_view words = trim(line, " \t-");
    if (words.empty() || words.starts_with('#')) continue;
    const std::string_view value = trim(words.substr(words.find(':') + 1));
    if (words.starts_with(kNoBreak) || value.starts_with(kNoBreak))
      fail("line {}: has a no-break space, as text from a web page may; type plain spaces", number);
    if (tabs_too && trim(line, " ").starts_with('\t'))
      fail("line {}: is indented with a tab, which YAML forbids; use spaces", number);
  }
}

ClassNumbers read_name_list(const fs::path& file) {
  const std::string text = read_file(file);
  ClassNumbers numbers;
  for (const Line& line : located(file.string(), [&] { return lines_of(text); })) {
    if (!line.text.starts_with("# ")) numbers.names.emplace(numbers.names.size(), line.text);
  }
  return numbers;
}

bool is_name_list(const std::string& name) {
  return lower_extension(name) == ".names" ||
         is_among(lower_case(name), {"classes.txt", "_classes.txt", "_darknet.labels"});
}

/// Other programs' settings may lie beside a set, so only the usual names are sure to be ours.
std::vector<SetConfig> configs_in(const fs::path& folder, Folders& folders) {
  std::vector<SetConfig> configs;
  for (const std::string& name : folders.file_names(folder)) {
    if (!is_config_name(name)) continue;
    const bool is_usual = is_among(lower_case(name), {"data.yaml", "data.yml", "dataset.yaml"});
    try {
      SetConfig config = read_config(folder / name, folders);
      if (is_usual) return {config};
      if (!config.numbers.names.empty()) configs.push_back(std::move(config));
    } catch (const Error&) {
      if (is_usual) throw;
    }
  }
  return configs;
}

}  // namespace

bool is_config_name(const fs::path& file) {
  return is_among(lower_extension(file), {".yaml", ".yml", ".data"});
}

SetConfig parse_yaml_config(std::string_view text) {
  require_plain_text(text);
  std::string lines(without_bom(text));
  // yaml-cpp does not end a line at a bare CR.
  for (std::size_t at = 0; (at = lines.find('\r', at)) != std::string::npos; ++at) {
    if (lines[at + 1] != '\n') lines[at] = '\n';
  }
  if (trim(lines).empty()) fail("is empty");
  require_plain_spaces(lines, false);
  SetConfig config{.numbers = {.has_keypoints = false}};
  try {
    const YAML::Node root = YAML::Load(lines);
    if (!root.IsMap()) fail("describes no set: it needs 'train:' or 'names:'");
    for (const auto& member : root) {
      if (member.second.IsNull()) continue;
      read_member(lower_case(member.first.Scalar()), member.second, config);
    }
    if (config.numbers.names.empty() || !config.names_file.empty())
      require_plain_spaces(lines, true);
  } catch (const YAML::Exception& error) {
    require_plain_spaces(lines, true);
    fail("line {}: damaged YAML: {}", error.mark.line + 1, error.msg);
  }
  return config;
}

SetConfig parse_darknet_config(std::string_view text) {
  SetConfig config;
  for (const Line& line : lines_of(text)) {
    const std::size_t equals = line.text.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string key = lower_case(trim(line.text.substr(0, equals)));
    const std::string value(trim(line.text.substr(equals + 1)));
    if (key == "names") config.names_file = value;
    if (is_among(key, {"train", "val", "valid", "test"})) config.splits.push_back({key, {value}});
  }
  return config;
}

SetConfig read_config(const fs::path& file, Folders& folders) {
  constexpr std::size_t kMostBytes = 16U << 20U;
  const std::string text = read_file(file, kMostBytes);
  SetConfig config = located(file.string(), [&] {
    return lower_extension(file) == ".data" ? parse_darknet_config(text) : parse_yaml_config(text);
  });
  config.file = file;
  if (config.names_file.empty()) return config;
  const auto names = find_configured(config, config.names_file, folders);
  if (!names) fail("{}: there is no file of names {}", file.string(), excerpt(config.names_file));
  config.numbers.names = read_name_list(*names).names;
  return config;
}

std::optional<fs::path> find_configured(const SetConfig& config, std::string_view written,
                                        Folders& folders) {
  const auto find = [&](const fs::path& from, std::span<const std::string_view> parts) {
    const std::optional<fs::path> file = folders.file(from, parts);
    return file ? file : folders.subfolder(from, parts);
  };
  const fs::path home = config.file.has_parent_path() ? config.file.parent_path() : ".";
  const std::vector<std::string_view> all_parts = split(written, "/\\");
  const std::span<const std::string_view> parts = all_parts;
  std::vector<fs::path> roots;
  if (written.starts_with('/')) roots.emplace_back("/");
  if (!config.root.empty()) {
    // Ultralytics looks from the working directory, and in a folder called datasets.
    const std::vector<std::string_view> root = split(config.root, "/\\");
    for (const fs::path& from : {config.root.starts_with('/') ? "/" : home, home / "datasets",
                                 home / ".." / "datasets", home / "..", fs::path(".")}) {
      if (const auto folder = folders.subfolder(from, root)) roots.push_back(*folder);
    }
    if (const auto moved = folders.subfolder(home, std::span(root).last(root.empty() ? 0 : 1))) {
      roots.push_back(*moved);
    }
  }
  roots.push_back(home);
  for (const fs::path& root : roots) {
    // Roboflow writes ../train/images for a folder that lies beside the file.
    if (parts.size() > 1 && parts.front() == "..") {
      if (auto found = find(root, parts.subspan(1))) return found;
    }
    if (auto found = find(root, parts)) return found;
  }
  // A stale path may lose its first folders, but not the name of its split.
  for (std::size_t dropped = 1; dropped < parts.size(); ++dropped) {
    const std::span<const std::string_view> tail = parts.subspan(dropped);
    if (is_plain_split_name(parts[dropped - 1]) &&
        std::none_of(tail.begin(), tail.end(),
                     [](std::string_view part) { return role_in(part) != SplitRole::kNone; })) {
      break;
    }
    if (auto found = find(home, tail)) return found;
  }
  return written.starts_with('/') ? std::nullopt : find(".", parts);
}

std::optional<SetConfig> config_in(const fs::path& folder, Folders& folders) {
  std::vector<SetConfig> configs = configs_in(folder, folders);
  if (configs.size() > 1) {
    fail("{}: holds several descriptions of a set, such as {} and {}; name the one to use",
         folder.string(), configs[0].file.filename().string(), configs[1].file.filename().string());
  }
  return configs.empty() ? std::nullopt : std::optional(configs.front());
}

SetConfig class_names_near(const fs::path& folder, Folders& folders) {
  SetConfig nearest;
  fs::path at = folders.absolute(folder);
  for (int level = 0; level < kMostLevelsToNames; ++level, at = at.parent_path()) {
    const fs::path spelt = folders.spelt_like(at, folder);
    const std::vector<std::string>& names = folders.file_names(spelt);
    const auto list = std::find_if(names.begin(), names.end(), is_name_list);
    const std::vector<SetConfig> configs = configs_in(spelt, folders);
    if (list != names.end() && nearest.file.empty()) {
      nearest = {.file = spelt / *list, .numbers = read_name_list(spelt / *list)};
    }
    if (configs.size() != 1) continue;
    if (nearest.file.empty()) return configs.front();
    nearest.numbers.has_keypoints = configs.front().numbers.has_keypoints;
    nearest.numbers.model_labelled = configs.front().numbers.model_labelled;
    break;
  }
  return nearest;
}

}  // namespace haarvest
