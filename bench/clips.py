"""Generated clips of faces that ride past the camera, with their true boxes."""

import csv
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from common import HAARVEST, output_of

Pixels = NDArray[np.uint8]
Tracks = dict[int, dict[int, tuple[float, float, float, float]]]  # Boxes by frame, and then id.

LENGTH, BREADTH = 480, 200  # Of the frame, along the motion and across it.
OBJECTS = 24
SPEEDS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1.0)
RATES = (5, 10, 15, 25, 30, 60)


def clear_faces(shared: Path, count: int = 16) -> list[Pixels]:
    """The MIT+CMU faces that `face` is surest of, so that few misses are the detector's."""
    folder = shared / "data/mit-cmu-test"
    found = output_of([HAARVEST, "detect", "face", folder, "--format", "csv", "--min-size", 70])
    faces = []
    for row in sorted(csv.DictReader(found.splitlines()), key=lambda row: -float(row["score"])):
        x, y, side = (int(row[name]) for name in ("x", "y", "width"))
        picture = np.asarray(cv2.imread(row["image"], cv2.IMREAD_GRAYSCALE), np.uint8)
        rim = side // 8
        face = picture[max(y - rim, 0) : y + side + rim, max(x - rim, 0) : x + side + rim]
        if face.shape == (side + 2 * rim,) * 2:
            faces.append(face)
    return faces[:count]


@dataclass(frozen=True)
class Belt:
    """Lengths along the belt are in widths of an object."""

    seed: int
    speed: float  # In a frame.
    rate: int
    width: int  # In pixels.
    gaps: tuple[float, float]  # The least and most from one centre to the next.
    lanes: tuple[int, ...]  # Each one's direction.
    upright: bool  # Whether the motion is.
    alike: bool  # Whether all objects look the same.
    moving_ground: bool
    starts_full: bool
    pillar: tuple[int, int]  # Its start and width, in pixels.
    lines: tuple[int, ...]
    pace: tuple[float, ...] = (1,)  # Shares of the speed, in turn from frame to frame.

    @staticmethod
    def drawn(seed: int, speeds: tuple[float, ...] = SPEEDS) -> "Belt":
        random = np.random.default_rng(seed)
        width = int(random.integers(44, 64))
        gap = float(random.uniform(1.2, 3.5))
        pillar_width = int(width * random.uniform(0.4, 1.6)) * int(random.random() < 0.5)
        return Belt(
            seed,
            speeds[seed % len(speeds)],
            int(random.choice(RATES)),
            width,
            (gap, gap + float(random.choice([0, 1.5]))),
            [(1,), (-1,), (1, -1), (1, 1)][random.integers(4)],
            upright=random.random() < 0.3,
            alike=random.random() < 0.4,
            moving_ground=random.random() < 0.3,
            starts_full=random.random() < 0.4,
            pillar=(int(LENGTH * random.uniform(0.4, 0.6)) - pillar_width // 2, pillar_width),
            lines=(LENGTH // 2, int(random.integers(2, 50)), LENGTH - int(random.integers(2, 50))),
        )

    def line_options(self) -> list[str]:
        ends = "0,{0},{1},{0}" if self.upright else "{0},0,{0},{1}"
        return [f"--line={at}={ends.format(at, BREADTH)}" for at in self.lines]

    def way(self, length: float) -> NDArray[np.float64]:
        """In pixels, by frame, until it is over the length."""
        steps = self.speed * self.width * np.array(self.pace, float)
        way = np.cumsum([0, *np.tile(steps, int(length / steps.sum()) + 1)])
        return way[: np.searchsorted(way, length) + 1]

    def places(self) -> list[tuple[NDArray[np.float64], int]]:
        """For each object: its centre along the frame in each frame, and across it."""
        random = np.random.default_rng(self.seed + 1)
        count = OBJECTS // len(self.lanes)
        lead = LENGTH * 0.9 if self.starts_full else -self.width * random.uniform(0.5, 2)
        starts = [
            lead - self.width * (np.cumsum(random.uniform(*self.gaps, count)) - self.gaps[0])
            for _ in self.lanes
        ]
        way = self.way(LENGTH + self.width - np.min(starts))
        objects = []
        for lane, (direction, firsts) in enumerate(zip(self.lanes, starts, strict=True)):
            for first in firsts:
                across = BREADTH * (2 * lane + 1) // (2 * len(self.lanes))
                across += 0 if self.alike else int(random.integers(-8, 9))
                objects.append((first + way if direction > 0 else LENGTH - first - way, across))
        return objects

    def crossings(self, line: int) -> tuple[int, int]:
        """Forward and backward."""
        ends = [(along[0] > line, along[-1] > line) for along, _ in self.places()]
        return ends.count((False, True)), ends.count((True, False))

    def truth(self) -> Tracks:
        """Of the objects that are more than half in sight."""
        tracks: Tracks = {}
        side = 0.8 * self.width
        start, width = self.pillar
        for number, (along, across) in enumerate(self.places()):
            for frame, at in enumerate(along):
                hidden = min(at + side / 2, start + width) - max(at - side / 2, start)
                if 0 < at < LENGTH and hidden < side / 2:
                    x, y = (across, at) if self.upright else (at, across)
                    tracks.setdefault(frame, {})[number] = (x - side / 2, y - side / 2, side, side)
        return tracks

    def write(self, file: Path, faces: list[Pixels]) -> None:
        random = np.random.default_rng(self.seed + 2)
        coarse = random.integers(80, 150, (BREADTH // 10, LENGTH // 10), dtype=np.uint8)
        ground = cv2.resize(coarse, (LENGTH, BREADTH), interpolation=cv2.INTER_CUBIC)
        start, width = self.pillar
        pillar = np.kron(random.integers(150, 230, (BREADTH // 20, 8)), np.ones((20, 20)))
        objects = self.places()
        choice = random.integers(len(faces), size=1 if self.alike else len(objects))
        sized = [
            cv2.resize(faces[i], (self.width,) * 2, interpolation=cv2.INTER_AREA) for i in choice
        ]
        grain = random.normal(0, 2, (7, BREADTH, LENGTH))
        size = (BREADTH, LENGTH) if self.upright else (LENGTH, BREADTH)
        writer = cv2.VideoWriter(str(file), cv2.VideoWriter.fourcc(*"mp4v"), self.rate, size, False)
        for number in range(len(objects[0][0])):
            moved = round(objects[0][0][number] - objects[0][0][0]) * self.moving_ground
            frame = np.roll(ground, moved, axis=1)
            for index, (along, across) in enumerate(objects):
                face = sized[index % len(sized)]
                left, top = round(along[number] - self.width / 2), across - self.width // 2
                first, end = max(left, 0), min(left + self.width, LENGTH)
                if first < end:
                    part = (face.T if self.upright else face)[:, first - left : end - left]
                    frame[top : top + self.width, first:end] = part
            frame[:, start : start + width] = pillar[:, :width]
            noisy = np.clip(frame + grain[number % len(grain)], 0, 255).astype(np.uint8)
            writer.write(np.ascontiguousarray(noisy.T if self.upright else noisy))
        writer.release()
