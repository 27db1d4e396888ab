"""Replay memory with hindsight goals."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hide_core.arrays import Bools, Floats, Ints, lengths
from hide_core.settings import ActorCriticSettings

_LEAST_MOVE = 0.05  # as a share of the tolerance
_LEAD = (0.7, 0.999)  # likewise


class Replay:
    """The latest steps of each world, in order. `replay[name]` is a (rows, width) column."""

    def __init__(self, worlds: int, capacity: int, **widths: int) -> None:
        self._depth = max(capacity // worlds, 1)
        rows = worlds * self._depth
        self._columns = {name: np.zeros((rows, w), np.float32) for name, w in widths.items()}
        self._added = np.zeros(worlds, dtype=np.int64)
        # A step knows its episode, and an episode its latest step, so adding touches two entries.
        self._episodes = np.zeros(worlds, dtype=np.int64)
        self._episode_of = np.zeros(rows, dtype=np.int64)
        self._latest_step = np.zeros(rows, dtype=np.int64)

    def __getitem__(self, name: str) -> Floats:
        return self._columns[name]

    @property
    def added(self) -> int:
        """Steps ever added, forgotten ones included."""
        return int(self._added.sum())

    def add(self, worlds: Ints, ends: Bools, **values: ArrayLike) -> None:
        """Add one step to each of `worlds`; `ends` marks the last steps of episodes."""
        rows = self._rows(worlds, self._added[worlds])
        for name, column in self._columns.items():
            column[rows] = np.reshape(values[name], (len(rows), column.shape[1]))
        episodes = self._rows(worlds, self._episodes[worlds])
        self._episode_of[rows] = episodes
        self._latest_step[episodes] = self._added[worlds]
        self._added[worlds] += 1
        self._episodes[worlds] += ends

    def stored_rows(self) -> Ints:
        kept = np.minimum(self._added, self._depth)
        return np.flatnonzero(np.arange(self._depth) < kept[:, None])

    def sample(self, count: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """Uniformly drawn rows, and how many steps of the same episode follow each."""
        kept = np.minimum(self._added, self._depth)
        edges = kept.cumsum()
        draws = rng.integers(edges[-1], size=count)
        worlds = edges.searchsorted(draws, side="right")
        steps = self._added[worlds] - (edges[worlds] - draws)
        rows = self._rows(worlds, steps)
        return rows, self._latest_step[self._episode_of[rows]] - steps

    def later(self, rows: Ints, steps: Ints) -> Ints:
        """The rows that come `steps` after `rows`."""
        return self._rows(rows // self._depth, rows + steps)

    def _rows(self, worlds: Ints, steps: Ints) -> Ints:
        return worlds * self._depth + steps % self._depth

    def state(self) -> dict[str, NDArray[np.generic]]:
        rows = self.stored_rows()
        return {name: column[rows] for name, column in self._columns.items()} | {
            "added": self._added,
            "episodes": self._episodes,
            "episode_of": self._episode_of[rows],
            "episode_end": self._latest_step[self._episode_of[rows]],
        }

    def restore(self, state: dict[str, NDArray[np.generic]]) -> None:
        """Take up a saved `state`. Episodes that were under way then count as over."""
        self._added[:] = state["added"]
        self._episodes[:] = state["episodes"]
        self._episodes += 1
        rows = self.stored_rows()
        self._episode_of[rows] = state["episode_of"]
        self._latest_step[self._episode_of[rows]] = state["episode_end"]
        for name, column in self._columns.items():
            column[rows] = state[name]


class GoalSamples(NamedTuple):
    """Stretches of experience, each judged against one goal."""

    first: Ints
    """Row of the stretch's first step."""
    last: Ints
    """Row of its last step, whose end state the critic values."""
    goal: Floats
    returns: Floats
    """Discounted reward within the stretch."""
    discounts: Floats
    """Weight of the value at its end: zero after an arrival or a fall."""


GOAL_COLUMNS = {"position": 2, "next_position": 2, "goal": 2, "fell": 1, "strain": 1}
"""What `sample_with_hindsight` reads."""


def sample_with_hindsight(
    replay: Replay,
    count: int,
    tolerance: float,
    settings: ActorCriticSettings,
    rng: np.random.Generator,
    strain_cost: float = 0.0,
) -> GoalSamples:
    """Draw stretches under the 0/-1 reward, most with a goal that was in fact reached later."""
    first, following = replay.sample(count, rng)
    ahead = rng.integers(np.minimum(following + 1, settings.hindsight_span))
    in_hindsight = rng.random((count, 1)) < settings.hindsight
    achieved = replay["next_position"]
    reached = achieved[replay.later(first, ahead)]
    # Any goal within the tolerance of where the robot got to was reached. One on the far side
    # makes a lesson of even a small move, which would otherwise start at its goal.
    moved = reached - replay["position"][first]
    distance = lengths(moved)[:, None]
    in_hindsight &= distance > _LEAST_MOVE * tolerance
    lead = rng.uniform(*_LEAD, (count, 1)) * tolerance * moved / np.maximum(distance, 1e-9)
    goal = np.where(in_hindsight, reached + lead, replay["goal"][first])

    def judge(rows: Ints) -> tuple[Floats, Bools]:
        arrived = lengths(achieved[rows] - goal) <= tolerance
        return arrived - 1.0 - strain_cost * replay["strain"][rows, 0], arrived

    return sum_returns(replay, first, following, goal, judge, settings)


def sum_returns(
    replay: Replay,
    first: Ints,
    following: Ints,
    goal: Floats,
    judge: Callable[[Ints], tuple[Floats, Bools]],
    settings: ActorCriticSettings,
) -> GoalSamples:
    """Follow each of `first` for a few steps. `judge` gives the rows' rewards, and which end."""
    last = first
    returns, discounts = np.zeros(len(first)), np.ones(len(first))
    for step in range(settings.return_steps):
        counts = (step <= following) & (discounts > 0)
        last = np.where(counts, replay.later(first, np.array(step)), last)
        fell = replay["fell"][last, 0] > 0
        reward, ends = judge(last)
        returns += counts * discounts * np.where(fell, -settings.worst_return, reward)
        discounts *= np.where(counts, settings.discount * ~(fell | ends), 1.0)
    return GoalSamples(first, last, goal, returns, discounts)
