"""Makes the face model's training data from the downloads that README.md lists.

OUTPUT gets faces.txt, with its crops in faces/, and backgrounds/. YuNet labels the faces, and finds
those to cover in the backgrounds. It needs NumPy and cv2 5.
"""

import argparse
import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from sources import Labeller, Numbers, Picture, gray, pictures_in, read, restyled, shrunk, text_page

# A face's box has SIDE pixels, in the middle of a crop of CANVAS. That is over half of the crop, so
# the trainer takes no negatives from it.
SIDE, CANVAS = 40, 56
LEAST_CONFIDENCE = 0.75
# The most yaw, and the least distance between the eyes as a share of theirs from the mouth.
FRONTAL, THREE_QUARTER = (0.22, 0.72), (0.33, 0.58)
# Groups that a model finds less often give several crops of each face, and faces that turn further.
COPIES = {"Black": 10, "White": 2, "Middle Eastern": 2, "60-69": 2, "more than 70": 2}
# The share of the crops that are set against bright surroundings.
BACKLIT = 0.08
# Where YuNet's eyes and mouth lie in a box of the convention, measured on validation faces.
CENTROID, EYES_APART, MOUTH_UNDER = (0.482, 0.458), 0.37, 0.382


@dataclass(frozen=True)
class Source:
    """A folder of backgrounds."""

    folder: str
    longest_side: int
    one_in: int = 1
    across_sheet: int = 1
    rows: tuple[int, int | None] = (0, None)


BACKGROUNDS = [
    Source("flower_photos", 320, one_in=2),
    Source("clothing-dataset-small", 200, across_sheet=2),
    Source("robocup_ml", 512, one_in=4, rows=(150, 500)),
    Source("gb82-image-set/png", 576),
    Source("Sign-Language-Digits-Dataset/Dataset", 80, across_sheet=5),
]
PART_SHEETS = 200
TEXT_PAGES = 120


@dataclass(frozen=True)
class Face:
    """Landmarks in a picture's pixels. Left and right are the picture's."""

    left_eye: Numbers
    right_eye: Numbers
    nose: Numbers
    mouth: Numbers

    @staticmethod
    def of(row: Numbers) -> "Face":
        """From a row of YuNet's."""
        return Face(row[4:6], row[6:8], row[8:10], (row[10:12] + row[12:14]) / 2)

    def across(self) -> float:
        return float(np.linalg.norm(self.right_eye - self.left_eye))

    def down(self) -> float:
        return float(np.linalg.norm(self.mouth - (self.left_eye + self.right_eye) / 2))

    def yaw(self) -> float:
        """How far the nose lies to one side: 0 from the front, and about 0.4 in profile."""
        middle = (self.left_eye + self.right_eye + 2 * self.mouth) / 4
        return abs(float(self.nose[0] - middle[0])) / self.down()

    def is_within(self, most_yaw: float, least_eye_distance: float) -> bool:
        return self.yaw() <= most_yaw and self.across() >= least_eye_distance * self.down()

    def to_canvas(self) -> Numbers:
        """The affine map that puts the face's box in the middle of the canvas.

        Turning brings the eyes together, so they may shrink the box only a little.
        """
        by_height = self.down() / MOUTH_UNDER
        scale = SIDE / ((max(self.across() / EYES_APART, 0.9 * by_height) + by_height) / 2)
        centroid = (self.left_eye + self.right_eye + self.mouth) / 3
        x, y = (CANVAS - SIDE) / 2 + SIDE * np.array(CENTROID) - scale * centroid
        return np.array([[scale, 0, x], [0, scale, y]])


def label(labeller: Labeller, crop: Picture, size: int) -> Face | None:
    """The face in the middle of a portrait, if YuNet is sure of it at this size."""
    row = labeller.middle_face(crop, size)
    return Face.of(row) if row is not None and row[14] >= LEAST_CONFIDENCE else None


def aligned(picture: Picture, face: Face) -> tuple[Numbers, Numbers]:
    """The canvas, with the picture's edges drawn out, and a mask of where the picture is."""
    move = face.to_canvas()
    scale = move[0, 0]
    small = cv2.resize(gray(picture), None, None, scale, scale, cv2.INTER_AREA)
    move[0, 0] = move[1, 1] = 1
    move, size = move.round(), (CANVAS, CANVAS)
    canvas = cv2.warpAffine(small, move, size, borderMode=cv2.BORDER_REPLICATE)
    return canvas.astype(float), cv2.warpAffine(np.ones_like(small), move, size).astype(float)


def with_surroundings(canvas: Numbers, mask: Numbers, portrait: Numbers) -> Numbers:
    """FairFace's crops end inside the box. This lends them a portrait's hair, ears and collar."""
    inside = mask > 0
    portrait = portrait * min(canvas[inside].std() / portrait[inside].std(), 1.2)
    rows, columns = np.flatnonzero(inside.any(axis=1)), np.flatnonzero(inside.any(axis=0))
    places = np.arange(CANVAS)
    nearest = np.ix_(places.clip(rows[0], rows[-1]), places.clip(columns[0], columns[-1]))
    # The difference at the crop's edge is carried outwards, ever more blurred, to hide the seam.
    difference = (canvas - portrait)[nearest]
    near = np.clip(2.5 * cv2.GaussianBlur(mask, None, 2), 0, 1)
    lent = portrait + near * difference + (1 - near) * cv2.GaussianBlur(difference, None, 4)
    return np.where(inside, canvas, lent)


