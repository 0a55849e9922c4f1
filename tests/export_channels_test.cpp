#include <cstdlib>
#include <set>
#include <sstream>

#include "base/errors.h"
#include "haarvest/export_c.h"
#include "support/channels.h"
#include "synthetic/synthetic.h"

namespace haarvest {
namespace {

/// Prints the boxes in the frame on standard input. Its arguments are the format and the size, and
/// perhaps `size_percent` and `max_cuts`, with which it takes a roomy buffer.
constexpr const char* kHost = R"(
#include <stdio.h>
#include <stdlib.h>
#include "model.h"
static uint8_t pixels[1 << 20];
static model_box boxes[4000];
int main(int argc, char** argv) {
  const size_t bytes = fread(pixels, 1, sizeof pixels, stdin);
  const int width = atoi(argv[2]), height = atoi(argv[3]);
  const model_frame frame = {pixels, width, height, (int32_t)bytes / height, atoi(argv[1])};
  model_options options = MODEL_DEFAULT_OPTIONS;
  options.min_score = 0;
  if (argc > 4) options.size_percent = atoi(argv[4]), options.max_cuts = atoi(argv[5]);
  const size_t room = MODEL_WORK_BYTES(width, height) + (argc > 4 ? 1000000 : 0);
  uint8_t* work = malloc(room + 1);
  const int32_t count = model_detect(&frame, &options, work + 1, room, boxes, 4000);
  printf("%zu %s\n", MODEL_WORK_BYTES(width, height), model_classes[0]);
  for (int i = 0; i < count; ++i) {
    printf("%d %d %d %d %d %d\n", boxes[i].x, boxes[i].y, boxes[i].width, boxes[i].height,
           boxes[i].score, boxes[i].class_index);
  }
  free(work);
  return count < 0;
}
)";

/// What the example's sketch takes from Arduino and its camera library. Frames come from standard
/// input.
constexpr const char* kMockArduino = R"(
#include <stdio.h>
enum { QQVGA = 4, RGB565 = 2 };
struct {
  int begin(int size, int format, int) { return size == QQVGA && format == RGB565; }
  void readFrame(void* pixels) { fread(pixels, 2, 160 * 120, stdin); }
} Camera;
struct {
  void begin(long) {}
  void println(const char* text) { puts(text); }
} Serial;
void delay(int) {}
void setup();
void loop();
int main() { setup(); loop(); loop(); }
)";

/// A random model whose heads pack into codes of every width. Its cells start at about two pixels.
Cascade model_of_every_width() {
  const auto coarsen = [](channels::Trees& trees, int step) {
    for (std::int8_t& leaf : trees.leaves)
      leaf = static_cast<std::int8_t>((leaf + 128) / step * step + step / 2 - 128);
  };
  Random random(7);
  return with_branches(random_channel_model(random), [&](Branch& branch) {
    branch.sizes->least = cascade_of(branch).object.width + cascade_of(branch).object.height;
    coarsen(branch.refiners[0].class_head, 128);
    coarsen(branch.refiners[0].box_head, 64);
    coarsen(branch.refiners[0].score_head, 16);
  });
}

class ExportChannels : public InFolder {
 protected:
  std::string shell(const std::string& command) const {
    EXPECT_EQ(
        std::system(fmt::format("cd '{}' && ({}) >.out 2>&1", folder_.string(), command).c_str()),
        0)
        << get(".out");
    return get(".out");
  }

  CExport compile(const Cascade& model) const {
    CExport exported = export_c(model, folder_ / "model.c");
    put("host.c", kHost);
    shell(
        "cc -std=c99 -Wall -Wextra -Wconversion -pedantic -Werror -fsanitize=address,undefined "
        "-fno-sanitize-recover=all model.c host.c -o host");
    return exported;
  }

