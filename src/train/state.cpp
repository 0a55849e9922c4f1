#include "train/state.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/files.h"
#include "base/json.h"
#include "model_io/cascade_json.h"

namespace haarvest {
namespace {

constexpr const char* kFormat = "haarvest-checkpoint";
constexpr int kVersion = 1;
constexpr std::size_t kChecksumBytes = 4;

Json to_json(const StageReport& r) {
  return {r.number,           r.learners,         r.total_learners,           r.hit_rate,
          r.false_alarm_rate, r.overall_hit_rate, r.overall_false_alarm_rate, r.positives,
          r.negatives,        r.seconds};
}

StageReport read_report(const JsonValue& json) {
  const std::vector<JsonValue> v = json.items(10);
  return {v[0].integer(), v[1].integer(), v[2].integer(), v[3].number(),  v[4].number(),
          v[5].number(),  v[6].number(),  v[7].integer(), v[8].integer(), v[9].number()};
}

/// The bytes up to the next NUL, which are taken off `rest`.
std::string_view take_part(std::string_view& rest) {
  const std::string_view part = rest.substr(0, rest.find('\0'));
  rest.remove_prefix(std::min(part.size() + 1, rest.size()));
  return part;
}

TrainState parse_state(std::string_view bytes) {
  const std::size_t end = bytes.size() - std::min(bytes.size(), kChecksumBytes);
  std::string_view rest = bytes.substr(0, end);
  if (rest.empty() || checksum(rest) != little_endian(bytes.substr(end))) {
    fail("is damaged; remove it, or leave --resume out, to start afresh");
  }
  const JsonValue header = JsonValue::parse(take_part(rest));
  require_format(header, kFormat, kVersion);
  TrainState state{.cascade = *Cascade(parse_cascade_json(take_part(rest))),
                   .step = header["step"].integer(),
                   .mining = {.next_view = header["next_view"].natural(),
                              .windows = header["windows"].natural(),
                              .acceptance = header["acceptance"].number()},
                   .hit_rate = header["hit_rate"].number(),
                   .unreported_pass_rate = header["unreported_pass_rate"].number()};
  for (const JsonValue& report : header["reports"].items())
    state.reports.push_back(read_report(report));
  const Size window = state.cascade.window;
  const auto record_bytes = static_cast<std::size_t>(1 + window.area());
  for (; rest.size() >= record_bytes; rest.remove_prefix(record_bytes)) {
    const GrayView crop{reinterpret_cast<const std::uint8_t*>(&rest[1]), window.width,
                        window.height, window.width};
    state.mining.negatives.push_back({GrayImage(crop), rest[0] != 0});
  }
  return state;
}

}  // namespace

void save_state(const TrainState& state, const std::filesystem::path& file) {
  Json header{{"format", kFormat},
              {"version", kVersion},
              {"step", state.step},
              {"next_view", state.mining.next_view},
              {"windows", state.mining.windows},
              {"acceptance", state.mining.acceptance},
              {"hit_rate", state.hit_rate},
              {"unreported_pass_rate", state.unreported_pass_rate},
              {"reports", Json::array()}};
  for (const StageReport& report : state.reports) header["reports"].push_back(to_json(report));
  std::string bytes = format_json(header) + '\0' + format_cascade_json(state.cascade) + '\0';
  bytes.reserve(bytes.size() + kChecksumBytes +
                state.mining.negatives.size() * (1 + state.cascade.window.area()));
  for (const Sample& sample : state.mining.negatives) {
    bytes.push_back(sample.held_out ? 1 : 0);
    bytes.append(bytes_of(sample.crop));
  }
  append_little_endian(checksum(bytes), kChecksumBytes, bytes);
  write_file(file, bytes);
}

std::optional<TrainState> load_state(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::exists(file, ignored)) return std::nullopt;
  const std::string bytes = read_file(file);
  return located(file.string(), [&] {
    TrainState state = parse_state(bytes);
    sift(state.mining.negatives, state.cascade, 0);  // For their totals.
    return state;
  });
}

}  // namespace haarvest
