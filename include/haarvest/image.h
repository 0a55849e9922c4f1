#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace haarvest {

struct Size {
  int width = 0;
  int height = 0;

  std::int64_t area() const { return std::int64_t{width} * height; }
  bool empty() const { return width <= 0 || height <= 0; }
  bool operator==(const Size&) const = default;
};

/// Pixels x .. x + width - 1 of rows y .. y + height - 1. The origin is the top left corner.
struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  int right() const { return x + width; }
  int bottom() const { return y + height; }
  Size size() const { return {width, height}; }
  std::int64_t area() const { return size().area(); }
  bool empty() const { return size().empty(); }
  bool operator==(const Rect&) const = default;
};

/// The common part; empty if there is none.
Rect intersect(const Rect& a, const Rect& b);

/// The least rectangle that holds both.
Rect enclosing(const Rect& a, const Rect& b);

/// Intersection over union, from 0 to 1.
double overlap(const Rect& a, const Rect& b);

/// 8-bit gray pixels that someone else owns.
struct GrayView {
  const std::uint8_t* pixels = nullptr;
  int width = 0;
  int height = 0;
  std::ptrdiff_t stride = 0;  ///< Bytes from one row to the next.

  Size size() const { return {width, height}; }
  Rect bounds() const { return {0, 0, width, height}; }
  const std::uint8_t* row(int y) const { return pixels + y * stride; }
  /// `part` must lie inside the view.
  GrayView crop(const Rect& part) const {
    return {row(part.y) + part.x, part.width, part.height, stride};
  }
};

/// An 8-bit gray picture with no gaps between its rows.
class GrayImage {
 public:
  GrayImage() = default;
  explicit GrayImage(Size size, std::uint8_t fill = 0);
  explicit GrayImage(GrayView source);

  Size size() const { return size_; }
  int width() const { return size_.width; }
  int height() const { return size_.height; }
  bool empty() const { return size_.empty(); }
  std::uint8_t* row(int y) { return pixels_.data() + std::ptrdiff_t{y} * size_.width; }
  const std::uint8_t* row(int y) const { return view().row(y); }
  GrayView view() const { return {pixels_.data(), size_.width, size_.height, size_.width}; }
  operator GrayView() const { return view(); }
  bool operator==(const GrayImage&) const = default;

  /// Takes another size, in the same memory if that is enough. The pixels are then to be written.
  void reset(Size size);

 private:
  Size size_;
  std::vector<std::uint8_t> pixels_;
};

/// A gray picture with its colour, if it has any, in two more planes of the same size: JPEG's Cb
/// and Cr, in which 128 is neutral. What needs no colour takes it as the gray picture that it is.
class Picture : public GrayImage {
 public:
  Picture() = default;
  Picture(GrayImage gray) : GrayImage(std::move(gray)) {}

  bool has_colour() const { return !cb.empty(); }
  Size whole_size() const { return shrink > 1 ? unshrunk : size(); }
  bool operator==(const Picture&) const = default;

  GrayImage cb;  ///< Both are empty for a gray picture.
  GrayImage cr;
  /// For one that was shrunk as it was decoded: by what power of two, and from what size. A
  /// detector's sizes and boxes are still those of the whole picture.
  int shrink = 1;
  Size unshrunk;
};

/// The same, of pixels that someone else owns.
struct PictureView : GrayView {
  PictureView() = default;
  PictureView(GrayView gray, GrayView blue = {}, GrayView red = {}, int shrunk_by = 1)
      : GrayView(gray), cb(blue), cr(red), shrink(shrunk_by) {}
  PictureView(const std::uint8_t* gray, int columns, int rows, std::ptrdiff_t row_bytes)
      : GrayView{gray, columns, rows, row_bytes} {}
  PictureView(const GrayImage& gray) : GrayView(gray.view()) {}
  PictureView(const Picture& picture)
      : PictureView(picture.view(), picture.cb, picture.cr, picture.shrink) {}

  bool has_colour() const { return !cb.size().empty(); }
  Size whole_size() const { return {width * shrink, height * shrink}; }
  /// `part` must lie inside the view.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): it keeps the colour.
  PictureView crop(const Rect& part) const {
    if (!has_colour()) return {GrayView::crop(part), {}, {}, shrink};
    return {GrayView::crop(part), cb.crop(part), cr.crop(part), shrink};
  }

  GrayView cb;
  GrayView cr;
  int shrink = 1;
};

/// A picture with transparency.
struct Cutout {
  GrayImage gray;
  GrayImage alpha;  ///< The size of `gray`; 0 is transparent and 255 opaque.
};

enum class ChannelOrder { kRgb, kBgr, kRgba, kBgra };

/// Converts interleaved 8-bit colour exactly as OpenCV 4 does. Alpha is ignored.
GrayImage to_gray(const std::uint8_t* pixels, Size size, std::ptrdiff_t stride, ChannelOrder order);
/// The same into a picture whose memory is used again.
void to_gray(const std::uint8_t* pixels, Size size, std::ptrdiff_t stride, ChannelOrder order,
             GrayImage& gray);

/// The same gray plane, with the colour beside it.
Picture to_picture(const std::uint8_t* pixels, Size size, std::ptrdiff_t stride,
                   ChannelOrder order);
void to_picture(const std::uint8_t* pixels, Size size, std::ptrdiff_t stride, ChannelOrder order,
                Picture& picture);

}  // namespace haarvest
