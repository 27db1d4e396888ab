"""The interface layer, for a batch of worlds."""

from typing import cast

import numpy as np
from torch import nn

from hide_core.arrays import Floats, Ints
from hide_core.layer import SubgoalLayer
from hide_core.learner import Training
from hide_core.networks import Mlp, infer
from hide_core.protocol import Outcome, Report, Snapshot
from hide_core.robot import RobotInfo
from hide_interface.learner import InterfaceLearner
from hide_interface.policy import offsets_of, policy_inputs


class InterfaceLayer(SubgoalLayer):
    """Decides when the control layer is done with a subgoal. It knows only the remaining offset."""

    name = "interface"
    attempts = 2
    tolerance_share = 0.75
    learner: InterfaceLearner | None

    def _set_up(self, worlds: int, training: Training | None) -> None:
        super()._set_up(worlds, training)
        self.learner = None
        if training:
            self.learner = InterfaceLearner(
                cast(Mlp, self.policy),
                self.robot.cell,
                worlds,
                self.tolerance,
                training,
                self.device,
            )
        self._tested[:] = training is None
        self._decided_at = np.zeros((worlds, 2))
        self._offset = np.zeros((worlds, 2))

    @classmethod
    def new_policy(cls, robot: RobotInfo, width: int) -> nn.Module:
        return Mlp(1, width, 1)

    def decide(self, snapshot: Snapshot, worlds: Ints) -> Floats:
        remaining = self._remaining(snapshot, worlds) / self.robot.cell
        actions = infer(self.policy, policy_inputs(remaining), self.device, squash=True)
        if self.learner:
            actions = self.learner.explore(actions)
        self._decided_at[worlds] = snapshot.body.xy[worlds]
        self._offset[worlds] = offsets_of(actions, remaining) * self.robot.cell
        return self._offset[worlds]

    def _remember(self, snapshot: Snapshot, below: Report) -> None:
        assert self.learner is not None
        worlds = below.worlds
        self.learner.replay.add(
            worlds,
            ends=snapshot.outcome[worlds] != Outcome.RUNNING,
            position=self._decided_at[worlds],
            goal=self._goal[worlds],
            offset=self._offset[worlds],
            next_position=snapshot.body.xy[worlds],
            reached=below.outcome == Outcome.REACHED,
            failed_test=below.tested & (below.outcome == Outcome.MISSED),
            fell=below.outcome == Outcome.FALLEN,
            strain=np.zeros(len(worlds)),
        )
