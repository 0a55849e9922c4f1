"""Makes the validation sets on which defaults are chosen. No test set goes into them.

faces:  faces-validation shrunk to faces of 24 to 60 pixels, four times over, turned, noisy and dim;
        and the plate negatives in which a stock cascade sees no face.
plates: the training crops outside annotations-500.txt, pasted into the face backgrounds.
cars:   every fifth training car, pasted likewise; train.txt lists the others.
"""

import random
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from common import STOCK, Box, arguments, read_info, write_info

Picture = NDArray[np.uint8]


def gray(path: Path) -> Picture:
    return np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))


def worn(picture: Picture, rng: random.Random) -> Picture:
    """Dimmer, lower in contrast and noisier."""
    tones = 255 * (picture / 255) ** rng.uniform(0.7, 1.6) * rng.uniform(0.4, 1)
    noise = np.random.default_rng(rng.getrandbits(32)).normal(0, rng.uniform(0, 9), picture.shape)
    return np.asarray(np.clip(tones + noise, 0, 255), dtype=np.uint8)


def turned(picture: Picture, box: Box, degrees: float) -> Picture:
    """About the box's centre."""
    turn = cv2.getRotationMatrix2D((box[0] + box[2] / 2, box[1] + box[3] / 2), degrees, 1)
    return np.asarray(
        cv2.warpAffine(picture, turn, picture.shape[::-1], borderMode=cv2.BORDER_REFLECT)
    )


def make_faces(data: Path, folder: Path, rng: random.Random) -> dict[Path, list[Box]]:
    scenes: dict[Path, list[Box]] = {}
    for path, (box,) in 4 * list(read_info(data / "faces-validation/annotations.txt").items()):
        scale = 24 * 2.5 ** rng.random() / box[2]
        small = cv2.resize(
            turned(gray(path), box, rng.gauss(0, 7)), None, None, scale, scale, cv2.INTER_AREA
        )
        target = folder / f"{len(scenes)}.png"
        cv2.imwrite(str(target), worn(np.asarray(small), rng))
        scenes[target] = [[round(value * scale) for value in box]]
    stock = cv2.CascadeClassifier(str(STOCK / "haarcascades/haarcascade_frontalface_alt2.xml"))
    for path in sorted((data / "plates/neg/images").iterdir())[::2]:
        if len(stock.detectMultiScale(gray(path), 1.2, 1)) == 0:
            scenes[path] = []
    return scenes


def paste_all(
    crops: list[Path], data: Path, folder: Path, widths: tuple[int, int], rng: random.Random
) -> dict[Path, list[Box]]:
    backgrounds = sorted((data / "backgrounds/scenes").iterdir())
    scenes: dict[Path, list[Box]] = {}
    for number, path in enumerate(crops):
        scene = np.array(cv2.resize(gray(backgrounds[number % len(backgrounds)]), (480, 360)))
        crop = gray(path)
        scale = rng.uniform(*widths) / crop.shape[1]
        width, height = round(crop.shape[1] * scale), round(crop.shape[0] * scale)
        x, y = rng.randrange(10, 470 - width), rng.randrange(10, 350 - height)
        scene[y : y + height, x : x + width] = cv2.resize(crop, (width, height))
        scene = turned(scene, [x, y, width, height], rng.gauss(0, 3))
        target = folder / f"{number}.png"
        cv2.imwrite(str(target), worn(np.asarray(cv2.blur(scene, (rng.randint(1, 3),) * 2)), rng))
        scenes[target] = [[x, y, width, height]]
    return scenes


def main() -> None:
    args = arguments(__doc__).parse_args()
    data, rng = args.shared / "data", random.Random(1)
    folders = {name: args.work / "validation" / name for name in ("faces", "plates", "cars")}
    for folder in folders.values():
        folder.mkdir(parents=True, exist_ok=True)
    trained_on = read_info(data / "plates/train/annotations-500.txt")
    plates = [p for p in read_info(data / "plates/train/annotations.txt") if p not in trained_on]
    cars = read_info(data / "uiuc-cars/train/annotations.txt")
    held_cars = list(cars)[::5]
    write_info(folders["cars"] / "train.txt", {p: b for p, b in cars.items() if p not in held_cars})
    for name, scenes in {
        "faces": make_faces(data, folders["faces"], rng),
        "plates": paste_all(plates[:400], data, folders["plates"], (58, 140), rng),
        "cars": paste_all(2 * held_cars, data, folders["cars"], (90, 200), rng),
    }.items():
        write_info(folders[name] / "annotations.txt", scenes)


if __name__ == "__main__":
    main()
