"""The planner alone: the subgoals that it would give a robot that reached each one."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from hide_bringup.options import PlanOptions
from hide_bringup.policies import find_policies
from hide_core.arrays import Floats, Point, lengths, point_text
from hide_core.device import pick_device
from hide_core.errors import HideError
from hide_core.files import check_writable
from hide_core.networks import one_thread
from hide_core.protocol import GoalError, Outcome
from hide_core.yaml_file import checked
from hide_planner.layer import PlannerLayer
from hide_planner.value_map import ValueMap
from hide_sim.canvas import Canvas
from hide_sim.robots import find_robot
from hide_sim.task import load_tasks

_PICTURE_TYPES = (".png", ".jpg", ".jpeg")
_PICTURE_SIDE = 1200
_COLOURS = {"start": (0.1, 0.42, 1.0), "goal": (0.93, 0.27, 0.27), "path": (0.0, 0.45, 0.2)}


@dataclass(frozen=True)
class Plan:
    map: str
    start: Point
    goal: Point
    length: float
    """In metres."""
    path: list[list[float]]
    """From the start, through each subgoal, to the goal or the nearest place with room."""


def find_plan(options: PlanOptions) -> Plan:
    checked(options)
    if picture := options.picture:
        if picture.suffix.lower() not in _PICTURE_TYPES:
            raise HideError(f"cannot make a picture called {picture.name}; end it in .png or .jpg")
        check_writable(picture)
    robot, ends = find_robot(options.robot), (options.start, options.goal)
    file = find_policies(options, ("planner",))["planner"]
    name = options.map or robot.maps[0]
    (task,) = load_tasks(name, robot, 1, options.seed, *ends, check_routes=False)
    planner = PlannerLayer.load(file.path, robot.info, 1, pick_device(options.device))
    planner.safety_mask = options.safety_mask
    with one_thread():
        try:
            value_map = planner.solve(planner.survey(task.grid), task.goal)
            path = follow_subgoals(planner, value_map, np.array(task.start))
        except GoalError as error:
            joined = f"start {point_text(task.start)} to goal {point_text(task.goal)}"
            raise GoalError(error.outcome, f"no path joins {joined} in {name}: {error}") from None
    length = round(float(lengths(np.diff(path, axis=0)).sum()), 3)
    if picture:
        _draw(picture, value_map, path, length)
    return Plan(name, task.start, task.goal, length, path.round(4).tolist())


def follow_subgoals(planner: PlannerLayer, value_map: ValueMap, start: Floats) -> Floats:
    path, seen = [start], set[bytes]()
    for point in path:
        if np.array_equal(point, value_map.end):
            break
        if point.tobytes() in seen:
            raise GoalError(Outcome.NO_PROGRESS, "the planner goes round in a circle")
        seen.add(point.tobytes())
        _, (window,) = planner.windows_at([value_map.terrain], point[None])
        path.append(value_map.subgoal(point, window))
    return np.array(path)


def _draw(file: Path, value_map: ValueMap, path: Floats, length: float) -> None:
    canvas = Canvas(value_map.terrain.grid, _PICTURE_SIDE)
    canvas.shade(value_map.terrain.cells, value_map.shades())
    canvas.line(path, 3 * canvas.pixel, _COLOURS["path"])
    canvas.disc(path[0], 13 * canvas.pixel, _COLOURS["start"])
    canvas.disc(path[-1], 13 * canvas.pixel, _COLOURS["goal"])
    canvas.caption(list(_COLOURS.items()), f"{length:.1f} m; the value rises from violet to yellow")
    file.write_bytes(cv2.imencode(file.suffix.lower(), canvas.pixels[..., ::-1])[1].tobytes())
