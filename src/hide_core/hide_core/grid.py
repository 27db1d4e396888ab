"""Occupancy grids, and where they lie in the `map` frame."""

from dataclasses import dataclass

import numpy as np

from hide_core.arrays import Bools, Floats, Point


@dataclass(frozen=True, eq=False)
class Grid:
    """Square cells on the map's axes. Row 0 has the lowest y, as in an OccupancyGrid."""

    blocked: Bools
    """(rows, columns): true for a wall or unknown space."""
    resolution: float
    """Side of a cell, in metres."""
    origin: Point = (0.0, 0.0)
    """Lower-left corner of cell (0, 0), in metres."""

    @property
    def size(self) -> Point:
        """Width and height, in metres."""
        rows, columns = self.blocked.shape
        return columns * self.resolution, rows * self.resolution

    def to_cells(self, points: Floats | Point) -> Floats:
        """(..., 2) points as continuous x, y in cells; the floor is the column and the row."""
        return (np.asarray(points, dtype=float) - self.origin) / self.resolution

    def to_metres(self, cells: Floats) -> Floats:
        """The inverse of `to_cells`."""
        return cells * self.resolution + self.origin

    def cell_of(self, point: Floats | Point) -> tuple[int, int]:
        """Row and column of the cell nearest to a point."""
        rows, columns = self.blocked.shape
        x, y = self.to_cells(point).tolist()
        return min(max(int(y), 0), rows - 1), min(max(int(x), 0), columns - 1)

    def contains(self, point: Floats | Point) -> bool:
        x, y = self.to_cells(point).tolist()
        rows, columns = self.blocked.shape
        return bool(0 <= x < columns and 0 <= y < rows)

    def refined(self, factor: int) -> "Grid":
        """The same map with each cell split into `factor` by `factor`."""
        blocked = self.blocked.repeat(factor, axis=0).repeat(factor, axis=1)
        return Grid(blocked, self.resolution / factor, self.origin)
