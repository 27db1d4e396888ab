"""MuJoCo models of a robot among walls."""

import functools
from collections.abc import Iterable

import mujoco
import numpy as np

from hide_core.arrays import Floats
from hide_core.grid import Grid
from hide_sim.robots import Robot

_ALL_BITS = 2**31 - 1  # walls meet whatever collides at all
_BURIED = (0.0, 0.0, -100.0)
_SENSORS = {
    "position": mujoco.mjtSensor.mjSENS_FRAMEPOS,
    "orientation": mujoco.mjtSensor.mjSENS_FRAMEQUAT,
    "velocity": mujoco.mjtSensor.mjSENS_VELOCIMETER,
    "spin": mujoco.mjtSensor.mjSENS_GYRO,
}
BODY_SENSORS = tuple(_SENSORS)


def wall_boxes(blocks: Grid) -> Floats:
    """(n, 4) left, bottom, right and top of rectangles that tile the walls, in metres."""
    boxes: list[list[int]] = []
    growing: dict[tuple[int, int], list[int]] = {}
    for row, blocked in enumerate(blocks.blocked):
        edges = np.flatnonzero(np.diff(blocked, prepend=False, append=False))
        below, growing = growing, {}
        for left, right in edges.reshape(-1, 2).tolist():
            if (box := below.get((left, right))) is None:
                boxes.append(box := [left, row, right, row])
            box[3] += 1
            growing[left, right] = box
    return blocks.to_metres(np.reshape(boxes, (-1, 2, 2))).reshape(-1, 4)


class Scenes:
    """Models for a set of maps. They have equally many boxes, so that one batch can mix them."""

    def __init__(self, robot: Robot, maps: Iterable[Grid]) -> None:
        self._boxes = {blocks: wall_boxes(blocks) for blocks in maps}
        self._spec = spec = robot.model()
        self._wall_height = robot.file.mazes.wall_height
        walls = spec.worldbody.add_body(name="walls")
        self._walls = [
            walls.add_geom(
                type=mujoco.mjtGeom.mjGEOM_BOX,
                contype=_ALL_BITS,
                conaffinity=_ALL_BITS,
                material="",
                group=0,
                rgba=(0.25, 0.3, 0.4, 1),
            )
            for _ in range(max(1, *map(len, self._boxes.values())))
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
        self.model = functools.lru_cache(maxsize=1024)(self._compile)

    def _compile(self, blocks: Grid) -> mujoco.MjModel:
        half_height = (self._wall_height or blocks.resolution / 2) / 2
        boxes = self._boxes[blocks].tolist()
        for wall, (left, bottom, right, top) in zip(self._walls, boxes, strict=False):
            wall.pos = ((left + right) / 2, (bottom + top) / 2, half_height)
            wall.size = ((right - left) / 2, (top - bottom) / 2, half_height)
        for spare in self._walls[len(boxes) :]:
            spare.pos, spare.size = _BURIED, (1, 1, 1)
        return self._spec.compile()
