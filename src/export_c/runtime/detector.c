/* A boosted cascade as a complete detector, exported by haarvest. The header says how to call it.
 *
 * The frame is shrunk to one level after another. A level is scanned in strips of a fixed width,
 * so that the model's offsets are constants, and only the last rows of a strip's integral images
 * are kept. Accepted windows vote, and votes that overlap become one box.
 *
 * The exporter has shown that no number of this model can overflow on any frame. Integral images
 * wrap round 2^32 on purpose: that cancels in every sum that is taken from them. */

#include "detector.h"

#include "model_constants.h"

#define HV_COLUMNS (HV_PITCH - HV_WIDTH) /* Of window positions in a strip. */
#define HV_ROWS (HV_HEIGHT + 1)          /* Of an integral image, under one window. */
#define HV_INNER_AREA ((uint32_t)(HV_WIDTH - 2) * (HV_HEIGHT - 2))
#define HV_ONE ((uint64_t)1 << 24) /* A scale of 1. */
#define HV_MOST_VOTES 32767
#define HV_REJECTED (-1)

/* C leaves this to the compiler, though every known one agrees. */
typedef char hv_right_shifts_keep_the_sign[(-8 >> 1) == -4 ? 1 : -1];

/* ---- The model ---- */

/* A rectangle, by offsets in the integral image. For LBP, the first cell of the 3x3 grid. */
typedef struct {
  uint16_t corner;
  uint16_t down;
  uint8_t across;
  hv_weight weight; /* 0 in a rectangle that is not used. */
} hv_rect;

#if HV_BINS
/* HV_BINS equal intervals of a feature's value. Their outputs are a row of hv_outputs. */
typedef struct {
  hv_rect rects[3];
  int32_t start;
  int32_t per_unit; /* Times 2^32. */
} hv_node;
#else
/* One decision, with a left side and a right. A leaf has an output, and steps to the next tree. A
 * branch has the output 0, and steps to its child. */
typedef struct {
#if HV_LBP
  hv_rect cell;
  uint32_t subset[8]; /* Codes whose bit is set go left. */
#else
  hv_rect rects[3];
  int32_t threshold; /* Values under it go left. */
#endif
  int16_t outputs[2];
  uint16_t steps[2];
} hv_node;
#endif

typedef struct {
  int32_t limit; /* Totals under it are rejected. */
  uint16_t nodes;
  uint16_t worth; /* Not 0 if the total ends here: the strength that a unit of margin gives. */
} hv_stage;

#include "model_tables.h"

/* ---- One window ---- */

static inline int32_t hv_min(int32_t a, int32_t b) { return a < b ? a : b; }
static inline int32_t hv_max(int32_t a, int32_t b) { return a > b ? a : b; }

#if HV_LBP

static inline int hv_goes_right(const hv_node* node, const uint32_t* sums, int32_t normaliser) {
  const size_t across = node->cell.across;
  const uint32_t* row = sums + node->cell.corner;
  uint32_t above[3];
  uint32_t cells[3][3];
  (void)normaliser;
  for (size_t x = 0; x < 3; ++x) above[x] = row[(x + 1) * across] - row[x * across];
  for (size_t y = 0; y < 3; ++y) {
    row += node->cell.down;
    for (size_t x = 0; x < 3; ++x) {
      const uint32_t column = row[(x + 1) * across] - row[x * across];
      cells[y][x] = column - above[x];
      above[x] = column;
    }
  }
  /* The code has a bit for each outer cell, clockwise from the top left. */
  const uint32_t centre = cells[1][1];
  const int word =
      4 * (cells[0][0] >= centre) + 2 * (cells[0][1] >= centre) + (cells[0][2] >= centre);
  const int bit = 16 * (cells[1][2] >= centre) + 8 * (cells[2][2] >= centre) +
                  4 * (cells[2][1] >= centre) + 2 * (cells[2][0] >= centre) +
                  (cells[1][0] >= centre);
  return (node->subset[word] >> bit & 1U) == 0;
}

