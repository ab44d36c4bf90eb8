"""What all parts of a config share. A default of None is worked out from the game."""

import contextlib
import math
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict
from pydantic_core import PydanticCustomError

from gdl.errors import doubt_about_count

Value = TypeVar("Value")


def _whole(value: Any) -> Any:
    """Lets `1e4` stand for 10000."""
    if isinstance(value, str) and (doubt := doubt_about_count(value)):
        raise PydanticCustomError("ambiguous", doubt)
    try:
        return float(value) if isinstance(value, str) and "e" in value.lower() else value
    except ValueError:
        return value


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _count_or_share(width: float) -> float:
    if width > 1 and not width.is_integer():
        raise ValueError("a whole number of moves, or a share below 1")
    return width


def _typed(value: Any) -> Any:
    """A config's scalars arrive as text. Those that read as a number or a truth value become one."""
    if isinstance(value, dict):
        return {str(key): _typed(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_typed, value)]
    if isinstance(value, str):
        value = {"true": True, "false": False}.get(value.lower(), number_or_text(value))
    if not isinstance(value, bool | int | float | str | None) or (
        isinstance(value, float) and not math.isfinite(value)
    ):
        raise ValueError("a finite number, text, true or false, or a list or a mapping of those")
    return value


def number_or_text(text: str) -> int | float | str:
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(text)
    return text


Plain = Annotated[Any, AfterValidator(_typed)]
Width = Annotated[float, AfterValidator(_count_or_share)]
Whole = Annotated[int, BeforeValidator(_whole)]
AnyCase = BeforeValidator(_lower)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)

    def filled(self, **defaults: Any) -> Self:
        """A copy with these values wherever this has None."""
        return self.model_copy(update={key: value for key, value in defaults.items() if getattr(self, key) is None})


def settled(value: Value | None) -> Value:
    """A setting whose default has been worked out by now."""
    assert value is not None
    return value
