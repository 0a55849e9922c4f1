"""Training cascades."""

import os
import warnings
from collections.abc import Iterable

from typing_extensions import Unpack

from . import _core
from ._detector import Model, require_known
from ._options import TrainOptions
from ._pictures import Channels, Path
from ._progress import Progress, ProgressView
from ._scenes import Backgrounds, Labelled, Unlabelled, background_scenes, labelled_scenes


def train(
    positives: Labelled,
    negatives: Backgrounds = (),
    *,
    output: Path | None = None,
    resume: bool = False,
    classes: str | Iterable[str] | None = None,
    split: str | None = None,
    pictures: Path | None = None,
    unlabelled: Unlabelled = None,
    whole_pictures: bool = False,
    channels: Channels | None = None,
    progress: Progress = None,
    **options: Unpack[TrainOptions],
) -> Model:
    """Trains a detector. Ctrl-C, or an exception from a `progress` function, stops it.

    A model that does poorly on its held-out pictures comes with a warning that says why.

    Args:
        positives: A path that `haarvest train --positives` takes: annotations, or a folder of
            crops. Or a list of such paths, of crops, and of pairs of a picture and its boxes, each
            (x, y, width, height), with its class's name as a fifth item if it has one.
        negatives: Pictures without the object: a folder, a list file, or a list of those and of
            pictures.
        output: Where to save the model: NAME.json, or NAME.xml for one that OpenCV can run. Until
            then it holds the model so far, and the run's state is kept beside it.
        resume: Go on from where a run with the same `output` was interrupted or ran out of time.
        classes: Those in the annotations that count as the object. By default, all.
        split: The split of a set to learn from. By default, its training split.
        pictures: A folder to search for labelled pictures that are not found otherwise.
        unlabelled: Whether a set's pictures without labels are "background", or to "skip".
        whole_pictures: Each picture is one object from edge to edge, whatever labels lie near.
        channels: The order of colour arrays: see `to_gray`.
        progress: True for a bar and False for none, or a function that is given the share done and
            the activity. By default there is a bar on a terminal or in a notebook.
    """
    require_known(options, TrainOptions.__optional_keys__)
    is_xml = output is not None and os.fspath(output).lower().endswith(".xml")
    model_format = options.get("format") or ("opencv" if is_xml else "json")
    settings = {**options, "format": model_format, "output": output, "resume": resume}
    if output is not None:
        if is_xml and model_format == "json":
            raise _core.OptionError(f"{output} cannot hold format='json'; name it NAME.json")
        _core.require_model_output(output)
    elif resume:
        raise _core.OptionError("resume needs the output of the run that was interrupted")

    labelled = labelled_scenes(
        positives,
        channels,
        classes,
        for_training=True,
        window=options.get("window"),
        split=split,
        pictures=pictures,
        unlabelled=unlabelled,
        whole_pictures=whole_pictures,
    )
    backgrounds = background_scenes(negatives, channels)
    with ProgressView(progress) as view:
        for note in (*labelled.notes, *backgrounds.notes):
            view.note(note)
        cascade, ending, poor = _core.train(labelled, backgrounds, settings, view)
        view.note(ending)
    if poor:
        warnings.warn(ending, stacklevel=2)
    return Model(cascade)
