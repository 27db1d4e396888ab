"""What the simulator publishes."""

import array
import dataclasses
import importlib.util
import math
from typing import Any

import mujoco
import numpy as np
from geometry_msgs.msg import Transform, TransformStamped
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from visualization_msgs.msg import Marker, MarkerArray

from hide_core.arrays import Floats
from hide_core.grid import Grid
from hide_core.protocol import Outcome
from hide_core.ros import messages, payloads, topics
from hide_core.ros.node import HideNode, deliver
from hide_sim import lidar
from hide_sim.arena import Arena
from hide_sim.node_markers import scene_markers


class SimOutputs:
    """Publishes world 0 of an arena."""

    def __init__(self, node: HideNode, arena: Arena) -> None:
        self._arena = arena
        self._map = node.advertise(topics.MAP)
        self._image = node.advertise(topics.MAP_IMAGE)
        self._clock = node.advertise(topics.CLOCK)
        self._odom = node.advertise(topics.ODOM)
        self._joints = node.advertise(topics.JOINT_STATES)
        self._markers = node.advertise(topics.MARKERS)
        self._episode = node.advertise(topics.EPISODE)
        self._scans = node.advertise(topics.SCAN) if arena.robot.info.wheels else None
        self._sent: list[tuple[Any, Any]] = []
        self._tf = None
        if importlib.util.find_spec("tf2_msgs"):  # PyPI's ROS wheels have none
            from tf2_msgs.msg import TFMessage

            self._tf = node.advertise(topics.Topic("tf", TFMessage))
        node.advertise(topics.ROBOT_INFO).publish(payloads.json_message(arena.robot.info))
        self._grid: Grid | None = None
        self._map_stamp = 0
        self.replaces_a_robot = False
        """If so, that robot's markers are cleared before the first of this one's."""
        self._poses = mujoco.MjData(arena.worlds.models[0])

    def publish_tick(self, stamp: int, steps: int, revision: int) -> None:
        arena, robot = self._arena, self._arena.robot.info
        task, snapshot, body = arena.tasks[0], arena.snapshot, arena.snapshot.body
        if task.grid is not self._grid:
            self._grid, self._map_stamp = task.grid, stamp
            self._map.publish(messages.grid_message(task.grid, stamp))
            self._image.publish(messages.image_message(task.grid, stamp))
        odometry = messages.odometry_message(body, stamp)
        joints = messages.joint_message(
            robot.joints, stamp, position=body.joint_positions[0], velocity=body.joint_velocities[0]
        )
        self._sent = [(self._odom, odometry), (self._joints, joints)]
        scanner = None
        if self._scans and self._scans.get_subscription_count():
            place = odometry.pose.pose
            scanner = place.position.x, place.position.y, messages.yaw_of(place.orientation)
            ranges = lidar.scan(task.blocks, body.xy[0], scanner[2])
            self._sent.append((self._scans, _scan_message(ranges, stamp, robot.tick)))
        self._state = payloads.EpisodeState(
            stamp,
            Outcome(snapshot.outcome[0]).word,
            episode=arena.numbers[0],
            tick=int(snapshot.ticks[0]),
            position=tuple(body.xy[0].tolist()),
            goal=task.goal,
            map_stamp=self._map_stamp,
            robot=robot.name,
            steps=steps,
            revision=revision,
            scanner=scanner,
        )
        self._trailing = [(self._clock, Clock(clock=odometry.header.stamp))]
        if self._tf:
            motion = Transform(
                translation=messages.vector_message(body.position[0]),
                rotation=odometry.pose.pose.orientation,
            )
            stamped = TransformStamped(
                header=odometry.header, child_frame_id=messages.BODY_FRAME, transform=motion
            )
            self._trailing.append((self._tf, self._tf.msg_type(transforms=[stamped])))
        self.repeat_tick()

    def repeat_tick(self, held: str = "") -> None:
        state = dataclasses.replace(self._state, held=held) if held else self._state
        episode = self._episode, payloads.json_message(state)
        for publisher, message in (*self._sent, episode, *self._trailing):
            publisher.publish(message)

    def publish_markers(self, stamp: int) -> None:
        if self._markers.get_subscription_count():
            if self.replaces_a_robot:
                everything = Marker(header=messages.header(stamp), action=Marker.DELETEALL)
                self._markers.publish(MarkerArray(markers=[everything]))
                self.replaces_a_robot = False
            self._arena.worlds.copy_into(0, self._poses)
            self._markers.publish(scene_markers(self._arena, self._poses, stamp))

    def flush(self) -> None:
        """Give what has been published a moment to arrive."""
        deliver(self._episode, self._markers)


def _scan_message(ranges: Floats, stamp: int, period: float) -> LaserScan:
    increment = math.tau / lidar.RAYS
    return LaserScan(
        header=messages.header(stamp, messages.BODY_FRAME),
        angle_max=math.tau - increment,
        angle_increment=increment,
        scan_time=period,
        range_max=lidar.RANGE,
        ranges=array.array("f", ranges.astype(np.float32).tobytes()),
    )
