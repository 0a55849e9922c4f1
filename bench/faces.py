"""Scores and times the built-in face models beside frontalface_alt2 and YuNet.

mit-cmu   recall at given counts of false detections
wider     average precision on the WIDER FACE validation pictures that the folder holds
fairface  recall by race, age and sex on FairFace's validation part, also darkened
album     what `redact face` leaves showing in WIDER's family photographs, and hides needlessly
time      milliseconds a picture on the first two sets; the detectors take turns

ELSEWHERE is a folder with yunet.onnx and fairface/, as models/README.md describes them, and with
WIDER FACE's wider/WIDER_val and wider/wider_face_val_bbx_gt.txt. The benchmarks' figures are for
the pictures in data/ of GitHub's SihanWang-WHU/Face_Detection, commit ed26e6a.
It needs our Python module, and cv2 5 for YuNet.
"""

import argparse
import csv
import json
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

import haarvest
from common import HAARVEST, Word, arguments, full_path, output_of, percents, read_info, recall

Picture = NDArray[np.uint8]
Rows = NDArray[np.float64]
"""A row for each box: x, y, width, height and, for a detection, its score."""

MIT_CMU = "data/mit-cmu-test/annotations-upright.txt"
FALSE_COUNTS = [10, 31, 50]
WIDER_LEAST_WIDTH = 24
# Under the usual 0.5, since WIDER's boxes are tall and a cascade's are square.
LEAST_OVERLAP = 0.4
# A FairFace crop is shrunk to CROP pixels and given a margin. All are aligned alike.
CROP, MARGIN = 64, 16
CROP_FACE = np.array([[MARGIN - 0.02 * CROP, MARGIN - 0.06 * CROP, 1.04 * CROP, 1.04 * CROP]])
# The share of face-any-pose's threshold from which `redact` hides a region.
REDACT_SHARE = 0.3
# What is hidden within this share of a face's width or height from it is not needless.
NEAR_FACE = 0.75
# A spreadsheet has taken two of the age groups for dates in some copies of the labels.
AGES = {"03-Sep": "3-9", "Oct-19": "10-19"}


class Finder(Protocol):
    def find(self, picture: Picture, threads: int, every: bool) -> Rows:
        """The faces in a BGR picture: all candidates if `every`, or else the default's choice."""


def rows(values: object, width: int = 5) -> Rows:
    return np.array(values, np.float64).reshape(-1, width)


class Ours:
    def __init__(self, model: str, share: float = 1) -> None:
        self.model = haarvest.load(model)
        self.least = share * self.model.min_score

    def find(self, picture: Picture, threads: int, every: bool) -> Rows:
        least = 0 if every else self.least
        found = self.model.detect(picture, channels="bgr", threads=threads, min_score=least)
        return rows([(*face.box, face.score) for face in found])


class Stock:
    """Gives the boxes of OpenCV's detectMultiScale, scored by their neighbours, in our time."""

    def __init__(self) -> None:
        file = haarvest.data.haarcascades + "haarcascade_frontalface_alt2.xml"
        self.cascade = haarvest.CascadeClassifier(file)

    def find(self, picture: Picture, threads: int, every: bool) -> Rows:
        haarvest.setNumThreads(threads)
        boxes, neighbours = self.cascade.detectMultiScale2(picture, 1.1, 1 if every else 3)
        return rows([(*box, count) for box, count in zip(boxes, neighbours, strict=True)])


class YuNet:
    """With `square`, boxes come from its landmarks by the rule that made MIT+CMU's true ones."""

    def __init__(self, file: Path, square: bool) -> None:
        self.network = cv2.FaceDetectorYN.create(str(file), "", (320, 320))
        self.usual = self.network.getScoreThreshold()
        self.square = square

    def find(self, picture: Picture, threads: int, every: bool) -> Rows:
        if cv2.getNumThreads() != threads:
            cv2.setNumThreads(threads)
        self.network.setInputSize((picture.shape[1], picture.shape[0]))
        self.network.setScoreThreshold(0.05 if every else self.usual)
        faces = self.network.detect(picture)[1]
        return rows([] if faces is None else [(*self.box_of(face), face[14]) for face in faces])

    def box_of(self, face: Rows) -> list[float]:
        if not self.square:
            return list(face[:4])
        left, right, mouth = face[4:6], face[6:8], (face[10:12] + face[12:14]) / 2
        across, down = np.linalg.norm(right - left), np.linalg.norm(mouth - (left + right) / 2)
        side = float(across / 0.36 + down / 0.372) / 2
        x, y = (left + right + mouth) / 3
        return [x - 0.5 * side, y - 0.483 * side, side, side]


