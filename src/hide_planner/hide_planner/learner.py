"""How the planner learns: its flow map by Q-learning, and its window from what was reached.

With u = 1 + V, the value of a subgoal is the flow along the straight line to it, times u there.
Its Bellman target is u where the robot arrived, discounted by the ticks that it took, or zero if
the robot missed. So a cell comes to cost what it takes in time and in risk.
"""

import zlib

import numpy as np
import torch
from torch import Tensor

from hide_core.arrays import Floats, Ints, directions, lengths
from hide_core.learner import Learner, Training, section
from hide_core.replay import Replay
from hide_core.settings import PlannerSettings
from hide_planner.policy import PlannerPolicy
from hide_planner.propagation import propagate
from hide_planner.subgoal import cells_along
from hide_planner.window import CROP_RADIUS, MAX_RADIUS, log_chance

_WINDOW_RATE_SHARE = 0.3
_SIDE = 2 * CROP_RADIUS + 1


class PlannerLearner(Learner):
    """Positions in its replay are in cells."""

    def __init__(self, policy: PlannerPolicy, worlds: int, training: Training, device: str) -> None:
        self.settings: PlannerSettings = training.settings
        replay = Replay(
            worlds,
            self.settings.memory,
            image=1,
            crop=_SIDE**2,
            position=2,
            subgoal=2,
            next_position=2,
            ticks=1,
            reached=1,
        )
        super().__init__(training, replay, policy, device)
        self._policy = policy
        self._flow_optimiser = self._adam(policy.flow, self.settings.rate)
        self._window_optimiser = self._adam(policy.window, self.settings.rate * _WINDOW_RATE_SHARE)
        self._images: list[Tensor] = []
        self._image_numbers: dict[tuple[int, int], int] = {}

    def image_number(self, image: Floats) -> int:
        """The number by which the replay refers to an image."""
        image = np.ascontiguousarray(image, dtype=np.float32)
        key = len(image), zlib.crc32(image.data)
        if key not in self._image_numbers:
            self._image_numbers[key] = len(self._images)
            self._images.append(self._tensor(image))
        return self._image_numbers[key]

    def explore(self, offsets: Floats) -> Floats:
        """The offsets, in cells, to try in place of the policy's. They ignore the safety mask."""
        count = len(offsets)
        angle, radius = self.rng.uniform((0, 1), (2 * np.pi, MAX_RADIUS), (count, 2)).T
        anywhere = radius[:, None] * directions(angle)
        return np.where(self.rng.random((count, 1)) < self.settings.exploration, anywhere, offsets)

    def _update(self, count: int) -> None:
        stored = self.replay.stored_rows()
        image_of = self.replay["image"][stored, 0].astype(int)
        batch = self.settings.batch
        for _ in range(count):
            image = self.rng.choice(image_of)
            on_image = self.rng.choice(stored[image_of == image], batch)
            bellman = self.bellman_loss(self._images[image], on_image)
            window = self.window_loss(self.rng.choice(stored, batch))
            self._policy.zero_grad()
            (bellman + window).backward()
            self._flow_optimiser.step()
            self._window_optimiser.step()
        self.note("bellman_loss", bellman.item())
        self.note("window_loss", window.item())

    def bellman_loss(self, image: Tensor, rows: Ints) -> Tensor:
        replay, shape = self.replay, tuple(image.shape)
        start, arrival = replay["position"][rows], replay["next_position"][rows]
        reached = replay["reached"][rows] > 0
        action = np.where(reached, arrival, replay["subgoal"][rows])

        def cells(points: Floats) -> Ints:
            return np.clip(points[:, ::-1].astype(int), 0, np.subtract(shape, 1)).T

        goal_rows, goal_columns = cells(arrival[: self.settings.goals]).tolist()
        cost = self._policy.flow(image)
        distance = propagate(cost, list(zip(goal_rows, goal_columns, strict=True)))
        onwards = distance[:, *torch.as_tensor(cells(action), device=self.device)]
        line = torch.as_tensor(cells_along(start, action, shape), device=self.device)
        line_cost = cost.flatten()[line].mean(dim=1) * self._tensor(lengths(action - start))

        kept = (reached * self.settings.discount ** replay["ticks"][rows])[:, 0]
        target = self._tensor(kept) * torch.exp(-onwards.detach())
        return _cross_entropy(-(line_cost + onwards), target)

    def window_loss(self, rows: Ints) -> Tensor:
        crops = self.replay["crop"][rows].reshape(-1, _SIDE, _SIDE)
        offsets = self.replay["subgoal"][rows] - self.replay["position"][rows]
        # Walls stop a robot alike on every side, so mirror and transpose at random.
        flip_x, flip_y, swap = self.rng.random((3, len(rows))) < 0.5
        crops[flip_x], offsets[flip_x, 0] = crops[flip_x, :, ::-1], -offsets[flip_x, 0]
        crops[flip_y], offsets[flip_y, 1] = crops[flip_y, ::-1], -offsets[flip_y, 1]
        crops[swap], offsets[swap] = crops[swap].swapaxes(1, 2), offsets[swap, ::-1]
        chance = log_chance(self._policy.window(self._tensor(crops)), self._tensor(offsets))
        return _cross_entropy(chance, self._tensor(self.replay["reached"][rows, 0]))

    def state(self) -> dict[str, Tensor]:
        return super().state() | {f"images/{n}": image for n, image in enumerate(self._images)}

    def restore(self, state: dict[str, Tensor]) -> None:
        super().restore(state)
        images = section(state, "images")
        for number in range(len(images)):
            self.image_number(images[str(number)].numpy())


def _cross_entropy(log_estimate: Tensor, target: Tensor) -> Tensor:
    """Least where the estimate is the mean target, like squared error, but alive near zero."""
    log_estimate = log_estimate - 1e-3
    return -(target * log_estimate + (1 - target) * torch.log(-torch.expm1(log_estimate))).mean()
