"""What users stored with each format must open in every later release. Never remake these files."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from helpers import hide, policy_of, weights_of
from hide_bringup import Navigator, Simulation
from hide_core.curves import read_curves
from hide_core.policy_file import FORMAT_VERSION
from hide_core.protocol import LAYERS

STORED = Path(__file__).parent / "stored"
FORMATS = range(1, FORMAT_VERSION + 1)


@pytest.mark.parametrize("version", FORMATS)
def test_stored_policies_give_the_commands_that_they_gave(version):
    folder = STORED / f"format_{version}"
    world, navigator = Simulation("ball"), Navigator("ball", policy=folder / "run")
    navigator.set_goal(world.grid, world.goal)
    commands = []
    for _ in range(5):
        commands.append(navigator.step(world.body))
        world.step(commands[-1])
    expected = json.loads((folder / "first_commands.json").read_text())
    np.testing.assert_allclose(commands, expected, atol=1e-4)


@pytest.mark.parametrize("version", FORMATS)
def test_a_stored_run_that_was_stopped_goes_on_from_where_it_was(version, tmp_path):
    run = shutil.copytree(STORED / f"format_{version}/run", tmp_path / "run")
    weights, curves = weights_of(run), read_curves(run / "curves/episodes.csv")
    result = hide("train", "--out", run, "--resume")
    assert result.code == 0, result.err
    assert all(weights_of(run)[layer] != weights[layer] for layer in LAYERS)
    assert int(policy_of(run, "control").metadata["steps"]) >= 1200 > curves[-1]["steps"] > 0
    assert read_curves(run / "curves/episodes.csv")[: len(curves)] == curves
