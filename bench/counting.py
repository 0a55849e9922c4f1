"""Crossings beside the truth, and identities beside supervision's ByteTrack.

`belts` and `identities` use generated clips. `walkers` needs the first view of PETS 2009 S2L1,
which is vtest.avi in Debian's opencv-doc, and Milan's labels for it, PETS2009-S2L1.xml.
"""

import csv
import re
import subprocess
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import supervision
from scipy.optimize import linear_sum_assignment

from clips import SPEEDS, Belt, Tracks, clear_faces
from common import HAARVEST, Word, arguments, full_path, output_of, run

Rows = list[dict[str, str]]
BOX = ("x", "y", "width", "height")
LEARNT_FRAMES = 250
PACES = (
    (1, 0, 0),  # A slow camera's frames, repeated in a faster video.
    (1, 1, 1, 1, 1, 0),
    (0.5,) * 6 + (1,),  # Dropped frames.
    (0.25, 0.5, 0.75, *(1,) * 6, 0.75, 0.5, 0.25, *(0,) * 10),  # Stop and go.
    (*(1,) * 7, *(0,) * 8),
)


def track(*words: Word) -> tuple[Rows, list[str]]:
    """The rows, and what it said besides its summary."""
    command = [str(word) for word in (HAARVEST, "track", *words)]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return list(csv.DictReader(done.stdout.splitlines())), done.stderr.splitlines()[1:]


def belts_of(
    args: Namespace, speeds: tuple[float, ...], is_even: bool = True
) -> Iterator[tuple[Belt, Path]]:
    faces = clear_faces(args.shared)
    for seed in range(args.seed, args.seed + args.clips):
        belt = Belt.drawn(seed, speeds)
        belt = belt if is_even else replace(belt, pace=PACES[seed % len(PACES)])
        clip = args.work / f"{'belt' if is_even else 'uneven'}-{seed}-{belt.speed}.mp4"
        if not clip.exists():
            belt.write(clip, faces)
        yield belt, clip


def belts(args: Namespace, speeds: tuple[float, ...] = SPEEDS, is_even: bool = True) -> None:
    outcomes: Counter[tuple[float, str]] = Counter()
    for belt, clip in belts_of(args, speeds, is_even):
        rows, said = track("face", clip, "--count", *belt.line_options(), "--threads", args.threads)
        counts = [(int(row["forward"]), int(row["backward"])) for row in rows]
        truth = [belt.crossings(line) for line in belt.lines]
        errors = np.abs(np.subtract(counts, truth)).sum(axis=1)
        right = bool(np.all(errors <= 0.02 * np.sum(truth, axis=1)))
        outcome = ("right" if right else "wrong") + (", with a message" if said else "")
        outcomes[belt.speed, outcome] += 1
        if outcome != "right":
            print(f"{outcome}: {counts} for {truth} in {belt}", *said, sep="\n  ")
    for (speed, outcome), count in sorted(outcomes.items()):
        print(f"{speed} widths a frame: {count} clips {outcome}")


def racing(args: Namespace) -> None:
    belts(args, (1.3, 1.7, 2.3, 3.1))


def uneven(args: Namespace) -> None:
    belts(args, SPEEDS[2:], False)


def idf1(truth: Tracks, found: Tracks) -> float:
    """Ristani and others' measure, in percent, at an intersection over union of 0.5."""
    shared: Counter[tuple[int, int]] = Counter()
    for frame in truth.keys() & found.keys():
        true_ids, found_ids = list(truth[frame]), list(found[frame])
        overlaps = supervision.box_iou_batch(
            *(supervision.xywh_to_xyxy(np.array([*t[frame].values()])) for t in (truth, found))
        )
        shared.update((true_ids[i], found_ids[j]) for i, j in np.argwhere(overlaps >= 0.5))
    table = np.zeros(np.max([(0, 0), *shared], axis=0) + 1)
    for pair, count in shared.items():
        table[pair] = count
    matched = table[linear_sum_assignment(-table)].sum()
    return float(200 * matched / sum(len(boxes) for t in (truth, found) for boxes in t.values()))


def tracks_of(rows: Rows) -> Tracks:
    tracks: Tracks = {}
    for row in rows:
        x, y, width, height = (float(row[name]) for name in BOX)
        tracks.setdefault(int(row["frame"]), {})[int(row["id"])] = (x, y, width, height)
    return tracks


def byte_tracks(rows: Rows, threshold: float, rate: int, least_overlap: float) -> Tracks:
    """Scores are mapped so that it starts and continues tracks at the scores at which we do."""
    tracker = supervision.ByteTrack(0.25, 90, 1 - least_overlap, rate)
    frames: dict[int, Rows] = {}
    for row in rows:
        frames.setdefault(int(row["frame"]), []).append(row)
    tracks: Tracks = {}
    for frame in range(max(frames) + 1):
        found = frames.get(frame, [])
        boxes = np.array([[float(row[name]) for name in BOX] for row in found]).reshape(-1, 4)
        ranks = [float(row["score"]) / threshold for row in found]
        confidences = np.interp(ranks, [0, 0.2, 1, 3], [0, 0.1, 0.35, 1])
        followed = tracker.update_with_detections(
            supervision.Detections(supervision.xywh_to_xyxy(boxes), confidence=confidences)
        )
        for (left, top, right, bottom), *_, number, _ in followed:
            tracks.setdefault(frame, {})[int(number or 0)] = (left, top, right - left, bottom - top)
    return tracks


