"""The simulator's markers: the robot, its trail and its goal."""

from collections.abc import Iterator

import mujoco
import numpy as np
from visualization_msgs.msg import Marker, MarkerArray

from hide_core.ros.markers import line_marker, removal_marker, shape_marker
from hide_sim.arena import Arena

_TRAIL_POINTS = 300  # a longer trail is thinned, so that a tick's cost stays flat


def scene_markers(arena: Arena, data: mujoco.MjData, stamp: int) -> MarkerArray:
    """World 0 of the arena, whose poses are in `data`."""
    robot, trail = arena.robot.info, arena.trails[0]
    side = 2 * robot.tolerance
    goal = shape_marker(
        "goal", stamp, Marker.CUBE, (side, side, side / 40), (*arena.tasks[0].goal, side / 80)
    )
    points = [*trail[: -1 : 1 + len(trail) // _TRAIL_POINTS], trail[-1]]
    line = line_marker("trail", stamp, 0.06 * robot.cell, points)
    parts = [
        shape_marker("robot", stamp, *part, number=number)
        for number, part in enumerate(_parts(arena.worlds.models[0], data))
    ]
    return MarkerArray(
        markers=[goal, line if len(points) > 1 else removal_marker("trail", stamp), *parts]
    )


def _parts(
    model: mujoco.MjModel, data: mujoco.MjData
) -> Iterator[tuple[int, np.ndarray, np.ndarray, np.ndarray]]:
    """Shape, size, position and orientation of markers that make up the moving geoms."""
    for geom in np.flatnonzero(model.body_weldid[model.geom_bodyid]):
        position, axes = data.geom_xpos[geom], data.geom_xmat[geom]
        turn = np.empty(4)
        mujoco.mju_mat2Quat(turn, axes)
        radius, half_length, _ = model.geom_size[geom]
        ball = np.full(3, 2 * radius)
        if model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_CAPSULE:
            yield Marker.CYLINDER, 2 * np.array([radius, radius, half_length]), position, turn
            for end in (-half_length, half_length):
                yield Marker.SPHERE, ball, position + end * axes[2::3], turn
        else:
            yield Marker.SPHERE, ball, position, turn
