import json
import shlex
import shutil
from typing import get_args

import numpy as np
import pytest

from helpers import (
    assert_refused,
    hide,
    new_layer,
    policy_of,
    standing,
    tiny_training,
    train_tiny,
    weights_of,
)
from hide_bringup import Navigator, evaluate
from hide_bringup.policies import SHIPPED
from hide_core.errors import HideError
from hide_core.policy_file import write_tensors
from hide_core.protocol import LAYERS
from hide_core.run_directory import RunDirectory, policy_path
from hide_core.settings import MethodName
from hide_planner.window import outline
from hide_sim.robots import find_robot
from hide_train.goals import training_schedule
from hide_train.methods import layer_kind
from hide_train.presets import PRESETS

BALL = find_robot("ball")
# Short, and with so many updates for each decision that even the top level gets some.
FLAGS = shlex.split(
    "--steps 400 --worlds 4 --learning.control.until 1 --learning.interface.batch 4 "
    "--learning.planner.batch 4 --learning.planner.updates 2 "
    "--learning.manager.batch 1 --learning.manager.updates 4"
)
UNLEARNED = {"hiro": {"interface"}, "hide-ni": {"interface"}, "classical": {"planner", "interface"}}


def train_method(out, method):
    pace = 0.1 if method == "hiro-lr" else 1  # its encoder counts ticks, not subgoals
    return train_tiny(out, "--method", method, *FLAGS, "--learning.interface.updates", pace)


@pytest.fixture(scope="module")
def run_of(tmp_path_factory):
    root = tmp_path_factory.mktemp("methods")
    return lambda method: (
        root / method if (root / method).exists() else train_method(root / method, method)
    )


def test_every_name_has_a_preset():
    assert set(PRESETS) == set(get_args(MethodName))


@pytest.mark.parametrize("method", PRESETS)
def test_every_method_trains_and_is_evaluated(run_of, method):
    run = run_of(method)
    for layer in set(LAYERS) - UNLEARNED.get(method, set()):
        assert "_loss" in (run / f"curves/{layer}.csv").read_text(), layer
    flags = "--map", "simple-flipped", "random", "--episodes", 2, "--max-steps", 25, "--json"
    result = hide("eval", "--robot", "ball", "--policy", run, *flags)
    assert [json.loads(line)["episodes"] for line in result.out.splitlines()] == [2, 2]


