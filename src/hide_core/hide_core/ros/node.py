"""What every HiDe node has: parameters, diagnostics, and a main loop that ends quietly."""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NoReturn

import msgspec
import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.duration import Duration
from rclpy.experimental import EventsExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from hide_core.errors import HideError
from hide_core.ros import topics
from hide_core.ros.dds import dds_profile
from hide_core.ros.messages import header
from hide_core.signals import STOP_SIGNALS, deferred_stop

_LONGEST_WAIT = 0.1  # seconds; a signal is noticed only between waits
STATUS_PERIOD = 0.5
_WARNING_PERIOD = 10.0
_DELIVERY_TIME = 0.2
_TEARDOWN_TIME = 10


class HideNode(Node):
    """It keeps steady time: simulated time stands still whenever the graph waits."""

    def __init__(self, name: str, resources: ExitStack) -> None:
        with dds_profile():
            super().__init__(name)
        self.resources = resources
        """Closed, in reverse order, when the node ends."""
        self.is_finished = False
        self.stamp = 0
        """The latest tick that the node has dealt with."""
        self.latest_heard = 0
        """The latest tick that it knows of, which may be further on."""
        self.outputs = 0
        """Counts the messages whose rate the diagnostics give."""
        self._diagnostics = self.advertise(topics.DIAGNOSTICS)
        self._status_time = time.monotonic()
        self._warned: dict[str, float] = {}

    @classmethod
    def main(cls) -> NoReturn:
        """Run one node of this class, whose constructor takes only `resources`, and exit."""
        code = 0
        try:
            with deferred_stop() as stop, ExitStack() as ros, ExitStack() as resources:
                rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
                ros.callback(rclpy.shutdown)
                node, executor = cls(resources=resources), EventsExecutor()  # type: ignore[call-arg]
                ros.callback(node.destroy_node)
                ros.callback(executor.shutdown)
                # By then all is saved, so a teardown of rclpy that hangs is cut short.
                ros.callback(signal.alarm, _TEARDOWN_TIME)
                node.spin_until(stop, executor)
        except HideError as error:
            print(f"hide: {error}", file=sys.stderr)
            code = error.exit_code
        finally:
            for number in STOP_SIGNALS:  # `ros2 launch` repeats the terminal's signal
                signal.signal(number, signal.SIG_IGN)
        # All is saved and closed. What is left is the libraries' exit handlers, which are slow,
        # and some of which cancel or join threads.
        sys.stdout.flush()
        os._exit(code)

    def spin_until(self, stop: list[int], executor: Any) -> None:
        executor.add_node(self)
        gc.freeze()  # so that no collection stalls a tick to look through the libraries
        gc.enable()
        self.resources.callback(self.wind_down, executor)  # after a crash too: it stops the wheels
        while not (stop or self.is_finished):
            now = time.monotonic()
            if now - self._status_time >= STATUS_PERIOD:
                self._publish_status(now)
                self.show()
            executor.spin_once(min(max(self.work(now), 0.0), _LONGEST_WAIT))

    def work(self, now: float) -> float:
        """Act on what has arrived. Returns the seconds until there is more to do unprompted."""
        return _LONGEST_WAIT

    def show(self) -> None:
        """Draw the node's part of the view, if anyone listens. Also called with each status."""

    def status(self) -> dict[str, str]:
        """The node's entries on `/diagnostics`, `state` among them."""
        return {"state": "running"}

    def wind_down(self, executor: Any) -> None:
        """Called after the last `work`."""

    def parameter(self, name: str, kind: Any, default: object, description: str) -> Any:
        """Declare a parameter that is read once. A whole number will do for a float."""
        descriptor = ParameterDescriptor(
            description=description, read_only=True, dynamic_typing=True
        )
        value = self.declare_parameter(name, default, descriptor).value
        try:
            return default if value is None else msgspec.convert(_plain(value), kind, strict=False)
        except msgspec.ValidationError as error:
            raise HideError(f"bad value for parameter '{name}': {error}") from None

    def advertise(self, topic: topics.Topic) -> Any:
        return self.create_publisher(topic.type, topic.name, topic.qos)

    def listen(
        self, topic: topics.Topic, callback: Callable[[Any], None], raw: bool = False
    ) -> None:
        """Subscribe, to bytes if `raw`. What `callback` refuses is logged and dropped."""

        def guarded(message: Any) -> None:
            try:
                callback(message)
            except HideError as error:
                self.warn(f"ignoring {topic.name}: {error}")

        self.create_subscription(topic.type, topic.name, guarded, topic.qos, raw=raw)

    def warn(self, text: str) -> None:
        """Log a warning, unless the same was logged a moment ago: sensors repeat their faults."""
        now = time.monotonic()
        self._warned = {said: at for said, at in self._warned.items() if now - at < _WARNING_PERIOD}
        if text not in self._warned:
            self._warned[text] = now
            self.get_logger().warning(text)

    def serve(self, name: str, kind: Any, action: Callable[[Any], None]) -> None:
        """Offer a std_srvs service. If `action` refuses, the response says why."""

        def answer(request: Any, response: Any) -> Any:
            try:
                action(request)
                response.success = True
            except HideError as error:
                response.message = str(error)
            return response

        self.create_service(kind, name, answer)

    def _publish_status(self, now: float) -> None:
        values = {"rate": f"{self.outputs / (now - self._status_time):.2f}"} | self.status()
        self.outputs, self._status_time = 0, now
        status = DiagnosticStatus(
            name=self.get_fully_qualified_name(),
            hardware_id="hide",
            message=values["state"],
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        self._diagnostics.publish(
            DiagnosticArray(header=header(max(self.stamp, self.latest_heard)), status=[status])
        )


def deliver(*publishers: Any) -> None:
    """Wait for what they have sent to arrive: it is lost if the process ends first."""
    for publisher in publishers:
        publisher.wait_for_all_acked(Duration(seconds=_DELIVERY_TIME))


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value
