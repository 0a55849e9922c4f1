#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "dataset/folders.h"
#include "dataset/formats/formats.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;
using Word = std::vector<std::string_view>::const_iterator;
using Exists = std::function<bool(std::string_view)>;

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

std::string_view path_text(Word first, Word end) {
  return {first->data(), (end - 1)->data() + (end - 1)->size()};
}

bool lacks_numbers(const Record& record) {
  return !record.numbers.empty() &&
         static_cast<double>(record.numbers.size()) < 1 + 4 * record.numbers[0];
}

/// Line breaks mean nothing to OpenCV, so numbers may run on, and one line may hold many records.
std::vector<Record> records_of(const std::vector<Line>& lines, const Exists& exists) {
  std::vector<Record> records;
  for (const Line& line : lines) {
    const std::vector<std::string_view> words = split(line.text, " \t,;\"");
    if (line.is_comment() &&
        !exists(path_text(words.begin(), end_of_path(words.begin(), words.end())))) {
      continue;
    }
    for (auto word = words.begin(); word != words.end();) {
      const bool runs_on = !records.empty() && lacks_numbers(records.back()) && parse_number(*word);
      const auto path_end = runs_on ? word : end_of_path(word, words.end());
      if (path_end != word) {
        records.push_back({line.number, path_text(word, path_end)});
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
void drop_headings(std::vector<Record>& records, const Exists& exists) {
  const auto first_entry = std::find_if(records.begin(), records.end(), [&](const Record& record) {
    return record.numbers.size() > 3 || is_picture_name(record.path) || exists(record.path);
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

/// If no line has a count, it is a list of pictures, which are not labelled.
Labels parse_info(const LabelSource& source) {
  std::vector<Record> records = records_of(lines_of(source.text), source.exists);
  drop_headings(records, source.exists);
  const bool bare = are_bare(records);
  const bool is_table = is_among(lower_extension(source.file), {".csv", ".tsv"});
  Labels labels;
  for (const Record& record : records) {
    Entry entry{.picture = std::string(record.path),
                .origin = place_of(source.file, record.line),
                .labelled = !bare};
    if (const std::string fault = bare ? "" : fault_in(record); !fault.empty()) {
      labels.problems.push_back(fmt::format(
          "{}: {}; write the picture, the count, then x y width height for each box{}",
          entry.origin, fault,
          is_table ? ", or give the table headings such as image,xmin,ymin,xmax,ymax,class" : ""));
      continue;
    }
    const std::vector<double>& v = record.numbers;
    for (std::size_t i = 1; i < v.size(); i += 4) {
      entry.boxes.push_back(LabelShape::box(v[i], v[i + 1], v[i + 2], v[i + 3]).bounds());
    }
    labels.entries.push_back(std::move(entry));
  }
  return labels;
}

bool is_info(const Content& content) {
  const std::vector<Record> records =
      records_of(content.lines, [](std::string_view) { return true; });
  return std::any_of(records.begin(), records.end(), [](const Record& record) {
    const std::vector<double>& v = record.numbers;
    return is_picture_name(record.path) && (v.size() > 4 || (v.size() == 1 && v[0] == 0));
  });
}

}  // namespace

constexpr LabelFormat kInfo{"OpenCV info", is_info, parse_info};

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
