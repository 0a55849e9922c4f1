"""The network of face-any-pose in PyTorch, layer for layer as the library runs it."""

import base64
import math
import struct
from typing import Any

import cv2
import numpy as np
import timm
import torch
from torch import nn
from torch.nn import functional

from sources import Picture

Tensor = Any
PRETRAINED = "hf-hub:timm/mobilenetv3_small_100.lamb_in1k@76b303ec28c466e9df37f4745dfb7aef20ab87ae"
STRIDES = (8, 16)
# Each level's last block in the backbone, its channels, and its blocks in the head.
LAST_BLOCKS, LEVEL_CHANNELS, HEAD_BLOCKS = (2, 7), (24, 48), (2, 3)
HEAD_WIDTH = 48
RELU_BLOCKS = 3
SHIFT_CELLS, USUAL_BOX_CELLS = 2, 4
MAP_UNIT = 256
GREATEST_SHIFT = 12
# A pointwise layer of more weights has a byte for each, and any other layer two.
LARGE_LAYER = 8192


def stem_input(pictures: list[Picture]) -> Tensor:
    """For each 2x2 pixels, three rows of four lumas, and two rows of two cells' blue and red."""
    inputs = []
    for picture in pictures:
        planes = cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb)
        luma = cv2.copyMakeBorder(planes[..., 0], 1, 1, 1, 1, cv2.BORDER_REPLICATE)
        halved = cv2.resize(planes, None, None, 0.5, 0.5, cv2.INTER_AREA)
        chroma = cv2.copyMakeBorder(halved, 1, 0, 1, 0, cv2.BORDER_REPLICATE)[..., :0:-1].copy()
        rows, columns = halved.shape[:2]
        # Each run of four bytes is copied as one number.
        runs = [
            np.ndarray(
                (rows, columns),
                np.uint32,
                plane,
                y * plane.strides[0],
                (step * plane.strides[0], 2),
            )
            for plane, step, count in ((luma, 2, 3), (chroma, 1, 2))
            for y in range(count)
        ]
        inputs.append(np.stack(runs, axis=2).view(np.uint8))
    return torch.from_numpy(np.stack(inputs)).permute(0, 3, 1, 2)


class Layer(nn.Module):  # type: ignore[misc]
    """A convolution, with a batch norm that is folded into it when it is saved."""

    def __init__(self, inputs: int, channels: int, side: int = 1, stride: int = 1) -> None:
        super().__init__()
        groups = channels if side > 1 else 1
        self.convolution = nn.Conv2d(
            inputs, channels, side, stride, side // 2, groups=groups, bias=False
        )
        self.norm = nn.BatchNorm2d(channels, momentum=0.03)
        # A frozen norm keeps its means and spreads, and takes no time.
        self.frozen = False

    def folded(self) -> tuple[Tensor, Tensor]:
        gains = self.norm.weight * torch.rsqrt(self.norm.running_var + self.norm.eps)
        return self.convolution.weight * gains[
            :, None, None, None
        ], self.norm.bias - gains * self.norm.running_mean

    def forward(self, maps: Tensor) -> Tensor:
        own = self.convolution
        if self.training and not self.frozen:
            return self.norm(own(maps))
        return functional.conv2d(maps, *self.folded(), own.stride, own.padding, 1, own.groups)

    def saved(self) -> bytes:
        """As docs/formats.md describes."""
        weights, biases = (part.detach().double().numpy() for part in self.folded())
        weights = weights.reshape(len(biases), -1)
        kind = np.dtype(
            "i1" if self.convolution.groups == 1 and weights.size > LARGE_LAYER else "<i2"
        )
        shift = min(GREATEST_SHIFT, int(math.log2(32767 / abs(weights).max())))
        saved = bytes([shift])
        for row, bias in zip(weights * 2**shift, biases * 2**shift, strict=True):
            peak = max(math.ceil(abs(row).max()), 1)
            saved += struct.pack("<Hi", peak, round(bias * MAP_UNIT))
            saved += np.rint(row / peak * np.iinfo(kind).max).astype(kind).tobytes()
        return saved


def copy_of(convolution: Any, norm: Any) -> Layer:
    layer = Layer(
        convolution.in_channels,
        convolution.out_channels,
        convolution.kernel_size[0],
        convolution.stride[0],
    )
    layer.convolution.load_state_dict(convolution.state_dict())
    layer.norm.load_state_dict(norm.state_dict())
    return layer


class Block(nn.Module):  # type: ignore[misc]
    def __init__(self, layers: list[Any], residual: bool) -> None:
        super().__init__()
        self.layers, self.residual = nn.Sequential(*layers), residual

    def forward(self, maps: Tensor) -> Tensor:
        return maps + self.layers(maps) if self.residual else self.layers(maps)


