"""Every kind of picture, as the planes that the core takes."""

import os
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from . import _core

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


def to_rgb(picture: Picture, channels: Channels | None = None) -> NDArray[np.uint8]:
    pixels, red_first = _interleaved(picture, channels)
    if pixels.ndim == 2:
        return np.dstack([pixels] * 3)
    return np.ascontiguousarray(pixels[:, :, :3] if red_first else pixels[:, :, 2::-1])


def _shown_pixels(image: Image.Image) -> NDArray[np.uint8]:
    """Gray or RGB, turned by the EXIF tag, and on white where transparent."""
    is_16_bit = image.mode.startswith("I;16") or (
        image.mode == "I" and image.format in ("PPM", "PNG")
    )
    image.load()
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:  # It copies even an upright one.
        image = ImageOps.exif_transpose(image)
    if is_16_bit or image.mode in ("I", "F"):
        white = 65535 if is_16_bit else int(image.mode == "F")
        return _core.to_eight_bits(np.ascontiguousarray(image, np.float32), white)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode in ("L", "RGB") else image.convert("RGB"))


def _interleaved(picture: Picture, channels: Channels | None) -> _Interleaved:
    if isinstance(picture, np.ndarray):
        return _from_array(picture, channels)
    if isinstance(picture, Image.Image):
        return _from_array(_shown_pixels(picture), "rgb")
    if isinstance(picture, str | os.PathLike):
        os.stat(picture)  # For Python's own errors, such as FileNotFoundError.
        return _from_array(_core.read_pixels(picture), "rgb")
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
