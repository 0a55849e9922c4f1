/* A boosted cascade as a complete detector, exported by haarvest. The header says how to call it.
 *
 * A window slides over colour and gradient channels, which are made in strips, a row at a time.
 * What it accepts is cut out again, refitted and rescored.
 *
 * Nothing overflows, by limits that every model and frame is held to:
 * - 512 trees with leaves of up to 63 keep a window's total within 16 bits.
 * - 32,768 trees keep a head's output under 2^23 in size, and its sum over 16 cuts under 2^29.
 * - An edge is under 2^23 sixteenths of a pixel in size, and at most 2^16 once cut to the frame.
 * - Areas, votes and places on a grid are taken in 64 bits, and stay under 2^54. */

#include <detector.h>

#include "model_constants.h"

#include "numbers.c"

#include "blend.c"

#include "channels/model.c"

#include "channels/boxes.c"

#include "channels/finds.c"

#include "channels/picture.c"

#include "channels/sampler.c"

#include "channels/cells.c"

#include "channels/scan.c"

#include "channels/refiner.c"

#include "channels/report.c"
#include "channels/size_prior.c"

/* ---- The call ---- */

#define HV_MOST_FINDS 1000000

static int hv_is_sound(const haarvest_model_frame* frame) {
  if (frame == NULL || frame->pixels == NULL || frame->format < 0 ||
      frame->format > HAARVEST_MODEL_BGR888)
    return 0;
  if (hv_min(frame->width, frame->height) < 2 ||
      hv_max(frame->width, frame->height) > HAARVEST_MODEL_MAX_FRAME_SIDE)
    return 0;
  if (frame->format == HAARVEST_MODEL_YUV422 && frame->width % 2 != 0) return 0;
  return frame->stride >= frame->width * hv_pixel_bytes(frame->format);
}

static int hv_are_sound(const haarvest_model_options* options) {
  return options->min_width >= 0 && options->max_width >= 0 && options->max_cuts >= 0 &&
         hv_is_within(options->min_score, 0, 100) && hv_is_within(options->size_percent, 0, 1000);
}

/* The work buffer holds the luma's parts, the scratch, the lines, the halvings and the finds. */
static void hv_lay_out(const haarvest_model_frame* frame, uint8_t* work, size_t work_bytes,
                       hv_picture* picture, hv_finds* finds) {
  const size_t side = (size_t)hv_max(frame->width, frame->height);
  picture->frame = frame;
  picture->planes = frame->format == HAARVEST_MODEL_GRAY ? 1 : HAARVEST_MODEL_PLANES;
  picture->luma_parts = (uint32_t*)(void*)(work + (0U - (uintptr_t)work) % 4);
  picture->scratch = picture->luma_parts + 512;
  uint8_t* at = (uint8_t*)picture->scratch + HV_SCRATCH_BYTES;
  for (int i = 0; i < 6; ++i) {
    picture->lines[i / 2][i % 2] = at;
    at[1] = 0; /* A line of one pixel is blended with none of this. */
    at += i < 2 ? side : side / 2 + 1;
  }
  hv_make_luma_parts(picture);
  hv_make_octaves(picture, at);
  at += (size_t)(picture->planes * (frame->width * frame->height * 4 / 15));
  at += (0U - (uintptr_t)at) % 4;
  const size_t room = (size_t)(work + work_bytes - at) / sizeof(hv_find);
  finds->items = (hv_find*)(void*)at;
  finds->count = 0;
  finds->capacity = (int32_t)(room < HV_MOST_FINDS ? room : HV_MOST_FINDS);
}

int32_t haarvest_model_detect(const haarvest_model_frame* frame,
                              const haarvest_model_options* options, void* work, size_t work_bytes,
                              haarvest_model_box* boxes, int32_t capacity) {
  static const haarvest_model_options defaults = HAARVEST_MODEL_DEFAULT_OPTIONS;
  if (options == NULL) options = &defaults;
  if (!hv_is_sound(frame)) return HAARVEST_MODEL_BAD_FRAME;
  if (HV_NEEDS_COLOUR && frame->format == HAARVEST_MODEL_GRAY) return HAARVEST_MODEL_NEEDS_COLOUR;
  if (!hv_are_sound(options) || capacity < 0 || (boxes == NULL && capacity > 0))
    return HAARVEST_MODEL_BAD_OPTIONS;
  if (work == NULL || work_bytes < HAARVEST_MODEL_WORK_BYTES(frame->width, frame->height))
    return HAARVEST_MODEL_SMALL_WORK;

  hv_picture picture;
  hv_finds finds;
  hv_lay_out(frame, (uint8_t*)work, work_bytes, &picture, &finds);
  hv_find_windows(&picture, options, &finds);
  hv_find_objects(&picture, options->max_cuts, &finds);
  hv_weigh_sizes(&finds, frame, options->size_percent);
  return hv_report(&finds, frame, options, boxes, capacity);
}
