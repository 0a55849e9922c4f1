"""`haarvest label` on a video: the folder of its frames."""

import json
import os
import signal
import subprocess

import numpy as np
import pytest
from PIL import Image

from support import BIN, output_of

MOVING = "testsrc2=size=320x240:rate=25:duration=4"


def make_video(path, source=MOVING, *options):
    output_of("ffmpeg", "-y", "-f", "lavfi", "-i", source, *options, path)
    return path


def stop(server):
    """Its status and messages after Ctrl-C."""
    server.process.send_signal(signal.SIGINT)
    messages = server.process.stderr.read()
    return server.process.wait(), messages


def refusal(*words, cwd):
    command = [BIN / "haarvest", "label", *words, "--no-browser"]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=60)
    return done.returncode, done.stderr


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_frames_are_taken_as_a_player_shows_them_and_kept_with_their_labels(tmp_path, start):
    plain = make_video(tmp_path / "plain.mp4")
    clip, folder = tmp_path / "clip.mp4", tmp_path / "clip-frames"
    output_of("ffmpeg", "-i", plain, "-c", "copy", "-metadata:s:v", "rotate=90", clip)
    server = start(clip, "--frames=8")
    server.label(2, "done", "ball")
    status, messages = stop(server)
    assert status == 0 and "Took 8 of the 100 frames" in messages
    frames = sorted(folder.glob("clip-frame-*.jpg"))
    numbers = [int(frame.stem[-6:]) for frame in frames]
    assert len(numbers) == 8 and numbers[0] < 25 and numbers[-1] > 75

    output_of("ffmpeg", "-i", clip, "-start_number", 0, tmp_path / "%d.bmp")
    shown = np.stack([Image.open(tmp_path / f"{n}.bmp") for n in range(100)]).astype(np.int16)
    errors = np.abs(shown - np.asarray(Image.open(frames[4]))).mean(axis=(1, 2, 3))
    assert errors.argmin() == numbers[4] and errors.min() < 3

    frames[0].unlink()
    server = start(clip)
    assert server.ask("state")["total"] == 7 and server.ask("sheet/1")["status"] == "done"
    assert "Going on with" in stop(server)[1]
    folder.rename(tmp_path / "earlier")
    stop(start(clip, "--frames=8", "--threads=1"))
    assert sorted(folder.glob("*.jpg")) == frames


def test_a_still_video_gives_one_frame_and_a_small_object_gives_more(tmp_path, start):
    still = "smptebars=size=1280x720:duration=1,noise=alls=12:allf=t"
    quick = ("-preset", "ultrafast")
    status, messages = stop(start(make_video(tmp_path / "still.mp4", still, *quick)))
    assert status == 0 and "Took 1 of the 25 frames" in messages and "nearly the same" in messages
    dot = f"{still}[a];color=black:size=14x14:duration=1[b];[a][b]overlay=100+1000*t:100"
    assert start(make_video(tmp_path / "dot.mp4", dot, *quick)).ask("state")["total"] == 20


def test_a_folder_that_is_not_this_videos_is_left_alone(tmp_path, start):
    stop(start(make_video(tmp_path / "clip.mp4"), "--frames=3"))
    make_video(tmp_path / "clip.mkv")
    make_video(tmp_path / "mine.mp4")
    (tmp_path / "mine-frames").mkdir()
    Image.new("L", (8, 8)).save(tmp_path / "mine-frames/a.png")
    before = contents(tmp_path)
    for words, reason in [
        (["clip.mp4", "--frames=4"], "clip-frames was made for 3 frames"),
        (["clip.mkv"], "clip-frames holds the frames of another video"),
        (["mine.mp4"], "mine-frames is there already"),
        (["mine-frames", "--frames=4"], "--frames is for a video"),
    ]:
        status, messages = refusal(*words, cwd=tmp_path)
        assert status == 2 and reason in messages
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "status", "reason"),
    [
        ("gone.mp4", 1, "gone.mp4"),
        ("text.mp4", 1, "text.mp4"),
        ("text.gif", 1, "text.gif: is no picture"),
        ("plain.gif", 1, "plain.gif: is no folder"),
        ("pipe.mp4", 2, "record it"),
        ("-", 2, "record it"),
    ],
)
def test_what_is_no_video_file_is_refused_and_leaves_nothing(tmp_path, name, status, reason):
    for text in ("text.mp4", "text.gif"):
        (tmp_path / text).write_text("no video")
    Image.new("L", (8, 8)).save(tmp_path / "plain.gif")
    os.mkfifo(tmp_path / "pipe.mp4")
    ending = refusal(name, cwd=tmp_path)
    assert ending[0] == status and reason in ending[1]
    assert len(list(tmp_path.iterdir())) == 4


def test_an_animation_is_a_video(tmp_path, start):
    assert start(make_video(tmp_path / "clip.gif"), "--frames=5").ask("state")["total"] == 5


def test_a_cut_video_is_named_once_and_gives_what_it_has(tmp_path, start):
    clip = make_video(tmp_path / "clip.mkv")
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size // 2])
    server = start(clip, "--frames=5")
    assert server.ask("state")["total"] == 5
    status, messages = stop(server)
    assert status == 1 and messages.count("cut off") == 1


def test_frames_of_one_video_never_show_that_a_model_is_ready(signs, tmp_path):
    coco = json.loads((signs / "colour/test.json").read_text())
    for pattern, flatters in (("clip-frame-{}.jpg", True), ("clip{}-frame-0.jpg", False)):
        images = [{**image, "file_name": pattern.format(image["id"])} for image in coco["images"]]
        for image, old in zip(images, coco["images"], strict=True):
            (tmp_path / image["file_name"]).symlink_to(signs / "colour" / old["file_name"])
        (tmp_path / "set.json").write_text(json.dumps({**coco, "images": images}))
        command = "train set.json -o model.json --features=channels --effort=0.2"
        done = subprocess.run(
            [BIN / "haarvest", *command.split()], cwd=tmp_path, capture_output=True, text=True
        )
        assert "held-out pictures, at" in done.stderr
        assert ("Label another video" in done.stderr) == flatters
        assert not (flatters and "is ready" in done.stderr)