def read(path: Path) -> Picture:
    picture = cv2.imread(str(path))
    if picture is None:
        raise SystemExit(f"{path}: cannot be read as a picture")
    return np.asarray(picture)


def overlaps(box: Rows, others: Rows) -> Rows:
    ends = np.minimum(box[:2] + box[2:4], others[:, :2] + others[:, 2:4])
    common = np.maximum(ends - np.maximum(box[:2], others[:, :2]), 0).prod(axis=1)
    return np.asarray(common / (box[2] * box[3] + others[:, 2] * others[:, 3] - common))


@dataclass(frozen=True)
class WiderScene:
    path: Path
    faces: Rows
    ignored: Rows

    def outcomes(self, found: Rows) -> Iterator[tuple[float, bool]]:
        """Each detection's score and whether it is right. Those on ignored faces are left out."""
        unmatched = self.faces
        for face in found[np.argsort(-found[:, 4], kind="stable")]:
            shares = overlaps(face, unmatched)
            if shares.max(initial=0) >= LEAST_OVERLAP:
                unmatched = np.delete(unmatched, shares.argmax(), axis=0)
                yield face[4], True
            elif overlaps(face, self.ignored).max(initial=0) < LEAST_OVERLAP:
                yield face[4], False


def wider_scenes(folder: Path) -> Iterator[WiderScene]:
    lines = iter((folder / "wider_face_val_bbx_gt.txt").read_text().splitlines())
    for name in lines:
        table = rows([line.split() for line in islice(lines, int(next(lines)))], 10)
        counts = (table[:, 7] == 0) & (table[:, 2] >= WIDER_LEAST_WIDTH)
        if (path := folder / "WIDER_val/images" / name).exists():
            yield WiderScene(path, table[counts, :4], table[~counts, :4])


def average_precision(outcomes: list[tuple[float, bool]], faces: int) -> float:
    """The area under the curve, in percent. Equal scores enter together."""
    table = rows(sorted(outcomes, reverse=True), 2)
    ends = np.flatnonzero(np.diff(table[:, 0], append=-np.inf))
    right = table[:, 1].cumsum()[ends]
    precision = np.maximum.accumulate((right / (ends + 1))[::-1])[::-1]
    return 100 * float(precision @ np.diff(right, prepend=0)) / faces


def painted(size: tuple[int, int], boxes: Rows, margin: float) -> NDArray[np.bool_]:
    """The pixels of the boxes, each with this share of its width and height added on every side."""
    mask = np.zeros(size, bool)
    for box in boxes:
        start, end = box[:2] - margin * box[2:], box[:2] + (1 + margin) * box[2:]
        left, top, right, bottom = np.rint([*start, *end]).clip(0).astype(int)
        mask[top:bottom, left:right] = True
    return mask


def darkened(picture: Picture, rng: np.random.Generator) -> Picture:
    """Four stops less light, at a gamma of 2.2, with a sensor's noise."""
    noise = rng.normal(0, 2, (*picture.shape[:2], 1))
    return np.asarray(np.clip(np.rint(picture * 16 ** (-1 / 2.2) + noise), 0, 255), np.uint8)


