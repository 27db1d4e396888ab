"""A hand-written control node for the rover, under HiDe's planner and interface.

ros2 launch hide_bringup maze_rover.launch.py own_control:=true cmd_vel:=twist_stamped
python examples/own_control.py
"""

import contextlib
import math
import os

import rclpy
from geometry_msgs.msg import TwistStamped, Vector3Stamped
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node


def tick_of(message):
    return message.header.stamp.sec, message.header.stamp.nanosec


class OwnControl(Node):
    def __init__(self):
        super().__init__("own_control")
        self.recent = {}  # positions by tick
        self.subgoal = None
        self.commands = self.create_publisher(TwistStamped, "cmd_vel", 10)
        self.create_subscription(Vector3Stamped, "interface/subgoal", self.on_subgoal, 10)
        self.create_subscription(Odometry, "odom", self.on_odometry, 10)

    def on_subgoal(self, message):
        self.subgoal = message

    def on_odometry(self, message):
        here, turn = message.pose.pose.position, message.pose.pose.orientation
        self.recent = dict(list(self.recent.items())[-500:]) | {tick_of(message): here}
        command = TwistStamped(header=message.header)  # the stamp says which tick it answers
        # A subgoal is an offset from where the robot was at the subgoal's own stamp.
        if self.subgoal and (then := self.recent.get(tick_of(self.subgoal))):
            x = then.x + self.subgoal.vector.x - here.x
            y = then.y + self.subgoal.vector.y - here.y
            bearing = math.remainder(math.atan2(y, x) - 2 * math.atan2(turn.z, turn.w), math.tau)
            command.twist.linear.x = 0.4 * max(math.cos(bearing), 0.0) ** 4
            command.twist.angular.z = 2.5 * bearing
        self.commands.publish(command)


if __name__ == "__main__":
    os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")  # as HiDe's nodes
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(OwnControl())
