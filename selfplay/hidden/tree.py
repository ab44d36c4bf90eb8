"""The whole tree of a small hidden game, in sequence form.

A *sequence* is a view at which a player chooses, together with one of its moves there. Sequence 0 is the empty one,
before the player's first choice. A *strategy* has the probability of each sequence's move.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from engines.interface import PLY_CAP, Engine, Expansion, States
from engines.views import RoleView
from gdl.errors import GGPError

MOST_PLAYS = {"compiled": 1_000_000, "prolog": 20_000}  # whole or begun
MOST_VIEWS = 50_000

Figures = NDArray[np.float64]
Indices = NDArray[np.int64]


class UnsolvableError(GGPError):
    """The game is too large for `perfect`, or has no one value."""


@dataclass(frozen=True)
class Choices:
    """One player's choices at one ply."""

    parents: Indices  # [views]: the player's last sequence before each view
    offsets: Indices  # [views + 1]: where each view's sequences begin

    @property
    def span(self) -> slice:
        return slice(self.offsets[0], self.offsets[-1])

    @property
    def starts(self) -> Indices:
        return self.offsets[:-1] - self.offsets[0]

    def spread(self, by_view: NDArray) -> NDArray:
        return np.repeat(by_view, np.diff(self.offsets))


@dataclass
class PlayerTree:
    views: list[RoleView] = field(default_factory=list)  # with their legal moves, in the order of their sequences
    plies: list[Choices] = field(default_factory=list)
    sequences: int = 1

    def normalised(self, weights: Figures) -> Figures:
        """The strategy that plays in proportion to these, or evenly where they are all 0."""
        strategy = np.ones(self.sequences)
        for choices in self.plies:
            own = weights[choices.span] + 1e-100
            strategy[choices.span] = own / choices.spread(np.add.reduceat(own, choices.starts))
        return strategy

    def reach(self, strategy: Figures) -> Figures:
        """How likely the player is to make all the moves of each sequence."""
        reach = strategy.copy()
        for choices in self.plies:
            reach[choices.span] *= choices.spread(reach[choices.parents])
        return reach

    def backed_up(self, payoffs: Figures, strategy: Figures | None = None) -> tuple[float, Figures]:
        """From what each sequence earns if it is the player's last: the value of the game under this strategy or else
        the best one, and how much better each sequence is than its view."""
        values, regrets = payoffs.copy(), np.zeros(self.sequences)
        for choices in reversed(self.plies):
            own = values[choices.span]
            if strategy is None:
                by_view = np.maximum.reduceat(own, choices.starts)
            else:
                by_view = np.add.reduceat(own * strategy[choices.span], choices.starts)
            regrets[choices.span] = own - choices.spread(by_view)
            np.add.at(values, choices.parents, by_view)
        return float(values[0]), regrets


@dataclass(frozen=True)
class _Plays:
    """Those of one length."""

    states: States
    chances: Figures  # [n]: that chance makes its moves in each
    sequences: Indices  # [n, players]: the last of each player
    viewed: Indices  # [n, players]: into each player's views at this ply

    def __getitem__(self, rows: NDArray) -> "_Plays":
        return _Plays(self.states[rows], self.chances[rows], self.sequences[rows], self.viewed[rows])


