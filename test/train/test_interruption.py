import signal
import subprocess
import sys
import time

import pytest

from helpers import hide, policy_of, tiny_training, weights_of
from hide_core.curves import read_curves
from hide_core.protocol import LAYERS

STEPS = 3000


def stopped_midway(out, how):
    """Start a run, and signal it once it has saved a few times."""
    command = [sys.executable, "-m", "hide_bringup.cli", *tiny_training(out, "--steps", STEPS)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            while len(read_curves(out / "curves/episodes.csv")) < 3 and process.poll() is None:
                time.sleep(0.01)
            process.send_signal(how)
            return process.communicate(timeout=120)[1], process.returncode
        finally:
            process.kill()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill-9"])
def test_a_stopped_run_resumes_from_where_it_was_saved(tmp_path, how):
    err, code = stopped_midway(tmp_path, how)
    early, weights = read_curves(tmp_path / "curves/episodes.csv"), weights_of(tmp_path)
    assert 0 < early[-1]["steps"] < STEPS
    if how == signal.SIGINT:
        assert code == 130
        assert "--resume" in err and "Traceback" not in err
        assert int(policy_of(tmp_path, "control").metadata["steps"]) == early[-1]["steps"]

    assert hide("train", "--out", tmp_path, "--resume").code == 0
    rows = read_curves(tmp_path / "curves/episodes.csv")
    assert rows[: len(early)] == early
    assert STEPS <= rows[-1]["steps"] < STEPS + 100
    for layer in LAYERS:
        assert int(policy_of(tmp_path, layer).metadata["steps"]) == rows[-1]["steps"]
        assert weights_of(tmp_path)[layer] != weights[layer]
