"""How the control layer learns: DDPG with hindsight goals, in all the robot's symmetries."""

import numpy as np

from hide_control.policy import policy_inputs
from hide_control.shaping import bearing_cost, form_cost
from hide_core.actor_critic import ActorCritic, Transitions
from hide_core.arrays import Bools, Floats, Ints, lengths
from hide_core.body import BodyState, Senses, feature_count
from hide_core.learner import Training
from hide_core.networks import Mlp
from hide_core.replay import GOAL_COLUMNS, GoalSamples, Replay, sample_with_hindsight, sum_returns
from hide_core.robot import RobotInfo
from hide_core.settings import ControlSettings
from hide_core.symmetry import symmetry_group

_FREE_TILT = 0.97  # cosine of the largest tilt that costs nothing: 14 degrees
_HORIZON = 1e4  # cells; a shaped reward asks for a direction, which is a goal this far off
_USUAL_DISTANCE = 1.5  # cells


class ControlLearner(ActorCritic):
    settings: ControlSettings

    def __init__(
        self,
        actor: Mlp,
        robot: RobotInfo,
        worlds: int,
        tolerance: float,
        training: Training,
        device: str,
    ) -> None:
        features = feature_count(robot)
        replay = Replay(
            worlds,
            training.settings.memory,
            **GOAL_COLUMNS,
            features=features,
            heading=2,
            next_features=features,
            next_heading=2,
            command=len(robot.actuators),
        )
        super().__init__(actor, replay, training, device, critic_extras=1)
        self._robot = robot
        self._tolerance = tolerance
        # Each is a signed permutation. As a product it would wake BLAS threads, which spin.
        group = symmetry_group(robot)
        self._sources, self._signs = np.abs(group).argmax(axis=1), group.sum(axis=1, dtype="f4")
        self._from_scratch = training.from_scratch

    def explore(self, commands: Floats, tested: Bools) -> Floats:
        """The commands to try in place of the policy's."""
        if self._from_scratch and self.replay.added < self.settings.random_steps:
            return self.rng.uniform(-1, 1, commands.shape)
        noise = self.rng.normal(0, self.settings.noise, commands.shape)
        return np.clip(commands + noise * ~tested[:, None], -1, 1)

    def strain(self, body: BodyState, commands: Floats) -> Floats:
        """The cost of a tick that ended in `body`, apart from whatever depends on the goal."""
        if self.settings.shaping.speed:
            return form_cost(self.settings.shaping, self._robot, body, commands)
        return np.maximum(_FREE_TILT - body.uprightness, 0)

    def sample(self, count: int) -> Transitions:
        replay = self.replay
        drawn = self._stretches(count)
        inputs, distances = self._inputs("", drawn.first, drawn.goal)
        next_inputs, next_distances = self._inputs("next_", drawn.last, drawn.goal)
        pairs = self._mirrored(np.hstack([inputs, replay["command"][drawn.first]]))
        inputs, commands = np.hsplit(pairs, [inputs.shape[1]])
        return Transitions(
            np.hstack([inputs, distances]),
            commands,
            drawn.returns,
            drawn.discounts,
            np.hstack([self._mirrored(next_inputs), next_distances]),
        )

    @property
    def _tilt_cost(self) -> float:
        counts = self.replay.added >= self.settings.tilt_cost_from or not self._from_scratch
        return self.settings.tilt_cost * counts

    def _stretches(self, count: int) -> GoalSamples:
        return self._draw_shaped(count) if self.settings.shaping.speed else self._draw_sparse(count)

    def _draw_sparse(self, count: int) -> GoalSamples:
        return sample_with_hindsight(
            self.replay, count, self._tolerance, self.settings, self.rng, self._tilt_cost
        )

    def _draw_shaped(self, count: int) -> GoalSamples:
        """Arriving ends nothing: the robot must be fit to go on, so it is judged as if it did."""
        replay = self.replay
        first, following = replay.sample(count, self.rng)
        position = replay["position"][first]
        offset = replay["goal"][first] - position
        direction = offset / np.maximum(lengths(offset), 1e-6)[:, None]

        def judge(rows: Ints) -> tuple[Floats, Bools]:
            motion = replay["next_position"][rows] - replay["position"][rows]
            heading = replay["next_heading"][rows]
            cost = bearing_cost(self.settings.shaping, self._robot, motion, heading, direction)
            return -cost - replay["strain"][rows, 0], np.zeros(count, dtype=bool)

        goal = position + _HORIZON * self._robot.cell * direction
        return sum_returns(replay, first, following, goal, judge, self.settings)

    def _inputs(self, when: str, rows: Ints, goal: Floats) -> tuple[Floats, Floats]:
        """What the actor sees, and the distance to the goal, which the critic sees as well."""
        features, heading, position = (
            self.replay[when + name].take(rows, axis=0)
            for name in ("features", "heading", "position")
        )
        offsets = goal - position
        distances = lengths(offsets)[:, None] / self._robot.cell - _USUAL_DISTANCE
        distances *= not self.settings.shaping.speed
        return policy_inputs(self._robot, Senses(features, heading), offsets), distances

    def _mirrored(self, rows: Floats) -> Floats:
        """Give row i the symmetry i, modulo their number."""
        width, group = rows.shape[1], len(self._signs)
        for index in range(1, group):
            sources, signs = self._sources[index, :width], self._signs[index, :width]
            rows[index::group] = rows[index::group, sources] * signs
        return rows
