"""A net as the evaluator of a search."""

import numpy as np
import torch
from numpy.typing import NDArray

from engines.interface import Engine, Expansion, States
from engines.jit import KernelCall
from nets.encoding.encoder import Encoder
from nets.encoding.leads import score_leads
from nets.inference.cache import AnswerCache, Answers
from nets.inference.cuda import CudaRunner
from nets.inference.int8 import Int8Runner
from nets.inference.running import Outputs, Runner, TorchRunner, Wanted
from nets.inference.softmax import softmax
from nets.inference.valuation import NET_ALONE, Valuation, playout_values
from nets.kernels.pattern_runner import PatternRunner
from nets.models.model import Model
from nets.models.pattern_net import PatternNet


def runner_for(model: Model, device: torch.device, dtype: torch.dtype) -> Runner:
    if isinstance(model.net, PatternNet):
        return PatternRunner(model.net)
    if device.type == "cuda":
        return CudaRunner(model, device, dtype)
    return Int8Runner(model) if dtype == torch.int8 else TorchRunner(model, device, dtype)


class NetEvaluator:
    """With an `rng`, each state is seen through a random symmetry; without, the same batch has the same answers."""

    def __init__(
        self,
        model: Model,
        engine: Engine,
        device: torch.device,
        rng: np.random.Generator | None = None,
        dtype: torch.dtype = torch.float32,
        valuation: Valuation = NET_ALONE,
        cached: bool = False,
    ) -> None:
        self.evaluations = 0  # by the net; answers from the cache do not count
        self._model, self._engine, self._device, self._dtype = model, engine, device, dtype
        self._encoder = Encoder(model.encoding, engine)
        self._runner = runner_for(model, device, dtype)
        self._cache = AnswerCache(len(engine.roles)) if cached else None
        self._rng = rng
        self.valuation = valuation

    def kernel_calls(self) -> list[KernelCall]:
        """Those that are slow to compile."""
        own = [self._runner.kernel_call()] if isinstance(self._runner, PatternRunner | Int8Runner) else []
        return [*self._engine.kernel_calls(playouts=self.valuation.playout_share > 0), *own]

    def refresh(self) -> None:
        """After the model's weights have changed."""
        if isinstance(self._runner, CudaRunner):
            self._runner.refresh()
        else:
            self._runner = runner_for(self._model, self._device, self._dtype)
        if self._cache:
            self._cache.clear()

    def __call__(self, states: States, expansion: Expansion) -> Answers:
        seen, kept = expansion.without_chance()
        priors, values = self._cache.answers(states, seen, self._ask) if self._cache else self._ask(states, seen)
        if seen is expansion:
            return priors, values
        with_chance, chances = np.empty(len(expansion.moves), np.float32), expansion.chances
        with_chance[kept] = priors
        with_chance[expansion.roles_of_moves() == expansion.chance_role] = (1 / chances).repeat(chances)
        return with_chance, values

    def predict(self, inputs: NDArray[np.float32], wanted: Wanted) -> Outputs:
        """The net alone."""
        self.evaluations += len(inputs)
        return self._runner(inputs, wanted)

    def outcomes(self, states: States, expansion: Expansion) -> NDArray[np.float32]:
        """[n, roles]: the values with no utility of the score in them."""
        return self._ask(states, expansion.without_chance()[0], self.valuation._replace(score_utility=0.0))[1]

    def net_values(self, states: States, expansion: Expansion) -> NDArray[np.float32]:
        """[n, roles]: with no playouts in them either."""
        return self._ask(states, expansion.without_chance()[0], NET_ALONE)[1]

    def _ask(self, states: States, expansion: Expansion, valuation: Valuation | None = None) -> Answers:
        valuation = valuation or self.valuation
        counts, leads, offsets = expansion.counts, score_leads(expansion), expansion.offsets
        views = self._encoder.views(expansion.choosing, self._rng)
        wanted = Wanted(offsets[:: counts.shape[1]].copy(), self._encoder.slots(counts, expansion.moves, views))
        logits, values, gains = self.predict(self._encoder.inputs(states, leads, views), wanted)
        seats = np.arange(len(states))[:, None], self._encoder.seats(views)
        values = 0.5 + 0.5 * np.tanh(0.5 * values[seats])  # the sigmoid, in a form that cannot overflow
        if share := valuation.playout_share:
            seed = int(self._rng.integers(2**63) if self._rng else states.rows.sum())
            values += share * (playout_values(self._engine, states, valuation.playouts, seed) - values)
        if share := valuation.score_utility:
            utilities = 0.5 + np.arctan(leads / self._encoder.encoding.lead_spread + gains[seats]) / np.pi
            values += share * (utilities - values)
        return softmax(logits, offsets), values
