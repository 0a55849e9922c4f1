/* ---- The refiner ---- */

/* The cut's cells by rows, and then their means over 2x2, 4x4 and 8x8. The second cell's HV_ZERO
 * holds the box's shape. */
static const uint8_t* hv_cut(const hv_picture* picture, const hv_box* box, uint32_t orientation) {
  hv_grid grid;
  hv_stream stream;
  for (int i = 0; i < 2; ++i) {
    grid.cell[i] = hv_side(box, i) * 4096 / HV_CUT_BOX;
    grid.start[i] = box->edges[i] * 4096 - (HV_CUT - HV_CUT_BOX) / 2 * grid.cell[i];
    grid.cells[i] = HV_CUT;
  }
  grid.orientation = orientation;
  uint8_t* const values = hv_open_stream(&stream, picture, &grid);
  uint8_t* out = values;
  for (int32_t y = 0; y < HV_CUT; ++y, out += HV_CUT * HV_CELL)
    hv_cell_row(&stream, y, out, HV_CELL);
  const uint8_t* upper = values;
  for (int32_t side = HV_CUT; side > HV_CUT / 8; side /= 2) {
    for (int32_t y = 0; y < side; y += 2, upper += side * HV_CELL) {
      for (int32_t x = 0; x < side; x += 2, upper += 2 * HV_CELL, out += HV_CELL) {
        const uint8_t* const lower = upper + side * HV_CELL;
        for (int i = 0; i < HV_ZERO; ++i) {
          out[i] =
              (uint8_t)((upper[i] + upper[HV_CELL + i] + lower[i] + lower[HV_CELL + i] + 2) >> 2);
        }
      }
    }
  }
  const int32_t wider = (hv_side(box, 0) - hv_side(box, 1)) * (orientation >= 4 ? -1 : 1);
  values[HV_CELL + HV_ZERO] = (uint8_t)(128 + 127 * wider / (hv_side(box, 0) + hv_side(box, 1)));
  return values;
}

/* 32,768 times e to the power of minus these log odds, in 4,096ths from 0 to 16. */
static int32_t hv_odds(int32_t log_odds) {
  const int32_t halvings = log_odds * 23637 / 1024; /* In 65,536ths. */
  const int32_t part = (halvings & 65535) / 2;
  const int32_t bend = 7857 - (part * (1755 - (part * 226 >> 15)) >> 15);
  return (32768 - (part * (22712 - (part * bend >> 15)) >> 15)) >> (halvings >> 16);
}

static void hv_choose_class(const int32_t* scores, int32_t count, int32_t cuts, hv_find* find) {
  int32_t odds = 0;
  for (int32_t k = 0; k < count; ++k) {
    if (scores[k] / cuts > scores[find->rank] / cuts) find->rank = (uint8_t)k;
  }
  for (int32_t k = 0; k < count; ++k)
    odds += hv_odds(16 * hv_min(scores[find->rank] / cuts - scores[k] / cuts, 16 * HV_UNIT));
  find->share = (uint16_t)((INT32_C(1) << 30) / hv_max(odds, 32768));
}

/* Gives a proposal its last box, score and class. False if it is no object. */
static int hv_refine(const hv_picture* picture, int32_t max_cuts, hv_box* box, hv_find* find) {
  const hv_group* group = &hv_groups[find->group];
  const int32_t most = max_cuts > 0 ? hv_min(max_cuts, group->cuts) : group->cuts;
  int32_t classes[HV_MOST_CLASSES];
  hv_vote vote;
  int32_t scores = 0;
  int32_t weights = 0;
  int32_t cuts = 0;
  hv_start_vote(&vote);
  for (int32_t k = 0; k < HV_MOST_CLASSES; ++k) classes[k] = 0;
  while (cuts < most && (cuts < 2 || scores >= HV_UNLIKELY * weights)) {
    const uint32_t orientation = group->orientations[cuts];
    const uint8_t* values = hv_cut(picture, box, orientation);
    const int first = cuts++ == 0;
    int32_t score = 0;
    int32_t turned[4];
    int32_t change[4];
    hv_run_head(&group->score_head, values, 1, &score);
    if (first && score < HV_HOPELESS) return 0;
    scores += (first ? 1 : HV_LATER_WEIGHT) * score;
    weights += first ? 1 : HV_LATER_WEIGHT;
    if (!first || max_cuts == 1)
      hv_run_head(&group->class_head, values, group->class_count, classes);
    for (int i = 0; i < 4; ++i) turned[i] = 0;
    hv_run_head(&group->box_head, values, 4, turned);
    for (uint32_t i = 0; i < 4; ++i) {
      const int reversed = (orientation >> i % 2 & 1U) != 0;
      const int32_t move = turned[i ^ (reversed ? 2U : 0U) ^ orientation >> 2U];
      change[i] = reversed ? -move : move;
    }
    if (!hv_refit(box, change, 11, picture->frame)) return 0;
    hv_add_vote(&vote, box, first ? 1 : 2 * cuts);
    hv_mean(&vote, box);
  }
  hv_set_box(find, box);
  find->score += scores / hv_max(weights, 1);
  hv_choose_class(classes, group->class_count, hv_max(cuts - 1, 1), find);
  return 1;
}

/* Turns the windows into objects, which may still overlap. They take the places of the windows that
 * have been dealt with. */
static void hv_find_objects(const hv_picture* picture, int32_t max_cuts, hv_finds* finds) {
  hv_finds objects = {finds->items, 0, finds->capacity};
  for (const hv_find* window = finds->items; window != finds->items + finds->count; ++window) {
    if (window->share == 0) continue;
    hv_find find = *window;
    hv_box box;
    hv_absorb(finds, window, HV_SAME_WINDOW, HV_SAME_WINDOW, HV_WINDOW_REACH, HV_LEAST_VOTE, &box);
    if (hv_refine(picture, max_cuts, &box, &find)) hv_insert(&objects, &find);
  }
  finds->count = objects.count;
}
