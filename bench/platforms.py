"""Whether every platform finds the same objects in each test picture of some sets.

Needs `.ci/slow web arm windows` and build/venv's Python. The C export has no deep channels, so it
gets a model of trees alone. Models that are in the work folder's platforms/ are not trained again.
"""

import json
from collections import defaultdict
from pathlib import Path

from PIL import Image

from common import HAARVEST, ROOT, Word, arguments, output_of

ARM_LIBRARIES = ROOT / "build-arm/root/usr/lib/aarch64-linux-gnu"
QEMU = ["qemu-aarch64", "-cpu", "cortex-a53", "-L", "/usr/aarch64-linux-gnu"]
# Its list of windows may fill, so it is only reported.
LEAST_BUFFER = "C export with the least buffer"

Commands = dict[str, list[Word]]
Found = tuple[tuple[str, ...], float]  # The box with its class, and the score.


def pictures_of(annotations: Path) -> list[Image.Image]:
    images = json.loads(annotations.read_text())["images"]
    return [Image.open(annotations.parent / image["file_name"]).convert("RGB") for image in images]


def model_of(data: Path, work: Path, trees_alone: bool = False) -> Path:
    model = work / f"{data.name}{'-trees' if trees_alone else ''}.json"
    options = ["--features=channels"] if trees_alone else []
    if not model.exists():
        output_of([HAARVEST, "train", data / "train.json", "--mirror", "-o", model, *options])
    return model


def found_by(command: list[Word]) -> dict[int, list[Found]]:
    found: dict[int, list[Found]] = defaultdict(list)
    for line in output_of(command).splitlines():
        number, x, y, width, height, score, name = line.split(" ", 6)
        found[int(number)].append(((x, y, width, height, name), float(score)))
    return found


def library_commands(model: Path, out: Path) -> Commands:
    output_of([HAARVEST, "export", model, "--to", "web", "-o", out / "web"])
    arm = [*QEMU, "-E", f"LD_LIBRARY_PATH={ARM_LIBRARIES}"]
    return {
        "WebAssembly": ["node", ROOT / "examples/node/detect.mjs", out / "web/haarvest.js", model],
        "Windows": [ROOT / "tests/windows/wine", ROOT / "build-windows/bin/c_detect.exe", model],
        "Arm": [*arm, ROOT / "build-arm/bin/c_detect", model],
    }


def export_commands(model: Path, out: Path) -> Commands:
    output_of([HAARVEST, "export", model, "--to", "c", "-o", out / "model.c"])
    exported = out / "exported"
    output_of(["cc", "-O2", "-I", out, ROOT / "bench/exported.c", out / "model.c", "-o", exported])
    return {
        "C export": [exported, 160_000],  # Room for 10,000 more accepted windows.
        LEAST_BUFFER: [exported, 0],
    }


def compare(data: Path, model: Path, commands: Commands, out: Path) -> bool:
    pictures, frames = pictures_of(data / "test.json"), out / "frames.ppm"
    with frames.open("wb") as file:
        for picture in pictures:
            picture.save(file, "PPM")
    here = found_by([ROOT / "build/bin/c_detect", model, frames])
    print(f"{model.stem}: {sum(map(len, here.values()))} boxes in {len(pictures)} pictures")
    all_alike = bool(here)
    for platform, command in commands.items():
        there = found_by([*command, frames])
        unit = 100 if platform.startswith("C export") else 1
        alike, gap = 0, 0.0
        for number in range(len(pictures)):
            ours, theirs = sorted(here[number]), sorted(there[number])
            if [box for box, _ in ours] == [box for box, _ in theirs]:
                alike += 1
                gaps = (abs(a - b / unit) for (_, a), (_, b) in zip(ours, theirs, strict=True))
                gap = max([gap, *gaps])
        print(f"  {platform}: the same boxes and classes in {alike}; scores within {gap:.2g}")
        all_alike &= alike == len(pictures) or platform == LEAST_BUFFER
    return all_alike


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sets", nargs="+", default=["blood-cells", "road-signs"])
    args = parser.parse_args()
    work = args.work / "platforms"
    results = []
    for name in args.sets:
        data, out = args.shared / "data/objects" / name, work / name
        default, trees = model_of(data, work), model_of(data, work, trees_alone=True)
        results.append(compare(data, default, library_commands(default, out), out))
        results.append(compare(data, trees, export_commands(trees, out), out))
    raise SystemExit(not all(results))


if __name__ == "__main__":
    main()
