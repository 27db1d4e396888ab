import dataclasses
import json

import numpy as np
import pytest

from helpers import hide
from hide_bringup import Navigator, Simulation, evaluate, train
from hide_core.errors import HideError
from hide_core.grid import Grid
from hide_core.settings import TrainSettings
from hide_core.yaml_file import read_yaml


def walk(navigator, simulation):
    """The positions at every tick."""
    navigator.set_goal(simulation.grid, simulation.goal)
    trail = simulation.body.xy.tolist()
    while simulation.outcome == "running":
        simulation.step(navigator.step(simulation.body))
        trail += simulation.body.xy.tolist()
    return trail


@pytest.mark.parametrize(("robot", "name"), [("ant", "random"), ("ball", "complex-flipped")])
def test_stepping_by_hand_gives_the_episode_that_eval_runs(tmp_path, robot, name):
    flags = "--robot", robot, "--map", name, "--seed", 7, "--episodes", 3, "--json"
    printed = hide("eval", *flags, "--trace", tmp_path / "trace").out
    first = json.loads((tmp_path / "trace").read_text().splitlines()[0])
    simulation = Simulation(robot, name, seed=7)
    assert walk(Navigator(robot), simulation) == first["xy"]
    assert (simulation.outcome, simulation.ticks) == (first["outcome"], first["steps"])
    assert dataclasses.asdict(evaluate(robot, name, seed=7, episodes=3)) == json.loads(printed)


def test_a_used_navigator_behaves_like_a_new_one():
    used = Navigator("ball")
    walk(used, Simulation("ball", "simple-forward", max_steps=7))
    assert walk(used, Simulation("ball")) == walk(Navigator("ball"), Simulation("ball"))


def test_a_grid_that_is_edited_in_place_is_planned_on_afresh():
    navigator, simulation = Navigator("ball"), Simulation("ball", "simple-forward")
    grid = Grid(simulation.grid.blocked.copy(), 1.0)
    navigator.set_goal(grid, simulation.goal)
    navigator.step(simulation.body)
    grid.blocked[10] = True
    navigator.set_goal(grid, simulation.goal)
    with pytest.raises(HideError, match="no way to the goal"):
        navigator.step(simulation.body)


def test_calls_out_of_order_say_what_to_do():
    navigator, simulation = Navigator("ball"), Simulation("ball", max_steps=1)
    with pytest.raises(HideError, match="call set_goal first"):
        navigator.step(simulation.body)
    walk(navigator, simulation)
    with pytest.raises(HideError, match=r"over \(missed\)"):
        simulation.step(np.zeros(2))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: evaluate(episode=3), "did you mean 'episodes'"),
        (lambda: evaluate(episodes=0), "'episodes'"),
        (lambda: evaluate(episodes=object()), "object"),
        (lambda: Navigator("ball", device="tpu"), "'device'"),
        (lambda: Navigator("spider"), "unknown robot"),
        (lambda: Navigator("ball").set_goal(Simulation("ball").grid, (99, 6)), "outside the map"),
        (lambda: Navigator("ball").set_goal(Simulation("ball").grid, (10, 6)), "inside a wall"),
        (lambda: Simulation(seed=-1), "'seed'"),
        (lambda: Simulation(goal=(6, 6, 0)), "'goal'"),
        (lambda: Simulation("ball").step([1.0]), "2 finite numbers"),
        (lambda: Simulation("ball").step([np.nan, 0]), "2 finite numbers"),
        (lambda: train("run", steps=0, learning={"control": {"rat": 1}}), "learning.control.rate"),
    ],
)
def test_bad_arguments_are_named(tmp_path, monkeypatch, call, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(HideError, match=cause):
        call()


def test_numpy_values_will_do_as_arguments():
    summary = evaluate("ball", episodes=np.int64(2), goal=np.array([6.0, 10.0]))
    assert (summary.episodes, summary.successes) == (2, 2)


def test_training_arguments_override_only_what_they_name_in_the_file(tmp_path, capsys):
    (tmp_path / "mine.yaml").write_text("robot: ball\nlearning: {control: {width: 9, noise: 0.7}}")
    changes = {"steps": 0, "learning": {"control": {"width": 11}}}
    out = train(tmp_path / "run", settings=tmp_path / "mine.yaml", quiet=True, **changes)
    control = read_yaml(out / "settings.yaml", TrainSettings).learning.control
    assert (control.width, control.noise) == (11, 0.7)
    assert Navigator("ball", policy=out).hierarchy.control.policy.width == 11
    assert train(out, resume=True, quiet=True) == out
    assert capsys.readouterr() == ("", "")
