import numpy as np
import torch
from hypothesis import given

from helpers import examples, seeds
from hide_core.networks import Mlp, infer, one_thread, seeded


def network(seed):
    with seeded(np.random.default_rng(seed)):
        return Mlp(28, 128, 8)


@examples(10)
@given(seeds)
def test_a_row_gives_the_same_bits_alone_as_in_a_batch(seed):
    actor, inputs = network(seed), np.random.default_rng(seed).normal(size=(67, 28))
    alone = [infer(actor, row[None], "cpu", squash=True)[0] for row in inputs]
    assert np.array_equal(infer(actor, inputs, "cpu", squash=True), alone)


def test_acting_agrees_with_the_network_that_was_trained():
    actor, inputs = network(0), np.random.default_rng(0).normal(size=(5, 28)) * 30
    expected = actor(torch.tensor(inputs, dtype=torch.float32)).tanh().detach()
    np.testing.assert_allclose(infer(actor, inputs, "cpu", squash=True), expected, atol=1e-5)


def test_new_weights_follow_the_seed_and_leave_the_global_generator_alone():
    state = torch.get_rng_state()
    assert torch.equal(network(1).first.weight, network(1).first.weight)
    assert not torch.equal(network(1).first.weight, network(2).first.weight)
    assert torch.equal(torch.get_rng_state(), state)


def test_the_callers_thread_count_comes_back():
    threads = torch.get_num_threads()
    with one_thread():
        assert torch.get_num_threads() == 1
    assert torch.get_num_threads() == threads
