"""MuJoCo's own window."""

import copy
import os
import sys
import threading
import warnings

import mujoco

from hide_core.errors import HideError
from hide_sim.arena import Arena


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
        self._model = copy.copy(arena.worlds.models[0])
        self._data = mujoco.MjData(self._model)
        before = set(threading.enumerate())
        self._window = mujoco.viewer.launch_passive(
            self._model, self._data, show_left_ui=False, show_right_ui=False
        )
        self._threads = set(threading.enumerate()) - before
        width, height = arena.tasks[0].grid.size
        camera = self._window.cam
        camera.lookat[:] = width / 2, height / 2, 0
        camera.distance, camera.azimuth, camera.elevation = 1.4 * max(width, height), 90, -70

    def refresh(self) -> None:
        if not self._window.is_running():
            return
        model = self._arena.worlds.models[0]
        with self._window.lock():
            self._model.geom_pos[:], self._model.geom_size[:] = model.geom_pos, model.geom_size
            self._arena.worlds.copy_into(0, self._data)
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
