"""How `hide run` starts, isolates and ends its nodes."""

import os
import signal

import pytest

from graph.harness import probing, wait_for
from hide_bringup.domain import claimed_domain
from hide_bringup.graph import LOCAL_ONLY
from hide_bringup.jobs import evaluate_maps
from hide_bringup.options import EvalOptions
from hide_bringup.runner import node_environment
from hide_core.ros.dds import dds_profile

SLOW_RUN = ("run", "--robot", "ball", "--speed", 0.04)  # minutes long; each test ends it early


def under_way(run):
    """Wait until the robot has moved, and return the nodes' processes."""
    with probing(run.domain()) as probe:
        probe.wait_until(lambda: any(tick.tick for tick in probe.ticks))
    nodes = run.descendants()
    assert len(nodes) == 4
    return nodes


@pytest.mark.parametrize("moment", ["starting", "running"])
def test_ctrl_c_is_quiet_and_leaves_nothing(hide, moment, tmp_path):
    run = hide(*SLOW_RUN)
    under_way(run) if moment == "running" else run.domain()
    assert run.descendants()
    before = run.output
    os.killpg(run.process.pid, signal.SIGINT)
    assert run.finish() == 130
    assert run.output == before and len(before.splitlines()) == 1
    assert not run.descendants()
    assert not list(tmp_path.glob("hide-*"))


def test_kill_9_leaves_no_node(hide):
    run = hide(*SLOW_RUN)
    under_way(run)
    run.process.kill()
    wait_for(lambda: not run.descendants())


def test_a_node_that_dies_is_named(hide):
    run = hide(*SLOW_RUN)
    (planner,) = (node for node in under_way(run) if "hide_planner" in node.cmdline())
    planner.kill()
    assert run.finish() == 1
    assert run.output.splitlines()[1:] == ["hide: the planner node died: it was killed by SIGKILL"]
    assert not run.descendants()


def test_two_runs_stay_on_this_machine_and_do_not_hear_each_other(hide):
    ((alone,),) = evaluate_maps(EvalOptions(robot="ant", map=("simple-forward",), episodes=1))
    first = hide(*SLOW_RUN)
    flags = "run", "--robot", "ant", "--map", "simple-forward", "--speed", 0
    second = hide(*flags, ROS_DOMAIN_ID=str(first.domain()))
    for node in under_way(first):
        assert node.environ().items() >= LOCAL_ONLY.items()
    with probing(first.domain()) as probe:
        probe.wait_until(lambda: probe.ticks and second.process.poll() is not None)
        assert {tick.robot for tick in probe.ticks} == {"ball"}
    assert second.domain() != first.domain()
    assert second.finish() == 0
    assert f"reached the goal in {alone.steps} ticks" in second.output


def test_the_users_environment_cannot_widen_discovery():
    user = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "ROS_STATIC_PEERS": "robot", "HOME": "/"}
    assert node_environment(user, 5) == {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
        "ROS_DOMAIN_ID": "5",
        "HOME": "/",
    }


def test_a_users_own_dds_profile_stands(monkeypatch):
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", "mine.xml")
    before = dict(os.environ)
    with dds_profile():
        assert os.environ == before


def test_a_free_domain_that_was_asked_for_is_used(monkeypatch):
    with claimed_domain() as free:
        monkeypatch.setenv("ROS_DOMAIN_ID", str(free))
    with claimed_domain() as domain:
        assert domain == free
