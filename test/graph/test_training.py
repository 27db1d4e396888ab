"""`hide train --via ros`: each node learns from the messages that it sees."""

import os
import signal

import numpy as np
import pytest

from helpers import policy_of
from hide_bringup import train
from hide_bringup.policies import SHIPPED
from hide_core.progress import saved_steps
from hide_core.protocol import LAYERS
from hide_core.run_directory import RunDirectory

# Small batches, so that even the planner earns updates within a short run.
SHORT_RUN = [
    *("train", "--robot", "ball", "--via", "ros", "--out", "run"),
    *("--learning.control.random-steps", 50),
    *(word for layer in LAYERS for word in (f"--learning.{layer}.batch", 8)),
    *("--learning.planner.updates", 1, "--learning.interface.updates", 1),
]


@pytest.fixture(scope="module")
def untrained(tmp_path_factory):
    """The weights from which the default seed starts."""
    return train(tmp_path_factory.mktemp("untrained"), robot="ball", steps=0, quiet=True)


def changed_layers(before, after):
    def weights(directory, layer):
        tensors = policy_of(directory, layer).tensors
        return np.concatenate([tensors[name].ravel() for name in sorted(tensors)])

    return {x for x in LAYERS if not np.array_equal(weights(before, x), weights(after, x))}


def test_all_layers_learn_across_an_interrupt_and_a_resume(hide, tmp_path, untrained):
    run = RunDirectory(tmp_path / "run")
    first = hide(*SHORT_RUN, "--steps", 1200)
    first.wait_until(lambda: saved_steps(run))
    assert len(first.descendants()) == 4
    os.killpg(first.process.pid, signal.SIGINT)
    assert first.finish() == 130
    assert "--resume" in first.output and "Traceback" not in first.output
    assert not first.descendants()
    stopped_at = saved_steps(run)
    assert stopped_at < 1200

    second = hide("train", "--out", "run", "--resume")
    assert second.finish() == 0, second.output
    assert saved_steps(run) == 1200
    assert f"\n{stopped_at}," in (run.curves / "episodes.csv").read_text()
    assert changed_layers(untrained, run.path) == set(LAYERS)
    assert run.picture.stat().st_size


def test_a_frozen_layer_stays_as_it_was(hide, tmp_path, untrained):
    run = hide(*SHORT_RUN, "--steps", 600, "--freeze", "control")
    assert run.finish() == 0, run.output
    assert "control" not in changed_layers(SHIPPED / "ball", tmp_path / "run")
    assert changed_layers(untrained, tmp_path / "run") == set(LAYERS)


def test_divergence_gives_a_message_and_keeps_the_last_good_policy(hide, tmp_path, untrained):
    run = hide(*SHORT_RUN, "--steps", 100_000, "--learning.control.rate", 1e8)
    assert run.finish() == 1
    assert "hide: the control layer diverged at step" in run.output
    assert "Traceback" not in run.output
    assert "control" not in changed_layers(untrained, tmp_path / "run")
