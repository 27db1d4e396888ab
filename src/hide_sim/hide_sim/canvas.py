"""Drawing a map from above, with no GL."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from hide_core.arrays import Floats, Ints
from hide_core.grid import Grid

Colour = Sequence[float]
"""Red, green and blue, from 0 to 1."""

_WALL, _GROUND = (52, 58, 70), (250, 250, 247)
_FRACTION_BITS = 4
_CAPTION_HEIGHT = 28
_FONT = cv2.FONT_HERSHEY_SIMPLEX, 0.45
# Pale, so that lines show on it: violet far from the goal, yellow near it.
_VIRIDIS = cv2.applyColorMap(np.linspace(0, 255, 101).astype(np.uint8), cv2.COLORMAP_VIRIDIS)
_SHADES = (0.55 * _VIRIDIS.reshape(-1, 3)[:, ::-1] + 0.45 * np.array(_GROUND)).astype(np.uint8)


class Canvas:
    """An RGB picture of a map, with a caption strip below it. Everything is given in metres."""

    def __init__(self, walls: Grid, longest_side: int = 576) -> None:
        self._walls = walls
        self._scale = longest_side / max(walls.size)
        self.pixel = 1 / self._scale
        """The side of a pixel."""
        width, self._height = (2 * max(round(s * self._scale / 2), 1) for s in walls.size)
        self._width = max(width, longest_side)  # a narrow map is centred, so that the caption fits
        self._margin = (self._width - width) // 2
        self._corner = walls.origin[0] - self._margin * self.pixel, walls.origin[1]
        self._backdrop = np.full((self._height + _CAPTION_HEIGHT, self._width, 3), 255, np.uint8)
        self.shade(walls, np.zeros(walls.blocked.shape, dtype=int))

    def shade(self, cells: Grid, values: Ints) -> None:
        """Colour the ground of the backdrop by `values` from 1 to 100; 0 leaves it bare."""
        shades = self._sampled(cells, values).clip(0, 100)
        ground = np.where(shades[..., None] > 0, _SHADES[shades], _GROUND)
        walls = self._sampled(self._walls, self._walls.blocked.astype(int))
        walls[:, : self._margin] = walls[:, self._width - self._margin :] = 1
        self._backdrop[: self._height] = np.where(walls[..., None], _WALL, ground)
        self.wipe()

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

    def _sampled(self, grid: Grid, values: Ints) -> Ints:
        """The value under each pixel."""
        x = self._corner[0] + (np.arange(self._width) + 0.5) / self._scale
        y = self._corner[1] + (np.arange(self._height)[::-1] + 0.5) / self._scale
        rows = ((y - grid.origin[1]) // grid.resolution).astype(int)
        columns = ((x - grid.origin[0]) // grid.resolution).astype(int)
        return values.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip")


def _text_width(text: str) -> int:
    return cv2.getTextSize(text, *_FONT, 1)[0][0]


def _bytes(colour: Colour) -> list[int]:
    return [round(255 * channel) for channel in colour[:3]]
