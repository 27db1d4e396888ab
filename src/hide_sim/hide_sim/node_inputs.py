"""What the simulator hears: commands, and how far an earlier simulator's clock had run."""

import time
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import JointState

from hide_core.arrays import Floats
from hide_core.errors import HideError
from hide_core.robot import RobotInfo
from hide_core.ros import topics
from hide_core.ros.cmd_vel import cmd_vel_topic, twist_commands
from hide_core.ros.messages import joint_values, stamp_of
from hide_core.ros.node import HideNode

_LISTENING_TIME = 5.0  # seconds, unless the upper layers are heard sooner


class CommandInbox:
    """Holds the first command that answers the node's present tick."""

    def __init__(self, node: HideNode, robot: RobotInfo) -> None:
        self._node, self._robot = node, robot
        self.commands: Floats | None = None
        cmd_vel = cmd_vel_topic(node)
        self.is_unstamped = bool(robot.wheels) and not hasattr(cmd_vel.type, "header")
        if robot.wheels:
            node.listen(cmd_vel, self._on_twist)
        else:
            node.listen(topics.JOINT_COMMANDS, self._on_joint_commands)

    def _on_joint_commands(self, message: JointState) -> None:
        if stamp_of(message) == self._node.stamp:
            self._take(joint_values(message, "effort", self._robot.actuators))

    def _on_twist(self, message: Any) -> None:
        assert self._robot.wheels is not None
        if self.is_unstamped or stamp_of(message) == self._node.stamp:
            self._take(twist_commands(message, self._robot.wheels))

    def _take(self, commands: Floats) -> None:
        if not np.isfinite(commands).all():
            raise HideError("a command is not a finite number")
        if self.commands is None:
            self.commands = commands


class EarlierClock:
    """Nodes that outlived a simulator stamp their diagnostics with its last tick."""

    def __init__(self, node: HideNode) -> None:
        self.stamp = 0
        self._node = node
        self._unheard, self._known_at = {"planner", "interface"}, 0.0
        if node.parameter("continue_clock", bool, True, "Listen for an earlier simulator's time"):
            self._known_at = time.monotonic() + _LISTENING_TIME
            node.listen(topics.DIAGNOSTICS, self._on_diagnostics)

    def is_known(self, now: float) -> bool:
        return now >= self._known_at or not self._unheard

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        namespace = self._node.get_namespace().rstrip("/")
        for status in message.status:
            its_namespace, _, name = status.name.rpartition("/")
            if status.hardware_id == "hide" and its_namespace == namespace:
                self._unheard.discard(name)
                self.stamp = max(self.stamp, stamp_of(message))
