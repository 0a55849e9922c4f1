/* ---- Merging the objects, and their confidences ---- */

static int hv_is_nested(const hv_finds* finds, const hv_find* find) {
  hv_box own;
  hv_get_box(find, &own);
  for (const hv_find* better = finds->items; better != find; ++better) {
    hv_box box;
    if (better->share == 0 || better->group != find->group) continue;
    hv_get_box(better, &box);
    if (100 * hv_common(&box, &own) >=
        HV_NESTED * hv_area(hv_area(&box) < hv_area(&own) ? &box : &own))
      return 1;
  }
  return 0;
}

static int32_t hv_percent(const hv_find* find) {
  const hv_group* group = &hv_groups[find->group];
  const int64_t log_odds = (int64_t)find->score * group->slope + (int64_t)group->offset * HV_UNIT;
  const int64_t size = (log_odds < 0 ? -log_odds : log_odds) >> 4;
  const int32_t odds = hv_odds(size < 65536 ? (int32_t)size : 65536);
  const int32_t right = log_odds < 0 ? odds : 32768;
  const int32_t chance = right * 32768 / (32768 + odds + right * group->least_odds / HV_UNIT);
  return (chance * find->share >> 15) * 100 >> 15;
}

static int32_t hv_report(const hv_finds* finds, const haarvest_model_frame* frame,
                         const haarvest_model_options* options, haarvest_model_box* boxes,
                         int32_t capacity) {
  int32_t count = 0;
  for (hv_find* find = finds->items; find != finds->items + finds->count; ++find) {
    const hv_group* group = &hv_groups[find->group];
    hv_box box;
    haarvest_model_box found;
    if (find->share == 0) continue;
    if (hv_is_nested(finds, find)) find->score -= HV_NESTED_DOUBT;
    hv_absorb(finds, find, group->suppression, HV_VOTING, HV_VOTING_REACH, 0, &box);
    for (int k = 0; k < 4; ++k) {
      const int32_t side = k % 2 == 0 ? frame->width : frame->height;
      box.edges[k] = hv_min(hv_shifted(box.edges[k], 4), k < 2 ? side - 1 : side);
    }
    hv_keep_open(&box);
    found.x = (int16_t)box.edges[0];
    found.y = (int16_t)box.edges[1];
    found.width = (int16_t)hv_side(&box, 0);
    found.height = (int16_t)hv_side(&box, 1);
    found.score = hv_percent(find);
    found.class_index = group->classes[find->rank];
    if (found.score < options->min_score || found.width < options->min_width ||
        (options->max_width > 0 && found.width > options->max_width))
      continue;
    int32_t at = count;
    for (; at > 0 && boxes[at - 1].score < found.score; --at) {
      if (at < capacity) boxes[at] = boxes[at - 1];
    }
    if (at < capacity) boxes[at] = found;
    count = hv_min(count + 1, capacity);
  }
  return count;
}
