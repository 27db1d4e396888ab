"""Wall time of evaluation through each interface, start-up included, on small and large mazes."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from hide_bringup import evaluate

HIDE = (sys.executable, "-m", "hide_bringup.cli")
EPISODES = 4


def pillars(side):
    """A maze of scattered pillars, to be crossed for its first ten blocks."""
    blocks = np.full((side, side), ".")
    blocks[1::2, 1::2] = np.where(np.random.default_rng(0).random((side // 2,) * 2) < 0.8, "#", ".")
    blocks[0, 0], blocks[4, 6] = "S", "G"
    return "\n".join(map("".join, blocks))


def seconds(job, *arguments, **options):
    began = time.perf_counter()
    job(*arguments, **options)
    return f"{time.perf_counter() - began:.2f}"


def hide(*words):
    subprocess.run([*HIDE, *map(str, words)], check=True, capture_output=True)


def main():
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    evaluate(episodes=1)  # the Python column is for a program that has its imports done
    print(f"`hide --help`: {seconds(hide, '--help')} s")
    print(
        "| Maze | Python | `hide eval` | `--via ros` | One `hide run --video` |\n"
        + "|---" * 5
        + "|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        for side in (8, 100):
            maze = Path(scratch) / "maze.txt"
            maze.write_text(pillars(side))
            flags = "eval", "--map", maze, "--episodes", EPISODES
            times = (
                seconds(evaluate, "ant", maze, episodes=EPISODES),
                seconds(hide, *flags),
                seconds(hide, *flags, "--via", "ros"),
                seconds(hide, "run", "--map", maze, "--speed", 0, "--video", f"{scratch}/run.mp4"),
            )
            print(f"| {side} x {side} blocks | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main()
