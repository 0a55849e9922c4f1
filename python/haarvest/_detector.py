"""Loading, running, evaluating and saving cascades."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypedDict

from typing_extensions import Unpack

from . import _core, data
from ._pictures import Channels, Path, Picture, Planes, to_planes
from ._progress import Progress, ProgressView
from ._results import Detection, Detections, Found
from ._scenes import Labelled, Unlabelled, labelled_scenes


class ScanOptions(TypedDict, total=False):
    """The options of `haarvest detect`. A size is (width, height), or one number for both."""

    scale_factor: float
    min_size: int | tuple[int, int] | None
    max_size: int | tuple[int, int] | None
    step: int
    overhang: float
    min_score: float | None
    angles: Iterable[float] | None
    equalize: bool
    region: tuple[int, int, int, int] | None
    threads: int


class ClassEvaluation(NamedTuple):
    """One class's figures. COCO's average precisions are 0 for a class without objects."""

    objects: int
    found: int
    false_detections: int
    recall: float
    precision: float
    ap50: float
    ap50_95: float


@dataclass(frozen=True)
class Evaluation:
    """What a model finds in labelled pictures, at the threshold `min_score`."""

    pictures: int
    objects: int
    min_score: float
    found: int
    false_detections: int
    recall: float
    precision: float
    average_precision: float
    #: (min_score, found, false_detections) for each distinct score, strictest first.
    curve: list[tuple[float, int, int]] = field(repr=False)
    map50: float
    map50_95: float
    #: By name, which is empty where classes are not told apart.
    classes: dict[str, ClassEvaluation] = field(repr=False)
    #: The labels' classes that the model lacks. Unless they were chosen, they count for nothing.
    unknown_classes: list[str]

    def recall_at(self, false_detections: int) -> float:
        """The best recall of any threshold that gives at most so many false detections."""
        found = [found for _, found, false in self.curve if false <= false_detections]
        return max(found, default=0) / max(self.objects, 1)


class CExport(NamedTuple):
    function: str
    table_bytes: int
    #: The work buffer beside a 320x240 frame.
    work_bytes: int


def angle_range(first: float, last: float, step: float) -> list[float]:
    """The `angles` from `first` to `last`, both included."""
    return _core.angle_range(first, last, step)


def require_known(options: Iterable[str], known: Iterable[str]) -> None:
    for name in set(options).difference(known):
        raise TypeError(f"{name!r} is no option; the options are {', '.join(sorted(known))}")


def scan_keywords(options: ScanOptions) -> dict[str, object]:
    require_known(options, ScanOptions.__optional_keys__)
    given = options.get("angles")
    angles = [] if given is None else [float(angle) for angle in given]
    if len(angles) == 3 and max(angles[0], 0) < angles[2] < angles[1]:
        raise _core.OptionError(
            f"angles={given} looks like a range; use angle_range{tuple(angles)}, or sort the angles"
        )
    return {**options, "angles": angles}


class Detector:
    """Several models that run in one pass, such as one for each view of an object.

    It is immutable, may be shared by threads, and can be pickled.
    """

    def __init__(self, models: Iterable["Model | Path"]) -> None:
        listed = [models] if isinstance(models, str | os.PathLike | Model) else models
        self._cascades = [(m if isinstance(m, Model) else load(m))._cascade for m in listed]
        self._detector = _core.Detector(self._cascades)
        self._names = [cascade.classes or [""] for cascade in self._cascades]
        self._classes = tuple(dict.fromkeys(name for names in self._names for name in names))

    def __reduce__(self) -> tuple[object, ...]:
        return Detector, ([Model(cascade) for cascade in self._cascades],)

    @property
    def classes(self) -> tuple[str, ...]:
        """What it tells apart. Models that name no classes share one, whose name is empty."""
        return self._classes

    def detect(
        self, picture: Picture, *, channels: Channels | None = None, **options: Unpack[ScanOptions]
    ) -> Detections[Detection]:
        """One box for each object, best first. `to_gray` says what a picture may be."""
        rows = self._detector.detect(self._pixels(picture, channels), scan_keywords(options))
        found = Detections((self._result(Detection, row) for row in rows), self._classes)
        found._found_in(picture, channels)
        return found

    def _pixels(self, picture: Picture, channels: Channels | None) -> Planes:
        return to_planes(picture, channels, colour=self._detector.uses_colour)

    def _result(self, kind: type[Found], row: "_core._Row") -> Found:
        found = kind._make(row[:-1])
        found.class_name = self._names[found.model][row[-1]]
        found.class_id = self._classes.index(found.class_name)
        found.is_confidence = self._cascades[found.model].gives_confidence
        return found


class Model(Detector):
    """One cascade, from `load` or `train`."""

    def __init__(self, cascade: _core.Cascade) -> None:
        self._cascade = cascade
        if cascade.why_unfinished:
            warnings.warn(cascade.why_unfinished, stacklevel=3)
        super().__init__([self])

    def __reduce__(self) -> tuple[object, ...]:
        return load, (self._cascade.json().encode(),)

    def __repr__(self) -> str:
        window = "{}x{}, ".format(*self.window) if self.window else ""
        return f"<haarvest.Model {window}{self.learners} {self._cascade.features} learners>"

    @property
    def window(self) -> tuple[int, int] | None:
        """The smallest box that a Haar or LBP model finds by default. A colour model has none."""
        return self._cascade.window

    @property
    def learners(self) -> int:
        return self._cascade.learners

    @property
    def min_score(self) -> float:
        """The default threshold."""
        return self._cascade.min_score

    @property
    def provenance(self) -> dict[str, str]:
        """The options and the data that it was trained with."""
        return dict(self._cascade.provenance)

    def mirrored(self) -> "Model":
        """The model of the object's mirror image."""
        return Model(self._cascade.mirrored())

    def score(self, crop: Picture, *, channels: Channels | None = None) -> float:
        """Judges a whole picture as one window. A rejected one scores under 0."""
        return self._detector.score_crop(self._pixels(crop, channels))

    def evaluate(
        self,
        labelled: Labelled,
        *,
        classes: str | Iterable[str] | None = None,
        split: str | None = None,
        pictures: Path | None = None,
        unlabelled: Unlabelled = None,
        whole_pictures: bool = False,
        channels: Channels | None = None,
        iou: float = 0.5,
        one_class: bool = False,
        progress: Progress = None,
        **options: Unpack[ScanOptions],
    ) -> Evaluation:
        """Measures the model on labelled pictures, given as `train` takes its positives.

        Of a set with splits it takes the test split, or else the validation split.
        """
        chosen = [classes] if isinstance(classes, str) else [str(name) for name in classes or ()]
        scan = {**scan_keywords(options), "iou": iou, "classes": chosen, "one_class": one_class}
        scenes = labelled_scenes(
            labelled,
            channels,
            chosen,
            for_training=False,
            window=self.window,
            split=split,
            pictures=pictures,
            unlabelled=unlabelled,
            whole_pictures=whole_pictures,
        )
        with ProgressView(progress) as view:
            for note in scenes.notes:
                view.note(note)
            figures, rows, unknown = _core.evaluate(
                self._detector, scenes, lambda file: self._pixels(file, None), scan, view.update
            )
            if unknown:
                view.note(f"the model has no class {' or '.join(unknown)}")
        return Evaluation(*figures, {row[0]: ClassEvaluation(*row[1:]) for row in rows}, unknown)

    def save(self, file: Path) -> None:
        """As OpenCV XML if the name ends in .xml, and otherwise as JSON."""
        self._cascade.save(file, None)

    def export(
        self, file: Path, to: Literal["opencv", "opencv-old", "json", "c", "web"]
    ) -> CExport | None:
        """Writes the model in a format. "c" writes a whole detector, and returns its sizes.

        "web" writes a folder with a page that runs the model, headed by the folder's name.
        """
        if self._cascade.why_unfinished:
            raise ValueError(self._cascade.why_unfinished)
        if to == "web":
            self._cascade.export_web(os.path.basename(os.path.abspath(file)), file)
            return None
        if to == "c":
            prefix, table_bytes, work_bytes = self._cascade.export_c(file)
            return CExport(f"{prefix}_detect", table_bytes, work_bytes)
        self._cascade.save(file, to)
        return None


def load(source: Path | bytes) -> Model:
    """A model from a JSON or XML file, from such a file's bytes, or by its name.

    The names are "face", "face-any-pose", and those of OpenCV's stock cascades, such as
    "frontalface_alt2".
    """
    if isinstance(source, bytes):
        return Model(_core.parse_cascade(source))
    name = os.fspath(source)
    if not os.path.dirname(name) and not os.path.isfile(name):
        for spelling in (name, f"{name}.xml", f"haarcascade_{name}", f"haarcascade_{name}.xml"):
            if spelling.endswith(".xml") and os.path.isfile(data.haarcascades + spelling):
                return Model(_core.load_cascade(data.haarcascades + spelling))
    return Model(_core.load_cascade(name))
