"""Makes training pictures for face-any-pose: collages of real scenes, heads and what covers them.

There are few real scenes and many of FairFace's crops, which end at the hair. So crops take the
place of real faces, which gives them heads and bodies. Things without faces are pasted in the same
ways, so that seams teach nothing.
"""

import math
import random
from dataclasses import dataclass

import cv2
import numpy as np

from any_pose_pasting import Mask, Point, direction, inside, middle_of, oval, paste, placing, tinted
from any_pose_scenes import (
    CENTRE,
    EYES,
    MOUTH,
    SIDES,
    SURE,
    SURE_ENOUGH,
    YAW,
    Scene,
    Sources,
    corners,
    size_of,
)
from sources import Numbers, Picture, gray, restyled

# The sizes of faces, and the weight of each span between them.
SIZES, SIZE_WEIGHTS = (10, 16, 24, 40, 64, 128), (10, 20, 35, 23, 12)
LEAST_HOST = 22
PROFILE_YAW, PROFILE_WEIGHT = 0.25, 2.5


@dataclass(frozen=True)
class Spot:
    """A face, or something that the model took for one."""

    scene: Scene
    box: Numbers


class Painter:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.random = random.Random()
        self.rng = np.random.default_rng()
        self.mistakes: list[Spot] = []
        self.hosts = [
            Spot(scene, face)
            for scene in sources.scenes
            for face in scene.faces
            if face[SURE] >= SURE_ENOUGH and size_of(face) >= LEAST_HOST
        ]
        # Studio portraits and crowds would drown the rest.
        self.host_weights = np.cumsum(
            [
                min(max(host.scene.size()) / 600, 1)
                * len(host.scene.faces) ** -0.25
                * self.weight_of(host.box)
                for host in self.hosts
            ]
        ).tolist()
        self.scene_weights = np.cumsum(
            [math.prod(s.size()) ** 0.8 for s in sources.scenes]
        ).tolist()
        self.crops = sorted(sources.crops, key=lambda crop: abs(crop.faces[0, YAW]))
        self.yaws = np.array([abs(crop.faces[0, YAW]) for crop in self.crops])
        self.crop_weights = np.cumsum([self.weight_of(c.faces[0]) for c in self.crops]).tolist()

    @staticmethod
    def weight_of(face: Numbers) -> float:
        return PROFILE_WEIGHT if abs(face[YAW]) > PROFILE_YAW else 1

    def seed(self, number: int) -> None:
        self.random.seed(number)
        self.rng = np.random.default_rng(number)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def between(self, least: float, most: float) -> float:
        """Evenly on a logarithmic scale."""
        return float(least * (most / least) ** self.random.random())

    def face_size(self) -> float:
        [span] = self.random.choices(range(len(SIZE_WEIGHTS)), SIZE_WEIGHTS)
        return self.between(SIZES[span], SIZES[span + 1])

    def tilt(self) -> float:
        [spread] = self.random.choices((0.1, 0.5, 1.4), (68, 26, 6))
        return self.random.gauss(0, spread)

    def host(self) -> Spot:
        return self.random.choices(self.hosts, cum_weights=self.host_weights)[0]

    def crop(self) -> Scene:
        return self.random.choices(self.crops, cum_weights=self.crop_weights)[0]

    def anywhere(self) -> Spot:
        """Seen at a face's size, it shows its scene neither much enlarged nor tiny."""
        [scene] = self.random.choices(self.sources.scenes, cum_weights=self.scene_weights)
        x, y = (side * self.random.uniform(0.15, 0.85) for side in scene.size())
        size = self.between(20, max(min(scene.size()) / 5, 40))
        return Spot(scene, np.array([x, y, size, size]))

    def point_in(self, size: tuple[int, int], margin: float = 0) -> Point:
        return [side * self.random.uniform(margin, 1 - margin) for side in size]

    def look_at(
        self, spot: Spot, size: float, at: Point, frame: tuple[int, int], angle: float
    ) -> tuple[Scene, Mask]:
        scale, stretch = size / size_of(spot.box), math.exp(self.random.gauss(0, 0.06))
        move = placing(spot.box, at, scale, angle, self.chance(0.5), stretch)
        return spot.scene.view(move, frame), inside(spot.scene, move, frame)

    def relit(self, pixels: Picture, spread: float) -> Picture:
        gain = math.exp(self.random.gauss(-0.25 * spread, spread))
        gains = [gain * math.exp(self.random.gauss(0, 0.2 * spread)) for _ in range(3)]
        return tinted(pixels, gains, self.random.gauss(0, 25 * spread))

    def in_skin(self, pixels: Picture) -> Picture:
        """Any shape in the colour of skin, since there are few real hands to learn from."""
        crop, tones = self.crop(), gray(pixels)
        skin = np.array(cv2.mean(middle_of(crop.pixels, crop.faces[0]))[:3])
        gains = (skin / (tones.mean() + 10)).clip(max=2)
        return tinted(np.asarray(cv2.cvtColor(tones, cv2.COLOR_GRAY2BGR)), gains)

    def swap(self, scene: Scene, face: Numbers, keep_tone: bool = False) -> None:
        """Puts a crop in a face's place. With `keep_tone`, the scene takes on the crop's skin."""
        skin = middle_of(scene.pixels, face)
        reach = int(0.8 * max(face[SIDES])) + 2
        down = complex(*(face[MOUTH] - face[EYES]))
        if skin.size == 0 or abs(down) < 0.15 * max(face[SIDES]):
            return
        alike = self.chance(0.55)
        rank = np.searchsorted(self.yaws, abs(face[YAW])) + self.random.gauss(0, 1500)
        crop = (
            self.crops[int(abs(len(self.crops) - 1 - abs(len(self.crops) - 1 - rank)))]
            if alike
            else self.crop()
        )
        own = crop.faces[0]
        flip = own[YAW] * face[YAW] < 0
        scale = max(face[SIDES]) / max(own[SIDES])
        angle = math.atan2(-down.real, down.imag)
        corner, frame = (face[CENTRE] - reach).astype(int), (2 * reach, 2 * reach)
        move = placing(own, face[CENTRE] - corner, scale, angle, flip)
        patch = crop.view(move, frame)
        radii = (
            own[SIDES]
            * scale
            * (self.random.uniform(0.46, 0.56) if alike else self.random.uniform(0.56, 0.7))
        )
        mask = oval(
            frame, face[CENTRE] - corner, radii, reach * self.random.uniform(0.1, 0.3), angle
        )
        blur = reach // 8 * 2 + 1
        mask *= np.minimum(1.4 * cv2.blur(inside(crop, move, frame), (blur, blur)), 1)
        gains = (np.array(cv2.mean(skin)[:3]) + 8) / (
            np.array(cv2.mean(middle_of(crop.pixels, own))[:3]) + 8
        )
        if keep_tone:
            scene.pixels = tinted(scene.pixels, (1 / gains).clip(0.25, 1.4))
        else:
            patch.pixels = tinted(patch.pixels, gains.clip(0.4, 2.2) ** self.random.uniform(0.4, 1))
        scene.faces = scene.faces[(scene.faces[:, CENTRE] != face[CENTRE]).any(axis=1)]
        faces, patch.faces = patch.faces, patch.faces[:0]
        paste(scene, patch, mask, corner)
        scene.faces = np.vstack(
            [scene.faces, faces + np.array([*corner, 0, 0, *corner, *corner, 0, 0])]
        )

    def tile(self, frame: tuple[int, int]) -> tuple[Scene, Mask]:
        """A view of a real scene."""
        kind, size, angle = self.random.random(), self.face_size(), self.tilt() / 2
        if kind < 0.47:
            spot = self.host()
            size = min(size, 2.5 * size_of(spot.box))
        elif kind < 0.54:  # So near that there are only ears, eyes and skin.
            crop = self.crop()
            spot = Spot(crop, crop.faces[0]) if self.chance(0.4) else self.host()
            size = self.between(200, 450)
            at = [side / 2 + self.random.gauss(0, 0.3 * size) for side in frame]
            return self.look_at(spot, size, at, frame, angle)
        elif kind < 0.84 and self.mistakes:
            spot, size = self.random.choice(self.mistakes), self.between(14, 64)
        else:
            spot, size = self.anywhere(), 32
        view, mask = self.look_at(spot, size, self.point_in(frame, 0.15), frame, angle)
        if kind > 0.54 and self.chance(0.12):
            view.pixels = self.in_skin(view.pixels)
        hosts = [f for f in view.faces if f[SURE] >= SURE_ENOUGH and 14 < size_of(f) < SIZES[-1]]
        for face in self.random.sample(hosts, min(len(hosts), 4)):
            if self.chance(0.45):
                self.swap(view, face)
        return view, mask

    def hand(self, size: float) -> tuple[Scene, Mask]:
        scene, side = self.random.choice(self.sources.hands), int(2 * size) + 2
        spot = Spot(scene, np.array([50, 58, 42, 42]))
        view, _ = self.look_at(spot, size, (size, size), (side, side), self.random.gauss(0, 1.2))
        warmth = view.pixels[..., 2].astype(np.float32) - view.pixels[..., 0]
        mask = ((warmth - 14) / 10).clip(0, 1) * oval(
            (side, side), (size, size), (size, size), size / 5
        )
        red = self.between(0.4, 1.3)
        view.pixels = tinted(
            view.pixels, [red * self.between(0.8, 1.15), red * self.between(0.75, 0.95), red]
        )
        return view, mask

    def head(self, size: float) -> tuple[Scene, Mask]:
        """A head and shoulders, a loose face, or something else that is cut out like them."""
        kind, angle = self.random.random(), self.tilt()
        loose = 0.55 < kind < 0.72 or kind > 0.9
        side = int(size * (1.6 if loose else 3)) + 2
        frame, centre = (side, side), (side / 2, side / 2)
        if kind > 0.72:
            spot = (
                self.random.choice(self.mistakes)
                if self.mistakes and self.chance(0.6)
                else self.anywhere()
            )
        elif loose:
            crop = self.crop()
            spot = Spot(crop, crop.faces[0])
        else:
            spot = self.host()
        view, mask = self.look_at(spot, size, centre, frame, angle)
        if kind > 0.72 and self.chance(0.4):
            view.pixels = self.in_skin(view.pixels)
        if kind <= 0.55 and len(view.faces) and self.chance(0.75):
            self.swap(
                view,
                view.faces[abs(view.faces[:, CENTRE] - centre).sum(axis=1).argmin()],
                self.chance(0.6),
            )
        edge, down = (
            max(size * self.between(0.04, 0.3), 1),
            np.array([-math.sin(angle), math.cos(angle)]),
        )
        if loose:
            outline = oval(
                frame, centre, size * self.rng.uniform((0.48, 0.58), (0.7, 0.75)), edge, angle
            )
        else:
            radii = size * self.rng.uniform((0.55, 0.7), (0.85, 0.95))
            head = oval(frame, centre - 0.12 * size * down, radii, edge, angle)
            body = oval(frame, centre + 1.35 * size * down, (1.25 * size, 0.85 * size), edge, angle)
            outline = np.maximum(head, body) * oval(
                frame, centre, (0.48 * side, 0.48 * side), size / 5
            )
        return view, mask * outline

    def cover(self, canvas: Scene, face: Numbers) -> None:
        """With a hand, dark glasses, a mask, a hat, or anything at all."""
        size, kind = size_of(face), self.random.random()
        down = face[MOUTH] - face[EYES]
        angle, side = math.atan2(-down[0], down[1]), int(2 * size) + 2
        frame, middle = (side, side), np.array([size, size])
        aside = face[CENTRE] + direction(
            self.random.uniform(0, 2 * math.pi)
        ) * size * self.random.uniform(0.3, 0.75)
        if kind < 0.25:
            hand, mask = self.hand(0.8 * size)
            paste(canvas, hand, mask, aside - 0.8 * size)
            return
        patch, _ = self.look_at(self.anywhere(), size / 2, middle, frame, angle)
        patch.pixels, edge = self.relit(patch.pixels, 0.5), max(size / 30, 0.8)
        if kind < 0.42:
            at, apart = (
                face[EYES],
                np.array([down[1], -down[0]]) * 0.52 * max(1 - 1.6 * abs(face[YAW]), 0.2),
            )
            radii = size * self.rng.uniform((0.16, 0.1), (0.23, 0.16))
            mask = np.maximum(
                *(oval(frame, middle + way * apart, radii, edge, angle) for way in (-1, 1))
            )
            patch.pixels = tinted(patch.pixels, 3 * [self.between(0.05, 0.5)])
        elif kind < 0.57:
            at = face[MOUTH] + self.random.uniform(-0.1, 0.25) * down
            mask = oval(
                frame, middle, size * self.rng.uniform((0.36, 0.24), (0.48, 0.34)), edge, angle
            )
            patch.pixels = tinted(patch.pixels, 3 * [0.3], self.random.uniform(0, 180))
        elif kind < 0.72:
            at = face[EYES] - self.random.uniform(0.9, 1.5) * down
            mask = oval(
                frame, middle, size * self.rng.uniform((0.55, 0.35), (0.85, 0.48)), edge, angle
            )
        else:
            at, radii = aside, size * self.rng.uniform((0.08, 0.4), (0.55, 0.95))
            mask = oval(frame, middle, radii, edge, self.random.uniform(0, math.pi))
        paste(canvas, patch, mask, at - middle)

    def collage(self, frame: tuple[int, int]) -> Scene:
        width, height = frame
        canvas, _ = self.look_at(self.anywhere(), 40, self.point_in(frame), frame, 0)
        x, y = (
            int(side * self.random.uniform(0.3, 0.7)) if side > 160 and self.chance(0.8) else 0
            for side in frame
        )
        for left, right in ((0, x), (x, width)):
            for top, bottom in ((0, y), (y, height)):
                if left < right and top < bottom:
                    tile, mask = self.tile((right - left, bottom - top))
                    tile.pixels = self.relit(tile.pixels, 0.2)
                    paste(canvas, tile, mask, (left, top))
        for _ in range(self.random.randint(0, width * height // 7000 + 1)):
            size = min(self.face_size(), 0.9 * min(frame))
            patch, mask = self.hand(size) if self.chance(0.12) else self.head(size)
            patch.pixels = self.relit(patch.pixels, 0.3)
            at = np.array(self.point_in(frame))
            if len(canvas.faces) and self.chance(0.2):  # Cheek to cheek, or one behind another.
                other = canvas.faces[self.random.randrange(len(canvas.faces))]
                reach = (size + size_of(other)) * self.random.uniform(0.3, 0.6)
                at = other[CENTRE] + reach * direction(self.random.uniform(0, math.pi))
            paste(canvas, patch, mask, at - len(mask) / 2)
        for face in canvas.faces.copy():
            if face[SURE] >= SURE_ENOUGH and 16 < size_of(face) < SIZES[-1] and self.chance(0.25):
                self.cover(canvas, face)
        return canvas

    def close_up(self, frame: tuple[int, int]) -> Scene:
        """A face that fills a small picture, as at the top of a pyramid."""
        crop = self.crop()
        spot = Spot(crop, crop.faces[0]) if self.chance(0.6) else self.host()
        size = min(min(frame) * self.between(0.5, 1.35), SIZES[-1])
        return self.look_at(spot, size, self.point_in(frame, 0.33), frame, self.tilt() / 2)[0]

    def photographed(self, pixels: Picture) -> Picture:
        """As by another camera, in another light."""
        if self.chance(0.15):
            pixels = np.asarray(cv2.GaussianBlur(pixels, (5, 5), self.between(0.5, 1.8)))
        elif self.chance(0.06):
            streak = np.zeros((7, 7), np.float32)
            x, y = self.random.randrange(7), self.random.randrange(7)
            cv2.line(streak, (x, y), (6 - x, 6 - y), 1)
            pixels = np.asarray(cv2.filter2D(pixels, -1, streak / streak.sum()))
        elif self.chance(0.25):
            pixels = np.asarray(cv2.addWeighted(pixels, 1.8, cv2.blur(pixels, (3, 3)), -0.8, 0))
        levels = (np.arange(256) / 255) ** math.exp(self.random.gauss(0, 0.25))
        pixels = self.relit(
            cv2.LUT(pixels, (255 * levels).round().astype(np.uint8)),
            0.5 if self.chance(0.25) else 0.12,
        )
        tones = gray(pixels)
        if self.chance(0.2):
            pixels = np.asarray(cv2.cvtColor(restyled(tones, self.rng), cv2.COLOR_GRAY2BGR))
        else:
            colour = self.between(0.55, 1.5)
            pixels = np.asarray(
                cv2.addWeighted(
                    pixels, colour, cv2.cvtColor(tones, cv2.COLOR_GRAY2BGR), 1 - colour, 0
                )
            )
        if self.chance(0.25):
            grain = self.rng.standard_normal(tones.shape, np.float32) * self.between(2, 14)
            pixels = np.asarray(
                cv2.add(pixels, cv2.cvtColor(grain, cv2.COLOR_GRAY2BGR), dtype=cv2.CV_8U)
            )
        if self.chance(0.25):
            _, file = cv2.imencode(
                ".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, self.random.randint(15, 80)]
            )
            pixels = np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR))
        return pixels

    def canvas(self, frame: tuple[int, int]) -> Scene:
        """Before it is photographed. Its faces' boxes end at its edges."""
        canvas = (
            self.close_up(frame) if min(frame) <= 96 and self.chance(0.5) else self.collage(frame)
        )
        start, end = (corner.clip(0, frame) for corner in corners(canvas.faces))
        faces = canvas.faces
        faces[:, SURE] *= (end - start).prod(axis=1) >= 0.38 * faces[:, SIDES].prod(axis=1)
        faces[:, CENTRE], faces[:, SIDES] = (start + end) / 2, end - start
        return Scene(canvas.pixels, faces[(end - start > 1).all(axis=1)])
