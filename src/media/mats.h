#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>

#include "haarvest/media.h"
#include "media/codecs.h"

namespace haarvest {

/// Shares the pixels, which must not be written to.
cv::Mat mat_of(GrayView picture);

/// Eight bits, with one channel or three (BGR), as a viewer shows it.
cv::Mat read_displayed(const std::filesystem::path& file);

/// Leaves it without transparency.
Layers on_white(Layers layers);

/// Draws on three channels.
void draw_marks(cv::Mat& picture, std::span<const Mark> marks);

void write_layers(const Layers& layers, const std::filesystem::path& file, OutputKind kind);

}  // namespace haarvest
