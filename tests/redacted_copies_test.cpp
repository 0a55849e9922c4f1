// A redacted copy looks and sounds as its original does.

#include <algorithm>
#include <opencv2/core.hpp>
#include <thread>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "media/picture_files.h"
#include "support/clips.h"
#include "support/mats.h"

namespace haarvest {
namespace {

class RedactedCopy : public WithClips {
 protected:
  void ffmpeg(const std::string& words) const { shell("ffmpeg -nostdin -v error -y " + words); }

  std::string probe(const std::string& file, const std::string& streams,
                    const std::string& entries) const {
    return shell(
        fmt::format("ffprobe -v error -select_streams {} -show_entries {} -of default=nw=1:nk=1 {}",
                    streams, entries, file));
  }

  std::vector<double> times(const std::string& file, const std::string& streams) const {
    const std::string listing = probe(file, streams, "packet=pts_time");
    std::vector<double> all;
    for (const std::string_view word : split(listing))
      all.push_back(parse_number(word).value_or(NAN));
    std::ranges::sort(all);
    return all;
  }

  /// For each quarter of a second, whether a player sounds.
  std::string loudness(const std::string& file) const {
    ffmpeg("-i " + file + " -vn -af aresample=async=1:first_pts=0 -ac 1 -ar 8000 -f s8 sound");
    const std::string samples = get("sound");
    std::string quarters;
    for (std::size_t at = 0; at + 1500 < samples.size(); at += 2000) {
      const auto is_loud = [](char sample) {
        return std::abs(static_cast<std::int8_t>(sample)) > 4;
      };
      quarters += std::ranges::any_of(samples.substr(at + 500, 1000), is_loud) ? '#' : '.';
    }
    return quarters;
  }

  /// Blue, green and red in the middle of the first frame.
  cv::Vec3d colour_of(const std::string& file) const {
    ffmpeg("-i " + file + " -frames:v 1 -sws_flags accurate_rnd -pix_fmt rgb24 frame.png");
    return bgr_of(read_displayed(folder_ / "frame.png")).at<cv::Vec3b>(24, 32);
  }

