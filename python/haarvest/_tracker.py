"""Following objects from frame to frame."""

import threading
import warnings

from typing_extensions import Unpack

from . import _core
from ._detector import Detector, ScanOptions, scan_keywords
from ._pictures import Channels, Path, Picture
from ._results import TrackedObject, TrackedObjects


class Tracker:
    """Follows objects through one video, exactly as `haarvest track` does, and with its options."""

    def __init__(
        self,
        model: Detector | Path,
        *,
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
        self._tracker = _core.Tracker(self._detector._detector, scan_keywords(options) | own)
        self._lock = threading.Lock()
        self._has_doubted = False

    def update(
        self, frame: Picture, channels: Channels | None = None, *, seconds: float | None = None
    ) -> TrackedObjects:
        """Takes the next frame, which it does not keep, and gives the objects in sight.

        `seconds` is the frame's time on any clock; without it, frames follow at the rate `fps`.
        It warns once if objects move too far between frames to be told apart.
        """
        pixels = self._detector._pixels(frame, channels)
        with self._lock:
            rows = self._tracker.update(pixels, seconds)
            if not self._has_doubted and (doubt := self._tracker.doubt()):
                self._has_doubted = True
                warnings.warn(doubt, stacklevel=2)
        objects = TrackedObjects(classes=self._detector.classes)
        for row, identity, detected in rows:
            found = self._detector._result(TrackedObject, row)
            found.id, found.detected = identity, detected
            objects.append(found)
        objects._found_in(frame, channels)
        return objects
