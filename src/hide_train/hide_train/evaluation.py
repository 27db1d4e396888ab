"""Running a schedule of episodes on all cores."""

import os
from collections.abc import Callable, Iterator

from hide_core.networks import one_thread
from hide_core.record import EpisodeRecord
from hide_sim.arena import Arena, Schedule
from hide_sim.robots import Robot
from hide_train.hierarchy import Hierarchy

_MOST_WORLDS = 256  # the layers' cost per tick is shared by this many robots


def run_episodes(
    robot: Robot,
    schedule: Schedule,
    make_hierarchy: Callable[[int], Hierarchy],
    threads: int | None = None,
) -> Iterator[EpisodeRecord]:
    """Yield the episodes as they end. `make_hierarchy` is given the number of worlds."""
    worlds = min(len(schedule.numbers), _MOST_WORLDS)
    hierarchy = make_hierarchy(worlds)
    arena = Arena(robot, schedule, worlds, threads or len(os.sched_getaffinity(0)))
    with one_thread():
        while not arena.is_idle:
            yield from arena.take_records()
            arena.step(hierarchy.answer(arena))
