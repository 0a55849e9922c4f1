"""Whole jobs on files and videos, which give what the command gives."""

import csv
import json
import os
import pickle
import shutil
import urllib.error
import urllib.request

import numpy as np
import pytest
from PIL import ExifTags, Image

import haarvest
from support import BIN, output_of, portrait, run_python

FACE = haarvest.load("face")
GATE = {"gate": [(120, 0), (120, 240)]}
LEFT = {"left": [(0, 0), (120, 0), (120, 240), (0, 240)]}


def table_of(*words):
    return list(csv.DictReader(output_of(BIN / "haarvest", *words).splitlines()))


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    """The large face moves to the right, over the gate."""
    folder = tmp_path_factory.mktemp("frames")
    for number in range(20):
        frame = np.roll(np.asarray(portrait()), 2 * number, axis=1)
        Image.fromarray(np.roll(frame, number, axis=1)).save(folder / f"{number:02}.png")
    return folder


@pytest.fixture(scope="module")
def clip(frames, tmp_path_factory):
    file = tmp_path_factory.mktemp("clip") / "clip.mkv"
    output_of("ffmpeg", "-r", 10, "-i", frames / "%02d.png", "-c:v", "ffv1", file)
    return file


def test_a_folder_a_list_and_a_video_give_the_command_lines_boxes(frames, clip):
    printed = table_of("detect", "face", frames, "--format", "csv")
    theirs = [tuple(int(row[name]) for name in ("x", "y", "width", "height")) for row in printed]
    files = sorted(frames.iterdir())
    arrays = (np.asarray(Image.open(file)) for file in files)
    for source in (frames, files, iter(files), [frames], arrays, clip):
        results = list(FACE.detect_all(source, channels="rgb"))
        assert [found.box for result in results for found in result] == theirs
    assert (results[3].source, results[3].frame) == (str(clip), 3)
    assert results[3].seconds == pytest.approx(0.3)
    assert [result.source for result in FACE.detect_all(frames)] == list(map(str, files))


def test_results_come_as_they_are_asked_for_and_a_frame_lasts_until_the_next(frames, clip):
    asked = []
    endless = (asked.append(1) or portrait() for _ in iter(int, 1))
    assert len(next(FACE.detect_all(endless))) == 2 and len(asked) == 1
    results = FACE.detect_all(clip)
    first = next(results)
    assert (first.picture == np.asarray(portrait())).all() and first[:1].draw().size == (320, 240)
    next(results)
    assert first.picture is None