#else

/* 2^31 over the square root of `spread`, which is at least 4. */
static inline int32_t hv_normaliser(hv_spread spread) {
  int down = 0;
  int up = 0;
  for (; spread >> 16 >> 16 != 0; spread >>= 2) ++down;
  uint32_t scaled = (uint32_t)spread;
  for (; scaled < UINT32_C(1) << 24; scaled <<= 8) up += 4;
  for (; scaled < UINT32_C(1) << 30; scaled <<= 2) ++up;
  const uint16_t* entry = &hv_inverse_roots[(scaled >> 24) - 64];
  const uint32_t root = entry[0] - ((uint32_t)(entry[0] - entry[1]) * (scaled >> 16 & 255) >> 8);
  return (int32_t)(root << up >> down);
}

static inline int32_t hv_weighted_sum(const hv_rect* rect, const uint32_t* sums) {
  const uint32_t* top = sums + rect->corner;
  const uint32_t* bottom = top + rect->down;
  return rect->weight * (int32_t)(bottom[rect->across] - bottom[0] - top[rect->across] + top[0]);
}

/* The feature over the window's deviation and inner area, in fixed point. */
static inline int32_t hv_value(const hv_node* node, const uint32_t* sums, int32_t normaliser) {
  int32_t sum = hv_weighted_sum(&node->rects[0], sums) + hv_weighted_sum(&node->rects[1], sums);
  if (node->rects[2].weight != 0) sum += hv_weighted_sum(&node->rects[2], sums);
  return (int32_t)((int64_t)sum * normaliser >> HV_VALUE_SHIFT);
}

#if !HV_BINS
static inline int hv_goes_right(const hv_node* node, const uint32_t* sums, int32_t normaliser) {
  return hv_value(node, sums, normaliser) >= node->threshold;
}
#endif

#endif

/* Runs the cascade on the window whose corner is at `sums`. Gives its strength in 1024ths, up to
 * 65535, or HV_REJECTED. */
static inline int32_t hv_strength(const uint32_t* sums, int32_t normaliser) {
  const hv_node* node = hv_nodes;
#if HV_BINS
  const int16_t* outputs = hv_outputs;
#endif
  const hv_stage* stage = hv_stages;
  uint64_t strength = 0;
  do {
    int32_t total = 0;
    for (;; ++stage) {
      const hv_node* const end = node + (HV_ONE_NODE_STAGES ? 1 : stage->nodes);
      do {
#if HV_BINS
        const int32_t past_start = hv_value(node, sums, normaliser) - node->start;
        const int32_t bin = (int32_t)((int64_t)past_start * node->per_unit >> 32);
        total += outputs[hv_min(hv_max(bin, 0), HV_BINS - 1)];
        outputs += HV_BINS;
        ++node;
#else
        const int side = hv_goes_right(node, sums, normaliser);
        total += node->outputs[side];
        node += node->steps[side];
#endif
      } while (node != end);
      if (total < stage->limit) return HV_REJECTED;
      if (stage->worth != 0) break;
    }
    strength += (uint64_t)(uint32_t)(total - stage->limit) * stage->worth;
  } while (++stage != hv_stages + sizeof hv_stages / sizeof *stage);
  strength >>= HV_STRENGTH_SHIFT;
  return strength < 65535 ? (int32_t)strength : 65535;
}

/* ---- Votes ---- */

/* An accepted window's box, stretched to the model's extent. Its `score` is twice its strength,
 * plus 1 if it was found at step 2. */
typedef haarvest_model_box hv_vote;

/* While the scan runs, a heap with the weakest vote first. */
typedef struct {
  hv_vote* votes;
  int32_t count;
  int32_t capacity;
} hv_ballot;

static void hv_sift_down(hv_vote* heap, int32_t count, int32_t at) {
  const hv_vote moving = heap[at];
  for (int32_t child = 2 * at + 1; child < count; child = 2 * at + 1) {
    if (child + 1 < count && heap[child + 1].score < heap[child].score) ++child;
    if (moving.score <= heap[child].score) break;
    heap[at] = heap[child];
    at = child;
  }
  heap[at] = moving;
}

