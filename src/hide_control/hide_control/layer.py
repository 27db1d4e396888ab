"""The control layer, for a batch of worlds."""

from typing import cast

import numpy as np
from torch import nn

from hide_control.learner import ControlLearner
from hide_control.policy import policy_inputs
from hide_core.arrays import Floats, Ints
from hide_core.body import Senses, feature_count, sense
from hide_core.layer import SubgoalLayer
from hide_core.learner import Training
from hide_core.networks import Mlp, infer
from hide_core.protocol import CONTROL_TOLERANCE, RUNNING, Outcome, Report, Snapshot
from hide_core.robot import RobotInfo


class ControlLayer(SubgoalLayer):
    """Decides at every tick. It knows its joints and the remaining offset, and never the map."""

    name = "control"
    tolerance_share = CONTROL_TOLERANCE
    learner: ControlLearner | None

    def _set_up(self, worlds: int, training: Training | None) -> None:
        super()._set_up(worlds, training)
        self.attempts = self.robot.patience
        self.learner = None
        if training:
            self.learner = ControlLearner(
                cast(Mlp, self.policy), self.robot, worlds, self.tolerance, training, self.device
            )
        self._senses = Senses(np.zeros((worlds, feature_count(self.robot))), np.zeros((worlds, 2)))
        self._position: Floats = np.zeros((worlds, 2))
        self._commands = np.zeros((worlds, len(self.robot.actuators)))

    @classmethod
    def new_policy(cls, robot: RobotInfo, width: int) -> nn.Module:
        return Mlp(feature_count(robot) + 2, width, len(robot.actuators))

    def observe(self, snapshot: Snapshot, below: Report) -> Report:
        self._before = self._senses, self._position
        self._senses, self._position = sense(self.robot, snapshot.body), snapshot.body.xy
        return super().observe(snapshot, below)

    def assign(self, snapshot: Snapshot, worlds: Ints, offsets: Floats) -> None:
        super().assign(snapshot, worlds, offsets)
        if self.learner:
            draws = self.learner.rng.random(len(worlds))
            self._tested[worlds] = draws < self.learner.settings.test_share
        else:
            self._tested[worlds] = True

    def decide(self, snapshot: Snapshot, worlds: Ints) -> Floats:
        commands = infer(self.policy, self._inputs(snapshot, worlds), self.device, squash=True)
        if self.learner:
            commands = self.learner.explore(commands, self._tested[worlds])
        self._commands[worlds] = commands
        return commands

    def _inputs(self, snapshot: Snapshot, worlds: Ints) -> Floats:
        return policy_inputs(self.robot, self._senses, self._goal - snapshot.body.xy)[worlds]

    def commands(self, snapshot: Snapshot) -> Floats:
        """`decide` for every world, with zeros where no episode is running."""
        commands = np.zeros(self._commands.shape)
        (worlds,) = (snapshot.outcome == RUNNING).nonzero()
        commands[worlds] = self.decide(snapshot, worlds)
        return commands

    def _remember(self, snapshot: Snapshot, below: Report) -> None:
        assert self.learner is not None
        worlds, (before, came_from) = below.worlds, self._before
        self.learner.replay.add(
            worlds,
            ends=below.outcome != Outcome.RUNNING,
            features=before.features[worlds],
            heading=before.heading[worlds],
            position=came_from[worlds],
            goal=self._goal[worlds],
            command=self._commands[worlds],
            next_features=self._senses.features[worlds],
            next_heading=self._senses.heading[worlds],
            next_position=self._position[worlds],
            fell=below.outcome == Outcome.FALLEN,
            strain=self.learner.strain(snapshot.body, self._commands)[worlds],
        )
