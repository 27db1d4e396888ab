"""Wall cells, merged into boxes. A box is its left, bottom, right and top, in cells."""

import numpy as np

from hide_core.arrays import Bools, Floats, Ints, Point, lengths
from hide_core.grid import Grid


def wall_boxes(walls: Bools) -> Ints:
    """(n, 4) boxes that tile the walls: each row's runs, joined to equal runs above them."""
    width = walls.shape[1] + 1
    edges = np.flatnonzero(np.diff(walls, prepend=False, append=False))
    (rows, lefts), rights = divmod(edges[::2], width), edges[1::2] % width
    # Sorted by this, the runs of one box are consecutive numbers.
    keys = (lefts * width + rights) * (len(walls) + 1) + rows
    order = np.argsort(keys)
    firsts = order[np.diff(keys[order], prepend=-2) > 1]
    heights = np.diff(np.searchsorted(keys[order], keys[firsts]), append=len(keys))
    boxes = np.column_stack([lefts[firsts], rows[firsts], rights[firsts], rows[firsts] + heights])
    return boxes[np.argsort(firsts)]


def nearest_boxes(grid: Grid, point: Floats | Point, most: int, sight: int) -> tuple[Ints, float]:
    """At most `most` boxes within `sight` cells, and the radius in metres that they fill truly."""
    row, column = grid.cell_of(point)
    bottom, left = max(row - sight, 0), max(column - sight, 0)
    window = grid.walls[bottom : row + sight + 1, left : column + sight + 1]
    boxes, radius = wall_boxes(window) + (left, bottom, left, bottom), float(sight)
    if len(boxes) > most:
        place = grid.to_cells(point)
        gaps = lengths(np.clip(place, boxes[:, :2], boxes[:, 2:]) - place)
        order = np.argpartition(gaps, most)
        boxes, radius = boxes[np.sort(order[:most])], min(radius, float(gaps[order[most]]))
    return boxes, radius * grid.resolution
