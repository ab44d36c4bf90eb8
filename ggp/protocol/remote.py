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

from engines.interface import States
from gdl.errors import GGPError
from ggp.games import Game, notify
from ggp.protocol.background import in_background
from ggp.protocol.messages import listed, rules_listed
from ggp.protocol.transport import UnreachableError, ask
from selfplay.arena.notation import LegalMoves
from selfplay.arena.report import Faults
from selfplay.arena.sitting import Correspondent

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
    return players


class RemotePlayer(Correspondent):
    """A move that is illegal, late or missing is counted in `faults`, and replaced by a random one."""

    def __init__(self, address: str, game: Game, start_clock: int, play_clock: int, rng: np.random.Generator) -> None:
        self.faults = Faults(illegal=0, late=0, unreachable=0)
        self._address, self._game, self._rng = address, game, rng
        self._start_clock, self._play_clock = start_clock, play_clock
        self._host, self._port = _host_and_port(address)
        self._match: str | None = None  # None in the seat of the role `random`, which the manager plays itself
        self._reply: Future[str] = Future()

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

    def begin(self, role: int) -> None:
        name = self._game.roles[role]
        self._match = None if name.casefold() == "random" else f"ggp.{uuid.uuid4().hex[:16]}"
        if self._match:
            rules, clocks = rules_listed(self._game.rules), f"{self._start_clock} {self._play_clock}"
            self._send(f"( START {self._match} {name} {rules} {clocks})", self._start_clock)

    def wait_until_ready(self) -> None:
        """The game goes on whatever the answer."""
        if self._match and (self._reply.exception() or self._reply.result().casefold() != "ready"):
            notify(f"{self._address} did not answer START with `ready` in time. The game goes on.")

    def prompt(self, previous: Sequence[int] | None) -> None:
        if self._match:
            moves = "NIL" if previous is None else self._listed(previous)
            self._send(f"( PLAY {self._match} {moves} )", self._play_clock + GRACE_SECONDS)

    def choose(self, states: States, role: int) -> NDArray[np.int32]:
        expansion = self._game.batched.expand(states)
        if self._match:
            try:
                reply = self._reply.result()
                return np.array([LegalMoves(self._game.batched, expansion).id_of(role, reply)], np.int32)
            except TimeoutError:
                self._fault("late", "did not answer within the play clock")
            except OSError as error:
                self._fault("unreachable", f"could not be reached ({error.strerror or error})")
            except GGPError as error:
                said = str(error) if self._reply.exception() else self._reply.result()
                self._fault("illegal", f"answered {said[:80]!r}, which is not a legal move")
        return expansion.random_moves(self._rng)[:, role]

    def end(self, last: Sequence[int] | None) -> None:
        with contextlib.suppress(OSError, GGPError):
            if self._match and last is None:
                ask(self._host, self._port, f"( ABORT {self._match} )", GRACE_SECONDS)
            elif self._match and last is not None:
                ask(self._host, self._port, f"( STOP {self._match} {self._listed(last)} )", self._play_clock)

    def _send(self, message: str, seconds: float) -> None:
        self._reply = in_background(lambda: ask(self._host, self._port, message, seconds))

    def _listed(self, joint: Sequence[int]) -> str:
        return listed(map(self._game.batched.move_text, joint))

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
