"""The commands: flags in, text and an exit code out. Jobs load only once the flags are good."""

import shlex
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

import msgspec

from hide_bringup.flags import parse, parse_training
from hide_bringup.options import EvalOptions, PlanOptions, ReproduceOptions, RunOptions
from hide_core.errors import RunError
from hide_core.files import check_writable
from hide_core.record import Summary

_ENDINGS = {
    "reached": "reached the goal in",
    "fallen": "fell after",
    "missed": "did not reach the goal within",
    "no_progress": "was stuck, and gave up after",
}


def _run(flags: Sequence[str]) -> int:
    options = parse(RunOptions(), "run", flags)
    from hide_bringup.jobs import run_episode

    record = run_episode(options)
    robot = Path(options.robot).stem
    ending = _ENDINGS.get(record.outcome, f"stopped with the outcome '{record.outcome}' after")
    print(f"the {robot} {ending} {record.steps} ticks on {record.map}")
    if options.video:
        print(f"the video is at {options.video.absolute()}")
    return 0 if record.success else 1


def _eval(flags: Sequence[str]) -> int:
    options = parse(EvalOptions(), "eval", flags)
    if options.trace:
        check_writable(options.trace)
    from hide_bringup.jobs import evaluate_maps

    results = evaluate_maps(options)
    width = max(map(len, (*options.map, "complex-backward")))
    with ExitStack() as stack:
        trace = options.trace and stack.enter_context(options.trace.open("wb"))
        if not options.json:
            print(f"{'map':{width}}  success  episodes  falls  mean ticks  wall contacts")
        for records in results:
            if trace:
                trace.write(msgspec.json.Encoder().encode_lines(records))
            summary = Summary.of(records)
            line = msgspec.json.encode(summary).decode() if options.json else _row(summary, width)
            print(line, flush=True)
    return 0


def _row(summary: Summary, width: int) -> str:
    ticks = "-" if summary.mean_steps is None else f"{summary.mean_steps:.1f}"
    return (
        f"{summary.map:{width}}  {summary.successes / summary.episodes:7.1%}  {summary.episodes:8}"
        f"  {summary.falls:5}  {ticks:>10}  {summary.mean_wall_contacts:13.2f}"
    )


def _plan(flags: Sequence[str]) -> int:
    options = parse(PlanOptions(), "plan", flags)
    from hide_bringup.planning import find_plan

    plan = find_plan(options)
    if options.json:
        print(msgspec.json.encode(plan).decode())
        return 0
    print(f"a path of {plan.length:.2f} m through {len(plan.path) - 1} subgoals on {plan.map}")
    if options.picture:
        print(f"the picture is at {options.picture.absolute()}")
    return 0


def _train(flags: Sequence[str]) -> int:
    options = parse_training(flags)
    from hide_bringup.jobs import train_run

    where, robot = shlex.quote(str(options.directory)), shlex.quote(options.robot)
    try:
        run = train_run(options)
    except KeyboardInterrupt:
        print(f"stopped; go on with `hide train --out {where} --resume`", file=sys.stderr)
        raise
    print(f"the learning curves are in {run.picture}")
    print(f"try the policies with `hide eval --robot {robot} --policy {where}`")
    return 0


def _reproduce(flags: Sequence[str]) -> int:
    options = parse(ReproduceOptions(), "reproduce", flags)
    from hide_bringup.reproduction.study import reproduce

    try:
        sheets, failures = reproduce(options)
    except KeyboardInterrupt:
        print("stopped; the same command goes on from here", file=sys.stderr)
        raise
    for sheet in sheets:
        page = options.out / f"{sheet.name}.md"
        print(page.read_text("utf-8").rpartition("![")[0], end="")
        print(f"this is {page}, with a .csv and a .png beside it\n")
    if failures:
        raise RunError(f"{len(failures)} of the jobs failed; the same command tries them again")
    return 0


COMMANDS: dict[str, Callable[[Sequence[str]], int]] = {
    "run": _run,
    "eval": _eval,
    "plan": _plan,
    "train": _train,
    "reproduce": _reproduce,
}