  /// The C detector must give every object of the library's, with its best class.
  std::size_t expect_same(const Cascade& model, int format, const std::string& bytes,
                          const Picture& picture, const char* size_and_cuts = "0 0") const {
    put("frame", bytes);
    std::istringstream lines(shell(fmt::format("./host {} {} {} {} <frame | tail -n +2", format,
                                               picture.width(), picture.height(), size_and_cuts)));
    DetectOptions options;
    options.min_score = 0;
    const std::vector<Detection> expected = Detector(model).detect(picture, options);
    std::multiset<std::array<int, 4>> left;
    for (const Detection& d : expected) left.insert({d.box.x, d.box.y, d.box.width, d.box.height});
    std::size_t count = 0;
    Rect box;
    for (int score = 0, index = 0;
         lines >> box.x >> box.y >> box.width >> box.height >> score >> index; ++count) {
      EXPECT_TRUE(std::any_of(expected.begin(), expected.end(),
                              [&](const Detection& d) {
                                return d.box == box && d.class_index == index &&
                                       std::abs(100 * d.score - score - 0.5) < 1;
                              }))
          << box << " " << score;
      left.erase({box.x, box.y, box.width, box.height});
    }
    EXPECT_THAT(left, testing::IsEmpty());
    return count;
  }
};

TEST_F(ExportChannels, GivesTheLibrarysBoxesAndClassesFromEveryFormat) {
  const Cascade model(model_of_every_width());
  compile(model);
  // The wide frame has several strips, and in the tall one a strip is moved back.
  for (const Size size : {Size{78, 55}, Size{250, 23}, Size{14, 361}, Size{2, 40}, Size{60, 3}}) {
    const GrayImage gray = synthetic::clutter(size, 1);
    Picture from_yuv = gray;
    from_yuv.cb = from_yuv.cr = gray;
    std::array<std::string, 6> frames;
    for (int i = 0; i < size.area(); ++i) {
      const unsigned level = gray.row(0)[i];
      const std::array parts{level / 8, level * 5 % 256 / 4, 31 - level / 8};
      const unsigned bits = parts[0] << 11U | parts[1] << 5U | parts[2];
      const auto add = [&](int format, std::initializer_list<unsigned> bytes) {
        frames[format].append(bytes.begin(), bytes.end());
      };
      from_yuv.cb.row(0)[i] = gray.row(0)[i - i % 2] / 2;
      from_yuv.cr.row(0)[i] = 255 - gray.row(0)[i - i % 2];
      add(0, {level});
      add(1, {parts[0] << 3U | parts[0] >> 2U, parts[1] << 2U | parts[1] >> 4U,
              parts[2] << 3U | parts[2] >> 2U});
      frames[5].append(frames[1].rbegin(), frames[1].rbegin() + 3);
      add(2, {bits & 255U, bits >> 8U});
      add(3, {bits >> 8U, bits & 255U});
      add(4, {level, (i % 2 == 0 ? from_yuv.cb : from_yuv.cr).row(0)[i]});
    }
    const Picture from_rgb = to_picture(reinterpret_cast<const std::uint8_t*>(frames[1].data()),
                                        size, std::ptrdiff_t{3} * size.width, ChannelOrder::kRgb);
    const std::array<Picture, 6> pictures{gray, from_rgb, from_rgb, from_rgb, from_yuv, from_rgb};
    for (int format = 0; format < 6; ++format) {
      EXPECT_GE(expect_same(model, format, frames[format], pictures[format]),
                size.area() > 200 ? 5U : 0U);
    }
  }
}

