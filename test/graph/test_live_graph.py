"""One graph, which stays up for goals as under `ros2 launch`, seen from outside."""

import itertools
import math
from pathlib import Path

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid
from nav_msgs.msg import Path as PathMessage
from rclpy.qos import DurabilityPolicy, HistoryPolicy, QoSProfile, ReliabilityPolicy
from visualization_msgs.msg import Marker, MarkerArray

import hide_bringup
from graph.by_hand import graph_of
from hide_bringup.graph import episode_graph
from hide_bringup.options import RunOptions
from hide_core.protocol import LAYERS
from hide_core.ros import topics
from hide_core.ros.messages import grid_values, pose_message, stamp_of

# Neither square nor symmetric, so that a flip or a transpose shows.
MAZE = ["######", "#S...#", "###.##", "#G..##", "######"]
WALLS = np.array([[block == "#" for block in row] for row in MAZE]).repeat(4, 0).repeat(4, 1)
START, GOAL, IN_A_WALL = (6.0, 14.0), (6.0, 6.0), (6.0, 10.0)

RVIZ = yaml.safe_load((Path(hide_bringup.__file__).parent / "rviz/hide.rviz").read_text())
VIEW = RVIZ["Visualization Manager"]
RVIZ_TYPES = {
    "rviz_default_plugins/Map": OccupancyGrid,
    "rviz_default_plugins/Path": PathMessage,
    "rviz_default_plugins/MarkerArray": MarkerArray,
    "rviz_default_plugins/SetGoal": PoseStamped,
}
DECISIONS = (topics.PLANNER_SUBGOAL, topics.INTERFACE_SUBGOAL, topics.JOINT_COMMANDS)


def rviz_topic(entry):
    """The topic of a display or a tool, as rviz would open it."""
    topic = entry["Topic"]
    words = {key: str(value).upper().replace(" ", "_") for key, value in topic.items()}
    qos = QoSProfile(
        depth=topic["Depth"],
        history=HistoryPolicy[words["History Policy"]],
        reliability=ReliabilityPolicy[words["Reliability Policy"]],
        durability=DurabilityPolicy[words["Durability Policy"]],
    )
    return topics.Topic(topic["Value"], RVIZ_TYPES[entry["Class"]], qos)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    """After its first episode, all of which is in `graph.heard`."""
    directory = tmp_path_factory.mktemp("live")
    (maze := directory / "maze.txt").write_text("\n".join(MAZE))
    specs = episode_graph(RunOptions(max_steps=800), str(maze), 1, sim={"speed": 0.0})
    with graph_of(specs, directory) as graph:
        watched = (*DECISIONS, topics.CLOCK, topics.ODOM, topics.MARKERS, topics.PLAN)
        graph.heard = {topic.name: graph.probe.hear(topic) for topic in watched}
        graph.start(*LAYERS)  # first, so that the probe hears their first decisions
        graph.start("sim")
        graph.probe.ending(0)
        graph.probe.wait_until(lambda: graph.probe.status("/sim")["last_ending"] != "none")
        yield graph


@pytest.fixture(scope="module")
def send_goal(graph):
    """Publishes as rviz's goal tool does."""
    (tool,) = (tool for tool in VIEW["Tools"] if tool["Class"].endswith("/SetGoal"))
    topic = rviz_topic(tool)
    publisher = graph.probe.node.create_publisher(topic.type, topic.name, topic.qos)
    graph.probe.wait_until(publisher.get_subscription_count)

    def send(goal, frame=VIEW["Global Options"]["Fixed Frame"]):
        message = PoseStamped(pose=pose_message(goal))
        message.header.frame_id = frame
        publisher.publish(message)

    return send


def position_at(graph, stamp):
    odometry = graph.heard["odom"]
    found = graph.probe.wait_until(lambda: [m for m in odometry if stamp_of(m) == stamp])
    return found[0].pose.pose.position.x, found[0].pose.pose.position.y


def test_the_ant_reaches_the_goal(graph):
    ending = graph.probe.ending(0)
    assert (ending.outcome, ending.goal) == ("reached", GOAL)
    assert position_at(graph, ending.stamp) == pytest.approx(GOAL, abs=1)


def test_the_layers_publish_at_three_rates(graph):
    ending = graph.probe.ending(0)
    planner, interface, control = (
        {stamp for stamp in map(stamp_of, graph.heard[topic.name]) if stamp < ending.stamp}
        for topic in DECISIONS
    )
    assert set() < planner < interface < control
    assert len(control) == ending.tick


def test_the_map_and_its_image_show_the_maze_to_a_late_listener(graph):
    grids, images = graph.probe.hear(topics.MAP), graph.probe.hear(topics.MAP_IMAGE)
    graph.probe.wait_until(lambda: grids and images)
    info, image = grids[0].info, images[0]
    assert (info.resolution, info.origin.position.x, info.origin.position.y) == (1, 0, 0)
    np.testing.assert_array_equal(grid_values(grids[0]), 100 * WALLS[::-1])
    assert image.encoding == "mono8"
    np.testing.assert_array_equal(np.reshape(image.data, (image.height, image.step)), 255 * ~WALLS)


