import dataclasses
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

from helpers import assert_refused, hide, new_layer, policy_of, tiny_training, train_tiny
from hide_bringup import Navigator, evaluate
from hide_control.layer import ControlLayer
from hide_core.device import pick_device
from hide_core.networks import one_thread, to_arrays, to_tensors
from hide_core.protocol import LAYERS
from hide_core.settings import LearnerSettings, Learning
from hide_interface.layer import InterfaceLayer
from hide_planner.layer import PlannerLayer
from hide_sim.arena import Arena, Schedule
from hide_sim.robots import find_robot
from hide_sim.task import load_tasks
from hide_train.hierarchy import Hierarchy

HAS_GPU = torch.cuda.is_available()
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="there is no GPU")
ELSEWHERE = torch.device("cpu:1")


class SecondDevice(TorchFunctionMode):
    """Holds tensors that were sent to ELSEWHERE to a GPU's rules, while the CPU does the sums."""

    CROSSINGS = ("copy_", "__getitem__", "__set__", "_has_compatible_shallow_copy_type")

    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, func.__name__
        leaves = tree_leaves((args, kwargs))
        tensors = [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)]
        away = any(map(self.is_away, tensors))
        if away and name in ("numpy", "__array__"):
            raise RuntimeError("a tensor must come back to the CPU before it becomes an array")
        left_behind = any(tensor.ndim and not self.is_away(tensor) for tensor in tensors)
        if away and left_behind and name not in self.CROSSINGS:
            raise RuntimeError(f"{name} got tensors on two devices")
        if away and func == torch.Tensor.device.__get__:
            return ELSEWHERE

        result = func(*args, **kwargs)
        named = {str(leaf) for leaf in leaves if isinstance(leaf, str | torch.device)}
        if isinstance(result, torch.Tensor) and (name == "cpu" or {"cpu", "cpu:1"} & named):
            result, away = result.clone(), "cpu:1" in named
        if away and name not in ("copy_", "__set__"):
            tree_map(self.send_away, result)
        return result

    @staticmethod
    def is_away(tensor):
        return hasattr(tensor.untyped_storage(), "is_away")

    @staticmethod
    def send_away(value):
        if isinstance(value, torch.Tensor):
            value.untyped_storage().is_away = True


@pytest.fixture
def second_device(monkeypatch):
    """A mode holds for one thread, so it is also entered by those that draw batches."""
    submit = ThreadPoolExecutor.submit

    def within_mode(function, *args):
        with SecondDevice():
            return function(*args)

    monkeypatch.setattr(ThreadPoolExecutor, "submit", lambda s, *a: submit(s, within_mode, *a))
    with SecondDevice():
        yield str(ELSEWHERE)


def test_the_second_device_catches_what_a_gpu_would(second_device):
    away = torch.ones(3, device=second_device) * 2
    assert (away + torch.ones(3, device=away.device)).cpu().numpy().tolist() == [3, 3, 3]
    with pytest.raises(RuntimeError, match="two devices"):
        away + torch.from_numpy(np.ones(3))
    with pytest.raises(RuntimeError, match="come back"):
        away.numpy()
    with pytest.raises(RuntimeError, match="two devices"), ThreadPoolExecutor(1) as pool:
        pool.submit(lambda: away * torch.ones(3)).result()


def act_and_learn(device, states=None):
    """Take up any saved `states`, update every layer, and return their new states."""
    robot, layers = find_robot("ball"), []
    for kind in (PlannerLayer, InterfaceLayer, ControlLayer):
        small = {"width": 8, "batch": 4, "memory": 400, "updates": 1.0}
        settings = dataclasses.replace(getattr(Learning(), kind.name), **small)
        layers.append(new_layer(kind, robot.info, 4, settings, device))
    for layer, state in zip(layers, states or (), strict=False):
        layer.learner.restore(to_tensors(state))
    arena = Arena(robot, Schedule(load_tasks("random", robot, 4, 0), 0, range(999)), 4)
    with one_thread():
        while layers[0].learner.replay.added < 16:
            arena.step(Hierarchy(*layers).answer(arena))
        for learner in (layer.learner for layer in layers):
            # One group of updates is enough, so count all the others as made.
            learner.updates = before = learner.replay.added - 4 - learner.updates_at_once
            learner.learn(progress=0)
            assert learner.updates > before and learner.is_healthy()
    return [to_arrays(layer.learner.state()) for layer in layers]


def test_layers_act_learn_save_and_restore_on_a_second_device(second_device):
    states = act_and_learn(second_device, act_and_learn(second_device))
    np.testing.assert_equal(states, act_and_learn("cpu", act_and_learn("cpu")))


def test_auto_keeps_acting_and_small_networks_on_the_cpu():
    assert pick_device("auto") == "cpu"
    assert pick_device("auto", LearnerSettings(width=32, batch=128)) == "cpu"
    large = LearnerSettings(width=2048, batch=4096)
    assert pick_device("auto", large) == ("cuda" if HAS_GPU else "cpu")
    assert pick_device("cpu", large) == "cpu"


@pytest.mark.skipif(HAS_GPU, reason="there is a GPU")
def test_asking_for_an_absent_gpu_is_a_clear_error(tmp_path):
    for words in (["eval"], tiny_training(tmp_path / "run")):
        assert_refused(hide(*words, "--device", "cuda"), "'cuda' is not available", "'cpu'")
    assert not (tmp_path / "run").exists()


@needs_gpu
def test_the_gpu_gives_the_same_episodes_as_the_cpu():
    assert next(Navigator(device="cuda").hierarchy.control.policy.parameters()).is_cuda
    on_gpu, on_cpu = (evaluate("ant", "random", episodes=4, device=d) for d in ("cuda", "cpu"))
    assert on_gpu == on_cpu


@needs_gpu
@pytest.mark.parametrize(("first", "second"), [("cuda", "cpu"), ("cpu", "cuda")])
def test_policies_and_checkpoints_move_between_devices(tmp_path, first, second):
    train_tiny(tmp_path, "--device", first)
    options = {"policy": tmp_path, "episodes": 2, "max_steps": 30}
    assert evaluate("ball", device=second, **options) == evaluate("ball", device=first, **options)
    settings = tmp_path / "settings.yaml"
    settings.write_text(settings.read_text().replace("\nsteps: 1200", "\nsteps: 2000"))
    assert hide("train", "--out", tmp_path, "--resume", "--device", second).code == 0
    assert all(int(policy_of(tmp_path, layer).metadata["steps"]) >= 2000 for layer in LAYERS)
