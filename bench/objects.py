"""Trains and scores detectors on six public sets of users' own objects.

Parts: `accuracy` trains each set with each seed; `parts` takes one part of the method away at a
time; `few` trains on 25 pictures, and on 60 of road signs; `scaling` trains on a tenth of a
set and on all of it; `hog` runs dlib's trainer beside ours.
"""

import json
import re
import statistics
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from common import HAARVEST, Cost, Word, arguments, full_path, output_of, run

SETS = {
    "blood-cells": "--mirror",
    "road-signs": "--mirror",
    "playing-cards": "--rotation=180",
    "raccoons": "--mirror",
    "pears": "--mirror",
    "robot-football": "--mirror",
}
ONE_CLASS_SETS = ["raccoons", "pears"]
USUAL_BELIEFS = [96, 192, 128]
MOST_TIMED = 40

Json = dict[str, Any]


class Bench:
    def __init__(self, args: Namespace, held_out: bool = False, program: Path = HAARVEST) -> None:
        self.program = program
        self.args = args
        self.held_out = held_out
        self.folder: Path = args.work / "objects"
        self.folder.mkdir(parents=True, exist_ok=True)

    def split(self, name: str, split: str) -> Path:
        if self.held_out:
            return self.third(name, split)
        return Path(self.args.shared, "data/objects", name, f"{split}.json")

    def third(self, name: str, split: str) -> Path:
        """Every third run of ten training pictures stands in for the test split."""
        source = Path(self.args.shared, "data/objects", name, "train.json")
        images = json.loads(source.read_text())["images"]
        chosen = [
            image for i, image in enumerate(images) if (i // 10 % 3 == 1) == (split == "test")
        ]
        return self.write_part(source, chosen, f"{name}-{split}.json")

    def write_part(self, source: Path, chosen: list[Json], name: str) -> Path:
        coco = json.loads(source.read_text())
        ids = {image["id"] for image in chosen}
        coco["images"] = [{**i, "file_name": str(source.parent / i["file_name"])} for i in chosen]
        coco["annotations"] = [box for box in coco["annotations"] if box["image_id"] in ids]
        path = self.folder / name
        path.write_text(json.dumps(coco))
        return path

    def model(self, name: str, tag: str = "1") -> Path:
        return self.folder / f"{name}.{tag}.json"

    def train(self, name: str, tag: str, *options: Word, source: Path | None = None) -> Cost:
        model = self.model(name, tag)
        positives = source or self.split(name, "train")
        command: list[Word] = [self.program, "train", positives, SETS[name], *options]
        return run(
            [*command, "--threads", self.args.threads, "-o", model], model.with_suffix(".log")
        )

    def score_detections(self, name: str, detections: Path) -> tuple[float, float]:
        """mAP50 and mAP50-95 on the test split, by the independent scorer."""
        scorer = self.args.shared / "tools/coco_score.py"
        text = output_of([sys.executable, "-B", scorer, self.split(name, "test"), detections])
        detections.with_suffix(".txt").write_text(text)
        at_half, overall = text.split()[-2:]
        return float(at_half), float(overall)

    def score(self, name: str, tag: str) -> tuple[float, float]:
        model = self.model(name, tag)
        detections = model.with_suffix(".csv")
        command: list[Word] = [HAARVEST, "eval", model, self.split(name, "test")]
        run([*command, "--detections", detections], model.with_suffix(".eval"))
        return self.score_detections(name, detections)

    def subset(self, name: str, count: int) -> Path:
        """So many of the training pictures, evenly chosen."""
        source = self.split(name, "train")
        images = json.loads(source.read_text())["images"]
        chosen = [images[i * len(images) // count] for i in range(count)]
        return self.write_part(source, chosen, f"{name}-{count}-pictures.json")

    def accuracy(self) -> None:
        means, times = [], []
        for name in self.args.sets:
            seeds = [str(seed) for seed in self.args.seeds]
            costs = [self.train(name, seed, "--seed", seed) for seed in seeds]
            scores = [self.score(name, seed) for seed in seeds]
            means.append(mean_of(scores))
            times.append(statistics.mean(cost.seconds for cost in costs))
            print(
                f"{name}: {pair(means[-1])} (seeds: {', '.join(map(pair, scores))}), "
                f"{times[-1]:.1f} s, "
                f"{max(cost.peak_megabytes for cost in costs):.0f} MB, "
                f"{self.model(name, seeds[0]).stat().st_size / 1000:.0f} KB",
                flush=True,
            )
        print(f"mean: {pair(mean_of(means))}, {statistics.geometric_mean(times):.1f} s")

    def milliseconds(self, name: str, tag: str) -> float:
        """For a decoded test picture, on one thread, at the model's threshold."""
        import haarvest

        model = haarvest.load(self.model(name, tag))
        test = self.split(name, "test")
        times = []
        for image in json.loads(test.read_text())["images"][:MOST_TIMED]:
            pixels = np.asarray(Image.open(test.parent / image["file_name"]).convert("RGB"))
            start = time.perf_counter()
            model.detect(pixels, channels="rgb", threads=1)
            times.append(time.perf_counter() - start)
        return 1000 * statistics.mean(times[1:])

    def parts(self) -> None:
        """Needs the models of `accuracy` with seed 1, and PYTHONPATH=build/package."""

        def edited(change: Callable[[Json], object]) -> Callable[[str], object]:
            def make(name: str) -> None:
                model = json.loads(self.model(name).read_text())
                change(model)
                self.model(name, "part").write_text(json.dumps(model))

            return make

        def in_groups(change: Json) -> Callable[[str], object]:
            return edited(lambda model: [group.update(change) for group in model["groups"]])

        variants: dict[str, Callable[[str], object]] = {
            "all of it": in_groups({}),
            "the usual beliefs": in_groups({"beliefs": USUAL_BELIEFS}),
            "one deep cut": edited(lambda model: model["deep"]["refiner"].update(orientations=[0])),
            "no deep proposer": edited(lambda model: model["deep"].pop("proposer", None)),
            "no deep refiner": edited(lambda model: model["deep"].pop("refiner", None)),
            "one tree cut": in_groups({"orientations": [0]}),
            "no tree refiner": in_groups({"orientations": []}),
            "the trees alone": edited(lambda model: model.pop("deep")),
            "channel features": lambda name: self.train(name, "part", "--features=channels"),
        }
        logs = "".join(self.model(name).with_suffix(".log").read_text() for name in self.args.sets)
        for step in ("proposer", "refiner", "deep proposer", "deep refiner"):
            seconds = sum(map(float, re.findall(rf"(?m): the {step} .*?([\d.]+) s\)$", logs)))
            print(f"training the {step}: {seconds / len(self.args.sets):.1f} s a set")
        for title, make in variants.items():
            scores, times = [], []
            for name in self.args.sets:
                make(name)
                scores.append(self.score(name, "part"))
                times.append(self.milliseconds(name, "part"))
            print(
                f"{title}: {pair(mean_of(scores))} ({', '.join(map(pair, scores))}), "
                f"{statistics.geometric_mean(times):.1f} ms",
                flush=True,
            )

    def few(self) -> None:
        for name in ["blood-cells", *ONE_CLASS_SETS]:
            chosen = [] if name in ONE_CLASS_SETS else ["--class=Platelets"]
            self.train(name, "few", *chosen, source=self.subset(name, 25))
            self.score(name, "few")
            by_class = self.model(name, "few").with_suffix(".txt").read_text()
            print(f"{name} from 25 pictures:\n{by_class}", flush=True)
        cost = self.train("road-signs", "few", source=self.subset("road-signs", 60))
        score = pair(self.score("road-signs", "few"))
        print(f"road-signs from 60 pictures: {score}, {cost.seconds:.1f} s")

    def scaling(self) -> None:
        for count in (17, 170):
            cost = self.train("pears", "scaling", source=self.subset("pears", count))
            print(f"{count} pictures: {cost.seconds:.0f} s, {cost.peak_megabytes:.0f} MB")

    def hog(self) -> None:
        import dlib

        def pictures(name: str, split: str) -> list[tuple[str, list[list[float]]]]:
            coco = json.loads(self.split(name, split).read_text())
            return [
                (
                    str(self.split(name, split).parent / image["file_name"]),
                    [box["bbox"] for box in coco["annotations"] if box["image_id"] == image["id"]],
                )
                for image in coco["images"]
            ]

        def square(box: list[float], least: int) -> Any:
            """dlib refuses boxes that its one window cannot match, such as those at an edge."""
            x, y, width, height = box
            side = round(max((width * height) ** 0.5, least))
            left, top = round(x + (width - side) / 2) + pad, round(y + (height - side) / 2) + pad
            return dlib.rectangle(left, top, left + side - 1, top + side - 1)

        pad = 32
        borders = ((pad, pad), (pad, pad), (0, 0))
        for name, window, doublings in (("pears", 64, 1), ("raccoons", 80, 0)):
            options = dlib.simple_object_detector_training_options()
            options.add_left_right_image_flips = True
            options.C = 5
            options.detection_window_size = window * window
            options.num_threads = self.args.threads
            options.upsample_limit = doublings
            options.max_runtime_seconds = 120
            scenes = pictures(name, "train")
            images = [np.pad(dlib.load_rgb_image(path), borders) for path, _ in scenes]
            boxes = [[square(box, window >> doublings) for box in found] for _, found in scenes]
            start = time.perf_counter()
            detector = dlib.train_simple_object_detector(images, boxes, options)
            seconds = time.perf_counter() - start
            rows = ["image,x,y,width,height,score"]
            for path, _ in pictures(name, "test"):
                picture = dlib.load_rgb_image(path)
                found, scores, _ = dlib.simple_object_detector.run_multiple(
                    [detector], picture, doublings, -1
                )
                for box, score in zip(found, scores, strict=True):
                    rows.append(
                        f"{path},{box.left()},{box.top()},{box.width()},{box.height()},{score}"
                    )
            detections = self.folder / f"{name}.hog.csv"
            detections.write_text("\n".join(rows) + "\n")
            print(
                f"dlib on {name}: {pair(self.score_detections(name, detections))}, {seconds:.0f} s",
                flush=True,
            )


def mean_of(scores: list[tuple[float, float]]) -> tuple[float, float]:
    return statistics.mean(s[0] for s in scores), statistics.mean(s[1] for s in scores)


def pair(score: tuple[float, float]) -> str:
    return f"{score[0]:.1f} / {score[1]:.1f}"


def main() -> None:
    parts = ["accuracy", "parts", "few", "scaling", "hog"]
    parser = arguments(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument(
        "--held-out",
        action="store_true",
        help="test on a third of each training split, as when choosing defaults",
    )
    parser.add_argument(
        "--program", type=full_path, default=HAARVEST, help="train with another build"
    )
    args = parser.parse_args()
    bench = Bench(args, args.held_out, args.program)
    for part in bench.args.parts:
        getattr(bench, part)()


if __name__ == "__main__":
    main()