TEST_F(ExportChannels, OptionsScaleTheModelsSizesAndLimitItsCuts) {
  const Cascade own = model_of_every_width();
  const Cascade doubled = with_branches(own, [](auto& branch) {
    branch.sizes->least *= 2;
    branch.sizes->greatest *= 2;
  });
  compile(doubled);
  const GrayImage frame = synthetic::clutter({80, 60}, 1);
  const std::string bytes(frame.row(0), frame.row(60));
  EXPECT_GE(expect_same(own, 0, bytes, frame, "50 0"), 5U);
  const auto two_cuts = [](auto& branch) { branch.refiners[0].orientations.resize(2); };
  EXPECT_GE(expect_same(with_branches(doubled, two_cuts), 0, bytes, frame, "100 2"), 5U);
  // One cut must still tell the first group's two classes apart.
  EXPECT_THAT(shell("./host 0 80 60 50 1 <frame"), AllOf(HasSubstr(" 0\n"), HasSubstr(" 2\n")));
}

TEST_F(ExportChannels, FindsSmallerObjectsInASmallerFrameAsTheLibraryDoes) {
  const Cascade large = with_branches(model_of_every_width(), [](auto& branch) {
    branch.sizes->least *= 4;
    branch.sizes->greatest *= 4;
  });
  ModelInfo info = *large;
  info.picture_size = 250;
  const Cascade model(large.branches(), info);
  compile(model);
  for (const int width : {12, 37, 60, 71, 85, 100, 130, 200, 290}) {
    const GrayImage frame = synthetic::clutter({width, width * 3 / 4}, 1);
    EXPECT_GE(expect_same(model, 0, {frame.row(0), frame.row(frame.height())}, frame),
              width > 12 ? 1U : 0U);
  }
}

TEST_F(ExportChannels, StaysWithinItsBufferAndKeepsNamesAsText) {
  Random random(3);
  const Cascade data = with_info(random_channel_model(random), [](ModelInfo& info) {
    info.classes[0] = "a\"*/\\1 %s haarvest_model \xC3\xA9";
  });
  const CExport exported = compile(data);
  const GrayImage frame = noise({3 * 401, 203}, random);
  put("frame", std::string(frame.row(0), frame.row(203)));
  EXPECT_THAT(shell("./host 1 401 203 <frame"),
              testing::StartsWith(
                  fmt::format("{} {}\n", exported.work_bytes({401, 203}), data->classes[0])));
}

TEST_F(ExportChannels, NoNumberOverflowsAtTheLimitsOfModelsAndFrames) {
  using namespace channels;
  const auto constant = [](int count, int outputs, int leaf) {
    return Trees{
        outputs, std::vector<std::array<ValueTest, kTreeDepth>>(count),
        std::vector(std::size_t{kLeaves} * count * outputs, static_cast<std::int8_t>(leaf))};
  };
  Random random(4);
  const Cascade plain = random_channel_model(random);
  std::vector<Branch> branches = plain.branches();
  for (Branch& branch : branches) {
    branch.sizes->least = 1500;
    branch.sizes->greatest = 1 << 21;
    branch.calibration = {16 * kLogOddsUnit, 64 * kLogOddsUnit};
    cascade_of(branch).sequence = constant(kMostSequenceTrees, 1, kLargestSequenceLeaf);
    cascade_of(branch).thresholds.assign(kMostSequenceTrees / kTreesPerCheckpoint, INT16_MIN);
    cascade_of(branch).box_head = constant(16, 4, -128);
    branch.refiners[0].orientations = {0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7};
  }
  branches[0].refiners[0].score_head = constant(kMostHeadTrees, 1, 127);
  branches[0].sizes->least = 2500;
  const Cascade cascade(branches, *plain);
  compile(cascade);
  GrayImage frame({4096, 250}, 0);
  for (int y = 0; y < frame.height(); ++y) {
    for (int x = 0; x < frame.width(); ++x) frame.row(y)[x] = (x / 256 + y / 64) % 2 * 255;
  }
  EXPECT_GE(expect_same(cascade, 0, std::string(frame.row(0), frame.row(250)), frame), 1U);
}

