"""One match, from the player's side: whatever is or is not ready, each answer goes out before its clock ends."""

import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import Any

from gdl.errors import GGPError, Notify
from gdl.syntax.parser import parse_term
from ggp.protocol.background import in_background
from ggp.protocol.dialects import read_sent_rules
from ggp.protocol.fallback import FallbackPlayer
from ggp.protocol.messages import Start, Step, spaced
from ggp.protocol.search_process import SearchProcess
from ggp.protocol.search_service import Choose, Prepare, Prepared
from ggp.protocol.transport import MalformedError

MOST_RESTARTS = 2  # of the search process, in one match
SILENCE_SECONDS = 60  # beyond the clocks, after which the manager is taken to be gone


def time_to_answer(clock: float) -> float:
    """What is left of a clock once the network has had its share."""
    return max(0.5 * clock, clock - min(1.0, 0.2 + 0.1 * clock))


def time_to_think(clock: float) -> float:
    """Less again, as a search stops only between its steps."""
    return time_to_answer(clock) - min(0.5, 0.15 * clock)


class CurrentMatch:
    def __init__(self, start: Start, process: SearchProcess, seed: int | None, log: Notify) -> None:
        self.start = start
        self._process, self._seed, self._log = process, seed, log
        self._history: list[Step] = []
        self._heard = time.monotonic()
        self._restarts = 0
        self._was_late = False
        self._fallback: FallbackPlayer | None = None
        self._ended: Future[None] = Future()
        self._read = in_background(self._read_rules)

    @property
    def abandoned(self) -> bool:
        """A manager that fails sends neither STOP nor ABORT."""
        return time.monotonic() - self._heard > self.start.start_clock + 2 * self.start.play_clock + SILENCE_SECONDS

    def get_ready(self, received: float) -> None:
        """Raises if the rules cannot be played."""
        deadline = received + time_to_answer(self.start.start_clock)
        if self._await(self._read, deadline):
            self._read.result()
            if not self._await(self._prepared, deadline):
                self._log("Not ready within the start clock: playing by playouts on Prolog until then.")
            elif self._prepared.exception() and self._await(self._fallback_ready, deadline):
                self._fallback_ready.result()

    def play(self, previous: Step | None, received: float) -> str:
        """Our move, after the ply that the manager reports. `nil` has the manager choose one."""
        self._heard, clock = received, self.start.play_clock
        stop, deadline = received + time_to_think(clock), received + time_to_answer(clock)
        readable = self._await(self._read, deadline) and not self._read.exception()
        if readable and previous and previous.percepts is None and len(previous.moves) != len(self._rules.roles):
            raise MalformedError(f"A joint move has {len(self._rules.roles)} moves here, not {len(previous.moves)}.")
        self._history += [previous] if previous else []
        move = self._choose(stop, deadline) if readable else None
        reply = "nil" if move is None else spaced(self._dialect.theirs(self._rules.spell(parse_term(move))))
        self._log(f"{len(self._history) + 1}. {reply} ({time.monotonic() - received:.1f} s)")
        return reply

    def end(self) -> None:
        self._ended.set_result(None)
        self._process.interrupt()

    def _read_rules(self) -> None:
        self._rules, self._dialect = read_sent_rules(self.start.rules)
        roles, role = [name.casefold() for name in self._rules.roles], self._dialect.ours(self.start.role)
        if role.casefold() not in roles:
            raise GGPError(f"The rules have no role {role}. Their roles are: {', '.join(self._rules.roles)}.")
        self._seat = roles.index(role.casefold())
        self._prepare()
        self._fallback = FallbackPlayer(self._rules, self._seed)
        self._fallback_ready = in_background(partial(self._fallback.follow, ()))  # starts Prolog
        self._ended.add_done_callback(self._close_fallback)

    def _close_fallback(self, ended: Future[None]) -> None:
        """Its Prolog process ends with it. The garbage collector could take many matches to get to that."""
        self._fallback = None

    def _prepare(self) -> None:
        seconds, pondering = (
            max(0.01, time_to_think(self.start.play_clock)),
            self.start.start_clock + self.start.play_clock,
        )
        request = Prepare(self._rules.text, seconds, pondering=pondering)
        self._prepared = Future[Prepared]() if self._ended.done() else self._process.prepare(request)
        self._prepared.add_done_callback(self._announce)

    def _announce(self, prepared: Future[Prepared]) -> None:
        if self._ended.done():
            return
        if error := prepared.exception():
            self._log(f"Playing by playouts on Prolog: {error}")
        else:
            self._log(f"Playing with {prepared.result().player} on the {prepared.result().engine} engine.")

    def _choose(self, stop: float, deadline: float) -> str | None:
        history = tuple(step.reworded(self._dialect.ours) for step in self._history)
        fallback, guesses = self._fallback, list[str]()

        def guess(until: float, rival: Future[Any]) -> None:
            def wanted() -> bool:
                return time.monotonic() < until and not rival.done() and not self._ended.done()

            for move in fallback.guesses(history, self._seat, wanted) if fallback else ():
                guesses.append(move)  # one by one, as another thread reads them meanwhile

        if self._prepared.done() and not self._prepared.exception() and self._process.idle:
            answer = self._process.choose(Choose(history, self._seat, stop))
            # A search on Prolog cannot stop within a playout. A player that is punctual needs only a legal move kept.
            doubted = self._was_late or self._prepared.result().engine == "prolog"
            in_background(partial(guess, deadline if doubted else 0, answer))
            if not self._await(answer, deadline):
                self._was_late = True
                if not self._ended.done():
                    spare = "the best move by playouts on Prolog" if len(guesses) > 1 else "a random move"
                    self._log(f"The player is out of time, so {spare} is sent.")
                return guesses[-1] if guesses else None
            if not answer.exception():
                return answer.result()
            self._recover(answer)
        guessing = in_background(partial(guess, stop, self._ended))
        if self._await(guessing, deadline) and guessing.exception():
            self._log(str(guessing.exception()))
        return guesses[-1] if guesses else None

    def _recover(self, failed: Future[Any]) -> None:
        self._restarts += 1
        self._prepared = failed
        self._announce(failed)
        if self._restarts <= MOST_RESTARTS:
            self._prepare()

    def _await(self, work: Future[Any], deadline: float) -> bool:
        """Whether it is done. The wait also ends with the match."""
        wait([work, self._ended], max(0.0, deadline - time.monotonic()), FIRST_COMPLETED)
        return work.done()