static void hv_make_heap(hv_vote* votes, int32_t count) {
  for (int32_t at = count / 2 - 1; at >= 0; --at) hv_sift_down(votes, count, at);
}

static void hv_sort_best_first(hv_vote* votes, int32_t count) {
  hv_make_heap(votes, count);
  while (--count > 0) {
    const hv_vote weakest = votes[0];
    votes[0] = votes[count];
    votes[count] = weakest;
    hv_sift_down(votes, count, 0);
  }
}

static void hv_cast(hv_ballot* ballot, const hv_vote* vote) {
  if (ballot->count < ballot->capacity) {
    ballot->votes[ballot->count++] = *vote;
    if (ballot->count == ballot->capacity) hv_make_heap(ballot->votes, ballot->count);
  } else if (vote->score > ballot->votes[0].score) {
    ballot->votes[0] = *vote;
    hv_sift_down(ballot->votes, ballot->count, 0);
  }
}

/* To the nearest whole number. The divisor is positive. */
static int32_t hv_quotient(int64_t dividend, int64_t divisor) {
  const uint64_t size = (uint64_t)(dividend < 0 ? -dividend : dividend);
  const int32_t quotient = (int32_t)((size + (uint64_t)divisor / 2) / (uint64_t)divisor);
  return dividend < 0 ? -quotient : quotient;
}

/* Resizes one side of a box about its middle. */
static void hv_stretch(int16_t* start, int16_t* length, int32_t from, int32_t to) {
  if (from == to) return;
  const int32_t stretched = hv_quotient((int64_t)*length * to, from);
  *start = (int16_t)(*start + (*length - stretched) / 2);
  *length = (int16_t)stretched;
}

static int32_t hv_area(const hv_vote* box) { return (int32_t)box->width * box->height; }

static int32_t hv_common_area(const hv_vote* a, const hv_vote* b) {
  const int32_t width = hv_min(a->x + a->width, b->x + b->width) - hv_max(a->x, b->x);
  const int32_t height = hv_min(a->y + a->height, b->y + b->height) - hv_max(a->y, b->y);
  return width > 0 && height > 0 ? width * height : 0;
}

/* Merges votes[0] and all that overlap it into `merged`, by the cubes of their strengths. Moves the
 * others up to votes[1] and on, and returns how many they are. `share` is in 4096ths. */
static int32_t hv_gather(hv_vote* votes, int32_t count, uint32_t share, hv_vote* merged) {
  int64_t total = 0;
  int64_t x = 0;
  int64_t y = 0;
  int64_t width = 0;
  int64_t height = 0;
  int32_t others = 0;
  for (int32_t i = 0; i < count; ++i) {
    const hv_vote* vote = &votes[i];
    const int32_t common = hv_common_area(votes, vote);
    if (i > 0 && 5 * common < HV_SAME_OBJECT_FIFTHS * (hv_area(votes) + hv_area(vote) - common)) {
      votes[++others] = *vote;
      continue;
    }
    const uint64_t strength = (uint32_t)vote->score / 2;
    const int64_t weight =
        (int64_t)((strength * strength * strength >> 20) + 1) * (vote->score % 2 != 0 ? 4 : 1);
    total += weight;
    x += weight * vote->x;
    y += weight * vote->y;
    width += weight * vote->width;
    height += weight * vote->height;
  }
  const int64_t score = (total * 100 >> 10) * share >> 12;
  merged->x = (int16_t)hv_quotient(x, total);
  merged->y = (int16_t)hv_quotient(y, total);
  merged->width = (int16_t)hv_quotient(width, total);
  merged->height = (int16_t)hv_quotient(height, total);
  merged->score = score < INT32_MAX ? (int32_t)score : INT32_MAX;
  return others;
}

