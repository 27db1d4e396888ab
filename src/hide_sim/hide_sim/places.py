"""Starts and goals: checking those that are given, and drawing them where none are."""

import math
from functools import cached_property

import cv2
import numpy as np

from hide_core.arrays import Bools, Ints, Point, lengths, point_text
from hide_core.errors import HideError
from hide_core.grid import Grid
from hide_core.passages import Passages
from hide_core.protocol import GoalError, Outcome
from hide_core.robot import RobotInfo
from hide_core.search import Search

ROOMY = 4 / 3
"""Drawn starts and goals are joined for a disc this many times as wide as the robot."""
LEAST_APART = 8
"""Planning cells between a drawn start and goal."""

_DRAWS = 1000
_HINT_RADIUS = 512  # cells of the map
_HINT_MARGIN = 0.01  # so that the point still fits once it is rounded for the message


class Places:
    """One map, for one robot. Points are in metres."""

    def __init__(self, grid: Grid, robot: RobotInfo, is_maze: bool = False) -> None:
        self._grid, self._robot, self._is_maze = grid, robot, is_maze

    def check(self, word: str, point: Point, room: float, label: str) -> None:
        """Refuse a point that is off the map, in a wall, or closer to one than `room`."""
        grid, named = self._grid, f"{word} {point_text(point)}"
        if not grid.contains(point):
            low, high = map(point_text, grid.bounds)
            message = f"{named} is outside {label}, which spans {low} to {high}"
            raise GoalError(Outcome.OUTSIDE_MAP, message)
        if grid.walls[cell := grid.cell_of(point)]:
            problem = "inside a wall"
        elif grid.blocked[cell]:
            problem = "in unknown space"
        elif not self.fits(point, room):
            problem = f"too close, for the {self._robot.name}, to a wall"
        else:
            return
        raise self._occupied(point, f"{named} is {problem} of {label}")

    def _occupied(self, point: Point, problem: str) -> GoalError:
        free = self.nearest_free(point)
        hint = f"; the nearest free point is {point_text(free)}" if free else ""
        return GoalError(Outcome.OCCUPIED, problem + hint)

    def _window(self, point: Point, radius: int) -> tuple[Bools, Ints]:
        """The cells round a point, and the column and row of the first."""
        row, column = self._grid.cell_of(point)
        low, left = max(row - radius, 0), max(column - radius, 0)
        blocked = self._grid.blocked[low : row + radius + 1, left : column + radius + 1]
        return blocked, np.array([left, low])

    def fits(self, point: Point, room: float) -> bool:
        grid = self._grid
        blocked, corner = self._window(point, math.ceil(room / grid.resolution))
        walls = np.argwhere(blocked)[:, ::-1] + corner + 0.5
        gaps = lengths(np.maximum(np.abs(walls - grid.to_cells(point)) - 0.5, 0))
        return bool(gaps.min(initial=np.inf) * grid.resolution >= room - 1e-9)

    def nearest_free(self, point: Point) -> Point | None:
        """The place for the robot that is nearest to a point, if there is one close by."""
        grid, footprint = self._grid, self._robot.footprint
        blocked, corner = self._window(point, _HINT_RADIUS)
        half = 0.5 - footprint / grid.resolution
        is_roomy = ~blocked if half >= 0 else _roomy(blocked, grid, footprint + _HINT_MARGIN)
        middles, wanted = np.argwhere(is_roomy)[:, ::-1] + corner + 0.5, grid.to_cells(point)
        if not len(middles):
            return None
        spots = np.clip(wanted, middles - max(half, 0), middles + max(half, 0))
        x, y = grid.to_metres(spots[lengths(spots - wanted).argmin()]).tolist()
        return x, y

    def route_length(self, start: Point, goal: Point, label: str) -> float:
        """Of the shortest way: between block centres in a maze, and elsewhere for the footprint."""
        grid = self._grid
        if self._is_maze:
            search = Search(np.where(grid.blocked, np.inf, 1.0), grid.cell_of(goal))
            length = search.settle(grid.cell_of(start)) * grid.resolution
        else:
            cells = (passages := self._passages).cells
            end = passages.place_near(
                cells.to_cells(goal), self._robot.tolerance / cells.resolution
            )
            if end is None or not (homes := passages.homes(end)):
                problem = f"the {self._robot.name} does not fit at goal {point_text(goal)}"
                raise self._occupied(goal, f"{problem} of {label}")
            search = Search(np.ones(cells.blocked.shape), homes[0], passages.links)
            routes = map(search.settle, passages.homes(cells.to_cells(start)))
            length = next(filter(math.isfinite, routes), math.inf) * cells.resolution
        if math.isinf(length):
            raise GoalError(
                Outcome.NO_PATH,
                f"no path joins start {point_text(start)} to goal {point_text(goal)} in {label}; "
                "open a wall between them, or move one",
            )
        return max(length, math.dist(start, goal))

    @cached_property
    def _passages(self) -> Passages:
        return Passages(self._grid, self._robot.least_room, self._robot.cell)

    def draw(
        self, rng: np.random.Generator, start: Point | None, goal: Point | None, label: str
    ) -> tuple[Point, Point]:
        """Whichever of the two is missing, from the centres of the map's roomy cells."""
        regions, grid, apart = self._regions, self._grid, LEAST_APART * self._robot.cell
        given = start or goal
        for _ in range(_DRAWS if self._row_ends[-1] else 0):
            first, second = given or self._draw_point(rng), self._draw_point(rng)
            near = self._nearest_region(first) if given else regions[grid.cell_of(first)]
            if near == regions[grid.cell_of(second)] and math.dist(first, second) >= apart:
                return (second, first) if goal else (first, second)
        raise HideError(
            f"{label} has no {'start' if start is None else 'goal'}, and no room to draw one for "
            f"the {self._robot.name} that is {apart:g} m from the other end; "
            "give --start and --goal"
        )

    @cached_property
    def _regions(self) -> Ints:
        """A number for each stretch of ground that the wider disc can roam, and 0 elsewhere."""
        grid, footprint = self._grid, self._robot.footprint
        roomy = _roomy(grid.blocked, grid, footprint, ROOMY * footprint).view(np.uint8)
        return np.asarray(cv2.connectedComponents(roomy, connectivity=4)[1], dtype=np.int32)

    @cached_property
    def _row_ends(self) -> Ints:
        return np.count_nonzero(self._regions, axis=1).cumsum()

    def _draw_point(self, rng: np.random.Generator) -> Point:
        number = rng.integers(self._row_ends[-1])
        row = int(self._row_ends.searchsorted(number, side="right"))
        column = np.flatnonzero(self._regions[row])[number - self._row_ends[row]]
        x, y = self._grid.to_metres(np.array([column, row]) + 0.5).tolist()
        return x, y

    def _nearest_region(self, point: Point) -> int:
        """That of a point at which the robot fits, though the wider disc may not."""
        row, column = self._grid.cell_of(point)
        reach = math.ceil(ROOMY * self._robot.footprint / self._grid.resolution)
        low, left = max(row - reach, 0), max(column - reach, 0)
        return int(self._regions[low : row + reach + 1, left : column + reach + 1].max()) or -1


def _roomy(blocked: Bools, grid: Grid, radius: float, spacing: float = 0.0) -> Bools:
    """The cells on whose centres a disc fits, and that are `spacing` from every blocked centre."""
    free = np.pad(~blocked, 1).view(np.uint8)
    to_wall = cv2.distanceTransform(free, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1]
    cells = radius / grid.resolution
    to_edge = 0.5 if cells <= 0.5 else math.sqrt(0.5)  # a wider disc meets corners too
    return to_wall >= max(cells + to_edge, spacing / grid.resolution) - 1e-6
