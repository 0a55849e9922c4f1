#include "propose/integral/lbp/table_kernel.h"

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "propose/integral/lbp/table_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace haarvest::HWY_NAMESPACE {
namespace {

/// 255 less the LBP code. `corner(x, y)` gives the integral entries at the grid's 4x4 corners.
template <typename LoadCorner>
HWY_INLINE Ints lbp_complement(const LoadCorner& corner) {
  Words strips[4][3];  // Between neighbouring corners of each grid line.
  HWY_UNROLL(4)
  for (int y = 0; y < 4; ++y) {
    const Words second = corner(1, y);
    const Words third = corner(2, y);
    strips[y][0] = second - corner(0, y);
    strips[y][1] = third - second;
    strips[y][2] = corner(3, y) - third;
  }
  const auto cell = [&](int x, int y) HWY_ATTR { return as_ints(strips[y + 1][x] - strips[y][x]); };
  const Ints centre = cell(1, 1);
  const auto bit = [&](int x, int y, int value)
                       HWY_ATTR { return hn::IfThenElseZero(cell(x, y) < centre, splat(value)); };
  return (bit(0, 0, 128) | bit(1, 0, 64) | bit(2, 0, 32) | bit(2, 1, 16)) |
         (bit(2, 2, 8) | bit(1, 2, 4) | bit(0, 2, 2) | bit(0, 1, 1));
}

void lbp_rows(const std::array<const std::uint32_t*, 16>& rows, std::span<float> codes) {
  generate(codes, [&](std::size_t i) HWY_ATTR {
    const Ints complement =
        lbp_complement([&](int x, int y) HWY_ATTR { return load(rows[4 * y + x] + i); });
    return hn::ConvertTo(FloatTag(), splat(255) - complement);
  });
}

}  // namespace
}  // namespace haarvest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haarvest {

HWY_EXPORT(lbp_rows);

void lbp_rows(const std::array<const std::uint32_t*, 16>& rows, std::span<float> codes) {
  HWY_DYNAMIC_DISPATCH(lbp_rows)(rows, codes);
}

}  // namespace haarvest
#endif
