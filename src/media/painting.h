#pragma once

// Drawing on a raster of three bands. What lies outside it is left out.

#include <array>
#include <span>
#include <string>

#include "image/warp.h"
#include "media/raster.h"

namespace haarvest {

/// In the raster's order of bands.
using Paint = std::array<std::uint8_t, 3>;

void fill(Raster& raster, const Rect& box, Paint paint);
void fill_convex(Raster& raster, std::span<const Point> corners, Paint paint);
/// A smooth line with round ends, which reaches `radius` to each side.
void stroke(Raster& raster, Point from, Point to, double radius, Paint paint);

/// How much of each pixel a line of UTF-8 text covers, in any script that a font is found for.
/// `height` is the font's size in pixels. Any thread may call this.
GrayImage lettering(const std::string& text, int height);
/// Paints through such a cover, whose corner is at (x, y).
void stencil(Raster& raster, GrayView cover, int x, int y, Paint paint);

}  // namespace haarvest
