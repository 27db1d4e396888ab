"""Which jobs the chosen tables need, and seeing them through."""

import sys
import zlib
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from hide_bringup.options import ReproduceOptions
from hide_bringup.reproduction.local_pool import LocalPool
from hide_bringup.reproduction.ray_pool import RayPool
from hide_bringup.reproduction.report import Sheet, write_report
from hide_bringup.reproduction.tables import TABLES, Row, Source
from hide_bringup.reproduction.work import Job, Test, Train, write_files
from hide_bringup.runs import default_settings
from hide_core.errors import HideError
from hide_core.progress import redraw_interval
from hide_core.signals import deferred_stop
from hide_sim.maps import load_maps
from hide_sim.robots import find_robot
from hide_sim.task import load_tasks
from hide_train.presets import BASELINES

_POLL_SECONDS = 1.0


def reproduce(options: ReproduceOptions) -> tuple[list[Sheet], dict[Job, str]]:
    """Do what is not yet done. Gives the tables, and why each job that failed did."""
    root, sheets = options.out.absolute(), plan_sheets(options)
    if options.mazes:
        write_files(root, {_copy_path(options.mazes): options.mazes.read_bytes()})
    jobs = _jobs(sheets)
    for job in jobs:
        if isinstance(job, Train):
            job.check_current(root)
        # A score is stale once one of its runs has to be trained again.
        if not all(run.is_done(root) for run in job.needs):
            (root / job.path).unlink(missing_ok=True)
    failures: dict[Job, str] = {}
    pool = (
        RayPool(root, options.workers, options.ray)
        if options.ray
        else LocalPool(root, options.workers)
    )
    try:
        with closing(pool):
            if waiting := [job for job in jobs if not job.is_done(root)]:
                _see_through(waiting, pool, root, failures)
    finally:
        for sheet in sheets:
            write_report(root, sheet, failures)
    return sheets, failures


def plan_sheets(options: ReproduceOptions) -> list[Sheet]:
    if options.table is None:
        raise HideError(f"name a table: {', '.join(TABLES)} or all")
    sheets = []
    for name, table in TABLES.items():
        rows = [r for r in table.rows if not options.methods or r.planner.method in options.methods]
        if options.table in (name, "all") and rows:
            tests = {row: _tests(row, table.maps, options) for row in rows}
            sheets.append(Sheet(name, table, tests))
    if not sheets:
        raise HideError(f"the table {options.table} has no row for those --methods; leave them out")
    if options.mazes and not any("random" in sheet.table.maps for sheet in sheets):
        raise HideError(f"the table {options.table} has no random mazes; leave --mazes out")
    return sheets


def _tests(row: Row, maps: tuple[str, ...], options: ReproduceOptions) -> list[list[Test]]:
    """For each map, one for each seed."""
    places: list[str | Path] = list(maps)
    if options.mazes and "random" in maps:
        robot = find_robot(row.control.robot)
        if not load_maps(str(options.mazes.absolute()), robot, 1, 0)[0].is_maze:
            raise HideError(f"--mazes takes text mazes; test on {options.mazes} with `hide eval`")
        load_tasks(str(options.mazes), robot, options.episodes, 0)
        places[maps.index("random")] = _copy_path(options.mazes)
    budgets = [(source, _steps(source, options)) for source in row.sources]
    seeds = range(1, options.seeds + 1)
    stacks = [tuple(Train(*budget, seed) for budget in budgets) for seed in seeds]
    return [[Test(stack, place, options.episodes) for stack in stacks] for place in places]


def _steps(source: Source, options: ReproduceOptions) -> int:
    usual = default_settings(source.robot, source.method).steps
    asked = options.baseline_steps if source.method in BASELINES else options.steps
    return asked if asked and usual else usual


def _copy_path(mazes: Path) -> Path:
    """Named by its content too, so that an edited set is tested afresh."""
    return Path("mazes", f"{mazes.stem}-{zlib.crc32(mazes.read_bytes()):08x}{mazes.suffix}")


def _jobs(sheets: list[Sheet]) -> list[Job]:
    """Seed by seed, so that a study that is cut short has every row."""
    tests = sorted((test for s in sheets for test in s.all_tests()), key=lambda t: t.needs[0].seed)
    ordered: list[Job] = []
    for test in tests:
        ordered += [*test.needs, test]
    return list(dict.fromkeys(ordered))


def _effort_left(job: Job, root: Path) -> int:
    return 1 + job.effort - job.progress(root)


def _see_through(
    waiting: list[Job], pool: LocalPool | RayPool, root: Path, failures: dict[Job, str]
) -> None:
    left, running = {job: _effort_left(job, root) for job in waiting}, set[Job]()
    total, count = sum(left.values()), len(left)
    layout = "{l_bar}{bar}| {elapsed} gone, {remaining} left"
    with (
        deferred_stop() as stop,
        tqdm(total=total, bar_format=layout, smoothing=0, mininterval=redraw_interval()) as bar,
    ):
        while left:
            for job in [job for job in waiting if not any(run in left for run in job.needs)]:
                if any(run in failures for run in job.needs):
                    waiting.remove(job)
                    del left[job]
                elif pool.has_room:
                    waiting.remove(job)
                    running.add(job)
                    pool.start(job)
            endings = pool.wait(_POLL_SECONDS) if running else []
            if stop:  # the jobs that the same signal ended have not failed
                raise KeyboardInterrupt
            for job, problem in endings:
                running.remove(job)
                del left[job]
                if problem:
                    failures[job] = problem
                    bar.write(f"{job.path} failed: {problem}", sys.stderr)
            left |= {job: _effort_left(job, root) for job in running}
            bar.set_description(f"{count - len(left)} of {count} jobs", refresh=False)
            bar.update(total - sum(left.values()) - bar.n)
