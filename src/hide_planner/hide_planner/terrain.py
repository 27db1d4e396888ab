"""A map as one robot's planner sees it: the image that it learns from, and the safety mask."""

import numpy as np

from hide_core.arrays import Floats
from hide_core.grid import Grid
from hide_core.passages import Passages
from hide_core.robot import RobotInfo
from hide_planner.window import CROP_RADIUS


class Terrain(Passages):
    """Geometry alone; nothing here is learned. Points and lengths are in planning cells."""

    def __init__(self, grid: Grid, robot: RobotInfo) -> None:
        super().__init__(grid, robot.least_room, robot.cell)
        self.tolerance = robot.tolerance / self.cells.resolution
        self.margin = (robot.footprint + robot.margin - robot.least_room) / self.cells.resolution
        self._surrounded = np.pad(self.image, CROP_RADIUS, constant_values=1.0)
        self.image = self._surrounded[CROP_RADIUS:-CROP_RADIUS, CROP_RADIUS:-CROP_RADIUS]

    def crop(self, row: int, column: int) -> Floats:
        """The part of the image that the attention network sees from a cell."""
        side = 2 * CROP_RADIUS + 1
        return self._surrounded[row : row + side, column : column + side]
