"""Trains face-any-pose on what any_pose_data.py made, and writes the model after each round.

A run that was stopped goes on from its last round. It needs torch, timm, NumPy and cv2 5.
"""

import argparse
import copy
import json
import math
import pickle
from collections import defaultdict, deque
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch.nn import functional

from any_pose_canvas import Painter, Spot
from any_pose_network import STRIDES, Network, Tensor, stem_input
from any_pose_scenes import CENTRE, SIDES, SURE, SURE_ENOUGH, Scene, Sources, overlaps, size_of
from sources import Labeller, Numbers

ROUND_STEPS = 1000
BATCH_PIXELS = 8 * 256 * 256
# Most canvases are large. The small ones are as the top of a pyramid is.
FRAMES = [(256, 256)] * 13 + [(384, 336), (160, 128), (64, 64), (96, 80), (32, 48)]
SPARE_CANVASES = 64
# For each level, the sizes of face that it must find, and those that it may.
FOUND_SIZES = ((9, 44), (32, 130))
ALLOWED_SIZES = ((0, 58), (22, 185))
RATE, BACKBONE_SHARE, DECAY = 0.004, 0.5, 0.06
MUON_SHARE = 2
WARM_STEPS = 150
# The norms of so many first layers are frozen, since their large maps would take much of the time.
FROZEN_LAYERS = 3
# Filters' gradients take a third of a step's time, so most steps go without.
FILTER_PERIOD = 3
AVERAGED_STEPS = 500
# Fainter labels are seldom faces, and are what the model must learn to refuse.
LEAST_DOUBT = 0.3
MINED_PIXELS, MOST_MISTAKES = 80e6, 8000
# The first turns log odds into a confidence. It was fitted on the validation pictures, and made a
# little more modest, since they are much like the training ones.
CALIBRATION, SUPPRESSION, MIN_SCORE = (1100, -450), 35, 0.5
CREDIT = {
    "backbone": "tuned from mobilenetv3_small_100.lamb_in1k from timm, by Ross Wightman, under the "
    "Apache License 2.0, which learnt from ImageNet-1k",
    "pictures": "FairFace (CC BY 4.0), Code for Germany (CC BY 4.0), Open Images (CC BY 2.0) and "
    "others, which haarvest's models/README.md credits",
}


def targets(canvas: Scene) -> Numbers:
    """For each cell: a box, its weight, the weight of being a face, and that of being none."""
    levels = []
    for stride, found, allowed in zip(STRIDES, FOUND_SIZES, ALLOWED_SIZES, strict=True):
        columns, rows = (np.arange(stride / 2, side, stride) for side in canvas.size())
        cells = np.zeros((len(rows) * len(columns), 7), np.float32)
        cells[:, [2, 3, 6]] = 1
        levels.append(cells)
        sizes = np.sqrt(canvas.faces[:, SIDES].prod(axis=1))
        own = (sizes >= allowed[0]) & (sizes <= allowed[1])
        if not own.any():
            continue
        faces, sizes = canvas.faces[own], sizes[own]
        reach = np.maximum(0.22 * faces[:, SIDES], 0.72 * stride)
        across = (columns[:, None] - faces[:, 0]) / reach[:, 0]
        down = (rows[:, None] - faces[:, 1]) / reach[:, 1]
        distances = np.sqrt(down[:, None] ** 2 + across**2).reshape(len(cells), -1)
        owners, distance = distances.argmin(axis=1), distances.min(axis=1)
        sure = faces[:, SURE] >= SURE_ENOUGH
        hit = (sure & (sizes >= found[0]) & (sizes <= found[1]))[owners] & (distance <= 1)
        near = distance <= 1.7
        share = np.maximum(np.bincount(owners[hit], minlength=len(faces)), 1)[owners] ** -0.5
        cells[:, :4] = faces[owners, :4]
        cells[:, 4] = np.where(hit, share, 0.1 * near * sure[owners])
        cells[:, 5], cells[:, 6] = hit * share, ~near
    return np.vstack(levels)


