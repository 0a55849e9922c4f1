#pragma once

#include "haarvest/image.h"

namespace haarvest {

/// Spreads the gray levels evenly, bit for bit as cv::equalizeHist does.
void equalize(GrayView source, GrayImage& result);

}  // namespace haarvest
