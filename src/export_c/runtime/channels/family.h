/* The work buffer for frames up to this size. It has room for 512 accepted windows, and one more
 * for each 200 pixels; beyond that the weakest give way. Each further 16 bytes hold one more. */
#define HAARVEST_MODEL_WORK_BYTES(width, height)                                        \
  (HAARVEST_MODEL_FIXED_BYTES + 4 * (size_t)((width) > (height) ? (width) : (height)) + \
   HAARVEST_MODEL_PLANES * ((size_t)(width) * (size_t)(height) * 4 / 15) +              \
   16 * (512 + (size_t)(width) * (size_t)(height) / 200))

/* The formats of a frame. */
#define HAARVEST_MODEL_GRAY 0
#define HAARVEST_MODEL_RGB888 1    /* Red first. */
#define HAARVEST_MODEL_RGB565 2    /* The low byte first. */
#define HAARVEST_MODEL_RGB565_BE 3 /* The high byte first, as most camera modules send it. */
#define HAARVEST_MODEL_YUV422 4    /* Y, U, Y, V, each from 0 to 255. The width must be even. */
#define HAARVEST_MODEL_BGR888                                        \
  5 /* Blue first, as in what the ESP32 camera library calls RGB888. \
     */

/* Returned for a gray frame by a model that fails without colour. */
#define HAARVEST_MODEL_NEEDS_COLOUR (-4)

/* In UTF-8. A model of one unnamed class has an empty name. */
extern const char* const haarvest_model_classes[HAARVEST_MODEL_CLASS_COUNT];
