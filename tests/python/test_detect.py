import copy
import json
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import haarvest
from support import BIN, ROOT, output_of, portrait

FACE = haarvest.load("face")


def command_line(*words):
    (entry,) = json.loads(output_of(BIN / "haarvest", "detect", *words, "--format", "json"))
    return entry["detections"]


def assert_same(found, printed):
    assert found
    assert [d.box for d in found] == [(d["x"], d["y"], d["width"], d["height"]) for d in printed]
    assert [d.score for d in found] == pytest.approx([d["score"] for d in printed], rel=1e-6)


def test_every_kind_of_picture_gives_the_command_lines_boxes(photo):
    expected = FACE.detect(photo)
    assert_same(expected, command_line("face", photo))
    rgb = np.asarray(portrait())
    gray = haarvest.to_gray(rgb, "rgb")
    padded = np.zeros((300, 700, 5), np.uint8)
    padded[20:260, :640:2, 1:4] = rgb
    for picture, channels in [
        (str(photo), None),
        (portrait(), None),
        (rgb, "rgb"),
        (rgb[:, :, ::-1], "bgr"),
        (np.dstack([rgb, gray]), "RGBA"),
        (np.asfortranarray(rgb), "rgb"),
        (padded[20:260, :640:2, 1:4], "rgb"),
        (rgb[::-1].copy()[::-1], "rgb"),
        (gray, None),
        (gray[:, :, None], None),
        (gray.T.copy().T, None),
        (gray[::-1].copy()[::-1], None),
        (gray[:, ::-1].copy()[:, ::-1], None),
        (np.pad(gray, 9)[9:-9, 9:-9], None),
    ]:
        assert FACE.detect(picture, channels=channels) == expected


def test_files_are_read_as_the_command_line_reads_them(tmp_path):
    picture = portrait()
    exif = Image.Exif()
    exif[0x0112] = 6
    picture.rotate(90, expand=True).save(tmp_path / "turned.png", exif=exif)
    picture.quantize(200).save(tmp_path / "palette.png")
    Image.fromarray(np.asarray(picture.convert("L")) * np.uint16(257)).save(tmp_path / "deep.png")
    Image.open(tmp_path / "deep.png").save(tmp_path / "deep.pgm")
    picture.save(tmp_path / "plain.bmp")
    picture.putalpha(
        Image.linear_gradient("L").resize(picture.size).point(lambda v: 255 * (v < 240))
    )
    picture.save(tmp_path / "alpha.png")
    for path in tmp_path.iterdir():
        assert_same(FACE.detect(path), command_line("face", path))


def test_scan_options_and_several_models_equal_the_command_line(photo):
    profile = haarvest.load("profileface")
    found = haarvest.Detector(["face", profile, profile.mirrored()]).detect(
        photo,
        angles=np.arange(-15, 16, 15),
        min_size=40,
        max_size=(150, 150),
        region=(0, 10, 300, 230),
        equalize=np.True_,
        scale_factor=1.2,
        min_score=0,
    )
    options = "--angles=-15:15:15 --min-size 40 --max-size 150 --region 0,10,300,230 --equalize "
    options += "--scale-factor 1.2 --min-score 0 --model profileface --mirrored profileface"
    printed = command_line("face", photo, *options.split())
    assert_same(found, printed)
    assert [d.angle for d in found] == [d["angle"] for d in printed]


