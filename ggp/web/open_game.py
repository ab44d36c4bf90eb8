"""An open game: who plays in it, what they may do, and the machines' turns. It lives on while browsers come and go."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from typing import Any, NamedTuple

from anyio import to_thread

from gdl.errors import GGPError
from ggp.web.analysis import analysis_of
from ggp.web.game_view import ShownPosition
from ggp.web.graph import Graph, assessment_of
from ggp.web.messages import Action, Look, Message, Move, NewGame, Seek
from ggp.web.player_menu import HUMAN, title_of
from ggp.web.reloading import POLL_SECONDS, Reloaded, Reloader
from ggp.web.rule_files import Version
from ggp.web.thinking import BackgroundSession, LazyPlayer, SearchThreads
from ggp.web.timeline import Timeline

PACE_SECONDS = 0.5  # a machine takes at least this long over a move, so that people can follow
FORCED_SECONDS = 1.0  # before a human's only move is played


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
        reloader: Reloader | None = None,
    ) -> None:
        self.timeline, self._picture = timeline, timeline.picture()
        self._seat(seats, analyst, wanted)
        self.revision = 0  # counts the changes of rules
        self.viewers: set[asyncio.Event] = set()  # each is set when there is news
        self._last_used = self._shown_at = time.monotonic()
        self._threads, self._reloader = threads, reloader
        self._turn = 0  # counts the positions shown, so that a late message is known as such
        self._chosen: dict[int, int] = {}  # secret until every mover has chosen
        self._undone: list[Undone] = []
        self._running, self._stepping, self._analysing = not wanted.paused, False, False
        self._analysis: dict[str, Any] | None = None
        self._graph = Graph()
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
        origin = {"wanted": self._wanted, "revision": self.revision}
        return {"type": "setup", **self.timeline.game_view.described(), **players, **origin}

    def state(self) -> dict[str, Any]:
        timeline, handover = self.timeline, self._handover()
        waiting = [seat for seat in self._waiting() if seat in timeline.known_movers]
        return {
            "type": "state",
            **(self._picture if handover is None else timeline.handed(None).picture()),
            "turn": self._turn,
            "handover": handover,
            "waiting": waiting,
            "thinking": [seat for seat in waiting if self._seats[seat]] if self._machines_may_move() else [],
            "running": self._running,
            "can_undo": not timeline.final and (self._can_retract() or timeline.undone_to() is not None),
            "can_redo": bool(self._undone),
            "recorded": self.timeline.recorded and list(map(title_of, self.players)),
            "reasons": self._reasons,
            "analysing": self._analysing,
            "analysis": self._analysis if self._analysing and handover is None else None,
            "graph": self._graph.described(timeline) if self._analysing else None,
            "trouble": self._trouble,
            "reload": self._reloader and self._reloader.report(timeline),
        }

    def join(self) -> asyncio.Event:
        self.viewers.add(news := asyncio.Event())
        self._shown_at = time.monotonic()
        self._carry_on()
        return news

    def leave(self, news: asyncio.Event) -> None:
        self.viewers.discard(news)
        self._carry_on()

    async def handle(self, message: Message) -> None:
        async with self._lock:
            if isinstance(message, Move | Action | Look) and message.turn != self._turn:
                raise GGPError("That came too late: the position has changed.")
            if isinstance(message, Move):
                await self._move(message)
            elif isinstance(message, Action):
                await self._act(message.type)
            elif isinstance(message, Look):
                await self._look(message.role)
            elif isinstance(message, Seek):
                if (seat := self._handover()) is not None:
                    raise GGPError(f"Hand over to {self._roles[seat]} first.")
                await self._show(partial(self.timeline.at, message.ply))
            elif message.type == "run":
                self._running, self._stepping, self._trouble = message.on, False, None
            else:
                self._analysing, self._analysis, self._graph.error = message.on, None, None
            self._carry_on()

    def _seat(self, seats: Sequence[BackgroundSession | None], analyst: LazyPlayer, wanted: NewGame) -> None:
        self._seats, self._analyst = seats, analyst
        self._seated = [seat.name if seat else HUMAN for seat in seats]
        self._roles, self._humans = self.timeline.game_view.game.roles, self.timeline.humans
        self._wanted = wanted.model_dump(include={"game", "options", "seats"})  # for opening another like it

    async def _move(self, message: Move) -> None:
        state = self.timeline.shown.state
        seat = state.game._player_seat(message.role)
        if self.timeline.shown.over:
            raise GGPError("The game is over.")
        if seat not in self._humans:
            raise GGPError(f"{self._roles[seat]} is played by {self._seated[seat]}.")
        if self.timeline.secret and seat != self.timeline.viewer:
            raise GGPError(f"The screen has not been handed over to {self._roles[seat]}.")
        if seat not in self._waiting():
            raise GGPError(f"It is not {self._roles[seat]}'s turn.")
        if not self.timeline.live:
            self._require_open_to_change()
        await self._choose(seat, state._moves.id_of(seat, message.move))

    async def _look(self, role: str) -> None:
        seat, chosen = self.timeline.shown.state.game._player_seat(role), self._chosen
        if seat != self._handover():
            raise GGPError(f"The screen is not being handed over to {self._roles[seat]}.")
        await self._show(partial(self.timeline.handed, seat))
        self._chosen = chosen

    async def _act(self, action: str) -> None:
        timeline = self.timeline
        if action == "step":
            if not self._can_step():
                raise GGPError("No machine is to move.")
            self._stepping, self._trouble = True, None
        elif action == "undo":
            self._require_open_to_change()
            ply = timeline.ply if self._can_retract() else timeline.undone_to()
            if ply is None:
                raise GGPError("There is nothing to undo.")
            await self._go_back(partial(timeline.cut, ply))
            self._running = bool(self._humans)
        elif action == "redo":
            if not self._undone:
                raise GGPError("There is nothing to redo.")
            await self._show(self._undone[-1].timeline.restored)
            self._running = self._undone.pop().running
        else:
            if action == "restart":
                await self._go_back(partial(Timeline.new, timeline.game_view, timeline.seats))
            else:
                self._require_open_to_change()
                await self._go_back(partial(timeline.cut, timeline.ply))
            self._running = self._running or bool(self._humans)

    def _require_open_to_change(self) -> None:
        if self.timeline.final:
            cause = "People keep secrets from each other" if self.timeline.secret else "The secrets have been shown"
            raise GGPError(f"{cause} in this game, so no move can be taken back. Start a new game.")

    async def _go_back(self, change: Callable[[], Timeline]) -> None:
        before = Undone(self.timeline, self._running)
        await self._show(change)
        if len(self.timeline.positions) < len(before.timeline.positions) and not before.timeline.final:
            self._undone.append(before)

    async def _choose(self, seat: int, move: int) -> None:
        """In a secret game the last choice waits for `_pass_time`, so that nobody can tell that it was the last."""
        timeline, chosen = self.timeline, self._chosen | {seat: move}
        if len(chosen) == len(timeline.shown.movers) and not timeline.secret:
            await self._play(chosen)
        else:
            if not timeline.live:
                await self._go_back(partial(timeline.cut, timeline.ply))
            self._chosen = chosen

    async def _play(self, chosen: dict[int, int]) -> None:
        await self._show(partial(self.timeline.after, chosen))
        self._undone.clear()

    async def _show(self, change: Callable[[], Timeline]) -> None:
        def changed() -> tuple[Timeline, dict[str, Any]]:
            return (timeline := change()), timeline.picture()

        self.timeline, self._picture = await to_thread.run_sync(changed)
        self._turn, self._shown_at = self._turn + 1, time.monotonic()
        self._chosen, self._stepping = {}, False
        self._analysis = self._reasons = self._trouble = None

    def _waiting(self) -> list[int]:
        return [seat for seat in self.timeline.shown.movers if seat not in self._chosen]

    def _handover(self) -> int | None:
        """The human who must ask for the screen before anything more is shown."""
        timeline, waiting = self.timeline, [seat for seat in self._waiting() if seat in self._humans]
        return waiting[0] if timeline.secret and timeline.live and waiting and timeline.viewer not in waiting else None

    def _can_step(self) -> bool:
        """Whether a machine or chance is to move. In a secret game, that is assumed unless a human is."""
        timeline, machines = self.timeline, [seat not in self._humans for seat in self._waiting()]
        return timeline.live and not timeline.shown.over and (all(machines) or (any(machines) and not timeline.secret))

    def _can_retract(self) -> bool:
        return any(seat in self._chosen for seat in self._humans)

    def _machines_may_move(self) -> bool:
        return self.timeline.live and (self._running or self._stepping) and not self._trouble

    def _carry_on(self) -> None:
        """Starts the work that is due, stops any that is not, and tells the viewers. Nothing runs without a viewer."""
        due: dict[str, Callable[[], Coroutine[None, None, None]]] = {}
        timeline, shown = self.timeline, self.timeline.shown
        if self.viewers and not shown.over:
            if self._machines_may_move():
                machines = ((seat, machine) for seat in self._waiting() if (machine := self._seats[seat]))
                due |= {f"{self._turn} {seat}": partial(self._think, seat, machine) for seat, machine in machines}
                forced = (seat for seat in self._waiting() if seat in self._humans and timeline.is_forced(seat))
                due |= {f"{self._turn} {seat}": partial(self._play_forced, seat) for seat in forced}
            paced = shown.drawing or timeline.secret
            if timeline.live and not (self._waiting() or self._trouble) and (self._machines_may_move() or not paced):
                due[f"{self._turn} nobody"] = partial(self._pass_time, paced)
            if self._analysing and self._analysis is None and not (timeline.secret and timeline.viewer is None):
                due[f"{self._turn} analysis"] = self._analyse
        elif self.viewers and shown.state.terminal and self._reasons is None:
            due[f"{self._turn} reasons"] = self._explain
        if self.viewers and self._reloader:
            due["reloading"] = partial(self._follow_file, self._reloader)
        # The position that is shown has the analyst first.
        if self.viewers and self._analysing and (self._analysis or shown.over) and (gap := self._graph.due(timeline)):
            due[f"{id(gap)} graph"] = partial(self._extend_graph, gap)
        for name in self._tasks.keys() - due.keys():
            self._tasks.pop(name).cancel()
        for name in due.keys() - self._tasks.keys():
            self._tasks[name] = asyncio.create_task(due[name]())
        self._last_used = time.monotonic()
        for news in self.viewers:
            news.set()

    async def _think(self, seat: int, machine: BackgroundSession) -> None:
        turn = self._turn
        try:
            moves = await self._threads.run(partial(self.timeline.match.choose, seat))
            await self._keep_pace()
            await self._conclude(turn, partial(self._choose, seat, int(moves[0])))
        except Exception as error:
            await self._conclude(turn, partial(self._fail, error, f"{machine.name} could not move. "))

    async def _play_forced(self, seat: int) -> None:
        """A human's only move, once the position has been seen."""
        turn, move = self._turn, self.timeline.shown.state._expansion.forced_moves[0, seat]
        await asyncio.sleep(self._shown_at + FORCED_SECONDS - time.monotonic())
        try:
            await self._conclude(turn, partial(self._choose, seat, int(move)))
        except Exception as error:
            await self._conclude(turn, partial(self._fail, error))

    async def _pass_time(self, paced: bool) -> None:
        """A ply in which no player has anything left to choose."""
        turn = self._turn
        try:
            if paced:
                await self._keep_pace()
            await self._conclude(turn, partial(self._play, self._chosen))
        except Exception as error:
            await self._conclude(turn, partial(self._fail, error))

    async def _keep_pace(self) -> None:
        """A roll is left in view for twice as long as a move."""
        timeline = self.timeline
        rolled = timeline.ply and timeline.positions[timeline.ply - 1].drawing and not timeline.secret
        await asyncio.sleep(self._shown_at + PACE_SECONDS * (2 if rolled else 1) * self._running - time.monotonic())

    async def _conclude(self, turn: int, change: Callable[[], Coroutine[None, None, None]]) -> None:
        """Work on a position that has been left counts for nothing, and nor does its failure."""
        async with self._lock:
            if turn == self._turn:
                await change()
            self._carry_on()

    async def _analyse(self) -> None:
        turn = self._turn
        try:
            analysis = await self._threads.run(partial(analysis_of, self.timeline, self._analyst))
        except Exception as error:
            analysis = {"error": explained(error)}
        if turn == self._turn:
            self._analysis = analysis
        self._carry_on()

    async def _extend_graph(self, position: ShownPosition) -> None:
        try:
            assessment = await self._threads.run(partial(assessment_of, position, self._analyst))
            self._graph.add(self.timeline, position, assessment)
        except Exception as error:
            self._graph.error = explained(error)
        self._carry_on()

    async def _explain(self) -> None:
        turn, shown, reasons = self._turn, self.timeline.shown, []
        with contextlib.suppress(GGPError):  # a run is played without Prolog, and the result stands without reasons
            reasons = await to_thread.run_sync(lambda: shown.reasons, abandon_on_cancel=True)
        if turn == self._turn:
            self._reasons = reasons
        self._carry_on()

    async def _follow_file(self, reloader: Reloader) -> None:
        """Play goes on under the old rules while the new ones are compiled."""
        while True:
            if version := await to_thread.run_sync(reloader.saved):
                reloader.loading = True
                self._carry_on()
                try:
                    reloaded = await to_thread.run_sync(reloader.load, version, abandon_on_cancel=True)
                    await asyncio.shield(self._reload(reloader, version, reloaded))
                except Exception as error:
                    reloader.refuse(version, error if isinstance(error, GGPError) else GGPError(explained(error)))
                self._carry_on()
            await asyncio.sleep(POLL_SECONDS)

    async def _reload(self, reloader: Reloader, version: Version, reloaded: Reloaded) -> None:
        """If moves were dropped the game pauses, or a machine would at once play on, and they could not come back."""
        async with self._lock:
            await self._show(partial(reloader.replay, version, reloaded, self.timeline))
            self._seat(reloaded.seats, reloaded.analyst, reloaded.wanted)
            self._undone.clear()
            self.revision, self._running = self.revision + 1, self._running and not reloader.dropped_moves
            self._carry_on()

    async def _fail(self, error: Exception, preface: str = "") -> None:
        trouble = preface + explained(error)
        if self.timeline.secret:
            logging.getLogger("ggp").error(trouble)
            trouble = "The game cannot go on. The reason could give a secret away, so it is in the server's output."
        self._trouble = trouble


def explained(error: Exception) -> str:
    if isinstance(error, GGPError):
        return str(error)
    logging.getLogger("ggp").error("Unexpected failure in ggp serve", exc_info=error)
    return f"It failed unexpectedly: {type(error).__name__}: {error}"
