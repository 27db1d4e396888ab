"""CPU time of the planner, one robot at a time as in its node, on small and large mazes."""

import time

import numpy as np

from hide_bringup import Navigator
from hide_core.body import BodyState
from hide_core.grid import Grid
from hide_core.networks import one_thread
from hide_core.protocol import Outcome, Snapshot

DECISIONS = 2000
WORLD = np.array([0])


def snapshot_at(x, y):
    nothing = np.zeros((1, 3))
    body = BodyState(np.array([[x, y, 0.5]]), np.array([[1.0, 0, 0, 0]]), *[nothing] * 4)
    return Snapshot(body, np.array([0]), np.array([Outcome.RUNNING]))


def milliseconds(planner, snapshots):
    began = time.process_time()
    for snapshot in snapshots:
        planner.decide(snapshot, WORLD)
    return (time.process_time() - began) / len(snapshots) * 1e3


def measure(planner, side, rng):
    """Times for a new map, a new goal and a decision, among pillars of one block."""
    blocks = np.zeros((side, side), dtype=bool)
    blocks[1::2, 1::2] = rng.random(blocks[1::2, 1::2].shape) < 0.8
    free = (np.argwhere(~blocks)[:, ::-1] + 0.5) * 4
    places = rng.choice(free, DECISIONS) + rng.uniform(-1.2, 1.2, (DECISIONS, 2))
    snapshots = [snapshot_at(*place) for place in places]
    new_map, new_goal = [], []
    for first, second in places[:10].reshape(5, 2, 2).tolist():
        grid = Grid(blocks, 4.0).refined(4)
        planner.aim(0, grid, tuple(first))
        new_map.append(milliseconds(planner, snapshots[:1]))
        planner.aim(0, grid, tuple(second))
        new_goal.append(milliseconds(planner, snapshots[:1]))
    return np.median(new_map), np.median(new_goal), milliseconds(planner, snapshots)


def main():
    planner, rng = Navigator("ant").hierarchy.planner, np.random.default_rng(0)
    print("| Map | Decision, ms | First after a new goal, ms | First after a new map, ms |")
    print("|---|---|---|---|")
    with one_thread():
        measure(planner, 6, rng)  # loads the compiled code
        for side in (6, 50, 200):
            new_map, new_goal, decision = measure(planner, side, rng)
            size = f"{4 * side} x {4 * side} m"
            print(f"| {size} | {decision:.3f} | {new_goal:.2f} | {new_map:.2f} |")


if __name__ == "__main__":
    main()
