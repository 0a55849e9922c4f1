// Finds objects in a camera's frames, and prints a line for each. Put a channel model beside it:
//
//   haarvest export model.json --to c -o camera_loop/model.c
//
// `Camera` is the object of Arduino's Arduino_OV767X library. For another camera, change the two
// calls to it, and the frame's format.

#include <Arduino_OV767X.h>

#include "model.h"

// A quarter of QVGA, so that frame and work buffer fit a board with 256 KB of RAM.
constexpr int kWidth = 160;
constexpr int kHeight = 120;
constexpr int kMostBoxes = 16;

static uint8_t pixels[2 * kWidth * kHeight];
static uint8_t work[MODEL_WORK_BYTES(kWidth, kHeight)];
static bool has_camera = false;

void setup() {
  Serial.begin(115200);
  has_camera = Camera.begin(QQVGA, RGB565, 1) != 0;
}

void loop() {
  if (!has_camera) {
    Serial.println("The camera does not answer.");
    delay(1000);
    return;
  }
  Camera.readFrame(pixels);
  const model_frame frame = {pixels, kWidth, kHeight, 2 * kWidth, MODEL_RGB565_BE};
  const model_options options = MODEL_DEFAULT_OPTIONS;
  model_box boxes[kMostBoxes];
  const int32_t count = model_detect(&frame, &options, work, sizeof work, boxes, kMostBoxes);

  char line[96];
  snprintf(line, sizeof line, count < 0 ? "Error %d; see model.h" : "Objects: %d", int(count));
  Serial.println(line);
  for (int i = 0; i < count; ++i) {
    const model_box& box = boxes[i];
    snprintf(line, sizeof line, "%d,%d %dx%d %d%% %s", box.x, box.y, box.width, box.height,
             int(box.score), model_classes[box.class_index]);
    Serial.println(line);
  }
}
