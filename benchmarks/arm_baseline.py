"""The arm with its planner, beside the same control layer aiming straight at the goal."""

import numpy as np
import tyro

from hide_bringup.options import PolicyOptions
from hide_bringup.policies import stacker
from hide_core.record import Summary
from hide_planner.layer import PlannerLayer
from hide_sim.arena import Schedule
from hide_sim.robots import find_robot
from hide_sim.task import load_tasks
from hide_train.evaluation import run_episodes
from hide_train.hierarchy import Hierarchy

ARM = find_robot("arm")


class StraightAtTheGoal(PlannerLayer):
    def decide(self, snapshot, worlds):
        goals = np.array([self._errands[world].goal for world in worlds])
        return goals - snapshot.body.xy[worlds]


def planned(worlds):
    return stacker(PolicyOptions(robot="arm"))(worlds)


def straight(worlds):
    layers = planned(worlds)
    planner = StraightAtTheGoal(ARM.info, layers.planner.policy, worlds, "cpu")
    return Hierarchy(planner, layers.interface, layers.control)


def main(maps: tuple[str, ...] = ("random",), episodes: int = 500):
    for name in maps:
        schedule = Schedule(load_tasks(name, ARM, episodes, seed=0), 0, range(episodes))
        for make in (planned, straight):
            print(make.__name__, Summary.of(list(run_episodes(ARM, schedule, make))), flush=True)


if __name__ == "__main__":
    tyro.cli(main)
