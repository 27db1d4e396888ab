"""The simulator's node. It applies exactly one command per tick, and waits for it."""

import dataclasses
import math
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np
from geometry_msgs.msg import PoseStamped

from hide_core.arrays import Floats, Point
from hide_core.errors import HideError
from hide_core.progress import Progress
from hide_core.protocol import Outcome
from hide_core.ros import topics
from hide_core.ros.messages import FRAME
from hide_core.ros.node import HideNode
from hide_core.run_directory import RunDirectory
from hide_sim.arena import Arena, Schedule
from hide_sim.node_inputs import CommandInbox, EarlierClock
from hide_sim.node_outputs import SimOutputs
from hide_sim.robots import Robot, find_robot
from hide_sim.task import Task, load_tasks, step_limit
from hide_sim.viewer import Viewer

_REPEAT_AFTER = 0.25  # seconds of silence before a tick is sent again, for nodes that joined late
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
        self._new_goal: Point | None = None
        self._steps = self._progress.steps if self._progress else 0
        self._due = self._sent_at = self._began_at = 0.0
        self._last_ending = "none"
        self.listen(topics.GOAL_POSE, self._on_goal)
        self.listen(topics.RECORDER_READY, self._on_recorder_ready)

    def _schedule(self, robot: Robot) -> Schedule:
        if directory := self.parameter("run", str, "", "Directory of a run to take episodes from"):
            from hide_core.curve_picture import draw_curves  # matplotlib is slow to load

            run = RunDirectory(Path(directory))
            self.resources.callback(draw_curves, run)
            self._progress = self.resources.enter_context(closing(Progress(run)))
            return Schedule.of_run(run, robot, self._progress.episodes)
        name = self.parameter("map", str, robot.maps[0], "A built-in map, or a maze file")
        seed = self.parameter("seed", int, 0, "Decides the reset noise and the random mazes")
        episodes = self.parameter("episodes", int, 1, "How many episodes to run")
        limit = self.parameter("max_steps", int, 0, "Ticks per episode; 0 takes the map's limit")
        start, goal = (
            self.parameter(end, Point | None, None, f"The {end}'s x and y, in place of the map's")
            for end in ("start", "goal")
        )
        tasks = load_tasks(name, robot, episodes, seed, start, goal, limit or None)
        return Schedule(tasks, seed, range(episodes))

    @property
    def _is_running(self) -> bool:
        return bool(self._arena.snapshot.outcome[0] == Outcome.RUNNING)

    def _on_goal(self, message: PoseStamped) -> None:
        if message.header.frame_id not in (FRAME, ""):
            raise HideError(f"its frame is '{message.header.frame_id}'; send goals in '{FRAME}'")
        goal = message.pose.position.x, message.pose.position.y
        self._task_for(goal)
        self._new_goal = goal

    def _on_recorder_ready(self, _: object) -> None:
        self._is_held = False

    def _task_for(self, goal: Point) -> Task:
        task, (x, y) = self._arena.tasks[0], self._arena.trails[0][-1]
        limit = step_limit(task.blocks, (x, y), goal, self._arena.robot.info, task.map)
        return dataclasses.replace(task, start=(x, y), goal=goal, max_steps=limit)

    def work(self, now: float) -> float:
        if self._earlier:
            return self._start(self._earlier, now)
        if self._is_held:
            return self._repeat(now)
        if self._is_running and self._inbox.commands is not None:
            if now < self._due:
                return self._due - now
            self._step(self._inbox.commands, now)
        elif not (self._is_running or self._awaits_stop(now)) and self._move_on():
            self._begin_tick()
        else:
            return self._repeat(now)
        return _REPEAT_AFTER if self._is_running else 0.0

    def _start(self, earlier: EarlierClock, now: float) -> float:
        if earlier.is_known(now):
            self._earlier, self.stamp = None, earlier.stamp
            self._outputs.replaces_a_robot = earlier.stamp > 0
            self._begin_tick()
        return 0.02

    def _awaits_stop(self, now: float) -> bool:
        """An ending is answered with a stop, which with no stamp would pass for the next start."""
        unanswered = self._inbox.is_unstamped and self._inbox.commands is None
        return unanswered and now - self._began_at < _STOP_PATIENCE

    def _repeat(self, now: float) -> float:
        if now - self._sent_at >= _REPEAT_AFTER:
            self._publish()
        return self._sent_at + _REPEAT_AFTER - now

    def _step(self, commands: Floats, now: float) -> None:
        # Keeping to the schedule holds the rate; after a stall it starts afresh, with no rush.
        self._due = (self._due if now - self._due < self._period else now) + self._period
        self._arena.step(commands)
        self._steps += 1
        if self._new_goal:
            self._arena.interrupt(0)
        self._begin_tick()

    def _move_on(self) -> bool:
        """Begin the next episode, if there is one. Until there is, time stands still."""
        if self._new_goal:
            goal, self._new_goal = self._new_goal, None
            self._arena.redirect(0, self._task_for(goal))
        elif self._arena.has_more:
            self._arena.step(np.zeros((1, len(self._arena.robot.info.actuators))))
        else:
            self.is_finished = not self._stays
            return False
        return True

    def _begin_tick(self) -> None:
        self.stamp += math.floor(self._arena.robot.info.tick * 1e9 + 0.5)
        self._inbox.commands, self._began_at = None, time.monotonic()
        self.outputs += 1
        self._publish()
        self.show()
        records = self._arena.take_records()
        for record in records:
            self._last_ending = record.outcome
            if self._records:
                self._records.write(msgspec.json.encode(record) + b"\n")
            elif not self._progress:
                self.get_logger().info(
                    f"goal {record.goal}: {record.outcome} at tick {record.steps}"
                )
        if self._progress:
            self._progress.advance(self._steps - self._progress.steps, records)
            self.is_finished = self._progress.is_done

    def _publish(self) -> None:
        self._outputs.publish_tick(self.stamp, self._steps)
        self._sent_at = time.monotonic()

    def show(self) -> None:
        if self._earlier:
            return
        self._outputs.publish_markers(self.stamp)
        if self._viewer:
            self._viewer.refresh()

    def status(self) -> dict[str, str]:
        state = "running" if self._is_running else "waiting for a goal"
        return {"state": state, "device": "cpu", "last_ending": self._last_ending}

    def wind_down(self, executor: Any) -> None:
        if self.is_finished:  # the last tick must reach the others before this process goes
            self._outputs.flush()
