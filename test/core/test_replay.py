import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import examples, seeds
from hide_core.replay import GOAL_COLUMNS, Replay, sample_with_hindsight
from hide_core.settings import ActorCriticSettings

FIRST = np.array([0])


def add(replay, world, value, ends=False):
    replay.add(np.array([world]), np.array([ends]), value=[value])


def following_by_value(replay):
    rows, following = replay.sample(2000, np.random.default_rng(0))
    return set(zip(replay["value"][rows, 0].tolist(), following.tolist(), strict=True))


def test_a_full_replay_forgets_its_oldest_steps():
    replay = Replay(1, 4, value=1)
    for value in range(6):
        add(replay, 0, value)
    assert replay.added == 6
    assert sorted(replay["value"][replay.stored_rows(), 0]) == [2, 3, 4, 5]


def test_steps_are_drawn_uniformly_however_worlds_share_them():
    replay = Replay(3, 30, value=1)
    for value, world in enumerate([0, 2, 2, 2]):
        add(replay, world, value)
    rows, _ = replay.sample(8000, np.random.default_rng(0))
    shares = np.bincount(replay["value"][rows, 0].astype(int)) / 8000
    assert shares == pytest.approx([0.25] * 4, abs=0.02)


@examples(60)
@given(st.lists(st.tuples(st.integers(0, 2), st.booleans()), min_size=1, max_size=50), seeds)
def test_what_follows_a_step_is_the_rest_of_its_episode(steps, seed):
    replay, episodes = Replay(3, 15, value=1), {world: [[]] for world in range(3)}
    for value, (world, ends) in enumerate(steps):
        add(replay, world, value, ends)
        episodes[world][-1].append(value)
        if ends:
            episodes[world].append([])
    rest = {v: e[e.index(v) :] for world in episodes.values() for e in world for v in e}
    for row, following in zip(*replay.sample(30, np.random.default_rng(seed)), strict=True):
        stretch = replay["value"][replay.later(row, np.arange(following + 1)), 0].tolist()
        assert stretch == rest[stretch[0]]


def test_a_restored_replay_gives_the_same_samples():
    replay, restored = Replay(2, 8, value=1), Replay(2, 8, value=1)
    for value in range(13):
        add(replay, value % 2, value, ends=value % 5 == 0)
    restored.restore(replay.state())
    assert restored.added == 13
    assert following_by_value(restored) == following_by_value(replay)


def test_an_episode_does_not_run_on_across_a_restore():
    replay, restored = Replay(1, 8, value=1), Replay(1, 8, value=1)
    add(replay, 0, 0)
    add(replay, 0, 1)
    restored.restore(replay.state())
    add(restored, 0, 2)
    assert following_by_value(restored) == {(0, 1), (1, 0), (2, 0)}


def walk(steps, goal, fall_at=None, strain=0.0):
    """One episode along x, in which step i goes from i to i + 1."""
    replay = Replay(1, 100, **GOAL_COLUMNS)
    for step in range(steps):
        replay.add(
            FIRST,
            np.array([step == steps - 1]),
            position=[step, 0],
            next_position=[step + 1, 0],
            goal=[goal, 0],
            fell=[step == fall_at],
            strain=[strain],
        )
    return replay


def draw(replay, hindsight, strain_cost=0.0, span=20):
    settings = ActorCriticSettings(
        discount=0.5, return_steps=3, hindsight=hindsight, hindsight_span=span, worst_return=8
    )
    return sample_with_hindsight(replay, 2000, 0.1, settings, np.random.default_rng(0), strain_cost)


def table(drawn):
    """The distinct (first step, last step, return, discount)."""
    columns = drawn.first, drawn.last, drawn.returns, drawn.discounts
    return set(zip(*(column.tolist() for column in columns), strict=True))


def test_returns_sum_three_steps_and_stop_at_the_goal():
    assert table(draw(walk(4, goal=4), hindsight=0)) == {
        (0, 2, -1.75, 0.125),
        (1, 3, -1.5, 0),
        (2, 3, -1, 0),
        (3, 3, 0, 0),
    }


def test_an_episode_that_was_cut_short_leaves_the_rest_to_the_critic():
    assert table(draw(walk(2, goal=9), hindsight=0)) == {(0, 1, -1.5, 0.25), (1, 1, -1, 0.5)}


def test_a_fall_costs_the_worst_return_even_at_the_goal():
    assert table(draw(walk(2, goal=2, fall_at=1), hindsight=0)) == {(0, 1, -5, 0), (1, 1, -8, 0)}


def test_strain_is_charged_at_each_step():
    drawn = draw(walk(2, goal=2, strain=0.25), hindsight=0, strain_cost=2)
    assert table(drawn) == {(0, 1, -1.75, 0), (1, 1, -0.5, 0)}


def test_hindsight_goals_are_places_reached_later_and_are_rewarded_as_such():
    drawn = draw(walk(8, goal=99), hindsight=1, span=4)
    reached = np.floor(drawn.goal[:, 0])
    ahead, lead = reached - drawn.first, drawn.goal[:, 0] - reached
    assert reached.max() == 8
    assert 0.05 < lead.min() < lead.max() < 0.1  # on the far side, within the tolerance
    assert not drawn.goal[:, 1].any()
    assert set(zip(ahead, drawn.returns, drawn.discounts, strict=True)) == {
        (1, 0, 0),
        (2, -1, 0),
        (3, -1.5, 0),
        (4, -1.75, 0.125),
    }


def test_the_hindsight_share_is_kept():
    drawn = draw(walk(8, goal=99), hindsight=0.7)
    assert np.mean(drawn.goal[:, 0] != 99) == pytest.approx(0.7, abs=0.04)


def test_standing_still_is_no_arrival_in_hindsight():
    replay = walk(1, goal=9)
    replay["next_position"][0] = 0
    drawn = draw(replay, hindsight=1)
    assert (set(drawn.goal[:, 0]), set(drawn.returns)) == ({9}, {-1})
