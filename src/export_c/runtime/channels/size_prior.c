/* ---- Doubting the objects whose sizes do not suit the scene ---- */

enum { HV_PER_STEP = HV_LOG_ODDS_PER_OCTAVE / HV_LOG_SIZE_OCTAVE };

static int32_t hv_log_area(int64_t area) {
  int32_t power = 0;
  while (area >> power > 1) ++power;
  return HV_LOG_SIZE_OCTAVE / 2 * (power - 1) + (int32_t)(area * (HV_LOG_SIZE_OCTAVE / 2) >> power);
}

/* `shift` is how much larger objects are meant to be than in training. */
static int32_t hv_log_size(const hv_find* find, int32_t shift) {
  hv_box box;
  hv_get_box(find, &box);
  return hv_log_area(hv_area(&box)) - shift;
}

/* How much nearer the scene is than that, going by the surest object or else by the frame. */
static int32_t hv_zoom(const hv_finds* finds, int32_t enlargement, int32_t shift) {
  const int32_t most_bonus = hv_max(HV_PER_STEP * enlargement, HV_MOST_NEARNESS_BONUS);
  int32_t surest = HV_LEAST_TELLING + HV_PER_STEP * enlargement;
  int32_t zoom = enlargement;
  int32_t largest = 0;
  for (int i = 0; i < HV_GROUPS; ++i) largest = hv_max(largest, hv_groups[i].log_sizes[1]);
  for (const hv_find* find = finds->items; find != finds->items + finds->count; ++find) {
    const hv_group* group = &hv_groups[find->group];
    const int32_t* sizes = group->log_sizes;
    const int32_t log_odds = (int32_t)((int64_t)find->score * group->slope >> 8) + group->offset;
    const int32_t size = hv_log_size(find, shift);
    const int32_t rank = log_odds + hv_clamp(HV_PER_STEP * (size - largest), 0, most_bonus);
    const int32_t own = size > sizes[1] ? size - (sizes[0] + sizes[1]) / 2 : 0;
    if (log_odds < HV_LEAST_TELLING || rank < surest || (rank == surest && own < zoom)) continue;
    surest = rank;
    zoom = own;
  }
  return zoom;
}

static void hv_weigh_sizes(hv_finds* finds, const haarvest_model_frame* frame,
                           int32_t size_percent) {
  const int32_t shift =
      size_percent > 0 ? hv_levels_to(size_percent) * (HV_LOG_SIZE_OCTAVE / 4) : 0;
  const int32_t larger = hv_log_area(frame->width * frame->height) - HV_LOG_PICTURE_SIZE - shift;
  const int32_t zoom = hv_zoom(finds, hv_max(larger, 0), shift);
  hv_finds sorted = {finds->items, 0, finds->capacity};
  while (sorted.count < finds->count) {
    hv_find find = finds->items[sorted.count];
    const hv_group* group = &hv_groups[find.group];
    const int32_t size = hv_log_size(&find, shift) - zoom;
    const int32_t misfit =
        hv_max(size - group->log_sizes[1], zoom > 0 ? group->log_sizes[0] - size : 0);
    find.score -= hv_clamp(HV_PER_STEP * misfit, 0, HV_MOST_SIZE_DOUBT) * HV_UNIT / group->slope;
    hv_insert(&sorted, &find);
  }
}
