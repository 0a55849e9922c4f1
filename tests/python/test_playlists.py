"""HLS and DASH from servers that each test starts on loopback."""

import functools
import http.server
import shutil
import ssl
import subprocess
import threading
import time

import pytest

from support import BIN, output_of

CLIP = "-f lavfi -i testsrc=s=64x48:r=2:d=24 -c:v libx264 -g 8 -bf 0 -pix_fmt yuv420p"


class Files(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def serve(tmp_path):
    servers = []

    def started(handler=Files, self_signed=False):
        handler = functools.partial(handler, directory=tmp_path)
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        if self_signed:
            if not shutil.which("openssl"):
                pytest.skip("needs openssl")
            words = "req -x509 -newkey rsa:2048 -nodes -subj /CN=nobody -keyout key -out cert"
            output_of("openssl", *words.split(), cwd=tmp_path)
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        servers.append(server)
        return f"http{'s' * self_signed}://127.0.0.1:{server.server_port}/"

    output_of("ffmpeg", *CLIP.split(), "-f", "segment", "-segment_time", 4, "%d.ts", cwd=tmp_path)
    yield started
    for server in servers:
        server.shutdown()
        server.server_close()


def playlist(segments, seconds=4, ended=True):
    lines = ["#EXTM3U", f"#EXT-X-TARGETDURATION:{seconds}"]
    lines += [f"#EXTINF:{seconds},\n{segment}" for segment in segments]
    return "\n".join(lines + ["#EXT-X-ENDLIST"] * ended) + "\n"


def frames_of(address):
    words = [BIN / "haarvest", "detect", "face", address, "--count", "--format=csv"]
    done = subprocess.run([*words, "--reconnect=5"], capture_output=True, text=True, timeout=100)
    return max(len(done.stdout.splitlines()) - 1, 0), done.returncode, done.stderr


def test_every_segments_certificate_is_checked(serve, tmp_path):
    class Redirecting(Files):
        def do_GET(self):
            self.send_response(302)
            self.send_header("Location", secure + "1.ts")
            self.end_headers()

    plain, secure = serve(), serve(self_signed=True)
    for last, expected in (
        ("1.ts", (16, 0)),
        ("lost.ts", (8, 1)),
        (secure + "1.ts", (8, 1)),
        (serve(Redirecting) + "1.ts", (8, 1)),
    ):
        (tmp_path / "list.m3u8").write_text(playlist(["0.ts", last]))
        assert frames_of(plain + "list.m3u8")[:2] == expected, last

    output_of("ffmpeg", *CLIP.split(), "list.mpd", cwd=tmp_path)
    assert frames_of(plain + "list.mpd")[:2] == (48, 0)
    (tmp_path / "chunk-stream0-00002.m4s").unlink()
    assert frames_of(plain + "list.mpd")[1] == 1
    manifest = tmp_path / "list.mpd"
    manifest.write_text(
        manifest.read_text().replace("<Period", f"<BaseURL>{secure}</BaseURL><Period")
    )
    frames, status, said = frames_of(plain + "list.mpd")
    assert (frames, status) == (0, 1) and "certificates" in said


def test_no_password_goes_to_a_camera_whose_certificate_is_not_checked(serve):
    address = serve(self_signed=True).replace("https://", "rtsps://me:secret@")
    frames, status, said = frames_of(address)
    assert (frames, status) == (0, 1) and "certificate" in said and "secret" not in said


def test_a_long_segment_is_no_silence(serve, tmp_path):
    class Live(Files):
        def do_GET(self):
            late = time.monotonic() - start > 11.5
            text = playlist(["0.ts", "1.ts"] + ["2.ts"] * late, seconds=12, ended=late)
            (tmp_path / "live.m3u8").write_text(text)
            super().do_GET()

    start = time.monotonic()
    frames, _, said = frames_of(serve(Live) + "live.m3u8")
    assert frames == 24 and "connected again" not in said


def test_no_frame_is_given_twice_after_a_break(serve, tmp_path):
    class Flaky(Files):
        lists = 0

        def do_GET(self):
            if self.path.endswith(".m3u8"):
                Flaky.lists += 1
                if Flaky.lists not in (1, 4):
                    return self.send_error(503)
                segments = ["0.ts", "1.ts"] + ["2.ts"] * (Flaky.lists == 4)
                (tmp_path / "live.m3u8").write_text(playlist(segments, seconds=1, ended=False))
            return super().do_GET()

    frames, _, said = frames_of(serve(Flaky) + "live.m3u8")
    assert frames == 24 and "connected again" in said
