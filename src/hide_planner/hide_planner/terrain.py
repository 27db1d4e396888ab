"""A map as one robot's planner sees it: the image that it learns from, and the safety mask."""

import math

import cv2
import numpy as np

from hide_core.arrays import Floats
from hide_core.errors import HideError
from hide_core.grid import Grid
from hide_core.robot import RobotInfo
from hide_planner.window import CROP_RADIUS

_SAMPLES_PER_CELL = 4


class Terrain:
    """Geometry alone; nothing here is learned. Points and lengths are in planning cells."""

    def __init__(self, grid: Grid, robot: RobotInfo) -> None:
        per_cell = round(robot.cell / grid.resolution)
        if per_cell < 1 or not math.isclose(per_cell * grid.resolution, robot.cell, rel_tol=1e-6):
            raise HideError(
                f"the map's resolution, {grid.resolution:g} m, "
                f"must divide the {robot.name}'s planning cell of {robot.cell:g} m"
            )
        refinement = math.ceil(_SAMPLES_PER_CELL / per_cell)
        self.samples = per_cell * refinement
        """Samples of `clearance` along a cell's side."""
        blocked = grid.refined(refinement).blocked
        free = np.pad(~blocked, [(0, -side % self.samples) for side in blocked.shape])
        rows, columns = (side // self.samples for side in free.shape)

        self.footprint = robot.footprint / robot.cell
        bordered = np.pad(free, 1).view(np.uint8)
        to_wall = cv2.distanceTransform(bordered, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1]
        self.clearance: Floats = (to_wall - np.float32(0.5)) / np.float32(self.samples)
        """Distance from each sample to the nearest wall or the map's edge; negative in a wall."""

        tiled = self.clearance.reshape(rows, self.samples, columns, self.samples)
        by_cell = tiled.transpose(1, 3, 0, 2).reshape(-1, rows, columns)
        self.image: Floats = (by_cell < 0).mean(axis=0)
        """(rows, columns) share of each cell that is wall: the paper's top-down image."""
        self.cells = Grid(by_cell.max(axis=0) < self.footprint, robot.cell, grid.origin)
        """The planning grid, blocked where the footprint fits nowhere in the cell."""
        self.anchors = self._anchors(by_cell)
        """(rows, columns, 2) the point in each cell at which a subgoal would sit."""
        self._surrounded = np.pad(self.image, CROP_RADIUS, constant_values=1.0)

    def _anchors(self, by_cell: Floats) -> Floats:
        """A cell's centre if the robot fits all over it, or else its roomiest spot."""
        spots = (by_cell == by_cell.max(axis=0)) | (by_cell.min(axis=0) >= self.footprint)
        count = spots.sum(axis=0)
        y, x = (np.indices((self.samples, self.samples)).reshape(2, -1) + 0.5) / self.samples
        row, column = np.indices(count.shape)
        within = [np.einsum("s,src->rc", axis, spots) / count for axis in (x, y)]
        return np.stack([column + within[0], row + within[1]], axis=-1)

    def crop(self, row: int, column: int) -> Floats:
        """The part of the image that the attention network sees from a cell."""
        side = 2 * CROP_RADIUS + 1
        return self._surrounded[row : row + side, column : column + side]
