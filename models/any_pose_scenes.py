"""Pictures with their faces, and views of them at another size and angle."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from sources import Numbers, Picture

# A face is a row: its centre, its width and height, the middle of its eyes and of its mouth, how
# far its nose lies to the right, and how sure the label is.
CENTRE, SIDES, EYES, MOUTH, YAW, SURE = slice(0, 2), slice(2, 4), slice(4, 6), slice(6, 8), 8, 9
# A face that is less sure is neither learnt nor held against the model.
SURE_ENOUGH = 0.6


def faces_of(rows: Numbers) -> Numbers:
    """From YuNet's rows."""
    eyes, mouth = (rows[:, 4:6] + rows[:, 6:8]) / 2, (rows[:, 10:12] + rows[:, 12:14]) / 2
    down = np.maximum(np.linalg.norm(mouth - eyes, axis=1), 1)
    yaw = (rows[:, 8] - (eyes + mouth)[:, 0] / 2) / down
    centre = rows[:, :2] + rows[:, 2:4] / 2
    return np.column_stack([centre, np.maximum(rows[:, 2:4], 1), eyes, mouth, yaw, rows[:, 14]])


def corners(boxes: Numbers) -> tuple[Numbers, Numbers]:
    return boxes[:, CENTRE] - boxes[:, SIDES] / 2, boxes[:, CENTRE] + boxes[:, SIDES] / 2


def overlaps(boxes: Numbers, others: Numbers) -> Numbers:
    """Intersection over union, with a row for each box and a column for each of the others."""
    (start, end), (other_start, other_end) = corners(boxes), corners(others)
    sides = np.minimum(end[:, None], other_end) - np.maximum(start[:, None], other_start)
    common = sides.clip(0).prod(axis=2)
    areas = boxes[:, SIDES].prod(axis=1)[:, None] + others[:, SIDES].prod(axis=1)
    return np.asarray(common / (areas - common))


def size_of(face: Numbers) -> float:
    return math.sqrt(face[2] * face[3])


@dataclass
class Scene:
    pixels: Picture
    faces: Numbers = field(default_factory=lambda: np.zeros((0, SURE + 1)))
    halvings: list[Picture] = field(default_factory=list)

    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    def octave(self, number: int) -> Picture:
        while len(self.halvings) < number:
            finer = self.octave(len(self.halvings))
            even = finer[: len(finer) // 2 * 2, : finer.shape[1] // 2 * 2]
            self.halvings.append(np.asarray(cv2.resize(even, None, None, 0.5, 0.5, cv2.INTER_AREA)))
        return self.halvings[number - 1] if number else self.pixels

    def view(self, move: Numbers, size: tuple[int, int]) -> "Scene":
        """Through an affine map, sampled as the detector samples: edges are repeated."""
        (a, b, x), (c, d, y) = move.tolist()
        turn = a * d - b * c
        number = max(min(int(-math.log2(abs(turn)) / 2), min(self.size()).bit_length() - 2), 0)
        k = 1 << number
        between_centres = [
            [k * a, k * b, x + (k * (a + b) - 1) / 2],
            [k * c, k * d, y + (k * (c + d) - 1) / 2],
        ]
        pixels = cv2.warpAffine(
            self.octave(number), np.array(between_centres), size, borderMode=cv2.BORDER_REPLICATE
        )
        faces = self.faces.copy()
        if len(faces):
            points = self.faces[:, :YAW].reshape(-1, 2) @ move[:, :2].T + move[:, 2]
            faces[:, :YAW] = points.reshape(-1, YAW)
            # A face is an ellipse, so its box grows less than a turned rectangle's.
            faces[:, SIDES] = np.sqrt(self.faces[:, SIDES] ** 2 @ move[:, :2].T ** 2)
            faces[:, YAW] *= math.copysign(1, turn)
            near = abs(2 * faces[:, CENTRE] - size) < faces[:, SIDES] + size
            faces = faces[near.all(axis=1)]
        return Scene(np.asarray(pixels), faces)


@dataclass
class Sources:
    scenes: list[Scene] = field(default_factory=list)
    crops: list[Scene] = field(default_factory=list)
    hands: list[Scene] = field(default_factory=list)
    validation: list[Scene] = field(default_factory=list)
