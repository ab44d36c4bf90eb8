"""Replay a corpus of public games against its traces: `python benchmarks/corpus_replay.py [CORPUS] [--games NAME...]`.

The folder holds NAME.kif and NAME.json.gz for each game, and may list them in index.tsv.
The exit status is 1 if any game disagrees.
"""

import argparse
import csv
import gzip
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ggp

Step = dict[str, Any]


class DisagreementError(Exception):
    """The game does not do what the corpus says."""


@dataclass(frozen=True)
class Result:
    name: str
    engine: str  # or "refused"
    load_seconds: float
    problem: str | None


def check_game(rules: Path, expect: str, engine: str) -> Result:
    started = time.perf_counter()
    try:
        game = ggp.load(str(rules), engine=engine)
    except ggp.GGPError as error:
        return Result(rules.stem, "refused", time.perf_counter() - started, None if expect == "refuse" else str(error))
    seconds = time.perf_counter() - started
    try:
        compare("the verdict", "replay", expect)
        replay(game, json.loads(gzip.decompress(rules.with_suffix(".json.gz").read_bytes())))
    except (DisagreementError, ggp.GGPError) as error:
        return Result(rules.stem, game.engine, seconds, str(error))
    return Result(rules.stem, game.engine, seconds, None)


def replay(game: ggp.Game, trace: dict[str, Any]) -> None:
    compare("the roles", [role.lower() for role in game.roles], [role.lower() for role in trace["roles"]])
    for number, match in enumerate(trace["matches"], 1):
        state = game.initial
        for ply, step in enumerate(match["steps"]):
            try:
                compare_state(game, state, step)
                if "sees" in step:
                    compare("the percepts", [*map(folded, state.sees(step["moves"]))], [*map(folded, step["sees"])])
                if "moves" in step:
                    state = state.play(step["moves"])
            except (DisagreementError, ggp.GGPError) as error:
                raise DisagreementError(f"match {number}, ply {ply}: {error}") from error


def compare_state(game: ggp.Game, state: ggp.State, step: Step) -> None:
    compare("the facts", folded(state.facts), folded(step["facts"]))
    compare("terminal", state.terminal, step["terminal"])
    if state.terminal:
        goals = [
            goal if role in game.players else goal or 0 for role, goal in zip(game.roles, step["goals"], strict=True)
        ]
        compare("the goals", goals_of(state), None if None in goals else tuple(goals))
    elif "legal" in step:
        for role, moves in zip(game.roles, step["legal"], strict=True):
            compare(f"the moves of {role}", folded(state.legal(role)), folded(moves))


def goals_of(state: ggp.State) -> tuple[int, ...] | None:
    """None where the rules give some role no single goal."""
    try:
        return state.goals
    except ggp.GGPError:
        return None


def folded(terms: Iterable[str]) -> set[str]:
    return {term.lower() for term in terms}


def compare(what: str, found: object, expected: object) -> None:
    if found == expected:
        return
    if isinstance(found, set) and isinstance(expected, set):
        raise DisagreementError(f"{what}: extra {sorted(found - expected)}, missing {sorted(expected - found)}")
    raise DisagreementError(f"{what}: {found}, but the corpus says {expected}")


def summarise(results: list[Result]) -> None:
    loaded = [result for result in results if result.engine != "refused"]
    compiled = [result for result in loaded if result.engine == "compiled"]
    interpreted = [f"{result.name} ({result.load_seconds:.0f} s)" for result in loaded if result.engine == "prolog"]
    failed = [result.name for result in results if result.problem]
    print(f"\nAgree: {len(results) - len(failed)} of {len(results)}, with {len(results) - len(loaded)} refused")
    if compiled:
        median = statistics.median(result.load_seconds for result in compiled)
        worst = max(compiled, key=lambda result: result.load_seconds)
        print(f"Compiled: {len(compiled)} of {len(loaded)} ({len(compiled) / len(loaded):.1%})")
        print(f"Cold compile: median {median:.2f} s, worst {worst.load_seconds:.1f} s ({worst.name})")
    print(f"On Prolog: {', '.join(interpreted) or 'none'}")
    if failed:
        print(f"Disagree: {', '.join(failed)}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, default=os.environ.get("GGP_CORPUS"), help="or GGP_CORPUS")
    parser.add_argument("--games", nargs="+", metavar="NAME", help="only these games")
    parser.add_argument("--engine", choices=["auto", "prolog"], default="auto")
    arguments = parser.parse_args()
    if arguments.corpus is None or not any(arguments.corpus.glob("*.kif")):
        parser.error("name a folder of rule files, or set GGP_CORPUS to one")
    expected = {rules.stem: "replay" for rules in sorted(arguments.corpus.glob("*.kif"))}
    if (index := arguments.corpus / "index.tsv").is_file():
        expected = {
            row["name"]: row["expect"] for row in csv.DictReader(index.read_text().splitlines(), delimiter="\t")
        }
    if unknown := set(arguments.games or ()) - expected.keys():
        parser.error(f"the corpus has no {', '.join(sorted(unknown))}")

    results = []
    with tempfile.TemporaryDirectory() as cache:
        os.environ["GGP_CACHE"] = cache  # so that every compile is cold
        ggp.load("chopsticks", engine=arguments.engine)  # so that no game's time includes the imports
        for name in arguments.games or expected:
            result = check_game(arguments.corpus / f"{name}.kif", expected[name], arguments.engine)
            print(f"{name:<44}{result.engine:<10}{result.load_seconds:>6.1f} s  {result.problem or 'ok'}", flush=True)
            results.append(result)
    summarise(results)
    return int(any(result.problem for result in results))


if __name__ == "__main__":
    sys.exit(main())
