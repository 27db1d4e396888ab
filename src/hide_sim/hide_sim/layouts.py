"""The paper's mazes, and its generator of random ones."""

import cv2
import numpy as np

from hide_sim.maze import Maze, parse_mazes

_SIMPLE = parse_mazes("#####\n#S..#\n###.#\n#G..#\n#####", "simple")[0]
_COMPLEX = parse_mazes("######\n#....#\n#..#.#\n#.##.#\n#S#G.#\n######", "complex")[0]

TABLE_SIDE = 9
"""Blocks along a side of the arm's mazes, the open rim included."""

_WALLED_SIDE = 6
_RANDOM_WALL_SHARE = 0.2


def _backward(maze: Maze) -> Maze:
    return Maze(maze.walls, maze.goal, maze.start)


def _mirrored(maze: Maze, axis: int) -> Maze:
    """Reverse the rows (axis 0) or the columns (axis 1)."""
    rows, columns = maze.walls.shape
    start, goal = (
        point and ((columns - point[0], point[1]) if axis else (point[0], rows - point[1]))
        for point in (maze.start, maze.goal)
    )
    return Maze(np.flip(maze.walls, axis), start, goal)


LAYOUTS = {
    "simple-forward": _SIMPLE,
    "simple-backward": _backward(_SIMPLE),
    "simple-flipped": _mirrored(_SIMPLE, axis=1),
    "complex-forward": _COMPLEX,
    "complex-backward": _backward(_COMPLEX),
    "complex-flipped": _backward(_mirrored(_COMPLEX, axis=0)),
}


def random_maze(rng: np.random.Generator, table: bool = False) -> Maze:
    """Independent blocks, drawn again until the start and goal are joined and not adjacent.

    The rim is a wall, or on a table is open.
    """
    side = (TABLE_SIDE if table else _WALLED_SIDE) - 2
    while True:
        inside = rng.random((side, side)) < _RANDOM_WALL_SHARE
        walls = np.pad(inside, 1, constant_values=not table)
        (row, column), (goal_row, goal_column) = rng.integers(1, side + 1, (2, 2)).tolist()
        if walls[goal_row, goal_column] or abs(row - goal_row) + abs(column - goal_column) < 2:
            continue
        _, rooms = cv2.connectedComponents((~walls).view(np.uint8), connectivity=4)
        if rooms[row, column] == rooms[goal_row, goal_column]:
            return Maze(walls, (column + 0.5, row + 0.5), (goal_column + 0.5, goal_row + 0.5))
