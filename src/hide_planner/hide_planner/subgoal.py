"""The planner's decision: a look-up of the value map under the window. Points are in cells."""

import math

import numba
import numpy as np

from hide_core.arrays import Floats, Ints
from hide_planner.window import EDGE, MAX_RADIUS

LINE_SAMPLES = 24
# Counting all of a straight line's cost would tie every cell on the best path. Counting most of
# it prefers the furthest of them, and still shuns a short cut over costly ground.
_LINE_WEIGHT = 0.7
# Among small obstacles, every step onwards may brush one. That still beats standing still.
_LAST_RESORT = 1e6


@numba.njit(cache=True)
def _cell_along(
    start: Floats, end: Floats, share: float, scale: int, shape: tuple[int, ...]
) -> int:
    """Flat index of the point `share` of the way along a line, in a grid `scale` times as fine."""
    x = (start[0] + share * (end[0] - start[0])) * scale
    y = (start[1] + share * (end[1] - start[1])) * scale
    return min(max(int(y), 0), shape[0] - 1) * shape[1] + min(max(int(x), 0), shape[1] - 1)


@numba.njit(cache=True)
def cells_along(starts: Floats, ends: Floats, shape: tuple[int, ...]) -> Ints:
    """(n, LINE_SAMPLES) flat indices of evenly spaced points on each of n lines."""
    cells = np.empty((len(starts), LINE_SAMPLES), dtype=np.int64)
    for line in range(len(starts)):
        for sample in range(LINE_SAMPLES):
            share = (sample + 0.5) / LINE_SAMPLES
            cells[line, sample] = _cell_along(starts[line], ends[line], share, 1, shape)
    return cells


@numba.njit(cache=True)
def _is_clear(start: Floats, end: Floats, clearance: Floats, samples: int, need: float) -> bool:
    """Whether a line keeps `need` from walls, or as much as its ends have."""
    room, shape = clearance.ravel(), clearance.shape
    at_start = room[_cell_along(start, end, 0.0, samples, shape)]
    at_end = room[_cell_along(start, end, 1.0, samples, shape)]
    need = max(min(need, at_start, at_end), 0.0)
    count = int(2 * samples * math.hypot(end[0] - start[0], end[1] - start[1])) + 1
    row, column = divmod(_cell_along(start, end, 0.0, samples, shape), shape[1])
    for sample in range(1, count + 1):
        r, c = divmod(_cell_along(start, end, sample / count, samples, shape), shape[1])
        # Between two samples that differ in both row and column, a wall's corner may stick out.
        if clearance[r, c] < need or min(clearance[r, column], clearance[row, c]) < 0:
            return False
        row, column = r, c
    return True


@numba.njit(cache=True)
def choose_subgoal(
    position: Floats,
    goal: Floats,
    precision: Floats,
    distance: Floats,
    cost: Floats,
    anchors: Floats,
    clearance: Floats,
    footprint: float,
) -> Floats:
    """The best point in the window that improves on the robot's own cell.

    The neighbouring cells always count as in the window. The straight line to the point keeps
    `footprint` from walls, unless that is negative. With no such point, the robot heads for the
    roomiest spot of its own cell, from where there is one.
    """
    rows, columns = distance.shape
    samples = clearance.shape[0] // rows
    row, column = divmod(_cell_along(position, position, 0.0, 1, distance.shape), columns)
    here = distance[row, column]
    best, best_score = goal if here == 0 else anchors[row, column], np.inf
    for r in range(max(row - MAX_RADIUS, 0), min(row + MAX_RADIUS + 1, rows)):
        for c in range(max(column - MAX_RADIUS, 0), min(column + MAX_RADIUS + 1, columns)):
            if distance[r, c] >= min(here, best_score):
                continue
            point = goal if distance[r, c] == 0 else anchors[r, c]
            x, y = point[0] - position[0], point[1] - position[1]
            length = math.hypot(x, y)
            spread = precision[0] * x * x + 2 * precision[1] * x * y + precision[2] * y * y
            is_neighbour = abs(r - row) <= 1 and abs(c - column) <= 1
            if not is_neighbour and (spread > EDGE or length > MAX_RADIUS):
                continue
            line = cells_along(position.reshape(1, 2), point.reshape(1, 2), cost.shape)[0]
            score = distance[r, c] + _LINE_WEIGHT * length * cost.ravel()[line].mean()
            if score >= best_score:
                continue
            if footprint >= 0 and not _is_clear(position, point, clearance, samples, footprint):
                if not (is_neighbour and _is_clear(position, point, clearance, samples, 0.0)):
                    continue
                score += _LAST_RESORT
            if score < best_score:
                best, best_score = point, score
    return best.copy()
