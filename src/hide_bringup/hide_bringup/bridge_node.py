"""Stands in for the simulator on a real base: it makes the ticks, and guards `cmd_vel`."""

import dataclasses
import math
import time
from contextlib import ExitStack
from typing import Any

import numpy as np
from geometry_msgs.msg import TwistStamped
from visualization_msgs.msg import MarkerArray

from hide_bringup.bridge_node_inputs import RobotInputs
from hide_bringup.graph import BRIDGED, wheeled_robot
from hide_core.protocol import Outcome
from hide_core.ros import messages, payloads, topics
from hide_core.ros.cmd_vel import cmd_vel_topic, twist_message
from hide_core.ros.goal_desk import GoalDesk
from hide_core.ros.layer_watch import SILENCE, LayerWatch
from hide_core.ros.markers import ball_marker, goal_marker
from hide_core.ros.node import HideNode, deliver

_POLL = 0.05  # seconds between looks at the watchdogs
_REPEAT_AFTER = 0.2


class BridgeNode(HideNode):
    """A tick is sent when the last has been answered and its time has come, as in the simulator."""

    def __init__(self, resources: ExitStack) -> None:
        super().__init__("bridge", resources)
        self._robot = wheeled_robot(
            self.parameter("robot", str, "rover", "A robot's name, or its file")
        )
        self._patience = self.parameter(
            "give_up_after", float, 60.0, "Seconds of standing still after which a goal is given up"
        )
        self._inputs = RobotInputs(self)
        self._desk = GoalDesk(self, self._inputs.locate)
        self._watch = LayerWatch(self)
        self._cmd_vel_topic = cmd_vel_topic(self)
        self._cmd_vel = self.advertise(self._cmd_vel_topic)
        self._odom, self._scans = (
            self.advertise(topic._replace(name=BRIDGED[topic.name]))
            for topic in (topics.ODOM, topics.SCAN)
        )
        self._episodes = self.advertise(topics.EPISODE)
        self._markers = self.advertise(topics.MARKERS)
        self.advertise(topics.ROBOT_INFO).publish(payloads.json_message(self._robot.info))
        base = payloads.Base(is_stamped=self._cmd_vel_topic.type is TwistStamped)
        self.advertise(topics.BASE).publish(payloads.json_message(base))
        self.listen(topics.Topic(BRIDGED["cmd_vel"], TwistStamped), self._on_command)

        self._state: payloads.EpisodeState | None = None
        self._odometry: Any = None
        self._command: Any = None
        self._is_answered = False
        self._objection = ""
        self._began_at = self._due = self._sent_at = self._moved_at = 0.0

    def _on_command(self, message: TwistStamped) -> None:
        if messages.stamp_of(message) == self.stamp and not self._is_answered:
            self._command = message.twist

    def work(self, now: float) -> float:
        desk = self._desk
        if desk.active and desk.ending:
            self._end(desk.ending.outcome, now)
        elif desk.active:
            return self._drive(now)
        elif desk.waiting:
            desk.begin(desk.waiting)
            self._moved_at = now
            if fault := self._inputs.fault(now):
                desk.end(Outcome.REFUSED, fault)
                desk.finish(Outcome.REFUSED)
            else:
                self._tick(now, is_first=True)
        else:
            return math.inf
        return 0.0

    def _drive(self, now: float) -> float:
        is_late = not self._is_answered and now - self._began_at > SILENCE
        fault = self._inputs.fault(now) or self._watch.objection(now)
        objection = fault or ("the layers do not answer" if is_late else "")
        if self._command is not None:
            speed, turn = self._command.linear.x, self._command.angular.z
            self._command, self._is_answered = None, True
            if not math.isfinite(speed + turn):
                objection = "a command is not finite"
            elif not objection:
                self._send(speed, turn)
                self._moved_at = now
        if objection and objection != self._objection:
            self.warn(f"stopping: {objection}")
            self._send(0, 0)
        self._objection = objection
        if objection and now - self._moved_at > self._patience:
            self._desk.end(Outcome.NO_PROGRESS, objection)
            return 0.0
        if self._is_answered and not fault:
            if now >= self._due:
                self._tick(now)
            return min(self._due - now, _POLL)
        if now - self._sent_at >= _REPEAT_AFTER:  # for a node that has just started
            self._publish(now)
            if objection:
                self._send(0, 0)
        return _POLL

    def _tick(self, now: float, is_first: bool = False) -> None:
        assert self._desk.active is not None
        robot, body, goal = self._robot.info, self._inputs.body(), self._desk.active.point
        last, scan = self._state, self._inputs.take_scan()
        self._due = (self._due if 0 <= now - self._due < robot.tick else now) + robot.tick
        self._advance(now)
        self._odometry = messages.odometry_message(body, self.stamp)
        self._state = payloads.EpisodeState(
            self.stamp,
            Outcome.RUNNING.word,
            episode=last.episode + is_first if last else 0,
            tick=last.tick + 1 if last and not is_first else 0,
            position=tuple(body.xy[0].tolist()),
            goal=goal,
            map_stamp=0,
            robot=robot.name,
            steps=last.steps + 1 if last else 0,
            revision=self._watch.revision,
            scanner=scan[1] if scan else None,
        )
        if is_first:
            self._watch.begin(self._state.episode)
        if self._robot.has_fallen(body)[0]:
            self._end(Outcome.FALLEN, now)
        elif np.abs(body.xy[0] - goal).max() <= robot.tolerance:
            self._end(Outcome.REACHED, now)
        else:
            if scan:
                scan[0].header.stamp = self._odometry.header.stamp
                self._scans.publish(scan[0])
            self._publish(now)

    def _advance(self, now: float) -> None:
        self.stamp = max(self.stamp + 1, self.get_clock().now().nanoseconds)
        self._command, self._is_answered, self._began_at = None, False, now
        self.outputs += 1

    def _end(self, outcome: Outcome, now: float) -> None:
        assert self._state is not None
        self._send(0, 0)
        self._advance(now)
        self._state = dataclasses.replace(self._state, stamp=self.stamp, outcome=outcome.word)
        self._odometry.header.stamp, self._objection = messages.time_message(self.stamp), ""
        self._publish(now)
        self._desk.finish(outcome)

    def _publish(self, now: float) -> None:
        self._odom.publish(self._odometry)
        self._episodes.publish(payloads.json_message(self._state))
        self._sent_at = now

    def _send(self, speed: float, turn: float) -> None:
        wheels, stamp = self._robot.info.wheels, self.get_clock().now().nanoseconds
        assert wheels is not None
        limits = np.array([wheels.max_speed, wheels.max_turn])
        speed, turn = np.clip((speed, turn), -limits, limits)
        frame = self._inputs.body_frame
        self._cmd_vel.publish(twist_message(self._cmd_vel_topic, speed, turn, stamp, frame))

    def show(self) -> None:
        if self._state and self._markers.get_subscription_count():
            robot, place = self._robot.info, self._odometry.pose.pose.position
            body = ball_marker(
                "robot", self.stamp, 2 * robot.footprint, np.array([place.x, place.y])
            )
            goal = goal_marker(self.stamp, self._state.goal, robot.tolerance)
            self._markers.publish(MarkerArray(markers=[goal, body]))

    def status(self) -> dict[str, str]:
        if self._desk.active:
            state = self._objection or "running"
        else:
            state = self._inputs.fault(time.monotonic()) or "waiting for a goal"
        return {"state": state, "device": "cpu", "last_ending": self._desk.last_ending}

    def wind_down(self, executor: Any) -> None:
        if self._desk.drop_all(Outcome.INTERRUPTED, "the bridge was stopped") and self._desk.active:
            self._end(Outcome.INTERRUPTED, self._sent_at)
            deliver(self._cmd_vel)
