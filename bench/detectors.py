"""Trains detectors and scores them on the test sets with the independent scorer.

faces, plates, cars   each method with its defaults
xml                   faces as an OpenCV cascade, run by OpenCV
belykh                plates with the published setting: prefix, Discrete, 2,000 learners
turned                plates trained with wide jitter, on turned and slanted photographs
built-in              the shipped face model
"""

import argparse
import csv
import json
import math
from collections import defaultdict
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from common import (
    HAARVEST,
    Box,
    Word,
    arguments,
    output_of,
    percents,
    read_info,
    recall,
    recall_in_opencv,
    run,
    write_info,
)

METHODS = ["viola-jones", "prefix", "waldboost"]
FACE_TEST = "mit-cmu-test/annotations-upright.txt"
FACE_COUNTS = [10, 31, 50]


class Bench:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.data: Path = args.shared / "data"
        self.work: Path = args.work / "detectors"

    def inputs(self, task: str) -> list[Word]:
        positives, negatives, *options = {
            "faces": (
                ["faces-caltech-36/annotations.txt", "faces-opencv-24/annotations.txt"],
                "backgrounds",
                *("--window", "24x24", "--mirror"),
            ),
            "plates": (["plates/train/annotations-500.txt"], "plates/neg/bg.txt", "--window=56x12"),
            "cars": (["uiuc-cars/train/annotations.txt"], "uiuc-cars/train/bg.txt", "--mirror"),
        }[task]
        named: list[Word] = ["--positives", *(self.data / name for name in positives)]
        named += ["--negatives", self.data / str(negatives)]
        if task == "cars":
            named.append(self.data / "backgrounds/scenes")
        return [*named, *map(str, options)]

    def train(self, task: str, name: str, *options: Word) -> Path:
        model = self.work / f"{task}-{name}"
        command = [HAARVEST, "train", *self.inputs(task), "--threads", self.args.threads, *options]
        cost = run([*command, "-o", model], model.with_suffix(".log"))
        print(f"{task}, {name}: {cost.seconds:.0f} s, {cost.peak_megabytes:.0f} MB", flush=True)
        return model

    def evaluate(self, model: Word, truth: Path, *options: Word) -> tuple[dict[str, Any], Path]:
        self.work.mkdir(parents=True, exist_ok=True)
        detections = self.work / "detections.csv"
        command: list[Word] = [HAARVEST, "eval", model, truth, "--format=json"]
        command += ["--detections", detections]
        return json.loads(output_of([*command, *options])), detections

    def score(self, model: Word, test: Word, at: list[int], *options: Word) -> None:
        truth = self.data / str(test)
        summary, detections = self.evaluate(model, truth, *options)
        print(
            f"  {truth.parent.name}: {percents(recall(self.args.shared, truth, detections, at))}"
            f" at {at} false; {summary['weak_per_window']:.1f} weak a window; by default"
            f" {100 * summary['recall']:.1f}% with {summary['false_detections']} false, in"
            f" {summary['pictures_with_false_detections']} of {summary['pictures']} pictures",
            flush=True,
        )

    def score_plates(self, model: Path) -> None:
        self.score(model, "plates/test-eu/annotations.txt", [3])
        self.score(model, "plates/test-ro/annotations.txt", [50])

    def score_cars(self, model: Path) -> None:
        for name, sizes in [("single", ["--min-size=100x40", "--max-size=100x40"]), ("multi", [])]:
            truth = self.data / f"uiuc-cars/test-{name}/annotations.txt"
            summary, detections = self.evaluate(model, truth, *sizes)
            found = equal_error_recall(read_info(truth), detections, multi=name == "multi")
            print(f"  {name}: {found:.1f}; {summary['weak_per_window']:.1f} weak a window")

    def compare_methods(self, task: str) -> None:
        for method in self.args.methods:
            model = self.train(task, f"{method}.json", "--method", method)
            if task == "faces":
                self.score(model, FACE_TEST, FACE_COUNTS)
            elif task == "plates":
                self.score_plates(model)
            else:
                self.score_cars(model)

    def xml(self) -> None:
        model = self.train("faces", "cascade.xml")
        self.score(model, FACE_TEST, FACE_COUNTS)
        found = recall_in_opencv(self.args.shared, model, self.data / FACE_TEST, FACE_COUNTS)
        print(f"  in OpenCV: {percents(found)}")

    def belykh(self) -> None:
        setting = ["--method=prefix", "--boost=discrete", "--learner=stump", "--learners=2000"]
        model = self.train("plates", "belykh.json", *setting)
        stages = json.loads(model.read_text())["stages"]
        print(f"  {sum(len(stage['weak']) for stage in stages)} learners in {len(stages)} stages")
        self.score_plates(model)

    def turned(self) -> None:
        model = self.train("plates", "turned.json", "--rotation=30", "--perspective=35")
        self.score_plates(model)
        for roll, swing in [(25, 0), (-25, 0), (0, 30), (0, -30)]:
            folder = self.work / f"turned-{roll}-side-{swing}"
            write_views(self.data / "plates/test-eu/annotations.txt", folder, roll, swing)
            self.score(model, folder / "annotations.txt", [3])


