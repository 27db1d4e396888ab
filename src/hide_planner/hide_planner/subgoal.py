"""The planner's decision: a look-up of the value map under the window. Points are in cells."""

import math

import numba
import numpy as np

from hide_core.arrays import Floats, Ints
from hide_core.clearance import Patch, is_clear, room_at, sample_at
from hide_core.search import Search, open_links
from hide_planner.window import EDGE, MAX_RADIUS

LINE_SAMPLES = 24
# Counting all of a straight line's cost would tie every cell on the best path. Counting most of
# it prefers the furthest of them, and still shuns a short cut over costly ground.
_LINE_WEIGHT = 0.7


@numba.njit(cache=True)
def _cell_along(start: Floats, end: Floats, share: float, shape: tuple[int, ...]) -> int:
    """Flat index of the point `share` of the way along a line."""
    x = start[0] + share * (end[0] - start[0])
    y = start[1] + share * (end[1] - start[1])
    return min(max(int(y), 0), shape[0] - 1) * shape[1] + min(max(int(x), 0), shape[1] - 1)


@numba.njit(cache=True)
def cells_along(starts: Floats, ends: Floats, shape: tuple[int, ...]) -> Ints:
    """(n, LINE_SAMPLES) flat indices of evenly spaced points on each of n lines."""
    cells = np.empty((len(starts), LINE_SAMPLES), dtype=np.int64)
    for line in range(len(starts)):
        for sample in range(LINE_SAMPLES):
            share = (sample + 0.5) / LINE_SAMPLES
            cells[line, sample] = _cell_along(starts[line], ends[line], share, shape)
    return cells


@numba.njit(cache=True)
def best_in_window(
    position: Floats,
    here: float,
    goal: Floats,
    precision: Floats,
    distance: Floats,
    cost: Floats,
    anchors: Floats,
    patch: Patch,
    room: float,
) -> Floats | None:
    """The best point in the window whose distance to the goal is less than `here`.

    The neighbouring cells always count as in the window. The point and the straight line to it
    keep `room` from walls, unless that is negative; the goal and the robot may have less.
    """
    rows, columns = distance.shape
    row, column = divmod(_cell_along(position, position, 0.0, distance.shape), columns)
    best, best_score, costs = goal, np.inf, cost.ravel()
    for r in range(max(row - MAX_RADIUS, 0), min(row + MAX_RADIUS + 1, rows)):
        for c in range(max(column - MAX_RADIUS, 0), min(column + MAX_RADIUS + 1, columns)):
            if distance[r, c] >= min(here, best_score) and distance[r, c] > 0:
                continue
            point = goal if distance[r, c] == 0 else anchors[r, c].astype(np.float64)
            x, y = point[0] - position[0], point[1] - position[1]
            length = math.hypot(x, y)
            spread = precision[0] * x * x + 2 * precision[1] * x * y + precision[2] * y * y
            is_neighbour = abs(r - row) <= 1 and abs(c - column) <= 1
            if not is_neighbour and (spread > EDGE or length > MAX_RADIUS):
                continue
            total = 0.0
            for sample in range(LINE_SAMPLES):
                share = (sample + 0.5) / LINE_SAMPLES
                total += costs[_cell_along(position, point, share, cost.shape)]
            score = distance[r, c] + _LINE_WEIGHT * length * (total / LINE_SAMPLES)
            if score >= best_score:
                continue
            is_roomy = distance[r, c] == 0 or room_at(patch, point) >= room
            if room < 0 or (is_roomy and is_clear(patch, position, point, room)):
                best, best_score = point, score
    return best if best_score < np.inf else None


def squeeze_towards(
    end: Floats, position: Floats, cells: Ints, patch: Patch, footprint: float, margin: float
) -> Floats | None:
    """Where no anchor is in clear view: the furthest point that is, on the roomiest way to `end`.

    The way is found at the map's own resolution, and keeps to `cells` (rows and columns).
    """
    side, corner = patch.samples, np.array([patch.bottom, patch.left])
    ends = np.array([sample_at(patch, *point) for point in (position, end)])
    firsts = np.vstack([(cells - corner) * side, ends // side * side])
    low, high = firsts.min(axis=0), firsts.max(axis=0) + side
    room = patch.clearance[low[0] : high[0], low[1] : high[1]]
    allowed = np.zeros(room.shape, dtype=bool)
    for row, column in firsts - low:
        allowed[row : row + side, column : column + side] = True
    allowed &= room >= max(min(footprint, room_at(patch, position)), 0)
    start, finish = map(tuple, (ends - low).tolist())
    search = Search(room**-2.0, finish, open_links(allowed, True))
    way = ((search.route(start)[1:] + low + 0.5) / side + corner)[:, ::-1].copy()
    if not len(way):
        return None
    return next((p for p in way[::-1] if is_clear(patch, position, p, footprint + margin)), way[0])
