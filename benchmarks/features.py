"""Every feature through the command line, Python and ROS, on small and large inputs.

Times are in wall-clock seconds. A command's includes its start-up; Python has its imports done.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from hide_bringup import Navigator, Simulation, evaluate, plan, train
from hide_bringup.domain import claimed_domain
from hide_bringup.graph import NODES, run_graph
from hide_bringup.options import RunOptions
from hide_core.networks import one_thread
from hide_core.protocol import GoalError
from hide_core.ros import topics
from hide_core.ros.messages import stamp_of
from hide_sim.maps import load_maps
from hide_sim.robots import find_robot

sys.path.append(str(Path(__file__).parents[1] / "test"))
from graph.by_hand import graph_of
from graph.harness import HIDE, Program, probing
from helpers import map_file

TICKS = 300


def seconds(job, *arguments, **options):
    began = time.perf_counter()
    job(*arguments, **options)
    return time.perf_counter() - began


def hide(*words):
    result = subprocess.run([*HIDE, *map(str, words)], capture_output=True, text=True)
    assert result.returncode in (0, 1) and "hide: " not in result.stderr, result.stderr


def row(feature, size, command=None, python=None, ros=None):
    cells = (
        "" if value is None else f"{value:.2g}" if value < 10 else f"{value:.0f}"
        for value in (command, python, ros)
    )
    print(f"| {feature} | {size} | {' | '.join(cells)} |", flush=True)


def floor_plan(directory, side):
    """Shelves at random on `side` by `side` cells of 5 cm, with a free lane round them."""
    rng, values = np.random.default_rng(side), np.zeros((side, side), dtype=np.int8)
    for x, y, width, height in rng.integers(
        (30, 30, 1, 1), (side - 70, side - 70, 40, 40), (side**2 // 3000, 4)
    ):
        values[y : y + height, x : x + width] = 100
    (directory / str(side)).mkdir()
    return map_file(directory / str(side), values)


def until_the_robot_moves(scratch, *flags):
    with claimed_domain() as domain:
        environment = os.environ | {"ROS_DOMAIN_ID": str(domain)}
    with probing(domain) as probe:
        began = time.perf_counter()
        with closing(Program([*HIDE, "run", *flags], scratch / "run.log", environment)):
            probe.wait_until(lambda: probe.ticks and probe.ticks[-1].tick > 0)
            return time.perf_counter() - began


@contextmanager
def live_graph(scratch, **options):
    with graph_of(run_graph(RunOptions(speed=0, max_steps=1, **options)), scratch) as graph:
        graph.start(*NODES)
        graph.probe.ending(0)
        yield graph.probe


def start_up(scratch):
    load = "from hide_bringup import Navigator; Navigator()"
    row(
        "Start-up",
        "`--help`; a `Navigator`",
        seconds(hide, "--help"),
        seconds(subprocess.run, [sys.executable, "-c", load]),
    )
    row(
        "Until the ant moves",
        "6 x 6 maze",
        ros=np.median([until_the_robot_moves(scratch) for _ in range(3)]),
    )


def maps(scratch, side):
    floor, size = floor_plan(scratch, side), f"{side} x {side} cells"
    ends = {"start": (0.7, 0.7), "goal": (side * 0.05 - 0.7,) * 2}
    flags = "--robot", "rover", "--map", floor, "--start", *ends["start"], "--goal", *ends["goal"]
    row("Loading a map", size, python=seconds(load_maps, floor, find_robot("rover"), 1, 0))
    row(
        "Loading, a scene and a first tick",
        size,
        seconds(hide, "eval", *flags, "--episodes", 1, "--max-steps", 1),
        seconds(evaluate, "rover", floor, episodes=1, max_steps=1, **ends),
        until_the_robot_moves(scratch, *flags),
    )
    with live_graph(scratch, robot="rover", map=floor, **ends) as probe:
        subgoals = probe.hear(topics.PLANNER_SUBGOAL)
        probe.result(probe.send_goal((-9, -9)))  # gives DDS time to connect
        last, began = probe.ending(1).stamp, time.perf_counter()
        probe.send_goal(np.subtract(ends["goal"], 0.1))
        probe.wait_until(lambda: subgoals and stamp_of(subgoals[-1]) > last)
        to_subgoal = time.perf_counter() - began
    row(
        "Planning; in ROS, a new goal",
        size,
        seconds(hide, "plan", *flags),
        seconds(plan, "rover", floor, **ends),
        to_subgoal,
    )


def steps(scratch, robot):
    """Seconds for a thousand ticks of one robot, the three layers included."""
    maze, navigator, ticks, began = (
        find_robot(robot).maps[0],
        Navigator(robot),
        0,
        time.perf_counter(),
    )
    with one_thread():
        while ticks < TICKS:
            world = Simulation(robot, maze, seed=ticks)
            navigator.set_goal(world.grid, world.goal)
            with suppress(GoalError):
                while world.outcome == "running" and world.ticks < TICKS:
                    world.step(navigator.step(world.body))
            ticks += world.ticks
    in_python = (time.perf_counter() - began) / ticks * 1000
    specs = run_graph(RunOptions(robot=robot, speed=0))
    specs[0].parameters["episodes"] = 100
    with graph_of(specs, scratch) as graph:
        probe = graph.probe
        graph.start(*NODES)
        first = probe.wait_until(
            lambda: probe.ticks and probe.ticks[-1].steps > 20 and probe.ticks[-1].steps
        )
        in_ros = seconds(probe.wait_until, lambda: probe.ticks[-1].steps >= first + TICKS)
    row("1,000 ticks", robot, python=in_python, ros=in_ros / TICKS * 1000)


def jobs(scratch):
    for maze, episodes in (("random", 4), ("hard-9", 20)):
        flags = "eval", "--map", maze, "--episodes", episodes, "--seed", 9
        in_python = seconds(evaluate, "ant", maze, episodes=episodes, seed=9)
        row(
            "Evaluation",
            f"{episodes} ant episodes, `{maze}`",
            seconds(hide, *flags),
            in_python,
            seconds(hide, *flags, "--via", "ros"),
        )
    for count in (1000, 5000):
        flags = (
            "train",
            "--robot",
            "ball",
            "--steps",
            count,
            "--out",
            scratch / "run",
            "--overwrite",
        )
        in_python = seconds(
            train, scratch / "run", quiet=True, robot="ball", steps=count, overwrite=True
        )
        row(
            "Training",
            f"{count:,} ball steps",
            seconds(hide, *flags),
            in_python,
            seconds(hide, *flags, "--via", "ros"),
        )
    for robot, maze in (("ant", "hard-51"), ("humanoid", "complex-forward")):
        flags = "run", "--robot", robot, "--map", maze, "--speed", 0, "--max-steps", 600
        length = 600 * find_robot(robot).info.tick
        row(
            "A run with video",
            f"{length:.0f} s of the {robot}, `{maze}`",
            ros=seconds(hide, *flags, "--video", scratch / "run.mp4"),
        )


def main():
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    evaluate("rover", "hard-5", episodes=1)  # loads the compiled code
    print("| Feature | Input | Command | Python | ROS |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as directory:
        start_up(scratch := Path(directory))
        for side in (300, 5000):
            maps(scratch, side)
        for robot in ("ant", "ball", "humanoid", "arm", "rover"):
            steps(scratch, robot)
        jobs(scratch)


if __name__ == "__main__":
    main()
