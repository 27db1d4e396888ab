"""HIRO (Nachum et al., 2018) with x-y subgoals: two levels, each under a dense distance reward.

The manager gives an offset every ten ticks. Before it learns from one, the off-policy correction
replaces it with the offset under which today's control policy would most likely have acted as it
did then.
"""

from typing import NamedTuple, cast

import numpy as np
import torch
from torch import nn

from hide_control.layer import ControlLayer
from hide_control.learner import ControlLearner
from hide_control.policy import policy_inputs
from hide_core.actor_critic import ActorCritic, Transitions
from hide_core.arrays import Bools, Floats, Ints, lengths
from hide_core.body import Senses, feature_count
from hide_core.layer import Layer
from hide_core.learner import Training
from hide_core.networks import Mlp, infer
from hide_core.protocol import Outcome, Report, Snapshot
from hide_core.replay import GoalSamples, Replay, sum_returns
from hide_core.robot import RobotInfo
from hide_train.baselines.top import TopLevel
from hide_train.placed import PlacedActor

PERIOD = 10
"""Ticks between the manager's decisions."""

_REACH = 3.0  # cells: the largest offset on each axis
_REPEAT_SHARE = 0.5
_DRAWN_CANDIDATES = 8
_CANDIDATE_SPREAD = 0.5  # as a share of the reach
_CORRECTIONS = 6  # stored offsets that are corrected afresh for each update
_TOP_SPEED = 1.5  # as a multiple of the robot's cruising speed


class Stretches(NamedTuple):
    """What the control layer felt and did under each of n offsets, tick by tick."""

    features: Floats
    """(n, ticks, features)"""
    heading: Floats
    """(n, ticks, 2)"""
    moved: Floats
    """(n, ticks, 2) since the offset was given."""
    commands: Floats
    """(n, ticks, actuators)"""
    lived: Floats
    """(n, ticks, 1): 1, or 0 once the episode had ended."""


def likeliest_offsets(
    actor: nn.Module, robot: RobotInfo, stretches: Stretches, candidates: Floats, device: str
) -> Floats:
    """Of (n, k, 2) candidates, those under which `actor` comes nearest to the stored commands."""
    count, choices, _ = candidates.shape
    features, heading, moved, commands, lived = (
        np.repeat(part, choices, axis=0).reshape(-1, part.shape[-1]) for part in stretches
    )
    # The goal stays put, so the offset shrinks by what the robot has moved.
    offsets = np.repeat(candidates.reshape(-1, 2), stretches.lived.shape[1], axis=0) - moved
    inputs = policy_inputs(robot, Senses(features, heading), offsets)
    with torch.inference_mode():
        today = actor(torch.as_tensor(inputs, dtype=torch.float32, device=device)).tanh_()
    errors = (lived * np.square(today.cpu().numpy() - commands)).reshape(count, choices, -1)
    return candidates[np.arange(count), errors.sum(axis=2).argmin(axis=1)]


class DenseLearner(ControlLearner):
    def _stretches(self, count: int) -> GoalSamples:
        """Summed progress ranks policies as summed distance does, and is of one size anywhere."""
        replay = self.replay
        first, following = replay.sample(count, self.rng)
        goal = replay["goal"][first]
        stride = _TOP_SPEED * self._robot.speed * self._robot.tick

        def judge(rows: Ints) -> tuple[Floats, Bools]:
            before, after = (lengths(goal - replay[n][rows]) for n in ("position", "next_position"))
            strain = self._tilt_cost * replay["strain"][rows, 0]
            return (before - after) / stride - 1 - strain, np.zeros(count, dtype=bool)

        return sum_returns(replay, first, following, goal, judge, self.settings)


class HiroControl(ControlLayer):
    """Keeps each offset for the whole period, and records the period for the correction."""

    def _set_up(self, worlds: int, training: Training | None) -> None:
        super()._set_up(worlds, None)
        self.attempts, self.tolerance = PERIOD, -1.0
        if training:
            self.learner = DenseLearner(
                cast(Mlp, self.policy), self.robot, worlds, self.tolerance, training, self.device
            )
        widths = stretch_widths(self.robot).values()
        self.stretches = Stretches(*(np.zeros((worlds, PERIOD, width)) for width in widths))
        self.origin = np.zeros((worlds, 2))
        """Where each robot was when it was given its offset."""

    def assign(self, snapshot: Snapshot, worlds: Ints, offsets: Floats) -> None:
        super().assign(snapshot, worlds, offsets)
        self.origin[worlds] = snapshot.body.xy[worlds]
        self.stretches.lived[worlds] = 0

    def decide(self, snapshot: Snapshot, worlds: Ints) -> Floats:
        commands = super().decide(snapshot, worlds)
        now = *self._senses, snapshot.body.xy - self.origin, self._commands
        for part, values in zip(self.stretches, now, strict=False):
            part[worlds, self._attempts_used[worlds]] = values[worlds]
        self.stretches.lived[worlds, self._attempts_used[worlds]] = 1
        return commands


def stretch_widths(robot: RobotInfo) -> dict[str, int]:
    widths = feature_count(robot), 2, 2, len(robot.actuators), 1
    return dict(zip(Stretches._fields, widths, strict=True))


