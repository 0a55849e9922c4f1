#include "train/integral/state.h"

#include <nlohmann/json.hpp>

#include "base/bytes.h"
#include "base/errors.h"
#include "model/branch.h"
#include "train/checkpoint.h"

namespace haarvest {
namespace {

constexpr int kStateVersion = 1;

TrainState state_in(SavedRun& checkpoint) {
  const JsonValue& header = checkpoint.header;
  TrainState state{.cascade = require_integral(checkpoint.model, "this run cannot go on with"),
                   .info = *checkpoint.model,
                   .step = header["step"].integer(),
                   .mining = {.next_view = header["next_view"].natural(),
                              .windows = header["windows"].natural(),
                              .acceptance = header["acceptance"].number()},
                   .hit_rate = header["hit_rate"].number(),
                   .unreported_pass_rate = header["unreported_pass_rate"].number(),
                   .reports = read_reports(header["reports"])};
  const Size window = state.cascade.window;
  const auto record_bytes = static_cast<std::size_t>(1 + window.area());
  for (std::string_view rest = checkpoint.payload; rest.size() >= record_bytes;
       rest.remove_prefix(record_bytes)) {
    const GrayView crop{reinterpret_cast<const std::uint8_t*>(&rest[1]), window.width,
                        window.height, window.width};
    state.mining.negatives.push_back({GrayImage(crop), rest[0] != 0});
  }
  keep_accepted(state.mining.negatives, state.cascade, 0);  // For their totals.
  return state;
}

}  // namespace

std::string format_state(const TrainState& state) {
  const Json header{{"step", state.step},
                    {"next_view", state.mining.next_view},
                    {"windows", state.mining.windows},
                    {"acceptance", state.mining.acceptance},
                    {"hit_rate", state.hit_rate},
                    {"unreported_pass_rate", state.unreported_pass_rate},
                    {"reports", to_json(state.reports)}};
  return format_checkpoint(
      kStateVersion, header, Cascade(state.cascade, state.info), [&](std::string& bytes) {
        // One record to spare, so that the checksum does not move them all.
        bytes.reserve(bytes.size() +
                      (state.mining.negatives.size() + 1) * (1 + state.cascade.window.area()));
        for (const Sample& sample : state.mining.negatives) {
          bytes.push_back(sample.held_out ? 1 : 0);
          bytes.append(bytes_of(sample.crop));
        }
      });
}

std::optional<TrainState> load_state(const std::filesystem::path& file) {
  std::optional<SavedRun> checkpoint = read_checkpoint(file, kStateVersion);
  if (!checkpoint) return std::nullopt;
  return located(file.string(), [&] { return state_in(*checkpoint); });
}

}  // namespace haarvest
