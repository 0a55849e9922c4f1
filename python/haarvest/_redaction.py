"""Redacted copies of pictures and videos."""

import pathlib
from collections.abc import Iterable
from typing import Literal

from typing_extensions import Unpack

from . import _core
from ._detector import Detector, Model, ScanOptions, scan_keywords
from ._pictures import Path
from ._progress import Progress, ProgressView


def redact(
    model: Detector | Path | Iterable[Model | Path] | None,
    source: Path,
    output: Path,
    *,
    style: Literal["blur", "blocks", "fill"] = "blur",
    margin: float | None = None,
    frames: bool | None = None,
    regions: Path | None = None,
    save_labels: Path | None = None,
    label_format: Literal["coco", "yolo", "voc"] | None = None,
    progress: Progress = None,
    **options: Unpack[ScanOptions],
) -> list[pathlib.Path]:
    """Copies a picture, a video or a folder of them with the objects hidden, and names the copies.

    It is `haarvest redact`, with the same options, and "face-any-pose" stands in for "face" here
    too. With `regions`, the model may be None. It warns of pictures in which nothing sure was
    found. If a file cannot be copied whole, the others still are, and then it raises Error.
    """
    if model is None and regions is None:
        raise _core.OptionError("redact needs a model, or regions=")
    detector, is_for_faces = None, False
    if model is not None and regions is None:
        given = model if isinstance(model, Detector) else Detector(model)
        pairs = zip(given._cascades, given._are_face, strict=True)
        detector = _core.Detector(
            [_core.load_cascade("face-any-pose") if face else own for own, face in pairs]
        )
        is_for_faces = any(given._are_face)
    settings = scan_keywords(options) | {
        "source": source,
        "output": output,
        "is_for_faces": is_for_faces,
        "style": style,
        "margin": margin,
        "frames": frames,
        "regions": regions,
        "save_labels": save_labels,
        "label_format": label_format,
    }
    with ProgressView(progress) as view:
        copies = _core.redact(detector, settings, view)
    if view.problems:
        raise _core.Error("\n".join(view.problems))
    return copies
