"""Drawing a map from above, with no GL."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from hide_core.arrays import Bools, Floats, Ints
from hide_core.grid import Grid

Colour = Sequence[float]
"""Red, green and blue, from 0 to 1."""

_WALL, _UNKNOWN, _GROUND = (52, 58, 70), (190, 193, 198), (250, 250, 247)
_FRACTION_BITS = 4
_CAPTION_HEIGHT = 28
_FONT = cv2.FONT_HERSHEY_SIMPLEX, 0.45
# Pale, so that lines show on it: violet far from the goal, yellow near it.
_VIRIDIS = cv2.applyColorMap(np.linspace(0, 255, 101).astype(np.uint8), cv2.COLORMAP_VIRIDIS)
_SHADES = (0.55 * _VIRIDIS.reshape(-1, 3)[:, ::-1] + 0.45 * np.array(_GROUND)).astype(np.uint8)
_PALETTE = np.array([_GROUND, *_SHADES[1:], _UNKNOWN, _WALL], np.uint8)
_UNKNOWN_SHADE, _WALL_SHADE = 101, 102


class Canvas:
    """An RGB picture of a map, with a caption strip below it. Everything is given in metres."""

    def __init__(self, walls: Grid, longest_side: int = 576) -> None:
        corner, far_corner = walls.bounds
        size = (far_corner - corner).tolist()
        self._scale = longest_side / max(size)
        self.pixel: float = 1 / self._scale
        """The side of a pixel."""
        width, self._height = (2 * math.ceil(side * self._scale / 2 - 1e-9) for side in size)
        self._width = max(width, longest_side)  # a narrow map is centred, so that the caption fits
        self._corner = corner - ((self._width - width) // 2 * self.pixel, 0)
        self._backdrop = np.full((self._height + _CAPTION_HEIGHT, self._width, 3), 255, np.uint8)
        is_closed = self._sampled(walls, walls.blocked, outside=True)
        is_wall = self._sampled(walls, *self._thickened(walls))
        self._is_open = ~(is_closed | is_wall)
        self._bare = np.where(is_wall, _WALL_SHADE, is_closed * _UNKNOWN_SHADE)
        self._paint(self._bare)

    def shade(self, cells: Grid, values: Ints) -> None:
        """Colour the ground of the backdrop by `values` from 1 to 100; 0 leaves it bare."""
        self._paint(np.where(self._is_open, self._sampled(cells, values).clip(0, 100), self._bare))

    def wipe(self) -> None:
        """Go back to the backdrop."""
        self.pixels: NDArray[np.uint8] = self._backdrop.copy()

    def line(self, points: Floats, width: float, colour: Colour) -> None:
        """A line with round ends."""
        thickness = max(round(width * self._scale), 1)
        where = [self._to_pixels(points)]
        cv2.polylines(
            self.pixels, where, False, _bytes(colour), thickness, cv2.LINE_AA, _FRACTION_BITS
        )

    def disc(self, centre: Floats, diameter: float, colour: Colour) -> None:
        radius = round(max(diameter * self._scale / 2, 1.0) * 2**_FRACTION_BITS)
        where = self._to_pixels(centre).tolist()
        cv2.circle(self.pixels, where, radius, _bytes(colour), -1, cv2.LINE_AA, _FRACTION_BITS)

    def solid(self, corners: Floats, colour: Colour) -> None:
        """The convex hull of some points."""
        hull = cv2.convexHull(self._to_pixels(corners))
        cv2.fillConvexPoly(self.pixels, hull, _bytes(colour), cv2.LINE_AA, _FRACTION_BITS)

    def caption(self, entries: Sequence[tuple[str, Colour]], note: str = "") -> None:
        """A legend from the left, and a note at the right."""
        left, middle = 14, self._height + _CAPTION_HEIGHT // 2
        for text, colour in entries:
            cv2.circle(self.pixels, (left, middle), 5, _bytes(colour), -1, cv2.LINE_AA)
            cv2.putText(self.pixels, text, (left + 9, middle + 4), *_FONT, _WALL, 1, cv2.LINE_AA)
            left += _text_width(text) + 28
        where = self._width - 8 - _text_width(note), middle + 4
        cv2.putText(self.pixels, note, where, *_FONT, _WALL, 1, cv2.LINE_AA)

    def _to_pixels(self, points: Floats) -> NDArray[np.int32]:
        pixels = (points - self._corner) * (self._scale, -self._scale) + (0, self._height)
        return np.rint((pixels - 0.5) * 2**_FRACTION_BITS).astype(np.int32)

    def _paint(self, shades: Ints) -> None:
        self._backdrop[: self._height] = _PALETTE.take(shades, axis=0)
        self.wipe()

    def _sampled(
        self, grid: Grid, values: NDArray[Any], span: int = 1, outside: bool = False
    ) -> NDArray[Any]:
        """The value under each pixel. Each of `values` spans that many of the grid's cells."""
        pixels = np.array([(0.5, 0.5), (1.5, 0.5), (0.5, 1.5)])
        first, right, above = grid.to_cells(self._corner + pixels * self.pixel)
        across, up = np.arange(self._width), np.arange(self._height)[::-1, None]
        is_inside, indices = np.True_, []
        for axis, cells, count in zip((1, 0), grid.blocked.shape, values.shape, strict=True):
            place = first[axis] + (right - first)[axis] * across + (above - first)[axis] * up
            is_inside = is_inside & (place >= 0) & (place < cells)
            indices.append((place / span).astype(int).clip(0, count - 1))
        return np.where(is_inside, values[tuple(indices)], outside)

    def _thickened(self, grid: Grid) -> tuple[Bools, int]:
        """The walls in squares too large to fall between pixels, and the span of a square."""
        slant = abs(math.cos(grid.yaw)) + abs(math.sin(grid.yaw))
        span, walls = math.ceil(self.pixel * slant / grid.resolution), grid.walls
        for axis in (1, 0):
            starts = span * np.arange(max(walls.shape[axis] // span, 1))
            walls = np.logical_or.reduceat(walls, starts, axis)
        return walls, span


def _text_width(text: str) -> int:
    return cv2.getTextSize(text, *_FONT, 1)[0][0]


def _bytes(colour: Colour) -> list[int]:
    return [round(255 * channel) for channel in colour[:3]]
