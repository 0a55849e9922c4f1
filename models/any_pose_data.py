"""Labels the pictures from which face-any-pose learns: any_pose_data.py DOWNLOADS DATA.pickle

README.md lists the downloads. YuNet finds the faces. It needs NumPy and cv2 5.
"""

import pickle
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from any_pose_scenes import SURE, Scene, Sources, faces_of, overlaps
from sources import Labeller, Numbers, Picture, pictures_in, read, shrunk, text_page

# Each folder's longest side, and one in how many of its pictures is taken.
PHOTOGRAPHS = {
    "18f/assets": (1024, 1),
    "codefor/static": (1024, 1),
    "open-images": (1024, 1),
    "streets": (1024, 1),
    "road-signs": (400, 1),
    "codec-corpus/clic2025": (1280, 1),
    "codec-corpus/kodak": (768, 1),
    "gb82-image-set/png": (576, 1),
    "congress-photos/img/200x250": (250, 1),
    "flower_photos": (320, 2),
    "clothing-dataset-small": (200, 3),
    "robocup_ml": (640, 12),
}
VALIDATION_SIDE = 1024
# These name terms of their own, which ask for more than credit.
LEFT_OUT = {"cfgsummit23-cfg", "cfgsummit23-gruppen", "summit2023", "rathaus-muc"}
LEFT_OUT |= {"hamburg", "heilbronn", "ulm"}
LEAST_SIDE = 100
CROP_SIDE = 112
TEXT_PAGES = 60
# Under this, YuNet has seen nothing.
FAINTEST = 0.2


def label_scene(labeller: Labeller, picture: Picture) -> Numbers:
    """A second look, mirrored and at another size, has an equal say in each face's confidence."""
    first = faces_of(labeller.find(picture))
    if first[:, SURE].max(initial=0) < 0.4:
        return first
    scale = 1.5 if np.median(first[:, 2]) < 40 else 0.6
    rows = labeller.find(np.asarray(cv2.resize(picture[:, ::-1], None, None, scale, scale)))
    rows[:, :14] /= scale
    rows[:, 0] += rows[:, 2]
    across = [0, *range(4, 14, 2)]
    rows[:, across] = picture.shape[1] - rows[:, across]
    second = faces_of(rows)
    shares = overlaps(first, second)
    for face, own in zip(first, shares, strict=True):
        agreed = own.max(initial=0) > 0.4
        face[:] = (face + second[own.argmax()]) / 2 if agreed else face
        face[SURE] /= 1 if agreed else 2
    second[:, SURE] /= 2
    return np.vstack([first, second[shares.max(axis=0, initial=0) <= 0.4]])


def photographs(job: tuple[Path, list[Path], int]) -> list[Scene]:
    downloads, paths, side = job
    labeller = Labeller(downloads / "yunet.onnx", FAINTEST)
    # The web sites hold a few files that are damaged.
    decoded = (cv2.imread(str(path)) for path in paths if path.stem not in LEFT_OUT)
    pictures = (shrunk(np.asarray(picture), side) for picture in decoded if picture is not None)
    return [Scene(p, label_scene(labeller, p)) for p in pictures if min(p.shape[:2]) >= LEAST_SIDE]


def crops(job: tuple[Path, list[Path], int]) -> list[Scene]:
    """Each of FairFace's crops is a face, however unsure YuNet is. Few have no box at all."""
    downloads, paths, side = job
    labeller, scenes = Labeller(downloads / "yunet.onnx", FAINTEST), []
    for path in paths:
        crop = shrunk(read(path), side)
        row = labeller.middle_face(crop, 64)
        if row is not None and row[3] > 0.6 * side:
            row[14] = 1
            scenes.append(Scene(crop, faces_of(row[None])))
    return scenes


def jobs(
    downloads: Path, folder: str, side: int, one_in: int = 1
) -> Iterator[tuple[Path, list[Path], int]]:
    paths = pictures_in(downloads / folder)[::one_in]
    return ((downloads, paths[i : i + 100], side) for i in range(0, len(paths), 100))


def main() -> None:
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    cv2.setNumThreads(0)  # Its threads do not survive a fork.
    downloads, rng = Path(sys.argv[1]), np.random.default_rng(1)
    hands = pictures_in(downloads / "Sign-Language-Digits-Dataset/Dataset")
    sources = Sources(hands=[Scene(shrunk(read(path), 100)) for path in hands])
    with ProcessPoolExecutor() as pool:
        for folder, (side, one_in) in PHOTOGRAPHS.items():
            for scenes in pool.map(photographs, jobs(downloads, folder, side, one_in)):
                sources.scenes += scenes
        for scenes in pool.map(photographs, jobs(downloads, "validation", VALIDATION_SIDE)):
            sources.validation += scenes
        for scenes in pool.map(crops, jobs(downloads, "fairface/train", CROP_SIDE)):
            sources.crops += scenes
    sources.scenes += [Scene(np.dstack(3 * [text_page(rng)])) for _ in range(TEXT_PAGES)]
    with open(sys.argv[2], "wb") as file:
        pickle.dump(sources, file)


if __name__ == "__main__":
    main()
