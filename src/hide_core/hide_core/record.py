"""What is kept of finished episodes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from hide_core.arrays import Point


@dataclass(frozen=True)
class EpisodeRecord:
    map: str
    episode: int
    goal: Point
    success: bool
    outcome: str
    """reached, missed (the step limit), fallen, or another word of `Outcome`."""
    steps: int
    wall_contacts: int
    """Ticks that ended with the robot touching a wall."""
    xy: list[list[float]] = field(repr=False)
    """The position at every tick, the start included."""


@dataclass(frozen=True)
class Summary:
    map: str
    episodes: int
    successes: int
    falls: int
    mean_steps: float | None
    """Of the successes."""
    mean_wall_contacts: float

    @classmethod
    def of(cls, records: Sequence[EpisodeRecord]) -> "Summary":
        steps = [record.steps for record in records if record.success]
        return cls(
            map=records[0].map,
            episodes=len(records),
            successes=len(steps),
            falls=sum(record.outcome == "fallen" for record in records),
            mean_steps=round(fmean(steps), 2) if steps else None,
            mean_wall_contacts=round(fmean(record.wall_contacts for record in records), 2),
        )
