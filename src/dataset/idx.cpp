#include <algorithm>

#include "base/bytes.h"
#include "base/errors.h"
#include "dataset/labelled_readers.h"

namespace haarvest {
namespace {

constexpr char kUnsignedBytes = 8;

/// The sizes of an array of so many dimensions, which must fill the file exactly.
std::vector<std::uint64_t> sizes_of(std::string_view bytes, std::size_t dimensions,
                                    const char* what) {
  if (!is_idx(bytes)) fail("is no IDX file");
  if (bytes[2] != kUnsignedBytes)
    fail("holds IDX type {}; only unsigned bytes (8) are read", int{bytes[2]});
  if (static_cast<std::size_t>(bytes[3]) != dimensions) {
    fail("has {}, but a file of {} has {}", counted(bytes[3], "dimension"), what, dimensions);
  }
  const std::size_t header = 4 + 4 * dimensions;
  if (bytes.size() < header) fail("is cut short in its header");
  std::vector<std::uint64_t> sizes;
  double expected = 1;
  for (std::size_t at = 4; at < header; at += 4) {
    sizes.push_back(big_endian(bytes.substr(at, 4)));
    expected *= static_cast<double>(sizes.back());
  }
  if (expected == 0) fail("holds no {}", what);
  if (expected != static_cast<double>(bytes.size() - header)) {
    fail("its header promises {:.0f} bytes of {}, but {} follow: it is cut short or damaged",
         expected, what, bytes.size() - header);
  }
  return sizes;
}

}  // namespace

bool is_idx(std::string_view bytes) {
  return bytes.size() >= 4 && bytes[0] == 0 && bytes[1] == 0 && bytes[2] >= kUnsignedBytes &&
         bytes[3] >= 1 && bytes[3] <= 4;
}

std::vector<GrayImage> parse_idx_images(std::string_view bytes) {
  const std::vector<std::uint64_t> sizes = sizes_of(bytes, 3, "images");
  if (std::max(sizes[1], sizes[2]) > 65536) fail("its images are over the limit of 65,536 a side");
  const Size size{static_cast<int>(sizes[2]), static_cast<int>(sizes[1])};
  const auto* pixels = reinterpret_cast<const std::uint8_t*>(bytes.substr(16).data());
  std::vector<GrayImage> images;
  for (std::uint64_t i = 0; i < sizes[0]; ++i, pixels += size.area()) {
    images.emplace_back(GrayView{pixels, size.width, size.height, size.width});
  }
  return images;
}

std::vector<int> parse_idx_labels(std::string_view bytes) {
  sizes_of(bytes, 1, "labels");
  std::vector<int> labels;
  for (const char byte : bytes.substr(8)) labels.push_back(static_cast<std::uint8_t>(byte));
  return labels;
}

}  // namespace haarvest
