/* ---- The frame's planes and their halvings, a line at a time ---- */

enum { HV_MOST_HALVINGS = 12 };

/* Only the odd halvings are stored. A line of an even one, or of the frame's own luma, is made when
 * it is needed. */
typedef struct {
  const haarvest_model_frame* frame;
  int32_t planes;
  int32_t halvings;
  const uint8_t* octaves[3][HV_MOST_HALVINGS / 2];
  uint8_t* lines[3][2];
  uint32_t* luma_parts; /* What each value of an RGB565 pixel's two bytes adds to its luma. */
  uint32_t* scratch;    /* For one strip or one cut. */
} hv_picture;

typedef enum { HV_AS_STORED, HV_HALVED, HV_FROM_888, HV_FROM_RGB565 } hv_recipe;

/* One halving of one plane, as rows or as columns. */
typedef struct {
  const uint8_t* pixels;
  ptrdiff_t along; /* Bytes to the next pixel of a line, and to the next line. */
  ptrdiff_t across;
  hv_recipe recipe;
  int32_t first; /* The part of each line that is wanted. */
  int32_t count;
  int32_t held[2]; /* The last even and odd line that were made. */
} hv_source;

static inline int hv_is_888(int32_t format) {
  return format == HAARVEST_MODEL_RGB888 || format == HAARVEST_MODEL_BGR888;
}

/* Which of such a pixel's three bytes is red. */
static inline int32_t hv_red_byte(int32_t format) {
  return format == HAARVEST_MODEL_BGR888 ? 2 : 0;
}

static int32_t hv_pixel_bytes(int32_t format) {
  return format == HAARVEST_MODEL_GRAY ? 1 : hv_is_888(format) ? 3 : 2;
}

static inline uint32_t hv_widen(uint32_t five_bits) { return five_bits * 33 >> 2; }

/* In 32,768ths. */
static inline uint32_t hv_luma(uint32_t red, uint32_t green, uint32_t blue) {
  return 9798 * red + 19235 * green + 3735 * blue;
}

static void hv_make_luma_parts(const hv_picture* picture) {
  const uint32_t high = picture->frame->format == HAARVEST_MODEL_RGB565 ? 256 : 0;
  for (uint32_t byte = 0; byte < 256; ++byte) {
    picture->luma_parts[high + byte] =
        hv_luma(hv_widen(byte >> 3), (byte & 7) * 65 >> 1, 0) + 16384;
    picture->luma_parts[256 - high + byte] = hv_luma(0, (byte >> 5) * 4, hv_widen(byte & 31));
  }
}

/* Colour is never wanted at full size. */
static void hv_open_source(hv_source* source, const hv_picture* picture, int32_t plane,
                           int32_t octave, int columns) {
  const haarvest_model_frame* frame = picture->frame;
  int32_t steps[2] = {hv_pixel_bytes(frame->format), frame->stride};
  if (octave > 0) {
    const int32_t stored = (octave - 1) / 2;
    source->pixels = picture->octaves[plane][stored];
    source->recipe = octave % 2 != 0 ? HV_AS_STORED : HV_HALVED;
    steps[0] = 1;
    steps[1] = frame->width >> (2 * stored + 1);
  } else {
    source->pixels = frame->pixels;
    source->recipe = hv_is_888(frame->format) ? HV_FROM_888 : HV_FROM_RGB565;
    if (frame->format == HAARVEST_MODEL_GRAY || frame->format == HAARVEST_MODEL_YUV422)
      source->recipe = HV_AS_STORED;
  }
  source->along = steps[columns];
  source->across = steps[!columns];
  source->first = 0;
  source->count = (columns ? frame->height : frame->width) >> octave;
  source->held[0] = source->held[1] = -1;
}

static void hv_halve(const uint8_t* upper, const uint8_t* lower, ptrdiff_t along, int32_t count,
                     uint8_t* out) {
  for (ptrdiff_t at = 0; count > 0; --count, at += 2 * along)
    *out++ = (uint8_t)((upper[at] + upper[at + along] + lower[at] + lower[at + along] + 2) >> 2);
}

/* The wanted part of it holds until another line of the same plane and parity is asked for. It has
 * at least two bytes. */
