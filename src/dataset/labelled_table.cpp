#include <algorithm>
#include <cfloat>
#include <cmath>
#include <map>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "base/errors.h"
#include "base/parallel.h"
#include "base/text.h"
#include "dataset/cells.h"
#include "dataset/labelled_readers.h"

namespace haarvest {
namespace {

using Column = InputSchema::Column;

/// Headings match whatever their letter case, and whether spaces or underscores part their words.
std::string heading_key(std::string_view heading) {
  std::string key = lower_case(heading);
  std::erase_if(key, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return key;
}

/// A table's columns by the cells of its first row.
class Headings {
 public:
  explicit Headings(const Table& table) {
    for (int column = 0; column < static_cast<int>(table.width()); ++column) {
      exact_[table.cell(0, column)].push_back(column);
      alike_[heading_key(table.cell(0, column))].push_back(column);
    }
  }

  /// In order. An exact heading goes before one that is only alike.
  std::span<const int> columns_named(std::string_view name) const {
    if (const auto exact = exact_.find(name); exact != exact_.end()) return exact->second;
    const auto alike = alike_.find(heading_key(name));
    return alike == alike_.end() ? std::span<const int>() : alike->second;
  }

 private:
  std::unordered_map<std::string_view, std::vector<int>> exact_;
  std::unordered_map<std::string, std::vector<int>> alike_;
};

int choose_column(const Table& table, const Headings& headings, bool has_header,
                  const std::string& choice) {
  const std::span<const int> named =
      has_header ? headings.columns_named(choice) : std::span<const int>();
  if (named.size() > 1) fail("several columns are headed {}; give its number", excerpt(choice));
  if (!named.empty()) return named.front();
  const auto width = static_cast<double>(table.width());
  const double number = parse_number(choice).value_or(0);
  if (number == std::rint(number) && number != 0 && std::abs(number) <= width) {
    return static_cast<int>(number > 0 ? number - 1 : width + number);
  }
  fail("has no column {}; give {}a number from 1 to {}", excerpt(choice),
       has_header ? "a heading, or " : "", table.width());
}

/// Where there are many, rare ones are left to share the place after the last: a category of a few
/// rows, such as a name, could only be learnt by heart.
std::vector<std::string> categories_of(const Cells& cells, std::size_t column) {
  constexpr std::size_t kFew = 32;
  constexpr std::size_t kMost = 254;
  std::map<std::string, int> counts;
  for (std::size_t row = 0; row < cells.height(); ++row) {
    if (!is_missing(cells.text(row, column))) ++counts[category_key(cells.text(row, column))];
  }
  std::vector<std::string> keys;
  for (const auto& [key, count] : counts) {
    if (counts.size() <= kFew || count >= 5) keys.push_back(key);
  }
  std::stable_sort(keys.begin(), keys.end(),
                   [&](auto& a, auto& b) { return counts[a] > counts[b]; });
  keys.resize(std::clamp<std::size_t>(keys.size(), 1, kMost));
  return keys;
}

float single(double value) {
  return static_cast<float>(std::clamp<double>(value, -FLT_MAX, FLT_MAX));
}

/// 0, or the least value if single precision would otherwise run some of them together.
double origin_for(std::vector<double> values) {
  constexpr double kExactInSingle = 1 << 24;
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return 0;
  const double least = *std::min_element(values.begin(), values.end());
  if (least < kExactInSingle) return 0;
  std::sort(values.begin(), values.end());
  const auto run_together = [](double a, double b) { return a != b && single(a) == single(b); };
  return std::adjacent_find(values.begin(), values.end(), run_together) == values.end() ? 0 : least;
}

/// For a new model it also chooses the column's origin.
FeatureMatrix::Column read_numbers(const Cells& cells, Column& column, std::size_t position,
                                   bool is_new) {
  const std::vector<double> numbers = cells.numbers(position);
  if (is_new) column.origin = origin_for(numbers);
  std::vector<float> values;
  values.reserve(numbers.size());
  for (const double number : numbers) values.push_back(single(number - column.origin));
  return {std::move(values), 0, column.name};
}

FeatureMatrix::Column read_categories(const Cells& cells, const Column& column,
                                      std::size_t position) {
  std::map<std::string, float> codes;
  for (const std::string& key : column.categories) codes.emplace(key, codes.size());
  const auto other = static_cast<int>(column.categories.size());
  std::vector<float> values(cells.height(), NAN);
  for (std::size_t row = 0; row < values.size(); ++row) {
    const std::string_view cell = cells.text(row, position);
    if (is_missing(cell)) continue;
    const auto code = codes.find(category_key(cell));
    values[row] = code == codes.end() ? static_cast<float>(other) : code->second;
  }
  return {std::move(values), other + 1, column.name};
}

/// An unnamed first column that counts the rows is a data frame's index. In a table sorted by
/// class it would give the answer away.
bool is_row_index(const Table& table, bool has_header) {
  return has_header && (table.cell(0, 0).empty() || table.cell(0, 0) == "Unnamed: 0");
}

/// Whether a column is headed as an identifier, and has another whole number in each row.
bool is_identifier(const Cells& cells, int column) {
  const std::string heading = lower_case(cells.name_of(column));
  const std::string last_word = heading.substr(heading.find_last_of(" _-.") + 1);
  const bool is_named = last_word == "id" || heading == "index";
  // Only the rows tell PassengerId from lipid: among so many, a measurement repeats.
  constexpr std::size_t kManyRows = 100;
  if (!is_named && !(heading.ends_with("id") && cells.height() >= kManyRows)) return false;
  std::unordered_set<double> seen;
  return cells.is_numeric(column) && std::ranges::all_of(cells.numbers(column), [&](double number) {
           return number == std::rint(number) && seen.insert(number).second;
         });
}

InputSchema plan_columns(const Table& table, bool has_header, const LabelledOptions& options,
                         std::vector<std::string>& identifiers) {
  const Cells cells(table, has_header);
  const Headings headings(table);
  const auto choose = [&](const std::string& choice) {
    return choose_column(table, headings, has_header, choice);
  };
  const int width = static_cast<int>(table.width());
  const int label = options.label.empty() ? width - 1 : choose(options.label);
  InputSchema schema{.kind = InputSchema::Kind::kTable,
                     .label = {cells.name_of(label), label},
                     .table_width = width,
                     .has_header = has_header};
  std::vector<bool> left_out(width);
  std::vector<bool> forced(width);
  left_out[0] = is_row_index(table, has_header);
  left_out[label] = true;
  if (!options.weight.empty()) left_out[choose(options.weight)] = true;
  for (const std::string& choice : options.ignore) left_out[choose(choice)] = true;
  for (const std::string& choice : options.categories) forced[choose(choice)] = true;
  for (int position = 0; position < width; ++position) {
    if (left_out[position]) continue;
    if (!forced[position] && is_identifier(cells, position)) {
      identifiers.push_back(cells.name_of(position));
      continue;
    }
    Column& column = schema.columns.emplace_back(Column{cells.name_of(position), position});
    if (forced[position] || !cells.is_numeric(position))
      column.categories = categories_of(cells, position);
  }
  if (schema.columns.empty()) fail("has no column beside the label to learn from");
  return schema;
}

/// Where a schema's columns are in this table. The label's place is -1 if it has none.
struct Places {
  std::vector<int> features;
  int label = -1;
};

Places places_by_heading(const Table& table, const InputSchema& schema) {
  const Headings headings(table);
  const auto find = [&](const Column& column) {
    const std::span<const int> named = headings.columns_named(column.name);
    if (named.size() == 1) return named.front();
    // Repeated and empty headings can only be told apart by their place.
    const bool same_place = named.empty()
                                ? column.position < static_cast<int>(table.width()) &&
                                      table.cell(0, column.position).empty()
                                : std::binary_search(named.begin(), named.end(), column.position);
    return same_place ? column.position : -1;
  };
  Places places{.label = find(schema.label)};
  for (const Column& column : schema.columns) {
    places.features.push_back(find(column));
    if (places.features.back() >= 0) continue;
    fail("line {}: there is no column {}, which the model was fitted on", table.line_of(0),
         excerpt(column.name));
  }
  return places;
}

Places places_by_position(const Table& table, const InputSchema& schema) {
  const int width = static_cast<int>(table.width());
  const bool whole = width == schema.table_width;
  const bool without_label = width == schema.table_width - 1;
  if (!whole && !without_label && width != std::ssize(schema.columns)) {
    fail("has {}, but the model was fitted on {} with the label, or {} without",
         counted(width, "column"), schema.table_width, schema.table_width - 1);
  }
  Places places{.label = whole ? schema.label.position : -1};
  for (const Column& column : schema.columns) {
    const int shift = without_label && column.position > schema.label.position ? 1 : 0;
    places.features.push_back(whole || without_label ? column.position - shift
                                                     : static_cast<int>(places.features.size()));
  }
  return places;
}

bool has_header_for(const Table& table, const InputSchema& schema) {
  const Headings headings(table);
  const auto is_heading = [&](const Column& column) {
    return !headings.columns_named(column.name).empty();
  };
  if (schema.has_header && std::all_of(schema.columns.begin(), schema.columns.end(), is_heading)) {
    return true;
  }
  // A few rows of text say too little by themselves, but the model knows its categories.
  std::unordered_set<std::string_view> categories;
  for (const Column& column : schema.columns) {
    categories.insert(column.categories.begin(), column.categories.end());
  }
  for (std::size_t at = 0; at < table.width(); ++at) {
    if (categories.contains(category_key(table.cell(0, at)))) return false;
  }
  return looks_like_header(table);
}

void read_labels(const Cells& cells, int column, const LabelledRequest& request,
                 LabelledData& data) {
  if (column < 0) fail("has no label column {}", excerpt(data.schema.label.name));
  std::vector<std::string_view> names;
  for (std::size_t row = 0; row < cells.height(); ++row) {
    names.push_back(cells.text(row, column));
    if (names.back().empty() || names.back() == "?" || lower_case(names.back()) == "nan") {
      cells.reject(row, column, "the label is missing; fill it in or remove the row");
    }
  }
  number_labels(
      names, request,
      [&](std::size_t row, const std::string& problem) { cells.reject(row, column, problem); },
      data);
}

std::vector<double> read_weights(const Cells& cells, std::size_t column) {
  std::vector<double> values = cells.numbers(column);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (!(values[row] >= 0 && values[row] <= FLT_MAX))
      cells.reject(row, column, "a weight must be a number from 0 up");
  }
  return values;
}

}  // namespace

LabelledData parse_labelled_table(std::string_view text, const LabelledRequest& request) {
  const Table table(text);
  const LabelledOptions& options = request.options;
  const bool has_header = options.header             ? *options.header
                          : request.model != nullptr ? has_header_for(table, request.model->schema)
                                                     : looks_like_header(table);
  const Cells cells(table, has_header);
  LabelledData data;
  data.schema = request.model != nullptr
                    ? request.model->schema
                    : plan_columns(table, has_header, options, data.identifiers);
  const Places places = request.model != nullptr && has_header && data.schema.has_header
                            ? places_by_heading(table, data.schema)
                            : places_by_position(table, data.schema);
  if (request.with_labels) read_labels(cells, places.label, request, data);
  if (!options.weight.empty()) {
    data.weights =
        read_weights(cells, choose_column(table, Headings(table), has_header, options.weight));
  }
  std::vector<FeatureMatrix::Column> columns(places.features.size());
  std::vector<std::string> problems(columns.size());
  parallel_for(columns.size(), [&](std::size_t i) {
    try {
      Column& column = data.schema.columns[i];
      columns[i] = column.categories.empty()
                       ? read_numbers(cells, column, places.features[i], request.model == nullptr)
                       : read_categories(cells, column, places.features[i]);
    } catch (const Error& error) {
      problems[i] = error.what();
    }
  });
  fail_if_any(problems);
  data.features = std::make_unique<FeatureMatrix>(std::move(columns));
  return data;
}

}  // namespace haarvest
