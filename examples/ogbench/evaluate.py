"""Run OGBench's antmaze environments with HiDe as the agent, and print the success rates."""

from pathlib import Path

import numpy as np
import ogbench
import tyro

from hide_bringup import Navigator
from hide_core.body import BodyState, rotations
from hide_core.grid import Grid
from hide_core.protocol import GoalError

HERE = Path(__file__).parent


def grid_of(maze, cell):
    """The environment's walls, at one pixel per planning cell."""
    first, second = np.array([maze.ij_to_xy((0, 0)), maze.ij_to_xy((1, 1))], dtype=float)
    block = second[0] - first[0]
    return Grid(maze.maze_map == 1, block, tuple(first - block / 2)).refined(round(block / cell))


def body_of(observation):
    """From MuJoCo's qpos and qvel, in which the linear velocity alone is on the map's axes."""
    position, orientation, angles, velocity, spin, speeds = np.hsplit(
        observation[None], [3, 7, 15, 18, 21]
    )
    orientation = orientation / np.linalg.norm(orientation)
    velocity = velocity @ rotations(orientation)[0]
    return BodyState(position, orientation, velocity, spin, angles, speeds)


def run_episode(env, navigator, grid, task, seed):
    """Whether the environment called it a success, and after how many steps it ended."""
    np.random.seed(seed)  # noqa: NPY002 - OGBench draws its starts and goals from this generator
    observation, info = env.reset(seed=seed, options={"task_id": task})
    navigator.set_goal(grid, info["goal"][:2])
    steps, is_over = 0, False
    while not is_over:
        try:
            commands = navigator.step(body_of(observation))
        except GoalError:  # HiDe has given up
            return False, steps
        observation, _, terminated, truncated, info = env.step(commands)
        steps, is_over = steps + 1, terminated or truncated
    return bool(info["success"]), steps


def main(
    mazes: tuple[str, ...] = ("medium", "large", "giant"),
    episodes: int = 20,
    seed: int = 0,
    robot: Path = HERE / "ant.yaml",
    control: Path = HERE / "policy",
):
    """Run `episodes` episodes of each of the five tasks of each maze."""
    navigator = Navigator(str(robot), control=str(control))
    for maze in mazes:
        name = f"antmaze-{maze}-navigate-v0"
        with ogbench.make_env_and_datasets(name, env_only=True) as env:
            grid, total = grid_of(env.unwrapped, navigator.robot.cell), 0
            tasks = range(1, env.unwrapped.num_tasks + 1)
            for task in tasks:
                seeds = np.random.default_rng([seed, task]).integers(2**32, size=episodes).tolist()
                results = [run_episode(env, navigator, grid, task, each) for each in seeds]
                steps = [count for success, count in results if success]
                total += len(steps)
                took = f", in {np.mean(steps):.0f} steps (at most {max(steps)})" if steps else ""
                print(f"{name} task {task}: {len(steps)} of {episodes}{took}", flush=True)
        print(f"{name}: {total / (episodes * len(tasks)):.1%}")


if __name__ == "__main__":
    tyro.cli(main)