  const std::string frames_ = "-f lavfi -i testsrc=s=64x48:r=25:d=2 ";
  /// A tone in the first second.
  const std::string tone_ =
      "-f lavfi -i \"aevalsrc='0.5*sin(2764*t)*lt(t,0.93)':s=48000:d=2:c=stereo\" -pix_fmt "
      "yuv420p ";
};

TEST_F(RedactedCopy, HasNoSoundThatWasTrimmedAway) {
  ffmpeg(frames_ + tone_ + "-g 100 whole.mp4");
  ffmpeg("-ss 1.1 -i whole.mp4 -c copy trimmed.mp4");
  for (const std::string copy : {"copy.mkv", "copy.mp4", "copy.ts", "copy.avi"}) {
    ok("redact face trimmed.mp4 -o " + copy);
    EXPECT_THAT(loudness(copy), testing::MatchesRegex("[.]{3,4}")) << copy;
  }
  ffmpeg("-ignore_editlist 1 -i copy.mp4 -c copy all.mkv");
  EXPECT_THAT(loudness("all.mkv"), testing::MatchesRegex("[.]{3,4}"));
}

TEST_F(RedactedCopy, HasSoundThatItsFormatCannotHoldConverted) {
  for (const auto& [original, copy] :
       {std::pair{"-c:a pcm_bluray -f mpegts -mpegts_m2ts_mode 1 a.mts", "a.mkv"},
        {"-c:a pcm_dvd -f vob a.vob", "a.mkv"},
        {"-c:a pcm_alaw -ar 8000 -f mov b.mp4", "a.mp4"},
        {"-c:a wmav2 b.mkv", "a.ts"},
        {"-c:a flac b.mkv", "a.mp4"},
        {"-c:a libvorbis b.mkv", "a.avi"}}) {
    ffmpeg(frames_ + tone_ + original);
    ok(fmt::format("redact face {} -o {}", split(original).back(), copy));
    EXPECT_EQ(loudness(copy), "####....") << original;
  }
}

TEST_F(RedactedCopy, GoesOnWhereTheClockStartsAgainOrLeaps) {
  ffmpeg(frames_ + tone_ + "-c:v libx264 -c:a aac early.ts");
  ffmpeg(frames_ + tone_ + "-c:v libx264 -c:a aac -output_ts_offset 5000 late.ts");
  put("joined.ts", get("early.ts") + get("early.ts") + get("late.ts"));
  ok("redact face joined.ts -o copy.mp4");
  const std::vector<double> frames = times("copy.mp4", "v");
  ASSERT_EQ(frames.size(), 150U);
  EXPECT_NEAR(frames.back(), 6.1, 0.2);
  EXPECT_NEAR(times("copy.mp4", "a").back(), frames.back(), 0.1);
  EXPECT_THAT(loudness("copy.mp4"), testing::MatchesRegex("(#{4,5}[.]{3,5}){3}"));
}

TEST_F(RedactedCopy, KeepsAnUnsteadyRateInEveryFormat) {
  ffmpeg(
      "-f lavfi -i testsrc=s=64x48:r=60:d=3 -vf \"select='lt(t,1)+not(mod(n,12))'\" -vsync vfr -bf "
      "0 -pix_fmt yuv420p a.mkv");
  for (const std::string copy : {"b.avi", "b.mp4", "b.mkv"}) {
    ok("redact face a.mkv -o " + copy);
    EXPECT_THAT(times(copy, "v"),
                testing::Pointwise(testing::DoubleNear(0.003), times("a.mkv", "v")))
        << copy;
  }
}

TEST_F(RedactedCopy, KeepsTheTimesOfSlowLateAndHeldFrames) {
  ffmpeg("-f lavfi -i testsrc=s=64x48:r=2:d=5 -pix_fmt yuv420p slow.mkv");
  ffmpeg(frames_ + "-pix_fmt yuv420p -output_ts_offset 0.5 late.mp4");
  ffmpeg(frames_ + "-frames:v 3 -final_delay 400 held.gif");
  for (const std::string name : {"slow.mkv", "late.mp4", "held.gif"}) {
    ok("redact face " + name + " -o copy.mp4");
    const std::vector<double> own = times(name, "v");
    EXPECT_NEAR(times("copy.mp4", "v").back(), own.back() - own.front(), 0.002) << name;
  }
  EXPECT_THAT(probe("copy.mp4", "v", "format=duration"), testing::StartsWith("4.08"));
}

TEST_F(RedactedCopy, KeepsFieldsAndSpeakersButNothingUnderTransparency) {
  ffmpeg(frames_ +
         "-f lavfi -i 'aevalsrc=0|0|0.5*sin(2000*t):c=3.0:d=2' -pix_fmt yuv420p -vf setfield=tff "
         "-flags +ildct -c:a pcm_s16le a.mov");
  ok("redact face a.mov -o b.mp4");
  EXPECT_EQ(loudness("b.mp4"), "########");
  EXPECT_THAT(probe("b.mp4", "v", "frame=interlaced_frame,top_field_first"),
              testing::StartsWith("1\n1\n"));
  ffmpeg(frames_ + "-vf format=rgba,colorchannelmixer=aa=0 -c:v qtrle clear.mov");
  ok("redact face clear.mov -o b.mp4");
  EXPECT_LT(cv::norm(colour_of("b.mp4") - cv::Vec3d::all(255), cv::NORM_INF), 5);
}

TEST_F(RedactedCopy, OfADeepPictureKeepsItsValuesAndItsGamma) {
  const std::string gamma("\0\0\0\4gAMA\0\1\x86\xA0\x31\xE8\x96\x5F", 16);
  RasterOf<std::uint16_t> deep({16, 16}, 1, 3001);
  *deep.at(1, 1) = 100;
  put("a.png", encode_layers({.colour = Raster(deep.size, 1), .png_chunks = gamma, .deep = deep},
                             ".png", std::nullopt));
  write_hidden(folder_ / "a.png", std::array{Rect{0, 0, 10, 10}}, HidingStyle::kBlocks,
               folder_ / "b.png");
  const Layers copy = decode_for_copy(folder_ / "b.png", ".png");
  EXPECT_EQ(copy.png_chunks, gamma);
  EXPECT_EQ(*copy.deep.at(12, 12), 3001);
  EXPECT_NEAR(*copy.deep.at(1, 1), (24 * 3001 + 100) / 25.0, 15);
}

TEST_F(RedactedCopy, KeepsItsColoursAndWhatTheyMean) {
  const std::string tags = "stream=color_space,color_transfer,color_primaries";
  for (const char* stated :
       {"",
        "-vf scale=out_color_matrix=bt709,setparams=colorspace=bt709:color_trc=bt709:"
        "color_primaries=bt709",
        "-vf scale=out_color_matrix=bt2020,format=yuv420p10le,setparams=colorspace=bt2020nc:"
        "color_trc=arib-std-b67:color_primaries=bt2020"}) {
    ffmpeg(fmt::format("-f lavfi -i color=0x20C040:s=64x48:d=0.2 {} -c:v libx264 a.mov", stated));
    for (const char* words : {"redact face a.mov -o", "track face a.mov --draw"}) {
      ok(fmt::format("{} b.mp4", words));
      EXPECT_EQ(probe("b.mp4", "v", tags), probe("a.mov", "v", tags));
      EXPECT_LT(cv::norm(colour_of("b.mp4") - colour_of("a.mov"), cv::NORM_INF), 5) << stated;
      fs::remove(folder_ / "b.mp4");
    }
  }
  EXPECT_THAT(refused("redact face a.mov -o b.avi", 2), HasSubstr("HDR"));
}

TEST_F(RedactedCopy, HidesTheObjectsOfEachVideoTrack) {
  put_model();
  put_clip("front.mp4", {{{{60, 100}, {4, 0}}}, 10});
  put_clip("rear.mp4", {{{{240, 60}, {0, 4}}}, 12});
  ffmpeg("-i front.mp4 -i rear.mp4 -map 0 -map 1 -c copy both.mp4");
  ok("redact sign.json both.mp4 -o copy.mp4");
  for (const int track : {0, 1}) {
    ffmpeg(fmt::format("-i copy.mp4 -map 0:{} -c copy track.mp4", track));
    EXPECT_THAT(ok("detect sign.json track.mp4").err,
                HasSubstr(fmt::format("0 detections in {} frames", 10 + 2 * track)));
  }
}

TEST_F(RedactedCopy, OfACutFileIsAFailure) {
  for (const std::string name : {"a.mkv", "a.ts", "a.mp4", "a.avi"}) {
    ffmpeg(frames_ + "-g 5 -pix_fmt yuv420p " + (name == "a.mp4" ? "-movflags faststart " : "") +
           name);
    put("cut" + name, get(name).substr(0, get(name).size() * 3 / 4 + 1));
    EXPECT_THAT(refused("redact face cut" + name + " -o copy.mkv"), HasSubstr("cut off")) << name;
    EXPECT_THAT(refused("detect face cut" + name), HasSubstr("cut off")) << name;
  }
}

TEST_F(RedactedCopy, IsNotWrittenIfTheOriginalChangesMeanwhile) {
  ffmpeg("-f lavfi -i testsrc=s=640x480:r=25:d=8 -preset ultrafast -pix_fmt yuv420p a.mp4");
  fs::copy_file(folder_ / "a.mp4", folder_ / "next.mp4");
  const pid_t process = start("redact face a.mp4 -o out/copy.mp4 --threads 1");
  const auto is_begun = [&] {
    std::error_code absent;
    return std::any_of(fs::directory_iterator(folder_ / "out", absent), {},
                       [](const auto& entry) { return entry.path().extension() == ".mp4"; });
  };
  while (!is_begun()) std::this_thread::yield();
  fs::rename(folder_ / "next.mp4", folder_ / "a.mp4");
  EXPECT_THAT(wait_for(process).err, HasSubstr("has changed since it was searched"));
  EXPECT_TRUE(fs::is_empty(folder_ / "out"));
}

TEST_F(RedactedCopy, OfAPictureKeepsItsFormatAtAboutItsSize) {
  const std::array planes{synthetic::clutter({320, 240}, 1), synthetic::clutter({320, 240}, 2)};
  const Raster colour = interleave({planes[1], planes[0], planes[0]});
  for (const std::string format : {".jpg", ".png", ".webp", ".gif", ".ppm", ".bmp", ".tif", ".jp2",
                                   ".jxl", ".heic", ".avif"}) {
    if (can_copy_as(format))
      put("in/a" + format,
          encode_layers({colour}, format, std::nullopt, {.bytes = 15000, .is_lossless = false}));
  }
  for (int run = 0; run < 2; ++run) ok("redact face in -o out --min-score 1");
  for (const fs::path& original : pictures_in(folder_ / "in")) {
    const fs::path copy = folder_ / "out" / original.filename();
    EXPECT_EQ(kind_of_picture(copy), OutputKind::kRedacted) << copy;
    EXPECT_LT(fs::file_size(copy), fs::file_size(original) * 4 / 3 + 1000) << copy;
    EXPECT_GT(cv::PSNR(bgr_of(read_displayed(copy)), bgr_of(read_displayed(original))), 30) << copy;
  }
}

TEST_F(RedactedCopy, OfAPictureKeepsItsTransparencyButNothingUnderIt) {
  Layers layers{Raster({8, 8}, 3, 9), Raster({8, 8}, 1)};
  std::fill_n(layers.alpha.at(0, 1), 8, 128);
  put("a.png", encode_layers(layers, ".png", std::nullopt));
  write_hidden(folder_ / "a.png", std::array{Rect{0, 0, 4, 8}}, HidingStyle::kFill,
               folder_ / "b.png");
  const Layers copy = decode_layers(folder_ / "b.png");
  const auto at = [&](int x, int y) {
    return std::pair<int, int>(*copy.colour.at(x, y), *copy.alpha.at(x, y));
  };
  EXPECT_EQ(at(6, 1), std::pair(9, 128));
  EXPECT_EQ(at(6, 0), std::pair(255, 0));
  EXPECT_EQ(at(2, 0), std::pair(0, 255));
}

}  // namespace
}  // namespace haarvest