TEST_F(ExportChannels, RunsOnACortexMWithinTheFlashAndStackThatItReports) {
  if (shell("command -v arm-none-eabi-gcc >/dev/null && command -v qemu-system-arm || true")
          .empty())
    GTEST_SKIP() << "needs gcc-arm-none-eabi and qemu-system-arm";
  const Cascade model(model_of_every_width());
  const CExport exported = export_c(model, folder_ / "model.c");
  for (const char* flags : {"-mcpu=cortex-m0 -O2", "-mcpu=cortex-m0 -Os", "-mcpu=cortex-m3 -O2"}) {
    // With no C library it links only if it needs none.
    shell(
        fmt::format("arm-none-eabi-gcc {} -mthumb -std=c99 -ffreestanding -nostdlib -e "
                    "model_detect model.c -lgcc -o model.elf",
                    flags));
    EXPECT_THAT(shell("arm-none-eabi-nm model.elf"),
                Not(testing::ContainsRegex("__aeabi_[fd][a2sm]")));
    std::istringstream sizes(shell("arm-none-eabi-size model.elf | tail -n 1"));
    std::array<std::size_t, 3> bytes{};
    sizes >> bytes[0] >> bytes[1] >> bytes[2];
    EXPECT_THAT(bytes, testing::ElementsAre(AllOf(testing::Gt(exported.table_bytes),
                                                  testing::Le(exported.flash_bytes())),
                                            0, 0))
        << flags;
  }

  save_cascade(model, folder_ / "model.json");
  const GrayImage frame = synthetic::clutter({3 * 90, 60}, 1);
  put("frame.ppm", "P6 90 60 255\n" + std::string(frame.row(0), frame.row(60)));
  const auto make = [&](const char* target) {
    return shell(
        fmt::format("make -s -f '{}/examples/cortex-m3/Makefile' HAARVEST='{}' MODEL=model.json "
                    "PICTURE=frame.ppm FORMAT=RGB565 SETTINGS='110 0 0 0 10 0' {}",
                    HAARVEST_SOURCE_DIR, HAARVEST_PROGRAM, target));
  };
  const std::string board = make("run");
  EXPECT_THAT(board, HasSubstr(",b\n"));
  EXPECT_EQ(board.substr(0, board.find('#')), make("run-host CFLAGS=-O0"));
  EXPECT_LE(std::stoul(board.substr(board.find("stack:") + 6)), exported.stack_bytes);
}

TEST_F(ExportChannels, TheArduinoSketchPrintsWhatTheLibraryFinds) {
  Random random(2);
  const Cascade model =
      with_branches(random_channel_model(random), [](auto& branch) { branch.sizes->least = 50; });
  export_c(model, folder_ / "model.c");
  put("Arduino_OV767X.h", kMockArduino);
  shell(fmt::format(
      "cc -c model.c && c++ -std=c++11 -Wall -Werror -Wno-unused-result -I. model.o -x c++ "
      "'{}/examples/arduino/camera_loop/camera_loop.ino' -o sketch",
      HAARVEST_SOURCE_DIR));
  const GrayImage levels = synthetic::clutter({160, 120}, 1);
  std::string frame;
  std::vector<std::uint8_t> rgb;
  for (const std::uint8_t level : std::span(levels.row(0), levels.row(120))) {
    frame += {static_cast<char>(level & 0xF8), '\x1F'};
    rgb.insert(rgb.end(), {static_cast<std::uint8_t>((level >> 3) * 33 >> 2), 0, 255});
  }
  put("frames", frame + frame);
  const std::string output = shell("./sketch <frames");
  EXPECT_EQ(output.substr(0, output.size() / 2), output.substr(output.size() / 2));
  const std::vector<Detection> found =
      Detector(model).detect(to_picture(rgb.data(), {160, 120}, 480, ChannelOrder::kRgb));
  ASSERT_FALSE(found.empty());
  const Rect box = found.front().box;
  EXPECT_THAT(output, testing::ContainsRegex(
                          fmt::format("\n{},{} {}x{} [0-9]+% {}\n", box.x, box.y, box.width,
                                      box.height, model->classes[found.front().class_index])));
}

}  // namespace
}  // namespace haarvest
