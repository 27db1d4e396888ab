"""The planner beside pyastar2d and scikit-image on one map, and on that map tiled larger."""

import argparse
import multiprocessing
import re
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyastar2d
from skimage.graph import MCP_Geometric

from hide_bringup import Navigator
from hide_core.grid import Grid
from hide_core.networks import one_thread
from hide_core.search import Search
from hide_sim.maps import load_maps
from hide_sim.robots import find_robot
from hide_sim.task import load_tasks
from planner_decision import WORLD, snapshot_at
from real_maps import overlaps

ROVER = find_robot("rover")


def milliseconds(function, *arguments, **keywords):
    began = time.perf_counter()
    function(*arguments, **keywords)
    return (time.perf_counter() - began) * 1e3


def first_subgoal(planner, grid, start, goal):
    planner.aim(0, grid, goal)
    planner.decide(snapshot_at(*start), WORLD)
    assert not planner.failures


def weights(blocked):
    return np.where(blocked, np.inf, 1).astype(np.float32)


def race_to_first_subgoal(planner, tasks):
    """Each side has prepared the map beforehand."""
    grid = tasks[0].grid
    first_subgoal(planner, grid, tasks[0].goal, tasks[0].start)
    terrain = planner.survey(grid)
    fine = weights(overlaps(grid.blocked, grid, ROVER.info.footprint))
    coarse = weights(terrain.cells.blocked)
    times = []
    for task in tasks:
        ends = task.start, task.goal
        homes = [terrain.homes(terrain.cells.to_cells(end))[0] for end in ends]
        times.append(
            [
                milliseconds(first_subgoal, planner, grid, *ends),
                milliseconds(pyastar2d.astar_path, fine, *map(grid.cell_of, ends), True),
                milliseconds(pyastar2d.astar_path, coarse, *homes, True),
            ]
        )
    ours, on_fine, on_coarse = np.median(times, axis=0)
    print(f"new goal to first subgoal, median of {len(tasks)}: {ours:.2f} ms")
    print(f"  pyastar2d on the map's cells: {on_fine:.2f} ms ({on_fine / ours:.1f} times as long)")
    print(f"  on HiDe's planning cells: {on_coarse:.2f} ms ({on_coarse / ours:.1f} times as long)")


def race_to_full_value_map(label, cost, goals):
    times = [
        [
            milliseconds(lambda goal=goal: Search(cost, goal).finish()),
            milliseconds(lambda goal=goal: MCP_Geometric(cost).find_costs([goal])),
        ]
        for goal in goals
    ]
    ours, theirs = np.median(times, axis=0)
    size = " x ".join(map(str, cost.shape))
    print(f"full value map, {label}, {size}: {ours:.1f} ms; MCP_Geometric {theirs:.1f} ms", end="")
    print(f" ({theirs / ours:.1f} times as long)")


def peak_kilobytes():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def grow(path, share, start, goal):
    """In a fresh process, so that its peak memory is this size's."""
    planner, grid = Navigator("rover").hierarchy.planner, load_maps(path, ROVER, 1, 0)[0].grid
    first_subgoal(planner, Grid(np.zeros((99, 99), dtype=bool), 0.05), (1, 1), (4, 4))
    before = peak_kilobytes()
    more = [(0, round(side * share**0.5) - side) for side in grid.blocked.shape]
    # Mirrored copies, with a lane along each seam in case the map has an outer wall.
    blocked = grid.blocked.copy()
    blocked[:20] = blocked[-20:] = blocked[:, :20] = blocked[:, -20:] = False
    grid = Grid(np.pad(blocked, more, "symmetric"), grid.resolution, grid.origin, grid.yaw)
    with one_thread():
        new_map = milliseconds(first_subgoal, planner, grid, start, goal)
        whole = milliseconds(lambda: planner.solve(planner.survey(grid), start).distance)
    megabytes = (peak_kilobytes() - before) / 1024
    return f"| {grid.blocked.size / 1e6:.0f}M | {new_map:.0f} | {whole:.1f} | {megabytes:.0f} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("map")
    parser.add_argument("--queries", type=int, default=50)
    parser.add_argument("--sizes", type=float, nargs="*", default=(1, 3, 10, 25))
    asked = parser.parse_args()
    planner = Navigator("rover").hierarchy.planner
    tasks = load_tasks(asked.map, ROVER, asked.queries, seed=0)
    grid, goals = tasks[0].grid, [task.goal for task in tasks[:5]]
    with one_thread():
        race_to_first_subgoal(planner, tasks)
        terrain = planner.survey(grid)
        learned = np.where(terrain.cells.blocked, np.inf, planner.costs(terrain))
        race_to_full_value_map("learned costs", learned, map(terrain.cells.cell_of, goals))
        even = np.where(grid.blocked, np.inf, 1.0)
        race_to_full_value_map("the map's cells", even, map(grid.cell_of, goals))
    print("| Cells | New map to first subgoal, ms | Full value map, ms | Memory, MB |")
    print("|---|---|---|---|")
    for share in asked.sizes:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            print(pool.submit(grow, asked.map, share, tasks[0].start, tasks[0].goal).result())


if __name__ == "__main__":
    main()
