"""Exported detectors beside the library, and on an emulated Cortex-M3.

Parts: `face` runs the built-in model on MIT+CMU, and leaves the pictures as PGM, for tests/arm/run;
`cells` runs a 128 KB model of the blood cells, which it trains unless it is given one. Needs
gcc-arm-none-eabi and qemu-system-arm.
"""

import json
import re
import statistics
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2

from common import HAARVEST, ROOT, Word, arguments, output_of, percents, read_info, recall

# Each is the C detector's six settings, and the same for the library.
FACE_SCANS = {
    "default": ("110 0 0 0 10 0", ""),
    "from 30, 1.25, step 2": ("125 30 0 2 10 0", "--scale-factor 1.25 --min-size 30x30 --step 2"),
}
FALSE_COUNTS = [10, 50]

# Each is `min_width`, `size_percent` and `max_cuts`.
CELL_SCANS = [(0, 100, 0), (0, 100, 2), (36, 100, 2), (0, 50, 0), (18, 50, 2)]
EMULATED_CELL_PICTURES = 12

Change = Callable[[Any], Any]


class Example:
    """examples/cortex-m3, built for one model: for the board, and for large frames on the host."""

    def __init__(self, model: Word, out: Path, colour_format: str = "") -> None:
        self.model, self.out = model, out
        self.host = out / f"host{colour_format}"
        self.make: list[Word] = ["make", "-s", "-f", ROOT / "examples/cortex-m3/Makefile"]
        self.make += [f"OUT={out}", f"MODEL={model}", f"FORMAT={colour_format}"]
        large = "CFLAGS=-O2 -DMAX_WIDTH=4096 -DMAX_HEIGHT=4096 -DMAX_BOXES=30000"
        output_of([*self.make, self.host, large])
        output_of([*self.make, out / f"cortex-m3{colour_format}.elf"])

    def boxes(self, frame: Path, settings: str) -> list[str]:
        return output_of([self.host, frame, *settings.split()]).splitlines()

    def print_size(self) -> None:
        source, linked = self.out / "model.c", self.out / "alone.elf"
        print(output_of([HAARVEST, "export", self.model, "-o", self.out / "new/model.c"]), end="")
        flags = "-mthumb -O2 -ffreestanding -nostdlib -e model_detect"
        for cpu in ("cortex-m0", "cortex-m3"):
            compiler = ["arm-none-eabi-gcc", f"-mcpu={cpu}", *flags.split()]
            output_of([*compiler, source, "-lgcc", "-o", linked])
            flash = output_of(["arm-none-eabi-size", linked]).splitlines()[1].split()[0]
            print(f"{cpu}: {flash} bytes of flash")

    def emulate(self, frames: list[Path], settings: str) -> str:
        millions, differing, stack = [], 0, 0
        run: list[Word] = [*self.make, "-o", self.out / "model.c", "run", f"SETTINGS={settings}"]
        for frame in frames:
            board = output_of([*run, f"PICTURE={frame}"])
            printed = board[: board.index("#")].splitlines()
            differing += printed != self.boxes(frame, settings)[:64]  # The board keeps so many.
            millions.append(int(re.findall(r"detection: (\d+)", board)[0]) / 1000)
            stack = max(stack, int(re.findall(r"stack: (\d+)", board)[0]))
        return (
            f"{statistics.median(millions):.1f} million instructions (median), "
            f"{min(millions):.1f} to {max(millions):.1f}; {stack} bytes of stack; "
            f"boxes differ from the host's in {differing} of {len(frames)}"
        )


def write_frame(source: Path, folder: Path, suffix: str, change: Change | None = None) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    picture = cv2.imread(str(source), cv2.IMREAD_COLOR if suffix == "ppm" else cv2.IMREAD_GRAYSCALE)
    target = folder / f"{source.stem}.{suffix}"
    cv2.imwrite(str(target), change(picture) if change else picture)
    return target


def resizing_to(size: tuple[int, int]) -> Change:
    return lambda picture: cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def face(args: Namespace, work: Path) -> None:
    truth = args.shared / "data/mit-cmu-test/annotations-upright.txt"
    example = Example("face", work / "face")
    example.print_size()
    pictures = {path: write_frame(path, work / "pictures", "pgm") for path in read_info(truth)}
    frames = [
        write_frame(path, work / "frames", "pgm", resizing_to((384, 288))) for path in pictures
    ]
    detections = work / "detections.csv"
    for name, (settings, options) in FACE_SCANS.items():
        rows = [
            f"{path},{line}\n"
            for path, pgm in pictures.items()
            for line in example.boxes(pgm, settings)
        ]
        detections.write_text("image,x,y,width,height,score\n" + "".join(rows))
        exported = recall(args.shared, truth, detections, FALSE_COUNTS)
        evaluate: list[Word] = [HAARVEST, "eval", "face", truth, "--threads", args.threads]
        output_of([*evaluate, "--detections", detections, *options.split()])
        library = recall(args.shared, truth, detections, FALSE_COUNTS)
        print(f"{name}: C {percents(exported)}, library {percents(library)}", flush=True)
        if options:
            print(f"  {example.emulate(frames, settings)}", flush=True)


def cells(args: Namespace, work: Path) -> None:
    """The pictures have 640x480 pixels. At their own size, the board gets the middle quarter."""
    data = args.shared / "data/objects/blood-cells"
    model = args.cell_model or work / "cells.json"
    if not args.cell_model:
        output_of([HAARVEST, "train", data / "train.json", "--mirror", "--flash=128", "-o", model])
    example = Example(model, work / "cells", "RGB565")
    example.print_size()
    images = json.loads((data / "test.json").read_text())["images"]
    paths = [data / image["file_name"] for image in images]

    def frames(name: str, change: Change | None) -> list[Path]:
        return [write_frame(path, work / name, "ppm", change) for path in paths]

    halved = frames("halved", resizing_to((320, 240)))
    scored = {100: frames("whole", None), 50: halved}
    emulated = {100: frames("middle", lambda picture: picture[120:360, 160:480]), 50: halved}
    detections = work / "detections.csv"
    for min_width, size, cuts in CELL_SCANS:
        settings = f"110 {min_width} 0 0 0 0 {size} {cuts}"
        rows = ["image,x,y,width,height,score,class"]
        for path, frame in zip(paths, scored[size], strict=True):
            for line in example.boxes(frame, settings):
                *box, score, name = line.split(",")
                rows.append(
                    ",".join([str(path), *(str(int(n) * 100 // size) for n in box), score, name])
                )
        detections.write_text("\n".join(rows) + "\n")
        scorer = args.shared / "tools/coco_score.py"
        scores = output_of([sys.executable, "-B", scorer, data / "test.json", detections]).split()
        title = f"min_width {min_width}, size_percent {size}, max_cuts {cuts}"
        print(f"{title}: mAP50 {scores[-2]}, mAP50-95 {scores[-1]}")
        some = emulated[size][:: len(paths) // EMULATED_CELL_PICTURES][:EMULATED_CELL_PICTURES]
        print(f"  {example.emulate(some, settings)}", flush=True)


def main() -> None:
    parts = {"face": face, "cells": cells}
    parser = arguments(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--cell-model", type=Path, help="a trained model of the blood cells")
    args = parser.parse_args()
    for part in args.parts:
        parts[part](args, args.work / "embedded")


if __name__ == "__main__":
    main()
