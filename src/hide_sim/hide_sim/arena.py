"""Episodes in a batch of worlds: it starts them, referees them and keeps their records."""

import dataclasses
import sys
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hide_core.arrays import Floats, Ints, Point
from hide_core.protocol import IDLE, RUNNING, Outcome, Snapshot
from hide_core.record import EpisodeRecord
from hide_core.run_directory import RunDirectory
from hide_core.settings import TrainSettings
from hide_sim.robots import Robot
from hide_sim.task import Task, load_tasks, open_ground
from hide_sim.world import Worlds

_TRAINING_MAZES = 1000
_TRAINING_MAZE_SEEDS = 2**63  # past every seed that evaluation accepts


@dataclass(frozen=True)
class Schedule:
    """Which episodes to run. Each one's task and reset noise follow from its number alone."""

    tasks: Sequence[Task]
    seed: int
    numbers: range
    training: bool = False
    """Training draws its resets from another stream than evaluation, whatever the seeds."""

    @classmethod
    def of_run(cls, run: RunDirectory, robot: Robot, first: int) -> "Schedule":
        """A training run's episodes from number `first` on."""
        tasks = training_tasks(run.map, robot, run.settings)
        return cls(tasks, run.settings.seed, range(first, sys.maxsize), training=True)


def training_tasks(name: str, robot: Robot, settings: TrainSettings) -> list[Task]:
    if settings.layers == "control":
        return [open_ground(robot, settings.episode_steps)]
    seed = settings.seed + _TRAINING_MAZE_SEEDS
    return load_tasks(name, robot, _TRAINING_MAZES, seed, max_steps=settings.episode_steps)


class Arena:
    """Call `step` after each `snapshot`. A world whose episode ends takes the next one."""

    def __init__(self, robot: Robot, schedule: Schedule, worlds: int, threads: int = 1) -> None:
        self.robot = robot
        self.worlds = Worlds(robot, [task.blocks for task in schedule.tasks], worlds, threads)
        self.tasks = [schedule.tasks[0]] * worlds
        """The task of each world's latest episode."""
        self.numbers = [0] * worlds
        self.trails: list[list[list[float]]] = [[] for _ in range(worlds)]
        """Each world's positions since its episode began."""
        self._schedule = schedule
        self._waiting = schedule.numbers
        self._goals = np.zeros((worlds, 2))
        self._limits = np.zeros(worlds, dtype=int)
        self._ticks = np.zeros(worlds, dtype=int)
        self._wall_ticks = np.zeros(worlds, dtype=int)
        self._outcome = np.full(worlds, Outcome.IDLE)
        self._endings = np.full(worlds, Outcome.RUNNING)
        self._records: list[EpisodeRecord] = []
        self.snapshot: Snapshot
        self._referee(np.flatnonzero([self._begin_next(world) for world in range(worlds)]))

    @property
    def is_idle(self) -> bool:
        """Whether the schedule has run out and every ending has been shown."""
        return bool((self._outcome == IDLE).all())

    @property
    def has_more(self) -> bool:
        """Whether the schedule holds episodes that have not begun."""
        return bool(self._waiting)

    def step(self, commands: Floats) -> None:
        """Apply a row of `commands` in each running world, and refill those that have ended."""
        is_running = self._outcome == RUNNING
        (running,) = is_running.nonzero()
        if np.count_nonzero(self._endings):
            commands = np.where(self._endings[:, None], 0.0, commands)
        self.worlds.step(running, commands.take(running, axis=0))
        self._ticks += is_running
        self._wall_ticks += self.worlds.touching_walls() & is_running
        if len(running) < len(is_running):
            for world in np.flatnonzero(~is_running & (self._outcome != IDLE)).tolist():
                is_running[world] = self._begin_next(world)
        self._referee(is_running.nonzero()[0])

    def end(self, world: int, outcome: Outcome) -> None:
        """End a running episode with the next step, in which the robot gets no command."""
        self._endings[world] = outcome

    def redirect(self, world: int, task: Task, is_reset: bool = False) -> None:
        """Begin an unscheduled episode, at the task's start if it is a reset or the robot fell."""
        if is_reset or self.worlds.have_fallen(self.snapshot.body)[world]:
            self.worlds.reset(world, task.blocks, task.start, self._rng(self.numbers[world] + 1))
        self._begin(world, task, self.numbers[world] + 1)
        self._referee(np.array([world]))

    def place(self, world: int, point: Point, yaw: float) -> None:
        """Stand the robot somewhere else. A running episode goes on from there, at tick 0."""
        task, number = self.tasks[world], self.numbers[world]
        self.worlds.reset(world, task.blocks, point, self._rng(number), yaw)
        self._begin(world, task, number)
        if self._outcome[world] == Outcome.RUNNING:
            self._referee(np.array([world]))
        else:
            self.snapshot = dataclasses.replace(self.snapshot, body=self.worlds.body())
            self.trails[world].append(list(point))

    def take_records(self) -> list[EpisodeRecord]:
        """The episodes that have ended since the last call."""
        records, self._records = self._records, []
        return records

    def _rng(self, number: int) -> np.random.Generator:
        return np.random.default_rng([self._schedule.seed, number, 1 + self._schedule.training])

    def _begin_next(self, world: int) -> bool:
        if not self._waiting:
            self._outcome[world] = Outcome.IDLE
            return False
        number, self._waiting = self._waiting[0], self._waiting[1:]
        task = self._schedule.tasks[number % len(self._schedule.tasks)]
        self.worlds.reset(world, task.blocks, task.start, self._rng(number))
        self._begin(world, task, number)
        return True

    def _begin(self, world: int, task: Task, number: int) -> None:
        self.tasks[world], self.numbers[world], self.trails[world] = task, number, []
        self._goals[world], self._limits[world] = task.goal, task.max_steps
        self._ticks[world] = self._wall_ticks[world] = 0
        self._endings[world] = Outcome.RUNNING

    def _referee(self, worlds: Ints) -> None:
        body = self.worlds.body()
        outcome = self._endings.copy()
        outcome[(self._ticks >= self._limits) & (outcome == RUNNING)] = Outcome.MISSED.value
        error = np.abs(body.xy - self._goals).max(axis=1)
        outcome[error <= self.robot.info.tolerance] = Outcome.REACHED.value
        outcome[self.worlds.have_fallen(body)] = Outcome.FALLEN.value
        self._outcome[worlds] = outcome = outcome[worlds]
        self.snapshot = Snapshot(body, self._ticks.copy(), self._outcome.copy())
        positions = body.xy.tolist()
        for world in worlds.tolist():
            self.trails[world].append(positions[world])
        for world in worlds[outcome != RUNNING].tolist():
            self._record(world)

    def _record(self, world: int) -> None:
        task, outcome = self.tasks[world], Outcome(self._outcome[world])
        self._records.append(
            EpisodeRecord(
                map=task.map,
                episode=self.numbers[world],
                goal=task.goal,
                success=outcome == Outcome.REACHED,
                outcome=outcome.word,
                steps=int(self._ticks[world]),
                wall_contacts=int(self._wall_ticks[world]),
                xy=self.trails[world],
            )
        )
