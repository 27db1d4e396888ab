"""What an episode asks for: a map, a start, a goal and a step limit, all checked."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hide_core.arrays import Point, point_text
from hide_core.errors import HideError
from hide_core.grid import Grid, check_size
from hide_sim.layouts import TABLE_SIDE
from hide_sim.maps import Chart, is_built_in, load_maps
from hide_sim.places import Places
from hide_sim.robots import Robot

_ROUTE_FACTOR = 3
_LEAST_STEP_LIMIT = 50  # getting under way takes a few ticks however near the goal is
_OPEN_CELLS = 32  # only drawn: the floor has no end
_MOST_DRAWN = 10_000
_PAIR_STREAM = 3  # apart from the streams of mazes and resets


@dataclass(frozen=True, eq=False)
class Task:
    map: str
    blocks: Grid
    """The walls that the world has; in a maze, one cell per block."""
    grid: Grid
    """The map as the planner gets it; of a maze, one pixel per planning cell."""
    start: Point
    goal: Point
    max_steps: int
    obstacles: Sequence[Sequence[float]] = ()
    """x, y and side of the boxes that are in `blocks` but not in `grid`."""


def load_tasks(
    name: str,
    robot: Robot,
    episodes: int,
    seed: int,
    start: Point | None = None,
    goal: Point | None = None,
    max_steps: int | None = None,
    obstacles: Sequence[float] = (),
    check_routes: bool = True,
) -> list[Task]:
    """The tasks for a built-in map or a file. Episode i takes task i modulo their number.

    `obstacles` has x, y and side for each box that is in the world but not on the map.
    Without `check_routes`, a goal may be out of reach, and the step limit means nothing.
    """
    info, limits = robot.info, dict[str, int](robot.file.mazes.step_limits.items())
    family = name.lower().partition("-")[0] if is_built_in(name) else "files"
    max_steps = max_steps or limits.get(family)
    if len(obstacles) % 3:
        raise HideError("obstacles take three numbers each: x, y and the side")
    boxes = np.reshape(obstacles, (-1, 3)).tolist()
    # A built-in map joins its own start and goal, and the search takes a moment to load.
    check_routes &= bool(start or goal) or not (max_steps and is_built_in(name))
    charts = load_maps(name, robot, episodes, seed)
    is_whole = all((start or chart.start) and (goal or chart.goal) for chart in charts)

    @functools.lru_cache(maxsize=1)  # scenarios and drawn pairs share one map
    def survey(grid: Grid, is_maze: bool) -> tuple[Grid, Grid, Places]:
        seen = _planner_grid(grid, robot, name) if is_maze else grid
        blocks = _with_boxes(seen, boxes, info.cell) if boxes else grid
        return blocks, seen, Places(grid, info, is_maze)

    tasks = []
    for number in range(len(charts) if is_whole else min(episodes, _MOST_DRAWN)):
        chart = charts[number % len(charts)]
        blocks, seen, places = survey(chart.grid, chart.is_maze)
        ends = _ends(chart, places, robot, start, goal, [seed, number, _PAIR_STREAM])
        if obstacles:
            Places(blocks, info).check("start", ends[0], info.footprint, "the obstacles")
        route = places.route_length(*ends, chart.label) if check_routes else 0.0
        ticks = route / info.speed / info.tick
        limit = max_steps or max(math.ceil(_ROUTE_FACTOR * ticks), _LEAST_STEP_LIMIT)
        tasks.append(Task(name, blocks, seen, *ends, limit, boxes))
    return tasks


def open_ground(robot: Robot, max_steps: int) -> Task:
    """A task with no walls, whose goal is out of reach. A table is as large as in its mazes."""
    cells = TABLE_SIDE * robot.block_cells if robot.file.mazes.table else _OPEN_CELLS
    ground = Grid(np.zeros((cells, cells), dtype=bool), robot.info.cell)
    middle = (ground.size[0] / 2, ground.size[1] / 2)
    return Task("open ground", ground, ground, middle, (1e9, 1e9), max_steps)


def _planner_grid(blocks: Grid, robot: Robot, label: str) -> Grid:
    (rows, columns), cells = blocks.blocked.shape, robot.block_cells
    check_size(columns * cells, rows * cells, label, f"planning cells for the {robot.info.name}")
    if not robot.file.mazes.table:
        return blocks.refined(cells)
    if max(rows, columns) > TABLE_SIDE:
        raise HideError(
            f"{label} is {columns} x {rows} blocks; "
            f"the limit for the {robot.info.name} is {TABLE_SIDE} x {TABLE_SIDE}"
        )
    # The planner takes a map's edge for a wall, but a table goes on past its maze.
    grid = blocks.refined(cells)
    return Grid(np.pad(grid.blocked, 1), grid.resolution, (-grid.resolution, -grid.resolution))


def _ends(
    chart: Chart,
    places: Places,
    robot: Robot,
    start: Point | None,
    goal: Point | None,
    seed: list[int],
) -> tuple[Point, Point]:
    footprint = robot.info.footprint
    if robot.file.mazes.table and not chart.is_maze:
        raise HideError(f"the {robot.info.name} works on a table; give it a text maze")
    if not (start or chart.is_maze) and chart.start and not places.fits(chart.start, footprint):
        start = places.nearest_free(chart.start)  # scenarios are made for a point
    start, goal = (
        end and (float(end[0]), float(end[1])) for end in (start or chart.start, goal or chart.goal)
    )
    if start:
        places.check("start", start, footprint, chart.label)
    if goal:
        places.check("goal", goal, 0.0, chart.label)
    if start and goal:
        return start, goal
    return places.draw(np.random.default_rng(seed), start, goal, chart.label)


def _with_boxes(grid: Grid, boxes: list[list[float]], cell: float) -> Grid:
    """Each box fills the cells whose centres it covers, and at least the one under its own."""
    grid = grid.no_coarser_than(cell)
    for x, y, side in boxes:
        if not (grid.contains((x, y)) and 0 < side <= max(grid.size)):
            raise HideError(f"obstacle {point_text((x, y))} must be on the map, and fit on it")
        middle, half = grid.to_cells((x, y)), max(side / grid.resolution, 1) / 2
        low, high = (
            np.floor(middle + d + 0.5).clip(0, grid.blocked.shape[::-1]) for d in (-half, half)
        )
        columns, rows = map(np.arange, low.astype(int), high.astype(int))
        grid = grid.with_walls(rows[:, None], columns)
    return grid
