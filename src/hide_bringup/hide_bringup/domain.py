"""A DDS domain of one's own, so that two graphs on a machine do not hear each other."""

import os
import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from hide_core.errors import HideError

_PRIVATE_DOMAINS = range(32, 102)  # higher ones reach into Linux's ephemeral ports


@contextmanager
def claimed_domain() -> Iterator[int]:
    """ROS_DOMAIN_ID if that is set and no other run holds it; otherwise one that nothing uses."""
    asked = os.environ.get("ROS_DOMAIN_ID", "").strip()
    unused = filter(_is_silent, random.sample(_PRIVATE_DOMAINS, len(_PRIVATE_DOMAINS)))
    for domains in ([int(asked)] if asked.isdecimal() else [], unused):
        for domain in domains:
            # An abstract socket is a lock that no file backs and no crash leaves behind.
            with socket.socket(socket.AF_UNIX) as claim:
                if _binds(claim, f"\0hide-ros-domain-{domain}"):
                    yield domain
                    return
    raise HideError("every DDS domain on this machine is taken; stop another run first")


def _is_silent(domain: int) -> bool:
    """Whether the discovery ports of a domain's first few participants are all free."""
    for participant in range(8):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            if not _binds(probe, ("127.0.0.1", 7410 + 250 * domain + 2 * participant)):
                return False
    return True


def _binds(candidate: socket.socket, address: str | tuple[str, int]) -> bool:
    try:
        candidate.bind(address)
    except OSError:
        return False
    return True
