"""Going through a video, frame by frame."""

import os
import warnings
import weakref
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from . import _core
from ._pictures import Path
from ._results import Detections

Results = TypeVar("Results", bound=Detections[Any])


class _Frame:
    """It lives only while the video is at this frame."""

    def __init__(self, video: _core.Video) -> None:
        self.video = video


def results_by_frame(
    source: Path | int,
    search: Callable[[_core.Video], Results],
    *,
    colour: bool,
    threads: int,
    live: bool | None,
) -> Iterator[Results]:
    """Warns of frames that are unreadable or dropped, and of a video that is cut off."""
    name = str(source) if isinstance(source, int) else source
    video = _core.Video(name, colour, threads, live)
    shown = os.fspath(_core.shown_name(name))
    while True:
        has_frame = video.advance()
        for notice in video.take_notices():
            warnings.warn(notice, stacklevel=3)
        if not has_frame:
            return
        found, frame = search(video), _Frame(video)
        found.source, found.frame, found.seconds = shown, video.number, video.seconds
        _lend_pixels(found, weakref.ref(frame))
        yield found
        del frame


def _lend_pixels(found: Detections[Any], frame: Callable[[], _Frame | None]) -> None:
    found._channels = "rgb"
    found._picture = lambda: current.video.pixels() if (current := frame()) else None
