"""The exported `face` beside the library on MIT+CMU, and on an emulated Cortex-M3.

Needs gcc-arm-none-eabi and qemu-system-arm. Leaves the pictures as PGM, for tests/arm/run.
"""

import re
import statistics
from pathlib import Path

import cv2

from common import HAARVEST, ROOT, Word, arguments, output_of, percents, read_info, recall

# Each is the C detector's six settings, and the same for the library.
SCANS = {
    "default": ("110 0 0 0 10 0", ""),
    "from 30, 1.25, step 2": ("125 30 0 2 10 0", "--scale-factor 1.25 --min-size 30x30 --step 2"),
    "from 30, 1.25, step 0": ("125 30 0 0 10 0", "--scale-factor 1.25 --min-size 30x30"),
}
FALSE_COUNTS = [10, 50]


def make(out: Path, *words: Word) -> str:
    return output_of(
        ["make", "-s", "-f", ROOT / "examples/cortex-m3/Makefile", f"OUT={out}", *words]
    )


def write_pgm(source: Path, folder: Path, size: tuple[int, int] | None = None) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    picture = cv2.imread(str(source), cv2.IMREAD_GRAYSCALE)
    target = folder / f"{source.stem}.pgm"
    cv2.imwrite(
        str(target), cv2.resize(picture, size, interpolation=cv2.INTER_AREA) if size else picture
    )
    return target


def compare_recall(shared: Path, truth: Path, work: Path) -> None:
    pictures = {path: write_pgm(path, work / "pictures") for path in read_info(truth)}
    host = work / "large/host"
    make(host.parent, host, "CFLAGS=-O2 -DMAX_WIDTH=4096 -DMAX_HEIGHT=4096 -DMAX_BOXES=30000")
    detections = work / "detections.csv"
    for name, (settings, options) in SCANS.items():
        rows = [
            f"{path},{line}\n"
            for path, pgm in pictures.items()
            for line in output_of([host, pgm, *settings.split()]).splitlines()
        ]
        detections.write_text("image,x,y,width,height,score\n" + "".join(rows))
        exported = recall(shared, truth, detections, FALSE_COUNTS)
        output_of([HAARVEST, "eval", "face", truth, "--detections", detections, *options.split()])
        library = recall(shared, truth, detections, FALSE_COUNTS)
        print(f"{name}: C {percents(exported)}, library {percents(library)}")


def count_instructions(truth: Path, work: Path) -> None:
    frames = [write_pgm(path, work / "frames", (384, 288)) for path in read_info(truth)]
    for name in list(SCANS)[1:]:
        settings = SCANS[name][0]
        millions, differing, stack = [], 0, 0
        for frame in frames:
            board = make(work / "board", "run", f"PICTURE={frame}", f"SETTINGS={settings}")
            host = make(work / "board", "run-host", f"PICTURE={frame}", f"SETTINGS={settings}")
            differing += board[: board.index("#")] != host
            millions.append(int(re.findall(r"detection: (\d+)", board)[0]) / 1000)
            stack = max(stack, int(re.findall(r"stack: (\d+)", board)[0]))
        print(
            f"{name}: {statistics.median(millions):.1f} million instructions (median), "
            f"{min(millions):.1f} to {max(millions):.1f}, over 40 in "
            f"{sum(count > 40 for count in millions)} of {len(frames)}; {stack} bytes of stack; "
            f"boxes differ from the host's in {differing}"
        )


def measure_size(work: Path) -> None:
    print(output_of([HAARVEST, "export", "face", "-o", work / "face.c"]), end="")
    compiler = (
        "arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -O2 -ffreestanding -nostdlib -e face_detect"
    )
    output_of([*compiler.split(), work / "face.c", "-lgcc", "-o", work / "face.elf"])
    print(output_of(["arm-none-eabi-size", work / "face.elf"]), end="")


def main() -> None:
    args = arguments(__doc__).parse_args()
    truth, work = args.shared / "data/mit-cmu-test/annotations-upright.txt", args.work / "embedded"
    measure_size(work)
    compare_recall(args.shared, truth, work)
    count_instructions(truth, work)


if __name__ == "__main__":
    main()
