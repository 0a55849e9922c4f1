"""Every kind of picture, as the planes that the core takes."""

import os
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from . import _core
from ._picture_files import read_pixels, shown_pixels

Path: TypeAlias = str | os.PathLike[str]
Gray: TypeAlias = NDArray[np.uint8]
#: Gray pixels, or three planes of them: gray, Cb and Cr.
Planes: TypeAlias = NDArray[np.uint8]
Picture: TypeAlias = NDArray[Any] | Image.Image | Path
Channels: TypeAlias = Literal["rgb", "bgr", "rgba", "bgra"]
#: Gray or colour pixels with no gaps in a row, and whether red comes first.
_Interleaved: TypeAlias = tuple[NDArray[np.uint8], bool]


def to_gray(picture: Picture, channels: Channels | None = None) -> Gray:
    """The gray pixels that haarvest sees in a NumPy array, a Pillow image or a picture file.

    An array is uint8, of shape (height, width) or (height, width, 1, 3 or 4). A colour array needs
    `channels`: "bgr" if it is from cv2, and "rgb" from most other libraries. Its alpha is ignored.
    Pillow images and files are taken as a viewer shows them: turned by their EXIF tag, and on white
    where they are transparent. Those of more than eight bits are scaled as the command line does.
    """
    return to_planes(picture, channels, colour=False)


def to_planes(picture: Picture, channels: Channels | None = None, *, colour: bool = True) -> Planes:
    """The same, with the colour too if there is any and it is wanted."""
    pixels, red_first = _interleaved(picture, channels)
    return pixels if pixels.ndim == 2 else _core.to_planes(pixels, red_first, colour)


def to_pillow(picture: Picture, channels: Channels | None = None) -> Image.Image:
    """A copy in RGB."""
    pixels, red_first = _interleaved(picture, channels)
    if pixels.ndim == 3:
        pixels = pixels[:, :, :3] if red_first else pixels[:, :, 2::-1]
    return Image.fromarray(pixels).convert("RGB")


def _interleaved(picture: Picture, channels: Channels | None) -> _Interleaved:
    if isinstance(picture, np.ndarray):
        return _from_array(picture, channels)
    if isinstance(picture, Image.Image):
        return _from_array(shown_pixels(picture), "rgb")
    if isinstance(picture, str | os.PathLike):
        return _from_array(read_pixels(picture), "rgb")
    hint = " (cv2.imread gives None for a file that it cannot read)" if picture is None else ""
    raise TypeError(
        f"a picture must be a NumPy array, a Pillow image or a path, not {type(picture).__name__}"
        + hint
    )


def _from_array(array: NDArray[Any], channels: str | None) -> _Interleaved:
    if array.dtype != np.uint8:
        raise TypeError(
            f"a picture must have dtype uint8, not {array.dtype}; scale it to 0..255 and use "
            ".astype(numpy.uint8)"
        )
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    if array.ndim == 2:
        return array if array.strides[1] == 1 else np.ascontiguousarray(array), True
    if array.ndim != 3 or array.shape[2] not in (3, 4):
        raise ValueError(
            "a picture must have shape (height, width) or (height, width, 3 or 4), "
            f"not {array.shape}"
        )
    order = str(channels).lower()
    if order not in ("rgb", "bgr", "rgba", "bgra"):
        raise ValueError(
            "a colour array needs channels='bgr' (as from cv2) or channels='rgb' (as from most "
            f"other libraries), not {channels!r}"
        )
    if array.shape[2] == 3 and array.strides[1:] == (3, -1):  # As from picture[:, :, ::-1].
        return array[:, :, ::-1], not order.startswith("r")
    if array.strides[1:] != (array.shape[2], 1):
        array = np.ascontiguousarray(array)
    return array, order.startswith("r")