/* Turns the votes into one box for each object, best first, and returns how many. */
static int32_t hv_count_votes(const hv_ballot* ballot, uint32_t share, int32_t min_score) {
  hv_vote* const boxes = ballot->votes;
  int32_t candidates = 0;
  hv_sort_best_first(boxes, ballot->count);
  for (int32_t first = 0, left = ballot->count; left > 0; ++first) {
    hv_vote merged;
    left = hv_gather(boxes + first, left, share, &merged);
    if (merged.score >= min_score) boxes[candidates++] = merged;
  }
  /* A box is dropped if half of it, or of a better box, is common to both. */
  int32_t kept = 0;
  hv_sort_best_first(boxes, candidates);
  for (const hv_vote* box = boxes; box != boxes + candidates; ++box) {
    const hv_vote* better = boxes;
    while (better != boxes + kept &&
           2 * hv_common_area(better, box) < hv_min(hv_area(better), hv_area(box))) {
      ++better;
    }
    if (better == boxes + kept) boxes[kept++] = *box;
  }
  return kept;
}

/* ---- The scan ---- */

/* The two source pixels that a level's pixel blends, along one axis. */
typedef struct {
  uint16_t first;
  uint16_t weight; /* Of the pixel after `first`, in 256ths. */
} hv_tap;

/* Rings of the last rows of a strip's integral images. The sums are written twice, HV_ROWS apart,
 * so that the rows under any window follow one another. */
typedef struct {
  uint32_t sums[2 * HV_ROWS * HV_PITCH];
#if !HV_LBP
  uint32_t squares[HV_ROWS * HV_PITCH];
#endif
  hv_tap taps[HV_PITCH];
} hv_strip;

typedef char
    hv_the_header_allows_for_the_strip[sizeof(hv_strip) + 3 <= HAARVEST_MODEL_FIXED_BYTES ? 1 : -1];

typedef struct {
  haarvest_model_frame source; /* The frame, or one of its halvings. */
  int32_t shrunk;              /* Frame pixels per source pixel. */
  int32_t width;
  int32_t height;
  int32_t box_width; /* A window's size in the frame. */
  int32_t box_height;
  int32_t margin_x; /* By which windows overhang. */
  int32_t margin_y;
  int32_t step;
} hv_level;

/* Outside the level its edge repeats. The source has at least 2 pixels. */
static hv_tap hv_tap_at(int32_t index, int32_t source, int32_t level) {
  const int32_t centre = (2 * hv_min(hv_max(index, 0), level - 1) + 1) * source - level;
  const uint32_t place = (uint32_t)hv_min(hv_max(centre, 0), 2 * level * (source - 1));
  const uint32_t unit = 2 * (uint32_t)level;
  const uint32_t first = (uint32_t)hv_min((int32_t)(place / unit), source - 2);
  hv_tap tap;
  tap.first = (uint16_t)first;
  tap.weight = (uint16_t)(((place - first * unit) * 256 + unit / 2) / unit);
  return tap;
}

/* Resizes `count` pixels of the level's row y, and sums them into the rings' row `slot`. */
static void hv_add_row(hv_strip* strip, const hv_level* level, int32_t y, int32_t count,
                       int32_t slot) {
  const hv_tap row = hv_tap_at(y, level->source.height, level->height);
  const uint8_t* const upper = level->source.pixels + (ptrdiff_t)row.first * level->source.stride;
  const ptrdiff_t stride = level->source.stride;
  const int32_t down = row.weight;
  uint32_t* const sums = strip->sums + slot * HV_PITCH + 1;
  /* First the pixels alone: two short loops keep their values in registers. */
  for (int32_t x = 0; x < count; ++x) {
    const uint8_t* const top = upper + strip->taps[x].first;
    const uint8_t* const bottom = top + stride;
    const int32_t left = (int32_t)top[0] * 256 + (bottom[0] - top[0]) * down;
    const int32_t right = (int32_t)top[1] * 256 + (bottom[1] - top[1]) * down;
    sums[x] = (uint32_t)(left * 256 + (right - left) * strip->taps[x].weight + 32768) >> 16;
  }
  uint32_t sum = 0;
#if !HV_LBP
  uint32_t sum_of_squares = 0;
  uint32_t* const squares = strip->squares + slot * HV_PITCH + 1;
  const uint32_t* const squares_above = squares + (slot > 0 ? -1 : HV_ROWS - 1) * HV_PITCH;
#endif
  uint32_t* const copy = sums + HV_ROWS * HV_PITCH;
  for (int32_t x = 0; x < count; ++x) {
#if !HV_LBP
    sum_of_squares += sums[x] * sums[x];
    squares[x] = squares_above[x] + sum_of_squares;
#endif
    sum += sums[x];
    sums[x] = copy[x] = copy[x - HV_PITCH] + sum;
  }
}

