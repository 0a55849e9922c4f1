#pragma once

#include <cstdint>
#include <vector>

#include "base/aligned.h"
#include "haarvest/image.h"

namespace haarvest {

/// Makes rows of a resized picture on demand, bit for bit as OpenCV's INTER_LINEAR_EXACT does.
/// Rows and columns outside the target repeat its edge.
class Resampler {
 public:
  /// The bytes that `rows` may write past its last one.
  static constexpr int kSlack = 32;
  /// Rows are made fastest so many at a time.
  static constexpr int kRowsAtOnce = 8;

  /// Aims at columns `first` .. `first + count - 1` of `source` resized to `target`.
  void reset(GrayView source, Size target, int first, int count);
  /// Writes them without gaps.
  void rows(int first, int count, std::uint8_t* out);

  /// Which source pixels each output column takes, in the forms that the kernel reads.
  struct Columns {
    int count = 0;  ///< The lists are padded beyond it, to a multiple of kSlack.
    int first_source = 0;
    int source_count = 0;
    std::vector<std::int32_t> left;      ///< Counted from first_source.
    std::vector<std::int16_t> weights;   ///< Of that pixel and the next, in 256ths.
    std::vector<std::uint32_t> shuffle;  ///< Empty unless every four columns fit one vector.
  };

 private:
  GrayView source_;
  Size target_;
  Columns columns_;
  AlignedVector<std::int16_t> blended_;
};

/// Bilinear samples at even steps from any start, defined in integers. The source's edge is
/// repeated.
class StepSampler {
 public:
  /// In 65,536ths of a pixel of the picture of which the source is a halving.
  struct Axis {
    std::int64_t first_centre = 0;
    std::int64_t step = 0;
    int halvings = 0;
  };

  /// Writes rows without gaps, and up to Resampler::kSlack bytes past the last.
  void sample(GrayView source, const Axis& across, const Axis& down, Size size, std::uint8_t* out);

 private:
  Resampler::Columns columns_;
  AlignedVector<std::int16_t> blended_;
};

/// `part` of `source` resized to `target`. It may reach outside the target.
GrayImage resize_part(GrayView source, Size target, const Rect& part);

/// Averages each 2x2 pixels; an odd last row or column is dropped.
GrayImage halve(GrayView source);
void halve(GrayView source, GrayImage& half);

/// Any change of size without aliasing: area averages to shrink, bilinear to enlarge.
GrayImage resize_smooth(GrayView source, Size target);

}  // namespace haarvest
