"""Draw the shipped planners' attention windows at several places of a maze they never saw."""

from pathlib import Path

import cv2
import numpy as np
import tyro

from hide_bringup import Navigator, Simulation
from hide_planner.window import outline
from hide_sim.canvas import Canvas
from planner_decision import WORLD, snapshot_at

PLACES = ((18.0, 13.5), (13.5, 6.0), (8.0, 8.0), (6.0, 14.5))
BLUE, BROWN, RED, GREY = (0, 0.3, 0.9), (0.55, 0.27, 0.07), (0.85, 0.1, 0.1), (0.4, 0.4, 0.4)
FIXED_RADIUS = 2.3


def panel(robot, place):
    simulation, planner = Simulation(robot, "complex-flipped"), Navigator(robot).hierarchy.planner
    planner.aim(0, simulation.grid, simulation.goal)
    offset = planner.decide(snapshot_at(*place), WORLD)[0]
    value_map, position = planner.value_maps[0], np.array(place)
    canvas = Canvas(simulation.grid, longest_side=280)
    canvas.shade(value_map.terrain.cells, value_map.shades())
    edge = outline(planner.windows[0])
    canvas.line(position + edge / np.hypot(*edge.T)[:, None] * FIXED_RADIUS, 0.05, GREY)
    canvas.line(position + edge, 0.15, BLUE)
    canvas.disc(np.array(simulation.goal), 1.0, RED)
    canvas.disc(position, 1.0, BROWN)
    canvas.disc(position + offset, 0.7, BLUE)
    width, height = np.ptp(edge, axis=0)
    canvas.caption([(f"{robot}: {width:.1f} x {height:.1f} m", BLUE)])
    return np.pad(canvas.pixels, ((2, 2), (2, 2), (0, 0)), constant_values=255)


def main(picture: Path = Path("docs/windows.png")):
    rows = [np.hstack([panel(robot, place) for place in PLACES]) for robot in ("ant", "ball")]
    cv2.imwrite(str(picture), np.vstack(rows)[..., ::-1])


if __name__ == "__main__":
    tyro.cli(main)
