"""Times the models that bench/objects.py trained beside YOLO11n at 640 pixels and YOLO26n at 320.

All get each decoded test picture in turn. Our time is the whole call from Python, from RGB pixels
to boxes. A network's is its forward pass alone, without resizing or merging, at the shape that its
own tools would give the picture. That needs no trained weights. `--training` times YOLO11n's
training instead.

It needs PyTorch, `ultralytics`, `onnx`, `onnxruntime` and `openvino`, and our Python module.
"""

import json
import math
import os
import statistics
import time
import timeit
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import haarvest
from common import arguments
from objects import MOST_TIMED, SETS, Bench
from runtimes import Forward, forward_passes

NETWORKS = {"yolo11n": 640, "yolo26n": 320}
MODELS = {"default": "1", "channels": "channels"}


def network_shape(width: int, height: int, side: int) -> tuple[int, int]:
    """Rows and columns: the longer side is `side`, and the other a multiple of 32."""
    scale = side / max(width, height)
    return 32 * math.ceil(height * scale / 32), 32 * math.ceil(width * scale / 32)


def untrained(name: str) -> Any:
    os.environ["YOLO_OFFLINE"] = "1"
    from ultralytics.nn.tasks import DetectionModel

    return DetectionModel(f"{name}.yaml", nc=3, verbose=False)


def exported(folder: Path, name: str, shape: tuple[int, int]) -> Path:
    path = folder / f"{name}-{shape[0]}x{shape[1]}.onnx"
    if not path.exists():
        import torch

        network = untrained(name).eval().fuse(verbose=False)
        network.model[-1].export, network.model[-1].format = True, "onnx"
        torch.onnx.export(network, torch.zeros(1, 3, *shape), path, dynamo=False)
    return path


def training_seconds(name: str, threads: int) -> float:
    """For one picture in the best of three steps, without reading or varying any pictures."""
    network = untrained(name).train()
    import torch
    from ultralytics.cfg import get_cfg

    torch.set_num_threads(threads)
    network.args = get_cfg()
    count, side = network.args.batch, NETWORKS[name]
    batch = {
        "img": torch.rand(count, 3, side, side),
        "batch_idx": torch.arange(count),
        "cls": torch.zeros(count, 1),
        "bboxes": torch.full((count, 4), 0.5),
    }
    optimizer = torch.optim.AdamW(network.parameters())

    def step() -> None:
        optimizer.zero_grad()
        network.loss(batch)[0].sum().backward()
        optimizer.step()

    return float(min(timeit.repeat(step, number=1, repeat=3)) / count)


def milliseconds(bench: Bench, name: str, threads: int) -> dict[str, float]:
    """The mean time of each of our models, and of each network in each runtime."""
    test = bench.split(name, "test")
    images = json.loads(test.read_text())["images"]
    peers: dict[str, Forward] = {}
    for network, side in NETWORKS.items():
        shapes = Counter(network_shape(i["width"], i["height"], side) for i in images)
        file = exported(bench.folder, network, shapes.most_common(1)[0][0])
        peers |= {f"{network} in {r}": run for r, run in forward_passes(file, threads).items()}
    models = {title: haarvest.load(bench.model(name, tag)) for title, tag in MODELS.items()}
    times = defaultdict(list)
    chosen = images[:: math.ceil(len(images) / MOST_TIMED)]
    for image in [chosen[0], *chosen]:
        pixels = np.asarray(Image.open(test.parent / image["file_name"]).convert("RGB"))
        ours = {
            title: partial(model.detect, pixels, channels="rgb", threads=threads)
            for title, model in models.items()
        }
        for title, run in (ours | peers).items():
            start = time.perf_counter()
            run()
            times[title].append(1000 * (time.perf_counter() - start))
    return {title: statistics.mean(each[1:]) for title, each in times.items()}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--training", action="store_true")
    bench = Bench(parser.parse_args())
    if bench.args.training:
        print(f"{training_seconds('yolo11n', bench.args.threads):.2f} s a picture and epoch")
        return
    for name in SETS:
        if not bench.model(name, "channels").exists():
            bench.train(name, "channels", "--features=channels")
    for threads in sorted({1, bench.args.threads}):
        by_set = [milliseconds(bench, name, threads) for name in SETS]
        means = {title: statistics.geometric_mean(t[title] for t in by_set) for title in by_set[0]}
        print(f"threads: {threads}; ms for {', '.join(SETS)}, and their geometric mean")
        for title, mean in means.items():
            each = " ".join(f"{times[title]:5.1f}" for times in by_set)
            ratios = [f"{mean / means[ours]:.1f} times {ours}" for ours in MODELS]
            print(f"{title:24}{each} {mean:6.2f}  {'' if title in MODELS else ', '.join(ratios)}")


if __name__ == "__main__":
    main()
