"""Gymnasium goal environments. Importing this module registers them."""

import dataclasses
import math
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from hide_core.arrays import Floats, Point, lengths
from hide_core.body import BodyState, feature_count, sense
from hide_core.errors import HideError
from hide_core.protocol import CONTROL_TOLERANCE
from hide_core.robot import RobotInfo
from hide_sim.canvas import Canvas
from hide_sim.robots import ROBOTS, find_robot
from hide_sim.task import Task, load_tasks, open_ground
from hide_sim.world import Worlds

Observation = dict[str, Floats]

_MAZES = 1000
_REACH_DISTANCES = (1.0, 4.0)  # cells
_REACH_PATIENCE = 8 / 3  # times the control layer's: 40 ticks for the ant


class _ComparableBody(BodyState):
    """Gymnasium compares `info` dicts with ==, which plain fields of arrays cannot answer."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BodyState) and all(
            np.array_equal(values, getattr(other, name)) for name, values in vars(self).items()
        )


def command_row(robot: RobotInfo, commands: ArrayLike) -> Floats:
    """One robot's commands as a batch of one. MuJoCo would take a NaN and carry on without it."""
    row = np.reshape(commands, (1, -1)).astype(float)
    if row.size != len(robot.actuators) or not np.isfinite(row).all():
        raise HideError(
            f"the {robot.name} takes {len(robot.actuators)} finite numbers as its commands, "
            f"not {row[0].tolist()}"
        )
    return row


class MazeEnv(gymnasium.Env[Observation, Floats]):
    """Reach a maze's goal, for a reward of 0 on arrival and -1 at every other tick.

    `observation` is what HiDe's control policy feels, then the cosine and sine of the heading.
    `info` holds `is_success`, `fell`, and `body`, the state that `Navigator.step` takes.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 5}  # noqa: RUF012

    def __init__(
        self,
        robot: str = "ant",
        map: str | Path | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.robot = find_robot(robot)
        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": round(1 / self.robot.info.tick)}
        self._tasks = self._load_tasks(str(map or self.robot.maps[0]))
        self.task = self._tasks[0]
        """The present episode's `grid`, `start`, `goal` and `max_steps`."""
        self._worlds = Worlds(self.robot, [task.blocks for task in self._tasks], count=1)
        self._ticks = 0

        def anything(size: int) -> spaces.Box:
            return spaces.Box(-1e6, 1e6, (size,), np.float64)

        self.observation_space: spaces.Space[Any] = spaces.Dict(
            observation=anything(feature_count(self.robot.info) + 2),
            achieved_goal=anything(2),
            desired_goal=anything(2),
        )
        self.action_space = spaces.Box(-1.0, 1.0, (len(self.robot.info.actuators),), np.float32)

    def _load_tasks(self, name: str) -> list[Task]:
        return load_tasks(name, self.robot, _MAZES, seed=0)

    def _draw_task(self) -> Task:
        return self._tasks[self.np_random.integers(len(self._tasks))]

    def _has_arrived(self, errors: Floats) -> Any:
        return np.abs(errors).max(axis=-1) <= self.robot.info.tolerance

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.task, self._ticks = self._draw_task(), 0
        self._worlds.reset(0, self.task.blocks, self.task.start, self.np_random)
        return self._observe()

    def step(self, action: Floats) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        self._worlds.step(np.array([0]), command_row(self.robot.info, action))
        self._ticks += 1
        observation, info = self._observe()
        goals = observation["achieved_goal"], observation["desired_goal"], info
        reward, ended = float(self.compute_reward(*goals)), bool(self.compute_terminated(*goals))
        return observation, reward, ended, not ended and self._ticks >= self.task.max_steps, info

    def compute_reward(self, achieved_goal: Floats, desired_goal: Floats, info: Any) -> Any:
        """For one transition or a batch."""
        return (self._has_arrived(achieved_goal - desired_goal) & ~_fell(info)) - 1.0

    def compute_terminated(self, achieved_goal: Floats, desired_goal: Floats, info: Any) -> Any:
        return self._has_arrived(achieved_goal - desired_goal) | _fell(info)

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        body = _ComparableBody(**vars(self._worlds.body()))
        position, goal = body.xy[0].copy(), np.array(self.task.goal)
        fell = bool(self._worlds.have_fallen(body)[0])
        observation = {
            "observation": np.concatenate(sense(self.robot.info, body), axis=1)[0],
            "achieved_goal": position,
            "desired_goal": goal,
        }
        arrived = bool(self._has_arrived(position - goal)) and not fell
        return observation, {"is_success": arrived, "fell": fell, "body": body}

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        canvas, robot = Canvas(self.task.grid), self.robot.info
        canvas.disc(np.array(self.task.goal), robot.tolerance, (0.85, 0.1, 0.1))
        canvas.disc(self._worlds.body().xy[0], 2 * robot.footprint, (0.55, 0.27, 0.07))
        return canvas.pixels


class ReachEnv(MazeEnv):
    """The control layer's job alone: on open ground, come within half a cell of a near subgoal."""

    def _load_tasks(self, name: str) -> list[Task]:
        return [open_ground(self.robot, round(_REACH_PATIENCE * self.robot.info.patience))]

    def _draw_task(self) -> Task:
        angle = self.np_random.uniform(0, 2 * math.pi)
        distance = self.np_random.uniform(*_REACH_DISTANCES) * self.robot.info.cell
        x, y = self.task.start
        goal: Point = x + distance * math.cos(angle), y + distance * math.sin(angle)
        return dataclasses.replace(self.task, goal=goal)

    def _has_arrived(self, errors: Floats) -> Any:
        return lengths(errors) <= CONTROL_TOLERANCE * self.robot.info.tolerance


def _fell(info: Any) -> Any:
    if info is None or isinstance(info, dict):
        return np.asarray((info or {}).get("fell", False), dtype=bool)
    return np.array([one.get("fell", False) for one in info], dtype=bool)


for _robot in ROBOTS:
    for _job in ("Maze", "Reach"):
        gymnasium.register(
            f"hide/{_robot.title()}{_job}-v0", f"{__name__}:{_job}Env", kwargs={"robot": _robot}
        )
