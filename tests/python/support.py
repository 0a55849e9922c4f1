"""Made-up pictures, and the programs that the tests compare with."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("HAARVEST_BIN", ROOT / "build/bin"))
OPENCV_4 = BIN.parent / "opencv4"
HAS_MODULE = "haarvest_wasm" in (BIN.parent / "CMakeFiles/TargetDirectories.txt").read_text()
needs_module = pytest.mark.skipif(not HAS_MODULE, reason="needs the WebAssembly module: ./run web")

QUICK = {"window": 16, "positive_samples": 800, "negative_samples": 800, "mining_effort": 0.1}


def portrait():
    """Two drawn faces on a coloured ground, which real face models accept."""
    face = Image.new("RGB", (120, 120), (70, 60, 50))
    draw = ImageDraw.Draw(face)
    draw.ellipse((14, -6, 106, 122), fill=(215, 175, 150))
    for x in (40, 80):
        draw.ellipse((x - 16, 33, x + 16, 55), fill=(160, 125, 105))
        draw.line((x - 13, 34, x + 13, 34), fill=(80, 60, 50), width=4)
        draw.ellipse((x - 9, 42, x + 9, 51), fill=(50, 40, 40))
    draw.line((60, 42, 60, 68), fill=(235, 200, 175), width=9)
    draw.ellipse((49, 70, 71, 77), fill=(140, 100, 85))
    draw.ellipse((42, 88, 78, 96), fill=(125, 70, 70))
    face = face.filter(ImageFilter.GaussianBlur(2.5))
    picture = Image.new("RGB", (320, 240), (70, 90, 120))
    picture.paste(face, (30, 40))
    picture.paste(face.resize((70, 70)), (210, 130))
    grain = np.random.default_rng(1).normal(0, 3, (240, 320, 3))
    return Image.fromarray(np.clip(np.asarray(picture) + grain, 0, 255).astype(np.uint8))


def output_of(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_python(script, *, opencv_4=False, **options):
    paths = [str(OPENCV_4)] * opencv_4 + sys.path
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}
    return output_of(sys.executable, "-B", "-c", script, env=environment, **options)
