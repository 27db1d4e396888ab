"""The upper levels of HAC (Levy et al., 2019) and RelHAC: DDPG on subgoals, under 0 and -1.

HAC's learn from hindsight actions, from hindsight goals drawn from the future, and from subgoal
tests. Subgoals are handed down as offsets, but its networks see and emit only absolute points.
"""

import sys
from collections.abc import Callable
from typing import ClassVar

import numpy as np
from torch import nn

from hide_core.actor_critic import ActorCritic, Transitions
from hide_core.arrays import Bools, Floats, Ints, lengths
from hide_core.layer import SubgoalLayer
from hide_core.learner import Training
from hide_core.networks import infer
from hide_core.protocol import Outcome, Report, Snapshot
from hide_core.replay import Replay, sum_returns
from hide_core.robot import RobotInfo
from hide_train.baselines.top import TopLevel
from hide_train.placed import PlacedActor

_RANDOM_SHARE = 0.15
_TEST_SHARE = 0.3
_PENALTY_SHARE = 0.15  # of a failed test's samples; any more makes the level timid
_RELATIVE_REACH = 4.0  # cells


class AbsoluteActor(PlacedActor):
    """From the robot's position and its goal, to a point on the map."""

    def inputs(self, position: Floats, goal: Floats) -> Floats:
        return np.hstack([self.to_box(position), self.to_box(goal)])

    def subgoals(self, actions: Floats, position: Floats) -> Floats:
        return self.from_box(actions)

    def actions(self, subgoals: Floats, position: Floats) -> Floats:
        return self.to_box(subgoals)


class RelativeActor(AbsoluteActor):
    """From the offset to the goal alone, to a nearer offset."""

    def __init__(self, width: int, cell: float) -> None:
        super().__init__(2, width, 2)
        self._reach = _RELATIVE_REACH * cell

    def inputs(self, position: Floats, goal: Floats) -> Floats:
        return (goal - position) / self._reach

    def subgoals(self, actions: Floats, position: Floats) -> Floats:
        return position + actions * self._reach

    def actions(self, subgoals: Floats, position: Floats) -> Floats:
        return (subgoals - position) / self._reach


def future_goals(
    replay: Replay, rows: Ints, following: Ints, share: float, span: int, rng: np.random.Generator
) -> Floats:
    """The rows' goals, with `share` of them replaced by a point reached then or soon after."""
    ahead = rng.integers(np.minimum(following + 1, span))
    reached = replay["next_position"][replay.later(rows, ahead)]
    return np.where(rng.random((len(rows), 1)) < share, reached, replay["goal"][rows])


def explore(
    actions: Floats, at_goal: Floats, aimed_share: float, noise: float, rng: np.random.Generator
) -> Floats:
    """The actions to try: noisy ones, some uniform ones, and some that aim straight `at_goal`."""
    draw = rng.random((len(actions), 1))
    aimed = at_goal / np.abs(at_goal).max(axis=1, keepdims=True).clip(min=1)
    chosen = np.where(draw > 1 - aimed_share, aimed, actions)
    noisy = np.clip(chosen + rng.normal(0, noise, actions.shape), -1, 1)
    return np.where(draw < _RANDOM_SHARE, rng.uniform(-1, 1, actions.shape), noisy)


class LevelLearner(ActorCritic):
    _actor: AbsoluteActor

    def __init__(
        self,
        actor: AbsoluteActor,
        worlds: int,
        meets: Callable[[Floats], Bools],
        training: Training,
        device: str,
    ) -> None:
        points = dict.fromkeys(("position", "goal", "subgoal", "next_position"), 2)
        replay = Replay(worlds, training.settings.memory, **points, kept=1, failed_test=1, fell=1)
        super().__init__(actor, replay, training, device)
        self._meets = meets

    def sample(self, count: int) -> Transitions:
        settings = self.settings
        rows, following = self.replay.sample(count, self.rng)
        goal = future_goals(
            self.replay, rows, following, settings.hindsight, settings.hindsight_span, self.rng
        )
        return self.relabelled(rows, following, goal, self.rng.random(count) < _PENALTY_SHARE)

    def relabelled(self, rows: Ints, following: Ints, goal: Floats, strict: Bools) -> Transitions:
        """The rows as attempts at `goal`. Where `strict`, a failed test gives its penalty."""
        replay, actor = self.replay, self._actor
        position, achieved = replay["position"][rows], replay["next_position"]

        def judge(steps: Ints) -> tuple[Floats, Bools]:
            arrived = self._meets(goal - achieved[steps])
            return arrived - 1.0, arrived

        drawn = sum_returns(replay, rows, following, goal, judge, self.settings)
        penalised = strict & (replay["failed_test"][rows, 0] > 0)
        as_proposed = penalised | (replay["kept"][rows, 0] > 0)
        subgoals = np.where(as_proposed[:, None], replay["subgoal"][rows], achieved[rows])
        return Transitions(
            actor.inputs(position, goal),
            actor.actions(subgoals, position),
            np.where(penalised, -self.settings.worst_return, drawn.returns),
            np.where(penalised, 0.0, drawn.discounts),
            actor.inputs(achieved[drawn.last], goal),
        )


