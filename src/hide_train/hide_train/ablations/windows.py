"""A planner whose window is fixed. Its flow map learns as usual."""

import math

import torch
from torch import Tensor, nn

from hide_core.robot import RobotInfo
from hide_planner.layer import PlannerLayer
from hide_planner.window import EDGE


class FixedWindow(nn.Module):
    """A disc whose radius is in cells."""

    def __init__(self, radius: float) -> None:
        super().__init__()
        # A parameter, since the planner's learner wants one to optimise; no gradient reaches it.
        precision = torch.tensor([1.0, 0.0, 1.0]) * EDGE / radius**2
        self.precision = nn.Parameter(precision, requires_grad=False)

    def forward(self, crops: Tensor) -> Tensor:
        return self.precision.to(crops.dtype).repeat(len(crops), 1)


def with_fixed_window(side: int) -> type[PlannerLayer]:
    """The planner under a disc as large as `side` by `side` cells."""

    class FixedWindowPlanner(PlannerLayer):
        @classmethod
        def new_policy(cls, robot: RobotInfo, width: int) -> nn.Module:
            policy = super().new_policy(robot, width)
            policy.window = FixedWindow(side / math.sqrt(math.pi))
            return policy

    return FixedWindowPlanner
