"""What a baseline's top level shares with the planner whose place it takes."""

from collections.abc import Mapping
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from hide_core.arrays import Point
from hide_core.grid import Grid
from hide_core.protocol import GoalError


class TopLevel:
    settings_section = "manager"
    failures: Mapping[int, GoalError] = MappingProxyType({})
    """With no map, it has no ground on which to give a goal up."""
    _goal: NDArray[np.float64]

    def aim(self, world: int, grid: Grid, goal: Point) -> None:
        self._goal[world] = goal
