"""Seconds from a fault until a base with no timeout of its own is told to stop."""

import sys
import tempfile
import time
from pathlib import Path

from geometry_msgs.msg import Twist
from std_msgs.msg import String

from hide_core.protocol import LAYERS

sys.path.append(str(Path(__file__).parents[1] / "test"))
from graph.test_real_base import FAULT, base, on_map, wait_for_state, wait_until_rolling

REPEATS = 3


def seconds_to_stop(graph, goal, cause):
    probe = graph.probe
    recovered = time.monotonic() + 1.5  # the last fault must have left the diagnostics
    probe.wait_until(lambda: time.monotonic() > recovered)
    wait_for_state(graph, "waiting for a goal")
    probe.send_goal(goal)
    for _ in range(3):
        wait_until_rolling(graph)
    began, heard = time.monotonic(), len(graph.commands)
    if cause in graph.nodes:
        graph.nodes[cause].process.kill()
    else:
        probe.publish(FAULT, String(data=cause))
    probe.wait_until(lambda: Twist() in graph.commands[heard:])
    seconds = time.monotonic() - began
    if cause in graph.nodes:
        graph.start(cause)
    else:
        probe.publish(FAULT, String())
    probe.call("cancel_goal")
    return seconds


def main():
    print("| Fault | Slowest stop, s |")
    print("|---|---|")
    with tempfile.TemporaryDirectory() as scratch, base(Path(scratch), "pose") as graph:
        for cause in ("stale", "nan", *LAYERS, "bridge"):
            slowest = max(seconds_to_stop(graph, on_map(4.4, 0.5), cause) for _ in range(REPEATS))
            print(f"| {cause} | {slowest:.2f} |", flush=True)


if __name__ == "__main__":
    main()
