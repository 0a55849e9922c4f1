"""Results as arrays and drawings, tracking, and stopping."""

import copy
import csv
import gc
import io
import json
import pickle
import weakref

import numpy as np
import pandas
import pytest
import supervision
from PIL import Image

import haarvest
from support import BIN, output_of, portrait, run_python

FACE = haarvest.load("face")


def with_classes(model, folder, *classes):
    model.save(folder / "named.json")
    named = json.loads((folder / "named.json").read_text()) | {"classes": classes}
    (folder / "named.json").write_text(json.dumps(named))
    return haarvest.load(folder / "named.json")


def test_results_are_a_list_of_tuples_and_give_arrays_and_classes(tmp_path):
    detector = haarvest.Detector(
        [haarvest.load("russian_plate_number"), with_classes(FACE, tmp_path, "head")]
    )
    found = detector.detect(portrait(), min_size=50)
    x, y, width, height, score, _angle, model = found[0][:7]
    assert (model, found[0].class_name, detector.classes) == (1, "head", ("", "head"))
    assert found.xyxy[0].tolist() == [x, y, x + width, y + height]
    assert found.confidence[0] == pytest.approx(score)
    assert (found.class_id.tolist(), found.counts()) == ([1, 1], {"": 0, "head": 2})

    nothing = FACE.detect(np.zeros((50, 50), np.uint8))
    assert (nothing, nothing.xyxy.shape, nothing.class_id.shape) == ([], (0, 4), (0,))
    turned = haarvest.Detections([haarvest.Detection(10, 20, 40, 20, 1, 90, 0)])
    assert turned.xyxy[0] == pytest.approx([20, 10, 40, 50])


@pytest.fixture
def mixed(tmp_path, photo):
    """Two objects of one class, and one of another."""
    large, small = with_classes(FACE, tmp_path, "head").detect(photo)
    other = small._replace(model=1, class_id=1, class_name="ré")
    return haarvest.Detections([large, small, other], ["head", "ré"], [70, 70], str(photo))


@pytest.mark.parametrize(
    ("choose", "places"),
    [
        (lambda found: found[1:], [1, 2]),
        (lambda found: found[::-1], [2, 1, 0]),
        (lambda found: found[found.class_name == "ré"], [2]),
        (lambda found: found[[True, False, True]], [0, 2]),
        (lambda found: found[np.argsort(found.class_id == 0, kind="stable")], [2, 0, 1]),
        (lambda found: found[found.confidence < 0], []),
        (lambda found: found[[]], []),
        (lambda found: found[found.inside([(0, 0), (160, 0), (160, 240), (0, 240)])], [0]),
        (lambda found: found[2:] + found[:1], [2, 0]),
        (copy.copy, [0, 1, 2]),
        (copy.deepcopy, [0, 1, 2]),
        (lambda found: pickle.loads(pickle.dumps(found)), [0, 1, 2]),
        (lambda found: haarvest.Detections.from_json(found.to_json()), [0, 1, 2]),
    ],
)
def test_parts_and_copies_of_results_are_results_with_their_classes(mixed, choose, places):
    chosen = choose(mixed)
    assert type(chosen) is haarvest.Detections
    assert chosen == [mixed[place] for place in np.array(places, int)]
    assert (chosen.classes, chosen.source) == (mixed.classes, mixed.source)
    assert chosen.counts()["ré"] == places.count(2)


def test_results_of_other_classes_differ_and_a_mask_must_fit(mixed):
    assert mixed[1] != mixed[1]._replace(class_name="ré") and len(set(mixed)) == 3
    with pytest.raises(IndexError):
        mixed[[True, False]]


def test_results_go_into_json_and_pandas_with_their_classes(mixed):
    assert "ré" in json.loads(json.dumps(mixed))[2]
    assert pandas.DataFrame(mixed).class_name.tolist() == ["head", "head", "ré"]
    assert mixed.to_pandas().source.tolist() == [mixed.source] * 3
    assert "class_name" in mixed[:0].to_pandas()
    tracks = haarvest.Tracker(FACE).update(portrait())
    assert haarvest.Detections.from_json(tracks.to_json()).tracker_id.tolist() == [1, 2]
    assert tracks[1:].to_pandas().id.tolist() == [2]


def test_results_go_into_supervision():
    found = FACE.detect(portrait()).to_supervision()
    assert isinstance(found, supervision.Detections)
    assert found.xyxy.shape == (2, 4)
    assert 1 > found.confidence[0] > found.confidence[1] > 0.5
    assert haarvest.Tracker(FACE).update(portrait()).to_supervision().tracker_id.tolist() == [1, 2]
    assert len(FACE.detect(np.zeros((9, 9), np.uint8)).to_supervision()) == 0


