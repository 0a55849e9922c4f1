"""The cost of a call from Python, beside the same call from C++, at 640x480.

Run it with haarvest importable: after ./run test, with PYTHONPATH=build/package.
"""

import statistics
import subprocess
import time
from collections.abc import Callable, Sized
from functools import partial

import numpy as np
from PIL import Image

import haarvest
from common import HAARVEST, arguments, read_info

CALLS = 300


def compare(name: str, call: Callable[[], Sized], command: list[str], request: str) -> None:
    """Turn about, so that both meet the same disturbances."""
    python, native = [], []
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as peer:
        assert peer.stdin is not None and peer.stdout is not None
        for _ in range(CALLS):
            start = time.perf_counter()
            found = call()
            python.append(time.perf_counter() - start)
            time.sleep(0.003)  # Until the idle threads have stopped spinning.
            print(request, file=peer.stdin, flush=True)
            seconds, boxes = peer.stdout.readline().split()
            native.append(float(seconds))
            assert int(boxes) == len(found)
            time.sleep(0.003)
    ours, theirs = 1000 * statistics.median(python), 1000 * statistics.median(native)
    print(f"{name}: Python {ours:.2f} ms, C++ {theirs:.2f} ms, {100 * (ours / theirs - 1):+.1f}%")


def main() -> None:
    args = arguments(__doc__).parse_args()
    photo = next(iter(read_info(args.shared / "data/mit-cmu-test/annotations-upright.txt")))
    colour = np.asarray(Image.open(photo).convert("RGB").resize((640, 480)))
    stock = haarvest.data.haarcascades + "haarcascade_frontalface_default.xml"
    cascade, face = haarvest.CascadeClassifier(stock), haarvest.load("face")
    args.work.mkdir(parents=True, exist_ok=True)
    pixels = args.work / "pixels"
    for kind, picture, channels in (
        ("gray", haarvest.to_gray(colour, "bgr"), 1),
        ("BGR", colour, 3),
    ):
        pixels.write_bytes(picture.tobytes())
        program, shape = (
            str(HAARVEST.with_name("bench_call")),
            ["640", "480", str(channels), str(pixels)],
        )
        call = partial(cascade.detectMultiScale, picture)
        compare(f"detectMultiScale, {kind}", call, [program, stock, *shape], "opencv")
        own = partial(face.detect, picture, channels="bgr")
        compare(f"face.detect, {kind}", own, [program, "face", *shape], "own")


if __name__ == "__main__":
    main()
