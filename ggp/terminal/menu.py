"""The legal moves as a numbered list, and finding the one that a person typed."""

import re
from collections import Counter
from collections.abc import Iterable

from gdl.errors import GGPError, did_you_mean
from ggp.boards import words_in

MATCHES_SHOWN = 6

_NUMBER = re.compile(r"0|[1-9][0-9]{0,8}")


class Menu:
    """A move such as `(drop 4)` is listed as number 4, so that `4` means the same move however it is read."""

    def __init__(self, moves: Iterable[str]) -> None:
        self._words = {move: words_in(move) for move in sorted(moves, key=natural_order)}
        short = {move: " ".join(words[1:] or words) for move, words in self._words.items()}
        uses = Counter(short.values())
        own = {move: text for move, text in short.items() if _NUMBER.fullmatch(text) and uses[text] == 1}
        free = (str(number) for number in range(1, 2 * len(short) + 1) if str(number) not in uses)
        self._numbered = {own.get(move) or next(free): move for move in short}
        one_kind = len({words[0] for words in self._words.values() if len(words) > 1}) == 1
        terse = one_kind and not own and len(uses) == len(short)
        self._names = short if terse else {move: " ".join(words) for move, words in self._words.items()}

    def name(self, move: str) -> str:
        return self._names[move]

    def lines(self, columns: int) -> list[str]:
        digits = max(map(len, self._numbered))
        entries = [f"{number:>{digits}}) {self._names[move]}" for number, move in self._numbered.items()]
        width = max(map(len, entries)) + 3
        abreast = max(1, (columns + 3) // width)
        rows = (entries[first : first + abreast] for first in range(0, len(entries), abreast))
        return ["".join(entry.ljust(width) for entry in row).rstrip() for row in rows]

    def find(self, typed: str) -> str:
        """By its number, or spelled out."""
        if typed in self._numbered:
            return self._numbered[typed]
        if move := self.spelled_out(typed):
            return move
        suggestion = did_you_mean(typed[:200], self._names.values())
        raise GGPError(f"{typed[:60]!r} is not a legal move here.{suggestion}")

    def spelled_out(self, typed: str) -> str | None:
        """In full, without its name, or at last with spaces left out, as in `a1 b1 east`."""
        wanted = words_in(typed.casefold().replace(",", " "))
        for gap, skipped in ((" ", 0), (" ", 1), ("", 0), ("", 1)):
            if not gap and "".join(wanted).isdigit():  # `1 12` is not `11 2`
                break
            forms = {move: gap.join(words[skipped:]).casefold() for move, words in self._words.items()}
            found = [move for move, form in forms.items() if wanted and form == gap.join(wanted)]
            if len(found) == 1:
                return found[0]
            if found:
                raise GGPError(f"That could be {' or '.join(found[:MATCHES_SHOWN])}. Type it in full.")
        return None


def natural_order(text: str) -> list[tuple[int, str]]:
    """A sort key that puts 2 before 10."""
    return [(len(word) if word.isdigit() else 0, word) for word in words_in(text.casefold())]
