/* The C interface, as a C program sees it: c_api_test SIGNS.json FACE.json */

#include <haarvest/c_api.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition, __LINE__)

enum { WIDTH = 200, HEIGHT = 150, GAP = 13, MOST_OBJECTS = 64, THREADS = 4 };

static void check(int holds, const char* condition, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s does not hold\n", line, condition);
  exit(1);
}

typedef struct {
  char* bytes;
  size_t size;
} text;

static text read_text(const char* name) {
  enum { MOST_BYTES = 1 << 23 };
  FILE* file = fopen(name, "rb");
  text read = {calloc(MOST_BYTES, 1), 0};
  CHECK(file && read.bytes);
  read.size = fread(read.bytes, 1, MOST_BYTES - 1, file);
  CHECK(feof(file));
  fclose(file);
  return read;
}

static haarvest_model* load(const char* name) {
  const text json = read_text(name);
  haarvest_model* model = NULL;
  haarvest_error error = {"stale"};
  CHECK(haarvest_model_load(json.bytes, json.size, &model, &error) == HAARVEST_OK);
  CHECK(error.message[0] == '\0');
  free(json.bytes);
  return model;
}

static haarvest_detector* detector_of(const haarvest_model* model) {
  haarvest_detector* detector = NULL;
  CHECK(haarvest_detector_new(model, &detector, NULL) == HAARVEST_OK);
  return detector;
}

/* A red disc of 60 pixels with a white bar, whose box starts at (left, 40), on a mottled ground. */
static void colour_at(int x, int y, int left, uint8_t rgb[3]) {
  const int u = x - left - 30;
  const int v = y - 70;
  const int ground = 90 + (x / 9 * 37 + y / 7 * 53) % 40;
  const int on_disc = u * u + v * v < 900;
  const int on_bar = abs(u) < 21 && abs(v) < 6;
  rgb[0] = (uint8_t)(on_bar ? 235 : on_disc ? 205 : ground);
  rgb[1] = (uint8_t)(on_bar ? 235 : on_disc ? 35 : ground + 20);
  rgb[2] = (uint8_t)(on_bar ? 235 : on_disc ? 40 : ground + 10);
}

/* The pixels end with the last row, so that a sanitizer sees any read beyond it. */
static haarvest_frame draw(int left, int format, int gap) {
  const int bytes = format == HAARVEST_GRAY ? 1 : format <= HAARVEST_BGR ? 3 : 4;
  const int blue_first = format == HAARVEST_BGR || format == HAARVEST_BGRA;
  const int stride = WIDTH * bytes + gap;
  uint8_t* pixels = calloc((size_t)(stride * HEIGHT - gap), 1);
  CHECK(pixels != NULL);
  for (int y = 0; y < HEIGHT; ++y) {
    for (int x = 0; x < WIDTH; ++x) {
      uint8_t* pixel = &pixels[y * stride + x * bytes];
      uint8_t rgb[3];
      colour_at(x, y, left, rgb);
      pixel[0] = (uint8_t)((9798 * rgb[0] + 19235 * rgb[1] + 3735 * rgb[2] + 16384) >> 15);
      for (int i = 0; i < 3 && bytes > 1; ++i) pixel[i] = rgb[blue_first ? 2 - i : i];
    }
  }
  return (haarvest_frame){pixels, WIDTH, HEIGHT, gap == 0 ? 0 : stride, format};
}

typedef struct {
  size_t count;
  haarvest_object objects[MOST_OBJECTS];
} results;

/* Frees the frame. */
static results detect(haarvest_detector* detector, haarvest_frame frame) {
  results found = {0};
  const haarvest_object* objects = NULL;
  CHECK(haarvest_detect(detector, &frame, &objects, &found.count, NULL) == HAARVEST_OK);
  CHECK(found.count <= MOST_OBJECTS);
  for (size_t i = 0; i < found.count; ++i) found.objects[i] = objects[i];
  free((void*)frame.pixels);
  return found;
}

