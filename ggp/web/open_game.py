"""An open game: who plays in it, what they may do, and the machines' turns. It lives on while browsers come and go."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from typing import Any, NamedTuple

from anyio import to_thread

from engines.interface import Engine
from gdl.errors import GGPError
from ggp.web.messages import Action, Message, Move, NewGame, Seek
from ggp.web.player_menu import HUMAN, title_of
from ggp.web.thinking import BackgroundSession, LazyPlayer, SearchThreads
from ggp.web.timeline import Timeline
from selfplay.search.result import SearchResult

PACE_SECONDS = 0.5  # a machine takes at least this long over a move, so that people can follow
BEST_MOVES = 5


class Undone(NamedTuple):
    """The game as it was before moves were taken back."""

    timeline: Timeline
    running: bool


class OpenGame:
    """Every change is made under one lock, and only once it is known to succeed."""

    def __init__(
        self,
        timeline: Timeline,
        seats: Sequence[BackgroundSession | None],
        analyst: LazyPlayer,
        threads: SearchThreads,
        wanted: NewGame,
    ) -> None:
        self.timeline, self._picture = timeline, timeline.picture()
        self._seated = [seat.name if seat else HUMAN for seat in seats]
        self.viewers: set[asyncio.Event] = set()  # each is set when there is news
        self._last_used = time.monotonic()
        self._seats, self._analyst, self._threads = seats, analyst, threads
        self._roles = timeline.game_view.game.roles
        self._humans = [seat for seat, machine in enumerate(seats) if machine is None]
        self._turn = 0  # counts the positions shown, so that a late message is known as such
        self._chosen: dict[int, int] = {}  # secret until every mover has chosen
        self._undone: list[Undone] = []
        self._running, self._stepping, self._analysing = not wanted.paused, False, False
        self._wanted = wanted.model_dump(include={"game", "options", "seats"})  # for opening another like it
        self._analysis: dict[str, Any] | None = None
        self._reasons: list[dict[str, Any]] | None = None
        self._trouble: str | None = None
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._lock = asyncio.Lock()

    @property
    def players(self) -> list[str]:
        """Whose game this is: a record's players, until someone plays on from it."""
        return [player or "unknown" for player in self.timeline.recorded or self._seated]

    @property
    def worth(self) -> tuple[bool, bool, float]:
        """Highest for a game under way, then for a finished one, and lowest for one with no moves of its own."""
        played = (len(self.timeline.positions) > 1 or bool(self._undone)) and not self.timeline.recorded
        return played, played and not self.timeline.positions[-1].over, self._last_used

    def setup(self) -> dict[str, Any]:
        seats = [
            {"player": name, "title": title_of(name), "human": seat in self._humans}
            for seat, name in enumerate(self._seated)
        ]
        analyst = self._analyst.recipe.name
        players = {"seats": seats, "analyst": analyst, "analyst_title": title_of(analyst)}
        return {"type": "setup", **self.timeline.game_view.described(), **players, "wanted": self._wanted}

    def state(self) -> dict[str, Any]:
        return {
            "type": "state",
            **self._picture,
            "turn": self._turn,
            "waiting": self._waiting(),
            "thinking": [seat for seat in self._waiting() if self._seats[seat]] if self._machines_may_move() else [],
            "running": self._running,
            "can_undo": self._can_retract() or self.timeline.undone_to(self._humans) is not None,
            "can_redo": bool(self._undone),
            "recorded": self.timeline.recorded and list(map(title_of, self.players)),
            "reasons": self._reasons,
            "analysing": self._analysing,
            "analysis": self._analysis if self._analysing else None,
            "trouble": self._trouble,
        }

    def join(self) -> asyncio.Event:
        self.viewers.add(news := asyncio.Event())
        self._carry_on()
        return news

    def leave(self, news: asyncio.Event) -> None:
        self.viewers.discard(news)
        self._carry_on()

    async def handle(self, message: Message) -> None:
        async with self._lock:
            if isinstance(message, Move | Action) and message.turn != self._turn:
                raise GGPError("That came too late: the position has changed.")
            if isinstance(message, Move):
                await self._move(message)
            elif isinstance(message, Action):
                await self._act(message.type)
            elif isinstance(message, Seek):
                await self._show(partial(self.timeline.at, message.ply))
            elif message.type == "run":
                self._running, self._stepping, self._trouble = message.on, False, None
            else:
                self._analysing, self._analysis = message.on, None
            self._carry_on()

    async def _move(self, message: Move) -> None:
        state = self.timeline.shown.state
        seat = state.game._seat(message.role)
        if self.timeline.shown.over:
            raise GGPError("The game is over.")
        if seat not in self._humans:
            raise GGPError(f"{self._roles[seat]} is played by {self._seated[seat]}.")
        if seat not in self._waiting():
            raise GGPError(f"It is not {self._roles[seat]}'s turn.")
        await self._choose(seat, state._moves.id_of(seat, message.move))

    async def _act(self, action: str) -> None:
        timeline = self.timeline
        if action == "step":
            if not (timeline.live and any(self._seats[seat] for seat in self._waiting())):
                raise GGPError("No machine is to move.")
            self._stepping, self._trouble = True, None
        elif action == "undo":
            ply = timeline.ply if self._can_retract() else timeline.undone_to(self._humans)
            if ply is None:
                raise GGPError("There is nothing to undo.")
            await self._cut(ply)
            self._running = bool(self._humans)
        elif action == "redo":
            if not self._undone:
                raise GGPError("There is nothing to redo.")
            await self._show(self._undone[-1].timeline.restored)
            self._running = self._undone.pop().running
        else:
            await self._cut(0 if action == "restart" else timeline.ply)
            self._running = self._running or bool(self._humans)

    async def _cut(self, ply: int) -> None:
        before = Undone(self.timeline, self._running)
        await self._show(partial(self.timeline.cut, ply))
        if len(self.timeline.positions) < len(before.timeline.positions):
            self._undone.append(before)

    async def _choose(self, seat: int, move: int) -> None:
        chosen = self._chosen | {seat: move}
        if len(chosen) == len(self.timeline.shown.movers):
            await self._play(chosen)
        else:
            if not self.timeline.live:
                await self._cut(self.timeline.ply)
            self._chosen = chosen

    async def _play(self, chosen: dict[int, int]) -> None:
        await self._show(partial(self.timeline.after, chosen))
        self._undone.clear()

    async def _show(self, change: Callable[[], Timeline]) -> None:
        def changed() -> tuple[Timeline, dict[str, Any]]:
            return (timeline := change()), timeline.picture()

        self.timeline, self._picture = await to_thread.run_sync(changed)
        self._turn += 1
        self._chosen, self._stepping = {}, False
        self._analysis = self._reasons = self._trouble = None

    def _waiting(self) -> list[int]:
        return [seat for seat in self.timeline.shown.movers if seat not in self._chosen]

    def _can_retract(self) -> bool:
        return any(seat in self._chosen for seat in self._humans)

    def _machines_may_move(self) -> bool:
        return self.timeline.live and (self._running or self._stepping) and not self._trouble

    def _carry_on(self) -> None:
        """Starts the work that is due, stops any that is not, and tells the viewers. Nothing runs without a viewer."""
        due: dict[str, Callable[[], Coroutine[None, None, None]]] = {}
        shown = self.timeline.shown
        if self.viewers and not shown.over:
            if self._machines_may_move():
                machines = ((seat, machine) for seat in self._waiting() if (machine := self._seats[seat]))
                due |= {f"{self._turn} {seat}": partial(self._think, seat, machine) for seat, machine in machines}
            if self.timeline.live and not shown.movers and not self._trouble:
                due[f"{self._turn} nobody"] = self._pass_time
            if self._analysing and self._analysis is None:
                due[f"{self._turn} analysis"] = self._analyse
        elif self.viewers and shown.state.terminal and self._reasons is None:
            due[f"{self._turn} reasons"] = self._explain
        for name in self._tasks.keys() - due.keys():
            self._tasks.pop(name).cancel()
        for name in due.keys() - self._tasks.keys():
            self._tasks[name] = asyncio.create_task(due[name]())
        self._last_used = time.monotonic()
        for news in self.viewers:
            news.set()

    async def _think(self, seat: int, machine: BackgroundSession) -> None:
        turn, ready = self._turn, time.monotonic() + PACE_SECONDS * self._running
        try:
            moves = await self._threads.run(partial(self.timeline.match.choose, seat))
            await asyncio.sleep(ready - time.monotonic())
            await self._conclude(turn, partial(self._choose, seat, int(moves[0])))
        except Exception as error:
            self._fail(f"{machine.name} could not move. {explained(error)}")

    async def _pass_time(self) -> None:
        """A ply in which every role only waits."""
        try:
            await self._conclude(self._turn, partial(self._play, {}))
        except Exception as error:
            self._fail(explained(error))

    async def _conclude(self, turn: int, change: Callable[[], Coroutine[None, None, None]]) -> None:
        async with self._lock:
            if turn == self._turn:
                await change()
            self._carry_on()

    async def _analyse(self) -> None:
        turn, shown = self._turn, self.timeline.shown
        try:
            found = await self._threads.run(partial(self._analyst.analyse, shown.state._batch))
            assert found is not None
            best = [{"seat": seat, "moves": _best(found, shown.state.game.batched, seat)} for seat in shown.movers]
            analysis = {"values": found.values[0].tolist(), "best": best}
        except Exception as error:
            analysis = {"error": explained(error)}
        if turn == self._turn:
            self._analysis = analysis
        self._carry_on()

    async def _explain(self) -> None:
        turn, shown, reasons = self._turn, self.timeline.shown, []
        with contextlib.suppress(GGPError):  # a run is played without Prolog, and the result stands without reasons
            reasons = await to_thread.run_sync(lambda: shown.reasons, abandon_on_cancel=True)
        if turn == self._turn:
            self._reasons = reasons
        self._carry_on()

    def _fail(self, trouble: str) -> None:
        self._trouble = trouble
        self._carry_on()


def explained(error: Exception) -> str:
    if isinstance(error, GGPError):
        return str(error)
    logging.getLogger("ggp").error("Unexpected failure in ggp serve", exc_info=error)
    return f"It failed unexpectedly: {type(error).__name__}: {error}"


def _best(found: SearchResult, engine: Engine, seat: int) -> list[tuple[str, float]]:
    """Each with its share of the search's policy. Visits would not do: a move that is proven to win gets few."""
    span = slice(*found.expansion.offsets[seat : seat + 2])
    shares = dict(zip(found.expansion.moves[span].tolist(), found.policy[span].tolist(), strict=True))
    best = sorted(shares, key=lambda move: (move != found.best[0, seat], -shares[move]))[:BEST_MOVES]
    return [(engine.move_text(move), shares[move]) for move in best if shares[move]]
