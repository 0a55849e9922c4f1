"""Places, masks and pastes one picture on another, and keeps their faces' labels true."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from any_pose_scenes import SURE, Scene
from sources import Numbers, Picture

Mask = NDArray[np.float32]
Point = Sequence[float] | Numbers

# A face of which less is to be seen is ignored.
LEAST_SEEN = 0.3


def direction(angle: float) -> Numbers:
    return np.array([math.cos(angle), math.sin(angle)])


def placing(
    source: Point, target: Point, scale: float, angle: float, flip: bool, stretch: float = 1
) -> Numbers:
    """The affine map that brings one point to another."""
    c, s = scale * math.cos(angle), scale * math.sin(angle)
    across = -stretch if flip else stretch
    a, b, d, e = c * across, -s / stretch, s * across, c / stretch
    x, y = target[0] - a * source[0] - b * source[1], target[1] - d * source[0] - e * source[1]
    return np.array([[a, b, x], [d, e, y]])


def oval(size: tuple[int, int], centre: Point, radii: Point, edge: float, angle: float = 0) -> Mask:
    """An ellipse that fades out over so many pixels."""
    x = np.arange(size[0], dtype=np.float32) - float(centre[0] - 0.5)
    y = np.arange(size[1], dtype=np.float32)[:, None] - float(centre[1] - 0.5)
    c, s, across, down = math.cos(angle), math.sin(angle), float(radii[0]), float(radii[1])
    distance = cv2.magnitude(x * (c / across) + y * (s / across), y * (c / down) - x * (s / down))
    return np.asarray(((1 - distance) * float(min(across, down) / edge) + 0.5).clip(0, 1))


def inside(scene: Scene, move: Numbers, size: tuple[int, int]) -> Mask:
    """Where a view shows the scene, and not its repeated edge."""
    width, height = scene.size()
    outline = np.array([[0, 0, 1], [width, 0, 1], [width, height, 1], [0, height, 1]]) @ move.T
    mask = np.zeros(size[::-1], np.float32)
    cv2.fillConvexPoly(mask, outline.astype(np.int32), 1)
    return mask


def middle_of(pixels: NDArray[np.generic], face: Numbers) -> NDArray[np.generic]:
    x, y, width, height = face[:4].tolist()
    rows = slice(max(int(y - 0.35 * height), 0), max(int(y + 0.4 * height) + 1, 0))
    return pixels[rows, max(int(x - 0.35 * width), 0) : max(int(x + 0.35 * width) + 1, 0)]


def paste(canvas: Scene, patch: Scene, mask: Mask, at: Point) -> None:
    """Faces on either of them fade with what is left to see of them."""
    x, y = int(at[0]), int(at[1])
    left, top = max(-x, 0), max(-y, 0)
    right, bottom = (
        min(patch.size()[0], canvas.size()[0] - x),
        min(patch.size()[1], canvas.size()[1] - y),
    )
    if left >= right or top >= bottom:
        return
    under, own = (
        canvas.pixels[y + top : y + bottom, x + left : x + right],
        np.s_[top:bottom, left:right],
    )
    under[:] = cv2.blendLinear(patch.pixels[own], under, mask[own], 1 - mask[own])
    shift = np.array([x, y, 0, 0, x, y, x, y, 0, 0])

    def share(face: Numbers) -> float:
        part = middle_of(mask, face)
        whole = (0.7 * face[2] + 1) * (0.75 * face[3] + 1)
        return min(cv2.sumElems(part)[0] / whole, 1) if part.size else 0

    kept = []
    for face in canvas.faces:
        if abs(2 * (face[0] - x) - mask.shape[1]) < face[2] + mask.shape[1]:
            seen = 1 - share(face - shift)
            if seen < 0.05:
                continue
            face[SURE] *= seen >= LEAST_SEEN
        kept.append(face)
    for face in patch.faces:
        if (seen := share(face)) > 0.05:
            face[SURE] *= seen >= LEAST_SEEN + 0.1
            kept.append(face + shift)
    canvas.faces = np.array(kept).reshape(-1, SURE + 1)


def tinted(pixels: Picture, gains: Point, lift: float = 0) -> Picture:
    return np.asarray(cv2.transform(pixels, np.column_stack([np.diag(gains), 3 * [lift]])))
