#include <algorithm>
#include <bit>
#include <cmath>

#include "base/simd.h"
#include "propose/integral/kernels.h"
#include "propose/integral/window_sums.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "propose/integral/strip_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "propose/integral/pass-inl.h"

HWY_BEFORE_NAMESPACE();
namespace haarvest::HWY_NAMESPACE {
namespace {

constexpr std::uint64_t kWholeBlock = (std::uint64_t{1} << kBlockWindows) - 1;

/// Finds the normalisers of a row of windows, a block at a time.
class RowNormaliser {
 public:
  RowNormaliser(const Program& program, const Strip& strip, int row) : program_(program) {
    const Rect inner = inner_rect(program.window);
    const IntegralLayout& layout = program.layout;
    const int y = strip.y + row * layout.step;
    const auto corners = corners_of(inner, false);
    for (std::size_t i = 0; program.normalised && i < corners.size(); ++i) {
      squares_[i] =
          strip.tile->squares(y + corners[i].y) + layout.offset(strip.x + corners[i].x, 0);
    }
    area_ = static_cast<double>(inner.area());
  }

  /// Stores them as WindowSums::assign computes them, over kNormaliserScale, and gives the windows
  /// that are not flat.
  HWY_INLINE std::uint32_t normalise(const Windows& windows, int position, int column) const {
    Ints sums[kHalves];
    sum_pieces(program_.inner, Corners<1>{windows.integrals + position}, sums);
    Ints contrasty[kHalves];
    HWY_UNROLL(2)
    for (int half = 0; half < kHalves; ++half) {
      const Floats normalisers = normalisers_of(sums[half], squares_of(column, half));
      const auto passes = normalisers <= splat(program_.largest_normaliser);
      contrasty[half] = hn::BitCast(IntTag(), hn::VecFromMask(FloatTag(), passes));
      hn::StoreU(normalisers * splat(1 / kNormaliserScale), FloatTag(),
                 windows.normalisers + windows.index_of(position + half));
    }
    return sign_bits(high_bits_of(contrasty));
  }

 private:
  HWY_INLINE Words squares_of(int column, [[maybe_unused]] int half) const {
    const auto from = [&](int x) HWY_ATTR {
      return (load(squares_[0] + x) - load(squares_[1] + x)) -
             (load(squares_[2] + x) - load(squares_[3] + x));
    };
#if HWY_TARGET == HWY_SCALAR
    return from(column);
#else
    return half == 0 ? hn::ConcatEven(WordTag(), from(column + kLanes), from(column))
                     : hn::ConcatOdd(WordTag(), from(column + kLanes), from(column));
#endif
  }

#if !HWY_HAVE_FLOAT64  // On WebAssembly, where the compiler makes vectors of this loop.
  HWY_INLINE Floats normalisers_of(Ints sums, Words squares) const {
    std::int32_t sum[kLanes];
    std::uint32_t square[kLanes];
    float normalisers[kLanes];
    hn::StoreU(sums, IntTag(), sum);
    hn::StoreU(squares, WordTag(), square);
    for (int i = 0; i < kLanes; ++i) {
      const double spread = area_ * square[i] - static_cast<double>(sum[i]) * sum[i];
      normalisers[i] = static_cast<float>(1 / std::sqrt(std::max(spread, 0x1p-20)));
    }
    return load(normalisers);
  }
#else
  HWY_INLINE Floats normalisers_of(Ints sums, Words squares) const {
    const hn::ScalableTag<double> d;
    const auto of = [&](auto some_sums, auto shifted_squares) HWY_ATTR {
      const auto sum = hn::PromoteTo(d, some_sums);
      const auto square = hn::PromoteTo(d, shifted_squares) + hn::Set(d, 0x1p31);
      const auto spread = hn::Max(hn::Set(d, area_) * square - sum * sum, hn::Set(d, 0x1p-20));
      return hn::DemoteTo(hn::Rebind<float, decltype(d)>(), hn::Set(d, 1.0) / hn::Sqrt(spread));
    };
    // Only signed integers convert, so the squares take a detour round 2^31.
    const Ints shifted = as_ints(squares) ^ splat(INT32_MIN);
#if HWY_TARGET == HWY_SCALAR
    return of(sums, shifted);
#else
    const hn::Half<IntTag> half;
    return hn::Combine(FloatTag(), of(hn::UpperHalf(half, sums), hn::UpperHalf(half, shifted)),
                       of(hn::LowerHalf(half, sums), hn::LowerHalf(half, shifted)));
#endif
  }
#endif

  const Program& program_;
  std::array<const std::uint32_t*, 4> squares_{};
  double area_ = 0;
};

/// Covers the surviving windows with as few blocks as possible, and returns their count. No two of
/// them overlap, so each may store to all its lanes.
std::size_t repack(Block* blocks, std::size_t given) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < given; ++i) {
    blocks[count] = blocks[i];
    count += blocks[i].alive != 0 ? 1 : 0;
  }
  // Branch-free: whether neighbours merge is as good as random.
  std::size_t packed = 0;
  std::int32_t open_position = -kBlockWindows;
  std::uint64_t open_alive = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const int lead = std::countr_zero(blocks[i].alive) & -kHalves;
    const int position = blocks[i].position + lead;
    const std::uint64_t alive = blocks[i].alive >> lead;
    const int distance = std::min(position - open_position, kBlockWindows);
    const std::uint64_t rest = alive & ~(kWholeBlock >> distance);
    open_alive |= (alive << distance) & kWholeBlock;
    blocks[packed] = {open_position, static_cast<std::uint32_t>(open_alive)};
    const std::uint64_t opens = rest != 0 ? ~std::uint64_t{0} : 0;
    const int first = std::countr_zero(rest | (kWholeBlock + 1)) & -kHalves;
    packed += opens & (open_alive != 0 ? 1U : 0U);
    open_position += (position + first - open_position) & static_cast<int>(opens);
    open_alive = (open_alive & ~opens) | rest >> first;
  }
  blocks[packed] = {open_position, static_cast<std::uint32_t>(open_alive)};
  return packed + (open_alive != 0 ? 1 : 0);
}