class Network(nn.Module):  # type: ignore[misc]
    """MobileNetV3-Small's first eight blocks, without squeezing and excitation, and a head."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = Layer(20, 16)
        self.blocks = nn.ModuleList()
        self.original = [timm.create_model(PRETRAINED, pretrained=True).eval()]  # Not a part.
        for number, old in enumerate(self.original_blocks()):
            activation = nn.ReLU(True) if number < RELU_BLOCKS else nn.Hardswish()
            steps = [(old.conv_dw, old.bn1), (old.conv_pw, old.bn2)]
            if number > 0:
                steps = [(old.conv_pw, old.bn1), (old.conv_dw, old.bn2), (old.conv_pwl, old.bn3)]
            layers = [part for step in steps for part in (copy_of(*step), activation)]
            self.blocks.append(Block(layers[:-1], old.has_skip))
        self.head = nn.ModuleList(
            nn.ModuleList(
                [
                    Layer(channels, HEAD_WIDTH),
                    nn.Sequential(*(self.head_block() for _ in range(blocks))),
                    Layer(HEAD_WIDTH, 8),
                ]
            )
            for channels, blocks in zip(LEVEL_CHANNELS[::-1], HEAD_BLOCKS[::-1], strict=True)
        )
        for _, _, output in self.head:
            output.frozen = True
            output.convolution.weight.data *= 0.1
            output.norm.bias.data[4] = -3.5
        self.to(memory_format=torch.channels_last)

    @staticmethod
    def head_block() -> Block:
        filters, mixer = Layer(HEAD_WIDTH, HEAD_WIDTH, 5), Layer(HEAD_WIDTH, HEAD_WIDTH)
        filters.frozen = True
        mixer.norm.weight.data *= 0.5
        return Block([filters, mixer, nn.ReLU(True)], True)

    def original_blocks(self) -> list[Any]:
        return [block for stage in self.original[0].blocks[:4] for block in stage]

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def take_over(self, pictures: list[Picture]) -> None:
        """Makes the backbone do on these pictures what the original does, as nearly as it can."""
        original, shares = self.original[0], {}
        for number, old in enumerate(self.original_blocks()):
            if hasattr(old.se, "gate"):
                old.se.gate.register_forward_hook(
                    lambda _, __, gates, at=number: shares.update({at: gates.mean(0)})
                )
        rgb = torch.from_numpy(np.stack(pictures)).flip(3) / 255
        rgb = (rgb - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
        stem = original.bn1(original.conv_stem(rgb.permute(0, 3, 1, 2)))
        original.blocks[:4](stem)
        for number, share in shares.items():
            self.blocks[number].layers[-1].convolution.weight *= share
        # Its stem is nearly linear, so ours is fitted to it, and lifted clear of the ReLU.
        inputs = (
            self.centred(stem_input(pictures))
            .double()[..., 1:, 1:]
            .permute(0, 2, 3, 1)
            .reshape(-1, 20)
        )
        inputs = functional.pad(inputs, (0, 1), value=1)
        wanted = stem.double()[..., 1:, 1:].permute(0, 2, 3, 1).reshape(-1, 16)
        fit = torch.linalg.solve(
            inputs.T @ inputs + 1e-4 * len(inputs) * torch.eye(21), inputs.T @ wanted
        )
        spreads, lifts = wanted.std(0), -wanted[::16].quantile(0.005, dim=0)
        self.stem.convolution.weight[..., 0, 0] = (fit[:-1] / spreads).T
        self.stem.norm.bias[:] = (fit[-1] + lifts) / spreads
        first = self.blocks[0].layers[0]
        first.norm.running_mean += first.convolution.weight.sum((1, 2, 3)) * lifts
        first.convolution.weight *= spreads[:, None, None, None]
        # Rows of one length learn at one pace.
        for layer in (self.stem, *self.layers_of(self.blocks)):
            lengths = layer.convolution.weight.flatten(1).norm(dim=1).clamp(min=1e-6)
            layer.convolution.weight /= lengths[:, None, None, None]
            layer.norm.running_mean /= lengths
            layer.norm.running_var[:] = (layer.norm.running_var + layer.norm.eps) / lengths**2

    @staticmethod
    def layers_of(part: Any) -> list[Layer]:
        return [module for module in part.modules() if isinstance(module, Layer)]

    @staticmethod
    def centred(inputs: Tensor) -> Tensor:
        return inputs.float().sub_(128).div_(MAP_UNIT)

    def forward(self, inputs: Tensor) -> Tensor:
        """A row for each cell of each picture, finest level first: its box and log odds."""
        maps = self.stem(self.centred(inputs)).relu_()
        levels: list[Tensor] = []
        for number, block in enumerate(self.blocks):
            maps = block(maps)
            if number in LAST_BLOCKS:
                levels.insert(0, maps)
        cells: list[Tensor] = []
        for level, stride, (lateral, blocks, output) in zip(
            levels, STRIDES[::-1], self.head, strict=True
        ):
            own = lateral(level).relu_()
            maps = blocks(own + functional.interpolate(maps, scale_factor=2) if cells else own)
            said = output(maps).permute(0, 2, 3, 1)
            places = torch.stack(
                torch.meshgrid(*map(torch.arange, said.shape[2:0:-1]), indexing="xy"), 2
            )
            centres = stride * (places + 0.5 + SHIFT_CELLS * said[..., :2])
            sides = stride * USUAL_BOX_CELLS * said[..., 2:4].clamp(max=4).exp()
            cells.insert(0, torch.cat([centres, sides, said[..., 4:5]], 3).flatten(1, 2))
        return torch.cat(cells, 1)

    def saved(self) -> tuple[str, str]:
        """The backbone's weights and the head's."""
        backbone, head = (
            base64.b64encode(b"".join(layer.saved() for layer in layers)).decode()
            for layers in ([self.stem, *self.layers_of(self.blocks)], self.layers_of(self.head))
        )
        return backbone, head
