"""A user's robot file in every command, by a relative path with spaces in it."""

import json
import shlex
import shutil

import pytest

from helpers import OWN_MODEL, OWN_ROBOT, assert_refused, hide, own_robot, policy_of, weights_of
from hide_bringup.policies import SHIPPED

ROBOT = "--robot", "my robots/my sled.yaml"
TRAINING = """training:
  steps: 3000
  worlds: 8
  learning:
    control: {width: 32, batch: 64, random_steps: 500, discount: 0.8, shaping: {speed: 1}}
"""
EPISODE = "--policy", "my run", "--map", "simple-forward"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    own_robot(home / "my robots", OWN_ROBOT + TRAINING)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        result = hide("train", *ROBOT, "--layers", "control", "--out", "my run")
    assert result.code == 0, result.err
    return home, result.out


@pytest.fixture
def home(trained, monkeypatch):
    monkeypatch.chdir(trained[0])
    return trained[0]


def test_only_the_control_layer_is_trained_with_the_files_settings(home):
    control, weights = policy_of(home / "my run", "control"), weights_of(home / "my run")
    assert (control.metadata["robot"], control.metadata["width"]) == ("sled", "32")
    assert '"robot":"my sled.yaml"' in control.metadata["settings"]
    for layer in ("planner", "interface"):
        assert weights[layer] == weights_of(SHIPPED / "ball")[layer]


def test_the_suggested_evaluation_solves_mazes_that_training_never_saw(home, trained):
    _, *words = shlex.split(trained[1].split("`")[1])
    result = hide(*words, "--episodes", 3, "--json")
    assert [json.loads(line)["successes"] for line in result.out.splitlines()] == [3] * 4


def test_it_runs_in_the_graph_as_in_one_process(home):
    summary = json.loads(hide("eval", *ROBOT, *EPISODE, "--episodes", 1, "--json").out)
    result = hide("run", *ROBOT, *EPISODE, "--speed", 0)
    assert result.code == 0, result.err
    assert f"reached the goal in {summary['mean_steps']:.0f} ticks" in result.out


def test_a_run_resumes_with_the_same_flags_or_from_another_directory(home, tmp_path, monkeypatch):
    run = shutil.copytree("my run", tmp_path / "copy")
    assert hide("train", *ROBOT, "--layers", "control", "--out", run, "--resume").code == 0
    settings = run / "settings.yaml"
    settings.write_text(settings.read_text().replace("\nsteps: 3000", "\nsteps: 3200"))
    monkeypatch.chdir(tmp_path)
    assert hide("train", "--out", "copy", "--resume").code == 0
    assert int(policy_of(run, "control").metadata["steps"]) >= 3200
    assert weights_of(run)["control"] != weights_of(home / "my run")["control"]


@pytest.mark.parametrize("command", ["eval", "run"])
def test_a_control_policy_that_does_not_fit_is_refused_by_name(home, tmp_path, command):
    assert_refused(hide(command, *ROBOT, "--control", "ball"), "for the ball, not the sled")
    assert_refused(hide(command, "--robot", "rover", *EPISODE), "for the sled, not the rover")
    rebuilt = own_robot(
        tmp_path, OWN_ROBOT.replace("swing", "sway"), OWN_MODEL.replace("swing", "sway")
    )
    assert_refused(hide(command, "--robot", rebuilt, *EPISODE), "a sled with other joints")


def test_without_a_control_policy_the_message_gives_a_command_that_makes_one(home, tmp_path):
    result = hide("eval", *ROBOT)
    assert_refused(result, "no control policy comes with the sled")
    _, *words = shlex.split(result.err.split("`")[1])
    assert hide(*words, "--steps", 0, "--out", tmp_path).code == 0
    assert policy_of(tmp_path, "control").metadata["robot"] == "sled"
