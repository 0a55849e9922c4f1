"""Fits classifiers on the public sets.

accuracy   the defaults on Spambase, USPS, smiles and letters; Spambase with every algorithm
compare    five algorithms and two learners on faces, smiles and digits, over three seeds
speed      stumps on a large table, beside scikit-learn and LightGBM
"""

import argparse
import json
import random
import time
from collections.abc import Iterable
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from lightgbm import LGBMClassifier
from PIL import Image
from sklearn.ensemble import AdaBoostClassifier

from common import HAARVEST, Word, arguments, output_of, run

ALGORITHMS = ["discrete", "real", "wald", "float", "tcacu"]
Split = tuple[Path, Path]


def write_lines(path: Path, lines: Iterable[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def link_split(classes: dict[str, list[Path]], folder: Path) -> Split:
    """Every fifth file of each class, from the first, is for testing."""
    for name, files in classes.items():
        for number, file in enumerate(files):
            link = folder / ("train" if number % 5 else "test") / name / file.name
            link.parent.mkdir(parents=True, exist_ok=True)
            if not link.exists():
                link.symlink_to(file)
    return folder / "train", folder / "test"


class Bench:
    def __init__(self, args: argparse.Namespace) -> None:
        self.threads: int = args.threads
        self.data: Path = args.shared / "data"
        self.work: Path = args.work / "classifiers"
        self.work.mkdir(parents=True, exist_ok=True)

    def spambase(self) -> Split:
        rows = (self.data / "tabular/spambase.csv").read_text().split()
        kept = (row for number, row in enumerate(rows) if number % 3)
        return (
            write_lines(self.work / "spam-train.csv", kept),
            write_lines(self.work / "spam-test.csv", rows[::3]),
        )

    def letters(self) -> Split:
        header, *rows = (self.data / "tabular/letter-recognition.data").read_text().splitlines()
        return (
            write_lines(self.work / "letters-train.csv", [header, *rows[:16000]]),
            write_lines(self.work / "letters-test.csv", [header, *rows[16000:]]),
        )

    def digits(self) -> Split:
        folder = self.data / "usps"
        return folder / "train-images-idx3-ubyte", folder / "test-images-idx3-ubyte"

    def smiles(self) -> Split:
        folder = self.data / "expression-smiles"
        classes = {name: sorted((folder / name).iterdir()) for name in ("non-smile", "smile")}
        return link_split(classes, self.work / "smiles")

    def faces(self) -> Split:
        """Caltech faces against random squares, each from another background, at 24x24."""
        rng = random.Random(1)
        sources = {
            "face": sorted((self.data / "faces-caltech-36/img").iterdir())[:2000],
            "background": sorted((self.data / "backgrounds/urtho").iterdir())[:2000],
        }
        classes: dict[str, list[Path]] = {}
        for name, files in sources.items():
            (self.work / name).mkdir(exist_ok=True)
            classes[name] = [self.work / name / f"{file.stem}.png" for file in files]
            for file, target in zip(files, classes[name], strict=True):
                picture = Image.open(file)
                x, y, side = 3, 2, 30
                if name == "background":
                    side = rng.randint(min(picture.size) // 4, min(picture.size))
                    x, y = (rng.randint(0, length - side) for length in picture.size)
                picture.crop((x, y, x + side, y + side)).resize((24, 24)).save(target)
        return link_split(classes, self.work / "faces")

    def fit(self, split: Split, *options: Word) -> dict[str, Any]:
        model = self.work / "model.json"
        command = [HAARVEST, "fit", split[0], "-o", model, "--threads", self.threads, *options]
        cost = run(command, self.work / "fit.log")
        result = json.loads(output_of([HAARVEST, "eval", model, split[1], "--format=json"]))
        return {**result, "seconds": cost.seconds, "model": json.loads(model.read_text())}

    def accuracy(self) -> None:
        for learner in ("tree", "stump"):
            errors = {
                name: self.fit(self.spambase(), "--boost", name, "--learner", learner)["error"]
                for name in [*ALGORITHMS, "gentle", "logit"]
            }
            print(f"Spambase, {learner}:", *(f"{n} {100 * e:.1f}%" for n, e in errors.items()))
        for name, split, options in [
            ("USPS", self.digits(), []),
            ("smiles", self.smiles(), []),
            ("letters", self.letters(), ["--label=Letter"]),
        ]:
            result = self.fit(split, *options)
            print(f"{name}: {100 * result['error']:.2f}% in {result['seconds']:.0f} s", flush=True)

    def compare(self) -> None:
        print("| Task | Learner | Algorithm | Error, % | To target | Evaluated | Seconds |")
        print("|---|---|---|---|---|---|---|")
        for task, split, rounds, target in [
            ("faces", self.faces(), 100, 0.005),
            ("smiles", self.smiles(), 200, 0.04),
            ("digits", self.digits(), 50, 0.02),
        ]:
            for learner in ("stump", "bins"):
                for algorithm in ALGORITHMS:
                    options: list[Word] = ["--learner", learner, "--boost", algorithm]
                    options += ["--rounds", rounds, "--jitter=0"]
                    row = self.compare_one(split, options, target)
                    print(f"| {task} | {learner} | {algorithm} | {row} |", flush=True)

    def compare_one(self, split: Split, options: list[Word], target: float) -> str:
        runs, needed = [], []
        for seed in (1, 2, 3):
            runs.append(result := self.fit(split, *options, "--seed", seed))
            errors = result["model"]["training_errors"]
            reached = next((i + 1 for i, error in enumerate(errors) if error <= target), None)
            if reached and "float" in options:  # Its rounds are not its learners.
                shorter = self.fit(split, *options, "--seed", seed, "--target-error", target)
                needed.append(shorter["learners"])
            elif reached:
                sequences = result["model"]["sequences"]
                needed.append(sum(min(reached, len(each["members"])) for each in sequences))

        def average(key: str) -> float:
            return float(mean(result[key] for result in runs))

        to_target = f"{mean(needed):.0f}" if len(needed) == len(runs) else "-"
        return (
            f"{100 * average('error'):.1f} | {to_target} | "
            f"{average('learners_per_sample'):.0f} | {average('learners'):.0f} | "
            f"{average('seconds'):.1f}"
        )

    def time_stumps(self, rows: int, rounds: int) -> tuple[Any, Any, float, float]:
        """Fits from a matrix in memory, as the peers do."""
        rng = np.random.default_rng(1)
        values = rng.standard_normal((rows, 100), dtype=np.float32)
        labels = values[:, :20].sum(axis=1) + values[:, 0] ** 2 + rng.standard_normal(rows) > 1
        matrix = self.work / "matrix.f32"
        np.column_stack([values, labels.astype(np.float32)]).tofile(matrix)
        log = self.work / "speed.log"
        cost = run([HAARVEST.with_name("bench_fit"), matrix, 100, rounds, self.threads], log)
        matrix.unlink()
        seconds, error = map(float, log.read_text().split())
        print(f"haarvest, {rows} rows: {seconds:.2f} s, {cost.peak_megabytes:.0f} MB, {error:.3f}")
        return values, labels, seconds, cost.peak_megabytes

    def speed(self) -> None:
        rounds = 100
        values, labels, ours, memory = self.time_stumps(100_000, rounds)
        for name, peer in {
            "LightGBM": LGBMClassifier(
                n_estimators=rounds, max_depth=1, learning_rate=1, n_jobs=self.threads, verbose=-1
            ),
            "scikit-learn": AdaBoostClassifier(n_estimators=rounds),
        }.items():
            start = time.perf_counter()
            peer.fit(values, labels)
            seconds = time.perf_counter() - start
            error = 1 - peer.score(values, labels)
            print(f"{name}: {seconds:.2f} s, {error:.3f}; {seconds / ours:.1f} times ours")
        *_, larger, more_memory = self.time_stumps(1_000_000, rounds)
        print(f"ten times the rows: {larger / ours:.1f}x time, {more_memory / memory:.1f}x memory")


def main() -> None:
    parser = arguments(__doc__)
    parts = ["accuracy", "compare", "speed"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    args = parser.parse_args()
    for part in args.parts:
        getattr(Bench(args), part)()


if __name__ == "__main__":
    main()
