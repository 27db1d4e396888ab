"""What stands in the interface's place in a hierarchy of two levels."""

from torch import nn

from hide_core.arrays import Floats, Ints
from hide_core.layer import SubgoalLayer
from hide_core.learner import Training
from hide_core.protocol import CONTROL_TOLERANCE, Report, Snapshot
from hide_core.robot import RobotInfo


class _NoWeights(nn.Module):
    width = 0


class DirectInterface(SubgoalLayer):
    """Hands each offset down as it is, and is done with it when the control layer is."""

    name = "interface"
    attempts = 1
    tolerance_share = CONTROL_TOLERANCE

    def _set_up(self, worlds: int, training: Training | None) -> None:
        super()._set_up(worlds, training)
        self.learner = None

    @classmethod
    def new_policy(cls, robot: RobotInfo, width: int) -> nn.Module:
        return _NoWeights()

    def decide(self, snapshot: Snapshot, worlds: Ints) -> Floats:
        return self._remaining(snapshot, worlds)

    def _remember(self, snapshot: Snapshot, below: Report) -> None:
        pass
