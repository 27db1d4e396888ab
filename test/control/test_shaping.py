import dataclasses

import numpy as np
import pytest

from helpers import new_layer, standing
from hide_control.layer import ControlLayer
from hide_control.shaping import bearing_cost, form_cost
from hide_core.protocol import Outcome, Report
from hide_core.settings import ControlSettings, Shaping
from hide_sim.robots import find_robot

ANT = dataclasses.replace(find_robot("ant").info, speed=1.0, tick=0.5, height=0.5, symmetries=())


@pytest.mark.parametrize(
    ("motion", "heading", "cost"),
    [
        ((0, 0.5), (0, 1), 0),
        ((0, 0), (0, 1), 1),
        ((0, 1), (0, 1), 1),
        ((0, -0.5), (0, 1), 2),
        ((-0.25, 0.5), (0, 1), 5),
        ((0, 0.5), (1, 0), 100),
        ((0, 0.5), (0, -1), 200),
    ],
)
def test_only_cruising_straight_at_the_subgoal_is_free(motion, heading, cost):
    weights = Shaping(speed=1, sideways=10, facing=100)
    rows = np.array([[motion], [heading], [(0, 1)]], dtype=float)
    assert bearing_cost(weights, ANT, *rows) == pytest.approx([cost])


@pytest.mark.parametrize(
    ("term", "cost"),
    [("effort", 0.25), ("tilt", 0.5), ("crouch", 0.2), ("bounce", 1), ("posture", 0.09)],
)
def test_each_cost_of_form(term, cost):
    upright, weights = standing(ANT, (3, 4)).body, Shaping(**{term: 2.0})
    leaning = dataclasses.replace(  # by 60 degrees, so that half its own upward speed is vertical
        upright,
        position=np.array([[3, 4, 0.3]]),
        orientation=np.array([[np.sqrt(0.75), 0.5, 0, 0]]),
        velocity=np.array([[7.0, 0, 2]]),
        joint_positions=np.full((1, 8), -0.3),
    )
    assert form_cost(weights, ANT, leaning, np.full((1, 8), -0.5)) == pytest.approx([2 * cost])
    assert form_cost(weights, ANT, upright, np.zeros((1, 8))) == [0]


def returns_of(xs, ending):
    """The (return, discount) pairs of a walk through `xs`, 0.1 m too low, to a subgoal at 0.75."""
    shaping = Shaping(speed=1, crouch=2.5)
    settings = ControlSettings(
        memory=10, discount=0.5, return_steps=2, worst_return=8, shaping=shaping
    )
    layer = new_layer(ControlLayer, dataclasses.replace(ANT, height=0.6), settings=settings)
    for tick, x in enumerate(xs):
        snapshot = standing(ANT, (x, 0), tick, ending if tick == len(xs) - 1 else Outcome.RUNNING)
        layer.observe(snapshot, Report.of_tick(snapshot))
        if tick == 0:
            layer.assign(snapshot, np.array([0]), np.array([[0.75, 0]]))
    drawn = layer.learner.sample(200)
    return set(zip(drawn.returns.round(4), drawn.discounts, strict=True))


def test_shaped_returns_sum_the_costs_and_arriving_ends_nothing():
    # The ticks cost 1, 0.5 and 0 for their speed, and 0.25 each for the crouch.
    assert returns_of([0, 0, 0.25, 0.75], Outcome.MISSED) == {
        (-1.25 - 0.75 / 2, 0.25),
        (-0.75 - 0.25 / 2, 0.25),
        (-0.25, 0.5),
    }


def test_a_fall_costs_the_worst_return_under_shaping_too():
    assert returns_of([0, 0.5, 0.6], Outcome.FALLEN) == {(-0.25 - 8 / 2, 0), (-8, 0)}
