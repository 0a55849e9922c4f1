"""Training cascades."""

import os
from collections.abc import Iterable
from typing import Literal, TypedDict

from typing_extensions import Unpack

from . import _core
from ._detector import Model, require_known
from ._pictures import Channels, Path, read_gray
from ._progress import Progress, ProgressView
from ._scenes import Backgrounds, Labelled, background_scenes, labelled_scenes


class TrainOptions(TypedDict, total=False):
    """The options of `haarvest train`, with _ for -."""

    window: int | tuple[int, int] | None
    mirror: bool
    method: Literal["waldboost", "viola-jones", "prefix"]
    #: The format that the model must suit. By default, that of `output`.
    format: Literal["json", "opencv", "opencv-old"]
    features: Literal["haar", "lbp"]
    haar_set: Literal["basic", "core", "all"]
    min_deviation: float

    boost: Literal["discrete", "viola-jones", "real", "gentle", "logit", "float", "tcacu"]
    learner: Literal["stump", "bins", "tree"]
    depth: int
    bins: int
    partition: Literal["width", "count", "distance"]
    learning_rate: float
    weight_trim: float
    exact: bool

    learners: int
    miss_rate: float
    psi: float
    stages: int
    stage_learners: int
    hit_rate: float
    false_alarm_rate: float
    target_false_alarm_rate: float

    jitter: bool
    rotation: float
    perspective: float
    shift: float
    zoom: float
    light: float
    validation: float
    positive_samples: int
    negative_samples: int
    scene_negatives: bool
    mining_effort: float

    seed: int
    threads: int
    memory: int
    time_limit: float


def train(
    positives: Labelled,
    negatives: Backgrounds = (),
    *,
    output: Path | None = None,
    resume: bool = False,
    classes: str | Iterable[str] | None = None,
    channels: Channels | None = None,
    progress: Progress = None,
    **options: Unpack[TrainOptions],
) -> Model:
    """Trains a detector. Ctrl-C, or an exception from a `progress` function, stops it.

    Args:
        positives: A path that `haarvest train --positives` takes: annotations, or a folder of
            crops. Or a list of such paths, of crops, and of pairs of a picture and its boxes, each
            (x, y, width, height).
        negatives: Pictures without the object: a folder, a list file, or a list of those and of
            pictures.
        output: Where to save the model: NAME.json, or NAME.xml for one that OpenCV can run. Until
            then the run's state is kept beside it.
        resume: Go on from where an interrupted run with the same `output` was.
        classes: Those in the annotations that count as the object. By default, all.
        channels: The order of colour arrays: see `to_gray`.
        progress: True for a bar and False for none, or a function that is given the share done and
            the activity. By default there is a bar on a terminal or in a notebook.
    """
    require_known(options, TrainOptions.__optional_keys__)
    is_xml = output is not None and os.fspath(output).lower().endswith(".xml")
    model_format = options.get("format") or ("opencv" if is_xml else "json")
    checkpoint = None if output is None else f"{os.fspath(output)}.checkpoint"
    settings = {**options, "format": model_format, "checkpoint": checkpoint, "resume": resume}
    if output is not None:
        if is_xml and model_format == "json":
            raise _core.OptionError(f"{output} cannot hold format='json'; name it NAME.json")
        _require_not_an_input(output, positives, negatives)
        _core.require_writable(output)
    elif resume:
        raise _core.OptionError("resume needs the output of the run that was interrupted")

    labelled = labelled_scenes(positives, channels, classes, options.get("window"))
    backgrounds = background_scenes(negatives, channels)
    with ProgressView(progress) as view:
        for note in (*labelled.notes, *backgrounds.notes):
            view.note(note)
        cascade, reason, advice, seconds = _core.train(
            labelled, backgrounds, read_gray, settings, view.update, view.note
        )
        for note in (f"Training stopped after {seconds:.1f} s because {reason}.", *advice):
            view.note(note)
    if output is not None and checkpoint is not None:
        cascade.save(output, model_format if is_xml else "json")
        if os.path.exists(checkpoint):
            os.remove(checkpoint)
    return Model(cascade)


def _require_not_an_input(output: Path, *inputs: object) -> None:
    for given in inputs:
        for source in given if isinstance(given, list | tuple) else [given]:
            if not isinstance(source, str | os.PathLike):
                continue
            if os.path.realpath(source) == os.path.realpath(output):
                raise _core.OptionError(f"writing {output} would replace an input")
