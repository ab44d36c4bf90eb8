"""`ggp check`: read, compile and play a rule file, and say what is wrong with it and what a net would see."""

import os
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from engines.interface import Engine
from engines.loading import CannotCompileError, load_engine
from gdl.checks import Problem, RulesError, find_warnings
from gdl.errors import GGPError, Notify
from gdl.loading import load_rules
from gdl.progress import notify
from gdl.rulesheet import Rulesheet
from gdl.syntax.terms import Position, name_of
from gdl.uses import TESTS
from ggp.authoring.agreement import compare_engines
from ggp.authoring.examples import Example
from ggp.authoring.findings import Finding, located
from ggp.authoring.invariants import InvariantSearch
from ggp.authoring.knowledge import unknowable_moves
from ggp.authoring.playtest import Playtest
from ggp.authoring.silence import silent_rules
from ggp.games import Game, generator
from nets.encoding.layout import lay_out
from nets.encoding.structure import infer_structure
from nets.survey import survey_game
from nets.symmetry.finding import find_symmetries
from nets.symmetry.opening import swap_after_opening
from selfplay.tables import Row, Tabular

LONGEST_HUNT = 86_400  # seconds


@dataclass
class CheckReport(Tabular):
    """What could not be found out, because an earlier step failed or the game runs on Prolog, is None."""

    game: str
    engine: str | None = None
    roles: list[str] | None = None
    chance: bool | None = None
    hidden: bool | None = None  # information
    facts: int | None = None
    moves: int | None = None
    board: list[int] | None = None
    symmetries: int | None = None  # those that keep each role in its seat, the identity included
    swaps_roles: bool | None = None
    length: float | None = None  # mean plies of a random game
    branching: float | None = None  # mean moves of a role that has a choice
    playouts: int | None = None  # random games that were searched for faults
    problems: list[Finding] = field(default_factory=list)
    summary: dict[str, str] = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return all(problem.severity != "error" for problem in self.problems)

    def as_json(self) -> dict[str, Any]:
        return {"ok": self.ok} | {key: value for key, value in asdict(self).items() if key != "summary"}

    def _rows(self) -> list[Row]:
        return [
            {key: vars(one)[key] for key in ("severity", "file", "line", "column", "message")} for one in self.problems
        ]

    def _caption(self) -> str:
        verdict = "No errors were found." if self.ok else "There are errors."
        return "\n".join([*(f"{topic}: {line}" for topic, line in self.summary.items()), verdict])


def check(
    game: Game | str | os.PathLike[str],
    seed: int = 0,
    progress: Notify = lambda stage: None,
    seconds: float | None = None,
) -> CheckReport:
    """Find the mistakes in a game's rules. They are reported, and not raised."""
    if not isinstance(game, Game | str | os.PathLike):
        raise GGPError(f"ggp.check needs a game, or a game's name or path, not {game!r}.")
    if seconds is not None and not (isinstance(seconds, int | float) and 0 <= seconds <= LONGEST_HUNT):
        raise GGPError(f"The seconds to hunt for must be from 0 to {LONGEST_HUNT:,}, not {seconds!r}.")
    report, rng = CheckReport(game.name if isinstance(game, Game) else os.fspath(game)), generator(seed)
    try:
        progress("Reading the rules")
        rules = game.rules if isinstance(game, Game) else load_rules(game)
        report.game, report.roles = rules.label, list(rules.roles)
        report.problems += map(Finding.of, find_warnings(rules))
        progress("")  # compiling speaks for itself
        loaded = Game(rules, _load(rules, report))
        progress("Playing random games")
        _play(loaded, rng, report, seconds)
        if TESTS in rules.uses:
            progress("Running the tests")
            _run_tests(loaded, rng, report, seconds)
        if loaded.engine == "compiled":
            _examine_compiled(loaded, rng, report, progress)
    except RulesError as error:
        report.problems += map(Finding.of, error.problems)
    except GGPError as error:
        report.problems.append(Finding("error", str(error), str(error)))
    return report


