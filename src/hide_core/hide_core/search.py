"""Shortest paths on an 8-connected grid."""

import heapq
import math
from typing import NamedTuple

import numba
import numpy as np

from hide_core.arrays import Floats, Ints


class PathTree(NamedTuple):
    """The cheapest way from every cell to one goal. Both arrays have the grid's shape."""

    distance: Floats
    """Cost to the goal; infinite where there is no way."""
    parent: Ints
    """Flat index of the next cell on the way; the goal and cut-off cells point at themselves."""


def shortest_paths(cost: Floats, goal: tuple[int, int]) -> PathTree:
    """Solve for the goal (row, column).

    Leaving a cell costs its `cost` times the step's length. A cell of infinite cost is
    impassable, and no diagonal step cuts its corner.
    """
    return PathTree(*_dijkstra(np.ascontiguousarray(cost, dtype=np.float64), goal[0], goal[1]))


@numba.njit(cache=True)
def _dijkstra(cost: Floats, goal_row: int, goal_column: int) -> tuple[Floats, Ints]:
    rows, columns = cost.shape
    distance = np.full((rows, columns), np.inf)
    parent = np.arange(rows * columns).reshape(rows, columns)
    distance[goal_row, goal_column] = 0.0
    frontier = [(0.0, goal_row * columns + goal_column)]
    while frontier:
        settled, cell = heapq.heappop(frontier)
        row, column = divmod(cell, columns)
        if settled > distance[row, column]:
            continue
        for near_row in range(max(row - 1, 0), min(row + 2, rows)):
            for near_column in range(max(column - 1, 0), min(column + 2, columns)):
                step = cost[near_row, near_column]
                if near_row != row and near_column != column:
                    if cost[row, near_column] == np.inf or cost[near_row, column] == np.inf:
                        continue
                    step *= math.sqrt(2.0)
                if settled + step < distance[near_row, near_column]:
                    distance[near_row, near_column] = settled + step
                    parent[near_row, near_column] = cell
                    heapq.heappush(frontier, (settled + step, near_row * columns + near_column))
    return distance, parent