class StripScan {
 public:
  StripScan(const Program& program, const Strip& strip, const Referee& referee, KernelRoom& room)
      : program_(program),
        strip_(strip),
        referee_(referee),
        origin_(program.layout.offset(strip.x, strip.y)),
        row_pitch_(program.layout.offset(0, program.layout.step)),
        windows_(program, strip.tile->sums() + origin_, strip.rows * row_pitch_, room),
        listed_(aligned_room(room.listed, most_blocks())),
        blocks_(aligned_room(room.blocks, most_blocks())) {}

  std::uint64_t run(std::vector<Survivor>& survivors) {
    const std::uint64_t contrasty = list_and_run_first_pass();
    for (int pass = 1; pass <= program_.first_packed_pass; ++pass) {
      count_ = repack(blocks_, count_);
      if (pass < program_.first_packed_pass) run_rest(program_.passes[pass], 0);
    }
    for (const Block& block : std::span(blocks_, count_)) {
      for (std::uint32_t alive = block.alive; alive != 0; alive &= alive - 1) {
        const int position = block.position + std::countr_zero(alive);
        survivors.push_back(windows_.survivor(position, origin_ + position));
      }
    }
    return contrasty;
  }

 private:
  std::size_t most_blocks() const {
    return strip_.rows * (strip_.columns / kBlockWindows + 1) + kGroupBlocks;
  }

  /// The two go together, a group apart, since normalising keeps only the divider busy.
  std::uint64_t list_and_run_first_pass() {
    const Pass* pass = program_.passes.empty() ? nullptr : program_.passes.data();
    std::uint64_t contrasty = 0;
    std::size_t count = 0;
    std::size_t done = 0;
    for (int row = 0; row < strip_.rows; ++row) {
      const RowNormaliser normaliser(program_, strip_, row);
      for (int x = 0; x < strip_.columns; x += kBlockWindows) {
        const int past_end = std::max(x + kBlockWindows - strip_.columns, 0);
        Block block{row * row_pitch_ + x, static_cast<std::uint32_t>(kWholeBlock >> past_end)};
        if (program_.normalised) block.alive &= normaliser.normalise(windows_, block.position, x);
        if (pass != nullptr && program_.normalised && count >= done + kGroupBlocks + 1) {
          run_groups(*pass, done, done + kGroupBlocks);
          done += kGroupBlocks;
        }
        contrasty += hwy::PopCount(block.alive);
        listed_[count] = blocks_[count] = block;
        count += block.alive != 0 ? 1 : 0;
      }
    }
    count_ = count;
    if (pass == nullptr) return contrasty;
    run_rest(*pass, done);
    if (strip_.filter != nullptr && pass->closes) filter(*pass);
    return contrasty;
  }

  void filter(const Pass& first) {
    const auto alive = [&] {
      std::uint64_t count = 0;
      for (const Block& block : std::span(blocks_, count_)) count += hwy::PopCount(block.alive);
      return count;
    };
    if (referee_.survivors != nullptr) referee_.survivors[first.end_checkpoint - 1] -= alive();
    strip_.filter->after_first_stage(
        {strip_, row_pitch_, kBlockWindows, {listed_, count_}, {blocks_, count_}});
    if (referee_.survivors != nullptr) referee_.survivors[first.end_checkpoint - 1] += alive();
  }

  /// The last group is filled up with dead copies of the last block.
  void run_rest(const Pass& pass, std::size_t first) {
    if (first == count_) return;
    std::fill_n(blocks_ + count_, kGroupBlocks - 1, Block{blocks_[count_ - 1].position, 0});
    run_groups(pass, first, count_);
  }

  void run_groups(const Pass& pass, std::size_t first, std::size_t end) const {
    if (program_.normalised) {
      run_groups<true>(pass, blocks_ + first, blocks_ + end);
    } else {
      run_groups<false>(pass, blocks_ + first, blocks_ + end);
    }
  }

  template <bool kNormalised>
  HWY_NOINLINE void run_groups(const Pass& given, Block* first, const Block* end) const {
    const Pass pass = given;  // Stores cannot alias a copy.
    const Windows windows = windows_;
    const Operation* operations = program_.operations.data();
    const auto in_tile = [origin = origin_](int position) { return origin + position; };
    for (; first < end; first += kGroupBlocks)
      run_pass<kNormalised, kGroupBlocks, 1>(operations, pass, windows, referee_, in_tile, first);
  }

  const Program& program_;
  const Strip& strip_;
  const Referee& referee_;
  const int origin_;
  const int row_pitch_;
  const Windows windows_;
  Block* const listed_;
  Block* const blocks_;
  std::size_t count_ = 0;
};

std::uint64_t scan_strip(const Program& program, const Strip& strip, const Referee& referee,
                         KernelRoom& room, std::vector<Survivor>& survivors) {
  return StripScan(program, strip, referee, room).run(survivors);
}

}  // namespace
}  // namespace haarvest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haarvest {

HWY_EXPORT(scan_strip);

std::uint64_t scan_strip(const Program& program, const Strip& strip, const Referee& referee,
                         KernelRoom& room, std::vector<Survivor>& survivors) {
  return HWY_DYNAMIC_DISPATCH(scan_strip)(program, strip, referee, room, survivors);
}

}  // namespace haarvest
#endif