@pytest.mark.parametrize("display", VIEW["Displays"], ids=lambda display: display["Name"])
def test_an_rviz_display_gets_messages_in_the_fixed_frame(graph, display):
    heard = graph.probe.hear(rviz_topic(display))
    message = graph.probe.wait_until(lambda: heard)[0]
    parts = message.markers if isinstance(message, MarkerArray) else [message]
    assert display["Enabled"]
    assert {part.header.frame_id for part in parts} == {VIEW["Global Options"]["Fixed Frame"]}


def test_markers_show_every_part_in_its_place(graph):
    shown = {}
    for message in graph.heard["markers"]:
        names = [(marker.ns, marker.id) for marker in message.markers]
        assert len(set(names)) == len(names)
        for marker in message.markers:
            if marker.action == Marker.ADD and stamp_of(marker) <= graph.probe.ending(0).stamp:
                assert marker.color.a > 0 and marker.scale.x > 0
                shown[marker.ns] = marker
    assert shown.keys() == {
        *("robot", "trail", "goal", "window", "planner_subgoal", "interface_subgoal")
    }
    for name, reach in {
        "goal": 0,
        "robot": 3,
        "planner_subgoal": 6,
        "interface_subgoal": 6,
    }.items():
        position = shown[name].pose.position
        assert math.dist((position.x, position.y), GOAL) <= reach
    trail = shown["trail"].points
    assert (trail[0].x, trail[0].y) == pytest.approx(START)


def test_the_plan_leads_to_the_goal_through_free_cells(graph):
    plan = next(message for message in graph.heard["plan"] if message.poses)
    points = [(stamped.pose.position.x, stamped.pose.position.y) for stamped in plan.poses]
    assert points[-1] == GOAL
    assert not any(WALLS[::-1][int(y), int(x)] for x, y in points)


def test_every_node_reports_its_rate_device_and_state(graph):
    for name in ("sim", *LAYERS):
        status = graph.probe.status(f"/{name}")
        assert float(status["rate"]) >= 0 and status["device"] == "cpu" and status["state"]
    assert graph.probe.status("/sim")["last_ending"] != "none"


def test_a_goal_after_the_end_starts_from_where_the_robot_is(graph, send_goal):
    last = graph.probe.ticks[-1]
    send_goal((14.0, 6.0))
    ending = graph.probe.ending(last.episode + 1)
    first = next(tick for tick in graph.probe.ticks if tick.episode == ending.episode)
    assert position_at(graph, first.stamp) == position_at(graph, last.stamp)
    assert ending.outcome == "reached"
    assert position_at(graph, ending.stamp) == pytest.approx((14, 6), abs=1)


def test_a_goal_in_mid_episode_takes_over_and_unusable_ones_do_not(graph):
    probe, control = graph.probe, graph.nodes["control"].process
    episode = probe.ticks[-1].episode + 1
    control.suspend()  # holds each episode at its first tick
    try:
        first = probe.send_goal(START)
        probe.wait_until(lambda: probe.ticks[-1].episode == episode)
        second = probe.send_goal((14.0, 11.0))
        assert probe.result(probe.send_goal((math.nan, 6.0))).outcome == "outside_map"
        in_odom = probe.result(probe.send_goal(GOAL, frame="odom"))
    finally:
        control.resume()
    assert (in_odom.outcome, in_odom.reason) == ("refused", "its frame is 'odom', not 'map'")
    assert probe.result(first).outcome == probe.ending(episode).outcome == "interrupted"
    assert (probe.result(second).outcome, probe.result(second).goal) == ("reached", (14, 11))
    assert position_at(graph, probe.ending(episode + 1).stamp) == pytest.approx((14, 11), abs=1)


@pytest.mark.parametrize(("goal", "outcome"), [(IN_A_WALL, "occupied"), ((99, 6), "outside_map")])
def test_a_goal_that_the_map_rules_out_ends_by_name(graph, goal, outcome):
    episode = graph.probe.ticks[-1].episode + 1
    result = graph.probe.result(graph.probe.send_goal(goal))
    assert result.outcome == graph.probe.ending(episode).outcome == outcome and result.reason


def test_the_clock_never_runs_backwards(graph, send_goal):
    episode = graph.probe.ticks[-1].episode + 1
    send_goal((14.0, 8.0))
    last, clock = graph.probe.ending(episode).stamp, graph.heard["clock"]
    graph.probe.wait_until(lambda: clock[-1].clock.sec * 10**9 + clock[-1].clock.nanosec == last)
    times = [message.clock.sec * 10**9 + message.clock.nanosec for message in clock]
    assert {later - sooner for sooner, later in itertools.pairwise(times)} <= {0, 200_000_000}
