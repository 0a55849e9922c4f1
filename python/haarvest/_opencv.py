"""A stand-in for OpenCV 4's cv2.CascadeClassifier."""

import operator
import os
import warnings
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._detector import Model, load
from ._pictures import Path, Picture, to_gray

# Values for `flags`, which OpenCV 4 ignores too.
CASCADE_DO_CANNY_PRUNING = 1
CASCADE_SCALE_IMAGE = 2
CASCADE_FIND_BIGGEST_OBJECT = 4
CASCADE_DO_ROUGH_SEARCH = 8

#: As in cv2, a result with nothing in it is an empty tuple.
Found: TypeAlias = NDArray[Any] | tuple[()]
Size: TypeAlias = Sequence[int] | None

_threads = -1


def setNumThreads(nthreads: int) -> None:
    """Limits the threads of every CascadeClassifier. As in cv2, 0 means one and under 0 all."""
    global _threads
    _threads = operator.index(nthreads)


def getNumThreads() -> int:
    return max(_threads, 1) if _threads >= 0 else os.cpu_count() or 1


class CascadeClassifier:
    """Gives exactly the results of cv2.CascadeClassifier. Colour arrays are BGR.

    Unlike cv2's, it may be shared by threads, can be pickled, and loads haarvest's own models too.
    """

    def __init__(self, filename: Path | None = None) -> None:
        self._model: Model | None = None
        if filename is not None:
            self.load(filename)

    def load(self, filename: Path) -> bool:
        """False, with a warning, if there is no such file. A damaged one raises haarvest.Error."""
        self._model = None
        try:
            self._model = load(filename)
        except _core.Error as error:
            if os.path.isfile(filename):
                raise
            warnings.warn(str(error), stacklevel=2)
        return self._model is not None

    def empty(self) -> bool:
        return self._model is None

    def getOriginalWindowSize(self) -> tuple[int, int]:
        return self._loaded().window or (0, 0)

    def getFeatureType(self) -> int:
        """0 for Haar and 1 for LBP."""
        return int(self._loaded()._cascade.features == "lbp")

    def isOldFormatCascade(self) -> bool:
        """Always False, as in OpenCV 4, which converts the old layout as it loads."""
        return False

    @staticmethod
    def convert(oldcascade: Path, newcascade: Path) -> bool:
        """Writes a cascade in the new layout. False if that cannot be done."""
        try:
            load(oldcascade).export(newcascade, "opencv")
        except _core.Error as error:
            warnings.warn(str(error), stacklevel=2)
            return False
        return True

    def detectMultiScale(
        self,
        image: Picture,
        scaleFactor: float = 1.1,
        minNeighbors: int = 3,
        flags: int = 0,
        minSize: Size = None,
        maxSize: Size = None,
    ) -> Found:
        """The boxes, as int32 rows of x, y, width and height."""
        found = self._detect(image, scaleFactor, minNeighbors, minSize, maxSize)
        return _array([box for box, _, _ in found], np.int32)

    def detectMultiScale2(
        self,
        image: Picture,
        scaleFactor: float = 1.1,
        minNeighbors: int = 3,
        flags: int = 0,
        minSize: Size = None,
        maxSize: Size = None,
    ) -> tuple[Found, Found]:
        """The boxes, and how many windows were grouped into each."""
        found = self._detect(image, scaleFactor, minNeighbors, minSize, maxSize)
        return (
            _array([box for box, _, _ in found], np.int32),
            _array([count for _, count, _ in found], np.int32),
        )

    def detectMultiScale3(
        self,
        image: Picture,
        scaleFactor: float = 1.1,
        minNeighbors: int = 3,
        flags: int = 0,
        minSize: Size = None,
        maxSize: Size = None,
        outputRejectLevels: bool = False,
    ) -> tuple[Found, Found, Found]:
        """The boxes, the count of stages for each, and the greatest last total in each.

        Without `outputRejectLevels` the last two are empty.
        """
        found = self._detect(image, scaleFactor, minNeighbors, minSize, maxSize, outputRejectLevels)
        weights = [weight for _, _, weight in found] if outputRejectLevels else []
        return (
            _array([box for box, _, _ in found], np.int32),
            _array([self._loaded()._cascade.stages] * len(weights), np.int32),
            _array(weights, np.float64),
        )

    def _loaded(self) -> Model:
        if self._model is None:
            raise _core.Error("the CascadeClassifier is empty: no cascade has been loaded")
        return self._model

    def _detect(
        self,
        image: Picture | None,
        scale_factor: float,
        min_neighbors: int,
        min_size: Size,
        max_size: Size,
        weights: bool = False,
    ) -> list[tuple[tuple[int, int, int, int], int, float]]:
        detector = self._loaded()._detector
        if image is None:  # As in cv2, where camera loops rely on it.
            return []
        options = {
            "scaleFactor": scale_factor,
            "minNeighbors": min_neighbors,
            "minSize": _size(min_size),
            "maxSize": _size(max_size),
            "weights": bool(weights),
            "threads": min(max(_threads, 1), 4096) if _threads >= 0 else 0,
        }
        return detector.detect_like_opencv(to_gray(image, "bgr"), options)


def _size(size: Size) -> tuple[int, ...] | None:
    return None if size is None else tuple(max(int(side), 0) for side in size)


def _array(values: Sequence[object], dtype: type) -> Found:
    return np.array(values, dtype) if values else ()