@pytest.mark.parametrize(
    ("picture", "options", "kind", "message"),
    [
        (np.zeros((50, 50)), {}, TypeError, "uint8, not float64"),
        (np.zeros((3, 50, 50), np.uint8), {}, ValueError, r"not \(3, 50, 50\)"),
        (np.zeros((50, 50, 3), np.uint8), {}, ValueError, "channels='bgr'"),
        (None, {}, TypeError, "imread"),
        ([[1, 2]], {}, TypeError, "not list"),
        ("absent.png", {}, FileNotFoundError, "absent.png"),
        (__file__, {}, haarvest.Error, "test_detect.py: is no picture"),
        (portrait(), {"scale_factor": 1}, haarvest.OptionError, "scale_factor is 1"),
        (portrait(), {"min_size": "big"}, TypeError, "min_size cannot be 'big'"),
        (portrait(), {"angles": (-45, 45, 15)}, haarvest.OptionError, "angle_range"),
        (portrait(), {"minSize": 30}, TypeError, "'minSize' is no option.*min_size"),
    ],
)
def test_wrong_input_is_a_clear_exception(picture, options, kind, message):
    with pytest.raises(kind, match=message):
        FACE.detect(picture, **options)


def test_empty_pictures_hold_nothing():
    assert FACE.detect(np.zeros((0, 9), np.uint8)) == []
    assert FACE.detect(np.zeros((9, 0, 3), np.uint8), channels="rgb") == []


def test_models_survive_pickling_saving_and_bytes(photo, tmp_path):
    stock = haarvest.load("frontalface_alt2")
    stock.save(tmp_path / "a.json")
    stock.save(tmp_path / "a.xml")
    stock.export(tmp_path / "old.xml", "opencv-old")
    expected = stock.detect(photo)
    assert expected
    for name in ("a.json", "a.xml", "old.xml"):
        assert haarvest.load(tmp_path / name).detect(photo) == expected
        assert haarvest.load((tmp_path / name).read_bytes()).detect(photo) == expected
    for detector in (FACE, haarvest.Detector([FACE, stock])):
        assert pickle.loads(pickle.dumps(detector)).detect(photo) == detector.detect(photo)
        assert copy.deepcopy(detector).detect(photo) == detector.detect(photo)
    with pytest.raises(haarvest.Error, match=r"with method=.viola-jones."):
        FACE.save(tmp_path / "face.xml")


def test_the_c_export_is_the_command_lines(tmp_path):
    assert FACE.export(tmp_path / "a/face.c", "c").function == "face_detect"
    output_of(BIN / "haarvest", "export", "face", "-o", tmp_path / "b/face.c")
    assert (tmp_path / "a/face.c").read_text() == (tmp_path / "b/face.c").read_text()


def test_a_crop_is_scored_even_when_it_is_rejected():
    x, y, width, height = FACE.detect(portrait())[0].box
    assert FACE.score(portrait().crop((x, y, x + width, y + height))) > 0
    assert FACE.score(portrait().crop((0, 0, 60, 60))) < 0


def test_threads_share_a_model_and_run_while_it_detects():
    gray = haarvest.to_gray(portrait())
    pictures = [gray[i:, 2 * i :] for i in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(FACE.detect, pictures)) == list(map(FACE.detect, pictures))

    # With no timed switches, this thread gets back in only if the other lets go of the GIL.
    large, events = np.tile(gray, (8, 8)), []
    worker = threading.Thread(target=lambda: events.append(len(FACE.detect(large, threads=1))))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker.start()
        events.append("meanwhile")
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert events[0] == "meanwhile"


def test_a_dask_cluster_of_two_processes_gives_the_same_boxes(tmp_path):
    paths = [str(tmp_path / f"{i}.png") for i in range(6)]
    for i, path in enumerate(paths):
        portrait().crop((4 * i, 0, 320, 240)).save(path)
    printed = output_of(sys.executable, ROOT / "examples/dask_batch.py", "face", *paths)
    expected = [",".join(map(str, (p, *d.box, d.score))) for p in paths for d in FACE.detect(p)]
    assert printed.splitlines()[1:] == expected
    assert len(expected) >= len(paths)


def test_the_package_links_no_opencv_and_carries_the_stock_licence():
    assert "opencv" not in output_of("ldd", haarvest._core.__file__)
    assert "Copyright" in Path(haarvest.data.haarcascades, "haarcascade_eye.xml").read_text()
    assert output_of(BIN / "haarvest", "--version").split()[1] == haarvest.__version__
