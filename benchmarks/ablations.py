"""What each learned part buys: the shipped ant with one part swapped at a time."""

import math
import tempfile
from pathlib import Path
from typing import Literal

import tyro

from hide_bringup import train
from hide_bringup.options import PolicyOptions
from hide_bringup.policies import stacker
from hide_core.record import Summary
from hide_interface.layer import InterfaceLayer
from hide_sim.arena import Schedule
from hide_sim.robots import find_robot
from hide_sim.task import load_tasks
from hide_train.ablations.windows import FixedWindow
from hide_train.evaluation import run_episodes
from hide_train.hierarchy import Hierarchy

ANT = find_robot("ant")
MAPS = ("complex-forward", "complex-backward", "complex-flipped", "random")
CHOOSING_SEED, TEST_SEED = 1, 0
SCALES = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
RADII = (1.5, 2.3, 3.0, 4.0, 5.0, 6.0)


class ScalingInterface(InterfaceLayer):
    scale = 1.0

    def decide(self, snapshot, worlds):
        return self._remaining(snapshot, worlds) * self.scale


def learned(**options):
    return stacker(PolicyOptions(**options))


def with_window(radius):
    def make(worlds):
        hierarchy = learned()(worlds)
        hierarchy.planner.policy.window = FixedWindow(radius)
        return hierarchy

    return make


def with_scale(scale):
    def make(worlds):
        hierarchy = learned()(worlds)
        interface = ScalingInterface(ANT.info, hierarchy.interface.policy, worlds, "cpu")
        interface.scale = scale
        return Hierarchy(hierarchy.planner, interface, hierarchy.control)

    return make


def summary(make, name, episodes, seed):
    schedule = Schedule(load_tasks(name, ANT, episodes, seed), seed, range(episodes))
    return Summary.of(list(run_episodes(ANT, schedule, make)))


def best(variant, candidates, episodes):
    """The candidate with the most successes, then the fewest ticks, on Forward alone."""

    def rank(candidate):
        result = summary(variant(candidate), MAPS[0], episodes // 2, CHOOSING_SEED)
        return -result.successes, result.mean_steps or math.inf

    return min(candidates, key=rank)


def row(label, make, episodes):
    cells = []
    for name in MAPS:
        result = summary(make, name, episodes, TEST_SEED)
        ticks = f"{result.mean_steps:.0f}" if result.mean_steps else "-"
        cells.append(
            f"{result.successes / episodes:.1%} / {ticks} / {result.mean_wall_contacts:.1f}"
        )
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


def main(part: Literal["planner", "window", "interface"], /, episodes: int = 200):
    """Print success / ticks to the goal / ticks in contact with a wall."""
    print(f"| {part.title()} | {' | '.join(MAPS)} |\n|---|---|---|---|---|")
    row("Learned", learned(), episodes)
    if part == "planner":
        row("Learned, mask off", learned(safety_mask=False), episodes)
        with tempfile.TemporaryDirectory() as scratch:
            untrained = str(train(Path(scratch) / "untrained", steps=0, quiet=True))
            row("Untrained", learned(planner=untrained), episodes)
            row("Untrained, mask off", learned(planner=untrained, safety_mask=False), episodes)
    elif part == "window":
        for radius in sorted({2.3, best(with_window, RADII, episodes)}):
            row(f"Fixed disc of {radius} m", with_window(radius), episodes)
    else:
        row("Straight through", with_scale(1.0), episodes)
        scale = best(with_scale, SCALES, episodes)
        row(f"Best fixed scaling, {scale}", with_scale(scale), episodes)


if __name__ == "__main__":
    tyro.cli(main)