static int are_equal(results a, results b) {
  int equal = a.count == b.count;
  for (size_t i = 0; equal && i < a.count; ++i) {
    const haarvest_object p = a.objects[i];
    const haarvest_object q = b.objects[i];
    equal = p.x == q.x && p.y == q.y && p.width == q.width && p.height == q.height &&
            p.score == q.score && p.class_index == q.class_index;
  }
  return equal;
}

static int is_the_sign(haarvest_object found, int left) {
  return abs(found.x - left) <= 6 && abs(found.y - 40) <= 6 && abs(found.width - 60) <= 8 &&
         abs(found.height - 60) <= 8 && found.class_index == 2;
}

static void test_a_model_describes_itself(const haarvest_model* signs, const haarvest_model* face) {
  CHECK(strchr(haarvest_version(), '.') != NULL);
  CHECK(haarvest_model_class_count(signs) == 3);
  CHECK(strcmp(haarvest_model_class_name(signs, 2), "stop") == 0);
  CHECK(!haarvest_model_class_name(signs, 3) && !haarvest_model_class_name(signs, -1));
  CHECK(haarvest_model_gives_confidences(signs) && haarvest_model_min_score(signs) == 0.5);
  CHECK(haarvest_model_class_count(face) == 0 && !haarvest_model_class_name(face, 0));
  CHECK(haarvest_model_min_score(face) > 0);
}

static void test_every_format_and_stride_gives_the_same_objects(const haarvest_model* signs) {
  haarvest_detector* detector = detector_of(signs);
  const results found = detect(detector, draw(50, HAARVEST_RGB, 0));
  const haarvest_object best = found.objects[0];
  CHECK(found.count == 1 && is_the_sign(best, 50));
  CHECK(best.score >= 0.5 && best.score <= 1 && best.id == 0 && best.detected && best.angle == 0);
  for (int format = HAARVEST_RGB; format <= HAARVEST_BGRA; ++format) {
    CHECK(are_equal(detect(detector, draw(50, format, 0)), found));
    CHECK(are_equal(detect(detector, draw(50, format, GAP)), found));
  }
  haarvest_detector_free(detector);
}

/* Two dark eyes and a mouth on a light oval, in gray or with the same level in all three colours.
 */
static haarvest_frame draw_face(int format, int gap) {
  static const int blobs[][5] = {{100, 72, 34, 46, 130}, {85, 63, 13, 9, -110},
                                 {115, 63, 13, 9, -110}, {100, 70, 5, 14, 30},
                                 {100, 84, 10, 4, -60},  {100, 97, 16, 5, -90}};
  const haarvest_frame frame = draw(0, format, gap);
  const int bytes = format == HAARVEST_GRAY ? 1 : 3;
  for (int y = 0; y < HEIGHT; ++y) {
    for (int x = 0; x < WIDTH; ++x) {
      double level = 60;
      for (int i = 0; i < 6; ++i) {
        const double u = (double)(x - blobs[i][0]) / blobs[i][2];
        const double v = (double)(y - blobs[i][1]) / blobs[i][3];
        const double inside = (1 - u * u - v * v) * (i == 0 ? 4 : 1);
        level += blobs[i][4] * (inside < 0 ? 0 : inside > 1 ? 1 : inside);
      }
      memset((uint8_t*)&frame.pixels[y * (WIDTH * bytes + gap) + x * bytes], (int)level, bytes);
    }
  }
  return frame;
}

static void test_a_gray_model_takes_gray_and_colour(const haarvest_model* face) {
  haarvest_detector* detector = detector_of(face);
  const results found = detect(detector, draw_face(HAARVEST_GRAY, 0));
  CHECK(found.count == 1 && abs(found.objects[0].x + found.objects[0].width / 2 - 100) <= 6);
  CHECK(are_equal(detect(detector, draw_face(HAARVEST_GRAY, GAP)), found));
  CHECK(are_equal(detect(detector, draw_face(HAARVEST_BGR, GAP)), found));
  haarvest_detector_free(detector);
}

