"""What an episode asks for: a map, a start, a goal and a step limit, all checked."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hide_core.arrays import Point, lengths
from hide_core.errors import HideError, NoPathError, unknown
from hide_core.grid import Grid
from hide_core.robot import RobotInfo
from hide_core.search import shortest_paths
from hide_sim.layouts import LAYOUTS, TABLE_SIDE, random_maze
from hide_sim.maze import Maze, read_mazes
from hide_sim.robots import Robot

MAP_NAMES = (*LAYOUTS, "random")

_ROUTE_FACTOR = 3
_LEAST_STEP_LIMIT = 50  # getting under way takes a few ticks however near the goal is
_MOST_CELLS = 3200  # planning cells along a side
_OPEN_CELLS = 32  # only drawn: the floor has no end
_MOST_RANDOM_MAZES = 10_000


@dataclass(frozen=True, eq=False)
class Task:
    map: str
    blocks: Grid
    """The walls, one cell per maze block."""
    grid: Grid
    """The same at one pixel per planning cell, as the planner gets it."""
    start: Point
    goal: Point
    max_steps: int


def load_tasks(
    name: str,
    robot: Robot,
    episodes: int,
    seed: int,
    start: Point | None = None,
    goal: Point | None = None,
    max_steps: int | None = None,
) -> list[Task]:
    """The tasks for a built-in map or a file. Episode i takes task i modulo their number."""
    built_in, info, rules = name.lower(), robot.info, robot.file.mazes
    if built_in == "random":
        count = min(episodes, _MOST_RANDOM_MAZES)
        mazes = [
            random_maze(np.random.default_rng([seed, index]), rules.table) for index in range(count)
        ]
    elif built_in in LAYOUTS:
        mazes = [LAYOUTS[built_in]]
    elif Path(name).expanduser().exists():
        mazes = read_mazes(Path(name).expanduser())
    elif Path(name).suffix or Path(name).parent.name:
        raise HideError(f"there is no maze file at {name}")
    else:
        raise unknown("map", name, MAP_NAMES)
    limits: dict[str, int] = dict(rules.step_limits.items())
    family = built_in.partition("-")[0] if built_in in MAP_NAMES else "files"
    max_steps = max_steps or limits.get(family)

    tasks = []
    for index, maze in enumerate(mazes[:episodes]):
        label = name if len(mazes) == 1 else f"maze {index + 1} of {name}"
        _check_size(maze, robot, label)
        blocks = Grid(maze.walls, robot.block_cells * info.cell)
        ends = _ends(maze, blocks, start, goal, label)
        _check_place("start", ends[0], info.footprint, blocks, info, label)
        limit = step_limit(blocks, *ends, info, label)
        tasks.append(Task(name, blocks, _planner_grid(blocks, robot), *ends, max_steps or limit))
    return tasks


def open_ground(robot: Robot, max_steps: int) -> Task:
    """A task with no walls, whose goal is out of reach. A table is as large as in its mazes."""
    cells = TABLE_SIDE * robot.block_cells if robot.file.mazes.table else _OPEN_CELLS
    ground = Grid(np.zeros((cells, cells), dtype=bool), robot.info.cell)
    middle = (ground.size[0] / 2, ground.size[1] / 2)
    return Task("open ground", ground, ground, middle, (1e9, 1e9), max_steps)


def _planner_grid(blocks: Grid, robot: Robot) -> Grid:
    grid = blocks.refined(robot.block_cells)
    if not robot.file.mazes.table:
        return grid
    # The planner takes a map's edge for a wall, but a table goes on past its maze.
    return Grid(np.pad(grid.blocked, 1), grid.resolution, (-grid.resolution, -grid.resolution))


def _check_size(maze: Maze, robot: Robot, label: str) -> None:
    most = TABLE_SIDE if robot.file.mazes.table else _MOST_CELLS // robot.block_cells
    if max(maze.walls.shape) > most:
        rows, columns = maze.walls.shape
        raise HideError(
            f"{label} is {columns} x {rows} blocks; "
            f"the limit for the {robot.info.name} is {most} x {most}"
        )


def step_limit(blocks: Grid, start: Point, goal: Point, robot: RobotInfo, label: str) -> int:
    """Three times the shortest route at the robot's speed. Refuses a goal that has no route."""
    _check_place("goal", goal, 0.0, blocks, robot, label)
    tree = shortest_paths(np.where(blocks.blocked, np.inf, 1.0), blocks.cell_of(goal))
    route = float(tree.distance[blocks.cell_of(start)]) * blocks.resolution
    if math.isinf(route):
        raise NoPathError(
            f"no path joins start {_text(start)} to goal {_text(goal)} in {label}; "
            "open a wall between them, or move one"
        )
    ticks = max(route, math.dist(start, goal)) / robot.speed / robot.tick
    return max(math.ceil(_ROUTE_FACTOR * ticks), _LEAST_STEP_LIMIT)


def _ends(
    maze: Maze, blocks: Grid, start: Point | None, goal: Point | None, label: str
) -> tuple[Point, Point]:
    def choose(given: Point | None, marked: Point | None, word: str) -> Point:
        if given is not None:
            return float(given[0]), float(given[1])
        if marked is None:
            raise HideError(f"{label} has no {word}; mark a block with {word[0].upper()}")
        return marked[0] * blocks.resolution, marked[1] * blocks.resolution

    return choose(start, maze.start, "start"), choose(goal, maze.goal, "goal")


def _check_place(
    word: str, point: Point, room: float, blocks: Grid, robot: RobotInfo, label: str
) -> None:
    """Refuse a point that is off the map, in a wall, or closer to one than `room`."""
    if not blocks.contains(point):
        raise HideError(
            f"{word} {_text(point)} is outside {label}, "
            f"which spans {_text(blocks.origin)} to {_text(blocks.size)}"
        )
    half = blocks.resolution / 2
    walls = blocks.to_metres(np.argwhere(blocks.blocked)[:, ::-1] + 0.5)
    gap = lengths(np.maximum(np.abs(walls - point) - half, 0)).min(initial=np.inf)
    in_wall = blocks.blocked[blocks.cell_of(point)]
    if not in_wall and gap >= room:
        return
    problem = "inside a wall" if in_wall else f"too close, for the {robot.name}, to a wall"
    message = f"{word} {_text(point)} is {problem} of {label}"
    free = blocks.to_metres(np.argwhere(~blocks.blocked)[:, ::-1] + 0.5)
    if len(free):
        spots = np.clip(point, free - half + robot.footprint, free + half - robot.footprint)
        x, y = spots[lengths(spots - point).argmin()]
        message += f"; the nearest free point is {_text((x, y))}"
    raise HideError(message)


def _text(point: Point) -> str:
    return f"({round(float(point[0]), 2)}, {round(float(point[1]), 2)})"
