"""MuJoCo's own window."""

import copy
import math
import os
import sys
import threading
import warnings

import mujoco

from hide_core.errors import HideError
from hide_sim.arena import Arena
from hide_sim.scene import Scenes

_SHOWN_BOXES, _SHOWN_CELLS = 8000, 2048
_WALL_FIELDS = ("geom_pos", "geom_size", "geom_sameframe", "body_pos", "body_quat", "body_ipos")


def require_display() -> None:
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        raise HideError("the viewer needs a display, and DISPLAY is not set; --video needs none")


class Viewer:
    """Shows world 0 of an arena on a copy, so that nothing done in the window reaches physics."""

    def __init__(self, arena: Arena) -> None:
        import glfw
        import mujoco.viewer

        require_display()
        with warnings.catch_warnings(action="ignore"):
            if not glfw.init():
                raise HideError("the viewer cannot open the display; --video needs none")
        self._arena = arena
        # The physics of a large map has only the walls next to the robot.
        self._scenes = Scenes(arena.robot, arena.worlds.maps, _SHOWN_BOXES, _SHOWN_CELLS)
        self._grid, self._centre = arena.worlds.grids[0], arena.snapshot.body.xy[0]
        model, self._room = self._scenes.around(self._grid, self._centre)
        self._model = copy.copy(model)
        self._data, self._state = mujoco.MjData(self._model), mujoco.MjData(arena.worlds.models[0])
        before = set(threading.enumerate())
        self._window = mujoco.viewer.launch_passive(
            self._model, self._data, show_left_ui=False, show_right_ui=False
        )
        self._threads = set(threading.enumerate()) - before
        with self._window.lock():
            self._aim_camera()

    def refresh(self) -> None:
        if not self._window.is_running():
            return
        with self._window.lock():
            self._follow_walls()
            self._arena.worlds.copy_into(0, self._state)
            self._data.qpos[:], self._data.time = self._state.qpos, self._state.time
            mujoco.mj_kinematics(self._model, self._data)
            scene, side = self._window.user_scn, self._arena.robot.info.tolerance
            scene.ngeom = 1
            mujoco.mjv_initGeom(
                scene.geoms[0],
                mujoco.mjtGeom.mjGEOM_BOX,
                size=(side, side, side / 50),
                pos=(*self._arena.tasks[0].goal, 0),
                mat=(1, 0, 0, 0, 1, 0, 0, 0, 1),
                rgba=(0.85, 0.1, 0.1, 0.75),
            )
        self._window.sync()

    def close(self) -> None:
        self._window.close()
        for thread in self._threads:  # GL crashes if Python exits while the window still draws
            thread.join(timeout=3)

    def _aim_camera(self) -> None:
        """At the whole map, or at as much of it around the robot as has its walls shown."""
        low, high = self._grid.bounds.clip(self._centre - self._room, self._centre + self._room)
        camera, side = self._window.cam, (high - low).max()
        camera.lookat[:] = *(low + high) / 2, 0
        camera.distance, camera.azimuth, camera.elevation = 1.4 * side, 90, -70

    def _follow_walls(self) -> None:
        grid, place = self._arena.worlds.grids[0], self._arena.snapshot.body.xy[0]
        if grid is not self._grid or math.dist(place, self._centre) > self._room:
            self._grid, self._centre = grid, place
            model, self._room = self._scenes.around(grid, place)
            for field in _WALL_FIELDS:
                getattr(self._model, field)[:] = getattr(model, field)
