"""Learning curves, as CSV files and TensorBoard events."""

import csv
import io
from pathlib import Path
from typing import Self

from tensorboardX import SummaryWriter

from hide_core.errors import HideError
from hide_core.files import read_text, write_atomically


def read_curves(path: Path) -> list[dict[str, float]]:
    rows = csv.DictReader(io.StringIO(read_text(path))) if path.exists() else ()
    try:
        return [
            {name: float(value) for name, value in row.items() if value}
            | {"steps": int(row["steps"])}
            for row in rows
        ]
    except (csv.Error, KeyError, TypeError, ValueError):
        raise HideError(f"{path} is damaged; restore it, or delete it") from None


class Curves:
    """The figures from one source: the episodes, or a layer."""

    def __init__(self, directory: Path, source: str) -> None:
        self._path = directory / f"{source}.csv"
        self._source = source
        self._events: SummaryWriter | None = None
        self.rows = read_curves(self._path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._events:
            self._events.close()

    def add(self, steps: int, figures: dict[str, float]) -> None:
        """Add a point. Later ones, from before a crash, are superseded."""
        self.rows = [row for row in self.rows if row["steps"] < steps]
        self.rows.append({"steps": steps} | figures)
        text = io.StringIO()
        table = csv.DictWriter(text, list({name: None for row in self.rows for name in row}))
        table.writeheader()
        table.writerows({name: f"{value:.10g}" for name, value in r.items()} for r in self.rows)
        write_atomically(self._path, text.getvalue().encode())
        self._events = self._events or SummaryWriter(
            str(self._path.parent.absolute()), filename_suffix=f".{self._source}", flush_secs=5
        )
        for name, value in figures.items():
            self._events.add_scalar(f"{self._source}/{name}", value, steps)