static void test_a_moving_object_keeps_its_id(const haarvest_model* signs) {
  haarvest_detector* detector = detector_of(signs);
  int followed = 0;
  for (int left = 30; left < 70; left += 2) {
    const haarvest_frame frame = draw(left, HAARVEST_BGRA, GAP);
    const haarvest_object* objects = NULL;
    size_t count = 0;
    CHECK(haarvest_track(detector, &frame, &objects, &count, NULL) == HAARVEST_OK);
    CHECK(count == 1 && objects[0].id == 1 && is_the_sign(objects[0], left));
    followed += !objects[0].detected;
    free((void*)frame.pixels);
  }
  CHECK(followed >= 10);
  haarvest_detector_free(detector);
}

static int refuses(haarvest_detector* detector, const char* name, const double* numbers,
                   size_t count, const char* words) {
  haarvest_error error;
  return haarvest_detector_set(detector, name, numbers, count, &error) == HAARVEST_BAD_OPTION &&
         strstr(error.message, words);
}

static void test_options_take_effect_unless_they_are_refused(const haarvest_model* signs) {
  haarvest_detector* detector = detector_of(signs);
  CHECK(refuses(detector, "minscore", (double[]){1}, 1, "min_score, min_size"));
  CHECK(refuses(detector, "threads", (double[]){2}, 1, "no option 'threads'"));
  CHECK(refuses(detector, "min_score", (double[]){20}, 1, "confidences from 0 to 1"));
  CHECK(refuses(detector, "min_score", (double[]){NAN}, 1, "not a number"));
  CHECK(refuses(detector, "min_size", (double[]){100}, 1, "takes 2 numbers"));
  CHECK(refuses(detector, "min_size", (double[]){100, 1e10}, 2, "whole numbers"));
  CHECK(refuses(detector, "equalize", (double[]){2}, 1, "0 or 1"));
  CHECK(refuses(detector, "interval", (double[]){0}, 1, "`interval` is 0"));
  CHECK(refuses(detector, "step", NULL, 0, "takes 1 number"));
  CHECK(detect(detector, draw(20, HAARVEST_RGB, 0)).count == 1);

  const double right_half[] = {100, 0, 100, HEIGHT};
  CHECK(haarvest_detector_set(detector, "region", right_half, 4, NULL) == HAARVEST_OK);
  CHECK(detect(detector, draw(20, HAARVEST_RGB, 0)).count == 0);
  CHECK(is_the_sign(detect(detector, draw(120, HAARVEST_RGB, 0)).objects[0], 120));
  CHECK(haarvest_detector_set(detector, "angles", (double[]){5}, 1, NULL) == HAARVEST_OK);
  CHECK(detect(detector, draw(120, HAARVEST_RGB, 0)).objects[0].angle == 5);
  haarvest_detector_free(detector);
}

static int is_no_model(const char* bytes, size_t size, const char* words) {
  haarvest_error error;
  haarvest_model* model = (haarvest_model*)&error;
  return haarvest_model_load(bytes, size, &model, &error) == HAARVEST_BAD_MODEL && !model &&
         strstr(error.message, words);
}

static void test_bad_models_are_refused(const char* name) {
  const text json = read_text(name);
  CHECK(is_no_model(NULL, 0, "not a model's JSON"));
  CHECK(is_no_model("<?xml?>", 7, "haarvest export"));
  CHECK(is_no_model("{}", 2, "no haarvest model"));
  CHECK(is_no_model("{\"\xFF", 3, "last read: '\"?'"));
  CHECK(is_no_model(json.bytes, json.size / 2, "damaged JSON"));
  char* version = strstr(json.bytes, "\"version\": 2");
  CHECK(version != NULL);
  version[11] = '9';
  CHECK(is_no_model(json.bytes, json.size, "upgrade haarvest"));
  free(json.bytes);
}

