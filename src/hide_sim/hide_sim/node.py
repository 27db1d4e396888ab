"""The simulator's node. It applies exactly one command per tick, and waits for it."""

import dataclasses
import math
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import msgspec
import numpy as np

from hide_core.arrays import Floats, Point
from hide_core.protocol import RUNNING, Outcome
from hide_core.ros import topics
from hide_core.ros.goal_desk import Goal, GoalDesk
from hide_core.ros.layer_watch import BEAT_PERIOD, LayerWatch
from hide_core.ros.messages import point_on_map
from hide_core.ros.node import HideNode
from hide_core.run_directory import RunDirectory
from hide_sim.arena import Arena, Schedule
from hide_sim.node_controls import Controls
from hide_sim.node_inputs import CommandInbox, EarlierClock
from hide_sim.node_outputs import SimOutputs
from hide_sim.places import Places
from hide_sim.robots import Robot, find_robot
from hide_sim.task import load_tasks
from hide_sim.viewer import Viewer

if TYPE_CHECKING:
    from hide_core.progress import Progress

_REPEAT_AFTER = 0.25  # seconds of silence before a tick is sent again, for nodes that joined late
_REPEAT_AT_START, _START_TIME = 0.05, 10.0  # each layer may miss a first tick as it joins
_STOP_PATIENCE = 2.0


