"""One robot's map while it changes. New versions are solved in the background."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

import numpy as np

from hide_core.arrays import Floats, Point
from hide_core.clearance import Clearance, is_clear, room_at
from hide_core.errors import HideError
from hide_core.grid import Grid
from hide_planner.layer import PlannerLayer
from hide_planner.obstacles import Scan, Sightings, with_obstacles


class LiveMap:
    def __init__(self, layer: PlannerLayer, grid: Grid) -> None:
        self._layer = layer
        self._base = self._latest = grid
        self.ready: Grid | None = None
        """The latest version that is solved."""
        self._sightings = Sightings(layer.robot)
        self._worker = ThreadPoolExecutor(1)
        self._job: Future[tuple[Grid, list[object]]] | None = None
        self._solution: list[object] = []  # the layer remembers only what someone holds

    @property
    def is_behind(self) -> bool:
        return self.ready is not self._latest or self._job is not None

    def replace(self, grid: Grid, position: Floats | None) -> None:
        if not self._base.has_same_ground(grid):
            self._base = grid
            self._mark(position)

    def see(self, scan: Scan) -> bool:
        """Returns whether the scan changed the map."""
        if has_changed := self._sightings.update(self._base, scan):
            self._mark(scan.body)
        return has_changed

    def doubt_sightings(self, position: Floats) -> bool:
        """What seemed from afar to bar the way is worth a closer look, once."""
        if has_changed := self._sightings.doubt(position):
            self._mark(position)
        return has_changed

    def forget_sightings(self) -> None:
        self._sightings, self._latest = Sightings(self._layer.robot), self._base

    def catch_up(self) -> Grid:
        """The latest version, without waiting for the background to be asked for it."""
        if self._job:
            self._solution, self._job = self._job.result()[1], None
        self.ready = self._latest
        return self._latest

    def advance(self, position: Floats | None, goal: Point | None) -> bool:
        """Keep the background busy. Returns whether a new version has become `ready`."""
        has_new = bool(self._job and self._job.done())
        if self._job and has_new:
            (self.ready, self._solution), self._job = self._job.result(), None
        if self.is_behind and not self._job:
            self._job = self._worker.submit(self._solve, self._latest, position, goal)
        return has_new

    def blocks(self, position: Floats, subgoal: Floats) -> bool:
        """Whether the latest version leaves no room on the straight way to a subgoal."""
        grid, robot = self._latest, self._layer.robot
        with suppress(HideError):
            clearance = Clearance(grid, robot.least_room, robot.cell)
            start, end = (
                grid.to_cells(np.array([position, subgoal])) * grid.resolution / clearance.cell
            )
            patch, need = clearance.around(*start), clearance.footprint
            return room_at(patch, end) < need or not is_clear(patch, start, end, need)
        return True

    def _mark(self, position: Floats | None) -> None:
        spared = np.empty((0, 2)) if position is None else position[None]
        self._latest = with_obstacles(self._base, self._sightings.points, self._layer.robot, spared)

    def _solve(
        self, grid: Grid, position: Floats | None, goal: Point | None
    ) -> tuple[Grid, list[object]]:
        layer, solution = self._layer, list[object]()
        with suppress(HideError):  # the next decision meets it again, and reports it
            solution.append(terrain := layer.survey(grid))
            if layer.learner is None:  # or the weights would change under this thread
                layer.costs(terrain)
                if goal and position is not None:
                    solution.append(value_map := layer.solve(terrain, goal))
                    value_map.distance_from(position)
        return grid, solution
