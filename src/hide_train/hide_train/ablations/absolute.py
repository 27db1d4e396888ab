"""HiDe-A's lower layers, which see where the robot and its subgoal are in place of the offset."""

import numpy as np
from torch import nn

from hide_control.layer import ControlLayer
from hide_control.learner import ControlLearner
from hide_core.actor_critic import Transitions
from hide_core.arrays import Floats, Ints
from hide_core.body import feature_count
from hide_core.learner import Training
from hide_core.protocol import Snapshot
from hide_core.robot import RobotInfo
from hide_interface.layer import InterfaceLayer
from hide_train.baselines.hac import HacMiddle
from hide_train.placed import PlacedActor


class AbsoluteInterface(HacMiddle):
    attempts = InterfaceLayer.attempts


class _Actor(PlacedActor):
    def inputs(self, features: Floats, heading: Floats, position: Floats, goal: Floats) -> Floats:
        return np.hstack([features, heading, self.to_box(position), self.to_box(goal)])


class _Learner(ControlLearner):
    _actor: _Actor

    def sample(self, count: int) -> Transitions:
        """No sample is turned or mirrored, since the map is not."""
        drawn = self._stretches(count)
        inputs, next_inputs = (
            self._placed_inputs(when, rows, drawn.goal)
            for when, rows in (("", drawn.first), ("next_", drawn.last))
        )
        commands = self.replay["command"][drawn.first]
        return Transitions(inputs, commands, drawn.returns, drawn.discounts, next_inputs)

    def _placed_inputs(self, when: str, rows: Ints, goal: Floats) -> Floats:
        features, heading, position = (
            self.replay[when + name][rows] for name in ("features", "heading", "position")
        )
        # The critic's extra input would be the distance, which is relative.
        return np.pad(self._actor.inputs(features, heading, position, goal), ((0, 0), (0, 1)))


class AbsoluteControl(ControlLayer):
    policy: _Actor

    def _set_up(self, worlds: int, training: Training | None) -> None:
        super()._set_up(worlds, None)
        if training:
            self.policy.fit_box(training)
            self.learner = _Learner(
                self.policy, self.robot, worlds, self.tolerance, training, self.device
            )

    @classmethod
    def new_policy(cls, robot: RobotInfo, width: int) -> nn.Module:
        return _Actor(feature_count(robot) + 6, width, len(robot.actuators))

    def _inputs(self, snapshot: Snapshot, worlds: Ints) -> Floats:
        return self.policy.inputs(*self._senses, snapshot.body.xy, self._goal)[worlds]
