#include <atomic>
#include <chrono>

#include "base/addresses.h"
#include "base/errors.h"
#include "base/text.h"
#include "support/clips.h"
#include "support/loopback_server.h"

namespace haarvest {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

constexpr std::string_view kMotionJpegHeader =
    "HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n";

void send_frames(const Connection& client, const Clip& clip, int first, int count) {
  for (int i = first; i < first + count; ++i) {
    const std::string jpeg = encode_picture(clip.frame(i), ".jpg");
    client.send(
        fmt::format("--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n{}\r\n",
                    jpeg.size(), jpeg));
  }
}

/// Answers an RTSP client, and then sends it a transport stream inside the same connection.
void serve_rtsp(const Connection& client, std::string_view stream) {
  const std::string description = "v=0\r\nc=IN IP4 127.0.0.1\r\nm=video 0 RTP/AVP 33\r\n";
  for (std::string request; !request.starts_with("PLAY");) {
    request = client.request();
    if (request.empty()) return;
    const std::string body = request.starts_with("DESCRIBE") ? description : "";
    client.send(fmt::format(
        "RTSP/1.0 200 OK\r\n{}\r\nSession: 1\r\nTransport: RTP/AVP/TCP;interleaved=0-1\r\n"
        "Content-Length: {}\r\n\r\n{}",
        split(std::string_view(request).substr(request.find("CSeq")), "\r").front(), body.size(),
        body));
  }
  constexpr std::size_t kPayload = std::size_t{7} * 188;
  const auto two_bytes = [](std::size_t n) {
    return std::string{static_cast<char>(n >> 8U), static_cast<char>(n)};
  };
  for (std::size_t at = 0; at < stream.size(); at += kPayload) {
    const std::string packet = "\x80\x21" + two_bytes(at / kPayload) + std::string(8, 1) +
                               std::string(stream.substr(at, kPayload));
    client.send(std::string("$\0", 2) + two_bytes(packet.size()) + packet);
  }
}

class Stream : public WithClips {
 protected:
  const Clip clip_{{{{60, 100}, {2, 0}}}, 60};
};

TEST(Addresses, LoseTheirSecrets) {
  EXPECT_EQ(without_secrets("rtsp://me:p@s/s#=@cam:554/a"), "rtsp://me:***@cam:554/a");
  EXPECT_EQ(without_secrets("at https://token@host/a"), "at https://***@host/a");
  EXPECT_EQ(without_secrets("http://cam:81/v?user=me&Pwd=a@b&size=2"),
            "http://cam:81/v?user=***&Pwd=***");
  EXPECT_EQ(without_secrets("http:/me:a@cam/v;p=b"), "http:/me:***@cam/v;p=***");
  EXPECT_EQ(without_secrets("http://cam/v?c2VjcmV0MTI="), "http://cam/v?***");
  EXPECT_EQ(without_secrets("http://cam?p=a b&c"), "http://cam?p=***&***");
  EXPECT_EQ(without_secrets("rtsp://me:a?b=c@cam/live"), "rtsp://me:***");
  EXPECT_EQ(without_secrets("http://me:a@cam/v?mail=b@c"), "http://me:***@cam/v?mail=***");
  EXPECT_EQ(without_secrets("rtsp://cam/user=me_password=abc_channel=1"),
            "rtsp://cam/user=me_password=***");
  EXPECT_EQ(without_secrets("a@b/pass=1.mp4"), "a@b/pass=1.mp4");
}

TEST_F(Stream, ADroppedHttpStreamIsTakenUpAgainAndItsPasswordIsNeverPrinted) {
  put_model();
  std::atomic<int> connections = 0;
  const LoopbackServer server([&](const Connection& client) {
    const bool authorised = client.request().find("Basic bWU6aHVudGVyMg==") != std::string::npos;
    if (!authorised)
      return client.send("HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm=\"a\"\r\n\r\n");
    const int number = connections++;
    if (number != 0 && number != 2) return client.send("HTTP/1.0 503 Busy\r\n\r\n");
    client.send(kMotionJpegHeader);
    send_frames(client, clip_, 5 * number, 10);
  });
  const std::string address = "http://me:hunter2@" + server.host() + "/live";
  const ProgramRun result = run("detect sign.json " + address +
                                " --count --format csv --live no --reconnect 2 --draw out");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err,
              AllOf(HasSubstr("connected again"), HasSubstr("has not come back in 2 seconds")));
  EXPECT_THAT(result.out, testing::EndsWith("http://me:***@" + server.host() + "/live,1,19\n"));
  EXPECT_EQ(count_frames(folder_ / "out/stream.mp4"), 20U);
  std::string printed = result.out + result.err;
  for (const std::string& words : {"track face " + address, "track " + address + " a.mp4",
                                   "track face a.mp4 " + address + std::string(60, 'x'),
                                   "redact face " + address + " -o a.mp4"}) {
    const ProgramRun failed = run(words);
    EXPECT_NE(failed.status, 0);
    printed += failed.out + failed.err;
  }
  EXPECT_THAT(printed, Not(HasSubstr("hunter2")));
}

