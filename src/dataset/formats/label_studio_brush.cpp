#include "dataset/formats/label_studio_brush.h"

#include <algorithm>
#include <array>
#include <cstdint>

namespace haarvest {
namespace {

class BitReader {
 public:
  explicit BitReader(std::span<const double> bytes) : bytes_(bytes) {}

  /// The highest bit comes first. Those past the end are 0.
  std::uint64_t read(std::uint64_t count) {
    std::uint64_t value = 0;
    for (; count > 0; --count, ++at_) {
      const double byte = at_ / 8 < bytes_.size() ? bytes_[at_ / 8] : 0;
      value = value << 1U | (static_cast<unsigned>(byte) >> (7 - at_ % 8) & 1U);
    }
    return value;
  }

  bool has_overrun() const { return at_ > 8 * bytes_.size(); }

 private:
  std::span<const double> bytes_;
  std::size_t at_ = 0;
};

}  // namespace

// The stream has a count of values, their width, and four widths for lengths. Each stretch then has
// a bit that says whether one value repeats, the choice of a width, its length, and its values.
// They are red, green, blue and alpha for each pixel.
LabelShape brush_shape(std::span<const double> bytes, Size picture) {
  if (!std::ranges::all_of(bytes, [](double byte) { return byte >= 0 && byte < 256; })) return {};
  BitReader bits(bytes);
  const std::uint64_t count = bits.read(32);
  const std::uint64_t value_bits = bits.read(5) + 1;
  std::array<std::uint64_t, 4> length_bits{};
  for (std::uint64_t& width : length_bits) width = bits.read(4) + 1;
  if (count != 4 * static_cast<std::uint64_t>(picture.area())) return {};

  std::vector<double> runs{0};
  std::uint64_t done = 0;
  const auto add = [&](std::uint64_t length, bool painted) {
    const std::uint64_t alphas = (done + length) / 4 - done / 4;
    done += length;
    if (alphas > 0 && painted != (runs.size() % 2 == 0)) runs.push_back(0);
    runs.back() += static_cast<double>(alphas);
  };
  while (done < count && !bits.has_overrun()) {
    const bool repeats = bits.read(1) != 0;
    const std::uint64_t length = std::min(bits.read(length_bits[bits.read(2)]) + 1, count - done);
    for (std::uint64_t i = 0; i < (repeats ? 1 : length); ++i)
      add(repeats ? length : 1, bits.read(value_bits) != 0);
  }
  return bits.has_overrun() ? LabelShape() : LabelShape::mask(runs, picture.width);
}

}  // namespace haarvest
