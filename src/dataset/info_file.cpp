#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "dataset/formats.h"
#include "dataset/paths.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;
using Word = std::vector<std::string_view>::const_iterator;

struct Record {
  int line = 0;
  std::string_view path;
  std::vector<double> numbers;
};

/// A path may hold spaces, commas and numbers. It ends with the first picture's name, or else with
/// the last word that is no number.
Word end_of_path(Word word, Word end) {
  auto after_text = word;
  for (; word != end; ++word) {
    if (is_picture_name(*word)) return word + 1;
    if (!parse_number(*word)) after_text = word + 1;
  }
  return after_text;
}

bool lacks_numbers(const Record& record) {
  return !record.numbers.empty() &&
         static_cast<double>(record.numbers.size()) < 1 + 4 * record.numbers[0];
}

/// Line breaks mean nothing to OpenCV, so numbers may run on, and one line may hold many records.
std::vector<Record> records_of(std::string_view text) {
  std::vector<Record> records;
  for (const Line& line : lines_of(text)) {
    const std::vector<std::string_view> words = split(line.text, " \t,;\"");
    for (auto word = words.begin(); word != words.end();) {
      const bool runs_on = !records.empty() && lacks_numbers(records.back()) && parse_number(*word);
      const auto path_end = runs_on ? word : end_of_path(word, words.end());
      if (path_end != word) {
        const std::string_view last = *(path_end - 1);
        records.push_back({line.number, {word->data(), last.data() + last.size()}});
      } else if (records.empty()) {
        records.push_back({line.number});
      }
      for (word = path_end; word != words.end(); ++word) {
        const auto number = parse_number(*word);
        if (!number) break;
        records.back().numbers.push_back(*number);
      }
    }
  }
  return records;
}

/// Words above the first entry that name no file, such as a title or column names.
void drop_headings(std::vector<Record>& records, const fs::path& folder) {
  const auto first_entry = std::find_if(records.begin(), records.end(), [&](const Record& record) {
    return record.numbers.size() > 3 || is_picture_name(record.path) ||
           find_listed(record.path, folder);
  });
  if (first_entry != records.end()) records.erase(records.begin(), first_entry);
}

bool are_bare(const std::vector<Record>& records) {
  return std::all_of(records.begin(), records.end(),
                     [](const Record& record) { return record.numbers.empty(); });
}

std::string fault_in(const Record& record) {
  const std::vector<double>& numbers = record.numbers;
  if (record.path.empty()) return "there is no picture before the numbers";
  if (numbers.empty()) return fmt::format("{} has no count of boxes", excerpt(record.path));
  if (numbers[0] * 4 == static_cast<double>(numbers.size() - 1) && numbers.size() % 4 == 1) {
    return {};
  }
  return fmt::format("the count {} is followed by {}", numbers[0],
                     counted(numbers.size() - 1, "number"));
}

}  // namespace

SceneSet parse_info(std::string_view text, const fs::path& file) {
  std::vector<Record> records = records_of(text);
  drop_headings(records, file.parent_path());
  const bool bare = are_bare(records);
  SceneSet set;
  for (const Record& record : records) {
    Scene scene{.origin = place_of(file, record.line)};
    if (const std::string fault = bare ? "" : fault_in(record); !fault.empty()) {
      set.problems.push_back(
          fmt::format("{}: {}; write the picture, the count, then x y width height for each box",
                      scene.origin, fault));
      continue;
    }
    const std::vector<double>& v = record.numbers;
    for (std::size_t i = 1; i < v.size(); i += 4) {
      scene.annotations.push_back({v[i], v[i + 1], v[i + 2], v[i + 3]});
    }
    add_listed_scene(record.path, file.parent_path(), std::move(scene), set);
  }
  return set;
}

bool is_bare_list(std::string_view text) {
  const std::vector<Record> records = records_of(text);
  return std::none_of(records.begin(), records.end(), [](const Record& record) {
    return record.numbers.size() > 3 || (!record.numbers.empty() && is_picture_name(record.path));
  });
}

void write_info(const std::vector<Scene>& scenes, const fs::path& file) {
  const fs::path folder = fs::absolute(file).parent_path();
  std::string text;
  for (const Scene& scene : scenes) {
    const std::vector<Rect> boxes = scene.objects({});
    text += fmt::format("{} {}", fs::proximate(scene.file, folder).generic_string(), boxes.size());
    for (const Rect& box : boxes) {
      text += fmt::format(" {} {} {} {}", box.x, box.y, box.width, box.height);
    }
    text += '\n';
  }
  write_file(file, text);
}

}  // namespace haarvest
