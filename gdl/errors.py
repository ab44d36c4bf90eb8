"""The base of every error that a user can cause, and help in wording one."""

import re
from collections.abc import Callable, Iterable
from difflib import get_close_matches

Notify = Callable[[str], None]  # tells the user something that is no error


class GGPError(Exception):
    """Something the user can put right. The message names the cause and is shown without a traceback."""


def doubt_about_count(text: str) -> str | None:
    """In much of the world a point groups thousands."""
    if not re.fullmatch(r"[1-9]\d{0,2}\.000", number := text.strip()):
        return None
    return f"{number} is ambiguous: write {number.replace('.', '')} or {number.partition('.')[0]}"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the known word nearest to `word`; empty if none is near."""
    nearest = get_close_matches(word, list(known), n=1)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""
