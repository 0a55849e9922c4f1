"""Trains on eight sets whose authors published their own YOLO record, and scores as they did.

FOLDER has each set as it was published, under the name that it has below. docs/benchmarks.md says
where they are.
"""

import json
import statistics
import sys
from pathlib import Path

from PIL import Image

from common import HAARVEST, arguments, full_path, output_of, run
from objects import Json, mean_of, pair

# The validation split, and the mAP50 and mAP50-95 of YOLO's best epoch on it.
RECORDS = {
    "equipment": ("dataset/valid", (84.0, 50.5)),
    "potholes": ("valid", (79.0, 50.6)),
    "dish-soap": ("valid", (79.2, 71.5)),
    "chess": ("valid", (97.5, 76.5)),
    "chicks": ("dataset/valid", (99.5, 91.2)),
    "football": ("valid", (70.7, 45.6)),
    "batteries": ("data/valid", (99.5, 82.8)),
    "grapes": ("dataset/valid", (80.3, 48.4)),
}


def as_coco(split: Path, names: list[str]) -> Json:
    """A polygon counts as the box round it, and a class without boxes is left out, as in YOLO."""
    images: list[Json] = []
    boxes: list[Json] = []
    for number, file in enumerate(sorted((split / "images").iterdir())):
        width, height = Image.open(file).size
        images.append({"id": number, "file_name": file.name})
        lines = (split / "labels" / f"{file.stem}.txt").read_text().splitlines()
        for kind, *values in ([float(word) for word in line.split()] for line in lines if line):
            xs, ys = values[0::2], values[1::2]
            if len(values) == 4:
                xs, ys = ([middle - side / 2, middle + side / 2] for middle, side in (xs, ys))
            x, y = min(xs) * width, min(ys) * height
            box = [x, y, max(xs) * width - x, max(ys) * height - y]
            place = {"id": len(boxes) + 1, "image_id": number, "category_id": int(kind)}
            boxes.append({**place, "bbox": box, "area": box[2] * box[3], "iscrowd": 0})
    categories = [{"id": number, "name": name} for number, name in enumerate(names)]
    return {"images": images, "annotations": boxes, "categories": categories}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("folder", type=full_path)
    parser.add_argument("--sets", nargs="+", choices=RECORDS, default=list(RECORDS))
    parser.add_argument("--program", type=full_path, default=HAARVEST, help="another build")
    args = parser.parse_args()
    scores, times = [], []
    for name in args.sets:
        split, record = RECORDS[name]
        valid = args.folder / name / split
        model = args.work / "published" / f"{name}.json"
        found, truth = model.with_suffix(".csv"), model.with_suffix(".truth")
        train = [args.program, "train", args.folder / name, "--threads", args.threads, "-o", model]
        cost = run(train, model.with_suffix(".log"))
        detect = [args.program, "detect", model, valid / "images", "--min-score=0", "--format=csv"]
        found.write_text(output_of(detect))
        truth.write_text(json.dumps(as_coco(valid, json.loads(model.read_text())["classes"])))
        text = output_of([sys.executable, "-B", args.shared / "tools/coco_score.py", truth, found])
        rows = [line.split()[-2:] for line in text.splitlines()[:-1]]
        scores.append(mean_of([(float(a), float(b)) for a, b in rows if float(a) >= 0]))
        times.append(cost.seconds)
        print(
            f"{name}: {pair(scores[-1])} (YOLO: {pair(record)}), {cost.seconds:.1f} s, "
            f"{cost.peak_megabytes:.0f} MB, {model.stat().st_size / 1000:.0f} KB",
            flush=True,
        )
    print(f"mean: {pair(mean_of(scores))}, {statistics.geometric_mean(times):.1f} s")


if __name__ == "__main__":
    main()
