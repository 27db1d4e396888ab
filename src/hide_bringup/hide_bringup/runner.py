"""Starting the graph as plain processes, for machines that have rclpy but no `ros2 launch`."""

import ctypes
import importlib.util
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import msgspec

from hide_bringup.domain import claimed_domain
from hide_bringup.graph import LOCAL_ONLY, NodeSpec
from hide_core.errors import HideError, RunError
from hide_core.record import EpisodeRecord
from hide_core.signals import deferred_stop

_POLL_PERIOD = 0.05
_PATIENCE = 60.0  # seconds for a node to save its work and end
_PR_SET_PDEATHSIG = 1

Process = subprocess.Popen[bytes]


def require_ros() -> None:
    if importlib.util.find_spec("rclpy") is None:
        raise HideError("this needs ROS 2: source an install of it, or install hide-ros[ros]")


def node_environment(user: Mapping[str, str], domain: int, network: bool = False) -> dict[str, str]:
    """The user's environment, except that the run decides how far DDS reaches."""
    reach = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"} if network else LOCAL_ONLY
    return {**user, **reach, "ROS_DOMAIN_ID": str(domain)}


def run_nodes(
    nodes: Sequence[NodeSpec],
    network: bool = False,
    on_start: Callable[[int], None] = lambda domain: None,
) -> Iterator[EpisodeRecord]:
    """Run until the simulator is done, and yield its episodes. No process outlives this."""
    require_ros()
    with ExitStack() as stack:
        stop = stack.enter_context(deferred_stop())
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hide-")))
        domain = stack.enter_context(claimed_domain())
        environment = node_environment(os.environ, domain, network)
        environment.setdefault("ROS_LOG_DIR", str(scratch))
        records = stack.enter_context((scratch / "records.jsonl").open("w+b"))

        processes: dict[str, Process] = {}
        stack.callback(_end, processes)
        for node in nodes:
            if node.name == "sim":
                alone = {"records": records.name, "stay": False, "continue_clock": False}
                node = NodeSpec("sim", node.parameters | alone)
            processes[node.name] = _start(node, scratch, environment)
        on_start(domain)

        unread, ended = b"", list[str]()
        while not (stop or ended):
            time.sleep(_POLL_PERIOD)
            ended = [name for name, process in processes.items() if process.poll() is not None]
            *lines, unread = (unread + records.read()).split(b"\n")
            yield from (msgspec.json.decode(line, type=EpisodeRecord) for line in lines)
        _end(processes)
    if stop:
        raise KeyboardInterrupt
    failed = [name for name, process in processes.items() if process.returncode > 0]
    sim_is_done = processes["sim"].returncode in (0, -signal.SIGALRM)  # see HideNode.main
    for name in [name for name in ended if name != "sim" or not sim_is_done] + failed:
        raise RunError(f"the {name} node {_fate(processes[name].returncode)}")


def _start(node: NodeSpec, scratch: Path, environment: dict[str, str]) -> Process:
    prctl = ctypes.CDLL(None).prctl
    return subprocess.Popen(
        node.command(scratch),
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=2,  # standard output is for results
        start_new_session=True,  # the terminal's Ctrl-C comes here, and is passed on once
        preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM),  # even after kill -9
    )


def _end(processes: dict[str, Process]) -> None:
    for process in processes.values():
        process.terminate()
    for name, process in processes.items():
        try:
            process.wait(_PATIENCE)
        except subprocess.TimeoutExpired:
            print(f"hide: the {name} node did not stop, so it was killed", file=sys.stderr)
            process.kill()
            process.wait()


def _fate(code: int) -> str:
    if code < 0:
        return f"died: it was killed by {signal.Signals(-code).name}"
    return f"died with exit code {code}" if code else "was stopped before the end"
