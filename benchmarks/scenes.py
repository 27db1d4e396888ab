"""CPU time to read a map and build its scene, and the rover's ticks a second on it."""

import time

import numpy as np
import tyro

from hide_core.grid import Grid
from hide_sim.maps import load_maps
from hide_sim.robots import find_robot
from hide_sim.world import Worlds

ROVER = find_robot("rover")
NOISE = "noise"


def noisy_map():
    """10,000 x 10,000 cells of 5 cm, of which one in 200 is a wall."""
    return Grid(
        np.random.default_rng(0).integers(200, size=(10_000, 10_000), dtype="u1") == 0, 0.05
    )


def free_place(grid, rng):
    """A point where the rover touches nothing."""
    reach = int(ROVER.info.footprint / grid.resolution + 0.5)
    while True:
        row, column = rng.integers(reach, np.array(grid.blocked.shape) - reach)
        if not grid.blocked[
            row - reach : row + reach + 1, column - reach : column + reach + 1
        ].any():
            return tuple(grid.to_metres(np.array([column, row]) + 0.5))


def measure(grid, count, ticks):
    """Seconds to build and reset `count` worlds, and their ticks a second at full speed."""
    rng, began = np.random.default_rng(0), time.process_time()
    worlds = Worlds(ROVER, [grid], count)
    for world in range(count):
        worlds.reset(world, grid, free_place(grid, rng), rng)
    built = time.process_time()
    commands = np.ones((count, 2))
    for _ in range(ticks // count):
        # Backing off keeps it moving: a rover that leans on a wall needs no new scene.
        commands[:, 0] = np.where(worlds.touching_walls(), -commands[:, 0], commands[:, 0])
        commands[:, 1] = rng.uniform(-0.5, 0.5, count)
        worlds.step(np.arange(count), commands)
    return built - began, ticks / (time.process_time() - built)


def main(maps: tuple[str, ...] = ("complex-forward", "hard-201", NOISE), /, ticks: int = 10_000):
    print("| Map | Read, s | Build 1, s | Ticks/s | Build 100, s | Ticks/s |")
    for name in maps:
        began = time.process_time()
        grid = noisy_map() if name == NOISE else load_maps(name, ROVER, 1, 0)[0].grid
        row = f"| {name} | {time.process_time() - began:.2f} |"
        for count in (1, 100):
            row += " {:.3f} | {:,.0f} |".format(*measure(grid, count, ticks))
        print(row)


if __name__ == "__main__":
    tyro.cli(main)
