#include "base/simd.h"
#include "haarvest/image.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/gray.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace haarvest::HWY_NAMESPACE {
namespace {

template <int kChannels>
void weigh_channels(const std::uint8_t* HWY_RESTRICT in, std::ptrdiff_t count, bool red_first,
                    std::uint8_t* HWY_RESTRICT out) {
  const std::int16_t first = red_first ? 9798 : 3735;
  const std::int16_t last = red_first ? 3735 : 9798;
  for (std::ptrdiff_t x = 0; x < count; ++x, in += kChannels) {
    out[x] =
        static_cast<std::uint8_t>((first * in[0] + 19235 * in[1] + last * in[2] + 16384) >> 15);
  }
}

/// Plain loops, which the compiler vectorises with each target's instructions.
void gray_row(const std::uint8_t* in, int count, ChannelOrder order, std::uint8_t* out) {
  if (order == ChannelOrder::kRgb || order == ChannelOrder::kBgr) {
    weigh_channels<3>(in, count, order == ChannelOrder::kRgb, out);
  } else {
    weigh_channels<4>(in, count, order == ChannelOrder::kRgba, out);
  }
}

}  // namespace
}  // namespace haarvest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haarvest {

HWY_EXPORT(gray_row);

void to_gray(const std::uint8_t* pixels, Size size, std::ptrdiff_t stride, ChannelOrder order,
             GrayImage& gray) {
  gray.reset(size);
  for (int y = 0; y < gray.height(); ++y) {
    HWY_DYNAMIC_DISPATCH(gray_row)(pixels + y * stride, size.width, order, gray.row(y));
  }
}

GrayImage to_gray(const std::uint8_t* pixels, Size size, std::ptrdiff_t stride,
                  ChannelOrder order) {
  GrayImage gray;
  to_gray(pixels, size, stride, order, gray);
  return gray;
}

}  // namespace haarvest
#endif
