"""Playing each new generation against the one before, and against a fixed opponent."""

import numpy as np

from engines.interface import Engine
from gdl.errors import GGPError
from gdl.rulesheet import Rulesheet
from nets.checkpoint import Snapshot
from selfplay.arena.match import play_match
from selfplay.arena.report import report_match
from selfplay.config.schema import Config
from selfplay.players.base import Player
from selfplay.players.building import build_player
from selfplay.players.specs import PlayerSpec
from selfplay.runs.finding import find_checkpoint
from selfplay.runs.folder import Run
from selfplay.runs.reports import Standing


class Examiner:
    def __init__(self, config: Config, rules: Rulesheet, engine: Engine, run: Run, first: Snapshot) -> None:
        """`first` is the snapshot that this call starts from. A bad opponent is refused here, before any training."""
        self._config, self._engine = config, engine
        self._own_spec = PlayerSpec.parse(f"latest:sims={config.evaluation.simulations}")
        self._previous = first
        try:
            self._spec = PlayerSpec.parse(config.evaluation.opponent)
            self._fixed = self._fixed_snapshot(rules, run, first) if self._spec.kind == "net" else None
        except GGPError as error:
            raise GGPError(f"evaluation.opponent: {error}") from error

    def examine(
        self, generation: int, snapshot: Snapshot, rng: np.random.Generator
    ) -> tuple[Standing | None, Standing | None]:
        previous, self._previous = self._previous, snapshot
        if not self._config.evaluation.games:
            return None, None
        player = self._player(self._own_spec, snapshot, rng)
        return (
            self._standing(player, f"gen{generation - 1}", self._player(self._own_spec, previous, rng), rng),
            self._standing(player, self._spec.text, self._player(self._spec, self._fixed, rng), rng),
        )

    def _fixed_snapshot(self, rules: Rulesheet, run: Run, first: Snapshot) -> Snapshot:
        if self._spec.name.lower() == "gen0" and not run.generations():
            return first
        checkpoint = find_checkpoint(self._spec.name, run)
        checkpoint.require_rules(rules)
        return checkpoint.snapshot

    def _player(self, spec: PlayerSpec, snapshot: Snapshot | None, rng: np.random.Generator) -> Player:
        return build_player(spec, snapshot, self._engine, rng, self._config.device)

    def _standing(self, player: Player, name: str, opponent: Player, rng: np.random.Generator) -> Standing:
        roles, games = self._engine.roles, self._config.evaluation.games
        played = play_match(self._engine, [player, *[opponent] * (len(roles) - 1)], games, None, rng)
        report = report_match(played, "", roles, roles)
        # A puzzle has no seat for the opponent, who gets games of its own.
        theirs = report.goals[1:] or play_match(self._engine, [opponent], games, None, rng).goals
        return Standing(name, report.score, report.goals[0], float(np.mean(theirs)))
