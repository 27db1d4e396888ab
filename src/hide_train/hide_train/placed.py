"""An actor that works in absolute positions."""

import numpy as np
import torch
from torch import Tensor

from hide_core.arrays import Floats
from hide_core.learner import Training
from hide_core.networks import Mlp


class PlacedActor(Mlp):
    """It keeps the box round its training map's free space, in which points run from -1 to 1."""

    box: Tensor

    def __init__(self, inputs: int, width: int, outputs: int) -> None:
        super().__init__(inputs, width, outputs)
        self.register_buffer("box", torch.tensor([[0.0, 0.0], [1.0, 1.0]]))

    def fit_box(self, training: Training) -> None:
        if training.from_scratch and (ground := training.ground):
            free = np.argwhere(~ground.blocked)[:, ::-1]
            low, high = ground.to_metres(np.stack([free.min(axis=0), free.max(axis=0) + 1.0]))
            self.box.copy_(torch.as_tensor(np.stack([low + high, high - low]) / 2))

    def to_box(self, points: Floats) -> Floats:
        centre, half = self.box.cpu().numpy()
        return (points - centre) / half

    def from_box(self, points: Floats) -> Floats:
        centre, half = self.box.cpu().numpy()
        return points * half + centre
