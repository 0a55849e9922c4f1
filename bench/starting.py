"""Times `detect` on one small picture, beside the least that it could cost.

That is starting the command, as `--version` does, and one scan by a model that is loaded already.
It needs our Python module, and the models that bench/networks.py uses. Times are medians.
"""

import statistics
import subprocess
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
from PIL import Image

import haarvest
from common import HAARVEST, Word, arguments
from objects import Bench

RUNS = 61


def command(*words: Word) -> Callable[[], object]:
    return partial(
        subprocess.run, [str(HAARVEST), *map(str, words)], check=True, capture_output=True
    )


def main() -> None:
    bench = Bench(arguments(__doc__).parse_args())
    picture = min((bench.args.shared / "data/objects/road-signs/test").iterdir())
    pixels = np.asarray(Image.open(picture).convert("RGB"))
    own = [str(bench.model("road-signs", tag)) for tag in ("1", "channels")]
    for threads in sorted({1, bench.args.threads}):
        for model in [*own, "face", "face-any-pose"]:
            scan = partial(haarvest.load(model).detect, pixels, channels="rgb", threads=threads)
            turns = [command("detect", model, picture, "--threads", threads), command("--version")]
            rounds = [[timeit.timeit(run, number=1) for run in turns] for _ in range(RUNS)]
            whole, start = (1000 * statistics.median(each) for each in zip(*rounds, strict=True))
            scanning = 1000 * statistics.median(timeit.repeat(scan, number=1, repeat=RUNS))
            print(
                f"{model}, threads: {threads}; {whole:.1f} ms against {start:.1f} ms to start and "
                f"{scanning:.1f} ms to scan, {whole / (start + scanning):.2f} times as long"
            )


if __name__ == "__main__":
    main()
