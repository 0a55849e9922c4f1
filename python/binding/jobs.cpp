#include "binding.h"
#include "jobs/redact_files.h"
#include "label/session.h"
#include "model/describe.h"
#include "rows.h"

namespace haarvest::python {
namespace {

auto redact(const NamedDetector* detector, const nb::dict& keywords, nb::handle view) {
  const Options given(keywords);
  RedactionPlan plan{.detect = given.detect_options()};
  if (detector != nullptr) {
    for (const Cascade& model : detector->cascades()) require_finished(model);
    plan.detector = *detector;
  }
  given.read("source", plan.input);
  given.read("output", plan.output);
  given.read("is_for_faces", plan.is_for_faces);
  given.read("regions", plan.regions);
  given.read("margin", plan.margin);
  given.read("frames", plan.frames);
  given.read("save_labels", plan.labels.output);
  given.read_choice("style", plan.style, kHidingStyleNames);
  given.read_choice("label_format", plan.labels.format, kAnnotationFormatNames);
  ViewObserver observer(view);
  return observer.watch([&] { return redact_files(plan, observer).copies; });
}

void open_session(label::Session* self, const nb::dict& keywords, nb::handle view) {
  const Options given(keywords);
  label::SessionOptions options;
  given.assign_to(describe(options));
  given.read("source", options.source);
  given.read("output", options.output);
  given.read("frames", options.frames);
  given.read("port", options.port);
  ViewObserver observer(view);
  observer.watch([&] { return new (self) label::Session(options, observer); });
}

}  // namespace

void bind_jobs(nb::module_& module) {
  module.def("names_face", names_face);
  module.def("redact", redact, nb::arg("detector").none(), nb::arg("options"), nb::arg("view"));
  nb::class_<label::Session>(module, "LabelSession")
      .def("__init__", open_session)
      .def_prop_ro("address", &label::Session::address)
      .def_prop_ro("invitation", &label::Session::invitation)
      .def("opening_notes", [](const label::Session& s) { return for_python(s.opening_notes()); })
      .def("take_news", [](label::Session& s) { return for_python(s.take_news()); })
      .def("close", &label::Session::close);
}

}  // namespace haarvest::python
