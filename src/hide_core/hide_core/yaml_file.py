"""Reading the YAML that users write into typed dataclasses, with errors that name the key."""

import os
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml
from msgspec import inspect

from hide_core.errors import HideError, unknown
from hide_core.files import read_text

Value = TypeVar("Value")

_NULLS = {"", "~", "null", "none"}
_NUMBER = re.compile(r"[+-]?(\d[\d_]{0,99}(\.\d*)?|\.\d+)(e[+-]?\d+)?")
_TRUTH = {"yes": True, "on": True, "no": False, "off": False}


def read_yaml(
    path: Path, kind: type[Value], base: Value | None = None, ignore_unknown: bool = False
) -> Value:
    """The dataclass that a file describes. What it leaves out comes from `base` or the defaults."""
    text = read_text(path)
    try:
        # The node tree keeps repeated keys, and leaves `5e-2` or `010` for the field's type.
        root = yaml.compose(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        problem = " ".join(str(error).split())
        if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
            problem = f"line {error.problem_mark.line + 1}: {error.problem}"
        if "\N{NO-BREAK SPACE}" in text:  # from a web page; YAML takes it for a letter
            line = text.partition("\N{NO-BREAK SPACE}")[0].count("\n") + 1
            problem += f"; line {line} has a no-break space, so type a plain one"
        raise HideError(f"{path} is not valid YAML: {problem}") from None
    info = inspect.type_info(kind)
    if ignore_unknown and isinstance(root, yaml.MappingNode):
        root.value = [pair for pair in root.value if _field_name(pair[0]) in _fields(info)]
    try:
        values = _value(root, info, "") if root else {}
        return _convert(_merged(_builtins(base) or {}, values), kind)
    except HideError as error:
        raise HideError(f"{path}: {error}") from None


def checked(value: Value) -> Value:
    """A copy of a dataclass in which each field has its annotated type and range."""
    return _convert(_builtins(value), type(value))


class _Dumper(yaml.SafeDumper):
    """Quotes a directory named `none`, which the reader would otherwise take for no value."""


_Dumper.add_implicit_resolver("tag:yaml.org,2002:null", re.compile("(?i)(none|null)$"), "nN")


def yaml_text(value: object) -> str:
    return yaml.dump(_builtins(value), Dumper=_Dumper, sort_keys=False, allow_unicode=True)


def _builtins(value: object) -> Any:
    return msgspec.to_builtins(value, enc_hook=_plain)


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if not hasattr(value, "tolist"):
        raise HideError(f"no option takes a value of type {type(value).__name__}")
    return value.tolist()


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}


def _convert(values: dict[str, Any], kind: type[Value]) -> Value:
    try:
        return msgspec.convert(values, kind, strict=False, dec_hook=lambda to, text: to(text))
    except msgspec.ValidationError as error:
        problem, _, where = str(error).replace("`", "'").partition(" - at '$.")
        problem = problem.replace("Object missing required field", "it needs the key")
        raise HideError(f"bad value for '{where}: {problem}" if where else problem) from None


def _value(node: yaml.Node, kind: inspect.Type, name: str) -> Any:
    is_null = isinstance(node, yaml.ScalarNode) and not node.style and node.value.lower() in _NULLS
    if isinstance(kind, inspect.UnionType):
        return None if is_null else _value(node, kind.types[0], name)
    if isinstance(kind, inspect.DataclassType | inspect.DictType):
        return {} if is_null else _mapping(node, kind, name)
    if isinstance(kind, inspect.VarTupleType):
        items = node.value if isinstance(node, yaml.SequenceNode) else [node] * (not is_null)
        return [_value(item, kind.item_type, name) for item in items]
    if not isinstance(node, yaml.ScalarNode):
        raise HideError(f"'{name}' on line {_line(node)} takes a single value")
    word = node.value.strip().lower()
    if is_null or isinstance(kind, inspect.StrType):
        return None if is_null else node.value
    if _NUMBER.fullmatch(word):
        digits = word.replace("_", "")
        return int(digits) if digits.lstrip("+-").isdigit() else float(digits)
    if isinstance(kind, inspect.LiteralType) and word not in kind.values:
        raise unknown(f"'{name}' value", node.value, map(str, kind.values))
    return _TRUTH.get(word, word) if isinstance(kind, inspect.BoolType) else word


def _mapping(
    node: yaml.Node, kind: inspect.DataclassType | inspect.DictType, name: str
) -> dict[str, Any]:
    if not isinstance(node, yaml.MappingNode):
        raise HideError(f"line {_line(node)} should hold 'key: value' pairs")
    prefix = f"{name}." if name else ""
    values: dict[str, Any] = {}
    for key_node, value in node.value:
        key = str(key_node.value)
        if isinstance(kind, inspect.DictType):
            item = kind.value_type
        else:
            fields = _fields(kind)
            if (key := _field_name(key_node)) not in fields:
                raise unknown("key", f"{prefix}{key_node.value}", [prefix + f for f in fields])
            item = fields[key]
        if key in values:
            raise HideError(f"'{prefix}{key}' is set again on line {_line(key_node)}")
        values[key] = _value(value, item, prefix + key)
    return values


def _fields(kind: Any) -> dict[str, inspect.Type]:
    return {field.name: field.type for field in kind.fields}


def _field_name(key: yaml.Node) -> str:
    return str(key.value).strip().lower().replace("-", "_")


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1
