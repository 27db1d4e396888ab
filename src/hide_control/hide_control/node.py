"""The control layer's node."""

import math
import time
from contextlib import ExitStack
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped

from hide_control.layer import ControlLayer
from hide_core.errors import HideError
from hide_core.protocol import Outcome
from hide_core.robot import RobotInfo
from hide_core.ros import topics
from hide_core.ros.cmd_vel import cmd_vel_topic, twist_message
from hide_core.ros.layer_node import WORLD, LayerNode, Tick, Wiring
from hide_core.ros.messages import joint_message
from hide_core.ros.node import deliver
from hide_core.ros.payloads import Base, EpisodeState, from_json

_WIRING = Wiring(topics.EPISODE, topics.INTERFACE_SUBGOAL, topics.JOINT_COMMANDS, joints=True)
# A Twist has no stamp, so a copy sent too soon would be taken for the next tick's command.
_UNSTAMPED_RESEND = 3.0
_WORLD_SILENCE = 0.35  # seconds; the simulator repeats a tick more often than this


class ControlNode(LayerNode[ControlLayer]):
    def __init__(self, resources: ExitStack) -> None:
        super().__init__(ControlLayer, _WIRING, resources)
        self._cmd_vel_topic = cmd_vel_topic(self)
        self._cmd_vel: Any = None
        self._base: Any = None
        self.listen(topics.BASE, self._on_base)
        self._heard_at, self._is_rolling = 0.0, False
        speed = self.parameter("max_speed", float | None, None, "Limit on cmd_vel, in m/s")
        turn = self.parameter("max_turn", float | None, None, "Limit on cmd_vel, in rad/s")
        self._limits = np.array([math.inf if limit is None else limit for limit in (speed, turn)])
        if not (self._limits > 0).all():
            raise HideError("max_speed and max_turn must be above zero")

    def make_layer(self, robot: RobotInfo) -> ControlLayer:
        if robot.wheels and self._cmd_vel is None:
            self._cmd_vel = self.advertise(self._cmd_vel_topic)
        return super().make_layer(robot)

    def _on_base(self, message: Any) -> None:
        if self._base is None:
            kind = TwistStamped if from_json(message, Base).is_stamped else Twist
            self._base = self.advertise(topics.Topic("base_cmd_vel", kind))

    def answer(self, layer: ControlLayer, tick: Tick) -> None:
        commands, wheels = layer.decide(tick.snapshot, WORLD)[0], layer.robot.wheels
        if not np.isfinite(commands).all():
            self.warn("stopping: the robot's state, or the policy's answer to it, is not finite")
            self._stop_wheels()
            return
        if wheels is None:
            message = joint_message(layer.robot.actuators, self.stamp, effort=commands)
            self.send(self.decisions, message)
            return
        asked = commands * (wheels.max_speed, wheels.max_turn)
        speed, turn = np.clip(asked, -self._limits, self._limits)
        twist = twist_message(self._cmd_vel_topic, speed, turn, self.stamp)
        self.send(self._cmd_vel, twist, 0.0 if hasattr(twist, "header") else _UNSTAMPED_RESEND)
        self._is_rolling = True

    def on_episode(self, episode: EpisodeState) -> None:
        self._heard_at = time.monotonic()
        if episode.held and self._is_rolling:
            self._stop_wheels()
        super().on_episode(episode)

    def work(self, now: float) -> float:
        wait = super().work(now)
        if self._is_rolling and now - self._heard_at > _WORLD_SILENCE:
            self._stop_wheels()
            if self._base:  # the bridge, which would pass that on, may be dead
                self._base.publish(self._base.msg_type())
        return wait

    def follow_up(self, tick: Tick) -> None:
        if tick.episode.code != Outcome.RUNNING:
            self._stop_wheels(self.stamp)
        super().follow_up(tick)

    def wind_down(self, executor: Any) -> None:
        self._stop_wheels()
        if self._cmd_vel:
            deliver(self._cmd_vel)

    def _stop_wheels(self, stamp: int = 0) -> None:
        """With no stamp, a stop is not the answer to any tick."""
        self._is_rolling = False
        if self._cmd_vel:
            self._cmd_vel.publish(twist_message(self._cmd_vel_topic, 0, 0, stamp))