class _Level(SubgoalLayer):
    policy: AbsoluteActor
    learner: LevelLearner | None
    aimed_share: ClassVar[float] = 0.25
    """Without these tries, no short run ever gets round the last bend."""
    hindsight_actions: ClassVar[bool] = True
    """Whether a missed subgoal is replaced by what was achieved."""

    def _set_up(self, worlds: int, training: Training | None) -> None:
        super()._set_up(worlds, training)
        self.learner = None
        if training:
            self.policy.fit_box(training)
            self.learner = LevelLearner(self.policy, worlds, self.meets, training, self.device)
        self._decided_at, self._subgoal = np.zeros((2, worlds, 2))

    @classmethod
    def new_policy(cls, robot: RobotInfo, width: int) -> nn.Module:
        return AbsoluteActor(4, width, 2)

    def meets(self, errors: Floats) -> Bools:
        return lengths(errors) <= self.tolerance

    def decide(self, snapshot: Snapshot, worlds: Ints) -> Floats:
        position = self._decided_at[worlds] = snapshot.body.xy[worlds]
        inputs = self.policy.inputs(position, self._goal[worlds])
        actions = infer(self.policy, inputs, self.device, squash=True)
        if learner := self.learner:
            at_goal = self.policy.actions(self._goal[worlds], position)
            tried = explore(actions, at_goal, self.aimed_share, learner.settings.noise, learner.rng)
            actions = np.where(self._tested[worlds, None], actions, tried)
        self._subgoal[worlds] = self.policy.subgoals(actions, position)
        return self._subgoal[worlds] - position

    def _remember(self, snapshot: Snapshot, below: Report) -> None:
        assert self.learner is not None
        worlds, episode = below.worlds, snapshot.outcome[below.worlds]
        met = (below.outcome == Outcome.REACHED) | (episode == Outcome.REACHED)
        self.learner.replay.add(
            worlds,
            ends=episode != Outcome.RUNNING,
            position=self._decided_at[worlds],
            goal=self._goal[worlds],
            subgoal=self._subgoal[worlds],
            next_position=snapshot.body.xy[worlds],
            kept=met | (not self.hindsight_actions),
            failed_test=below.tested & (below.outcome == Outcome.MISSED),
            fell=below.outcome == Outcome.FALLEN,
        )


class HacMiddle(_Level):
    name = "interface"
    attempts = 4
    tolerance_share = 0.75

    def assign(self, snapshot: Snapshot, worlds: Ints, offsets: Floats) -> None:
        super().assign(snapshot, worlds, offsets)
        if self.learner:
            self._tested[worlds] = self.learner.rng.random(len(worlds)) < _TEST_SHARE


class HacTop(_Level, TopLevel):
    name = "planner"
    attempts = sys.maxsize
    tolerance_share = 1.0

    def meets(self, errors: Floats) -> Bools:
        """As the referee has it."""
        return np.abs(errors).max(axis=1) <= self.tolerance


class RelHacTop(HacTop):
    """It cannot tell where it is, so hindsight would teach it that straight lines always work."""

    aimed_share = 0.1
    hindsight_actions = False

    @classmethod
    def new_policy(cls, robot: RobotInfo, width: int) -> nn.Module:
        return RelativeActor(width, robot.cell)
