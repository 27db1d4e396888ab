"""How soon HiDe's control layer and Stable-Baselines3 reach 95% of subgoals on hide/AntReach-v0.

The runners take turns on the whole machine, and only their training is timed. At intervals each
is tested, without noise, on 200 episodes that it never trains on. Needs the `benchmarks` extra.
"""

import dataclasses
import time
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import torch
import tyro
from stable_baselines3 import SAC, TD3, HerReplayBuffer
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.noise import NormalActionNoise
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor, CombinedExtractor

from hide_control.layer import ControlLayer
from hide_control.policy import policy_inputs
from hide_core.body import BodyState, Senses
from hide_core.learner import Training
from hide_core.networks import infer, one_thread, seeded
from hide_core.protocol import Outcome, Report, Snapshot
from hide_core.settings import ControlSettings
from hide_sim.robots import find_robot

ENV = "hide_sim.gym_env:hide/AntReach-v0"
TESTS, TEST_SEEDS, TARGET = 200, 10**6, 0.95
ENVS = 16


class Hide:
    """The control layer with its default settings; the environment sets and ends its subgoals."""

    def __init__(self, seed):
        self.envs = [gymnasium.make(ENV) for _ in range(ENVS)]
        self.latest = [env.reset(seed=seed * ENVS + n) for n, env in enumerate(self.envs)]
        self.ticks, self.outcome = np.zeros(ENVS, int), np.full(ENVS, Outcome.RUNNING)
        robot, settings, rng = (
            find_robot("ant").info,
            ControlSettings(),
            np.random.default_rng(seed),
        )
        with seeded(rng):
            policy = ControlLayer.new_policy(robot, settings.width)
        self.layer = ControlLayer(robot, policy, ENVS, "cpu", Training(settings, rng))
        self.physics = ThreadPoolExecutor(1)
        self.steps = 0

    def train(self):
        bodies = (vars(info["body"]).values() for _, info in self.latest)
        body = BodyState(*map(np.concatenate, zip(*bodies, strict=True)))
        snapshot = Snapshot(body, self.ticks.copy(), self.outcome.copy())
        wanting = self.layer.observe(snapshot, Report.of_tick(snapshot)).worlds
        goals = np.array([observation["desired_goal"] for observation, _ in self.latest])
        self.layer.assign(snapshot, wanting, (goals - body.xy)[wanting])
        commands = self.layer.decide(snapshot, np.arange(ENVS))
        # As in `hide train`, the worlds step while the layer learns.
        stepping = self.physics.submit(self.step, commands)
        self.layer.learner.learn(progress=0.0)
        stepping.result()

    def step(self, commands):
        for n, env in enumerate(self.envs):
            if self.outcome[n] != Outcome.RUNNING:
                self.latest[n], self.ticks[n], self.outcome[n] = env.reset(), 0, Outcome.RUNNING
                continue
            observation, _, ended, cut, info = env.step(commands[n])
            self.latest[n] = observation, info
            self.ticks[n] += 1
            self.steps += 1
            if ended or cut:
                self.outcome[n] = Outcome.FALLEN if info["fell"] else Outcome.INTERRUPTED

    def act(self, observations):
        senses = Senses(observations["observation"][:, :-2], observations["observation"][:, -2:])
        offsets = observations["desired_goal"] - observations["achieved_goal"]
        inputs = policy_inputs(self.layer.robot, senses, offsets)
        return infer(self.layer.policy, inputs, "cpu", squash=True)


class HeadingFrame(BaseFeaturesExtractor):
    """Gives the peer the inputs that HiDe's policy has: the goal as an offset, in its own frame."""

    def __init__(self, space):
        super().__init__(space, space["observation"].shape[0])

    def forward(self, observations):
        features, heading = observations["observation"].tensor_split([-2], dim=1)
        offset = observations["desired_goal"] - observations["achieved_goal"]
        (x, y), (cos, sin) = offset.T, heading.T
        return torch.cat([features, torch.stack([cos * x + sin * y, cos * y - sin * x], 1)], 1)


class NeverTerminal(gymnasium.Wrapper):
    """SB3's HER does not redo `done` for a new goal, so endings are shown to it as time limits.

    Otherwise it would also learn that a fall is a cheap way to stop collecting -1.
    """

    def step(self, action):
        observation, reward, ended, cut, info = self.env.step(action)
        return observation, reward, False, ended or cut, {"fell": info["fell"]}


