"""Errors that users can fix. Their messages name the cause and the way out."""

import difflib
from collections.abc import Iterable


class HideError(Exception):
    """Bad input."""

    exit_code = 2


class RunError(HideError):
    """A job began and could not go on: a node died, or training diverged."""

    exit_code = 1


def unknown(kind: str, name: str, choices: Iterable[str], listing: str = "") -> HideError:
    """The error for a name that is not among `choices`, with the nearest one."""
    valid = sorted(choices)
    near = difflib.get_close_matches(name.lower(), valid, n=1)
    hint = f"did you mean '{near[0]}'? If not, " if near else ""
    listing = listing or f"the choices are {', '.join(valid)}"
    return HideError(f"unknown {kind} '{name}'; {hint}{listing}")
