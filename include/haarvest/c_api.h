/* Detection and tracking for C, and for any language that can call it. The library is haarvest_c,
 * and docs/c-interface.md is its manual.
 *
 * Later releases only add functions, constants and options: no structure changes its layout. All
 * work is done on the calling thread. Nothing is printed, and no file is opened. */

#ifndef HAARVEST_C_API_H
#define HAARVEST_C_API_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */

#include <stddef.h>
#include <stdint.h>

#ifndef HAARVEST_C_API
#define HAARVEST_C_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* One of the next constants. A caller must expect others, which are errors too. */
typedef int32_t haarvest_status;
enum {
  HAARVEST_OK = 0,
  HAARVEST_NULL_ARGUMENT = 1,
  HAARVEST_BAD_MODEL = 2,
  HAARVEST_BAD_OPTION = 3,
  HAARVEST_BAD_FRAME = 4, /* Also a gray one, for a model that needs colour. */
  HAARVEST_OUT_OF_MEMORY = 5,
  HAARVEST_INTERNAL_ERROR = 6
};

/* Each function that can fail takes one of these, or NULL. It writes what went wrong, in UTF-8, or
 * an empty string. */
typedef struct haarvest_error {
  char message[512];
} haarvest_error;

/* The bytes of a pixel, in their order in memory. Alpha is ignored. */
enum {
  HAARVEST_GRAY = 0,
  HAARVEST_RGB = 1,
  HAARVEST_BGR = 2,
  HAARVEST_RGBA = 3,
  HAARVEST_BGRA = 4
};

/* The pixels are only read, and only during the call. */
typedef struct haarvest_frame {
  const uint8_t* pixels; /* The top row comes first. */
  int32_t width;
  int32_t height;
  int32_t stride; /* Bytes from one row to the next; 0 for rows without gaps. */
  int32_t format;
} haarvest_frame;

typedef struct haarvest_object {
  int32_t x; /* Of the top left corner, before the box is turned. */
  int32_t y;
  int32_t width;
  int32_t height;
  double score; /* See haarvest_model_gives_confidences. */
  double angle; /* Degrees clockwise about the box's centre; 0 without the option "angles". */
  int32_t class_index; /* 0 if the model names no classes. */
  int32_t id;          /* From 1 for a tracked object, and otherwise 0. */
  int32_t detected;    /* 0 if a tracked object was only followed into this frame, else 1. */
  int32_t reserved;
} haarvest_object;

/* Such as "0.3.0". */
HAARVEST_C_API const char* haarvest_version(void);

/* Immutable: any number of threads may use one. */
typedef struct haarvest_model haarvest_model;

/* Reads the bytes of a model's JSON file, which it does not keep. On failure *model is NULL. */
HAARVEST_C_API haarvest_status haarvest_model_load(const void* bytes, size_t size,
                                                   haarvest_model** model, haarvest_error* error);
/* Its detectors stay usable. NULL is allowed here, and gives 0 or NULL in the next four. */
HAARVEST_C_API void haarvest_model_free(haarvest_model* model);

/* 0 for a model of one unnamed class. */
HAARVEST_C_API int32_t haarvest_model_class_count(const haarvest_model* model);
/* In UTF-8, until the model is freed. NULL if the model names no such class. */
HAARVEST_C_API const char* haarvest_model_class_name(const haarvest_model* model, int32_t index);
/* 1 if scores are confidences from 0 to 1, and 0 if they are strengths without an upper limit. */
HAARVEST_C_API int32_t haarvest_model_gives_confidences(const haarvest_model* model);
/* The least score that is reported, unless the option "min_score" is set. */
HAARVEST_C_API double haarvest_model_min_score(const haarvest_model* model);

/* A model's options, results and tracks. It is cheap to make, and serves one thread at a time. */
typedef struct haarvest_detector haarvest_detector;

/* On failure *detector is NULL. */
HAARVEST_C_API haarvest_status haarvest_detector_new(const haarvest_model* model,
                                                     haarvest_detector** detector,
                                                     haarvest_error* error);
/* NULL is allowed. */
HAARVEST_C_API void haarvest_detector_free(haarvest_detector* detector);

/* Sets an option to `count` numbers, and ends all tracks. A refused option changes nothing.
 *
 *   min_score, scale_factor, step, overhang   one number
 *   equalize                                  0 or 1
 *   min_size, max_size                        width, height
 *   region                                    x, y, width, height
 *   angles                                    any count of degrees
 *   interval, patience, confirmations         one count of frames, for tracking
 *   patience_seconds, frames_per_second       one number, for tracking; the rate is 25 until set */
HAARVEST_C_API haarvest_status haarvest_detector_set(haarvest_detector* detector, const char* name,
                                                     const double* numbers, size_t count,
                                                     haarvest_error* error);

/* Finds the objects in a frame, best first. The detector owns them, until it next detects or tracks
 * or is freed. On failure *count is 0. */
HAARVEST_C_API haarvest_status haarvest_detect(haarvest_detector* detector,
                                               const haarvest_frame* frame,
                                               const haarvest_object** objects, size_t* count,
                                               haarvest_error* error);

/* The same for the next frame of a video: the objects in sight, by id. Their boxes may overhang the
 * frame. A frame of another size starts afresh. */
HAARVEST_C_API haarvest_status haarvest_track(haarvest_detector* detector,
                                              const haarvest_frame* frame,
                                              const haarvest_object** objects, size_t* count,
                                              haarvest_error* error);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
