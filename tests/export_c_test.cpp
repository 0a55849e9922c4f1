#include "haarvest/export_c.h"

#include <cstdlib>

#include "base/errors.h"
#include "base/text.h"
#include "image/warp.h"
#include "support/program.h"
#include "synthetic/synthetic.h"

namespace haarvest {
namespace {

using testing::ContainsRegex;

std::vector<Detection> printed_boxes(const std::string& output) {
  std::vector<Detection> found;
  for (const std::string_view line : split(output, "\n")) {
    if (line.starts_with('#')) continue;
    const auto cells = split(line, ",");
    const auto at = [&](std::size_t i) {
      return static_cast<int>(parse_number(cells.at(i)).value());
    };
    found.push_back({{at(0), at(1), at(2), at(3)}, at(4) / 100.0});
  }
  return found;
}

/// The number after a label.
double figure(const std::string& text, const std::string& label) {
  std::string digits(split(std::string_view(text).substr(text.find(label) + label.size())).at(0));
  std::erase(digits, ',');
  return parse_number(digits).value();
}

/// How many of the library's boxes the C detector gives too, with about their scores.
int agreeing(const std::vector<Detection>& library, const std::vector<Detection>& c) {
  return static_cast<int>(std::count_if(library.begin(), library.end(), [&](const Detection& a) {
    return std::any_of(c.begin(), c.end(), [&](const Detection& b) {
      return overlap(a.box, b.box) > 0.8 && std::abs(a.score - b.score) <= 0.1 * a.score + 0.1;
    });
  }));
}

Cascade shortened(const char* name, std::size_t stages) {
  IntegralCascade data = *load_cascade(name).integral();
  data.stages.resize(stages);
  return Cascade(std::move(data));
}

class ExportC : public WithProgram {
 protected:
  /// The output of a shell command in the folder, which must succeed.
  std::string script(const std::string& command) const {
    const int status =
        std::system(fmt::format("cd '{}' && ({}) >.shell 2>&1", folder_.string(), command).c_str());
    EXPECT_EQ(status, 0) << command << '\n' << get(".shell");
    return get(".shell");
  }

  bool has(const std::string& program) const {
    return !script("command -v " + program + " || true").empty();
  }

  /// Runs the example's Makefile on model.json and picture.pgm.
  std::string make(const std::string& arguments) const {
    return script(
        fmt::format("make -s -f '{}/examples/cortex-m3/Makefile' HAARVEST='{}' MODEL=model.json "
                    "PICTURE=picture.pgm {}",
                    HAARVEST_SOURCE_DIR, HAARVEST_PROGRAM, arguments));
  }

  /// With the sanitizers, which stop at any overflow or stray access.
  std::vector<Detection> on_host(const std::string& settings) const {
    return printed_boxes(
        make("run-host SETTINGS='" + settings +
             "' CFLAGS='-O0 -fsanitize=address,undefined -fno-sanitize-recover=all "
             "-Wno-conversion -Wno-sign-conversion -DMAX_BOXES=4000'"));
  }

  void put_model(const Cascade& cascade) const { save_cascade(cascade, folder_ / "model.json"); }

  void put_frame(const GrayImage& picture) const {
    put("picture.pgm", fmt::format("P5\n{} {}\n255\n", picture.width(), picture.height()) +
                           std::string(picture.row(0), picture.row(0) + picture.size().area()));
  }

