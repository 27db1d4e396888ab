"""Mazes of square blocks, and their text format."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hide_core.arrays import Bools, Point
from hide_core.errors import HideError
from hide_core.files import MAX_MAP_BYTES, read_text
from hide_core.grid import check_size


@dataclass(frozen=True, eq=False)
class Maze:
    walls: Bools
    """(rows, columns), with row 0 at the bottom."""
    start: Point | None = None
    """x and y in blocks from the lower-left corner."""
    goal: Point | None = None


def read_mazes(path: Path) -> list[Maze]:
    return parse_mazes(read_text(path, MAX_MAP_BYTES), str(path))


def parse_mazes(text: str, source: str) -> list[Maze]:
    """The mazes in a text: `#` wall, `.` free, `S` start, `G` goal; blank lines part them."""
    drawings: list[list[tuple[int, str]]] = [[]]
    for number, line in enumerate(text.splitlines(), start=1):
        if line.strip():
            drawings[-1].append((number, line.rstrip()))
        elif drawings[-1]:
            drawings.append([])
    mazes = [_parse_maze(lines, source) for lines in drawings if lines]
    if not mazes:
        raise HideError(f"{source} holds no maze; draw one with # for walls and . for free blocks")
    return mazes


def _parse_maze(lines: list[tuple[int, str]], source: str) -> Maze:
    first_number = lines[0][0]
    indent = min(len(line) - len(line.lstrip()) for _, line in lines)
    width = len(lines[0][1]) - indent
    check_size(width, len(lines), f"{source}, line {first_number}: the maze", "blocks")
    for number, line in lines:
        if stray := line[indent:].lstrip("#.SGsg")[:1]:
            raise HideError(
                f"{source}, line {number}: {stray!r} is not a block; "
                "use # (wall), . (free), S (start) and G (goal)"
            )
        if len(line) - indent != width:
            raise HideError(
                f"{source}, line {number}: this row has {len(line) - indent} blocks "
                f"but the one on line {first_number} has {width}; make the rows equally long"
            )
    blocks = b"".join(line[indent:].encode().upper() for _, line in reversed(lines))

    def centre_of(letter: str) -> Point | None:
        if (count := blocks.count(ord(letter))) > 1:
            raise HideError(
                f"{source}, line {first_number}: the maze has {count} blocks marked "
                f"{letter}; keep one, and part the mazes of a set with a blank line"
            )
        row, column = divmod(blocks.find(ord(letter)), width)
        return (column + 0.5, row + 0.5) if count else None

    walls = np.frombuffer(blocks, np.uint8).reshape(-1, width) == ord("#")
    return Maze(walls, centre_of("S"), centre_of("G"))
