"""What only the launch files take."""

from dataclasses import dataclass
from typing import Literal

from hide_bringup.options import Limit, PolicyOptions, RunOptions


@dataclass(frozen=True, kw_only=True)
class LaunchOptions(RunOptions):
    own_control: bool = False
    """Leave the control node out, for one of your own that follows interface/subgoal."""


@dataclass(frozen=True, kw_only=True)
class BaseOptions(PolicyOptions):
    robot: str = "rover"
    """The rover, or the file of another robot that has wheels."""
    map_topic: str = "map"
    """A latched OccupancyGrid in the frame `map`."""
    odom_topic: str = "odom"
    """The base's Odometry, in any frame that TF or the pose topic ties to the map."""
    pose_topic: str = "amcl_pose"
    """The base's pose on the map, for when there is no TF."""
    scan_topic: str = "scan"
    """An optional LaserScan, for obstacles that the map lacks."""
    cmd_vel_topic: str = "cmd_vel"
    """Where the base takes its commands."""
    cmd_vel: Literal["auto", "twist", "twist_stamped"] = "auto"
    """Their type. auto is Twist on Jazzy, and else TwistStamped."""
    max_speed: Limit | None = None
    """A limit on cmd_vel below the robot's own, in m/s."""
    max_turn: Limit | None = None
    """The same for turning, in rad/s."""
    use_sim_time: bool = False
    """Stamp commands by /clock, for a base in another simulator."""
