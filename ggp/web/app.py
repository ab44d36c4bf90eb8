"""The routes: the page's files, what is on offer, and a websocket for each open game."""

import asyncio
import contextlib
import mimetypes
import secrets
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, Request, WebSocket, WebSocketDisconnect
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from gdl.comments import leading_comment
from gdl.errors import GGPError
from gdl.percepts import CHANCE
from gdl.syntax.text import text_of
from ggp.web import limits
from ggp.web.asking import answer_to
from ggp.web.catalogue import Catalogue
from ggp.web.game_view import chance_seat
from ggp.web.guard import Guard
from ggp.web.messages import ASK, MESSAGE, NEW_GAME, NewGame, SeatChoice, read
from ggp.web.open_game import OpenGame, explained
from ggp.web.player_menu import HUMAN, PlayerMenu
from ggp.web.reloading import Reloader
from ggp.web.thinking import SearchThreads
from ggp.web.timeline import Timeline

STATIC = Path(__file__).parent / "static"
MOST_LOADING = 4  # games that are opened, and perhaps compiled, at once
TURNED_AWAY = 4000  # the code that a websocket is closed with if connecting again would not help


class RefusalError(GGPError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class OpenGames:
    """The open games. When it is full, the least valuable one that nobody watches makes room."""

    def __init__(self, catalogue: Catalogue, menu: PlayerMenu) -> None:
        self._catalogue, self._menu = catalogue, menu
        self._games: dict[str, OpenGame] = {}
        self._threads, self._loading = SearchThreads(), CapacityLimiter(MOST_LOADING)

    def __getitem__(self, key: str) -> OpenGame:
        if key not in self._games:
            raise RefusalError(404, "This game is no longer open.")
        return self._games[key]

    async def open(self, wanted: NewGame) -> dict[str, Any]:
        self._spare()
        game, recorded = await to_thread.run_sync(
            partial(self._open_game, wanted), abandon_on_cancel=True, limiter=self._loading
        )
        self._games.pop(self._spare() or "", None)
        self._games[key := secrets.token_urlsafe(12)] = game
        return {"id": key, "record_games": recorded}

    def _spare(self) -> str | None:
        """The game that must go before another comes."""
        if len(self._games) < limits.MOST_OPEN_GAMES:
            return None
        unwatched = [key for key, game in self._games.items() if not game.viewers]
        if not unwatched:
            raise RefusalError(429, f"{limits.MOST_OPEN_GAMES} games are being played, which is the limit. Leave one.")
        return min(unwatched, key=lambda key: self._games[key].worth)

    def _open_game(self, wanted: NewGame) -> tuple[OpenGame, int]:
        choices = _seat_choices(wanted, self._catalogue.rules(wanted.game, wanted.options).roles)
        game_view = self._catalogue.game_view(wanted.game, wanted.options)
        seats = [self._menu.seat(choice, game_view, from_start=wanted.record is None) for choice in choices]
        timeline, games = Timeline.new(game_view, seats), 0
        if wanted.record is not None:
            timeline, games = timeline.loaded(wanted.record, wanted.record_game)
        analyst, reloader = self._menu.analyst(choices, game_view.game), None
        if self._catalogue.version(wanted.game):
            reloader = Reloader(self._catalogue, self._menu, wanted.game, game_view.game.rules, choices)
        return OpenGame(timeline, seats, analyst, self._threads, wanted, reloader), games


def _seat_choices(wanted: NewGame, roles: Sequence[str]) -> list[SeatChoice]:
    """One for each role. Chance needs none, and may be given only `random`."""
    chance = chance_seat(roles)
    players = [role for seat, role in enumerate(roles) if seat != chance]
    choices = [SeatChoice(player=HUMAN)] * len(players) if wanted.seats is None else list(wanted.seats)
    if chance is not None and len(choices) == len(players):
        choices.insert(chance, SeatChoice(player=CHANCE))
    if len(choices) != len(roles):
        raise GGPError(f"Give one seat for each of {', '.join(players)}.")
    if chance is not None and choices[chance].player != CHANCE:
        raise GGPError(f"The role {roles[chance]} is chance, so {choices[chance].player} cannot play it. Leave it out.")
    return choices


def create_app(
    catalogue: Catalogue, menu: PlayerMenu, host: str = "127.0.0.1", allowed: Collection[str] = ()
) -> FastAPI:
    app, open_games = FastAPI(openapi_url=None), OpenGames(catalogue, menu)
    asking = CapacityLimiter(limits.MOST_QUESTIONS)
    app.add_middleware(Guard, host=host, allowed=allowed)

    @app.exception_handler(GGPError)
    def refuse(request: Request, error: GGPError) -> JSONResponse:
        return JSONResponse({"error": str(error)}, error.status if isinstance(error, RefusalError) else 400)

    @app.get("/api/games")
    def games() -> Any:
        return [{"id": game, **entry.described()} for game, entry in catalogue.entries().items()]

    @app.get("/api/games/{game}/players")
    def players(game: str, request: Request) -> Any:
        rules = catalogue.rules(game, request.query_params)
        offer = menu.offered(rules, catalogue.hidden(game, request.query_params))
        return {"roles": rules.roles, "chance": chance_seat(rules.roles), **offer}

    @app.get("/api/games/{game}/rules")
    def rules_text(game: str) -> Any:
        rules = catalogue.entry(game).rules
        return {"comment": leading_comment(rules), "text": rules.text}

    @app.get("/api/runs")
    def runs() -> JSONResponse:
        from ggp.web.charts import runs_described  # it brings matplotlib along, which is slow to import

        return JSONResponse(runs_described(catalogue))

    @app.post("/api/records")
    async def decoded(request: Request) -> Any:
        return {"text": text_of(await _body(request), "record")}

    @app.post("/api/tables", status_code=201)
    async def open_game(request: Request) -> Any:
        return await open_games.open(read(NEW_GAME, await _body(request)))

    @app.get("/api/tables/{key}")
    async def described(key: str) -> JSONResponse:
        return JSONResponse({"setup": open_games[key].setup(), "state": open_games[key].state()})

    @app.get("/api/tables/{key}/record")
    def record(key: str) -> PlainTextResponse:
        return PlainTextResponse(open_games[key].timeline.record(open_games[key].players))

    @app.post("/api/tables/{key}/why")
    async def why(key: str, request: Request) -> JSONResponse:
        goal = read(ASK, await _body(request)).goal
        answering = partial(answer_to, goal, open_games[key].timeline)
        return JSONResponse(await to_thread.run_sync(answering, abandon_on_cancel=True, limiter=asking))

    @app.websocket("/api/tables/{key}/socket")
    async def socket(key: str, connection: WebSocket) -> None:
        await connection.accept()
        with contextlib.suppress(WebSocketDisconnect):
            try:
                await _serve_socket(open_games[key], connection)
            except RefusalError as error:
                await connection.send_json({"type": "error", "error": str(error)})
                await connection.close(TURNED_AWAY)

    mimetypes.add_type("text/javascript", ".js")  # some systems call it plain text, which browsers refuse to run
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app


async def _body(request: Request) -> bytes:
    body, size = b"", 0
    try:
        async for chunk in request.stream():  # read to its end, or the browser would miss the refusal
            size += len(chunk)
            body += chunk if size <= limits.LARGEST_REQUEST else b""
    except ClientDisconnect:
        raise GGPError("The request was broken off.") from None
    if size > limits.LARGEST_REQUEST:
        raise RefusalError(413, f"That is larger than the limit of {limits.LARGEST_REQUEST:,} bytes.")
    return body


async def _serve_socket(game: OpenGame, connection: WebSocket) -> None:
    if len(game.viewers) >= limits.MOST_VIEWERS:
        raise RefusalError(429, f"This game is open in {limits.MOST_VIEWERS} windows, which is the limit.")
    news = game.join()
    answered = 0  # by this count the page knows when a state shows the outcome of all that it has sent
    refused = 0  # of those messages

    async def tell() -> None:
        """Only the newest state is ever sent, so a slow browser holds nothing up and nothing piles up for it."""
        with contextlib.suppress(WebSocketDisconnect, RuntimeError):  # Starlette's word for a socket that has closed
            told, revision = None, None
            while await news.wait():
                news.clear()
                current = game.state(), answered - refused
                if revision != game.revision:
                    revision = game.revision
                    await connection.send_json(game.setup())
                if current != told:  # the same again would betray that something has happened in secret
                    state, _ = told = current
                    await connection.send_json(state | {"answered": answered})

    telling = asyncio.create_task(tell())
    try:
        while (received := await connection.receive())["type"] == "websocket.receive":
            try:
                text = received.get("text") or received.get("bytes") or ""
                if len(text) > limits.LONGEST_MESSAGE:
                    raise GGPError(f"The message is longer than the limit of {limits.LONGEST_MESSAGE:,} characters.")
                await game.handle(read(MESSAGE, text))
                answered += 1
            except Exception as error:
                answered, refused = answered + 1, refused + 1
                await connection.send_json({"type": "error", "error": explained(error), "answered": answered})
    finally:
        telling.cancel()
        game.leave(news)
