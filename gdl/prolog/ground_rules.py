"""What grounding may spend, and what it yields."""

from dataclasses import dataclass

from gdl.errors import GGPError
from gdl.syntax.terms import Position


@dataclass(frozen=True)
class GroundingLimits:
    """The first three count work, so the same rules fit or do not fit on any machine. The times are backstops."""

    instances: int = 3_000_000  # of rules, static ones included
    steps: int = 150_000_000  # Prolog inferences
    term_length: int = 10_000  # characters of one atom, with its symbols replaced by short names
    cpu_seconds: float = 120  # of Prolog in all, which a busy machine does not lengthen
    seconds: float = 600  # on the clock, for any one answer


class OverBudgetError(GGPError):
    def __init__(self, position: Position, cause: str) -> None:
        super().__init__(position, cause)
        self.position = position  # of the rule most to blame
        self.cause = cause


@dataclass(frozen=True)
class Stratum:
    atoms: list[int]
    recursive: bool  # whether these atoms may depend on each other


@dataclass(frozen=True)
class GroundRules:
    """Atoms are numbered from 1, and -n is the negation of n. One that has no body and is no input is false."""

    bodies: dict[int, list[list[int]]]  # an atom holds if all of any one of its bodies holds
    strata: list[Stratum]  # each reads only itself, earlier ones, `true` and `does`
    atoms: dict[str, dict[tuple[str, ...], int]]  # for each keyword, its atoms by their arguments in KIF
    silent_rules: list[Position]  # the rules that play depends on, but that have no instance