class Batches:
    def __init__(self, painter: Painter) -> None:
        self.painter = painter
        self.spare: defaultdict[tuple[int, int], deque[Scene]] = defaultdict(deque)

    def canvas(self, frame: tuple[int, int], again: bool) -> Scene:
        """Painting is slow, so each canvas comes again some steps later, mirrored."""
        spare = self.spare[frame]
        if not again or len(spare) < SPARE_CANVASES:
            spare.append(self.painter.canvas(frame))
            return spare[-1]
        old = spare.popleft()
        old.faces[:, 0] = frame[0] - old.faces[:, 0]
        return Scene(np.asarray(cv2.flip(old.pixels, 1)), old.faces)

    def __getitem__(self, step: int) -> tuple[Tensor, Tensor]:
        self.painter.seed(step)
        frame = self.painter.random.choice(FRAMES)
        count = min(BATCH_PIXELS // math.prod(frame), 24)
        canvases = [self.canvas(frame, number % 2 == 1) for number in range(count)]
        wanted = np.stack([targets(canvas) for canvas in canvases])
        return stem_input(
            [self.painter.photographed(c.pixels) for c in canvases]
        ), torch.from_numpy(wanted)


def loss_of(cells: Tensor, wanted: Tensor) -> Tensor:
    """The focal loss for faces, and the distance IoU loss for their boxes."""
    log_odds, near = cells[..., 4], wanted[..., 4] > 0
    chance = log_odds.sigmoid()
    missed = wanted[..., 5] * (1 - chance) ** 2 * functional.softplus(-log_odds)
    false = wanted[..., 6] * chance**2 * functional.softplus(log_odds)
    said, true = cells[near], wanted[near]
    apart, sides = (said[:, CENTRE] - true[:, CENTRE]).abs(), (said[:, SIDES], true[:, SIDES])
    mean = (sides[0] + sides[1]) / 2
    common = torch.minimum(mean - apart, torch.minimum(*sides)).clamp(min=0).prod(1)
    hull = torch.maximum(mean + apart, torch.maximum(*sides))
    overlap = common / (sides[0].prod(1) + sides[1].prod(1) - common)
    loose = true[:, 4] * (1 - overlap + apart.square().sum(1) / hull.square().sum(1))
    return (missed.sum() + 0.6 * false.sum() + loose.sum()) / (wanted[..., 5].sum() + 30)


@torch.no_grad()  # type: ignore[untyped-decorator]
def detect(network: Network, scene: Scene, scale: float, least: float) -> Numbers:
    """Boxes and log odds at one scale."""
    width, height = (
        max(round(side * scale / STRIDES[-1]), 1) * STRIDES[-1] for side in scene.size()
    )
    scales = np.array([width, height]) / scene.size()
    view = scene.view(np.column_stack([np.diag(scales), [0, 0]]), (width, height))
    cells = network(stem_input([view.pixels]))[0].double().numpy()
    cells = cells[cells[:, 4] > least]
    cells[:, :4] /= np.tile(scales, 2)
    boxes = np.column_stack([cells[:, CENTRE] - cells[:, SIDES] / 2, cells[:, SIDES]])
    return np.asarray(cells[list(cv2.dnn.NMSBoxes(boxes, np.exp(cells[:, 4]), 0, 0.3))])


def mine(network: Network, painter: Painter, labeller: Labeller) -> None:
    """Keeps what the network takes for faces, if YuNet sees none there on a closer look."""
    pixels = 0.0
    while pixels < MINED_PIXELS:
        scene = (painter.host() if painter.chance(0.4) else painter.anywhere()).scene
        scale = painter.between(0.35, 1.2)
        pixels += math.prod(scene.size()) * scale**2
        for box in detect(network, scene, scale, -0.5):
            if size_of(box) * scale < 12 or overlaps(box[None], scene.faces).max(initial=0) > 0.15:
                continue
            zoom = 40 / size_of(box)
            cut = scene.view(
                np.column_stack([zoom * np.eye(2), 64 - zoom * box[CENTRE]]), (128, 128)
            )
            rows = labeller.find(cut.pixels)
            if (abs(rows[:, :2] + rows[:, 2:4] / 2 - 64) < 20).all(axis=1).any():
                scene.faces = np.vstack([scene.faces, [*box[:4], *box[:2], *box[:2], 0, 0]])
            else:
                painter.mistakes.append(Spot(scene, box))
    del painter.mistakes[:-MOST_MISTAKES]


def validate(network: Network, scenes: list[Scene]) -> float:
    """Average precision in percent. On halved pictures, the labels are the better judge."""
    outcomes, count = [], 0
    for scene in scenes:
        found, sizes = detect(network, scene, 0.5, -2), np.sqrt(scene.faces[:, SIDES].prod(axis=1))
        left = (scene.faces[:, SURE] >= SURE_ENOUGH) & (sizes >= 24) & (sizes <= 240)
        ignored, count = ~left, count + left.sum()
        for box, shares in zip(found, overlaps(found, scene.faces), strict=True):
            if (shares * left).max(initial=0) >= 0.4:
                left[(shares * left).argmax()] = False
                outcomes.append((box[4], 1))
            elif (shares * ignored).max(initial=0) < 0.3:
                outcomes.append((box[4], 0))
    right = np.array([hit for _, hit in sorted(outcomes, reverse=True)])
    return float(100 * (right.cumsum() / np.arange(1, len(right) + 1)) @ right / count)


def orthogonalized(matrix: Tensor) -> Tensor:
    """With its singular values near 1, by Newton and Schulz's iteration; but a tall one's rows have
    a length near 1."""
    tall = len(matrix) > matrix.shape[1]
    wide = (matrix.T if tall else matrix) / (matrix.norm() + 1e-9)
    for _ in range(5):
        square = wide @ wide.T
        polynomial = torch.addmm(square, square, square, beta=-4.775, alpha=2.0315)
        wide = torch.addmm(wide, polynomial, wide, beta=3.4445)
    return wide.T * math.sqrt(wide.shape[1] / len(wide)) if tall else wide


class Muon(torch.optim.Optimizer):  # type: ignore[misc]
    """PyTorch's own works in bfloat16, which most processors run slowly."""

    def __init__(self, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, {})

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def step(self) -> None:
        for group in self.param_groups:
            for weights in group["params"]:
                momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights))
                way = weights.grad.lerp(momentum.lerp_(weights.grad, 0.05), 0.95)
                way = orthogonalized(way.flatten(1)).reshape(weights.shape)
                weights.mul_(1 - group["lr"] * DECAY).sub_(way, alpha=group["lr"] * MUON_SHARE)


