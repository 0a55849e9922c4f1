"""The stand-in against the real cv2 4.x, which runs in a process of its own."""

import pickle

import pytest

import haarvest
from support import OPENCV_4, portrait, run_python

needs_opencv_4 = pytest.mark.skipif(not OPENCV_4.exists(), reason=f"needs {OPENCV_4}")

FIVE_LINES = """
import cv2, haarvest
cascade = MODULE.CascadeClassifier(MODULE.data.haarcascades + "haarcascade_frontalface_default.xml")
gray = cv2.cvtColor(cv2.imread("photo.png"), cv2.COLOR_BGR2GRAY)
for (x, y, w, h) in sorted(cascade.detectMultiScale(gray, 1.1, 4).tolist()):
    print(x, y, w, h)
"""

EVERY_CALL = """
import cv2, haarvest, numpy
cv2.setNumThreads(1)
def show(result):
    if isinstance(result, numpy.ndarray):
        return (result.dtype.name, result.shape, result.tolist())
    return tuple(map(show, result)) if isinstance(result, tuple) else result
colour = cv2.imread("photo.png")
with_alpha = cv2.cvtColor(colour, cv2.COLOR_BGR2BGRA)
for name in ("haarcascade_frontalface_alt2", "haarcascade_smile", "lbpcascade_frontalface"):
    cascade = MODULE.CascadeClassifier()
    file = haarvest.data.haarcascades + name + ".xml"
    print(cascade.empty(), cascade.load(file), cascade.empty())
    print(cascade.getOriginalWindowSize(), cascade.getFeatureType(), cascade.isOldFormatCascade())
    for image in (colour, colour[::2, ::2, 1], with_alpha, colour[:9], None):
        print(show(cascade.detectMultiScale(image)))
        print(show(cascade.detectMultiScale(image, 1.3, 0, 0, (40, 40), (120, 120))))
        print(show(cascade.detectMultiScale(image=image, scaleFactor=1.05, minNeighbors=1,
                                            flags=MODULE.CASCADE_SCALE_IMAGE, minSize=[30, 30])))
        print(show(cascade.detectMultiScale2(image, minNeighbors=2, maxSize=(0, 0))))
        print(show(cascade.detectMultiScale3(image, outputRejectLevels=True)))
"""


@needs_opencv_4
def test_a_five_line_script_gives_opencv_4s_boxes_beside_opencv_5(photo):
    assert run_python("import cv2; print(cv2.__version__)").startswith("5.")
    theirs = run_python(FIVE_LINES.replace("MODULE", "cv2"), opencv_4=True, cwd=photo.parent)
    assert len(theirs.splitlines()) == 2
    assert run_python(FIVE_LINES.replace("MODULE", "haarvest"), cwd=photo.parent) == theirs


@needs_opencv_4
def test_every_method_gives_opencv_4s_values_and_types(photo):
    theirs, ours = (
        run_python(EVERY_CALL.replace("MODULE", module), opencv_4=True, cwd=photo.parent)
        for module in ("cv2", "haarvest")
    )
    assert ours.splitlines() == theirs.splitlines()
    assert "float64" in theirs


def test_a_missing_file_leaves_it_empty_and_a_damaged_one_raises(tmp_path):
    with pytest.warns(UserWarning, match="absent.xml"):
        cascade = haarvest.CascadeClassifier(tmp_path / "absent.xml")
    assert cascade.empty()
    with pytest.raises(haarvest.Error, match="empty"):
        cascade.detectMultiScale(portrait())
    (tmp_path / "cut.xml").write_text("<?xml version='1.0'?><opencv_storage>")
    with pytest.raises(haarvest.Error, match=r"cut\.xml"):
        cascade.load(tmp_path / "cut.xml")


def test_it_pickles_and_converts_the_old_layout(tmp_path):
    haarvest.load("frontalface_alt").export(tmp_path / "old.xml", "opencv-old")
    assert haarvest.CascadeClassifier.convert(tmp_path / "old.xml", tmp_path / "new.xml")
    cascade = pickle.loads(pickle.dumps(haarvest.CascadeClassifier(tmp_path / "new.xml")))
    expected = haarvest.CascadeClassifier("frontalface_alt").detectMultiScale(portrait())
    assert cascade.detectMultiScale(portrait()).tolist() == expected.tolist()
