"""A make-believe wheeled base that shares no frame with the map, to try HiDe without its simulator.

ros2 launch hide_bringup base.launch.py cmd_vel:=twist
python examples/kinematic_base.py path/to/map.yaml --start 1 1

It has no timeout of its own, and passes through walls. Publish `stale`, `nan` or `jammed` on
`fault` to break it, and an empty string to mend it.
"""

import argparse
import contextlib
import math
import os
import time

import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, TransformStamped, Twist
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import LaserScan
from std_msgs.msg import String

from hide_core.arrays import turned, yaw_quaternion
from hide_core.ros import topics
from hide_core.ros.messages import grid_message, header, pose_message, vector_message
from hide_sim import lidar
from hide_sim.robots import find_robot
from hide_sim.task import load_tasks

PERIOD = 0.02
ODOM_ORIGIN, ODOM_YAW = np.array([7.0, -3.0]), 2.1  # where the odometry's frame is on the map
SCANNER_AHEAD, SCANNER_YAW = 0.1, math.pi / 2  # where the scanner is on the body


def pose_of(point, yaw):
    return pose_message(point, yaw_quaternion(yaw))


def transform(stamp, parent, child, point, yaw):
    message = TransformStamped(header=header(stamp, parent), child_frame_id=child)
    message.transform.translation = vector_message(point)
    message.transform.rotation = pose_of(point, yaw).orientation
    return message


class KinematicBase(Node):
    def __init__(self, task, ties):
        super().__init__("kinematic_base")
        self.walls, self.ties = task.blocks, ties
        self.position, self.yaw = np.array(task.start), 0.0
        self.command, self.fault = Twist(), ""
        self.moved_at, self.steps = time.monotonic(), 0
        self.maps = self.create_publisher(OccupancyGrid, "map", topics.LATCHED)
        self.maps.publish(grid_message(task.grid, self.get_clock().now().nanoseconds))
        self.odometry = self.create_publisher(Odometry, "odom", topics.SENSOR)
        self.scans = self.create_publisher(LaserScan, "scan", topics.SENSOR)
        self.truth = self.create_publisher(PoseStamped, "ground_truth", 10)
        self.poses = self.create_publisher(PoseWithCovarianceStamped, "amcl_pose", topics.LATCHED)
        if ties == "tf":
            from tf2_msgs.msg import TFMessage

            self.tf = self.create_publisher(TFMessage, "tf", 10)
            self.tf_static = self.create_publisher(TFMessage, "tf_static", topics.LATCHED)
            mount = transform(0, "base_footprint", "laser", (SCANNER_AHEAD, 0), SCANNER_YAW)
            self.tf_static.publish(TFMessage(transforms=[mount]))
        self.create_subscription(Twist, "cmd_vel", lambda m: setattr(self, "command", m), 10)
        self.create_subscription(String, "fault", lambda m: setattr(self, "fault", m.data), 10)
        self.create_timer(PERIOD, self.step)

    def step(self):
        now, stamp = time.monotonic(), self.get_clock().now().nanoseconds
        twist = Twist() if self.fault == "jammed" else self.command
        seconds, self.moved_at = min(now - self.moved_at, 3 * PERIOD), now
        self.position += turned(np.array([twist.linear.x * seconds, 0]), self.yaw)
        self.yaw += twist.angular.z * seconds
        self.steps += 1
        on_map = PoseStamped(header=header(stamp), pose=pose_of(self.position, self.yaw))
        self.truth.publish(on_map)
        if self.fault != "stale":
            self.publish_odometry(stamp, twist)
        if self.steps % 5 == 0:
            self.publish_scan(stamp)
        if self.steps % 25 == 0 and self.ties == "pose" and not self.fault:
            message = PoseWithCovarianceStamped(header=on_map.header)
            message.pose.pose = on_map.pose
            self.poses.publish(message)
        if self.steps % 25 == 0 and self.ties == "tf":
            link = transform(stamp, "map", "odom", ODOM_ORIGIN, ODOM_YAW)
            self.tf.publish(self.tf.msg_type(transforms=[link]))

    def publish_odometry(self, stamp, twist):
        message = Odometry(header=header(stamp, "odom"), child_frame_id="base_footprint")
        place = turned(self.position - ODOM_ORIGIN, -ODOM_YAW)
        message.pose.pose = pose_of(
            place * (math.nan if self.fault == "nan" else 1), self.yaw - ODOM_YAW
        )
        message.twist.twist = twist
        self.odometry.publish(message)

    def publish_scan(self, stamp):
        scanner = self.position + turned(np.array([SCANNER_AHEAD, 0]), self.yaw)
        message = LaserScan(header=header(stamp, "laser"), range_max=lidar.RANGE)
        message.angle_increment = math.tau / lidar.RAYS
        message.ranges = lidar.scan(self.walls, scanner, self.yaw + SCANNER_YAW).tolist()
        self.scans.publish(message)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("map")
    parser.add_argument("--start", type=float, nargs=2)
    parser.add_argument("--obstacles", type=float, nargs="*", default=(), help="x, y, side of each")
    parser.add_argument("--ties", choices=("pose", "tf", "nothing"), default="pose")
    asked = parser.parse_args()
    (task,) = load_tasks(
        asked.map, find_robot("rover"), 1, 0, asked.start, obstacles=asked.obstacles
    )
    os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")  # as HiDe's nodes
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(KinematicBase(task, asked.ties))
