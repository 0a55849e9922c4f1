"""What a detector or a tracker found."""

import io
import json
import os
import sys
import weakref
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, NamedTuple, SupportsIndex, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from typing_extensions import Self

from . import _core
from ._pictures import Channels, Picture, to_rgb

#: Points as (x, y), or one flat list of their numbers.
Points: TypeAlias = Sequence[Sequence[float]] | Sequence[float] | NDArray[Any]

#: Results do not keep their pictures alive, or a video's would fill the memory. This holds the last
#: picture in a notebook, which may be nowhere else by the time that its cell is shown.
_last_picture: deque[Picture] = deque(maxlen=1)


class Detection(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    score: float
    #: Degrees clockwise by which the box is turned about its centre.
    angle: float = 0
    #: Which of a Detector's models found it.
    model: int = 0
    #: Among the detector's `classes`.
    class_id: int = 0
    #: Empty if its model names no classes.
    class_name: str = ""
    #: Whether the score is the chance, from 0 to 1, that it is right.
    is_confidence: bool = False

    @property
    def box(self) -> tuple[int, int, int, int]:
        return self[:4]


class TrackedObject(NamedTuple):
    """Where an object is now, with the fields of its last Detection and two more."""

    x: int
    y: int
    width: int
    height: int
    score: float
    angle: float = 0
    model: int = 0
    class_id: int = 0
    class_name: str = ""
    is_confidence: bool = False
    #: From 1, and never used again for another object.
    id: int = 0
    #: In this frame. Otherwise it was followed here.
    detected: bool = False

    @property
    def box(self) -> tuple[int, int, int, int]:
        return self[:4]


Found = TypeVar("Found", bound=Detection | TrackedObject)


def points_of(points: Points, name: str, *, is_line: bool) -> list[tuple[float, float]]:
    numbers = np.asarray(points, float).ravel().tolist()
    if len(numbers) % 2 or (len(numbers) != 4 if is_line else len(numbers) < 6):
        count = "two" if is_line else "three or more"
        raise _core.OptionError(f"{name} needs {count} points, each (x, y), not {points!r}")
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def _no_picture() -> None:
    return None


class Detections(list[Found]):
    """A list of what was found in one picture, which also gives it as arrays and draws it.

    A slice, a mask or a list of places gives such a list again.
    """

    _item: ClassVar[Any] = Detection
    #: What copies, pickles and JSON keep beside the items.
    _KEPT = ("classes", "thresholds", "source", "frame", "seconds")

    def __init__(
        self,
        found: Iterable[Found] = (),
        classes: Sequence[str] = (),
        thresholds: Sequence[float] = (),
        source: str | None = None,
        frame: int | None = None,
        seconds: float | None = None,
    ) -> None:
        super().__init__(found)
        #: The detector's.
        self.classes = tuple(classes)
        #: The default `min_score` of each of its models.
        self.thresholds = tuple(thresholds)
        #: The picture's or the video's name, if it has one. An address has lost its password.
        self.source = source
        #: In a video: the frame's number from 0, and its time.
        self.frame = frame
        self.seconds = seconds
        self._picture: Callable[[], Picture | None] = _no_picture
        self._channels: Channels | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (list(self), *(getattr(self, name) for name in self._KEPT))

    # An array could also pass for an index, so it comes first.
    @overload  # type: ignore[override]
    def __getitem__(self, key: NDArray[Any] | slice | Sequence[int]) -> Self: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, key: SupportsIndex) -> Found: ...
    def __getitem__(self, key: Any) -> Any:
        item = super().__getitem__
        if isinstance(key, slice):
            return self._with(item(key))
        if isinstance(key, int) or np.ndim(key) == 0:
            return item(key)
        places = np.arange(len(self))[np.asarray(key)] if len(key) else ()
        return self._with(map(item, places))

    def __add__(self, other: Any) -> Any:
        """Joins parts of one detector's results. Others give a plain list."""
        is_alike = type(other) is type(self) and other.classes == self.classes
        return self._with([*self, *other]) if is_alike else super().__add__(other)

    def copy(self) -> Self:
        return self[:]

    __copy__ = copy

    @property
    def xyxy(self) -> NDArray[np.float32]:
        """Rows of left, top, right and bottom. A turned box gives the upright one round it."""
        rows = np.array([found[:6] for found in self], float).reshape(-1, 6)
        half, turn = rows[:, 2:4] / 2, np.radians(rows[:, 5:])
        centre = rows[:, :2] + half
        reach = half * abs(np.cos(turn)) + half[:, ::-1] * abs(np.sin(turn))
        return np.hstack([centre - reach, centre + reach]).astype(np.float32)

    @property
    def confidence(self) -> NDArray[np.float32]:
        """The scores. Only those that are `is_confidence` end at 1."""
        return np.array([found.score for found in self], np.float32)

    @property
    def class_id(self) -> NDArray[np.int_]:
        return np.array([found.class_id for found in self], int)

    @property
    def class_name(self) -> NDArray[np.str_]:
        return np.array([found.class_name for found in self], str)

    @property
    def tracker_id(self) -> NDArray[np.int_] | None:
        """None for a detector's results."""
        return None

    @property
    def picture(self) -> NDArray[np.uint8] | None:
        """What was searched, in RGB. None once that is gone, as a video's frame is at the next."""
        picture = self._picture()
        return None if picture is None else to_rgb(picture, self._channels)

    def counts(self) -> dict[str, int]:
        """How many there are of each of the detector's classes."""
        return dict.fromkeys(self.classes, 0) | Counter(found.class_name for found in self)

    def inside(self, polygon: Points) -> NDArray[np.bool_]:
        """A mask of those whose centres lie in the polygon."""
        corners = points_of(polygon, "a polygon", is_line=False)
        return np.array(_core.polygon_holds(corners, [found.box for found in self]), bool)

    def to_json(self) -> str:
        """An object with the classes and the source, and each item's fields under "objects"."""
        kept = {name: getattr(self, name) for name in self._KEPT}
        return json.dumps(kept | {"objects": [found._asdict() for found in self]})

    @staticmethod
    def from_json(text: str | bytes) -> "Detections[Any]":
        """Reads what `to_json` wrote, for a detector's results or a tracker's."""
        kept = json.loads(text)
        objects = kept.pop("objects")
        kind: Any = TrackedObjects if objects and "id" in objects[0] else Detections
        found: Detections[Any] = kind((kind._item(**fields) for fields in objects), **kept)
        return found

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame` with a row for each item, and any source and frame in front."""
        import pandas

        table = pandas.DataFrame(list(self), columns=self._item._fields)
        for name in ("frame", "source"):
            if getattr(self, name) is not None:
                table.insert(0, name, getattr(self, name))
        return table

    def to_supervision(self) -> Any:
        """The same as a `supervision.Detections`, whose confidences are from 0 to 1.

        Any other score s becomes s / (s + t), where t is its model's default threshold.
        """
        import supervision

        return supervision.Detections(
            xyxy=self.xyxy,
            confidence=np.array([self._bounded_score(found) for found in self], np.float32),
            class_id=self.class_id,
            tracker_id=self.tracker_id,
            data={"class_name": self.class_name} if any(self.classes) else {},
        )

    def draw(
        self, picture: Picture | None = None, *, channels: Channels | None = None
    ) -> Image.Image:
        """A copy of the picture with the boxes. By default it is the one that was searched."""
        rgb = self.picture if picture is None else to_rgb(picture, channels or self._channels)
        if rgb is None:
            raise ValueError("the picture that was searched is gone; pass it to draw")
        rows = [(found[:10], getattr(found, "id", 0)) for found in self]
        return Image.fromarray(_core.draw(rgb, rows))

    def _repr_png_(self) -> bytes | None:
        if self._picture() is None:
            return None
        image = self.draw()
        image.thumbnail((1280, 1280))
        stream = io.BytesIO()
        image.save(stream, "PNG")
        return stream.getvalue()

    def _bounded_score(self, found: Found) -> float:
        if found.is_confidence:
            return found.score
        threshold = self.thresholds[found.model] if self.thresholds else 0
        return found.score / (found.score + (threshold if threshold > 0 else 1))

    def _with(self, found: Iterable[Found]) -> Self:
        other = type(self)(found)
        other.__dict__.update(self.__dict__)
        return other

    def _found_in(self, picture: Picture, channels: Channels | None) -> Self:
        self._channels = channels
        if isinstance(picture, str | os.PathLike):
            self.source, path = os.fspath(picture), os.path.abspath(picture)
            self._picture = lambda: path
            return self
        self._picture = weakref.ref(picture)
        if "IPython" in sys.modules:
            _last_picture.append(picture)
        return self


class TrackedObjects(Detections[TrackedObject]):
    """The objects in sight in one frame, in the order of their ids."""

    _item = TrackedObject

    @property
    def tracker_id(self) -> NDArray[np.int_]:
        return np.array([found.id for found in self], int)
