"""Perfect mazes of any size: one route joins any two blocks, and it winds."""

import numba
import numpy as np

from hide_core.arrays import Bools
from hide_sim.maze import Maze

LEAST_SIDE = 5

_STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))


def hard_maze(rng: np.random.Generator, columns: int, rows: int) -> Maze:
    """The goal is the block furthest along the corridors from a random start.

    Corridors and walls alternate, so along an even side the last wall is two blocks thick.
    """
    walls = np.ones((rows, columns), dtype=bool)
    row, column = (1 + 2 * rng.integers([(rows - 1) // 2, (columns - 1) // 2])).tolist()
    goal_row, goal_column = _carve(walls, row, column, rng)
    return Maze(walls, (column + 0.5, row + 0.5), (goal_column + 0.5, goal_row + 0.5))


@numba.njit(cache=True)
def _carve(walls: Bools, row: int, column: int, rng: np.random.Generator) -> tuple[int, int]:
    """Dig depth first from a block, and return the deepest one."""
    rows, columns = walls.shape
    trail, choices = np.empty(walls.size // 4, np.uint8), np.empty(len(_STEPS), np.uint8)
    depth, greatest, deepest = 0, 0, (row, column)
    walls[row, column] = False
    while True:
        count = 0
        for way, (up, right) in enumerate(_STEPS):
            y, x = row + 2 * up, column + 2 * right
            if 0 < y < rows - 1 and 0 < x < columns - 1 and walls[y, x]:
                choices[count] = way
                count += 1
        if count:
            trail[depth] = choices[int(rng.random() * count)]
            up, right = _STEPS[trail[depth]]
            walls[row + up, column + right] = False
            row, column, depth = row + 2 * up, column + 2 * right, depth + 1
            walls[row, column] = False
            if depth > greatest:
                greatest, deepest = depth, (row, column)
        elif depth:
            depth -= 1
            up, right = _STEPS[trail[depth]]
            row, column = row - 2 * up, column - 2 * right
        else:
            return deepest
