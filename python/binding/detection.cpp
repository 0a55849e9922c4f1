#include "binding.h"
#include "haarvest/export_c.h"

namespace haarvest::python {
namespace {

namespace fs = std::filesystem;

using ColourArray = nb::ndarray<const std::uint8_t, nb::ndim<3>, nb::device::cpu>;

auto gray_from(const ColourArray& colour, bool red_first) {
  const auto channels = static_cast<std::int64_t>(colour.shape(2));
  const bool packed =
      colour.stride(2) == 1 && (colour.shape(1) == 1 || colour.stride(1) == channels);
  if ((channels != 3 && channels != 4) || (colour.size() > 0 && !packed)) {
    fail("the picture's rows are not of packed colour");
  }
  if (std::max(colour.shape(0), colour.shape(1)) > 1U << 20U)
    fail("the picture is over the limit of 1,048,576 on a side");
  const ChannelOrder three = red_first ? ChannelOrder::kRgb : ChannelOrder::kBgr;
  const ChannelOrder four = red_first ? ChannelOrder::kRgba : ChannelOrder::kBgra;
  const Size size{static_cast<int>(colour.shape(1)), static_cast<int>(colour.shape(0))};
  return array_of<std::uint8_t, GrayImage>(
      released([&] {
        return to_gray(colour.data(), size, colour.stride(0), channels == 3 ? three : four);
      }),
      {colour.shape(0), colour.shape(1)}, [](GrayImage& gray) { return gray.row(0); });
}

ModelFormat format_named(const std::string& name) {
  const std::optional<ModelFormat> format = value_in(kModelFormatNames, name);
  require_option(format.has_value(), "'{}' is no format; use json, opencv, opencv-old or c", name);
  return *format;
}

void bind_cascade(nb::module_& module) {
  nb::class_<Cascade>(module, "Cascade")
      .def_prop_ro("window",
                   [](const Cascade& c) { return std::pair{c->window.width, c->window.height}; })
      .def_prop_ro("features",
                   [](const Cascade& c) { return name_in(kFeatureTypeNames, c->feature_type); })
      .def_prop_ro("stages", [](const Cascade& c) { return c->stages.size(); })
      .def_prop_ro("learners", [](const Cascade& c) { return c->weak_count(); })
      .def_prop_ro("min_score", [](const Cascade& c) { return c->min_score; })
      .def_prop_ro("provenance", [](const Cascade& c) { return c->provenance; })
      .def("mirrored", mirrored)
      .def("json", [](const Cascade& c) { return format_cascade(c, ModelFormat::kJson); })
      .def(
          "save",
          [](const Cascade& c, const fs::path& file, const std::optional<std::string>& format) {
            save_cascade(c, file, format ? format_named(*format) : format_for(file));
          },
          nb::arg("file"), nb::arg("format").none())
      .def("export_c", [](const Cascade& c, const fs::path& file) {
        const CExport result = export_c(c, file);
        return std::tuple{result.prefix, result.table_bytes, result.work_bytes({320, 240})};
      });
  module.def("load_cascade", load_cascade, nb::call_guard<nb::gil_scoped_release>());
  module.def("parse_cascade",
             [](const nb::bytes& text) { return parse_cascade({text.c_str(), text.size()}); });
}

auto detect(const Detector& detector, const GrayArray& picture, const nb::dict& keywords) {
  const DetectOptions options = Options(keywords).detect_options();
  const GrayView view = view_of(picture);
  std::vector<std::tuple<int, int, int, int, double, double, int>> found;
  for (const Detection& d : released([&] { return detector.detect(view, options); })) {
    found.emplace_back(d.box.x, d.box.y, d.box.width, d.box.height, d.score, d.angle, d.model);
  }
  return found;
}

auto detect_like_opencv(const Detector& detector, const GrayArray& picture,
                        const nb::dict& keywords) {
  const Options given(keywords);
  OpenCvOptions options;
  given.read("scaleFactor", options.scale_factor);
  given.read("minNeighbors", options.min_neighbors);
  given.read("minSize", options.min_size);
  given.read("maxSize", options.max_size);
  given.read("weights", options.weights);
  const GrayView view = view_of(picture);
  std::vector<std::tuple<Box, int, double>> found;
  for (const OpenCvDetection& d :
       released([&] { return detector.detect_like_opencv(view, options); })) {
    found.emplace_back(box_of(d.box), d.neighbors, d.weight);
  }
  return found;
}

}  // namespace

void bind_detection(nb::module_& module) {
  bind_cascade(module);
  module.def("to_gray", gray_from);
  module.def("angle_range", angle_range);
  nb::class_<Detector>(module, "Detector")
      .def("__init__",
           [](Detector* self, std::vector<Cascade> cascades) {
             new (self) Detector(Detector::of(std::move(cascades)));
           })
      .def("detect", detect)
      .def("detect_like_opencv", detect_like_opencv)
      .def("score_crop", [](const Detector& detector, const GrayArray& crop) {
        const GrayView view = view_of(crop);
        return released([&] { return detector.score_crop(view).score; });
      });
}

}  // namespace haarvest::python
