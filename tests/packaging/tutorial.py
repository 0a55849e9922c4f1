"""Follows tutorial.md with an installed wheel, and draws class names in other scripts."""

import os
import re
import shutil
import signal
import subprocess
import urllib.request
from pathlib import Path

import numpy as np

import haarvest

blocks = re.findall(r"^```(\w+)\n(.*?)^```", Path("tutorial.md").read_text(), re.S | re.M)
shutil.rmtree("signs", ignore_errors=True)
for language, text in blocks:
    if language == "python":
        exec(text)
    for line in text.splitlines() if language in ("sh", "console") else ():
        words = line.removeprefix("$ ").split()
        if words[0] == "cd":
            os.chdir(words[1])
        elif words[:2] == ["haarvest", "label"]:
            with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
                assert b"<html" in urllib.request.urlopen(server.stdout.readline().strip()).read()
                server.send_signal(signal.SIGINT)
            assert server.returncode == 0
        else:
            subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
for made in ("boxes.png", "report.html", "found.png", "site/haarvest.wasm", "firmware/signs.c"):
    assert Path(made).stat().st_size > 0, made


def drawn(*names):
    boxes = [haarvest.Detection(5, 25 + 25 * i, 9, 4, 1, class_name=n) for i, n in enumerate(names)]
    return haarvest.Detections(boxes).draw(np.zeros((25 + 25 * len(names), 200), np.uint8))


# A letter without a font is drawn as a box with its number, as this unassigned one is.
for letter in "猫고रแድ":
    assert drawn(letter * 9).getbbox() != drawn("\u0378" * 9).getbbox(), letter
drawn("stop", "猫 ねこ 고양이", "кот γάτα", "قطة", "חתול", "बिल्ली", "แมว", "ድመት").save("names.png")
