"""How long work shows itself."""

import logging
import sys
import warnings
from collections.abc import Callable
from typing import TypeAlias

#: True for a bar, False for nothing, None for a bar on a terminal or in a notebook, or else a
#: function that is given the share done and the activity.
Progress: TypeAlias = bool | Callable[[float, str], object] | None


class ProgressView:
    """A context manager. Notes appear above the bar, and always go to the "haarvest" logger.

    Warnings wait for the end, and problems are left to the caller.
    """

    def __init__(self, progress: Progress) -> None:
        self._callback = progress if callable(progress) else None
        self._bar = None
        self._warnings: list[str] = []
        self.problems: list[str] = []
        if progress is None:
            progress = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        if progress is True:
            from tqdm import tqdm  # Only a bar pays for the import.

            layout = "{percentage:3.0f}% |{bar:24}| {elapsed} {desc}"
            self._bar = tqdm(total=1.0, bar_format=layout, leave=False, miniters=0)

    def __enter__(self) -> "ProgressView":
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
        if self._warnings:
            warnings.warn("\n".join(self._warnings), stacklevel=3)

    def update(self, fraction: float, activity: str) -> None:
        if self._callback is not None:
            self._callback(fraction, activity)
        if self._bar is not None:
            self._bar.set_description_str(activity, refresh=False)
            self._bar.update(min(max(fraction, self._bar.n), 1) - self._bar.n)

    def warn(self, text: str) -> None:
        self._warnings.append(text)

    def problem(self, text: str) -> None:
        self.problems.append(text)

    def note(self, text: str) -> None:
        logging.getLogger("haarvest").info("%s", text)
        if self._bar is not None:
            self._bar.write(text, file=sys.stderr)