def test_results_draw_themselves_without_keeping_the_picture(photo):
    rgb = np.asarray(portrait())
    bgr = rgb[:, :, ::-1].copy()
    found = FACE.detect(bgr, channels="bgr")
    drawn = np.asarray(Image.open(io.BytesIO(found._repr_png_())))
    x, y, _, height = found[0].box
    assert drawn[y + height // 2, x].tolist() == [0, 220, 60]
    assert (drawn[-1] == rgb[-1]).all() and (bgr[:, :, ::-1] == rgb).all()
    assert (np.asarray(FACE.detect(photo).draw()) == drawn).all()
    watched = weakref.ref(bgr)
    del bgr
    FACE.detect(portrait())
    gc.collect()
    assert watched() is None and found._repr_png_() is None
    assert (np.asarray(found.draw(portrait())) == drawn).all()


def test_drawings_are_the_command_lines_with_names_in_any_script(tmp_path, photo):
    labels = []
    for name in ["猫", "犬", "кот", "кит", "قطة", "<b>&", "<i>&"]:
        drawn = np.asarray(with_classes(FACE, tmp_path, name).detect(photo).draw())
        output_of(BIN / "haarvest", "detect", tmp_path / "named.json", photo, "--draw", tmp_path)
        assert (drawn == np.asarray(Image.open(tmp_path / photo.name))).all(), name
        labels.append(drawn.tobytes())
    assert len(set(labels)) == len(labels)


def test_a_tracked_object_has_a_detections_fields_and_two_more():
    assert haarvest.TrackedObject._fields == (*haarvest.Detection._fields, "id", "detected")


def test_the_tracker_gives_the_command_lines_tracks(tmp_path):
    tracker = haarvest.Tracker(FACE, interval=7)
    ours = []
    for number in range(25):
        rgb = np.roll(np.asarray(portrait()), (number // 2, number), axis=(0, 1))
        Image.fromarray(rgb).save(tmp_path / f"{number}.png")
        for found in tracker.update(rgb[:, :, ::-1], channels="bgr"):
            ours.append([number, found.id, *found.box, found.detected])
    printed = output_of(BIN / "haarvest", "track", "face", tmp_path, "--interval", 7)
    names = ("frame", "id", "x", "y", "width", "height", "detected")
    theirs = [[int(row[name]) for name in names] for row in csv.DictReader(printed.splitlines())]
    assert ours == theirs
    assert len(ours) == 50 and {row[1] for row in ours} == {1, 2}
    with pytest.raises(haarvest.OptionError, match="interval"):
        haarvest.Tracker("face", interval=0)


def test_the_tracker_takes_times_and_warns_once_of_objects_that_it_cannot_follow():
    tracker, picture = (
        haarvest.Tracker(FACE, patience_seconds=1),
        np.asarray(portrait().convert("L")),
    )
    with pytest.warns(UserWarning, match="too far between frames") as warned:
        for number in range(30):  # The faces show in every third frame, and never for long enough.
            tracker.update(picture * (number % 3 == 1), seconds=2 * number)
    assert len(warned) == 1
    with pytest.raises(haarvest.OptionError, match="fps"):
        haarvest.Tracker(FACE, fps=0)


def test_evaluation_has_cocos_figures_by_class(tmp_path):
    boxes = [found.box for found in FACE.detect(portrait())]
    result = with_classes(FACE, tmp_path, "head").evaluate([(portrait(), boxes)])
    assert (result.map50, result.map50_95, result.classes[""].objects) == (1, 1, 2)


@pytest.mark.parametrize("threads", [0, 1])
def test_ctrl_c_interrupts_a_search_that_would_take_an_hour(threads):
    script = f"""
import haarvest, numpy, os, signal, threading
picture = numpy.random.default_rng(0).integers(0, 255, (3000, 3000), numpy.uint8)
model = haarvest.load("face")
threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    model.detect(picture, scale_factor=1.01, angles=range(360), threads={threads})
except KeyboardInterrupt:
    print("stopped", model.detect(picture[:20, :20]))
"""
    assert run_python(script, timeout=120) == "stopped []\n"


def test_a_daemon_thread_does_not_abort_the_process_at_exit():
    script = """
import haarvest, numpy, threading, time
picture = numpy.random.default_rng(0).integers(0, 255, (60, 60), numpy.uint8)
model = haarvest.load("face")
def work():
    while True:
        model.detect(picture)
for _ in range(4):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)
print("done")
"""
    for _ in range(3):
        assert run_python(script, timeout=120) == "done\n"


def test_set_num_threads_keeps_the_stand_in_to_one_thread():
    script = """
import haarvest, numpy, os
picture = numpy.random.default_rng(0).integers(0, 255, (600, 600), numpy.uint8)
before = len(os.listdir("/proc/self/task"))
haarvest.setNumThreads(0)
haarvest.CascadeClassifier("frontalface_alt2").detectMultiScale(picture)
print(haarvest.getNumThreads(), len(os.listdir("/proc/self/task")) - before)
"""
    assert run_python(script) == "1 0\n"
