"""`ggp.net`"""

import copy
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from engines.interface import Expansion, States
from gdl.errors import GGPError
from ggp.exporting.graph import ILLEGAL_LOGIT
from ggp.games import Game, State, View
from ggp.research.arguments import as_array, as_states, as_views
from ggp.research.spaces import actions_of
from ggp.resolving import GameLike, resolve_lineup
from nets.encoding.encoder import Encoder
from nets.inference.evaluator import NetEvaluator
from nets.inference.viewing import ViewPositions
from nets.models.custom import own_module
from nets.models.model import Model
from nets.plugins import NetBuilder
from selfplay.experience.episodes import Positions
from selfplay.experience.samples import Sample, samples_of
from selfplay.players.recipes import BuiltInRecipe

Known = States | State | View | Iterable[State] | Iterable[View]


def net(
    spec: str | os.PathLike[str],
    game: GameLike | None = None,
    run: str | os.PathLike[str] | None = None,
    *,
    net_builder: str | NetBuilder | None = None,
) -> "Net":
    """The net that `spec` names, as for a player: "gen25", "pretrained", or the path of a run or a checkpoint."""
    lineup = resolve_lineup([spec], game, run, net_builder=net_builder)
    (recipe,) = lineup.recipes
    if not (isinstance(recipe, BuiltInRecipe) and recipe.checkpoint and recipe.checkpoint.snapshot.kind == "net"):
        raise GGPError(f"ggp.net: {recipe.name} has no net. Name a generation of a run that trains one, or pretrained.")
    model = Model.from_snapshot(recipe.checkpoint.snapshot, recipe.net_builder)
    if lineup.game.hidden and not model.encoding.recall:
        raise GGPError(f"ggp.net: {recipe.name} learned from the whole state, which this game hides. Train anew.")
    return Net(lineup.game, model)


class Net:
    """Made by `ggp.net`. `module` maps what `encode` gives to logits and values, which `decode` puts in order."""

    def __init__(self, game: Game, model: Model) -> None:
        self.game, self.module = game, own_module(model.net.eval())
        self._model, self._encoder = model, Encoder(model.encoding, game.batched)
        self._of_views = model.encoding.recall and ViewPositions(model.encoding.recall, game.batched)
        if model.architecture.patterns:
            self.module.register_forward_pre_hook(partial(_split_off_legal, model.encoding.input_size))

    def __repr__(self) -> str:
        return f"<Net of {self.game.name}: {self._model.describe()}>"

    def encode(self, states: Known) -> Tensor:
        """[n, inputs], in the mover's view. In a hidden game it takes views."""
        batch, expansion, views = self._read(states, "net.encode")
        positions = Positions.of(batch, expansion, np.zeros(len(expansion.moves)))
        return for_module(samples_of(positions, self._encoder, views), self._model.architecture.patterns).inputs

    def decode(self, states: Known, outputs: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """The module's outputs for these states, as logits [n, players, moves] and values [n, players] from 0 to 1."""
        batch, expansion, views = self._read(states, "net.decode")
        if not (isinstance(outputs, Sequence) and len(outputs) > 1 and all(map(torch.is_tensor, outputs[:2]))):
            raise GGPError("net.decode needs what net.module returns, which begins with the logits and the values.")
        logits, values, actions, n = outputs[0], outputs[1], actions_of(self.game), len(batch)
        as_array(logits, (n, self._model.encoding.logits), "net.decode needs logits", "states, logits")
        as_array(values, (n, len(self.game.roles)), "net.decode needs values", "states, roles")
        slots = self._encoder.slots(expansion.counts, expansion.moves, views).astype(np.int64)
        chosen = torch.as_tensor(actions.spread(expansion, slots, -1), device=logits.device)
        seats = torch.as_tensor(self._encoder.seats(views)[:, self.game.batched.players], device=values.device)
        in_order = logits.gather(1, chosen.clamp(min=0).flatten(1)).view(chosen.shape)
        return in_order.masked_fill(chosen < 0, ILLEGAL_LOGIT), values.gather(1, seats.long()).sigmoid()

    def _read(self, known: Known, call: str) -> tuple[States, Expansion, NDArray[np.int64]]:
        if self._of_views:
            states, expansion = self._of_views([view._with_legal for view in as_views(self.game, known, call)])
        else:
            expansion = self.game.batched.expand(states := as_states(self.game, known, call))
        return states, expansion, self._encoder.views(expansion.choosing)

    def _evaluator_for(self, game: Game) -> NetEvaluator:
        """With the weights that the module has now. A copy plays, as the module may be training, or on a GPU."""
        if game.rules.identity != self.game.rules.identity:
            raise GGPError(f"ggp.search needs a net of {game.name}, and this one is of other rules: {self.game.name}.")
        if not all(weights.isfinite().all() for weights in self.module.parameters()):
            raise GGPError("ggp.search: some weights of net.module are NaN or infinite.")
        model = replace(self._model, net=copy.deepcopy(self._model.net).to("cpu", torch.float32))
        return NetEvaluator(model, game.batched, torch.device("cpu"))


def for_module(batch: Sample, patterns: bool) -> Sample:
    """A pattern net is also told the legal moves. They follow its inputs, so that every module takes one tensor."""
    return batch._replace(inputs=torch.cat([batch.inputs, batch.mask.any(dim=1)], dim=1)) if patterns else batch


def _split_off_legal(inputs: int, module: nn.Module, arguments: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    return arguments[0].tensor_split([inputs], dim=1)
