#include "base/outputs.h"
#include "binding.h"
#include "frontend/catalogue.h"
#include "haarvest/export_c.h"
#include "haarvest/track.h"
#include "model/branch.h"
#include "track/options.h"
#include "web/export_web.h"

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

ModelFormat format_named(const std::string& name) {
  const std::optional<ModelFormat> format = value_in(kModelFormatNames, name);
  require_option(format.has_value(), "'{}' is no format; use json, opencv, opencv-old, c or web",
                 name);
  return *format;
}

void bind_cascade(nb::module_& module) {
  nb::class_<Cascade>(module, "Cascade")
      .def_prop_ro("window",
                   [](const Cascade& c) -> std::optional<std::pair<int, int>> {
                     if (c.integral() == nullptr) return std::nullopt;
                     return std::pair{c.integral()->window.width, c.integral()->window.height};
                   })
      .def_prop_ro("features",
                   [](const Cascade& c) { return name_in(kFamilyNames, c.feature_type()); })
      .def_prop_ro("stages",
                   [](const Cascade& c) {
                     return require_integral(c, "OpenCV's scan cannot run").stages.size();
                   })
      .def_prop_ro("learners", &Cascade::weak_count)
      .def_prop_ro("min_score", [](const Cascade& c) { return c->min_score; })
      .def_prop_ro("provenance", [](const Cascade& c) { return c->provenance; })
      .def_prop_ro("classes", [](const Cascade& c) { return c->classes; })
      .def_prop_ro("gives_confidence", &Cascade::gives_confidences)
      .def_prop_ro("why_unfinished",
                   [](const Cascade& c) { return spelt_for(FrontEnd::kPython, why_unfinished(c)); })
      .def("mirrored", mirrored)
      .def("json", [](const Cascade& c) { return format_cascade(c, ModelFormat::kJson); })
      .def(
          "save",
          [](const Cascade& c, const fs::path& file, const std::optional<std::string>& format) {
            require_replaceable(file, OutputKind::kDetector);
            save_cascade(c, file, format ? format_named(*format) : format_for(file));
          },
          nb::arg("file"), nb::arg("format").none())
      .def("export_web", export_web)
      .def("export_c", [](const Cascade& c, const fs::path& file) {
        const CExport result = export_c(c, file);
        return std::tuple{result.prefix, result.table_bytes, result.work_bytes({320, 240})};
      });
  module.def("load_cascade", load_cascade, nb::call_guard<GilReleased>());
  module.def("parse_cascade",
             [](const nb::bytes& text) { return parse_cascade({text.c_str(), text.size()}); });
}

using Row = std::tuple<int, int, int, int, double, double, int, int>;

Row row_of(const Detection& d) {
  return {d.box.x, d.box.y, d.box.width, d.box.height, d.score, d.angle, d.model, d.class_index};
}

std::vector<Row> detect(const Detector& detector, const PlanesArray& picture,
                        const nb::dict& keywords) {
  const DetectOptions options = Options(keywords).detect_options();
  const PictureView view = picture_of(picture);
  std::vector<Row> rows;
  run_interruptibly([&] {
    for (const Detection& found : detector.detect(view, options)) rows.push_back(row_of(found));
  });
  return rows;
}

auto detect_like_opencv(const Detector& detector, const PlanesArray& picture,
                        const nb::dict& keywords) {
  const Options given(keywords);
  OpenCvOptions options;
  given.read("scaleFactor", options.scale_factor);
  given.read("minNeighbors", options.min_neighbors);
  given.read("minSize", options.min_size);
  given.read("maxSize", options.max_size);
  given.read("weights", options.weights);
  given.read("threads", options.threads);
  const PictureView view = picture_of(picture);
  std::vector<std::tuple<Box, int, double>> found;
  run_interruptibly([&] {
    for (const OpenCvDetection& d : detector.detect_like_opencv(view, options))
      found.emplace_back(box_of(d.box), d.neighbors, d.weight);
  });
  return found;
}

void bind_tracker(nb::module_& module) {
  nb::class_<Tracker>(module, "Tracker")
      .def("__init__",
           [](Tracker* self, const Detector& detector, const nb::dict& keywords) {
             const Options given(keywords);
             TrackOptions options{given.detect_options()};
             given.assign_to(describe(options));
             new (self) Tracker(detector, options);
           })
      .def("doubt", [](const Tracker& t) { return spelt_for(FrontEnd::kPython, t.doubt()); })
      .def(
          "update",
          [](Tracker& tracker, const PlanesArray& frame, std::optional<double> seconds) {
            const PictureView view = picture_of(frame);
            std::vector<std::tuple<Row, int, bool>> rows;
            run_interruptibly([&] {
              for (const TrackedObject& object : tracker.update(view, {.seconds = seconds}))
                rows.emplace_back(row_of(object.detection), object.id, object.detected);
            });
            return rows;
          },
          nb::arg("frame"), nb::arg("seconds").none());
}

}  // namespace

void bind_detection(nb::module_& module) {
  bind_cascade(module);
  bind_tracker(module);
  module.def("to_planes", planes_from);
  module.def("angle_range", angle_range);
  nb::class_<Detector>(module, "Detector")
      .def("__init__",
           [](Detector* self, std::vector<Cascade> cascades) {
             new (self) Detector(Detector::of(std::move(cascades)));
           })
      .def_prop_ro("uses_colour", &Detector::uses_colour)
      .def("detect", detect)
      .def("detect_like_opencv", detect_like_opencv)
      .def("score_crop", [](const Detector& detector, const PlanesArray& crop) {
        const PictureView view = picture_of(crop);
        return released([&] { return detector.score_crop(view).score; });
      });
}

}  // namespace haarvest::python
