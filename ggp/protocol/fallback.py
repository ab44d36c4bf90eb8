"""The player that is ready at once: random playouts on Prolog, with nothing to compile."""

import math
import random
import threading
from collections.abc import Callable, Iterator, Sequence

from engines.interface import NO_GOAL, PLY_CAP, default_goal, players_among
from engines.prolog.engine import PrologEngine
from engines.values import goal_value
from gdl.percepts import chance_role
from gdl.prolog.interpreter import Interpreter, State
from gdl.rulesheet import Rulesheet
from ggp.protocol.following import FollowedGame
from ggp.protocol.messages import Step

EXPLORATION = 0.7
HURRY = 1e-4  # taken off a result for each ply, so that a win now is better than a win later


class FallbackPlayer:
    """It ignores `no_repeat`, and makes any move that the manager reports, legal or not."""

    def __init__(self, rules: Rulesheet, seed: int | None) -> None:
        self._rules, self._interpreter = rules, Interpreter(rules, with_score=False)
        self._rng = random.Random(seed)
        self._lock = threading.Lock()
        self._states: list[State] = []
        self._viewing: tuple[PrologEngine, FollowedGame] | None = None

    def follow(self, history: Sequence[Step]) -> State:
        with self._lock:
            if not self._states:
                self._states.append(self._interpreter.initial())
            for step in history[len(self._states) - 1 :]:
                moves = [*map(self._interpreter.from_kif, step.moves)]
                self._states.append(self._interpreter.successor(self._states[-1], moves))
            return self._states[len(history)]

    def guesses(self, history: Sequence[Step], seat: int, wanted: Callable[[], bool]) -> Iterator[str]:
        """A legal move at once, and then the best so far after each playout, for as long as they are `wanted`."""
        if self._rules.has_percepts or any(step.percepts is not None for step in history):
            yield from self._from_view(history, seat)
            return
        state = self.follow(history)
        legal = self._interpreter.describe(state).legal
        if not all(legal):
            return
        moves = self._rng.sample(legal[seat], len(legal[seat]))
        yield self._interpreter.to_kif(moves[0])
        totals, visits = dict.fromkeys(moves, 0.0), dict.fromkeys(moves, 0)

        def promise(move: str, doubt: float) -> float:
            return (totals[move] + doubt * math.sqrt(visits[move])) / visits[move] if visits[move] else 0.5 + 9 * doubt

        while len(moves) > 1:
            doubt = EXPLORATION * math.sqrt(math.log(2 + sum(visits.values())))
            move = max(moves, key=lambda move: promise(move, doubt))
            joint = [move if role == seat else self._rng.choice(own) for role, own in enumerate(legal)]
            if (result := self._playout(state, joint, seat, wanted)) is None:
                return
            totals[move] += result
            visits[move] += 1
            yield self._interpreter.to_kif(max(moves, key=lambda move: promise(move, 0)))

    def _from_view(self, history: Sequence[Step], seat: int) -> Iterator[str]:
        """A move that is legal as far as the role can tell. On Prolog, there is time for no more."""
        with self._lock:
            if self._viewing is None:
                engine = PrologEngine(self._rules, has_score=False)
                self._viewing = engine, FollowedGame(engine, seat, self._rng.getrandbits(63))
            engine, followed = self._viewing
            followed.follow(history)
            moves = followed.view.moves.tolist()
        if moves:
            yield engine.move_text(self._rng.choice(moves))

    def _playout(self, state: State, joint: list[str], seat: int, wanted: Callable[[], bool]) -> float | None:
        for ply in range(PLY_CAP):  # noqa: B007
            if not wanted():
                return None
            state = self._interpreter.successor(state, joint)
            description = self._interpreter.describe(state)
            if not all(description.legal):
                break
            joint = [*map(self._rng.choice, description.legal)]
        goals = description.goals[seat]
        goal = goal_value(self._interpreter.to_kif(goals[0])) if len(goals) == 1 else NO_GOAL
        players = players_among(len(joint), chance_role(self._rules.roles))
        result = (default_goal(len(players)) if goal == NO_GOAL else goal) / 100
        return result - (result - 0.5) * HURRY * ply
