"""The figures that `Model.evaluate` gives."""

from dataclasses import dataclass, field
from typing import NamedTuple


class ClassEvaluation(NamedTuple):
    """One class's figures. COCO's average precisions are 0 for a class without objects."""

    objects: int
    found: int
    false_detections: int
    recall: float
    precision: float
    ap50: float
    ap50_95: float


class ErrorCost(NamedTuple):
    #: At the threshold.
    errors: int
    #: What mAP50 would gain if only this kind of error were mended.
    cost: float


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
    #: By kind: missed, background, wrong_class, loose_box and duplicate.
    errors: dict[str, ErrorCost] = field(repr=False)
    #: What would help most.
    advice: str = field(repr=False)

    def recall_at(self, false_detections: int) -> float:
        """The best recall of any threshold that gives at most so many false detections."""
        found = [found for _, found, false in self.curve if false <= false_detections]
        return max(found, default=0) / max(self.objects, 1)
