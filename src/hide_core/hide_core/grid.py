"""Occupancy grids, and where they lie in the `map` frame."""

import dataclasses
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hide_core.arrays import Bools, Floats, Ints, Point, turned
from hide_core.errors import HideError

MAX_CELLS = 120_000_000
"""In a map, and in a planning grid."""
UNKNOWN = -1
WALL_FROM = 65
"""The occupancy from which a cell is a wall: ROS's usual threshold."""
_CORNERS = np.array([(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)])


def check_size(columns: int, rows: int, label: str, unit: str = "cells") -> None:
    """Refuse an oversize grid. Call it before allocating one."""
    if columns * rows > MAX_CELLS:
        raise HideError(
            f"{label} is {columns} x {rows} {unit}; the limit is {MAX_CELLS:,} in all, "
            "so use a smaller or coarser one"
        )


@dataclass(frozen=True, eq=False)
class Grid:
    """Square cells. Row 0 is at the origin, as in an OccupancyGrid."""

    blocked: Bools
    """(rows, columns): true for a wall or unknown space."""
    resolution: float
    """Side of a cell, in metres."""
    origin: Point = (0.0, 0.0)
    """Lower-left corner of cell (0, 0), in metres."""
    yaw: float = 0.0
    """How far the grid is turned about its origin, anticlockwise, in radians."""
    occupancy: Ints | None = None
    """The int8 values behind `blocked`, if there are any: 0 to 100, or `UNKNOWN`."""

    @classmethod
    def of_occupancy(
        cls, values: Ints, resolution: float, origin: Point = (0.0, 0.0), yaw: float = 0.0
    ) -> "Grid":
        values = values.astype(np.int8, copy=False)
        return cls(values.view(np.uint8) >= WALL_FROM, resolution, origin, yaw, values)

    @cached_property
    def walls(self) -> Bools:
        """`blocked` without the unknown space."""
        return self.blocked if self.occupancy is None else self.occupancy >= WALL_FROM

    @property
    def size(self) -> Point:
        """Width and height, in metres."""
        rows, columns = self.blocked.shape
        return columns * self.resolution, rows * self.resolution

    @property
    def bounds(self) -> Floats:
        """The least x and y that the grid covers, then the greatest."""
        corners = self.to_metres(_CORNERS * self.blocked.shape[::-1])
        return np.stack([corners.min(axis=0), corners.max(axis=0)])

    def to_cells(self, points: Floats | Point) -> Floats:
        """(..., 2) points as continuous x, y in cells; the floor is the column and the row."""
        return turned(np.asarray(points, dtype=float) - self.origin, -self.yaw) / self.resolution

    def to_metres(self, cells: Floats) -> Floats:
        """The inverse of `to_cells`."""
        return turned(cells * self.resolution, self.yaw) + self.origin

    def cell_of(self, point: Floats | Point) -> tuple[int, int]:
        """Row and column of the cell nearest to a point."""
        rows, columns = self.blocked.shape
        x, y = self.to_cells(point).tolist()
        return min(max(int(y), 0), rows - 1), min(max(int(x), 0), columns - 1)

    def contains(self, point: Floats | Point) -> bool:
        if not all(map(math.isfinite, point)):
            return False
        x, y = self.to_cells(point).tolist()
        rows, columns = self.blocked.shape
        return bool(0 <= x < columns and 0 <= y < rows)

    def has_same_ground(self, other: "Grid") -> bool:
        """Whether the two lie in the same place, with the same cells blocked."""
        here, there = ((grid.resolution, *grid.origin, grid.yaw) for grid in (self, other))
        return here == there and np.array_equal(self.blocked, other.blocked)

    def refined(self, factor: int) -> "Grid":
        """The same map with each cell split into `factor` by `factor`."""
        if factor == 1:
            return self
        place = self.resolution / factor, self.origin, self.yaw
        if self.occupancy is None:
            return Grid(self.blocked.repeat(factor, axis=0).repeat(factor, axis=1), *place)
        return Grid.of_occupancy(
            self.occupancy.repeat(factor, axis=0).repeat(factor, axis=1), *place
        )

    def no_coarser_than(self, resolution: float) -> "Grid":
        return self.refined(math.ceil(self.resolution / resolution - 1e-6))

    def with_walls(self, rows: Ints, columns: Ints) -> "Grid":
        """A copy in which those cells are walls too."""
        blocked = self.blocked.copy()
        blocked[rows, columns] = True
        occupancy = None
        if self.occupancy is not None:
            occupancy = self.occupancy.copy()
            occupancy[rows, columns] = 100
        return dataclasses.replace(self, blocked=blocked, occupancy=occupancy)
