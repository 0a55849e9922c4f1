import json
import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import haarvest
from support import BIN, QUICK, output_of


def scenes_of(folder):
    for line in (folder / "annotations.txt").read_text().splitlines():
        name, _, *box = line.split()
        yield folder / name, [tuple(map(int, box))]


def train(signs, **options):
    return haarvest.train(
        signs / "train/annotations.txt", signs / "backgrounds", **QUICK, **options
    )


def test_it_trains_the_command_lines_model_and_measures_it_alike(signs, tmp_path, capsys):
    model = train(signs, learners=60, rotation=5, seed=3, output=tmp_path / "a.json", progress=True)
    assert "%" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["a.json"]
    options = "--positives train/annotations.txt --negatives backgrounds --window 16 --learners 60 "
    options += (
        "--rotation 5 --seed 3 --positive-samples 800 --negative-samples 800 --mining-effort 0.1"
    )
    output_of(BIN / "haarvest", "train", *options.split(), "-o", tmp_path / "b.json", cwd=signs)
    assert (tmp_path / "a.json").read_text() == (tmp_path / "b.json").read_text()

    truth = signs / "test/annotations.txt"
    result = model.evaluate(truth)
    printed = output_of(BIN / "haarvest", "eval", tmp_path / "b.json", truth, "--format", "json")
    assert result.recall == pytest.approx(json.loads(printed)["recall"], abs=1e-4)
    assert result.recall_at(5) >= 0.9
    assert model.evaluate(scenes_of(signs / "test")) == result


def test_it_trains_from_pictures_in_memory(signs, tmp_path):
    scenes = [(Image.open(path), boxes) for path, boxes in scenes_of(signs / "train")]
    crops = [picture.crop((x, y, x + w, y + h)) for picture, [(x, y, w, h)] in scenes[:30]]
    arrays = [
        (np.asarray(picture.convert("RGB")), np.array(boxes)) for picture, boxes in scenes[30:]
    ]
    grounds = (np.asarray(Image.open(path)) for path in (signs / "backgrounds").iterdir())
    model = haarvest.train(
        crops + arrays, grounds, channels="rgb", output=tmp_path / "a.xml", **QUICK
    )
    assert model.evaluate(signs / "test/annotations.txt").recall_at(5) >= 0.9
    assert (tmp_path / "a.xml").read_text().startswith("<?xml")


def test_an_interrupted_run_resumes_to_the_same_model(signs, tmp_path):
    def stop_midway(fraction, activity):
        if fraction > 0.3:
            raise KeyboardInterrupt

    train(signs, learners=60, output=tmp_path / "whole.json")
    with pytest.raises(KeyboardInterrupt):
        train(signs, learners=60, output=tmp_path / "a.json", progress=stop_midway)
    with pytest.raises(haarvest.Error, match="seed"):
        train(signs, learners=60, output=tmp_path / "a.json", resume=True, seed=2)
    train(signs, learners=60, output=tmp_path / "a.json", resume=True)
    assert (tmp_path / "a.json").read_text() == (tmp_path / "whole.json").read_text()


@pytest.mark.parametrize(
    "work",
    [
        "haarvest.train('train/annotations.txt', 'backgrounds', mining_effort=100, "
        "target_false_alarm_rate=1e-30, progress=lambda share, _: share > 0 and print(flush=True))",
        "model = haarvest.BoostClassifier(n_estimators=100000, learning_rate=1e-3); "
        "X = numpy.random.rand(20000, 20); "
        "threading.Timer(1, print, kwargs={'flush': True}).start(); "
        "model.fit(X, X[:, 0] > numpy.random.rand(20000))",
    ],
)
def test_ctrl_c_stops_long_work(signs, work):
    words = [sys.executable, "-B", "-c", f"import haarvest, numpy, threading; {work}"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = subprocess.Popen(words, cwd=signs, text=True, **pipes)
    try:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=120)[1].endswith("KeyboardInterrupt\n")
    finally:
        process.kill()


def test_bad_data_and_options_are_named_before_the_work(signs, tmp_path):
    (tmp_path / "cut.png").write_bytes(b"\x89PNG")
    picture = np.zeros((60, 60), np.uint8)
    for positives, options, kind, message in [
        (tmp_path / "absent.txt", {}, haarvest.Error, "absent.txt"),
        ([(tmp_path / "cut.png", [(0, 0, 30, 30)])], {}, haarvest.Error, "cut.png"),
        ([picture, picture / 2], {}, TypeError, "picture 1: .*uint8"),
        ([(picture, (0, 0, 30, 30))], {}, ValueError, "picture 0: boxes must be a list"),
        ([picture], {"method": "fast"}, haarvest.OptionError, "viola-jones, prefix"),
        ([picture], {"psi": 0.2, "stages": 3}, haarvest.OptionError, "stages belongs"),
        ([(picture, [(90, 90, 9, 9)])], {}, haarvest.Error, "outside labelled picture 0"),
        ([picture], {"output": "a.xml", "format": "json"}, haarvest.OptionError, "cannot hold"),
        ([picture], {"rounds": 3}, TypeError, "'rounds' is no option"),
        ([picture], {"resume": True}, haarvest.OptionError, "output"),
        (
            tmp_path / "cut.png",
            {"output": tmp_path / "cut.png"},
            haarvest.OptionError,
            "did not write as a detector",
        ),
    ]:
        with pytest.raises(kind, match=message):
            haarvest.train(positives, signs / "backgrounds", **options)


def colour_scenes(folder, split):
    coco = json.loads((folder / f"{split}.json").read_text())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    return [
        (
            Image.open(folder / image["file_name"]),
            [
                (*box["bbox"], names[box["category_id"]])
                for box in coco["annotations"]
                if box["image_id"] == image["id"]
            ],
        )
        for image in coco["images"]
    ]


def test_it_trains_the_command_lines_colour_model_of_several_classes(signs, tmp_path):
    folder = signs / "colour"
    haarvest.train(folder / "train.json", effort=0.02, output=tmp_path / "a.json")
    options = ["--positives", folder / "train.json", "--effort=0.02", "-o", tmp_path / "b.json"]
    output_of(BIN / "haarvest", "train", *options)
    assert (tmp_path / "a.json").read_text() == (tmp_path / "b.json").read_text()


def test_boxes_in_memory_may_name_their_class(signs):
    model = haarvest.train(colour_scenes(signs / "colour", "train"), effort=0.05)
    assert list(model.classes) == ["ahead", "light", "stop"]
    assert model.evaluate(signs / "colour/test.json").map50 > 0.9


def test_a_poor_model_comes_with_a_warning(signs):
    scenes = [
        (picture, [(99, 99, 60, 60)]) for picture, _ in colour_scenes(signs / "colour", "test")
    ]
    with pytest.warns(UserWarning, match="The model is poor"):
        haarvest.train(scenes, effort=0.02)
