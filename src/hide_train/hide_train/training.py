"""Joint training of the three layers in one process."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import Any

import numpy as np

from hide_core.networks import one_thread
from hide_core.progress import Progress
from hide_core.protocol import Outcome
from hide_core.run_directory import RunDirectory
from hide_core.signals import deferred_stop
from hide_core.trainee import Trainee
from hide_sim.arena import Arena
from hide_sim.robots import find_robot
from hide_train.drill import Drill
from hide_train.goals import training_schedule
from hide_train.hierarchy import Hierarchy
from hide_train.methods import layer_kind, stack_layers
from hide_train.presets import owner


def train_in_process(run: RunDirectory, quiet: bool = False) -> None:
    """Take a run to its end. On Ctrl-C it is saved, and then KeyboardInterrupt is raised."""
    robot = find_robot(run.settings.robot)
    trainees: list[Trainee[Any]] = []
    with ExitStack() as stack:
        stop = stack.enter_context(deferred_stop())
        stack.enter_context(one_thread())
        progress = stack.enter_context(closing(Progress(run, quiet)))
        schedule = training_schedule(run, robot, progress.episodes)

        def enrol(layer: str) -> Any:
            method, ground = owner(run.settings.method, layer), schedule.tasks[0].grid
            trainee = Trainee(layer_kind(method, layer), run, robot.info, method, ground)
            trainees.append(stack.enter_context(closing(trainee)))
            return trainee.layer

        control = enrol("control")
        agent: Hierarchy | Drill = (
            stack_layers(enrol("planner"), enrol("interface"), control)
            if run.settings.layers == "all"
            else Drill(control, run.settings.worlds)
        )
        arena = Arena(robot, schedule, run.settings.worlds)
        physics = stack.enter_context(ThreadPoolExecutor(1))
        while not (progress.is_done or stop):
            steps = int(np.sum(arena.snapshot.outcome == Outcome.RUNNING))
            # Physics runs on the other core while the layers learn. The two share no state,
            # so the run does not depend on their timing.
            stepping = physics.submit(arena.step, agent.answer(arena))
            for trainee in trainees:
                trainee.advance(progress.steps + steps)
            stepping.result()
            progress.advance(steps, arena.take_records())
    if not progress.is_done:
        raise KeyboardInterrupt
