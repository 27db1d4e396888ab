"""The simulator's markers: the robot, its trail and its goal."""

from collections.abc import Iterator

import mujoco
import numpy as np
from visualization_msgs.msg import Marker, MarkerArray

from hide_core.arrays import Floats
from hide_core.ros.markers import goal_marker, line_marker, removal_marker, shape_marker
from hide_core.ros.messages import point_message
from hide_sim.arena import Arena
from hide_sim.robot_file import PusherEntry

_TRAIL_POINTS = 300  # a longer trail is thinned, so that a tick's cost stays flat
_SHAPES = {
    mujoco.mjtGeom.mjGEOM_SPHERE.value: Marker.SPHERE,
    mujoco.mjtGeom.mjGEOM_ELLIPSOID.value: Marker.SPHERE,
    mujoco.mjtGeom.mjGEOM_CYLINDER.value: Marker.CYLINDER,
}


def scene_markers(arena: Arena, data: mujoco.MjData, stamp: int) -> MarkerArray:
    """World 0 of the arena, whose poses are in `data`."""
    robot, trail, arm = arena.robot.info, arena.trails[0], arena.robot.file.pusher
    goal = goal_marker(stamp, arena.tasks[0].goal, robot.tolerance)
    points = [*trail[: -1 : 1 + len(trail) // _TRAIL_POINTS], trail[-1]]
    line = line_marker("trail", stamp, 0.06 * robot.cell, points)
    markers = [goal, line if len(points) > 1 else removal_marker("trail", stamp)]
    if arm:
        markers.append(_skeleton(arm, data, stamp))
    for number, (x, y, width) in enumerate(arena.tasks[0].obstacles):
        size, middle = (width, width, robot.cell), (x, y, robot.cell / 2)
        markers.append(shape_marker("obstacle", stamp, Marker.CUBE, size, middle, number=number))
    parts = _parts(arena.worlds.models[0], data, with_meshes=arm is None)
    markers += (shape_marker("robot", stamp, *part, number=n) for n, part in enumerate(parts))
    return MarkerArray(markers=markers)


def _skeleton(arm: PusherEntry, data: mujoco.MjData, stamp: int) -> Marker:
    """A line through the arm's joints: its full links would hide the table from above."""
    marker = shape_marker("arm", stamp, Marker.LINE_STRIP, (arm.step, 0))
    points = [*(data.joint(name).xanchor for name in arm.joints), data.site(arm.site).xpos]
    marker.points = [point_message(point) for point in points]
    return marker


def _parts(
    model: mujoco.MjModel, data: mujoco.MjData, with_meshes: bool
) -> Iterator[tuple[int, Floats, Floats, Floats]]:
    """Shape, size, position and orientation of markers that make up the moving geoms."""
    for geom in np.flatnonzero(model.body_weldid[model.geom_bodyid]):
        kind, axes = int(model.geom_type[geom]), data.geom_xmat[geom]
        middle, half_size = model.geom_aabb[geom].reshape(2, 3)
        position, turn = data.geom_xpos[geom] + axes.reshape(3, 3) @ middle, np.empty(4)
        mujoco.mju_mat2Quat(turn, axes)
        if kind == mujoco.mjtGeom.mjGEOM_CAPSULE:
            radius, half_length, _ = model.geom_size[geom]
            yield Marker.CYLINDER, 2 * np.array([radius, radius, half_length]), position, turn
            for end in (-half_length, half_length):
                yield Marker.SPHERE, np.full(3, 2 * radius), position + end * axes[2::3], turn
        elif with_meshes or kind != mujoco.mjtGeom.mjGEOM_MESH:
            yield _SHAPES.get(kind, Marker.CUBE), 2 * half_size, position, turn
