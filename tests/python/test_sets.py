"""Python reads sets and picture files as the command line does."""

import json
import struct

import cv2
import numpy as np
import pytest
from PIL import Image

import haarvest
from support import BIN, output_of, portrait


def seen_by_the_command_line(file, folder):
    """With nothing to find, a drawing is the picture as it was read."""
    output_of(BIN / "haarvest", "detect", "face", file, "--min-score", 1e6, "--draw", folder)
    return haarvest.to_gray(next(folder.iterdir()))


def turned(image, file, orientation, **options):
    tags = Image.Exif()
    tags[274] = orientation
    image.save(file, exif=tags, **options)


def packed_tiff():
    """Two samples of twelve bits in three bytes."""
    tags = {256: 2, 257: 1, 258: 12, 259: 1, 262: 1, 273: 110, 278: 1, 279: 3}
    entries = b"".join(struct.pack("<HHII", tag, 3, 1, value) for tag, value in tags.items())
    return b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(4) + b"\x40\x0e\x00"


COLOUR = np.random.default_rng(1).integers(0, 256, (40, 50, 4), np.uint8)
DEEP = COLOUR.astype(np.uint16)
WRITERS = {
    "twelve.png": lambda f: cv2.imwrite(f, DEEP[:, :, 0] * 16),
    "twelve-colour.png": lambda f: cv2.imwrite(f, DEEP[:, :, :3] * 16),
    "twelve-colour.tif": lambda f: cv2.imwrite(f, DEEP[:, :, :3] * 16),
    "twelve-colour.ppm": lambda f: cv2.imwrite(f, DEEP[:, :, :3] * 16),
    "sixteen-clear.png": lambda f: cv2.imwrite(f, DEEP * 257),
    "kelvin.tif": lambda f: cv2.imwrite(f, COLOUR[:, :, 0].astype(np.float32) / 9 + 280),
    "shares.tif": lambda f: cv2.imwrite(f, COLOUR[:, :, 0].astype(np.float32) / 300),
    "ten.pgm": lambda f: f.write_bytes(
        b"P5 50 40 1023\n" + (DEEP[:, :, 0] * 3).astype(">u2").tobytes()
    ),
    "packed.tif": lambda f: f.write_bytes(packed_tiff()),
    "bits.pbm": lambda f: Image.fromarray(COLOUR[:, :, 0] > 99).save(f),
    "clear-turned.png": lambda f: turned(Image.fromarray(COLOUR), f, 6),
    "clear-turned.tif": lambda f: turned(Image.fromarray(COLOUR), f, 5),
    "turned.webp": lambda f: turned(Image.fromarray(COLOUR[:, :, :3]), f, 8, lossless=True),
    "gray-clear.png": lambda f: Image.fromarray(COLOUR[:, :, 0] // 64).save(f, transparency=1),
    "really-a-gif.png": lambda f: Image.fromarray(COLOUR[:, :, :3]).save(f, "GIF"),
    "inks.tif": lambda f: Image.frombytes("CMYK", (50, 40), COLOUR.tobytes()).save(f),
}


@pytest.mark.parametrize("name", WRITERS)
def test_pixels_are_the_command_lines(name, tmp_path):
    WRITERS[name](tmp_path / name)
    expected = seen_by_the_command_line(tmp_path / name, tmp_path / "drawn")
    assert expected.max() > 150
    np.testing.assert_array_equal(haarvest.to_gray(tmp_path / name), expected)


def test_evaluation_takes_the_test_split_and_fits_its_boxes(tmp_path):
    face = haarvest.load("face")
    boxes = [[2 * side for side in found.box] for found in face.detect(portrait())]
    for split, chosen in (("train", boxes[:1]), ("test", boxes)):
        (tmp_path / split).mkdir()
        portrait().save(tmp_path / split / "a.png")
        coco = {
            "images": [{"id": 1, "file_name": "a.png", "width": 640, "height": 480}],
            "annotations": [{"image_id": 1, "bbox": box} for box in chosen],
        }
        (tmp_path / split / "labels.json").write_text(json.dumps(coco))
    assert face.evaluate(tmp_path).found == 2
    assert face.evaluate(tmp_path, split="train").found == 1
    with pytest.raises(haarvest.Error, match="has no split 'val'"):
        face.evaluate(tmp_path, split="val")
    with pytest.raises(haarvest.OptionError, match="did not write as a detector"):
        haarvest.train(tmp_path, output=tmp_path / "train/labels.json")

    portrait().save(tmp_path / "test/b.png")
    with pytest.warns(UserWarning, match="b.png: has no labels"):
        face.evaluate(tmp_path)
    assert face.evaluate(tmp_path, unlabelled="background").false_detections == 2
