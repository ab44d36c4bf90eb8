"""A program at an address, as a player in our own matches: here we are the game manager."""

import contextlib
import re
import uuid
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Literal
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from engines.budget import Budget
from engines.interface import PLY_CAP
from engines.views import RoleView
from gdl.errors import GGPError
from gdl.progress import notify
from ggp.games import Game
from ggp.protocol.background import in_background
from ggp.protocol.messages import listed, move_in, rules_listed, spaced
from ggp.protocol.transport import UnreachableError, ask
from selfplay.arena.report import Faults
from selfplay.players.session import Games, Session, Turn

USUAL_PORT = 9147
GRACE_SECONDS = 1  # past the play clock; also all that INFO and ABORT are given

_BUSY = re.compile(r"^busy$|\(\s*status\s+busy\s*\)", re.IGNORECASE)


def remote_players(
    addresses: Sequence[str], game: Game, start_clock: int, play_clock: int, rng: np.random.Generator
) -> dict[str, "RemotePlayer"]:
    """By address. One that is not there is refused now, or it would lose every game without a word."""
    if len({*map(_host_and_port, addresses)}) < len(addresses):
        raise GGPError("A player at an address can fill only one seat. Start a second one on another port.")
    players = {address: RemotePlayer(address, game, start_clock, play_clock, rng.spawn(1)[0]) for address in addresses}
    for player in players.values():
        player.require_available()
        player.peers = list(players.values())
    return players


class RemotePlayer(Session):
    """It is sent every ply, or in GDL-II its percepts of it, and thinks while the others do.

    A move that is illegal, late or missing is counted in `faults`, and replaced by a random one.
    """

    batched, referee = False, True

    def __init__(self, address: str, game: Game, start_clock: int, play_clock: int, rng: np.random.Generator) -> None:
        self.faults = Faults(illegal=0, late=0, unreachable=0)
        self.peers = [self]  # all the match's players at an address, in order
        self._address, self._game, self._rng = address, game, rng
        self._start_clock, self._play_clock = start_clock, play_clock
        self._host, self._port = _host_and_port(address)
        self._match, self._reply = "", Future[str]()
        self._owes_move = False

    def require_available(self) -> None:
        try:
            status = ask(self._host, self._port, "( INFO )", GRACE_SECONDS)
        except UnreachableError as error:
            raise GGPError(f"Nothing answers at {self._address}: {error}. Start the player there first.") from None
        except (OSError, GGPError):
            pass  # older players do not know INFO
        else:
            if _BUSY.search(status):
                raise GGPError(f"{self._address} is busy with another match. Wait for that, or restart the player.")

    def start(self, games: Games, seats: NDArray[np.bool_]) -> None:
        self._role, self._state, self._history = int(seats.argmax()), self._game.initial, list[str]()
        self._match, name = f"ggp.{uuid.uuid4().hex[:16]}", self._game.roles[self._role]
        rules, clocks = rules_listed(self._game.rules), f"{self._start_clock} {self._play_clock}"
        self._send(f"( START {self._match} {name} {rules} {clocks})", self._start_clock)
        if self is self.peers[-1]:  # all get ready at the same time, and only then does any play clock start
            for peer in self.peers:
                peer._wait_until_ready()
            for peer in self.peers:
                peer._ask_for_move("0 NIL NIL" if self._game.rules.has_percepts else "NIL")

    def observe(self, games: Games, joint: NDArray[np.int32]) -> None:
        self._answer()  # even a forced move is answered, and checked
        moves = [*map(self._game.batched.move_text, joint[0])]
        told = listed(moves)
        if self._game.rules.has_percepts:
            percepts = listed(self._state.sees(moves)[self._role])
            told = f"{len(self._history) + 1} {spaced(moves[self._role])} {percepts}"
        self._state = self._state.play(moves)
        self._history.append(told)
        if not self._state._expansion.over[0] and len(self._history) < PLY_CAP:
            self._ask_for_move(self._history[-1])

    def choose(self, turn: Turn, budget: Budget) -> NDArray[np.int32]:
        return self._move()

    def decide(self, views: Sequence[RoleView], budget: Budget) -> NDArray[np.int32]:
        return self._move()

    def stop(self, games: Games) -> None:
        with contextlib.suppress(OSError, GGPError):
            if self._state.terminal:
                ask(self._host, self._port, f"( STOP {self._match} {self._history[-1]} )", self._play_clock)
            else:
                ask(self._host, self._port, f"( ABORT {self._match} )", GRACE_SECONDS)

    def _move(self) -> NDArray[np.int32]:
        if (move := self._answer()) is None:
            move = self._state._expansion.random_moves(self._rng)[0, self._role]
        return np.array([move], np.int32)

    def _wait_until_ready(self) -> None:
        if self._reply.exception() or self._reply.result().casefold() != "ready":
            notify(f"{self._address} did not answer START with `ready` in time. The game goes on.")

    def _ask_for_move(self, previous: str) -> None:
        self._owes_move = True
        self._send(f"( PLAY {self._match} {previous} )", self._play_clock + GRACE_SECONDS)

    def _answer(self) -> int | None:
        """Waits for the move that it owes. None if it owes none, or after a fault."""
        owed, self._owes_move = self._owes_move, False
        try:
            return self._state._moves.id_of(self._role, move_in(self._reply.result())) if owed else None
        except TimeoutError:
            self._fault("late", "did not answer within the play clock")
        except OSError as error:
            self._fault("unreachable", f"could not be reached ({error.strerror or error})")
        except GGPError as error:
            said = str(error) if self._reply.exception() else self._reply.result()
            self._fault("illegal", f"answered {said[:80]!r}, which is not a legal move")
        return None

    def _send(self, message: str, seconds: float) -> None:
        self._reply = in_background(lambda: ask(self._host, self._port, message, seconds))

    def _fault(self, kind: Literal["illegal", "late", "unreachable"], what: str) -> None:
        self.faults[kind] += 1
        if self.faults[kind] == 1:
            notify(f"{self._address} {what}. A random move is played for it, now and whenever that happens again.")


def _host_and_port(address: str) -> tuple[str, int]:
    with contextlib.suppress(ValueError):
        parts = urlsplit(address)
        plain = parts.scheme == "http" and not (parts.path.strip("/") or parts.query or parts.username)
        if plain and parts.hostname:
            return parts.hostname, USUAL_PORT if parts.port is None else parts.port
    raise GGPError(f"Cannot read the address '{address}'. Write http://host:port, as in http://localhost:{USUAL_PORT}.")
