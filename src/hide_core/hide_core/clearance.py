"""How far a map's points are from its walls. Points and lengths are in planning cells."""

import math
from typing import NamedTuple

import cv2
import numba
import numpy as np

from hide_core.arrays import Floats
from hide_core.grid import Grid, check_size

SIGHT = 8
"""A patch covers at least this many cells on each side of the point that it is asked for."""

_LEAST_SAMPLES = 4
_TILE_SAMPLES = 640
_TILES_KEPT = 128


class Patch(NamedTuple):
    """Part of a map. Clearances up to the footprint and two cells more are exact."""

    clearance: Floats
    """From each sample to the nearest blocked one or the map's edge; negative if it is blocked."""
    samples: int
    """Along a cell's side."""
    left: int
    bottom: int


class Clearance:
    """Sampled at the map's own resolution or finer, a tile at a time so that memory is bounded."""

    def __init__(self, grid: Grid, footprint: float, cell: float) -> None:
        """`footprint` and `cell` are in metres. The cell is rounded to whole samples."""
        self._blocked = grid.blocked
        self._refinement = math.ceil(_LEAST_SAMPLES * grid.resolution / cell - 1e-6)
        sample = grid.resolution / self._refinement
        self.samples = round(cell / sample)
        self.cell = cell if math.isclose(cell, self.samples * sample) else self.samples * sample
        # However small a robot is, it does not slip between walls that meet at a corner.
        self.footprint = max(footprint / self.cell, 0.6 / self.samples)
        rows, columns = (-(-n * self._refinement // self.samples) for n in grid.blocked.shape)
        check_size(columns, rows, "the map", f"planning cells of {self.cell:g} m")
        self.shape = rows, columns
        self.tile = max(_TILE_SAMPLES // self.samples, 2 * SIGHT)
        """Cells along a tile's side."""
        self._tiles: dict[tuple[int, int], Patch] = {}

    def around(self, x: float, y: float) -> Patch:
        rows, columns = self.shape
        key = (
            min(max(int(y), 0), rows - 1) // self.tile,
            min(max(int(x), 0), columns - 1) // self.tile,
        )
        if (patch := self._tiles.get(key)) is None:
            if len(self._tiles) >= _TILES_KEPT:
                del self._tiles[next(iter(self._tiles))]
            patch = self._tiles[key] = self._measure(*key)
        return patch

    def _measure(self, *tile: int) -> Patch:
        samples, fine = self.samples, self._refinement
        halo = math.ceil(self.footprint + 2) * samples
        kept, measured, pixels = [], [], []
        for number, cells, side in zip(tile, self.shape, self._blocked.shape, strict=True):
            low = max(number * self.tile - SIGHT, 0) * samples
            high = min((number + 1) * self.tile + SIGHT, cells) * samples
            kept.append((low, high))
            measured.append(np.arange(max(low - halo, -1), min(high + halo, cells * samples + 1)))
            pixels.append((measured[-1] // fine, side))
        (rows, height), (columns, width) = pixels
        left = max(columns[0], 0)
        strip = self._blocked[:, left : columns[-1] + 1][rows.clip(0, height - 1)]
        free = ~strip.take(columns - left, axis=1, mode="clip")
        free[(rows < 0) | (rows >= height)] = free[:, (columns < 0) | (columns >= width)] = False
        to_wall = cv2.distanceTransform(free.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        inside = (slice(a - m[0], b - m[0]) for (a, b), m in zip(kept, measured, strict=True))
        # OpenCV's last bits vary with the image's size and would break ties. Squares are whole.
        exact = np.sqrt(np.rint(np.square(to_wall[*inside])))
        clearance = (exact - np.float32(0.5)) / np.float32(samples)
        return Patch(clearance, samples, kept[1][0] // samples, kept[0][0] // samples)


@numba.njit(cache=True)
def sample_at(patch: Patch, x: float, y: float) -> tuple[int, int]:
    """Row and column of the sample nearest to a point."""
    rows, columns = patch.clearance.shape
    row, column = int((y - patch.bottom) * patch.samples), int((x - patch.left) * patch.samples)
    return min(max(row, 0), rows - 1), min(max(column, 0), columns - 1)


@numba.njit(cache=True)
def room_at(patch: Patch, point: Floats) -> float:
    return patch.clearance[sample_at(patch, point[0], point[1])]


@numba.njit(cache=True)
def is_clear(patch: Patch, start: Floats, end: Floats, need: float) -> bool:
    """Whether a line keeps `need` from walls, or as much as its ends have."""
    clearance = patch.clearance
    need = max(min(need, room_at(patch, start), room_at(patch, end)), 0.0)
    x, y = end[0] - start[0], end[1] - start[1]
    count = int(2 * patch.samples * math.hypot(x, y)) + 1
    row, column = sample_at(patch, start[0], start[1])
    for sample in range(1, count + 1):
        r, c = sample_at(patch, start[0] + sample / count * x, start[1] + sample / count * y)
        # Between two samples that differ in both row and column, a wall's corner may stick out.
        if clearance[r, c] < need or min(clearance[r, column], clearance[row, c]) < 0:
            return False
        row, column = r, c
    return True
