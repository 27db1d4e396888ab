"""The networks that the layers share."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hide_core.arrays import Floats
from hide_core.policy_file import Arrays

_QUANTUM = 2.0**-20


class Mlp(nn.Module):
    """Two hidden ReLU layers. It computes in the precision of its input."""

    def __init__(self, inputs: int, width: int, outputs: int, normalised: bool = False) -> None:
        super().__init__()
        self.first = nn.Linear(inputs, width)
        self.second = nn.Linear(width, width)
        self.last = nn.Linear(width, outputs)
        with torch.no_grad():
            self.last.weight.mul_(0.1)
            self.last.bias.zero_()
        self.width = width
        self._normalised = normalised

    def forward(self, values: Tensor) -> Tensor:
        for layer in (self.first, self.second):
            values = _affine(layer, values)
            if self._normalised:
                values = functional.layer_norm(values, values.shape[-1:])
            values = values.relu_()
        return _affine(self.last, values)


def _affine(layer: nn.Linear, values: Tensor) -> Tensor:
    if values.dtype == layer.weight.dtype:
        return functional.linear(values, layer.weight, layer.bias)
    return functional.linear(values, layer.weight.to(values.dtype), layer.bias.to(values.dtype))


def infer(network: nn.Module, inputs: Floats, device: str, squash: bool = False) -> Floats:
    """Run a network for acting, with a result that depends on neither batch nor device.

    Sums are ordered differently in each, and a walking robot amplifies the last bit into another
    episode. So they are done in double precision and rounded well above it. `squash` applies a
    tanh, which makes an actor's output an action.
    """
    with torch.inference_mode():
        outputs = network.forward(torch.from_numpy(inputs).to(device, torch.float64))
        if squash:
            outputs.tanh_()
    rounded: Floats = np.rint(outputs.cpu().numpy() / _QUANTUM) * _QUANTUM
    return rounded


@contextmanager
def seeded(rng: np.random.Generator) -> Iterator[None]:
    """Draw new weights from `rng`, and leave torch's global generator as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(rng.integers(2**62)))
        yield


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep torch to one core: the networks are too small to share, and physics needs the rest."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # denormals make Adam's square root 25 times slower
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


def to_arrays(tensors: dict[str, Tensor]) -> Arrays:
    return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}


def to_tensors(arrays: Arrays) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array.copy()) for name, array in arrays.items()}
