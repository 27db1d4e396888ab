"""A planar laser scanner at the middle of the robot."""

import math

import numba
import numpy as np

from hide_core.arrays import Bools, Floats
from hide_core.grid import Grid

RAYS = 360
"""Evenly spaced anticlockwise, the first straight ahead."""
RANGE = 8.0
"""In metres."""


def scan(walls: Grid, position: Floats, yaw: float) -> Floats:
    """Metres to the first wall along each ray; infinite if there is none in range."""
    x, y = walls.to_cells(position).tolist()
    cells = _cast(walls.walls, x, y, yaw - walls.yaw, RANGE / walls.resolution)
    return cells * walls.resolution


@numba.njit(cache=True)
def _cast(walls: Bools, x: float, y: float, yaw: float, reach: float) -> Floats:
    """Each ray goes from cell to cell, across whichever edge it meets first."""
    ranges = np.full(RAYS, np.inf)
    for ray in range(RAYS):
        bearing = yaw + ray * 2 * math.pi / RAYS
        cos, sin = math.cos(bearing), math.sin(bearing)
        per_column, per_row = 1 / max(abs(cos), 1e-12), 1 / max(abs(sin), 1e-12)
        column, row, length = math.floor(x), math.floor(y), 0.0
        to_column = (column + 1 - x if cos >= 0 else x - column) * per_column
        to_row = (row + 1 - y if sin >= 0 else y - row) * per_row
        while length <= reach:
            if 0 <= row < walls.shape[0] and 0 <= column < walls.shape[1] and walls[row, column]:
                ranges[ray] = length
                break
            if to_column < to_row:
                length, to_column = to_column, to_column + per_column
                column += 1 if cos >= 0 else -1
            else:
                length, to_row = to_row, to_row + per_row
                row += 1 if sin >= 0 else -1
    return ranges
