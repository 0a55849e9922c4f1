"""Loading, running, evaluating and saving cascades."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypedDict, cast

import numpy as np
from PIL import Image
from typing_extensions import Unpack

from . import _core
from ._evaluation import ClassEvaluation, ErrorCost, Evaluation
from ._pictures import Channels, Path, Picture, Planes, to_planes
from ._progress import Progress, ProgressView
from ._results import Detection, Detections
from ._scenes import Labelled, Unlabelled, labelled_scenes
from ._video import results_by_frame

#: So many files are searched at a time, so that one is decoded while another is scanned.
_BATCH = 16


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

    def __init__(self, models: "Iterable[Model | Path] | Model | Path") -> None:
        listed = [models] if isinstance(models, str | os.PathLike | Model) else models
        loaded = [model if isinstance(model, Model) else load(model) for model in listed]
        #: Which are the built-in "face", which `redact` replaces.
        self._are_face: list[bool] = [model._are_face[0] for model in loaded]
        self._cascades: list[_core.Cascade] = [model._cascade for model in loaded]
        self._detector = _core.Detector(self._cascades)
        self._classes = tuple(self._detector.classes)
        self._thresholds = tuple(cascade.min_score for cascade in self._cascades)

    def __reduce__(self) -> tuple[object, ...]:
        return Detector, (list(map(Model, self._cascades, self._are_face)),)

    @property
    def classes(self) -> tuple[str, ...]:
        """What it tells apart. Models that name no classes share one, whose name is empty."""
        return self._classes

    def detect(
        self, picture: Picture, *, channels: Channels | None = None, **options: Unpack[ScanOptions]
    ) -> Detections[Detection]:
        """One box for each object, best first. `to_gray` says what a picture may be."""
        return self._detect(picture, channels, scan_keywords(options))

    def detect_all(
        self,
        source: Path | int | Iterable[Picture],
        *,
        channels: Channels | None = None,
        live: bool | None = None,
        **options: Unpack[ScanOptions],
    ) -> Iterator[Detections[Detection]]:
        """Gives the results of each picture or frame in turn, as they are asked for.

        `source` is a folder, a video, an address, a camera's number, or a list or other iterable of
        pictures, folders and videos. Each result knows its `source`, and in a video its `frame`.
        What cannot be read in a folder or a video is passed over with a warning. `live` says
        whether to drop frames to keep up, which by default is told from the source.
        """
        keywords = scan_keywords(options)
        if isinstance(source, Image.Image) or (isinstance(source, np.ndarray) and source.ndim < 4):
            raise TypeError("that is one picture; give it to detect")
        if isinstance(source, str | os.PathLike | int):
            return self._detect_in(source, keywords, live)
        return self._detect_each(source, channels, keywords, live)

    def _detect(
        self, picture: Picture, channels: Channels | None, keywords: dict[str, object]
    ) -> Detections[Detection]:
        if isinstance(picture, str | os.PathLike):
            os.stat(picture)  # For Python's own errors, such as FileNotFoundError.
            # Of an animation it takes the first frame.
            if not _is_picture_file(picture) and not os.fspath(picture).lower().endswith(".gif"):
                raise _core.Error(f"{picture}: is a folder or a video; give it to detect_all")
            return next(self._detect_files([picture], keywords, strict=True))
        rows = self._detector.detect(self._pixels(picture, channels), keywords)
        return self._results(rows)._found_in(picture, channels)

    def _detect_each(
        self,
        pictures: Iterable[Any],
        channels: Channels | None,
        keywords: dict[str, object],
        live: bool | None,
    ) -> Iterator[Detections[Detection]]:
        if isinstance(pictures, Sequence) and all(map(_is_picture_file, pictures)):
            yield from self._detect_files(pictures, keywords, strict=True)
            return
        for picture in pictures:
            if isinstance(picture, str | os.PathLike):
                yield from self._detect_in(picture, keywords, live)
            else:
                yield self._detect(picture, channels, keywords)

    def _detect_in(
        self, source: Path | int, keywords: dict[str, object], live: bool | None
    ) -> Iterator[Detections[Detection]]:
        if isinstance(source, int) or _core.has_frames(source):
            return results_by_frame(
                source,
                lambda video: self._results(self._detector.detect(video, keywords)),
                colour=self._detector.uses_colour,
                threads=cast(int, keywords.get("threads") or 0),
                live=live,
            )
        if not os.path.isdir(source):
            return self._detect_files([source], keywords, strict=True)
        files, notes = _core.pictures_in(source)
        if not files:
            raise _core.Error(f"{source}: holds no pictures")
        for note in notes:
            warnings.warn(note, stacklevel=3)
        return self._detect_files(files, keywords, strict=False)

    def _detect_files(
        self, files: Sequence[Path], keywords: dict[str, object], *, strict: bool
    ) -> Iterator[Detections[Detection]]:
        for first in range(0, len(files), _BATCH):
            batch = list(files[first : first + _BATCH])
            outcomes = self._detector.detect_files(batch, keywords)
            for file, (rows, problem) in zip(batch, outcomes, strict=True):
                if not problem:
                    yield self._results(rows)._found_in(file, None)
                elif strict:
                    raise _core.Error(problem)
                else:
                    warnings.warn(problem, stacklevel=2)

    def _pixels(self, picture: Picture, channels: Channels | None) -> Planes:
        return to_planes(picture, channels, colour=self._detector.uses_colour)

    def _results(self, rows: list["_core._Row"]) -> Detections[Detection]:
        return Detections(map(Detection._make, rows), self._classes, self._thresholds)


def _is_picture_file(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and not (
        os.path.isdir(source) or _core.has_frames(source)
    )


class Model(Detector):
    """One cascade, from `load` or `train`."""

    def __init__(self, cascade: _core.Cascade, is_face: bool = False) -> None:
        self._cascade = cascade
        self._are_face = [is_face]
        if cascade.why_unfinished:
            warnings.warn(cascade.why_unfinished, stacklevel=3)
        super().__init__([self])

    def __reduce__(self) -> tuple[object, ...]:
        return load, (self._cascade.json().encode(),), {"_are_face": self._are_face}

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
        report: Path | None = None,
        progress: Progress = None,
        **options: Unpack[ScanOptions],
    ) -> Evaluation:
        """Measures the model on labelled pictures, given as `train` takes its positives.

        Of a set with splits it takes the test split, or else the validation split. `report` names
        an HTML page to write, with the curves and every mistake.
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
            title = os.fspath(labelled) if isinstance(labelled, str | os.PathLike) else "pictures"
            settings = scan | {"report": report, "title": f"The model on {title}"}
            figures, rows, unknown, errors, advice = _core.evaluate(
                self._detector, scenes, settings, view
            )
            if unknown:
                view.note(f"the model has no class {' or '.join(unknown)}")
        by_class = {row[0]: ClassEvaluation(*row[1:]) for row in rows}
        costs = {row[0]: ErrorCost(*row[1:]) for row in errors}
        return Evaluation(*figures, by_class, unknown, costs, advice)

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
    return Model(_core.load_cascade(source), _core.names_face(source))