static const uint8_t* hv_line(const hv_picture* picture, int32_t plane, hv_source* source,
                              int32_t index) {
  const ptrdiff_t along = source->along;
  const uint8_t* from = source->pixels + index * source->across;
  if (source->recipe == HV_AS_STORED && along == 1 && source->count > 1) return from;
  uint8_t* const line = picture->lines[plane][index & 1];
  if (source->held[index & 1] == index) return line;
  source->held[index & 1] = index;

  uint8_t* out = line + source->first;
  const uint8_t* const end = out + source->count;
  from += source->first * along;
  if (source->recipe == HV_HALVED) {
    from += from - source->pixels;
    hv_halve(from, from + source->across, along, source->count, out);
    return line;
  }
  /* Each loop stops short of stepping outside the frame. */
  if (source->recipe == HV_AS_STORED) {
    for (;; from += along) {
      *out = *from;
      if (++out == end) return line;
    }
  }
  if (source->recipe == HV_FROM_888) {
    const int32_t red = hv_red_byte(picture->frame->format);
    for (;; from += along) {
      *out = (uint8_t)((hv_luma(from[red], from[1], from[2 - red]) + 16384) >> 15);
      if (++out == end) return line;
    }
  }
  const uint32_t* const first_parts = picture->luma_parts;
  const uint32_t* const second_parts = first_parts + 256;
  for (;; from += along) {
    *out = (uint8_t)((first_parts[from[0]] + second_parts[from[1]]) >> 15);
    if (++out == end) return line;
  }
}

/* A pixel's blue difference, and its red one 16 bits higher. */
static inline uint32_t hv_colour(const uint8_t* pixel, int32_t format, int32_t luma) {
  const int high = format == HAARVEST_MODEL_RGB565;
  const uint32_t red = hv_is_888(format) ? pixel[hv_red_byte(format)] : hv_widen(pixel[high] >> 3U);
  const uint32_t blue =
      hv_is_888(format) ? pixel[2 - hv_red_byte(format)] : hv_widen(pixel[!high] & 31U);
  /* Each half ends from 0 to 65,535, so what the lower borrows on the way is given back. */
  const uint32_t both = (blue - (uint32_t)luma) * 144 + ((red - (uint32_t)luma) * 182 << 16);
  return (both + UINT32_C(32895) * 0x10001) >> 8 & 0xFF00FF;
}

/* Row y of the first halving's colour, from the frame's two rows and their luma. */
HV_APART static void hv_halve_colour(const haarvest_model_frame* frame, int32_t y,
                                     const uint8_t* const* luma, uint8_t* blue, uint8_t* red) {
  const int32_t format = frame->format;
  const int32_t bytes = hv_pixel_bytes(format);
  const uint8_t* upper = frame->pixels + (ptrdiff_t)2 * y * frame->stride;
  const uint8_t* lower = upper + frame->stride;
  const int32_t count = frame->width / 2;
  for (int32_t x = 0; x < count; ++x, upper += 2 * bytes, lower += 2 * bytes) {
    if (format == HAARVEST_MODEL_YUV422) {
      blue[x] = (uint8_t)((upper[1] + lower[1] + 1) >> 1);
      red[x] = (uint8_t)((upper[3] + lower[3] + 1) >> 1);
      continue;
    }
    const uint32_t sums = hv_colour(upper, format, luma[0][2 * x]) +
                          hv_colour(upper + bytes, format, luma[0][2 * x + 1]) +
                          hv_colour(lower, format, luma[1][2 * x]) +
                          hv_colour(lower + bytes, format, luma[1][2 * x + 1]) + 0x20002;
    blue[x] = (uint8_t)(sums >> 2);
    red[x] = (uint8_t)(sums >> 18);
  }
}

/* Stores the odd halvings, in at most 4/15 of a byte for each pixel and plane. */
static void hv_make_octaves(hv_picture* picture, uint8_t* out) {
  const haarvest_model_frame* frame = picture->frame;
  picture->halvings = 1;
  while (hv_min(frame->width, frame->height) >> picture->halvings > 1) ++picture->halvings;
  for (int32_t octave = 1; octave <= picture->halvings; octave += 2) {
    const int32_t width = frame->width >> octave;
    const int32_t height = frame->height >> octave;
    for (int32_t plane = 0; plane < picture->planes; ++plane, out += width * height) {
      hv_source source;
      picture->octaves[plane][octave / 2] = out;
      if (octave == 1 && plane != HV_LUMA) continue; /* Made with the luma. */
      hv_open_source(&source, picture, plane, octave - 1, 0);
      for (int32_t y = 0; y < height; ++y) {
        uint8_t* const row = out + y * width;
        const uint8_t* const lines[2] = {hv_line(picture, plane, &source, 2 * y),
                                         hv_line(picture, plane, &source, 2 * y + 1)};
        hv_halve(lines[0], lines[1], 1, width, row);
        if (octave == 1 && picture->planes > 1)
          hv_halve_colour(frame, y, lines, row + width * height, row + 2 * width * height);
      }
    }
  }
}
