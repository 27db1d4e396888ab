"""The simulated rover on a turned floor plan, while people and nodes interfere."""

import math
import re

import numpy as np
import pytest
from geometry_msgs.msg import PoseWithCovarianceStamped
from rcl_interfaces.srv import DescribeParameters, ListParameters
from std_srvs.srv import SetBool

from graph.by_hand import graph_of
from helpers import flat, map_file, short_maze
from hide_bringup.graph import NODES, run_graph
from hide_bringup.options import RunOptions
from hide_bringup.parameter_file import known_parameters
from hide_core.grid import Grid
from hide_core.protocol import LAYERS
from hide_core.ros import topics
from hide_core.ros.messages import grid_message, grid_of, header, pose_message, stamp_of, yaw_of
from hide_core.ros.payloads import Heartbeat, json_message

VALUES = flat()
VALUES[10:20, 50] = 0  # a second door, at the bottom
FLOOR = Grid.of_occupancy(VALUES, 0.05, (-1.02, 0.51), 0.3)


def on_map(x, y):
    return tuple(FLOOR.to_metres(np.array([x, y]) / 0.05).tolist())


START, BOX, GOAL = on_map(1.2, 0.7), on_map(1.2, 1.9), on_map(1.2, 3.3)
NEXT_DOOR = on_map(3.8, 0.7)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    """After its first episode."""
    directory = tmp_path_factory.mktemp("world")
    floor = map_file(directory, VALUES, origin=(*FLOOR.origin, FLOOR.yaw))
    ends = {"start": START, "goal": GOAL, "obstacles": (*BOX, 0.5), "max_steps": 999}
    options = RunOptions(robot="rover", map=floor, speed=0, cmd_vel="twist_stamped", **ends)
    with graph_of(run_graph(options), directory) as graph:
        graph.odometry, graph.beats = map(graph.probe.hear, (topics.ODOM, topics.HEARTBEAT))
        graph.start(*LAYERS)
        graph.start("sim")
        graph.probe.ending(0)
        graph.probe.wait_until(lambda: graph.odometry)
        yield graph


def trail(graph, episode):
    last = graph.probe.ending(episode).stamp
    graph.probe.wait_until(lambda: stamp_of(graph.odometry[-1]) >= last)
    stamps = {tick.stamp for tick in graph.probe.ticks if tick.episode == episode}
    places = [m.pose.pose.position for m in graph.odometry if stamp_of(m) in stamps]
    return np.array([(place.x, place.y) for place in places])


def move_to(graph, point, yaw=0.0):
    message = PoseWithCovarianceStamped(header=header(0))
    message.pose.pose = pose_message(point, (math.cos(yaw / 2), 0, 0, math.sin(yaw / 2)))
    graph.probe.publish(topics.INITIAL_POSE, message)


def wait_until_at(graph, point):
    def is_there():
        place = graph.odometry[-1].pose.pose.position
        return math.dist((place.x, place.y), point) < 1e-3

    graph.probe.wait_until(is_there)


def begin_paused(graph, goal):
    """Returns the goal's stamp and its episode, which waits at its first tick."""
    move_to(graph, START)
    wait_until_at(graph, START)
    probe, episode = graph.probe, graph.probe.ticks[-1].episode + 1
    assert probe.call("pause", SetBool, data=True).success
    stamp = probe.send_goal(goal)
    probe.wait_until(lambda: probe.ticks[-1].episode == episode and probe.ticks[-1].held)
    return stamp, episode


def step(graph, ticks):
    last = graph.probe.ticks[-1].tick + ticks
    for _ in range(ticks):
        assert graph.probe.call("step").success
    graph.probe.wait_until(
        lambda: graph.probe.ticks[-1].tick == last and graph.probe.ticks[-1].held
    )


def test_the_rover_goes_round_a_box_that_only_its_scan_shows(graph):
    assert graph.probe.ending(0).outcome == "reached"
    beside = np.abs(FLOOR.to_cells(trail(graph, 0)) - FLOOR.to_cells(BOX)) * 0.05 - 0.25
    assert np.hypot(*np.maximum(beside, 0).T).min() > 0.15


def test_the_published_map_is_the_files_with_its_yaw(graph):
    maps = graph.probe.hear(topics.MAP)
    grid = grid_of(graph.probe.wait_until(lambda: maps)[0])
    assert (*grid.origin, grid.yaw, grid.resolution) == pytest.approx((-1.02, 0.51, 0.3, 0.05))
    np.testing.assert_array_equal(grid.occupancy, VALUES)


