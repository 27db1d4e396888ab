"""A graph whose nodes the test starts one by one."""

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from graph.harness import Probe, Program, probing
from hide_bringup.domain import claimed_domain
from hide_bringup.graph import NodeSpec
from hide_bringup.runner import node_environment


class Graph:
    def __init__(self, specs: Sequence[NodeSpec], directory: Path, resources: ExitStack) -> None:
        self._specs = {spec.name: spec for spec in specs}
        self._directory, self._resources = directory, resources
        domain = resources.enter_context(claimed_domain())
        self._environment = node_environment(os.environ, domain) | {"ROS_LOG_DIR": str(directory)}
        self.probe: Probe = resources.enter_context(probing(domain))
        self.nodes: dict[str, Program] = {}

    def start(self, *names: str) -> None:
        """Start these nodes, and wait until each is heard from."""
        for name in names:
            spec = self._specs[name]
            command = [sys.executable, "-P", "-m", spec.module, "--ros-args", "--params-file"]
            command.append(str(spec.write_parameters(self._directory)))
            self.run(name, command)
        self.probe.wait_until(lambda: all(map(self._is_up, names)))

    def run(self, name: str, command: Sequence[object]) -> None:
        """Start any program on the graph's domain."""
        program = Program(command, self._directory / f"{name}.log", self._environment)
        self.nodes[name] = self._resources.enter_context(closing(program))

    def stop(self, *names: str) -> None:
        """Ctrl-C these nodes, each of which must end cleanly."""
        for name in names:
            self.nodes[name].process.send_signal(signal.SIGINT)
            assert self.nodes[name].finish() == 0, self.nodes[name].output

    def replace(self, specs: Sequence[NodeSpec]) -> None:
        """Start other nodes in the place of stopped ones."""
        self._specs |= {spec.name: spec for spec in specs}
        self.start(*(spec.name for spec in specs))

    def _is_up(self, name: str) -> bool:
        assert self.nodes[name].process.poll() is None, self.nodes[name].output
        return bool(self.probe.status(f"/{name}"))


@contextmanager
def graph_of(specs: Sequence[NodeSpec], directory: Path) -> Iterator[Graph]:
    with ExitStack() as resources:
        yield Graph(specs, directory, resources)