class ManagerLearner(ActorCritic):
    _actor: PlacedActor
    below: nn.Module
    """The control policy."""

    def __init__(
        self, actor: PlacedActor, robot: RobotInfo, worlds: int, training: Training, device: str
    ) -> None:
        seen = actor.first.in_features - 2
        replay = Replay(
            worlds,
            training.settings.memory,
            **{name: PERIOD * width for name, width in stretch_widths(robot).items()},
            **dict.fromkeys(("goal", "next_position", "offset", "corrected", "achieved"), 2),
            state=seen,
            next_state=seen,
            fell=1,
        )
        super().__init__(actor, replay, training, device)
        self._robot = robot
        self.reach = _REACH * robot.cell

    def _update(self, count: int) -> None:
        # Correcting every sample would cost ten times the update, and control changes slowly.
        self.correct(self.replay.sample(count * _CORRECTIONS, self.rng)[0])
        super()._update(count)

    def correct(self, rows: Ints) -> None:
        """The candidates are the offset given, the one achieved, and others round the latter."""
        replay, count = self.replay, len(rows)
        given, achieved = replay["offset"][rows, None], replay["achieved"][rows, None]
        noise = self.rng.normal(0, _CANDIDATE_SPREAD * self.reach, (count, _DRAWN_CANDIDATES, 2))
        candidates = np.hstack([given, achieved, achieved + noise]).clip(-self.reach, self.reach)
        stretches = Stretches(
            *(replay[n][rows].reshape(count, PERIOD, -1) for n in Stretches._fields)
        )
        replay["corrected"][rows] = likeliest_offsets(
            self.below, self._robot, stretches, candidates, self.device
        )

    def sample(self, count: int) -> Transitions:
        replay, actor = self.replay, self._actor
        first, following = replay.sample(count, self.rng)
        # The reward is known for any goal, so a stretch may be judged against another episode's.
        borrowed = self.rng.random(count) < self.settings.hindsight
        goal = replay["goal"][np.where(borrowed, replay.sample(count, self.rng)[0], first)]

        def judge(rows: Ints) -> tuple[Floats, Bools]:
            position = replay["next_position"][rows]
            arrived = np.abs(position - goal).max(axis=1) <= self._robot.tolerance
            return -lengths(actor.to_box(position) - actor.to_box(goal)), arrived

        drawn = sum_returns(replay, first, following, goal, judge, self.settings)
        return Transitions(
            np.hstack([replay["state"][first], actor.to_box(goal)]),
            replay["corrected"][first] / self.reach,
            drawn.returns,
            drawn.discounts,
            np.hstack([replay["next_state"][drawn.last], actor.to_box(goal)]),
        )


class HiroManager(Layer, TopLevel):
    """Knows the robot's position and its goal."""

    name = "planner"
    policy: PlacedActor
    learner: ManagerLearner | None

    def _set_up(self, worlds: int, training: Training | None) -> None:
        self.learner = None
        if training:
            self.policy.fit_box(training)
            self.learner = ManagerLearner(self.policy, self.robot, worlds, training, self.device)
        self._goal, self._offset = np.zeros((2, worlds, 2))
        self._state = np.zeros((worlds, self.policy.first.in_features - 2))

    @classmethod
    def new_policy(cls, robot: RobotInfo, width: int) -> nn.Module:
        return PlacedActor(4, width, 2)

    def stand_on(self, control: HiroControl) -> None:
        self._control = control
        if self.learner:
            self.learner.below = control.policy

    def observe(self, snapshot: Snapshot, below: Report) -> Report:
        ended = snapshot.outcome[below.worlds] != Outcome.RUNNING
        acted = below.outcome != Outcome.IDLE
        if self.learner:
            worlds, stretches = below.worlds[acted], self._control.stretches._asdict()
            self.learner.replay.add(
                worlds,
                ends=ended[acted],
                **{name: part[worlds] for name, part in stretches.items()},
                goal=self._goal[worlds],
                state=self._state[worlds],
                offset=self._offset[worlds],
                corrected=self._offset[worlds],
                achieved=snapshot.body.xy[worlds] - self._control.origin[worlds],
                next_state=self._states(snapshot)[worlds],
                next_position=self._true_positions(snapshot)[worlds],
                fell=snapshot.outcome[worlds] == Outcome.FALLEN,
            )
        return Report(below.worlds, snapshot.outcome[below.worlds], below.tested).only(ended)

    def decide(self, snapshot: Snapshot, worlds: Ints) -> Floats:
        self._state[worlds] = self._states(snapshot)[worlds]
        inputs = np.hstack([self._state[worlds], self.policy.to_box(self._goal[worlds])])
        actions = infer(self.policy, inputs, self.device, squash=True)
        if self.learner:
            actions = self._explore(self.learner, actions, worlds)
        self._offset[worlds] = actions.clip(-1, 1) * _REACH * self.robot.cell
        return self._offset[worlds]

    def _explore(self, learner: ManagerLearner, actions: Floats, worlds: Ints) -> Floats:
        """On new ground the policy turns back, so it is found by keeping going."""
        repeats = learner.rng.random((len(worlds), 1)) < _REPEAT_SHARE
        noisy = actions + learner.rng.normal(0, learner.settings.noise, actions.shape)
        return np.where(repeats, self._offset[worlds] / learner.reach, noisy)

    def _states(self, snapshot: Snapshot) -> Floats:
        return self.policy.to_box(snapshot.body.xy)

    def _true_positions(self, snapshot: Snapshot) -> Floats:
        """For the environment's reward alone."""
        return snapshot.body.xy
