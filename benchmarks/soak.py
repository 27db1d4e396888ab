"""The paced graph's rate and memory over a long run, and then its load while it has no goal."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from hide_bringup.graph import NODES, episode_graph
from hide_bringup.options import RunOptions
from hide_core.ros import topics
from hide_core.ros.messages import stamp_of

sys.path.append(str(Path(__file__).parents[1] / "test"))
from graph.by_hand import graph_of

IDLE_SECONDS = 20


def listen(graph, seconds):
    ends = time.monotonic() + seconds
    graph.probe.wait_until(lambda: time.monotonic() >= ends)


def soak(graph, minutes):
    probe, odometry = graph.probe, graph.probe.hear(topics.ODOM)
    for topic in (topics.MARKERS, topics.PLAN, topics.VALUE_MAP):  # as rviz would
        probe.node.create_subscription(topic.type, topic.name, lambda _: None, topic.qos)
    probe.wait_until(lambda: odometry and probe.ticks and probe.ticks[-1].tick > 20)
    print("| Minute | Ticks/s | Memory, MB |")
    print("|---|---|---|")
    for minute in range(1, minutes + 1):
        del odometry[:-1]
        listen(graph, 60)
        uses = [node.process.memory_info() for node in graph.nodes.values()]
        memory = sum(use.rss - use.shared for use in uses) / 2**20  # libraries' pages come and go
        rate = (len(set(map(stamp_of, odometry))) - 1) / 60
        print(f"| {minute} | {rate:.2f} | {memory:.0f} |", flush=True)


def idle(graph):
    def seconds_used():
        return sum(sum(node.process.cpu_times()[:2]) for node in graph.nodes.values())

    graph.probe.wait_until(lambda: graph.probe.ticks and graph.probe.call("cancel_goal").success)
    listen(graph, 2)
    before = seconds_used()
    listen(graph, IDLE_SECONDS)
    print(
        f"with no goal, the four nodes use {(seconds_used() - before) / IDLE_SECONDS:.1%} of a core"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robot", default="rover")
    parser.add_argument("--map", default="random")
    parser.add_argument("--minutes", type=int, default=10)
    asked = parser.parse_args()
    for episodes, measure in ((500, lambda graph: soak(graph, asked.minutes)), (1, idle)):
        specs = episode_graph(RunOptions(robot=asked.robot), asked.map, episodes)
        with tempfile.TemporaryDirectory() as scratch, graph_of(specs, Path(scratch)) as graph:
            graph.start(*NODES)
            measure(graph)


if __name__ == "__main__":
    main()