@pytest.mark.parametrize("method", ["hac", "hiro-lr"])
def test_the_recorded_command_gives_the_same_baseline(run_of, method, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, *words = shlex.split(policy_of(run_of(method), "planner").metadata["command"])
    assert hide(*words).code == 0
    assert weights_of(tmp_path / method) == weights_of(run_of(method))


@pytest.mark.parametrize("method", ["hac", "hiro-lr"])
def test_a_baseline_resumes(run_of, method, tmp_path):
    run = shutil.copytree(run_of(method), tmp_path / "run")
    settings = run / "settings.yaml"
    settings.write_text(settings.read_text().replace("\nsteps: 400", "\nsteps: 700"))
    assert hide("train", "--out", run, "--resume").code == 0
    before, after = weights_of(run_of(method)), weights_of(run)
    assert all(before[layer] != after[layer] for layer in LAYERS)


def test_a_layer_stops_learning_when_its_share_of_the_run_is_over(tmp_path):
    run = train_tiny(tmp_path, "--learning.control.until", 0.5)
    rows = (run / "curves/control.csv").read_text().splitlines()[1:]
    with_loss = [int(row.split(",")[0]) for row in rows if not row.endswith(",")]
    assert 300 < max(with_loss) <= 680 < int(rows[-1].split(",")[0])


def test_random_goals_cover_the_free_blocks_and_leave_the_start(run_of):
    def tasks_of(method):
        return training_schedule(RunDirectory(run_of(method)), BALL, 0).tasks

    (fixed,), tasks = tasks_of("hide"), tasks_of("hide-r")
    goals = np.array([task.goal for task in tasks])
    free = set(map(tuple, np.argwhere(~fixed.blocks.blocked).tolist()))
    assert {fixed.blocks.cell_of(goal) for goal in goals} == free
    assert np.abs(goals % 4 - 2).max() == pytest.approx(1.6, abs=0.01)
    assert np.abs(goals - fixed.start).max(axis=1).min() > BALL.info.tolerance
    assert {task.start for task in tasks} == {fixed.start}


@pytest.mark.parametrize("side", [3, 5, 9])
def test_a_fixed_window_keeps_its_area_through_training(run_of, side):
    precision = policy_of(run_of(f"window-{side}"), "planner").tensors["window.precision"]
    radii = np.linalg.norm(outline(precision), axis=1)
    assert np.pi * radii**2 == pytest.approx(side**2, rel=1e-4)


@pytest.mark.parametrize(("method", "same"), [("hide", True), ("hide-a", False)])
@pytest.mark.parametrize("name", ["interface", "control"])
def test_only_absolute_layers_depend_on_the_place(method, same, name):
    layer, world = new_layer(layer_kind(method, name), BALL.info), np.array([0])

    def decision(place):
        layer.assign(standing(BALL.info, place), world, np.array([[2.0, 1.0]]))
        return layer.decide(standing(BALL.info, place), world).copy()

    assert np.allclose(decision((5, 5)), decision((12, 9))) == same


def test_the_classical_planner_steers_the_shipped_control_layer_untrained(tmp_path):
    assert hide("train", "--robot", "ball", "--method", "classical", "--out", tmp_path).code == 0
    assert weights_of(tmp_path)["control"] == weights_of(SHIPPED / "ball")["control"]
    assert evaluate("ball", "random", policy=tmp_path, episodes=10).successes == 10


def test_a_methods_defaults_yield_to_files_and_flags(tmp_path):
    (tmp_path / "mine.yaml").write_text("method: sparse\nrobot: ball\nsteps: 0")
    for name, flags, cost in (("a", (), 0), ("b", ("--learning.control.tilt-cost", 3), 3)):
        hide("train", "--settings", tmp_path / "mine.yaml", "--out", tmp_path / name, *flags)
        assert RunDirectory(tmp_path / name).settings.learning.control.tilt_cost == cost


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--method", "hirro"), ("hirro", "hiro-lr")),
        (("--method", "hac", "--layers", "control"), ("hac", "--layers all")),
        (("--method", "hiro", "--freeze", "control"), ("hiro", "freeze")),
        (("--method", "hac", "--planner", "ball"), ("hac", "--planner")),
        (("--method", "hac", "--via", "ros"), ("hac", "--via ros")),
        (("--method", "hide-r", "--via", "ros"), ("random goals", "--via ros")),
    ],
)
def test_training_that_cannot_work_is_refused(tmp_path, flags, words):
    assert_refused(hide(*tiny_training(tmp_path / "run", *flags)), *words)
    assert not (tmp_path / "run").exists()


def test_layers_that_cannot_act_are_refused(run_of, tmp_path):
    ball = "--robot", "ball"
    assert_refused(hide("eval", *ball, "--planner", run_of("hiro")), "hiro", "--policy")
    assert_refused(hide("eval", *ball, "--policy", run_of("hac"), "--via", "ros"), "hac")
    assert_refused(hide("run", *ball, "--policy", run_of("window-3")), "window-3", "hide eval")
    with pytest.raises(HideError, match="only for comparison"):
        Navigator("ball", policy=str(run_of("hac")))

    file = policy_of(run_of("hac"), "planner")
    write_tensors(
        policy_path(tmp_path, "planner"), file.tensors, **file.metadata | {"method": "new"}
    )
    assert_refused(hide("eval", *ball, "--planner", tmp_path), "new", "upgrade")


def test_training_takes_a_generated_maze_or_a_real_map_and_random_goals(tmp_path):
    rows = "@@@@@@@@@@", *["@........@"] * 8, "@@@@@@@@@@"
    (tmp_path / "room.map").write_text("type octile\nheight 10\nwidth 10\nmap\n" + "\n".join(rows))
    for name, place in {"hard": "hard-7", "room": tmp_path / "room.map"}.items():
        run = train_tiny(tmp_path / name, "--map", place, "--steps", 16, "--goals", "random")
        assert policy_of(run, "control").metadata["steps"] == "16"


def test_a_method_that_is_only_settings_leaves_ordinary_policies(run_of):
    assert Navigator("ball", policy=str(run_of("hide-r"))).robot.name == "ball"
