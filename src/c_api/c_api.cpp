#ifdef _WIN32
#define HAARVEST_C_API __declspec(dllexport)
#else
#define HAARVEST_C_API __attribute__((used, visibility("default")))
#endif
#include "haarvest/c_api.h"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "base/errors.h"
#include "base/text.h"
#include "c_api/frames.h"
#include "c_api/options.h"
#include "haarvest/track.h"
#include "model_io/cascade_json.h"

// NOLINTBEGIN(readability-identifier-naming): these are C's names.
struct haarvest_model {
  haarvest::Detector detector;
};

struct haarvest_detector {
  haarvest::Detector detector;
  haarvest::TrackOptions options;
  std::optional<haarvest::Tracker> tracker;
  haarvest::Picture converted;
  std::vector<haarvest_object> objects;
};
// NOLINTEND(readability-identifier-naming)

namespace haarvest {
namespace {

static_assert(sizeof(haarvest_object) == 48 && sizeof(haarvest_frame) == sizeof(void*) + 16,
              "programs in other languages repeat these layouts");

haarvest_status report(haarvest_status status, std::string_view message, haarvest_error* error) {
  if (error == nullptr) return status;
  std::size_t length = std::min(message.size(), sizeof error->message - 1);
  if (length < message.size()) {
    while (length > 0 && (message[length] & 0xC0) == 0x80) --length;  // Between characters.
  }
  const bool readable = is_utf8(message.substr(0, length));  // It may quote a damaged model.
  for (std::size_t i = 0; i < length; ++i)
    error->message[i] = readable || (message[i] & 0x80) == 0 ? message[i] : '?';
  error->message[length] = '\0';
  return status;
}

/// Runs `work`, and turns what it throws into a status. An Error becomes `bad_input`.
template <typename Work>
haarvest_status guarded(haarvest_status bad_input, haarvest_error* error, const Work& work) {
  try {
    work();
    return report(HAARVEST_OK, "", error);
  } catch (const OptionError& failure) {
    return report(HAARVEST_BAD_OPTION, failure.what(), error);
  } catch (const Error& failure) {
    return report(bad_input, failure.what(), error);
  } catch (const std::bad_alloc&) {
    return report(HAARVEST_OUT_OF_MEMORY, "there is not enough memory", error);
  } catch (const std::exception& failure) {
    return report(HAARVEST_INTERNAL_ERROR, failure.what(), error);
  }
}

haarvest_status refuse_null(haarvest_error* error) {
  return report(HAARVEST_NULL_ARGUMENT, "an argument is NULL; only `error` may be", error);
}

Cascade read_model(std::string_view bytes) {
  if (bytes.size() > kMostModelBytes) fail("the model is larger than the limit of 256 MB");
  if (!trim(without_bom(bytes)).starts_with('{')) {
    fail(
        "these bytes are not a model's JSON; convert a gzipped or OpenCV model with `haarvest "
        "export MODEL -o model.json`");
  }
  try {
    return parse_cascade_json(bytes);
  } catch (const Error& error) {
    fail("model: {}", error.what());
  }
}

haarvest_object object_of(const Detection& found, int id, bool detected) {
  const Rect& box = found.box;
  return {box.x,           box.y,       box.width,         box.height,
          found.score,     found.angle, found.class_index, id,
          detected ? 1 : 0};
}

/// `find` adds the objects of a picture to the detector's.
template <typename Find>
haarvest_status search(haarvest_detector* detector, const haarvest_frame* frame,
                       const haarvest_object** objects, std::size_t* count, haarvest_error* error,
                       const Find& find) {
  if (objects != nullptr) *objects = nullptr;
  if (count != nullptr) *count = 0;
  if (!detector || !frame || !objects || !count) return refuse_null(error);
  return guarded(HAARVEST_BAD_FRAME, error, [&] {
    detector->objects.clear();
    find(picture_of(*frame, detector->detector.uses_colour(), detector->converted));
    *objects = detector->objects.data();
    *count = detector->objects.size();
  });
}

const ModelInfo& info_of(const haarvest_model& model) { return *model.detector.cascade(); }

}  // namespace
}  // namespace haarvest

using namespace haarvest;

const char* haarvest_version() { return HAARVEST_VERSION; }

haarvest_status haarvest_model_load(const void* bytes, size_t size, haarvest_model** model,
                                    haarvest_error* error) {
  if (model != nullptr) *model = nullptr;
  if (!model || (!bytes && size > 0)) return refuse_null(error);
  return guarded(HAARVEST_BAD_MODEL, error, [&] {
    *model = new haarvest_model{Detector(read_model({static_cast<const char*>(bytes), size}))};
  });
}

void haarvest_model_free(haarvest_model* model) { delete model; }

int32_t haarvest_model_class_count(const haarvest_model* model) {
  return model ? static_cast<int32_t>(info_of(*model).classes.size()) : 0;
}

const char* haarvest_model_class_name(const haarvest_model* model, int32_t index) {
  if (index < 0 || index >= haarvest_model_class_count(model)) return nullptr;
  return info_of(*model).classes[index].c_str();
}

int32_t haarvest_model_gives_confidences(const haarvest_model* model) {
  return model && model->detector.cascade().gives_confidences() ? 1 : 0;
}

double haarvest_model_min_score(const haarvest_model* model) {
  return model ? info_of(*model).min_score : 0;
}

haarvest_status haarvest_detector_new(const haarvest_model* model, haarvest_detector** detector,
                                      haarvest_error* error) {
  if (detector != nullptr) *detector = nullptr;
  if (!model || !detector) return refuse_null(error);
  return guarded(HAARVEST_BAD_MODEL, error,
                 [&] { *detector = new haarvest_detector{model->detector}; });
}

void haarvest_detector_free(haarvest_detector* detector) { delete detector; }

haarvest_status haarvest_detector_set(haarvest_detector* detector, const char* name,
                                      const double* numbers, size_t count, haarvest_error* error) {
  if (!detector || !name || (!numbers && count > 0)) return refuse_null(error);
  return guarded(HAARVEST_BAD_OPTION, error, [&] {
    TrackOptions options = detector->options;
    set_option(name, {numbers, count}, options);
    detector->tracker = Tracker(detector->detector, options);  // It checks them all.
    detector->options = std::move(options);
  });
}

haarvest_status haarvest_detect(haarvest_detector* detector, const haarvest_frame* frame,
                                const haarvest_object** objects, size_t* count,
                                haarvest_error* error) {
  return search(detector, frame, objects, count, error, [&](PictureView picture) {
    for (const Detection& found : detector->detector.detect(picture, detector->options.detect))
      detector->objects.push_back(object_of(found, 0, true));
  });
}

haarvest_status haarvest_track(haarvest_detector* detector, const haarvest_frame* frame,
                               const haarvest_object** objects, size_t* count,
                               haarvest_error* error) {
  return search(detector, frame, objects, count, error, [&](PictureView picture) {
    if (!detector->tracker) detector->tracker.emplace(detector->detector, detector->options);
    for (const TrackedObject& object : detector->tracker->update(picture))
      detector->objects.push_back(object_of(object.detection, object.id, object.detected));
  });
}
