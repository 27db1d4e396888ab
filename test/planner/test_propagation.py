import itertools
import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from helpers import examples, seeds
from hide_core.networks import seeded
from hide_planner.flow import FlowMap
from hide_planner.propagation import propagate


def mvprop(cost, goal):
    """The paper's recurrence for u = 1 + V, swept until nothing changes."""
    rows, columns = cost.shape
    passable = cost.isfinite()
    flow = torch.exp(-torch.where(passable, cost, 0.0))

    def neighbour(values, down, right):
        padded = functional.pad(values, (1, 1, 1, 1))
        return padded[1 + down : 1 + down + rows, 1 + right : 1 + right + columns]

    u = torch.zeros_like(flow)
    u[goal] = 1
    while True:
        swept = u
        for down, right in set(itertools.product((-1, 0, 1), repeat=2)) - {(0, 0)}:
            allowed = passable
            if down and right:
                allowed = passable & neighbour(passable, down, 0) & neighbour(passable, 0, right)
            offer = allowed * flow ** math.hypot(down, right) * neighbour(u, down, right)
            swept = torch.where(offer > swept, offer, swept)
        if torch.equal(swept, u):
            return u
        u = swept


def both_ways(cost, goals, rng, wrt):
    """u and the gradients of a random sum of it, from the search and then from the recurrence."""
    weights = torch.tensor(rng.normal(size=(len(goals), *cost.shape)))
    for u in (torch.exp(-propagate(cost, goals)), torch.stack([mvprop(cost, g) for g in goals])):
        total = (weights * u).sum() + 0 * cost.nan_to_num(posinf=0).sum()
        yield u, torch.autograd.grad(total, wrt, retain_graph=True)


@examples(40)
@given(seeds, st.integers(1, 10), st.integers(1, 10), st.sampled_from([0, 0.15, 0.35]))
def test_values_and_their_gradients_equal_the_recurrence(seed, rows, columns, wall_share):
    rng = np.random.default_rng(seed)
    walls = rng.random((rows, columns)) < wall_share
    costs = np.where(walls, np.inf, rng.uniform(0.01, 1, walls.shape))
    cost = torch.tensor(costs, requires_grad=True)
    goals = [tuple(goal) for goal in rng.integers(walls.shape, size=(2, 2)).tolist()]
    torch.testing.assert_close(*both_ways(cost, goals, rng, [cost]), rtol=1e-9, atol=1e-12)


@examples(5)
@given(seeds)
def test_the_flow_networks_gradients_equal_those_through_the_recurrence(seed):
    rng = np.random.default_rng(seed)
    with seeded(rng):
        flow = FlowMap().double()
    cost = flow(torch.tensor(rng.random((9, 12))))  # shades of grey, so that no two paths tie
    searched, swept = both_ways(cost, [(1, 2), (8, 11)], rng, list(flow.parameters()))
    torch.testing.assert_close(searched, swept, rtol=1e-8, atol=1e-11)
    assert all(gradient.any() for gradient in searched[1])


def test_a_diagonal_costs_root_two_and_never_cuts_a_corner():
    cost = torch.tensor([[1, 1, math.inf], [1, 2, math.inf], [math.inf, math.inf, 1]])
    expected = [[0, 1, math.inf], [1, 2 * math.sqrt(2), math.inf], [math.inf] * 3]
    torch.testing.assert_close(propagate(cost, [(0, 0)])[0], torch.tensor(expected))


def test_values_do_not_go_flat_far_from_the_goal():
    distance = propagate(torch.full((1, 3000), 0.5), [(0, 0)])[0, 0]
    assert distance.tolist() == pytest.approx(0.5 * np.arange(3000))
