"""What we write loads in the tools that it is for, and we read what they write."""

import json
import shutil
import subprocess
import urllib.request
from pathlib import Path

import datumaro as dm
import numpy as np
import pytest
from PIL import Image
from ultralytics.data import utils as yolo
from ultralytics.data.dataset import YOLODataset

from support import portrait

ROOT = Path(__file__).resolve().parents[2]
HAARVEST = ROOT / "build/bin/haarvest"
BOXES = [("big cap", [20, 30, 40, 50]), ("pen", [100, 10, 20, 80])]
IMPORTERS = {"coco": "coco_instances", "voc": "voc_detection", "yolo": "yolo"}


def haarvest(*words):
    return subprocess.run([HAARVEST, *words], check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(yolo, "check_font", lambda *_: None)  # It would download one.
    noise = np.random.default_rng(1).integers(0, 255, (120, 200, 3), np.uint8)
    for split in ("train", "val"):
        Path("set", split).mkdir(parents=True)
        rows = ["image,x,y,w,h,class"]
        for name in (f"{split} 1.jpg", f"{split}2.ppm"):
            Image.fromarray(noise).save(Path("set", split, name))
            rows += [",".join(map(str, [name, *box, label])) for label, box in BOXES]
        Path("set", split, "boxes.csv").write_text("\n".join(rows))


def in_datumaro(path, label_format):
    """Each picture's boxes."""
    if label_format == "coco" and Path(path).is_dir():
        return [boxes for file in Path(path).glob("*.json") for boxes in in_datumaro(file, "coco")]
    if label_format == "coco":  # Datumaro takes a file only from such a layout.
        for folder in ("annotations", "images"):
            Path(folder).mkdir(exist_ok=True)
        path = shutil.copy(path, Path("annotations/instances_default.json").resolve())
    dataset = dm.Dataset.import_from(str(path), IMPORTERS[label_format])
    names = dataset.categories()[dm.AnnotationType.label]
    return [
        sorted(
            (names[box.label].name, [round(value) for value in box.get_bbox()])
            for box in item.annotations
            if box.type == dm.AnnotationType.bbox
        )
        for item in dataset
    ]


def in_ultralytics(folder, split):
    data = yolo.check_det_dataset(str(Path(folder, "data.yaml").resolve()), autodownload=False)
    pictures = []
    for picture in YOLODataset(data[split], data=data, augment=False).labels:
        sides = picture["bboxes"] * (picture["shape"][::-1] * 2)
        sides[:, :2] -= sides[:, 2:] / 2
        names = [data["names"][int(number)] for number in picture["cls"].ravel()]
        pictures.append(sorted(zip(names, np.rint(sides).astype(int).tolist(), strict=True)))
    return pictures


@pytest.mark.parametrize("split", ["train", "all"])
@pytest.mark.parametrize("label_format", IMPORTERS)
def test_converted_sets_load(label_format, split):
    haarvest("convert", "set", "--split", split, "--to", label_format, "-o", "out")
    pictures = in_datumaro("out", label_format)
    assert len(pictures) >= (2 if split == "train" else 4)
    assert pictures == [BOXES] * len(pictures)
    if label_format == "yolo":
        assert in_ultralytics("out", "train") == in_ultralytics("out", "val") == [BOXES] * 2


@pytest.mark.parametrize("label_format", IMPORTERS)
def test_saved_proposals_load(label_format):
    portrait().save("set/train/faces.png")
    words = ["detect", "face", "set/train"]
    words += ["--format=json", "--save-labels", "out", "--label-format", label_format]
    counts = {len(picture["detections"]) for picture in json.loads(haarvest(*words))}
    assert max(counts) > 0
    assert {len(boxes) for boxes in in_datumaro("out", label_format)} == counts
    if label_format == "yolo":
        assert {len(boxes) for boxes in in_ultralytics("out", "train")} == counts


def test_the_labellers_file_loads():
    words = [HAARVEST, "label", "set", "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        address = server.stdout.readline().strip() + "sheet/0"
        browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        sheet = json.load(browser.open(address))
        del sheet["boxes"][0]
        browser.open(address, json.dumps(sheet).encode())
        server.terminate()
    assert sorted(in_datumaro("set/haarvest-labels.json", "coco")) == [BOXES] * 3 + [BOXES[1:]]


@pytest.mark.parametrize("exporter", ["coco_instances", "label_me"])
def test_turns_parts_and_masks_are_read(exporter):
    mask = np.zeros((200, 200), bool)
    mask[20:30, 150:180] = True
    plain = {"occluded": False}
    shapes = [
        dm.Bbox(50, 90, 100, 20, id=1, label=0, attributes={**plain, "rotation": 90.0}),
        dm.Polygon([10, 10, 20, 10, 20, 20], id=2, label=0, group=2, attributes=plain),
        dm.Polygon([30, 30, 40, 30, 40, 40], id=3, label=0, group=2, attributes=plain),
        dm.Mask(mask, id=4, label=0, attributes=plain),
    ]
    picture = dm.Image.from_numpy(np.zeros((200, 200, 3), np.uint8), ext=".jpg")
    item = dm.DatasetItem("a", media=picture, annotations=shapes)
    dm.Dataset.from_iterable([item], categories=["pen"]).export("made", exporter, save_media=True)
    haarvest("convert", "made", "--to", "coco", "-o", "read.json")
    boxes = json.loads(Path("read.json").read_text())["annotations"]
    assert sorted(box["bbox"] for box in boxes if not box["iscrowd"]) == [
        [10, 10, 30, 30],
        [90, 50, 20, 100],
        [150, 20, 30, 10],
    ]
