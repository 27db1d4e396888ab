"""Nothing in the graph depends on timing, so it repeats the in-process loop to the last bit."""

import dataclasses

import pytest

from graph.by_hand import graph_of
from hide_bringup.graph import episode_graph
from hide_bringup.jobs import evaluate_maps
from hide_bringup.options import EvalOptions
from hide_core.ros import topics
from hide_core.ros.messages import stamp_of


@pytest.mark.parametrize(("name", "episodes"), [("complex-backward", 1), ("random", 4)])
def test_the_graph_gives_the_same_episodes_as_one_process(name, episodes):
    options = EvalOptions(robot="ant", map=(name,), episodes=episodes, seed=7)
    (expected,) = evaluate_maps(options)
    (records,) = evaluate_maps(dataclasses.replace(options, via="ros"))
    assert records == expected
    assert any(record.success for record in records)


@pytest.mark.parametrize(
    "order", ["sim control interface planner", "planner interface sim control"]
)
def test_the_start_order_does_not_change_the_episode(order, tmp_path):
    options = EvalOptions(robot="ball", map=("simple-forward",), episodes=1)
    ((expected,),) = evaluate_maps(options)
    specs = episode_graph(options, "simple-forward", 1, sim={"speed": 0.0})
    with graph_of(specs, tmp_path) as graph:
        odometry = graph.probe.hear(topics.ODOM)
        for name in order.split():
            graph.start(name)
        ending = graph.probe.ending(0)
        position = graph.probe.wait_until(
            lambda: [m for m in odometry if stamp_of(m) == ending.stamp]
        )[0].pose.pose.position
    assert (ending.outcome, ending.tick) == ("reached", expected.steps)
    assert [position.x, position.y] == expected.xy[-1]
