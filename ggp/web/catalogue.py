"""The games and runs that the server offers. A browser can only pick from these."""

import contextlib
import functools
import itertools
import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from engines.storage import StorageError
from gdl.errors import GGPError
from gdl.loading import bundled_games, load_rules, rules_from_text
from gdl.options import choose_options
from gdl.paths import user_path
from gdl.rulesheet import Rulesheet
from ggp.boards.looks import role_colours
from ggp.resolving import load_game
from ggp.web.game_view import GameView
from ggp.web.rule_files import RuleFile, Version
from nets.checkpoint import rules_of
from selfplay.runs.finding import RUNS, open_run, runs_under, time_finished
from selfplay.runs.folder import Run

KEPT_GAMES = 16  # loaded games that no open game uses any more


@dataclass(frozen=True)
class Entry:
    rules: Rulesheet  # with the options that the page starts on
    view: str | None  # the bundled game that has these very rules, whatever the file is called
    own: bool  # named by the user
    run: str | None = None  # the run that these rules were read from, if the user did not name them
    version: int | None = None  # how often its file has been saved, if that is followed

    def described(self) -> dict[str, Any]:
        rules = self.rules
        return {
            "name": rules.name,
            "description": rules.description,
            "run": self.run,
            "view": self.view,
            "own": self.own,
            "version": self.version,
            "roles": rules.roles,
            "role_colours": role_colours(rules),
            "options": rules.options,
            "option_values": rules.option_values,
        }


class Catalogue:
    """It follows the rule files among `games` as they are saved. Without `runs`, it offers those under runs/."""

    def __init__(self, games: Sequence[str] = (), runs: Sequence[str | Path] = ()) -> None:
        self._given_runs = [open_run(user_path(folder)) for folder in runs]
        self._runs_folder, self.has_given_runs = RUNS.resolve(), bool(runs)
        self._bundled = bundled = [load_rules(name) for name in bundled_games()]
        self._view_names = {rules.identity: rules.name for rules in bundled}
        named = [*map(load_rules, games), *(rules_of(run.header["game"]) for run in self._given_runs)]
        self._entries: dict[str, Entry] = {}
        self._ids: dict[tuple[str, str], str] = {}  # by name, and identity with the default options
        self._adding = threading.RLock()
        self._files: dict[str, RuleFile] = {}  # by id
        for spec, rules in zip(games, named, strict=False):
            if (game := self._add(rules, own=True)) not in self._files and (file := RuleFile.named(spec, rules)):
                self._files[game], self._entries[game] = file, replace(self._entries[game], version=0)
        for rules in [*named, *bundled]:
            self._add(rules, own=rules in named)
        self._games_of_runs: dict[tuple[str, str], str | None] = {}  # by name and identity
        self._rules = functools.lru_cache(4 * KEPT_GAMES)(_with_options)
        self._views = functools.lru_cache(KEPT_GAMES)(self._load)
        self._loading: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def entries(self) -> dict[str, Entry]:
        """With the game of every run, so that each run can be played."""
        for game in self._files:
            self.version(game)
        for name, run in self.runs().items():
            self.game_of(name, run)
        return dict(self._entries)

    def entry(self, game: str) -> Entry:
        """With the last rules that were valid."""
        if game not in self._entries and game not in (entries := self.entries()):
            raise GGPError(f"This server has no game '{game}'. It has: {', '.join(entries)}.")
        return self._entries[game]

    def rules(self, game: str, options: Mapping[str, str]) -> Rulesheet:
        """Raises the errors of a file that was saved with any."""
        if (version := self.version(game)) and version.error:
            raise version.error.with_traceback(None)
        offered = self.entry(game).rules
        chosen = choose_options(offered.name, offered.option_values, {**offered.options, **options})
        return offered if chosen == offered.options else self._rules(offered, tuple(chosen.items()))

    def version(self, game: str) -> Version | None:
        """Of its rule file as it is now, if it has one that is followed. The game keeps its id."""
        if game not in self._files:
            return None
        with self._adding:
            version = self._files[game].latest()
            if version.number != self._entries[game].version:
                rules, plain = version.rules, _plain_identity(version.rules)
                self._entries[game] = Entry(rules, self._view_names.get(plain), own=True, version=version.number)
                self._ids = {key: other for key, other in self._ids.items() if other != game}
                self._ids[rules.name, plain] = game
                # A run or a bundled game that had the old rules now needs an entry of its own.
                self._games_of_runs = {}
                for bundled in self._bundled:
                    self._add(bundled, own=False)
            return version

    def game_view(self, game: str, options: Mapping[str, str]) -> GameView:
        """Compiles the rules if need be, which can take a minute."""
        rules = self.rules(game, options)
        with self._loading[rules.identity]:
            return self._views(rules, self._entries[game].view)

    def hidden(self, game: str, options: Mapping[str, str]) -> bool:
        """Rules with percepts must be compiled to tell."""
        return self.rules(game, options).has_percepts and self.game_view(game, options).game.hidden

    def runs(self, rules: Rulesheet | None = None) -> dict[str, Run]:
        """By name, the last trained first; only those of these rules, if given. A damaged run is left out."""
        found = {str(run.folder): Run(run.folder) for run in self._given_runs} or {
            str(RUNS / run.folder.relative_to(self._runs_folder)): run for run in runs_under(self._runs_folder)
        }
        finished = {}
        for name, run in found.items():
            with contextlib.suppress(StorageError, IndexError, OSError):
                identity = run.header["game"]["identity"]
                if rules is None or identity == rules.identity:
                    finished[name] = time_finished(run)
        return {name: found[name] for name in sorted(finished, key=lambda name: -finished[name])}

    def game_of(self, name: str, run: Run) -> str | None:
        """The game that a run was trained on, with some options. None if its copy of the rules cannot be read."""
        trained = run.header["game"]
        known = self._games_of_runs  # which a saved file replaces
        if (key := (trained["name"], trained["identity"])) not in known:
            try:
                known[key] = self._add(rules_of(trained), own=False, run=name)
            except GGPError:
                known[key] = None
        return known[key]

    def _add(self, rules: Rulesheet, own: bool, run: str | None = None) -> str:
        """The id of these rules. Other options do not make another game."""
        plain = _plain_identity(rules)
        with self._adding:
            if (rules.name, plain) not in self._ids:
                names = itertools.chain([rules.name], (f"{rules.name}-{n}" for n in itertools.count(2)))
                free = self._ids[rules.name, plain] = next(name for name in names if name not in self._entries)
                self._entries[free] = Entry(rules, self._view_names.get(plain), own, run)
            return self._ids[rules.name, plain]

    def _load(self, rules: Rulesheet, view: str | None) -> GameView:
        return GameView(load_game(rules, "auto", self.runs(rules).values()), view)


def _with_options(rules: Rulesheet, options: tuple[tuple[str, str], ...]) -> Rulesheet:
    return rules_from_text(rules.text, rules.name, dict(options), rules.origin)


def _plain_identity(rules: Rulesheet) -> str:
    return _with_options(rules, ()).identity if rules.label != rules.name else rules.identity
