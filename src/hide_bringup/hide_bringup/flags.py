"""Turning words into options, for the command line and for launch arguments alike."""

import contextlib
import dataclasses
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import tyro

from hide_bringup.options import TrainOptions
from hide_core.errors import HideError, unknown
from hide_core.yaml_file import checked

Options = TypeVar("Options")


def parse(defaults: Options, command: str, flags: Sequence[str]) -> Options:
    """`defaults`, overridden by `flags`."""
    known = {"--help", *_flag_names(defaults)}
    for flag in flags:
        if flag.startswith("--") and flag.partition("=")[0].replace("_", "-") not in known:
            raise unknown("option", flag, known, listing=f"`hide {command} --help` lists them")
    complaint = io.StringIO()
    try:
        with contextlib.redirect_stderr(complaint):
            options = tyro.cli(type(defaults), prog=f"hide {command}", args=flags, default=defaults)
    except SystemExit as ending:
        if not ending.code:
            raise
        # tyro draws a titled box; an error here is one line.
        _, *lines = re.sub(r"\x1b\[[\d;]*m|[│╭╮╰╯─]", "", complaint.getvalue()).strip().split("\n")
        problem = " ".join(" ".join(lines).split())
        problem = re.split("For full helptext|Argument helptext", problem)[0].strip(" .")
        raise HideError(f"{problem}; see `hide {command} --help`") from None
    return checked(options)


def parse_training(flags: Sequence[str]) -> TrainOptions:
    parse(TrainOptions(), "train", flags)  # --help and bad flags need no robot
    from hide_bringup.runs import training_options

    return training_options(lambda defaults: parse(defaults, "train", flags))


def _flag_names(options: Any, prefix: str = "") -> Iterator[str]:
    for field in dataclasses.fields(options):
        name, value = field.name.replace("_", "-"), getattr(options, field.name)
        if dataclasses.is_dataclass(value):
            yield from _flag_names(value, f"{prefix}{name}.")
        else:
            yield f"--{prefix}{name}"
            if isinstance(value, bool):
                yield f"--{prefix}no-{name}"
