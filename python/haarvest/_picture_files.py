"""Picture files and Pillow images, with the pixels that the command line sees."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from . import _core

_Path = str | os.PathLike[str]
_WHITE = 65535


def read_header(file: _Path) -> tuple[int, int, int, int]:
    """The width and height as shown, the EXIF orientation, and the count of pages."""
    with _opened(file) as image:
        tags = Image.Image.getexif(image)  # PNG's own method would decode the picture.
        stated: Any = tags.get(ExifTags.Base.Orientation)
        orientation = int(stated) if stated in range(1, 9) else 1
        width, height = image.size
        if image.format == "TIFF":  # Only some versions of Pillow give its size as shown.
            width, height = tags[ExifTags.Base.ImageWidth], tags[ExifTags.Base.ImageLength]
        if orientation >= 5:
            width, height = height, width
        return width, height, orientation, getattr(image, "n_frames", 1)


def read_pixels(file: _Path) -> NDArray[np.uint8]:
    """As `shown_pixels`."""
    with _opened(file) as image:
        white = _white_of_deep_colour(image)
        if not white:
            return shown_pixels(image)
        samples = _byte_of_each(image, high=True) * 256.0
    with _opened(file) as image:
        samples = np.minimum(
            np.rint((samples + _byte_of_each(image, high=False)) / white * _WHITE), _WHITE
        )
    colour = eight_bits(samples[:, :, :3], _WHITE)
    if samples.shape[2] == 3:
        return colour
    return shown_pixels(
        Image.fromarray(np.dstack([colour, np.rint(samples[:, :, 3] / 257).astype(np.uint8)]))
    )


def shown_pixels(image: Image.Image) -> NDArray[np.uint8]:
    """Gray or RGB, turned by the EXIF tag, and on white where transparent."""
    is_16_bit = image.mode.startswith("I;16") or (
        image.mode == "I" and image.format in ("PPM", "PNG")
    )
    if getattr(image, "tag_v2", {}).get(ExifTags.Base.BitsPerSample) == (12,):
        return eight_bits(
            np.rint(np.asarray(ImageOps.exif_transpose(image)) / 4095 * _WHITE), _WHITE
        )
    image.load()
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:  # It copies even an upright one.
        image = ImageOps.exif_transpose(image)
    if is_16_bit or image.mode in ("I", "F"):
        return eight_bits(np.asarray(image), _WHITE if is_16_bit else int(image.mode == "F"))
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return np.asarray(image if image.mode in ("L", "RGB") else image.convert("RGB"))


def eight_bits(samples: NDArray[Any], white: int) -> NDArray[np.uint8]:
    """By the rule of docs/data.md. `white` is the top of the type's range, or 0 if it has none."""
    flat = np.ascontiguousarray(samples, np.float32).ravel()
    return _core.to_eight_bits(flat, white).reshape(samples.shape)


@contextmanager
def _opened(file: _Path) -> Iterator[Any]:
    with open(file, "rb") as stream:
        try:
            yield Image.open(stream)
        except UnidentifiedImageError:
            message = "is no picture, or one in a format that this Pillow cannot read"
            raise _core.Error(f"{file}: {message}; replace it or remove it") from None
        except (OSError, SyntaxError, TypeError, ValueError, Image.DecompressionBombError) as error:
            raise _core.Error(f"{file}: cannot be decoded: {error}") from error


def _raw_mode(arguments: Any) -> str:
    return str(arguments[0] if isinstance(arguments, tuple) and arguments else arguments)


def _white_of_deep_colour(image: Any) -> int:
    """0 unless the file has 16 bits for each colour, of which Pillow would keep only eight."""
    if image.mode not in ("RGB", "RGBA") or not image.tile:
        return 0
    decoder, _, _, arguments = image.tile[0]
    if decoder == "ppm":
        return int(arguments[-1]) if arguments[-1] > 255 else 0
    return _WHITE if _raw_mode(arguments).startswith(f"{image.mode};16") else 0


def _byte_of_each(image: Any, *, high: bool) -> NDArray[np.uint8]:
    """Told the wrong byte order, Pillow keeps the low byte."""
    for index, tile in enumerate(image.tile):
        decoder, extent, offset, arguments = tile
        if decoder == "ppm":
            decoder, arguments = "raw", "RGB;16B"
        mode = _raw_mode(arguments)
        if not high:
            mode = mode[:-1] + ("L" if mode.endswith("B") else "B")
        arguments = (mode, *arguments[1:]) if isinstance(arguments, tuple) else mode
        fields = (decoder, extent, offset, arguments)
        image.tile[index] = tile._make(fields) if hasattr(tile, "_make") else fields
    return np.asarray(ImageOps.exif_transpose(image))
