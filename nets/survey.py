"""A look at a game through random play: sample states, and the figures that defaults are derived from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engines.circuit.engine import circuit_of
from engines.interface import MOVES_AT_ONCE, NOBODY, PLY_CAP, SEVERAL, Engine, Expansion, States

GAMES = 64
MOST_STATES = 4096
LONG_GAME = 100  # decisions
NODE_SECONDS = 1.2e-11  # for one node of the circuit, in one ply of one playout


@dataclass(frozen=True)
class Survey:
    states: States  # a sample of the states met, final ones included, in random order and without history
    expansion: Expansion  # of those states
    length: float  # mean plies of a game
    decisions: float  # mean plies of a game at which some role has a choice
    branching: float  # mean legal moves of a role that has a choice
    simultaneous: bool  # whether several roles ever had a choice at once
    playout_seconds: float  # for one of many, from the middle of a game, on a typical core; estimated, and never timed

    @property
    def chance(self) -> bool:
        """Whether chance ever had several moves to draw from."""
        return bool(self.expansion.chances.max() > 1)

    @property
    def final_goals(self) -> NDArray[np.int32]:
        """[n, players]: of the sampled states in which play is over."""
        return self.expansion.outcomes[self.expansion.over][:, self.expansion.players]

    @property
    def contest(self) -> bool:
        """Whether there are two players whose goals always had the same sum."""
        return len(self.expansion.players) == 2 and self._fixed_sum

    @property
    def needs_conventions(self) -> bool:
        """Whether players who move at once may gain by agreeing on one of several moves that are alike."""
        return self.simultaneous and not self._fixed_sum

    @property
    def long_with_chance(self) -> bool:
        """Then a result says little about any one move, and learning takes very many games."""
        return self.decisions > LONG_GAME and self.chance

    @property
    def _fixed_sum(self) -> bool:
        return len(np.unique(self.final_goals.sum(axis=1))) <= 1


def survey_game(engine: Engine, games: int = GAMES) -> Survey:
    """Play a few random games. The seed is fixed, so that whatever is inferred from them is the same every time."""
    rng = np.random.default_rng(0)
    states = engine.initial(games).without_history()
    met, choosers, choices = [], [], []
    for _ in range(PLY_CAP):
        expansion = engine.expand(states)
        going = ~expansion.over
        met.append(states)
        choosers.append(expansion.chooser[going])
        choices.append(expansion.counts[going][expansion.choosing[going]])
        if not going.any():
            break
        states = engine.advance(states[going], expansion[going].random_moves(rng)).without_history()
    chooser, legal = np.concatenate(choosers), np.concatenate(choices)
    branching = float(legal.mean()) if len(legal) else 1.0
    everything = States.concatenate(met)
    sample = everything[rng.permutation(len(everything))[: min(MOST_STATES, int(MOVES_AT_ONCE / 4 / branching))]]
    return Survey(
        sample,
        engine.expand(sample),
        length=len(chooser) / games,
        decisions=float((chooser != NOBODY).sum() / games),
        branching=branching,
        simultaneous=bool((chooser == SEVERAL).any()),
        playout_seconds=2e-7 + NODE_SECONDS * circuit_of(engine).nodes * len(chooser) / games / 2,
    )
