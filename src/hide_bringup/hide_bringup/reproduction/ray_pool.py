"""Running jobs on a Ray cluster. Files travel with the jobs, so no disk is shared."""

import logging
import os
import socket
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from hide_bringup.reproduction.local_pool import Endings
from hide_bringup.reproduction.work import (
    Files,
    Job,
    describe,
    perform_elsewhere,
    read_files,
    write_files,
)
from hide_core.errors import HideError

_RETRIES = 3  # of a job whose worker or node is lost
_CONNECT_SECONDS = 10


class RayPool:
    def __init__(self, root: Path, workers: int | None, address: str) -> None:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        try:
            import ray
        except ImportError:
            raise HideError("--ray needs Ray; pip install 'hide-ros[ray]'") from None
        self._ray: Any = ray
        self._root, self._workers = root, workers
        try:
            if address != "auto":
                _knock(address)
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, RuntimeError, ValueError) as error:
            raise HideError(
                f"cannot join a Ray cluster at '{address}' ({describe(error)})\n"
                "give the HOST:PORT that `ray start --head` printed, or auto"
            ) from None
        retrying = {"max_retries": _RETRIES, "retry_exceptions": [InterruptedError]}
        self._task = self._ray.remote(num_cpus=1, **retrying)(_work)
        self._running: dict[Any, Job] = {}

    @property
    def has_room(self) -> bool:
        return self._workers is None or len(self._running) < self._workers

    def start(self, job: Job) -> None:
        task = self._task.options(name=job.path.name)
        self._running[task.remote(job, read_files(self._root, job.inputs()))] = job

    def wait(self, seconds: float) -> Endings:
        endings: Endings = []
        for reference in self._ray.wait(list(self._running), timeout=seconds)[0]:
            job = self._running.pop(reference)
            try:
                write_files(self._root, self._ray.get(reference))
                endings.append((job, None))
            except self._ray.exceptions.RayError as error:
                endings.append((job, describe(getattr(error, "cause", error))))
        return endings

    def close(self) -> None:
        """Leave the cluster, which ends the jobs that are still on it."""
        self._ray.shutdown()


def _knock(address: str) -> None:
    """Ray itself would go on trying a wrong address for minutes."""
    where = urlsplit(address if "//" in address else f"//{address}")
    if not (where.hostname and where.port):
        raise ValueError("it has no port")
    socket.create_connection((where.hostname, where.port), _CONNECT_SECONDS).close()


def _work(job: Job, inputs: Files) -> Files:
    try:
        return perform_elsewhere(job, inputs)
    except KeyboardInterrupt:  # its node is shutting down, and another may take the job
        raise InterruptedError from None
