"""A user's ROS parameter file, laid over the graph's own parameters.

It is read here and not by the nodes, so that a misspelt name is an error, and so that a section
named `planner` holds in any namespace, as it does in Nav2.
"""

import dataclasses
import fnmatch
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from hide_bringup.graph import NodeSpec
from hide_core.errors import HideError, unknown
from hide_core.files import read_text

REFERENCE = Path(__file__).parent / "params.yaml"
_KEY = "ros__parameters"
_COMMON = ("use_sim_time",)


def known_parameters() -> dict[str, set[str]]:
    return {node: set(values) for node, values in _sections(REFERENCE)}


def with_parameter_file(
    nodes: Sequence[NodeSpec], path: Path, namespace: str = "", given: Collection[str] = ()
) -> list[NodeSpec]:
    """The file overrides all parameters but those that are `given`."""
    sections, known = list(_sections(path)), known_parameters()
    if not sections:
        raise HideError(f"{path} has no '{_KEY}' section under a node's name")
    # Wildcards come first, so that a section for one node wins.
    sections.sort(key=lambda section: not section[0].endswith("*"))
    changed = []
    for node in nodes:
        parameters, names = dict(node.parameters), {*known[node.name], *_COMMON}
        whole_name = f"{namespace.strip('/')}/{node.name}".lstrip("/")
        for pattern, values in sections:
            if pattern.removeprefix("**/") == node.name or fnmatch.fnmatchcase(whole_name, pattern):
                for name in values.keys() - names if not pattern.endswith("*") else ():
                    raise HideError(f"{path}: {unknown(f'{node.name} parameter', name, names)}")
                parameters |= {n: v for n, v in values.items() if n in names and n not in given}
        changed.append(dataclasses.replace(node, parameters=parameters))
    return changed


def _sections(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        document = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        raise HideError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    unopened = [("", document)]
    while unopened:
        name, entries = unopened.pop(0)
        if not isinstance(entries, dict) or name.count("/") > 100:
            raise HideError(f"{path}: '{name or 'the file'}' should hold '{_KEY}:' and its values")
        for key, value in entries.items():
            if key != _KEY:
                unopened.append((f"{name}/{str(key).strip('/')}".lstrip("/"), value))
            elif name and isinstance(value, dict):
                yield name, {str(parameter): setting for parameter, setting in value.items()}
