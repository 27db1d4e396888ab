import numpy as np
import pytest

from helpers import report, standing
from hide_core.grid import Grid
from hide_core.learner import Training
from hide_core.networks import seeded
from hide_core.protocol import Outcome
from hide_core.settings import ManagerSettings
from hide_sim.robots import find_robot
from hide_train.baselines.hac import HacMiddle, HacTop, RelHacTop, future_goals

ANT = find_robot("ant").info
GROUND = Grid(np.zeros((20, 20), dtype=bool), 1.0)  # so a point p is coded as p / 10 - 1
GOAL = (18.0, 10.0)

# Where the robot was at each decision, and how the attempt that began there ended.
WALK = [(10, 10), (12, 10), (12, 13), (17.5, 10.9)]
ENDINGS = [(Outcome.REACHED, False), (Outcome.MISSED, True), (Outcome.MISSED, False)]


def level(kind, **changes):
    rng = np.random.default_rng(0)
    settings = ManagerSettings(**{"discount": 0.9, "worst_return": 10.0} | changes)
    with seeded(rng):
        policy = kind.new_policy(ANT, 16)
    return kind(ANT, policy, 1, "cpu", Training(settings, rng, ground=GROUND))


def walked(kind=HacTop, **changes):
    """The level's learner after the walk, and the subgoals that it proposed."""
    top, proposed = level(kind, **changes), []
    top.aim(0, GROUND, GOAL)
    for step, (place, ending) in enumerate(zip(WALK, [(Outcome.IDLE,), *ENDINGS], strict=True)):
        snapshot = standing(ANT, place, tick=step)
        top.observe(snapshot, report(*ending))
        proposed.append(place + top.decide(snapshot, np.array([0]))[0])
    return top.learner, np.array(proposed)


def relabelled(learner, goal, strict):
    rows, goals = np.arange(3), np.tile(goal, (3, 1))
    return learner.relabelled(rows, 2 - rows, goals, np.full(3, strict))


def test_a_met_subgoal_is_kept_and_a_missed_one_becomes_what_was_achieved():
    learner, proposed = walked()
    drawn = relabelled(learner, GOAL, strict=False)
    expected = [proposed[0] / 10 - 1, (0.2, 0.3), (0.75, 0.09)]
    assert drawn.actions == pytest.approx(np.array(expected), abs=1e-6)
    assert drawn.inputs[1] == pytest.approx([0.2, 0, 0.8, 0], abs=1e-6)
    assert drawn.next_inputs[1] == pytest.approx([0.2, 0.3, 0.8, 0], abs=1e-6)


@pytest.mark.parametrize(
    ("goal", "steps", "returns", "discounts"),
    [
        (GOAL, 1, [-1, -1, 0], [0.9, 0.9, 0]),  # the last point is in the corner of the goal's box
        ((12, 13), 1, [-1, 0, -1], [0.9, 0, 0.9]),
        (GOAL, 3, [-1.9, -1, 0], [0, 0, 0]),
        ((0, 0), 3, [-2.71, -1.9, -1], [0.729, 0.81, 0.9]),
    ],
)
def test_rewards_follow_the_goal_in_hindsight(goal, steps, returns, discounts):
    drawn = relabelled(walked(return_steps=steps)[0], goal, strict=False)
    assert drawn.returns == pytest.approx(returns)
    assert drawn.discounts == pytest.approx(discounts)


def test_only_a_failed_test_is_penalised_and_for_the_subgoal_as_proposed():
    learner, proposed = walked()
    drawn = relabelled(learner, GOAL, strict=True)
    assert drawn.returns == pytest.approx([-1, -10, 0])
    assert drawn.discounts == pytest.approx([0.9, 0, 0])
    assert drawn.actions[1] == pytest.approx(proposed[1] / 10 - 1, abs=1e-6)


@pytest.mark.parametrize(
    ("row", "span", "later"), [(0, 9, WALK[1:]), (0, 2, WALK[1:3]), (2, 9, WALK[3:])]
)
def test_hindsight_goals_come_from_the_future(row, span, later):
    rows, rng = np.full(400, row), np.random.default_rng(0)
    goals = future_goals(walked()[0].replay, rows, 2 - rows, 0.75, span, rng)
    assert {tuple(goal) for goal in goals.astype(float).round(3).tolist()} == {GOAL, *later}
    assert (goals == GOAL).all(axis=1).mean() == pytest.approx(0.25, abs=0.06)


def test_relhac_keeps_a_missed_subgoal_as_it_proposed_it():
    learner, proposed = walked(RelHacTop)
    drawn = relabelled(learner, GOAL, strict=False)
    assert drawn.actions == pytest.approx((proposed - WALK)[:3] / 4, abs=1e-6)
    assert drawn.inputs == pytest.approx(np.array([(2, 0), (1.5, 0), (1.5, -0.75)]))


def test_hac_knows_where_it_is_and_relhac_does_not():
    def offset(kind, shift):
        top = kind(ANT, level(kind).policy, 1, "cpu")
        top.aim(0, GROUND, (8 + shift, 9))
        return top.decide(standing(ANT, (3 + shift, 4)), np.array([0]))

    assert offset(RelHacTop, 0) == pytest.approx(offset(RelHacTop, 6))
    assert offset(HacTop, 0) != pytest.approx(offset(HacTop, 6), abs=0.1)


def test_the_middle_level_does_not_explore_while_it_is_tested():
    middle, world, snapshot = level(HacMiddle), np.array([0]), standing(ANT, (5, 5), tick=1)
    middle.observe(snapshot, report(Outcome.IDLE))
    offsets = {True: set(), False: set()}
    for _ in range(30):
        middle.assign(snapshot, world, np.array([[4.0, 0.0]]))
        for _ in range(middle.attempts):
            offset = middle.decide(snapshot, world)
            upwards = middle.observe(snapshot, report(Outcome.MISSED))
        offsets[upwards.tested.item()].add(offset.tobytes())
    assert len(offsets[True]) == 1
    assert len(offsets[False]) > 10
