#include "binding.h"

namespace haarvest::python {

GrayView view_of(const GrayArray& array) {
  if (array.size() == 0) return {};
  if (array.size() > std::size_t{1} << 30U ||
      std::max(array.shape(0), array.shape(1)) > 1U << 20U) {
    fail("the picture is over the limit of 1,073 megapixels, or of 1,048,576 on a side");
  }
  if (array.shape(1) > 1 && array.stride(1) != 1) fail("the picture's rows have gaps");
  return {array.data(), static_cast<int>(array.shape(1)), static_cast<int>(array.shape(0)),
          array.stride(0)};
}

PictureReader reader_from(nb::handle read) {
  return [read](const std::filesystem::path& file) {
    const nb::gil_scoped_acquire acquire;
    try {
      return GrayImage(view_of(nb::cast<GrayArray>(read(file))));
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_ValueError) && !error.matches(PyExc_OSError)) throw;
      throw Error(nb::str(error.value()).c_str());
    }
  };
}

void Options::reject(const char* name) const {
  const std::string message =
      fmt::format("{} cannot be {}, of type {}", name, nb::repr(values_[name]).c_str(),
                  nb::inst_name(values_[name]).c_str());
  throw nb::type_error(message.c_str());
}

void Options::read(const char* name, Size& target) const {
  if (!has(name)) return;
  std::pair<int, int> sides;
  if (nb::try_cast(values_[name], sides.first)) {
    sides.second = sides.first;
  } else {
    read(name, sides);
  }
  require_option(sides.first >= 0 && sides.second >= 0, "{} cannot be negative", name);
  target = {sides.first, sides.second};
}

void Options::read(const char* name, Rect& target) const {
  Box box = box_of(target);
  read(name, box);
  std::tie(target.x, target.y, target.width, target.height) = box;
}

void Options::read(BoostOptions& boost, LearnerOptions& learner) const {
  read("boost", boost.algorithm, kBoostingNames);
  read("learning_rate", boost.learning_rate);
  read("weight_trim", boost.weight_trim);
  read("tcacu_delta", boost.tcacu_delta);
  read("tcacu_corrections", boost.tcacu_corrections);
  read("learner", learner.kind, kLearnerNames);
  read("depth", learner.depth);
  read("bins", learner.bins);
  read("partition", learner.partition, kPartitionNames);
  read("exact", learner.exact);
}

DetectOptions Options::detect_options() const {
  DetectOptions options;
  read("scale_factor", options.scale_factor);
  read("min_size", options.min_size);
  read("max_size", options.max_size);
  read("step", options.step);
  read("overhang", options.overhang);
  read("min_score", options.min_score);
  read("threads", options.threads);
  read("angles", options.angles);
  read("equalize", options.equalize);
  read("region", options.region);
  return options;
}

}  // namespace haarvest::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares the parameter.
NB_MODULE(_core, module) {
  using namespace haarvest::python;
  nb::set_leak_warnings(false);  // Models that live until exit are no leak.
  const nb::exception<haarvest::Error> error(module, "Error", PyExc_ValueError);
  const nb::exception<haarvest::OptionError> option_error(module, "OptionError", error);
  module.attr("__version__") = HAARVEST_VERSION;
  bind_detection(module);
  bind_training(module);
  bind_boosting(module);
}
