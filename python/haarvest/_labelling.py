"""The labelling page."""

import atexit
import contextlib
import sys
import time
import warnings
import webbrowser
from typing import TypedDict

from typing_extensions import Self, Unpack

from . import _core
from ._detector import require_known
from ._pictures import Path
from ._progress import ProgressView


class LabelOptions(TypedDict, total=False):
    """Those of `train` that the page's models take."""

    mirror: bool
    rotation: float
    effort: float
    seed: int
    threads: int
    memory: int


class LabelPage:
    """A page that is served until `close`, the end of a `with` block, or the end of Python."""

    def __init__(self, session: _core.LabelSession) -> None:
        self._session = session
        #: It holds the token that admits its user.
        self.address = session.address
        atexit.register(self.close)

    def __repr__(self) -> str:
        return f"<haarvest.LabelPage at {self.address}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        atexit.unregister(self.close)
        self._session.close()


def label(
    source: Path,
    *,
    output: Path | None = None,
    frames: int | None = None,
    port: int = 0,
    browser: bool = True,
    wait: bool = True,
    **options: Unpack[LabelOptions],
) -> LabelPage:
    """Opens the page of `haarvest label` on a folder, a video or a file of proposed labels.

    It prints the address and serves until Ctrl-C. With `wait=False` it returns at once, and the
    page is served until it is closed.
    """
    require_known(options, LabelOptions.__optional_keys__)
    settings = {**options, "source": source, "output": output, "frames": frames, "port": port}
    with ProgressView(None) as view:
        session = _core.LabelSession(settings, view)
    page = LabelPage(session)
    for problem in view.problems:
        warnings.warn(problem, stacklevel=2)
    if browser:
        webbrowser.open(session.invitation)
    if wait:
        with page, contextlib.suppress(KeyboardInterrupt):
            lines = [page.address, *session.opening_notes(), "Ctrl-C stops."]
            while True:
                sys.stderr.writelines(f"{line}\n" for line in lines)
                time.sleep(0.1)
                lines = session.take_news()
    return page
