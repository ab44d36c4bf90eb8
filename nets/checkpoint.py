"""Checkpoints: what a learner knows, with the rules that it learned, in one self-describing file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engines.storage import Arrays, Format
from gdl.errors import GGPError
from gdl.loading import rules_from_text
from gdl.rulesheet import Rulesheet

CHECKPOINT = Format("checkpoint", 3)


@dataclass(frozen=True)
class Snapshot:
    """All that a player needs, as plain values."""

    kind: str
    description: dict[str, Any]  # JSON
    arrays: Arrays


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    game: dict[str, Any]  # as `describe_game` gives it
    snapshot: Snapshot

    @staticmethod
    def read(path: Path) -> "Checkpoint":
        header, arrays = CHECKPOINT.read(path)
        return Checkpoint(path, header["game"], Snapshot(header["kind"], header["description"], arrays))

    def write(self) -> None:
        header = {"game": self.game, "kind": self.snapshot.kind, "description": self.snapshot.description}
        CHECKPOINT.write(self.path, header, self.snapshot.arrays)

    def require_rules(self, rules: Rulesheet) -> None:
        if self.game["identity"] != rules.identity:
            trained_on = self.game["label"]
            other = f"other rules for {trained_on}" if trained_on == rules.label else f"{trained_on}, not {rules.label}"
            raise GGPError(
                f"{self.path} was trained on {other}. To carry the net over, give it to `ggp train` with --from."
            )


def describe_game(rules: Rulesheet) -> dict[str, Any]:
    return {
        "name": rules.name,
        "label": rules.label,
        "options": dict(rules.options),
        "identity": rules.identity,
        "rules": rules.text,
    }


def rules_of(game: dict[str, Any]) -> Rulesheet:
    return rules_from_text(game["rules"], game["name"], game["options"])


def nested(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def section(arrays: Arrays, prefix: str) -> Arrays:
    """The inverse of `nested`."""
    return {name.removeprefix(f"{prefix}."): array for name, array in arrays.items() if name.startswith(f"{prefix}.")}
