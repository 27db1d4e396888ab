"""Shortest paths on an 8-connected grid.

Leaving a cell costs its `cost` times the step's length. A cell's `links` has a bit for each of
`STEPS` that leads to a neighbour which may step back to it.
"""

import math

import numba
import numpy as np

from hide_core.arrays import Bools, Floats, Ints

STEPS = np.array([(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)])
"""Changes of row and column: the four straight steps, then the diagonal ones."""

_ROOT_TWO = math.sqrt(2.0)
_BUCKETS = 2048
_UNQUEUED = 2**32 - 1


class Search:
    """Dijkstra's search from a goal (row, column), taken only as far as it is asked to go.

    Its queue is a ring of buckets, each as wide as the cheapest step, so it takes linear time.
    """

    def __init__(self, cost: Floats, goal: tuple[int, int], links: Ints | None = None) -> None:
        """Without `links`, a cell of infinite cost is impassable, and no step cuts its corner."""
        self._cost = np.ascontiguousarray(cost, dtype=np.float64)
        self._links = open_links(np.isfinite(cost)) if links is None else links
        self.distance: Floats = np.full(cost.shape, np.inf)
        """Cost to the goal. It is final up to the largest that `settle` has returned."""
        self._width = _bucket_width(self._cost)
        # The cell before and after each queued one. A bucket's own entry closes its circle.
        self._queue = np.empty((cost.size + _BUCKETS, 2), dtype=np.uint32)
        self._queue[cost.size :] = np.arange(cost.size, len(self._queue))[:, None]
        first = goal[0] * cost.shape[1] + goal[1]
        self._queue[first], self._queue[cost.size] = cost.size, first
        self.distance[goal] = 0.0
        self._bucket, self._queued = 0, 1

    def settle(self, cell: tuple[int, int]) -> float:
        """The cost from a cell to the goal; infinite if there is no way."""
        if self.distance[cell] * (1 / self._width) >= self._bucket:
            self._advance(cell[0] * self.distance.shape[1] + cell[1])
        return float(self.distance[cell])

    def finish(self) -> Floats:
        """The cost from every cell."""
        self._advance(-1)
        return self.distance

    def route(self, cell: tuple[int, int], most_steps: int = 2**62) -> Ints:
        """(n, 2) rows and columns of the way from a cell, which is the first, to the goal."""
        self.settle(cell)
        return _route(self.distance, self._cost, self._links, *cell, most_steps)

    def parents(self) -> Ints:
        """Flat index of the next cell on each one's way; its own at the goal, or if cut off."""
        return _parents(self.finish(), self._cost, self._links)

    def _advance(self, until: int) -> None:
        grids = self.distance, self._cost, self._links
        self._bucket, self._queued = _advance(
            *grids, self._queue, self._width, self._bucket, self._queued, until
        )


@numba.njit(cache=True, nogil=True)
def open_links(passable: Bools, cut_corners: bool = False) -> Ints:
    rows, columns = passable.shape
    links = np.zeros((rows, columns), dtype=np.uint8)
    for row in range(rows):
        for column in range(columns):
            bits = 0
            for step in range(8):
                r, c = row + STEPS[step, 0], column + STEPS[step, 1]
                if 0 <= r < rows and 0 <= c < columns and passable[r, c]:
                    is_open = step < 4 or cut_corners or (passable[r, column] and passable[row, c])
                    bits |= is_open << step
            links[row, column] = bits
    return links


@numba.njit(cache=True, nogil=True)
def _bucket_width(cost: Floats) -> float:
    """The cheapest step, unless the dearest would then lap the ring."""
    least, most = np.inf, 1e-300
    for value in cost.ravel():
        if value < least:
            least = float(value)
        if most < value < np.inf:
            most = float(value)
    return max(min(least, most), most * _ROOT_TWO / (_BUCKETS - 2))


@numba.njit(cache=True, nogil=True)
def _advance(
    distances: Floats,
    costs: Floats,
    all_links: Ints,
    queue: Ints,
    width: float,
    bucket: int,
    queued: int,
    until: int,
) -> tuple[int, int]:
    distance, cost, links = distances.ravel(), costs.ravel(), all_links.ravel()
    offsets, per_cost = STEPS[:, 0] * distances.shape[1] + STEPS[:, 1], 1 / width
    while queued and (until < 0 or distance[until] * per_cost >= bucket):
        # Unsigned indices spare numba the test for negative ones.
        head = np.uint32(len(distance) + bucket % _BUCKETS)
        while queue[head, 1] != head:
            cell = queue[head, 1]
            queue[head, 1] = queue[cell, 1]
            queue[queue[cell, 1], 0] = head
            queue[cell, 0] = _UNQUEUED
            queued -= 1
            settled, bits = distance[cell], links[cell]
            for step in range(8):
                near = np.uint32(cell + offsets[step] * (bits >> step & 1))  # itself, if unlinked
                offer = settled + (cost[near] if step < 4 else cost[near] * _ROOT_TWO)
                if not offer < distance[near]:
                    continue
                if distance[near] == np.inf or queue[near, 0] == _UNQUEUED:
                    queued += 1
                else:
                    queue[queue[near, 0], 1] = queue[near, 1]
                    queue[queue[near, 1], 0] = queue[near, 0]
                distance[near] = offer
                its_head = np.uint32(len(distance) + int(offer * per_cost) % _BUCKETS)
                last = queue[its_head, 0]
                queue[near, 0], queue[near, 1] = last, its_head
                queue[last, 1] = queue[its_head, 0] = near
        bucket += 1
    return bucket, queued


@numba.njit(cache=True)
def _parent(distance: Floats, cost: Floats, links: Ints, row: int, column: int) -> int:
    """Of equally good neighbours, the one nearest to the goal, and then the first."""
    rows, columns = distance.shape
    best = (np.inf, 0.0, row * columns + column)
    for step in range(8):
        r, c = row - STEPS[step, 0], column - STEPS[step, 1]
        is_linked = 0 <= r < rows and 0 <= c < columns and links[r, c] >> step & 1
        if is_linked and distance[r, c] < distance[row, column] < np.inf:
            offer = distance[r, c] + cost[row, column] * (1.0 if step < 4 else _ROOT_TWO)
            if (offer, distance[r, c], r * columns + c) < best:
                best = (offer, distance[r, c], r * columns + c)
    return best[2]


@numba.njit(cache=True)
def _parents(distance: Floats, cost: Floats, links: Ints) -> Ints:
    parents = np.empty(distance.shape, dtype=np.int64)
    for row, column in np.ndindex(distance.shape):
        parents[row, column] = _parent(distance, cost, links, row, column)
    return parents


@numba.njit(cache=True)
def _route(distance: Floats, cost: Floats, links: Ints, row: int, column: int, most: int) -> Ints:
    route = [(row, column)]
    while len(route) <= most:
        row, column = divmod(_parent(distance, cost, links, row, column), distance.shape[1])
        if (row, column) == route[-1]:
            break
        route.append((row, column))
    return np.array(route)
