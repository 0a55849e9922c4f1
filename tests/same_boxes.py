"""Checks that another platform's build finds this machine's boxes and scores, to the last bit.

    same_boxes.py BIN SCENES COMMAND...

BIN is this machine's build/bin, and SCENES what `haarvest practice` wrote. COMMAND takes the
arguments of examples/c/detect.c, and prints what it does.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

FRAMES = 6
# Stumps, trees, tilted features, LBP and bins. With few stages, many windows pass in any picture.
STAGES = {
    "frontalface_default": 8,
    "frontalface_alt2": 8,
    "upperbody": 12,
    "lbpcascade_frontalface": 10,
    "face": 170,  # A few more than its coarse stages.
}


def output_of(*words):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout


def found_by(*command):
    lines = map(bytes.split, output_of(*command).splitlines())
    return [(*words[:5], float(words[5]), words[6]) for words in lines]


def models(program, scenes):
    """Each reports all its candidates."""
    signs = json.loads((Path(__file__).parent / "data/v2-channels.json").read_text())
    yield "channels", {**signs, "min_score": 0}
    with tempfile.TemporaryDirectory() as folder:
        # The validation share is 0, so that it keeps every head.
        trained = Path(folder, "deep.json")
        options = ["--effort=0.1", "--validation=0", "--mirror"]
        output_of(program, "train", f"{scenes}/colour/train", *options, "-o", trained)
        yield "deep channels", {**json.loads(trained.read_text()), "min_score": 0}
    any_pose = json.loads((Path(__file__).parents[1] / "models/face-any-pose.json").read_text())
    yield "deep pyramid", {**any_pose, "min_score": 0}
    for name, stages in STAGES.items():
        with tempfile.TemporaryDirectory() as folder:
            output_of(program, "export", name, "-o", f"{folder}/model.json")
            model = json.loads(Path(folder, "model.json").read_text())
        yield name, {**model, "stages": model["stages"][:stages], "min_score": 0}


def main(programs, scenes, *command):
    with tempfile.TemporaryDirectory() as folder:
        model, frames = Path(folder, "model.json"), Path(folder, "frames.ppm")
        to_ppm = f"-v error -frames:v {FRAMES} -f image2pipe -c:v ppm".split()
        output_of("ffmpeg", "-i", f"{scenes}/colour/test/%d.jpg", *to_ppm, frames)
        for name, content in models(f"{programs}/haarvest", scenes):
            model.write_text(json.dumps(content))
            here = found_by(f"{programs}/c_detect", model, frames)
            there = found_by(*command, model, frames)
            assert len(here) >= FRAMES, f"{name}: {len(here)} boxes are too few to compare"
            assert here == there, f"{name}: these differ: {sorted(set(here) ^ set(there))[:6]}"
            print(f"{name}: the same {len(here)} boxes and scores, in the same order")


if __name__ == "__main__":
    main(*sys.argv[1:])
