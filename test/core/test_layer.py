import numpy as np
import pytest

from helpers import new_layer, report, standing
from hide_control.layer import ControlLayer
from hide_core.protocol import Outcome
from hide_interface.layer import InterfaceLayer
from hide_sim.robots import find_robot

ANT = find_robot("ant").info
FIRST = np.array([0])


@pytest.fixture(params=[InterfaceLayer, ControlLayer])
def layer(request):
    """A layer that has been sent from (10, 10) to (13, 10)."""
    layer, start = new_layer(request.param, ANT), standing(ANT, (10, 10))
    assert layer.observe(start, report(Outcome.RUNNING)).outcome.tolist() == [Outcome.IDLE]
    layer.assign(start, FIRST, np.array([[3.0, 0.0]]))
    return layer


def outcomes(layer, xy, tick=1, episode=Outcome.RUNNING):
    return layer.observe(standing(ANT, xy, tick, episode), report(episode)).outcome.tolist()


def test_a_goal_is_reached_only_within_the_tolerance(layer):
    assert outcomes(layer, (13, 10 + 1.01 * layer.tolerance)) != [Outcome.REACHED]
    assert outcomes(layer, (13, 10 + 0.99 * layer.tolerance)) == [Outcome.REACHED]


def test_a_goal_is_missed_when_the_attempts_run_out(layer):
    seen = [outcomes(layer, (10, 10), tick + 1) for tick in range(layer.attempts)]
    assert seen == [[]] * (layer.attempts - 1) + [[Outcome.MISSED]]


def test_a_fall_at_the_goal_is_a_fall(layer):
    assert outcomes(layer, (13, 10), episode=Outcome.FALLEN) == [Outcome.FALLEN]


def test_a_new_episode_drops_the_old_goal(layer):
    assert outcomes(layer, (13, 10), tick=0) == [Outcome.IDLE]
