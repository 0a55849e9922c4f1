/* A boosted cascade as a complete detector, exported by haarvest. It is freestanding C99, with no
 * floating point, heap, recursion or global state: calls with different work buffers may run at the
 * same time. */

#ifndef HAARVEST_MODEL_H_INCLUDED
#define HAARVEST_MODEL_H_INCLUDED

#include <stddef.h>
#include <stdint.h>

#include "model_sizes.h"

#ifdef __cplusplus
extern "C" {
#endif

#define HAARVEST_MODEL_MAX_FRAME_SIDE 4096

/* What haarvest_model_detect returns instead of a count. */
#define HAARVEST_MODEL_BAD_FRAME (-1)
#define HAARVEST_MODEL_BAD_OPTIONS (-2)
#define HAARVEST_MODEL_SMALL_WORK (-3)

typedef struct {
  const uint8_t* pixels; /* Gray, a byte each, unless there is a `format`. */
  int32_t width;         /* At least 2, like the next. */
  int32_t height;
  int32_t stride; /* Bytes from one row to the next. */
#if HAARVEST_MODEL_CHANNELS
  int32_t format; /* HAARVEST_MODEL_GRAY, or one of those after it. */
#endif
} haarvest_model_frame;

/* A channel model has its own steps, so it ignores `scale_percent`, `step` and `overhang_percent`.
 * The two widths only narrow its sizes. */
typedef struct {
  int32_t scale_percent; /* Ratio between neighbouring box sizes, from 101 to 400. */
  int32_t min_width;     /* Of the first box, from a quarter of the window's. 0: the model's own. */
  int32_t max_width;     /* 0: no limit. */
  /* Distance between windows, in pixels of the shrunken frame: 1 or 2. 0 takes 2 for boxes under
   * twice the window and 1 for the rest. */
  int32_t step;
  int32_t overhang_percent; /* How much of a box may lie outside the frame, up to 25. */
  int32_t min_score;        /* 0 gives every candidate. */
#if HAARVEST_MODEL_CHANNELS
  /* How large objects are in the frame, against those in the training pictures, up to 1,000. 0
   * takes a smaller frame for the same view in fewer pixels, as the library does. */
  int32_t size_percent;
  /* How often a candidate may be cut out and judged. Fewer are faster and less exact. 0: as often
   * as the library does it, which is 4 for a trained model. */
  int32_t max_cuts;
#endif
} haarvest_model_options;

/* An initialiser, with the settings of `haarvest detect`. */
#if HAARVEST_MODEL_CHANNELS
#define HAARVEST_MODEL_DEFAULT_OPTIONS {110, 0, 0, 0, 10, HAARVEST_MODEL_MIN_SCORE, 100, 0}
#else
#define HAARVEST_MODEL_DEFAULT_OPTIONS {110, 0, 0, 0, 10, HAARVEST_MODEL_MIN_SCORE}
#endif

typedef struct {
  int16_t x; /* Of the top left corner. The box lies inside the frame. */
  int16_t y;
  int16_t width;
  int16_t height;
  int32_t score; /* In hundredths of the score or confidence that `haarvest detect` gives. */
#if HAARVEST_MODEL_CHANNELS
  int32_t class_index; /* Into haarvest_model_classes. */
#endif
} haarvest_model_box;

/* Finds the objects in a frame. Writes one box for each, best first and at most `capacity`, and
 * returns how many, or else one of the negative codes above. `options` may be NULL, for the
 * defaults. `work` needs no alignment and no clearing, and nothing in it is kept. */
int32_t haarvest_model_detect(const haarvest_model_frame* frame,
                              const haarvest_model_options* options, void* work, size_t work_bytes,
                              haarvest_model_box* boxes, int32_t capacity);

#include "family.h"

#ifdef __cplusplus
}
#endif

#endif
