"""From what `--map` names to its grids: built-in mazes, generators and files."""

import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from hide_core.arrays import Point
from hide_core.errors import HideError, unknown
from hide_core.grid import Grid, check_size
from hide_sim.hard_maze import LEAST_SIDE, hard_maze
from hide_sim.layouts import LAYOUTS, random_maze
from hide_sim.map_server import read_map_server
from hide_sim.maze import Maze, read_mazes
from hide_sim.movingai import read_map, read_scenarios
from hide_sim.robots import Robot

MAP_NAMES = (*LAYOUTS, "random", "hard")
"""`hard` may have a size too: `hard-N` or `hard-WxH`."""

_HARD = re.compile(r"hard(?:-(\d{1,12})(?:x(\d{1,12}))?)?")
_HARD_SIDE = 21
_MOST_GENERATED = 10_000
_MOST_GENERATED_BLOCKS = 20_000_000  # in all the mazes of one call
_GRID_READERS = {".yaml": read_map_server, ".yml": read_map_server, ".map": read_map}
_IMAGES = {".pgm", ".png", ".bmp", ".ppm", ".pbm", ".jpg", ".jpeg", ".tif", ".tiff"}


@dataclass(frozen=True, eq=False)
class Chart:
    """A map, with the start and goal that come with it, in metres."""

    grid: Grid
    """For a maze, one cell per block; otherwise the file's own cells."""
    start: Point | None
    goal: Point | None
    is_maze: bool
    label: str
    """Names it in messages."""


def is_built_in(name: str) -> bool:
    return name.lower() in MAP_NAMES or bool(_HARD.fullmatch(name.lower()))


def load_maps(name: str, robot: Robot, count: int, seed: int) -> list[Chart]:
    """At most `count` maps, from a built-in name or a file."""
    if is_built_in(name):
        return _maze_charts(name, _built_in(name.lower(), robot, count, seed), robot, count)
    path = Path(name).expanduser()
    suffix = path.suffix.lower()
    if not path.exists():
        if suffix or path.parent.name:
            raise HideError(f"there is no map file at {name}")
        raise unknown("map", name, (*MAP_NAMES, "hard-N", "hard-WxH"))
    if suffix in _IMAGES:
        raise HideError(
            f"{name} is only an image, with no scale; name the map_server YAML file that lists it"
        )
    if suffix in _GRID_READERS:
        return [Chart(_GRID_READERS[suffix](path), None, None, False, name)]
    if suffix == ".scen":
        return [
            Chart(*scenario, False, f"scenario {number} of {name}")
            for number, scenario in enumerate(read_scenarios(path, count), start=1)
        ]
    return _maze_charts(name, read_mazes(path), robot, count)


def _built_in(name: str, robot: Robot, count: int, seed: int) -> list[Maze]:
    if name in LAYOUTS:
        return [LAYOUTS[name]]
    rngs = (np.random.default_rng([seed, index]) for index in range(min(count, _MOST_GENERATED)))
    if not (size := _HARD.fullmatch(name)):
        return [random_maze(rng, robot.file.mazes.table) for rng in rngs]
    columns = int(size[1] or _HARD_SIDE)
    rows = int(size[2] or columns)
    if min(columns, rows) < LEAST_SIDE:
        raise HideError(f"{name} is too small; each side needs at least {LEAST_SIDE} blocks")
    check_size(columns, rows, name, "blocks")
    most = max(_MOST_GENERATED_BLOCKS // (columns * rows), 1)
    return [hard_maze(rng, columns, rows) for rng in islice(rngs, most)]


def _maze_charts(name: str, mazes: list[Maze], robot: Robot, count: int) -> list[Chart]:
    block = robot.block_cells * robot.info.cell
    charts = []
    for number, maze in enumerate(mazes[:count], start=1):
        start, goal = (end and (end[0] * block, end[1] * block) for end in (maze.start, maze.goal))
        label = name if len(mazes) == 1 else f"maze {number} of {name}"
        charts.append(Chart(Grid(maze.walls, block), start, goal, True, label))
    return charts
