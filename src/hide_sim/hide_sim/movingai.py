"""The MovingAI benchmarks' maps and scenarios. A cell is one metre."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import NamedTuple, TextIO

import numpy as np

from hide_core.arrays import Point
from hide_core.errors import HideError
from hide_core.files import MAX_MAP_BYTES, open_text
from hide_core.grid import Grid, check_size

_PASSABLE, _IMPASSABLE = ".GSgs", "@OTWotw"
_IS_BLOCKED = np.isin(np.arange(128), list(_IMPASSABLE.encode()))
_HEADER = re.compile(r"type\s+\S+|(height|width)\s+(\d{1,12})(?:\.0*)?", re.IGNORECASE)
_SCENARIO = re.compile(r"\d+\s+(\S.*?)" + r"\s+(\d{1,12})(?:\.0*)?" * 6 + r"\s+\S+")

_Lines = Iterator[tuple[int, str]]


class Scenario(NamedTuple):
    grid: Grid
    start: Point
    goal: Point


def read_map(path: Path) -> Grid:
    with open_text(path, MAX_MAP_BYTES) as file:
        lines = _lines(file)
        width, height = _read_size(lines, path)
        check_size(width, height, str(path))
        blocked, rows = np.empty((height, width), dtype=bool), 0
        for rows, (number, line) in enumerate(islice(lines, height), start=1):
            if stray := line.lstrip(_PASSABLE + _IMPASSABLE)[:1]:
                raise HideError(
                    f"{path}, line {number}: {stray!r} is not a terrain; "
                    "use . G S (passable) and @ O T W (not)"
                )
            if len(line) != width:
                raise HideError(
                    f"{path}, line {number}: this row has {len(line)} cells "
                    f"but the header says 'width {width}'"
                )
            blocked[-rows] = _IS_BLOCKED.take(np.frombuffer(line.encode(), np.uint8))
        rows += sum(1 for _ in lines)
    if rows != height:
        raise HideError(f"{path} has {rows} rows but its header says 'height {height}'")
    return Grid(blocked, 1.0)


def read_scenarios(path: Path, count: int) -> list[Scenario]:
    """The first `count` scenarios. Their maps lie beside the file, whatever folder it names."""
    grids: dict[str, Grid] = {}
    scenarios = []
    with open_text(path, MAX_MAP_BYTES) as file:
        lines = (entry for entry in _lines(file) if not entry[1].lower().startswith("version"))
        for number, line in islice(lines, count):
            try:
                scenarios.append(_scenario(line, path.parent, grids))
            except HideError as error:
                raise HideError(f"{path}, line {number}: {error}") from None
    if not scenarios:
        raise HideError(f"{path} holds no scenario")
    return scenarios


def _lines(file: TextIO) -> _Lines:
    """Those that are not blank, with their numbers."""
    return ((number, line) for number, line in enumerate(map(str.strip, file), start=1) if line)


def _read_size(lines: _Lines, path: Path) -> tuple[int, int]:
    size, number = {"width": 0, "height": 0}, 1
    for number, line in lines:  # noqa: B007
        if line.lower() == "map" and all(size.values()):
            return size["width"], size["height"]
        if not (entry := _HEADER.fullmatch(line)):
            break
        if entry[1]:
            size[entry[1].lower()] = int(entry[2])
    raise HideError(
        f"{path}, line {number}: a MovingAI map begins with the lines "
        "'type octile', 'height ROWS', 'width COLUMNS' and 'map'"
    )


def _scenario(line: str, directory: Path, grids: dict[str, Grid]) -> Scenario:
    if not (fields := _SCENARIO.fullmatch(line)):
        raise HideError(
            "a scenario is bucket, map, width, height, start x and y, goal x and y, and length, "
            "with blanks between them; sizes and places are whole numbers"
        )
    name = PureWindowsPath(fields[1]).name  # it takes either kind of slash
    width, height, *ends = map(int, fields.groups()[1:])
    if name not in grids:
        grids[name] = read_map(directory / name)
    rows, columns = grids[name].blocked.shape
    if (width, height) != (columns, rows):
        raise HideError(f"it is for a map of {width} x {height}, but {name} is {columns} x {rows}")
    start, goal = ((x + 0.5, height - y - 0.5) for x, y in (ends[:2], ends[2:]))
    return Scenario(grids[name], start, goal)
