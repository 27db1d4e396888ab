"""Commands for a wheeled base, as `cmd_vel`."""

from typing import Any

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped

from hide_core.arrays import Floats
from hide_core.errors import unknown
from hide_core.robot import Wheels
from hide_core.ros.dds import is_jazzy
from hide_core.ros.messages import BODY_FRAME, header, vector_message
from hide_core.ros.node import HideNode
from hide_core.ros.topics import Topic

_TYPES = {"twist": Twist, "twist_stamped": TwistStamped}
_GRID = 2.0**40  # rounding to this undoes the last-bit error of scaling there and back


def cmd_vel_topic(node: HideNode) -> Topic:
    """Declare the node's `cmd_vel` parameter. `auto` follows the distribution's own habit."""
    kind = node.parameter("cmd_vel", str, "auto", "Type of cmd_vel: auto, twist or twist_stamped")
    if kind == "auto":
        kind = "twist" if is_jazzy() else "twist_stamped"
    if kind not in _TYPES:
        raise unknown("cmd_vel type", kind, ["auto", *_TYPES])
    return Topic("cmd_vel", _TYPES[kind])


def twist_message(
    topic: Topic, speed: float, turn: float, stamp: int, frame: str = BODY_FRAME
) -> Any:
    twist = Twist(linear=vector_message((speed, 0)), angular=vector_message((0, 0, turn)))
    if topic.type is Twist:
        return twist
    return TwistStamped(header=header(stamp, frame), twist=twist)


def twist_commands(message: Any, wheels: Wheels) -> Floats:
    """(1, 2) forward speed and turning rate, as shares of the base's limits."""
    twist = getattr(message, "twist", message)
    shares = np.array([[twist.linear.x / wheels.max_speed, twist.angular.z / wheels.max_turn]])
    return np.rint(shares * _GRID) / _GRID
