#include "train/checkpoint.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/files.h"
#include "model/provenance.h"
#include "model_io/cascade_json.h"

namespace haarvest {
namespace {

constexpr const char* kFormat = "haarvest-checkpoint";
constexpr int kNewestVersion = 2;
constexpr std::size_t kChecksumBytes = 4;

/// The bytes up to the next NUL, which are taken off `rest`.
std::string_view take_part(std::string_view& rest) {
  const std::string_view part = rest.substr(0, rest.find('\0'));
  rest.remove_prefix(std::min(part.size() + 1, rest.size()));
  return part;
}

}  // namespace

std::string format_checkpoint(int version, const Json& header, const Cascade& model,
                              const std::function<void(std::string&)>& add_payload) {
  Json whole{{"format", kFormat}, {"version", version}};
  whole.update(header);
  std::string bytes = format_json(whole) + '\0' + format_cascade_json(model) + '\0';
  add_payload(bytes);
  append_little_endian(checksum(bytes), kChecksumBytes, bytes);
  return bytes;
}

std::optional<SavedRun> read_checkpoint(const std::filesystem::path& file, int version) {
  std::error_code ignored;
  if (!std::filesystem::exists(file, ignored)) return std::nullopt;
  std::string bytes = read_file(file);
  return located(file.string(), [&] {
    const std::size_t end = bytes.size() - std::min(bytes.size(), kChecksumBytes);
    std::string_view rest = std::string_view(bytes).substr(0, end);
    if (rest.empty() || checksum(rest) != little_endian(std::string_view(bytes).substr(end))) {
      fail("is damaged; remove it, or leave `resume` out, to start afresh");
    }
    const JsonValue header = JsonValue::parse(take_part(rest));
    require_format(header, kFormat, kNewestVersion);
    Cascade model = parse_cascade_json(take_part(rest));
    if (header["version"].integer() != version) {
      fail("belongs to a run with `features={}`. Give that, or leave `resume` out to start afresh",
           note_of(model->provenance, "features"));
    }
    bytes.resize(end);
    bytes.erase(0, end - rest.size());
    return SavedRun{header, std::move(model), std::move(bytes)};
  });
}

void require_same_run(const std::filesystem::path& file, const Provenance& saved,
                      const Provenance& now) {
  const std::string changed = differences(saved, now);
  if (changed.empty()) return;
  fail("{}: belongs to another run: {}. Restore that, or leave `resume` out to start afresh",
       file.string(), changed);
}

Json to_json(const std::vector<StageReport>& reports) {
  Json json = Json::array();
  for (const StageReport& r : reports) {
    json.push_back({r.number, r.learners, r.total_learners, r.hit_rate, r.false_alarm_rate,
                    r.overall_hit_rate, r.overall_false_alarm_rate, r.positives, r.negatives,
                    r.seconds});
  }
  return json;
}

std::vector<StageReport> read_reports(const JsonValue& json) {
  std::vector<StageReport> reports;
  for (const JsonValue& report : json.items()) {
    const std::vector<JsonValue> v = report.items(10);
    reports.push_back({v[0].integer(), v[1].integer(), v[2].integer(), v[3].number(), v[4].number(),
                       v[5].number(), v[6].number(), v[7].integer(), v[8].integer(),
                       v[9].number()});
  }
  return reports;
}

CheckpointWriter::CheckpointWriter(const TrainOptions& options)
    : file_(options.checkpoint),
      interval_(options.checkpoint_seconds),
      has_time_limit_(options.time_limit_seconds > 0) {}

void CheckpointWriter::offer(const std::function<std::string()>& bytes) {
  const bool due = !since_written_ || since_written_->seconds() >= interval_;
  if (file_.empty() || !(due || has_time_limit_)) return;
  std::string().swap(unwritten_);
  unwritten_ = bytes();
  if (due) flush();
}

void CheckpointWriter::flush() {
  if (unwritten_.empty()) return;
  write_file(file_, std::exchange(unwritten_, {}));
  since_written_.emplace();
}

}  // namespace haarvest
