"""MuJoCo models of a robot among walls."""

import functools
import math
from collections.abc import Iterable
from typing import NamedTuple

import mujoco

from hide_core.arrays import Floats, Ints, Point, yaw_quaternion
from hide_core.grid import Grid
from hide_sim.robots import Robot
from hide_sim.wall_boxes import nearest_boxes, wall_boxes

_ALL_BITS = 2**31 - 1  # walls meet whatever collides at all
_BURIED = (0.0, 0.0, -100.0)
# What a robot can touch before its next tick: limbs stick out, and it may outrun its usual speed.
_REACH_FOOTPRINTS, _REACH_TICKS = 2, 3
_MOST_REACH_CELLS = 1000
_SENSORS = {
    "position": mujoco.mjtSensor.mjSENS_FRAMEPOS,
    "orientation": mujoco.mjtSensor.mjSENS_FRAMEQUAT,
    "velocity": mujoco.mjtSensor.mjSENS_VELOCIMETER,
    "spin": mujoco.mjtSensor.mjSENS_GYRO,
}
BODY_SENSORS = tuple(_SENSORS)


class Scene(NamedTuple):
    model: mujoco.MjModel
    room: float
    """How far the robot may move, in metres, before it could touch a wall that was left out."""


class Scenes:
    """Models for a set of maps. They have equally many boxes, so that one batch can mix them.

    Every box costs time at every step, so a large map's model has only those near the robot:
    `boxes` or more, from within `sight` cells or more.
    """

    def __init__(
        self, robot: Robot, maps: Iterable[Grid], boxes: int = 128, sight: int = 128
    ) -> None:
        info = robot.info
        self._reach = _REACH_FOOTPRINTS * info.footprint + _REACH_TICKS * info.speed * info.tick
        self._least_boxes, self._least_sight = boxes, sight
        self._whole: dict[Grid, Ints] = {}
        count = max([1, *map(self._survey, dict.fromkeys(maps))])
        self._spec = spec = robot.model()
        self._wall_height = robot.file.mazes.wall_height or robot.block_cells * info.cell / 2
        self._body = spec.worldbody.add_body(name="walls")
        self._walls = [
            self._body.add_geom(
                type=mujoco.mjtGeom.mjGEOM_BOX,
                contype=_ALL_BITS,
                conaffinity=_ALL_BITS,
                material="",
                group=0,
                rgba=(0.25, 0.3, 0.4, 1),
            )
            for _ in range(count)
        ]
        spec.body(robot.file.body).add_site(name="tracked")
        for name, kind in _SENSORS.items():
            spec.add_sensor(
                name=name, type=kind, objtype=mujoco.mjtObj.mjOBJ_SITE, objname="tracked"
            )
        spec.add_sensor(
            name="wall_contacts",
            type=mujoco.mjtSensor.mjSENS_CONTACT,
            objtype=mujoco.mjtObj.mjOBJ_BODY,
            objname="walls",
            intprm=(1 << mujoco.mjtConDataField.mjCONDATA_FOUND.value, 0, 1),
        )
        self._whole_model = functools.lru_cache(maxsize=1024)(
            lambda grid: self._compile(grid, self._whole[grid])
        )

    def around(self, grid: Grid, point: Floats | Point) -> Scene:
        """The scene for a robot at `point`."""
        if grid in self._whole:
            return Scene(self._whole_model(grid), math.inf)
        boxes, radius = nearest_boxes(grid, point, *self._limits(grid))
        return Scene(self._compile(grid, boxes), max(radius - self._reach, grid.resolution))

    def _limits(self, grid: Grid) -> tuple[int, int]:
        """Enough boxes to ring the robot cell by cell, and the cells within which to find them."""
        reach = min(math.ceil(self._reach / grid.resolution), _MOST_REACH_CELLS)
        return max(self._least_boxes, 8 * reach), max(self._least_sight, 2 * reach)

    def _survey(self, grid: Grid) -> int:
        """How many boxes the map's models need. One that fits whole is kept so."""
        most, sight = self._limits(grid)
        if max(grid.blocked.shape) > sight or len(boxes := wall_boxes(grid.walls)) > most:
            return most
        self._whole[grid] = boxes
        return len(boxes)

    def _compile(self, grid: Grid, cells: Ints) -> mujoco.MjModel:
        self._body.pos = (*grid.origin, 0)
        self._body.quat = yaw_quaternion(grid.yaw)
        half_height, boxes = self._wall_height / 2, (cells * grid.resolution).tolist()
        for wall, (left, bottom, right, top) in zip(self._walls, boxes, strict=False):
            wall.pos = ((left + right) / 2, (bottom + top) / 2, half_height)
            wall.size = ((right - left) / 2, (top - bottom) / 2, half_height)
        for spare in self._walls[len(boxes) :]:
            spare.pos, spare.size = _BURIED, (1, 1, 1)
        return self._spec.compile()