def write_views(truth: Path, folder: Path, roll: float, swing: float) -> None:
    """Turns each photograph about its plate, which keeps its box, or shows it from the side."""
    folder.mkdir(parents=True, exist_ok=True)
    scenes = {}
    for path, (box,) in read_info(truth).items():
        picture = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        x, y = box[0] + box[2] / 2, box[1] + box[3] / 2
        a, b, distance = math.radians(roll), math.radians(swing), 1.5 * max(picture.shape)
        turn = np.array([[math.cos(a), -math.sin(a), 0], [math.sin(a), math.cos(a), 0], [0, 0, 1]])
        slant = np.array([[math.cos(b), 0, 0], [0, 1, 0], [math.sin(b) / distance, 0, 1]])
        centre = np.array([[1, 0, -x], [0, 1, -y], [0, 0, 1]])
        view = np.linalg.inv(centre) @ turn @ slant @ centre
        target = folder / f"{path.stem}.png"
        cv2.imwrite(str(target), cv2.warpPerspective(picture, view, picture.shape[::-1]))
        scenes[target] = [box]
    write_info(folder / "annotations.txt", scenes)


def fits_car(found: Box, car: Box, multi: bool) -> bool:
    """The UIUC set's own rule."""
    if not multi:
        return ((found[1] - car[1]) / 10) ** 2 + ((found[0] - car[0]) / 25) ** 2 <= 1
    down = found[1] + int(0.2 * found[2]) - car[1] - int(0.2 * car[2])
    across = found[0] + found[2] // 2 - car[0] - car[2] // 2
    return (down / 0.1) ** 2 + (across / 0.25) ** 2 + ((found[2] - car[2]) / 0.25) ** 2 <= car[
        2
    ] ** 2


def equal_error_recall(truth: dict[Path, list[Box]], detections: Path, multi: bool) -> float:
    """Recall equals precision where there are as many detections as cars."""
    total = sum(map(len, truth.values()))
    unclaimed = defaultdict(list, {path.resolve(): list(cars) for path, cars in truth.items()})
    with detections.open(newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: -float(row["score"]))
    hits = 0
    for row in rows[:total]:
        found = [int(row[key]) for key in ("x", "y", "width", "height")]
        cars = unclaimed[Path(row["image"]).resolve()]
        if car := next((car for car in cars if fits_car(found, car, multi)), None):
            cars.remove(car)
            hits += 1
    return 100 * hits / total


def main() -> None:
    parser = arguments(__doc__)
    parts = ["faces", "plates", "cars", "xml", "belykh", "turned", "built-in"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    bench = Bench(parser.parse_args())
    for part in bench.args.parts:
        if part in ("faces", "plates", "cars"):
            bench.compare_methods(part)
        elif part == "built-in":
            print("face")
            bench.score("face", FACE_TEST, FACE_COUNTS)
        else:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
