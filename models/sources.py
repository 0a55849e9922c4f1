"""What the recipes of both face models do with their pictures: read, label and restyle them."""

import string
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
Numbers = NDArray[np.float64]

# The shares of the pictures that are restyled.
OVEREXPOSED, PRINTED, DRAWN = 0.1, 0.08, 0.05


class Labeller:
    def __init__(self, file: Path, least_confidence: float = 0.3) -> None:
        self.network = cv2.FaceDetectorYN.create(str(file), "", (96, 96), least_confidence)

    def find(self, picture: Picture) -> Numbers:
        """A row for each face: its box, five landmarks and a confidence."""
        self.network.setInputSize((picture.shape[1], picture.shape[0]))
        rows = self.network.detect(picture)[1]
        return np.array([] if rows is None else rows, np.float64).reshape(-1, 15)

    def middle_face(self, crop: Picture, size: int) -> Numbers | None:
        """The row of the face in the middle of a portrait, which is shrunk to this size."""
        margin = 16
        small = shrunk(crop, size)
        rows = self.find(cv2.copyMakeBorder(small, *[margin] * 4, cv2.BORDER_CONSTANT))
        if len(rows) == 0:
            return None
        off_centre = np.linalg.norm(rows[:, :2] + rows[:, 2:4] / 2 - size / 2 - margin, axis=1)
        row: Numbers = rows[off_centre.argmin()]
        row[[0, 1, *range(4, 14)]] -= margin
        row[:14] *= max(crop.shape) / size
        return row


def read(path: Path) -> Picture:
    picture = cv2.imread(str(path))
    if picture is None:
        raise SystemExit(f"{path}: cannot be read as a picture")
    return np.asarray(picture)


def pictures_in(folder: Path) -> list[Path]:
    paths = sorted(p for p in folder.rglob("*") if p.suffix.lower() in (".jpg", ".jpeg", ".png"))
    if not paths:
        raise SystemExit(f"{folder}: holds no pictures; README.md says what belongs there")
    return paths


def gray(picture: Picture) -> Picture:
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY))


def shrunk(picture: Picture, longest: int) -> Picture:
    scale = min(longest / max(picture.shape), 1)
    return np.asarray(cv2.resize(picture, None, None, scale, scale, cv2.INTER_AREA))


def restyled(picture: Picture | Numbers, rng: np.random.Generator) -> Picture:
    """Now and then as if overexposed, printed hard or drawn, which few of the sources are."""
    tones = picture.astype(float).clip(0, 255)
    top, left = np.array(tones.shape[:2]) // 4
    middle = tones[top:-top, left:-left]
    style = rng.random()
    if style < OVEREXPOSED:
        tones *= 255 / max(np.percentile(middle, rng.uniform(35, 85)), 1)
    elif style < OVEREXPOSED + PRINTED:
        black, white = np.percentile(middle, [rng.uniform(3, 25), rng.uniform(45, 85)])
        tones = (tones - black) * 255 / max(white - black, 1)
    elif style < OVEREXPOSED + PRINTED + DRAWN:
        lines = (tones + 8) / (cv2.GaussianBlur(tones, None, rng.uniform(1.5, 4)) + 8)
        tones = 255 * lines ** rng.uniform(1.5, 3)
    return tones.round().clip(0, 255).astype(np.uint8)


def text_page(rng: np.random.Generator) -> Picture:
    paper, ink = rng.permutation([rng.integers(150, 256), rng.integers(0, 90)]).tolist()
    page, y = np.full((300, 400), paper, np.uint8), 0
    letters = list(string.ascii_letters + string.digits + 2 * string.punctuation + 16 * " ")
    while y < len(page):
        size, font = 0.3 * 4 ** rng.random() ** 2, int(rng.integers(8))
        y += round(size * rng.uniform(22, 36))
        line = "".join(rng.choice(letters, 90))
        cv2.putText(page, line, (0, y), font, size, ink, int(rng.integers(1, 3)), cv2.LINE_AA)
    return page
