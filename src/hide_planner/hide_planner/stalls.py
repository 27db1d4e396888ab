"""Noticing that a robot is stuck."""

import math

import numpy as np

from hide_core.arrays import Floats, lengths
from hide_core.protocol import GoalError, Outcome
from hide_core.robot import RobotInfo
from hide_planner.value_map import ValueMap

_PATIENCES = 2  # as long as the interface tries one subgoal
_SAME_PLACE = 2.0  # cells
_MOST_IN_ONE_PLACE = 3
_MOST = 12


class StallWatch:
    """For one goal. A robot has stalled if a while has brought it to no better cell."""

    def __init__(self, robot: RobotInfo) -> None:
        self._robot = robot
        self._best: Floats | None = None
        self._checked_at = 0
        self._stalls: list[Floats] = []

    def has_stalled(self, value_map: ValueMap, position: Floats, tick: int) -> bool:
        """Raises `GoalError` when it is time to give up."""
        if self._best is None or tick < self._checked_at:
            self._best, self._checked_at = position, tick
        if tick - self._checked_at < _PATIENCES * self._robot.patience:
            return False
        self._checked_at = tick
        try:
            # The map may have changed, so the best place is kept and not its value.
            best = value_map.distance_from(self._best)
        except GoalError:
            best = math.inf
        if value_map.distance_from(position) < best:
            self._best = position
            return False
        self._best = position
        self._stalls.append(position)
        here = lengths(np.array(self._stalls) - position) <= _SAME_PLACE * self._robot.cell
        if here.sum() >= _MOST_IN_ONE_PLACE or len(here) >= _MOST:
            raise GoalError(Outcome.NO_PROGRESS, "the robot is stuck, and found no way round")
        return True