def _load(rules: Rulesheet, report: CheckReport) -> Engine:
    try:
        engine = load_engine(rules, "compiled", notify)
    except CannotCompileError as error:
        message = f"{error} They run on the Prolog engine, which can be matched and searched, but not trained."
        report.problems.append(Finding("notice", message, message))
        engine = load_engine(rules, "prolog")
    report.engine, report.chance, report.hidden = engine.kind, engine.chance, engine.hidden
    report.summary = {"game": rules.label, "roles": ", ".join(rules.roles), "engine": engine.kind}
    report.summary["chance"] = f"yes, by the role {rules.roles[engine.chance_role]}" if engine.chance else "none"
    report.summary["hidden"] = "yes: each player knows only what it `sees`" if engine.hidden else "nothing"
    return engine


def _play(game: Game, rng: np.random.Generator, report: CheckReport, seconds: float | None) -> None:
    engine, playtest = game.batched, Playtest(game.batched, rng)
    report.playouts = len(playtest.lengths) + playtest.hunt(rng.spawn(1)[0], seconds)
    faults = playtest.faults() + (unknowable_moves(engine, rng) if engine.hidden else [])
    report.problems += [located(fault, game) for fault in faults]
    if lengths := playtest.lengths:
        report.length = float(np.mean(lengths))
        spread = f"{min(lengths)} to {max(lengths)}, in {len(lengths):,} random games"
        report.summary["length"] = f"{report.length:.1f} plies ({spread})"
    if playtest.choices[0]:
        report.branching = float(playtest.choices[1] / playtest.choices[0])
        report.summary["branching"] = f"{report.branching:.1f} moves, where there is a choice"


def _run_tests(game: Game, rng: np.random.Generator, report: CheckReport, seconds: float | None) -> None:
    examples = [Example(rule, game) for rule in game.rules.written if name_of(rule.head) == "example"]
    failures = [located(fault, example.game) for example in examples if (fault := example.fault())]
    report.problems += failures
    if examples:
        report.summary["examples"] = f"{len(examples) - len(failures)} of {len(examples)} pass"

    search = InvariantSearch(game, rng.spawn(1)[0], seconds)
    breaches = [located(fault, game) for fault in search.faults()]
    report.problems += breaches
    report.playouts = (report.playouts or 0) + search.played
    if total := len(search.invariants):
        where = "every reachable state" if search.complete else f"{search.played:,} random games"
        held = total - len(breaches)
        report.summary["invariants"] = f"{held} of {total} hold" + f", in {where}" * bool(held)


def _examine_compiled(game: Game, rng: np.random.Generator, report: CheckReport, progress: Notify) -> None:
    rules, engine = game.rules, game.batched
    report.facts, report.moves = len(engine.vocabulary.facts), len(engine.vocabulary.moves)
    warned = {problem.line for problem in report.problems if problem.severity == "warning"}
    for position in silent_rules(rules, engine):
        if not warned.intersection(range(position.line, _next_rule_line(rules, position))):
            options = " with these options" if rules.option_values else ""
            message = f"This rule can never fire{options}: its conditions never all hold. Check them, or remove it."
            report.problems.append(Finding.of(_problem(rules, "warning", position, message)))

    progress("Comparing the two engines")
    compared, fault = compare_engines((engine, load_engine(rules, "prolog")), rng)
    report.problems += [located(fault, game)] if fault else []
    verdict = "" if fault else f"; agrees with Prolog on {compared:,} states"
    report.summary["engine"] = f"compiled: {report.facts:,} facts, {report.moves:,} moves{verdict}"

    if engine.hidden:  # a net is given no board, and no symmetries
        return
    progress("Finding the board and its symmetries")
    structure = infer_structure(rules, engine, survey_game(engine))
    symmetries = find_symmetries(structure)
    encoding = lay_out(structure, symmetries, borrowed_swap=swap_after_opening(structure, symmetries))
    report.board, report.symmetries = encoding.shape or None, symmetries.keeping_seats
    report.swaps_roles = encoding.role_swap is not None
    report.summary |= {"board": encoding.describe_board(), "symmetries": encoding.describe_symmetries()}


def _next_rule_line(rules: Rulesheet, position: Position) -> int:
    later = (rule.position.line for rule in rules.rules if rule.position.line > position.line)
    return min(later, default=rules.text.count("\n") + 2)


def _problem(rules: Rulesheet, severity: Any, position: Position, message: str) -> Problem:
    return Problem(severity, rules.origin, position, message, rules.text.split("\n")[position.line - 1])
