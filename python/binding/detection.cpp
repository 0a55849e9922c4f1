#include "base/outputs.h"
#include "base/parallel.h"
#include "binding.h"
#include "haarvest/export_c.h"
#include "jobs/input_files.h"
#include "jobs/named_models.h"
#include "model/branch.h"
#include "rows.h"
#include "video.h"
#include "web/export_web.h"

namespace haarvest::python {
namespace {

namespace fs = std::filesystem;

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
  module.def("load_cascade", load_named_model, nb::call_guard<GilReleased>());
  module.def("parse_cascade",
             [](const nb::bytes& text) { return parse_cascade({text.c_str(), text.size()}); });
}

std::vector<Row> rows_in(PictureView picture, const NamedDetector& detector,
                         const DetectOptions& options) {
  std::vector<Row> rows;
  for (const Detection& found : detector.detect(picture, options))
    rows.push_back(row_of(found, detector.legend));
  return rows;
}

std::vector<Row> detect(const NamedDetector& detector, nb::handle picture,
                        const nb::dict& keywords) {
  const DetectOptions options = Options(keywords).detect_options();
  const PictureView view = picture_in(picture);
  std::vector<Row> rows;
  run_interruptibly([&] { rows = rows_in(view, detector, options); });
  return rows;
}

/// Each file's rows, or else its problem.
auto detect_files(const NamedDetector& detector, const std::vector<fs::path>& files,
                  const nb::dict& keywords) {
  const DetectOptions options = Options(keywords).detect_options();
  std::vector<std::pair<std::vector<Row>, std::string>> outcomes(files.size());
  const auto search = [&](std::size_t i) {
    try {
      const Picture picture = read_for_search(files[i], detector, options);
      outcomes[i].first =
          located(files[i].string(), [&] { return rows_in(picture, detector, options); });
    } catch (const OptionError&) {
      throw;
    } catch (const Error& error) {
      outcomes[i].second = spelt_for(FrontEnd::kPython, error.what());
    }
  };
  run_interruptibly([&] {
    if (files.size() == 1) return search(0);
    with_threads(options.threads, [&] { parallel_for(files.size(), search); });
  });
  return outcomes;
}

auto detect_like_opencv(const NamedDetector& detector, const PlanesArray& picture,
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

}  // namespace

void bind_detection(nb::module_& module) {
  bind_cascade(module);
  module.def("angle_range", angle_range);
  nb::class_<NamedDetector>(module, "Detector")
      .def(nb::init<std::vector<Cascade>>())
      .def_prop_ro("uses_colour", [](const NamedDetector& d) { return d.uses_colour(); })
      .def_prop_ro("classes", [](const NamedDetector& d) { return d.legend.classes(); })
      .def("detect", detect)
      .def("detect_files", detect_files)
      .def("detect_like_opencv", detect_like_opencv)
      .def("score_crop", [](const NamedDetector& detector, const PlanesArray& crop) {
        const PictureView view = picture_of(crop);
        return released([&] { return detector.score_crop(view).score; });
      });
}

}  // namespace haarvest::python
