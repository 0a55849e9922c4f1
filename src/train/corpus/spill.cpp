#include "train/corpus/spill.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "base/errors.h"

namespace haarvest {

Spill::~Spill() {
  if (file_ >= 0) close(file_);
}

void Spill::open() {
  constexpr std::uintmax_t kMostBytes = std::uintmax_t{16} << 30U;
  constexpr int kFreeParts = 4;  // It takes one of so many parts of the free space at most.
  // Not /tmp, which is often in memory.
  const char* chosen = std::getenv("TMPDIR");
  const std::filesystem::path folder = chosen != nullptr && *chosen != 0 ? chosen : "/var/tmp";
  std::string name = (folder / "haarvest-XXXXXX").string();
  std::error_code error;
  const std::uintmax_t available = std::filesystem::space(folder, error).available;
  if (!error) file_ = mkostemp(name.data(), O_CLOEXEC);
  if (file_ < 0) return;
  unlink(name.c_str());
  room_ = static_cast<std::int64_t>(std::min(available / kFreeParts, kMostBytes));
}

std::optional<Spill::Entry> Spill::write(const Octaves& octaves) {
  std::call_once(opened_, [&] { open(); });
  Entry entry{.size = octaves.size(), .halvings = octaves.finest_halvings()};
  std::array<const std::uint8_t*, 3> pixels{};
  std::int64_t bytes = 0;
  for (const Plane plane : {kLuma, kBlue, kRed}) {
    if (plane != kLuma && !octaves.has_colour()) break;
    const GrayView finest = octaves.octave(plane, 0).pixels;
    pixels[plane] = finest.pixels;
    entry.planes[plane] = finest.size();
    bytes += finest.size().area();
  }
  std::int64_t at = entry.offset = used_.fetch_add(bytes);
  if (at + bytes > room_) return std::nullopt;
  for (const Plane plane : {kLuma, kBlue, kRed}) {
    const std::int64_t length = entry.planes[plane].area();
    if (length > 0 && pwrite(file_, pixels[plane], length, at) != length) return std::nullopt;
    at += length;
  }
  return entry;
}

std::shared_ptr<const Octaves> Spill::read(const Entry& entry) const {
  auto octaves = std::make_shared<Octaves>();
  std::int64_t at = entry.offset;
  octaves->assign(entry.size, entry.halvings, [&](Plane plane) {
    GrayImage finest(entry.planes[plane]);
    const std::int64_t length = finest.size().area();
    if (length > 0 && pread(file_, finest.row(0), length, at) != length)
      fail(
          "cannot read back the temporary file of pictures; set TMPDIR to a folder on a sound "
          "disk");
    at += length;
    return finest;
  });
  return octaves;
}

}  // namespace haarvest
