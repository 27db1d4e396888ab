"""The planner's two networks."""

from torch import nn

from hide_planner.flow import FlowMap
from hide_planner.window import Window


class PlannerPolicy(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.flow = FlowMap()
        self.window = Window(width)
