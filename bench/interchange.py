"""Checks that OpenCV 3.4's own tools and ours read each other's .vec files and data folders."""

import re
import shutil
import xml.etree.ElementTree as ET
from pathlib import Path

from common import HAARVEST, Word, arguments, full_path, run


def features_of(cascade: Path, stages: int) -> list[list[float]]:
    """The rectangles that the first stages use, in order."""
    root = ET.parse(cascade).getroot()
    features = [
        [float(word) for word in " ".join(feature.itertext()).split()]
        for feature in root.iterfind("cascade/features/_")
    ]
    return [
        features[int((nodes.text or "").split()[2])]
        for stage in root.findall("cascade/stages/_")[:stages]
        for nodes in stage.iter("internalNodes")
    ]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--peer", type=full_path, required=True, help="OpenCV 3.4's bin folder")
    args = parser.parse_args()
    data, work = args.shared / "data", args.work / "interchange"
    shutil.rmtree(work, ignore_errors=True)
    log, vec, listing = work / "log.txt", work / "faces.vec", work / "backgrounds.txt"
    size: list[Word] = ["-w", 12, "-h", 12]
    info = data / "faces-caltech-36/annotations.txt"
    run([HAARVEST, "createsamples", "-info", info, "-vec", vec, "-num", 400, *size], log)
    listing.write_text("".join(f"{p}\n" for p in sorted((data / "backgrounds/scenes").iterdir())))

    trainers: dict[str, list[Word]] = {
        "OpenCV": [args.peer / "opencv_traincascade"],
        "haarvest": [HAARVEST, "traincascade"],
    }
    for kind in (["-mode", "ALL"], ["-featureType", "LBP"]):
        for first, second in (("OpenCV", "haarvest"), ("haarvest", "OpenCV")):
            folder = work / f"{kind[1]}-{first}"
            folder.mkdir()
            flags: list[Word] = ["-data", folder, "-vec", vec, "-bg", listing, *size, *kind]
            flags += ["-numPos", 300, "-numNeg", 300, "-numStages"]
            run([*trainers[first], *flags, 2], log)
            begun = folder / "cascade.xml"
            stages = len(re.findall("<stageThreshold>", begun.read_text()))
            before = features_of(begun, stages)
            run([*trainers[second], *flags, 6], log)
            assert features_of(begun, stages) == before, f"{second} misread the features"
            assert len(features_of(begun, 6)) > len(before), f"{second} added no stage"
            print(f"{kind[1]}: {second} went on from what {first} began on our .vec file")


if __name__ == "__main__":
    main()
