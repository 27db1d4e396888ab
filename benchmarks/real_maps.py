"""The rover between drawn pairs of points on map_server maps, against the shortest paths."""

import argparse
from pathlib import Path

import cv2
import numpy as np

from hide_bringup.jobs import evaluate_maps
from hide_bringup.options import EvalOptions
from hide_core.arrays import lengths
from hide_core.search import Search
from hide_sim.maps import load_maps
from hide_sim.robots import find_robot


def overlaps(obstacles, grid, radius):
    """The cells on whose centres a disc would overlap an obstacle's square."""
    reach = int(radius / grid.resolution) + 1
    gaps = np.maximum(np.abs(np.arange(-reach, reach + 1)) - 0.5, 0) * grid.resolution
    disc = np.hypot(gaps[:, None], gaps) < radius - 1e-9
    return cv2.dilate(obstacles.view(np.uint8), disc.view(np.uint8)).view(bool)


def shortest(grid, fits, start, goal):
    """A search of the map's own cells, pulled taut, since a robot is not held to eight headings."""
    way = Search(np.where(fits, 1.0, np.inf), grid.cell_of(goal)).route(grid.cell_of(start)) + 0.5
    length, corner = 0.0, 0
    for end in range(2, len(way)):
        line = np.linspace(way[corner], way[end], 2 * (end - corner)).astype(int)
        if not fits[*line.T].all():
            length, corner = length + lengths(way[end - 1] - way[corner]), end - 1
    return (length + lengths(way[-1] - way[corner])) * grid.resolution


def report(path, robot, records):
    grid = load_maps(path, robot, 1, 0)[0].grid
    fits = ~overlaps(grid.blocked, grid, robot.info.footprint)
    unknown = (np.argwhere(grid.blocked & ~grid.walls)[:, ::-1] + 0.5).astype(np.float32)
    is_near = overlaps(grid.blocked & ~grid.walls, grid, 2 * robot.info.footprint)
    ratios, trespasses = [], 0
    for record in records:
        trail = np.array(record.xy)
        for point in trail[[is_near[grid.cell_of(position)] for position in trail]]:
            gaps = lengths(np.maximum(np.abs(unknown - grid.to_cells(point)) - 0.5, 0))
            if gaps.min() * grid.resolution < robot.info.footprint:
                trespasses += 1
                break
        if record.success:  # the last stretch, inside the tolerance, counts as driven
            driven = lengths(np.diff([*trail, record.goal], axis=0)).sum()
            ratios.append(driven / shortest(grid, fits, trail[0], record.goal))
    touched = sum(record.wall_contacts > 0 for record in records)
    print(
        f"| {Path(path).parent.name} | {len(ratios) / len(records):.0%} | {np.mean(ratios):.3f} "
        f"| {np.max(ratios):.3f} | {np.sum(np.array(ratios) > 1.15)} | {touched} | {trespasses} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maps", nargs="+")
    parser.add_argument("--episodes", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--control")
    parser.add_argument("--planner")
    asked = parser.parse_args()
    options = EvalOptions(
        robot="rover",
        map=tuple(asked.maps),
        episodes=asked.episodes,
        seed=asked.seed,
        control=asked.control,
        planner=asked.planner,
    )
    print("| Map | Success | Mean ratio | Worst | Over 1.15 | Touched a wall | Over unknown |")
    print("|---|---|---|---|---|---|---|")
    for path, records in zip(asked.maps, evaluate_maps(options), strict=True):
        report(path, find_robot("rover"), records)


if __name__ == "__main__":
    main()
