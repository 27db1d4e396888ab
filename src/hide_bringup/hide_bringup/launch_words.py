"""Launch arguments, which are all text, in terms of the options' dataclasses."""

import ast
import dataclasses
import functools
import inspect
import itertools
from typing import Any

from hide_core.errors import HideError

_TRUTH = {"true": True, "1": True, "false": False, "0": False}
_LISTS = ("start", "goal", "obstacles", "freeze")


@functools.cache
def _field_docstrings(options: type) -> dict[str, str]:
    """The strings under a dataclass's fields, which Python itself does not keep."""
    texts = {}
    for base in filter(dataclasses.is_dataclass, reversed(options.__mro__)):
        (definition,) = ast.parse(inspect.getsource(base)).body
        assert isinstance(definition, ast.ClassDef)
        for pair in itertools.pairwise(definition.body):
            match pair:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    texts[name] = text
    return texts


def help_text(defaults: Any, name: str) -> str:
    text = _field_docstrings(defaults.__class__).get(name, name)
    default = getattr(defaults, name)
    return text if default in (None, ()) else f"{text} Empty means {str(default).lower()}."


def flag_words(defaults: Any, name: str, value: str) -> list[str]:
    """A launch argument as command-line words; none if it is empty."""
    flag = name.replace("_", "-")
    if not value:
        return []
    if isinstance(getattr(defaults, name), bool):
        return [f"--{flag}" if truth(name, value) else f"--no-{flag}"]
    if name in _LISTS:
        return [f"--{flag}", *value.strip("[]()").replace(",", " ").split()]
    return [f"--{flag}={value}"]


def truth(name: str, value: str) -> bool:
    if value.lower() not in _TRUTH:
        raise HideError(f"{name}:={value} should be true or false")
    return _TRUTH[value.lower()]