static void hv_add_vote(hv_ballot* ballot, const hv_level* level, int32_t x, int32_t y,
                        int32_t strength) {
  hv_vote vote;
  vote.x = (int16_t)hv_quotient((int64_t)x * level->source.width * level->shrunk, level->width);
  vote.y = (int16_t)hv_quotient((int64_t)y * level->source.height * level->shrunk, level->height);
  vote.width = (int16_t)level->box_width;
  vote.height = (int16_t)level->box_height;
  vote.score = 2 * strength + level->step - 1;
  hv_stretch(&vote.x, &vote.width, HV_WIDTH, HV_EXTENT_WIDTH);
  hv_stretch(&vote.y, &vote.height, HV_HEIGHT, HV_EXTENT_HEIGHT);
  hv_cast(ballot, &vote);
}

/* The window at column x whose top is the rings' row `slot`. */
static inline int32_t hv_judge(const hv_strip* strip, int32_t slot, int32_t x) {
  const uint32_t* const sums = strip->sums + slot * HV_PITCH + x;
#if HV_LBP
  return hv_strength(sums, 0);
#else
  /* The deviation is taken without the window's outermost pixels. */
  const uint32_t* top = sums + HV_PITCH;
  const uint32_t* bottom = sums + (HV_HEIGHT - 1) * HV_PITCH;
  const hv_spread sum = bottom[HV_WIDTH - 1] - bottom[1] - top[HV_WIDTH - 1] + top[1];
  top = strip->squares + (slot + 1 < HV_ROWS ? slot + 1 : 0) * HV_PITCH + x;
  bottom = strip->squares + (slot >= 2 ? slot - 2 : slot + HV_ROWS - 2) * HV_PITCH + x;
  const hv_spread squares = bottom[HV_WIDTH - 1] - bottom[1] - top[HV_WIDTH - 1] + top[1];
  const hv_spread spread = HV_INNER_AREA * squares - sum * sum;
  return spread < HV_LEAST_SPREAD ? HV_REJECTED : hv_strength(sums, hv_normaliser(spread));
#endif
}

/* Scans the windows whose corners are in `columns` columns of the level, from `left`. */
static void hv_scan_strip(hv_strip* strip, const hv_level* level, int32_t left, int32_t columns,
                          hv_ballot* ballot) {
  const int32_t count = columns - 1 + HV_WIDTH;
  for (int32_t x = 0; x < count; ++x)
    strip->taps[x] = hv_tap_at(left + x, level->source.width, level->width);
  for (int32_t x = 0; x <= count; ++x) {
    strip->sums[x] = strip->sums[HV_ROWS * HV_PITCH + x] = 0;
#if !HV_LBP
    strip->squares[x] = 0;
#endif
  }
  int32_t slot = 1;
  int32_t next_top = -level->margin_y;
  for (int32_t y = -level->margin_y; next_top + HV_HEIGHT <= level->height + level->margin_y; ++y) {
    hv_add_row(strip, level, y, count, slot);
    slot = slot + 1 < HV_ROWS ? slot + 1 : 0; /* Now the oldest row. */
    if (y + 1 < next_top + HV_HEIGHT) continue;
    for (int32_t x = 0; x < columns; x += level->step) {
      const int32_t strength = hv_judge(strip, slot, x);
      if (strength != HV_REJECTED) hv_add_vote(ballot, level, left + x, next_top, strength);
    }
    next_top += level->step;
  }
}