def test_initialpose_moves_the_robot_but_not_into_a_wall(graph):
    move_to(graph, on_map(2.52, 2.0))
    graph.nodes["sim"].wait_until(lambda: "inside a wall" in graph.nodes["sim"].output)
    move_to(graph, NEXT_DOOR, yaw=2.0)
    wait_until_at(graph, NEXT_DOOR)
    assert yaw_of(graph.odometry[-1].pose.pose.orientation) == pytest.approx(2.0, abs=0.01)


def test_pause_step_cancel_and_reset(graph):
    probe = graph.probe
    assert "not paused" in probe.call("step").message
    goal, episode = begin_paused(graph, NEXT_DOOR)
    step(graph, 3)
    assert probe.call("cancel_goal").success
    assert probe.result(goal).outcome == "cancelled"
    assert probe.ending(episode).tick == 4
    assert probe.call("reset").success and probe.call("pause", SetBool, data=False).success
    assert (probe.ending(episode + 1).outcome, probe.ending(episode + 1).goal) == ("reached", GOAL)
    assert trail(graph, episode + 1)[0] == pytest.approx(START)


def test_a_goal_outlasts_a_move_and_the_death_of_every_layer(graph):
    goal, episode = begin_paused(graph, NEXT_DOOR)
    move_to(graph, GOAL)
    wait_until_at(graph, GOAL)
    for layers in (["interface"], ["control", "planner"]):
        step(graph, 2)
        for layer in layers:
            graph.kill(layer)
        graph.probe.wait_until(lambda: "silent" in graph.probe.ticks[-1].held)
        graph.start(*layers)
    graph.probe.call("pause", SetBool, data=False)
    assert graph.probe.result(goal).outcome == "reached"
    assert graph.probe.ticks[-1].episode == episode


def change_map(graph, grid, episode):
    """Returns once the planner has solved it: unpaced, the rover could outrun the message."""
    graph.beats.clear()
    graph.probe.publish(topics.MAP, grid_message(grid, 0))
    withdrawal = json_message(Heartbeat("planner", episode, withdraws=True))
    graph.probe.wait_until(lambda: withdrawal in graph.beats)


@pytest.mark.parametrize(("closed", "outcome"), [(30, "reached"), (82, "no_path")])
def test_a_door_that_closes_on_the_map_is_planned_round(graph, closed, outcome):
    goal, episode = begin_paused(graph, NEXT_DOOR)
    step(graph, 5)
    change_map(graph, FLOOR.with_walls(np.arange(closed), 50), episode)
    graph.probe.call("pause", SetBool, data=False)
    assert graph.probe.result(goal).outcome == outcome
    columns, rows = FLOOR.to_cells(trail(graph, episode)).T
    assert (rows[np.abs(columns - 50.5) < 3] > 60).all()


def test_no_node_listens_on_a_shared_memory_port(graph):
    """Fast DDS holds an exclusive lock on each. A node that is killed may leave its port deaf."""
    for node in graph.nodes.values():
        assert not [
            file for file in node.process.open_files() if re.search(r"_port\d+_el$", file.path)
        ]


def test_every_parameter_is_described_and_listed(graph):
    for node in NODES:
        names = graph.probe.call(f"{node}/list_parameters", ListParameters).result.names
        names = sorted(set(names) - {"use_sim_time", "start_type_description_service"})
        described = graph.probe.call(f"{node}/describe_parameters", DescribeParameters, names=names)
        assert all(descriptor.description for descriptor in described.descriptors)
        assert set(names) == known_parameters()[node]


def test_two_robots_share_a_domain_in_their_own_namespaces(tmp_path):
    maze, homes = short_maze(tmp_path), [tmp_path / "a", tmp_path / "b"]
    ant, ball = (run_graph(RunOptions(robot=robot, map=maze, speed=0)) for robot in ("ant", "ball"))
    for home in homes:
        home.mkdir()
    with graph_of(ant, homes[0], "/a") as a, graph_of(ball, homes[1], "/b", a.domain) as b:
        a.start(*NODES)
        b.start(*NODES)
        for graph, robot in ((a, "ant"), (b, "ball")):
            assert graph.probe.result(0).outcome == "reached"
            assert graph.probe.ending(0).robot == robot
            assert {tick.robot for tick in graph.probe.ticks} == {robot}
