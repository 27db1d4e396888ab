"""`--ray`, on a real cluster of two nodes."""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from helpers import assert_refused, hide, weights_of
from reproduce.small_study import RUN, small_study, wait_until

pytest.importorskip("ray", reason="the ray extra is not installed")

LOOPBACK = "127.0.0.1"


def family(process):
    return [process, *process.children(recursive=True)]


def kill_all(processes):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


@pytest.fixture
def cluster():
    # A short path, for the sake of Ray's Unix sockets.
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as home:
        # Without this file Ray asks cloud metadata servers where it is, even with reporting off.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        environment = os.environ | {
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this keeps it to loopback
            "RAY_health_check_initial_delay_ms": "0",  # so that a lost node is missed sooner
            "RAY_health_check_period_ms": "500",
            "RAY_AUTH_MODE": "token",
        }
        command = [sys.executable, Path(__file__).with_name("two_nodes.py")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with psutil.Popen(command, env=environment, cwd=home, **pipes) as keeper:
            try:
                address, second = keeper.stdout.readline().split()
                yield SimpleNamespace(
                    address=address,
                    environment=environment,
                    keeper=keeper,
                    second=psutil.Process(int(second)),
                    second_disk=Path(home, "second"),
                )
            finally:
                kill_all(family(keeper))


def test_a_cluster_that_loses_a_node_gives_the_results_of_local_processes(
    cluster, finished, tmp_path
):
    remote, local = tmp_path / "remote", finished[0]
    command = [
        sys.executable,
        "-m",
        "hide_bringup.cli",
        *small_study(remote),
        "--ray",
        cluster.address,
    ]
    with psutil.Popen(command, env=cluster.environment, stderr=subprocess.PIPE, text=True) as study:
        try:
            begun = "hide-*/runs/*/curves/episodes.csv"
            (midway,) = wait_until(lambda: list(cluster.second_disk.glob(begun)))
            kill_all(family(cluster.second))
            assert not (remote / "runs" / midway.parents[1].name).exists()
            everyone = family(cluster.keeper) + family(study)
            living = [each for each in everyone if each.status() != psutil.STATUS_ZOMBIE]
            hosts = {link.laddr.ip for each in living for link in each.net_connections()}
            _, complaints = study.communicate(timeout=600)
        finally:
            kill_all([study])
    assert study.returncode == 0, complaints
    assert hosts <= {LOOPBACK, f"::ffff:{LOOPBACK}"}

    assert (remote / "arm.csv").read_text() == (local / "arm.csv").read_text()
    for run in (RUN.format(robot, seed) for robot in ("puck", "arm") for seed in (1, 2)):
        assert weights_of(remote / run) == weights_of(local / run)


def test_an_address_with_no_cluster_is_refused(tmp_path):
    with socket.socket() as deaf:
        deaf.bind((LOOPBACK, 0))
        address = f"{LOOPBACK}:{deaf.getsockname()[1]}"
        assert_refused(hide(*small_study(tmp_path / "out"), "--ray", address), address, "ray start")
    assert_refused(hide(*small_study(tmp_path / "out"), "--ray", LOOPBACK), "no port")
