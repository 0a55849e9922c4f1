#include "binding.h"

#include "detect/options.h"

namespace haarvest::python {

namespace {

/// Raises an exception of ours as the Python `type`, with its options spelt as keywords.
template <typename Exception>
void raise_respelt(const std::exception_ptr& thrown, void* type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Exception& error) {
    PyErr_SetString(static_cast<PyObject*>(type),
                    spelt_for(FrontEnd::kPython, error.what()).c_str());
  }
}

}  // namespace

PictureView picture_of(const PlanesArray& array) {
  const bool colour = array.ndim() == 3 && array.shape(0) == 3;
  if (!colour && array.ndim() != 2) fail("the picture has neither one plane nor three");
  if (array.size() == 0) return {};
  const std::size_t rows = colour ? 1 : 0;
  const std::size_t height = array.shape(rows);
  const std::size_t width = array.shape(rows + 1);
  require_within_limit(width, height);
  if (width > 1 && array.stride(rows + 1) != 1) fail("the picture's rows have gaps");
  const auto plane = [&](int index) {
    return GrayView{array.data() + index * array.stride(0), static_cast<int>(width),
                    static_cast<int>(height), array.stride(rows)};
  };
  if (!colour) return plane(0);
  return {plane(0), plane(1), plane(2)};
}

Picture copy_of(PictureView picture) {
  Picture copy{GrayImage(picture)};
  copy.cb = GrayImage(picture.cb);
  copy.cr = GrayImage(picture.cr);
  return copy;
}

nb::ndarray<nb::numpy, std::uint8_t> array_of(Raster raster) {
  const std::size_t height = raster.size.height;
  const std::size_t width = raster.size.width;
  const std::size_t bands = raster.bands;
  const auto first = [](Raster& kept) { return kept.samples.data(); };
  return bands == 1
             ? array_of<std::uint8_t, Raster>(std::move(raster), {height, width}, first)
             : array_of<std::uint8_t, Raster>(std::move(raster), {height, width, bands}, first);
}

std::vector<std::string> for_python(std::vector<std::string> messages) {
  for (std::string& message : messages) message = spelt_for(FrontEnd::kPython, message);
  return messages;
}

void ViewObserver::progress(std::optional<double> fraction, std::string_view activity) {
  call([&] { view_.attr("update")(fraction.value_or(0), std::string(activity)); });
}

void ViewObserver::tell(const char* method, std::string_view text) {
  if (!text.empty()) call([&] { view_.attr(method)(spelt_for(FrontEnd::kPython, text)); });
}

void ViewObserver::call(const std::function<void()>& method) {
  const GilHeld hold;
  try {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!raised_ && !view_.is_none()) method();
  } catch (const nb::python_error&) {
    if (!raised_) raised_ = std::current_exception();
    cancelled_ = true;
  }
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

OptionValue Options::value_of(const char* name, OptionType type) const {
  switch (type) {
    case OptionType::kFlag: return get<bool>(name);
    case OptionType::kInteger: return get<std::int64_t>(name);
    case OptionType::kSeed: return get<std::uint64_t>(name);
    case OptionType::kNumber: return get<double>(name);
    case OptionType::kSize: return get<Size>(name);
    case OptionType::kRegion: return get<Rect>(name);
    case OptionType::kAngles: return get<std::vector<double>>(name);
    case OptionType::kWord: return get<std::string>(name);
    case OptionType::kWordList: break;
  }
  if (nb::isinstance<nb::str>(values_[name])) return get<std::string>(name);
  std::string list;
  for (const std::string& word : get<std::vector<std::string>>(name)) list += word + ",";
  return list;
}

void Options::assign_to(const OptionList& list) const {
  for (const OptionDescriptor& option : list) {
    const std::string name = spelt(option, FrontEnd::kPython);
    if (option.offered != Offered::kNowhere && has(name.c_str()))
      option.assign(value_of(name.c_str(), option.type));
  }
}

DetectOptions Options::detect_options() const {
  DetectOptions options;
  assign_to(describe(options));
  return options;
}

}  // namespace haarvest::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares the parameter.
NB_MODULE(_core, module) {
  using namespace haarvest::python;
  nb::set_leak_warnings(false);  // Models that live until exit are no leak.
  const nb::exception<haarvest::Error> error(module, "Error", PyExc_ValueError);
  const nb::exception<haarvest::OptionError> option_error(module, "OptionError", error);
  nb::register_exception_translator(raise_respelt<haarvest::Error>, error.ptr());
  nb::register_exception_translator(raise_respelt<haarvest::OptionError>, option_error.ptr());
  module.attr("__version__") = HAARVEST_VERSION;
  bind_detection(module);
  bind_pictures(module);
  bind_video(module);
  bind_tracking(module);
  bind_jobs(module);
  bind_sets(module);
  bind_training(module);
  bind_boosting(module);
}