/* Averages each 2x2 pixels into `half`, which may be where the source is. */
static void hv_halve(haarvest_model_frame* source, uint8_t* half) {
  uint8_t* out = half;
  source->width /= 2;
  source->height /= 2;
  for (int32_t y = 0; y < source->height; ++y) {
    const uint8_t* top = source->pixels + (ptrdiff_t)2 * y * source->stride;
    const uint8_t* bottom = top + source->stride;
    for (const uint8_t* const end = out + source->width; out != end; top += 2, bottom += 2) {
      *out++ = (uint8_t)((top[0] + top[1] + bottom[0] + bottom[1] + 2) >> 2);
    }
  }
  source->pixels = half;
  source->stride = source->width;
}

/* Scans every level, and returns how many there were. */
static int32_t hv_scan(const haarvest_model_frame* frame, const haarvest_model_options* options,
                       hv_strip* strip, uint8_t* half, hv_ballot* ballot) {
  hv_level level;
  level.source = *frame;
  level.shrunk = 1;
  level.margin_x = options->overhang_percent * HV_WIDTH / 100;
  level.margin_y = options->overhang_percent * HV_HEIGHT / 100;
  for (int32_t row = 0; row < HV_ROWS; ++row) {
    strip->sums[row * HV_PITCH] = strip->sums[(row + HV_ROWS) * HV_PITCH] = 0;
#if !HV_LBP
    strip->squares[row * HV_PITCH] = 0;
#endif
  }
  uint64_t scale =
      options->min_width > 0 ? HV_ONE * (uint32_t)options->min_width / HV_WIDTH : HV_ONE;
  for (int32_t levels = 0;; ++levels, scale = scale * (uint32_t)options->scale_percent / 100) {
    level.box_width = hv_quotient((int64_t)(scale * HV_WIDTH), HV_ONE);
    level.box_height = hv_quotient((int64_t)(scale * HV_HEIGHT), HV_ONE);
    if (options->max_width > 0 && level.box_width > options->max_width) return levels;
    /* From the nearest halving, so that fine detail does not alias. */
    while (scale >= 2 * HV_ONE * (uint32_t)level.shrunk) {
      if (hv_min(level.source.width, level.source.height) < 4) return levels;
      hv_halve(&level.source, half);
      level.shrunk *= 2;
    }
    level.width = hv_quotient((int64_t)HV_ONE * level.source.width * level.shrunk, (int64_t)scale);
    level.height =
        hv_quotient((int64_t)HV_ONE * level.source.height * level.shrunk, (int64_t)scale);
    level.step = options->step > 0 ? options->step : (scale < 2 * HV_ONE ? 2 : 1);
    const int32_t end = level.width + level.margin_x - HV_WIDTH + 1;
    if (end <= -level.margin_x || level.height + 2 * level.margin_y < HV_HEIGHT) return levels;
    for (int32_t left = -level.margin_x; left < end; left += HV_COLUMNS) {
      hv_scan_strip(strip, &level, left, hv_min(HV_COLUMNS, end - left), ballot);
    }
  }
}

/* An object answers over a range of half as much again in size. The levels that sample the range
 * share its weight, so that one threshold suits every scale factor. In 4096ths; 1 at 110%. */
static uint32_t hv_share_of_level(int32_t scale_percent, int32_t levels) {
  const uint32_t whole = 17425; /* ln 1.5 / ln 1.1 */
  /* ln f = 2 z (1 + z^2 / 3 + ..), with z = (f - 1) / (f + 1); here in 32768ths. */
  const uint32_t z = (uint32_t)(scale_percent - 100) * 32768 / (uint32_t)(scale_percent + 100);
  const uint32_t half_log = z + (z * z >> 15) * z / (3 * UINT32_C(32768));
  const uint32_t by_factor = half_log * 10744 >> 12; /* 10744 / 4096 = 1 / (4 ln 1.1) */
  const uint32_t least = whole / (uint32_t)hv_max(levels, 1);
  return by_factor > whole ? whole : (by_factor < least ? least : by_factor);
}

