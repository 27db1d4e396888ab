"""Batched evaluation of the ant against bare `mj_step` on the same cores.

The bare loop replays the evaluation's own commands from its own resets, so both do the same
physics. Evaluation's time includes loading the policies and building the mazes; the bare loop's
does not.
"""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import mujoco
import numpy as np

from hide_bringup import evaluate
from hide_bringup.options import PolicyOptions
from hide_bringup.policies import stacker
from hide_core.protocol import Outcome
from hide_sim.arena import Arena, Schedule
from hide_sim.robots import find_robot
from hide_sim.task import load_tasks

EPISODES = 200
ANT = find_robot("ant")


def record(name):
    """Each episode's model, first state and commands."""
    tasks = load_tasks(name, ANT, EPISODES, seed=0)
    arena = Arena(ANT, Schedule(tasks, 0, range(EPISODES)), EPISODES, threads=os.cpu_count())
    hierarchy = stacker(PolicyOptions())(EPISODES)
    episodes = []
    for world, model in enumerate(arena.worlds.models):
        data = mujoco.MjData(model)
        arena.worlds.copy_into(world, data)
        episodes.append((model, data, []))
    while not arena.is_idle:
        commands = hierarchy.answer(arena)
        for world in np.flatnonzero(arena.snapshot.outcome == Outcome.RUNNING):
            episodes[world][2].append(commands[world])
        arena.step(commands)
    return episodes


def replay(episode):
    model, data, commands = episode
    substeps = round(ANT.info.tick / model.opt.timestep)
    for command in commands:
        data.ctrl[:] = command
        mujoco.mj_step(model, data, substeps)


def main():
    print("| Map | Bare `mj_step`, ticks/s | Evaluation, ticks/s | Share |\n|---|---|---|---|")
    for name in ("complex-forward", "complex-flipped", "random"):
        episodes = record(name)
        ticks = sum(len(commands) for *_, commands in episodes)
        began = time.perf_counter()
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(replay, episodes))
        middle = time.perf_counter()
        evaluate("ant", name, episodes=EPISODES, seed=0)
        bare, ours = ticks / (middle - began), ticks / (time.perf_counter() - middle)
        print(f"| {name} | {bare:.0f} | {ours:.0f} | {ours / bare:.0%} |")


if __name__ == "__main__":
    main()
