"""Where a disc can go on a map, on a coarse grid that keeps the map's own connections.

Each cell stands for the ground round its anchor on which the disc fits. Two cells are linked if
that ground touches, so a doorway stays open and a thin wall closed wherever they lie in a cell.
Points and lengths are in cells.
"""

import math

import numba
import numpy as np

from hide_core.arrays import Bools, Floats, Ints, lengths
from hide_core.clearance import Clearance, Patch, is_clear, room_at
from hide_core.grid import Grid
from hide_core.search import STEPS

_WAY_OUT = 2  # cells; from deeper inside a wall there is no telling which side the robot is on


class Passages:
    def __init__(self, grid: Grid, footprint: float, cell: float) -> None:
        """`footprint`, the disc's radius, and `cell` are in metres."""
        self.grid = grid
        # A cell that is wider than the disc could hold ground on both sides of a thin wall.
        cell = min(cell, max(2 * footprint, grid.resolution))
        self.clearance = clearance = Clearance(grid, footprint, cell)
        self.footprint = clearance.footprint
        shape, tile = clearance.shape, clearance.tile
        self.cells = Grid(np.empty(shape, dtype=bool), clearance.cell, grid.origin, grid.yaw)
        """The planning grid, blocked where the disc fits nowhere in the cell."""
        self.image: Floats = np.empty(shape, dtype=np.float32)
        """(rows, columns) share of each cell that is wall: the paper's top-down image."""
        self.anchors: Floats = np.empty((*shape, 2), dtype=np.float32)
        """(rows, columns, 2) a cell's centre if the disc fits all over it, or its roomiest spot."""
        self.links: Ints = np.empty(shape, dtype=np.uint8)
        for row in range(0, shape[0], tile):
            for column in range(0, shape[1], tile):
                patch = clearance.around(column, row)
                span = row, min(row + tile, shape[0]), column, min(column + tile, shape[1])
                results = self.cells.blocked, self.image, self.anchors
                _link(patch, _survey(patch, self.footprint, span, *results), span, self.links)

    def homes(self, point: Floats) -> list[tuple[int, int]]:
        """The cells (row, column) whose anchors a robot at `point` can walk to, the best first."""
        patch = self.clearance.around(*point.tolist())
        return _homes(patch, point, self.footprint, self.cells.blocked, self.anchors)

    def place_near(self, point: Floats, reach: float) -> Floats | None:
        """The nearest place for the disc that is within `reach` on both axes, and in plain view."""
        patch = self.clearance.around(*point)
        if room_at(patch, point) >= self.footprint:
            return point
        corner = np.array([patch.left, patch.bottom])
        low, high = (
            np.maximum(np.rint((point + side - corner) * patch.samples), 0).astype(int)
            for side in (-reach, reach)
        )
        roomy = patch.clearance[low[1] : high[1], low[0] : high[0]] >= self.footprint
        places = corner + (np.argwhere(roomy)[:, ::-1] + low + 0.5) / patch.samples
        in_order = places[lengths(places - point).argsort(kind="stable")]
        return next((place for place in in_order if is_clear(patch, point, place, 0.0)), None)


@numba.njit(cache=True, nogil=True)
def _survey(
    patch: Patch,
    footprint: float,
    span: tuple[int, int, int, int],
    blocked: Bools,
    image: Floats,
    anchors: Floats,
) -> Bools:
    """Fill in the cells of `span` and those round it. Returns the samples that they stand for."""
    side = patch.samples
    joined = np.zeros(patch.clearance.shape, dtype=np.bool_)
    stack = np.empty((side * side, 2), dtype=np.int64)
    for row in range(max(span[0] - 1, 0), min(span[1] + 1, blocked.shape[0])):
        for column in range(max(span[2] - 1, 0), min(span[3] + 1, blocked.shape[1])):
            r, c = (row - patch.bottom) * side, (column - patch.left) * side
            room, own = (
                patch.clearance[r : r + side, c : c + side],
                joined[r : r + side, c : c + side],
            )
            least, most, walls = np.inf, -np.inf, 0
            for i in range(side):
                for j in range(side):
                    least, most = min(least, room[i, j]), max(most, room[i, j])
                    walls += room[i, j] < 0
            image[row, column], blocked[row, column] = walls / side**2, most < footprint
            x = y = side / 2
            if least >= footprint:
                own[:] = True
            elif walls < side**2:
                x, y = _roomiest(room, most)
                if most >= footprint:
                    _flood(room, footprint, int(y), int(x), own, stack)
            anchors[row, column, 0], anchors[row, column, 1] = column + x / side, row + y / side
    return joined


