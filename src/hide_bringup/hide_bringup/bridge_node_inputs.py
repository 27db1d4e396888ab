"""What the bridge hears from a real robot, and puts into the map's frame."""

import importlib.util
import math
import time
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from sensor_msgs.msg import LaserScan

from hide_bringup.frames import IDENTITY, Frames, Pose, Reading, Track
from hide_core.arrays import Floats, Point, yaw_quaternion
from hide_core.body import BodyState
from hide_core.errors import HideError, unknown
from hide_core.protocol import GoalError, Outcome
from hide_core.ros import topics
from hide_core.ros.layer_watch import SILENCE
from hide_core.ros.messages import FRAME, grid_of, stamp_of
from hide_core.ros.node import HideNode

_POSE_TYPES = {"pose_with_covariance": PoseWithCovarianceStamped, "pose": PoseStamped}
_LONGEST_LAG = 1.0  # seconds between a sensor's stamp and the odometry's


class RobotInputs:
    def __init__(self, node: HideNode) -> None:
        self._frames, self._track = Frames(), Track()
        self._from_pose: Pose | None = None
        self._odometry_at = -math.inf
        self._fault = "there is no odometry"
        self._map_fault = "there is no map"
        self._scan: LaserScan | None = None
        self._timeout = node.parameter(
            "odom_timeout", float, SILENCE, "Seconds without new odometry that stop the robot"
        )
        self._mount = node.parameter(
            "scan_pose",
            tuple[float, float, float] | None,
            None,
            "The scanner's x, y and yaw on the body, without TF",
        )
        kind = node.parameter(
            "pose_type",
            str,
            "pose_with_covariance",
            "Type of the pose topic: pose_with_covariance or pose",
        )
        if kind not in _POSE_TYPES:
            raise unknown("pose_type", kind, _POSE_TYPES)
        self._node = node
        node.listen(topics.MAP, self._on_map)
        node.listen(topics.ODOM._replace(qos=topics.SENSOR), self._on_odometry)
        node.listen(topics.SCAN._replace(qos=topics.SENSOR), self._on_scan)
        for qos in (topics.SENSOR, topics.LATCHED):  # AMCL latches its pose, and others do not
            node.listen(topics.Topic("amcl_pose", _POSE_TYPES[kind], qos), self._on_pose)
        self._early_pose: Any = None
        if importlib.util.find_spec("tf2_msgs"):
            from tf2_msgs.msg import TFMessage

            node.listen(topics.Topic("tf", TFMessage), self._on_transforms)
            node.listen(topics.Topic("tf_static", TFMessage, topics.HISTORY), self._on_transforms)

    def fault(self, now: float) -> str:
        """Why the robot's place on the map is not known; empty if it is."""
        if self._map_fault or self._fault:
            return self._map_fault or self._fault
        if now - self._odometry_at > self._timeout:
            return "the odometry is stale"
        if self._on_map_frame(frame := self._track.readings[-1].frame) is None:
            return f"nothing ties the odometry's frame '{frame}' to '{FRAME}'; publish TF or a pose"
        return ""

    @property
    def body_frame(self) -> str:
        return self._track.readings[-1].body_frame

    def body(self) -> BodyState:
        """Only while there is no `fault`."""
        reading = self._track.readings[-1]
        pose, no_joints = self._in_map(reading.frame, reading.pose), np.empty((1, 0))
        motion = reading.velocity[None], reading.spin[None]
        return BodyState(pose.position[None], pose.orientation[None], *motion, no_joints, no_joints)

    def locate(self, goal: PoseStamped) -> Point:
        if fault := self.fault(time.monotonic()):
            raise GoalError(Outcome.REFUSED, fault)
        place = Pose(_vector(goal.pose.position), IDENTITY.orientation)
        x, y, _ = self._in_map(_frame(goal.header) or FRAME, place).position.tolist()
        return x, y

    def take_scan(self) -> tuple[LaserScan, tuple[float, float, float]] | None:
        """A scan that has come since the last call, and the scanner's x, y and yaw on the map."""
        scan, self._scan, reading = self._scan, None, self._track.readings[-1]
        if scan is None:
            return None
        if stamp_of(scan) and abs(stamp_of(scan) - reading.stamp) > _LONGEST_LAG * 1e9:
            self._node.warn("ignoring scan: its stamp is far from the odometry's")
            return None
        if self._mount:
            x, y, yaw = self._mount
            mount: Pose | None = Pose(np.array([x, y, 0.0]), yaw_quaternion(yaw))
        else:
            mount = self._frames.find(_frame(scan.header), reading.body_frame)
        if mount is None:
            self._node.warn(
                f"ignoring scan: nothing ties its frame '{_frame(scan.header)}' to "
                f"'{reading.body_frame}'; publish TF, or set scan_pose"
            )
            return None
        pose = self._in_map(reading.frame, self._track.pose_at(stamp_of(scan)) @ mount)
        if pose.axis(2)[2] < 0:  # mounted upside down
            scan.angle_min, scan.angle_increment = -scan.angle_min, -scan.angle_increment
        return scan, (float(pose.position[0]), float(pose.position[1]), pose.yaw)

    def _on_map_frame(self, frame: str) -> Pose | None:
        pose = self._frames.find(frame, FRAME)
        reading = self._track.readings[-1]
        if pose is None and self._from_pose and frame == reading.frame:
            return self._from_pose
        if pose is None and self._from_pose and frame == reading.body_frame:
            return self._from_pose @ reading.pose
        return pose

    def _in_map(self, frame: str, pose: Pose) -> Pose:
        if (origin := self._on_map_frame(frame)) is None:
            raise GoalError(Outcome.REFUSED, f"nothing ties the frame '{frame}' to '{FRAME}'")
        return origin @ pose

    def _on_map(self, message: OccupancyGrid) -> None:
        try:
            grid_of(message)
            self._map_fault = ""
        except HideError as error:
            self._map_fault = self._map_fault and f"the map is unusable: {error}"
            raise

    def _on_odometry(self, message: Odometry) -> None:
        twist, readings = message.twist.twist, self._track.readings
        try:
            motion = _pose(message.pose.pose), _vector(twist.linear), _vector(twist.angular)
        except HideError:
            self._fault = "the odometry is not finite"
            raise
        body_frame = message.child_frame_id.lstrip("/")
        reading = Reading(stamp_of(message), _frame(message.header), body_frame, *motion)
        if readings and reading.frame != readings[-1].frame:
            readings.clear()
            self._from_pose = None
        if readings and 0 < reading.stamp == readings[-1].stamp:
            return  # a driver that has hung may repeat its last message
        readings.append(reading)
        self._odometry_at, self._fault = time.monotonic(), ""
        if self._early_pose:
            self._on_pose(self._early_pose)

    def _on_pose(self, message: Any) -> None:
        if _frame(message.header) != FRAME:
            raise HideError(f"its frame is '{_frame(message.header)}', not '{FRAME}'")
        pose = _pose(getattr(message.pose, "pose", message.pose))
        readings = self._track.readings
        if readings:
            self._from_pose = pose @ self._track.pose_at(stamp_of(message)).inverse()
        is_ahead = not readings or 0 < stamp_of(message) - readings[-1].stamp < _LONGEST_LAG * 1e9
        self._early_pose = message if is_ahead else None  # the next reading places it better

    def _on_scan(self, message: LaserScan) -> None:
        self._scan = message

    def _on_transforms(self, message: Any) -> None:
        for stamped in message.transforms:
            move = stamped.transform
            pose = Pose(_vector(move.translation), _quaternion(move.rotation))
            self._frames.set(_frame(stamped.header), stamped.child_frame_id.lstrip("/"), pose)


def _frame(header: Any) -> str:
    return header.frame_id.lstrip("/")


def _vector(vector: Any) -> Floats:
    if not math.isfinite(vector.x + vector.y + vector.z):
        raise HideError("a value is not finite")
    return np.array([vector.x, vector.y, vector.z], dtype=float)


def _quaternion(turn: Any) -> Floats:
    if not 0 < (size := math.hypot(turn.w, turn.x, turn.y, turn.z)) < math.inf:
        raise HideError("an orientation is zero or not finite")
    return np.array([turn.w, turn.x, turn.y, turn.z]) / size


def _pose(pose: Any) -> Pose:
    return Pose(_vector(pose.position), _quaternion(pose.orientation))
