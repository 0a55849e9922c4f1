"""Copies of pictures with a colour profile, as Pillow shows them."""

import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageCms

from support import BIN, output_of, portrait

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))


def swapped_profile():
    """One in which the first value means blue, and the last red."""
    profile = SRGB.tobytes()
    table = 132 + 12 * struct.unpack(">I", profile[128:132])[0]
    tags = profile[:table].replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ")
    return tags.replace(b"?XYZ", b"bXYZ") + profile[table:]


def corner_as_shown(file):
    with Image.open(file) as image:
        shown = image.convert("RGB")
        if profile := image.info.get("icc_profile"):
            shown = ImageCms.profileToProfile(shown, io.BytesIO(profile), SRGB)
        return np.asarray(shown)[:4, :4].mean(axis=(0, 1))


@pytest.mark.parametrize("ending", ["jpg", "png", "webp", "tif", "bmp"])
def test_copies_drawings_and_crops_keep_their_colours(tmp_path, ending):
    source, copy = tmp_path / "a.png", tmp_path / f"hidden.{ending}"
    portrait().save(source, icc_profile=swapped_profile())
    output_of(BIN / "haarvest", "redact", "face", source, "-o", copy)
    outputs = ("--draw", tmp_path / "drawn", "--save-crops", tmp_path / "cut", "--margin=5")
    output_of(BIN / "haarvest", "detect", "face", source, *outputs)
    for file in (source, copy, tmp_path / "drawn/a.png", tmp_path / "cut/a_1.png"):
        assert corner_as_shown(file) == pytest.approx((120, 90, 70), abs=5), file
