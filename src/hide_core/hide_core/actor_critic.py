"""DDPG, as the interface and control layers use it."""

import copy
from abc import abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from hide_core.arrays import Floats
from hide_core.learner import Learner, Training
from hide_core.networks import Mlp, seeded
from hide_core.replay import Replay
from hide_core.settings import ActorCriticSettings

_ACTOR_EVERY = 2
_TARGET_STEP = 0.02  # per update
_TARGET_NOISE = 0.1
_VALUE_SCALE = 5.0
_CRITIC_HEAD_START = 2000  # updates; a new critic would wreck a trained actor
_UPDATES_PER_DRAW = 32


class Transitions(NamedTuple):
    inputs: Floats
    actions: Floats
    returns: Floats
    discounts: Floats
    next_inputs: Floats


class ActorCritic(Learner):
    """Trains `actor`, whose tanh is the action. Subclasses say what a transition is."""

    def __init__(
        self, actor: Mlp, replay: Replay, training: Training, device: torch.device
    ) -> None:
        self.settings: ActorCriticSettings = training.settings
        inputs = actor.first.in_features + actor.last.out_features
        with seeded(training.rng):
            self.critic = Mlp(inputs, self.settings.width, 1, normalised=True)
        self._actor = actor
        self._target = copy.deepcopy(self.critic).requires_grad_(False)
        networks = nn.ModuleDict({"actor": actor, "critic": self.critic, "target": self._target})
        super().__init__(training, replay, networks, device)
        self._actor_optimiser = self._adam(actor, self.settings.rate)
        self._critic_optimiser = self._adam(self.critic, self.settings.rate)
        self._actor_from = 0 if training.from_scratch else _CRITIC_HEAD_START

    @abstractmethod
    def sample(self, count: int) -> Transitions:
        """Draw transitions from the replay."""

    def _update(self, count: int) -> None:
        for done in range(0, count, _UPDATES_PER_DRAW):
            updates = min(count - done, _UPDATES_PER_DRAW)
            self._update_together(self.updates + done, updates)

    def _update_together(self, first: int, count: int) -> None:
        """The target critic holds still for `count` updates, so their targets are one product."""
        batch = self.settings.batch
        inputs, actions, *outcomes = map(self._tensor, self.sample(count * batch))
        targets = self._targets(*outcomes).split(batch)
        pairs = torch.cat([inputs, actions], dim=1).split(batch)
        for index, states in enumerate(inputs.split(batch)):
            loss = functional.mse_loss(self.critic(pairs[index]), targets[index])
            _descend(self._critic_optimiser, loss)
            if (first + index) % _ACTOR_EVERY == 0 and first >= self._actor_from:
                self._improve_actor(states)
        with torch.no_grad():
            step = 1 - (1 - _TARGET_STEP) ** count
            for old, new in zip(self._target.parameters(), self.critic.parameters(), strict=True):
                old.lerp_(new, step)
        self.note("critic_loss", loss.item() * _VALUE_SCALE**2)

    @torch.no_grad()
    def _targets(self, returns: Tensor, discounts: Tensor, inputs: Tensor) -> Tensor:
        actions = self._actor(inputs).tanh_()
        noise = self._tensor(self.rng.standard_normal(actions.shape, dtype="float32"))
        actions = actions.add_(noise, alpha=_TARGET_NOISE).clamp_(-1, 1)
        values = self._target(torch.cat([inputs, actions], dim=1))[:, 0] * _VALUE_SCALE
        targets: Tensor = returns + discounts * values.clamp_(-self.settings.worst_return, 0)
        return targets[:, None] / _VALUE_SCALE

    def _improve_actor(self, inputs: Tensor) -> None:
        outputs = self._actor(inputs)
        value = self.critic(torch.cat([inputs, outputs.tanh()], dim=1)).mean() * _VALUE_SCALE
        penalty = self.settings.action_penalty * outputs.square().mean()
        _descend(self._actor_optimiser, penalty - value)


def _descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    parameters = optimiser.param_groups[0]["params"]
    for parameter, gradient in zip(parameters, torch.autograd.grad(loss, parameters), strict=True):
        parameter.grad = gradient
    optimiser.step()
