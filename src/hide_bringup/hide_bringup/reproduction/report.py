"""A table's results as Markdown, CSV and a picture of its learning curves."""

import csv
import io
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from hide_bringup.reproduction.tables import Row, Table
from hide_bringup.reproduction.work import Job, Test, Train
from hide_core.curves import read_curves
from hide_core.files import write_atomically
from hide_train.presets import PRESETS

_PANELS_ACROSS = 4


@dataclass(frozen=True)
class Sheet:
    """A table, with the tests that fill it."""

    name: str
    table: Table
    tests: dict[Row, list[list[Test]]]
    """For each row and map, one for each seed."""

    def all_tests(self) -> list[Test]:
        return [test for cells in self.tests.values() for cell in cells for test in cell]


def write_report(root: Path, sheet: Sheet, failures: Mapping[Job, str]) -> None:
    write_atomically(root / f"{sheet.name}.md", _markdown(root, sheet, failures).encode())
    write_atomically(root / f"{sheet.name}.csv", _csv(root, sheet).encode())
    write_atomically(root / f"{sheet.name}.png", _picture(root, sheet))


def _markdown(root: Path, sheet: Sheet, failures: Mapping[Job, str]) -> str:
    first_row = next(iter(sheet.tests.values()))
    maps = [_map_title(cell[0]) for cell in first_row]
    head = ["", "Steps", *maps, "Ticks", "The paper"]
    lines = [head, ["---"] * len(head)]
    for row, cells in sheet.tests.items():
        scores = [score for test in cells[0] if (score := test.score(root))]
        times = [(s.mean_steps, s.successes) for s in scores if s.mean_steps is not None]
        ticks = f"{fmean(*zip(*times, strict=True)):.0f}" if times else "-"
        steps = " + ".join(
            f"{run.steps:,}" for run in dict.fromkeys(cells[0][0].needs) if run.steps
        )
        rates = [_cell(root, cell, failures) for cell in cells]
        paper = " / ".join(f"{figure:.0f}" for figure in row.paper) or "-"
        lines.append([row.title, steps, *rates, ticks, paper])
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return (
        f"# {sheet.table.title}\n\n"
        f"Percent of {first_row[0][0].episodes} episodes that reach the goal: the mean, then each "
        f"seed from 1 on. Ticks are\nthe mean of the successes on {maps[0]}. The paper's means are "
        f"in the order of the columns.\n\n{table}\n\n![Learning curves]({sheet.name}.png)\n"
    )


def _map_title(test: Test) -> str:
    return test.map.name if isinstance(test.map, Path) else test.map.split("-")[-1].title()


def _cell(root: Path, tests: list[Test], failures: Mapping[Job, str]) -> str:
    rates, words = [], []
    for test in tests:
        if score := test.score(root):
            rates.append(100 * score.successes / score.episodes)
            words.append(f"{round(rates[-1], 1):g}")
        else:
            words.append("failed" if failures.keys() & {test, *test.needs} else "not run")
    mean = f"**{round(fmean(rates), 1):g}** " if rates else ""
    return f"{mean}({', '.join(words)})"


def _csv(root: Path, sheet: Sheet) -> str:
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    measured = "episodes", "successes", "falls", "mean_steps", "mean_wall_contacts"
    table.writerow(("row", "training_steps", "seed", "map", *measured, "paper_percent"))
    for row, cells in sheet.tests.items():
        for cell, paper in zip(cells, row.paper or [""] * len(cells), strict=True):
            for test in cell:
                if score := test.score(root):
                    run, figures = test.needs[-1], [getattr(score, name) for name in measured]
                    table.writerow((row.title, run.steps, run.seed, score.map, *figures, paper))
    return text.getvalue()


def _picture(root: Path, sheet: Sheet) -> bytes:
    panels: dict[str, dict[int, Train]] = {}
    for run in (run for test in sheet.all_tests() for run in test.needs if run.steps):
        title = f"{PRESETS[run.source.method].title}, {run.source.robot}"
        panels.setdefault(title, {})[run.seed] = run
    down = math.ceil(len(panels) / _PANELS_ACROSS)
    across = math.ceil(len(panels) / down)
    figure = Figure(figsize=(max(3 * across, 6), 0.8 + 2.2 * down), layout="constrained")
    figure.suptitle("Training episodes that reach their goal, while exploring")
    figure.supxlabel("environment steps", fontsize="medium")
    for index, (title, runs) in enumerate(panels.items()):
        axes = figure.add_subplot(down, across, index + 1, title=title, ylim=(-0.03, 1.03))
        curves = {run: _success_curve(root / run.path) for run in runs.values()}
        for run, (steps, rates) in curves.items():
            axes.plot(steps, rates, ".-", label=f"seed {run.seed}")
            axes.set_xlim(0, run.steps)
        if not any(steps for steps, _ in curves.values()):
            done = any(run.is_done(root) for run in curves)
            axes.text(
                0.5,
                0.5,
                "no maze episodes" if done else "not run",
                ha="center",
                transform=axes.transAxes,
            )
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(alpha=0.3)
    figure.axes[0].legend(fontsize="small")
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=90)
    return picture.getvalue()


def _success_curve(run: Path) -> tuple[list[float], list[float]]:
    rows = [row for row in read_curves(run / "curves/episodes.csv") if "success" in row]
    return [row["steps"] for row in rows], [row["success"] for row in rows]
