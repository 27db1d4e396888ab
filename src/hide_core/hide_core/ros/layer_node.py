"""A layer as a node: a batch of one, driven by messages.

A layer acts on a tick when the one below reports on it, once the simulator's messages for that
tick are in. If its own goal is over too, it says so and waits for a subgoal with the same stamp.
Nothing depends on timing, so the graph gives the same episode as the in-process loop.
"""

import math
import time
from collections import deque
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from hide_core.arrays import Floats
from hide_core.device import pick_device
from hide_core.errors import HideError
from hide_core.layer import Layer, SubgoalLayer
from hide_core.networks import one_thread
from hide_core.protocol import Outcome, Report, Snapshot
from hide_core.robot import RobotInfo
from hide_core.ros import topics
from hide_core.ros.inbox import Inbox
from hide_core.ros.layer_watch import BEAT_PERIOD
from hide_core.ros.messages import body_state, offset_message
from hide_core.ros.node import HideNode
from hide_core.ros.payloads import EpisodeState, Heartbeat, Result, from_json, json_message
from hide_core.run_directory import RunDirectory, policy_path
from hide_core.trainee import Trainee

AnyLayer = TypeVar("AnyLayer", bound=Layer)

WORLD = np.array([0])
"""The batch of one."""


class Wiring(NamedTuple):
    reports: topics.Topic
    """Where the layer below, or the simulator, says that it is done."""
    goals: topics.Topic | None
    decisions: topics.Topic
    joints: bool = False
    """Whether the layer feels `joint_states`, in a robot that has joints to feel."""


class Tick(NamedTuple):
    episode: EpisodeState
    snapshot: Snapshot


