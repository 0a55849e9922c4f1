"""Trains and runs boosted cascades.

>>> import haarvest
>>> for face in haarvest.load("face").detect("photo.jpg"):
...     print(face.box, face.score)
"""

from typing import TYPE_CHECKING

from . import data
from ._core import Error, OptionError, __version__
from ._detector import CExport, Detector, Model, angle_range, load
from ._evaluation import ClassEvaluation, ErrorCost, Evaluation
from ._labelling import LabelPage, label
from ._opencv import (
    CASCADE_DO_CANNY_PRUNING,
    CASCADE_DO_ROUGH_SEARCH,
    CASCADE_FIND_BIGGEST_OBJECT,
    CASCADE_SCALE_IMAGE,
    CascadeClassifier,
    getNumThreads,
    setNumThreads,
)
from ._pictures import to_gray
from ._redaction import redact
from ._results import Detection, Detections, TrackedObject, TrackedObjects
from ._tracker import Count, Event, Tracker
from ._training import train

if TYPE_CHECKING:
    from ._estimator import BoostClassifier as BoostClassifier
else:

    def __getattr__(name: str) -> object:
        # On first use, because scikit-learn is optional and slow to import.
        if name != "BoostClassifier":
            raise AttributeError(f"module 'haarvest' has no attribute {name!r}")
        from ._estimator import BoostClassifier

        return BoostClassifier


__all__ = [
    "CASCADE_DO_CANNY_PRUNING",
    "CASCADE_DO_ROUGH_SEARCH",
    "CASCADE_FIND_BIGGEST_OBJECT",
    "CASCADE_SCALE_IMAGE",
    "CExport",
    "CascadeClassifier",
    "ClassEvaluation",
    "Count",
    "Detection",
    "Detections",
    "Detector",
    "Error",
    "ErrorCost",
    "Evaluation",
    "Event",
    "LabelPage",
    "Model",
    "OptionError",
    "TrackedObject",
    "TrackedObjects",
    "Tracker",
    "__version__",
    "angle_range",
    "data",
    "getNumThreads",
    "label",
    "load",
    "redact",
    "setNumThreads",
    "to_gray",
    "train",
]
