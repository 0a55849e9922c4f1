"""Following objects from frame to frame, and counting them."""

import threading
import warnings
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from typing_extensions import Unpack

from . import _core
from ._detector import Detector, ScanOptions, scan_keywords
from ._pictures import Channels, Path, Picture, Planes
from ._results import Points, TrackedObject, TrackedObjects, points_of
from ._video import results_by_frame


class Count(NamedTuple):
    """The figures of one class at one line or zone. Those that do not apply to it are 0."""

    #: Empty for the whole frame, which is counted if there is no line or zone.
    place: str
    class_name: str
    #: Distinct ones that crossed or entered.
    objects: int
    forward: int
    backward: int
    entries: int
    exits: int
    inside: int
    most_inside: int
    seconds_inside: float


class Event(NamedTuple):
    frame: int
    seconds: float
    event: Literal["forward", "backward", "entry", "exit"]
    place: str
    id: int
    class_name: str
    x: float
    y: float
    #: For an exit.
    seconds_inside: float


class Tracker:
    """Follows objects through one video, exactly as `haarvest track` does, and with its options.

    It counts at the `lines`, each of two points, and in the `zones`, each of three or more. Both
    are given by name. It warns once of each reason to doubt its tracks or its counts.
    """

    def __init__(
        self,
        model: Detector | Path,
        *,
        lines: Mapping[str, Points] | None = None,
        zones: Mapping[str, Points] | None = None,
        interval: int | None = None,
        patience_seconds: float | None = None,
        patience: int | None = None,
        confirmations: int | None = None,
        fps: float | None = None,
        **options: Unpack[ScanOptions],
    ) -> None:
        self._detector = model if isinstance(model, Detector) else Detector([model])
        own = {
            "interval": interval,
            "patience_seconds": patience_seconds,
            "patience": patience,
            "confirmations": confirmations,
            "fps": fps,
        }
        places = _places(lines, "lines") + _places(zones, "zones")
        self._tracker = _core.Tracker(
            self._detector._detector, scan_keywords(options) | own, places
        )
        self._has_own_rate = fps is not None
        self._threads = options.get("threads") or 0
        self._lock = threading.RLock()
        self._has_doubted = False
        self._has_finished = False

    def update(
        self, frame: Picture, channels: Channels | None = None, *, seconds: float | None = None
    ) -> TrackedObjects:
        """Takes the next frame, which it does not keep, and gives the objects in sight.

        `seconds` is the frame's time on any clock; without it, frames follow at the rate `fps`.
        """
        pixels = self._detector._pixels(frame, channels)
        return self._update(pixels, None, seconds)._found_in(frame, channels)

    def track(self, video: Path | int, *, live: bool | None = None) -> Iterator[TrackedObjects]:
        """Gives each frame's objects as they are asked for, and calls `finish` after the last.

        `video` is a file, a folder of frames, an address or a camera's number. `live` says whether
        to drop frames to keep up, which by default is told from the source.
        """

        def search(at: _core.Video) -> TrackedObjects:
            return self._update(at, at.number, None if self._has_own_rate else at.seconds)

        colour = self._detector._detector.uses_colour
        yield from results_by_frame(video, search, colour=colour, threads=self._threads, live=live)
        self.finish()

    def count(self, video: Path | int) -> list[Count]:
        """Tracks a whole video, and gives its `counts`."""
        for _ in self.track(video):
            pass
        return self.counts

    def finish(self) -> None:
        """Ends all tracks after the last frame, which settles the counts."""
        with self._lock:
            if self._has_finished:
                return
            self._has_finished = True
            if doubt := self._tracker.finish():
                warnings.warn(doubt, stacklevel=2)
            self._warn_of_doubt()

    @property
    def counts(self) -> list[Count]:
        """So far, for each line and zone and each class."""
        with self._lock:
            return list(map(Count._make, self._tracker.counts()))

    @property
    def events(self) -> list[Event]:
        """Each crossing, entry and exit so far, in the order of their times."""
        with self._lock:
            return list(map(Event._make, self._tracker.events()))

    def _update(
        self, frame: Planes | _core.Video, number: int | None, seconds: float | None
    ) -> TrackedObjects:
        with self._lock:
            if self._has_finished:
                raise ValueError("this tracker's video has ended; use a new Tracker for each video")
            rows = self._tracker.update(frame, number, seconds)
            self._warn_of_doubt()
        objects = (TrackedObject(*row, identity, detected) for row, identity, detected in rows)
        return TrackedObjects(objects, self._detector.classes, self._detector._thresholds)

    def _warn_of_doubt(self) -> None:
        if not self._has_doubted and (doubt := self._tracker.doubt()):
            self._has_doubted = True
            warnings.warn(doubt, stacklevel=4)


def _places(
    given: Mapping[str, Points] | None, kind: str
) -> list[tuple[str, list[tuple[float, float]]]]:
    if given is not None and not isinstance(given, Mapping):
        raise TypeError(f"{kind} must be a dict from names to points, as in {{'door': points}}")
    return [
        (str(name), points_of(points, f"{kind}[{name!r}]", is_line=kind == "lines"))
        for name, points in (given or {}).items()
    ]
