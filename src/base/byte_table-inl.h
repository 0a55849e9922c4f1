// Blocks of 16 bytes: loading, transposing and looking up. Compiled once for each Highway target.

#if defined(HAARVEST_BASE_BYTE_TABLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HAARVEST_BASE_BYTE_TABLE_INL_H
#undef HAARVEST_BASE_BYTE_TABLE_INL_H
#else
#define HAARVEST_BASE_BYTE_TABLE_INL_H
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace haarvest::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR
/// A table of 16 bytes for each four of `starts`, from where the first of the four says.
template <typename Tag, typename Lane>
HWY_INLINE hwy::HWY_NAMESPACE::Vec<Tag> load_tables(Tag d, const Lane* values,
                                                    const std::int32_t* starts) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr std::size_t kTables = hn::MaxLanes(Tag()) * sizeof(Lane) / 16;
  if constexpr (kTables == 1) {
    return hn::LoadU(d, values + starts[0]);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(d, load_tables(half, values, starts + 2 * kTables),
                       load_tables(half, values, starts));
  }
}

inline constexpr int kByteBlock = 16;

/// Transposes each block of 16 bytes in the vectors `row_at(0)` .. `row_at(15)`, and stores them
/// `pitch` apart.
template <typename Tag, typename RowAt>
HWY_INLINE void transpose_bytes(Tag d, const RowAt& row_at, std::int8_t* out, std::size_t pitch) {
  namespace hn = hwy::HWY_NAMESPACE;
  hn::Vec<Tag> rows[kByteBlock];
  HWY_UNROLL(16)
  for (int i = 0; i < kByteBlock; ++i) rows[i] = row_at(i);
  // Four perfect shuffles swap the four bits of a row's number with those of a column's.
  HWY_UNROLL(4)
  for (int round = 0; round < 4; ++round) {
    hn::Vec<Tag> next[kByteBlock];
    HWY_UNROLL(8)
    for (int i = 0; i < kByteBlock; i += 2) {
      next[i] = hn::InterleaveLower(d, rows[i / 2], rows[(i + kByteBlock) / 2]);
      next[i + 1] = hn::InterleaveUpper(d, rows[i / 2], rows[(i + kByteBlock) / 2]);
    }
    HWY_UNROLL(16)
    for (int i = 0; i < kByteBlock; ++i) rows[i] = next[i];
  }
  HWY_UNROLL(16)
  for (int i = 0; i < kByteBlock; ++i) hn::StoreU(rows[i], d, out + i * pitch);
}
#endif

/// Highway's TableLookupBytes, which in version 1.0 takes WebAssembly's bytes one by one.
template <typename Table, typename Indices>
HWY_INLINE Indices look_up_bytes(Table table, Indices indices) {
#if HWY_TARGET == HWY_WASM
  return Indices{wasm_i8x16_swizzle(table.raw, indices.raw)};
#else
  return hwy::HWY_NAMESPACE::TableLookupBytes(table, indices);
#endif
}

}  // namespace haarvest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
