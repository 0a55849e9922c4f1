"""Scores colour models on larger, smaller and nearer copies of their test pictures.

Each set is trained twice: on its own pictures, and on copies of 12 megapixels. Both models are then
scored on every kind of copy. Needs Pillow.
"""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image

from common import HAARVEST, Word, arguments, output_of
from objects import SETS, Bench, Json

Edges = tuple[float, float, float, float]
Frame = tuple[Edges, float]


def whole(zoom: Callable[[int, int], float]) -> Callable[[int, int, list[Json]], Frame | None]:
    return lambda width, height, _: ((0, 0, width, height), zoom(width, height))


def close_up(width: int, height: int, boxes: list[Json]) -> Frame | None:
    """One object covers 55% or more of a picture as large as the original. Classes take turns."""
    if not boxes:
        return None
    classes = sorted({box["category_id"] for box in boxes})
    chosen = classes[boxes[0]["image_id"] % len(classes)]
    own = (box["bbox"] for box in boxes if box["category_id"] == chosen)
    x, y, w, h = max(own, key=lambda box: box[2] * box[3])
    left, top = max(x - 0.17 * w, 0), max(y - 0.17 * h, 0)
    right, bottom = min(x + 1.17 * w, width), min(y + 1.17 * h, height)
    zoom = (width * height / ((right - left) * (bottom - top))) ** 0.5
    return (left, top, right, bottom), zoom


COPIES = {
    "as they are": whole(lambda width, height: 1),
    "12 megapixels": whole(lambda width, height: (12e6 / (width * height)) ** 0.5),
    "close-ups": close_up,
    "halved": whole(lambda width, height: 0.5),
}


def write_copy(source: Path, part: Edges, size: tuple[int, int], file: Path) -> None:
    with Image.open(source) as picture:
        picture.convert("RGB").resize(size, Image.Resampling.BICUBIC, part).save(file, quality=92)


def copy_of(source: Path, kind: str, work: Path) -> Path:
    """A COCO file of changed pictures. Objects that the frame cuts are ignored."""
    folder = work / f"{source.parent.name}-{source.stem}-{kind.replace(' ', '-')}"
    labels = folder / "labels.json"
    if kind == "as they are" or labels.exists():
        return source if kind == "as they are" else labels
    folder.mkdir(parents=True, exist_ok=True)
    coco = json.loads(source.read_text())
    images, annotations, jobs = [], [], []
    for image in coco["images"]:
        boxes = [box for box in coco["annotations"] if box["image_id"] == image["id"]]
        frame = COPIES[kind](image["width"], image["height"], boxes)
        if frame is None:
            continue
        (left, top, right, bottom), zoom = frame
        size = round((right - left) * zoom), round((bottom - top) * zoom)
        name = f"{image['id']}.jpg"
        jobs.append((source.parent / image["file_name"], frame[0], size, folder / name))
        images.append({"id": image["id"], "file_name": name, "width": size[0], "height": size[1]})
        for box in boxes:
            x, y, w, h = box["bbox"]
            x0, y0, x1, y1 = max(x, left), max(y, top), min(x + w, right), min(y + h, bottom)
            if min(x1 - x0, y1 - y0) * zoom >= 1:
                moved = [zoom * v for v in (x0 - left, y0 - top, x1 - x0, y1 - y0)]
                cut = (x1 - x0) * (y1 - y0) < 0.9 * w * h
                annotations.append({**box, "bbox": moved, "iscrowd": int(cut)})
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda job: write_copy(*job), jobs))
    labels.write_text(json.dumps({**coco, "images": images, "annotations": annotations}))
    return labels


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument(
        "--sets", nargs="+", choices=SETS, default=["road-signs", "blood-cells", "playing-cards"]
    )
    parser.add_argument("--held-out", action="store_true", help="as for objects.py")
    args = parser.parse_args()
    bench = Bench(args, args.held_out)
    for name in args.sets:
        for trained_on in list(COPIES)[:2]:
            source = copy_of(bench.split(name, "train"), trained_on, bench.folder)
            cost = bench.train(name, "sizes", source=source)
            figures = []
            for kind in COPIES:
                test = copy_of(bench.split(name, "test"), kind, bench.folder)
                command: list[Word] = [HAARVEST, "eval", bench.model(name, "sizes"), test]
                result = json.loads(output_of([*command, "--format", "json"]))
                milliseconds = 1000 * result["scan_seconds"] / result["pictures"]
                figures.append(f"{kind} {100 * result['map50']:.1f} in {milliseconds:.1f} ms")
            spent = f"{cost.seconds:.0f} s and {cost.peak_megabytes:.0f} MB"
            print(f"{name}, trained on {trained_on} in {spent}:", ", ".join(figures), flush=True)


if __name__ == "__main__":
    main()
