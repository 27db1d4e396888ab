"""The goals of a training run's episodes."""

import dataclasses
import functools

import numpy as np

from hide_core.arrays import Ints
from hide_core.errors import HideError
from hide_core.grid import Grid
from hide_core.run_directory import RunDirectory
from hide_sim.arena import Schedule
from hide_sim.robots import Robot
from hide_sim.task import Task

_GOALS = 4096
_SPREAD = 0.4  # blocks, about a block's centre: the paper's 1.6 m
_STREAM = 20  # the layers' generators take 10 to 12


def training_schedule(run: RunDirectory, robot: Robot, first: int) -> Schedule:
    """A run's episodes from number `first` on."""
    schedule = Schedule.of_run(run, robot, first)
    if run.settings.goals == "fixed" or run.settings.layers == "control":
        return schedule
    rng, tasks = np.random.default_rng([run.settings.seed, 0, _STREAM]), schedule.tasks
    drawn = [
        with_random_goal(tasks[index % len(tasks)], robot.info.tolerance, rng)
        for index in range(_GOALS)
    ]
    return dataclasses.replace(schedule, tasks=drawn)


@functools.lru_cache(maxsize=1)
def _free_blocks(blocks: Grid) -> Ints:
    return np.argwhere(~blocks.blocked)[:, ::-1]


def with_random_goal(task: Task, tolerance: float, rng: np.random.Generator) -> Task:
    """The task with a goal in any free block, but not one that is met at the start."""
    cells = (
        rng.choice(_free_blocks(task.blocks), 64) + 0.5 + rng.uniform(-_SPREAD, _SPREAD, (64, 2))
    )
    for x, y in task.blocks.to_metres(cells).tolist():
        if max(abs(x - task.start[0]), abs(y - task.start[1])) > tolerance:
            return dataclasses.replace(task, goal=(x, y))
    raise HideError(f"{task.map} has too little room for random goals; use --goals fixed")