  static GrayImage scene() {
    GrayImage picture = synthetic::clutter({230, 140}, 4);
    for (int i = 0; i < 4; ++i) draw_sign(picture, 14 + 56 * i, 24 + 26 * i, 26 + 14 * i);
    return picture;
  }
};

TEST_F(ExportC, GivesTheLibrarysBoxesForEveryKindOfModel) {
  TrainOptions trees = quick_options(Method::kPrefix);
  trees.learner.depth = 2;
  TrainOptions lbp = quick_options(Method::kViolaJones);
  lbp.features = FeatureType::kLbp;
  lbp.learner.depth = 2;
  const Cascade bins = sign_model();
  IntegralCascade long_object = *bins.integral();
  long_object.window.width += 12;  // Its spread needs 64 bits.
  long_object.extent = {32, 28};
  long_object.stages.resize(8);
  const GrayImage picture = scene();
  put_frame(picture);
  for (const Cascade& cascade :
       {bins, *train(sign_data(), trees).cascade, *train(sign_data(), lbp).cascade,
        Cascade(long_object), shortened("face", 150), shortened("frontalface_default", 10),
        shortened("frontalface_alt2", 10), shortened("lbpcascade_frontalface", 10)}) {
    SCOPED_TRACE(cascade.weak_count());
    put_model(cascade);
    IntegralCascade every_window = *cascade.integral();  // The C detector has no coarse search.
    every_window.coarse_stages = 0;
    const Detector detector{Cascade(every_window)};
    const int least = cascade.integral()->window.width + 6;
    for (const auto& [settings, options] :
         {std::pair{std::string("110 0 0 0 10 0"), DetectOptions{.min_score = 0}},
          {fmt::format("125 {} 90 1 0 0", least),
           {.scale_factor = 1.25,
            .min_size = {least, 1},
            .max_size = {90, 999},
            .step = 1,
            .overhang = 0,
            .min_score = 0}}}) {
      const std::vector<Detection> expected = detector.detect(picture, options);
      const std::vector<Detection> found = on_host(settings);
      EXPECT_FALSE(expected.empty()) << settings;
      EXPECT_GE(agreeing(expected, found), 0.9 * static_cast<double>(expected.size()));
      EXPECT_LE(found.size(), expected.size() * 11 / 10 + 1);
    }
  }
}

TEST_F(ExportC, NoNumberOverflowsOnHarshFramesWithRandomModels) {
  for_all_seeds(6, [&](Random& random) {
    IntegralCascade cascade;
    do {
      cascade = random_cascade({random.chance(0.25) ? FeatureType::kLbp : FeatureType::kHaar, true},
                               random);
    } while (cascade.has_tilted_features());
    cascade.min_deviation = random.chance(0.5) ? 0 : 10;
    put_model(Cascade(cascade));
    // Noise, black and white, and a nearly flat field beside a white one.
    GrayImage picture = noise({2 + random.below(250), 2 + random.below(120)}, random);
    for (int y = 0; y < picture.height(); ++y) {
      for (int x = 0; x < picture.width(); ++x) {
        std::uint8_t& pixel = picture.row(y)[x];
        if (x % 120 < 40) pixel = (x / 7 + y / 9) % 2 * 255;
        if (x % 120 >= 80) pixel = y % 40 < 8 ? 255 : pixel / 254;
      }
    }
    put_frame(picture);
    const auto found =
        on_host(fmt::format("{} {} 0 0 25 0", 120 + random.below(280), 7 + random.below(20)));
    for (const Detection& d : found) EXPECT_EQ(intersect(d.box, picture.view().bounds()), d.box);
    EXPECT_TRUE(std::is_sorted(found.begin(), found.end(),
                               [](auto& a, auto& b) { return a.score > b.score; }));
  });
}

TEST_F(ExportC, TheEmulatedCortexM3GivesExactlyTheHostsBoxes) {
  if (!has("arm-none-eabi-gcc") || !has("qemu-system-arm"))
    GTEST_SKIP() << "needs gcc-arm-none-eabi and qemu-system-arm";
  put_frame(scene());
  for (const Cascade& cascade : {shortened("face", 40), shortened("frontalface_alt2", 10),
                                 shortened("lbpcascade_frontalface", 10)}) {
    put_model(cascade);
    const std::string settings = "SETTINGS='110 0 0 0 10 0'";
    const std::string board = make("run " + settings);
    EXPECT_FALSE(printed_boxes(board).empty());
    EXPECT_EQ(printed_boxes(board), printed_boxes(make("run-host CFLAGS=-O0 " + settings)));
    EXPECT_EQ(figure(board, "2,000 thousand:"), 2000);
    EXPECT_LE(figure(board, "stack:"), 600);
  }
}

TEST_F(ExportC, FaceFitsACortexM0AndCallsOnlyIntegerHelpers) {
  if (!has("arm-none-eabi-gcc")) GTEST_SKIP() << "needs gcc-arm-none-eabi";
  const std::string report = ok("export face --to c -o out/face.c").out;
  script("arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -std=c99 -ffreestanding -O2 -c out/face.c");
  const std::string needed = script("arm-none-eabi-nm -u -j face.o");
  for (const std::string_view symbol : split(needed)) {
    EXPECT_THAT(std::string(symbol),
                testing::MatchesRegex("__aeabi_(u?idiv(mod)?|u?ldivmod|lmul|ll?[as]s?[lr])"));
  }
  script(
      "arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -nostdlib -e face_detect face.o -lgcc -o "
      "face.elf");
  const std::string sizes = script("arm-none-eabi-size -A face.elf");
  EXPECT_THAT(sizes, Not(ContainsRegex("\\.(data|bss) +[1-9]")));
  EXPECT_NEAR(figure(sizes, ".rodata"), figure(report, "Flash"), 64);
  EXPECT_LE(figure(sizes, ".text"), figure(report, "at most"));
  EXPECT_LE(figure(sizes, ".text") + figure(sizes, ".rodata"), 128000);
  EXPECT_LE(figure(report, "320x240") + 600, 80000);
}

TEST_F(ExportC, TwoModelsLinkIntoOneCppProgramAndCheckTheirArguments) {
  const std::string report = ok("export face -o face.c").out;
  ok("export lbpcascade_frontalface --to c -o '2nd model.c'");
  put("main.cpp", R"(
    #include <cstdio>
    #include "2nd model.h"
    #include "face.h"
    static unsigned char pixels[320 * 240], work[FACE_WORK_BYTES(320, 240) + 1];
    int main() {
      face_frame frame{pixels, 320, 240, 320}, narrow{pixels, 320, 240, 100};
      model_2nd_model_frame other{pixels, 320, 240, 320};
      face_options options = FACE_DEFAULT_OPTIONS;
      options.scale_percent = 100;
      face_box box;
      model_2nd_model_box other_box;
      std::printf("%d %d %d %d %d size %zu", face_detect(&frame, nullptr, work + 1, sizeof work - 1, &box, 1),
                  model_2nd_model_detect(&other, nullptr, work, sizeof work, &other_box, 1),
                  face_detect(&narrow, nullptr, work, sizeof work, &box, 1),
                  face_detect(&frame, &options, work, sizeof work, &box, 1),
                  face_detect(&frame, nullptr, work, sizeof work - 2, &box, 1), sizeof work - 1);
    })");
  const std::string output = script(
      "cc -std=c99 -Wall -Wextra -Wconversion -Wshadow -pedantic -Werror -c face.c '2nd model.c' "
      "&& "
      "c++ main.cpp face.o '2nd model.o' -o both && ./both");
  EXPECT_THAT(output, testing::StartsWith("0 0 -1 -2 -3 "));
  EXPECT_EQ(figure(output, "size"), figure(report, "320x240"));
}

TEST_F(ExportC, WhatItLacksOrCannotProveIsRefusedByName) {
  EXPECT_THAT(refused("export upperbody --to c -o a.c"),
              AllOf(HasSubstr("upperbody"), HasSubstr("tilted")));
  const auto error_after = [](const std::function<void(IntegralCascade&)>& change) {
    IntegralCascade data = *shortened("frontalface_default", 3).integral();
    change(data);
    return error_from([&] { format_c(Cascade(data), "a"); });
  };
  EXPECT_THAT(error_after([](IntegralCascade& d) { d.stages[2].parent = 0; }),
              HasSubstr("stage tree"));
  EXPECT_THAT(error_after([](IntegralCascade& d) { d.window = {300, 24}; }), HasSubstr("300x24"));
  EXPECT_THAT(error_after([](IntegralCascade& d) { d.features[0].rects[0].weight = 1e6; }),
              HasSubstr("overflow"));
  EXPECT_THAT(error_after([](IntegralCascade& d) {
                d.features[0].rects[0].weight = 30000;
                d.min_deviation = 0;
              }),
              HasSubstr("`min_deviation`"));
  EXPECT_THAT(error_after([](IntegralCascade& d) {
                d.stages[1].weak[0] = {.bins = Bins{}, .outputs = {1, 2}};
              }),
              HasSubstr("mixes bins"));
  EXPECT_THAT(refused("export face --to c -o a.txt", 2), HasSubstr("must end in .c"));
  EXPECT_THAT(refused("export face -o 'a\"b.c'", 2), HasSubstr("cannot name C files"));
  put("mine.h", "my own header");
  EXPECT_THAT(refused("export face -o mine.c", 2), HasSubstr("mine.h"));
  EXPECT_EQ(get("mine.h"), "my own header");
  EXPECT_FALSE(fs::exists(folder_ / "a.c") || fs::exists(folder_ / "mine.c"));
}

TEST_F(ExportC, TakesEveryUprightStockCascade) {
  int exported = 0;
  for (const auto& entry : fs::recursive_directory_iterator(kStockFolder)) {
    if (!entry.path().filename().string().starts_with("haarcascade_") &&
        !entry.path().filename().string().starts_with("lbpcascade_")) {
      continue;
    }
    const Cascade cascade = load_cascade(entry.path());
    if (cascade.integral()->has_tilted_features()) continue;
    EXPECT_LE(format_c(cascade, "a").widest_bits, 32) << entry.path();
    ++exported;
  }
  EXPECT_GE(exported, 10);
}

}  // namespace
}  // namespace haarvest
