"""The value map for one map and goal."""

import numpy as np

from hide_core.arrays import Floats, Ints, Point
from hide_core.search import shortest_paths
from hide_planner.subgoal import choose_subgoal
from hide_planner.terrain import Terrain


class ValueMap:
    """Points in and out are in metres."""

    def __init__(self, terrain: Terrain, cost: Floats, goal: Point, safety_mask: bool) -> None:
        self.terrain = terrain
        self.goal = goal
        self._cost = cost
        self._goal_in_cells = terrain.cells.to_cells(goal)
        self._footprint = terrain.footprint if safety_mask else -1.0
        masked = np.where(terrain.cells.blocked, np.inf, cost) if safety_mask else cost
        self.distance, self._parent = shortest_paths(masked, terrain.cells.cell_of(goal))
        """-log(1 + V) of each planning cell; infinite where the goal cannot be reached."""

    def subgoal(self, position: Floats, precision: Floats) -> Floats:
        """The best point under the window with that inverse covariance."""
        terrain = self.terrain
        point = choose_subgoal(
            terrain.cells.to_cells(position),
            self._goal_in_cells,
            precision,
            self.distance,
            self._cost,
            terrain.anchors,
            terrain.clearance,
            self._footprint,
        )
        return terrain.cells.to_metres(point)

    def path(self, position: Floats) -> Floats:
        """(n, 2) points of the cheapest way from `position` to the goal; none if there is none."""
        row, column = self.terrain.cells.cell_of(position)
        if np.isinf(self.distance[row, column]):
            return np.empty((0, 2))
        cells = [self._parent[row, column]]
        while (following := self._parent.flat[cells[-1]]) != cells[-1]:
            cells.append(following)
        between = self.terrain.cells.to_metres(self.terrain.anchors.reshape(-1, 2)[cells[:-1]])
        return np.vstack([position, between, self.goal])

    def shades(self) -> Ints:
        """For drawing: 98 at the goal, down to 1 at the lowest value, and 0 in walls or cut off.

        These are the values that rviz's costmap colours show from red to blue, and as clear.
        """
        shown = np.isfinite(self.distance) & (self.terrain.image < 1)
        distance = np.where(shown, self.distance, 0)
        return np.where(shown, np.rint(98 - 97 * distance / (distance.max() or 1)), 0).astype(int)
