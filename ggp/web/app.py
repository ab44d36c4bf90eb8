"""The routes: the page's files, what is on offer, and a websocket for each open game."""

import asyncio
import contextlib
import mimetypes
import secrets
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, Request, WebSocket, WebSocketDisconnect
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles

from gdl.errors import GGPError
from ggp.web import limits
from ggp.web.catalogue import Catalogue
from ggp.web.guard import Guard
from ggp.web.messages import MESSAGE, NEW_TABLE, NewTable, SeatChoice, read
from ggp.web.seats import HUMAN, Lineup
from ggp.web.table import Table, explained
from ggp.web.thinking import Thinkers
from ggp.web.timeline import Timeline

STATIC = Path(__file__).parent / "static"
MOST_LOADING = 4  # games that are opened, and perhaps compiled, at once
TURNED_AWAY = 4000  # the code that a websocket is closed with if connecting again would not help


class RefusalError(GGPError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Hall:
    """The open games. When it is full, the one that nobody has looked at for longest makes room."""

    def __init__(self, catalogue: Catalogue, lineup: Lineup) -> None:
        self._catalogue, self._lineup = catalogue, lineup
        self._tables: dict[str, Table] = {}
        self._thinkers, self._loading = Thinkers(), CapacityLimiter(MOST_LOADING)

    def __getitem__(self, key: str) -> Table:
        if key not in self._tables:
            raise RefusalError(404, "This game is no longer open.")
        return self._tables[key]

    async def open(self, wanted: NewTable) -> dict[str, Any]:
        self._spare()
        table, games = await to_thread.run_sync(
            partial(self._table, wanted), abandon_on_cancel=True, limiter=self._loading
        )
        self._tables.pop(self._spare() or "", None)
        self._tables[key := secrets.token_urlsafe(12)] = table
        return {"id": key, "record_games": games}

    def _spare(self) -> str | None:
        """The table that must go before another comes."""
        if len(self._tables) < limits.MOST_TABLES:
            return None
        unwatched = [key for key, table in self._tables.items() if not table.viewers]
        if not unwatched:
            raise RefusalError(429, f"{limits.MOST_TABLES} games are being played, which is the limit. Leave one.")
        return min(unwatched, key=lambda key: self._tables[key].last_used)

    def _table(self, wanted: NewTable) -> tuple[Table, int]:
        roles = self._catalogue.rules(wanted.game, wanted.options).roles
        choices = [SeatChoice(player=HUMAN)] * len(roles) if wanted.seats is None else wanted.seats
        if len(choices) != len(roles):
            raise GGPError(f"Give one seat for each of {', '.join(roles)}.")
        stage = self._catalogue.stage(wanted.game, wanted.options)
        seats = [self._lineup.seat(choice, stage) for choice in choices]
        timeline, games = Timeline.new(stage), 0
        if wanted.record is not None:
            timeline, games = Timeline.loaded(stage, wanted.record, wanted.record_game)
        return Table(timeline, seats, self._lineup.analyst(choices, stage), self._thinkers, wanted), games


def create_app(catalogue: Catalogue, lineup: Lineup, host: str = "127.0.0.1", allowed: Collection[str] = ()) -> FastAPI:
    app, hall = FastAPI(openapi_url=None), Hall(catalogue, lineup)
    app.add_middleware(Guard, host=host, allowed=allowed)

    @app.exception_handler(GGPError)
    def refuse(request: Request, error: GGPError) -> JSONResponse:
        return JSONResponse({"error": str(error)}, error.status if isinstance(error, RefusalError) else 400)

    @app.get("/api/games")
    def games() -> Any:
        return [{"id": game, **entry.described()} for game, entry in catalogue.entries.items()]

    @app.get("/api/games/{game}/players")
    def players(game: str, request: Request) -> Any:
        rules = catalogue.rules(game, request.query_params)
        return {"roles": rules.roles, **lineup.offered(rules)}

    @app.get("/api/runs")
    def runs() -> JSONResponse:
        from ggp.web.charts import runs_described  # it brings matplotlib along, which is slow to import

        return JSONResponse(runs_described(catalogue))

    @app.post("/api/tables", status_code=201)
    async def open_table(request: Request) -> Any:
        return await hall.open(read(NEW_TABLE, await _body(request)))

    @app.get("/api/tables/{key}")
    async def table(key: str) -> JSONResponse:
        return JSONResponse({"setup": hall[key].setup(), "state": hall[key].state()})

    @app.get("/api/tables/{key}/record")
    def record(key: str) -> PlainTextResponse:
        return PlainTextResponse(hall[key].timeline.record(hall[key].players))

    @app.websocket("/api/tables/{key}/socket")
    async def socket(key: str, connection: WebSocket) -> None:
        await connection.accept()
        with contextlib.suppress(WebSocketDisconnect):
            try:
                await _attend(hall[key], connection)
            except RefusalError as error:
                await connection.send_json({"type": "error", "error": str(error)})
                await connection.close(TURNED_AWAY)

    mimetypes.add_type("text/javascript", ".js")  # some systems call it plain text, which browsers refuse to run
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app


async def _body(request: Request) -> bytes:
    body, size = b"", 0
    async for chunk in request.stream():  # read to its end, or the browser would miss the refusal
        size += len(chunk)
        body += chunk if size <= limits.LARGEST_REQUEST else b""
    if size > limits.LARGEST_REQUEST:
        raise RefusalError(413, f"That is larger than the limit of {limits.LARGEST_REQUEST:,} bytes.")
    return body


async def _attend(table: Table, connection: WebSocket) -> None:
    if len(table.viewers) >= limits.MOST_VIEWERS:
        raise RefusalError(429, f"This game is open in {limits.MOST_VIEWERS} windows, which is the limit.")
    news = table.join()
    telling = asyncio.create_task(_tell(table, news, connection))
    try:
        while (received := await connection.receive())["type"] == "websocket.receive":
            try:
                text = received.get("text") or received.get("bytes") or ""
                if len(text) > limits.LONGEST_MESSAGE:
                    raise GGPError(f"The message is longer than the limit of {limits.LONGEST_MESSAGE:,} characters.")
                await table.handle(read(MESSAGE, text))
            except Exception as error:
                await connection.send_json({"type": "error", "error": explained(error)})
    finally:
        telling.cancel()
        table.leave(news)


async def _tell(table: Table, news: asyncio.Event, connection: WebSocket) -> None:
    """Only the newest state is ever sent, so a slow browser holds nothing up and nothing piles up for it."""
    with contextlib.suppress(WebSocketDisconnect, RuntimeError):  # Starlette's word for a socket that has closed
        await connection.send_json(table.setup())
        while await news.wait():
            news.clear()
            await connection.send_json(table.state())
