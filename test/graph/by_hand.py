"""A graph whose nodes the test starts one by one."""

import os
import signal
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from graph.harness import Probe, Program, probing
from hide_bringup.domain import claimed_domain
from hide_bringup.graph import NodeSpec
from hide_bringup.runner import node_environment


class Graph:
    def __init__(
        self,
        specs: Sequence[NodeSpec],
        directory: Path,
        resources: ExitStack,
        domain: int,
        namespace: str,
    ) -> None:
        self.domain, self._namespace = domain, namespace
        self._more_words = ["--remap", f"__ns:={namespace}"] if namespace else []
        self._specs = {spec.name: spec for spec in specs}
        self._directory, self._resources = directory, resources
        self._environment = node_environment(os.environ, domain) | {"ROS_LOG_DIR": str(directory)}
        self.probe: Probe = resources.enter_context(probing(domain, namespace))
        self.nodes: dict[str, Program] = {}

    def start(self, *names: str) -> None:
        """Start these nodes, and wait until each hears the probe and is heard."""
        for name in names:
            self.run(name, [*self._specs[name].command(self._directory), *self._more_words])
        for name in names:
            self._wait_until_up(name)

    def run(self, name: str, command: Sequence[object]) -> None:
        """Start any program on the graph's domain."""
        program = Program(command, self._directory / f"{name}.log", self._environment)
        self.nodes[name] = self._resources.enter_context(closing(program))

    def stop(self, *names: str) -> None:
        """Ctrl-C these nodes, each of which must end cleanly."""
        for name in names:
            self.nodes[name].process.send_signal(signal.SIGINT)
            assert self.nodes[name].finish() == 0, self.nodes[name].output

    def kill(self, name: str) -> None:
        self.nodes[name].process.kill()
        self.nodes[name].finish()

    def replace(self, specs: Sequence[NodeSpec]) -> None:
        """Start other nodes in the place of stopped ones."""
        self._specs |= {spec.name: spec for spec in specs}
        self.start(*(spec.name for spec in specs))

    def _wait_until_up(self, name: str) -> None:
        self.probe.reach(name, self.nodes[name].check_alive)
        self.probe.wait_until(lambda: self.probe.status(f"{self._namespace}/{name}"))


@contextmanager
def graph_of(
    specs: Sequence[NodeSpec], directory: Path, namespace: str = "", domain: int | None = None
) -> Iterator[Graph]:
    with ExitStack() as resources:
        domain = resources.enter_context(claimed_domain()) if domain is None else domain
        yield Graph(specs, directory, resources, domain, namespace)