@dataclasses.dataclass(frozen=True)
class Tuning:
    algorithm: str
    rate: float = 1e-3
    updates: int = 4
    """Per step of all the environments."""
    discount: float = 0.95
    tau: float = 0.02
    noise: float = 0.3
    """TD3's exploration noise."""
    entropy: str | float = "auto_0.02"
    """SAC's entropy weight."""
    heading_frame: bool = True
    """Without it, the peer reads the environment's observation as it comes."""
    threads: int = 1


TUNINGS = {
    "sac": Tuning("sac"),
    "sac-more-updates": Tuning("sac", updates=12),
    "sac-fixed-entropy": Tuning("sac", entropy=0.01, tau=0.05),
    "sac-quick": Tuning("sac", rate=2e-3, discount=0.9, tau=0.05),
    "sac-two-threads": Tuning("sac", threads=2),
    "sac-plain-inputs": Tuning("sac", heading_frame=False),
    "td3": Tuning("td3", tau=0.04),
    "td3-slow": Tuning("td3", rate=3e-4, tau=0.04, noise=0.5),
    "td3-quick": Tuning("td3", discount=0.9, tau=0.1, noise=0.5),
}


class Peer:
    def __init__(self, tuning, seed):
        torch.set_num_threads(tuning.threads)
        exploration = (
            {"ent_coef": tuning.entropy}
            if tuning.algorithm == "sac"
            else {"action_noise": NormalActionNoise(np.zeros(8), np.full(8, tuning.noise))}
        )
        self.model = {"sac": SAC, "td3": TD3}[tuning.algorithm](
            "MultiInputPolicy",
            make_vec_env(lambda: NeverTerminal(gymnasium.make(ENV)), ENVS),
            learning_rate=tuning.rate,
            gamma=tuning.discount,
            tau=tuning.tau,
            batch_size=256,
            buffer_size=400_000,
            learning_starts=4000,
            gradient_steps=tuning.updates,
            replay_buffer_class=HerReplayBuffer,
            policy_kwargs={
                "net_arch": [128, 128],
                "features_extractor_class": HeadingFrame
                if tuning.heading_frame
                else CombinedExtractor,
                "optimizer_kwargs": {"fused": True},
            },
            seed=seed,
            device="cpu",
            **exploration,
        )

    @property
    def steps(self):
        return self.model.num_timesteps

    def train(self):
        self.model.learn(20 * ENVS, reset_num_timesteps=False)

    def act(self, observations):
        return self.model.predict(observations, deterministic=True)[0]


def success_rate(runner, envs):
    """Gives up, with the rate so far, after a first batch that is far from the target."""
    reached = 0
    for first in range(0, TESTS, len(envs)):
        going = {env: env.reset(seed=TEST_SEEDS + first + n)[0] for n, env in enumerate(envs)}
        while going:
            seen = list(going.values())
            actions = runner.act({key: np.stack([one[key] for one in seen]) for key in seen[0]})
            for env, action in zip(list(going), actions, strict=True):
                going[env], _, ended, cut, info = env.step(action)
                if ended or cut:
                    reached += info["is_success"]
                    del going[env]
        if first + len(envs) - reached > TESTS * (1 - TARGET):
            break
    return reached / (first + len(envs))


def race(name, seed, limit):
    with one_thread():
        runner = Hide(seed) if name == "hide" else Peer(TUNINGS[name], seed)
        envs = [gymnasium.make(ENV) for _ in range(25)]
        spent = cpu = rate = 0.0
        while rate < TARGET and spent < limit:
            # Tests come a tenth further apart each time, so none is timed more coarsely.
            stretch = min(max(spent / 10, 0.5), limit - spent)
            began, cpu_before = time.perf_counter(), time.process_time()
            while time.perf_counter() - began < stretch:
                runner.train()
            spent += time.perf_counter() - began
            cpu += time.process_time() - cpu_before
            rate = success_rate(runner, envs)
    seconds = f"{spent:.1f}" if rate >= TARGET else f"over {limit:.0f}"
    print(f"| {name} | {seed} | {seconds} | {cpu:.1f} | {runner.steps} | {rate:.0%} |", flush=True)


def main(
    runners: tuple[str, ...] = ("hide", "sac-fixed-entropy", "td3"),
    seeds: tuple[int, ...] = (1, 2, 3),
    limit: float = 1200.0,
):
    """`runners` are `hide` and the names in TUNINGS; `limit` is in seconds."""
    print(
        "| Runner | Seed | Seconds to 95% | CPU seconds | Steps | Last test |\n" + "|---" * 6 + "|"
    )
    for name in runners:
        for seed in seeds:
            race(name, seed, limit)


if __name__ == "__main__":
    tyro.cli(main)
