"""Settings as YAML."""

import dataclasses
import os
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from hide_core.errors import HideError, unknown
from hide_core.files import read_text
from hide_core.settings import TrainSettings

Settings = TypeVar("Settings")

_PATH_KEYS = {"map", "planner", "interface", "control"}
_NULLS = {"", "~", "null", "none"}
_NUMBER = re.compile(r"[+-]?(\d[\d_]{0,99}(\.\d*)?|\.\d+)(e[+-]?\d+)?")


def read_settings(path: Path) -> TrainSettings:
    """The defaults, overridden by whatever the file sets."""
    try:
        # The node tree keeps repeated keys, and leaves `5e-2` or `010` for the field's type.
        root = yaml.compose(read_text(path), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        problem = " ".join(str(error).split())
        if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
            problem = f"line {error.problem_mark.line + 1}: {error.problem}"
        raise HideError(f"{path} is not valid YAML: {problem}") from None
    try:
        return _convert(_section(root, TrainSettings(), "") if root else {}, TrainSettings)
    except HideError as error:
        raise HideError(f"{path}: {error}") from None


class _Dumper(yaml.SafeDumper):
    """Quotes a directory named `none`, which the reader would otherwise take for no value."""


_Dumper.add_implicit_resolver("tag:yaml.org,2002:null", re.compile("(?i)(none|null)$"), "nN")


def settings_text(settings: TrainSettings) -> str:
    values = msgspec.to_builtins(settings)
    return yaml.dump(values, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


def checked(settings: Settings) -> Settings:
    """A copy of a dataclass in which each field has its annotated type and range."""
    return _convert(msgspec.to_builtins(settings, enc_hook=_plain), type(settings))


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if not hasattr(value, "tolist"):
        raise HideError(f"no option takes a value of type {type(value).__name__}")
    return value.tolist()


def _convert(values: dict[str, Any], kind: type[Settings]) -> Settings:
    try:
        return msgspec.convert(values, kind, strict=False, dec_hook=lambda to, text: to(text))
    except msgspec.ValidationError as error:
        problem, _, where = str(error).replace("`", "").partition(" - at $.")
        raise HideError(f"bad value for '{where}': {problem}") from None


def _section(node: yaml.Node, defaults: Any, prefix: str) -> dict[str, Any]:
    if isinstance(node, yaml.ScalarNode) and node.value.lower() in _NULLS:
        return {}
    if not isinstance(node, yaml.MappingNode):
        raise HideError(f"line {node.start_mark.line + 1} should hold 'key: value' pairs")
    values: dict[str, Any] = {}
    names = [field.name for field in dataclasses.fields(defaults)]
    for key_node, value in node.value:
        key = str(key_node.value).lower().replace("-", "_")
        if key not in names:
            raise unknown("key", f"{prefix}{key_node.value}", [prefix + name for name in names])
        if key in values:
            raise HideError(f"'{prefix}{key}' is set again on line {key_node.start_mark.line + 1}")
        default = getattr(defaults, key)
        if dataclasses.is_dataclass(default):
            values[key] = _section(value, default, f"{prefix}{key}.")
        elif isinstance(default, tuple):
            items = value.value if isinstance(value, yaml.SequenceNode) else [value]
            values[key] = [word for item in items if (word := _scalar(item, key)) is not None]
        else:
            values[key] = _scalar(value, key)
    return values


def _scalar(node: yaml.Node, key: str) -> str | float | None:
    if not isinstance(node, yaml.ScalarNode):
        raise HideError(f"'{key}' on line {node.start_mark.line + 1} takes a single value")
    word = str(node.value).strip().lower()
    if word in _NULLS and not node.style:
        return None
    if key in _PATH_KEYS:
        return str(node.value)
    if _NUMBER.fullmatch(word):
        digits = word.replace("_", "")
        return int(digits) if digits.lstrip("+-").isdigit() else float(digits)
    return word
