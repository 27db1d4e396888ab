"""How far a training run has got: its count of steps, its episodes' curves and its progress bar."""

import sys
import time
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from tqdm import tqdm

from hide_core.curves import Curves, read_curves
from hide_core.record import EpisodeRecord, Summary
from hide_core.run_directory import RunDirectory


def redraw_interval() -> float:
    """Seconds between a progress bar's redraws: long when stderr is a log, not a terminal."""
    return 0.2 if sys.stderr.isatty() else 15.0


def saved_steps(run: RunDirectory) -> int:
    """The step from which a run would go on."""
    rows = read_curves(run.curves / "episodes.csv")
    return int(rows[-1]["steps"]) if rows else 0


class Progress:
    """The last row of the episodes' curves is also where a resumed run goes on from."""

    def __init__(self, run: RunDirectory, quiet: bool = False) -> None:
        self._run = run
        self._open = ExitStack()
        self._open.enter_context(run.claimed("episodes"))
        self._curves = self._open.enter_context(Curves(run.curves, "episodes"))
        saved = self._curves.rows[-1] if self._curves.rows else {}
        self.steps = self._saved_steps = saved_steps(run)
        self.episodes = int(saved.get("episodes", 0))
        self._began = time.monotonic() - saved.get("seconds", 0.0)
        self._recent: list[EpisodeRecord] = []
        self._bar = self._open.enter_context(
            tqdm(
                desc=f"training the {Path(run.settings.robot).stem}",
                total=run.total_steps,
                initial=self.steps,
                unit=" steps",
                unit_scale=True,
                mininterval=redraw_interval(),
                disable=quiet,
            )
        )

    @property
    def is_done(self) -> bool:
        return self.steps >= self._run.total_steps

    def advance(self, steps: int, finished: Iterable[EpisodeRecord]) -> None:
        """Count more steps, and the episodes that ended in them."""
        self.steps += steps
        self._bar.update(min(steps, self._run.total_steps - self._bar.n))
        for record in finished:
            self._recent.append(record)
            self.episodes = max(self.episodes, record.episode + 1)
        # The last point waits for `close`, so that the layers are saved before the run is done.
        due = self._run.milestone(self.steps) > self._run.milestone(self._saved_steps)
        if due and not self.is_done:
            self._save()

    def close(self) -> None:
        with self._open:
            if self.steps > self._saved_steps:
                self._save()

    def _save(self) -> None:
        figures = {"episodes": self.episodes, "seconds": round(time.monotonic() - self._began, 1)}
        if self._recent and self._run.settings.layers == "all":  # open ground has no goal
            summary = Summary.of(self._recent)
            figures["success"] = summary.successes / summary.episodes
            figures["falls"] = summary.falls / summary.episodes
            if summary.mean_steps is not None:
                figures["ticks_to_goal"] = summary.mean_steps
            self._bar.set_postfix_str(f"{figures['success']:.0%} succeed while exploring", False)
        self._curves.add(self.steps, figures)
        self._recent.clear()
        self._saved_steps = self.steps
