#include "train/corpus/spill.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/errors.h"
#include "base/system_calls.h"

namespace haarvest {

std::int64_t Spill::open() {
  constexpr std::uintmax_t kMostBytes = std::uintmax_t{16} << 30U;
  constexpr int kFreeParts = 4;  // It takes one of so many parts of the free space at most.
  // Not /tmp, which is often in memory.
  const char* chosen = std::getenv("TMPDIR");
  const std::filesystem::path folder = chosen != nullptr && *chosen != 0 ? chosen : "/var/tmp";
  std::error_code error;
  const std::uintmax_t available = std::filesystem::space(folder, error).available;
  if (!error) file_.reset(open_nameless(folder));
  if (!file_ || std::setvbuf(file_.get(), nullptr, _IONBF, 0) != 0) return 0;
  return static_cast<std::int64_t>(std::min(available / kFreeParts, kMostBytes));
}

std::optional<Spill::Entry> Spill::write(const Octaves& octaves) {
  const std::scoped_lock hold(mutex_);
  if (!room_) room_ = open();
  Entry entry{.size = octaves.size(), .halvings = octaves.finest_halvings()};
  if (std::cmp_less(*room_, octaves.bytes()) || std::fseek(file_.get(), 0, SEEK_END) != 0 ||
      std::fgetpos(file_.get(), &entry.start) != 0)
    return std::nullopt;
  for (const Plane plane : {kLuma, kBlue, kRed}) {
    if (plane != kLuma && !octaves.has_colour()) break;
    const GrayView finest = octaves.octave(plane, 0).pixels;
    entry.planes[plane] = finest.size();
    *room_ -= finest.size().area();
    if (std::fwrite(finest.pixels, finest.size().area(), 1, file_.get()) != 1) return std::nullopt;
  }
  return entry;
}

std::shared_ptr<const Octaves> Spill::read(const Entry& entry) const {
  std::array planes{GrayImage(entry.planes[kLuma]), GrayImage(entry.planes[kBlue]),
                    GrayImage(entry.planes[kRed])};
  const auto read_into = [&](GrayImage& plane) {
    return plane.empty() || std::fread(plane.row(0), plane.size().area(), 1, file_.get()) == 1;
  };
  if (const std::scoped_lock hold(mutex_);
      std::fsetpos(file_.get(), &entry.start) != 0 || !std::ranges::all_of(planes, read_into))
    fail("cannot read back the temporary file of pictures; set TMPDIR to a folder on a sound disk");
  auto octaves = std::make_shared<Octaves>();
  octaves->assign(entry.size, entry.halvings,
                  [&](Plane plane) { return std::move(planes[plane]); });
  return octaves;
}

}  // namespace haarvest
