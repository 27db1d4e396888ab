"""Running jobs in processes on this machine."""

import multiprocessing
import os
import sys
from multiprocessing import connection
from multiprocessing.process import BaseProcess
from pathlib import Path

from hide_bringup.reproduction.work import Job, describe

Endings = list[tuple[Job, str | None]]
"""Jobs that have ended, each with why it failed if it did."""


class LocalPool:
    """Each job has a process to itself, so that a crash takes no other job with it."""

    def __init__(self, root: Path, workers: int | None) -> None:
        self._root = root
        self._workers = workers or len(os.sched_getaffinity(0))
        self._context = multiprocessing.get_context("forkserver")
        # Imported once, not by every job. torch's optimisers load its compiler on first use.
        self._context.set_forkserver_preload([__name__, "hide_train.training", "torch._dynamo"])
        self._running: dict[connection.Connection, tuple[Job, BaseProcess]] = {}

    @property
    def has_room(self) -> bool:
        return len(self._running) < self._workers

    def start(self, job: Job) -> None:
        receiver, sender = self._context.Pipe(duplex=False)
        with sender:
            process = self._context.Process(target=_work, args=(job, self._root, sender))
            process.start()
        self._running[receiver] = job, process

    def wait(self, seconds: float) -> Endings:
        endings: Endings = []
        ready = connection.wait(self._running, seconds)
        for receiver in [each for each in self._running if each in ready]:
            job, process = self._running.pop(receiver)
            process.join()
            with receiver:
                try:
                    endings.append((job, receiver.recv()))
                except EOFError:
                    endings.append((job, f"its process died with exit code {process.exitcode}"))
        return endings

    def close(self) -> None:
        """Stop the jobs. A training run saves itself first."""
        for _, process in self._running.values():
            process.terminate()
        for _, process in self._running.values():
            process.join()


def _work(job: Job, root: Path, sender: connection.Connection) -> None:
    try:
        job.perform(root)
    except KeyboardInterrupt:
        sys.exit(1)
    except Exception as error:
        sender.send(describe(error))
    else:
        sender.send(None)
