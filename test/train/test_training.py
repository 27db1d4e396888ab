import shlex
import shutil

import cv2
import numpy as np
import pytest
from tensorboardX.proto.event_pb2 import Event

from helpers import (
    COMPLEX_TESTS,
    TINY_RUN,
    assert_refused,
    contents_of,
    hide,
    policy_of,
    tiny_training,
    train_tiny,
    weights_of,
)
from hide_bringup import evaluate, train
from hide_bringup.policies import SHIPPED
from hide_core.curves import read_curves
from hide_core.protocol import LAYERS
from hide_core.run_directory import RunDirectory, policy_path
from hide_core.settings import TrainSettings
from hide_core.yaml_file import read_yaml


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return train_tiny(tmp_path_factory.mktemp("runs") / "tiny")


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def test_the_recorded_command_gives_the_same_weights_again(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, *words = shlex.split(policy_of(finished, "control").metadata["command"])
    assert hide(*words).code == 0
    assert weights_of(tmp_path / finished.name) == weights_of(finished)


def test_the_same_seed_gives_the_same_ant_and_another_seed_does_not(tmp_path):
    first, again, other = (
        weights_of(train_tiny(tmp_path / name, "--robot", "ant", "--steps", 600, "--seed", seed))
        for name, seed in {"first": 4, "again": 4, "other": 5}.items()
    )
    assert first == again
    assert all(first[layer] != other[layer] for layer in LAYERS)


def test_every_layer_learns(finished, tmp_path):
    before, after = weights_of(train_tiny(tmp_path, "--steps", 0)), weights_of(finished)
    for layer in LAYERS:
        assert all(old != new for old, new in zip(before[layer], after[layer], strict=True)), layer


def test_a_short_run_teaches_the_ball_mazes_that_it_never_saw(tmp_path):
    train(tmp_path, robot="ball", steps=12_000, quiet=True)
    for name in COMPLEX_TESTS:
        assert evaluate("ball", name, policy=tmp_path, episodes=10).successes >= 9, name


def test_a_frozen_layer_keeps_its_file_and_the_others_learn(finished, tmp_path):
    flags = "--control", finished, "--interface", finished, "--freeze", "planner", "control"
    train_tiny(tmp_path, *flags)
    for layer, source in (("planner", SHIPPED / "ball"), ("control", finished)):
        assert policy_path(tmp_path, layer).read_bytes() == policy_path(source, layer).read_bytes()
    assert int(policy_of(tmp_path, "interface").metadata["steps"]) >= TINY_RUN["steps"]


def test_layers_start_from_the_named_files(finished, tmp_path):
    flags = "--steps", 0, "--seed", 9, "--control", "ball", "--planner", finished
    weights = weights_of(train_tiny(tmp_path, *flags))
    assert weights["control"] == weights_of(SHIPPED / "ball")["control"]
    assert weights["planner"] == weights_of(finished)["planner"]
    assert weights["interface"] != weights_of(finished)["interface"]


def scalars_in(path):
    """(tag, step) from an event file, whose records are a length, a check, data and a check."""
    content = path.read_bytes()
    while content:
        end = 12 + int.from_bytes(content[:8], "little")
        event, content = Event.FromString(content[12:end]), content[end + 4 :]
        yield from ((value.tag, event.step) for value in event.summary.value)


def test_curves_are_written_as_tables_and_as_events(finished):
    events = {s for path in finished.glob("curves/events.*") for s in scalars_in(path)}
    figures = {"planner": "window_loss", "interface": "critic_loss", "control": "critic_loss"}
    for source, figure in (figures | {"episodes": "success"}).items():
        rows = read_curves(finished / f"curves/{source}.csv")
        steps = [row["steps"] for row in rows]
        assert steps == sorted(set(steps))
        assert steps[-1] > TINY_RUN["steps"] / 2
        points = {(f"{source}/{figure}", row["steps"]) for row in rows if figure in row}
        assert points and points <= events


def test_the_curves_are_drawn(finished):
    picture = cv2.imread(str(finished / "curves.png"))
    assert (np.ptp(picture, axis=2) > 100).sum() > 1000  # coloured lines


def test_flags_override_the_settings_file_and_the_result_is_saved(tmp_path):
    file, out = tmp_path / "mine.yaml", tmp_path / "run"
    file.write_text("robot: ball\nseed: 5\nsteps: 0\nlearning: {control: {width: 9, noise: 0.7}}")
    flags = "--seed", 1, "--learning.control.width", 11
    assert hide("train", *flags, "--settings", file, "--out", out).code == 0
    saved = read_yaml(out / "settings.yaml", TrainSettings)
    assert (saved.robot, saved.seed, saved.steps) == ("ball", 1, 0)
    assert (saved.learning.control.width, saved.learning.control.noise) == (11, 0.7)
    assert policy_of(out, "control").tensors["second.weight"].shape == (11, 11)


def test_an_existing_run_is_not_overwritten_unasked(run):
    before = contents_of(run)
    assert_refused(hide(*tiny_training(run)), run, "--resume", "--overwrite")
    assert contents_of(run) == before


@pytest.mark.parametrize("flags", [(), ("--overwrite",), ("--resume",)])
def test_a_directory_that_is_no_run_is_never_touched(tmp_path, flags):
    (tmp_path / "settings.yaml").write_text("seed: 3\n")
    assert_refused(hide(*tiny_training(tmp_path, *flags)), "already exists")
    assert contents_of(tmp_path) == {tmp_path / "settings.yaml": b"seed: 3\n"}


@pytest.mark.parametrize("name", ["notes.txt", "curves/notes.txt", "checkpoints/best.safetensors"])
def test_overwrite_refuses_a_run_that_holds_someone_elses_file(run, name):
    (run / name).write_text("mine")
    before = contents_of(run)
    assert_refused(hide(*tiny_training(run, "--overwrite")), name)
    assert contents_of(run) == before


def test_overwrite_deletes_nothing_if_the_new_run_is_refused(run):
    before = contents_of(run)
    assert_refused(hide(*tiny_training(run, "--overwrite", "--map", "nowhere")), "nowhere")
    assert contents_of(run) == before


def test_overwrite_starts_afresh(run):
    train_tiny(run, "--overwrite", "--steps", 0)
    assert policy_of(run, "control").metadata["steps"] == "0"
    assert read_curves(run / "curves/episodes.csv") == []


@pytest.mark.parametrize("flag", ["--resume", "--overwrite"])
def test_a_run_in_progress_is_left_to_its_trainer(run, flag):
    before = weights_of(run)
    with RunDirectory(run).claimed("control"):
        result = hide(*tiny_training(run, flag))
    assert (result.code, weights_of(run)) == (2, before)
    assert "another process is training" in result.err


def test_resuming_a_finished_run_changes_nothing(run, finished):
    assert hide("train", "--out", run, "--resume").code == 0
    assert weights_of(run) == weights_of(finished)


def test_resume_refuses_other_settings(run):
    assert_refused(hide("train", "--out", run, "--resume", "--seed", 77), "other settings (seed)")


def edit_settings(run, old, new):
    text = (run / "settings.yaml").read_text()
    assert old in text
    (run / "settings.yaml").write_text(text.replace(old, new))


def test_resume_refuses_a_checkpoint_of_another_shape(run):
    edit_settings(run, "worlds: 8", "worlds: 3")
    result = hide("train", "--out", run, "--resume")
    assert result.code == 2
    assert "does not fit" in result.err


def test_a_run_keeps_its_own_copy_of_its_maze(tmp_path):
    (tmp_path / "maze.txt").write_text("#####\n#S.G#\n#####\n")
    run = train_tiny(tmp_path / "run", "--map", tmp_path / "maze.txt", "--steps", 0)
    (tmp_path / "maze.txt").unlink()
    edit_settings(run, "\nsteps: 0", "\nsteps: 40")
    assert hide("train", "--out", run, "--resume").code == 0
    assert policy_of(run, "control").metadata["steps"] == "40"


@pytest.mark.parametrize("layer", LAYERS)
def test_a_diverged_run_stops_keeps_a_good_policy_and_can_go_on(tmp_path, layer):
    result = hide(*tiny_training(tmp_path, f"--learning.{layer}.rate", 1e8))
    assert result.code == 1
    assert f"hide: the {layer} layer diverged" in result.err
    assert all(np.abs(t).max() < 100 for t in policy_of(tmp_path, layer).tensors.values())
    assert evaluate("ball", policy=tmp_path, episodes=1, max_steps=5).episodes == 1

    edit_settings(tmp_path, "rate: 100000000.0", "rate: 0.001")
    assert hide("train", "--out", tmp_path, "--resume").code == 0
    assert int(policy_of(tmp_path, layer).metadata["steps"]) >= TINY_RUN["steps"]


def test_a_robots_name_may_be_in_capitals(tmp_path):
    (tmp_path / "mine.yaml").write_text("ROBOT: BALL\nSTEPS: 0")
    out = train(tmp_path / "run", settings=tmp_path / "mine.yaml", quiet=True)
    assert read_yaml(out / "settings.yaml", TrainSettings).robot == "ball"
