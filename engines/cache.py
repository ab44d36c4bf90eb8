"""The compile cache: for each game, its circuit, or the reason why it has none."""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from filelock import FileLock

from engines.circuit.circuit import Circuit
from engines.storage import Format, StorageError, cache_folder
from gdl.prolog.ground_rules import GroundingLimits, OverBudgetError
from gdl.rulesheet import Rulesheet
from gdl.syntax.terms import Position

_REFUSAL = Format("compiler refusal", 1)

# An entry is outdated when any of these changes.
_COMPILER_SOURCES = (
    "gdl/syntax/*.py",
    "gdl/arithmetic/*.py",
    "gdl/evaluation/*.py",
    "gdl/operations/*.py",
    "gdl/prolog/**/*.p[ly]",
    "engines/compiler/*.py",
    "engines/circuit/circuit.py",
    "engines/vocabulary.py",
    "engines/values.py",
    "engines/secrecy.py",
    "gdl/percepts.py",
)


@dataclass
class _Refusal:
    line: int
    column: int
    cause: str


class CacheEntry:
    def __init__(self, rules: Rulesheet, budget: GroundingLimits) -> None:
        # The text is in the key because an entry holds spellings and positions, which the identity ignores.
        key = json.dumps([rules.identity, rules.text, asdict(budget), _compiler_version()])
        stem = cache_folder("machines") / hashlib.sha256(key.encode()).hexdigest()[:32]
        self._circuit, self._refusal, self._lock = (stem.with_suffix(end) for end in (".machine", ".json", ".lock"))

    def read(self) -> Circuit | OverBudgetError | None:
        """None if the entry is missing or damaged."""
        with contextlib.suppress(StorageError):
            return Circuit.load(self._circuit)
        with contextlib.suppress(StorageError):
            refusal = _REFUSAL.read_json(self._refusal, _Refusal)
            return OverBudgetError(Position(refusal["line"], refusal["column"]), refusal["cause"])
        return None

    def write(self, outcome: Circuit | OverBudgetError) -> None:
        """A full disk costs only the time to compile again."""
        with contextlib.suppress(StorageError):
            if isinstance(outcome, Circuit):
                outcome.save(self._circuit)
            else:
                _REFUSAL.write_json(self._refusal, {**asdict(outcome.position), "cause": outcome.cause})

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Spares a second process the same work. Writes are atomic, so nothing breaks where locks are not to be had."""
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(OSError, NotImplementedError):
                stack.enter_context(FileLock(self._lock))
            yield


@cache
def _compiler_version() -> str:
    project = Path(__file__).parents[1]
    sources = [path.read_bytes() for pattern in _COMPILER_SOURCES for path in sorted(project.glob(pattern))]
    return hashlib.sha256(b"".join(sources)).hexdigest()