static void test_bad_frames_and_nulls_are_refused(const haarvest_model* signs) {
  static const uint8_t pixels[12];
  const haarvest_frame bad[] = {{NULL, 2, 2, 0, HAARVEST_RGB},
                                {pixels, 0, 2, 0, HAARVEST_RGB},
                                {pixels, 2, -2, 0, HAARVEST_RGB},
                                {pixels, 2, 2, 5, HAARVEST_RGB},
                                {pixels, 2, 2, -6, HAARVEST_RGB},
                                {pixels, 2, 2, 0, 5},
                                {pixels, INT32_MAX, INT32_MAX, 0, HAARVEST_RGBA}};
  const haarvest_frame tiny = {pixels, 2, 2, 0, HAARVEST_RGB};
  haarvest_detector* detector = detector_of(signs);
  const haarvest_object* objects = NULL;
  size_t count = 1;
  for (size_t i = 0; i < sizeof bad / sizeof *bad; ++i) {
    haarvest_error error;
    CHECK(haarvest_detect(detector, &bad[i], &objects, &count, &error) == HAARVEST_BAD_FRAME);
    CHECK(count == 0 && strlen(error.message) > 10);
    CHECK(haarvest_track(detector, &bad[i], &objects, &count, NULL) == HAARVEST_BAD_FRAME);
  }
  CHECK(haarvest_detect(detector, &tiny, &objects, &count, NULL) == HAARVEST_OK && count == 0);
  CHECK(haarvest_track(detector, &tiny, &objects, &count, NULL) == HAARVEST_OK && count == 0);

  CHECK(haarvest_detect(NULL, &tiny, &objects, &count, NULL) == HAARVEST_NULL_ARGUMENT);
  CHECK(haarvest_detect(detector, NULL, &objects, &count, NULL) == HAARVEST_NULL_ARGUMENT);
  CHECK(haarvest_track(detector, &tiny, NULL, NULL, NULL) == HAARVEST_NULL_ARGUMENT);
  CHECK(haarvest_detector_set(detector, NULL, NULL, 0, NULL) == HAARVEST_NULL_ARGUMENT);
  CHECK(haarvest_model_load("{}", 2, NULL, NULL) == HAARVEST_NULL_ARGUMENT);
  haarvest_detector_free(detector);
  CHECK(haarvest_detector_new(NULL, &detector, NULL) == HAARVEST_NULL_ARGUMENT && !detector);
  haarvest_detector_free(NULL);
  haarvest_model_free(NULL);
}

static void* detect_on_a_thread(void* model) {
  const int has_classes = haarvest_model_class_count(model) > 0;
  haarvest_detector* detector = detector_of(model);
  for (int i = 0; i < 5; ++i) {
    const haarvest_frame frame = has_classes ? draw(50, HAARVEST_RGB, 0) : draw_face(0, 0);
    CHECK(detect(detector, frame).count == 1);
  }
  haarvest_detector_free(detector);
  return NULL;
}

/* Each thread's buffers are freed as it ends. */
static void test_threads_share_models(haarvest_model* signs, haarvest_model* face) {
  for (int round = 0; round < 3; ++round) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; ++i)
      CHECK(pthread_create(&threads[i], NULL, detect_on_a_thread, i % 2 ? face : signs) == 0);
    for (int i = 0; i < THREADS; ++i) CHECK(pthread_join(threads[i], NULL) == 0);
  }
}

int main(int argc, char** argv) {
  CHECK(argc == 3);
  haarvest_model* signs = load(argv[1]);
  haarvest_model* face = load(argv[2]);
  test_a_model_describes_itself(signs, face);
  test_every_format_and_stride_gives_the_same_objects(signs);
  test_a_gray_model_takes_gray_and_colour(face);
  test_a_moving_object_keeps_its_id(signs);
  test_options_take_effect_unless_they_are_refused(signs);
  test_bad_models_are_refused(argv[1]);
  test_bad_frames_and_nulls_are_refused(signs);
  test_threads_share_models(signs, face);

  haarvest_detector* outliving = detector_of(signs);
  haarvest_model_free(signs);
  haarvest_model_free(face);
  CHECK(detect(outliving, draw(50, HAARVEST_RGB, 0)).count == 1);
  haarvest_detector_free(outliving);
  puts("The C interface works.");
  return 0;
}