def compare(model: Word, clip: Path, truth: Tracks, rate: int, threads: int) -> list[float]:
    """Our IDF1, and ByteTrack's with its default overlap and with the loosest that makes sense."""
    threshold = float(re.findall(r"threshold +(\S+)", output_of([HAARVEST, "inspect", model]))[0])
    words: list[Word] = [model, clip, "--threads", threads]
    found = output_of([HAARVEST, "detect", *words, "--format=csv", "--min-score", threshold / 5])
    rows = list(csv.DictReader(found.splitlines()))
    peers = [byte_tracks(rows, threshold, rate, overlap) for overlap in (0.2, 0.02)]
    return [idf1(truth, tracks) for tracks in (tracks_of(track(*words)[0]), *peers)]


def identities(args: Namespace) -> None:
    scores: dict[float, list[list[float]]] = {}
    for belt, clip in belts_of(args, SPEEDS):
        figures = compare("face", clip, belt.truth(), belt.rate, args.threads)
        scores.setdefault(belt.speed, []).append(figures)
    for speed, rows in sorted(scores.items()):
        behind = sum(ours < max(peers) for ours, *peers in rows)
        print(
            "{} widths a frame: IDF1 {:.1f}; ByteTrack {:.1f}, or {:.1f} if loose;".format(
                speed, *np.mean(rows, axis=0)
            ),
            f"behind in {behind} of {len(rows)} clips",
        )


def read_walkers(labels: Path) -> Tracks:
    tracks: Tracks = {}
    for frame in ElementTree.parse(labels).iter("frame"):
        for walker in frame.iter("object"):
            x, y, width, height = (float(walker[0].attrib[name]) for name in ("xc", "yc", "w", "h"))
            boxes = tracks.setdefault(int(frame.attrib["number"]), {})
            boxes[int(walker.attrib["id"])] = (x - width / 2, y - height / 2, width, height)
    return tracks


def true_crossings(truth: Tracks, axis: int, line: int) -> int:
    """As `track` defines them: a centre must get clear of the line by a tenth of the box."""
    sides: dict[int, list[bool]] = {}
    for _, boxes in sorted(truth.items()):
        for number, box in boxes.items():
            depth = box[axis] + box[axis + 2] / 2 - line
            if number not in sides or abs(depth) >= 0.1 * max(box[2:]):
                sides.setdefault(number, []).append(depth > 0)
    return sum(a != b for each in sides.values() for a, b in pairwise(each))


def walkers(args: Namespace) -> None:
    """A model learns from the first frames. The rest are tracked, at lower rates too."""
    truth, model = read_walkers(args.walkers[1]), args.work / "walkers.json"
    capture = cv2.VideoCapture(str(args.walkers[0]))
    frames = [capture.read()[1] for _ in truth]
    if not model.exists():
        with (args.work / "walkers.csv").open("w") as table:
            print("image", *BOX, sep=",", file=table)
            for number in range(0, LEARNT_FRAMES, 4):
                cv2.imwrite(str(args.work / f"walkers-{number}.jpg"), frames[number])
                for box in truth[number].values():
                    print(f"walkers-{number}.jpg", *map(round, box), sep=",", file=table)
        run([HAARVEST, "train", table.name, "-o", model], args.work / "walkers.log")
    lines = [(0, x) for x in range(100, 701, 100)] + [(1, y) for y in (200, 260, 320)]
    options = [f"--line=0,{at},768,{at}" if y else f"--line={at},0,{at},576" for y, at in lines]
    for every in (1, 2, 5):
        numbers, clip = range(LEARNT_FRAMES, len(frames), every), args.work / f"walk-{every}.avi"
        if not clip.exists():
            codec = cv2.VideoWriter.fourcc(*"MJPG")
            writer = cv2.VideoWriter(str(clip), codec, 10 // every, (768, 576))
            for number in numbers:
                writer.write(frames[number])
            writer.release()
        part = dict(enumerate(truth[number] for number in numbers))
        figures = compare(model, clip, part, 10 // every, args.threads)
        rows, said = track(model, clip, "--count", *options, "--threads", args.threads)
        counts = [int(row["crossings"]) for row in rows]
        true_counts = [true_crossings(part, *line) for line in lines]
        print(f"{10 // every} frames a second: {sum(counts)} crossings of {sum(true_counts)}")
        print(f"  by line, {counts} of {true_counts}", *said, sep="\n  ")
        print("  IDF1 {:.1f}; ByteTrack {:.1f}, or {:.1f} if loose".format(*figures))


def main() -> None:
    parts: dict[str, Callable[[Namespace], None]] = {
        part.__name__: part for part in (belts, uneven, racing, identities, walkers)
    }
    parser = arguments(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--seed", type=int, default=2000, help="of the first generated clip")
    parser.add_argument("--clips", type=int, default=96)
    parser.add_argument("--walkers", nargs=2, type=full_path, metavar=("VIDEO", "LABELS"))
    args = parser.parse_args()
    args.work /= "counting"
    args.work.mkdir(parents=True, exist_ok=True)
    for name in args.parts:
        if name != "walkers" or args.walkers:
            parts[name](args)


if __name__ == "__main__":
    main()
