"""HIRO-LR (Nachum et al., 2019): HIRO in a goal space that is learned from a top-down image.

No level is told the robot's position. An encoder f maps the image to two numbers, and is trained
so that f(image) plus the motion that the robot felt picks the later image out from others.
"""

import dataclasses
from dataclasses import dataclass
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from hide_core.arrays import Floats
from hide_core.grid import Grid
from hide_core.learner import Learner, Training
from hide_core.networks import Mlp, infer
from hide_core.protocol import Outcome, Snapshot
from hide_core.replay import Replay
from hide_core.robot import RobotInfo
from hide_sim.arena import Arena
from hide_train.ablations.direct import DirectInterface
from hide_train.baselines.hiro import PERIOD, HiroManager
from hide_train.hierarchy import Hierarchy
from hide_train.placed import PlacedActor

SIDE = 5
"""Pixels along the image, each of which is as large as a maze's block."""

_SPAN = 8.0  # cells for one unit of the encoder's output
_TEMPERATURE = 0.2  # cells


def top_down(blocks: Grid, positions: Floats) -> Floats:
    """(n, SIDE * SIDE) images centred on the robots: the share of each pixel that is wall."""
    walls = np.pad(blocks.blocked, 1).astype(float)
    corner = blocks.to_cells(positions) + 0.5 - SIDE // 2
    first = np.floor(corner).astype(int)
    columns, rows = (
        np.clip(first[:, axis, None] + np.arange(SIDE + 1), 0, walls.shape[1 - axis] - 1)
        for axis in (0, 1)
    )
    patch = walls[rows[:, :, None], columns[:, None, :]]
    x, y = (corner - first).T[:, :, None, None]
    patch = (1 - x) * patch[:, :, :-1] + x * patch[:, :, 1:]
    return ((1 - y) * patch[:, :-1] + y * patch[:, 1:]).reshape(-1, SIDE**2)


def contrastive_loss(predicted: Tensor, encoded: Tensor) -> Tensor:
    """Cross-entropy of finding each row of `encoded` by its nearness to that of `predicted`."""
    energies = torch.cdist(predicted, encoded) / _TEMPERATURE
    return (energies.diagonal() + (-energies).logsumexp(dim=1)).mean()


class RepresentationLearner(Learner):
    def __init__(self, encoder: nn.Module, worlds: int, training: Training, device: str) -> None:
        replay = Replay(worlds, training.settings.memory, image=SIDE**2, odometer=2)
        super().__init__(training, replay, encoder, device)
        self._optimiser = self._adam(encoder, training.settings.rate)

    def _update(self, count: int) -> None:
        images, odometer = self.replay["image"], self.replay["odometer"]
        for _ in range(count):
            rows, following = self.replay.sample(self._pace.batch, self.rng)
            later = self.replay.later(
                rows, np.minimum(self.rng.integers(1, 2 * PERIOD + 1, len(rows)), following)
            )
            before, after = _SPAN * self._networks(self._tensor(images[np.stack([rows, later])]))
            loss = contrastive_loss(before + self._tensor(odometer[later] - odometer[rows]), after)
            self._optimiser.zero_grad()
            loss.backward()
            self._optimiser.step()
        self.note("representation_loss", loss.item())


@dataclass(frozen=True)
class Seen(Snapshot):
    """A snapshot whose x and y are those of the learned space."""

    images: Floats
    true_positions: Floats


class Representation(DirectInterface):
    """Holds the encoder, in the place where HIRO has no layer."""

    maps: list[Grid]
    """Each world's walls."""

    def _set_up(self, worlds: int, training: Training | None) -> None:
        super()._set_up(worlds, training)
        if training:
            self.learner = RepresentationLearner(self.policy, worlds, training, self.device)
        self._images = np.zeros((worlds, SIDE**2))
        self._place, self._odometer, self._velocity = np.zeros((3, worlds, 2))

    @classmethod
    def new_policy(cls, robot: RobotInfo, width: int) -> nn.Module:
        return Mlp(SIDE**2, width, 2)

    def see(self, snapshot: Snapshot) -> Seen:
        """Call it once for each tick."""
        images = np.zeros_like(self._images)
        for blocks in set(self.maps):
            on_it = np.array([its is blocks for its in self.maps])
            images[on_it] = top_down(blocks, snapshot.body.xy[on_it])
        goes_on = snapshot.ticks[:, None] > 0
        # Summing differences keeps an update of the encoder from looking like a jump of the robot.
        before, after = infer(self.policy, np.stack([self._images, images]), self.device)
        self._place = goes_on * (self._place + (after - before) * _SPAN * self.robot.cell)
        self._images = images
        if self.learner:
            velocity = snapshot.body.map_velocity[:, :2] * self.robot.tick / self.robot.cell
            self._odometer = goes_on * (self._odometer + (self._velocity + velocity) / 2)
            self._velocity = velocity
            worlds = np.flatnonzero(snapshot.outcome != Outcome.IDLE)
            ends = snapshot.outcome[worlds] != Outcome.RUNNING
            self.learner.replay.add(
                worlds, ends, image=images[worlds], odometer=self._odometer[worlds]
            )
        position = np.hstack([self._place, snapshot.body.position[:, 2:]])
        body = dataclasses.replace(snapshot.body, position=position)
        return Seen(body, snapshot.ticks, snapshot.outcome, images, snapshot.body.xy)


class ImageManager(HiroManager):
    """Knows the image and its goal."""

    @classmethod
    def new_policy(cls, robot: RobotInfo, width: int) -> nn.Module:
        return PlacedActor(SIDE**2 + 2, width, 2)

    def _states(self, snapshot: Snapshot) -> Floats:
        assert isinstance(snapshot, Seen)
        return snapshot.images - 0.5

    def _true_positions(self, snapshot: Snapshot) -> Floats:
        assert isinstance(snapshot, Seen)
        return snapshot.true_positions


class SeeingHierarchy(Hierarchy):
    """Shows its layers the learned space in place of the map's."""

    def answer(self, arena: Arena) -> Floats:
        cast(Representation, self.interface).maps = [task.blocks for task in arena.tasks]
        return super().answer(arena)

    def step(self, snapshot: Snapshot) -> Floats:
        return super().step(cast(Representation, self.interface).see(snapshot))
