"""The Python API. Keyword arguments are the command line's flags."""

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np

from hide_bringup import jobs
from hide_bringup.options import EpisodeOptions, EvalOptions, PlanOptions, PolicyOptions
from hide_bringup.planning import Plan, find_plan
from hide_bringup.policies import stacker
from hide_bringup.runs import training_options
from hide_core.arrays import Floats, Point
from hide_core.body import BodyState
from hide_core.errors import HideError, unknown
from hide_core.grid import Grid
from hide_core.protocol import Outcome, Snapshot
from hide_core.record import Summary
from hide_core.yaml_file import checked
from hide_sim.arena import Arena, Schedule
from hide_sim.gym_env import command_row
from hide_sim.places import Places
from hide_sim.robots import find_robot
from hide_sim.task import load_tasks


class Navigator:
    """The three layers for one robot: its state in, its motor commands out.

    Takes `policy`, `planner`, `interface`, `control`, `safety_mask` and `device`.
    """

    def __init__(self, robot: str = "ant", **options: Any) -> None:
        self.hierarchy = stacker(_filled(PolicyOptions(robot=robot), options))(1)
        self.robot = self.hierarchy.control.robot
        self._grid: Grid | None = None
        self._ticks: int | None = None

    def set_goal(self, grid: Grid, goal: Point) -> None:
        """Head for `goal`, in metres on `grid`, from the next step on."""
        goal = float(goal[0]), float(goal[1])
        Places(grid, self.robot).check("goal", goal, 0.0, "the map")
        # The planner keeps its work on a grid, and the caller may edit this one in place.
        if not (self._grid and self._grid.has_same_ground(grid)):
            self._grid = Grid(grid.blocked.astype(bool), grid.resolution, grid.origin, grid.yaw)
        self.hierarchy.planner.aim(0, self._grid, goal)
        self._ticks = 0

    def step(self, body: BodyState) -> Floats:
        """One command from -1 to 1 for each of `robot.actuators`. Call it once per tick.

        Raises `GoalError` if there is no path, or once a stuck robot has been given up.
        """
        if self._ticks is None:
            raise HideError("there is no goal yet; call set_goal first")
        if not all(np.isfinite(values).all() for values in vars(body).values()):
            raise HideError("the robot's state holds a value that is not finite")
        snapshot = Snapshot(body, np.array([self._ticks]), np.array([Outcome.RUNNING]))
        self._ticks += 1
        commands = self.hierarchy.step(snapshot)[0]
        if failure := self.hierarchy.planner.failures.get(0):
            raise failure
        return commands


class Simulation:
    """One episode in MuJoCo: the first that `hide eval` runs with the same arguments."""

    def __init__(
        self,
        robot: str = "ant",
        map: str | Path | None = None,
        seed: int = 0,
        start: Point | None = None,
        goal: Point | None = None,
        max_steps: int | None = None,
    ) -> None:
        asked = checked(EpisodeOptions(seed=seed, start=start, goal=goal, max_steps=max_steps))
        simulated, ends = find_robot(robot), (asked.start, asked.goal, asked.max_steps)
        (task,) = load_tasks(str(map or simulated.maps[0]), simulated, 1, asked.seed, *ends)
        self.grid, self.goal = task.grid, task.goal
        self._arena = Arena(simulated, Schedule([task], asked.seed, range(1)), worlds=1)

    @property
    def body(self) -> BodyState:
        return self._arena.snapshot.body

    @property
    def ticks(self) -> int:
        return int(self._arena.snapshot.ticks[0])

    @property
    def outcome(self) -> str:
        """running, reached, missed (the step limit) or fallen."""
        return Outcome(self._arena.snapshot.outcome[0]).word

    def step(self, commands: Floats) -> None:
        if self.outcome != "running":
            raise HideError(f"the episode is over ({self.outcome}); make a new Simulation")
        self._arena.step(command_row(self._arena.robot.info, commands))


def evaluate(robot: str = "ant", map: str | Path | None = None, **options: Any) -> Summary:
    """Run `hide eval` on one map."""
    maps = (str(map or find_robot(robot).maps[0]),)
    (records,) = jobs.evaluate_maps(_filled(EvalOptions(robot=robot, map=maps), options))
    return Summary.of(records)


def plan(robot: str = "ant", map: str | Path | None = None, **options: Any) -> Plan:
    """Run `hide plan`."""
    return find_plan(_filled(PlanOptions(robot=robot, map=str(map) if map else None), options))


def train(out: str | Path, *, quiet: bool = False, **options: Any) -> Path:
    """Run `hide train`, and return the run's directory, which will do as a `policy`."""
    asked = training_options(lambda defaults: _filled(defaults, {"out": Path(out)} | options))
    return jobs.train_run(asked, quiet).path


def _filled(defaults: Any, options: dict[str, Any]) -> Any:
    return checked(_merged(defaults, options, ""))


def _merged(defaults: Any, options: dict[str, Any], prefix: str) -> Any:
    """A dict in place of a group of settings changes only those that it names."""
    names = {field.name for field in dataclasses.fields(defaults)} - {"json", "trace"}
    changes = dict(options)
    for name, value in options.items():
        if name not in names:
            raise unknown("option", f"{prefix}{name}", [prefix + known for known in names])
        if isinstance(value, dict) and dataclasses.is_dataclass(group := getattr(defaults, name)):
            changes[name] = _merged(group, value, f"{prefix}{name}.")
    return dataclasses.replace(defaults, **changes)
