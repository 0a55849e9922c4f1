#pragma once

// What the parts of the haarvest._core module share. The Python package checks and converts its
// users' arguments; these functions take them in one plain form.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <atomic>
#include <exception>

#include "base/errors.h"
#include "frontend/catalogue.h"
#include "gil.h"
#include "haarvest/dataset.h"
#include "image/size_limit.h"
#include "jobs/observer.h"
#include "media/raster.h"
#include "options/words.h"

namespace haarvest::python {

namespace nb = nanobind;

void bind_detection(nb::module_& module);
void bind_pictures(nb::module_& module);
void bind_video(nb::module_& module);
void bind_tracking(nb::module_& module);
void bind_jobs(nb::module_& module);
void bind_sets(nb::module_& module);
void bind_training(nb::module_& module);
void bind_boosting(nb::module_& module);

/// Pictures gathered from sets and from memory, with the validation splits of those sets.
struct Scenes : SceneSet {
  std::vector<Scene> validation;
};

/// Rows of gray pixels, with no gaps inside a row; or three such planes: gray, Cb and Cr.
using PlanesArray = nb::ndarray<const std::uint8_t, nb::device::cpu>;
using Box = std::tuple<int, int, int, int>;

PictureView picture_of(const PlanesArray& array);
Picture copy_of(PictureView picture);
inline Box box_of(const Rect& r) { return {r.x, r.y, r.width, r.height}; }

/// An array that owns a container's or picture's numbers.
template <typename Number, typename Owner>
nb::ndarray<nb::numpy, Number> array_of(Owner owner, std::initializer_list<std::size_t> shape,
                                        Number* (*first)(Owner&)) {
  auto* kept = new Owner(std::move(owner));
  const nb::capsule release(kept,
                            [](void* pointer) noexcept { delete static_cast<Owner*>(pointer); });
  return {first(*kept), shape, release};
}

/// Of two axes for one band, and of three for more.
nb::ndarray<nb::numpy, std::uint8_t> array_of(Raster raster);

/// With their options spelt as keywords.
std::vector<std::string> for_python(std::vector<std::string> messages);

/// Passes a long job's news to Python's ProgressView, which it borrows, or to None. The first
/// exception, such as KeyboardInterrupt, cancels the job, so that it stops in good order.
class ViewObserver final : public Observer {
 public:
  explicit ViewObserver(nb::handle view) : view_(view) {}

  void note(std::string_view text) override { tell("note", text); }
  void warn(std::string_view text) override { tell("warn", text); }
  void problem(std::string_view text) override { tell("problem", text); }
  void progress(std::optional<double> fraction, std::string_view activity) override;
  bool cancelled() override { return cancelled_; }

  /// Runs the job without the GIL, and then raises that exception, if there was one.
  template <typename Job>
  auto watch(const Job& job) {
    try {
      auto result = released(job);
      if (!raised_) return result;
    } catch (const Error&) {
      if (!raised_) throw;
    }
    std::rethrow_exception(raised_);
  }

 private:
  void tell(const char* method, std::string_view text);
  void call(const std::function<void()>& method);

  nb::handle view_;
  std::exception_ptr raised_;
  std::atomic<bool> cancelled_ = false;
};

/// Keyword options. One that is absent or None leaves the library's default alone.
class Options {
 public:
  explicit Options(nb::dict values) : values_(std::move(values)) {}

  bool has(const char* name) const { return values_.contains(name) && !values_[name].is_none(); }

  template <typename Value>
  void read(const char* name, Value& target) const {
    if (!has(name) || nb::try_cast(values_[name], target)) return;
    const nb::object value = values_[name];
    const bool is_numpy_scalar = nb::hasattr(value, "item") && !nb::hasattr(value, "__len__");
    if (!is_numpy_scalar || !nb::try_cast(value.attr("item")(), target)) reject(name);
  }

  void read(const char* name, Size& target) const;
  void read(const char* name, Rect& target) const;

  template <typename Target, typename List>
  void read_choice(const char* name, Target& target, const List& choices) const {
    if (!has(name)) return;
    const auto word = get<std::string>(name);
    std::string words;
    for (const auto& choice : choices) words += fmt::format(" '{}'", choice.first);
    const auto value = value_in(choices, word);
    require_option(value.has_value(), "{} cannot be '{}'; use one of{}", name, word, words);
    target = *value;
  }

  /// Assigns each described option that Python offers.
  void assign_to(const OptionList& list) const;
  DetectOptions detect_options() const;

 private:
  template <typename Value>
  Value get(const char* name) const {
    Value value{};
    read(name, value);
    return value;
  }

  OptionValue value_of(const char* name, OptionType type) const;
  [[noreturn]] void reject(const char* name) const;

  nb::dict values_;
};

}  // namespace haarvest::python
