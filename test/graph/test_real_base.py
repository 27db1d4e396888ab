"""The layers with no simulator, on a base whose odometry frame is shifted and turned."""

import dataclasses
import importlib.util
import math
from contextlib import contextmanager

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, Twist
from rcl_interfaces.srv import ListParameters
from std_msgs.msg import String

from graph.by_hand import graph_of
from graph.harness import KINEMATIC_BASE
from helpers import flat, map_file
from hide_bringup.graph import base_graph
from hide_bringup.launch_options import BaseOptions
from hide_bringup.parameter_file import known_parameters
from hide_core.arrays import turned
from hide_core.errors import HideError
from hide_core.protocol import LAYERS
from hide_core.ros import topics

ORIGIN, YAW = (-1.02, 0.51), 0.3
FAULT = topics.Topic("fault", String)


def on_map(x, y):
    """From metres along the flat's own walls."""
    return tuple((turned(np.array([x, y]), YAW) + ORIGIN).tolist())


START, BOX, PAST_THE_BOX, NEXT_ROOM = (
    on_map(1.2, 0.6),
    on_map(1.2, 1.8),
    on_map(1.2, 3.2),
    on_map(3.4, 3.2),
)


@contextmanager
def base(directory, ties, nodes=("bridge", *LAYERS), **parameters):
    bridge, *layers = base_graph(BaseOptions(cmd_vel="twist"))
    bridge = dataclasses.replace(bridge, parameters=bridge.parameters | parameters)
    floor = map_file(directory, flat(), origin=(*ORIGIN, YAW))
    with graph_of([bridge, *layers], directory) as graph:
        graph.commands = graph.probe.hear(topics.Topic("cmd_vel", Twist))
        graph.truth = graph.probe.hear(topics.Topic("ground_truth", PoseStamped))
        graph.run(
            "base",
            [*KINEMATIC_BASE, floor, "--ties", ties, "--start", *START, "--obstacles", *BOX, 0.4],
        )
        graph.start(*nodes)
        yield graph


def wait_for_state(graph, words):
    graph.probe.wait_until(lambda: words in graph.probe.status("/bridge")["state"])


def trail(graph):
    return np.array([(m.pose.position.x, m.pose.position.y) for m in graph.truth])


def wait_until_rolling(graph):
    heard = len(graph.commands)
    graph.probe.wait_until(lambda: any(m != Twist() for m in graph.commands[heard:]))


def wait_until_stopped(graph, cause):
    wait_for_state(graph, cause)
    heard = len(graph.commands)
    graph.probe.wait_until(lambda: len(graph.commands) > heard + 1)
    assert graph.commands[-2:] == [Twist(), Twist()]


def assert_goes_round_the_box(graph):
    wait_for_state(graph, "waiting for a goal")
    assert graph.probe.result(graph.probe.send_goal(PAST_THE_BOX)).outcome == "reached"
    graph.probe.wait_until(lambda: graph.commands[-1] == Twist())
    assert math.dist(trail(graph)[-1], PAST_THE_BOX) < 0.4
    beside = np.abs(turned(trail(graph) - BOX, -YAW)) - 0.2
    assert np.hypot(*np.maximum(beside, 0).T).min() > 0.15


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with base(tmp_path_factory.mktemp("base"), "pose", scan_pose=[0.1, 0.0, math.pi / 2]) as graph:
        yield graph


def test_by_a_pose_topic_it_reaches_the_goal_round_a_box_that_only_the_scan_shows(graph):
    assert_goes_round_the_box(graph)


def test_the_bridges_parameters_are_listed(graph):
    names = graph.probe.call("bridge/list_parameters", ListParameters).result.names
    assert (
        set(names) - {"use_sim_time", "start_type_description_service"}
        == known_parameters()["bridge"]
    )


def test_every_fault_stops_the_base_and_the_goal_outlasts_them(graph):
    probe = graph.probe
    goal = probe.send_goal(on_map(4.4, 0.5))
    for fault, cause in [("stale", "stale"), ("nan", "not finite")]:
        wait_until_rolling(graph)
        probe.publish(FAULT, String(data=fault))
        wait_until_stopped(graph, cause)
        probe.publish(FAULT, String())
    for layer in LAYERS:
        wait_until_rolling(graph)
        graph.kill(layer)
        wait_until_stopped(graph, f"the {layer} node is silent")
        graph.start(layer)
    assert probe.result(goal).outcome == "reached"
    walls = np.argwhere(flat() > 0)[:, ::-1] * 0.05 + 0.025
    assert (
        np.linalg.norm(turned(trail(graph) - ORIGIN, -YAW)[::5, None] - walls, axis=2).min() > 0.15
    )


def test_a_goal_in_the_odometrys_frame_is_moved_onto_the_map_and_can_be_cancelled(graph):
    probe = graph.probe
    assert not probe.call("cancel_goal").success
    assert probe.result(probe.send_goal(START, "elsewhere")).outcome == "refused"
    goal = probe.send_goal(turned(np.subtract(START, (7, -3)), -2.1), "odom")
    wait_until_rolling(graph)
    assert probe.call("cancel_goal").success
    assert probe.result(goal).outcome == "cancelled"
    assert probe.result(goal).goal == pytest.approx(START, abs=0.15)
    probe.wait_until(lambda: graph.commands[-1] == Twist())


def test_the_base_is_stopped_when_the_bridge_is_killed(graph):
    graph.probe.send_goal(NEXT_ROOM)
    wait_until_rolling(graph)
    graph.kill("bridge")
    graph.probe.wait_until(lambda: graph.commands[-1] == Twist())
    graph.start("bridge")
    graph.probe.wait_until(lambda: graph.probe.status("/bridge")["last_ending"] == "none")
    wait_for_state(graph, "waiting for a goal")
    assert graph.probe.result(graph.probe.send_goal(trail(graph)[-1])).outcome == "reached"


def test_with_neither_tf_nor_a_pose_a_goal_is_refused(tmp_path):
    with base(tmp_path, "nothing", nodes=["bridge"]) as graph:
        wait_for_state(graph, "nothing ties")
        result = graph.probe.result(graph.probe.send_goal(NEXT_ROOM))
    assert result.outcome == "refused" and "'odom'" in result.reason
    assert not graph.commands


def test_a_goal_that_nothing_works_on_is_given_up(tmp_path):
    with base(tmp_path, "pose", nodes=["bridge"], give_up_after=1) as graph:
        wait_for_state(graph, "waiting for a goal")
        result = graph.probe.result(graph.probe.send_goal(NEXT_ROOM))
    assert result.outcome == "no_progress" and result.reason
    assert all(command == Twist() for command in graph.commands)


@pytest.mark.skipif(not importlib.util.find_spec("tf2_msgs"), reason="needs tf2_msgs")
def test_tf_places_the_base_and_its_scanner(tmp_path):
    with base(tmp_path, "tf") as graph:
        assert_goes_round_the_box(graph)


@pytest.mark.parametrize(
    ("options", "cause"), [({"robot": "ant"}, "no cmd_vel"), ({"odom_topic": "a:=b"}, "a:=b")]
)
def test_bad_arguments_are_refused(options, cause):
    with pytest.raises(HideError, match=cause):
        base_graph(BaseOptions(**options))
