"""Compares the integer backbone, layer by layer, with the original in PyTorch, and times both.

It needs `torch`, `timm`, `onnx`, `onnxruntime` and `openvino`. A layer's error is the root mean
square of its difference from the original's, as a share of that of the original. Errors of earlier
layers are carried along.
"""

import statistics
import tempfile
import timeit
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch

from common import HAARVEST, arguments, output_of
from runtimes import forward_passes

WIDTH, HEIGHT = 320, 256
LUMA_MARGIN = 3
MEAN_LAYER = 3
# Our first two layers are the original's stem, magnified, and are checked through the third.
STEM_LAYERS = 2
GREATEST_MEAN_ERROR = 0.12


def original_input(folder: Path) -> Any:
    """The sampled planes in red, green and blue, with a pixel more above and on the left."""
    margin = LUMA_MARGIN
    luma = np.fromfile(folder / "plane0", np.uint8).reshape(HEIGHT + 2 * margin, -1)
    luma = luma[margin - 1 : -margin, margin - 1 : -margin].astype(float)
    blue, red = (
        np.pad(
            np.fromfile(folder / name, np.uint8).reshape(HEIGHT // 2, -1).repeat(2, 0).repeat(2, 1),
            ((1, 0), (1, 0)),
            "edge",
        )
        - 128.0
        for name in ("plane1", "plane2")
    )
    green = luma - 0.344136 * blue - 0.714136 * red
    rgb = np.stack([luma + 1.402 * red, green, luma + 1.772 * blue], -1) / 255
    scaled = (rgb - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return torch.tensor(scaled, dtype=torch.float32).permute(2, 0, 1)[None]


def original_maps(model: Any, picture: Any) -> list[tuple[str, Any]]:
    """One for the stem, and one for each of our later layers but the means."""
    maps: list[tuple[str, Any]] = []
    hooks = [
        module.register_forward_hook(
            lambda _module, _input, output, name=name: maps.append((name, output[0].clone()))
        )
        for name, module in model.named_modules()
        if isinstance(module, torch.nn.BatchNorm2d)
        or hasattr(module, "gate")
        or name.endswith((".se.act1", ".se.gate"))
        or getattr(module, "has_skip", False)
    ]
    with torch.no_grad():
        model.blocks[:5](model.bn1(model.conv_stem(picture)))
    for hook in hooks:
        hook.remove()
    return maps


def compare_times(model: Any, ours: list[float]) -> None:
    """Ours are milliseconds on one thread and on two."""
    layers = torch.nn.Sequential(model.conv_stem, model.bn1, model.blocks[:5]).eval()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "backbone.onnx")
        torch.onnx.export(layers, torch.zeros(1, 3, HEIGHT, WIDTH), file, dynamo=False)
        for threads, own in enumerate(ours, 1):
            for runtime, run in forward_passes(file, threads).items():
                theirs = 1000 * statistics.median(timeit.repeat(run, number=1, repeat=201))
                print(
                    f"{WIDTH}x{HEIGHT}, threads: {threads}; {own:.2f} ms against {theirs:.2f} ms "
                    f"in {runtime}, {theirs / own:.1f} times as fast"
                )


def main() -> None:
    args = arguments(__doc__).parse_args()
    model = timm.create_model("mobilenetv3_small_100.lamb_in1k", pretrained=True).eval()
    model.conv_stem.padding = (0, 0)
    errors: dict[str, list[float]] = {}
    for source in sorted(Path(args.shared, "data/objects").glob("*/train")):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            program = HAARVEST.with_name("bench_layers")
            picture = min(source.iterdir())
            *lines, times = output_of([program, picture, WIDTH, HEIGHT, folder]).splitlines()
            shapes = [list(map(int, line.split())) for line in lines]
            ours = [(i, shape) for i, (kind, *shape) in enumerate(shapes) if kind != MEAN_LAYER][
                STEM_LAYERS:
            ]
            originals = original_maps(model, original_input(folder))[1:]
            for (i, (channels, *size)), (layer, wanted) in zip(ours, originals, strict=True):
                unit = 32768 if layer.endswith("gate") else 256
                found = np.fromfile(folder / f"layer{i}", np.int16).reshape(*size, channels) / unit
                true = wanted.permute(1, 2, 0).numpy()
                error = np.linalg.norm(found - true) / np.linalg.norm(true)
                errors.setdefault(layer, []).append(float(error))
    for layer, values in errors.items():
        print(f"{layer:22} {100 * np.mean(values):5.1f}%, at most {100 * max(values):5.1f}%")
    model.conv_stem.padding = (1, 1)
    compare_times(model, [float(time) for time in times.split()])
    assert max(map(statistics.mean, errors.values())) < GREATEST_MEAN_ERROR


if __name__ == "__main__":
    main()
