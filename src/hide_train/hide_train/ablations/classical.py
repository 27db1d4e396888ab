"""A planner that learns nothing: shortest paths round inflated walls, and a fixed look-ahead."""

from torch import Tensor, nn
from torch.nn import functional

from hide_core.learner import Training
from hide_core.robot import RobotInfo
from hide_planner.layer import PlannerLayer
from hide_train.ablations.windows import FixedWindow

_CLEARANCE = 1  # cells kept free between the path and a wall
_LOOK_AHEAD = 3.0  # cells
_OPEN, _INFLATED, _WALL = 0.1, 1.0, 100.0  # finite, so that a goal beside a wall can be reached


class InflatedWalls(nn.Module):
    def forward(self, image: Tensor) -> Tensor:
        """The cost of crossing each cell, as the flow map gives it."""
        walled = functional.pad(image[None], (_CLEARANCE,) * 4, value=1.0)
        near = functional.max_pool2d(walled, 2 * _CLEARANCE + 1, stride=1)[0]
        return _OPEN + _INFLATED * near + _WALL * image


class ClassicalPlanner(PlannerLayer):
    def _set_up(self, worlds: int, training: Training | None) -> None:
        super()._set_up(worlds, None)

    @classmethod
    def new_policy(cls, robot: RobotInfo, width: int) -> nn.Module:
        policy = super().new_policy(robot, width)
        policy.flow, policy.window = InflatedWalls(), FixedWindow(_LOOK_AHEAD)
        return policy
