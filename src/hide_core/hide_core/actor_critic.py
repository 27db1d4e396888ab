"""DDPG, as the interface and control layers use it."""

import copy
from abc import abstractmethod
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from hide_core.arrays import Floats
from hide_core.learner import Learner, Training
from hide_core.networks import Mlp, seeded
from hide_core.replay import Replay
from hide_core.settings import ActorCriticSettings

_TARGET_NOISE = 0.1
_VALUE_RANGE = 8.0  # the critic's own output runs from minus this to zero
_FIRST_VALUE = -2.5  # from zero, the first thousand updates would only bring it down
_CRITIC_HEAD_START = 2000  # updates; a new critic would wreck a trained actor


class Transitions(NamedTuple):
    inputs: Floats
    actions: Floats
    returns: Floats
    discounts: Floats
    next_inputs: Floats


class ActorCritic(Learner):
    """Trains `actor`, whose tanh is the action. Subclasses say what a transition is."""

    def __init__(
        self, actor: Mlp, replay: Replay, training: Training, device: str, critic_extras: int = 0
    ) -> None:
        """The last `critic_extras` columns of a transition's inputs are hidden from the actor."""
        self.settings: ActorCriticSettings = training.settings
        self._scale = self.settings.worst_return / _VALUE_RANGE
        self._seen = actor.first.in_features
        inputs = self._seen + critic_extras + actor.last.out_features
        with seeded(training.rng):
            self.critic = Mlp(inputs, self.settings.width, 1, normalised=True)
        nn.init.constant_(self.critic.last.bias, _FIRST_VALUE)
        self._actor = actor
        self._online = nn.ModuleDict({"actor": actor, "critic": self.critic})
        self._targets = copy.deepcopy(self._online).requires_grad_(False)
        networks = nn.ModuleDict({"online": self._online, "targets": self._targets})
        super().__init__(training, replay, networks, device)
        self._actor_optimiser = self._adam(actor, self.settings.rate)
        self._critic_optimiser = self._adam(self.critic, self.settings.rate)
        self._actor_from = 0 if training.from_scratch else _CRITIC_HEAD_START
        self._drawer = ThreadPoolExecutor(1)
        self._next_batches: list[tuple[Tensor, ...]] = []

    @abstractmethod
    def sample(self, count: int) -> Transitions:
        """Draw transitions from the replay."""

    def _update(self, count: int) -> None:
        for first in range(self.updates, self.updates + count, self.updates_at_once):
            # A second thread draws the next batches. It alone uses the generator and the target
            # networks meanwhile, and it ends before they change, so timing decides nothing.
            batches = self._next_batches or self._draw()
            drawing = self._drawer.submit(self._draw)
            for index, (inputs, pairs, targets) in enumerate(batches):
                loss = functional.mse_loss(self.critic(pairs), targets)
                _descend(self._critic_optimiser, loss)
                if index % self.settings.actor_every == 0 and first >= self._actor_from:
                    self._improve_actor(inputs)
            self._next_batches = drawing.result()
            self._move_targets()
        self.note("critic_loss", loss.item() * self._scale**2)

    @torch.no_grad()
    def _draw(self) -> list[tuple[Tensor, ...]]:
        """Inputs, inputs with actions, and the critic's targets, for several updates."""
        batch = self.settings.batch
        drawn = self.sample(self.updates_at_once * batch)
        inputs, actions, returns, discounts, next_inputs = map(self._tensor, drawn)
        noise = self._tensor(self.rng.standard_normal(actions.shape, dtype="float32"))
        next_actions = self._targets["actor"](next_inputs[:, : self._seen]).tanh_()
        next_actions.add_(noise, alpha=_TARGET_NOISE).clamp_(-1, 1)
        values = self._targets["critic"](torch.cat([next_inputs, next_actions], dim=1))[:, 0]
        values = (values * self._scale).clamp_(-self.settings.worst_return, 0)
        targets = (returns + discounts * values)[:, None] / self._scale
        parts = inputs, torch.cat([inputs, actions], dim=1), targets
        return list(zip(*(part.split(batch) for part in parts), strict=True))

    @torch.no_grad()
    def _move_targets(self) -> None:
        step = 1 - (1 - self.settings.target_step) ** self.updates_at_once
        for old, new in zip(self._targets.parameters(), self._online.parameters(), strict=True):
            old.lerp_(new, step)

    def _improve_actor(self, inputs: Tensor) -> None:
        outputs = self._actor(inputs[:, : self._seen])
        value = self.critic(torch.cat([inputs, outputs.tanh()], dim=1)).mean() * self._scale
        penalty = self.settings.action_penalty * outputs.square().mean()
        _descend(self._actor_optimiser, penalty - value)


def _descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    parameters = optimiser.param_groups[0]["params"]
    for parameter, gradient in zip(parameters, torch.autograd.grad(loss, parameters), strict=True):
        parameter.grad = gradient
    optimiser.step()
