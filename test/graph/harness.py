"""Real processes, and a real node that listens to them."""

import itertools
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import psutil
import rclpy
from geometry_msgs.msg import PoseStamped
from rcl_interfaces.srv import ListParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

from hide_bringup.graph import LOCAL_ONLY
from hide_core.ros import topics
from hide_core.ros.dds import dds_profile
from hide_core.ros.messages import header, pose_message
from hide_core.ros.payloads import EpisodeState, GoalResult, from_json

PATIENCE = 240.0
"""Seconds after which a wait counts as a hang. No test depends on being quicker."""

OWN_CONTROL = (sys.executable, Path(__file__).parents[2] / "examples/own_control.py")
KINEMATIC_BASE = (sys.executable, Path(__file__).parents[2] / "examples/kinematic_base.py")
HIDE = (sys.executable, "-P", "-m", "hide_bringup.cli")

Value = TypeVar("Value")


def wait_for(
    condition: Callable[[], Value | None], pause: Callable[[float], object] = time.sleep
) -> Value:
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        pause(0.02)
    return value


class Program:
    """A command in a process group of its own, as a shell would start it."""

    def __init__(
        self, command: Sequence[object], log: Path, environment: Mapping[str, str] | None = None
    ) -> None:
        self._log = log
        with log.open("wb") as output:
            self.process = psutil.Popen(
                list(map(str, command)),
                cwd=log.parent,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self._descendants: set[psutil.Process] = set()

    @property
    def output(self) -> str:
        return self._log.read_text()

    def wait_until(self, condition: Callable[[], Value | None]) -> Value:
        def checked() -> Value | None:
            ended = self.process.poll() is not None
            value = condition()
            assert value or not ended, self.output
            return value

        return wait_for(checked)

    def check_alive(self) -> None:
        assert self.process.poll() is None, self.output

    def domain(self) -> int:
        """The one that `hide run` announces once it has started its nodes."""
        return int(self.wait_until(lambda: re.search(r"ROS_DOMAIN_ID=(\d+)\n", self.output))[1])

    def descendants(self) -> list[psutil.Process]:
        """Those still alive, of all that any call has seen."""
        with suppress(psutil.NoSuchProcess):
            self._descendants.update(self.process.children(recursive=True))
        return list(filter(_is_alive, self._descendants))

    def finish(self) -> int:
        wait_for(lambda: self.process.poll() is not None)
        return self.process.returncode

    def close(self) -> None:
        processes = [self.process, *self.descendants()]
        for end in (psutil.Process.terminate, psutil.Process.kill):
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    end(process)
            _, processes = psutil.wait_procs(processes, timeout=10)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def assert_never_backwards(clock: Sequence[Any]) -> None:
    times = [(message.clock.sec, message.clock.nanosec) for message in clock]
    assert len(set(times)) > 1 and times == sorted(times)


class Probe:
    """Keeps every message on the topics that it hears. It spins only while it waits."""

    def __init__(self, node: Any, executor: Any) -> None:
        self.node = node
        self._executor = executor
        self._episodes = self.hear(topics.EPISODE)
        self._diagnostics = self.hear(topics.DIAGNOSTICS)
        self._results = self.hear(topics.GOAL_RESULT)
        self._ticks: dict[int, EpisodeState] = {}
        self._publishers: dict[str, Any] = {}
        self._goal_stamps = itertools.count(1)

    def hear(self, topic: topics.Topic) -> list[Any]:
        heard: list[Any] = []
        qos = topics.EVERYTHING if topic.qos is topics.STREAM else topic.qos
        self.node.create_subscription(topic.type, topic.name, heard.append, qos)
        return heard

    def wait_until(self, condition: Callable[[], Value | None]) -> Value:
        return wait_for(condition, self._executor.spin_once)

    def publish(self, topic: topics.Topic, message: Any) -> None:
        if topic.name not in self._publishers:
            self._publishers[topic.name] = self.node.create_publisher(
                topic.type, topic.name, topic.qos
            )
        self.wait_until(self._publishers[topic.name].get_subscription_count)
        self._publishers[topic.name].publish(message)

    def send_goal(self, point: Sequence[float], frame: str = "map") -> int:
        """Returns the stamp by which its result is known."""
        stamp = next(self._goal_stamps)
        self.publish(
            topics.GOAL_POSE, PoseStamped(header=header(stamp, frame), pose=pose_message(point))
        )
        return stamp

    def results(self, stamp: int) -> list[GoalResult]:
        results = (from_json(message, GoalResult) for message in self._results)
        return [result for result in results if result.goal_stamp == stamp]

    def result(self, stamp: int) -> GoalResult:
        (result,) = self.wait_until(lambda: self.results(stamp))
        return result

    def call(self, service: str, kind: Any = Trigger, **fields: object) -> Any:
        client = self.node.create_client(kind, service)
        self.wait_until(client.service_is_ready)
        response = client.call_async(kind.Request(**fields))
        self.wait_until(response.done)
        self.node.destroy_client(client)
        return response.result()

    def reach(self, node: str, check_alive: Callable[[], None]) -> None:
        """Wait until a node answers. One that was killed seems ready for a while yet."""
        client = self.node.create_client(ListParameters, f"{node}/list_parameters")
        calls, asked_at = [], 0.0

        def has_answered() -> bool:
            nonlocal asked_at
            check_alive()
            if client.service_is_ready() and time.monotonic() - asked_at > 0.2:
                asked_at = time.monotonic()
                calls.append(client.call_async(ListParameters.Request()))
            return any(call.done() for call in calls)

        self.wait_until(has_answered)
        self.node.destroy_client(client)

    @property
    def ticks(self) -> list[EpisodeState]:
        """What `episode` has carried, without its repeats."""
        while self._episodes:
            tick = from_json(self._episodes.pop(0), EpisodeState)
            self._ticks[tick.stamp] = tick
        return list(self._ticks.values())

    def ending(self, episode: int, robot: str | None = None) -> EpisodeState:
        def ended() -> EpisodeState | None:
            ticks = (t for t in self.ticks if t.episode == episode and robot in (None, t.robot))
            return next((tick for tick in ticks if tick.outcome != "running"), None)

        return self.wait_until(ended)

    def status(self, name: str) -> dict[str, str]:
        """A node's latest diagnostics; none before the first."""
        for message in reversed(self._diagnostics):
            if message.status[0].name == name:
                return {entry.key: entry.value for entry in message.status[0].values}
        return {}


@contextmanager
def probing(domain: int, namespace: str = "") -> Iterator[Probe]:
    os.environ.update(LOCAL_ONLY)  # the benchmarks use this too, and have no conftest
    context = rclpy.Context()
    rclpy.init(
        args=[], context=context, domain_id=domain, signal_handler_options=SignalHandlerOptions.NO
    )
    with dds_profile():
        node = rclpy.create_node("probe", context=context, namespace=namespace)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    try:
        yield Probe(node, executor)
    finally:
        executor.shutdown()
        node.destroy_node()
        context.shutdown()
