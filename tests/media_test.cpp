#include "haarvest/media.h"

#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>

#include "base/bytes.h"
#include "haarvest/samples.h"
#include "media/picture_files.h"
#include "support/mats.h"
#include "support/support.h"
#include "synthetic/synthetic.h"

namespace haarvest {
namespace {

using Pictures = InFolder;

std::string big_endian_bytes(std::uint32_t value) {
  std::string bytes;
  append_little_endian(value, 4, bytes);
  return {bytes.rbegin(), bytes.rend()};
}

std::string png_chunk(const std::string& type, const std::string& content) {
  return big_endian_bytes(content.size()) + type + content +
         big_endian_bytes(checksum(type + content));
}

std::string png_start(std::uint32_t width, std::uint32_t height, char colour_type) {
  return "\x89PNG\r\n\x1A\n" +
         png_chunk("IHDR", big_endian_bytes(width) + big_endian_bytes(height) + '\x08' +
                               colour_type + std::string(3, '\0'));
}

/// One row of the bytes 0 and 1, stored without compression.
const std::string kTwoPixels =
    png_chunk("IDAT", std::string("\x78\x01\x01\x03\x00\xFC\xFF\x00\x00\x01\x00\x04\x00\x02", 14)) +
    png_chunk("IEND", "");

TEST_F(Pictures, AreTurnedByTheirExifTag) {
  GrayImage stored({32, 16}, 0);
  for (int y = 0; y < 16; ++y) std::fill_n(stored.row(y), 8, 255);
  const GrayImage shown =
      read_picture(put("turned.JPG", with_orientation(encode_picture(stored, ".jpg"), 6)));
  EXPECT_EQ(shown.size(), (Size{16, 32}));
  EXPECT_GT(shown.row(2)[8], 240);
  draw_detections(folder_ / "turned.JPG", {}, folder_ / "drawn.jpg");
  EXPECT_EQ(read_picture(folder_ / "drawn.jpg").size(), shown.size());
}

TEST_F(Pictures, PaletteDepthAndAlphaGiveWhatAViewerShows) {
  const std::string palette = png_start(2, 1, 3) + png_chunk("PLTE", "\x10\x10\x10\xC8\xC8\xC8");
  EXPECT_EQ(bytes_of(read_picture(put("palette.png", palette + kTwoPixels))), "\x10\xC8");
  EXPECT_EQ(bytes_of(read_picture(
                put("clear.png", palette + png_chunk("tRNS", std::string(1, '\0')) + kTwoPixels))),
            "\xFF\xC8");

  const auto gray_of = [&](const char* name, int type, const cv::Scalar& value) {
    cv::imwrite((folder_ / name).string(), cv::Mat(4, 4, type, value));
    return read_picture(folder_ / name).row(1)[1];
  };
  EXPECT_EQ(gray_of("deep.png", CV_16U, 100 * 257), 100);
  EXPECT_EQ(gray_of("deep.tif", CV_16UC3, cv::Scalar::all(100 * 257)), 100);
  EXPECT_EQ(gray_of("red.bmp", CV_8UC3, {0, 0, 255}), 76);
  EXPECT_EQ(gray_of("opaque.png", CV_8UC4, {30, 30, 30, 255}), 30);
  EXPECT_EQ(gray_of("half.png", CV_8UC4, {0, 0, 0, 128}), 127);
  EXPECT_EQ(read_cutout(folder_ / "half.png").alpha.row(0)[0], 128);
}

TEST_F(Pictures, OrdinaryOnesHaveOpenCvsPixels) {
  cv::Mat colour(37, 53, CV_8UC3);
  cv::RNG(1).fill(colour, cv::RNG::UNIFORM, 0, 256);
  for (const char* name : {"a.jpg", "a.png", "a.bmp", "a.tif", "a.webp", "a.ppm", "a[1].png"}) {
    const std::string file = (folder_ / name).string();
    cv::imwrite(file, colour);
    EXPECT_EQ(cv::norm(bgr_of(read_displayed(file)), cv::imread(file)), 0) << name;
    EXPECT_FALSE(kind_of_picture(file));
    if (!can_write_picture(file)) continue;
    write_layers({read_displayed(file)}, file, OutputKind::kCutout);
    EXPECT_EQ(cv::norm(bgr_of(read_displayed(file)), cv::imread(file)), 0) << name;
    EXPECT_EQ(kind_of_picture(file), OutputKind::kCutout) << name;
  }
}

TEST_F(Pictures, ALineScanCamerasBmpIsReadUnlessItIsCutOff) {
  const GrayImage line({20000, 3}, 77);
  const std::string bytes = encode_picture(line, ".bmp");
  const Picture read = read_picture(put("line.bmp", bytes));
  EXPECT_EQ(read.size(), line.size());
  EXPECT_EQ(read.row(2)[19999], 77);
  EXPECT_THAT(error_from([&] { read_picture(put("cut.bmp", bytes.substr(0, bytes.size() / 2))); }),
              HasSubstr("cut off"));
}

TEST_F(Pictures, ATiffsFourthBandIsTransparencyOnlyIfItSaysSo) {
  for (const auto& [meaning, red] : {std::pair{0, 30}, {2, 255}}) {
    std::string tiff("II*\0\x0C\0\0\0\x1E\x3C\x5A\0\x08\0", 14);
    for (const auto& [tag, value] : {std::pair{256, 1},
                                     {257, 1},
                                     {258, 8},
                                     {262, 2},
                                     {273, 8},
                                     {277, 4},
                                     {279, 4},
                                     {338, meaning}}) {
      for (const int word : {tag, 3, 1, 0, value, 0}) append_little_endian(word, 2, tiff);
    }
    EXPECT_EQ(read_displayed(put("a.tif", tiff + std::string(4, '\0'))).samples[0], red);
  }
}

TEST_F(Pictures, DeepOnesUseTheirRealRange) {
  const auto levels = [&](const char* name, int type, double low, double high) {
    cv::Mat row;
    cv::Mat(cv::Matx13d(low, low + (high - low) * 0.2, high)).convertTo(row, type);
    cv::imwrite((folder_ / name).string(), row);
    return std::string(bytes_of(read_picture(folder_ / name)));
  };
  const std::string stretched("\0\x33\xFF", 3);
  EXPECT_EQ(levels("twelve.png", CV_16U, 0, 4095), stretched);
  EXPECT_EQ(levels("thermal.tif", CV_16U, 29000, 30000), stretched);
  EXPECT_EQ(levels("signed.tif", CV_16S, -1000, 3000), stretched);
  EXPECT_EQ(levels("kelvin.tif", CV_32F, 280, 310), stretched);
  EXPECT_EQ(levels("photo.png", CV_16U, 50 * 257, 200 * 257), "\x32\x50\xC8");
  EXPECT_EQ(levels("shares.tif", CV_32F, 0.2, 0.8), "\x33\x52\xCC");
  EXPECT_EQ(bytes_of(read_picture(put("ten.pgm", "P2 2 1 1023\n205 1023\n"))), "\x33\xFF");
  EXPECT_EQ(bytes_of(read_picture(put("four.pgm", "P5\n2 1\n15\n\x03\x0F"))), "\x33\xFF");
}

TEST_F(Pictures, CutOffOnesAreNamedAndNoDecoderPrints) {
  Random random(1);
  const GrayImage picture = noise({200, 200}, random);
  testing::internal::CaptureStderr();
  for (const char* extension : {".jpg", ".png", ".bmp", ".tif", ".pgm"}) {
    const std::string whole = encode_picture(picture, extension);
    EXPECT_THAT(error_from([&] { read_picture(put("cut", whole.substr(0, whole.size() / 2))); }),
                HasSubstr("cut: is cut off"))
        << extension;
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_F(Pictures, CmykGivesItsGray) {
  // A pure red, which Pillow wrote as a four-channel Adobe JPEG.
  EXPECT_NEAR(read_picture(fs::path(HAARVEST_SOURCE_DIR) / "tests/data/red-cmyk.jpg").row(4)[4], 76,
              3);
}

TEST_F(Pictures, UnreadableAndOversizedOnesAreNamed) {
  EXPECT_THAT(error_from([&] { read_picture(folder_ / "gone.png"); }),
              HasSubstr("gone.png: cannot open"));
  EXPECT_THAT(error_from([&] { read_picture(put("text.jpg", "hello")); }),
              HasSubstr("text.jpg: is no picture"));
  EXPECT_THAT(
      error_from([&] { read_picture(put("vast.png", png_start(60000, 60000, 0) + kTwoPixels)); }),
      HasSubstr("over the limit"));
}

TEST(Samples, EveryPastedBoxLiesInsideItsPictureWhateverItsSize) {
  const std::vector backgrounds{Scene::of(GrayImage({2000, 2000}, 128)),
                                Scene::of(GrayImage({60, 60}, 128)),
                                Scene::of(GrayImage({9, 200}, 128))};
  std::atomic<int> made = 0;
  make_scenes(std::vector{synthetic::sign(50)}, backgrounds, {},
              {.count = 9, .size = {24, 24}, .tilt = 60, .rotation = 90},
              [&](std::size_t, const GrayImage& picture, const Rect& box) {
                ASSERT_EQ(intersect(box, picture.view().bounds()), box);
                const cv::Mat changed = mat_of(picture) != 128;
                const int inside =
                    cv::countNonZero(changed(cv::Rect(box.x, box.y, box.width, box.height)));
                EXPECT_EQ(cv::countNonZero(changed), inside);
                EXPECT_GT(inside, box.area() / 8);
                ++made;
              });
  EXPECT_EQ(made, 9);
}

TEST(Samples, TransparencyShowsTheBackgroundAndASeedRepeats) {
  const std::vector objects{synthetic::sign(64)};
  const SampleOptions still{
      .count = 1, .size = {32, 32}, .tilt = 0, .swing = 0, .rotation = 0, .light = 0, .fill = 150};
  const GrayImage crop = make_crops(objects, {}, {}, still)[0];
  EXPECT_EQ(crop.row(0)[0], 150);
  EXPECT_NEAR(crop.row(16)[16], 25, 1);
  const auto made = [&](std::uint64_t seed, int threads) {
    return make_crops(objects, clutter_scenes(3, 1), {},
                      {.count = 20, .seed = seed, .threads = threads});
  };
  EXPECT_EQ(made(1, 1), made(1, 2));
  EXPECT_NE(made(1, 1), made(2, 1));
}

}  // namespace
}  // namespace haarvest
