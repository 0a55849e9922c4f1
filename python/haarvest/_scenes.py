"""Labelled pictures and backgrounds, from files or from memory."""

import math
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from . import _core
from ._pictures import Channels, Path, Picture, Planes, to_planes

Boxes: TypeAlias = Iterable[Sequence[float | str]] | NDArray[Any]
Labelled: TypeAlias = Path | Iterable[Picture | tuple[Picture, Boxes]]
Backgrounds: TypeAlias = Path | Iterable[Picture]
Unlabelled: TypeAlias = Literal["background", "skip"] | None


def labelled_scenes(
    sources: Labelled,
    channels: Channels | None,
    classes: str | Iterable[str] | None,
    *,
    for_training: bool,
    **options: object,
) -> _core.Scenes:
    """`options` say how to read a set: its window, split, pictures and so on."""
    scenes = _core.Scenes()
    names = [classes] if isinstance(classes, str) else [str(name) for name in classes or ()]
    for index, source in enumerate(_listed(sources)):
        if isinstance(source, str | os.PathLike):
            scenes.add_annotations(source, for_training, {"classes": names, **options})
            continue
        with _located(f"labelled picture {index}") as name:
            if isinstance(source, tuple | list):
                _add_scene(scenes, source, channels, name)
            else:
                scenes.add_crop(_pixels(source, channels), name)
    if left_out := scenes.passed_over:
        message = f"passing over {len(left_out)} of the boxes or pictures, such as {left_out[0]}"
        warnings.warn(message, stacklevel=3)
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


def _pixels(picture: Picture, channels: Channels | None) -> Planes:
    planes = to_planes(picture, channels)
    if planes.size == 0:
        raise ValueError("is empty")
    return planes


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
    for given in boxes:
        named = isinstance(given, tuple | list) and len(given) == 5 and isinstance(given[4], str)
        box, class_name = (given[:4], given[4]) if named else (given, "")
        if np.shape(box) != (4,) or not all(map(math.isfinite, box)) or min(box[2:]) <= 0:
            raise ValueError(f"boxes must be a list of (x, y, width, height), but one is {box!r}")
        x, y, width, height = map(float, box)
        scenes.add_box(x, y, width, height, class_name)