def backlit(canvas: Numbers, rng: np.random.Generator) -> Numbers:
    """A dark head against a bright sky or wall, which then makes most of the window's contrast."""
    y, x = (np.indices(canvas.shape) - CANVAS / 2) / SIDE
    distance = np.hypot((x - rng.normal(0, 0.04)) / rng.uniform(0.44, 0.56), (y + 0.08) / 0.72)
    neck = (abs(x) < rng.uniform(0.25, 0.6)) & (y > 0.3)
    head = cv2.GaussianBlur(((distance < 1) | neck).astype(float), None, rng.uniform(0.6, 1.5))
    dark = canvas * min(rng.uniform(45, 100) / canvas[distance < 0.6].mean(), 1)
    return np.asarray(head * dark + (1 - head) * (rng.uniform(110, 220) + 0.3 * canvas))


def covered(picture: Picture, labeller: Labeller) -> Picture:
    """In gray, with each face painted over."""
    result = gray(picture)
    for row in labeller.find(picture):
        if row[14] >= 0.5:
            x, y, right, bottom = np.maximum([*row[:2], *(row[:2] + row[2:4])], 0).astype(int)
            face = result[y : bottom + 1, x : right + 1]
            face[:] = face.mean()
    return result


def sheets(pictures: Iterable[Picture], across: int) -> Iterator[Picture]:
    """Small pictures side by side, so that they count as much as a photograph does."""
    rest = iter(pictures)
    while len(batch := list(islice(rest, across * across))) == across * across:
        tiles = [cv2.resize(tile, batch[0].shape[1::-1]) for tile in batch]
        yield np.vstack([np.hstack(tiles[i : i + across]) for i in range(0, len(tiles), across)])


def face_parts(crops: list[Path], rng: np.random.Generator) -> Iterator[Picture]:
    """Eyes, mouths, ears and hair: pieces along a crop's edge, too small to hold its face."""
    for path in crops:
        crop, side = gray(read(path)), 100
        corner = [rng.integers(len(crop) - side), rng.choice([0, len(crop) - side])]
        x, y = rng.permutation(corner)
        yield shrunk(crop[y : y + side, x : x + side], 64)


def backgrounds(downloads: Path, labeller: Labeller) -> Iterator[tuple[str, Iterable[Picture]]]:
    for source in BACKGROUNDS:
        paths = pictures_in(downloads / source.folder)[:: source.one_in]
        pictures = (shrunk(read(path)[slice(*source.rows)], source.longest_side) for path in paths)
        joined = sheets(pictures, source.across_sheet)
        yield source.folder.split("/")[0], (covered(sheet, labeller) for sheet in joined)
    rng = np.random.default_rng(1)
    crops = pictures_in(downloads / "fairface/train")[: 25 * PART_SHEETS]
    yield "parts", sheets(face_parts(crops, rng), 5)
    yield "text", (text_page(rng) for _ in range(TEXT_PAGES))


def write_backgrounds(downloads: Path, labeller: Labeller, folder: Path) -> None:
    folder.mkdir()
    rng = np.random.default_rng(2)
    for name, pictures in backgrounds(downloads, labeller):
        for number, picture in enumerate(pictures):
            cv2.imwrite(str(folder / f"{name}-{number:04}.pgm"), restyled(picture, rng))


def write_faces(downloads: Path, labeller: Labeller, output: Path) -> None:
    """Portraits are written whole, so that all but their faces serves as background."""
    (output / "faces").mkdir()
    lines: list[str] = []

    def write(picture: Picture, x: float, y: float, side: float) -> None:
        name = f"faces/{len(lines):05}.pgm"
        cv2.imwrite(str(output / name), picture)
        lines.append(f"{name} 1 {x:.0f} {y:.0f} {side:.0f} {side:.0f}\n")

    margin, lenders = (CANVAS - SIDE) / 2, []
    for path in pictures_in(downloads / "congress-photos/img/200x250"):
        portrait = read(path)
        if face := label(labeller, portrait, 128):
            move = face.to_canvas()
            x, y = (margin - move[:, 2]) / move[0, 0]
            write(gray(portrait), x, y, SIDE / move[0, 0])
            lenders.append(aligned(portrait, face)[0])
    rng = np.random.default_rng(1)
    table = downloads / "fairface/fairface_label_train.csv"
    for row in csv.DictReader(table.read_text().splitlines()):
        crop = read(table.parent / row["file"])
        pose = THREE_QUARTER if row["race"] in COPIES else FRONTAL
        if (face := label(labeller, crop, 64)) and face.is_within(*pose):
            canvas, mask = aligned(crop, face)
            copies = COPIES.get(row["race"], 1) * COPIES.get(row["age"], 1)
            for lender in rng.choice(len(lenders), copies):
                whole = with_surroundings(canvas, mask, lenders[lender])
                whole = backlit(whole, rng) if rng.random() < BACKLIT else whole
                write(restyled(whole, rng), margin, margin, SIDE)
    (output / "faces.txt").write_text("".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("downloads", type=Path)
    parser.add_argument("output", type=Path, help="a folder that does not exist yet")
    args = parser.parse_args()
    if args.output.exists():
        parser.error(f"{args.output} exists; name a new folder")
    labeller = Labeller(args.downloads / "yunet.onnx")
    args.output.mkdir(parents=True)
    write_backgrounds(args.downloads, labeller, args.output / "backgrounds")
    write_faces(args.downloads, labeller, args.output)


if __name__ == "__main__":
    main()