class SimNode(HideNode):
    def __init__(self, resources: ExitStack) -> None:
        super().__init__("sim", resources)
        robot = find_robot(self.parameter("robot", str, "ant", "A robot's name, or its file"))
        self._progress: Progress | None = None
        self._arena = Arena(robot, self._schedule(robot), worlds=1)
        speed = self.parameter("speed", float, 1.0, "Multiple of real time; 0 is unpaced")
        self._period = robot.info.tick / speed if speed > 0 else 0.0
        self._stays = self.parameter("stay", bool, True, "Wait for goals after the last episode")
        self._is_held = self.parameter("await_recorder", bool, False, "Wait for `recorder/ready`")
        self._records: IO[bytes] | None = None
        if path := self.parameter("records", str, "", "File for a JSON line on each episode"):
            self._records = resources.enter_context(Path(path).open("ab", buffering=0))  # noqa: SIM115
        self._viewer: Viewer | None = None
        if self.parameter("viewer", bool, False, "Open MuJoCo's window"):
            self._viewer = resources.enter_context(closing(Viewer(self._arena)))

        self._outputs = SimOutputs(self, self._arena)
        self._inbox = CommandInbox(self, robot.info)
        self._earlier: EarlierClock | None = EarlierClock(self)
        self._desk = GoalDesk(self, lambda message: point_on_map(message.header, message.pose))
        self._desk.is_quiet = bool(self._records or self._progress)
        self._watch = LayerWatch(self)
        self._controls = Controls(self, self._desk, self._check_start)
        self._scheduled = self._arena.tasks[0]
        self._no_commands = np.zeros((1, len(robot.info.actuators)))
        self._steps = self._progress.steps if self._progress else 0
        self._due = self._sent_at = self._began_at = 0.0
        self._objection = ""
        self.listen(topics.RECORDER_READY, self._on_recorder_ready)

    def _schedule(self, robot: Robot) -> Schedule:
        if directory := self.parameter("run", str, "", "Directory of a run to take episodes from"):
            # These load matplotlib and torch, which only training needs.
            from hide_core.curve_picture import draw_curves
            from hide_core.progress import Progress

            run = RunDirectory(Path(directory))
            self.resources.callback(draw_curves, run)
            self._progress = self.resources.enter_context(closing(Progress(run)))
            return Schedule.of_run(run, robot, self._progress.episodes)
        name = self.parameter("map", str, robot.maps[0], "A built-in map, or a map file")
        seed = self.parameter(
            "seed", int, 0, "Decides the resets, mazes and drawn starts and goals"
        )
        episodes = self.parameter("episodes", int, 1, "How many episodes to run")
        limit = self.parameter("max_steps", int, 0, "Ticks per episode; 0 takes the map's limit")
        start, goal = (
            self.parameter(end, Point | None, None, f"The {end}'s x and y, in place of the map's")
            for end in ("start", "goal")
        )
        boxes = self.parameter("obstacles", list[float] | None, None, "Unmapped boxes: x, y, side")
        tasks = load_tasks(name, robot, episodes, seed, start, goal, limit or None, boxes or ())
        return Schedule(tasks, seed, range(episodes))

    @property
    def _is_running(self) -> bool:
        return bool(self._arena.snapshot.outcome[0] == RUNNING)

    def _on_recorder_ready(self, _: object) -> None:
        self._is_held = False

    def _check_start(self, point: Point) -> None:
        task, robot = self._arena.tasks[0], self._arena.robot.info
        Places(task.blocks, robot).check("the pose", point, robot.footprint, task.map)

    def work(self, now: float) -> float:
        if self._earlier:
            return self._start(self._earlier, now)
        if self._controls.new_pose:
            self._arena.place(0, *self._controls.new_pose)
            self._controls.new_pose = None
            self._begin_tick()
        elif self._is_running and self._desk.ending and not self._is_held:
            self._arena.end(0, self._desk.ending.outcome)
            self._step(self._no_commands, now)
        elif self._is_running:
            return self._run(now)
        elif self._is_held or self._awaits_stop(now) or not self._move_on():
            return self._repeat(now)
        return 0.0

    def _start(self, earlier: EarlierClock, now: float) -> float:
        if earlier.is_known(now):
            self._earlier, self.stamp = None, earlier.stamp
            self._outputs.replaces_a_robot = earlier.stamp > 0
            self._begin_episode(Goal(self._scheduled.goal))
        return 0.02

    def _run(self, now: float) -> float:
        """Step, if the tick has been answered, its time has come, and nothing holds it."""
        controls = self._controls
        is_paused = controls.is_paused and not controls.ticks_allowed
        objection = self._watch.objection(now) or ("paused" if is_paused else "")
        if objection != self._objection:
            self._objection = objection
            if objection:
                self._publish()
        if objection or self._is_held or self._inbox.commands is None:
            return min(self._repeat(now), BEAT_PERIOD)
        if now < self._due:
            return min(self._repeat(now), self._due - now)
        controls.ticks_allowed -= controls.is_paused
        self._step(self._inbox.commands, now)
        return BEAT_PERIOD if self._is_running else 0.0

    def _awaits_stop(self, now: float) -> bool:
        """An ending is answered with a stop, which with no stamp would pass for the next start."""
        unanswered = self._inbox.is_unstamped and self._inbox.commands is None
        return unanswered and now - self._began_at < _STOP_PATIENCE

    def _repeat(self, now: float) -> float:
        is_starting = self._is_running and not self._steps and now - self._began_at < _START_TIME
        period = _REPEAT_AT_START if is_starting else _REPEAT_AFTER
        if now - self._sent_at >= period:
            self._publish()
        return self._sent_at + period - now

    def _step(self, commands: Floats, now: float) -> None:
        # Keeping to the schedule holds the rate; after a stall it starts afresh, with no rush.
        self._due = (self._due if 0 <= now - self._due < self._period else now) + self._period
        self._arena.step(commands)
        self._steps += 1
        self._begin_tick()

    def _move_on(self) -> bool:
        """Begin the next episode, if there is one. Until there is, time stands still."""
        arena, goal = self._arena, self._desk.waiting
        if self._controls.wants_reset:
            self._controls.wants_reset, goal = False, Goal(self._scheduled.goal)
            arena.redirect(0, self._scheduled, is_reset=True)
        elif goal:
            # A client's goal has no step limit: the planner gives up when the robot is stuck.
            (x, y), task = arena.trails[0][-1], arena.tasks[0]
            task = dataclasses.replace(task, start=(x, y), goal=goal.point, max_steps=sys.maxsize)
            arena.redirect(0, task)
        elif arena.has_more:
            arena.step(self._no_commands)
            self._scheduled, goal = arena.tasks[0], Goal(arena.tasks[0].goal)
        else:
            self.is_finished = not self._stays
            return False
        self._begin_episode(goal)
        return True

    def _begin_episode(self, goal: Goal) -> None:
        self._desk.begin(goal)
        if self._desk.waiting:  # it came while the simulator was starting, or with a reset
            self._desk.end(Outcome.INTERRUPTED, "a new goal took its place")
        self._watch.begin(self._arena.numbers[0])
        self._begin_tick()

    def _begin_tick(self) -> None:
        self.stamp += math.floor(self._arena.robot.info.tick * 1e9 + 0.5)
        self._inbox.commands, self._began_at, self._objection = None, time.monotonic(), ""
        self.outputs += 1
        self._outputs.publish_tick(self.stamp, self._steps, self._watch.revision)
        self._sent_at = time.monotonic()
        self.show()
        records = self._arena.take_records()
        for record in records:
            self._desk.finish(Outcome[record.outcome.upper()])
            if self._records:
                self._records.write(msgspec.json.encode(record) + b"\n")
        if self._progress:
            self._progress.advance(self._steps - self._progress.steps, records)
            self.is_finished = self._progress.is_done

    def _publish(self) -> None:
        self._outputs.repeat_tick(self._objection)
        self._sent_at = time.monotonic()

    def show(self) -> None:
        if self._earlier:
            return
        self._outputs.publish_markers(self.stamp)
        if self._viewer:
            self._viewer.refresh()

    def status(self) -> dict[str, str]:
        state = (self._objection or "running") if self._is_running else "waiting for a goal"
        return {"state": state, "device": "cpu", "last_ending": self._desk.last_ending}

    def wind_down(self, executor: Any) -> None:
        if self._desk.active:
            self._desk.drop_all(Outcome.INTERRUPTED, "")
            self._desk.finish(Outcome.INTERRUPTED)
        self._outputs.flush()  # the last tick must reach the others before this process goes
