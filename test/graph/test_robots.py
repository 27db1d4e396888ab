"""Other robots in the graph: their episodes, `cmd_vel`, swapping, and a user's control node."""

import math

import numpy as np
import pytest
from geometry_msgs.msg import Twist, TwistStamped
from visualization_msgs.msg import Marker

from graph.by_hand import graph_of
from graph.harness import OWN_CONTROL, assert_never_backwards
from helpers import short_maze
from hide_bringup.graph import NODES, run_graph
from hide_bringup.jobs import evaluate_maps
from hide_bringup.options import EvalOptions, RunOptions
from hide_core.ros import topics
from hide_core.ros.messages import stamp_of
from hide_sim.robots import find_robot

UPPER, PAIR = ("planner", "interface"), ("sim", "control")


@pytest.fixture
def maze(tmp_path):
    return short_maze(tmp_path)


def in_process(robot, maze, **options):
    ((record,),) = evaluate_maps(EvalOptions(robot=robot, map=(maze,), episodes=1, **options))
    return record


def assert_same_episode(graph, odometry, ending, expected):
    graph.probe.wait_until(lambda: odometry and stamp_of(odometry[-1]) >= ending.stamp)
    ticks = {t.stamp: t.tick for t in graph.probe.ticks if t.robot == ending.robot}
    heard = {ticks.get(stamp_of(m)): m.pose.pose.position for m in odometry}
    heard.pop(None, None)
    assert (ending.outcome, ending.tick) == ("reached", expected.steps)
    assert ending.tick in heard
    assert [[p.x, p.y] for p in heard.values()] == [expected.xy[tick] for tick in heard]


@pytest.mark.parametrize(("name", "parts"), [("humanoid", 17), ("arm", 3), ("rover", 6)])
def test_a_robot_finishes_the_same_maze_as_in_one_process_and_is_drawn(name, parts, maze, tmp_path):
    expected, robot = in_process(name, maze), find_robot(name).info
    with graph_of(run_graph(RunOptions(robot=name, map=maze, speed=0)), tmp_path) as graph:
        odometry = graph.probe.hear(topics.ODOM)
        graph.start(*NODES)
        assert_same_episode(graph, odometry, graph.probe.ending(0), expected)
        views = graph.probe.hear(topics.MARKERS)
        view = graph.probe.wait_until(lambda: [v for v in views if v.markers[-1].ns == "robot"])[0]

    body = [marker for marker in view.markers if marker.ns == "robot"]
    assert len({marker.id for marker in body}) == len(body) >= parts
    for marker in body:
        place, size = marker.pose.position, marker.scale
        assert marker.action == Marker.ADD and min(size.x, size.y, size.z, marker.color.a) > 0
        assert math.dist((place.x, place.y), expected.xy[-1]) < 3 * robot.cell and place.z > 0
    assert [len(m.points) for m in view.markers if m.ns == "arm"] == [8] * robot.pushes


@pytest.mark.parametrize(("word", "kind"), [("twist", Twist), ("twist_stamped", TwistStamped)])
def test_cmd_vel_keeps_to_its_limits_and_ends_with_a_stop(word, kind, maze, tmp_path):
    limits = {"max_speed": 0.4, "max_turn": 0.9, "max_steps": 800}
    options = RunOptions(robot="rover", map=maze, speed=0, cmd_vel=word, **limits)
    with graph_of(run_graph(options), tmp_path) as graph:
        commands, odometry = map(graph.probe.hear, (topics.Topic("cmd_vel", kind), topics.ODOM))
        joint_commands = graph.probe.hear(topics.JOINT_COMMANDS)
        graph.start(*NODES)
        assert graph.probe.ending(0).outcome == "reached"
        graph.probe.wait_until(
            lambda: commands and getattr(commands[-1], "twist", commands[-1]) == Twist()
        )

    asked = [getattr(message, "twist", message) for message in commands]
    assert np.abs([(t.linear.x, t.angular.z) for t in asked]).max(axis=0).tolist() == [0.4, 0.9]
    assert not any(t.linear.y or t.linear.z or t.angular.x or t.angular.y for t in asked)
    assert max(abs(m.twist.twist.linear.x) for m in odometry) == pytest.approx(0.4, rel=0.1)
    assert not joint_commands
    assert kind is Twist or {message.header.frame_id for message in commands} == {"base_link"}


def test_another_robot_takes_over_under_running_upper_layers(maze, tmp_path):
    expected = in_process("ant", maze, planner="ball", interface="ball")
    slow_rover = RunOptions(robot="rover", map=maze, speed=0.2, cmd_vel="twist_stamped")
    specs = run_graph(RunOptions(robot="ball"), UPPER) + run_graph(slow_rover, PAIR)
    with graph_of(specs, tmp_path) as graph:
        probe = graph.probe
        clock, odometry, markers = map(probe.hear, (topics.CLOCK, topics.ODOM, topics.MARKERS))
        commands = probe.hear(topics.Topic("cmd_vel", TwistStamped))
        graph.start(*NODES)
        probe.wait_until(lambda: len({stamp_of(message) for message in commands}) > 2)
        assert commands[-1].twist != Twist()
        graph.stop("control", "sim")
        probe.wait_until(lambda: commands[-1].twist == Twist())  # or a real base would roll on

        graph.replace(run_graph(RunOptions(robot="ant", map=maze, speed=0), PAIR))
        assert_same_episode(graph, odometry, probe.ending(0, "ant"), expected)
        probe.wait_until(lambda: any(v.markers[0].action == Marker.DELETEALL for v in markers))
        graph.stop(*UPPER)
    assert_never_backwards(clock)


def test_the_example_control_node_reaches_the_goal(maze, tmp_path):
    options = RunOptions(robot="rover", map=maze, speed=5, cmd_vel="twist_stamped", max_steps=9999)
    specs = run_graph(options, own_control=True)
    assert [spec.name for spec in specs] == ["sim", *UPPER]
    with graph_of(specs, tmp_path) as graph:
        subgoals = graph.probe.hear(topics.INTERFACE_SUBGOAL)
        graph.start("sim", *UPPER)
        graph.probe.wait_until(lambda: subgoals)
        graph.run("example", OWN_CONTROL)
        assert graph.probe.ending(0).outcome == "reached"
        graph.stop("example")
        assert "Traceback" not in graph.nodes["example"].output
