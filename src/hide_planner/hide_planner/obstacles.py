"""Obstacles that the map lacks: those that a scan sees, and those that a robot runs into."""

import math
from typing import NamedTuple

import numpy as np

from hide_core.arrays import Bools, Floats, Point, directions, lengths, turned
from hide_core.grid import Grid
from hide_core.robot import RobotInfo

_SIGHT, _CLOSE_SIGHT = 16, 5  # cells
# A hit may miss a wall of the map by so many cells, plus a share of its range, and be that wall.
_SLACK, _HEADING_ERROR = 0.4, 0.04
_OWN_PARTS = 0.9  # of the footprint, within which a scanner can only be seeing the robot itself
_AROUND = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)])


class Scan(NamedTuple):
    origin: Point
    first_bearing: float
    """On the map's axes, in radians."""
    increment: float
    ranges: Floats
    """Infinite where a ray met nothing, and NaN where it says nothing."""
    body: Floats
    """Where the middle of the robot is."""


def with_obstacles(grid: Grid, points: Floats, robot: RobotInfo, spared: Floats) -> Grid:
    """The grid with a wall under each point, except in the cells of the `spared` points."""
    if not len(points):
        return grid
    grid = grid.no_coarser_than(robot.cell)
    cells, kept_free = (np.floor(grid.to_cells(p)).astype(int) for p in (points, spared))
    inside = ((cells >= 0) & (cells < grid.blocked.shape[::-1])).all(axis=1)
    columns, rows = cells[inside & (cells[:, None] != kept_free).any(axis=2).all(axis=1)].T
    return grid.with_walls(rows, columns)


def barrier(grid: Grid, robot: RobotInfo, position: Floats, heading: Floats) -> Floats:
    """Points right across the way of a robot that cannot get on."""
    pixel = min(grid.resolution, robot.cell)
    across = np.linspace(-1, 1, 2 * math.ceil(robot.footprint / pixel) + 1) * robot.footprint
    bar = np.column_stack([np.full(len(across), robot.footprint + pixel), across])
    return position + turned(bar, math.atan2(heading[1], heading[0]))


class Sightings:
    """What scans have hit where the map is free. A point is dropped once a scan sees through it."""

    def __init__(self, robot: RobotInfo) -> None:
        self.points: Floats = np.empty((0, 2))
        self._own_reach = _OWN_PARTS * robot.footprint
        self._cell, self._slack, self._sight = robot.cell, _SLACK * robot.cell, _SIGHT * robot.cell

    def doubt(self, position: Floats) -> bool:
        """From now on, believe only what is seen from close by. Returns whether that is new."""
        if not len(self.points) or self._sight == _CLOSE_SIGHT * self._cell:
            return False
        self._sight = _CLOSE_SIGHT * self._cell
        self.points = self.points[lengths(self.points - position) <= self._sight]
        return True

    def update(self, grid: Grid, scan: Scan) -> bool:
        """Whether the scan changed `points`."""
        kept = self.points[~self._is_seen_through(scan)] if len(self.points) else self.points
        (rays,) = np.nonzero(scan.ranges <= self._sight)
        outwards = directions(scan.first_bearing + rays * scan.increment)
        hits = scan.origin + outwards * scan.ranges[rays, None]
        is_own = lengths(hits - scan.body) <= self._own_reach
        # The far side of a hit is tried first: on a true map, that settles nearly all of them.
        hits = hits[~(is_own | _is_blocked(grid, hits + outwards * grid.resolution / 4))]
        if len(hits):
            hits = hits[~self._is_near_a_wall(grid, hits, scan.origin)]
        if not len(hits) and len(kept) == len(self.points):
            return False
        points = np.vstack([kept, hits])
        _, firsts = np.unique(np.floor(points / (self._slack / 2)), axis=0, return_index=True)
        has_changed = not len(firsts) == len(kept) == len(self.points)
        self.points = points[np.sort(firsts)]
        return has_changed

    def _is_near_a_wall(self, grid: Grid, hits: Floats, origin: Point) -> Bools:
        slacks = self._slack + _HEADING_ERROR * lengths(hits - origin)
        steps = np.linspace(0, 1, math.ceil(slacks.max() / grid.resolution) + 1)
        around = (steps[:, None, None] * _AROUND).reshape(-1, 2)
        nearby = hits[:, None] + slacks[:, None, None] * around
        return _is_blocked(grid, nearby).sum(axis=1) > 0

    def _is_seen_through(self, scan: Scan) -> Bools:
        offsets = self.points - scan.origin
        turn = np.arctan2(offsets[:, 1], offsets[:, 0]) - scan.first_bearing
        ray = np.rint(turn * np.sign(scan.increment) % math.tau / abs(scan.increment)).astype(int)
        # The rays on either side count too, or a point on an obstacle's edge would flicker.
        rays = (ray[:, None] + (-1, 0, 1)) % round(math.tau / abs(scan.increment))
        ranges = np.append(scan.ranges, np.nan).take(rays, mode="clip").min(axis=1)
        return np.minimum(ranges, _SIGHT * self._cell) > lengths(offsets) + self._slack


def _is_blocked(grid: Grid, points: Floats) -> Bools:
    cells = np.floor(grid.to_cells(points)).astype(int)
    inside = np.clip(cells, 0, np.subtract(grid.blocked.shape[::-1], 1))
    return grid.blocked[inside[..., 1], inside[..., 0]] | (inside != cells).any(axis=-1)
