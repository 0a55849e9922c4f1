"""The keywords are the library's options, as docs/options.md lists them from their descriptors."""

import re
import typing

import numpy as np
import pytest

import haarvest
from haarvest._detector import ScanOptions
from haarvest._labelling import LabelOptions
from haarvest._options import TrainOptions
from support import BIN, QUICK, ROOT, output_of


def keywords_of(command):
    section = (ROOT / "docs/options.md").read_text().split(f"\n## {command}\n")[1].split("\n## ")[0]
    names = re.findall(r"^\| `(?:--)?(?:no-)?([\w-]+)`", section, re.M)
    return {name.replace("-", "_") for name in names}


def test_the_stubs_have_every_option():
    assert set(typing.get_type_hints(TrainOptions)) | {"resume"} == keywords_of("train")
    assert set(typing.get_type_hints(ScanOptions)) == keywords_of("detect")
    flags = re.findall(
        r"^  --(?!no-)([\w-]+)", output_of(BIN / "haarvest", "label", "--help"), re.M
    )
    assert LabelOptions.__optional_keys__ == set(flags) - {"frames", "port"}


def test_each_keyword_reaches_the_library():
    for name in TrainOptions.__optional_keys__:
        with pytest.raises(TypeError, match=f"^{name} cannot be"):
            haarvest.train([np.zeros((30, 30), np.uint8)], **{name: object()})


def test_options_come_out_as_on_the_command_line(signs):
    options = {"jitter": False, "rotation": 30, "shapes": ["x3", "y2"], "free_middle": True}
    options |= {"boost": "tcacu", "delta": 0.02, "jmax": 3, "stages": 1}
    notes = haarvest.train(signs / "train/annotations.txt", **QUICK, **options).provenance
    assert notes["jitter"] == "shift 0, scale 0, rotation 30, perspective 0, light 0"
    assert notes["shapes"] == "x3,y2 with a free middle"
    assert (notes["tcacu_delta"], notes["tcacu_corrections"]) == ("0.02", "3")


def test_messages_spell_options_as_keywords():
    with pytest.raises(haarvest.OptionError, match=r"^zoom is 3, but"):
        haarvest.train([np.zeros((30, 30), np.uint8)], zoom=3)
    with pytest.raises(haarvest.OptionError, match=r"^max_depth is 99, but"):
        haarvest.BoostClassifier(max_depth=99).fit([[0], [1]], [0, 1])


def test_the_plate_cascade_has_both_its_spellings():
    for spelling in ("licence", "license"):
        name = f"haarcascade_{spelling}_plate_rus_16stages.xml"
        assert not haarvest.CascadeClassifier(haarvest.data.haarcascades + name).empty()