class GameTree:
    def __init__(self, engine: Engine) -> None:
        self._engine, self.players = engine, [PlayerTree() for _ in engine.players]
        nobody = np.zeros((1, len(self.players)), np.int64)
        plays, views = _Plays(engine.initial(1), np.ones(1), nobody, nobody), [[RoleView(p)] for p in engine.players]
        self.size, self._views, ends = 1, 0, []
        for ply in range(PLY_CAP + 1):
            expansion = engine.expand(plays.states)
            over = expansion.over | (ply == PLY_CAP)
            ends.append((plays.chances[over], plays.sequences[over], expansion.outcomes[over]))
            if over.all():
                break
            plays, views = self._extended(plays[~over], expansion[~over], views)
        self._chances, self._sequences, self.goals = map(np.concatenate, zip(*ends, strict=True))

    def payoffs(self, player: int, strategies: list[Figures]) -> Figures:
        """What each of the player's sequences earns against the others, in the games where it is the last."""
        earned = self._likelihoods(strategies, player) * self.goals[:, self._engine.players[player]]
        return np.bincount(self._sequences[:, player], earned, self.players[player].sequences).astype(float, copy=False)

    def expected_goals(self, strategies: list[Figures]) -> Figures:
        """[roles]"""
        return self._likelihoods(strategies, None) @ self.goals

    def exploitability(self, strategies: list[Figures]) -> float:
        """In goal points: what a player gains by its best response, on average over the players."""
        best = [tree.backed_up(self.payoffs(player, strategies))[0] for player, tree in enumerate(self.players)]
        return max(0.0, float(np.mean(best - self.expected_goals(strategies)[self._engine.players])))

    def _likelihoods(self, strategies: list[Figures], left_out: int | None) -> Figures:
        likelihoods = self._chances.copy()
        for player, (tree, strategy) in enumerate(zip(self.players, strategies, strict=True)):
            if player != left_out:
                likelihoods *= tree.reach(strategy)[self._sequences[:, player]]
        return likelihoods

    def _extended(
        self, plays: _Plays, expansion: Expansion, views: list[list[RoleView]]
    ) -> tuple[_Plays, list[list[RoleView]]]:
        engine = self._engine
        count = int(expansion.counts.prod(axis=1, dtype=float).sum())
        self.size += count
        if self.size > MOST_PLAYS[engine.kind] or count > 16 * engine.largest_batch:
            raise _too_large(f"{min(MOST_PLAYS[engine.kind], 16 * engine.largest_batch):,} plays")
        parents, items = replace(expansion, moves=np.arange(len(expansion.moves), dtype=np.int32)).joint_moves()
        before, joint, later_views = plays[parents], expansion.moves[items], []
        for player, role in enumerate(engine.players):
            firsts = self._add_choices(player, plays, expansion, views[player])[parents]
            chosen = firsts + items[:, role] - expansion.first_items[parents, role]
            before.sequences[:, player] = np.where(firsts > 0, chosen, before.sequences[:, player])
            before.viewed[:, player], own = self._views_after(before, joint, player, views[player])
            later_views.append(own)
        chances = before.chances / expansion.chances[parents]
        return replace(before, states=engine.advance(before.states, joint), chances=chances), later_views

    def _add_choices(self, player: int, plays: _Plays, expansion: Expansion, views: list[RoleView]) -> Indices:
        """Returns the first sequence of each play's view, or 0 where the player has no choice."""
        tree, role = self.players[player], self._engine.players[player]
        numbers, rows, alike = np.unique(plays.viewed[:, player], return_index=True, return_inverse=True)
        own, typical = (part.moves[part.roles_of_moves() == role] for part in (expansion, expansion[rows[alike]]))
        if not np.array_equal(own, typical):
            name = self._engine.roles[role]
            raise UnsolvableError(f"`perfect` cannot solve this game: {name} cannot always know its legal moves.")
        counts = expansion.counts[rows, role] * (choosing := expansion.choosing[rows, role])
        firsts = tree.sequences + np.append(0, counts.cumsum())
        if choosing.any():
            pairs = zip(numbers[choosing], rows[choosing], strict=True)
            tree.views += [views[number].with_legal(expansion.legal(row, role)) for number, row in pairs]
            tree.plies.append(Choices(plays.sequences[rows[choosing], player], firsts[np.append(choosing, True)]))
            tree.sequences = int(firsts[-1])
        return (firsts[:-1] * choosing)[alike]

    def _views_after(
        self, before: _Plays, joint: NDArray[np.int32], player: int, views: list[RoleView]
    ) -> tuple[Indices, list[RoleView]]:
        engine, role = self._engine, self._engine.players[player]
        keys = engine.percept_keys(before.states, joint, role).view(np.int64)
        known = np.column_stack([before.viewed[:, player], joint[:, role], keys])
        distinct, rows, alike = np.unique(known, axis=0, return_index=True, return_inverse=True)
        self._views += len(rows)
        if self._views > MOST_VIEWS:
            raise _too_large(f"{MOST_VIEWS:,} views")
        told = engine.percepts(before.states[rows], joint[rows])
        steps = zip(distinct.tolist(), told, strict=True)
        return alike.ravel(), [views[view].after(engine.move_text(move), seen[role]) for (view, move, _), seen in steps]


def _too_large(limit: str) -> UnsolvableError:
    return UnsolvableError(
        f"This game is too large for `perfect`, which solves hidden games of up to {limit}. Try `uct`."
    )
