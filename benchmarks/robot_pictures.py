"""Render the robots under way, or one robot's gait. Needs OpenGL: try MUJOCO_GL=osmesa."""

from pathlib import Path

import cv2
import mujoco
import numpy as np
import tyro

from hide_bringup import Navigator
from hide_sim.arena import Arena, Schedule
from hide_sim.robots import find_robot
from hide_sim.task import load_tasks

# The tick to show, and the camera's distance and elevation.
VIEWS = {
    "ant": (60, 6.0, -45),
    "ball": (12, 7.0, -50),
    "humanoid": (150, 4.0, -25),
    "rover": (200, 1.2, -30),
    "arm": (12, 1.0, -30),
}
GAIT_FRAMES = 12


def frames(name, ticks, size, policy=None, from_the_side=False):
    robot = find_robot(name)
    arena = Arena(robot, Schedule(load_tasks(robot.maps[0], robot, 1, 3), 3, range(1)), 1)
    hierarchy, model = Navigator(name, policy=policy).hierarchy, arena.worlds.models[0]
    data, camera = mujoco.MjData(model), mujoco.MjvCamera()
    _, camera.distance, camera.elevation = VIEWS[name]
    camera.azimuth = 150 if name == "arm" else 60
    if from_the_side:
        camera.azimuth, camera.distance, camera.elevation = 0, 2.6, -8
    with mujoco.Renderer(model, size[1], size[0]) as renderer:
        for tick in range(max(ticks) + 1):
            arena.step(hierarchy.answer(arena))
            if tick in ticks:
                arena.worlds.copy_into(0, data)
                mujoco.mj_camlight(model, data)
                camera.lookat = arena.snapshot.body.position[0] * (1, 1, 0.6)
                camera.lookat[2] += 0.15 * (name == "arm")
                renderer.update_scene(data, camera)
                yield renderer.render()


def main(picture: Path = Path("docs/robots.png"), gait: str = "", policy: str | None = None):
    """With `gait`, a robot's name, draw a strip of that robot from the side."""
    if gait:
        first = VIEWS[gait][0]
        ticks = range(first, first + 3 * GAIT_FRAMES, 3)
        panels = list(frames(gait, ticks, (120, 240), policy, from_the_side=True))
    else:
        panels = [next(frames(name, [view[0]], (240, 240))) for name, view in VIEWS.items()]
    cv2.imwrite(str(picture), np.hstack(panels)[..., ::-1])


if __name__ == "__main__":
    tyro.cli(main)
