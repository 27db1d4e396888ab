"""Stopping at a safe point on Ctrl-C."""

import gc
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def deferred_stop() -> Iterator[list[int]]:
    """Within it a stop signal only joins the yielded list, which the caller polls."""
    received: list[int] = []
    in_main = threading.current_thread() is threading.main_thread()
    # Under nohup, a hang-up stays ignored.
    nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    handlers = {
        number: signal.signal(number, lambda caught, _: received.append(caught))
        for number in STOP_SIGNALS
        if in_main and not (nohup and number == signal.SIGHUP)
    }
    try:
        yield received
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def begin_as_node() -> None:
    """For a node's first moments: importing torch takes a second, and nothing needs saving yet."""
    gc.disable()  # until the node's loop starts; collecting during the imports only slows them
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))