static int hv_is_within(int32_t value, int32_t low, int32_t high) {
  return value >= low && value <= high;
}

static int hv_are_sound(const haarvest_model_options* options) {
  const int32_t first = options->min_width != 0 ? options->min_width : HV_WIDTH;
  return hv_is_within(options->scale_percent, 101, 400) && hv_is_within(options->step, 0, 2) &&
         hv_is_within(options->overhang_percent, 0, 25) &&
         hv_is_within(first, (HV_WIDTH + 3) / 4, HAARVEST_MODEL_MAX_FRAME_SIDE) &&
         (options->max_width == 0 || options->max_width >= first);
}

/* Moves one side of an overhanging box inside the frame, and cuts it only if it is longer. */
static void hv_confine(int16_t* start, int16_t* length, int32_t frame) {
  *length = (int16_t)hv_min(*length, frame);
  *start = (int16_t)hv_min(hv_max(*start, 0), frame - *length);
}

int32_t haarvest_model_detect(const haarvest_model_frame* frame,
                              const haarvest_model_options* options, void* work, size_t work_bytes,
                              haarvest_model_box* boxes, int32_t capacity) {
  static const haarvest_model_options hv_defaults = HAARVEST_MODEL_DEFAULT_OPTIONS;
  if (options == NULL) options = &hv_defaults;
  if (frame == NULL || frame->pixels == NULL || frame->stride < frame->width ||
      !hv_is_within(frame->width, 2, HAARVEST_MODEL_MAX_FRAME_SIDE) ||
      !hv_is_within(frame->height, 2, HAARVEST_MODEL_MAX_FRAME_SIDE)) {
    return HAARVEST_MODEL_BAD_FRAME;
  }
  if (!hv_are_sound(options) || capacity < 0 || (boxes == NULL && capacity > 0))
    return HAARVEST_MODEL_BAD_OPTIONS;
  if (work == NULL || work_bytes < HAARVEST_MODEL_WORK_BYTES(frame->width, frame->height)) {
    return HAARVEST_MODEL_SMALL_WORK;
  }

  /* The strip, then the votes, and at the end the halved frame. */
  hv_strip* const strip = (hv_strip*)(void*)((uint8_t*)work + (4 - (uintptr_t)work % 4) % 4);
  const size_t half_bytes = (size_t)(frame->width / 2) * (size_t)(frame->height / 2);
  const size_t room = (work_bytes - HAARVEST_MODEL_FIXED_BYTES - half_bytes) / sizeof(hv_vote);
  hv_ballot ballot;
  ballot.votes = (hv_vote*)(void*)(strip + 1);
  ballot.count = 0;
  ballot.capacity = room < HV_MOST_VOTES ? (int32_t)room : HV_MOST_VOTES;

  const int32_t levels =
      hv_scan(frame, options, strip, (uint8_t*)work + work_bytes - half_bytes, &ballot);
  const uint32_t share = hv_share_of_level(options->scale_percent, levels);
  const int32_t count = hv_min(hv_count_votes(&ballot, share, options->min_score), capacity);
  for (int32_t i = 0; i < count; ++i) {
    haarvest_model_box* const box = &boxes[i];
    *box = ballot.votes[i];
    hv_stretch(&box->x, &box->width, HV_EXTENT_WIDTH, HV_WIDTH);
    hv_stretch(&box->y, &box->height, HV_EXTENT_HEIGHT, HV_HEIGHT);
    hv_confine(&box->x, &box->width, frame->width);
    hv_confine(&box->y, &box->height, frame->height);
  }
  return count;
}
