"""What every layer's learner has: a replay, a pace of updates, and a state that can be saved."""

from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from hide_core.grid import Grid
from hide_core.replay import Replay
from hide_core.settings import LearnerSettings

_FINAL_RATE = 0.05


@dataclass(frozen=True)
class Training:
    """Turns a layer into one that explores and learns."""

    settings: Any
    """That layer's kind of `LearnerSettings`."""
    rng: np.random.Generator
    from_scratch: bool = True
    """False if the policy starts from a trained one."""
    ground: Grid | None = None
    """The training map, for the comparisons' layers that work in absolute positions."""


class Learner(ABC):
    updates_at_once = 8
    """Updates come in groups, since samples are far cheaper to draw together."""

    def __init__(
        self, training: Training, replay: Replay, networks: nn.Module, device: str
    ) -> None:
        self.rng = training.rng
        self.replay = replay
        self.device = device
        self.updates = 0
        self._pace: LearnerSettings = training.settings
        self._networks = networks.to(device)
        self._optimisers: list[tuple[torch.optim.Adam, float]] = []
        self._notes: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])

    def learn(self, progress: float) -> None:
        """Make the updates that the experience so far has earned. `progress` runs from 0 to 1."""
        owed = int((self.replay.added - self._pace.batch) * self._pace.updates) - self.updates
        owed -= owed % self.updates_at_once
        if owed <= 0 or min(progress, 1) > self._pace.until:
            return
        share = min(1.0, max(_FINAL_RATE, 2 * (1 - progress / self._pace.until)))
        for optimiser, rate in self._optimisers:
            optimiser.param_groups[0]["lr"] = rate * share
        self._update(owed)
        self.updates += owed

    @abstractmethod
    def _update(self, count: int) -> None:
        """Make `count` updates."""

    def _adam(self, network: nn.Module, rate: float) -> torch.optim.Adam:
        optimiser = torch.optim.Adam(network.parameters(), lr=rate, fused=True)
        self._optimisers.append((optimiser, rate))
        return optimiser

    def _tensor(self, values: ArrayLike) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=self.device)

    def note(self, name: str, values: ArrayLike) -> None:
        """Add to a figure of the learning curves."""
        self._notes[name][0] += float(np.sum(values))
        self._notes[name][1] += np.size(values)

    def take_notes(self) -> dict[str, float]:
        """The mean of each figure since the last call."""
        means = {name: total / count for name, (total, count) in self._notes.items() if count}
        self._notes.clear()
        return means

    def is_healthy(self) -> bool:
        """False once a weight has stopped being a number of sane size."""
        return all(bool(weights.abs().max() < 1e4) for weights in self._networks.parameters())

    def state(self) -> dict[str, Tensor]:
        """All that `restore` needs, the policy's weights included."""
        state = {f"networks/{k}": value for k, value in self._networks.state_dict().items()}
        state |= {f"replay/{k}": torch.from_numpy(v) for k, v in self.replay.state().items()}
        for index, (optimiser, _) in enumerate(self._optimisers):
            for parameter, moments in optimiser.state_dict()["state"].items():
                state |= {f"adam{index}/{parameter}/{k}": value for k, value in moments.items()}
        return state | {"updates": torch.tensor(self.updates, device="cpu")}

    def restore(self, state: dict[str, Tensor]) -> None:
        self._networks.load_state_dict(section(state, "networks"))
        self.replay.restore({k: value.numpy() for k, value in section(state, "replay").items()})
        for index, (optimiser, _) in enumerate(self._optimisers):
            saved = section(state, f"adam{index}")
            parameters = {key.partition("/")[0] for key in saved}
            moments = {int(parameter): section(saved, parameter) for parameter in parameters}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        self.updates = int(state["updates"])


def section(state: dict[str, Tensor], name: str) -> dict[str, Tensor]:
    """The entries under `name/`, without that prefix."""
    prefix = f"{name}/"
    return {key.removeprefix(prefix): v for key, v in state.items() if key.startswith(prefix)}
