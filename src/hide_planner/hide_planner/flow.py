"""MVProp's flow map, as costs: the flow through a cell is exp(-cost)."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hide_core.arrays import Floats
from hide_core.networks import infer

_CHANNELS = 8
_LEAST_COST = 0.005  # so that a longer way is never free
_FIRST_BIAS = -2.0
_REACH = 2  # cells that the two convolutions see on each side
_TILE = 128


class IsotropicConvolution(nn.Module):
    """A 3 x 3 convolution with one weight for the centre, one for edges and one for corners.

    One maze shows walls on some sides more than others; tied weights cannot learn that accident.
    """

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        bound = (9 * inputs) ** -0.5
        self.weight = nn.Parameter(nn.init.uniform_(torch.empty(outputs, inputs, 3), -bound, bound))
        self.bias = nn.Parameter(nn.init.uniform_(torch.empty(outputs), 0, bound))

    def forward(self, images: Tensor) -> Tensor:
        kernel = self.weight[..., [2, 1, 2, 1, 0, 1, 2, 1, 2]].unflatten(-1, (3, 3))
        return functional.conv2d(images, kernel.to(images.dtype), self.bias.to(images.dtype))


class FlowMap(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = IsotropicConvolution(1, _CHANNELS)
        self.second = IsotropicConvolution(_CHANNELS, 1)

    def forward(self, image: Tensor) -> Tensor:
        """The (rows, columns) cost of crossing each cell of an image in which walls are 1."""
        walled = functional.pad(image[None], (_REACH,) * 4, value=1.0)
        logits = self.second(self.first(walled).relu())[0]
        return functional.softplus(logits + _FIRST_BIAS) + _LEAST_COST


def costs_of(flow: nn.Module, image: Floats, device: str) -> Floats:
    """The flow map's costs, a tile at a time: a convolution takes 600 bytes for each cell."""
    costs = np.empty(image.shape)
    for row in range(0, image.shape[0], _TILE):
        for column in range(0, image.shape[1], _TILE):
            low, left = max(row - _REACH, 0), max(column - _REACH, 0)
            seen = image[low : row + _TILE + _REACH, left : column + _TILE + _REACH]
            tile = infer(flow, seen, device)[row - low :, column - left :]
            costs[row : row + _TILE, column : column + _TILE] = tile[:_TILE, :_TILE]
    return costs


def open_cost(flow: nn.Module, device: str) -> float:
    """The cost of a cell from which no wall is seen."""
    return float(infer(flow, np.zeros((2 * _REACH + 1,) * 2), device)[_REACH, _REACH])
