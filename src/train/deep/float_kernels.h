#pragma once

// The arithmetic of training a head. Rows have whole blocks of channels.

#include "deep/layers.h"

namespace haarvest::deep {

using FloatMaps = Maps<float>;

/// A matrix that may be read transposed.
struct MatrixView {
  const float* values = nullptr;
  std::ptrdiff_t row_step = 0;
  std::ptrdiff_t column_step = 1;
};

/// result += left * right, where `left` is `rows` by `depth`, and `right` is `depth` by `columns`.
void add_product(MatrixView left, const float* right, int rows, int depth, int columns,
                 float* result);

/// Adds to `result` what a depthwise layer with these weights makes of padded maps. Its side is 3,
/// or 5 with a stride of 1.
void add_filtered(const FloatMaps& padded, const float* weights, int side, int stride,
                  FloatMaps& result);

/// Adds the gradient of those weights, given the gradient of the result.
void add_filter_gradient(const FloatMaps& padded, const FloatMaps& gradient, int side, int stride,
                         float* weights);

}  // namespace haarvest::deep
