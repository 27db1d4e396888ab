"""Conversions between HiDe's values and standard messages.

Stamps are whole nanoseconds of simulated time. Scalars go through `tolist` or `float`, because
rclpy silently corrupts an int or a float32 in a float field.
"""

import array
import math
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point as PointMessage
from geometry_msgs.msg import Pose, PoseStamped, Quaternion, Vector3, Vector3Stamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header

from hide_core.arrays import Floats, Ints, Point, yaw_quaternion
from hide_core.body import BodyState
from hide_core.errors import HideError
from hide_core.grid import Grid, check_size
from hide_core.protocol import GoalError, Outcome

FRAME = "map"
BODY_FRAME = "base_link"


def time_message(stamp: int) -> Time:
    return Time(sec=stamp // 10**9, nanosec=stamp % 10**9)


def header(stamp: int, frame: str = FRAME) -> Header:
    return Header(stamp=time_message(stamp), frame_id=frame)


def stamp_of(message: Any) -> int:
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


def stamp_of_raw(message: bytes) -> int:
    """From a serialised message that begins with a header. CDR's second byte is its byte order."""
    seconds, nanoseconds = struct.unpack_from("<iI" if message[1] & 1 else ">iI", message, 4)
    return seconds * 10**9 + nanoseconds


def point_message(point: Sequence[float] | Floats) -> PointMessage:
    """From x and y, and z if it is there."""
    x, y, z, *_ = *map(float, point), 0.0
    return PointMessage(x=x, y=y, z=z)


def vector_message(vector: Sequence[float] | Floats) -> Vector3:
    x, y, z, *_ = *map(float, vector), 0.0
    return Vector3(x=x, y=y, z=z)


def pose_message(
    position: Sequence[float] | Floats, orientation: Sequence[float] | Floats = (1, 0, 0, 0)
) -> Pose:
    w, x, y, z = map(float, orientation)
    return Pose(position=point_message(position), orientation=Quaternion(w=w, x=x, y=y, z=z))


def yaw_of(turn: Quaternion) -> float:
    yaw = math.atan2(
        2 * (turn.w * turn.z + turn.x * turn.y), turn.w**2 + turn.x**2 - turn.y**2 - turn.z**2
    )
    if not math.isfinite(yaw):
        raise HideError("its orientation is not finite")
    return yaw


def point_on_map(stamped: Header, pose: Pose) -> Point:
    """For a node that knows no other frame."""
    if stamped.frame_id.lstrip("/") not in (FRAME, ""):
        raise GoalError(Outcome.REFUSED, f"its frame is '{stamped.frame_id}', not '{FRAME}'")
    return pose.position.x, pose.position.y


def offset_message(offset: Floats, stamp: int) -> Vector3Stamped:
    return Vector3Stamped(header=header(stamp), vector=vector_message(offset))


def path_message(points: Floats, stamp: int) -> Path:
    stamped = header(stamp)
    poses = [PoseStamped(header=stamped, pose=pose_message(point)) for point in points]
    return Path(header=stamped, poses=poses)


def odometry_message(body: BodyState, stamp: int) -> Odometry:
    """Filled in place: its parts are slow to make, and it is sent at every tick."""
    message = Odometry(header=header(stamp), child_frame_id=BODY_FRAME)
    pose, twist, turn = message.pose.pose, message.twist.twist, message.pose.pose.orientation
    turn.w, turn.x, turn.y, turn.z = body.orientation[0].tolist()
    vectors = pose.position, twist.linear, twist.angular
    for vector, values in zip(vectors, (body.position, body.velocity, body.spin), strict=True):
        vector.x, vector.y, vector.z = values[0].tolist()
    return message


def joint_message(names: Sequence[str], stamp: int, **values: Floats) -> JointState:
    """`values` may give position, velocity and effort."""
    fields = {kind: row.tolist() for kind, row in values.items()}
    return JointState(header=header(stamp), name=list(names), **fields)


def joint_values(message: JointState, kind: str, names: Sequence[str]) -> Floats:
    """One field of a message as a (1, names) array, in the order of `names`."""
    by_name = dict(zip(message.name, getattr(message, kind), strict=False))
    if missing := [name for name in names if name not in by_name]:
        raise HideError(f"a joint message has no {kind} for {', '.join(missing)}")
    return np.array([[by_name[name] for name in names]])


def body_state(odometry: Odometry, joints: JointState | None, names: Sequence[str]) -> BodyState:
    """A batch of one. Without `joints` it has none."""
    pose, twist = odometry.pose.pose, odometry.twist.twist
    position, velocity, spin = np.array(
        [[[v.x, v.y, v.z]] for v in (pose.position, twist.linear, twist.angular)]
    )
    turn = pose.orientation
    angles, speeds = (
        joint_values(joints, kind, names) if joints else np.empty((1, 0))
        for kind in ("position", "velocity")
    )
    orientation = np.array([[turn.w, turn.x, turn.y, turn.z]])
    return BodyState(position, orientation, velocity, spin, angles, speeds)


def grid_message(grid: Grid, stamp: int, values: Ints | None = None) -> OccupancyGrid:
    """The grid's walls, or `values` from -1 to 100 laid over its cells."""
    if values is None:
        values = grid.blocked * np.int8(100) if grid.occupancy is None else grid.occupancy
    cells = np.asarray(values, dtype=np.int8)
    message = OccupancyGrid(header=header(stamp), data=array.array("b", cells.tobytes()))
    message.info.map_load_time = time_message(stamp)
    message.info.resolution = float(grid.resolution)
    message.info.height, message.info.width = cells.shape
    message.info.origin = pose_message(grid.origin, yaw_quaternion(grid.yaw))
    return message


def grid_values(message: OccupancyGrid) -> Ints:
    return np.frombuffer(message.data, np.int8).reshape(message.info.height, message.info.width)


def grid_of(message: OccupancyGrid) -> Grid:
    info, corner = message.info, message.info.origin.position
    resolution = float(str(np.float32(info.resolution)))  # the message holds a float32
    check_size(info.width, info.height, "the map")
    if not 0 < len(message.data) == info.width * info.height:
        raise HideError(f"it has {len(message.data)} values for {info.width} x {info.height} cells")
    if not (resolution > 0 and math.isfinite(resolution + corner.x + corner.y)):
        raise HideError("its resolution must be above zero, and its origin finite")
    origin = point_on_map(message.header, info.origin)
    return Grid.of_occupancy(
        grid_values(message), resolution, origin, yaw_of(info.origin.orientation)
    )


def image_message(grid: Grid, stamp: int) -> Image:
    """The view from above: walls black, unknown space grey, and the grid's last row on top."""
    pixels = (~grid.walls * np.uint8(205) + ~grid.blocked * np.uint8(50))[::-1]
    height, width = pixels.shape
    data = array.array("B", pixels.tobytes())
    return Image(
        header=header(stamp), height=height, width=width, encoding="mono8", step=width, data=data
    )
