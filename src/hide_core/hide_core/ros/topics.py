"""Every topic of the graph, with its type and quality of service."""

from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, Vector3Stamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from rclpy.qos import DurabilityPolicy, HistoryPolicy, QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, JointState, LaserScan
from std_msgs.msg import Empty, String
from visualization_msgs.msg import MarkerArray

from hide_core.protocol import LAYERS

BACKLOG = 256
"""Ticks by which a node may trail the simulator and lose nothing."""

STREAM = QoSProfile(depth=BACKLOG)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
HISTORY = QoSProfile(depth=16, durability=DurabilityPolicy.TRANSIENT_LOCAL)
SENSOR = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
"""For a subscriber, it suits every publisher."""
EVERYTHING = QoSProfile(history=HistoryPolicy.KEEP_ALL)


class Topic(NamedTuple):
    name: str
    type: Any
    qos: QoSProfile = STREAM


MAP = Topic("map", OccupancyGrid, LATCHED)
MAP_IMAGE = Topic("map_image", Image, LATCHED)
ROBOT_INFO = Topic("robot_info", String, LATCHED)
CLOCK = Topic("clock", Clock)  # `/clock`, unless the graph has a namespace
ODOM = Topic("odom", Odometry)
JOINT_STATES = Topic("joint_states", JointState)
EPISODE = Topic("episode", String)
SCAN = Topic("scan", LaserScan)
GOAL_POSE = Topic("goal_pose", PoseStamped)
GOAL_RESULT = Topic("goal_result", String, HISTORY)
INITIAL_POSE = Topic("initialpose", PoseWithCovarianceStamped)

PLANNER_SUBGOAL = Topic("planner/subgoal", Vector3Stamped)
INTERFACE_SUBGOAL = Topic("interface/subgoal", Vector3Stamped)
JOINT_COMMANDS = Topic("joint_commands", JointState)
RESULTS = {layer: Topic(f"{layer}/result", String) for layer in LAYERS}
BASE = Topic("bridge/base", String, LATCHED)
HEARTBEAT = Topic("heartbeat", String)

PLAN = Topic("plan", Path)
VALUE_MAP = Topic("value_map", OccupancyGrid, LATCHED)
MARKERS = Topic("markers", MarkerArray)
RECORDER_READY = Topic("recorder/ready", Empty, LATCHED)
DIAGNOSTICS = Topic("/diagnostics", DiagnosticArray)
