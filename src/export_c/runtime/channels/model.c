/* ---- The model ---- */

/* The bytes of a cell. Each is its channel's value plus 128. */
enum {
  HV_LUMA = 0,
  HV_BLUE = 1,
  HV_RED = 2,
  HV_MAGNITUDE = 3,
  HV_FIRST_ORIENTATION = 4,
  HV_ZERO = 10, /* What a test of one value subtracts. */
  HV_CELL = 11
};

/* The four tests of a tree, each on two bytes of a window or a cut. */
typedef struct {
  uint16_t offsets[8];
  int8_t thresholds[4];
} hv_tests;

typedef struct {
  hv_tests tests;
  int8_t leaves[16];
  int16_t limit; /* A window whose total is under it can pass no more. */
} hv_sequence_tree;

/* Each tree has a byte for its step, and then a code for each output of each of its 16 leaves. An
 * output is `base` plus the sum of code times step. */
typedef struct {
  const hv_tests* tests;
  const uint8_t* codes;
  int32_t count;
  uint32_t bits; /* Of a code: 1, 2, 4 or 8. */
  int32_t base;
} hv_head;

/* Classes that share their trees. */
typedef struct {
  int32_t object[2];   /* Its width and height, in cells. */
  int32_t first_level; /* Counted from cells of half a pixel. */
  /* In a small frame it starts lower, down to this level. It does so by one and by two levels up to
   * these areas, and by two more for each half of them. */
  int32_t lowest_level;
  int32_t small_areas[2];
  int32_t log_sizes[2]; /* Of its least and greatest objects in training. */
  int32_t suppression;
  int32_t slope;
  int32_t offset;
  int32_t least_odds;
  int32_t class_count;
  const uint8_t* classes;
  int32_t cuts;
  const uint8_t* orientations;
  int32_t sequence_length;
  const hv_sequence_tree* sequence;
  hv_head window_box_head;
  hv_head box_head;
  hv_head score_head;
  hv_head class_head;
} hv_group;

#include "model_tables.h"

/* 1 if the first value less the second exceeds the threshold. */
static inline uint32_t hv_test(const hv_tests* tests, int i, const uint8_t* values) {
  const int32_t margin =
      tests->thresholds[i] + values[tests->offsets[2 * i + 1]] - values[tests->offsets[2 * i]];
  return (uint32_t)margin >> 31;
}

static inline uint32_t hv_leaf(const hv_tests* tests, const uint8_t* values) {
  return hv_test(tests, 0, values) + 2 * hv_test(tests, 1, values) + 4 * hv_test(tests, 2, values) +
         8 * hv_test(tests, 3, values);
}

/* Adds to `totals`. */
static void hv_run_head(const hv_head* head, const uint8_t* values, int32_t outputs,
                        int32_t* totals) {
  const uint32_t bits = head->bits;
  const uint32_t mask = (1U << bits) - 1;
  const uint32_t leaf_bits = (uint32_t)outputs * bits;
  const hv_tests* tests = head->tests;
  const uint8_t* codes = head->codes;
  for (int32_t k = 0; k < outputs; ++k) totals[k] += head->base;
  for (int32_t left = head->count; left > 0; --left, ++tests, codes += 2 * leaf_bits) {
    const uint32_t step = *codes++;
    uint32_t at = hv_leaf(tests, values) * leaf_bits;
    for (int32_t k = 0; k < outputs; ++k, at += bits)
      totals[k] += (int32_t)(step * ((uint32_t)codes[at / 8] >> at % 8 & mask));
  }
}
