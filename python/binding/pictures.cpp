#include "binding.h"
#include "image/depth.h"
#include "media/marks.h"
#include "media/picture_files.h"
#include "rows.h"

namespace haarvest::python {
namespace {

namespace fs = std::filesystem;

using ColourArray = nb::ndarray<const std::uint8_t, nb::ndim<3>, nb::device::cpu>;

/// Gives one plane, or with `with_chroma` three.
auto planes_from(const ColourArray& colour, bool red_first, bool with_chroma) {
  const auto channels = static_cast<std::int64_t>(colour.shape(2));
  const bool packed =
      colour.stride(2) == 1 && (colour.shape(1) == 1 || colour.stride(1) == channels);
  if ((channels != 3 && channels != 4) || (colour.size() > 0 && !packed)) {
    fail("the picture's rows are not of packed colour");
  }
  require_within_limit(colour.shape(1), colour.shape(0));
  const ChannelOrder three = red_first ? ChannelOrder::kRgb : ChannelOrder::kBgr;
  const ChannelOrder four = red_first ? ChannelOrder::kRgba : ChannelOrder::kBgra;
  const ChannelOrder order = channels == 3 ? three : four;
  const Size size{static_cast<int>(colour.shape(1)), static_cast<int>(colour.shape(0))};
  if (!with_chroma) {
    return array_of<std::uint8_t, GrayImage>(
        released([&] { return to_gray(colour.data(), size, colour.stride(0), order); }),
        {colour.shape(0), colour.shape(1)}, [](GrayImage& gray) { return gray.row(0); });
  }
  using Bytes = std::vector<std::uint8_t>;
  Bytes stacked = released([&] {
    const Picture picture = to_picture(colour.data(), size, colour.stride(0), order);
    Bytes bytes;
    bytes.reserve(3 * size.area());
    for (const GrayView plane : {picture.view(), picture.cb.view(), picture.cr.view()})
      bytes.insert(bytes.end(), plane.pixels, plane.pixels + size.area());
    return bytes;
  });
  return array_of<std::uint8_t, Bytes>(std::move(stacked), {3, colour.shape(0), colour.shape(1)},
                                       [](Bytes& bytes) { return bytes.data(); });
}

auto eight_bits_of(
    const nb::ndarray<const float, nb::ndim<2>, nb::c_contig, nb::device::cpu>& samples,
    float white) {
  require_within_limit(samples.shape(1), samples.shape(0));
  Raster bytes({static_cast<int>(samples.shape(1)), static_cast<int>(samples.shape(0))}, 1);
  to_eight_bits({samples.data(), samples.size()}, white, bytes.samples.data());
  return array_of(std::move(bytes));
}

/// An id of 0 is that of no track.
auto drawn(const nb::ndarray<const std::uint8_t, nb::shape<-1, -1, 3>, nb::c_contig>& rgb,
           const std::vector<std::pair<Row, int>>& found) {
  require_within_limit(rgb.shape(1), rgb.shape(0));
  std::vector<Mark> marks;
  for (const auto& [row, id] : found) {
    const auto& [x, y, width, height, score, angle, model, class_id, name, is_confidence] = row;
    const Detection detection{.box = {x, y, width, height}, .score = score, .angle = angle};
    const auto class_index = name.empty() ? std::nullopt : std::optional(class_id);
    marks.push_back(
        id > 0 ? mark_of_track(detection, id, name, class_index)
               : mark_of_detection(detection, is_confidence, name, class_index.value_or(model)));
  }
  const Size size{static_cast<int>(rgb.shape(1)), static_cast<int>(rgb.shape(0))};
  return array_of(released([&] {
    Raster copy = haarvest::copy_of({rgb.data(), size, 3});
    draw_marks(copy, marks, ChannelOrder::kRgb);
    return copy;
  }));
}

}  // namespace

void bind_pictures(nb::module_& module) {
  module.def("to_planes", planes_from);
  module.def("to_eight_bits", eight_bits_of);
  module.def("draw", drawn);
  module.def("read_pixels", [](const fs::path& file) {
    return array_of(released([&] { return read_displayed(file); }));
  });
  module.def("pictures_in", [](const fs::path& folder) {
    std::vector<std::string> notes;
    std::vector<fs::path> files = released([&] { return pictures_in(folder, &notes); });
    return std::pair{std::move(files), std::move(notes)};
  });
}

}  // namespace haarvest::python