class LayerNode(HideNode, Generic[AnyLayer]):
    def __init__(self, kind: type[AnyLayer], wiring: Wiring, resources: ExitStack) -> None:
        super().__init__(kind.name, resources)
        resources.enter_context(one_thread())
        self._kind, self._wiring = kind, wiring
        self._policy = self.parameter("policy", str, "", "Directory that holds this layer's policy")
        self._run = self.parameter("run", str, "", "Directory of a run to train in, not `policy`")
        self._device = pick_device(self.parameter("device", str, "auto", "auto, cpu or cuda"))
        if not (self._policy or self._run):
            raise HideError(f"the {kind.name} node needs a directory as its `policy` parameter")

        self.layer: AnyLayer | None = None
        self.subgoal: Floats | None = None
        """The point of the last decision, while an episode runs."""
        self._trainee: Trainee[AnyLayer] | None = None
        self._robot: RobotInfo | None = None
        self.inbox = Inbox(self)
        self._reports: deque[Result] = deque()
        self._last_report: Result | None = None
        self._awaiting_goal: Tick | None = None
        self._sent: list[tuple[Any, Any, float]] = []
        self._sent_at = 0.0
        self._episode: EpisodeState | None = None
        self.latest: EpisodeState | None = None
        """The last word from the world, which may be ahead of the tick that the layer is at."""
        self._beat_at = 0.0

        self._results = self.advertise(topics.RESULTS[kind.name])
        self._heartbeats = self.advertise(topics.HEARTBEAT)
        self.decisions = self.advertise(wiring.decisions)
        self.listen(topics.ROBOT_INFO, self._on_robot_info)
        self.listen(topics.EPISODE, lambda m: self.on_episode(from_json(m, EpisodeState)))
        joints = topics.JOINT_STATES if wiring.joints else None
        for topic in filter(None, (topics.ODOM, joints, wiring.goals)):
            self.inbox.collect(topic)
        if wiring.reports is not topics.EPISODE:
            self.listen(wiring.reports, lambda m: self._on_report(from_json(m, Result)))
        self.hears_every_tick = wiring.reports is topics.EPISODE

    def is_ready_for(self, episode: EpisodeState) -> bool:
        return self.layer is not None and self.layer.robot.name == episode.robot

    def answer(self, layer: AnyLayer, tick: Tick) -> None:
        """Make the decision for a tick, and send it."""
        offset = layer.decide(tick.snapshot, WORLD)[0]
        self.subgoal = tick.snapshot.body.xy[0] + offset
        self.send(self.decisions, offset_message(offset, tick.episode.stamp))

    def prepare(self, layer: AnyLayer) -> None:
        """Deal with the node's own inputs, ahead of any decision."""

    def is_due(self, tick: Tick) -> bool:
        """Whether a report on this tick calls for the layer at all."""
        return True

    def is_revised(self, tick: Tick) -> bool:
        return self._episode is not None and tick.episode.revision != self._episode.revision

    @property
    def is_training(self) -> bool:
        return bool(self._run)

    @property
    def has_goal(self) -> bool:
        return self.latest is not None and self.latest.outcome == "running"

    def beat(self, objection: str = "", withdraws: bool = False) -> None:
        if self.latest:
            beat = Heartbeat(self._kind.name, self.latest.episode, objection, withdraws)
            self._heartbeats.publish(json_message(beat))
        self._beat_at = time.monotonic()

    def status(self) -> dict[str, str]:
        if self._episode is None:
            state = "waiting for a goal"
        elif self._awaiting_goal:
            state = "waiting for a subgoal"
        else:
            state = self._episode.outcome
        learns = str(bool(self.layer and self.layer.learner)).lower()
        device = self.layer.device if self.layer else self._device
        return {"state": state, "device": str(device), "learning": learns}

    def _on_robot_info(self, message: Any) -> None:
        self._robot = from_json(message, RobotInfo)

    def on_episode(self, episode: EpisodeState) -> None:
        if episode.stamp == self.stamp and episode.code == Outcome.RUNNING and not episode.held:
            # The simulator repeats a tick that goes unanswered, as when a node has just joined.
            for publisher, sent, wait in self._sent:
                if time.monotonic() - self._sent_at >= wait:
                    publisher.publish(sent)
                    self._sent_at = time.monotonic() if wait else self._sent_at
        if episode.stamp < self.latest_heard:  # a new simulator that did not hear of the last
            self.inbox.clear()
        self.latest, self.latest_heard = episode, episode.stamp
        if episode.tick == 0:
            self._beat_at = 0.0  # the world watches only those that it has heard from
        self.inbox.put(topics.EPISODE, episode.stamp, episode)
        if self.hears_every_tick:
            self._on_report(episode)

    def _on_report(self, report: Result) -> None:
        if report != self._last_report:
            self._reports.append(report)
            self._last_report = report

    def work(self, now: float) -> float:
        if self._robot and (self.layer is None or self.layer.robot != self._robot):
            self.layer, self._awaiting_goal, self.subgoal = self.make_layer(self._robot), None, None
        if self.layer and self.has_goal and now - self._beat_at >= BEAT_PERIOD:
            self.beat()
        if self.layer:
            self.prepare(self.layer)
        while self.layer and (self._take_report(self.layer) or self._take_goal(self.layer)):
            pass
        return self._beat_at + BEAT_PERIOD - now if self.layer and self.has_goal else math.inf

    def make_layer(self, robot: RobotInfo) -> AnyLayer:
        if self._run:
            trainee = Trainee(self._kind, RunDirectory(Path(self._run)), robot)
            self._trainee = self.resources.enter_context(closing(trainee))
            return trainee.layer
        path = policy_path(Path(self._policy), self._kind.name)
        return self._kind.load(path, robot, 1, self._device)

    def _take_report(self, layer: AnyLayer) -> bool:
        """Deal with the oldest report whose tick is whole. Those before it never will be."""
        ticks = ((index, self._tick(layer, r.stamp)) for index, r in enumerate(self._reports))
        index, tick = next(((index, tick) for index, tick in ticks if tick), (0, None))
        if tick is None:
            return False
        *_, below = (self._reports.popleft() for _ in range(index + 1))
        if not self.is_due(tick):
            return True
        if self.is_revised(tick):
            layer.withdraw(WORLD)
        self.stamp, self._episode, self._sent = below.stamp, tick.episode, []
        self._awaiting_goal = None

        heard = Report(WORLD, np.array([below.code]), np.array([below.tested]))
        report = layer.observe(tick.snapshot, heard)
        if is_over := len(report.worlds) > 0:
            self.report(Result(self.stamp, Outcome(report.outcome[0]).word, bool(report.tested[0])))
        if tick.episode.code != Outcome.RUNNING:
            self.subgoal = None
            self.follow_up(tick)
        elif is_over:
            self._awaiting_goal = tick
        else:
            self._answer(layer, tick)
        return True

    def _take_goal(self, layer: AnyLayer) -> bool:
        tick, goals = self._awaiting_goal, self._wiring.goals
        if not (tick and goals and (goal := self.inbox.take(goals, self.stamp))):
            return False
        if not math.isfinite(goal.vector.x + goal.vector.y):
            self.warn(f"ignoring {goals.name}: it is not finite")
            return False
        assert isinstance(layer, SubgoalLayer)
        self._awaiting_goal = None
        layer.assign(tick.snapshot, WORLD, np.array([[goal.vector.x, goal.vector.y]]))
        self._answer(layer, tick)
        return True

    def _tick(self, layer: AnyLayer, stamp: int) -> Tick | None:
        needed = [topics.EPISODE, topics.ODOM]
        if self._wiring.joints and layer.robot.needs_joints:
            needed.append(topics.JOINT_STATES)
        if not all(self.inbox.has(topic, stamp) for topic in needed):
            return None
        episode, odometry, *joints = (self.inbox.get(topic, stamp) for topic in needed)
        if not self.is_ready_for(episode):
            return None
        body = body_state(odometry, joints[0] if joints else None, layer.robot.joints)
        return Tick(episode, Snapshot(body, np.array([episode.tick]), np.array([episode.code])))

    def _answer(self, layer: AnyLayer, tick: Tick) -> None:
        self.answer(layer, tick)
        self.outputs += 1
        self.follow_up(tick)

    def follow_up(self, tick: Tick) -> None:
        """What can wait until the graph has its answer."""
        self.show()
        if self._trainee:
            self._trainee.advance(tick.episode.steps)

    def report(self, result: Result) -> None:
        self.send(self._results, json_message(result))

    def send(self, publisher: Any, message: Any, resend_after: float = 0.0) -> None:
        """Publish a message that is sent again if the simulator repeats the tick."""
        publisher.publish(message)
        self._sent.append((publisher, message, resend_after))
        self._sent_at = time.monotonic()
