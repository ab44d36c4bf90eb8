"""What a browser may send. Games, players, strengths and runs are only ever names from the server's own lists."""

from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from gdl.errors import GGPError

Parsed = TypeVar("Parsed")


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)


class SeatChoice(_Strict):
    player: str
    strength: str | None = None
    run: str | None = None
    generation: str = "latest"


class NewGame(_Strict):
    game: str
    options: dict[str, str] = Field(default_factory=dict)
    seats: list[SeatChoice] | None = None  # by default, a human for every role but chance
    paused: bool = False
    record: str | None = None
    record_game: int = Field(default=1, ge=1)


class Move(_Strict):
    type: Literal["move"]
    turn: int
    role: str
    move: str


class Action(_Strict):
    type: Literal["undo", "redo", "restart", "step", "branch"]
    turn: int


class Look(_Strict):
    type: Literal["look"]
    turn: int
    role: str


class Seek(_Strict):
    type: Literal["seek"]
    ply: int


class Switch(_Strict):
    type: Literal["run", "analyse"]
    on: bool


class Ask(_Strict):
    goal: str


Message = Move | Action | Look | Seek | Switch

MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])
NEW_GAME = TypeAdapter(NewGame)
ASK = TypeAdapter(Ask)


def read(shape: TypeAdapter[Parsed], text: str | bytes) -> Parsed:
    try:
        return shape.validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise GGPError(f"Malformed message: {f'{place}: ' if place else ''}{first['msg']}.") from None
