"""How the control layer learns: DDPG with hindsight goals, in all the robot's symmetries."""

import numpy as np

from hide_control.policy import policy_inputs
from hide_core.actor_critic import ActorCritic, Transitions
from hide_core.arrays import Bools, Floats, Ints
from hide_core.body import Senses, feature_count
from hide_core.learner import Training
from hide_core.networks import Mlp
from hide_core.replay import GOAL_COLUMNS, Replay, sample_with_hindsight
from hide_core.robot import RobotInfo
from hide_core.settings import ControlSettings
from hide_core.symmetry import symmetry_group

FREE_TILT = 0.97
"""Cosine of the largest tilt that costs nothing: 14 degrees."""


class ControlLearner(ActorCritic):
    settings: ControlSettings

    def __init__(
        self,
        actor: Mlp,
        robot: RobotInfo,
        worlds: int,
        tolerance: float,
        training: Training,
        device: str,
    ) -> None:
        features = feature_count(robot)
        replay = Replay(
            worlds,
            training.settings.memory,
            **GOAL_COLUMNS,
            features=features,
            heading=2,
            next_features=features,
            next_heading=2,
            command=len(robot.actuators),
        )
        super().__init__(actor, replay, training, device)
        self._cell = robot.cell
        self._tolerance = tolerance
        self._symmetries = symmetry_group(robot).astype(np.float32)
        self._from_scratch = training.from_scratch

    def explore(self, commands: Floats, tested: Bools) -> Floats:
        """The commands to try in place of the policy's."""
        if self._from_scratch and self.replay.added < self.settings.random_steps:
            return self.rng.uniform(-1, 1, commands.shape)
        noise = self.rng.normal(0, self.settings.noise, commands.shape)
        return np.clip(commands + noise * ~tested[:, None], -1, 1)

    def sample(self, count: int) -> Transitions:
        settings, replay = self.settings, self.replay
        tilt_counts = replay.added >= settings.tilt_cost_from or not self._from_scratch
        drawn = sample_with_hindsight(
            replay, count, self._tolerance, settings, self.rng, settings.tilt_cost * tilt_counts
        )
        inputs = self._inputs("", drawn.first, drawn.goal)
        pairs = self._mirrored(np.concatenate([inputs, replay["command"][drawn.first]], axis=1))
        next_inputs = self._mirrored(self._inputs("next_", drawn.last, drawn.goal))
        split = inputs.shape[1]
        return Transitions(
            pairs[:, :split], pairs[:, split:], drawn.returns, drawn.discounts, next_inputs
        )

    def _inputs(self, when: str, rows: Ints, goal: Floats) -> Floats:
        features, heading, position = (
            self.replay[when + name].take(rows, axis=0)
            for name in ("features", "heading", "position")
        )
        return policy_inputs(Senses(features, heading), (goal - position) / self._cell)

    def _mirrored(self, rows: Floats) -> Floats:
        """Give row i the symmetry i, modulo their number."""
        width, group = rows.shape[1], len(self._symmetries)
        for index, matrix in enumerate(self._symmetries[1:, :width, :width], start=1):
            rows[index::group] = rows[index::group] @ matrix
        return rows