TEST_F(Stream, NoMessageHasAQuerysValue) {
  const LoopbackServer server([&](const Connection& client) {
    client.request();
    client.send("HTTP/1.0 404 No\r\n\r\n");
  });
  for (const char* words : {"track face {}", "track {} a.mp4", "check {}", "eval face {}",
                            "detect face a.png --model={}", "fit {} -o m.json"}) {
    const ProgramRun failed =
        run(fmt::format(fmt::runtime(words), "'http://" + server.host() + "?p=my hunter2'"));
    EXPECT_THAT(failed.out + failed.err, AllOf(HasSubstr("?p=***"), Not(HasSubstr("hunter2"))))
        << words;
  }
}

TEST_F(Stream, ADroppedDownloadIsAFailure) {
  for (const char* name : {"clip.mkv", "clip.ts"}) {
    put_clip(name, clip_);
    const std::string bytes = get(name);
    const LoopbackServer server([&](const Connection& client) {
      if (client.request().find("Range: bytes=0-") == std::string::npos)
        return client.send("HTTP/1.0 404 No\r\n\r\n");
      client.send(fmt::format("HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n{}", bytes.size(),
                              bytes.substr(0, bytes.size() * 3 / 4 / 188 * 188)));
    });
    EXPECT_THAT(refused(fmt::format("track face http://{}/{}", server.host(), name)),
                HasSubstr("gives"))
        << name;
  }
}

TEST_F(Stream, ADroppedRtspStreamIsTakenUpAgain) {
  put_clip("clip.ts", clip_);
  const std::string bytes = get("clip.ts");
  const LoopbackServer server([&](const Connection& client) { serve_rtsp(client, bytes); });
  std::vector<std::string> notices;
  VideoReader reader(
      "rtsp://me:hunter2@" + server.host() + "/live",
      {.live = false, .on_notice = [&](const std::string& text) { notices.push_back(text); }});
  double seconds = -1;
  for (int i = 0; i < 80; ++i) {
    const Frame* frame = reader.next();
    ASSERT_NE(frame, nullptr);
    EXPECT_EQ(frame->gray.size(), (Size{320, 200}));
    EXPECT_GT(frame->seconds, std::exchange(seconds, frame->seconds.value()));
  }
  EXPECT_THAT(notices, ElementsAre(HasSubstr("is lost"),
                                   AllOf(HasSubstr("me:***@"), HasSubstr("connected again"))));
}

TEST_F(Stream, ALiveSourceGivesItsNewestFrame) {
  std::atomic<int> connections = 0;
  const LoopbackServer server([&](const Connection& client) {
    client.request();
    if (connections++ > 0) return;
    client.send(kMotionJpegHeader);
    send_frames(client, clip_, 0, 40);
  });
  VideoReader reader("http://" + server.host() + "/live");
  ASSERT_TRUE(reader.is_live());
  // It comes back only when it has decoded all that was sent, while we ask for nothing.
  while (connections < 2) std::this_thread::sleep_for(10ms);
  EXPECT_EQ(reader.next()->number, 39U);
}

TEST_F(Stream, AFileFromAServerOrAPipeGivesEveryFrameAndEnds) {
  put_model();
  put_clip("clip.mkv", clip_);
  const std::string bytes = get("clip.mkv");
  const LoopbackServer server([&](const Connection& client) {
    client.request();
    client.send(
        fmt::format("HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n{}", bytes.size(), bytes));
  });
  const std::string tracks = ok("track sign.json clip.mkv").out;
  EXPECT_EQ(split(tracks, "\n").size(), 61U);
  EXPECT_EQ(ok("track sign.json http://" + server.host() + "/clip.mkv").out, tracks);
  EXPECT_EQ(ok("track sign.json - < clip.mkv").out, tracks);
  shell("ffmpeg -v error -i clip.mkv -c copy bare.h264");
  EXPECT_EQ(ok("track sign.json - < bare.h264").out, tracks);
  EXPECT_THAT(refused("track face - < sign.json"), HasSubstr("standard input: no frame"));
}

}  // namespace
}  // namespace haarvest
