"""The attention window: a Gaussian around the robot that says which subgoals it can reach."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from hide_core.arrays import Floats, directions
from hide_core.networks import Mlp

CROP_RADIUS = 4
"""Cells that the network sees on each side of the robot's."""
MAX_RADIUS = 6
"""No subgoal is further away than this many cells."""
EDGE = 2 * math.log(2)
"""The squared Mahalanobis distance at which the chance of arriving is a half."""

_FIRST_RADIUS = 2.3


class Window(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.network = Mlp((2 * CROP_RADIUS + 1) ** 2, width, 3)

    def forward(self, crops: Tensor) -> Tensor:
        """(n, 3) entries xx, xy and yy of the inverse covariance, from (n, side, side) crops."""
        log_x, log_y, skew = self.network(crops.flatten(1) - 0.5).unbind(1)
        scale = math.sqrt(EDGE) / _FIRST_RADIUS
        x, y = scale * torch.exp(-3 * torch.tanh(torch.stack([log_x, log_y]) / 3))
        return torch.stack([x * x, 0.95 * skew.tanh() * x * y, y * y], dim=1)


def log_chance(precision: Tensor, offsets: Tensor) -> Tensor:
    """Log of the chance that the robot reaches each of the (n, 2) offsets."""
    (xx, xy, yy), (x, y) = precision.unbind(1), offsets.unbind(1)
    return -0.5 * (xx * x * x + 2 * xy * x * y + yy * y * y)


def outline(precision: Floats, points: int = 48) -> Floats:
    """(points, 2) offsets in cells round the window's edge; the last repeats the first."""
    xx, xy, yy = precision
    outwards = directions(np.linspace(0, 2 * np.pi, points))
    x, y = outwards.T
    radius = np.minimum(np.sqrt(EDGE / (xx * x * x + 2 * xy * x * y + yy * y * y)), MAX_RADIUS)
    return radius[:, None] * outwards
