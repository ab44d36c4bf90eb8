"""Games, their states and their views, one at a time and in KIF."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from engines.interface import NO_GOAL, Engine, Expansion, Playouts, States
from engines.loading import load_engine
from engines.perft import perft
from engines.views import RoleView
from gdl.errors import GGPError, did_you_mean
from gdl.loading import load_rules, rules_from_text, split_spec
from gdl.progress import notify
from gdl.rulesheet import Rulesheet
from gdl.syntax.parser import parse_term
from gdl.syntax.terms import variables_of
from selfplay.arena.notation import LegalMoves
from selfplay.hidden.beliefs import Beliefs

if TYPE_CHECKING:
    from gdl.explaining.explanation import Explanation

MOST_PLAYOUTS = 100_000_000
MOST_SAMPLES = 1_000_000
DEEPEST_PERFT = 10_000


def load(game: str | os.PathLike[str], engine: str = "auto") -> Game:
    """A bundled game or a rule file, with any options, as in "go3d:size=4".

    `engine` is "compiled", "prolog", or "auto": compiled unless the rules are too large for that.
    """
    return game_of(load_rules(game), engine)


def parse(text: str, name: str = "game", engine: str = "auto") -> Game:
    """The game whose rules are this text. `name` may have options, as in "mine:size=4"."""
    if not (isinstance(text, str) and isinstance(name, str)):
        raise GGPError("ggp.parse needs the rules and the game's name as text. To read a file, use ggp.load.")
    return game_of(rules_from_text(text, *split_spec(name)), engine)


def game_of(rules: Rulesheet, engine: str) -> Game:
    return Game(rules, load_engine(rules, engine, notify))


def generator(seed: int | None) -> np.random.Generator:
    require_range("The seed", seed or 0, 0, 2**64 - 1)
    return np.random.default_rng(seed)


def require_range(what: str, value: int, least: int, most: int) -> None:
    if not (isinstance(value, int | np.integer) and least <= value <= most):
        raise GGPError(f"{what} must be a whole number from {least:,} to {most:,}, not {value!r}.")


class Game:
    """Made by `ggp.load`. `batched` is the engine itself, for algorithms that work on many states at once."""

    def __init__(self, rules: Rulesheet, engine: Engine) -> None:
        if not isinstance(engine, Engine):
            raise GGPError("A Game is not built directly. Get one from ggp.load.")
        self.rules = rules
        self.name = rules.label
        self.roles = engine.roles
        self.players = tuple(engine.roles[player] for player in engine.players)
        self.chance, self.hidden = engine.chance, engine.hidden
        self.engine = engine.kind
        self.batched = engine

    def __repr__(self) -> str:
        return f"<Game {self.name}, {self.engine}>"

    @cached_property
    def initial(self) -> State:
        return State(self, self.batched.initial(1))

    @cached_property
    def moves(self) -> dict[str, tuple[str, ...]]:
        """For each player, every move that it can ever make, sorted. An action is an index into those."""
        words = self.batched.vocabulary
        return {
            role: tuple(
                sorted(move for move, owner in zip(words.moves, words.move_roles, strict=True) if owner == seat)
            )
            for role, seat in zip(self.players, self.batched.players, strict=True)
        }

    def state(self, facts: Iterable[str]) -> State:
        """The state in which just these facts are true. It need not be one that play can reach."""
        if isinstance(facts, str) or not isinstance(facts, Iterable):
            raise GGPError(
                f"game.state needs a list of facts, such as {sorted(self.initial.facts)[:2]}, not {facts!r}."
            )
        return State(self, self.batched.state_of(map(self._tidy, facts)))

    def view(self, role: str) -> View:
        """What a player knows at the start."""
        return View(self, RoleView(self._player_seat(role)))

    def playouts(self, n: int, seed: int | None = None) -> Playouts:
        """`n` uniformly random games from the start."""
        require_range("The number of playouts", n, 0, MOST_PLAYOUTS)
        return self.batched.playouts(self.batched.initial(n), int(generator(seed).integers(2**63)))

    def perft(self, depth: int) -> int:
        """How many move sequences of exactly `depth` plies there are."""
        require_range("The depth", depth, 0, DEEPEST_PERFT)
        return perft(self.batched, depth)[-1] if depth else 1

    def _shares_states_with(self, other: Game) -> bool:
        """Whether both engines number facts and moves alike, as when the same file is loaded twice."""
        ours, theirs = self.batched, other.batched
        if ours is theirs or "prolog" in (ours.kind, theirs.kind):
            return ours is theirs
        return self.rules.identity == other.rules.identity and ours.vocabulary == theirs.vocabulary

    @cached_property
    def _beliefs(self) -> Beliefs:
        return Beliefs(self.batched, seed=0)

    def _tidy(self, term: str) -> str:
        if not isinstance(term, str) or variables_of(parsed := parse_term(term)):
            raise GGPError(f"A fact, a move or a percept is KIF text with no variables, unlike {term!r}.")
        return self.rules.spell(parsed)

    def _player_seat(self, role: str) -> int:
        if (seat := self._seat(role)) == self.batched.chance_role:
            raise GGPError(f"The role {role} is chance. The players are: {', '.join(self.players)}.")
        return seat

    def _seat(self, role: str) -> int:
        folded = [name.casefold() for name in self.roles]
        if str(role).casefold() not in folded:
            suggestion = did_you_mean(str(role), self.roles)
            raise GGPError(f"{self.name} has no role '{role}'.{suggestion} Its roles are: {', '.join(self.roles)}.")
        return folded.index(role.casefold())


class State:
    """Immutable and hashable. Under `no_repeat`, two states are equal only if their histories are."""

    def __init__(self, game: Game, batch: States) -> None:
        if not (isinstance(game, Game) and isinstance(batch, States)):
            raise GGPError("A State is not built directly. Get one from game.initial, game.state(facts) or state.play.")
        self._game = game
        self._batch = batch

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __deepcopy__(self, memo: object) -> State:
        return self

    def __repr__(self) -> str:
        return f"<State of {self._game.name}: {' '.join(sorted(self.facts))}>"

    def _repr_html_(self) -> str:
        from ggp.notebook import drawing_of

        return drawing_of(self)

    @property
    def game(self) -> Game:
        return self._game

    @property
    def facts(self) -> frozenset[str]:
        return self._facts

    @property
    def terminal(self) -> bool:
        return bool(self._expansion.terminal[0])

    @property
    def goals(self) -> tuple[int, ...]:
        """In role order. Raises before the end, and where the rules give a role no goal or several."""
        if not self.terminal:
            raise GGPError("There are no goals yet: the game is not over.")
        goals = self._expansion.goals[0].tolist()
        if NO_GOAL in goals:
            seat = goals.index(NO_GOAL)
            values = self._game.batched.goal_values(self._batch)[0][seat]
            given = f"the goals {', '.join(values)}" if values else "no goal"
            raise GGPError(f"The rules give {self._game.roles[seat]} {given} here, not one goal from 0 to 100.")
        return tuple(goals)

    @property
    def score(self) -> tuple[float, ...] | None:
        """The running score in role order; None if the rules define no `score`."""
        score = self._expansion.score
        return None if score is None else tuple(score[0].tolist())

    def legal(self, role: str) -> tuple[str, ...]:
        """Sorted, and empty at the end."""
        return self._moves.texts(self._game._seat(role))

    def play(self, moves: str | Sequence[str]) -> State:
        """The state after a move for each role, or after a single move where at most one role has a choice."""
        joint = np.array([self._moves.joint(moves)], np.int32)
        return State(self._game, self._game.batched.advance(self._batch, joint))

    def sees(self, moves: str | Sequence[str]) -> tuple[tuple[str, ...], ...]:
        """What playing these moves tells each role, sorted. Without `sees` rules, it is `(did ROLE MOVE)`."""
        return tuple(self._game.batched.percepts(self._batch, np.array([self._moves.joint(moves)], np.int32))[0])

    def query(self, goal: str, moves: str | Sequence[str] | None = None) -> tuple[str, ...]:
        """The instances of a condition that hold here, sorted. `moves` are what `does` reads, given as for `play`."""
        from ggp.explaining import Question  # networkx is slow to import

        return Question(self, goal, moves).answers()

    def why(self, goal: str, moves: str | Sequence[str] | None = None) -> Explanation:
        """The rules that prove a condition here, or else where each rule that might have done fails."""
        from ggp.explaining import Question

        return Question(self, goal, moves).explanation()

    @cached_property
    def _expansion(self) -> Expansion:
        return self._game.batched.expand(self._batch)

    @cached_property
    def _facts(self) -> frozenset[str]:
        return self._game.batched.facts(self._batch)[0]

    @cached_property
    def _moves(self) -> LegalMoves:
        return LegalMoves(self._game.batched, self._expansion)

    @cached_property
    def _key(self) -> tuple[object, ...]:
        history = self._batch.history
        return self._game.rules.identity, self.facts, None if history is None else history[0]


class View:
    """What one player knows: its own moves, and what it was told after each. Immutable and hashable."""

    def __init__(self, game: Game, view: RoleView) -> None:
        if not (isinstance(game, Game) and isinstance(view, RoleView)):
            raise GGPError("A View is not built directly. Start from game.view(role), and call after on it.")
        self._game, self._view = game, view

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __deepcopy__(self, memo: object) -> View:
        return self

    def __repr__(self) -> str:
        return f"<View of {self._game.name} for {self.role}, after {self._view.plies} plies>"

    def _repr_html_(self) -> str:
        from ggp.notebook import drawing_of

        return drawing_of(self)

    @property
    def game(self) -> Game:
        return self._game

    @property
    def role(self) -> str:
        return self._game.roles[self._view.role]

    @property
    def history(self) -> tuple[tuple[str, tuple[str, ...]], ...]:
        return tuple((step.move, step.percepts) for step in self._view.steps())

    @property
    def legal(self) -> tuple[str, ...]:
        """Sorted, and empty if the game is sure to be over."""
        return tuple(sorted(map(self._game.batched.move_text, self._with_legal.moves.tolist())))

    def after(self, move: str, percepts: Iterable[str]) -> View:
        """One ply later, in which the role played this move and was told these percepts."""
        if isinstance(percepts, str) or not isinstance(percepts, Iterable):
            raise GGPError(f"The percepts are a list of terms, such as ['(card 2)'] or [], not {percepts!r}.")
        tidy = self._game._tidy
        return View(self._game, self._view.after(tidy(move), tuple(sorted({*map(tidy, percepts)}))))

    def sample(self, n: int, seed: int | None = None) -> list[State]:
        """States that agree with the view, each as often as it would if all other roles had moved at random."""
        require_range("The number of states", n, 0, MOST_SAMPLES)
        if not (belief := self._game._beliefs.of(self._view)).agrees:
            raise GGPError("No state was found that agrees with this view. Check its moves and its percepts.")
        states = belief.draw(n, generator(seed))
        return [State(self._game, states[[row]]) for row in range(n)]

    @cached_property
    def _with_legal(self) -> RoleView:
        return self._view.with_legal(self._game._beliefs.legal(self._view))

    @property
    def _key(self) -> tuple[str, int]:
        return self._game.rules.identity, self._view.key
