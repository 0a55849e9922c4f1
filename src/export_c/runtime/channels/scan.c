/* ---- The scan ---- */

/* A strip is stored by columns of HV_TALLEST cells, and each row starts a cell after the last. So a
 * new row overwrites just the one that has left the windows, and a model's offsets are constants.
 * After HV_DRIFT rows, the strip is moved back. */
#define HV_COLUMN ((ptrdiff_t)HV_TALLEST * HV_CELL)

typedef struct {
  const hv_picture* picture;
  const haarvest_model_options* options;
  hv_finds* finds;
  int32_t level;       /* The model's, for objects of this size in its training pictures. */
  int32_t rows_before; /* Of all finer levels: under 65,536. */
  hv_grid strip;
} hv_scan;

/* A fitted box may be a level or so from its window. */
static int hv_has_level(const hv_scan* scan, const hv_group* group) {
  const int32_t under = group->first_level - scan->level - 1;
  const haarvest_model_frame* frame = scan->picture->frame;
  return under < 0 ||
         (scan->options->size_percent == 0 && scan->level >= group->lowest_level &&
          frame->width * frame->height <= group->small_areas[under & 1] >> (under >> 1));
}

static int hv_is_wanted(const hv_scan* scan, const hv_group* group) {
  const int64_t width = group->object[0] * scan->strip.cell[0];
  const haarvest_model_options* options = scan->options;
  return hv_has_level(scan, group) &&
         width >= (int64_t)options->min_width * 48000 && /* 2^16 over 1.365 */
         (options->max_width == 0 || width <= (int64_t)options->max_width * 89500);
}

static void hv_accept(const hv_scan* scan, const hv_group* group, const uint8_t* window,
                      const int32_t* place, int32_t total) {
  const hv_grid* strip = &scan->strip;
  int32_t change[4];
  hv_box box;
  hv_find find;
  for (int i = 0; i < 4; ++i) change[i] = 0;
  hv_run_head(&group->window_box_head, window, 4, change);
  for (int i = 0; i < 2; ++i) {
    box.edges[i] = hv_shifted(strip->start[i] + (place[i] + HV_CONTEXT) * strip->cell[i], 12);
    box.edges[i + 2] = box.edges[i] + hv_shifted(group->object[i] * strip->cell[i], 12);
  }
  if (!hv_refit(&box, change, 10, scan->picture->frame)) return;
  hv_set_box(&find, &box);
  /* Of equal totals, the finer level and then the upper row come first, whatever the strip. */
  find.score = total * 65536 + (65535 - scan->rows_before - place[1]);
  find.share = 1;
  find.group = (uint8_t)(group - hv_groups);
  find.rank = 0;
  hv_insert(scan->finds, &find);
}

HV_APART static void hv_scan_row(const hv_scan* scan, const hv_group* group, const uint8_t* window,
                                 int32_t count, int32_t y) {
  const hv_sequence_tree* const last = group->sequence + group->sequence_length - 1;
  for (int32_t x = 0; x < count; ++x, window += HV_COLUMN) {
    int32_t total = 0;
    for (const hv_sequence_tree* tree = group->sequence;; ++tree) {
      total += tree->leaves[hv_leaf(&tree->tests, window)];
      if (total < tree->limit) break;
      if (tree != last) continue;
      const int32_t place[2] = {x, y};
      hv_accept(scan, group, window, place, total);
      break;
    }
  }
}

/* Windows that start beyond the first `owned` columns belong to the next strip. */
static void hv_scan_strip(const hv_scan* scan, int32_t owned) {
  const hv_grid* strip = &scan->strip;
  hv_stream stream;
  uint8_t* const cells = hv_open_stream(&stream, scan->picture, strip);
  uint8_t* row = cells;
  for (int32_t y = 0; y < strip->cells[1]; ++y, row += HV_CELL) {
    if (row == cells + (HV_TALLEST + HV_DRIFT) * HV_CELL) {
      const uint8_t* const end = cells + strip->cells[0] * HV_COLUMN;
      for (uint8_t* at = cells; at != end; ++at) *at = at[HV_DRIFT * HV_CELL];
      row -= HV_DRIFT * HV_CELL;
    }
    hv_cell_row(&stream, y, row, HV_COLUMN);
    for (const hv_group* group = hv_groups; group != hv_groups + HV_GROUPS; ++group) {
      const int32_t top = y + 1 - group->object[1] - 2 * HV_CONTEXT;
      const int32_t fitting = strip->cells[0] + 1 - group->object[0] - 2 * HV_CONTEXT;
      if (top >= 0 && hv_is_wanted(scan, group))
        hv_scan_row(scan, group, row - (y - top) * HV_CELL, hv_min(fitting, owned), top);
    }
  }
}

static int32_t hv_cells_over(int32_t pixels, int64_t cell) {
  return hv_quotient((uint64_t)pixels << 16, (uint64_t)cell) + 2 * HV_PADDING;
}

static void hv_scan_level(hv_scan* scan, int64_t cell) {
  hv_grid* strip = &scan->strip;
  strip->cell[0] = strip->cell[1] = cell;
  strip->start[1] = -HV_PADDING * cell;
  strip->cells[1] = hv_cells_over(scan->picture->frame->height, cell);
  strip->orientation = 0;
  int32_t widest = 0;
  for (const hv_group* group = hv_groups; group != hv_groups + HV_GROUPS; ++group) {
    if (hv_is_wanted(scan, group)) widest = hv_max(widest, group->object[0] + 2 * HV_CONTEXT);
  }
  if (widest == 0) return;
  const int32_t columns = hv_cells_over(scan->picture->frame->width, cell);
  for (int32_t left = 0, owned = 0; left < columns; left += owned) {
    strip->start[0] = (left - HV_PADDING) * cell;
    strip->cells[0] = hv_min(columns - left, HV_STRIP);
    owned = columns - left > HV_STRIP ? HV_STRIP + 1 - widest : HV_STRIP;
    hv_scan_strip(scan, owned);
  }
  scan->rows_before += strip->cells[1];
}

/* By how many levels, of four to an octave, so many percent of a size lie above it. */
static int32_t hv_levels_to(int32_t percent) {
  int32_t levels = -27;
  for (int32_t border = 4150; border <= 4096 * percent; border += border * 7 / 37) ++levels;
  return levels;
}

/* Lists the windows that pass, with their totals as their scores. */
static void hv_find_windows(const hv_picture* picture, const haarvest_model_options* options,
                            hv_finds* finds) {
  static const uint16_t finest[4] = {32768, 38968, 46341, 55109};
  const int64_t largest = (int64_t)hv_min(picture->frame->width, picture->frame->height) << 17;
  hv_scan scan;
  scan.picture = picture;
  scan.options = options;
  scan.finds = finds;
  scan.rows_before = 0;
  scan.level = options->size_percent > 0 ? -hv_levels_to(options->size_percent) : 0;
  for (int32_t steps = 0;; ++steps, ++scan.level) {
    const int64_t cell = ((int64_t)finest[steps % 4] << steps / 4) / 2 * 2;
    if (cell > largest) break;
    hv_scan_level(&scan, cell);
  }
  for (int32_t i = 0; i < finds->count; ++i) finds->items[i].score >>= 16;
}
