"""What the benchmark scripts share: paths, timing and the independent scorer."""

import argparse
import os
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HAARVEST = ROOT / "build" / "bin" / "haarvest"

STOCK = Path("/usr/share/opencv4")

Box = list[int]
Word = str | int | float | Path


@dataclass(frozen=True)
class Cost:
    """What a whole process took."""

    seconds: float
    peak_megabytes: float


def arguments(description: str | None) -> argparse.ArgumentParser:
    """The options that every benchmark takes."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("shared", type=full_path, help="folder that holds data/ and tools/")
    parser.add_argument("--work", type=full_path, default=ROOT / "build" / "bench-work")
    parser.add_argument("--threads", type=int, default=2)
    return parser


def full_path(text: str) -> Path:
    return Path(text).resolve()


def run(command: Sequence[Word], log: Path) -> Cost:
    """Runs a command to its end, with its output in `log`."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("w") as sink:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=sink, stderr=sink)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{command[0]} failed: see {log}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def output_of(command: Sequence[Word]) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def recall(shared: Path, truth: Path, detections: Path, at: Sequence[int]) -> list[float]:
    """Percent of objects found at each count of false detections, by the independent scorer."""
    text = output_of([sys.executable, shared / "tools/score.py", truth, detections, "--at", *at])
    return [float(percent) for percent in re.findall(r"([\d.]+)% at", text)]


def recall_in_opencv(shared: Path, cascade: Path, truth: Path, at: Sequence[int]) -> list[float]:
    """The same for a cascade run by OpenCV's detector; needs cv2 4.x in this interpreter."""
    detections = cascade.with_suffix(".csv")
    script = shared / "tools/opencv_detect.py"
    detections.write_text(output_of([sys.executable, "-B", script, cascade, truth]))
    return recall(shared, truth, detections, at)


def percents(values: Sequence[float]) -> str:
    return " / ".join(f"{value:.1f}" for value in values)


def read_info(path: Path) -> dict[Path, list[Box]]:
    scenes = {}
    for line in path.read_text().splitlines():
        name, _count, *words = line.split()
        numbers = [int(word) for word in words]
        scenes[path.parent / name] = [numbers[i : i + 4] for i in range(0, len(numbers), 4)]
    return scenes


def write_info(path: Path, scenes: dict[Path, list[Box]]) -> None:
    lines = (
        " ".join(map(str, [picture, len(boxes), *(value for box in boxes for value in box)]))
        for picture, boxes in scenes.items()
    )
    path.write_text("\n".join(lines) + "\n")