def test_what_cannot_be_read_is_named(frames, clip, tmp_path):
    shutil.copy(frames / "00.png", tmp_path / "b.png")
    (tmp_path / "a.png").write_text("no picture")
    with pytest.warns(UserWarning, match="a.png: is no picture"):
        assert len(list(FACE.detect_all(tmp_path))) == 1
    with pytest.raises(haarvest.Error, match=r"a\.png: is no picture"):
        list(FACE.detect_all([tmp_path / "b.png", tmp_path / "a.png"]))
    (tmp_path / "cut.mkv").write_bytes(clip.read_bytes()[: clip.stat().st_size // 2])
    with pytest.warns(UserWarning, match="cut off"):
        assert 0 < len(list(FACE.detect_all(tmp_path / "cut.mkv"))) < 20
    with pytest.raises(TypeError, match="one picture"):
        FACE.detect_all(np.asarray(portrait()))
    with pytest.raises(haarvest.Error, match="detect_all"):
        FACE.detect(clip)


def test_a_gif_file_is_a_video_only_if_it_moves(tmp_path):
    still, moving = tmp_path / "still.gif", tmp_path / "moving.gif"
    portrait().save(still)
    portrait().save(moving, save_all=True, append_images=[portrait().rotate(5)], duration=100)
    assert [found.frame for found in FACE.detect_all([still, moving])] == [None, 0, 1]
    assert list(FACE.detect_all(still)) == [FACE.detect(still)]
    for file in (still, moving):
        assert ("frame" in table_of("detect", "face", file, "--format", "csv")[0]) == (
            file == moving
        )
    assert FACE.detect(moving) == FACE.detect(still)


def test_a_heic_file_is_read(photo, tmp_path):
    (copy,) = haarvest.redact("face", photo, tmp_path / "a.heic", margin=0)
    assert haarvest.to_gray(copy).shape == (240, 320)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_file_is_turned_as_pillow_turns_it(tmp_path, orientation):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = orientation
    deep = Image.fromarray(np.asarray(portrait().convert("L")) * np.uint16(257))
    for picture in (portrait(), deep):
        picture.save(tmp_path / "a.png", exif=tags)
        theirs = haarvest.to_gray(Image.open(tmp_path / "a.png"))
        np.testing.assert_array_equal(haarvest.to_gray(tmp_path / "a.png"), theirs)


def test_a_forked_process_never_waits_for_its_parents_threads(tmp_path):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = 6
    portrait().save(tmp_path / "a.jpg", exif=tags)
    portrait().save(tmp_path / "a.webp")
    script = """
import haarvest, multiprocessing
haarvest.redact("face", "a.webp", "b.webp")
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply(haarvest.to_gray, ["a.jpg"]).shape)
    try:
        print(pool.apply(haarvest.redact, ["face", "a.webp", "c.webp"]))
    except haarvest.Error as error:
        print(error)
"""
    turned, copied = run_python(script, cwd=tmp_path, timeout=60).splitlines()
    assert turned == "(320, 240)"
    assert (tmp_path / "c.webp").exists() or "spawn" in copied


def test_counts_and_events_are_the_command_lines(clip, tmp_path):
    tracker = haarvest.Tracker(FACE, lines=GATE, zones=LEFT)
    gate, left = tracker.count(clip)
    places = ["--line", "gate=120,0,120,240", "--zone", "left=0,0,120,0,120,240,0,240"]
    rows = table_of("track", "face", clip, "--count", *places, "--events", tmp_path / "e.csv")
    assert (gate.place, gate.forward, gate.backward) == ("gate", 1, 0)
    assert (gate.forward, left.entries, left.exits) == tuple(
        int(rows[row][name]) for row, name in [(0, "forward"), (1, "entries"), (1, "exits")]
    )
    events = csv.DictReader((tmp_path / "e.csv").read_text().splitlines())
    assert [(e.frame, e.event, e.place, e.id) for e in tracker.events] == [
        (int(e["frame"]), e["event"], e["place"], int(e["id"])) for e in events
    ]
    assert [count.objects for count in haarvest.Tracker(FACE).count(clip)] == [2]
    with pytest.raises(ValueError, match="new Tracker"):
        tracker.update(portrait())


def test_bad_lines_and_zones_are_refused():
    with pytest.raises(haarvest.OptionError, match=r"lines\['a'\] needs two points"):
        haarvest.Tracker(FACE, lines={"a": LEFT["left"]})
    with pytest.raises(TypeError, match="dict"):
        haarvest.Tracker(FACE, zones=[LEFT["left"]])
    with pytest.raises(haarvest.Error, match="outside"):
        haarvest.Tracker(FACE, lines={"far": (900, 0, 900, 50)}).update(portrait())


def test_redaction_is_the_command_lines_however_face_is_given(photo, clip, tmp_path):
    output_of(BIN / "haarvest", "redact", "face", photo, "-o", tmp_path / "a.png")
    for model in ("face", FACE, [FACE], pickle.loads(pickle.dumps(haarvest.Detector([FACE])))):
        assert haarvest.redact(model, photo, tmp_path / "b.png") == [tmp_path / "b.png"]
        assert (tmp_path / "b.png").read_bytes() == (tmp_path / "a.png").read_bytes()
    (copy,) = haarvest.redact("face", clip, tmp_path / "hidden.mp4", style="fill")
    assert [len(found) for found in FACE.detect_all(copy)] == [0] * 20


def test_redaction_names_its_doubts_and_failures_and_replaces_nothing_else(photo, tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    shutil.copy(photo, folder / "faces.png")
    Image.new("RGB", (64, 64)).save(folder / "blank.png")
    (folder / "broken.jpg").write_text("no picture")
    with (
        pytest.warns(UserWarning, match="blank.png: nothing was found"),
        pytest.raises(haarvest.Error, match=r"broken\.jpg"),
    ):
        haarvest.redact("face", folder, tmp_path / "out", save_labels=tmp_path / "regions.json")
    assert sorted(os.listdir(tmp_path / "out")) == ["blank.png", "faces.png"]
    again = tmp_path / "again.png"
    haarvest.redact(None, folder / "faces.png", again, regions=tmp_path / "regions.json")
    assert not FACE.detect(again)
    with pytest.raises(haarvest.OptionError, match=r"blank\.png"):
        haarvest.redact("face", photo, folder / "blank.png")
    with pytest.raises(haarvest.OptionError, match="'blocks'"):
        haarvest.redact("face", photo, again, style="smear")


def test_an_exception_from_progress_stops_a_redaction_and_leaves_no_file(clip, tmp_path):
    def stop(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        haarvest.redact("face", clip, tmp_path / "hidden.mp4", progress=stop)
    assert not os.listdir(tmp_path)


def test_evaluation_writes_the_report_and_gives_the_diagnosis(tmp_path):
    labelled = [(portrait(), [FACE.detect(portrait())[0].box, (200, 10, 60, 60)])]
    result = FACE.evaluate(labelled, report=tmp_path / "report.html")
    assert (result.errors["missed"].errors, result.errors["background"].errors) == (1, 1)
    assert result.errors["missed"].cost > 0.4 and result.advice
    assert "data:image/jpeg" in (tmp_path / "report.html").read_text()
    (tmp_path / "mine.html").write_text("<p>mine")
    with pytest.raises(haarvest.OptionError, match=r"mine\.html"):
        FACE.evaluate(labelled, report=tmp_path / "mine.html")


def test_the_labelling_page_is_served_until_it_is_closed(clip, tmp_path):
    shutil.copy(clip, tmp_path)
    with haarvest.label(tmp_path / clip.name, frames=3, browser=False, wait=False) as page:
        assert b"<html" in urllib.request.urlopen(page.address).read()
        with pytest.raises(haarvest.Error):
            haarvest.label(tmp_path / "clip-frames", browser=False, wait=False)
    assert json.loads((tmp_path / "clip-frames/.video.json").read_text())["frames"] == 3
    with pytest.raises(urllib.error.URLError):
        urllib.request.urlopen(page.address)


def test_ctrl_c_ends_the_labelling_page_and_the_wait_for_a_stream(frames, tmp_path):
    shutil.copy(frames / "00.png", tmp_path)
    script = f"""
import haarvest, os, signal, socket, threading
threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
haarvest.label({str(tmp_path)!r}, browser=False)
left_open = haarvest.label({str(tmp_path)!r}, browser=False, wait=False)
silent = socket.create_server(("127.0.0.1", 0))
threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    next(haarvest.load("face").detect_all(f"http://127.0.0.1:{{silent.getsockname()[1]}}/a.mp4"))
except KeyboardInterrupt:
    print("stopped")
"""
    assert run_python(script, timeout=60) == "stopped\n"


def test_the_package_holds_the_command_which_finds_its_stock_cascades(photo):
    script = f"""
import sys, _haarvest_command
sys.argv = ["haarvest", "detect", "frontalface_alt2", {str(photo)!r}, "--format", "csv"]
_haarvest_command.main()
"""
    found = haarvest.load("frontalface_alt2").detect(photo)
    assert len(run_python(script).splitlines()) == 1 + len(found) > 1
