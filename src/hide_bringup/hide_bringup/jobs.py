"""What the commands and the Python API do. torch loads only when a job runs in this process."""

import sys
from collections.abc import Iterator

from tqdm import tqdm

from hide_bringup.graph import episode_graph, run_graph, training_graph
from hide_bringup.options import EvalOptions, RunOptions, TrainOptions
from hide_bringup.policies import stacker
from hide_bringup.runner import require_ros, run_nodes
from hide_bringup.runs import open_run
from hide_core.errors import RunError
from hide_core.record import EpisodeRecord
from hide_core.run_directory import RunDirectory
from hide_core.yaml_file import checked
from hide_sim.arena import Schedule
from hide_sim.robots import find_robot
from hide_sim.task import load_tasks

_SIM_STOPPED = "the sim node was stopped before the end"


def run_episode(options: RunOptions) -> EpisodeRecord:
    def announce(domain: int) -> None:
        reach = "on the network" if options.network else "on this machine only"
        print(f"starting the nodes {reach}, with ROS_DOMAIN_ID={domain}", file=sys.stderr)

    records = list(run_nodes(run_graph(options), options.network, announce))
    if not records or records[-1].outcome == "interrupted":
        raise RunError(_SIM_STOPPED)
    return records[-1]


def evaluate_maps(
    options: EvalOptions, in_background: bool = False
) -> Iterator[list[EpisodeRecord]]:
    """Each map's episodes, in order. All input is checked before this returns.

    `in_background` keeps it to one core, with no progress bar.
    """
    checked(options)
    robot, count = find_robot(options.robot), options.episodes
    maps = options.map or robot.maps
    ends = options.start, options.goal, options.max_steps
    tasks = [load_tasks(name, robot, count, options.seed, *ends) for name in maps]
    stack = stacker(options, any_method=options.via == "process")

    def episodes(name: str, schedule: Schedule) -> Iterator[EpisodeRecord]:
        if options.via == "ros":
            return run_nodes(episode_graph(options, name, count, sim={"speed": 0.0}))
        from hide_train.evaluation import run_episodes

        return run_episodes(robot, schedule, stack, threads=1 if in_background else None)

    def evaluate(name: str, schedule: Schedule) -> list[EpisodeRecord]:
        hidden = in_background or None  # None shows it only on a terminal
        shown = tqdm(episodes(name, schedule), name, count, leave=False, disable=hidden)
        records = sorted(shown, key=lambda record: record.episode)
        if len(records) < count:
            raise RunError(_SIM_STOPPED)
        return records

    return map(evaluate, maps, [Schedule(t, options.seed, range(count)) for t in tasks])


def train_run(options: TrainOptions, quiet: bool = False) -> RunDirectory:
    if options.via == "ros":
        require_ros()
    run = open_run(options)
    try:
        if options.via == "ros":
            _train_in_nodes(run)
        else:
            from hide_train.training import train_in_process

            train_in_process(run, quiet)
    finally:
        from hide_core.curve_picture import draw_curves

        draw_curves(run)
    return run


def _train_in_nodes(run: RunDirectory) -> None:
    from hide_core.progress import saved_steps

    if saved_steps(run) < run.total_steps:
        for _ in run_nodes(training_graph(run)):
            pass
    if saved_steps(run) < run.total_steps:
        raise RunError(f"{_SIM_STOPPED}; go on with --resume")
