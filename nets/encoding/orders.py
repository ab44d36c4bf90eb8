"""Which sets of symbols have an order, and what it is."""

import re
from collections import defaultdict
from collections.abc import Sequence

from gdl.rulesheet import Rulesheet

Order = tuple[str, ...]

_NUMBERED = re.compile(r"(\D*?)(-?\d+(?:\.\d+)?)")


class Orders:
    """Orders symbols by the rules' successor facts, else as numbers (`7`, `c7`) or as a run of letters."""

    def __init__(self, rules: Rulesheet, given: Sequence[Sequence[str]] = ()) -> None:
        self._roles = {role.casefold() for role in rules.roles}
        self._given = [tuple(symbol.casefold() for symbol in order) for order in given]
        pairs = defaultdict(set)
        for rule in rules.rules:
            if not rule.body and len(rule.head) == 3 and isinstance(rule.head, tuple):
                name, before, after = rule.head
                if isinstance(before, str) and isinstance(after, str):
                    pairs[name].add((before, after))
        self._successions = [sorted(links) for links in pairs.values()]

    def of(self, symbols: frozenset[str]) -> Order | None:
        for order in self._given:
            if symbols <= set(order):
                return tuple(symbol for symbol in order if symbol in symbols)
        if len(symbols) < 2 or symbols <= self._roles:
            return None
        natural = _natural_order(symbols)
        chains = [chain for links in self._successions if (chain := _chain(links, symbols, natural))]
        if not chains or (natural and (natural in chains or natural[::-1] in chains)):
            return natural
        return chains[0]


def _natural_order(symbols: frozenset[str]) -> Order | None:
    numbered = [match for symbol in symbols if (match := _NUMBERED.fullmatch(symbol))]
    if len(numbered) == len(symbols) and len({match[1] for match in numbered}) == 1:
        return tuple(match[0] for match in sorted(numbered, key=lambda match: (float(match[2]), match[0])))
    letters = sorted(symbols)
    if len(letters) > 2 and "".join(letters) in "abcdefghijklmnopqrstuvwxyz" and all(len(s) == 1 for s in letters):
        return tuple(letters)
    return None


def _chain(links: list[tuple[str, str]], symbols: frozenset[str], natural: Order | None) -> Order | None:
    """The one path that `links` make through all of `symbols`, if they do. A ring, as on a torus, is cut open."""
    inside = [(before, after) for before, after in links if before in symbols and after in symbols]
    following = dict(inside)
    if len(following) != len(inside) or len(set(following.values())) != len(inside):
        return None
    starts = symbols - set(following.values())
    if not starts and len(symbols) == 2:  # `opponent` and its like, which order nothing
        return None
    ends = [natural[0], natural[-1]] if natural else [min(symbols)]
    # A ring that runs downwards is cut at its top, so that it comes out as the reverse of the natural order.
    path = [min(starts) if starts else ends[-1] if natural and following[natural[1]] == natural[0] else ends[0]]
    while len(path) < len(symbols) and path[-1] in following:
        path.append(following[path[-1]])
    return tuple(path) if set(path) == symbols else None
