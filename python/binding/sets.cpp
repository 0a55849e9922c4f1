#include "binding.h"
#include "haarvest/media.h"

namespace haarvest::python {
namespace {

namespace fs = std::filesystem;

AnnotationOptions annotation_options(const Options& given) {
  AnnotationOptions options{.read_header = read_picture_header};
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
                     const nb::dict& keywords) {
  const AnnotationOptions options = annotation_options(Options(keywords));
  TrainingSet read = released([&] {
    return for_training ? read_training_set(source, options)
                        : TrainingSet{read_test_set(source, options)};
  });
  set.append(std::move(read.training));
  const std::vector<Scene> validation = std::exchange(read.validation.scenes, {});
  set.validation.insert(set.validation.end(), validation.begin(), validation.end());
  set.append(std::move(read.validation));
}

}  // namespace

void bind_sets(nb::module_& module) {
  nb::class_<Scenes>(module, "Scenes")
      .def(nb::init<>())
      .def_prop_ro("notes", [](const Scenes& set) { return for_python(set.notes); })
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