class Bench:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args

    def finders(self, square: bool = False, more: tuple[str, ...] = ()) -> dict[str, Finder]:
        makers: dict[str, Callable[[], Finder]] = {
            "face": lambda: Ours(self.args.model),
            "face-any-pose": lambda: Ours(self.args.any_pose_model),
            "at redact's threshold": lambda: Ours(self.args.any_pose_model, REDACT_SHARE),
            "frontalface_alt2": Stock,
            "YuNet": lambda: YuNet(self.args.elsewhere / "yunet.onnx", square),
        }
        return {name: makers[name]() for name in (*self.args.detectors, *more)}

    def mit_cmu(self) -> None:
        truth, file = self.args.shared / MIT_CMU, self.args.work / "faces.csv"
        file.parent.mkdir(parents=True, exist_ok=True)
        for name, finder in self.finders(square=True).items():
            with file.open("w", newline="") as sink:
                table = csv.writer(sink)
                table.writerow(["image", "x", "y", "width", "height", "score"])
                for path in read_info(truth):
                    found = finder.find(read(path), self.args.threads, every=True)
                    table.writerows([path, *face] for face in found.tolist())
            found_at = percents(recall(self.args.shared, truth, file, FALSE_COUNTS))
            print(f"MIT+CMU, {name}: {found_at} at {FALSE_COUNTS} false")

    def wider(self) -> None:
        scenes = list(wider_scenes(self.args.elsewhere / "wider"))
        faces = sum(len(scene.faces) for scene in scenes)
        for name, finder in self.finders().items():
            outcomes: list[tuple[float, bool]] = []
            for scene in scenes:
                found = finder.find(read(scene.path), self.args.threads, every=True)
                outcomes += scene.outcomes(found)
            score = average_precision(outcomes, faces)
            print(f"WIDER, {name}: AP {score:.1f} on {faces} faces in {len(scenes)} pictures")

    def fairface(self) -> None:
        folder, rng = self.args.elsewhere / "fairface", np.random.default_rng(1)
        finders = self.finders(square=True, more=("at redact's threshold",))
        groups: defaultdict[tuple[str, str], list[list[bool]]] = defaultdict(list)
        for row in csv.DictReader((folder / "fairface_label_val.csv").read_text().splitlines()):
            crop = cv2.resize(read(folder / row["file"]), (CROP, CROP), None, 0, 0, cv2.INTER_AREA)
            plain = np.asarray(cv2.copyMakeBorder(crop, *[MARGIN] * 4, cv2.BORDER_REPLICATE))
            pictures = plain, darkened(plain, rng)
            found = [
                any(overlaps(face, CROP_FACE)[0] >= LEAST_OVERLAP for face in faces)
                for finder in finders.values()
                for faces in (finder.find(picture, 1, every=False) for picture in pictures)
            ]
            groups["all", ""].append(found)
            for kind in ("race", "age", "gender"):
                groups[kind, AGES.get(row[kind], row[kind])].append(found)
        print("FairFace at the default thresholds, as it is / darkened:", ", ".join(finders))
        for (kind, group), results in sorted(groups.items()):
            shares = 100 * np.mean(results, axis=0).reshape(-1, 2)
            print(f"  {kind} {group} ({len(results)}):", ", ".join(map(percents, shares)))

    def album(self) -> None:
        folder = self.args.work / "album"
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "photos").mkdir(parents=True)
        scenes = {
            scene.path.name: scene
            for scene in wider_scenes(self.args.elsewhere / "wider")
            if "Family" in scene.path.name or "Couple" in scene.path.name
        }
        for scene in scenes.values():
            shutil.copy(scene.path, folder / "photos")
        files: list[Word] = ["-o", folder / "hidden", "--save-labels", folder / "regions.json"]
        output_of([HAARVEST, "redact", "face", folder / "photos", *files])
        saved = json.loads((folder / "regions.json").read_text())
        showing = blotted = 0
        for image in saved["images"]:
            scene, size = scenes[Path(image["file_name"]).name], (image["height"], image["width"])
            own = [box["bbox"] for box in saved["annotations"] if box["image_id"] == image["id"]]
            hidden = painted(size, rows(own, 4), 0)
            middles = (painted(size, face[None], -0.2) for face in scene.faces)
            showing += sum(hidden[middle].mean() <= 0.7 for middle in middles)
            near_faces = painted(size, np.vstack([scene.faces, scene.ignored]), NEAR_FACE)
            blotted += (hidden & ~near_faces).mean() > 0.005
        faces = sum(len(scene.faces) for scene in scenes.values())
        print(f"Album: {showing} of {faces} faces show; {blotted} of {len(scenes)} are blotted")

    def time(self) -> None:
        sets = {
            "MIT+CMU": list(read_info(self.args.shared / MIT_CMU)),
            "WIDER": [scene.path for scene in wider_scenes(self.args.elsewhere / "wider")],
        }
        for threads in sorted({1, self.args.threads}):
            cv2.setNumThreads(threads)
            finders = self.finders()
            for set_name, paths in sets.items():
                seconds = dict.fromkeys(finders, 0.0)
                for picture in map(read, paths):
                    for name, finder in finders.items():
                        # A first call lets the network set itself up for this size of picture.
                        finder.find(picture, threads, every=False)
                        start = time.perf_counter()
                        finder.find(picture, threads, every=False)
                        seconds[name] += time.perf_counter() - start
                means = (f"{name} {1000 * s / len(paths):.2f} ms" for name, s in seconds.items())
                print(f"{set_name}, threads: {threads};", ", ".join(means))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("elsewhere", type=full_path)
    parts = ["mit-cmu", "wider", "fairface", "album", "time"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    detectors = ["face", "face-any-pose", "frontalface_alt2", "YuNet"]
    parser.add_argument("--detectors", nargs="+", choices=detectors, default=detectors)
    parser.add_argument("--model", default="face", help="a model to take the place of face")
    parser.add_argument("--any-pose-model", default="face-any-pose", help="likewise")
    bench = Bench(parser.parse_args())
    for part in bench.args.parts:
        getattr(bench, part.replace("-", "_"))()


if __name__ == "__main__":
    main()
