"""The value map for one map and goal."""

import numpy as np

from hide_core.arrays import Floats, Ints, Point
from hide_core.clearance import SIGHT
from hide_core.protocol import GoalError, Outcome
from hide_core.search import Search
from hide_planner.subgoal import best_in_window, squeeze_towards
from hide_planner.terrain import Terrain

_WELL_INSIDE = 0.9  # of the tolerance, for the place that stands in for a goal beside a wall
_OFF_THE_EDGE = 2  # cells


class ValueMap:
    """Points in and out are in metres. It is solved only as far out as robots have asked.

    A goal that cannot be reached, at all or from a position, raises `GoalError`.
    """

    def __init__(self, terrain: Terrain, cost: Floats, goal: Point, safety_mask: bool) -> None:
        self.terrain = terrain
        self.cost = cost
        self._has_mask = safety_mask
        if not terrain.grid.contains(goal):
            raise GoalError(Outcome.OUTSIDE_MAP, "the goal is outside the map")
        if terrain.grid.blocked[terrain.grid.cell_of(goal)]:
            raise GoalError(Outcome.OCCUPIED, "the goal is in a wall or in unknown space")
        self._goal = terrain.cells.to_cells(goal)
        if not safety_mask:
            self._search = Search(cost, terrain.cells.cell_of(goal))
            return
        place = terrain.place_near(self._goal, min(_WELL_INSIDE * terrain.tolerance, SIGHT - 3))
        if place is None or not (homes := terrain.homes(place)):
            raise GoalError(Outcome.OCCUPIED, "the robot does not fit at the goal")
        self._goal, self._search = place, Search(cost, homes[0], terrain.links)

    @property
    def distance(self) -> Floats:
        """-log(1 + V) of each planning cell; infinite where the goal cannot be reached."""
        return self._search.finish()

    @property
    def end(self) -> Floats:
        """The last subgoal: the goal, or the nearest place to it at which the robot fits."""
        return self.terrain.cells.to_metres(self._goal)

    def distance_from(self, position: Floats) -> float:
        return self._search.settle(self._home(position))

    def subgoal(self, position: Floats, precision: Floats) -> Floats:
        """The best point under the window with that inverse covariance."""
        terrain, search, home = self.terrain, self._search, self._home(position)
        start, footprint = terrain.cells.to_cells(position), terrain.footprint
        patch = terrain.clearance.around(*start.tolist())
        point = best_in_window(
            start,
            search.settle(home),
            self._goal,
            precision,
            search.distance,
            self.cost,
            terrain.anchors,
            patch,
            footprint + terrain.margin if self._has_mask else -1.0,
        )
        if point is None:
            cells = search.route(home, most_steps=1)
            end = self._goal if search.distance[*cells[-1]] == 0 else terrain.anchors[*cells[-1]]
            point = squeeze_towards(
                end.astype(float), start, cells, patch, footprint, terrain.margin
            )
        return terrain.cells.to_metres(
            terrain.anchors[home].astype(float) if point is None else point
        )

    def path(self, position: Floats) -> Floats:
        """(n, 2) points of the cheapest way from `position` to the goal: where it bends."""
        route = self.terrain.anchors[*self._search.route(self._home(position)).T]
        between = route[1:-1][np.diff(route, n=2, axis=0).any(axis=1)]
        return np.vstack([position, self.terrain.cells.to_metres(np.vstack([between, self._goal]))])

    def shades(self) -> Ints:
        """For drawing: 98 at the goal, down to 1 at the lowest value, and 0 in walls or cut off.

        These are the values that rviz's costmap colours show from red to blue, and as clear.
        """
        shown = np.isfinite(self.distance) & (self.terrain.image < 1)
        distance = np.where(shown, self.distance, 0).astype(np.float32)
        shades = np.rint(98 - distance * np.float32(97 / (distance.max() or 1))).astype(np.int8)
        return shades * shown

    def _home(self, position: Floats) -> tuple[int, int]:
        """The cell from which a robot's way to the goal begins."""
        cells = self.terrain.cells
        point = cells.to_cells(position)
        (x, y), (rows, columns) = point.tolist(), cells.blocked.shape
        if max(-x, -y, x - columns, y - rows) > _OFF_THE_EDGE:
            raise GoalError(Outcome.OUTSIDE_MAP, "the robot is outside the map")
        is_open = self._has_mask and self.terrain.image[own := cells.cell_of(position)] == 0
        if is_open and not cells.blocked[own] and self._search.settle(own) < np.inf:
            return own  # with no wall in its cell, the robot has a clear view of the anchor
        homes = self.terrain.homes(point) if self._has_mask else [cells.cell_of(position)]
        if not homes:
            raise GoalError(Outcome.OCCUPIED, "the map has no room for the robot where it is")
        for home in homes:
            if self._search.settle(home) < np.inf:
                return home
        raise GoalError(Outcome.NO_PATH, "no way to the goal is wide enough for the robot")
