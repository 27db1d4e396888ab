"""Train with default settings on several seeds, and print a table row for each.

Times and memory are those of the whole `hide train` command. Finished runs are not trained again.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Literal

import tyro

from hide_bringup import evaluate

HIDE = (sys.executable, "-m", "hide_bringup.cli")


def trained(directory, flags):
    """Wall seconds, and the largest process's peak memory in MB."""
    cost = directory.with_suffix(".json")
    if not cost.exists():
        began = time.perf_counter()
        process = subprocess.Popen([*HIDE, "train", *flags, "--out", directory], stdout=sys.stderr)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"training into {directory} failed")
        cost.write_text(json.dumps([time.perf_counter() - began, usage.ru_maxrss / 1024]))
    return json.loads(cost.read_text())


def main(
    robot: str = "ant",
    mazes: Literal["complex", "simple"] = "complex",
    seeds: tuple[int, ...] = (1, 2, 3, 4, 5),
    via: Literal["process", "ros"] = "process",
    episodes: int = 500,
    more_maps: tuple[str, ...] = (),
    runs: Path = Path("runs"),
):
    """Each cell is the success rate and the mean ticks to the goal."""
    maps = [
        *(f"{mazes}-{kind}" for kind in ("forward", "backward", "flipped")),
        "random",
        *more_maps,
    ]
    print(f"| Seed | Training | Memory | {' | '.join(Path(name).stem for name in maps)} |")
    print("|---" * (3 + len(maps)) + "|")
    for seed in seeds:
        directory = runs / f"{robot}-{mazes}-{via}-{seed}"
        flags = ["--robot", robot, "--map", maps[0], "--seed", str(seed), "--via", via]
        seconds, megabytes = trained(directory, flags)
        results = [evaluate(robot, name, policy=directory, episodes=episodes) for name in maps]
        cells = [f"{r.successes / episodes:.1%}, {r.mean_steps or 0:.0f}" for r in results]
        print(
            f"| {seed} | {seconds:.0f} s | {megabytes:.0f} MB | {' | '.join(cells)} |", flush=True
        )


if __name__ == "__main__":
    tyro.cli(main)
