#include "binding.h"
#include "frontend/catalogue.h"
#include "image/depth.h"

namespace haarvest::python {
namespace {

namespace fs = std::filesystem;

/// Like reader_from, for a function that gives the width, height, orientation and pages.
HeaderReader header_reader_from(nb::handle read) {
  return [read](const fs::path& file) {
    const GilHeld hold;
    try {
      const auto [width, height, orientation, pages] = nb::cast<Box>(read(file));
      return PictureHeader{{width, height}, orientation, pages};
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_ValueError) && !error.matches(PyExc_OSError)) throw;
      throw Error(nb::str(error.value()).c_str());
    }
  };
}

AnnotationOptions annotation_options(const Options& given, nb::handle read_header) {
  AnnotationOptions options{.read_header = header_reader_from(read_header)};
  given.read("classes", options.classes);
  given.read("window", options.vec_size);
  given.read("split", options.split);
  given.read("pictures", options.pictures);
  bool whole_pictures = false;
  given.read("whole_pictures", whole_pictures);
  if (whole_pictures) options.crops = Crops::kAlways;
  std::string unlabelled;
  given.read("unlabelled", unlabelled);
  require_option(unlabelled.empty() || unlabelled == "background" || unlabelled == "skip",
                 "unlabelled must be 'background' or 'skip', not '{}'", unlabelled);
  if (!unlabelled.empty()) {
    options.unlabelled = unlabelled == "skip" ? Unlabelled::kLeftOut : Unlabelled::kBackground;
  }
  return options;
}

void add_annotations(Scenes& set, const fs::path& source, bool for_training,
                     const nb::dict& keywords, nb::handle read_header) {
  const AnnotationOptions options = annotation_options(Options(keywords), read_header);
  TrainingSet read = released([&] {
    return for_training ? read_training_set(source, options)
                        : TrainingSet{read_test_set(source, options)};
  });
  set.append(std::move(read.training));
  const std::vector<Scene> validation = std::exchange(read.validation.scenes, {});
  set.validation.insert(set.validation.end(), validation.begin(), validation.end());
  set.append(std::move(read.validation));
}

std::vector<std::string> notes_of(const Scenes& set) {
  std::vector<std::string> notes;
  notes.reserve(set.notes.size());
  for (const std::string& note : set.notes) notes.push_back(spelt_for(FrontEnd::kPython, note));
  return notes;
}

auto eight_bits_of(
    const nb::ndarray<const float, nb::ndim<1>, nb::c_contig, nb::device::cpu>& samples,
    float white) {
  std::vector<std::uint8_t> bytes(samples.size());
  to_eight_bits({samples.data(), samples.size()}, white, bytes.data());
  return array_of<std::uint8_t, std::vector<std::uint8_t>>(
      std::move(bytes), {samples.size()},
      [](std::vector<std::uint8_t>& kept) { return kept.data(); });
}

}  // namespace

void bind_sets(nb::module_& module) {
  module.def("to_eight_bits", eight_bits_of);
  nb::class_<Scenes>(module, "Scenes")
      .def(nb::init<>())
      .def_prop_ro("notes", notes_of)
      .def_prop_ro("passed_over", [](const Scenes& set) { return set.passed_over; })
      .def("add_annotations", add_annotations)
      .def("add_backgrounds",
           [](Scenes& set, const fs::path& source) {
             set.append(released([&] { return read_backgrounds(source); }));
           })
      .def("add_crop",
           [](Scenes& set, const PlanesArray& crop, const std::string& name) {
             set.scenes.emplace_back(Scene::of_crop(copy_of(picture_of(crop)))).file = name;
           })
      .def("add_picture",
           [](Scenes& set, const PlanesArray& picture, const std::string& name) {
             set.scenes.emplace_back(Scene::of(copy_of(picture_of(picture)))).file = name;
           })
      .def("add_file", [](Scenes& set, const fs::path& file) { set.scenes.push_back({file}); })
      .def("add_box", [](Scenes& set, double x, double y, double width, double height,
                         const std::string& name) {
        set.scenes.at(set.scenes.size() - 1)
            .annotations.push_back({x, y, width, height, false, false, name});
      });
}

}  // namespace haarvest::python
