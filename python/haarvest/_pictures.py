"""Every kind of picture, as the gray pixels that the core takes."""

import os
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from . import _core

Path: TypeAlias = str | os.PathLike[str]
Gray: TypeAlias = NDArray[np.uint8]
Picture: TypeAlias = NDArray[Any] | Image.Image | Path
Channels: TypeAlias = Literal["rgb", "bgr", "rgba", "bgra"]


def to_gray(picture: Picture, channels: Channels | None = None) -> Gray:
    """The gray pixels that haarvest sees in a NumPy array, a Pillow image or a picture file.

    An array is uint8, of shape (height, width) or (height, width, 1, 3 or 4). A colour array needs
    `channels`: "bgr" if it is from cv2, and "rgb" from most other libraries. Its alpha is ignored.
    Pillow images and files are taken as a viewer shows them: turned by their EXIF tag, and on white
    where they are transparent.
    """
    if isinstance(picture, np.ndarray):
        return _from_array(picture, channels)
    if isinstance(picture, Image.Image):
        return _from_pillow(picture)
    if isinstance(picture, str | os.PathLike):
        return read_gray(picture)
    hint = " (cv2.imread gives None for a file that it cannot read)" if picture is None else ""
    raise TypeError(
        f"a picture must be a NumPy array, a Pillow image or a path, not {type(picture).__name__}"
        + hint
    )


def read_gray(file: Path) -> Gray:
    with open(file, "rb") as stream:
        try:
            return _from_pillow(Image.open(stream))
        except UnidentifiedImageError:
            raise _core.Error(f"{file}: is no picture; replace it or remove it") from None
        except (OSError, SyntaxError, TypeError, ValueError, Image.DecompressionBombError) as error:
            raise _core.Error(f"{file}: cannot be decoded: {error}") from error


def _from_array(array: NDArray[Any], channels: str | None) -> Gray:
    if array.dtype != np.uint8:
        raise TypeError(
            f"a picture must have dtype uint8, not {array.dtype}; scale it to 0..255 and use "
            ".astype(numpy.uint8)"
        )
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    if array.ndim == 2:
        return array if array.strides[1] == 1 else np.ascontiguousarray(array)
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
    if array.strides[1:] != (array.shape[2], 1):
        array = np.ascontiguousarray(array)
    return _core.to_gray(array, order.startswith("r"))


def _from_pillow(image: Image.Image) -> Gray:
    is_16_bit = image.mode.startswith("I;16") or (image.mode, image.format) == ("I", "PPM")
    image = ImageOps.exif_transpose(image)
    if is_16_bit:
        return (np.asarray(image) >> 8).astype(np.uint8)
    if image.mode in ("I", "F"):
        raise TypeError(f"a Pillow image of mode {image.mode} has no known range; convert it to L")
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return _from_array(np.asarray(image if image.mode == "L" else image.convert("RGB")), "rgb")