@numba.njit(cache=True, nogil=True)
def _roomiest(room: Floats, most: float) -> tuple[float, float]:
    """The middle of the roomiest samples, or the last of them if they lie apart."""
    x = y = count = 0.0
    last = (0.0, 0.0)
    for i in range(len(room)):
        for j in range(len(room)):
            if room[i, j] == most:
                last = (j + 0.5, i + 0.5)
                x, y, count = x + last[0], y + last[1], count + 1
    return (x / count, y / count) if room[int(y / count), int(x / count)] == most else last


@numba.njit(cache=True, nogil=True)
def _flood(room: Floats, need: float, row: int, column: int, joined: Bools, stack: Ints) -> None:
    joined[row, column], stack[0, 0], stack[0, 1], depth = True, row, column, 1
    while depth:
        depth -= 1
        row, column = stack[depth, 0], stack[depth, 1]
        for r in range(max(row - 1, 0), min(row + 2, len(room))):
            for c in range(max(column - 1, 0), min(column + 2, len(room))):
                if room[r, c] >= need and not joined[r, c]:
                    joined[r, c], stack[depth, 0], stack[depth, 1] = True, r, c
                    depth += 1


@numba.njit(cache=True, nogil=True)
def _link(patch: Patch, joined: Bools, span: tuple[int, int, int, int], links: Ints) -> None:
    side = patch.samples
    for row in range(span[0], span[1]):
        for column in range(span[2], span[3]):
            bits = 0
            for step in range(8):
                up, right = STEPS[step, 0], STEPS[step, 1]
                if 0 <= row + up < links.shape[0] and 0 <= column + right < links.shape[1]:
                    # The first sample of the edge, or the corner, that faces the neighbour.
                    r = (row - patch.bottom) * side + (side - 1) * (up > 0)
                    c = (column - patch.left) * side + (side - 1) * (right > 0)
                    bits |= _touches(joined, r, c, up, right, side if step < 4 else 1) << step
            links[row, column] = bits


@numba.njit(cache=True, nogil=True, inline="always")
def _touches(joined: Bools, row: int, column: int, up: int, right: int, length: int) -> bool:
    for here in range(length):
        if joined[row + here * (up == 0), column + here * (right == 0)]:
            for there in range(max(here - 1, 0), min(here + 2, length)):
                if joined[row + up + there * (up == 0), column + right + there * (right == 0)]:
                    return True
    return False


@numba.njit(cache=True)
def _homes(
    patch: Patch, point: Floats, footprint: float, blocked: Bools, anchors: Floats
) -> list[tuple[int, int]]:
    """Those with room all the way; failing that, those in view; and from in a wall, the near."""
    rows, columns = blocked.shape
    row, column = min(max(int(point[1]), 0), rows - 1), min(max(int(point[0]), 0), columns - 1)
    ranked = []
    for r in range(max(row - _WAY_OUT, 0), min(row + _WAY_OUT + 1, rows)):
        for c in range(max(column - _WAY_OUT, 0), min(column + _WAY_OUT + 1, columns)):
            anchor, is_own = anchors[r, c].astype(np.float64), r == row and c == column
            gap = 0.0 if is_own else math.hypot(anchor[0] - point[0], anchor[1] - point[1])
            is_near = abs(r - row) <= 1 and abs(c - column) <= 1
            if blocked[r, c]:
                continue
            if is_near and is_clear(patch, point, anchor, 0.0 if is_own else footprint):
                ranked.append((0, gap, r, c))
            elif room_at(patch, point) < 0 or is_clear(patch, point, anchor, 0.0):
                ranked.append((1, gap, r, c))
    ranked.sort()
    return [(r, c) for rank, _, r, c in ranked if rank == ranked[0][0]]
