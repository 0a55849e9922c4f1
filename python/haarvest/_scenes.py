"""Labelled pictures and backgrounds, from files or from memory."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from . import _core
from ._pictures import Channels, Gray, Path, Picture, to_gray

Boxes: TypeAlias = Iterable[Sequence[float]] | NDArray[Any]
Labelled: TypeAlias = Path | Iterable[Picture | tuple[Picture, Boxes]]
Backgrounds: TypeAlias = Path | Iterable[Picture]


def labelled_scenes(
    sources: Labelled,
    channels: Channels | None,
    classes: str | Iterable[str] | None,
    window: object,
) -> _core.Scenes:
    scenes = _core.Scenes()
    names = [classes] if isinstance(classes, str) else [str(name) for name in classes or ()]
    for index, source in enumerate(_listed(sources)):
        if isinstance(source, str | os.PathLike):
            scenes.add_annotations(source, {"classes": names, "window": window})
            continue
        with _located(f"labelled picture {index}") as name:
            if isinstance(source, tuple | list):
                _add_scene(scenes, source, channels, name)
            else:
                scenes.add_crop(_pixels(source, channels), name)
    return scenes


def background_scenes(sources: Backgrounds, channels: Channels | None) -> _core.Scenes:
    scenes = _core.Scenes()
    for index, source in enumerate(_listed(sources)):
        if isinstance(source, str | os.PathLike):
            scenes.add_backgrounds(source)
            continue
        with _located(f"background {index}") as name:
            scenes.add_picture(_pixels(source, channels), name)
    return scenes


def _listed(sources: Any) -> Iterable[Any]:
    return [sources] if isinstance(sources, str | os.PathLike | Image.Image) else sources


@contextmanager
def _located(place: str) -> Iterator[str]:
    try:
        yield place
    except (TypeError, ValueError) as error:
        raise type(error)(f"{place}: {error}") from None


def _pixels(picture: Picture, channels: Channels | None) -> Gray:
    gray = to_gray(picture, channels)
    if gray.size == 0:
        raise ValueError("is empty")
    return gray


def _add_scene(
    scenes: _core.Scenes, pair: Sequence[Any], channels: Channels | None, name: str
) -> None:
    if len(pair) != 2:
        raise ValueError("must be a pair of a picture and its boxes")
    picture, boxes = pair
    if isinstance(picture, str | os.PathLike):
        scenes.add_file(picture)
    else:
        scenes.add_picture(_pixels(picture, channels), name)
    for box in boxes:
        if np.shape(box) != (4,) or not all(map(math.isfinite, box)) or min(box[2:]) <= 0:
            raise ValueError(f"boxes must be a list of (x, y, width, height), but one is {box!r}")
        scenes.add_box(*map(float, box))