def optimizers_for(network: Network) -> list[Any]:
    mixers: list[dict[str, Any]] = []
    others: list[dict[str, Any]] = []
    for part, share in ((network.stem, 0.1), (network.blocks, BACKBONE_SHARE), (network.head, 1)):
        layers = [layer for layer in network.layers_of(part) if not layer.frozen]
        own = [layer.convolution.weight for layer in layers if layer.convolution.groups == 1]
        rest = [p for p in part.parameters() if all(p is not weights for weights in own)]
        mixers.append({"params": own, "share": share, "lr": RATE})
        others.append({"params": rest, "share": share})
    return [Muon(mixers), torch.optim.Adam(others, betas=(0.9, 0.99), fused=True)]


def write_model(network: Network, steps: int, file: Path) -> None:
    backbone, head = network.saved()
    model = {
        "format": "haarvest-cascade",
        "version": 3,
        "feature_type": "channels",
        "min_score": MIN_SCORE,
        "score_scale": "confidence",
        "training": {**CREDIT, "steps": str(steps)},
        "mirrored": False,
        "pyramid": {
            "suppression": SUPPRESSION,
            "calibration": CALIBRATION,
            "backbone": {"weights": backbone},
            "head": {"weights": head},
        },
    }
    file.write_text(json.dumps(model, indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("downloads", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--steps", type=int, default=42_000)
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(1)
    cv2.setNumThreads(0)
    with args.data.open("rb") as file:
        sources: Sources = pickle.load(file)
    for scene in sources.scenes + sources.crops:
        scene.octave(3)  # Once, and not in each round's worker.
        scene.faces = scene.faces[scene.faces[:, SURE] >= LEAST_DOUBT]
    painter, labeller = Painter(sources), Labeller(args.downloads / "yunet.onnx", 0.35)
    painter.seed(0)
    network = Network()
    network.take_over([painter.canvas(FRAMES[0]).pixels for _ in range(32)])
    for layer in [network.stem, *network.layers_of(network.blocks)[:FROZEN_LAYERS]]:
        layer.frozen = True
    average, optimizers = copy.deepcopy(network).eval(), optimizers_for(network)
    parts, first = [network, average, *optimizers], 0
    checkpoint = args.output.with_suffix(".checkpoint")
    if checkpoint.exists():
        first, *states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    filters = [
        layer.convolution.weight
        for layer in network.layers_of(network)
        if layer.convolution.groups > 1
    ]
    now, mean = (
        [v for v in n.state_dict().values() if v.is_floating_point()] for n in (network, average)
    )
    for start in range(first, args.steps, ROUND_STEPS):
        if start > 0:
            mine(average, painter, labeller)
        steps, total = range(start, min(start + ROUND_STEPS, args.steps)), 0.0
        loader = torch.utils.data.DataLoader(Batches(painter), None, sampler=steps, num_workers=1)
        for step, (inputs, wanted) in zip(steps, loader, strict=True):
            for weights in filters:
                weights.requires_grad_(step % FILTER_PERIOD == 0)
            network.zero_grad()
            loss = loss_of(network(inputs), wanted)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 5, foreach=True)
            rate = RATE * min((step + 1) / WARM_STEPS, 1, (1 - step / args.steps) / 0.6 + 0.01)
            for optimizer in optimizers:
                for group in optimizer.param_groups:
                    group["lr"] = rate * group["share"]
                optimizer.step()
            torch._foreach_lerp_(mean, now, max(1 / AVERAGED_STEPS, 8 / (step + 8)))
            total += loss.item()
        torch.save([steps.stop, *(part.state_dict() for part in parts)], checkpoint)
        write_model(average, steps.stop, args.output)
        precision = validate(average, sources.validation)
        print(f"step {steps.stop}: loss {total / len(steps):.3f}, AP {precision:.2f}", flush=True)


if __name__ == "__main__":
    main()
